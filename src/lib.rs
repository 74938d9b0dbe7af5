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
//! advances patterns and [`Boards`], identifies, takes a census, searches [`Soups`] and rules, and
//! draws.
//!
//! The features `cli`, `window` and `terminal` make up the `emberlife` program, and are on by
//! default. With `default-features = false` you get all of the library but `main`, and none of
//! their dependencies.

#![warn(missing_docs)]

// These are the front ends.
mod api;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "terminal")]
mod terminal;
#[cfg(feature = "gui")]
mod window;

// The front ends share these. Each has parts that only the desktop's viewer calls.
#[cfg(any(feature = "cli", feature = "gui"))]
#[cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]
mod control;
#[cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]
mod device;
#[cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]
mod export;
#[cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]
mod files;
#[cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]
mod gpu;
#[cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]
mod history;
#[cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]
mod render;
#[cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]
mod script;
#[cfg(any(feature = "cli", feature = "gui"))]
#[cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]
mod system;
#[cfg(any(feature = "cli", feature = "gui"))]
mod verify;

pub use api::{Boards, Film, Pattern, Runtime, Soups, Universe};
#[cfg(feature = "window")]
pub use cli::main_with_dialogs;
#[cfg(feature = "cli")]
pub use cli::{main, run_program};
pub use emberlife_analysis::apgcode::ObjectKind;
pub use emberlife_analysis::budgets::DEFAULT_MAX;
pub use emberlife_analysis::census::{Census, Object};
pub use emberlife_analysis::explore::{Behaviour, ExploreRequest, ExploredRule, Ship};
pub use emberlife_analysis::identify::{Identity, Kind};
pub use emberlife_analysis::search::{Find, Haul, Record, SearchRequest, Seeds, Unsettled};
pub use emberlife_base::error::Error;
pub use emberlife_base::progress::Progress;
pub use emberlife_engine::EngineChoice as Engine;
pub use emberlife_life::{Grid, Rule};
pub use export::ExportRequest;
pub use files::folders::{golly_folder, rules_folder};
