//! A fast, exact Game of Life on the GPU.

mod engine;
mod error;
mod life;

pub use engine::Universe;
pub use error::Error;
pub use life::{Grid, Pattern, Rule};
