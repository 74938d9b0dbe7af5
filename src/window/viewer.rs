//! An open window: its events, its frames, and recovery when its device is lost.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;
use winit::dpi::LogicalSize;
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::keyboard::{Key, ModifiersState, NamedKey};
use winit::window::{Fullscreen, Window};

use super::host::{self, Picker};
use super::input;
use super::pointer::{Pointer, Stand};
use super::screen::{Panels, Screen};
use super::touch::Fingers;
use super::ui::{Interface, Page};
use crate::control::{Command, Dialog, Effect, PathUse, Phase, Pixels, View};
use crate::device::Task;
use crate::messages::error::{Error, Result};
use crate::messages::wording::{grouped, printable};
use crate::render::{Pixel, Scene, Size};
use crate::system::{Launch, Pacer, Runner};

/// The longest that a key waits for earlier commands.
const LONGEST_HOLD: Duration = Duration::from_millis(500);

/// Points. A taller text box holds several lines.
const TALLEST_LINE: f32 = 40.0;

/// Bytes that a text box takes at once. Laying out a whole pattern's RLE there would take gigabytes.
const LONGEST_PASTE: usize = 10_000;

/// Something that comes from outside the window's own events.
#[allow(dead_code, reason = "each host sends only some")]
pub enum Arrival {
    Wake,
    Command(Command),
    /// The clipboard's text, for a text box.
    Text(String),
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
    Path(PathBuf),
    Cancelled,
    NoDialog,
}

/// Fields drop in order: the clipboard and the surface go before their window.
pub struct Viewer {
    runner: Runner,
    pacer: Pacer,
    interface: Interface,
    egui: egui_winit::State,
    /// `None` only while the device is being replaced.
    screen: Option<Screen>,
    reopening: Option<Task<Result<Screen>>>,
    window: Arc<Window>,
    /// Whether the screen's device also runs the worlds.
    computes: bool,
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
    title: String,
}

fn egui_state(window: &Window, screen: &Screen) -> egui_winit::State {
    let context = egui::Context::default();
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
    /// `size` stands for the view's until the first frame.
    pub async fn open(
        screen: Screen,
        size: Size,
        launch: Launch,
        computes: bool,
        mailbox: Mailbox,
    ) -> Result<Self> {
        let (window, view) = (screen.window.clone(), View::new(size, Pixels::Fine));
        let mut runner = Runner::start(launch, computes.then(|| screen.gpu.clone()), view).await?;
        runner.workspace.attend();
        let hertz = window
            .current_monitor()
            .and_then(|monitor| monitor.refresh_rate_millihertz())
            .map_or(60, |rate| rate / 1000);
        Ok(Self {
            runner,
            pacer: Pacer::new(Duration::from_secs(1) / hertz.clamp(60, 240)),
            interface: Interface::default(),
            egui: egui_state(&window, &screen),
            screen: Some(screen),
            reopening: None,
            window,
            computes,
            mailbox,
            picker: None,
            path_wanted: None,
            modifiers: ModifiersState::empty(),
            typed_ahead: Vec::new(),
            held_back: VecDeque::new(),
            pointer: Pointer::default(),
            fingers: Fingers::default(),
            hidden: false,
            title: String::new(),
        })
    }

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
            Arrival::Notice(text) => self.runner.workspace.desk.tell(text),
            Arrival::Complaint(text) => self.runner.workspace.desk.complain(text),
        }
        self.wake();
    }

    /// A key waits a moment for earlier commands, since one of those may yet open a dialog for it. Later
    /// input waits behind it, to keep the order.
    pub fn receive(&mut self, event: WindowEvent) {
        use WindowEvent::*;
        let waits = match &event {
            KeyboardInput { event, .. } => {
                !self.held_back.is_empty() || (!event.repeat && self.is_catching_up())
            }
            ModifiersChanged(_)
            | Ime(_)
            | CursorMoved { .. }
            | MouseInput { .. }
            | MouseWheel { .. }
            | Touch(_)
            | PinchGesture { .. } => !self.held_back.is_empty(),
            _ => false,
        };
        if waits { self.held_back.push_back((Instant::now(), event)) } else { self.handle(&event) }
    }

    fn is_catching_up(&self) -> bool {
        let doc = self.runner.workspace.front();
        doc.is_behind() && !doc.is_seeking() && doc.labour().is_none()
    }

    fn release_input(&mut self) {
        while let Some((came, event)) = self.held_back.front() {
            let is_key = matches!(event, WindowEvent::KeyboardInput { .. });
            if is_key && self.is_catching_up() && came.elapsed() < LONGEST_HOLD {
                return;
            }
            if let Some((_, event)) = self.held_back.pop_front() {
                self.handle(&event);
            }
        }
    }

    fn handle(&mut self, event: &WindowEvent) {
        let stand = Stand {
            context: self.egui.egui_ctx(),
            corner: self.interface.corner,
            is_covered: self.interface.is_covered,
        };
        match event {
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::KeyboardInput { is_synthetic: true, .. } => return,
            WindowEvent::KeyboardInput { event, .. } => {
                let is_taken = self.take_key(event);
                if is_taken {
                    return self.wake();
                }
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer.move_to(Pixel::new(position.x, position.y), stand, &mut self.runner)
            }
            WindowEvent::CursorLeft { .. } => self.pointer.leave(&mut self.runner),
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.pointer.press(*button, self.modifiers, stand, &mut self.runner)
            }
            WindowEvent::MouseInput { button, .. } => self.pointer.release(*button, &mut self.runner),
            WindowEvent::MouseWheel { delta, .. }
                if self.pointer.on_world(stand, &self.runner.workspace).is_some() =>
            {
                self.runner.command(Command::Zoom(input::zoom_factor(*delta, self.window.scale_factor())));
            }
            WindowEvent::Touch(touch) => {
                self.interface.is_touched = true;
                self.fingers.take(touch, &mut self.pointer, stand, &mut self.runner);
            }
            WindowEvent::PinchGesture { delta, .. } if !stand.is_covered => {
                self.runner.command(Command::Zoom(delta.exp()))
            }
            WindowEvent::DroppedFile(path) => self.runner.answer(Command::Open(path.clone())),
            WindowEvent::Occluded(hidden) => self.hidden = *hidden,
            WindowEvent::CloseRequested => self.runner.answer(Command::Quit),
            WindowEvent::Resized(size)
                if !crate::IN_BROWSER
                    && !self.window.is_maximized()
                    && self.window.fullscreen().is_none() =>
            {
                let size: LogicalSize<u32> = size.to_logical(self.window.scale_factor());
                if size.width.min(size.height) >= 200 && size.width.max(size.height) <= 16384 {
                    self.runner.workspace.desk.preferences.settings.window = size.into();
                }
            }
            _ => {}
        }
        if self.egui.on_window_event(&self.window, event).repaint {
            self.wake();
        }
    }

    /// Returns whether the key belongs to the world, and so not to a dialog, a menu or a text box.
    fn take_key(&mut self, event: &KeyEvent) -> bool {
        let context = self.egui.egui_ctx();
        // The key that a Mac calls delete is Backspace.
        let is_delete = cfg!(target_os = "macos")
            && event.logical_key == Key::Named(NamedKey::Backspace)
            && self.runner.workspace.front().editor.selection.is_some();
        let command = if is_delete {
            Some(Command::Delete)
        } else {
            input::key_command(&event.logical_key, event.physical_key, self.modifiers)
        };
        let ours = match (&self.runner.workspace.desk.dialog, &command) {
            (Some(_), Some(Command::Cancel)) => {
                self.typed_ahead.clear();
                !egui::Popup::is_any_open(context)
            }
            (Some(Dialog::Help), Some(Command::Show(Dialog::Help) | Command::Quit)) => true,
            (Some(_), _) => false,
            (None, _) => {
                !self.interface.has_keyboard(context)
                    && !self.interface.awaits_focus(&self.runner.workspace.desk)
                    && !egui::Popup::is_any_open(context)
            }
        };
        if event.state == ElementState::Released {
            return false;
        }
        if !ours {
            // egui cannot read a browser's clipboard by itself.
            if crate::IN_BROWSER && command == Some(Command::Paste) {
                self.with_clipboard(Arrival::Text);
            }
            return false;
        }
        let command = command.and_then(|command| self.interface.route_key(command, &self.runner.workspace));
        if event.logical_key == Key::Named(NamedKey::F12)
            && std::env::var_os("EMBERLIFE_DRILL").is_some()
            && let Some(screen) = &self.screen
        {
            screen.gpu.device.destroy();
        }
        // A held key repeats only while the world keeps up with it.
        if let Some(command) = command.filter(|command| {
            !event.repeat || (command.repeats() && !self.runner.workspace.front().is_behind())
        }) {
            self.runner.command(command);
            self.carry_out_effects();
            self.pick_path();
        }
        true
    }

    fn carry_out_effects(&mut self) {
        while !self.runner.workspace.desk.effects.is_empty() {
            self.wake();
            match self.runner.workspace.desk.effects.remove(0) {
                Effect::Copy(text) => host::copy(&mut self.egui, text, &self.mailbox),
                Effect::CopyLink(fragment) => host::copy_link(&fragment, &self.mailbox),
                Effect::Paste => self.with_clipboard(|text| Arrival::Command(Command::PasteText(text))),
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
                            .desk
                            .complain(format!("cannot start a browser for {address}: {error}"));
                    }
                }
                Effect::Answer => self.interface.show_findings(Page::Answer),
                Effect::Finds => self.interface.show_findings(Page::Finds),
                Effect::Information => self.interface.toggle_information(),
                Effect::Library => self.interface.open_library(),
                Effect::CloseLibrary => self.interface.close_library(),
                Effect::Snapshots => self.interface.toggle_history(),
                Effect::FullScreen => {
                    self.window.set_fullscreen(
                        self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
                    );
                }
            }
        }
    }

    fn with_clipboard(&mut self, wrap: fn(String) -> Arrival) {
        if let Some(arrival) = host::paste(&mut self.egui, wrap, &self.mailbox) {
            self.arrive(arrival);
        }
    }

    /// Tries the system's dialog for a path. Where there is none, the interface asks for it as text.
    fn pick_path(&mut self) {
        let wanted =
            if let Some(Dialog::Path(what)) = self.runner.workspace.desk.dialog { Some(what) } else { None };
        self.picker.take_if(|picker| Some(picker.what) != wanted);
        // An export has choices to make first. Otherwise each request tries the system's dialog afresh, since a
        // quick Cancel looks like a missing dialog.
        let is_export = matches!(wanted, Some(PathUse::Picture | PathUse::Film));
        if std::mem::replace(&mut self.path_wanted, wanted) != wanted {
            self.interface.types_paths = is_export;
        }
        let Some(what) = wanted.filter(|_| !self.interface.types_paths) else { return };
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
        if !matches!(answer, Picked::NoDialog) {
            self.typed_ahead.clear();
        }
        match answer {
            Picked::Path(path) => self.runner.answer(what.command(path, true)),
            Picked::Cancelled if !is_export => self.runner.command(Command::Cancel),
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
            _ if !doc.status().is_settled || doc.holds_frame() => "Working".into(),
            phase => format!("{}, generation {}", phase.name(), grouped(doc.status().generation)),
        };
        let title = format!("{edited}{} - {state} - emberlife", printable(&doc.file.name()));
        if title != self.title {
            host::set_title(&self.window, &title);
            self.title = title;
        }
    }

    fn redraw(&mut self) {
        let showable = self.runner.workspace.desk.health.lost_device.is_none();
        let Some(screen) = self.screen.as_mut().filter(|_| showable) else { return };
        let context = self.egui.egui_ctx().clone();
        if context.zoom_factor() != self.runner.workspace.desk.preferences.settings.scale {
            context.set_zoom_factor(self.runner.workspace.desk.preferences.settings.scale);
        }
        let mut input = self.egui.take_egui_input(&self.window);
        let [width, height] =
            screen.size().map(|pixels| pixels as f32 / egui_winit::pixels_per_point(&context, &self.window));
        input.screen_rect =
            input.screen_rect.map(|_| egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(width, height)));
        let too_long =
            |event: &mut _| matches!(event, egui::Event::Paste(text) if text.len() > LONGEST_PASTE);
        if input.events.extract_if(.., too_long).count() > 0 {
            self.runner.workspace.desk.complain("the clipboard's text is too long for a text box");
        }
        // What is typed before a new text box can take it is kept for the frame in which it can.
        input.events.splice(..0, self.typed_ahead.drain(..));
        if self.interface.awaits_focus(&self.runner.workspace.desk) {
            self.typed_ahead.extend(input.events.extract_if(.., |event| {
                matches!(event, egui::Event::Key { .. } | egui::Event::Text(_) | egui::Event::Paste(_))
            }));
        }
        let mut output = context.run_ui(input, |ui| self.interface.show(ui, &mut self.runner.workspace));
        for command in output.platform_output.commands.drain(..) {
            if let egui::OutputCommand::CopyText(text) = command {
                host::copy(&mut self.egui, text, &self.mailbox);
            }
        }
        self.egui.handle_platform_output(&self.window, output.platform_output);

        let (view, pixels_per_point) = (&self.runner.workspace.front().view, output.pixels_per_point);
        let (palette, corner) = (self.runner.workspace.desk.preferences.palette(), self.interface.corner);
        let scene = Scene { camera: view.camera, corner, palette, grid_lines: view.grid_lines, walls: true };
        let panels = Panels {
            shapes: context.tessellate(output.shapes, pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point,
        };
        let drawn = screen.draw(self.runner.workspace.front().sight.sampled.as_ref(), &scene, panels);

        self.offer_keyboard(&context);
        let commands = self.interface.take_commands();
        let can_type =
            !self.interface.awaits_focus(&self.runner.workspace.desk) && !self.typed_ahead.is_empty();
        if matches!(drawn, Ok(true)) || can_type || !commands.is_empty() {
            self.wake();
        }
        if let Err(error) = drawn {
            self.runner.workspace.desk.report(error);
        }
        for command in commands {
            self.runner.command(command);
        }
        if let Some(viewport) = output.viewport_output.get(&egui::ViewportId::ROOT) {
            self.pacer.want(viewport.repaint_delay);
        }
    }

    /// A phone shows no keyboard for a canvas, so the host asks for the text of a tapped box.
    fn offer_keyboard(&mut self, context: &egui::Context) {
        let focused = context.memory(egui::Memory::focused).filter(|_| context.text_edit_focused());
        let text_box = focused.and_then(|id| context.read_response(id)).map(|response| response.rect);
        if self.fingers.has_tapped(text_box.map(|rect| rect * context.pixels_per_point()))
            && let Some(text) = host::ask_for_text()
        {
            // One line replaces a line, and is added to a box of several.
            if text_box.is_some_and(|rect| rect.height() < TALLEST_LINE) {
                self.typed_ahead.push(input::select_all());
            }
            self.typed_ahead.push(egui::Event::Paste(text));
        }
    }

    fn replace_lost_device(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let mut reopened = Err(Error::Interrupted);
        if let Some(Err(error)) = self.screen.as_ref().map(|screen| screen.gpu.check()) {
            self.runner.workspace.desk.report(error);
        }
        if self.runner.workspace.awaits_device() {
            let reopening = self.reopening.get_or_insert_with(|| {
                // A window takes one surface at a time.
                let preference = self.screen.take().map(|screen| screen.gpu.successor()).unwrap_or_default();
                Task::new(Screen::open(event_loop.owned_display_handle(), self.window.clone(), preference))
            });
            self.pacer.want(Duration::ZERO);
            let Some(screen) = reopening.poll() else { return Ok(()) };
            (reopened, self.reopening) = (screen, None);
        }
        self.runner.workspace.recover(|| {
            let screen = self.screen.insert(reopened?);
            // egui's textures went with the device, and a new context sends them again.
            self.egui = egui_state(&self.window, screen);
            self.interface.forget_theme();
            Ok(self.computes.then(|| screen.gpu.clone()))
        })
    }
}
