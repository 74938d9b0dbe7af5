//! Holds the engine that a world is on, and hands the world to another when the [`Policy`] says so
//! or when the first runs out of room.
//!
//! A *tree* is a world on HashLife, and the other engines keep *tiles*. The *rivals* are the
//! engines that could take the world. A *card* is a real GPU, as opposed to a software adapter.
//!
//! A *jump* is one request to advance, and is done in short *slices*. A *backup* is the copy from
//! which a world is rebuilt if its GPU is lost.

use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_life::{Cells, PLANE_BYTES, Rect, RuleSpec, TILE, TilePos};
use rustc_hash::FxHashMap;

use super::ages::{AGE_PLANES, AgedCells, AgedTile, Ages};
use super::backup::Backup;
use super::change::Change;
use super::clock;
use super::hashlife::HashLife;
use super::interface::{Engine, EngineKind, Workload};
use super::policy::{Forecast, Jump, Launch, Policy, Rival};
use super::runtime::{Budget, EngineChoice, Runtime};
use super::slice::{Slice, SliceResult, work_of};
use super::tiled::{Patch, Tiled};

/// A soup of more tiles than this goes straight to a tile engine. HashLife would only lose its
/// trial.
const LARGE_SOUP: u64 = 100;
/// A tree of more tiles than this is not flattened just to be opened or pasted.
const LARGE_TREE: u64 = 2048;

/// What an engine must be told of a world, besides its cells.
#[derive(Clone)]
pub struct WorldState {
    pub spec: RuleSpec,
    pub generation: u64,
    /// `On` if the ages are exact.
    pub ages: Ages,
}

pub struct Switch {
    engine: Box<dyn Engine>,
    runtime: Runtime,
    budget: Budget,
    policy: Policy,
    /// For each tile engine that has run out of room, the number of tiles that it could not hold.
    too_many_tiles: FxHashMap<EngineKind, u128>,
    /// The generation at which HashLife last ran out of room.
    tree_outgrown_at: Option<u64>,
    /// The generations that are left of the run that the runtime has planned.
    planned: Option<u64>,
    /// Whether a real GPU has been asked for, and was not yet ready when it was last looked at.
    awaits_card: bool,
    backup: Option<Backup>,
}

/// The engine that a world of about so many tiles starts on.
fn first_engine(runtime: &Runtime, spec: &RuleSpec, tiles: u64) -> EngineKind {
    let suits_tree = HashLife::can_run(spec) && !runtime.is_watched() && tiles <= LARGE_SOUP;
    match runtime.choice {
        EngineChoice::Hash | EngineChoice::Stream => EngineKind::HashLife,
        EngineChoice::Auto if suits_tree => EngineKind::HashLife,
        _ => runtime.first_tile_engine(),
    }
}

/// A HashLife engine that holds `world`.
fn new_tree(
    runtime: &Runtime,
    budget: Budget,
    state: &WorldState,
    world: &AgedCells,
) -> Result<Box<dyn Engine>> {
    let mut tree = HashLife::new(runtime, &state.spec, budget)?;
    tree.load(state.generation, world)?;
    Ok(Box::new(tree))
}

/// How many tiles a change fills with cells so dense that they are unlikely to repeat.
fn soup_tiles(change: &Change) -> u64 {
    match change {
        Change::Soup { rect, soup } if soup.density() > 0.05 && soup.density() < 0.95 => {
            rect.tile_count()
        }
        Change::Stamp { cells, .. } if cells.as_tree().is_none() => {
            let is_dense =
                cells.population() > u128::from(cells.tile_count()) * (TILE * TILE) as u128 / 8;
            if is_dense { cells.tile_count() } else { 0 }
        }
        _ => 0,
    }
}

/// Whether the budget or the device has run out, so that another engine might yet succeed.
fn lacks_room<T>(outcome: &Result<T>) -> bool {
    matches!(outcome, Err(Error::MemoryBudget { .. } | Error::Unavailable(_)))
}

impl Switch {
    fn new(engine: Box<dyn Engine>, runtime: &Runtime, budget: Budget) -> Self {
        Self {
            engine,
            runtime: runtime.clone(),
            budget,
            policy: Policy::default(),
            too_many_tiles: FxHashMap::default(),
            tree_outgrown_at: None,
            planned: runtime.planned,
            awaits_card: false,
            backup: None,
        }
    }

    pub fn empty(runtime: &Runtime, state: &WorldState) -> Result<Self> {
        let engine = match first_engine(runtime, &state.spec, 0) {
            EngineKind::HashLife => {
                new_tree(runtime, Budget::Strict, state, &AgedCells::blank(Ages::On))?
            }
            kind => Box::new(Tiled::new(kind, runtime, &state.spec, Budget::Strict)?),
        };
        Ok(Self::new(engine, runtime, Budget::Strict))
    }

    /// A world that was there before, made of the tiles at `positions`, which `next_tile` yields in
    /// order.
    pub async fn of_tiles(
        runtime: &Runtime,
        state: &WorldState,
        positions: &[TilePos],
        mut next_tile: impl FnMut(TilePos) -> Result<AgedTile>,
    ) -> Result<Self> {
        let engine = match first_engine(runtime, &state.spec, positions.len() as u64) {
            EngineKind::HashLife => {
                let mut world = AgedCells::blank(state.ages);
                for &pos in positions {
                    world.put_tile(pos, next_tile(pos)?, Rect::PLANE);
                }
                new_tree(runtime, Budget::Replay, state, &world)?
            }
            kind => {
                let mut tiles = Tiled::new(kind, runtime, &state.spec, Budget::Replay)?;
                tiles.load(positions, next_tile).await?;
                Box::new(tiles)
            }
        };
        Ok(Self::new(engine, runtime, Budget::Replay))
    }

    /// Becomes the world that `world` is a copy of, under `runtime`. If that fails, it is
    /// unchanged.
    pub async fn restore(
        &mut self,
        runtime: &Runtime,
        state: &WorldState,
        world: &AgedCells,
    ) -> Result<()> {
        let may_be_tree = runtime.choice.is_tree()
            || runtime.choice == EngineChoice::Auto && HashLife::can_run(&state.spec);
        self.hold_to(Budget::Replay);
        // Reloading comes first, because it keeps the results that HashLife has remembered.
        if may_be_tree && self.engine.reload(&state.spec, state.generation, world)? {
            self.runtime = runtime.clone();
        } else if may_be_tree && world.cells.as_tree().is_some() {
            let engine = new_tree(runtime, Budget::Replay, state, world)?;
            *self = Self::new(engine, runtime, Budget::Replay);
        } else {
            runtime.afford_tiles(world.cells.tile_count(), Budget::Replay)?;
            *self = Self::of_tiles(runtime, state, &world.positions(), |pos| Ok(world.tile(pos)))
                .await?;
        }
        Ok(())
    }

    /// Goes on under another `runtime`, and first moves the world if that does not allow its engine. If
    /// the move fails, nothing has changed.
    pub async fn change_runtime(&mut self, runtime: &Runtime, state: &WorldState) -> Result<()> {
        let old_runtime = std::mem::replace(&mut self.runtime, runtime.clone());
        let kind = match runtime.choice {
            EngineChoice::Auto if self.engine.kind() != EngineKind::Reference => self.engine.kind(),
            _ => first_engine(runtime, &state.spec, u64::MAX),
        };
        if kind != self.engine.kind()
            && let Err(error) = self.move_to(kind, Rect::PLANE, state).await
        {
            self.runtime = old_runtime;
            return Err(error);
        }
        self.planned = runtime.planned;
        self.hold_to(Budget::Strict);
        Ok(())
    }

    pub fn engine(&self) -> &dyn Engine {
        &*self.engine
    }

    pub fn engine_mut(&mut self) -> &mut dyn Engine {
        &mut *self.engine
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    pub fn hold_to(&mut self, budget: Budget) {
        self.budget = budget;
        self.engine.hold_to(budget, &self.runtime);
    }

    pub fn backup(&self) -> Option<&Backup> {
        self.backup.as_ref()
    }

    /// Whether a world on the GPU must outlive its device without any help from a viewer.
    fn backs_up_gpu(&self) -> bool {
        let has_screen = self.runtime.gpu.facts().is_some_and(|device| device.has_screen);
        self.runtime.choice == EngineChoice::Auto && !has_screen
    }

    /// Copies a world that is on the GPU, if it has no backup or only an old one.
    async fn renew_backup(&mut self, state: &WorldState) -> Result<()> {
        if self.engine.kind() != EngineKind::Gpu || !self.backs_up_gpu() {
            return Ok(());
        }
        let tile_planes = self.engine.tile_count() * state.spec.rule.planes() as u128;
        if self.backup.as_ref().is_none_or(|backup| backup.is_stale(tile_planes)) {
            let world = self.engine.snapshot(Rect::PLANE, state.ages, &self.runtime).await?;
            self.backup = Some(Backup::new(state, world));
        }
        Ok(())
    }

    /// Takes back the last change.
    pub async fn revert(&mut self, patch: Patch) -> Result<()> {
        self.backup = None;
        self.engine.revert(patch).await
    }

    fn cpu_forecast(&self) -> Forecast {
        Forecast::of_cpu(self.runtime.vectors.relative_time(), self.runtime.threads.count())
    }

    /// How fast the GPU is expected to be, or `None` if none may be given a world under `spec`.
    fn gpu_forecast(&self, spec: &RuleSpec) -> Option<Forecast> {
        let Runtime { gpu, ages, .. } = &self.runtime;
        let device = gpu.facts()?;
        if device.is_software {
            return Some(Forecast::SOFTWARE_ADAPTER.with_latency(device.latency));
        }
        // A card that has a screen is tested by the viewer that draws with it. Any other card is
        // prepared once it has passed a self-test for this kind of world.
        let is_ready = device.has_screen || gpu.is_prepared(spec, *ages);
        if is_ready { Some(Forecast::CARD.with_latency(device.latency)) } else { None }
    }

    /// The engines that `auto` chooses among for a world under `spec`, the one at work included.
    fn rivals(&self, spec: &RuleSpec) -> Vec<Rival> {
        let mut rivals = vec![Rival { kind: EngineKind::Cpu, forecast: Some(self.cpu_forecast()) }];
        let on_gpu = self.gpu_forecast(spec);
        if on_gpu.is_some() || self.engine.kind() == EngineKind::Gpu {
            // A GPU that is at work needs some forecast, or the policy would put it on trial.
            rivals.push(Rival { kind: EngineKind::Gpu, forecast: on_gpu.or(Some(Forecast::CARD)) });
        }
        if HashLife::can_run(spec) {
            rivals.push(Rival { kind: EngineKind::HashLife, forecast: None });
        }
        rivals
    }

    /// Moves the cells of `region` to another engine. If that fails, the world stays where it was,
    /// whole.
    pub async fn move_to(
        &mut self,
        kind: EngineKind,
        region: Rect,
        state: &WorldState,
    ) -> Result<()> {
        self.engine.catch_up().await?;
        if kind == EngineKind::HashLife {
            let world = self.engine.snapshot(region, state.ages, &self.runtime).await?;
            self.engine = new_tree(&self.runtime, self.budget, state, &world)?;
            self.backup = None;
            self.policy.begin_trial();
        } else if kind == EngineKind::Gpu && self.backs_up_gpu() {
            // The copy that is loaded serves as the first backup.
            self.runtime.afford_tiles(self.engine.tile_count() as u64, self.budget)?;
            let world = self.engine.snapshot(region, state.ages, &self.runtime).await?;
            let mut tiles = Tiled::new(kind, &self.runtime, &state.spec, self.budget)?;
            tiles.load(&world.positions(), |pos| Ok(world.tile(pos))).await?;
            self.engine = Box::new(tiles);
            self.backup = Some(Backup::new(state, world));
            self.policy.begin_turn();
        } else {
            let tiles = self.engine.to_tiles(kind, region, &self.runtime, self.budget).await?;
            self.engine = Box::new(tiles);
            self.backup = None;
            self.policy.begin_turn();
        }
        Ok(())
    }

    /// Hands over if `kind` can take the world, and tells whether it did.
    async fn try_move_to(&mut self, kind: EngineKind, state: &WorldState) -> Result<bool> {
        if kind == self.engine.kind() || !self.may_fit(kind, self.engine.tile_count(), state) {
            return Ok(false);
        }
        match self.move_to(kind, Rect::PLANE, state).await {
            Ok(()) => return Ok(true),
            // The world is whole where it was, and a lost device is no longer a rival.
            Err(Error::DeviceLost(_)) if kind == EngineKind::Gpu && self.backs_up_gpu() => {}
            Err(error @ (Error::DeviceLost(_) | Error::Interrupted)) => return Err(error),
            Err(_) => self.note_outgrown(kind, state),
        }
        Ok(false)
    }

    /// Hands over to the first engine that can take the world, and tells whether one did.
    async fn try_any_rival(&mut self, state: &WorldState) -> Result<bool> {
        if HashLife::can_run(&state.spec) && self.try_move_to(EngineKind::HashLife, state).await? {
            return Ok(true);
        }
        if self.try_move_to(EngineKind::Cpu, state).await? {
            return Ok(true);
        }
        // Tiles take a fifth less room on any adapter, so one is now worth opening.
        let has_gpu = self.runtime.gpu.open().is_ok();
        Ok(has_gpu && self.try_move_to(EngineKind::Gpu, state).await?)
    }

    /// Whether `kind` may have room for a world of so many tiles.
    fn may_fit(&self, kind: EngineKind, tiles: u128, state: &WorldState) -> bool {
        if kind == EngineKind::HashLife {
            // A tree's size cannot be foretold, so it is ruled out only where it has just failed.
            return self.tree_outgrown_at != Some(state.generation);
        }
        // This estimate allows two planes for a tile's old and new cells, and more for its ages. It
        // is then doubled for the empty tiles that are kept round the live ones.
        let planes = if self.runtime.ages.is_on() { 2 + AGE_PLANES as u128 } else { 2 };
        let bytes = tiles.saturating_mul(2 * planes * u128::from(PLANE_BYTES));
        // An engine that has run out of room is not tried again until the world has halved.
        let has_failed = self.too_many_tiles.get(&kind).is_some_and(|many| tiles >= many / 2);
        !has_failed && bytes <= self.runtime.budget.into()
    }

    /// Remembers that `kind`, which is not at work, had no room for the world.
    fn note_outgrown(&mut self, kind: EngineKind, state: &WorldState) {
        if kind == EngineKind::HashLife {
            self.tree_outgrown_at = Some(state.generation);
            self.policy.begin_turn();
        } else {
            self.too_many_tiles.insert(kind, self.engine.tile_count());
        }
    }

    /// Has a real GPU made ready, unless some adapter is, and waits for it for at most `patience`.
    fn ask_for_card(&mut self, spec: &RuleSpec, patience: Duration) {
        if self.gpu_forecast(spec).is_none() {
            self.runtime.gpu.prepare(spec, self.runtime.ages, patience);
            self.awaits_card = true;
        }
    }

    /// The engine that a soup of so many tiles should be loaded on.
    fn engine_for_soup(&mut self, tiles: u64, spec: &RuleSpec) -> EngineKind {
        let workload = Workload {
            tiles: tiles.into(),
            busy_tiles: tiles.into(),
            unfinished: 0,
            rule_cost: work_of(&spec.rule),
            planes: spec.rule.planes(),
        };
        let launch = Launch::new(self.cpu_forecast(), workload, self.planned);
        if self.planned.is_some()
            && let Some(patience) = launch.patience()
        {
            self.ask_for_card(spec, patience);
        }
        let is_card = self.runtime.gpu.facts().is_some_and(|device| !device.is_software);
        if is_card && self.gpu_forecast(spec).is_some() && launch.suits_card() {
            return EngineKind::Gpu;
        }
        self.runtime.first_tile_engine()
    }

    /// The engine that timing says should work next, if that is another.
    fn better_engine(&mut self, jump: Jump, state: &WorldState) -> Option<EngineKind> {
        let working = self.engine.kind();
        // Only HashLife skips time. It has no forecast, so the policy calls its work a trial.
        let is_on_trial = self.engine.skips_time();
        // A card that has become ready is a new rival, and is considered without delay.
        if self.awaits_card && self.gpu_forecast(&state.spec).is_some() {
            self.awaits_card = false;
            self.policy.end_turn();
        }
        let may_be_watched = self.runtime.is_watched() && working != EngineKind::Gpu;
        if !self.policy.is_due(is_on_trial, may_be_watched && jump.is_watched()) {
            return None;
        }
        let started = clock::now();
        let workload = self.engine.workload();
        self.policy.rest_after(clock::since(started));
        if self.policy.wants_card(is_on_trial, workload, jump) {
            self.ask_for_card(&state.spec, Duration::ZERO);
        }
        let mut rivals = self.rivals(&state.spec);
        rivals.retain(|it| it.kind == working || self.may_fit(it.kind, workload.tiles, state));
        self.policy.judge(working, &rivals, workload, jump)
    }

    /// Does one slice of a jump, first moving the world if another engine should be faster. If the
    /// engine runs out of room and another takes over, the result is `Waiting`.
    ///
    /// `is_whole` is false while an engine has a slice partly done, and the world cannot move then.
    pub async fn advance(
        &mut self,
        mut slice: Slice,
        jump: Jump,
        longest_leap: u64,
        state: &WorldState,
        is_whole: bool,
    ) -> Result<SliceResult> {
        // The end of a jump tracks ages to make them exact again. A move would lose that progress.
        let is_catching_up = slice.ages.is_on() && !state.ages.is_on();
        let may_move = self.runtime.choice == EngineChoice::Auto && is_whole && !is_catching_up;
        let jump = Jump { planned: self.planned, ..jump };
        if may_move && let Some(better) = self.better_engine(jump, state) {
            self.try_move_to(better, state).await?;
        }
        if may_move {
            self.renew_backup(state).await?;
        }
        if self.engine.skips_time() {
            slice.most = slice.most.min(longest_leap);
        }
        if may_move {
            slice.time = slice.time.min(self.policy.until_due(self.engine.skips_time()));
        }

        let started = clock::now();
        let result = self.engine.advance(slice).await;
        let time = clock::since(started).saturating_sub(self.engine.take_setup_time());
        match result {
            Ok(SliceResult::Advanced(generations)) => self.record(time, generations),
            Ok(_) => self.record(time, 0),
            Err(_) => {}
        }

        let working = self.engine.kind();
        if may_move && lacks_room(&result) && self.try_any_rival(state).await? {
            self.note_outgrown(working, state);
            return Ok(SliceResult::Waiting);
        }
        result
    }

    fn record(&mut self, time: Duration, generations: u64) {
        self.policy.record(time, generations);
        // A world that goes on past its plan has none.
        self.planned = self.planned.and_then(|planned| planned.checked_sub(generations));
        if let Some(backup) = &mut self.backup {
            backup.note_work(time);
        }
    }

    /// Moves the world beforehand, if a change would suit another engine far better.
    async fn prepare_for(&mut self, change: &Change, state: &WorldState) -> Result<()> {
        let is_tree = self.engine.kind() == EngineKind::HashLife;
        let may_become_tree = !is_tree && HashLife::can_run(&state.spec);
        let is_large_tree =
            |cells: &Cells| cells.as_tree().is_some() && cells.tile_count() > LARGE_TREE;
        let tile_engine = self.runtime.first_tile_engine();
        let soup = soup_tiles(change);
        match change {
            Change::Rule(spec) if is_tree && !HashLife::can_run(spec) => {
                self.move_to(tile_engine, spec.grid.rect(), state).await?;
            }
            Change::Stamp { cells, .. } if may_become_tree && is_large_tree(cells) => {
                self.try_move_to(EngineKind::HashLife, state).await?;
            }
            _ if soup > LARGE_SOUP && u128::from(soup) > self.engine.tile_count() => {
                let kind = self.engine_for_soup(soup, &state.spec);
                // A world that is already in tiles moves only to reach the GPU.
                if is_tree || kind == EngineKind::Gpu {
                    self.try_move_to(kind, state).await?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Makes a change, and returns what it replaced if the engine can tell cheaply.
    pub async fn change(&mut self, change: &Change, state: &WorldState) -> Result<Option<Patch>> {
        self.engine.catch_up().await?;
        let may_move = self.runtime.choice == EngineChoice::Auto;
        if may_move {
            self.prepare_for(change, state).await?;
        }
        self.tree_outgrown_at = None;
        self.renew_backup(state).await?;
        let mut outcome = self.engine.change(change).await;
        // A torn world has half of the change in it, so the change cannot be made again.
        let may_retry = may_move && !self.engine.is_torn() && !matches!(change, Change::Rule(_));
        if may_retry && lacks_room(&outcome) && self.try_any_rival(state).await? {
            outcome = self.engine.change(change).await;
        }
        if outcome.is_ok()
            && let Some(backup) = &mut self.backup
        {
            backup.note_edit(state.generation, change);
        }
        outcome
    }
}
