//! A GPU device that many worlds share. Nothing here knows of Life.

mod adapter;
mod cache;
mod commands;
mod gpu;
mod lazy;
mod owned;

pub use adapter::{
    Preference, Purpose, candidates, describe, first_working, instance, instance_for_window,
    may_have_card, nvidia_advice,
};
pub use cache::{BackgroundCache, group_layout};
#[cfg(test)]
pub use commands::SEAL_WGSL;
pub use commands::{Commands, Receipt, take_mapped};
pub use gpu::{Gpu, Waiting};
pub use lazy::LazyGpu;
pub use owned::Owned;
