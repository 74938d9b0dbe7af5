//! The viewer without a screen: a [`Workspace`] of documents. Commands and the time go in, and
//! effects come out. Nothing here reads a clock or a disk, starts a thread or waits for the GPU.

mod actions;
pub mod address;
pub mod caption;
pub mod clauses;
mod command;
mod dialog;
mod document;
pub mod effect;
pub mod explain;
mod export;
pub mod keys;
pub mod links;
mod properties;
pub mod report;
mod settings;
mod shared;
mod speed;
#[cfg(test)]
mod tests;
mod thumbnail;
mod tour;
mod workspace;

#[cfg(feature = "terminal")]
pub use command::Question;
pub use command::{Command, LabelTarget, PasteMode, SweepOptions, Tool};
pub use command::{Dialog, Listed, Prompt};
pub use dialog::{Numbers, PathUse, parse_generation, parse_position};
pub use document::{Document, EXPLAIN_ZOOM, Floating, Gesture, Minimap, Phase, Pixels, View};
pub use effect::Effect;
pub use export::{Crop, Export, Preview};
pub use settings::{Preferences, Settings};
pub use shared::{Places, SharedState};
pub use speed::Speed;
pub use thumbnail::Thumbnail;
pub use tour::{LESSON, Stop, Tour, TourChoice, Touring};
pub use workspace::Workspace;
