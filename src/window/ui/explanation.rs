//! The explain view: each cell's neighbour count and fate.

use egui::{Align2, Color32, FontId, Stroke, vec2};

use super::overlay::Overlay;
use super::stage::Stage;
use super::theme::colour;
use crate::control::explain::{Fate, Verdict};
use crate::control::{Document, EXPLAIN_ZOOM};
use crate::life::{Rect, Table};

fn pointed(doc: &Document) -> Option<&Verdict> {
    let cell = doc.editor.cursor.or(doc.view.hovered())?;
    doc.sight.verdicts.iter().find(|verdict| verdict.cell == cell)
}

/// What to say about the cell that is pointed at, or else about the view.
pub fn words(stage: &Stage) -> String {
    match pointed(stage.doc) {
        _ if stage.doc.view.camera.at.zoom < EXPLAIN_ZOOM => "Zoom in to see what each cell will do.".into(),
        Some(verdict) => verdict.reason(),
        None => "Numbers count live neighbours. Ringed cells will be born and crossed cells will die. Point at one to see why.".into(),
    }
}

pub fn show(overlay: &Overlay, stage: &Stage) {
    let (doc, theme, side, painter) = (stage.doc, stage.theme, overlay.side(), &overlay.painter);
    let (font, ground) = (
        FontId::proportional((side * 0.5).round().max(1.0)),
        colour(stage.desk.preferences.palette().background),
    );
    if let Some(verdict) = pointed(doc) {
        let mask = doc.status().spec.rule.neighbourhood().mask();
        for near in Rect::centred(3, 3).points().filter(|near| mask & Table::weight(near.x, near.y) != 0) {
            overlay.cell(
                verdict.cell.offset(near.x, near.y),
                theme.mark.gamma_multiply(0.16),
                Stroke::new(1.0, theme.mark),
            );
        }
        overlay.cell(verdict.cell, Color32::TRANSPARENT, Stroke::new(2.0, theme.mark));
    }
    for verdict in
        doc.sight.verdicts.iter().filter(|verdict| verdict.neighbours > 0 || verdict.fate != Fate::StaysDead)
    {
        let middle = overlay.middle(verdict.cell);
        // Births are rings and deaths are struck through, so that colour is not the only cue.
        let ink = match verdict.fate {
            Fate::Born => {
                painter.circle_stroke(middle, side * 0.38, Stroke::new(side * 0.07, theme.good));
                theme.good
            }
            Fate::StaysDead | Fate::Fades => theme.weak,
            Fate::Survives => {
                painter.circle_filled(middle, side * 0.34, ground);
                theme.text
            }
            Fate::Lonely | Fate::Crowded | Fate::Dies => {
                for arm in [vec2(0.5, 0.5) * side, vec2(0.5, -0.5) * side] {
                    painter.line_segment([middle - arm, middle + arm], Stroke::new(side * 0.11, ground));
                }
                painter.circle_filled(middle, side * 0.34, ground);
                theme.bad
            }
        };
        painter.text(middle, Align2::CENTER_CENTER, verdict.neighbours, font.clone(), ink);
    }
}
