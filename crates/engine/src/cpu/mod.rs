//! The CPU engine: the GPU engine's tiles and passes, in vector registers on every core.
//!
//! In a pass, each awake tile is a *job* for some thread. The job copies the tile and its halo into
//! a [`frame::Frame`], which stays in the first-level cache while it is advanced up to 16
//! generations, and then copies the middle out. The new tiles replace the old when every job is
//! done.
//!
//! A generation is made by the rule's [`logic`](crate::logic). The other loops here are plain loops over words. [`Vectors`] has the compiler build them once for each
//! width of vector, and chooses at run time.

mod bands;
mod countdowns;
mod counter;
mod engine;
mod frame;
mod job;
mod lookup;
mod ranged;
mod stepping;
mod strands;
#[cfg(test)]
mod tests;
mod tiles;
mod vectors;
mod waking;

pub use engine::CpuEngine;
pub use vectors::Vectors;
