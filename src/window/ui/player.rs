//! The one bar of an embedded viewer.

use egui::{Align, Align2, Area, Id, Label, Layout, RichText, Ui, vec2};
use emberlife_base::wording::grouped;

use super::icons::Icon;
use super::panel::PanelContext;
use super::theme::PHONE;
use super::toolbar;
use crate::control::Command;

/// The points of width that a generation of four digits takes.
const FIGURE_ROOM: f32 = 40.0;

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    if let Some(notice) = panel.shared.notice.as_ref().filter(|notice| notice.is_error) {
        complaint(ui, panel, notice.sentence());
    }
    let is_roomy = ui.available_width() >= PHONE + 4.0 * panel.theme.control().x;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().interact_size.y = panel.theme.control().y;
        toolbar::transport(ui, panel);
        if is_roomy {
            super::speed::show(ui, panel);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let two_buttons = 2.0 * panel.theme.control().x;
            if ui.available_width() >= two_buttons + FIGURE_ROOM {
                editor_button(ui, panel);
            } else {
                floating_editor_button(ui, panel);
            }
            panel.action(ui, Icon::FIT, "Fit the pattern", Command::Fit);
            generation(ui, panel, is_roomy);
        });
    });
}

/// Floats an error just above the bar. Within the bar it would move the world as it came and went.
fn complaint(ui: &Ui, panel: &PanelContext, text: String) {
    let bar = ui.max_rect();
    let above_bar = bar.center_top() - vec2(0.0, 12.0);
    let place =
        Area::new(Id::unique("complaint")).pivot(Align2::CENTER_BOTTOM).fixed_pos(above_bar);
    place.fade_in(false).show(ui.ctx(), |ui| {
        panel.theme.card().inner_margin(5).show(ui, |ui| {
            ui.set_width((bar.width() - 24.0).clamp(80.0, PHONE));
            ui.label(RichText::new(text).color(panel.theme.bad));
        });
    });
}

fn editor_button(ui: &mut Ui, panel: &mut PanelContext) {
    panel.action(ui, Icon::OPEN, "Open in the editor", Command::OpenEditor);
}

/// Puts the button in the world's top right corner, to leave room for the others in a narrow bar.
fn floating_editor_button(ui: &Ui, panel: &mut PanelContext) {
    let corner = Area::new(Id::unique("editor button")).anchor(Align2::RIGHT_TOP, vec2(-6.0, 6.0));
    corner.fade_in(false).show(ui.ctx(), |ui| {
        panel.theme.card().inner_margin(0).show(ui, |ui| editor_button(ui, panel));
    });
}

/// Shows the generation, with as much of a label as there is room for.
fn generation(ui: &mut Ui, panel: &PanelContext, is_roomy: bool) {
    let figure = grouped(panel.doc.figures().generation);
    let text = match ui.available_width() {
        _ if is_roomy => format!("Generation {figure}"),
        room if room >= 2.0 * FIGURE_ROOM => format!("Gen {figure}"),
        room if room >= FIGURE_ROOM => figure,
        _ => return,
    };
    ui.add_space(2.0);
    ui.add(Label::new(RichText::new(text).weak()).truncate());
}
