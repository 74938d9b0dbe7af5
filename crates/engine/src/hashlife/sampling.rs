//! A view drawn from the tree alone, at a cost that follows the pixels and not the cells.

use emberlife_life::tree::{Forest, LEAF_LEVEL, NodeId, Root, Square, Sums};
use rustc_hash::FxHashMap;

use super::memo::Memo;
use crate::ages::FRESH;
use crate::samples::{BlockCounts, Raster, Sample};

struct Sampler<'a> {
    forest: &'a Forest<Memo>,
    populations: &'a mut Sums,
    raster: Raster,
    samples: Vec<Sample>,
    /// The blocks that are put together from single cells, which may lie in several leaves.
    blocks: FxHashMap<usize, BlockCounts>,
}

/// Single cells have no ages. In a block, the cells that `before` lacks count as young.
/// The two roots have the same level and centre.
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

    /// A tree need not line up with the blocks. A square counts towards the block that holds its
    /// middle.
    fn add_block(&mut self, square: Square, before: NodeId) {
        let half = (square.side() / 2) as i64;
        if let Some(index) = self.raster.index(square.corner().offset(half, half)) {
            let population = self.forest.population(square.id, self.populations) as f64;
            let mut block = BlockCounts::default();
            block.add_unseen(population, square.id != before);
            self.samples[index] = Sample::of_block(self.raster.level, block);
        }
    }

    fn add_cells(&mut self, leaf: Square, before: NodeId) {
        let earlier = self.forest.occupied(before);
        for (cell, state) in self.forest.cells_of(leaf) {
            let is_young =
                earlier[(cell.y - leaf.corner().y) as usize] >> (cell.x - leaf.corner().x) & 1 == 0;
            match self.raster.index(cell) {
                Some(index) if self.raster.level == 0 => {
                    self.samples[index] = Sample::of_cell(state, 0)
                }
                Some(index) => self
                    .blocks
                    .entry(index)
                    .or_default()
                    .add_cell(state, if is_young { FRESH } else { 0 }),
                None => {}
            }
        }
    }
}
