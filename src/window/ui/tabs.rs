//! The row of tabs, which shows once there is more than one.

use egui::style::ScrollAnimation;
use egui::{Button, Frame, RichText, ScrollArea, Ui, vec2};
use emberlife_base::wording::printable;

use super::icons::Icon;
use super::panel::PanelContext;
use crate::control::Command;

/// The characters of a name that a tab has room for.
const LONGEST_NAME: usize = 28;

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let theme = panel.theme;
    // egui keeps the last frame's front tab, so that a new one can be scrolled into view.
    let memory = egui::Id::unique("front tab");
    let has_changed_tab = ui.data(|data| data.get_temp(memory)) != Some(panel.doc.id);
    ui.data_mut(|data| data.insert_temp(memory, panel.doc.id));
    ScrollArea::horizontal().show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for doc in panel.workspace.documents() {
                let name = printable(&doc.file.name());
                let is_front = doc.id == panel.doc.id;
                let short: String = name.chars().take(LONGEST_NAME).collect();
                let more = if short == name { "" } else { "…" };
                let edited = if doc.has_unsaved_edits() { " •" } else { "" };
                let text = RichText::new(format!("{short}{more}{edited}")).color(if is_front {
                    theme.text
                } else {
                    theme.weak
                });
                let frame = Frame::new()
                    .fill(if is_front { theme.raised } else { theme.well })
                    .corner_radius(5)
                    .show(ui, |ui| {
                        let tab = ui.add(
                            Button::new(text)
                                .frame_when_inactive(false)
                                .min_size(vec2(80.0, theme.control().y)),
                        );
                        panel.wire(tab, &name, Command::ShowTab(doc.id));
                        if is_front {
                            panel.action(ui, Icon::CLOSE, "Close this tab", Command::CloseTab);
                        }
                    });
                if is_front && has_changed_tab {
                    // The extra width brings the button for a new tab into view, if that is next.
                    let place = frame.response.rect.expand2(vec2(theme.control().x + 2.0, 0.0));
                    ui.scroll_to_rect_animation(place, None, ScrollAnimation::none());
                    ui.ctx().request_repaint();
                }
            }
            panel.action(ui, Icon::ADD, "New tab", Command::NewTab);
        });
    });
}
