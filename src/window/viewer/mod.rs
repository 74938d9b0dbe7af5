//! An open window: its loop, what it does for the workspace, and recovery when its device is lost.

mod events;
mod frame;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Task;
use emberlife_base::wording::{grouped, printable};
use web_time::Instant;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::keyboard::ModifiersState;
use winit::window::{Fullscreen, Window};

use super::host::{self, Picker};
use super::input;
use super::pointer::Pointer;
use super::screen::Screen;
use super::touch::Fingers;
use super::ui::{Interface, Page, RightPanel};
use crate::control::{Command, Dialog, Effect, PathUse, Phase, Pixels, View};
use crate::gpu::OnGpu;
use crate::render::Size;
use crate::system::{FramePacer, Launch, Runner};

/// Something that comes from outside the window's own events.
#[allow(dead_code, reason = "each host sends only some")]
pub enum Arrival {
    Wake,
    Command(Command),
    /// The clipboard's text, for a text box.
    Text(String),
    /// What the text box with the keyboard is to hold in place of its text.
    Replacement(String),
    /// Whether a screen reader is listening.
    ScreenReader(bool),
    /// What a screen reader does to a control.
    Action(egui::accesskit::ActionRequest),
    /// The browser took the drawing context away, and has one to give again.
    ContextLost,
    Notice(&'static str),
    Complaint(String),
}

#[derive(Clone)]
pub struct Mailbox(pub EventLoopProxy<Arrival>);

impl Mailbox {
    pub fn post(&self, arrival: Arrival) {
        // Once the window has closed there is nobody to tell.
        let _ = self.0.send_event(arrival);
    }
}

/// What came of the host's dialog for a path.
pub enum Picked {
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a page has no paths"))]
    Path(PathBuf),
    Cancelled,
    NoDialog,
}

/// Fields drop in order: the clipboard and the surface go before their window.
pub struct Viewer {
    runner: Runner,
    pacer: FramePacer,
    interface: Interface,
    egui: egui_winit::State,
    /// `None` only while the device is being replaced.
    screen: Option<Screen>,
    reopening: Option<Task<Result<Screen>>>,
    window: Arc<Window>,
    mailbox: Mailbox,
    picker: Option<Picker>,
    path_wanted: Option<PathUse>,
    modifiers: ModifiersState,
    typed_ahead: Vec<egui::Event>,
    /// Input that waits behind a key, and when each event came.
    held_back: VecDeque<(Instant, WindowEvent)>,
    pointer: Pointer,
    fingers: Fingers,
    hidden: bool,
    has_screen_reader: bool,
    title: String,
}

fn egui_state(window: &Window, screen: &Screen) -> egui_winit::State {
    let context = egui::Context::default();
    // The key table has the keys that scale the interface, and the settings keep the scale.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    host::use_system_fonts(&context);
    let most = screen.gpu.device.limits().max_texture_dimension_2d as usize;
    egui_winit::State::new(
        context,
        egui::ViewportId::ROOT,
        window,
        Some(window.scale_factor() as f32),
        None,
        Some(most),
    )
}

impl Viewer {
    /// Starts the workspace on the screen's device. The view has `size` until the first frame has
    /// laid out the panels.
    pub async fn open(
        screen: Screen,
        size: Size,
        launch: Launch,
        mailbox: Mailbox,
    ) -> Result<Self> {
        let window = screen.window.clone();
        let view = View::new(size, Pixels::Fine);
        let runtime = match screen.engine_gpu() {
            Some(gpu) => launch.runtime.with_gpu(gpu),
            None => launch.runtime.without_adapter(),
        };
        let launch = Launch { runtime, ..launch };
        let mut runner = Runner::start(launch, view).await?;
        runner.workspace.attend();
        let hertz = window
            .current_monitor()
            .and_then(|monitor| monitor.refresh_rate_millihertz())
            .map_or(60, |rate| rate / 1000);
        Ok(Self {
            runner,
            pacer: FramePacer::new(Duration::from_secs(1) / hertz.clamp(60, 240)),
            interface: Interface::new(host::is_touch_screen()),
            egui: egui_state(&window, &screen),
            screen: Some(screen),
            reopening: None,
            window,
            mailbox,
            picker: None,
            path_wanted: None,
            modifiers: ModifiersState::empty(),
            typed_ahead: Vec::new(),
            held_back: VecDeque::new(),
            pointer: Pointer::default(),
            fingers: Fingers::default(),
            hidden: false,
            has_screen_reader: false,
            title: String::new(),
        })
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn connect(&mut self, accesskit: egui_winit::accesskit_winit::Adapter) {
        self.egui.accesskit = Some(accesskit);
    }

    /// Whether this is Cmd+H, which macOS leaves to the menu that emberlife does without.
    #[cfg(target_os = "macos")]
    pub fn is_hide_key(&self, event: &WindowEvent) -> bool {
        let WindowEvent::KeyboardInput { event, .. } = event else { return false };
        let is_h = event.state.is_pressed() && event.logical_key.to_text() == Some("h");
        is_h && self.modifiers == ModifiersState::SUPER
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn window(&self) -> &Window {
        &self.window
    }

    pub fn into_runner(self) -> Runner {
        self.runner
    }

    #[cfg(target_family = "wasm")]
    pub fn runner(&self) -> &Runner {
        &self.runner
    }

    #[cfg(target_family = "wasm")]
    pub fn save_settings(&mut self) -> Result<()> {
        self.runner.save_settings()
    }

    /// Where the world's view starts, in the window's pixels.
    #[cfg(target_family = "wasm")]
    pub fn world_corner(&self) -> crate::render::Pixel {
        self.interface.corner()
    }

    /// Leaves only the world and its play controls.
    #[cfg(target_family = "wasm")]
    pub fn embed(&mut self) {
        self.interface.is_embedded = true;
    }

    fn wake(&mut self) {
        self.pacer.want(Duration::ZERO);
    }

    pub fn arrive(&mut self, arrival: Arrival) {
        match arrival {
            Arrival::Wake => {}
            Arrival::Command(command) => self.runner.command(command),
            Arrival::Text(text) => self.egui.egui_input_mut().events.push(egui::Event::Paste(text)),
            Arrival::Replacement(text) => self.typed_ahead.extend(input::replacement(text)),
            Arrival::ScreenReader(is_listening) => self.has_screen_reader = is_listening,
            // egui carries out every other action by itself.
            Arrival::Action(request) if request.action == egui::accesskit::Action::Blur => {
                self.egui.egui_ctx().memory_mut(|memory| {
                    if memory.focused().is_some_and(|id| id.accesskit_id() == request.target_node) {
                        memory.stop_text_input();
                    }
                });
            }
            Arrival::Action(request) => {
                let event = egui::Event::AccessKitActionRequest(request);
                self.egui.egui_input_mut().events.push(event);
                self.answer_gesture();
            }
            Arrival::ContextLost => {
                if let Some(screen) = &self.screen {
                    screen.gpu.lose("the browser took it away");
                }
            }
            Arrival::Notice(text) => self.runner.workspace.shared.tell(text),
            Arrival::Complaint(text) => self.runner.workspace.shared.complain(text),
        }
        self.wake();
    }

    /// Gives a command that the user has just asked for. A copy's text is ready only later, but a
    /// browser allows copying only during the key press or click, so the host is warned now.
    fn command(&mut self, command: Command) {
        if matches!(
            command,
            Command::Copy | Command::Cut | Command::CopyLink | Command::CopyForPosting { .. }
        ) {
            host::expect_copy();
        }
        self.runner.command(command);
    }

    /// Safari allows the clipboard, the file picker and new tabs only while it is handling the
    /// user's click. So in a browser a click is answered at once, and not in the next frame.
    fn answer_gesture(&mut self) {
        if emberlife_base::IN_BROWSER {
            self.redraw();
            self.carry_out_effects();
            self.pick_path();
        }
    }

    fn carry_out_effects(&mut self) {
        while !self.runner.workspace.shared.effects.is_empty() {
            self.wake();
            match self.runner.workspace.shared.effects.remove(0) {
                Effect::Copy(text) => host::copy(&mut self.egui, text, &self.mailbox),
                Effect::CopyLink(fragment) => host::copy_link(&fragment, &self.mailbox),
                Effect::Paste => {
                    self.with_clipboard(|text| Arrival::Command(Command::PasteText(text)))
                }
                Effect::PasteInPlace => {
                    self.with_clipboard(|text| Arrival::Command(Command::PasteTextInPlace(text)))
                }
                Effect::OpenClipboard => {
                    self.with_clipboard(|text| Arrival::Command(Command::OpenText(text)))
                }
                Effect::OpenLink(address) => {
                    if let Err(error) = host::open_link(&address) {
                        self.runner
                            .workspace
                            .shared
                            .complain(format!("cannot start a browser for {address}: {error}"));
                    }
                }
                Effect::Answer => self.interface.show_findings(Page::Answer),
                Effect::Finds => self.interface.show_findings(Page::Finds),
                Effect::Information => self.interface.toggle(RightPanel::Information),
                Effect::Outcome => self.interface.toggle(RightPanel::Outcome),
                Effect::RuleEditor => self.interface.toggle_rule_editor(),
                Effect::Library => self.interface.open_library(),
                Effect::CloseLibrary => self.interface.close_library(),
                Effect::Snapshots => self.interface.toggle(RightPanel::History),
                Effect::Menus => self.interface.focus_menus(),
                Effect::OpenEditor => host::open_editor(),
                Effect::FullScreen => self.fill_screen(self.window.fullscreen().is_none()),
                Effect::Present(is_presenting) => self.fill_screen(is_presenting),
            }
        }
    }

    fn fill_screen(&self, fills: bool) {
        self.window.set_fullscreen(if fills { Some(Fullscreen::Borderless(None)) } else { None });
    }

    fn with_clipboard(&mut self, wrap: fn(String) -> Arrival) {
        if let Some(arrival) = host::paste(&mut self.egui, wrap, &self.mailbox) {
            self.arrive(arrival);
        }
    }

    /// While the workspace is asking for a path, opens the system's file dialog, and on a later
    /// call passes on its answer. Where there is no such dialog, this sets `types_paths`, and the
    /// interface asks for the path as text.
    fn pick_path(&mut self) {
        let wanted = match self.runner.workspace.shared.dialog {
            Some(Dialog::Path(what)) => Some(what),
            _ => None,
        };
        if self.picker.as_ref().is_some_and(|picker| Some(picker.what) != wanted) {
            // The request that opened this picker has gone.
            self.picker = None;
        }
        // A new request starts with the system's dialog, even if that seemed to be missing last
        // time, since a quick Cancel looks the same. Only an export starts with our own dialog,
        // which has choices to make first.
        let is_export = self.runner.workspace.shared.dialog.as_ref().is_some_and(Dialog::is_export);
        if self.path_wanted != wanted {
            self.path_wanted = wanted;
            self.interface.types_paths = is_export;
        }
        if self.interface.types_paths {
            return;
        }
        let Some(what) = wanted else { return };
        let picker = self.picker.get_or_insert_with(|| {
            Picker::open(
                what,
                &self.runner.workspace.suggested_path(what),
                &self.window,
                self.mailbox.clone(),
            )
        });
        let Some(answer) = picker.answer() else { return };
        self.picker = None;
        self.wake();
        // Keys that were typed ahead are wanted only if a text box stands in for the dialog.
        if !matches!(answer, Picked::NoDialog) {
            self.typed_ahead.clear();
        }
        match answer {
            Picked::Path(path) => {
                // The system's dialog has already asked before replacing a file.
                let confirmed = true;
                self.runner.answer(what.command(path, confirmed));
            }
            Picked::Cancelled if !is_export => self.runner.command(Command::Cancel),
            // A cancelled export goes back to its own dialog, which has a box for the path.
            Picked::Cancelled | Picked::NoDialog => self.interface.types_paths = true,
        }
    }

    /// Ticks if it is time to, and says when to be woken. A hidden window ticks without drawing.
    pub fn turn(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let draws = self.pacer.turn(&mut self.runner);
        self.carry_out_effects();
        self.release_input();
        self.pick_path();
        if draws {
            self.retitle();
            if !self.hidden {
                self.window.request_redraw();
            }
        }
        self.replace_lost_device(event_loop)?;
        if self.runner.workspace.is_over() {
            event_loop.exit();
        }
        let next = self.pacer.next_turn(&self.runner.workspace);
        event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        Ok(())
    }

    fn retitle(&mut self) {
        let doc = self.runner.workspace.front();
        let edited = if doc.has_unsaved_edits() { "*" } else { "" };
        let state = match doc.clock.phase {
            Phase::Run => "Run".into(),
            _ if !doc.status().is_settled || doc.keeps_last_picture() => "Working".into(),
            phase => format!("{}, generation {}", phase.name(), grouped(doc.status().generation)),
        };
        let title = format!("{edited}{} - {state} - emberlife", printable(&doc.file.name()));
        if title != self.title {
            host::set_title(&self.window, &title);
            self.title = title;
        }
    }

    /// If the GPU device has been lost, opens a new screen, which may take several turns, and has
    /// the workspace rebuild its worlds on that. An error means that the viewer must end.
    fn replace_lost_device(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        if let Some(Err(error)) = self.screen.as_ref().map(|screen| screen.gpu.check()) {
            self.runner.workspace.shared.report(error);
        }
        let mut reopened = None;
        if self.runner.workspace.awaits_device() {
            let reopening = self.reopening.get_or_insert_with(|| {
                // The old screen is dropped first, since a window takes one surface at a time.
                let preference =
                    self.screen.take().map(|screen| screen.gpu.successor()).unwrap_or_default();
                Task::new(Screen::open(
                    event_loop.owned_display_handle(),
                    self.window.clone(),
                    preference,
                ))
            });
            self.pacer.want(Duration::ZERO);
            let Some(screen) = reopening.poll() else { return Ok(()) };
            reopened = Some(screen);
            self.reopening = None;
        }
        self.runner.workspace.recover(|| {
            // `recover` calls this only if a device was awaited, so there is always an outcome.
            let screen = self.screen.insert(reopened.unwrap_or(Err(Error::Interrupted))?);
            // egui's textures went with the device, and a new context sends them again.
            let fresh = egui_state(&self.window, screen);
            let mut old = std::mem::replace(&mut self.egui, fresh);
            host::carry_over(&mut old, &mut self.egui);
            drop(old);
            self.interface.forget_theme();
            Ok(screen.engine_gpu())
        })
    }
}
