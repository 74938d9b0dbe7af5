//! The map in a corner of the view: the pattern, and where the view lies. A click goes to a place.

use egui::{Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2};
use emberlife_life::{Point, Rect};

use super::panel::PanelContext;
use super::theme::colour;
use crate::control::{Command, Minimap};

const SIZE: Vec2 = vec2(144.0, 108.0);
/// No box is drawn smaller than this, so that it can be found.
const LEAST_BOX: f32 = 5.0;

pub fn show(ui: &mut Ui, panel: &mut PanelContext, minimap: &Minimap) {
    let (area, response) = ui.allocate_exact_size(SIZE, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, "Minimap"));
    let visible = panel.doc.view.camera.visible();
    let whole = minimap.bounds.union(visible);
    let middle = whole.centre();
    let room = SIZE - Vec2::splat(2.0 * LEAST_BOX);
    let scale = (room / vec2(whole.width() as f32, whole.height() as f32)).min_elem();
    let place = |cell: Point| {
        area.center() + vec2((cell.x - middle.x) as f32, (cell.y - middle.y) as f32) * scale
    };
    let boxed = |cells: Rect, least: f32| {
        let rect = egui::Rect::from_two_pos(place(cells.min), place(cells.max.offset(1, 1)));
        egui::Rect::from_center_size(rect.center(), rect.size().max(Vec2::splat(least)))
    };
    let palette = panel.shared.preferences.palette();
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 4.0, colour(palette.background));
    let ink = colour(palette.of_age(3));
    match minimap.picture.as_deref() {
        Some((raster, picture)) => {
            let mut mesh = egui::Mesh::default();
            let side = 1 << raster.level;
            for &[column, row] in &picture.squares {
                let corner =
                    raster.cells().min.offset(i64::from(column) * side, i64::from(row) * side);
                mesh.add_colored_rect(boxed(Rect::sized(corner, side, side), 1.5), ink);
            }
            painter.add(mesh);
        }
        None => drop(painter.rect_filled(
            boxed(minimap.bounds, LEAST_BOX),
            0.0,
            ink.gamma_multiply(0.5),
        )),
    }
    let edge = Stroke::new(1.5, panel.theme.mark);
    painter.rect_stroke(boxed(visible, LEAST_BOX), 0.0, edge, StrokeKind::Middle);

    if response.clicked()
        && let Some(pointer) = response.interact_pointer_pos()
    {
        let by = (pointer - area.center()) / scale;
        // A point of the map may be millions of cells, so a click keeps to the pattern's box.
        let cell = minimap.bounds.nearest(middle.offset(by.x as i64, by.y as i64));
        panel.send(Command::LookAt(cell));
    }
    response.on_hover_text("Most of the pattern is out of sight. Click to go there, or press F.");
}
