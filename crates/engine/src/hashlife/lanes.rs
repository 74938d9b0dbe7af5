//! The lanes that a square's cells lie on, along an axis.
//!
//! Two bundles of streams that lie side by side are told apart by their first and last lanes. Streams
//! that lie among each other are told apart by *bands* of eight lanes. A square has a bit for each
//! band, modulo 128, so some streams only seem to share a band. That costs nothing but time.

use emberlife_life::tree::{Forest, LEAF_LEVEL, NodeId};
use rustc_hash::FxHashMap;

use super::memo::Memo;
use super::motion::Axis;
use crate::small_world::arena::bits;

const LANES_IN_A_BAND: i64 = 8;

/// A moving square's cells are on their lanes every fourth generation, and stray by up to three cells
/// in between. Cells that are two apart share a neighbour. So two squares' cells must be more than 3 +
/// 3 + 2 cells apart, and a cell's width is up to two lanes.
const LANES_BETWEEN: i64 = 16;

/// The lanes of a larger square would not fit in their numbers.
const HIGHEST_LEVEL: u32 = 60;

/// One square is remembered for so many bytes of the budget. It takes about a sixteenth of those.
const BYTES_PER_SQUARE: u64 = 2048;

/// Some lanes, counted from a square's corner.
#[derive(Clone, Copy)]
struct LaneSet {
    first: i64,
    last: i64,
    bands: u128,
}

impl LaneSet {
    /// Its ends are far beyond any square, and still have room to be shifted.
    const NONE: Self = Self { first: 1 << 62, last: -(1 << 62), bands: 0 };

    fn of(lane: i64) -> Self {
        Self { first: 0, last: 0, bands: 1 }.shifted(lane)
    }

    fn shifted(self, lanes: i64) -> Self {
        let bands = self.bands.rotate_left(lanes.div_euclid(LANES_IN_A_BAND) as u32);
        Self { first: self.first + lanes, last: self.last + lanes, bands }
    }

    fn union(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
            bands: self.bands | other.bands,
        }
    }

    fn is_apart_from(self, other: Self) -> bool {
        let is_beside =
            self.last + LANES_BETWEEN < other.first || other.last + LANES_BETWEEN < self.first;
        let is_clear =
            |by: u32| (self.bands.rotate_left(by) | self.bands.rotate_right(by)) & other.bands == 0;
        is_beside || (0..=(LANES_BETWEEN / LANES_IN_A_BAND) as u32).all(is_clear)
    }
}

/// The lanes of the squares that one thread has asked about.
#[derive(Default)]
pub struct Lanes {
    known: FxHashMap<(NodeId, Axis), LaneSet>,
    most_known: usize,
}

impl Lanes {
    /// Whether two squares that have cells can never touch, if they only move along `axis`.
    pub fn are_apart(
        &mut self,
        forest: &Forest<Memo>,
        pair: [NodeId; 2],
        level: u32,
        axis: Axis,
    ) -> bool {
        self.most_known = (forest.room() / BYTES_PER_SQUARE) as usize;
        if self.known.len() > self.most_known / 2 {
            self.known.clear();
        }
        if level > HIGHEST_LEVEL {
            return false;
        }
        let [Some(one), Some(other)] = pair.map(|node| self.of(forest, node, level, axis)) else {
            return false;
        };
        one.is_apart_from(other)
    }

    /// The lanes of a square that has cells, or `None` if there is no room to work them out.
    fn of(
        &mut self,
        forest: &Forest<Memo>,
        node: NodeId,
        level: u32,
        axis: Axis,
    ) -> Option<LaneSet> {
        let mut lanes = LaneSet::NONE;
        if level == LEAF_LEVEL {
            for (y, row) in (0..).zip(forest.plane(node, 0)) {
                for x in bits(row.into()) {
                    lanes = lanes.union(LaneSet::of(axis.lane(x as i64, y)));
                }
            }
            return Some(lanes);
        }
        if let Some(&known) = self.known.get(&(node, axis)) {
            return Some(known);
        }
        if self.known.len() >= self.most_known {
            return None;
        }
        let half = 1 << (level - 1);
        for (index, quarter) in (0..).zip(forest.quarters(node)) {
            if !quarter.is_empty() {
                let corner = axis.lane(index % 2 * half, index / 2 * half);
                lanes = lanes.union(self.of(forest, quarter, level - 1, axis)?.shifted(corner));
            }
        }
        self.known.insert((node, axis), lanes);
        Some(lanes)
    }
}
