//! Turning worlds into pixels: the camera, the palette, and drawing to a window or a picture.

mod camera;
mod crowd;
mod distance;
pub mod export;
mod offscreen;
mod painter;
mod palette;
mod picture;
mod sample_texture;
mod scene;
mod software;

pub use camera::{Camera, Lattice, Pixel, Size};
pub use distance::Distance;
pub use offscreen::Offscreen;
pub use painter::Painter;
#[cfg(test)]
pub use painter::WGSL as DRAW_WGSL;
pub use palette::{Colour, Palette};
pub use picture::Framing;
pub use scene::Scene;
