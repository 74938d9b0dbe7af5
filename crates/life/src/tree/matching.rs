//! Finds every place at which a part lies in a tree.
//!
//! A *stencil* says which cells a match must have, and which must be dead. The search starts with
//! every position as a *candidate* for the stencil's top-left corner. Each quarter of the stencil in
//! turn *sifts* the candidates, and keeps those at which it fits. So does each quarter of that, down
//! to leaves, where 256 candidates are tried at once.
//!
//! ```text
//! +-------+-------+
//! | 0  +--|----+ 1|   A stencil whose corner is in square 0, and which is no larger than that,
//! +----|--+----|--+   lies within these four squares. The candidates that are left depend on
//! | 2  +--|----+ 3|   nothing else, so they are worked out once for all equal fours.
//! +-------+-------+
//! ```
//!
//! The candidates are a tree too, so a regular pattern can have more matches than could be listed.
//! Nearly all of them fail at the first leaf of the stencil, so a large part costs little more than a
//! small one.

use emberlife_base::error::Result;

use super::corners::level_for;
use super::editing::Done;
use super::effort::Effort;
use super::forest::{Forest, LEAF, NodeId, Rows};
use super::root::Root;
use super::rows::{NO_CELLS, columns_in, except};
use crate::coords::Rect;

/// One bit of each cell of two by two leaves.
type Block = [u32; 2 * LEAF];

/// A square of a stencil.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Stencil {
    /// These cells must be there, in their states.
    wanted: NodeId,
    /// These cells must be dead, unless they are wanted.
    clear: NodeId,
}

struct Sieve<'a> {
    forest: &'a mut Forest,
    done: Done<(NodeId, [NodeId; 4], Stencil)>,
    effort: Effort,
}

impl Forest {
    /// A cell at each shift by which the `wanted` cells are in `world`, and the other cells of
    /// `clear` are dead there. Both lie in the box `frame`, and some cell must be wanted.
    pub fn shifts(&mut self, world: Root, wanted: Root, clear: Root, frame: Rect) -> Result<Root> {
        let effort = Effort::new(self, "search");
        let frame_level = level_for(frame);
        // The world gets a margin in which the frame's corner may lie.
        let world = self.widened(world, world.level.max(frame_level + 1) + 1);
        let mut from_corner = |root: Root| -> Result<NodeId> {
            let id = self.square_at(root, frame.min, frame_level)?;
            Ok(self.in_corner(id, frame_level, world.level))
        };
        let stencil = Stencil { wanted: from_corner(wanted)?, clear: from_corner(clear)? };
        let everywhere = self.solid(world.level);
        let four = [world.id, NodeId::EMPTY, NodeId::EMPTY, NodeId::EMPTY];
        let mut sieve = Sieve { forest: self, done: Done::default(), effort };
        let corners = sieve.sift(everywhere, four, stencil)?;
        let centre = world.centre.offset(-frame.min.x, -frame.min.y);
        Ok(self.narrowed(Root { id: corners, level: world.level, centre }))
    }
}

impl Sieve<'_> {
    /// The candidates at which the stencil fits. They are positions in the first of `four` squares.
    fn sift(&mut self, candidates: NodeId, four: [NodeId; 4], stencil: Stencil) -> Result<NodeId> {
        if candidates.is_empty() {
            return Ok(candidates);
        }
        if four == [NodeId::EMPTY; 4] {
            return Ok(if stencil.wanted.is_empty() { candidates } else { NodeId::EMPTY });
        }
        if candidates.is_leaf() {
            let left = self.sift_leaf(candidates, four, stencil);
            return Ok(self.forest.leaf_in_state(left, 1));
        }
        let key = (candidates, four, stencil);
        if let Some(&left) = self.done.get(&key) {
            return Ok(left);
        }
        self.effort.spend(1)?;
        let left = self.sift_node(candidates, four, stencil)?;
        self.done.insert(key, left);
        Ok(left)
    }

    fn sift_node(
        &mut self,
        candidates: NodeId,
        four: [NodeId; 4],
        stencil: Stencil,
    ) -> Result<NodeId> {
        let parts = self.forest.sixteenths(four);
        let wanted = self.forest.quarters(stencil.wanted);
        let clear = self.forest.quarters(stencil.clear);
        // Dead cells are everywhere, so the quarters that want live ones rule out more, and go first.
        let with_cells = (0..4).filter(|&index| !wanted[index].is_empty());
        let with_none = (0..4).filter(|&i| wanted[i].is_empty() && !clear[i].is_empty());
        let mut left = self.forest.quarters(candidates);
        for piece in with_cells.chain(with_none) {
            let stencil = Stencil { wanted: wanted[piece], clear: clear[piece] };
            for (index, candidates) in left.iter_mut().enumerate() {
                // This piece's corner falls in the sixteenth at the sum of the two positions.
                let x = index % 2 + piece % 2;
                let y = index / 2 + piece / 2;
                let four = [parts[y][x], parts[y][x + 1], parts[y + 1][x], parts[y + 1][x + 1]];
                *candidates = self.sift(*candidates, four, stencil)?;
            }
            if left == [NodeId::EMPTY; 4] {
                return Ok(NodeId::EMPTY);
            }
        }
        Ok(self.forest.join(left))
    }

    fn sift_leaf(&self, candidates: NodeId, four: [NodeId; 4], stencil: Stencil) -> Rows {
        let forest = &*self.forest;
        let occupied = block_of(four.map(|leaf| forest.occupied(leaf)));
        let live = forest.occupied(stencil.wanted);
        let mut left = keep_covered(forest.plane(candidates, 0), live, &occupied);
        if left == NO_CELLS {
            return left;
        }
        let dead = except(forest.occupied(stencil.clear), live);
        left = keep_covered(left, dead, &occupied.map(|row| !row));
        if forest.planes() > 1 {
            // The states must agree too, in each binary digit.
            for (plane, ones) in forest.rows(stencil.wanted).enumerate() {
                let digits = block_of(four.map(|leaf| forest.plane(leaf, plane)));
                left = keep_covered(left, ones, &digits);
                left = keep_covered(left, except(live, ones), &digits.map(|row| !row));
            }
        }
        left
    }
}

#[inline(always)]
fn block_of([nw, ne, sw, se]: [Rows; 4]) -> Block {
    let mut block = [0; 2 * LEAF];
    for row in 0..LEAF {
        block[row] = u32::from(nw[row]) | u32::from(ne[row]) << LEAF;
        block[LEAF + row] = u32::from(sw[row]) | u32::from(se[row]) << LEAF;
    }
    block
}

/// The candidates from which every one of `cells` falls on a bit of `block` that is set.
fn keep_covered(candidates: Rows, cells: Rows, block: &Block) -> Rows {
    let mut left = candidates.map(u32::from);
    for (y, row) in cells.into_iter().enumerate() {
        for x in columns_in(row) {
            let mut any = 0;
            for (left, bits) in left.iter_mut().zip(&block[y..y + LEAF]) {
                *left &= bits >> x;
                any |= *left;
            }
            if any == 0 {
                return NO_CELLS;
            }
        }
    }
    left.map(|row| row as u16)
}
