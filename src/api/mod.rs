//! The library's public types.
//!
//! Each wraps the type of the same name in one of the crates below. That keeps the workings of those
//! crates out of the API, and lets one type have methods that need several of them.

mod boards;
mod opening;
mod parts;
mod pattern;
mod pictures;
mod runtime;
mod soups;
mod universe;

pub use boards::Boards;
pub use pattern::Pattern;
pub use pictures::Film;
pub use runtime::Runtime;
pub use soups::Soups;
pub use universe::Universe;
