//! A fast, exact Game of Life on the GPU. Results equal Golly's.
//!
//! ```
//! use emberlife::{Pattern, Universe};
//!
//! let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
//! let mut universe = Universe::new(&r_pentomino)?;
//! universe.advance(1103)?;
//! assert_eq!(universe.population(), 116);
//! assert_eq!(universe.pattern()?.bounds(), Some([-240, -258, 260, 266]));
//! # Ok::<(), emberlife::Error>(())
//! ```

mod cli;
mod control;
mod engine;
mod error;
mod export;
mod folders;
mod formats;
mod history;
mod identify;
mod interrupt;
mod library;
mod life;
mod open;
mod render;
mod terminal;
mod window;
mod wording;

pub use cli::main;
pub use engine::Universe;
pub use error::Error;
pub use life::{Grid, Pattern, Rule};
