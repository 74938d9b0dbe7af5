//! Puts a copy of one tree, the *stamp*, at every cell of another, the *places*.
//!
//! The *product* of two squares is all the copies of the second at the cells of the first, each
//! counted from its top-left corner. It has twice their side. It is the union of the sixteen
//! products of their quarters, so each distinct pair of squares is worked out once.
//!
//! A square of *level* n has a side of 2^n cells. A *leaf* is a square of 16 x 16, and any larger
//! one has four *quarters*, numbered 0 to 3 in reading order.

use emberlife_base::error::Result;
use rustc_hash::FxHashMap;

use super::corners::level_for;
use super::editing::{Blend, Done};
use super::effort::Effort;
use super::forest::{Forest, LEAF, NodeId};
use super::root::Root;
use super::rows::{cells_in, count};
use crate::coords::Rect;

/// Four by four squares, as rows.
type Sixteenths = [[NodeId; 4]; 4];

struct Convolution<'a> {
    forest: &'a mut Forest,
    /// The state of every cell that is made.
    state: u8,
    products: FxHashMap<[NodeId; 2], [NodeId; 4]>,
    unions: Done<[NodeId; 2]>,
    effort: Effort,
}

impl Forest {
    /// The cells `a + b`, for each cell `a` of `places` and `b` of `stamp`, all in one `state`.
    /// `bounds` is the box round the stamp.
    pub fn convolved(
        &mut self,
        places: Root,
        stamp: Root,
        bounds: Rect,
        state: u8,
    ) -> Result<Root> {
        let effort = Effort::new(self, "convolve");
        let stamp_level = level_for(bounds);
        let stamp = self.square_at(stamp, bounds.min, stamp_level)?;
        let places = self.widened(places, stamp_level + 1);
        let stamp = self.in_corner(stamp, stamp_level, places.level);
        let products = FxHashMap::default();
        let unions = Done::default();
        let mut convolution = Convolution { forest: self, state, products, unions, effort };
        let product = convolution.product(places.id, stamp)?;

        // The stamp is at most half as wide as the places, so the product's last row and column of
        // sixteenths are empty. Moving them to the front puts the places' centre in the middle.
        let mut parts = self.sixteenths(product);
        parts.rotate_right(1);
        for row in &mut parts {
            row.rotate_right(1);
        }
        let quarters = self.quarters_of(parts);
        let centre = places.centre.offset(bounds.min.x, bounds.min.y);
        let id = self.join(quarters);
        Ok(self.narrowed(Root { id, level: places.level + 1, centre }))
    }

    /// The inverse of `sixteenths`.
    fn quarters_of(&mut self, parts: Sixteenths) -> [NodeId; 4] {
        [(0, 0), (2, 0), (0, 2), (2, 2)].map(|(x, y)| {
            self.join([parts[y][x], parts[y][x + 1], parts[y + 1][x], parts[y + 1][x + 1]])
        })
    }
}

impl Convolution<'_> {
    /// The quarters of the product of two squares of one level.
    fn product(&mut self, places: NodeId, stamp: NodeId) -> Result<[NodeId; 4]> {
        if places.is_empty() || stamp.is_empty() {
            return Ok([NodeId::EMPTY; 4]);
        }
        if let Some(&product) = self.products.get(&[places, stamp]) {
            return Ok(product);
        }
        self.effort.spend(1)?;
        let product = if places.is_leaf() {
            self.product_of_leaves(places, stamp)
        } else {
            self.product_of_nodes(places, stamp)?
        };
        self.products.insert([places, stamp], product);
        Ok(product)
    }

    fn product_of_nodes(&mut self, places: NodeId, stamp: NodeId) -> Result<[NodeId; 4]> {
        let mut parts = Sixteenths::default();
        for (stamp_index, stamp) in self.forest.quarters(stamp).into_iter().enumerate() {
            if stamp.is_empty() {
                continue;
            }
            for (index, places) in self.forest.quarters(places).into_iter().enumerate() {
                // The product of two quarters starts at the sum of their positions.
                let left = index % 2 + stamp_index % 2;
                let top = index / 2 + stamp_index / 2;
                for (corner, id) in self.product(places, stamp)?.into_iter().enumerate() {
                    let part = &mut parts[top + corner / 2][left + corner % 2];
                    *part = self.union(*part, id)?;
                }
            }
        }
        Ok(self.forest.quarters_of(parts))
    }

    fn union(&mut self, one: NodeId, other: NodeId) -> Result<NodeId> {
        if other.is_empty() {
            return Ok(one);
        }
        let known = self.unions.len();
        let union = self.forest.overlay([one, other], Blend::Or, &mut self.unions)?;
        self.effort.spend(self.unions.len() - known)?;
        Ok(union)
    }

    fn product_of_leaves(&mut self, places: NodeId, stamp: NodeId) -> [NodeId; 4] {
        // The product is the same either way round, so the leaf with fewer cells is gone through.
        let mut few = self.forest.occupied(places);
        let mut many = self.forest.occupied(stamp);
        if count(few) > count(many) {
            std::mem::swap(&mut few, &mut many);
        }
        let mut product = [0u32; 2 * LEAF];
        for (x, y) in cells_in(few) {
            for (sum, row) in product[y..y + LEAF].iter_mut().zip(many) {
                *sum |= u32::from(row) << x;
            }
        }
        [(0, 0), (LEAF, 0), (0, LEAF), (LEAF, LEAF)].map(|(left, top)| {
            let rows = std::array::from_fn(|row| (product[top + row] >> left) as u16);
            self.forest.leaf_in_state(rows, self.state)
        })
    }
}
