//! What is drawn over the world: the selection, the cursor, a floating paste, labels and signposts.

use egui::{Color32, CursorIcon, Shape, Stroke, Ui, vec2};
use emberlife_life::{Point, Rect};

use super::overlay::Overlay;
use super::panel::PanelContext;
use super::theme::{Theme, colour};
use super::{explanation, figures, lanes};
use crate::control::{Document, Floating, Gesture, Tool};

pub fn show(ui: &mut Ui, area: egui::Rect, panel: &mut PanelContext) {
    // A script may have given the world a light background under dark panels, or the reverse.
    let on_world = Theme::of(panel.doc.palette(panel.shared), panel.theme.is_touch);
    let of_panels = std::mem::replace(&mut panel.theme, on_world);
    paint(ui, area, panel);
    panel.theme = of_panels;
}

fn paint(ui: &Ui, area: egui::Rect, panel: &PanelContext) {
    let overlay = Overlay::new(ui, area, panel.doc.view.camera);
    mark_origin(&overlay, panel);
    figures::paint(&overlay, panel.doc.script_figures(panel.shared));
    if panel.doc.view.explain {
        explanation::show(&overlay, panel);
    }
    lanes::paint(&overlay, panel);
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
    } else if doc.editor.tool == Tool::Label && doc.editor.floating.is_none() {
        let is_on_label = doc.labels().grip_at(cell, doc.view.lens()).is_some();
        if is_on_label { CursorIcon::Move } else { CursorIcon::Text }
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
        || !panel.doc.script_state.show.script.is_empty()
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

/// Draws an arrow at the edge of the view, which points to `cells` that lie outside it.
fn point_towards(overlay: &Overlay, panel: &PanelContext, cells: Rect) {
    let room = overlay.area.shrink(24.0);
    let direction = (overlay.middle(cells.centre()) - room.center()).normalized();
    // A line from the centre meets either a side or the top or bottom, whichever is nearer.
    let distance_to_edge = (room.size() / 2.0 / direction.abs()).min_elem();
    if distance_to_edge.is_finite() && distance_to_edge > 0.0 {
        let tip = room.center() + direction * distance_to_edge;
        let base = tip - direction * 24.0;
        let half_width = direction.rot90() * 9.0;
        let corners = vec![tip, base - half_width, base + half_width];
        overlay.painter.add(Shape::convex_polygon(corners, panel.theme.accent, Stroke::NONE));
    }
}

/// Draws what is being edited: the selection, a straight line that is being drawn, and the floating
/// paste or else the keyboard's cursor.
fn mark_editing(overlay: &Overlay, panel: &PanelContext) {
    let editor = &panel.doc.editor;
    let theme = panel.theme;
    match editor.selection {
        // Cells that are being dragged stay in the world until they are put down, so their old
        // place is dimmed with the background colour.
        Some(source) if editor.is_moving() && editor.floating.is_some() => {
            overlay.outline(
                source,
                colour(panel.doc.palette(panel.shared).background).gamma_multiply(0.75),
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
    if let Some(Gesture::Labelling { from, to, grip: None, .. }) = editor.gesture {
        let ends = [overlay.middle(from), overlay.middle(to)];
        overlay.painter.line_segment(ends, Stroke::new(2.0, theme.mark));
    }
    if let Some(floating) = &editor.floating {
        preview(overlay, panel, floating);
    } else if let Some(cursor) = editor.cursor {
        overlay.cell(cursor, Color32::TRANSPARENT, Stroke::new(2.5, theme.mark));
    }
}

/// Draws a floating paste, in the colour of errors if it does not fit in the grid.
fn preview(overlay: &Overlay, panel: &PanelContext, floating: &Floating) {
    let fits = panel.doc.status().spec.grid.rect().encloses(floating.rect());
    let tint = if fits { panel.theme.mark } else { panel.theme.bad };
    overlay.outline(
        floating.rect(),
        tint.gamma_multiply(0.08),
        Stroke::new(1.5, tint.gamma_multiply(0.6)),
    );
    if let Some(preview) = floating.preview(overlay.camera.visible(), overlay.camera.at.zoom) {
        // Zoomed out, one block of the preview stands for a square of 2^level cells a side.
        let corner =
            |block: &Point| floating.at.offset(block.x << preview.level, block.y << preview.level);
        overlay.blocks(
            preview.blocks.iter().map(corner),
            1 << preview.level,
            tint.gamma_multiply(0.85),
        );
    }
}
