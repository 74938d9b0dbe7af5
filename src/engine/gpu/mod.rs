//! The GPU engine: bit-packed tiles in two storage textures that take turns as source and
//! destination.
//!
//! [`ping_pong::PingPong`] owns those textures, an [`atlas::Atlas`] says which tile is where in
//! them, and a [`passes::PassStepper`] runs the compute shader from one to the other.
//!
//! A *pass* advances the awake tiles by up to 16 generations. The CPU keeps a *margin* of empty
//! tiles round the live cells, which lasts for 128 generations. It extends that behind one batch of
//! passes while the next is running.

mod atlas;
mod autotuner;
mod ceiling;
mod engine;
mod layout;
mod layouts;
mod list;
mod map;
mod passes;
mod ping_pong;
mod pipelines;
mod plan;
mod ranged;
mod recorder;
mod sampler;
mod self_test;
mod shader;
mod strands;
mod tables;
#[cfg(test)]
mod tests;
mod textures;
mod topology;
mod transfer;

pub use autotuner::{Autotuner, TUNING_CACHE, TuningCache};
pub use ceiling::ceiling;
pub(super) use engine::GpuEngine;
pub use engine::Tuning;
pub use layout::WorkgroupLayout;
