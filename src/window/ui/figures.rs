//! Paints a script's labels, arrows and polygons over the world.

use egui::epaint::TextShape;
use egui::text::LayoutJob;
use egui::{Align, Align2, Color32, FontId, Mesh, Shape, Stroke, vec2};

use super::overlay::Overlay;
use super::theme::colour;
use crate::render::Pixel;
use crate::render::figures::{Alignment, Figure, Outline, Text, trapezoids};

fn place(overlay: &Overlay, pixel: Pixel) -> egui::Pos2 {
    overlay.area.min + vec2(pixel.x as f32, pixel.y as f32) / overlay.scale
}

fn text(overlay: &Overlay, text: Text, ink: Color32) -> Shape {
    // Whole sizes keep a zoom from filling the font's atlas.
    let font = FontId::proportional((text.size as f32 / overlay.scale).round().max(1.0));
    let mut job = LayoutJob::simple(text.text, font, ink, f32::INFINITY);
    job.halign = match text.alignment {
        Alignment::Left => Align::Min,
        Alignment::Centre => Align::Center,
        Alignment::Right => Align::Max,
    };
    let galley = overlay.painter.layout_job(job);
    let corner = place(overlay, text.at) - galley.rect.center().to_vec2();
    let shape = TextShape::new(corner, galley, ink);
    shape.with_angle_and_anchor(text.angle as f32, Align2::CENTER_CENTER).into()
}

pub fn paint(overlay: &Overlay, figures: Vec<Figure>) {
    for figure in figures {
        let ink = colour(figure.colour).gamma_multiply(figure.opacity);
        overlay.painter.add(match figure.outline {
            Outline::Text(label) => text(overlay, label, ink),
            Outline::Line { points, width } => {
                let points = points.into_iter().map(|point| place(overlay, point)).collect();
                Shape::line(points, Stroke::new(width as f32 / overlay.scale, ink))
            }
            Outline::Polygon(corners) => {
                // egui fills only convex shapes, so the polygon is cut into trapezoids of two
                // triangles each.
                let mut mesh = Mesh::default();
                for piece in trapezoids(&corners) {
                    let first = mesh.vertices.len() as u32;
                    for corner in piece {
                        mesh.colored_vertex(place(overlay, corner), ink);
                    }
                    mesh.add_triangle(first, first + 1, first + 2);
                    mesh.add_triangle(first, first + 2, first + 3);
                }
                mesh.into()
            }
        });
    }
}
