//! What the window, the terminal and the command line need of the operating system.

mod autosave;
mod disk;
pub mod interrupt;
mod job;
mod pacer;
mod runner;
pub mod settings;

pub use pacer::Pacer;
pub use runner::{Ending, Launch, Runner};
