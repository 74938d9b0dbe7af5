//! The window: turns winit's events into commands, and shows the session with egui panels round it.

mod input;
mod picker;
mod screen;
mod ui;
mod viewer;

use std::panic::{AssertUnwindSafe, catch_unwind};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use self::viewer::Viewer;
use crate::control::Launch;
use crate::messages::error::{Error, Result};

/// Which adapter draws, and whether it also computes.
#[derive(Clone)]
pub struct Hardware {
    pub adapter: Option<String>,
    pub compute: bool,
}

struct App<'a> {
    launch: &'a mut Option<Launch>,
    hardware: Hardware,
    wake: EventLoopProxy<()>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

const LIBRARY_ADVICE: &str =
    "on Debian and Ubuntu: apt install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1";

/// winit reports some missing libraries by panicking.
fn event_loop() -> Result<EventLoop<()>> {
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    if cfg!(all(unix, not(target_os = "macos"))) && !has_display {
        return Err(Error::Unavailable("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. A window needs a desktop, or ssh -X".into()));
    }
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let created = catch_unwind(AssertUnwindSafe(EventLoop::new));
    std::panic::set_hook(hook);
    let cause = match created {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        // winit puts its own source position first.
        Ok(Err(error)) => {
            error.to_string().split_once(": ").map_or(error.to_string(), |(_, cause)| cause.into())
        }
        Err(panic) => panic
            .downcast_ref::<String>()
            .cloned()
            .or(panic.downcast_ref::<&str>().map(|&text| text.into()))
            .unwrap_or_default(),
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
    let ended = event_loop
        .run_app(&mut app)
        .map_err(|error| Error::Unavailable(format!("the display went away: {error}")));
    app.close();
    app.outcome.and(ended)
}

impl App<'_> {
    fn close(&mut self) {
        let Some(viewer) = self.viewer.take() else { return };
        let failure = matches!(self.outcome, Err(Error::DeviceLost(_)));
        let closed = viewer.into_session().close(failure);
        self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(closed);
    }

    fn settle(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if let Err(error) = result {
            self.outcome = Err(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.launch.is_some() {
            let opened = Viewer::open(event_loop, self.launch, self.hardware.clone(), self.wake.clone());
            let result = opened.map(|viewer| self.viewer = Some(viewer));
            self.settle(event_loop, result);
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.viewer.iter_mut().for_each(|viewer| viewer.handle(&event));
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.viewer.iter_mut().for_each(Viewer::wake);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(viewer) = self.viewer.as_mut().filter(|_| !event_loop.exiting()) {
            let result = crate::system::interrupt::check().and_then(|()| viewer.turn(event_loop));
            self.settle(event_loop, result);
        }
    }

    /// The clipboard and the surface must go before the display connection does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close();
    }
}
