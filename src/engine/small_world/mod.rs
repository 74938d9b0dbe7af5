//! Small worlds under study, which are copied, advanced a little and compared thousands of times a
//! second.
//!
//! A [`Universe`](super::Universe) is too heavy for that, so a small world keeps its cells on the
//! CPU: as leaves on the plane, and as one array on a small grid. [`advance_together`] takes many
//! through the compute shader at once.

mod batch;
mod dense;
mod sparse;
#[cfg(test)]
mod tests;
mod world;

pub use batch::advance_together;
pub use sparse::Envelope;
pub use world::{SmallWorld, Stepper};
