//! A GPU device that many worlds share. Nothing here knows of Life.

mod adapter;
mod cache;
mod commands;
mod gpu;
mod lazy;

pub use adapter::{Preference, candidates, describe, first_working, instance};
pub use cache::{BackgroundCache, group_layout};
#[cfg(test)]
pub use commands::SEAL_WGSL;
pub use commands::{Commands, Receipt, take_mapped};
pub use gpu::{Gpu, Waiting};
pub use lazy::LazyGpu;
