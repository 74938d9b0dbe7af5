//! An open window: its events, its frames, and recovery when its device is lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::LogicalSize;
use winit::event::{ElementState, KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::keyboard::{Key, ModifiersState, NamedKey};
use winit::window::{Fullscreen, Window};

use super::picker::{Picked, Picker};
use super::screen::{Panels, Screen};
use super::ui::Interface;
use super::{Hardware, input};
use crate::control::{Command, Dialog, Effect, Launch, Phase, Session, Settings, Tool};
use crate::messages::error::{Error, Result};
use crate::messages::wording::{grouped, printable};
use crate::render::{Pixel, Scene, Size};

/// While the world is busy, the status and the progress bar are drawn at least this often.
const LONGEST_STILL: Duration = Duration::from_millis(200);

/// Bytes that a text box takes at once. Laying out a whole pattern's RLE there would take gigabytes.
const LONGEST_PASTE: usize = 10_000;

/// Points left free for a title bar and the desktop's panel.
const DECORATION_HEIGHT: u32 = 80;

/// Fields drop in order: the clipboard and the surface go before their window.
pub struct Viewer {
    session: Session,
    interface: Interface,
    egui: egui_winit::State,
    /// `None` only while the device is being replaced.
    screen: Option<Screen>,
    window: Arc<Window>,
    hardware: Hardware,
    wake: EventLoopProxy<()>,
    picker: Option<Picker>,
    modifiers: ModifiersState,
    typed_ahead: Vec<egui::Event>,
    /// In the window's physical pixels.
    pointer: Option<Pixel>,
    /// The button that was pressed on the world and is still down, and whether it pans.
    held: Option<(MouseButton, bool)>,
    hidden: bool,
    title: String,
    last_tick: Instant,
    last_frame: Instant,
    frame_interval: Duration,
    /// When input or an animation next wants a frame.
    wanted: Option<Instant>,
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
        let wanted = Settings::load(launch.as_ref().and_then(|launch| launch.folders.settings())).0.window;
        let [width, height] = fitted(wanted, event_loop);
        let attributes = Window::default_attributes()
            .with_title("emberlife")
            .with_inner_size(LogicalSize::new(width, height));
        let window = event_loop
            .create_window(attributes)
            .map_err(|error| Error::Unavailable(format!("cannot open a window: {error}")));
        let window = Arc::new(window?);
        let screen = Screen::open(event_loop, &window, hardware.adapter.as_deref())?;
        let launch = launch.take().ok_or(Error::Interrupted)?;
        let mut session = Session::new(
            launch,
            hardware.compute.then(|| screen.gpu.clone()),
            Size { width, height },
            false,
        )?;
        session.offer_recovery();
        let hertz = window
            .current_monitor()
            .and_then(|monitor| monitor.refresh_rate_millihertz())
            .map_or(60, |rate| rate / 1000);
        let now = Instant::now();
        Ok(Self {
            session,
            interface: Interface::default(),
            egui: egui_state(&window, &screen),
            screen: Some(screen),
            window,
            hardware,
            wake,
            picker: None,
            modifiers: ModifiersState::empty(),
            typed_ahead: Vec::new(),
            pointer: None,
            held: None,
            hidden: false,
            title: String::new(),
            last_tick: now,
            last_frame: now,
            frame_interval: Duration::from_secs(1) / hertz.clamp(60, 240),
            wanted: Some(now),
        })
    }

    pub fn window(&self) -> &Window {
        &self.window
    }

    pub fn into_session(self) -> Session {
        self.session
    }

    pub fn wake(&mut self) {
        self.wanted = Some(self.last_tick);
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::KeyboardInput { is_synthetic: true, .. } => return,
            WindowEvent::KeyboardInput { event, .. } if self.take_key(event) => return self.wake(),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::CursorMoved { position, .. } => {
                self.move_pointer(Some(Pixel::new(position.x, position.y)))
            }
            WindowEvent::CursorLeft { .. } if self.held.is_none() => self.move_pointer(None),
            WindowEvent::MouseInput { state, button, .. } => self.click(*button, *state),
            WindowEvent::MouseWheel { delta, .. } if self.on_world().is_some() => {
                self.session.command(Command::Zoom(input::zoom_factor(*delta, self.window.scale_factor())));
            }
            WindowEvent::PinchGesture { delta, .. } => self.session.command(Command::Zoom(delta.exp())),
            WindowEvent::DroppedFile(path) => self.session.answer(Command::Open(path.clone())),
            WindowEvent::Occluded(hidden) => self.hidden = *hidden,
            WindowEvent::CloseRequested => self.session.answer(Command::Quit),
            WindowEvent::Resized(size)
                if !self.window.is_maximized() && self.window.fullscreen().is_none() =>
            {
                let size: LogicalSize<u32> = size.to_logical(self.window.scale_factor());
                if size.width.min(size.height) >= 200 && size.width.max(size.height) <= 16384 {
                    self.session.settings.window = size.into();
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
        let command = input::key_command(&event.logical_key, event.physical_key, self.modifiers);
        let ours = match (&self.session.dialog, &command) {
            (Some(_), Some(Command::Cancel)) => {
                self.typed_ahead.clear();
                !egui::Popup::is_any_open(context)
            }
            (Some(Dialog::Help), Some(Command::Show(Dialog::Help) | Command::Quit)) => true,
            (Some(_), _) => false,
            (None, _) => {
                !context.egui_wants_keyboard_input()
                    && !self.interface.awaits_focus(&self.session)
                    && !egui::Popup::is_any_open(context)
            }
        };
        if !ours || event.state == ElementState::Released {
            return false;
        }
        if event.logical_key == Key::Named(NamedKey::F12) && std::env::var_os("EMBERLIFE_DRILL").is_some() {
            self.screen.iter().for_each(|screen| screen.gpu.device.destroy());
        }
        // A held key repeats only while the world keeps up with it.
        if let Some(command) =
            command.filter(|command| !event.repeat || (command.repeats() && !self.session.is_behind()))
        {
            self.session.command(command);
            self.carry_out_effects();
        }
        true
    }

    fn in_view(&self, pointer: Pixel) -> Pixel {
        // The shader colours a pixel by its middle, so that is where the pointer is taken to be.
        Pixel::new(
            pointer.x.floor() + 0.5 - self.interface.corner.x,
            pointer.y.floor() + 0.5 - self.interface.corner.y,
        )
    }

    /// The pointer's place in the view, if it is over the world with nothing in between.
    fn on_world(&self) -> Option<Pixel> {
        let (context, pointer) = (self.egui.egui_ctx(), self.pointer?);
        let point = egui::pos2(pointer.x as f32, pointer.y as f32) / context.pixels_per_point();
        let covered = context.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background);
        let free = !covered && self.session.dialog.is_none() && !egui::Popup::is_any_open(context);
        let (inside, size) = (self.in_view(pointer), self.session.view.camera.size);
        let within =
            (0.0..size.width.into()).contains(&inside.x) && (0.0..size.height.into()).contains(&inside.y);
        (free && within).then_some(inside)
    }

    fn move_pointer(&mut self, to: Option<Pixel>) {
        match (self.held, std::mem::replace(&mut self.pointer, to), to) {
            (Some((_, true)), Some(from), Some(to)) => {
                self.session.command(Command::Pan(from.x - to.x, from.y - to.y))
            }
            (Some(_), _, Some(to)) => {
                self.session.command(Command::Drag(self.session.view.camera.cell_at(self.in_view(to))))
            }
            _ => {}
        }
        self.session.command(Command::Hover(self.on_world()));
    }

    fn click(&mut self, button: MouseButton, state: ElementState) {
        if state == ElementState::Released {
            if self.held.take_if(|held| held.0 == button).is_some_and(|(_, pans)| !pans) {
                self.session.command(Command::Release);
            }
        } else if let Some(pixel) = self.on_world().filter(|_| self.held.is_none()) {
            let editor = &self.session.editor;
            let pans = button != MouseButton::Left || (editor.tool == Tool::Pan && editor.floating.is_none());
            self.held = Some((button, pans));
            if !pans {
                self.session.command(Command::Press(self.session.view.camera.cell_at(pixel)));
            }
        }
    }

    fn carry_out_effects(&mut self) {
        while !self.session.effects.is_empty() {
            match self.session.effects.remove(0) {
                Effect::Copy(text) => self.egui.set_clipboard_text(text),
                effect @ (Effect::Paste | Effect::OpenClipboard) => match self.egui.clipboard_text() {
                    Some(text) if effect == Effect::Paste => self.session.command(Command::PasteText(text)),
                    Some(text) => self.session.command(Command::OpenText(text)),
                    None => self.session.complain("the clipboard holds no text"),
                },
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

    /// Tries the system's dialog for a path. Where there is none, the interface asks for it as text.
    fn pick_path(&mut self) {
        let wanted = if let Some(Dialog::Path(what)) = self.session.dialog { Some(what) } else { None };
        self.picker.take_if(|picker| Some(picker.what) != wanted);
        // A quick Cancel looks like a missing dialog, so each request tries the system's afresh.
        self.interface.types_paths &= wanted.is_some();
        let Some(what) = wanted.filter(|_| !self.interface.types_paths) else { return };
        let wake = self.wake.clone();
        let picker = self.picker.get_or_insert_with(|| {
            Picker::open(what, &self.session.suggested_path(what), &self.window, move || {
                let _ = wake.send_event(());
            })
        });
        let Some(answer) = picker.answer() else { return };
        self.picker = None;
        if !matches!(answer, Picked::NoDialog) {
            self.typed_ahead.clear();
        }
        match answer {
            Picked::Path(path) => self.session.answer(what.command(path, true)),
            Picked::Cancelled => self.session.command(Command::Cancel),
            Picked::NoDialog => self.interface.types_paths = true,
        }
    }

    /// Ticks if it is time to, and says when to be woken. A hidden window ticks without drawing.
    pub fn turn(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.replace_lost_device(event_loop)?;
        let now = Instant::now();
        if self.next_tick().is_some_and(|due| due <= now) {
            let asked =
                self.wanted.take().is_some_and(|wanted| wanted <= now) || self.session.view.is_gliding();
            self.last_tick = now;
            self.session.tick(now);
            self.carry_out_effects();
            self.pick_path();
            self.retitle();
            // Nothing in view changes in the middle of a pass, and frames would take the adapter from it.
            let same =
                !asked && !self.session.universe().is_readable() && now < self.last_frame + LONGEST_STILL;
            if !self.hidden && !same {
                self.last_frame = now;
                self.window.request_redraw();
            }
        }
        if self.session.phase == Phase::Exit {
            event_loop.exit();
        }
        event_loop.set_control_flow(self.next_tick().map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        Ok(())
    }

    fn next_tick(&self) -> Option<Instant> {
        let due =
            self.session.rest().map(|rest| self.last_tick + rest).into_iter().chain(self.wanted).min()?;
        Some(due.max(self.last_tick + self.frame_interval))
    }

    fn retitle(&mut self) {
        let session = &self.session;
        let edited = if session.has_unsaved_edits() { "*" } else { "" };
        let state = match session.phase {
            Phase::Run => "Run".into(),
            _ if !session.timeline.is_settled() => "Working".into(),
            phase => format!("{}, generation {}", phase.name(), grouped(session.universe().generation())),
        };
        let title = format!("{edited}{} - {state} - emberlife", printable(&session.document.name()));
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    fn redraw(&mut self) {
        let showable = self.session.lost_device.is_none() && !self.session.holds_frame();
        let Some(screen) = self.screen.as_mut().filter(|_| showable) else { return };
        let context = self.egui.egui_ctx().clone();
        if context.zoom_factor() != self.session.settings.scale {
            context.set_zoom_factor(self.session.settings.scale);
        }
        let mut input = self.egui.take_egui_input(&self.window);
        let [width, height] =
            screen.size().map(|pixels| pixels as f32 / egui_winit::pixels_per_point(&context, &self.window));
        input.screen_rect =
            input.screen_rect.map(|_| egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(width, height)));
        let too_long =
            |event: &mut _| matches!(event, egui::Event::Paste(text) if text.len() > LONGEST_PASTE);
        if input.events.extract_if(.., too_long).count() > 0 {
            self.session.complain("the clipboard's text is too long for a text box");
        }
        // What is typed before a new text box can take it is kept for the frame in which it can.
        input.events.splice(..0, self.typed_ahead.drain(..));
        if self.interface.awaits_focus(&self.session) {
            self.typed_ahead.extend(input.events.extract_if(.., |event| {
                matches!(event, egui::Event::Key { .. } | egui::Event::Text(_) | egui::Event::Paste(_))
            }));
        }
        let output = context.run_ui(input, |ui| self.interface.show(ui, &mut self.session));
        self.egui.handle_platform_output(&self.window, output.platform_output);

        let (view, pixels_per_point) = (&self.session.view, output.pixels_per_point);
        let (palette, corner) = (self.session.palette(), self.interface.corner);
        let scene = Scene { camera: view.camera, corner, palette, grid_lines: view.grid_lines, walls: true };
        let panels = Panels {
            shapes: context.tessellate(output.shapes, pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point,
        };
        let drawn = screen.draw(self.session.universe(), &scene, panels);

        let commands = self.interface.take_commands();
        if self.session.report(drawn) == Some(true)
            || self.session.lost_device.is_some()
            || !commands.is_empty()
        {
            self.wake();
        }
        if !self.interface.awaits_focus(&self.session) && !self.typed_ahead.is_empty() {
            self.wake();
        }
        commands.into_iter().for_each(|command| self.session.command(command));
        let delay =
            output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        self.wanted =
            delay.and_then(|delay| Instant::now().checked_add(delay)).into_iter().chain(self.wanted).min();
    }

    fn replace_lost_device(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.session.recover(|| {
            // A window takes one surface at a time.
            self.screen = None;
            let screen =
                self.screen.insert(Screen::open(event_loop, &self.window, self.hardware.adapter.as_deref())?);
            // egui's textures went with the device, and a new context sends them again.
            (self.egui, self.wanted) = (egui_state(&self.window, screen), Some(self.last_tick));
            self.interface.forget_theme();
            Ok(self.hardware.compute.then(|| screen.gpu.clone()))
        })
    }
}
