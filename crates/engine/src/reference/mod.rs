//! The plain CPU engine that the others are checked against.
//!
//! It works out every cell from the rule as written, one generation at a time, and keeps a literal
//! age and ghost for each. It shares no circuit, tile map or wrapping code with them.

mod judge;
mod world;

pub use judge::{Grounds, Judge};
pub use world::Reference;
