//! Turning worlds into pixels: the camera, the palette, and drawing to a window or a picture.

pub mod animation;
mod camera;
mod colour_index;
mod distance;
pub mod export;
pub mod figures;
mod framing;
mod gif;
pub mod lettering;
mod lookup;
mod offscreen;
mod painter;
mod palette;
mod png_file;
mod rasteriser;
mod regions;
mod sample_texture;
mod scene;
pub mod software;
#[cfg(not(target_family = "wasm"))]
mod video;

pub use camera::{Camera, Lattice, Pixel, Size};
#[cfg(feature = "terminal")]
pub use distance::Distance;
pub use framing::Framing;
pub use offscreen::Offscreen;
pub use painter::Painter;
#[cfg(test)]
pub use painter::WGSL as DRAW_WGSL;
pub use palette::{Band, Colour, Palette, Ruling};
pub use scene::Scene;
