//! A world that can be advanced, edited and read, on either engine.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::ages::{AgedCells, AgedTile, Ages, FRESH, TAIL};
use super::change::{Change, check_fit};
use super::config::{Budget, EngineConfig};
use super::samples::{Raster, Sampled};
use super::slice::{Progress, Slice};
use super::tiled::{Patch, Tiled};
use crate::device::{Gpu, block_on};
use crate::life::{Cells, Notes, PLANE_BYTES, Pattern, Rect, RuleSpec, TilePos};
use crate::messages::error::{Error, Result};

fn next_revision() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

/// A running world. Its results equal Golly's on either engine.
pub struct Universe {
    engine: Tiled,
    config: EngineConfig,
    spec: RuleSpec,
    notes: Notes,
    generation: u64,
    /// Where the jump under way ends.
    target: u64,
    /// Generations that must still be tracked before the ages are exact.
    age_debt: u64,
    /// A slice that is only partly done, and the generations that it will have advanced.
    unfinished: Option<(Slice, u64)>,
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
        block_on(Self::of(&EngineConfig::new(Some(Gpu::headless(None)?), Ages::Off), pattern))
    }

    /// Puts a pattern on the plain reference engine, which is slow but runs anywhere.
    pub fn reference(pattern: &Pattern) -> Result<Self> {
        block_on(Self::of(&EngineConfig::new(None, Ages::Off), pattern))
    }

    /// Advances by `generations`. If the memory budget stops it early, every cell is intact at
    /// [`Self::generation`].
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        block_on(self.run(generations))
    }

    pub(crate) async fn run(&mut self, generations: u64) -> Result<()> {
        let end = self.generation.checked_add(generations);
        // A jump that met a lost device never ended, and the next meets the same.
        self.target = end.ok_or_else(|| Error::invalid("generations are counted up to 2^64 - 1"))?;
        while !self.is_settled() {
            self.work(Self::HEADLESS_SLICE).await?;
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
        block_on(self.to_pattern())
    }

    pub(crate) async fn to_pattern(&self) -> Result<Pattern> {
        let cells = self.cells_in(Rect::PLANE).await?;
        Ok(Pattern { cells, spec: self.spec, generation: self.generation, notes: self.notes.clone() })
    }

    pub(crate) fn empty(config: &EngineConfig, spec: RuleSpec, generation: u64) -> Result<Self> {
        Ok(Self {
            engine: Tiled::new(config, spec, Budget::Strict)?,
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

    pub(crate) async fn of(config: &EngineConfig, pattern: &Pattern) -> Result<Self> {
        let mut universe = Self::empty(config, pattern.spec, pattern.generation)?;
        universe.notes = pattern.notes.clone();
        check_fit(pattern.spec, pattern.cells.bounds(), pattern.cells.highest_state())?;
        universe.engine.stamp(None, &pattern.cells).await?;
        Ok(universe)
    }

    /// A world that was there before, made of the tiles at `positions`, which `next_tile` yields in order.
    ///
    /// Without `ages` the tiles' countdowns mean nothing, and ages are exact only after 25 more generations.
    pub(crate) async fn of_tiles(
        config: &EngineConfig,
        (spec, generation): (RuleSpec, u64),
        (positions, ages): (&[TilePos], Ages),
        next_tile: impl FnMut(TilePos) -> Result<AgedTile>,
    ) -> Result<Self> {
        let mut universe = Self::empty(config, spec, generation)?;
        universe.hold_to(Budget::Replay);
        universe.engine.load(positions, next_tile).await?;
        universe.hold_to(Budget::Strict);
        universe.age_debt = if ages.is_on() { 0 } else { FRESH.into() };
        Ok(universe)
    }

    /// Becomes the world that `copy` was taken of, under `config`. If that fails, it is unchanged.
    pub(crate) async fn restore(
        &mut self,
        config: &EngineConfig,
        when: (RuleSpec, u64),
        copy: &AgedCells,
    ) -> Result<()> {
        *self =
            Self::of_tiles(config, when, (&copy.positions(), copy.ages()), |pos| Ok(copy.tile(pos))).await?;
        Ok(())
    }

    pub(crate) fn hold_to(&mut self, budget: Budget) {
        self.engine.hold_to(budget);
    }

    /// Returns what the change replaced, if ages are kept and that is little. A refused change leaves
    /// the world as it was, unless it [is torn](Self::is_torn).
    pub(crate) async fn apply(&mut self, change: &Change) -> Result<Option<Patch>> {
        debug_assert!(self.is_settled());
        change.check_fit(self.spec)?;
        self.revision = next_revision();
        let patch = self.engine.change(change).await?;
        if let Change::Rule(spec) = change {
            self.spec = *spec;
        }
        Ok(patch)
    }

    /// Takes back the last change.
    pub(crate) async fn revert(&mut self, patch: Patch) -> Result<()> {
        self.revision = next_revision();
        self.engine.revert(patch).await
    }

    /// Whether a change failed half way, so that the world must be restored.
    pub(crate) fn is_torn(&self) -> bool {
        self.engine.is_torn()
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

    /// Whether cells can be read, which they cannot in the middle of some slices.
    pub(crate) fn is_readable(&self) -> bool {
        self.unfinished.is_none()
    }

    pub(crate) fn has_exact_ages(&self) -> bool {
        self.config.ages.is_on() && self.age_debt == 0
    }

    /// Sets where the jump ends; [`Self::work`] carries it out. The world must be settled.
    pub(crate) fn jump_to(&mut self, generation: u64) {
        debug_assert!(self.is_settled() && generation >= self.generation);
        self.target = generation;
    }

    /// Whether some generations must still be tracked before the ages are exact.
    fn owes_ages(&self) -> bool {
        self.config.ages.is_on()
            && (self.age_debt > 0 || self.unfinished.is_some_and(|(slice, _)| slice.ages == Ages::Off))
    }

    /// Ends the jump as soon as the cells and ages can be exact, and returns that generation. It may
    /// lie past the jump's own end, if the ages were already owed when the jump began.
    pub(crate) fn stop_soon(&mut self) -> u64 {
        let begun = self.unfinished.map_or(0, |(_, generations)| generations);
        let stop = self.generation.saturating_add(begun + if self.owes_ages() { TAIL } else { 0 });
        self.target = self.target.min(stop);
        stop
    }

    /// About the bytes that a snapshot of the whole world would take.
    pub(crate) fn snapshot_bytes(&self, ages: Ages) -> u64 {
        let planes = self.spec.rule.planes() + if ages.is_on() { super::ages::AGE_PLANES } else { 0 };
        self.engine.occupied(ages).count() as u64 * planes as u64 * PLANE_BYTES
    }

    /// Works on the jump for about `time`. In a viewer it returns early while a shader compiles.
    pub(crate) async fn work(&mut self, time: Duration) -> Result<()> {
        let deadline = Instant::now() + time;
        while !self.is_settled() {
            let left = self.target - self.generation;
            let (most, ages) = match self.unfinished {
                Some((slice, _)) => (slice.most, slice.ages),
                None if self.config.ages.is_on() && left > TAIL => (left - TAIL, Ages::Off),
                None => (left, self.config.ages),
            };
            let time = deadline.saturating_duration_since(Instant::now()).max(time / 4);
            let slice = Slice { generation: self.generation, most, ages, time };
            match self.engine.advance(slice).await {
                Ok(Progress::Advanced(generations)) => {
                    self.generation += generations;
                    self.revision = next_revision();
                    self.age_debt =
                        if ages.is_on() { self.age_debt.saturating_sub(generations) } else { FRESH.into() };
                    self.unfinished = None;
                }
                Ok(Progress::Partial(generations)) => self.unfinished = Some((slice, generations)),
                Ok(Progress::Waiting) => break,
                Err(error @ Error::DeviceLost(_)) => return Err(error),
                Err(error) => {
                    // Engines keep room for the tail, so that the world stops with exact colours.
                    let owes_tail = self.config.ages.is_on() && ages == Ages::Off && self.age_debt > 0;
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

    pub(crate) async fn snapshot(&self, region: Rect, ages: Ages) -> Result<AgedCells> {
        debug_assert!(self.is_readable());
        self.engine.snapshot(region, ages).await
    }

    /// The engine, if its cells are in tiles. A save streams those, where a snapshot would need them all at once.
    pub(crate) fn tiles(&self) -> Option<&Tiled> {
        Some(&self.engine)
    }

    pub(crate) async fn cells_in(&self, rect: Rect) -> Result<Cells> {
        Ok(self.snapshot(rect, Ages::Off).await?.cells)
    }

    /// A cheap upper bound on the population of `rect`.
    pub(crate) fn population_near(&self, rect: Rect) -> u64 {
        self.engine.population_near(rect)
    }

    /// The box round every cell.
    pub(crate) async fn bounds(&self) -> Result<Option<Rect>> {
        self.engine.bounds().await
    }

    /// How many cells a change to `spec` would drop.
    pub(crate) async fn casualties(&self, spec: RuleSpec) -> Result<u64> {
        self.engine.casualties(spec).await
    }

    /// In the middle of a jump, where ages are not tracked, every cell samples as settled.
    pub(crate) async fn sample(&self, raster: Raster) -> Result<Sampled> {
        let samples = self.engine.sample(raster, Ages::on_if(self.has_exact_ages())).await?;
        Ok(Sampled { samples, raster, spec: self.spec, revision: self.revision })
    }
}
