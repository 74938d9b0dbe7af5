//! A view drawn from the tree alone, at a cost that follows the pixels and not the cells.
//!
//! A *raster* is the view's grid of samples, each of which stands for a *block* of `2^level` cells
//! square. A *leap* is one advance of the tree. A cell's *countdown* is `FRESH` when it has just
//! changed, and `SETTLED` when it has long been as it is.

use emberlife_life::tree::{Forest, LEAF_LEVEL, NodeId, Root, Square, Sums};
use rustc_hash::FxHashMap;

use super::memo::Memo;
use crate::ages::FRESH;
use crate::samples::{BlockCounts, Raster, Sample};

/// The countdown of a cell that has not changed for a long time.
const SETTLED: u8 = 0;

struct Sampler<'a> {
    forest: &'a Forest<Memo>,
    populations: &'a mut Sums,
    raster: Raster,
    samples: Vec<Sample>,
    /// The blocks that are put together from single cells, which may lie in several leaves.
    blocks: FxHashMap<usize, BlockCounts>,
}

/// The raster's samples of `root`. `before` is the world before the last leap, and has the same
/// level and centre.
///
/// A tree has no ages, so single cells are sampled as settled. In a block of several cells, those
/// that `before` lacks count as young.
pub fn sample(
    forest: &Forest<Memo>,
    [root, before]: [Root; 2],
    raster: Raster,
    populations: &mut Sums,
) -> Vec<Sample> {
    let mut sampler = Sampler {
        forest,
        populations,
        raster,
        samples: vec![Sample::default(); raster.count()],
        blocks: FxHashMap::default(),
    };
    sampler.visit(root.square(), before.id);
    for (index, block) in sampler.blocks {
        sampler.samples[index] = Sample::of_block(raster.level, block);
    }
    sampler.samples
}

impl Sampler<'_> {
    /// Samples the part of `square` that is in view. `before` is the same square before the last
    /// leap.
    fn visit(&mut self, square: Square, before: NodeId) {
        if square.id.is_empty() || square.overlap(self.raster.cells()).is_none() {
            return;
        }
        if square.level <= self.raster.level {
            self.add_block(square, before);
        } else if square.level == LEAF_LEVEL {
            self.add_cells(square, before);
        } else {
            let quarters = self.forest.quarters(square.id);
            let earlier = self.forest.quarters(before);
            for index in 0..4 {
                self.visit(square.quarter(index, quarters[index]), earlier[index]);
            }
        }
    }

    /// Sets the sample of a block, which is the cells that one sample stands for, from a square no
    /// larger than it. Squares need not line up with blocks, so the block that holds the square's
    /// middle is used. The square counts as changing if it differs from `before`.
    fn add_block(&mut self, square: Square, before: NodeId) {
        let half = (square.side() / 2) as i64;
        if let Some(index) = self.raster.index(square.corner().offset(half, half)) {
            let population = self.forest.population(square.id, self.populations) as f64;
            let mut block = BlockCounts::default();
            block.add_unseen(population, square.id != before);
            self.samples[index] = Sample::of_block(self.raster.level, block);
        }
    }

    /// Samples a leaf cell by cell, for blocks that are smaller than a leaf.
    fn add_cells(&mut self, leaf: Square, before: NodeId) {
        let rows_before = self.forest.occupied(before);
        let corner = leaf.corner();
        for (cell, state) in self.forest.cells_of(leaf) {
            let Some(index) = self.raster.index(cell) else { continue };
            if self.raster.level == 0 {
                self.samples[index] = Sample::of_cell(state, SETTLED);
                continue;
            }
            let row_before = rows_before[(cell.y - corner.y) as usize];
            let was_occupied = row_before >> (cell.x - corner.x) & 1 == 1;
            let countdown = if was_occupied { SETTLED } else { FRESH };
            self.blocks.entry(index).or_default().add_cell(state, countdown);
        }
    }
}
