//! What was last seen of the world: the samples to draw, and the verdicts that Explain shows.

use std::time::Duration;

use super::view::{Pixels, View};
use super::world::Status;
use crate::control::explain::{Verdict, verdicts};
use crate::engine::{EngineKind, Raster, Sampled, Samples, Universe};
use crate::life::Rect;
use crate::messages::error::Result;

/// The least zoom, in pixels a cell, at which a neighbour count can be read.
pub const EXPLAIN_ZOOM: f64 = 14.0;

/// All that decides what is seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Outlook {
    revision: u64,
    raster: Raster,
    explained: Option<Rect>,
    pixels: Pixels,
}

impl Outlook {
    pub fn of(status: &Status, view: &View) -> Self {
        let explains = view.explain && view.camera.at.zoom >= EXPLAIN_ZOOM && status.is_readable;
        Self {
            revision: status.revision,
            raster: view.drawing_camera().raster(status.spec.grid.rect()),
            explained: explains.then(|| view.camera.visible()),
            pixels: view.pixels(),
        }
    }

    /// The samples, which for a terminal are read back, and any verdicts.
    pub async fn see(self, universe: &Universe) -> Result<(Sampled, Option<Vec<Verdict>>)> {
        let verdicts = match self.explained {
            Some(area) => Some(verdicts(universe, area).await?),
            None => None,
        };
        let mut sampled = universe.sample(self.raster).await?;
        if self.pixels == Pixels::Coarse {
            sampled.samples = Samples::Cpu(sampled.samples.into_vec(self.raster).await?);
        }
        Ok((sampled, verdicts))
    }
}

/// The figures that go with a picture.
#[derive(Clone, Copy)]
pub struct Figures {
    pub generation: u64,
    pub population: u128,
    pub engine: EngineKind,
}

impl Figures {
    pub fn of(&Status { generation, population, engine, .. }: &Status) -> Self {
        Self { generation, population, engine }
    }
}

#[derive(Default)]
pub struct Sight {
    pub sampled: Option<Sampled>,
    pub figures: Option<Figures>,
    /// The tick at which they were taken.
    pub taken_at: Duration,
    pub verdicts: Vec<Verdict>,
    /// What was last asked for. If that failed, it is not asked for again.
    pub asked: Option<Outlook>,
}
