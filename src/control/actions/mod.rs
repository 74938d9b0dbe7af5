//! What commands, frames and replies do to a document.

mod dispatch;
mod editing;
pub mod files;
pub mod time;
mod turns;

pub use dispatch::accept;
pub use turns::{proceed, take_reply};
