//! What commands, frames and replies do to a document.

mod dispatch;
mod drawing;
mod editing;
pub mod files;
mod looking;
mod parts;
mod pasting;
mod recovery;
pub(super) mod studying;
pub mod time;
mod turns;

pub use dispatch::accept;
pub use turns::{proceed, take_reply};
