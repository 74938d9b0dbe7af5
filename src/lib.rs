//! A fast, exact Game of Life on the GPU, or on every core where there is none. Results equal
//! Golly's.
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
//!
//! A [`Runtime`] shares one device between worlds, chooses their engine, threads and budget,
//! advances patterns, identifies, takes a census, searches [`Soups`] and draws.
//!
//! The features `cli`, `window` and `terminal` make up the `emberlife` program, and are on by
//! default. With `default-features = false` you get all of the library but `main`, and none of
//! their dependencies.

// The front ends share the layers below them, so only the whole program can tell what is unused.
#![cfg_attr(
    not(all(feature = "cli", feature = "terminal", feature = "window")),
    allow(dead_code, unused_imports)
)]

mod analysis;
mod api;
#[cfg(feature = "cli")]
mod cli;
mod control;
mod count;
mod device;
mod divisors;
mod engine;
mod error;
mod executor;
mod export;
mod files;
mod formats;
mod history;
mod library;
mod life;
#[cfg(target_family = "wasm")]
mod page;
mod progress;
mod render;
mod script;
mod system;
#[cfg(feature = "terminal")]
mod terminal;
mod threads;
mod verify_suite;
#[cfg(feature = "window")]
mod window;
mod wording;

pub use analysis::apgcode::ObjectKind;
pub use analysis::budgets::DEFAULT_MAX;
pub use analysis::census::{Census, Object};
pub use analysis::identify::{Identity, Kind};
pub use analysis::search::{Find, Haul, Record, SearchRequest, Seeds, Soups, Unsettled};
pub use api::Film;
#[cfg(all(feature = "cli", feature = "window"))]
pub use cli::main_with_dialogs;
#[cfg(feature = "cli")]
pub use cli::{main, run_program};
pub use engine::{EngineChoice as Engine, Runtime, Universe};
pub use error::Error;
pub use export::ExportRequest;
pub use files::folders::{golly_folder, rules_folder};
pub use life::{Grid, Pattern, Rule};
pub use progress::Progress;

/// Whether this is the build for a web page, which has one thread and no disk.
const IN_BROWSER: bool = cfg!(target_family = "wasm");
