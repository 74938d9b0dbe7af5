//! The viewer in a terminal. It shares the window's session and key table.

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

use self::input::Keyboard;
use self::screen::Screen;
use self::style::Depth;
use crate::control::{Launch, Phase, Session};
use crate::device::Blocking;
use crate::device::Gpu;
use crate::messages::error::{Error, Result};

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
pub fn run(launch: Launch, gpu: Option<Gpu>) -> Result<()> {
    if !std::io::stdout().is_terminal() {
        return print_frames(Session::new(launch, gpu, layout::view_size(PLAIN_SIZE), true)?);
    }
    let size = crossterm::terminal::size().ok().filter(|size| size.0 > 0 && size.1 > 0).unwrap_or(PLAIN_SIZE);
    let mut session = Session::new(launch, gpu, layout::view_size(size), true)?;
    session.offer_recovery();
    crate::system::interrupt::defer(|| {});
    let outcome = Screen::enter().map_err(failed).and_then(|screen| interact(&mut session, screen, size));
    let closed = session.close(matches!(outcome, Err(Error::DeviceLost(_))));
    outcome.and(closed)
}

fn interact(session: &mut Session, mut screen: Screen, mut size: (u16, u16)) -> Result<()> {
    let (mut keyboard, depth) = (Keyboard::default(), Depth::of_terminal());
    let adapter = session.universe().config().gpu.as_ref().map(Gpu::name);
    // Once the terminal has hung up, reading never returns. So it has a thread that can be left behind.
    let (sender, events) = std::sync::mpsc::channel();
    std::thread::spawn(move || while sender.send(event::read()).is_ok() {});
    let (mut stale, mut due) = (true, None);
    while session.phase != Phase::Exit && !keyboard.wants_out {
        crate::system::interrupt::check()?;
        session.recover(|| Gpu::headless(adapter.as_deref()).map(Some))?;
        if std::mem::take(&mut stale) {
            let started = Instant::now();
            session.view.resize(layout::view_size(size));
            session.tick(started);
            if !session.holds_frame() {
                let frame = layout::compose(session, &keyboard, size, depth);
                if let Some(frame) = session.report(frame) {
                    screen.show(frame).map_err(failed)?;
                }
            }
            let rest = if keyboard.catch_up(session) { Some(Duration::ZERO) } else { session.rest() };
            due = rest.map(|rest| started + rest.max(FRAME_INTERVAL));
        }

        let mut wait = due.map_or(LONGEST_REST, |due: Instant| {
            due.saturating_duration_since(Instant::now()).min(LONGEST_REST)
        });
        while let Ok(event) = events.recv_timeout(wait) {
            match event.map_err(failed)? {
                event::Event::Key(key) => keyboard.press(key, session),
                event::Event::Paste(text) => keyboard.paste(&text, session),
                event::Event::Resize(columns, rows) => size = (columns, rows),
                _ => {}
            }
            (wait, stale) = (Duration::ZERO, true);
        }
        stale |= session.lost_device.is_some() || due.is_some_and(|due| Instant::now() >= due);
    }
    Ok(())
}

/// One plain-text frame, or one for each stop of the tour.
fn print_frames(mut session: Session) -> Result<()> {
    for stop in 0..session.tour_stop().map_or(1, |(_, stops)| stops) {
        if stop > 0 {
            session.next_stop()?;
        }
        session.timeline.finish(|_| Ok(())).block()?;
        session.notice.take().into_iter().for_each(|notice| crate::messages::wording::warn(notice.text));
        let frame = layout::compose(&session, &Keyboard::default(), PLAIN_SIZE, Depth::Plain)?;
        // The last row holds hints about keys, which mean nothing here.
        let text: String =
            layout::text(&frame).take(usize::from(PLAIN_SIZE.1) - 1).map(|line| line + "\n").collect();
        std::io::stdout()
            .write_all(text.as_bytes())
            .map_err(|error| Error::write("standard output", error))?;
    }
    Ok(())
}
