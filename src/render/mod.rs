//! Turning worlds into pixels: the camera, the palette, and drawing to a window or a picture.

mod camera;
pub mod export;
mod painter;
mod palette;
mod picture;

pub use camera::{Camera, Pixel, Size, Viewpoint};
#[cfg(test)]
pub use painter::WGSL as DRAW_WGSL;
pub use painter::{Painter, Scene};
pub use palette::{Colour, Palette};
pub use picture::{Framing, Offscreen};
