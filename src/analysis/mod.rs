//! Questions about how a pattern behaves.

pub mod identify;
mod torus;
