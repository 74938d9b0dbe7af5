//! An open window: its events, its frames, and recovery when its device is lost.

mod events;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::keyboard::ModifiersState;
use winit::window::{Fullscreen, Window};

use super::controls::ControlList;
use super::host::{self, Picker};
use super::input;
use super::pointer::Pointer;
use super::screen::{Panels, Screen};
use super::touch::Fingers;
use super::ui::{Interface, Page};
use crate::control::{Command, Dialog, Effect, PathUse, Phase, Pixels, View};
use crate::error::{Error, Result};
use crate::executor::Task;
use crate::render::{Scene, Size};
use crate::system::{FramePacer, Launch, Runner};
use crate::wording::{grouped, printable};

/// Points. A taller text box holds several lines.
const TALLEST_LINE: f32 = 40.0;

/// Bytes that a text box takes at once. Laying out a whole pattern's RLE there would take
/// gigabytes.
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
    /// `size` stands for the view's until the first frame.
    pub async fn open(
        screen: Screen,
        size: Size,
        launch: Launch,
        mailbox: Mailbox,
    ) -> Result<Self> {
        let window = screen.window.clone();
        let view = View::new(size, Pixels::Fine);
        let launch = Launch { runtime: launch.runtime.with_gpu(screen.gpu.clone()), ..launch };
        let mut runner = Runner::start(launch, view).await?;
        runner.workspace.attend();
        let hertz = window
            .current_monitor()
            .and_then(|monitor| monitor.refresh_rate_millihertz())
            .map_or(60, |rate| rate / 1000);
        Ok(Self {
            runner,
            pacer: FramePacer::new(Duration::from_secs(1) / hertz.clamp(60, 240)),
            interface: Interface::default(),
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
            Arrival::Notice(text) => self.runner.workspace.shared.tell(text),
            Arrival::Complaint(text) => self.runner.workspace.shared.complain(text),
        }
        self.wake();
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

    /// Tries the system's dialog for a path. Where there is none, the interface asks for it as
    /// text.
    fn pick_path(&mut self) {
        let wanted = if let Some(Dialog::Path(what)) = self.runner.workspace.shared.dialog {
            Some(what)
        } else {
            None
        };
        if self.picker.as_ref().is_some_and(|picker| Some(picker.what) != wanted) {
            // The request that opened this picker has gone.
            self.picker = None;
        }
        // An export has choices to make first. Otherwise each request tries the system's dialog
        // afresh, since a quick Cancel looks like a missing dialog.
        let is_export = matches!(wanted, Some(PathUse::Picture | PathUse::Animation));
        if self.path_wanted != wanted {
            self.path_wanted = wanted;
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
        // Keys that were typed ahead are wanted only if a text box stands in for the dialog.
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
            _ if !doc.status().is_settled || doc.keeps_last_picture() => "Working".into(),
            phase => format!("{}, generation {}", phase.name(), grouped(doc.status().generation)),
        };
        let title = format!("{edited}{} - {state} - emberlife", printable(&doc.file.name()));
        if title != self.title {
            host::set_title(&self.window, &title);
            self.title = title;
        }
    }

    fn redraw(&mut self) {
        let showable = self.runner.workspace.shared.health.lost_device.is_none();
        let Some(screen) = self.screen.as_mut().filter(|_| showable) else { return };
        let context = self.egui.egui_ctx().clone();
        if context.zoom_factor() != self.runner.workspace.shared.preferences.settings.scale {
            context.set_zoom_factor(self.runner.workspace.shared.preferences.settings.scale);
        }
        let mut input = self.egui.take_egui_input(&self.window);
        let [width, height] = screen
            .size()
            .map(|pixels| pixels as f32 / egui_winit::pixels_per_point(&context, &self.window));
        // The surface may be smaller than the window, if the adapter cannot draw one so large.
        input.screen_rect = input
            .screen_rect
            .map(|_| egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(width, height)));
        let too_long =
            |event: &mut _| matches!(event, egui::Event::Paste(text) if text.len() > LONGEST_PASTE);
        if input.events.extract_if(.., too_long).count() > 0 {
            self.runner
                .workspace
                .shared
                .complain("the clipboard's text is too long for a text box");
        }
        // What is typed before a new text box can take it is kept for the frame in which it can.
        input.events.splice(..0, self.typed_ahead.drain(..));
        if self.interface.awaits_focus(&self.runner.workspace.shared) {
            self.typed_ahead.extend(input.events.extract_if(.., |event| {
                matches!(
                    event,
                    egui::Event::Key { .. } | egui::Event::Text(_) | egui::Event::Paste(_)
                )
            }));
        }
        let controls = ControlList::wanted();
        if controls.is_some() {
            context.enable_accesskit();
        }
        let mut output =
            context.run_ui(input, |ui| self.interface.show(ui, &mut self.runner.workspace));
        if let Some((controls, tree)) = controls.zip(output.platform_output.accesskit_update.take())
            && let Err(error) = controls.write(&tree)
        {
            self.runner.workspace.shared.complain(format!("cannot list the controls: {error}"));
        }
        for command in output.platform_output.commands.drain(..) {
            if let egui::OutputCommand::CopyText(text) = command {
                host::copy(&mut self.egui, text, &self.mailbox);
            }
        }
        self.egui.handle_platform_output(&self.window, output.platform_output);

        let view = &self.runner.workspace.front().view;
        let pixels_per_point = output.pixels_per_point;
        let palette = self.runner.workspace.shared.preferences.palette();
        let corner = self.interface.corner;
        let scene = Scene {
            camera: view.camera,
            corner,
            palette,
            grid_lines: view.grid_lines,
            walls: true,
        };
        let panels = Panels {
            shapes: context.tessellate(output.shapes, pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point,
        };
        let drawn =
            screen.draw(self.runner.workspace.front().samples.sampled.as_ref(), &scene, panels);

        self.offer_keyboard(&context);
        let commands = self.interface.take_commands();
        let can_type = !self.interface.awaits_focus(&self.runner.workspace.shared)
            && !self.typed_ahead.is_empty();
        if matches!(drawn, Ok(true)) || can_type || !commands.is_empty() {
            self.wake();
        }
        if let Err(error) = drawn {
            self.runner.workspace.shared.report(error);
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
        let text_box =
            focused.and_then(|id| context.read_response(id)).map(|response| response.rect);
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
        // This error is never seen, since `recover` asks for a screen only after one is awaited.
        let mut reopened = Err(Error::Interrupted);
        if let Some(Err(error)) = self.screen.as_ref().map(|screen| screen.gpu.check()) {
            self.runner.workspace.shared.report(error);
        }
        if self.runner.workspace.awaits_device() {
            let reopening = self.reopening.get_or_insert_with(|| {
                // A window takes one surface at a time.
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
            reopened = screen;
            self.reopening = None;
        }
        self.runner.workspace.recover(|| {
            let screen = self.screen.insert(reopened?);
            // egui's textures went with the device, and a new context sends them again.
            self.egui = egui_state(&self.window, screen);
            self.interface.forget_theme();
            Ok(Some(screen.gpu.clone()))
        })
    }
}
