//! Cells as a quadtree in which equal squares are one node.
//!
//! A square of side 2^level is either a *leaf* of 16 x 16 cells, or a *node* that names its four
//! quarters. A [`Forest`] stores each distinct square once, so a pattern costs what is new in it
//! and not its area, and two squares are equal exactly when their ids are.

mod collection;
mod components;
mod convolution;
mod corners;
mod editing;
mod effort;
mod extracting;
mod forest;
mod frozen;
mod grafting;
mod index;
mod matching;
mod node_writer;
mod reading;
mod root;
mod rows;
#[cfg(test)]
mod tests;
mod words;

pub use editing::{Blend, Keep};
pub use forest::{Forest, LEAF, LEAF_LEVEL, Leaf, MOST_PLANES, NodeId, Rows};
pub use frozen::Tree;
pub use index::{Company, mix};
pub use node_writer::{Claims, NodeWriter};
pub use reading::{Sums, TILE_LEVEL};
pub use root::{Root, Square};
