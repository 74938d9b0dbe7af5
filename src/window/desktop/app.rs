//! The desktop's event loop, from opening the window to closing it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use egui_winit::accesskit_winit;
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::sit_out;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::device::Preference;
use crate::render::Size;
use crate::system::{Ending, Launch, settings};
use crate::window::screen::Screen;
use crate::window::viewer::{Arrival, Mailbox, Viewer};

/// Points left free for a title bar and the desktop's panel.
const DECORATION_HEIGHT: u32 = 80;

struct App<'a> {
    launch: &'a mut Option<Launch>,
    /// Part of the name of the adapter to draw with.
    adapter: Option<String>,
    mailbox: Mailbox,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

impl From<accesskit_winit::Event> for Arrival {
    fn from(event: accesskit_winit::Event) -> Self {
        match event.window_event {
            accesskit_winit::WindowEvent::InitialTreeRequested => Self::ScreenReader(true),
            accesskit_winit::WindowEvent::AccessibilityDeactivated => Self::ScreenReader(false),
            accesskit_winit::WindowEvent::ActionRequested(request) => Self::Action(request),
        }
    }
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

/// Keeps the panics of the display's libraries off standard error, since they are reported as
/// errors.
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

fn event_loop() -> Result<EventLoop<Arrival>> {
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    if cfg!(all(unix, not(target_os = "macos"))) && !has_display {
        return Err(Error::Unavailable(
            "there is no display: neither DISPLAY nor WAYLAND_DISPLAY \
            is set. A window needs a desktop, or ssh -X"
                .into(),
        ));
    }
    quieten_display_panics();
    let mut builder = EventLoop::with_user_event();
    // The default menu's Quit would end the program without asking about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let cause = match caught(|| builder.build()) {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        // winit puts its own source position first.
        Ok(Err(error)) => match error.to_string().split_once(": ") {
            Some((_position, cause)) => cause.into(),
            None => error.to_string(),
        },
        Err(panic) => panic,
    };
    Err(Error::Unavailable(format!(
        "cannot open the display: {} (if a library is missing, {LIBRARY_ADVICE})",
        cause.trim_end_matches('.')
    )))
}

/// Shows the window until it is closed. If no window can be had, `launch` is left for another
/// viewer.
pub fn run(launch: &mut Option<Launch>, adapter: Option<String>) -> Result<()> {
    let event_loop = event_loop()?;
    let mailbox = Mailbox(event_loop.create_proxy());
    let on_signal = mailbox.clone();
    crate::cli::interrupt::defer(move || on_signal.post(Arrival::Wake));
    let mut app = App { launch, adapter, mailbox, viewer: None, outcome: Ok(()) };
    let ended = match caught(|| event_loop.run_app(&mut app)) {
        Ok(ended) => {
            ended.map_err(|error| Error::Unavailable(format!("the display went away: {error}")))
        }
        // winit panics at a window that something else has destroyed, which is an ordinary end.
        Err(_) if app.viewer.as_ref().is_some_and(is_destroyed) => Ok(()),
        Err(panic) => Err(window_failed(panic)),
    };
    app.close();
    app.outcome.and(ended)
}

fn is_destroyed(viewer: &Viewer) -> bool {
    caught(|| viewer.window().inner_size()).is_err()
}

/// Shrinks the window's size, in points, to fit on the tallest display.
fn fitted([width, height]: [u32; 2], event_loop: &ActiveEventLoop) -> [u32; 2] {
    let displays = event_loop
        .available_monitors()
        .map(|display| display.size().to_logical::<u32>(display.scale_factor()));
    // A display that claims to be tiny is not believed.
    let credible = displays.filter(|size| size.height > 4 * DECORATION_HEIGHT);
    match credible.max_by_key(|size| size.height) {
        Some(room) => [width.min(room.width), height.min(room.height - DECORATION_HEIGHT)],
        None => [width, height],
    }
}

impl App<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<Viewer> {
        let settings_file = self.launch.as_ref().and_then(|launch| launch.folders.settings());
        let (_, stored, _) = settings::Store::load(settings_file);
        let [width, height] = fitted(stored.window, event_loop);
        let attributes = Window::default_attributes()
            .with_title("emberlife")
            .with_inner_size(LogicalSize::new(width, height));
        // This is the name of the desktop entry, which gives the window its icon.
        #[cfg(target_os = "linux")]
        let attributes = winit::platform::x11::WindowAttributesExtX11::with_name(
            attributes,
            "emberlife",
            "emberlife",
        );
        // AccessKit must meet the window before it is first shown.
        let window = event_loop
            .create_window(attributes.with_visible(false))
            .map_err(|error| Error::Unavailable(format!("cannot open a window: {error}")))?;
        let proxy = self.mailbox.0.clone();
        let accesskit = accesskit_winit::Adapter::with_event_loop_proxy(event_loop, &window, proxy);
        window.set_visible(true);

        let preference = Preference::named(self.adapter.as_deref());
        let display = event_loop.owned_display_handle();
        let screen = sit_out(Screen::open(display, Arc::new(window), preference))?;
        let launch = self.launch.take().ok_or(Error::Interrupted)?;
        let size = Size { width, height };
        let mut viewer = sit_out(Viewer::open(screen, size, launch, self.mailbox.clone()))?;
        viewer.connect(accesskit);
        Ok(viewer)
    }

    fn close(&mut self) {
        let Some(viewer) = self.viewer.take() else { return };
        let closed = viewer.into_runner().close(Ending::after(&self.outcome));
        self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(closed);
    }

    /// Lets the viewer act, and ends it if that fails. A window can be destroyed at any moment,
    /// long before the event that says so is read, and that is an ordinary end.
    fn drive(&mut self, event_loop: &ActiveEventLoop, act: impl FnOnce(&mut Viewer) -> Result<()>) {
        if event_loop.exiting() {
            return;
        }
        let Some(viewer) = &mut self.viewer else { return };
        if let Err(error) = caught(|| act(viewer)).map_err(window_failed).flatten() {
            if !is_destroyed(viewer) {
                self.outcome = Err(error);
            }
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Arrival> for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        // winit may resume more than once, and opening the viewer takes the launch.
        if self.launch.is_some() {
            match self.open(event_loop) {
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
        #[cfg(target_os = "macos")]
        if self.viewer.as_ref().is_some_and(|viewer| viewer.is_hide_key(&event)) {
            use winit::platform::macos::ActiveEventLoopExtMacOS;
            return event_loop.hide_application();
        }
        self.drive(event_loop, |viewer| {
            viewer.receive(event);
            Ok(())
        });
    }

    fn user_event(&mut self, _: &ActiveEventLoop, arrival: Arrival) {
        if let Some(viewer) = &mut self.viewer {
            viewer.arrive(arrival);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.drive(event_loop, |viewer| {
            crate::cli::interrupt::check()?;
            viewer.turn(event_loop)
        });
    }

    /// The clipboard and the surface must go before the display connection does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close();
    }
}
