//! HashLife: time is skipped wherever the pattern does what it has done before.
//!
//! The world is a quadtree in which equal squares are one node (see [`emberlife_life::tree`]). Nothing
//! outruns one cell a generation, so a square of side 4n decides its own middle 2n x 2n for the
//! next n generations. That middle is the node's *result*. It is worked out once, kept in the node,
//! and used again wherever and whenever the same square turns up.
//!
//! A result is made of smaller ones. Nine overlapping squares of half the size are each taken n/2
//! generations on, their results are regrouped into four, and those go the other n/2:
//!
//! ```text
//! a b c d
//! e f g h     nine squares     A B C     four squares     W X
//! i j k l     like a b   ->    D E F     like A B   ->    Y Z
//! m n o p          e f         G H I          D E
//! ```
//!
//! The recursion ends at 32 x 32 cells, which `kernel` advances by 8 generations in vector
//! registers, or `lookup` cell by cell if the rule has no circuit. A *leap* is the root's result,
//! for any power of two of generations; other jumps are several leaps. Ages are not part of a node,
//! or no two would be equal: `recent` recovers them for the cells in view.
//!
//! `worker` has the recursion, and `streams` has StreamLife, which is a variant of it.

mod cache;
mod editing;
mod engine;
mod kernel;
mod lanes;
mod leap;
mod lookup;
mod memo;
mod motion;
mod recent;
mod room;
mod sampling;
mod scouting;
mod streams;
#[cfg(test)]
mod tests;
mod worker;

pub use engine::HashLife;
pub(super) use kernel::Kernel;
