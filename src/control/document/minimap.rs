//! A small map of the whole pattern, for when most of it is out of sight.

use std::rc::Rc;

use emberlife_base::error::Result;
use emberlife_engine::{Raster, Universe};
use emberlife_life::Rect;

use crate::control::thumbnail::{Thumbnail, raster};

/// The most squares along a side of the picture.
const SIDE: i64 = 128;

#[derive(Clone)]
pub struct Minimap {
    /// The box round the pattern.
    pub bounds: Rect,
    /// A world that runs ahead of its reports has none.
    pub picture: Option<Rc<(Raster, Thumbnail)>>,
    /// The world's revision when the picture was taken.
    revision: u64,
}

impl Minimap {
    pub fn of_bounds(bounds: Rect) -> Self {
        Self { bounds, picture: None, revision: 0 }
    }

    /// `earlier` serves again if the world has not changed since.
    pub async fn of(universe: &Universe, earlier: Option<Self>) -> Result<Option<Self>> {
        let revision = universe.revision();
        if earlier.as_ref().is_some_and(|it| it.picture.is_some() && it.revision == revision) {
            return Ok(earlier);
        }
        let Some(bounds) = universe.bounds().await? else { return Ok(None) };
        let raster = raster(bounds, SIDE);
        let picture = Rc::new((raster, Thumbnail::of_raster(universe, raster).await?));
        Ok(Some(Self { bounds, picture: Some(picture), revision }))
    }
}
