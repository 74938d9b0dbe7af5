//! The population graph and the snapshots.

use egui::{
    Align, Align2, Button, FontId, Key, Layout, RichText, ScrollArea, Sense, Shape, Stroke, TextEdit, Ui,
    pos2, vec2,
};

use super::Stage;
use crate::control::Command;
use crate::history::Timeline;
use crate::messages::error::byte_size;
use crate::messages::wording::{grouped, printable};

#[derive(Default)]
pub struct HistoryPanel {
    pub open: bool,
    name: String,
}

fn graph(ui: &mut Ui, stage: &mut Stage) {
    let (points, theme) = (stage.session.graph.points(), stage.theme);
    let height = (ui.clip_rect().height() * 0.4).clamp(80.0, 150.0);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK);
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 6.0, theme.well);
    let (Some(&(first, _)), Some(&(last, _))) = (points.first(), points.last()) else { return };
    let peak = points.iter().map(|point| point.1).max().unwrap_or(0);
    let plot = rect.shrink2(vec2(8.0, 22.0));
    let place = |&(generation, population): &(u64, u64)| {
        let across = (generation - first) as f32 / (last - first).max(1) as f32;
        pos2(
            plot.left() + across * plot.width(),
            plot.bottom() - population as f32 / peak.max(1) as f32 * plot.height(),
        )
    };
    let label = |anchor: Align2, text: String| {
        painter.text(
            anchor.pos_in_rect(&rect.shrink2(vec2(8.0, 4.0))),
            anchor,
            text,
            FontId::proportional(11.0),
            theme.weak,
        );
    };
    painter.hline(plot.x_range(), plot.bottom(), Stroke::new(1.0, theme.line));
    painter.add(Shape::line(points.iter().map(place).collect(), Stroke::new(1.2, theme.accent)));
    label(Align2::LEFT_BOTTOM, grouped(first));
    label(Align2::RIGHT_BOTTOM, format!("generation {}", grouped(last)));
    label(Align2::LEFT_TOP, format!("peak {}", grouped(peak)));

    let distance = |point: &&(u64, u64), x: f32| ((place(point).x - x).abs() * 16.0) as u32;
    let pointed =
        response.hover_pos().and_then(|pointer| points.iter().min_by_key(|point| distance(point, pointer.x)));
    let marked = pointed.unwrap_or(&points[points.len() - 1]);
    painter.circle_filled(place(marked), 3.0, theme.text);
    label(Align2::RIGHT_TOP, format!("{} at {}", grouped(marked.1), grouped(marked.0)));
    if response.clicked() {
        stage.send(Command::GoTo(marked.0));
    }
}

impl HistoryPanel {
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let (timeline, theme) = (&stage.session.timeline, stage.theme);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.label(theme.caption("Population"));
            graph(ui, stage);
            ui.add_space(10.0);
            ui.label(theme.caption("Snapshots"));
            ui.horizontal(|ui| {
                let field = ui.add(
                    TextEdit::singleline(&mut self.name)
                        .hint_text("Name")
                        .margin(vec2(8.0, 4.0))
                        .desired_width(180.0),
                );
                let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                if ui.button("Take").on_hover_text("Mark this generation  (M)").clicked() || entered {
                    stage.send(Command::Mark(std::mem::take(&mut self.name)));
                }
            });
            if timeline.snapshots().is_empty() {
                ui.weak("Mark a generation to come back to it later.");
            }
            for snapshot in timeline.snapshots() {
                ui.horizontal(|ui| {
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        stage.wire(
                            ui.add(Button::new("×").frame_when_inactive(false)),
                            "Delete it",
                            Command::Unmark(snapshot.name.clone()),
                        );
                        stage.wire(ui.button("Go"), "Return to it", Command::ReturnTo(snapshot.name.clone()));
                        ui.with_layout(Layout::top_down(Align::Min), |ui| {
                            ui.spacing_mut().item_spacing.y = 0.0;
                            ui.add(egui::Label::new(printable(&snapshot.name)).truncate());
                            let facts = format!(
                                "gen {}, {} cells",
                                grouped(snapshot.moment.generation),
                                grouped(snapshot.population)
                            );
                            ui.label(RichText::new(facts).small().weak());
                        });
                    });
                });
            }
            ui.add_space(10.0);
            let memory = if timeline.is_too_large_to_keep() {
                Timeline::TOO_LARGE.into()
            } else {
                format!(
                    "History uses {} of {}.",
                    byte_size(timeline.checkpoint_bytes()),
                    byte_size(Timeline::DEFAULT_BUDGET)
                )
            };
            ui.label(RichText::new(memory).small().weak());
        });
    }
}
