//! Holds the engine that a world is on, and hands the world to another when the [`Policy`] says so
//! or when the first runs out of room.

use std::time::Duration;

use web_time::Instant;

use super::ages::{AGE_PLANES, AgedCells, AgedTile, Ages, TAIL};
use super::change::Change;
use super::config::{Budget, EngineChoice, EngineConfig};
use super::hashlife::HashLife;
use super::interface::{Engine, EngineKind};
use super::policy::{Forecast, Jump, Policy, Rival};
use super::slice::{Slice, SliceResult};
use super::tiled::{Patch, Tiled};
use crate::error::{Error, Result};
use crate::life::{PLANE_BYTES, Rect, RuleSpec, TILE, TilePos};

/// A soup of more tiles than this goes straight to the GPU. HashLife would only lose its trial.
const LARGE_SOUP: u64 = 100;
/// A tree of more tiles than this is not flattened just to be opened or pasted.
const LARGE_TREE: u64 = 2048;
/// How long an engine on trial works between chances to be judged.
const TRIAL_SLICE: Duration = Duration::from_millis(6);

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
    config: EngineConfig,
    budget: Budget,
    policy: Policy,
    /// A number of tiles that the GPU could not hold.
    too_many_tiles: u128,
    /// The generation at which HashLife last ran out of room.
    tree_outgrown_at: Option<u64>,
}

/// Whether a world of about so many tiles starts on HashLife. That opens no adapter.
fn starts_as_tree(config: &EngineConfig, spec: &RuleSpec, tiles: u64) -> bool {
    let is_watched = config.gpu.is_some() && config.ages.is_on();
    match config.choice {
        EngineChoice::Hash => true,
        EngineChoice::Auto if !config.may_have_gpu() => HashLife::can_run(spec),
        EngineChoice::Auto => HashLife::can_run(spec) && !is_watched && tiles <= LARGE_SOUP,
        EngineChoice::Gpu | EngineChoice::Cpu => false,
    }
}

fn new_tree(
    config: &EngineConfig,
    budget: Budget,
    state: &WorldState,
    world: &AgedCells,
) -> Result<Box<dyn Engine>> {
    let mut tree = HashLife::new(config, &state.spec, budget)?;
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
    fn new(engine: Box<dyn Engine>, config: EngineConfig, budget: Budget) -> Self {
        Self {
            engine,
            config,
            budget,
            policy: Policy::default(),
            too_many_tiles: u128::MAX,
            tree_outgrown_at: None,
        }
    }

    pub fn empty(config: &EngineConfig, state: &WorldState) -> Result<Self> {
        let mut config = config.clone();
        let engine = if starts_as_tree(&config, &state.spec, 0) {
            new_tree(&config, Budget::Strict, state, &AgedCells::blank(Ages::On))?
        } else {
            config.open_gpu();
            Box::new(Tiled::new(&config, &state.spec, Budget::Strict)?)
        };
        Ok(Self::new(engine, config, Budget::Strict))
    }

    /// A world that was there before, made of the tiles at `positions`, which `next_tile` yields in
    /// order.
    pub async fn of_tiles(
        config: &EngineConfig,
        state: &WorldState,
        positions: &[TilePos],
        mut next_tile: impl FnMut(TilePos) -> Result<AgedTile>,
    ) -> Result<Self> {
        let mut config = config.clone();
        let tile_count = positions.len() as u64;
        if !starts_as_tree(&config, &state.spec, tile_count) {
            config.open_gpu();
        }
        // If there has turned out to be no adapter, the answer may now be different.
        let engine = if starts_as_tree(&config, &state.spec, tile_count) {
            let mut world = AgedCells::blank(state.ages);
            for &pos in positions {
                world.put_tile(pos, next_tile(pos)?, Rect::PLANE);
            }
            new_tree(&config, Budget::Replay, state, &world)?
        } else {
            let mut tiles = Tiled::new(&config, &state.spec, Budget::Replay)?;
            tiles.load(positions, next_tile).await?;
            Box::new(tiles)
        };
        Ok(Self::new(engine, config, Budget::Replay))
    }

    /// Becomes the world that `world` is a copy of, under `config`. If that fails, it is unchanged.
    pub async fn restore(
        &mut self,
        config: &EngineConfig,
        state: &WorldState,
        world: &AgedCells,
    ) -> Result<()> {
        let may_be_tree = config.choice == EngineChoice::Hash
            || config.choice == EngineChoice::Auto && HashLife::can_run(&state.spec);
        self.hold_to(Budget::Replay);
        if may_be_tree && self.engine.reload(&state.spec, state.generation, world)? {
            self.config = config.clone();
        } else if may_be_tree && world.cells.as_tree().is_some() {
            let engine = new_tree(config, Budget::Replay, state, world)?;
            *self = Self::new(engine, config.clone(), Budget::Replay);
        } else {
            config.afford_tiles(world.cells.tile_count(), Budget::Replay)?;
            *self = Self::of_tiles(config, state, &world.positions(), |pos| Ok(world.tile(pos)))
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

    pub fn config(&self) -> &EngineConfig {
        &self.config
    }

    pub fn hold_to(&mut self, budget: Budget) {
        self.budget = budget;
        self.engine.hold_to(budget, &self.config);
    }

    fn is_free_to_move(&self, spec: &RuleSpec) -> bool {
        self.config.choice == EngineChoice::Auto && HashLife::can_run(spec)
    }

    /// The other engines that `auto` may hand the world to.
    fn rivals(&self) -> Vec<Rival> {
        let forecast = match &self.config.gpu {
            Some(gpu) if gpu.is_software() => Forecast::SOFTWARE_ADAPTER,
            Some(_) => Forecast::HARDWARE_ADAPTER,
            None => Forecast::UNOPENED_ADAPTER,
        };
        let tree = Rival { kind: EngineKind::HashLife, forecast: None };
        let gpu = self
            .config
            .may_have_gpu()
            .then_some(Rival { kind: EngineKind::Gpu, forecast: Some(forecast) });
        gpu.into_iter().chain([tree]).filter(|rival| rival.kind != self.engine.kind()).collect()
    }

    /// Moves the cells of `region` to another engine. If that fails, the world stays where it was,
    /// whole.
    async fn move_to(&mut self, kind: EngineKind, region: Rect, state: &WorldState) -> Result<()> {
        match kind {
            EngineKind::HashLife => {
                let world = self.engine.snapshot(region, state.ages, &self.config).await?;
                self.engine = new_tree(&self.config, self.budget, state, &world)?;
                self.policy.begin_trial();
            }
            // The config decides which store the tiles get.
            EngineKind::Gpu | EngineKind::Reference => {
                self.config.open_gpu();
                self.engine =
                    Box::new(self.engine.to_tiles(region, &self.config, self.budget).await?);
                self.policy.begin_turn();
            }
        }
        Ok(())
    }

    /// Moves the world between tiles and a tree now, whichever is faster. Checks use this.
    pub async fn hand_over(&mut self, state: &WorldState) -> Result<()> {
        let other =
            if self.engine.tiles().is_some() { EngineKind::HashLife } else { EngineKind::Gpu };
        self.move_to(other, Rect::PLANE, state).await
    }

    /// Hands over if `kind` can take the world, and tells whether it did.
    async fn try_move_to(&mut self, kind: EngineKind, state: &WorldState) -> Result<bool> {
        let is_hopeless = match kind {
            EngineKind::HashLife => self.tree_outgrown_at == Some(state.generation),
            EngineKind::Gpu | EngineKind::Reference => {
                !self.has_room_for(self.engine.tile_count()) || self.config.open_gpu().is_none()
            }
        };
        if is_hopeless {
            return Ok(false);
        }
        match self.move_to(kind, Rect::PLANE, state).await {
            Ok(()) => return Ok(true),
            Err(lost @ Error::DeviceLost(_)) => return Err(lost),
            Err(_) => self.note_outgrown(kind, state),
        }
        Ok(false)
    }

    /// Hands over to the first rival that can take the world, and tells whether one did.
    async fn try_any_rival(&mut self, state: &WorldState) -> Result<bool> {
        for rival in self.rivals() {
            if self.try_move_to(rival.kind, state).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the GPU could hold so many tiles with a ring of empty ones round each.
    fn has_room_for(&self, tiles: u128) -> bool {
        let planes = if self.config.ages.is_on() { 2 + AGE_PLANES as u128 } else { 2 };
        let bytes = tiles.saturating_mul(2 * planes * u128::from(PLANE_BYTES));
        tiles < self.too_many_tiles / 2 && bytes <= self.config.budget.into()
    }

    /// Remembers that `kind`, which is not at work, had no room for the world.
    fn note_outgrown(&mut self, kind: EngineKind, state: &WorldState) {
        if kind == EngineKind::HashLife {
            self.tree_outgrown_at = Some(state.generation);
            self.policy.begin_turn();
        } else {
            self.too_many_tiles = self.engine.tile_count();
        }
    }

    /// The engine that timing says should work next, if that is another.
    fn faster_engine(&mut self, jump: Jump) -> Option<EngineKind> {
        if !self.engine.skips_time() {
            if !self.policy.is_turn_due() {
                return None;
            }
            return self.policy.judge_turn(
                self.engine.kind(),
                &self.rivals(),
                self.engine.workload(),
                jump,
            );
        }
        if !self.config.may_have_gpu() || !self.policy.is_trial_due(jump) {
            return None;
        }
        let started = Instant::now();
        let workload = self.engine.workload();
        let judging = started.elapsed();
        let fits = self.has_room_for(workload.tiles);
        if fits && self.policy.wants_adapter() {
            self.config.open_gpu();
        }
        self.policy.judge_trial(&self.rivals(), workload, jump, judging).filter(|_| fits)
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
        let may_move = self.is_free_to_move(&state.spec) && is_whole && !is_catching_up;
        if may_move && let Some(faster) = self.faster_engine(jump) {
            self.try_move_to(faster, state).await?;
        }
        if self.engine.skips_time() {
            // A leap shows nothing until it lands, so a jump takes eight or more.
            slice.most = slice.most.min((jump.length / 8).max(4 * TAIL));
            if may_move {
                slice.time = slice.time.min(TRIAL_SLICE);
            }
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
        let is_tree = self.engine.tiles().is_none();
        let suits_another = match change {
            Change::Rule(spec) if is_tree && !HashLife::can_run(spec) => {
                return self.move_to(EngineKind::Gpu, spec.grid.rect(), state).await;
            }
            Change::Stamp { cells, .. } if !is_tree => {
                cells.as_tree().is_some() && cells.tile_count() > LARGE_TREE
            }
            _ if is_tree => {
                let soup = soup_tiles(change);
                soup > LARGE_SOUP && u128::from(soup) > self.engine.tile_count()
            }
            _ => false,
        };
        if suits_another {
            self.try_any_rival(state).await?;
        }
        Ok(())
    }

    /// Makes a change, and returns what it replaced if the engine can tell cheaply.
    pub async fn change(&mut self, change: &Change, state: &WorldState) -> Result<Option<Patch>> {
        let may_move = self.is_free_to_move(&state.spec);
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
