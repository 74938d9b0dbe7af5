//! The heat map: how often each cell or block has been seen to change.
//!
//! It is gathered from the samples of the view, so it costs the engines nothing, and knows only
//! what was in view.
//!
//! A *raster* is a box of *blocks*, each 2^level cells a side, with one sample for each. Heat is
//! stored in *patches* of 64 x 64 blocks.

use emberlife_engine::{FRESH, Raster, Sample};
use emberlife_life::{Point, Rect};
use rustc_hash::FxHashMap;

/// Blocks along a patch's side, as a power of two.
const PATCH_LEVEL: u32 = 6;
const PATCH: i64 = 1 << PATCH_LEVEL;
/// Beyond this many patches, which is 16 MiB, those that are out of view are forgotten.
const MOST_PATCHES: usize = 1024;

/// The top of the scale is at least this many changes, so that a cell which has changed once is not
/// drawn as the hottest.
const LEAST_TOP_HEAT: f32 = 4.0;

#[derive(Default)]
pub struct Heat {
    /// By the level that they were seen at, and their place.
    patches: FxHashMap<(u32, Point), Vec<f32>>,
    generation: Option<u64>,
}

/// The blocks, of side 2^`level`, that a patch holds the heat of.
fn blocks_of(level: u32, patch: Point) -> Raster {
    let corner = Point::new(patch.x * PATCH, patch.y * PATCH);
    Raster { level, blocks: Rect::sized(corner, PATCH, PATCH) }
}

/// How much a cell or block has changed in the last `generations`, from 0 to 1. The `sample` stands
/// for a square of 2^`level` cells a side, so at level 0 it is one cell, and gives just 0 or 1.
fn activity(sample: Sample, level: u32, generations: u8) -> f32 {
    if level == 0 {
        // A cell's countdown is `FRESH` when it changes, and falls by one each generation.
        let has_changed = sample.countdown() > FRESH - generations;
        return f32::from(has_changed);
    }
    // A block has no countdown. Its estimate is the geometric mean of its density and of the share
    // of its cells that were born in the last two generations.
    let [newborn, ..] = sample.shares();
    (newborn * sample.density()).sqrt()
}

impl Heat {
    /// Adds the changes since the last call to the heat. `samples` has one sample for each block of
    /// `raster`, in rows. Going back in time starts afresh.
    ///
    /// Heat is kept in *patches* of 64 x 64 blocks, each stored row by row. So block (70, 3) is in
    /// patch (1, 0), at index 3 * 64 + 6.
    pub fn take_in(&mut self, raster: Raster, samples: &[Sample], generation: u64) {
        // A sample shows the changes of the last `FRESH` generations at most.
        let passed = match self.generation.replace(generation) {
            Some(last) if last == generation => return,
            Some(last) if last < generation => (generation - last).min(FRESH.into()) as u8,
            _ => {
                self.patches.clear();
                FRESH
            }
        };
        // When there are too many patches, only those in view at this level are kept.
        if self.patches.len() > MOST_PATCHES {
            self.patches.retain(|&(level, patch), _| {
                level == raster.level
                    && blocks_of(level, patch).blocks.intersection(raster.blocks).is_some()
            });
        }
        for (block, &sample) in raster.blocks.points().zip(samples) {
            let activity = activity(sample, raster.level, passed);
            if activity > 0.0 {
                let patch = Point::new(block.x >> PATCH_LEVEL, block.y >> PATCH_LEVEL);
                let cold = || vec![0.0; (PATCH * PATCH) as usize];
                let heats = self.patches.entry((raster.level, patch)).or_insert_with(cold);
                let index = block.y.rem_euclid(PATCH) * PATCH + block.x.rem_euclid(PATCH);
                heats[index as usize] += activity;
            }
        }
    }

    /// Turns the view's `samples` into samples that draw the heat map. Two fields of a cell's
    /// sample are reused: its state holds the heat, from 0 to 255 on a logarithmic scale, and its
    /// countdown is 1 if there are cells there and 0 if not.
    pub fn map(&self, raster: Raster, samples: &[Sample]) -> Vec<Sample> {
        let heats = self.heats_in(raster, samples.len());
        // `top` is the logarithm of the greatest heat, which gets the shade 255.
        let top = heats.iter().copied().fold(LEAST_TOP_HEAT, f32::max).ln_1p();
        let heat_sample = |(heat, sample): (f32, &Sample)| {
            let shade = if heat > 0.0 { (255.0 * heat.ln_1p() / top).ceil() as u8 } else { 0 };
            let is_occupied =
                if raster.level == 0 { sample.state() > 0 } else { sample.density() > 0.0 };
            Sample::of_cell(shade, is_occupied.into())
        };
        heats.into_iter().zip(samples).map(heat_sample).collect()
    }

    /// The heat of each of the `count` blocks of `raster`. Heat that was gathered while zoomed
    /// further in belongs to smaller blocks, and a block takes the greatest of those within it.
    /// Heat that was gathered further out is left out.
    fn heats_in(&self, raster: Raster, count: usize) -> Vec<f32> {
        let mut heats = vec![0.0f32; count];
        for (&(level, patch), patch_heats) in &self.patches {
            if level > raster.level {
                continue;
            }
            // The shifts turn a block into its first cell, from which `raster` finds its own block.
            for (block, &heat) in blocks_of(level, patch).blocks.points().zip(patch_heats) {
                if heat > 0.0
                    && let Some(index) =
                        raster.index(Point::new(block.x << level, block.y << level))
                {
                    heats[index] = heats[index].max(heat);
                }
            }
        }
        heats
    }
}
