//! A small picture of a pattern, for a list.
//!
//! A *raster* is a box of *blocks*, each 2^level cells a side, with one *sample* for each.

use emberlife_base::error::Result;
use emberlife_engine::{Raster, Universe};
use emberlife_life::{Cells, Point, Rect};
use serde::{Deserialize, Serialize};

/// The most squares along a side.
const SIDE: i64 = 40;

/// Autosaves keep one, so these names are stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thumbnail {
    /// The occupied squares, and how many fit across and down.
    pub squares: Vec<[u8; 2]>,
    pub size: [u8; 2],
}

/// The finest raster of `bounds` that has about `side` squares at most along a side.
pub(super) fn raster(bounds: Rect, side: i64) -> Raster {
    let longest = bounds.width().max(bounds.height());
    let cells_a_square = (longest as u64).div_ceil(side as u64).next_power_of_two();
    Raster::covering(bounds, cells_a_square.ilog2())
}

impl Thumbnail {
    fn of_blocks(raster: Raster, blocks: impl Iterator<Item = Point>) -> Self {
        let Rect { min, .. } = raster.blocks;
        Self {
            squares: blocks.map(|at| [(at.x - min.x) as u8, (at.y - min.y) as u8]).collect(),
            size: [raster.blocks.width() as u8, raster.blocks.height() as u8],
        }
    }

    pub fn of(cells: &Cells) -> Self {
        let Some(raster) = cells.bounds().map(|it| raster(it, SIDE)) else {
            return Self::default();
        };
        Self::of_blocks(raster, cells.masses(raster.level).into_keys())
    }

    /// A thumbnail of all the world's cells. It reads only samples, so it is quick however large
    /// the world is.
    pub async fn of_world(universe: &Universe) -> Result<Self> {
        let Some(bounds) = universe.bounds().await? else { return Ok(Self::default()) };
        let raster = raster(bounds, SIDE);
        let samples = universe.sample(raster).await?.samples.into_vec(raster).await?;
        // At level 0 a sample is one cell, with a state. Above that it is a block, with a density.
        let occupied = raster.blocks.points().zip(samples).filter(|(_, sample)| {
            if raster.level == 0 { sample.state() > 0 } else { sample.density() > 0.0 }
        });
        Ok(Self::of_blocks(raster, occupied.map(|(block, _)| block)))
    }
}
