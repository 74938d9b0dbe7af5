//! Where a tree and its squares lie on the plane.
//!
//! A square of *level* n has a side of 2^n cells, and four *quarters* numbered 0 to 3 in reading
//! order. A *root* is the square that holds a whole tree. `join` gives the square with some
//! quarters.

use super::forest::{Forest, LEAF_LEVEL, NodeId};
use crate::coords::{Point, Rect};

/// A whole tree. Its south-east quarter starts at `centre`, so it is moved by changing that alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub id: NodeId,
    pub level: u32,
    pub centre: Point,
}

/// A square in its place. A tree can overhang the coordinate limit many times, hence the wide
/// numbers.
#[derive(Clone, Copy, Debug)]
pub struct Square {
    pub id: NodeId,
    pub level: u32,
    pub x: i128,
    pub y: i128,
}

impl Root {
    /// The least level at which a root's quarters have quarters.
    pub const LOWEST: u32 = LEAF_LEVEL + 2;
    pub const EMPTY: Root =
        Root { id: NodeId::EMPTY, level: Self::LOWEST, centre: Point::new(0, 0) };

    pub fn square(self) -> Square {
        let half = 1 << (self.level - 1);
        Square {
            id: self.id,
            level: self.level,
            x: i128::from(self.centre.x) - half,
            y: i128::from(self.centre.y) - half,
        }
    }
}

impl Square {
    pub fn side(self) -> i128 {
        1 << self.level
    }

    /// The quarter at `index` in reading order, given its id.
    pub fn quarter(self, index: usize, id: NodeId) -> Square {
        let half = self.side() / 2;
        Square {
            id,
            level: self.level - 1,
            x: self.x + half * (index as i128 % 2),
            y: self.y + half * (index as i128 / 2),
        }
    }

    /// The part of `rect` in this square, counted from its corner: left, top, and one past right
    /// and bottom.
    pub fn overlap(self, rect: Rect) -> Option<[i128; 4]> {
        let [x0, y0, x1, y1] = rect.corners().map(i128::from);
        let part = [x0 - self.x, y0 - self.y, x1 + 1 - self.x, y1 + 1 - self.y]
            .map(|edge| edge.clamp(0, self.side()));
        if part[0] < part[2] && part[1] < part[3] { Some(part) } else { None }
    }

    /// Only for a square that touches the plane and is no larger than it.
    pub fn corner(self) -> Point {
        Point::new(self.x as i64, self.y as i64)
    }
}

/// Pads each of a root's quarters to twice its side, and keeps it next to the centre. The north-west
/// one (0) becomes the south-east part (3) of the new north-west quarter.
pub(super) fn padded(quarters: [NodeId; 4]) -> [[NodeId; 4]; 4] {
    std::array::from_fn(|index| {
        let mut parts = [NodeId::EMPTY; 4];
        parts[3 - index] = quarters[index];
        parts
    })
}

impl<M: Default + Send + Sync> Forest<M> {
    /// The same cells in a root of at least `level`.
    pub fn widened(&mut self, mut root: Root, level: u32) -> Root {
        while root.level < level {
            let padded = padded(self.quarters(root.id)).map(|quarters| self.join(quarters));
            root = Root { id: self.join(padded), level: root.level + 1, ..root };
        }
        root
    }

    /// The same cells in the smallest root that holds them.
    pub fn narrowed(&mut self, root: Root) -> Root {
        let (quarters, level) = self.narrowest_quarters(root);
        Root { id: self.join(quarters), level, ..root }
    }

    /// The quarters and the level of the smallest root that holds the same cells.
    pub(super) fn narrowest_quarters(&self, root: Root) -> ([NodeId; 4], u32) {
        let mut quarters = self.quarters(root.id);
        let mut level = root.level;
        while level > Root::LOWEST {
            let parts = quarters.map(|quarter| self.quarters(quarter));
            // Part `3 - index` of each quarter touches the centre. The other twelve must be empty.
            let middle = std::array::from_fn(|index| parts[index][3 - index]);
            if parts != padded(middle) {
                break;
            }
            quarters = middle;
            level -= 1;
        }
        (quarters, level)
    }

    /// The sixteen quarters of four nodes' quarters, as four rows.
    #[inline(always)]
    pub fn sixteenths(&self, [nw, ne, sw, se]: [NodeId; 4]) -> [[NodeId; 4]; 4] {
        let a = self.quarters(nw);
        let b = self.quarters(ne);
        let c = self.quarters(sw);
        let d = self.quarters(se);
        [
            [a[0], a[1], b[0], b[1]],
            [a[2], a[3], b[2], b[3]],
            [c[0], c[1], d[0], d[1]],
            [c[2], c[3], d[2], d[3]],
        ]
    }
}
