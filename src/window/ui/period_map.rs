//! An oscillator's cells, each coloured by its own period.

use egui::ecolor::Hsva;
use egui::{Color32, Mesh, RichText, Sense, Ui, Vec2, vec2};
use emberlife_life::{Point, Rect};

use super::panel::PanelContext;

/// A cell is at most so many points wide, and the map so many high.
const LARGEST_CELL: f32 = 16.0;
const HIGHEST: f32 = 280.0;
/// A map of more cells than this would hold up every frame.
const MOST_CELLS: usize = 100_000;

/// Draws `map`, which has each cell with its period, and a key to the colours. Nothing is drawn for
/// a still life, or for a map that is empty or too large.
pub fn show(ui: &mut Ui, panel: &PanelContext, map: &[(Point, u64)]) {
    let bounds = map.iter().map(|&(at, _)| Rect::spanning(at, at)).reduce(Rect::union);
    let mut periods = Vec::from_iter(map.iter().take(MOST_CELLS).map(|&(_, period)| period));
    periods.sort_unstable();
    periods.dedup();
    let is_still_life = periods == [1];
    if is_still_life || map.len() > MOST_CELLS {
        return;
    }
    let Some(bounds) = bounds else { return };
    // Still cells are grey, the longest period has the accent, and the others share the cool hues.
    let ink = |period: u64| -> Color32 {
        let rank = periods.partition_point(|&shorter| shorter < period);
        if period == 1 {
            panel.theme.weak
        } else if rank + 1 == periods.len() {
            panel.theme.accent
        } else {
            let hue_from_green_to_violet = 0.25 + 0.6 * rank as f32 / periods.len() as f32;
            Hsva::new(hue_from_green_to_violet, 0.8, 0.8, 1.0).into()
        }
    };
    ui.add_space(10.0);
    ui.label(panel.theme.caption("Period map"));
    let cells = vec2(bounds.width() as f32, bounds.height() as f32);
    let side = (vec2(ui.available_width() - 12.0, HIGHEST) / cells).min_elem().min(LARGEST_CELL);
    // Cells are a whole number of points wide, unless they are tiny.
    let side = if side > 2.0 { side.floor() } else { side };
    let (area, _) = ui.allocate_exact_size(cells * side + Vec2::splat(12.0), Sense::hover());
    ui.painter().rect_filled(area, 4.0, panel.theme.well);
    // Large cells have a gap between them, and no cell is drawn smaller than a point.
    let drawn = Vec2::splat(if side >= 4.0 { side - 1.0 } else { side.max(1.0) });
    let mut mesh = Mesh::default();
    for &(at, period) in map {
        let place = vec2((at.x - bounds.min.x) as f32, (at.y - bounds.min.y) as f32) * side;
        let corner = area.min.round() + Vec2::splat(6.0) + place;
        mesh.add_colored_rect(egui::Rect::from_min_size(corner, drawn), ink(period));
    }
    ui.painter().add(mesh);
    ui.horizontal_wrapped(|ui| {
        for &period in periods.iter().rev() {
            ui.label(RichText::new(format!("period {period}")).small().color(ink(period)));
        }
    });
}
