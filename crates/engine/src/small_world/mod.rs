//! Small worlds under study, which are copied, advanced a little and compared thousands of times a
//! second.
//!
//! A [`Universe`](super::Universe) is too heavy for that, so a small world keeps its cells on the
//! CPU: as HashLife's leaves on the plane, and elsewhere in the CPU engine's tiles. A search
//! runs most of its soups in the `arena`, which is faster still and does less.

pub mod arena;
mod sites;
mod sparse;
#[cfg(test)]
mod tests;
mod world;

pub use sparse::Envelope;
pub use world::{SmallWorld, Stepper};
