//! The window: turns winit's events into commands, and shows the workspace with egui panels round it.

mod input;
mod picker;
mod pointer;
mod screen;
mod ui;
mod viewer;

use std::panic::{AssertUnwindSafe, catch_unwind};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::WindowId;

pub use self::screen::Hardware;
use self::viewer::Viewer;
use crate::messages::error::{Error, Result};
use crate::system::{Ending, Launch};

struct App<'a> {
    launch: &'a mut Option<Launch>,
    hardware: Hardware,
    wake: EventLoopProxy<()>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

const LIBRARY_ADVICE: &str =
    "on Debian and Ubuntu: apt install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1";

/// What `act` returns, or the message of its panic. winit panics where a library is missing, and at
/// any question about a window that has been destroyed.
fn caught<T>(act: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(act)).map_err(|panic| match panic.downcast_ref::<&str>() {
        Some(&text) => text.into(),
        None => panic.downcast_ref::<String>().cloned().unwrap_or_default(),
    })
}

/// Keeps the panics of the display's libraries off standard error, since they are reported as errors.
fn quieten_display_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let file = panic.location().map_or("", |place| place.file());
        if !["winit-", "xkbcommon-dl-"].iter().any(|library| file.contains(library)) {
            report(panic);
        }
    }));
}

fn window_failed(cause: String) -> Error {
    Error::Unavailable(format!("the window failed: {cause}"))
}

fn event_loop() -> Result<EventLoop<()>> {
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    if cfg!(all(unix, not(target_os = "macos"))) && !has_display {
        return Err(Error::Unavailable("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. A window needs a desktop, or ssh -X".into()));
    }
    quieten_display_panics();
    let mut builder = EventLoop::builder();
    // The default menu's Quit would end the program without asking about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let cause = match caught(|| builder.build()) {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        // winit puts its own source position first.
        Ok(Err(error)) => {
            error.to_string().split_once(": ").map_or(error.to_string(), |(_, cause)| cause.into())
        }
        Err(panic) => panic,
    };
    Err(Error::Unavailable(format!(
        "cannot open the display: {} (if a library is missing, {LIBRARY_ADVICE})",
        cause.trim_end_matches('.')
    )))
}

/// Shows the window until it is closed. If no window can be had, `launch` is left for another viewer.
pub fn run(launch: &mut Option<Launch>, hardware: Hardware) -> Result<()> {
    let event_loop = event_loop()?;
    let (wake, on_signal) = (event_loop.create_proxy(), event_loop.create_proxy());
    crate::system::interrupt::defer(move || {
        let _ = on_signal.send_event(());
    });
    let mut app = App { launch, hardware, wake, viewer: None, outcome: Ok(()) };
    let ended = match caught(|| event_loop.run_app(&mut app)) {
        Ok(ended) => ended.map_err(|error| Error::Unavailable(format!("the display went away: {error}"))),
        Err(_) if app.viewer.as_ref().is_some_and(is_destroyed) => Ok(()),
        Err(panic) => Err(window_failed(panic)),
    };
    app.close();
    app.outcome.and(ended)
}

fn is_destroyed(viewer: &Viewer) -> bool {
    caught(|| viewer.window().inner_size()).is_err()
}

impl App<'_> {
    fn close(&mut self) {
        let Some(viewer) = self.viewer.take() else { return };
        let closed = viewer.into_runner().close(Ending::after(&self.outcome));
        self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(closed);
    }

    /// Lets the viewer act, and ends it if that fails. A window can be destroyed at any moment, long
    /// before the event that says so is read, and that is an ordinary end.
    fn drive(&mut self, event_loop: &ActiveEventLoop, act: impl FnOnce(&mut Viewer) -> Result<()>) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !event_loop.exiting()) else { return };
        if let Err(error) = caught(|| act(viewer)).map_err(window_failed).flatten() {
            if !is_destroyed(viewer) {
                self.outcome = Err(error);
            }
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.launch.is_some() {
            match Viewer::open(event_loop, self.launch, self.hardware.clone(), self.wake.clone()) {
                Ok(viewer) => self.viewer = Some(viewer),
                Err(error) => {
                    self.outcome = Err(error);
                    event_loop.exit();
                }
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::Destroyed {
            event_loop.exit();
        }
        self.drive(event_loop, |viewer| {
            viewer.receive(event);
            Ok(())
        });
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if let Some(viewer) = &mut self.viewer {
            viewer.wake();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.drive(event_loop, |viewer| {
            crate::system::interrupt::check()?;
            viewer.turn(event_loop)
        });
    }

    /// The clipboard and the surface must go before the display connection does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close();
    }
}
