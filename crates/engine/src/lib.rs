//! Advances worlds: the engines that run on the CPU, and the choice among all the engines.
//!
//! A [`Universe`] is a running world. It is made from a [`Runtime`], which says what it may use, and
//! it knows its engine only as an [`interface::Engine`], so it can change engines in mid-run.
//!
//! | Engine | Folder | Suits |
//! |---|---|---|
//! | Tiles in vector registers | `cpu/` | Soups and bounded grids |
//! | HashLife | `hashlife/` | Regular patterns, a long way on |
//! | The reference | `reference/` | Checking the others, with [`compare`] |
//!
//! Patterns under study are copied too often for any of those, and are a [`small_world`] instead.
//!
//! The GPU engine is in the `emberlife` crate, and is handed in as an [`accelerator::Accelerator`].
//! It shares [`tiling`] and [`logic::circuit`] with the CPU's tile engine.

pub mod accelerator;
mod advancing;
pub mod ages;
mod backup;
pub mod boards;
mod change;
mod clock;
mod comparison;
mod cpu;
mod glance;
mod hashlife;
pub mod interface;
pub mod logic;
mod policy;
pub mod reference;
mod runtime;
pub mod samples;
#[cfg(test)]
mod simulation;
pub mod slice;
pub mod small_world;
pub mod store;
mod switch;
mod tile_samples;
mod tiled;
pub mod tiling;
mod universe;

pub use advancing::Learnt;
pub use ages::{AGE_PLANES, AgedCells, AgedTile, Ages, FRESH, TAIL};
pub use change::Change;
pub use comparison::compare;
pub use cpu::Vectors;
pub use glance::Glance;
pub use hashlife::HashLife;
pub use interface::{EngineKind, ReplayStart};
pub use runtime::{Budget, EngineChoice, Runtime};
pub use samples::{Colouring, Detail, Raster, Sample, Sampled, Samples};
pub use slice::{EVEN_JUMP, Reports};
pub use tiled::Patch;
pub use universe::Universe;
