//! The page's event loop: opens what the address asks for, and keeps what a reload must not lose.

use std::sync::Arc;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::{POLL, Task, detach};
use emberlife_base::wording::sentence;
use emberlife_engine::EngineChoice;
use emberlife_life::Pattern;
use wasm_bindgen::prelude::*;
use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, OwnedDisplayHandle};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::{Window, WindowId};

use super::outline;
use crate::control::address::Address;
use crate::control::effect::DocumentId;
use crate::control::{Command, LESSON, Settings, Tool};
use crate::device::Preference;
use crate::files::folders::Folders;
use crate::files::open::Upload;
use crate::files::recipe::Recipe;
use crate::render::Size;
use crate::system::page;
use crate::system::{Ending, Launch};
use crate::window::screen::Screen;
use crate::window::viewer::{Arrival, Mailbox, Viewer};

/// A lost device blanks the canvas, so even an idle viewer looks this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

enum Startup {
    Waiting(Address),
    Opening(Task<Result<Viewer>>),
    /// With the settings as they were last stored.
    Showing(Box<Viewer>, Settings),
    Ended,
}

struct App {
    startup: Startup,
    mailbox: Mailbox,
    /// The tab, and which of its worlds, that the address stands for.
    addressed: Option<(DocumentId, u64)>,
    /// What the viewer was last told.
    is_in_sight: bool,
}

/// Called by `main.js`, with what follows the `#` of the address.
#[wasm_bindgen]
pub fn start(fragment: &str) {
    std::panic::set_hook(Box::new(|panic| stop(panic)));
    let address = Address::parse(fragment);
    if address.verify {
        return detach(super::verify::show);
    }
    match EventLoop::with_user_event().build() {
        Ok(event_loop) => {
            let mailbox = Mailbox(event_loop.create_proxy());
            event_loop.spawn_app(App {
                startup: Startup::Waiting(address),
                mailbox,
                addressed: None,
                is_in_sight: true,
            });
        }
        Err(error) => stop(error),
    }
}

fn stop(cause: impl ToString) {
    let advice = "Reload the page to go on. It will offer any unsaved edits back.";
    page::announce(
        "emberlife has stopped",
        &format!("{}\n\n{advice}", sentence(&cause.to_string())),
    );
}

/// Opens a viewer on what the address asks for. A link that cannot be opened gives an empty world,
/// with the reason as a complaint.
async fn open(
    display: OwnedDisplayHandle,
    window: Window,
    address: Address,
    mailbox: Mailbox,
) -> Result<Viewer> {
    let Address { source, tour, run, pause, embed, mut warning, .. } = address;
    // The source is `None` if the address names no pattern, and an error if it names a bad one.
    let refused = source.as_ref().and_then(|source| source.as_ref().err()).map(Error::to_string);
    let world = source
        .map(|source| (source.unwrap_or_else(|_| Pattern::default().into()), Recipe::default()));
    // An embedded viewer looks the same to every reader, and has nothing to keep.
    let folders = if embed { Folders::default() } else { Folders::under("storage".into()) };
    let launch = |world, run| Launch {
        world,
        tour: tour.clone(),
        run,
        palette: None,
        ignores_scripts: false,
        runtime: crate::Runtime::new(EngineChoice::Auto).0,
        folders: folders.clone(),
    };
    let window = Arc::new(window);
    let open = async |launch| {
        let screen = Screen::open(display.clone(), window.clone(), Preference::default()).await?;
        let [width, height] = screen.size().map(|side| side.max(1));
        Viewer::open(screen, Size { width, height }, launch, mailbox.clone()).await
    };
    // A pattern that turns out to be invalid or too large gets a second try, as an empty world.
    let mut viewer = match open(launch(world, run && refused.is_none())).await {
        Err(error @ (Error::Invalid(_) | Error::MemoryBudget { .. })) => {
            warning = Some(error.to_string());
            open(launch(Some((Pattern::default().into(), Recipe::default())), false)).await?
        }
        opened => opened?,
    };
    // The pattern's viewer script may have started it running. Reset stops it for a link that asks
    // for a pause.
    if pause && !run {
        viewer.arrive(Arrival::Command(Command::Reset));
    }
    if embed {
        viewer.embed();
    }
    // A finger that is only looking round must not draw.
    let has_cells = viewer.runner().workspace.front().status().population > 0;
    if embed || page::is_touch_screen() && has_cells {
        viewer.arrive(Arrival::Command(Command::SetTool(Tool::Pan)));
    }
    if let Some(complaint) = refused.or(warning) {
        viewer.arrive(Arrival::Complaint(complaint));
    }
    listen(mailbox);
    Ok(viewer)
}

/// Gives the page callbacks that post the events which winit does not see: what a screen reader
/// does to a control, coming into sight or leaving it, the loss of the drawing context, and a file
/// that the user brings.
fn listen(mailbox: Mailbox) {
    let for_controls = mailbox.clone();
    let on_action = move |id: String, verb: String, value: String| {
        if let Some(request) = outline::action(&id, &verb, value) {
            for_controls.post(Arrival::Action(request));
        }
    };
    let on_action = Closure::<dyn Fn(String, String, String)>::new(on_action);
    page::listen_to_outline(on_action.into_js_value().unchecked_ref());
    let for_sight = mailbox.clone();
    let on_change = Closure::<dyn Fn()>::new(move || for_sight.post(Arrival::Wake));
    page::listen_for_sight(on_change.into_js_value().unchecked_ref());
    let for_context = mailbox.clone();
    let on_loss = Closure::<dyn Fn()>::new(move || for_context.post(Arrival::ContextLost));
    page::listen_for_lost_context(on_loss.into_js_value().unchecked_ref());
    let on_file = Closure::<dyn Fn(String, Vec<u8>)>::new(move |name, bytes: Vec<u8>| {
        let command = Command::OpenUpload(Upload { name, bytes: bytes.into() });
        mailbox.post(Arrival::Command(Command::Answer(command.into())));
    });
    page::ready(on_file.into_js_value().unchecked_ref());
}

impl App {
    /// Polls a viewer that is still opening. Gives an open one its turn, and then brings the
    /// address and the stored settings up to date.
    fn turn(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        if let Startup::Opening(task) = &mut self.startup {
            event_loop.set_control_flow(ControlFlow::wait_duration(POLL));
            if let Some(viewer) = task.poll().transpose()? {
                let settings = viewer.runner().workspace.shared.preferences.settings.clone();
                self.startup = Startup::Showing(viewer.into(), settings);
            }
        }
        let Startup::Showing(viewer, stored) = &mut self.startup else { return Ok(()) };
        if self.is_in_sight != page::is_in_sight() {
            self.is_in_sight = !self.is_in_sight;
            viewer.receive(WindowEvent::Occluded(!self.is_in_sight));
        }
        viewer.turn(event_loop)?;
        // Unless the viewer has asked to be woken sooner, it sleeps for `LONGEST_SLEEP`.
        if !matches!(event_loop.control_flow(), ControlFlow::WaitUntil(next) if next < Instant::now() + LONGEST_SLEEP)
        {
            event_loop.set_control_flow(ControlFlow::wait_duration(LONGEST_SLEEP));
        }
        let workspace = &viewer.runner().workspace;
        let corner = viewer.world_corner();
        let size = workspace.front().view.camera.size;
        page::place_world(corner.x, corner.y, size.width, size.height);
        page::set_at_risk(workspace.documents().iter().any(|doc| doc.is_at_risk()));
        // When another world comes to the front, the address changes to its name in the library, or
        // to nothing. Otherwise a reload would bring back a pattern that has been left.
        let doc = workspace.front();
        // A world is known by its tab, and by how many worlds that tab has held before it.
        let shown = (doc.id, doc.file.earlier_worlds);
        if self.addressed.replace(shown).is_some_and(|addressed| addressed != shown) {
            let tour = doc.clock.tour.as_ref().and_then(|touring| touring.tour.name);
            let fragment = match &doc.file.entry {
                Some(id) => format!("pattern={id}"),
                None if tour == Some(LESSON) => format!("tour={LESSON}"),
                None => String::new(),
            };
            page::set_fragment(&fragment);
        }
        // Settings are saved at each change, since a page is not reliably told that it is closing.
        if workspace.shared.preferences.settings != *stored {
            stored.clone_from(&workspace.shared.preferences.settings);
            if let Err(error) = viewer.save_settings() {
                viewer.arrive(Arrival::Complaint(error.to_string()));
            }
        }
        Ok(())
    }
}

impl ApplicationHandler<Arrival> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        // A page that the Back button brings back is resumed again.
        let Startup::Waiting(address) = &mut self.startup else { return };
        // The page decides which keys the browser keeps, and whether the viewer takes the keyboard.
        let attributes = Window::default_attributes()
            .with_canvas(Some(page::canvas()))
            .with_prevent_default(false)
            .with_active(false);
        match event_loop.create_window(attributes) {
            Ok(window) => {
                let display = event_loop.owned_display_handle();
                let address = std::mem::take(address);
                self.startup = Startup::Opening(Task::new(open(
                    display,
                    window,
                    address,
                    self.mailbox.clone(),
                )));
            }
            Err(error) => stop(error),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        // winit reports only changes, so a viewer that opened out of sight would never hear of it.
        // `turn` asks the page instead.
        if matches!(event, WindowEvent::Occluded(_)) {
            return;
        }
        if let Startup::Showing(viewer, _) = &mut self.startup {
            viewer.receive(event);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, arrival: Arrival) {
        if let Startup::Showing(viewer, _) = &mut self.startup {
            viewer.arrive(arrival);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Err(error) = self.turn(event_loop) else { return };
        stop(error);
        if let Startup::Showing(viewer, _) = std::mem::replace(&mut self.startup, Startup::Ended) {
            // The page already says that it has stopped, and earlier autosaves remain.
            let _ = viewer.into_runner().leave(Ending::Failure);
        }
        event_loop.exit();
    }
}
