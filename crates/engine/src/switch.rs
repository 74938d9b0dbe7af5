//! Holds the engine that a world is on, and hands the world to another when the [`Policy`] says so
//! or when the first runs out of room.

use emberlife_base::error::{Error, Result};
use emberlife_life::{Cells, PLANE_BYTES, Rect, RuleSpec, TILE, TilePos};
use rustc_hash::FxHashMap;
use web_time::Instant;

use super::ages::{AGE_PLANES, AgedCells, AgedTile, Ages, TAIL};
use super::change::Change;
use super::hashlife::HashLife;
use super::interface::{Engine, EngineKind};
use super::policy::{Forecast, Jump, Policy, Rival};
use super::runtime::{Budget, EngineChoice, Runtime};
use super::slice::{Slice, SliceResult};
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
}

/// The engine that a world of about so many tiles starts on.
fn first_engine(runtime: &Runtime, spec: &RuleSpec, tiles: u64) -> EngineKind {
    let suits_tree = HashLife::can_run(spec) && !runtime.is_watched() && tiles <= LARGE_SOUP;
    match runtime.choice {
        EngineChoice::Hash => EngineKind::HashLife,
        EngineChoice::Auto if suits_tree => EngineKind::HashLife,
        _ => runtime.first_tile_engine(),
    }
}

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
        let may_be_tree = runtime.choice == EngineChoice::Hash
            || runtime.choice == EngineChoice::Auto && HashLife::can_run(&state.spec);
        self.hold_to(Budget::Replay);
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

    /// The engines that `auto` chooses among for a world under `spec`, the one at work included.
    fn rivals(&self, spec: &RuleSpec) -> Vec<Rival> {
        let Runtime { gpu, threads, vectors, .. } = &self.runtime;
        let on_cpu = Forecast::of_cpu(vectors.relative_time(), threads.count());
        let mut rivals = vec![Rival { kind: EngineKind::Cpu, forecast: Some(on_cpu) }];
        if let Some(device) = gpu.facts() {
            let usual =
                if device.is_software { Forecast::SOFTWARE_ADAPTER } else { Forecast::CARD };
            let on_gpu = usual.with_latency(device.latency);
            rivals.push(Rival { kind: EngineKind::Gpu, forecast: Some(on_gpu) });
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
            self.policy.begin_trial();
        } else {
            let tiles = self.engine.to_tiles(kind, region, &self.runtime, self.budget).await?;
            self.engine = Box::new(tiles);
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
            return self.tree_outgrown_at != Some(state.generation);
        }
        // The margin may double the tiles.
        let planes = if self.runtime.ages.is_on() { 2 + AGE_PLANES as u128 } else { 2 };
        let bytes = tiles.saturating_mul(2 * planes * u128::from(PLANE_BYTES));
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

    /// The engine that timing says should work next, if that is another.
    fn better_engine(&mut self, jump: Jump, state: &WorldState) -> Option<EngineKind> {
        let working = self.engine.kind();
        let is_on_trial = self.engine.skips_time();
        if self.policy.wants_card() {
            self.runtime.gpu.look_for_card();
        }
        let may_be_watched = self.runtime.is_watched() && working != EngineKind::Gpu;
        if !self.policy.is_due(is_on_trial, may_be_watched && jump.is_watched()) {
            return None;
        }
        let started = Instant::now();
        let workload = self.engine.workload();
        self.policy.rest_after(started.elapsed());
        let mut rivals = self.rivals(&state.spec);
        rivals.retain(|it| it.kind == working || self.may_fit(it.kind, workload.tiles, state));
        self.policy.judge(working, &rivals, workload, jump)
    }

    /// Does one slice. `is_whole` is false in the middle of a slice that an engine has begun.
    pub async fn advance(
        &mut self,
        mut slice: Slice,
        jump: Jump,
        state: &WorldState,
        is_whole: bool,
    ) -> Result<SliceResult> {
        // Ages that are being caught up cannot be carried over.
        let is_catching_up = slice.ages.is_on() && !state.ages.is_on();
        let may_move = self.runtime.choice == EngineChoice::Auto && is_whole && !is_catching_up;
        if may_move && let Some(better) = self.better_engine(jump, state) {
            self.try_move_to(better, state).await?;
        }
        if self.engine.skips_time() {
            // A leap shows nothing until it lands, so a jump takes eight or more.
            slice.most = slice.most.min((jump.length / 8).max(4 * TAIL));
        }
        if may_move {
            slice.time = slice.time.min(self.policy.until_due(self.engine.skips_time()));
        }

        let started = Instant::now();
        let result = self.engine.advance(slice).await;
        match result {
            Ok(SliceResult::Advanced(generations)) => {
                self.policy.record(started.elapsed(), generations)
            }
            Ok(_) => self.policy.record(started.elapsed(), 0),
            Err(_) => {}
        }

        let working = self.engine.kind();
        if may_move && lacks_room(&result) && self.try_any_rival(state).await? {
            self.note_outgrown(working, state);
            return Ok(SliceResult::Waiting);
        }
        result
    }

    /// Moves the world beforehand, if a change would suit another engine far better.
    async fn prepare_for(&mut self, change: &Change, state: &WorldState) -> Result<()> {
        let is_tree = self.engine.kind() == EngineKind::HashLife;
        let may_become_tree = !is_tree && HashLife::can_run(&state.spec);
        let is_large_tree =
            |cells: &Cells| cells.as_tree().is_some() && cells.tile_count() > LARGE_TREE;
        let tile_engine = self.runtime.first_tile_engine();
        match change {
            Change::Rule(spec) if is_tree && !HashLife::can_run(spec) => {
                self.move_to(tile_engine, spec.grid.rect(), state).await?;
            }
            Change::Stamp { cells, .. } if may_become_tree && is_large_tree(cells) => {
                self.try_move_to(EngineKind::HashLife, state).await?;
            }
            _ if is_tree => {
                let soup = soup_tiles(change);
                if soup > LARGE_SOUP && u128::from(soup) > self.engine.tile_count() {
                    self.try_move_to(tile_engine, state).await?;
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
        let outcome = self.engine.change(change).await;
        let may_retry = may_move && !self.engine.is_torn() && !matches!(change, Change::Rule(_));
        if may_retry && lacks_room(&outcome) && self.try_any_rival(state).await? {
            return self.engine.change(change).await;
        }
        outcome
    }
}
