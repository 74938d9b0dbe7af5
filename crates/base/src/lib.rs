//! What every part of emberlife needs, and that is not Life.
//!
//! Whatever can fail returns the one [`error::Error`]. Long work takes a [`progress::Progress`],
//! which follows and cancels it, and shares itself among [`threads::Threads`]. Work that may wait
//! for a GPU is a future, which [`executor`] drives. [`count`] and [`wording`] read and write numbers
//! as people do.

pub mod count;
pub mod divisors;
pub mod error;
pub mod executor;
pub mod prefetch;
pub mod process;
pub mod progress;
pub mod threads;
pub mod wording;

/// Whether this is the build for a web page, which has one thread and no disk.
pub const IN_BROWSER: bool = cfg!(target_family = "wasm");
