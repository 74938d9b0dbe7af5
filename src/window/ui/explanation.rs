//! The explain view: each cell's neighbour count and fate.

use egui::{Align2, Color32, FontId, Stroke, vec2};
use emberlife_life::{Method, Point};

use super::overlay::Overlay;
use super::panel::PanelContext;
use super::theme::colour;
use crate::control::explain::{Fate, Verdict, neighbours};
use crate::control::{Document, EXPLAIN_ZOOM};

/// The mark of a cell that will die. It stands out on a light cell and on a dark one.
const CROSS: Color32 = Color32::from_rgb(0xe8, 0x28, 0x28);

pub fn pointed(doc: &Document) -> Option<&Verdict> {
    let cell = doc.editor.cursor.or(doc.view.hovered()).or(doc.view.pointed_at)?;
    doc.samples.verdicts.iter().find(|verdict| verdict.cell == cell)
}

/// What to say about the cell that is pointed at, or else about the view. `point` is the verb for
/// choosing a cell.
pub fn words(doc: &Document, point: &str) -> String {
    let rule = &doc.status().spec.rule;
    match pointed(doc) {
        _ if doc.view.camera.at.zoom < EXPLAIN_ZOOM => {
            "Zoom in to see what each cell will do.".into()
        }
        Some(verdict) => verdict.reason(rule),
        None if matches!(rule.method(), Method::Lookup(_)) => {
            format!("A dot shows the state that a cell will turn to. {point} to see its name.")
        }
        None => {
            format!(
                "Numbers count live neighbours. Rings mark births, and crosses deaths. {point} to see why."
            )
        }
    }
}

/// Marks each cell with its fate and its count of neighbours. Then lights up the neighbours of the cell
/// that is pointed at.
pub fn show(overlay: &Overlay, panel: &PanelContext) {
    let doc = panel.doc;
    if doc.view.camera.at.zoom < EXPLAIN_ZOOM {
        return;
    }
    let theme = panel.theme;
    let side = overlay.side();
    let painter = &overlay.painter;
    let spec = &doc.status().spec;
    let palette = panel.doc.palette(panel.shared);
    let digits = doc
        .samples
        .verdicts
        .iter()
        .map(|verdict| verdict.neighbours.to_string().len())
        .max()
        .unwrap_or(1);
    // The font shrinks so that the longest count fits in a cell.
    let font = FontId::proportional((side / (1.3 + 0.5 * digits as f32).max(2.0)).round().max(1.0));
    let ground = colour(palette.ground(&spec.rule));
    // Age has nothing to do with a cell's fate, so all live cells get one colour.
    let live = theme.text;
    for verdict in &doc.samples.verdicts {
        if verdict.neighbours == 0 && verdict.fate == Fate::StaysDead {
            continue;
        }
        let middle = overlay.middle(verdict.cell);
        // A ghost would be taken for a part of the shape, so it is painted over.
        if matches!(verdict.fate, Fate::Born | Fate::StaysDead) {
            overlay.cell(verdict.cell, ground, Stroke::new(0.5, theme.line));
        }
        // Each fate paints its mark and gives the colour for the count. A birth is a ring and a death
        // a cross, so that colour is not the only cue. Live cells stay whole, so that their shape can
        // still be seen. A cell that `Turns` from one state to another gets a dot in its next colour.
        let ink = match verdict.fate {
            Fate::Turns { from, to } if from == to => continue,
            Fate::Turns { to, .. } => {
                let fill = colour(palette.of_cell(to, 0, &spec.rule));
                painter.circle(middle, side * 0.26, fill, Stroke::new(side * 0.05, theme.text));
                continue;
            }
            Fate::Born => {
                painter.circle_stroke(middle, side * 0.38, Stroke::new(side * 0.07, theme.good));
                theme.good
            }
            Fate::StaysDead | Fate::Fades => theme.weak,
            Fate::Survives => {
                overlay.cell(verdict.cell, live, Stroke::new(1.0, ground));
                ground
            }
            Fate::Lonely | Fate::Crowded | Fate::Dies => {
                overlay.cell(verdict.cell, live, Stroke::new(1.0, ground));
                let corner = middle + vec2(0.3, -0.3) * side;
                for arm in [vec2(0.12, 0.12) * side, vec2(0.12, -0.12) * side] {
                    let stroke = Stroke::new((side * 0.08).max(1.2), CROSS);
                    painter.line_segment([corner - arm, corner + arm], stroke);
                }
                ground
            }
        };
        painter.text(middle, Align2::CENTER_CENTER, verdict.neighbours, font.clone(), ink);
    }
    if let Some(verdict) = pointed(doc) {
        let Point { x, y } = verdict.cell;
        let seen = doc.view.camera.visible();
        for offsets in neighbours(spec, verdict.cell) {
            let Some(in_view) = offsets.offset(x, y).intersection(seen) else { continue };
            for near in in_view.points() {
                overlay.cell(near, theme.mark.gamma_multiply(0.16), Stroke::new(1.0, theme.mark));
            }
        }
        overlay.cell(verdict.cell, Color32::TRANSPARENT, Stroke::new(2.0, theme.mark));
    }
}
