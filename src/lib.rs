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

mod analysis;
mod cli;
mod control;
mod device;
mod engine;
mod files;
mod formats;
mod history;
mod library;
mod life;
mod messages;
mod render;
mod system;
mod terminal;
mod window;

pub use cli::main;
pub use engine::Universe;
pub use life::{Grid, Pattern, Rule};
pub use messages::error::Error;
