//! Advancing worlds: [`Universe`], and the engines that it runs on.

mod ages;
mod change;
mod circuit;
mod cpu;
#[cfg(test)]
mod family_tests;
mod glance;
pub(crate) mod gpu;
mod hashlife;
mod interface;
mod policy;
mod reference;
mod runtime;
mod samples;
mod slice;
pub mod small_world;
mod store;
mod switch;
#[cfg(test)]
mod tests;
mod tile_samples;
mod tiled;
mod tiling;
mod universe;
pub(crate) mod verify;

pub(crate) use ages::{AGE_PLANES, AgedCells, AgedTile, Ages, FRESH, TAIL};
pub(crate) use change::Change;
pub(crate) use cpu::Vectors;
pub(crate) use glance::Glance;
pub(crate) use interface::{EngineKind, ReplayStart};
pub(crate) use runtime::Budget;
pub use runtime::{EngineChoice, Runtime};
pub(crate) use samples::{Colouring, Detail, Raster, Sample, Sampled, Samples};
pub(crate) use slice::{EVEN_JUMP, Reports};
pub(crate) use tiled::Patch;
pub use universe::Universe;
