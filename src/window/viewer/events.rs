//! Turns the window's events into commands, in the order in which the user gave them.

use std::ops::RangeInclusive;
use std::time::Duration;

use web_time::Instant;
use winit::dpi::LogicalSize;
use winit::event::{ElementState, KeyEvent, TouchPhase, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use super::{Arrival, Viewer};
use crate::control::{Command, Dialog};
use crate::render::Pixel;
use crate::window::input;
use crate::window::pointer::WorldArea;

/// The longest that a key waits for earlier commands.
const LONGEST_HOLD: Duration = Duration::from_millis(500);

/// The sides, in points, of a window whose size is remembered. The settings would refuse to load a
/// larger one.
const REMEMBERED_SIDES: RangeInclusive<u32> = 200..=16384;

impl Viewer {
    /// Handles a window's event now, or holds it back for `release_input`.
    ///
    /// A key waits a moment for earlier commands, since one of those may yet open a dialog that the
    /// key is meant for. Once anything is held back, all later input waits behind it, to keep the
    /// order.
    pub fn receive(&mut self, event: WindowEvent) {
        use WindowEvent::*;
        let waits = match &event {
            KeyboardInput { event, .. } => {
                let focus_may_move = self.is_catching_up() || self.has_unread_enter();
                !self.held_back.is_empty() || (!event.repeat && focus_may_move)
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

    /// Whether commands are waiting that should be done in a moment. Keys are not held back for a
    /// long jump or a slow command, which Esc must be able to cancel.
    fn is_catching_up(&self) -> bool {
        let doc = self.runner.workspace.front();
        doc.is_behind() && !doc.is_seeking() && doc.slow_command().is_none()
    }

    /// Whether the next frame has an Enter to read. That may close a text box or a dialog, so until
    /// then it is not known whose the next key is.
    fn has_unread_enter(&self) -> bool {
        let is_enter = |event: &egui::Event| {
            matches!(event, egui::Event::Key { key: egui::Key::Enter, pressed: true, .. })
        };
        !self.hidden && self.egui.egui_input().events.iter().any(is_enter)
    }

    /// Handles the input that was held back, in order, up to the first key that must wait longer.
    pub(super) fn release_input(&mut self) {
        while let Some((came, event)) = self.held_back.front() {
            let is_key = matches!(event, WindowEvent::KeyboardInput { .. });
            let awaits_commands = self.is_catching_up() && came.elapsed() < LONGEST_HOLD;
            if is_key && (awaits_commands || self.has_unread_enter()) {
                return;
            }
            if let Some((_, event)) = self.held_back.pop_front() {
                self.handle(&event);
            }
        }
    }

    /// Acts on an event, and then passes it to egui too, unless it is a key that the world has
    /// taken.
    fn handle(&mut self, event: &WindowEvent) {
        let area = WorldArea {
            context: self.egui.egui_ctx(),
            corner: self.interface.corner(),
            is_covered: self.interface.is_covered,
        };
        match event {
            WindowEvent::RedrawRequested => return self.redraw(),
            // winit makes these up for keys that are down when the window gains or loses focus.
            WindowEvent::KeyboardInput { is_synthetic: true, .. } => return,
            WindowEvent::KeyboardInput { event, .. } => {
                let is_taken = self.take_key(event);
                if is_taken {
                    return self.wake();
                }
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer.move_to(Pixel::new(position.x, position.y), area, &mut self.runner)
            }
            WindowEvent::CursorLeft { .. } => self.pointer.leave(&mut self.runner),
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.pointer.press(*button, self.modifiers, area, &mut self.runner)
            }
            WindowEvent::MouseInput { button, .. } => {
                self.pointer.release(*button, &mut self.runner)
            }
            WindowEvent::MouseWheel { delta, .. }
                if self.pointer.on_world(area, &self.runner.workspace).is_some() =>
            {
                self.runner
                    .command(Command::Zoom(input::zoom_factor(*delta, self.window.scale_factor())));
            }
            WindowEvent::Touch(touch) => {
                self.interface.is_touched = true;
                self.fingers.follow(touch, &mut self.pointer, area, &mut self.runner);
            }
            WindowEvent::PinchGesture { delta, .. } if !area.is_covered => {
                self.runner.command(Command::Zoom(delta.exp()))
            }
            WindowEvent::DroppedFile(path) => self.runner.answer(Command::Open(path.clone())),
            WindowEvent::Occluded(hidden) => {
                self.hidden = *hidden;
                self.runner.workspace.shared.is_out_of_sight =
                    *hidden && self.interface.is_embedded;
            }
            WindowEvent::CloseRequested => self.runner.answer(Command::Quit),
            WindowEvent::Resized(size)
                if !emberlife_base::IN_BROWSER
                    && !self.window.is_maximized()
                    && self.window.fullscreen().is_none() =>
            {
                let size: LogicalSize<u32> = size.to_logical(self.window.scale_factor());
                if REMEMBERED_SIDES.contains(&size.width) && REMEMBERED_SIDES.contains(&size.height)
                {
                    self.runner.workspace.shared.preferences.settings.window = size.into();
                }
            }
            _ => {}
        }
        if self.egui.on_window_event(&self.window, event).repaint {
            self.wake();
        }
        // A click, a tap or Enter may have pressed a button, which a browser must answer at once.
        let ends_click = match event {
            WindowEvent::MouseInput { state, .. } => !state.is_pressed(),
            WindowEvent::Touch(touch) => touch.phase == TouchPhase::Ended,
            WindowEvent::KeyboardInput { event, .. } => {
                event.state.is_pressed() && event.logical_key == Key::Named(NamedKey::Enter)
            }
            _ => false,
        };
        if ends_click {
            self.answer_gesture();
        }
    }

    /// Gives the command of a key that is pressed for the world, and returns true. A release, or a
    /// key for a dialog, a menu or a text box, returns false and is left to egui.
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
        let is_for_world = match (&self.runner.workspace.shared.dialog, &command) {
            // Esc closes a dialog, unless it has a popup to close first.
            (Some(_), Some(Command::Cancel)) => {
                self.typed_ahead.clear();
                !egui::Popup::is_any_open(context)
            }
            (Some(Dialog::Help), Some(Command::Show(Dialog::Help) | Command::Quit)) => true,
            (Some(_), _) => false,
            (None, _) => {
                !self.interface.has_keyboard(context)
                    && !self.interface.awaits_focus(&self.runner.workspace.shared)
                    && !egui::Popup::is_any_open(context)
            }
        };
        // egui is told of every release, so that it never takes a key to be still down.
        if event.state == ElementState::Released {
            return false;
        }
        if !is_for_world {
            // egui cannot read a browser's clipboard by itself.
            if emberlife_base::IN_BROWSER && command == Some(Command::Paste) {
                self.with_clipboard(Arrival::Text);
            }
            return false;
        }
        let command =
            command.and_then(|command| self.interface.route_key(command, &self.runner.workspace));
        // This lets tests exercise the recovery from a lost device.
        if event.logical_key == Key::Named(NamedKey::F12)
            && std::env::var_os("EMBERLIFE_DRILL").is_some()
            && let Some(screen) = &self.screen
        {
            screen.gpu.device.destroy();
        }
        // A held key repeats only while the world keeps up with it.
        let keeps_up = !self.runner.workspace.front().is_behind();
        if let Some(command) = command
            && (!event.repeat || (command.repeats() && keeps_up))
        {
            self.command(command);
            self.carry_out_effects();
            self.pick_path();
        }
        true
    }
}
