//! Draws ships' lanes over the world, and says where a floating part has snapped to.

use egui::{Color32, Pos2, Shape, Stroke, Vec2};
use emberlife_analysis::lanes::{Fit, Lane};
use emberlife_base::wording::grouped;
use emberlife_life::{Cells, Point};

use super::overlay::Overlay;
use super::panel::PanelContext;
use crate::control::Document;

/// Where the floating part has snapped to, if it has.
pub fn fit(doc: &Document) -> Option<&Fit> {
    doc.editor.floating.as_ref()?.snapping.as_ref()?.fit.as_ref()
}

pub fn words(doc: &Document, fit: &Fit) -> String {
    let Fit { distance, arrival, phase: (phase, period), .. } = *fit;
    let generation = grouped(doc.status().generation.saturating_add(arrival));
    let whose = if fit.is_still { "ship" } else { "part" };
    let closing = match (fit.loop_period.map(grouped), fit.out_of_step_with) {
        (Some(length), Some(common)) => {
            format!(" A loop of {length} would be out of step with oscillators of period {common}.")
        }
        (Some(length), None) => format!(" It closes a loop of period {length}."),
        (None, _) => String::new(),
    };
    format!(
        "Distance {distance}, {whose} in phase {phase} of {period}. The ship arrives at generation {generation}.{closing}"
    )
}

/// The points on the screen from one cell to the cell that is `heading` away.
fn on_screen(overlay: &Overlay, heading: Point) -> Vec2 {
    let from = overlay.camera.at.centre;
    overlay.corner(from.offset(heading.x, heading.y)) - overlay.corner(from)
}

/// Draws the part that is in view of a dashed line, which goes `length` points from `from`. Returns
/// whether there was any.
fn dashes(overlay: &Overlay, from: Pos2, way: Vec2, length: f32, ink: Color32) -> bool {
    let nearest = (overlay.area.center() - from).dot(way);
    let half_view = overlay.area.size().length() / 2.0;
    let [start, end] = [(nearest - half_view).max(0.0), (nearest + half_view).min(length)];
    let aside = (overlay.area.center() - from).dot(way.rot90()).abs();
    // Far from the view, the difference is lost to rounding.
    let is_seen = aside < half_view && start < end && end - start < 4.0 * half_view;
    if is_seen {
        let ends = [from + way * start, from + way * end];
        overlay.painter.extend(Shape::dashed_line(&ends, Stroke::new(1.2, ink), 6.0, 5.0));
    }
    is_seen
}

fn centre_line(overlay: &Overlay, lane: Lane, ink: Color32) -> bool {
    let stride = on_screen(overlay, lane.heading);
    let length = lane.length.map_or(f32::INFINITY, |strides| strides as f32 * stride.length());
    dashes(overlay, overlay.middle(lane.from), stride.normalized(), length, ink)
}

pub fn paint(overlay: &Overlay, panel: &PanelContext) {
    /// A gun's gliders make many lanes, and only the first in view are drawn.
    const MOST_LANES: usize = 400;
    let theme = panel.theme;
    let floating = panel.doc.editor.floating.as_ref();
    if let Some(snapping) = floating.and_then(|floating| floating.snapping.as_ref()) {
        let mut drawn = 0;
        for lane in snapping.fitter.iter().flat_map(|fitter| fitter.lanes()) {
            if drawn < MOST_LANES && centre_line(overlay, lane, theme.mark.gamma_multiply(0.7)) {
                drawn += 1;
            }
        }
        if let Some((input, outputs)) = floating.and_then(|floating| floating.signals()) {
            // A Herschel's own first glider starts on top of it, and would hide its shape.
            let is_clear =
                |cells: &&Cells| input.bounds().is_none_or(|it| cells.cropped(it).is_empty());
            let outputs = outputs.iter().filter(is_clear).map(|cells| (cells, theme.good));
            for (cells, ink) in outputs.chain([(&input, theme.accent)]) {
                for (cell, _) in cells.iter() {
                    overlay.cell(cell, ink.gamma_multiply(0.55), Stroke::NONE);
                }
            }
        }
        for &lane in snapping.fit.iter().flat_map(|fit| &fit.outputs) {
            centre_line(overlay, lane, theme.good);
        }
    } else if let Some((cells, heading)) = &panel.doc.forecast.ship_lane {
        // The lane's two edges start beside the cells that reach furthest to the left and right.
        let at = floating.map_or(Point::default(), |floating| floating.at);
        let way = on_screen(overlay, *heading).normalized();
        let aside = |place: &Pos2| place.to_vec2().dot(way.rot90());
        let places = || cells.iter().map(|(cell, _)| overlay.middle(cell.offset(at.x, at.y)));
        let left = places().max_by(|a, b| aside(a).total_cmp(&aside(b)));
        let right = places().min_by(|a, b| aside(a).total_cmp(&aside(b)));
        let margin = way.rot90() * overlay.side() * 0.7;
        for edge in left.map(|it| it + margin).into_iter().chain(right.map(|it| it - margin)) {
            dashes(overlay, edge, way, f32::INFINITY, theme.mark.gamma_multiply(0.7));
        }
    }
}
