//! The `.ember` save file, which docs/saves.md specifies: a header in JSON, then sets of tiles.

mod file;
mod header;
mod record;
mod tiles;
mod trees;

pub use file::Saved;
pub use record::Record;
