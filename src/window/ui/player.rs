//! The one bar of an embedded viewer.

use egui::{Align, Label, Layout, RichText, Ui};
use emberlife_base::wording::grouped;

use super::icons::Icon;
use super::panel::PanelContext;
use super::theme::PHONE;
use super::toolbar;
use crate::control::Command;

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    if let Some(notice) = panel.shared.notice.as_ref().filter(|notice| notice.is_error) {
        ui.label(RichText::new(notice.sentence()).color(panel.theme.bad));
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
            panel.action(ui, Icon::OPEN, "Open in the editor", Command::OpenEditor);
            if ui.available_width() >= panel.theme.control().x {
                panel.action(ui, Icon::FIT, "Fit the pattern", Command::Fit);
            }
            if ui.available_width() >= 60.0 {
                ui.add_space(6.0);
                let label = if is_roomy { "Generation" } else { "Gen" };
                let generation = format!("{label} {}", grouped(panel.doc.figures().generation));
                ui.add(Label::new(RichText::new(generation).weak()).truncate());
            }
        });
    });
}
