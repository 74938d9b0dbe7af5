//! Painting over the world in cell coordinates, on squares or hexagons.

use egui::{Color32, Mesh, Painter, Pos2, Shape, Stroke, StrokeKind, Ui, vec2};
use emberlife_life::{Point, Rect};

use crate::render::{Camera, Lattice};

pub struct Overlay {
    pub painter: Painter,
    pub camera: Camera,
    pub area: egui::Rect,
    /// Pixels a point.
    pub scale: f32,
}

impl Overlay {
    pub fn new(ui: &Ui, area: egui::Rect, camera: Camera) -> Self {
        Self { painter: ui.painter_at(area), camera, area, scale: ui.pixels_per_point() }
    }

    /// A cell's width in points.
    pub fn side(&self) -> f32 {
        self.camera.at.zoom as f32 / self.scale
    }

    /// Where a cell's top-left corner is.
    pub fn corner(&self, cell: Point) -> Pos2 {
        let pixel = self.camera.pixel_of(cell);
        self.area.min + vec2(pixel.x as f32, pixel.y as f32) / self.scale
    }

    pub fn middle(&self, cell: Point) -> Pos2 {
        self.corner(cell).lerp(self.corner(cell.offset(1, 1)), 0.5)
    }

    /// The corners of a box, clockwise. What lies far out of view is cut off, where `f32` would be
    /// inexact, and `None` means that nothing is left.
    fn corners(&self, cells: Rect) -> Option<[Pos2; 4]> {
        let visible = self.camera.visible();
        // The margin keeps an edge that is cut off out of sight.
        let margin = 2 + visible.width() / 16;
        let Rect { min, max } = cells.intersection(visible.grown(margin))?;
        let max = max.offset(1, 1);
        Some(
            [min, Point::new(max.x, min.y), max, Point::new(min.x, max.y)]
                .map(|cell| self.corner(cell)),
        )
    }

    pub fn outline(&self, cells: Rect, fill: Color32, stroke: Stroke) {
        let Some(corners) = self.corners(cells) else { return };
        match self.camera.lattice {
            Lattice::Square => self.painter.rect(
                egui::Rect::from_points(&corners),
                0.0,
                fill,
                stroke,
                StrokeKind::Outside,
            ),
            Lattice::Hexagonal => {
                self.painter.add(Shape::convex_polygon(corners.into(), fill, stroke))
            }
        };
    }

    /// One cell's own shape.
    pub fn cell(&self, cell: Point, fill: Color32, stroke: Stroke) {
        if self.camera.lattice == Lattice::Square {
            return self.outline(Rect::spanning(cell, cell), fill, stroke);
        }
        // A hexagon stands on a corner, and its radius is its width over the square root of 3.
        let corner = |sixth: u8| {
            let angle = (f32::from(sixth) + 0.5) * std::f32::consts::FRAC_PI_3;
            self.middle(cell) + egui::Vec2::angled(angle) * self.side() / 3f32.sqrt()
        };
        self.painter.add(Shape::convex_polygon((0..6).map(corner).collect(), fill, stroke));
    }

    /// Fills squares of `side` cells, given by their top-left cells. None is drawn smaller than a
    /// pixel.
    pub fn blocks(&self, corners: impl Iterator<Item = Point>, side: i64, ink: Color32) {
        let mut mesh = Mesh::default();
        let least = egui::Vec2::splat(1.0 / self.scale);
        // Rows of hexagons interlock, so they are less than a cell apart.
        let [_, row_height] = self.camera.lattice.slant();
        for cell in corners {
            let middle = self.corner(cell).lerp(self.corner(cell.offset(side, side)), 0.5);
            let size = vec2(1.0, row_height as f32) * self.side() * side as f32;
            let rect = egui::Rect::from_center_size(middle, size.max(least));
            if rect.intersects(self.area) {
                mesh.add_colored_rect(rect, ink);
            }
        }
        self.painter.add(mesh);
    }
}
