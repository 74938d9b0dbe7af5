//! A finished tree with a forest of its own, cheap to clone and safe to share between threads.
//!
//! A *forest* stores each distinct square of a quadtree once. A *leaf* is a square of 16 x 16
//! cells, with a *plane* of bits for each binary digit of a state.

use std::sync::Arc;

use emberlife_base::threads::Threads;

use super::editing::Keep;
use super::forest::{Forest, LEAF, LEAF_LEVEL, NodeId};
use super::reading::Sums;
use super::root::Root;
use crate::coords::{Point, Rect, Turn};
use crate::rule::StateMap;

#[derive(Clone)]
pub struct Tree {
    /// Holds nothing but this tree.
    forest: Arc<Forest>,
    root: Root,
    population: u128,
    bounds: Option<Rect>,
}

impl Tree {
    /// A copy of one tree of a forest. Its cells must lie within the coordinate limit.
    pub fn copy_of<M: Default + Send + Sync>(other: &Forest<M>, root: Root) -> Self {
        let mut forest = Forest::new(other.planes(), u64::MAX);
        let root = forest.copy_of(other, root);
        Self::new(forest, root)
    }

    /// Keeps one tree of a forest. Its cells must lie within the coordinate limit.
    pub fn new(mut forest: Forest, root: Root) -> Self {
        // The root becomes the smallest that holds the cells, but no smaller than the lowest level.
        let wide = forest.widened(root, Root::LOWEST);
        let mut root = forest.narrowed(wide);
        // These nodes have no memos to follow or to rewrite.
        forest.collect([&mut root.id], |()| NodeId::EMPTY, |(), _| (), &Threads::ONE);
        let unlimited_budget = u64::MAX;
        forest.budget = unlimited_budget;
        let population = forest.population(root.id, &mut Sums::default());
        let bounds = forest.bounds(root);
        Self { forest: forest.into(), root, population, bounds }
    }

    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    pub fn root(&self) -> Root {
        self.root
    }

    pub fn population(&self) -> u128 {
        self.population
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.bounds
    }

    pub fn highest_state(&self) -> u8 {
        // The forest holds nothing but this tree, so its leaves can be read without a walk.
        let of_leaf = |leaf: NodeId| {
            // The highest state is found from its top bit down. The contenders are the cells that
            // have all its bits so far.
            let mut contenders = [u16::MAX; LEAF];
            let mut highest = 0;
            for plane in self.forest.rows(leaf).rev() {
                let with_bit = std::array::from_fn(|row| contenders[row] & plane[row]);
                highest <<= 1;
                if with_bit != [0; LEAF] {
                    contenders = with_bit;
                    highest |= 1;
                }
            }
            highest
        };
        self.forest.leaf_ids().map(of_leaf).max().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Point, u8)> {
        self.forest
            .squares(self.root, Rect::PLANE, LEAF_LEVEL)
            .flat_map(|leaf| self.forest.cells_of(leaf))
    }

    pub fn get(&self, cell: Point) -> u8 {
        let leaves = self.forest.squares(self.root, Rect::spanning(cell, cell), LEAF_LEVEL);
        leaves
            .flat_map(|leaf| self.forest.cells_of(leaf))
            .find(|found| found.0 == cell)
            .map_or(0, |found| found.1)
    }

    pub fn moved(&self, dx: i64, dy: i64) -> Self {
        let root = Root { centre: self.root.centre.offset(dx, dy), ..self.root };
        Self { root, bounds: self.bounds.map(|rect| rect.offset(dx, dy)), ..self.clone() }
    }

    pub fn cropped(&self, rect: Rect) -> Self {
        if self.bounds.is_none_or(|bounds| rect.encloses(bounds)) {
            return self.clone();
        }
        let mut forest = Forest::clone(&self.forest);
        let root = forest.cut(self.root, rect, Keep::Inside);
        Self::new(forest, root)
    }

    pub fn restated(&self, map: &StateMap) -> Self {
        let mut forest = Forest::clone(&self.forest);
        let root = forest.restated(self.root, map);
        Self::new(forest, root)
    }

    /// The cells of `frame` turned so that they fill `turn.of_rect(frame)`.
    pub fn turned(&self, turn: Turn, frame: Rect) -> Self {
        let mut forest = Forest::clone(&self.forest);
        let root = forest.turned(self.root, turn);
        // A tree turns about the point where its quarters meet, and its `centre` is the cell just
        // south-east of that point. After a turn that cell may lie on another side of it. So the
        // cell north-west of the point is turned too, and the new centre is the south-east corner
        // of the 2 x 2 box that the two span.
        let [a, b] =
            [root.centre, root.centre.offset(-1, -1)].map(|cell| turn.of_point(cell, frame));
        Self::new(forest, Root { centre: Rect::spanning(a, b).max, ..root })
    }
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        if (self.population, self.bounds) != (other.population, other.bounds) {
            return false;
        }
        // In one forest and about one centre, equal cells have the same id.
        let planes = self.forest.planes().max(other.forest.planes());
        let unlimited_budget = u64::MAX;
        let mut forest: Forest = Forest::new(planes, unlimited_budget);
        let [ours, theirs] = [self, other].map(|tree| forest.copy_of(&tree.forest, tree.root));
        forest.recentred(theirs, ours.centre).is_ok_and(|theirs| theirs.id == ours.id)
    }
}
