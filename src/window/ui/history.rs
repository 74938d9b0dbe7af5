//! The panel with the population graph and the snapshots.

use egui::{Align, Key, Layout, RichText, TextEdit, Ui};
use emberlife_base::error::byte_size;
use emberlife_base::wording::{grouped, printable};

use super::icons::Icon;
use super::panel::PanelContext;
use super::scrolling;
use super::{fields, graph};
use crate::control::{Command, Dialog, PathUse};
use crate::history::Timeline;

#[derive(Default)]
pub struct HistoryPanel {
    name: String,
    keeps_view: bool,
}

impl HistoryPanel {
    pub fn show(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let status = panel.doc.status();
        let theme = panel.theme;
        scrolling::rest_of_panel(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(theme.caption("Population"));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let export = Command::Show(Dialog::Path(PathUse::Graph));
                    panel.wire(ui.button("Export"), "Save the points as CSV", export);
                    panel.action(ui, Icon::FIT, "Enlarge the graph", Command::Show(Dialog::Graph));
                });
            });
            graph::show(ui, panel, (ui.clip_rect().height() * 0.4).clamp(80.0, 150.0));
            ui.add_space(10.0);
            ui.label(theme.caption("Snapshots"));
            ui.horizontal(|ui| {
                let field = ui.add(
                    TextEdit::singleline(&mut self.name)
                        .hint_text("Name")
                        .margin(fields::margin(ui))
                        .desired_width(ui.available_width() - 70.0),
                );
                let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                if ui.button("Take").on_hover_text("Mark this generation  (M)").clicked() || entered
                {
                    let mark = if self.keeps_view { Command::MarkWithView } else { Command::Mark };
                    panel.send(mark(std::mem::take(&mut self.name)));
                }
            });
            ui.checkbox(&mut self.keeps_view, "Keep the view with it");
            if status.snapshots.is_empty() {
                ui.weak("Mark a generation to come back to it later.");
            }
            for snapshot in &status.snapshots {
                ui.horizontal(|ui| {
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        let delete = Command::Unmark(snapshot.name.clone());
                        panel.action(ui, Icon::CLOSE, "Delete this snapshot", delete);
                        panel.wire(
                            ui.button("Go"),
                            "Return to it",
                            Command::ReturnTo(snapshot.name.clone()),
                        );
                        ui.with_layout(Layout::top_down(Align::Min), |ui| {
                            ui.spacing_mut().item_spacing.y = 0.0;
                            ui.add(egui::Label::new(printable(&snapshot.name)).truncate());
                            let facts = format!(
                                "gen {}, {} cells{}",
                                grouped(snapshot.moment.generation),
                                grouped(snapshot.population),
                                if snapshot.view.is_some() { ", view" } else { "" }
                            );
                            ui.label(RichText::new(facts).small().weak());
                        });
                    });
                });
            }
            ui.add_space(10.0);
            let memory = if status.is_too_large_to_keep {
                Timeline::TOO_LARGE.into()
            } else {
                format!(
                    "The past takes up {} of {}.",
                    byte_size(status.checkpoint_bytes),
                    byte_size(Timeline::DEFAULT_BUDGET)
                )
            };
            ui.label(RichText::new(memory).small().weak());
        });
    }
}
