//! A small picture of a pattern, for a list.

use egui::{Color32, Ui, vec2};

use crate::life::{Cells, Point};

/// Its side, in points and at most in cells.
pub const THUMBNAIL: i64 = 44;

#[derive(Default)]
pub struct Thumbnail {
    /// The occupied squares, and how many fit across and down.
    squares: Vec<Point>,
    size: [i64; 2],
}

impl Thumbnail {
    pub fn of(cells: &Cells) -> Option<Self> {
        let bounds = cells.bounds()?;
        let longest = bounds.width().max(bounds.height());
        // A square stands for 2^`level` cells a side, the fewest that leave a border of 2 points.
        let level = (((longest - 1) / (THUMBNAIL - 4) + 1) as u64).next_power_of_two().ilog2();
        let square = |p: Point| {
            Point::new(
                (p.x >> level) - (bounds.min.x >> level),
                (p.y >> level) - (bounds.min.y >> level),
            )
        };
        let squares = cells
            .masses(level)
            .into_keys()
            .map(|block| square(Point::new(block.x << level, block.y << level)));
        Some(Self {
            squares: squares.collect(),
            size: [square(bounds.max).x + 1, square(bounds.max).y + 1],
        })
    }

    pub fn paint(&self, ui: &Ui, rect: egui::Rect, ink: Color32) {
        let scale = ui.pixels_per_point();
        let fitting = (rect.width() - 4.0) * scale / self.size[0].max(self.size[1]).max(1) as f32;
        // Squares are a whole number of pixels wide and start on a pixel, so that they are sharp.
        let side = fitting.min(7.0 * scale).floor().max(1.0) / scale;
        let corner =
            ((rect.center() - vec2(self.size[0] as f32, self.size[1] as f32) * side / 2.0) * scale)
                .round()
                / scale;
        let mut mesh = egui::Mesh::default();
        // Large squares have a pixel's gap between them.
        let drawn = if side >= 4.0 { side - 1.0 / scale } else { side };
        for square in &self.squares {
            mesh.add_colored_rect(
                egui::Rect::from_min_size(
                    corner + vec2(square.x as f32, square.y as f32) * side,
                    vec2(drawn, drawn),
                ),
                ink,
            );
        }
        ui.painter().add(mesh);
    }
}
