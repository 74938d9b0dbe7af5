//! What commands, frames and replies do to a document.

mod dispatch;
mod drawing;
mod editing;
mod exporting;
pub mod files;
mod forecasting;
mod golly;
mod looking;
mod painting;
mod parts;
mod pasting;
mod recovery;
mod rules;
mod scripts;
pub(super) mod studying;
pub mod time;
mod turns;

pub use dispatch::accept;
pub use turns::{proceed, take_reply};
