//! A world that can be advanced, edited and read, on any engine.
//!
//! A *jump* advances the world to a target generation, in *slices* that each take a short time. The
//! world is *settled* when no jump is under way. An age tells only of the last 25 generations, so a
//! long jump tracks ages only in its *tail*, which is its last `TAIL` generations.
//!
//! The *age debt* is the number of generations that must still be tracked before ages are exact. A
//! *setback* is an error that has cut a jump short. The *revision* is a number that changes
//! whenever the world does.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::{block_on, yield_now};
use emberlife_base::progress::Progress;
use emberlife_life::{Cells, Notes, PLANE_BYTES, Pattern, Rect, RuleSpec, TilePos};

use super::ages::{AGE_PLANES, AgedCells, AgedTile, Ages, FRESH, TAIL};
use super::change::Change;
use super::clock;
use super::interface::{Engine, EngineKind, ReplayStart};
use super::policy::Jump;
use super::runtime::{Budget, Runtime};
use super::samples::{Colouring, Detail, Raster, Sampled};
use super::slice::{self, Reports, Slice, SliceResult};
use super::switch::{Switch, WorldState};
use super::tiled::{Patch, Tiled};

fn next_revision() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

/// A running world. Its results equal Golly's on any engine.
pub struct Universe {
    switch: Switch,
    spec: RuleSpec,
    notes: Notes,
    generation: u64,
    /// Where the jump under way ends, and how long it is.
    target: u64,
    jump_length: u64,
    /// The length of the jump before it.
    last_jump_length: u64,
    /// The time that the jump has spent without tracking ages.
    leap_time: Duration,
    /// Generations that must still be tracked before the ages are exact.
    age_debt: u64,
    /// A slice that is only partly done, and the generations that it will have advanced.
    unfinished: Option<(Slice, u64)>,
    /// Why the jump under way was cut short, to be reported once the ages are exact.
    setback: Option<Error>,
    revision: u64,
}

impl Universe {
    pub const HEADLESS_SLICE: Duration = slice::HEADLESS_SLICE;
    /// How long the world runs between frames, trading its speed for the viewer's.
    pub const FRAME_SLICE: Duration = Duration::from_millis(12);

    /// Puts a pattern on the plain reference engine, which is slow but runs anywhere.
    pub fn reference(pattern: &Pattern) -> Result<Self> {
        block_on(Self::of(&Runtime::reference(Ages::Off), pattern))
    }

    /// Advances by `generations`. If the memory budget stops it early, every cell is intact at
    /// [`Self::generation`].
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        block_on(self.run(generations))
    }

    /// As [`Self::advance`], while `progress` follows it. If that is cancelled, this fails with
    /// [`Error::Interrupted`], and every cell is intact at [`Self::generation`].
    pub fn advance_with(&mut self, generations: u64, progress: &Progress) -> Result<()> {
        block_on(self.run_with(generations, progress))
    }

    pub async fn run(&mut self, generations: u64) -> Result<()> {
        self.run_with(generations, &Progress::idle()).await
    }

    /// Advances by `generations`. A cancelled run still goes on until its cells and ages are exact,
    /// and only then fails.
    pub(super) async fn run_with(&mut self, generations: u64, progress: &Progress) -> Result<()> {
        let first = self.generation;
        let end = self.generation.checked_add(generations);
        // A jump that met a lost device never ended, and the next meets the same.
        self.target =
            end.ok_or_else(|| Error::invalid("generations are counted up to 2^64 - 1"))?;
        self.last_jump_length = std::mem::replace(&mut self.jump_length, generations);
        let mut outcome = progress.report(0, generations);
        while !self.is_settled() {
            if outcome.is_err() {
                self.stop_soon();
            }
            self.work(Self::HEADLESS_SLICE).await?;
            outcome = progress.report(self.generation - first, generations);
            if !self.is_settled() {
                yield_now().await;
            }
        }
        outcome
    }

    /// The generation that the cells belong to.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The number of cells in any state but dead.
    pub fn population(&self) -> u128 {
        self.engine().population()
    }

    /// A copy of the world as it is now.
    pub fn pattern(&self) -> Result<Pattern> {
        block_on(self.to_pattern())
    }

    /// Gives a cell a state that the rule has, at a place that the grid has.
    pub fn set_cell(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        block_on(
            self.apply(&Change::Draw { points: vec![emberlife_life::Point::new(x, y)], state }),
        )
        .map(drop)
    }

    pub async fn to_pattern(&self) -> Result<Pattern> {
        let cells = self.cells_in(Rect::PLANE).await?;
        Ok(Pattern {
            cells,
            spec: self.spec.clone(),
            generation: self.generation,
            notes: self.notes.clone(),
        })
    }

    pub fn empty(runtime: &Runtime, spec: &RuleSpec, generation: u64) -> Result<Self> {
        let state = WorldState { spec: spec.clone(), generation, ages: Ages::On };
        Ok(Self::on(Switch::empty(runtime, &state)?, state))
    }

    /// A settled world on the engine that `switch` holds.
    fn on(switch: Switch, WorldState { spec, generation, ages }: WorldState) -> Self {
        Self {
            switch,
            spec,
            notes: Notes::default(),
            generation,
            target: generation,
            jump_length: 0,
            last_jump_length: 0,
            leap_time: Duration::ZERO,
            age_debt: if ages.is_on() { 0 } else { FRESH.into() },
            unfinished: None,
            setback: None,
            revision: next_revision(),
        }
    }

    pub async fn of(runtime: &Runtime, pattern: &Pattern) -> Result<Self> {
        let mut universe = Self::empty(runtime, &pattern.spec, pattern.generation)?;
        universe.notes = pattern.notes.clone();
        universe.apply(&Change::stamp(pattern.cells.clone())).await?;
        Ok(universe)
    }

    /// A world that was there before, made of the tiles at `positions`, which `next_tile` yields in
    /// order.
    ///
    /// Without `ages` the tiles' countdowns mean nothing, and ages are exact only after 25 more
    /// generations.
    pub async fn of_tiles(
        runtime: &Runtime,
        spec: &RuleSpec,
        generation: u64,
        positions: &[TilePos],
        ages: Ages,
        next_tile: impl FnMut(TilePos) -> Result<AgedTile>,
    ) -> Result<Self> {
        let state = WorldState { spec: spec.clone(), generation, ages };
        let mut universe =
            Self::on(Switch::of_tiles(runtime, &state, positions, next_tile).await?, state);
        universe.hold_to(Budget::Strict);
        Ok(universe)
    }

    /// Becomes the world that `copy` was taken of, under `runtime`. If that fails, it is unchanged.
    pub async fn restore(
        &mut self,
        runtime: &Runtime,
        spec: &RuleSpec,
        generation: u64,
        copy: &AgedCells,
    ) -> Result<()> {
        self.switch
            .restore(
                runtime,
                &WorldState { spec: spec.clone(), generation, ages: copy.ages() },
                copy,
            )
            .await?;
        self.spec = spec.clone();
        self.generation = generation;
        self.target = generation;
        self.unfinished = None;
        self.setback = None;
        self.revision = next_revision();
        self.age_debt = if copy.ages().is_on() { 0 } else { FRESH.into() };
        Ok(())
    }

    fn state(&self) -> WorldState {
        WorldState {
            spec: self.spec.clone(),
            generation: self.generation,
            ages: Ages::on_if(self.has_exact_ages()),
        }
    }

    /// Moves the world to another engine now, as checks do. It must be settled.
    pub async fn hand_over(&mut self, kind: EngineKind) -> Result<()> {
        self.switch.move_to(kind, Rect::PLANE, &self.state()).await
    }

    /// Goes on under another `runtime`, on an engine that this allows. The world must be settled. If it
    /// cannot move there, it stays as it was.
    pub async fn change_runtime(&mut self, runtime: &Runtime) -> Result<()> {
        self.revision = next_revision();
        self.switch.change_runtime(runtime, &self.state()).await
    }

    fn engine(&self) -> &dyn Engine {
        self.switch.engine()
    }

    /// The engine at work, to name it to the user.
    pub fn engine_kind(&self) -> EngineKind {
        if self.engine().separates_streams() {
            EngineKind::StreamLife
        } else {
            self.engine().kind()
        }
    }

    /// Whether jumps that are powers of two are the quickest just now, and a long one may cost no
    /// more.
    pub fn skips_time(&self) -> bool {
        self.engine().skips_time()
    }

    /// Whether a snapshot has the ages at no extra cost. If not, [`Self::replay_start`] is the way
    /// to keep them.
    pub fn stores_ages(&self) -> bool {
        self.tiles().is_some()
    }

    /// Whether [`Self::revert`] can take a change back.
    pub fn takes_patches(&self) -> bool {
        self.tiles().is_some()
    }

    pub fn hold_to(&mut self, budget: Budget) {
        self.switch.hold_to(budget);
    }

    /// Returns what the change replaced, if ages are kept and that is little. A refused change
    /// leaves the world as it was, unless it [is torn](Self::is_torn).
    pub async fn apply(&mut self, change: &Change) -> Result<Option<Patch>> {
        debug_assert!(self.is_settled());
        change.check_fit(&self.spec)?;
        self.revision = next_revision();
        let patch = match self.switch.change(change, &self.state()).await {
            Err(lost @ Error::DeviceLost(_)) => {
                self.recover(lost).await?;
                self.switch.change(change, &self.state()).await?
            }
            outcome => outcome?,
        };
        if let Change::Rule(spec) = change {
            self.spec = spec.clone();
        }
        Ok(patch)
    }

    /// Makes the world again on the CPU, from its backup. Without one, the loss is the outcome.
    async fn recover(&mut self, lost: Error) -> Result<()> {
        let Some(backup) = self.switch.backup() else { return Err(lost) };
        let runtime = self.runtime().clone().without_adapter();
        let rebuilt = Box::pin(backup.replay(&runtime, self.generation)).await?;
        self.switch = rebuilt.switch;
        self.age_debt = rebuilt.age_debt;
        self.unfinished = None;
        self.revision = next_revision();
        self.hold_to(Budget::Strict);
        Ok(())
    }

    /// Takes back the last change. The world must still [take patches](Self::takes_patches).
    pub async fn revert(&mut self, patch: Patch) -> Result<()> {
        self.revision = next_revision();
        self.switch.revert(patch).await
    }

    /// Whether a change failed half way, so that the world must be restored.
    pub fn is_torn(&self) -> bool {
        self.engine().is_torn()
    }

    pub fn runtime(&self) -> &Runtime {
        self.switch.runtime()
    }

    /// A number that changes whenever the cells may have, and that no other world ever has.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn spec(&self) -> &RuleSpec {
        &self.spec
    }

    pub fn bytes(&self) -> u64 {
        self.engine().bytes()
    }

    /// Whether no jump is under way. Only then may cells be edited.
    pub fn is_settled(&self) -> bool {
        self.generation == self.target
    }

    /// Whether cells can be read, which they cannot in the middle of some slices.
    pub fn is_readable(&self) -> bool {
        self.unfinished.is_none()
    }

    pub fn has_exact_ages(&self) -> bool {
        self.runtime().ages.is_on() && self.age_debt == 0
    }

    /// Sets where the jump ends; [`Self::work`] carries it out. The world must be settled.
    pub fn jump_to(&mut self, generation: u64) {
        debug_assert!(self.is_settled() && generation >= self.generation);
        self.target = generation;
        self.last_jump_length = self.jump_length;
        self.jump_length = generation - self.generation;
        self.leap_time = Duration::ZERO;
    }

    /// The time that the latest jump has taken, before its tail.
    pub fn leap_time(&self) -> Duration {
        self.leap_time
    }

    /// Whether some generations must still be tracked before the ages are exact.
    fn owes_ages(&self) -> bool {
        self.runtime().ages.is_on()
            && (self.age_debt > 0
                || self.unfinished.is_some_and(|(slice, _)| slice.ages == Ages::Off))
    }

    /// Ends the jump as soon as the cells and ages can be exact, and returns that generation. It
    /// may lie past the jump's own end, if the ages were already owed when the jump began.
    pub fn stop_soon(&mut self) -> u64 {
        let begun = self.unfinished.map_or(0, |(_, generations)| generations);
        let stop = self.generation.saturating_add(begun + if self.owes_ages() { TAIL } else { 0 });
        self.target = self.target.min(stop);
        stop
    }

    /// About the bytes that a snapshot of the whole world would take. That of a tree is not known
    /// until it is taken, and is seldom large.
    pub fn snapshot_bytes(&self, ages: Ages) -> u64 {
        let planes = self.spec.rule.planes() + if ages.is_on() { AGE_PLANES } else { 0 };
        self.tiles().map_or(1, |tiles| tiles.occupied_count(ages) * planes as u64 * PLANE_BYTES)
    }

    /// HashLife shows no progress until a leap ends, so a long jump is cut into eight or more. One that
    /// is about as long as the last is left whole, since a series of them shows progress by itself.
    fn longest_leap(&self) -> u64 {
        if self.jump_length / 2 <= self.last_jump_length {
            return u64::MAX;
        }
        (self.jump_length / 8).max(4 * TAIL)
    }

    /// Works on the jump for about `time`.
    pub async fn work(&mut self, time: Duration) -> Result<()> {
        self.work_with(time, Reports::Awaited).await
    }

    /// By how many generations the population and the bounds are behind the cells.
    pub fn lag(&self) -> u64 {
        self.engine().lag()
    }

    /// Waits until the population and the bounds are those of the present cells.
    pub async fn catch_up(&mut self) -> Result<()> {
        if self.lag() > 0 {
            // A distant view is drawn from the totals.
            self.revision = next_revision();
        }
        self.switch.engine_mut().catch_up().await
    }

    /// As [`Self::work`]. Only a jump that is short enough to be watched has late `reports`.
    pub async fn work_with(&mut self, time: Duration, reports: Reports) -> Result<()> {
        let deadline = clock::now() + time;
        while !self.is_settled() {
            if self.setback.is_some() && !self.stores_ages() {
                // Tiles keep room for the tail. A tree cannot know how much that is.
                self.hold_to(Budget::Replay);
            }
            let left = self.target - self.generation;
            // A slice that is partly done goes on as it began. Otherwise ages are left off until
            // only the tail remains.
            let (most, ages) = match self.unfinished {
                Some((slice, _)) => (slice.most, slice.ages),
                None if self.runtime().ages.is_on() && left > TAIL => (left - TAIL, Ages::Off),
                None => (left, self.runtime().ages),
            };
            // Even the last slice before the deadline gets enough time to do useful work.
            let time = deadline.saturating_duration_since(clock::now()).max(time / 4);
            let jump =
                Jump { length: self.jump_length, left, planned: None, ages: self.runtime().ages };
            let reports = if jump.is_watched() { reports } else { Reports::Awaited };
            let slice = Slice { generation: self.generation, most, ages, time, reports };
            let longest_leap = self.longest_leap();
            let started = clock::now();
            let progress = self
                .switch
                .advance(slice, jump, longest_leap, &self.state(), self.is_readable())
                .await;
            if ages == Ages::Off {
                self.leap_time += clock::since(started);
            }
            match progress {
                Ok(SliceResult::Advanced(generations)) => {
                    self.generation += generations;
                    self.revision = next_revision();
                    // Tracked generations pay off the debt. An untracked one spoils every age.
                    self.age_debt = if ages.is_on() {
                        self.age_debt.saturating_sub(generations)
                    } else {
                        FRESH.into()
                    };
                    self.unfinished = None;
                }
                Ok(SliceResult::Partial(generations)) => {
                    self.unfinished = Some((slice, generations))
                }
                Ok(SliceResult::Waiting) => yield_now().await,
                Err(lost @ Error::DeviceLost(_)) => self.recover(lost).await?,
                Err(error) => {
                    // Engines keep room for the tail, so that the world stops with exact colours.
                    let owes_tail =
                        self.runtime().ages.is_on() && ages == Ages::Off && self.age_debt > 0;
                    self.target = self.generation + if owes_tail { TAIL } else { 0 };
                    self.setback = Some(error);
                }
            }
            if clock::now() >= deadline {
                break;
            }
        }
        let settled = self.is_settled();
        if settled && self.setback.is_some() {
            self.hold_to(Budget::Strict);
        }
        // A setback is held back until the tail has been run.
        if settled && let Some(error) = self.setback.take() {
            return Err(error);
        }
        Ok(())
    }

    pub async fn snapshot(&self, region: Rect, ages: Ages) -> Result<AgedCells> {
        debug_assert!(self.is_readable());
        self.engine().snapshot(region, ages, self.runtime()).await
    }

    /// The engine, if its cells are in tiles. A save streams those, where a snapshot would need
    /// them all at once.
    pub fn tiles(&self) -> Option<&Tiled> {
        self.engine().tiles()
    }

    /// If the engine stores no ages, the earlier world from which replaying gives them.
    pub fn replay_start(&self) -> Option<ReplayStart> {
        self.has_exact_ages().then(|| self.engine().replay_start())?
    }

    pub async fn cells_in(&self, rect: Rect) -> Result<Cells> {
        Ok(self.snapshot(rect, Ages::Off).await?.cells)
    }

    /// A cheap upper bound on the cells that a copy of `rect` holds one by one. A tree holds none
    /// so.
    pub fn population_near(&self, rect: Rect) -> u64 {
        self.tiles().map_or(0, |tiles| tiles.population_near(rect))
    }

    pub async fn population_in(&self, rect: Rect) -> Result<u128> {
        self.engine().population_in(rect).await
    }

    /// The box round every cell.
    pub async fn bounds(&self) -> Result<Option<Rect>> {
        self.engine().bounds().await
    }

    /// How many cells a change to `spec` would drop.
    pub async fn dropped_cells(&self, spec: &RuleSpec) -> Result<u128> {
        self.engine().dropped_cells(spec).await
    }

    pub async fn sample(&self, raster: Raster) -> Result<Sampled> {
        self.sample_in(raster, Detail::Frame).await
    }

    /// A view of the world. `detail` says how much work a zoomed-out tree's ages are worth.
    pub async fn sample_in(&self, raster: Raster, detail: Detail) -> Result<Sampled> {
        let samples =
            self.engine().sample(raster, self.state().ages, detail, self.runtime()).await?;
        // Coarse samples are coloured by whether a block changes, so they need no exact ages.
        let is_coarse = raster.level >= self.engine().coarse_level();
        let colouring =
            if self.has_exact_ages() || is_coarse { Colouring::Ages } else { Colouring::Ageless };
        Ok(Sampled { samples, raster, spec: self.spec.clone(), revision: self.revision, colouring })
    }
}
