//! Golly's Macrocell: a quadtree, one shared node a line, with the root last.
//!
//! The root is centred on the corner above and left of cell (0, 1), not (0, 0).

mod reader;
mod writer;

pub use reader::read;
pub use writer::write;
