//! A small map of the whole pattern, for when most of it is out of sight.
//!
//! A *raster* is a box of square blocks of cells, with one *sample* for each block. The world's
//! *revision* changes whenever its cells do.

use std::rc::Rc;

use emberlife_base::error::Result;
use emberlife_engine::{Sampled, Samples, Universe};
use emberlife_life::Rect;

use crate::control::thumbnail::raster;

/// The most blocks along a side of the picture.
const SIDE: i64 = 128;

#[derive(Clone)]
pub struct Minimap {
    /// The box round the pattern.
    pub bounds: Rect,
    /// The pattern's samples, on the CPU. A world that runs ahead of its reports has none.
    pub picture: Option<Rc<Sampled>>,
}

impl Minimap {
    pub fn of_bounds(bounds: Rect) -> Self {
        Self { bounds, picture: None }
    }

    /// Makes the map of the world, or returns `None` if it has no cells. The `earlier` map is
    /// returned as it is if the world has not changed since it was made.
    pub async fn of(universe: &Universe, earlier: Option<Self>) -> Result<Option<Self>> {
        let picture = earlier.as_ref().and_then(|earlier| earlier.picture.as_ref());
        if picture.is_some_and(|picture| picture.revision == universe.revision()) {
            return Ok(earlier);
        }
        let Some(bounds) = universe.bounds().await? else { return Ok(None) };
        let raster = raster(bounds, SIDE);
        let mut sampled = universe.sample(raster).await?;
        sampled.samples = Samples::Cpu(sampled.samples.into_vec(raster).await?);
        Ok(Some(Self { bounds, picture: Some(sampled.into()) }))
    }
}
