//! What was last seen of the world: the samples to draw, and the verdicts that Explain shows.
//!
//! A *sample* describes one cell, or one block of cells when the view is zoomed out, and a *raster*
//! is the box of blocks to sample. A key's *aspect* is the part of it that decides the picture.
//! Samples are *read back* from the GPU for a terminal, whose pixels are *coarse*, and for the heat
//! map.

use std::time::Duration;

use emberlife_base::error::Result;
use emberlife_base::executor::Task;
use emberlife_engine::{Colouring, EngineKind, Glance, Raster, Sampled, Samples, Universe};
use emberlife_life::Rect;

use super::heat::Heat;
use super::minimap::Minimap;
use super::phase::Phase;
use super::view::{Pixels, View};
use super::world::Status;
use crate::control::explain::{Verdict, verdicts};

/// The least zoom, in pixels a cell, at which a neighbour count can be read.
pub const EXPLAIN_ZOOM: f64 = 14.0;

/// All that decides the picture.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Aspect {
    revision: u64,
    raster: Raster,
    explained: Option<Rect>,
    /// Whether the samples are wanted on the CPU: for a terminal, and for the heat map.
    is_read_back: bool,
    is_heat: bool,
}

/// All that decides what is seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SampleKey {
    aspect: Aspect,
    visible: Rect,
    selection: Option<Rect>,
    is_running: bool,
}

/// What is counted beside the picture.
#[derive(Clone, Default)]
pub struct Survey {
    /// The selection, and its population.
    pub selected: Option<(Rect, u128)>,
    /// The box round the cells, if none of them is in view.
    pub elsewhere: Option<Rect>,
    /// It is there while fewer than half of the cells are in view.
    pub minimap: Option<Minimap>,
}

impl SampleKey {
    /// The key for what `view` shows of the world now. While it stays equal, nothing is sampled
    /// again.
    pub fn of(status: &Status, view: &View, selection: Option<Rect>, phase: Phase) -> Self {
        let explains = view.explain && view.camera.at.zoom >= EXPLAIN_ZOOM && status.is_readable;
        let aspect = Aspect {
            revision: status.revision,
            raster: view.drawing_camera().raster(status.spec.grid.rect()),
            explained: if explains { Some(view.camera.visible()) } else { None },
            is_read_back: view.pixels() == Pixels::Coarse || view.heat,
            is_heat: view.heat,
        };
        Self { aspect, visible: view.camera.visible(), selection, is_running: phase == Phase::Run }
    }

    /// Whether its samples can be taken between two frames, however full the view is.
    pub fn is_quick(self) -> bool {
        const QUICK_TILES: u64 = 512;
        self.aspect.raster.cells().tile_count() <= QUICK_TILES
    }

    /// The same view with a sample for each tile, which needs only the tiles' populations.
    pub fn draft(mut self) -> Self {
        let raster = self.aspect.raster;
        self.aspect.raster = Raster::covering(raster.cells(), raster.level.max(Raster::TILE_LEVEL));
        self
    }

    pub fn has_picture_of(self, other: SampleKey) -> bool {
        self.aspect == other.aspect
    }

    /// Samples the world for this key's picture. If Explain is on, it also returns the verdict on
    /// each cell in view, which says what the cell will do next and why.
    pub async fn see(self, universe: &Universe) -> Result<(Sampled, Option<Vec<Verdict>>)> {
        let Aspect { raster, explained, is_read_back, .. } = self.aspect;
        let verdicts = match explained {
            Some(area) => Some(verdicts(universe, area).await?),
            None => None,
        };
        let mut sampled = universe.sample(raster).await?;
        if is_read_back {
            sampled.samples = Samples::Cpu(sampled.samples.into_vec(raster).await?);
        }
        Ok((sampled, verdicts))
    }

    /// Counts the cells in the selection. If fewer than half of the world's cells are in view it
    /// adds a minimap, and if none are it notes where they lie. `minimap` is the last survey's,
    /// which is used again if the world has not changed.
    pub async fn survey(self, universe: &Universe, minimap: Option<Minimap>) -> Result<Survey> {
        let mut survey = Survey::default();
        if let Some(rect) = self.selection {
            survey.selected = Some((rect, universe.population_in(rect).await?));
        }
        let in_view = universe.population_in(self.visible).await?;
        if in_view < universe.population().div_ceil(2) {
            survey.minimap = Minimap::of(universe, minimap).await?;
            if in_view == 0 {
                survey.elsewhere = survey.minimap.as_ref().map(|minimap| minimap.bounds);
            }
        }
        Ok(survey)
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
pub struct FrameSamples {
    pub sampled: Option<Sampled>,
    pub figures: Option<Figures>,
    /// The tick at which they were taken.
    pub taken_at: Duration,
    pub verdicts: Vec<Verdict>,
    /// What was last asked for. If that failed, it is not asked for again.
    pub asked: Option<SampleKey>,
    pub survey: Survey,
    pub surveyed_at: Duration,
    /// A survey of a world that runs ahead, whose answer is on its way.
    pub glance: Option<Task<Result<Glance>>>,
    /// The box round the cells at the last glance.
    pub glanced_bounds: Option<Rect>,
    heat: Heat,
}

impl FrameSamples {
    /// Whether the samples in hand reach over all of `cells`.
    pub fn cover(&self, cells: Rect) -> bool {
        self.sampled.as_ref().is_some_and(|sampled| sampled.raster.cells().encloses(cells))
    }

    /// Takes in new samples, and turns them into the heat map if that is wanted.
    pub fn take_in(&mut self, mut sampled: Sampled, sample_key: SampleKey, generation: u64) {
        match &sampled.samples {
            Samples::Cpu(samples) if sample_key.aspect.is_heat => {
                self.heat.take_in(sampled.raster, samples, generation);
                sampled.samples = Samples::Cpu(self.heat.map(sampled.raster, samples));
                sampled.colouring = Colouring::Heat;
            }
            _ => self.heat = Heat::default(),
        }
        self.sampled = Some(sampled);
    }
}
