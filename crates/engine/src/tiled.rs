//! An engine made of a tile store: changes, snapshots and totals, all in terms of whole tiles.
//!
//! An edit that fails half way leaves the world *torn*, and it must then be restored. A *ghost* is
//! the fading trace of a cell that has just died, which only a world with ages has.

use std::collections::BTreeMap;
use std::time::Duration;

use emberlife_base::error::Result;
use emberlife_base::executor::yield_now;
use emberlife_life::{Cells, Point, Rect, RuleSpec, TILE, Tile, TilePos, span};

use super::ages::{AgedCells, AgedTile, Ages};
use super::change::Change;
use super::cpu::CpuEngine;
use super::interface::{Engine, EngineKind, Pending, Workload, ready};
use super::reference::Reference;
use super::runtime::{Budget, Runtime};
use super::samples::{Detail, Raster, Samples};
use super::slice::{Slice, SliceResult, work_of};
use super::store::TileStore;

/// Tiles moved to or from a store at a time, trading staging memory for round trips.
const BATCH: usize = 256;

/// Tiles as they were before an edit.
pub type Patch = Vec<(TilePos, AgedTile)>;

pub struct Tiled {
    kind: EngineKind,
    store: Box<dyn TileStore>,
    runtime: Runtime,
    budget: Budget,
    spec: RuleSpec,
    /// Set while an edit is half done, and so for good if it fails there.
    torn: bool,
}

impl Tiled {
    pub fn new(
        kind: EngineKind,
        runtime: &Runtime,
        spec: &RuleSpec,
        budget: Budget,
    ) -> Result<Self> {
        spec.check()?;
        let allowance = runtime.allowance(budget);
        let store: Box<dyn TileStore> = match kind {
            EngineKind::Gpu => runtime.gpu.new_store(runtime, spec, budget)?,
            #[cfg(test)]
            EngineKind::Cpu if let Some(store) = crate::simulation::cpu_store(runtime, spec) => {
                store
            }
            EngineKind::Cpu => Box::new(CpuEngine::new(runtime, spec, budget)?),
            EngineKind::Reference => Box::new(Reference::new(spec, allowance)),
            EngineKind::HashLife | EngineKind::StreamLife => {
                unreachable!("HashLife keeps no tiles")
            }
        };
        Ok(Self { kind, store, runtime: runtime.clone(), budget, spec: spec.clone(), torn: false })
    }

    /// Fills an empty world with the tiles at `positions`, which `next_tile` yields in order.
    pub async fn load(
        &mut self,
        positions: &[TilePos],
        mut next_tile: impl FnMut(TilePos) -> Result<AgedTile>,
    ) -> Result<()> {
        self.store.reserve(positions).await?;
        for (index, batch) in positions.chunks(BATCH).enumerate() {
            Self::before_batch(&self.runtime, index, positions.len()).await?;
            let tiles: Result<Vec<_>> =
                batch.iter().map(|&pos| Ok((pos, next_tile(pos)?))).collect();
            self.store.write(&tiles?).await?;
        }
        Ok(())
    }

    /// Between two batches, a viewer gets a turn and the user may stop the work.
    async fn before_batch(runtime: &Runtime, batch: usize, tiles: usize) -> Result<()> {
        if batch == 0 {
            return Ok(());
        }
        yield_now().await;
        runtime.progress.report_edit((batch * BATCH) as u64, tiles as u64)
    }

    /// How many tiles hold cells, or with `ages` may hold a ghost too.
    pub fn occupied_count(&self, ages: Ages) -> u64 {
        self.store.tile_count(ages)
    }

    /// The tiles that hold cells, or with `ages` that may hold a ghost too, in no order.
    pub fn occupied(&self, ages: Ages) -> impl Iterator<Item = TilePos> + use<> {
        let totals = self.store.tile_totals().into_iter();
        // While the totals lag, any tile may have gained cells.
        let wants_all = ages.is_on() || self.store.lag() > 0;
        totals.filter(move |tile| wants_all || tile.population > 0).map(|tile| tile.pos)
    }

    /// The tiles that may hold something in `rect`, in reading order, at a cost that follows the
    /// smaller of the two.
    pub fn positions(&self, rect: Rect, ages: Ages) -> Vec<TilePos> {
        if rect.tile_count() <= BATCH as u64 {
            return rect.tiles().filter(|&pos| self.store.holds(pos)).collect();
        }
        let mut positions: Vec<_> =
            self.occupied(ages).filter(|pos| pos.rect().intersection(rect).is_some()).collect();
        positions.sort_unstable();
        positions
    }

    /// Hands over the given tiles a few at a time, so that a huge world needs little memory.
    pub async fn visit(
        &self,
        positions: &[TilePos],
        ages: Ages,
        mut visit: impl FnMut(TilePos, AgedTile) -> Result<()>,
    ) -> Result<()> {
        for (index, batch) in positions.chunks(BATCH).enumerate() {
            Self::before_batch(&self.runtime, index, positions.len()).await?;
            for (&pos, tile) in batch.iter().zip(self.store.read(batch, ages).await?) {
                visit(pos, tile)?;
            }
        }
        Ok(())
    }

    async fn copy(&self, region: Rect, ages: Ages) -> Result<AgedCells> {
        let mut copy = AgedCells::blank(ages);
        let keep = |pos, tile| {
            copy.put_tile(pos, tile, region);
            Ok(())
        };
        self.visit(&self.positions(region, ages), ages, keep).await?;
        Ok(copy)
    }

    /// The population of the tiles that touch `rect`, without reading them.
    pub fn population_near(&self, rect: Rect) -> u64 {
        let near = self
            .store
            .tile_totals()
            .into_iter()
            .filter(|tile| tile.pos.rect().intersection(rect).is_some());
        near.map(|tile| u64::from(tile.population)).sum()
    }

    /// The population of the tiles that lie wholly in `rect`, and the occupied tiles that its edge
    /// cuts.
    pub fn split_by(&self, rect: Rect) -> (u64, Vec<TilePos>) {
        let mut inside = 0;
        let mut cut = Vec::new();
        for tile in self.store.tile_totals().into_iter().filter(|tile| tile.population > 0) {
            if rect.encloses(tile.pos.rect()) {
                inside += u64::from(tile.population);
            } else if rect.intersection(tile.pos.rect()).is_some() {
                cut.push(tile.pos);
            }
        }
        (inside, cut)
    }

    async fn count_in(&self, rect: Rect) -> Result<u128> {
        let (mut population, cut) = self.split_by(rect);
        let count = |pos, mut tile: AgedTile| {
            tile.cells.crop(pos, rect);
            population += u64::from(tile.cells.population());
            Ok(())
        };
        self.visit(&cut, Ages::Off, count).await?;
        Ok(population.into())
    }

    /// The occupied tiles that decide the bounds, in reading order.
    pub fn outermost(&self) -> Vec<TilePos> {
        let occupied = self.store.tile_totals().into_iter().filter(|tile| tile.population > 0);
        let mut positions = Vec::from_iter(occupied.map(|tile| tile.pos));
        if let Some(outer) = positions.iter().map(|pos| pos.rect()).reduce(Rect::union) {
            // Only the tiles along the four sides of that box can hold an outermost cell.
            positions.retain(|pos| !outer.grown(-TILE).contains(pos.origin()));
        }
        positions.sort_unstable();
        positions
    }

    /// Starts to copy the cells of some tiles. The world may move on before they arrive.
    pub fn read_later(&self, positions: &[TilePos]) -> Pending<'static, Vec<AgedTile>> {
        self.store.read(positions, Ages::Off)
    }

    async fn find_bounds(&self) -> Result<Option<Rect>> {
        let positions = self.outermost();
        let mut bounds = None;
        let widen = |pos, tile: AgedTile| {
            bounds = bounds.into_iter().chain(tile.cells.bounds(pos)).reduce(Rect::union);
            Ok(())
        };
        self.visit(&positions, Ages::Off, widen).await?;
        Ok(bounds)
    }

    /// How many cells a change to `spec` would drop.
    async fn count_dropped(&self, spec: &RuleSpec) -> Result<u128> {
        // A tile can lose cells only if states change, or if it is not wholly on the new grid.
        let mut positions = self.positions(Rect::PLANE, Ages::Off);
        positions.retain(|pos| {
            !spec.rule.keeps_states_of(&self.spec.rule) || !spec.grid.rect().encloses(pos.rect())
        });
        let mut lost = 0;
        let count = |pos, mut tile: AgedTile| {
            // The loss is the population before the tile is fitted to `spec`, less that after.
            lost += u64::from(tile.cells.population());
            conform(spec, &self.spec, pos, &mut tile);
            lost -= u64::from(tile.cells.population());
            Ok(())
        };
        self.visit(&positions, Ages::Off, count).await?;
        Ok(lost.into())
    }

    /// Returns what the change replaced, if ages are kept and that is little.
    async fn apply(&mut self, change: &Change) -> Result<Option<Patch>> {
        match change {
            Change::Draw { points, state } => {
                let mut by_tile: BTreeMap<TilePos, Vec<Point>> = BTreeMap::new();
                points.iter().for_each(|&p| by_tile.entry(p.tile()).or_default().push(p));
                let draw = |pos, tile: &mut Tile| {
                    for (column, row) in by_tile[&pos].iter().map(|p| p.in_tile()) {
                        tile.paint(row, span(column, 1), *state);
                    }
                };
                self.rewrite(by_tile.keys().copied().collect(), draw).await
            }
            Change::Stamp { clear, cells } => self.stamp(*clear, cells).await,
            &Change::Soup { rect, soup } => {
                // A soup that cannot fit is refused before its tiles are even listed.
                let held = self.store.tile_totals().len() as u64;
                self.store.check_budget(rect.tile_count().saturating_sub(held))?;
                // A tile on the soup's edge keeps its cells outside `rect`.
                let fill = |pos: TilePos, tile: &mut Tile| match soup.tile(pos, rect) {
                    fill if rect.encloses(pos.rect()) => *tile = fill,
                    fill => (0..)
                        .zip(Tile::mask(pos, rect))
                        .for_each(|(row, mask)| tile.copy_row(row, mask, &fill)),
                };
                self.rewrite(rect.tiles().collect(), fill).await
            }
            Change::Rule(spec) => self.set_spec(spec).await.map(|()| None),
        }
    }

    /// Takes back the last change.
    async fn write_patch(&mut self, patch: Patch) -> Result<()> {
        // A tile that the change left empty may have been freed since, and needs room again.
        let freed: Vec<_> =
            patch.iter().map(|tile| tile.0).filter(|&pos| !self.store.holds(pos)).collect();
        self.torn = true;
        self.store.reserve(&freed).await?;
        self.store.write(&patch).await?;
        self.torn = false;
        Ok(())
    }

    /// Empties `clear`, then lays `cells` over what is there. Their dead cells change nothing.
    async fn stamp(&mut self, clear: Option<Rect>, cells: &Cells) -> Result<Option<Patch>> {
        self.runtime.afford_tiles(cells.tile_count(), self.budget)?;
        let mut positions = clear.map_or(Vec::new(), |rect| self.positions(rect, Ages::Off));
        positions.extend(cells.positions());
        positions.sort_unstable();
        positions.dedup();
        let stamp = |pos, tile: &mut Tile| {
            if let Some(rect) = clear {
                (0..).zip(Tile::mask(pos, rect)).for_each(|(row, mask)| tile.paint(row, mask, 0));
            }
            if let Some(stamp) = cells.tile(pos) {
                (0..TILE as usize).for_each(|row| tile.copy_row(row, stamp.occupied(row), &stamp));
            }
        };
        self.rewrite(positions, stamp).await
    }

    /// Applies `edit` to each of the tiles at `positions`, adding those that the store lacks. It
    /// returns the tiles as they were, if ages are kept and they are at most one batch.
    async fn rewrite(
        &mut self,
        positions: Vec<TilePos>,
        edit: impl Fn(TilePos, &mut Tile),
    ) -> Result<Option<Patch>> {
        let ages = self.runtime.ages;
        let keeps_old_tiles = ages.is_on() && (1..=BATCH).contains(&positions.len());
        let mut patch = keeps_old_tiles.then(Patch::new);
        let (held, new): (Vec<_>, Vec<_>) =
            positions.into_iter().partition(|&pos| self.store.holds(pos));
        self.store.reserve(&new).await?;
        let batches = held
            .chunks(BATCH)
            .map(|batch| (batch, true))
            .chain(new.chunks(BATCH).map(|batch| (batch, false)));
        for (index, (batch, is_held)) in batches.enumerate() {
            Self::before_batch(&self.runtime, index, held.len() + new.len()).await?;
            let old = if is_held {
                self.store.read(batch, ages).await?
            } else {
                vec![AgedTile::default(); batch.len()]
            };
            let mut tiles: Vec<_> = batch.iter().copied().zip(old).collect();
            if let Some(patch) = &mut patch {
                patch.extend_from_slice(&tiles);
            }
            for (pos, tile) in &mut tiles {
                if ages.is_on() {
                    let mut cells = tile.cells.clone();
                    edit(*pos, &mut cells);
                    tile.edit(cells);
                } else {
                    edit(*pos, &mut tile.cells);
                }
            }
            self.store.write(&tiles).await?;
            // From the first write to the last, a failure would leave the edit half made.
            self.torn = true;
        }
        self.torn = false;
        Ok(patch)
    }

    /// Changes the rule or the grid. A store can swap one table for another with as many states.
    /// Any other change copies the world into a new store, so a failure leaves it as it was.
    async fn set_spec(&mut self, spec: &RuleSpec) -> Result<()> {
        let are_tables = spec.rule.table().is_some() && self.spec.rule.table().is_some();
        let is_alike = are_tables && spec.rule.states() == self.spec.rule.states()
            || spec.rule == self.spec.rule;
        if spec.grid == self.spec.grid && is_alike {
            self.store.set_rule(&spec.rule);
            self.spec = spec.clone();
            return Ok(());
        }
        let positions = self.positions(spec.grid.rect(), self.runtime.ages);
        let mut next = Self::new(self.kind, &self.runtime, spec, self.budget)?;
        next.store.reserve(&positions).await?;
        for (index, batch) in positions.chunks(BATCH).enumerate() {
            Self::before_batch(&self.runtime, index, positions.len()).await?;
            let mut tiles: Vec<_> = batch
                .iter()
                .copied()
                .zip(self.store.read(batch, self.runtime.ages).await?)
                .collect();
            tiles.iter_mut().for_each(|(pos, tile)| conform(spec, &self.spec, *pos, tile));
            next.store.write(&tiles).await?;
        }
        *self = next;
        Ok(())
    }
}

impl Engine for Tiled {
    fn kind(&self) -> EngineKind {
        self.kind
    }

    fn advance(&mut self, slice: Slice) -> Pending<'_, SliceResult> {
        self.store.advance(slice)
    }

    fn lag(&self) -> u64 {
        self.store.lag()
    }

    fn catch_up(&mut self) -> Pending<'_, ()> {
        self.store.catch_up()
    }

    fn take_setup_time(&mut self) -> Duration {
        self.store.take_setup_time()
    }

    fn change<'a>(&'a mut self, change: &'a Change) -> Pending<'a, Option<Patch>> {
        Box::pin(self.apply(change))
    }

    fn snapshot<'a>(&'a self, region: Rect, ages: Ages, _: &'a Runtime) -> Pending<'a, AgedCells> {
        Box::pin(self.copy(region, ages))
    }

    fn sample<'a>(
        &'a self,
        raster: Raster,
        ages: Ages,
        _: Detail,
        _: &'a Runtime,
    ) -> Pending<'a, Samples> {
        if raster.level >= Raster::TILE_LEVEL {
            return ready(Ok(Samples::of_tile_totals(raster, &self.store.tile_totals())));
        }
        self.store.sample(raster, ages)
    }

    fn coarse_level(&self) -> u32 {
        Raster::TILE_LEVEL
    }

    fn population(&self) -> u128 {
        self.store.population().into()
    }

    fn population_in(&self, region: Rect) -> Pending<'_, u128> {
        Box::pin(self.count_in(region))
    }

    fn bounds(&self) -> Pending<'_, Option<Rect>> {
        Box::pin(self.find_bounds())
    }

    fn dropped_cells<'a>(&'a self, spec: &'a RuleSpec) -> Pending<'a, u128> {
        Box::pin(self.count_dropped(spec))
    }

    fn tile_count(&self) -> u128 {
        self.occupied_count(Ages::Off).into()
    }

    fn workload(&self) -> Workload {
        let busy_tiles =
            self.store.tile_totals().iter().filter(|tile| tile.changing).count() as u128;
        Workload {
            tiles: self.tile_count(),
            busy_tiles,
            unfinished: 0,
            rule_cost: work_of(&self.spec.rule),
            planes: self.spec.rule.planes(),
        }
    }

    fn bytes(&self) -> u64 {
        self.store.bytes()
    }

    fn hold_to(&mut self, budget: Budget, runtime: &Runtime) {
        self.budget = budget;
        self.store.allow(runtime.allowance(budget));
    }

    fn to_tiles<'a>(
        &'a self,
        kind: EngineKind,
        region: Rect,
        runtime: &'a Runtime,
        budget: Budget,
    ) -> Pending<'a, Tiled> {
        Box::pin(async move {
            let world = self.copy(region, runtime.ages).await?;
            let mut tiles = Self::new(kind, runtime, &self.spec, budget)?;
            tiles.load(&world.positions(), |pos| Ok(world.tile(pos))).await?;
            Ok(tiles)
        })
    }

    fn tiles(&self) -> Option<&Tiled> {
        Some(self)
    }

    fn revert(&mut self, patch: Patch) -> Pending<'_, ()> {
        Box::pin(self.write_patch(patch))
    }

    fn is_torn(&self) -> bool {
        self.torn
    }
}

/// Erases what has no place under `spec`, and gives the rest the states that they have there.
fn conform(spec: &RuleSpec, old: &RuleSpec, pos: TilePos, tile: &mut AgedTile) {
    tile.edit(tile.cells.restated(&spec.rule.inherited_from(&old.rule)));
    tile.cells.crop(pos, spec.grid.rect());
    tile.countdown.crop(pos, spec.grid.rect());
}
