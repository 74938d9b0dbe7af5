//! Help: the present rule in words and pictures, the colours, and the keys.

use egui::{Color32, Grid, RichText, Sense, Stroke, Ui, vec2};
use emberlife_life::{Rule, Table};

use super::panel::PanelContext;
use super::theme::colour;
use crate::control::clauses::clauses;
use crate::control::keys;
use crate::render::Palette;

/// Draws a 3 x 3 neighbourhood, an arrow, and the middle cell's next state, which is alive if
/// `lives`. `cells` is the neighbourhood's index in a `Table`, which has a bit for each of the
/// nine.
pub fn picture(ui: &mut Ui, panel: &PanelContext, (cells, lives): (usize, bool)) {
    const SIDE: f32 = 13.0;
    /// The middle cell has the colour of this age, which is neither newborn nor old.
    const AGE: u8 = 6;
    let (rect, _) = ui.allocate_exact_size(vec2(6.6 * SIDE, 3.0 * SIDE), Sense::hover());
    let palette = panel.doc.palette(panel.shared);
    let theme = panel.theme;
    let painter = ui.painter();
    let square = |column: f32, row: f32, ink: Option<Color32>| {
        let place = egui::Rect::from_min_size(
            rect.min + vec2(column, row) * SIDE,
            vec2(SIDE - 1.0, SIDE - 1.0),
        );
        painter.rect_filled(place, 1.0, ink.unwrap_or(theme.raised));
    };
    let own = colour(palette.of_age(AGE));
    let neighbour = theme.weak;
    for (dx, dy) in (0..9).map(|index| (index % 3 - 1, index / 3 - 1)) {
        let ink = if (dx, dy) == (0, 0) { own } else { neighbour };
        let is_alive = cells & Table::weight(dx, dy) != 0;
        square(dx as f32 + 1.0, dy as f32 + 1.0, if is_alive { Some(ink) } else { None });
    }
    painter.arrow(
        rect.min + vec2(3.4, 1.45) * SIDE,
        vec2(1.2 * SIDE, 0.0),
        Stroke::new(1.2, theme.weak),
    );
    square(5.0, 1.0, if lives { Some(own) } else { None });
}

pub fn rule(ui: &mut Ui, panel: &PanelContext) {
    let rule = &panel.doc.status().spec.rule;
    ui.label(panel.theme.caption("The rule"));
    ui.add(
        egui::Label::new(
            rule.common_name().map_or(rule.to_string(), |name| format!("{name}, written {rule}")),
        )
        .wrap(),
    );
    for clause in clauses(rule) {
        ui.add_space(4.0);
        ui.horizontal_top(|ui| {
            if let Some(example) = clause.example {
                picture(ui, panel, example);
            }
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.label(clause.title);
                ui.weak(clause.text);
            });
        });
    }
    ui.add_space(14.0);
    colours(ui, panel);
}

/// What the colours mean under the present rule.
pub fn colours(ui: &mut Ui, panel: &PanelContext) {
    let rule = &panel.doc.status().spec.rule;
    let palette = panel.doc.palette(panel.shared);
    if rule.is_coloured_by_state() {
        states(ui, panel, palette, rule)
    } else {
        legend(ui, panel, palette)
    }
}

fn states(ui: &mut Ui, panel: &PanelContext, palette: &Palette, rule: &Rule) {
    ui.label(panel.theme.caption("Colour shows state"));
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.spacing_mut().interact_size.y = 18.0;
    for (label, colours) in palette.legend(rule) {
        ui.horizontal(|ui| {
            let (swatch, _) = ui.allocate_exact_size(vec2(22.0, 14.0), Sense::hover());
            let edge = Stroke::new(1.0, panel.theme.line);
            ui.painter().rect(swatch, 2.0, colour(colours[0]), edge, egui::StrokeKind::Outside);
            ui.add(egui::Label::new(egui::RichText::new(label).color(panel.theme.weak)).truncate());
        });
    }
}

fn legend(ui: &mut Ui, panel: &PanelContext, palette: &Palette) {
    ui.label(panel.theme.caption("Colour shows age"));
    let width = (ui.available_width() / 6.0 - ui.spacing().item_spacing.x).clamp(34.0, 62.0);
    ui.horizontal_wrapped(|ui| {
        // Each swatch is split into stripes, one for each of its colours.
        for (label, colours) in palette.legend(&Rule::default()) {
            let (rect, _) = ui.allocate_exact_size(vec2(width, 38.0), Sense::hover());
            let (swatch, words) = rect.split_top_bottom_at_y(rect.top() + 18.0);
            for (index, &ink) in colours.iter().enumerate() {
                let width = swatch.width() / colours.len() as f32;
                let part = egui::Rect::from_min_size(
                    swatch.min + vec2(index as f32 * width, 0.0),
                    vec2(width, swatch.height()),
                );
                ui.painter().rect_filled(part, 0.0, colour(ink));
            }
            ui.painter().rect_stroke(
                swatch,
                0.0,
                Stroke::new(1.0, panel.theme.line),
                egui::StrokeKind::Outside,
            );
            ui.painter().text(
                words.center(),
                egui::Align2::CENTER_CENTER,
                label,
                egui::FontId::proportional(12.0),
                panel.theme.weak,
            );
        }
    });
    ui.weak(
        "Age is the generations that a cell has lived. A cell that dies leaves a fading \
        ghost. Zoomed out, young cells glow and ash is dim.",
    );
}

/// The keys, or the gestures, that are listed under one caption.
struct KeyGroup {
    title: &'static str,
    /// What to press, and what that does.
    rows: Vec<(String, &'static str)>,
}

fn key_groups() -> Vec<KeyGroup> {
    let mut groups = Vec::new();
    for bindings in keys::table().chunk_by(|a, b| a.group == b.group) {
        let mut rows = Vec::new();
        for binding in bindings {
            let chords = binding.labels(keys::Viewer::GRAPHICAL).join("  ");
            if !chords.is_empty() {
                rows.push((chords, binding.action));
            }
        }
        groups.push(KeyGroup { title: bindings[0].group, rows });
    }
    let gestures = keys::MOUSE.into_iter().chain(keys::TOUCH);
    let rows = gestures.map(|(gesture, action)| (gesture.to_owned(), action)).collect();
    groups.push(KeyGroup { title: "Mouse and touch", rows });
    groups
}

/// Lists the keys in up to three columns. Each group goes in the column that is shortest so far.
pub fn keys(ui: &mut Ui, panel: &PanelContext) {
    /// The width of the keys, beside their actions, and the gap between the two, in points.
    const KEYS_WIDTH: f32 = 124.0;
    const GAP: f32 = 8.0;
    let count = ((ui.available_width() / 350.0) as usize).clamp(1, 3);
    ui.spacing_mut().interact_size.y = 16.0;
    ui.columns(count, |columns| {
        for KeyGroup { title, rows } in key_groups() {
            let height = |column: &Ui| column.min_rect().height();
            let shortest = columns.iter_mut().min_by(|a, b| height(a).total_cmp(&height(b)));
            let Some(ui) = shortest else { return };
            ui.label(panel.theme.caption(title));
            let widest = (ui.available_width() - (KEYS_WIDTH + GAP)).max(KEYS_WIDTH);
            Grid::new(title)
                .spacing(vec2(GAP, 2.0))
                .min_col_width(KEYS_WIDTH)
                .max_col_width(widest)
                .show(ui, |ui| {
                    for (chords, action) in rows {
                        ui.label(RichText::new(chords).size(13.0));
                        ui.label(RichText::new(action).size(13.0).weak());
                        ui.end_row();
                    }
                });
            ui.add_space(8.0);
        }
    });
}
