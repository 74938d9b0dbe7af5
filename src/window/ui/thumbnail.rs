//! Paints a thumbnail, and the rows of a list that have one.

use egui::{Align, Label, Layout, Response, RichText, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use super::panel::PanelContext;
use super::theme::colour;
use crate::control::Thumbnail;

/// A thumbnail's side, in points.
pub const THUMBNAIL: f32 = 44.0;

/// The side of the largest square in a thumbnail, in points.
const LARGEST_SQUARE: f32 = 7.0;
/// Every square has the colour of a cell of this age.
const AGE: u8 = 3;

pub fn paint(ui: &Ui, panel: &PanelContext, thumbnail: &Thumbnail, rect: egui::Rect) {
    let palette = panel.shared.preferences.palette();
    ui.painter().rect_filled(rect, 4.0, colour(palette.background));
    let scale = ui.pixels_per_point();
    let size = egui::Vec2::from(thumbnail.size.map(f32::from));
    // This is the side, in pixels, of squares that would fill the box but for a margin.
    let fitting = (rect.width() - 4.0) * scale / size.max_elem().max(1.0);
    // Squares are a whole number of pixels wide and start on a pixel, so that they are sharp.
    let side = fitting.min(LARGEST_SQUARE * scale).floor().max(1.0) / scale;
    let corner = ((rect.center() - size * side / 2.0) * scale).round() / scale;
    // Large squares have a pixel's gap between them.
    let drawn = if side >= 4.0 { side - 1.0 / scale } else { side };
    let mut mesh = egui::Mesh::default();
    for square in &thumbnail.squares {
        let place = corner + egui::Vec2::from(square.map(f32::from)) * side;
        let ink = colour(palette.of_age(AGE));
        mesh.add_colored_rect(egui::Rect::from_min_size(place, vec2(drawn, drawn)), ink);
    }
    ui.painter().add(mesh);
}

/// What a row of a list says: a title with a detail under it, and a figure at the right.
pub struct Row<'a> {
    pub title: &'a str,
    pub detail: &'a str,
    pub figure: &'a str,
    pub sense: Sense,
}

impl Row<'_> {
    /// `picture` is asked for only if the row is in view.
    pub fn show(
        self,
        ui: &mut Ui,
        panel: &PanelContext,
        picture: impl FnOnce() -> Thumbnail,
    ) -> Response {
        let size = vec2(ui.available_width(), THUMBNAIL + 8.0);
        let (rect, row) = ui.allocate_exact_size(size, self.sense);
        if !ui.is_rect_visible(rect) {
            return row;
        }
        if self.sense.senses_click() {
            row.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, self.title));
            if row.contains_pointer() || row.has_focus() {
                ui.painter().rect_filled(rect, 6.0, panel.theme.raised);
            }
        }
        let (frame, words) = rect.shrink(4.0).split_left_right_at_x(rect.left() + 4.0 + THUMBNAIL);
        paint(ui, panel, &picture(), frame);
        let words = UiBuilder::new().max_rect(words.shrink2(vec2(10.0, 0.0)));
        let mut ui = ui.new_child(words.layout(Layout::right_to_left(Align::Center)));
        ui.label(self.figure);
        ui.with_layout(Layout::top_down(Align::Min), |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.add_space(5.0);
            for text in [RichText::new(self.title), RichText::new(self.detail).small().weak()] {
                ui.add(Label::new(text).truncate().show_tooltip_when_elided(false));
            }
        });
        row
    }
}
