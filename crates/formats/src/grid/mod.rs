//! A rectangle of two symbols, as people type it and as spreadsheets and programs print it.
//!
//! A matrix has digits, delimiters or a size, and is its own grid. A picture lies on the plane.

mod lines;
mod reader;
mod table;

pub use lines::{is_hash_row, is_note, is_row, is_separator, values};
pub use reader::read;
