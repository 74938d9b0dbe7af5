//! The viewer without a screen. Input arrives as [`Command`]s, time as ticks, and the window and the
//! terminal each show the [`Session`] that results.

mod autosave;
mod command;
pub mod explain;
mod graph;
mod job;
pub mod keys;
mod phase;
mod playback;
mod session;
mod settings;
#[cfg(test)]
mod tests;
mod tour;
mod view;

pub use command::{Command, Dialog, Effect, PathUse, Question, Tool, parse_generation};
pub use phase::Phase;
pub use playback::Speed;
pub use session::{Launch, Session};
pub use settings::Settings;
pub use tour::Tour;
pub use view::View;
