//! An open window: its events, its frames, and recovery when its device is lost.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::LogicalSize;
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::keyboard::{Key, ModifiersState, NamedKey};
use winit::window::{Fullscreen, Window};

use super::input;
use super::picker::{Picked, Picker};
use super::pointer::{Pointer, Stand};
use super::screen::{Hardware, Panels, Screen};
use super::ui::Interface;
use crate::control::{Command, Dialog, Effect, PathUse, Phase, Pixels, View};
use crate::device::Preference;
use crate::messages::error::{Error, Result};
use crate::messages::wording::{grouped, printable};
use crate::render::{Pixel, Scene, Size};
use crate::system::{Launch, Pacer, Runner, settings};

/// The longest that a key waits for earlier commands.
const LONGEST_HOLD: Duration = Duration::from_millis(500);

/// Bytes that a text box takes at once. Laying out a whole pattern's RLE there would take gigabytes.
const LONGEST_PASTE: usize = 10_000;

/// Points left free for a title bar and the desktop's panel.
const DECORATION_HEIGHT: u32 = 80;

/// Fields drop in order: the clipboard and the surface go before their window.
pub struct Viewer {
    runner: Runner,
    pacer: Pacer,
    interface: Interface,
    egui: egui_winit::State,
    /// `None` only while the device is being replaced.
    screen: Option<Screen>,
    window: Arc<Window>,
    hardware: Hardware,
    wake: EventLoopProxy<()>,
    picker: Option<Picker>,
    path_wanted: Option<PathUse>,
    modifiers: ModifiersState,
    typed_ahead: Vec<egui::Event>,
    /// Input that waits behind a key, and when each event came.
    held_back: VecDeque<(Instant, WindowEvent)>,
    pointer: Pointer,
    hidden: bool,
    title: String,
}

fn egui_state(window: &Window, screen: &Screen) -> egui_winit::State {
    let context = egui::Context::default();
    context.options_mut(|options| options.zoom_with_keyboard = false);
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

/// Shrinks a size, in points, that not even the largest display can show.
fn fitted([width, height]: [u32; 2], event_loop: &ActiveEventLoop) -> [u32; 2] {
    let displays = event_loop
        .available_monitors()
        .map(|display| display.size().to_logical::<u32>(display.scale_factor()));
    let largest = displays.filter(|size| size.height > 4 * DECORATION_HEIGHT).max_by_key(|size| size.height);
    largest
        .map_or([width, height], |room| [width.min(room.width), height.min(room.height - DECORATION_HEIGHT)])
}

impl Viewer {
    pub fn open(
        event_loop: &ActiveEventLoop,
        launch: &mut Option<Launch>,
        hardware: Hardware,
        wake: EventLoopProxy<()>,
    ) -> Result<Self> {
        let wanted =
            settings::Store::load(launch.as_ref().and_then(|launch| launch.folders.settings())).1.window;
        let [width, height] = fitted(wanted, event_loop);
        let attributes = Window::default_attributes()
            .with_title("emberlife")
            .with_inner_size(LogicalSize::new(width, height));
        let window = event_loop
            .create_window(attributes)
            .map_err(|error| Error::Unavailable(format!("cannot open a window: {error}")));
        let window = Arc::new(window?);
        let screen = Screen::open(event_loop, &window, &Preference::named(hardware.adapter.as_deref()))?;
        let launch = launch.take().ok_or(Error::Interrupted)?;
        let view = View::new(Size { width, height }, Pixels::Fine);
        let mut runner = Runner::start(launch, hardware.compute.then(|| screen.gpu.clone()), view)?;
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
            window,
            hardware,
            wake,
            picker: None,
            path_wanted: None,
            modifiers: ModifiersState::empty(),
            typed_ahead: Vec::new(),
            held_back: VecDeque::new(),
            pointer: Pointer::default(),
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

    pub fn wake(&mut self) {
        self.pacer.want(Duration::ZERO);
    }

    /// A key waits a moment for earlier commands, since one of those may yet open a dialog for it. Later
    /// input waits behind it, to keep the order.
    pub fn receive(&mut self, event: WindowEvent) {
        use WindowEvent::*;
        let waits = match &event {
            KeyboardInput { event, .. } => {
                !self.held_back.is_empty() || (!event.repeat && self.is_catching_up())
            }
            ModifiersChanged(_) | Ime(_) | CursorMoved { .. } | MouseInput { .. } | MouseWheel { .. } => {
                !self.held_back.is_empty()
            }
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
        let stand = Stand { context: self.egui.egui_ctx(), corner: self.interface.corner };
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
            WindowEvent::PinchGesture { delta, .. } => self.runner.command(Command::Zoom(delta.exp())),
            WindowEvent::DroppedFile(path) => self.runner.answer(Command::Open(path.clone())),
            WindowEvent::Occluded(hidden) => self.hidden = *hidden,
            WindowEvent::CloseRequested => self.runner.answer(Command::Quit),
            WindowEvent::Resized(size)
                if !self.window.is_maximized() && self.window.fullscreen().is_none() =>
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
                !context.egui_wants_keyboard_input()
                    && !self.interface.awaits_focus(&self.runner.workspace.desk)
                    && !egui::Popup::is_any_open(context)
            }
        };
        if !ours || event.state == ElementState::Released {
            return false;
        }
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
                Effect::Copy(text) => self.egui.set_clipboard_text(text),
                Effect::Paste => self.with_clipboard(Command::PasteText),
                Effect::PasteInPlace => self.with_clipboard(Command::PasteTextInPlace),
                Effect::OpenClipboard => self.with_clipboard(Command::OpenText),
                Effect::OpenLink(address) => {
                    if let Err(error) = open::that_detached(&address) {
                        self.runner
                            .workspace
                            .desk
                            .complain(format!("cannot start a browser for {address}: {error}"));
                    }
                }
                Effect::Report => self.interface.show_findings(),
                Effect::Information => self.interface.toggle_information(),
                Effect::Library => self.interface.toggle_library(),
                Effect::Snapshots => self.interface.toggle_history(),
                Effect::FullScreen => {
                    self.window.set_fullscreen(
                        self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
                    );
                }
            }
        }
    }

    fn with_clipboard(&mut self, command: fn(String) -> Command) {
        match self.egui.clipboard_text() {
            Some(text) => self.runner.command(command(text)),
            None => self.runner.workspace.desk.complain("the clipboard holds no text"),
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
        let wake = self.wake.clone();
        let picker = self.picker.get_or_insert_with(|| {
            Picker::open(what, &self.runner.workspace.suggested_path(what), &self.window, move || {
                let _ = wake.send_event(());
            })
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
            self.window.set_title(&title);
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
        let output = context.run_ui(input, |ui| self.interface.show(ui, &mut self.runner.workspace));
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

    fn replace_lost_device(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.runner.workspace.recover(|| {
            // A window takes one surface at a time.
            let preference = self.screen.take().map(|screen| screen.gpu.successor()).unwrap_or_default();
            let screen = self.screen.insert(Screen::open(event_loop, &self.window, &preference)?);
            // egui's textures went with the device, and a new context sends them again.
            self.egui = egui_state(&self.window, screen);
            self.pacer.want(Duration::ZERO);
            self.interface.forget_theme();
            Ok(self.hardware.compute.then(|| screen.gpu.clone()))
        })
    }
}
