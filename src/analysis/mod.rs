//! Questions about how a pattern behaves.

pub mod body;
pub mod identify;
pub mod loops;
mod torus;
