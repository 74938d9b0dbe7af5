//! Takes over the terminal, and gives it back on every way out.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::{cursor, event, execute, style, terminal};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;

static TAKEN: AtomicBool = AtomicBool::new(false);

/// Unlike ratatui's `Terminal`, it never reads from the terminal, and can be dropped after a
/// hang-up.
pub struct Screen {
    shown: Buffer,
}

fn restore() {
    if TAKEN.swap(false, Ordering::Relaxed) {
        // The terminal may be gone, and then there is nothing to restore.
        let _ = execute!(
            io::stdout(),
            style::ResetColor,
            event::DisableBracketedPaste,
            terminal::EnableLineWrap,
            cursor::Show,
            terminal::LeaveAlternateScreen
        );
        let _ = terminal::disable_raw_mode();
    }
}

fn take() -> io::Result<()> {
    TAKEN.store(true, Ordering::Relaxed);
    terminal::enable_raw_mode()?;
    execute!(
        io::stdout(),
        terminal::EnterAlternateScreen,
        cursor::Hide,
        terminal::DisableLineWrap
    )?;
    // The old Windows console has no such mode, and is usable without it.
    let _ = execute!(io::stdout(), event::EnableBracketedPaste);
    Ok(())
}

impl Screen {
    pub fn enter() -> io::Result<Self> {
        // A panic's message must be printed after the restoring, or it goes with the alternate
        // screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        crate::cli::interrupt::before_exit(restore);
        // This is made first, so that dropping it restores the terminal if `take` fails half way.
        let screen = Self { shown: Buffer::default() };
        take().map(|()| screen)
    }

    pub fn show(&mut self, frame: Buffer) -> io::Result<()> {
        // A panic that was caught, as from a lost GPU, has still given the terminal back.
        if !TAKEN.load(Ordering::Relaxed) {
            take()?;
            self.shown = Buffer::default();
        }
        let mut out = io::stdout().lock();
        out.write_all(&changes(&self.shown, &frame)?)?;
        self.shown = frame;
        out.flush()
    }
}

/// The bytes that make a terminal that shows `old` show `new`. After a resize they clear it first.
fn changes(old: &Buffer, new: &Buffer) -> io::Result<Vec<u8>> {
    let mut codes = Vec::new();
    let mut backend = CrosstermBackend::new(&mut codes);
    let blank = Buffer::empty(new.area);
    let is_resized = old.area != new.area;
    if is_resized {
        backend.clear()?;
    }
    let shown = if is_resized { &blank } else { old };
    backend.draw(shown.diff(new).into_iter())?;
    Ok(codes)
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changes_are_sent() {
        let old = Buffer::with_lines(["title", "-----"]);
        let new = Buffer::with_lines(["title", "-abc-"]);
        let sent = |old| String::from_utf8(changes(old, &new).unwrap()).unwrap();
        assert!(sent(&old).starts_with("\x1b[2;2Habc\x1b") && !sent(&new).contains("abc"));
        assert!(sent(&Buffer::default()).contains("title"));
    }

    /// Runs itself again in a pseudo-terminal, and panics there.
    #[test]
    fn a_panic_restores_the_terminal_before_its_message() {
        if std::env::var_os("PANIC_ON_SCREEN").is_some() {
            let _screen = Screen::enter().unwrap();
            panic!("on purpose");
        }
        let this_test = format!(
            "'{}' --nocapture a_panic_restores; stty -a",
            std::env::current_exe().unwrap().display()
        );
        let output = std::process::Command::new("script")
            .args(["-qc", &this_test, "/dev/null"])
            .env("PANIC_ON_SCREEN", "1")
            .output();
        let shown = String::from_utf8(output.unwrap().stdout).unwrap();
        let order =
            ["\x1b[?1049h", "\x1b[?1049l", "on purpose", " icanon"].map(|part| shown.find(part));
        assert!(order[0].is_some() && order.is_sorted(), "{shown:?}");
    }
}
