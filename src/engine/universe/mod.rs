//! A world that can be advanced, edited and read, on either engine.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::gpu::{Gpu, GpuEngine, Tuning};
use super::reference::Reference;
use super::{AgedTile, Engine, FRESH, Progress, Raster, Samples, Slice, TAIL};
use crate::life::{Cells, Notes, Pattern, Rect, RuleSpec, TILE, TilePos};
use crate::messages::error::{Error, Result};

mod editing;

pub use editing::Patch;

/// Tiles moved to or from an engine at a time, trading staging memory for round trips.
const BATCH: usize = 256;

/// Where worlds live and what they may use.
#[derive(Clone)]
pub struct EngineConfig {
    /// `None` is the reference engine.
    pub gpu: Option<Gpu>,
    pub budget: u64,
    /// Whether ages are kept. Only colours need them.
    pub aged: bool,
    pub tuning: Tuning,
}

impl EngineConfig {
    pub const DEFAULT_BUDGET: u64 = 4 << 30;

    pub fn new(gpu: Option<Gpu>, aged: bool) -> Self {
        Self { gpu, budget: Self::DEFAULT_BUDGET, aged, tuning: Tuning::default() }
    }

    fn engine(&self, spec: RuleSpec) -> Result<Box<dyn Engine>> {
        Ok(match &self.gpu {
            Some(gpu) => Box::new(GpuEngine::new(gpu, self, spec)?),
            None => Box::new(Reference::new(spec, self.budget)),
        })
    }
}

fn next_revision() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

/// A running world. Its results equal Golly's on either engine.
pub struct Universe {
    engine: Box<dyn Engine>,
    config: EngineConfig,
    spec: RuleSpec,
    notes: Notes,
    generation: u64,
    /// Where the jump under way ends.
    target: u64,
    /// Generations that must still be tracked before the ages are exact.
    age_debt: u64,
    /// A pass that is only partly done.
    unfinished: Option<Slice>,
    /// Why the jump under way was cut short, to be reported once the ages are exact.
    setback: Option<Error>,
    revision: u64,
}

impl Universe {
    /// How long a headless slice runs. Drivers reset a GPU that is busy for a second or so.
    pub(crate) const HEADLESS_SLICE: Duration = Duration::from_millis(100);
    /// How long the world runs between frames, trading its speed for the viewer's.
    pub(crate) const FRAME_SLICE: Duration = Duration::from_millis(12);

    /// Puts a pattern on the best GPU adapter, with a memory budget of 4 GiB.
    ///
    /// Fails with [`Error::Unavailable`] if there is no adapter.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Self::of(&EngineConfig::new(Some(Gpu::headless(None)?), false), pattern)
    }

    /// Puts a pattern on the plain reference engine, which is slow but runs anywhere.
    pub fn reference(pattern: &Pattern) -> Result<Self> {
        Self::of(&EngineConfig::new(None, false), pattern)
    }

    /// Advances by `generations`. If the memory budget stops it early, every cell is intact at
    /// [`Self::generation`].
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        let end = self.generation.checked_add(generations);
        self.jump_to(end.ok_or_else(|| Error::invalid("generations are counted up to 2^64 - 1"))?);
        while !self.is_settled() {
            self.work(Self::HEADLESS_SLICE, true)?;
        }
        Ok(())
    }

    /// The generation that the cells belong to.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The number of cells in any state but dead.
    pub fn population(&self) -> u64 {
        self.engine.population()
    }

    /// A copy of the world as it is now.
    pub fn pattern(&self) -> Result<Pattern> {
        let cells = self.cells_in(Rect::PLANE)?;
        Ok(Pattern { cells, spec: self.spec, generation: self.generation, notes: self.notes.clone() })
    }

    pub(crate) fn empty(config: &EngineConfig, spec: RuleSpec, generation: u64) -> Result<Self> {
        Ok(Self {
            engine: config.engine(spec)?,
            config: config.clone(),
            spec,
            notes: Notes::default(),
            generation,
            target: generation,
            age_debt: 0,
            unfinished: None,
            setback: None,
            revision: next_revision(),
        })
    }

    pub(crate) fn of(config: &EngineConfig, pattern: &Pattern) -> Result<Self> {
        let mut universe = Self::empty(config, pattern.spec, pattern.generation)?;
        universe.notes = pattern.notes.clone();
        universe.stamp(None, &pattern.cells)?;
        Ok(universe)
    }

    pub(crate) fn config(&self) -> &EngineConfig {
        &self.config
    }

    /// A number that changes whenever the cells may have, and that no other world ever has.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn spec(&self) -> RuleSpec {
        self.spec
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.engine.bytes()
    }

    /// Whether no jump is under way. Only then may cells be edited.
    pub(crate) fn is_settled(&self) -> bool {
        self.generation == self.target
    }

    /// Whether cells can be read, which they cannot in the middle of a pass.
    pub(crate) fn is_readable(&self) -> bool {
        self.unfinished.is_none()
    }

    pub(crate) fn has_exact_ages(&self) -> bool {
        self.config.aged && self.age_debt == 0
    }

    /// Sets where the jump ends; [`Self::work`] carries it out. The world must be settled.
    pub(crate) fn jump_to(&mut self, generation: u64) {
        debug_assert!(self.is_settled() && generation >= self.generation);
        self.target = generation;
    }

    /// Whether some generations must still be tracked before the ages are exact.
    fn owes_ages(&self) -> bool {
        self.config.aged && (self.age_debt > 0 || self.unfinished.is_some_and(|slice| !slice.aged))
    }

    /// Ends the jump as soon as the cells and ages can be exact, and returns that generation. It may
    /// lie past the jump's own end, if the ages were already owed when the jump began.
    pub(crate) fn stop_soon(&mut self) -> u64 {
        let pass = self.unfinished.map_or(0, |slice| super::gpu::pass_length(slice.most, super::gpu::PASS));
        let stop = self.generation.saturating_add(pass + if self.owes_ages() { TAIL } else { 0 });
        self.target = self.target.min(stop);
        stop
    }

    /// How many tiles [`Self::positions`] would give.
    pub(crate) fn tile_count(&self, ghosts: bool) -> u64 {
        self.engine.tile_totals().iter().filter(|tile| ghosts || tile.population > 0).count() as u64
    }

    /// Works on the jump for about `time`. Unless `patient`, it returns early while a shader compiles.
    pub(crate) fn work(&mut self, time: Duration, patient: bool) -> Result<()> {
        let deadline = Instant::now() + time;
        while !self.is_settled() {
            let left = self.target - self.generation;
            let (most, aged) = match self.unfinished {
                Some(slice) => (slice.most, slice.aged),
                None if self.config.aged && left > TAIL => (left - TAIL, false),
                None => (left, self.config.aged),
            };
            let time = deadline.saturating_duration_since(Instant::now()).max(time / 4);
            let slice = Slice { generation: self.generation, most, aged, time, patient };
            match self.engine.advance(slice) {
                Ok(Progress::Advanced(generations)) => {
                    self.generation += generations;
                    self.revision = next_revision();
                    self.age_debt =
                        if aged { self.age_debt.saturating_sub(generations) } else { FRESH.into() };
                    self.unfinished = None;
                }
                Ok(Progress::Partial) => self.unfinished = Some(slice),
                Ok(Progress::Compiling) => break,
                Err(error @ Error::DeviceLost(_)) => return Err(error),
                Err(error) => {
                    // Engines keep room for the tail, so that the world stops with exact colours.
                    let owes_tail = self.config.aged && !aged && self.age_debt > 0;
                    self.target = self.generation + if owes_tail { TAIL } else { 0 };
                    self.setback = Some(error);
                }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        let settled = self.is_settled();
        self.setback.take_if(|_| settled).map_or(Ok(()), Err)
    }

    /// The tiles that hold cells, or with `ghosts` that may hold anything, in reading order.
    pub(crate) fn positions(&self, ghosts: bool) -> Vec<TilePos> {
        let tile_totals = self.engine.tile_totals().into_iter();
        let mut positions: Vec<_> =
            tile_totals.filter(|tile| ghosts || tile.population > 0).map(|tile| tile.pos).collect();
        positions.sort_unstable();
        positions
    }

    /// Hands over the given tiles a few at a time, so that a huge world needs little memory.
    pub(crate) fn visit(
        &self,
        positions: &[TilePos],
        with_ages: bool,
        mut visit: impl FnMut(TilePos, AgedTile) -> Result<()>,
    ) -> Result<()> {
        debug_assert!(self.is_readable());
        for batch in positions.chunks(BATCH) {
            batch
                .iter()
                .zip(self.engine.read(batch, with_ages)?)
                .try_for_each(|(&pos, tile)| visit(pos, tile))?;
        }
        Ok(())
    }

    /// The held tiles that touch `rect`, at a cost that follows the smaller of the two.
    fn positions_in(&self, rect: Rect) -> Vec<TilePos> {
        if rect.tile_count() <= BATCH as u64 {
            return rect.tiles().filter(|&pos| self.engine.holds(pos)).collect();
        }
        self.positions(false).into_iter().filter(|pos| pos.rect().intersection(rect).is_some()).collect()
    }

    /// The population of the tiles that touch `rect`, without reading them.
    pub(crate) fn population_near(&self, rect: Rect) -> u64 {
        let near =
            self.engine.tile_totals().into_iter().filter(|tile| tile.pos.rect().intersection(rect).is_some());
        near.map(|tile| u64::from(tile.population)).sum()
    }

    pub(crate) fn cells_in(&self, rect: Rect) -> Result<Cells> {
        let mut cells = Cells::default();
        self.visit(&self.positions_in(rect), false, |pos, mut tile| {
            tile.cells.crop(pos, rect);
            cells.put_tile(pos, tile.cells);
            Ok(())
        })?;
        Ok(cells)
    }

    /// The box round every cell. Only the outermost tiles are read.
    pub(crate) fn bounds(&self) -> Result<Option<Rect>> {
        let mut positions = self.positions(false);
        let Some(outer) = positions.iter().map(|pos| pos.rect()).reduce(Rect::union) else { return Ok(None) };
        positions.retain(|pos| !outer.grown(-TILE).contains(pos.origin()));
        let mut bounds = None;
        self.visit(&positions, false, |pos, tile| {
            bounds = bounds.into_iter().chain(tile.cells.bounds(pos)).reduce(Rect::union);
            Ok(())
        })?;
        Ok(bounds)
    }

    /// In the middle of a jump, where ages are not tracked, every cell samples as settled.
    pub(crate) fn sample(&self, raster: Raster) -> Result<Samples> {
        if raster.level >= Raster::TILE_LEVEL {
            return Ok(Samples::of_tile_totals(raster, &self.engine.tile_totals()));
        }
        self.engine.sample(raster, self.has_exact_ages())
    }
}
