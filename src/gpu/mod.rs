//! The GPU engine: bit-packed tiles in two storage textures that take turns as source and
//! destination.
//!
//! [`ping_pong::PingPong`] owns those textures, an [`atlas::Atlas`] says which tile is where in
//! them, and a [`passes::PassStepper`] runs the compute shader from one to the other.
//!
//! [`tiling`](emberlife_engine::tiling) explains passes and the margin. The CPU extends the margin behind one
//! batch of passes while the next is running.

mod accelerator;
mod atlas;
mod autotuner;
mod ceiling;
mod engine;
mod layout;
mod layouts;
mod list;
mod passes;
mod ping_pong;
mod pipelines;
mod plan;
mod preparation;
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
mod transfer;

pub use accelerator::OnGpu;
pub use autotuner::{Autotuner, TUNING_CACHE, TuningCache};
pub use ceiling::ceiling;
pub use engine::Tuning;
pub use layout::WorkgroupLayout;
pub use sampler::SampleBuffer;
