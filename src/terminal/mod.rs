//! The viewer in a terminal. It shares the window's workspace and key table.

mod help;
mod input;
mod layout;
mod panel;
mod screen;
mod style;
mod world;

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use crossterm::event;
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::sit_out;
use emberlife_base::wording;

use self::input::Keyboard;
use self::screen::Screen;
use self::style::Depth;
use crate::cli::interrupt;
use crate::control::{Pixels, View};
use crate::device::Gpu;
use crate::gpu::OnGpu;
use crate::system::{Ending, FramePacer, Launch, Runner};

/// Terminals gain nothing from more than about 30 frames a second.
const FRAME_INTERVAL: Duration = Duration::from_millis(33);

/// The longest sleep, after which a signal is noticed.
const LONGEST_REST: Duration = Duration::from_millis(250);

/// Columns and rows, where there is no terminal to ask.
const PLAIN_SIZE: (u16, u16) = (80, 36);

fn failed(error: std::io::Error) -> Error {
    Error::write("the terminal", error)
}

/// Shows the viewer until the user quits, or prints still frames if the output is not a terminal.
pub fn run(launch: Launch) -> Result<()> {
    let start =
        |size| sit_out(Runner::start(launch, View::new(layout::view_size(size), Pixels::Coarse)));
    if !std::io::stdout().is_terminal() {
        return print_frames(start(PLAIN_SIZE)?);
    }
    let size = match crossterm::terminal::size() {
        Ok((columns, rows)) if columns > 0 && rows > 0 => (columns, rows),
        _ => PLAIN_SIZE,
    };
    let mut runner = start(size)?;
    runner.workspace.attend();
    // The loop looks for a signal at least every `LONGEST_REST`, so nothing need wake it.
    interrupt::defer(|| {});
    let outcome =
        Screen::enter().map_err(failed).and_then(|screen| interact(&mut runner, screen, size));
    let closed = runner.close(Ending::after(&outcome));
    outcome.and(closed)
}

/// Draws frames and obeys keys until the user quits. `size` is the terminal's columns and rows.
fn interact(runner: &mut Runner, mut screen: Screen, mut size: (u16, u16)) -> Result<()> {
    let mut keyboard = Keyboard::default();
    let mut pacer = FramePacer::new(FRAME_INTERVAL);
    let depth = Depth::of_terminal();

    // Once the terminal has hung up, reading never returns. So it has a thread that can be left
    // behind.
    let (sender, events) = std::sync::mpsc::channel();
    std::thread::spawn(move || while sender.send(event::read()).is_ok() {});
    loop {
        interrupt::check()?;
        runner.workspace.view_mut().resize(layout::view_size(size));
        // No frame is drawn while the view is being sampled, or it would show new figures with old
        // cells.
        if pacer.turn(runner) && !runner.workspace.front().is_sampling() {
            screen
                .show(layout::compose(&runner.workspace, &keyboard, size, depth))
                .map_err(failed)?;
        }
        if keyboard.catch_up(runner) {
            pacer.want(Duration::ZERO);
        }
        if runner.workspace.is_over() || keyboard.wants_out {
            return Ok(());
        }
        // If the GPU device has been lost, this moves the worlds to a new one.
        let gpu = runner.workspace.front().status().runtime.opened_gpu().cloned();
        runner
            .workspace
            .recover(|| gpu.map(|lost| Gpu::preferred(&lost.successor())).transpose())?;

        let wait = match pacer.next_turn(&runner.workspace) {
            Some(turn) => turn.saturating_duration_since(Instant::now()).min(LONGEST_REST),
            None => LONGEST_REST,
        };
        let first = events.recv_timeout(wait).ok();
        for event in first.into_iter().chain(events.try_iter()) {
            match event.map_err(failed)? {
                event::Event::Key(key) => keyboard.press(key),
                event::Event::Paste(text) => keyboard.paste(&text),
                event::Event::Resize(columns, rows) => size = (columns, rows),
                _ => {}
            }
            keyboard.catch_up(runner);
            pacer.want(Duration::ZERO);
        }
    }
}

/// One plain-text frame, or one for each stop of the tour.
fn print_frames(mut runner: Runner) -> Result<()> {
    let tour = runner.workspace.front().clock.tour.as_ref();
    let (_, stops) = tour.map_or((1, 1), |touring| touring.position());
    for stop in 0..stops {
        if stop > 0 {
            runner.workspace.next_stop();
        }
        runner.settle()?;
        if let Some(notice) = runner.workspace.shared.notice.take() {
            wording::warn(notice.text);
        }
        let frame =
            layout::compose(&runner.workspace, &Keyboard::default(), PLAIN_SIZE, Depth::Plain);
        // The last row holds hints about keys, which mean nothing here.
        let text: String = layout::text(&frame)
            .take(usize::from(PLAIN_SIZE.1) - 1)
            .map(|line| line + "\n")
            .collect();
        std::io::stdout()
            .write_all(text.as_bytes())
            .map_err(|error| Error::write("standard output", error))?;
    }
    Ok(())
}
