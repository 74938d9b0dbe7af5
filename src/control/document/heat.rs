//! The heat map: how often each cell or block has been seen to change.
//!
//! It is gathered from the samples of the view, so it costs the engines nothing, and knows only
//! what was in view.

use emberlife_engine::{FRESH, Raster, Sample};
use emberlife_life::Point;
use rustc_hash::FxHashMap;

/// Blocks along a patch's side, as a power of two.
const PATCH_LEVEL: u32 = 6;
const PATCH: i64 = 1 << PATCH_LEVEL;
/// Beyond this many patches, which is 16 MiB, those that are out of view are forgotten.
const MOST_PATCHES: usize = 1024;

#[derive(Default)]
pub struct Heat {
    /// By the level that they were seen at, and their place.
    patches: FxHashMap<(u32, Point), Vec<f32>>,
    generation: Option<u64>,
}

fn blocks_of(level: u32, patch: Point) -> Raster {
    Raster {
        level,
        blocks: emberlife_life::Rect::sized(
            Point::new(patch.x * PATCH, patch.y * PATCH),
            PATCH,
            PATCH,
        ),
    }
}

impl Heat {
    /// Counts the changes since the last samples. Going back in time starts afresh.
    pub fn take_in(&mut self, raster: Raster, samples: &[Sample], generation: u64) {
        let passed = match self.generation.replace(generation) {
            Some(last) if last == generation => return,
            Some(last) if last < generation => (generation - last).min(FRESH.into()) as u8,
            _ => {
                self.patches.clear();
                FRESH
            }
        };
        if self.patches.len() > MOST_PATCHES {
            self.patches.retain(|&(level, patch), _| {
                level == raster.level
                    && blocks_of(level, patch).blocks.intersection(raster.blocks).is_some()
            });
        }
        for (block, sample) in raster.blocks.points().zip(samples) {
            // A cell's countdown tells whether it changed in the generations that have passed. A
            // block's activity is the geometric mean of its density and its share of newborn cells.
            let activity = match raster.level {
                0 => f32::from(sample.countdown() > FRESH - passed),
                _ => (sample.shares()[0] * sample.density()).sqrt(),
            };
            if activity > 0.0 {
                let key =
                    (raster.level, Point::new(block.x >> PATCH_LEVEL, block.y >> PATCH_LEVEL));
                let patch =
                    self.patches.entry(key).or_insert_with(|| vec![0.0; (PATCH * PATCH) as usize]);
                patch[(block.y.rem_euclid(PATCH) * PATCH + block.x.rem_euclid(PATCH)) as usize] +=
                    activity;
            }
        }
    }

    /// Samples of heat, from all that has been seen at this level or closer.
    pub fn map(&self, raster: Raster, samples: &[Sample]) -> Vec<Sample> {
        let mut heats = vec![0.0f32; samples.len()];
        for (&(level, patch), values) in
            self.patches.iter().filter(|(key, _)| key.0 <= raster.level)
        {
            for (block, &value) in blocks_of(level, patch)
                .blocks
                .points()
                .zip(values)
                .filter(|(_, value)| **value > 0.0)
            {
                if let Some(index) = raster.index(Point::new(block.x << level, block.y << level)) {
                    heats[index] = heats[index].max(value);
                }
            }
        }
        // The scale is logarithmic. Its top is at least 4 changes, so that a cell which has changed
        // once is not drawn as the hottest.
        let hottest = heats.iter().copied().fold(4.0, f32::max).ln_1p();
        let of = |(heat, sample): (f32, &Sample)| {
            let is_occupied =
                if raster.level == 0 { sample.state() > 0 } else { sample.density() > 0.0 };
            // A sample of heat has the heat as its state, and 1 as its countdown if occupied.
            Sample::of_cell(
                if heat > 0.0 { (255.0 * heat.ln_1p() / hottest).ceil() as u8 } else { 0 },
                is_occupied.into(),
            )
        };
        heats.into_iter().zip(samples).map(of).collect()
    }
}
