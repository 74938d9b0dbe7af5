//! A finished tree, which is cheap to clone and safe to share between threads.
//!
//! A *forest* stores each distinct square of a quadtree once. A *leaf* is a square of 16 x 16
//! cells, with a *plane* of bits for each binary digit of a state.

use std::sync::{Arc, Mutex, PoisonError};

use super::editing::Keep;
use super::forest::{Forest, LEAF, LEAF_LEVEL, NodeId};
use super::grafting::Graft;
use super::index::Company;
use super::node_writer::{Claims, NodeWriter};
use super::root::Root;
use crate::coords::{Point, Rect, Turn};
use crate::rule::StateMap;
use crate::shape::Cell;

#[derive(Clone)]
pub struct Tree {
    grove: Arc<Grove>,
    root: Root,
    population: u128,
    bounds: Option<Rect>,
    highest_state: u8,
}

/// A forest that holds one tree, and those that have been made by [adding](Tree::with_cells) to it.
struct Grove {
    forest: Forest,
    /// These are `None` unless the forest has had room set aside.
    claims: Mutex<Option<Claims>>,
    /// The last of its trees for which there was no room, and a copy of that in a roomier grove.
    overflow: Mutex<Option<(NodeId, Tree)>>,
}

/// The highest state in any leaf of a forest.
fn highest_state_in(forest: &Forest) -> u8 {
    let of_leaf = |leaf: NodeId| {
        // The highest state is found from its top bit down. The contenders are the cells that have all
        // its bits so far.
        let mut contenders = [u16::MAX; LEAF];
        let mut highest = 0;
        for plane in forest.rows(leaf).rev() {
            let with_bit = std::array::from_fn(|row| contenders[row] & plane[row]);
            highest <<= 1;
            if with_bit != [0; LEAF] {
                contenders = with_bit;
                highest |= 1;
            }
        }
        highest
    };
    forest.leaf_ids().map(of_leaf).max().unwrap_or(0)
}

impl Tree {
    /// A copy of one tree of a forest. Its cells must lie within the coordinate limit, and its root must
    /// not be below the lowest level.
    pub fn copy_of<M: Default + Send + Sync>(other: &Forest<M>, root: Root) -> Self {
        let (forest, root) = other.extracted(root);
        Self {
            root,
            population: forest.population_of_extract(),
            bounds: forest.bounds(root),
            highest_state: highest_state_in(&forest),
            grove: Grove { forest, claims: Mutex::default(), overflow: Mutex::default() }.into(),
        }
    }

    /// Keeps one tree of a forest. Its cells must lie within the coordinate limit.
    pub fn new(mut forest: Forest, root: Root) -> Self {
        let root = forest.widened(root, Root::LOWEST);
        Self::copy_of(&forest, root)
    }

    /// The tree that `edit` makes from a copy of this one.
    fn edited(&self, edit: impl FnOnce(&mut Forest, Root) -> Root) -> Self {
        let (mut forest, root) = self.thawed();
        let root = edit(&mut forest, root);
        Self::new(forest, root)
    }

    /// This tree with a few `cells` in places where it has none or the same, or `None` if they are too
    /// many. They must fit its planes, and `bounds` is the box round them.
    ///
    /// Now and then the tree is copied, to a forest that has room for half as many squares again.
    /// Otherwise the cost follows the cells alone.
    pub fn with_cells(&self, cells: &mut [Cell], bounds: Rect) -> Option<Self> {
        if let Some(tree) = self.grafted(cells, bounds) {
            return Some(tree);
        }
        let mut overflow = self.grove.overflow.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((id, copy)) = &*overflow
            && *id == self.root.id
        {
            // The copy may have been made of the same squares in another place.
            let root = Root { centre: self.root.centre, ..copy.root };
            let copy = Self { grove: copy.grove.clone(), root, ..*self };
            if let Some(tree) = copy.grafted(cells, bounds) {
                return Some(tree);
            }
        }
        let (mut forest, root) = self.thawed();
        forest.reserve_plenty();
        let grove =
            Grove { forest, claims: Some(Claims::default()).into(), overflow: Mutex::default() };
        let (_, copy) =
            overflow.insert((self.root.id, Self { grove: grove.into(), root, ..*self }));
        copy.grafted(cells, bounds)
    }

    /// Does the work of `with_cells` in this tree's own forest, if that has room.
    fn grafted(&self, cells: &mut [Cell], bounds: Rect) -> Option<Self> {
        let forest = self.forest();
        // The lock lets only one thread add at a time.
        let mut claims = self.grove.claims.lock().unwrap_or_else(PoisonError::into_inner);
        let writer = NodeWriter::new(forest, Company::Alone, claims.take()?);
        let mut graft = Graft { forest, writer, gained: 0 };
        let root = graft.onto(self.root, cells, bounds);
        *claims = Some(graft.writer.claims);
        Some(Self {
            grove: self.grove.clone(),
            root: root?,
            population: self.population + graft.gained,
            bounds: Some(self.bounds.map_or(bounds, |own| own.union(bounds))),
            highest_state: cells.iter().map(|cell| cell.state).fold(self.highest_state, u8::max),
        })
    }

    /// Whether `other` is this very tree or a clone of it. That takes no time to tell.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.grove, &other.grove) && self.root == other.root
    }

    pub fn forest(&self) -> &Forest {
        &self.grove.forest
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
        self.highest_state
    }

    pub fn iter(&self) -> impl Iterator<Item = (Point, u8)> {
        self.forest()
            .squares(self.root, Rect::PLANE, LEAF_LEVEL)
            .flat_map(|leaf| self.forest().cells_of(leaf))
    }

    /// Visits the place of each cell that is not dead, in reading order.
    pub fn for_each_place(&self, mut visit: impl FnMut(Point)) {
        self.forest().visit_band(&[self.root.square()], &mut visit);
    }

    /// A copy of the tree in a forest of its own, to which more can be added.
    pub fn thawed(&self) -> (Forest, Root) {
        self.forest().extracted(self.root)
    }

    pub fn get(&self, cell: Point) -> u8 {
        let leaves = self.forest().squares(self.root, Rect::spanning(cell, cell), LEAF_LEVEL);
        leaves
            .flat_map(|leaf| self.forest().cells_of(leaf))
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
        self.edited(|forest, root| forest.cut(root, rect, Keep::Inside))
    }

    pub fn restated(&self, map: &StateMap) -> Self {
        self.edited(|forest, root| forest.restated(root, map))
    }

    /// The cells of `frame` turned so that they fill `turn.of_rect(frame)`.
    pub fn turned(&self, turn: Turn, frame: Rect) -> Self {
        let (mut forest, root) = self.thawed();
        let root = forest.turned(root, turn);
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
        let planes = self.forest().planes().max(other.forest().planes());
        let unlimited_budget = u64::MAX;
        let mut forest: Forest = Forest::new(planes, unlimited_budget);
        let [ours, theirs] = [self, other].map(|tree| forest.copy_of(tree.forest(), tree.root));
        forest.recentred(theirs, ours.centre).is_ok_and(|theirs| theirs.id == ours.id)
    }
}
