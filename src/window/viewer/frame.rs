//! One frame: egui's input, its panels, and drawing them over the world.

use egui::accesskit::TreeUpdate;

use super::Viewer;
use crate::render::Scene;
use crate::window::host;
use crate::window::screen::Panels;

/// Bytes that a text box takes at once. Laying out a whole pattern's RLE there would take
/// gigabytes.
const LONGEST_PASTE: usize = 10_000;

impl Viewer {
    /// What has happened since the last frame, on a surface of so many `pixels`.
    fn take_input(&mut self, pixels: [u32; 2]) -> egui::RawInput {
        let shared = &mut self.runner.workspace.shared;
        let mut input = self.egui.take_egui_input(&self.window);
        // The surface may be smaller than the window, if the adapter cannot draw one so large.
        let scale = egui_winit::pixels_per_point(self.egui.egui_ctx(), &self.window);
        let size = egui::Vec2::from(pixels.map(|side| side as f32 / scale));
        if let Some(screen_rect) = &mut input.screen_rect {
            *screen_rect = egui::Rect::from_min_size(egui::Pos2::ZERO, size);
        }

        let too_long =
            |event: &mut _| matches!(event, egui::Event::Paste(text) if text.len() > LONGEST_PASTE);
        let dropped_pastes = input.events.extract_if(.., too_long).count();
        if dropped_pastes > 0 {
            shared.complain("the clipboard's text is too long for a text box");
        }
        // What is typed before a new text box can take it is kept for the frame in which it can.
        input.events.splice(..0, self.typed_ahead.drain(..));
        if self.interface.awaits_focus(shared) {
            use egui::Event::{Key, Paste, Text};
            let is_typed = |event: &mut _| matches!(event, Key { .. } | Text(_) | Paste(_));
            self.typed_ahead.extend(input.events.extract_if(.., is_typed));
        }
        input
    }

    /// Passes on what egui asks of the host.
    fn take_output(&mut self, mut output: egui::PlatformOutput) {
        if let Some(tree) = &output.accesskit_update {
            self.offer_keyboard(tree);
            if let Err(error) = host::describe(tree, &self.runner.workspace) {
                self.runner.workspace.shared.complain(format!("cannot list the controls: {error}"));
            }
        }
        for command in output.commands.drain(..) {
            if let egui::OutputCommand::CopyText(text) = command {
                host::copy(&mut self.egui, text, &self.mailbox);
            }
        }
        self.egui.handle_platform_output(&self.window, output);
    }

    /// If a finger has just tapped the text box that has the focus, has the host ask for its text.
    /// A phone shows no keyboard for a box that is only drawn on a canvas.
    fn offer_keyboard(&mut self, tree: &TreeUpdate) {
        let context = self.egui.egui_ctx();
        let focused =
            if context.text_edit_focused() { context.memory(egui::Memory::focused) } else { None };
        let text_box = focused.and_then(|id| context.read_response(id));
        let pixels = text_box.map(|text_box| text_box.rect * context.pixels_per_point());
        if self.fingers.has_tapped(pixels)
            && let Some((_, node)) = tree.nodes.iter().find(|(id, _)| *id == tree.focus)
        {
            host::ask_for_text(node, &self.mailbox);
        }
    }

    /// Lays out the panels, draws them over the world, and gives the commands that they have sent.
    pub(super) fn redraw(&mut self) {
        let shared = &self.runner.workspace.shared;
        if shared.health.lost_device.is_some() {
            return;
        }
        let Some(screen) = &self.screen else { return };
        let pixels = screen.size();
        let context = self.egui.egui_ctx().clone();
        if context.zoom_factor() != shared.preferences.settings.scale {
            context.set_zoom_factor(shared.preferences.settings.scale);
        }
        if self.has_screen_reader || host::wants_description() {
            context.enable_accesskit();
        } else {
            context.disable_accesskit();
        }
        let input = self.take_input(pixels);
        let output =
            context.run_ui(input, |ui| self.interface.show(ui, &mut self.runner.workspace));
        self.take_output(output.platform_output);

        let doc = self.runner.workspace.front();
        let scene = Scene {
            camera: doc.view.camera,
            corner: self.interface.corner(),
            palette: doc.palette(&self.runner.workspace.shared),
            grid_lines: doc.shows_grid_lines(),
            walls: true,
        };
        let panels = Panels {
            shapes: context.tessellate(output.shapes, output.pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point: output.pixels_per_point,
        };
        let Some(screen) = &mut self.screen else { return };
        let drawn = screen.draw(doc.samples.sampled.as_ref(), &scene, panels);

        let commands = self.interface.take_commands();
        let was_skipped = matches!(drawn, Ok(true));
        let has_keys_to_deliver = !self.interface.awaits_focus(&self.runner.workspace.shared)
            && !self.typed_ahead.is_empty();
        if was_skipped || has_keys_to_deliver || !commands.is_empty() {
            self.wake();
        }
        if let Err(error) = drawn {
            self.runner.workspace.shared.report(error);
        }
        for command in commands {
            self.command(command);
        }
        if let Some(viewport) = output.viewport_output.get(&egui::ViewportId::ROOT) {
            self.pacer.want(viewport.repaint_delay);
        }
    }
}
