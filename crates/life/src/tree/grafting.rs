//! Adds a few cells to a tree, at a cost that does not depend on the tree's size.
//!
//! Only the squares on the way to the new cells change. They are added to the same forest, which other
//! trees may be reading meanwhile, so the forest must have had room set aside.

use super::forest::{Forest, LEAF_LEVEL, NodeId};
use super::node_writer::NodeWriter;
use super::root::{Root, Square, padded};
use crate::coords::Rect;
use crate::shape::Cell;

/// Each method gives `None` if the forest's room runs out.
pub struct Graft<'a> {
    pub forest: &'a Forest,
    pub writer: NodeWriter<'a, ()>,
    /// How many of the new cells have gone where there was none.
    pub gained: u128,
}

impl Graft<'_> {
    /// The root with `cells` laid on it. `bounds` is the box round those.
    pub fn onto(&mut self, mut root: Root, cells: &mut [Cell], bounds: Rect) -> Option<Root> {
        let holds_bounds = |square: Square| {
            let [left, top, right, bottom] = bounds.corners().map(i128::from);
            let along = |start: i128, first, last| start <= first && last < start + square.side();
            along(square.x, left, right) && along(square.y, top, bottom)
        };
        while !holds_bounds(root.square()) {
            let [nw, ne, sw, se] =
                padded(self.forest.quarters(root.id)).map(|it| self.writer.join(it));
            root =
                Root { id: self.writer.join([nw?, ne?, sw?, se?])?, level: root.level + 1, ..root };
        }
        Some(Root { id: self.onto_square(root.square(), cells)?, ..root })
    }

    fn onto_square(&mut self, square: Square, cells: &mut [Cell]) -> Option<NodeId> {
        if square.level == LEAF_LEVEL {
            return self.onto_leaf(square, cells);
        }
        let half = square.side() / 2;
        let index_of = |cell: &Cell| {
            let is_east = i128::from(cell.x) >= square.x + half;
            let is_south = i128::from(cell.y) >= square.y + half;
            2 * usize::from(is_south) + usize::from(is_east)
        };
        cells.sort_unstable_by_key(index_of);
        let mut quarters = self.forest.quarters(square.id);
        for cells in cells.chunk_by_mut(|one, other| index_of(one) == index_of(other)) {
            let index = index_of(&cells[0]);
            quarters[index] = self.onto_square(square.quarter(index, quarters[index]), cells)?;
        }
        self.writer.join(quarters)
    }

    fn onto_leaf(&mut self, square: Square, cells: &[Cell]) -> Option<NodeId> {
        let mut leaf = self.forest.leaf(square.id);
        let occupied = self.forest.occupied(square.id);
        let corner = square.corner();
        for cell in cells {
            let row = (cell.y - corner.y) as usize;
            let column = cell.x - corner.x;
            self.gained += u128::from(occupied[row] >> column & 1 == 0);
            for (plane, rows) in leaf.iter_mut().enumerate() {
                rows[row] =
                    rows[row] & !(1 << column) | u16::from(cell.state >> plane & 1) << column;
            }
        }
        self.writer.grow_leaf(&leaf)
    }
}
