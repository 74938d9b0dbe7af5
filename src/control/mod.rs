//! The viewer without a screen: a [`Workspace`] of documents. Commands and the time go in, and effects
//! come out. Nothing here reads a clock or a disk, starts a thread or waits for the GPU.

mod actions;
mod command;
mod desk;
mod document;
pub mod effect;
pub mod explain;
pub mod keys;
mod settings;
mod speed;
#[cfg(test)]
mod tests;
mod tour;
mod workspace;

pub use command::{Command, Dialog, FILM_FRAMES, PathUse, Question, Tool, parse_generation};
pub use desk::{Desk, Places};
pub use document::{Document, EXPLAIN_ZOOM, Phase, Pixels, View};
pub use effect::Effect;
pub use settings::{Preferences, Settings};
pub use speed::Speed;
pub use tour::{Stop, Tour};
pub use workspace::Workspace;
