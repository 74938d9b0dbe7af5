//! What is drawn over the world: the selection, the cursor, a floating paste, labels and signposts.

use egui::{Align2, Color32, CursorIcon, FontId, Shape, Stroke, Ui, vec2};

use super::explanation;
use super::overlay::Overlay;
use super::panel::PanelContext;
use super::theme::colour;
use crate::control::{Document, Floating, Gesture};
use crate::life::{Point, Rect};
use crate::wording::printable;

/// The points that a script's label measures at its own zoom, and the range in which it is shown.
const LABEL_SIZE: f32 = 18.0;
const LABEL_SIZES: std::ops::RangeInclusive<f32> = 4.5..=72.0;

pub fn show(ui: &mut Ui, area: egui::Rect, panel: &mut PanelContext) {
    let overlay = Overlay::new(ui, area, panel.doc.view.camera);
    mark_origin(&overlay, panel);
    labels(&overlay, panel);
    if panel.doc.view.explain {
        explanation::show(&overlay, panel);
    }
    mark_editing(&overlay, panel);
    if let Some(cells) = panel.doc.samples.survey.elsewhere {
        point_towards(&overlay, panel, cells);
    }
    if let Some(cell) = panel.doc.view.hovered() {
        ui.ctx().set_cursor_icon(pointer_shape(panel.doc, cell));
    }
}

fn pointer_shape(doc: &Document, cell: Point) -> CursorIcon {
    let is_selected = doc.editor.gesture.is_none()
        && doc.editor.selection.is_some_and(|rect| rect.contains(cell));
    if doc.pans_from(cell) {
        CursorIcon::Grab
    } else if is_selected || doc.editor.is_moving() {
        CursorIcon::Move
    } else {
        CursorIcon::Crosshair
    }
}

/// Four ticks round cell 0, 0, which leave the cell itself clear. They come and go with the grid
/// lines.
fn mark_origin(overlay: &Overlay, panel: &PanelContext) {
    if !panel.doc.view.grid_lines
        || panel.doc.clock.tour.is_some()
        || !overlay.camera.visible().contains(Point::default())
    {
        return;
    }
    let middle = overlay.middle(Point::default());
    let gap = (overlay.side() / 2.0).max(3.0);
    for way in [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)] {
        let stroke = Stroke::new(1.0, panel.theme.weak.gamma_multiply(0.8));
        overlay.painter.line_segment([middle + way * gap, middle + way * (gap + 5.0)], stroke);
    }
}

fn labels(overlay: &Overlay, panel: &PanelContext) {
    let script_state = &panel.doc.script_state;
    let ground = colour(panel.shared.preferences.palette().background);
    for label in &script_state.script.labels {
        let size = LABEL_SIZE * overlay.side() / label.zoom as f32;
        let [x, y] = label.at;
        let place = overlay.middle(script_state.corner.offset(x.round() as i64, y.round() as i64));
        if LABEL_SIZES.contains(&size) && overlay.area.expand(200.0).contains(place) {
            let text = label.text.lines().map(printable).collect::<Vec<_>>().join("\n");
            // A shadow in the background's colour keeps the text legible over cells.
            for (shift, ink) in [(vec2(1.0, 1.0), ground), (vec2(0.0, 0.0), panel.theme.text)] {
                overlay.painter.text(
                    place + shift,
                    Align2::CENTER_CENTER,
                    &text,
                    FontId::proportional(size.round()),
                    ink,
                );
            }
        }
    }
}

/// An arrow at the edge of the view.
fn point_towards(overlay: &Overlay, panel: &PanelContext, cells: Rect) {
    let room = overlay.area.shrink(24.0);
    let way = (overlay.middle(cells.centre()) - room.center()).normalized();
    // This is the distance along `way` to the edge of the room.
    let reach = (room.size() / 2.0 / way.abs()).min_elem();
    if reach.is_finite() && reach > 0.0 {
        let tip = room.center() + way * reach;
        let across = way.rot90() * 9.0;
        let corners = vec![tip, tip - way * 24.0 - across, tip - way * 24.0 + across];
        overlay.painter.add(Shape::convex_polygon(corners, panel.theme.accent, Stroke::NONE));
    }
}

fn mark_editing(overlay: &Overlay, panel: &PanelContext) {
    let editor = &panel.doc.editor;
    let theme = panel.theme;
    match editor.selection {
        // The cells that are being dragged stay in the world until they are put down.
        Some(source) if editor.is_moving() && editor.floating.is_some() => {
            overlay.outline(
                source,
                colour(panel.shared.preferences.palette().background).gamma_multiply(0.75),
                Stroke::NONE,
            );
        }
        Some(selection) => overlay.outline(
            selection,
            theme.mark.gamma_multiply(0.14),
            Stroke::new(1.5, theme.mark),
        ),
        None => {}
    }
    if let Some(Gesture::Line { from, to }) = editor.gesture {
        overlay.blocks(std::iter::once(from).chain(from.line_to(to)), 1, theme.mark);
    }
    if let Some(floating) = &editor.floating {
        preview(overlay, panel, floating);
    } else if let Some(cursor) = editor.cursor {
        overlay.cell(cursor, Color32::TRANSPARENT, Stroke::new(2.5, theme.mark));
    }
}

fn preview(overlay: &Overlay, panel: &PanelContext, floating: &Floating) {
    let fits = panel.doc.status().spec.grid.rect().encloses(floating.rect());
    let tint = if fits { panel.theme.mark } else { panel.theme.bad };
    overlay.outline(
        floating.rect(),
        tint.gamma_multiply(0.08),
        Stroke::new(1.5, tint.gamma_multiply(0.6)),
    );
    if let Some(preview) = floating.preview(overlay.camera.visible(), overlay.camera.at.zoom) {
        let corner =
            |block: &Point| floating.at.offset(block.x << preview.level, block.y << preview.level);
        overlay.blocks(
            preview.blocks.iter().map(corner),
            1 << preview.level,
            tint.gamma_multiply(0.85),
        );
    }
}
