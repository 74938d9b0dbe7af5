//! Turning worlds into pixels: the camera, the palette, and drawing to a window or a picture.

mod camera;
mod crowd;
mod distance;
pub mod export;
mod painter;
mod palette;
mod picture;

pub use camera::{Camera, Lattice, Pixel, Size};
pub use distance::Distance;
#[cfg(test)]
pub use painter::WGSL as DRAW_WGSL;
pub use painter::{Painter, Scene};
pub use palette::{Colour, Palette};
pub use picture::{Framing, Offscreen};
