//! A GPU device that many worlds share. Nothing here knows of Life.

mod adapter;
mod gpu;
mod pipelines;
mod wait;

pub use adapter::{candidates, describe, first_working, instance};
pub use gpu::Gpu;
pub use pipelines::{Pipelines, group_layout};
pub use wait::{Blocking, Task, block_on, yield_now};
