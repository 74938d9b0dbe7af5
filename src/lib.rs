//! A fast, exact Game of Life on the GPU.

mod error;
mod life;

pub use error::Error;
pub use life::{Grid, Pattern, Rule};
