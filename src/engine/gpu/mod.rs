//! The GPU engine: bit-packed tiles in two storage textures that take turns as source and destination.
//!
//! A *pass* advances the awake tiles by up to 16 generations. The CPU keeps a *margin* of empty tiles
//! round the live cells, so passes can run for 128 generations before it must look again.

mod atlas;
mod ceiling;
mod engine;
mod kernels;
mod layouts;
mod map;
mod passes;
mod plan;
mod sampler;
mod shader;
mod store;
mod tables;
#[cfg(test)]
mod tests;
mod topology;
mod transfer;

pub use ceiling::ceiling;
pub(super) use engine::GpuEngine;
pub use engine::Tuning;
pub use kernels::shapes;
pub use shader::Shape;
