//! Squares that are measured from their top-left corners, where a root is measured from its centre.
//!
//! A square of *level* n has a side of 2^n cells. A *leaf* is a square of 16 x 16, and any larger
//! one has four *quarters*, numbered 0 to 3 in reading order.

use emberlife_base::error::Result;

use super::editing::Keep;
use super::forest::{Forest, LEAF, LEAF_LEVEL, NodeId};
use super::root::Root;
use crate::coords::{Point, Rect};

/// The level of the smallest square that has room for a box.
pub(super) fn level_for(rect: Rect) -> u32 {
    let side = rect.width().max(rect.height()) as u64;
    side.next_power_of_two().ilog2().max(LEAF_LEVEL)
}

impl Forest {
    /// The square whose cells are all in state 1.
    pub(super) fn solid(&mut self, level: u32) -> NodeId {
        let mut id = self.leaf_in_state([u16::MAX; LEAF], 1);
        for _ in LEAF_LEVEL..level {
            id = self.join([id; 4]);
        }
        id
    }

    /// The tree in which every cell of `rect` is in state 1.
    pub fn filled(&mut self, rect: Rect) -> Root {
        let level = (level_for(rect) + 1).max(Root::LOWEST);
        let solid = Root { id: self.solid(level), level, centre: rect.min };
        self.cut(solid, rect, Keep::Inside)
    }

    /// The square of level `to` that has a square of level `from` in its top-left corner.
    pub(super) fn in_corner(&mut self, mut id: NodeId, from: u32, to: u32) -> NodeId {
        for _ in from..to {
            id = self.join([id, NodeId::EMPTY, NodeId::EMPTY, NodeId::EMPTY]);
        }
        id
    }

    /// The square of a tree that has this `level`, and its top-left cell at `corner`.
    pub(super) fn square_at(&mut self, root: Root, corner: Point, level: u32) -> Result<NodeId> {
        let root = self.recentred(root, corner)?;
        let root = self.widened(root, level + 1);
        // A root's last quarter starts at its centre, and so does the first quarter of that.
        let mut id = self.quarters(root.id)[3];
        for _ in level + 1..root.level {
            id = self.quarters(id)[0];
        }
        Ok(id)
    }
}
