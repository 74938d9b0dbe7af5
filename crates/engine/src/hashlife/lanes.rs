//! The lanes that a square's cells lie on, along an axis.
//!
//! Lanes are taken in *bands* of eight, and a square has a bit for each band, modulo 128. Streams that
//! are about a multiple of 1024 lanes apart therefore seem to share lanes, which only costs time.

use emberlife_life::tree::{Forest, LEAF_LEVEL, NodeId};
use rustc_hash::FxHashMap;

use super::memo::Memo;
use super::motion::Axis;
use crate::small_world::arena::bits;

const LANES_IN_A_BAND: i32 = 8;

/// A moving square's cells are on their lanes every fourth generation, and stray by up to three cells
/// in between. Cells that are two apart share a neighbour. So two squares' cells need more than 3 + 3 +
/// 2 cells between them, and a cell's width is up to two lanes. That makes two whole bands.
const BANDS_BETWEEN: u32 = 2;

/// One square is remembered for so many bytes of the budget. It takes about a sixteenth of those.
const BYTES_PER_SQUARE: u64 = 1024;

/// The bands of the squares that one thread has asked about.
#[derive(Default)]
pub struct Lanes(FxHashMap<(NodeId, Axis), u128>);

impl Lanes {
    /// Whether two squares of some `level` can never touch, if they only move along `axis`.
    pub fn are_apart(&mut self, forest: &Forest<Memo>, pair: [NodeId; 2], level: u32, axis: Axis, budget: u64) -> bool {
        let most = (budget / BYTES_PER_SQUARE) as usize;
        if self.0.len() > most / 2 {
            self.0.clear();
        }
        let [one, other] = pair.map(|node| self.bands(forest, node, level, axis, most));
        (0..=BANDS_BETWEEN).all(|by| (one.rotate_left(by) | one.rotate_right(by)) & other == 0)
    }

    /// A square's bands, counted from its corner. Once the `most` squares are remembered, any other is
    /// taken to use them all.
    fn bands(&mut self, forest: &Forest<Memo>, node: NodeId, level: u32, axis: Axis, most: usize) -> u128 {
        let shifted = |bands: u128, lanes: i32| bands.rotate_left(lanes.div_euclid(LANES_IN_A_BAND) as u32);
        let mut bands = 0;
        if node.is_empty() {
            return bands;
        }
        if level == LEAF_LEVEL {
            for (y, row) in (0..).zip(forest.plane(node, 0)) {
                bits(row.into()).for_each(|x| bands |= shifted(1, axis.lane(x as i32, y)));
            }
            return bands;
        }
        if let Some(&known) = self.0.get(&(node, axis)) {
            return known;
        }
        if self.0.len() >= most {
            return u128::MAX;
        }
        // A half of 1024 cells or more shifts the bands by whole turns.
        let half = 1 << (level - 1).min(10);
        for (index, quarter) in (0..).zip(forest.quarters(node)) {
            let of_quarter = self.bands(forest, quarter, level - 1, axis, most);
            bands |= shifted(of_quarter, axis.lane(index % 2 * half, index / 2 * half));
        }
        self.0.insert((node, axis), bands);
        bands
    }
}
