//! A world that is a tree: its leaps, its memory, its edits and its copies.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use emberlife_base::error::{Error, Result};
use emberlife_life::tree::{Forest, Keep, NodeId, Root, Sums, TILE_LEVEL, Tree};
use emberlife_life::{Blend, COORDINATE_LIMIT, Cells, PLANE_BYTES, Rect, RuleSpec};
use web_time::Instant;

use super::kernel::Kernel;
use super::leap::{Leaper, Limits, Results};
use super::memo::Leap;
use super::recent::{RecentRoot, RecentRoots};
use super::sampling;
use crate::ages::{AgedCells, Ages, TAIL};
use crate::change::Change;
use crate::cpu::Vectors;
use crate::interface::{Engine, EngineKind, Pending, ReplayStart, Workload, ready};
use crate::runtime::{Budget, Runtime};
use crate::samples::{Detail, Raster, Samples};
use crate::slice::{EVEN_JUMP, Slice, SliceResult, check_room, work_of};
use crate::tiled::{Patch, Tiled};

/// A forest is first collected at this size, however large the budget. A collection takes about a
/// quarter of a second for each GiB, and the results that it frees may have to be worked out again.
const FIRST_COLLECTION: u64 = 1 << 30;

/// A region of up to this many tiles is copied as tiles, and a larger one as a tree.
const SMALL_REGION: u64 = 64;

/// Zoomed out, a frame gets true ages only if at most this many tiles are in view.
const TILES_IN_A_FRAME: u64 = 512;

/// The least memory for the tiles that give a view its ages. They are not part of the world.
const VIEW_BUDGET: u64 = 256 << 20;

pub struct HashLife {
    leaper: Leaper,
    vectors: Vectors,
    spec: RuleSpec,
    generation: u64,
    root: Root,
    /// The world before the last leap, at the level of `root`.
    before: Root,
    recent: RecentRoots,
    ages: Ages,
    /// The power of the longest leap to try. It grows by one with each that succeeds, so that a
    /// jump shows progress from its start, and shrinks when a leap does not fit.
    reach: u32,
    /// The generation that leaps are counted from.
    origin: u64,
    collect_at: u64,
    /// The leap that is paused, and how often the forest has been collected in the course of it.
    paused: Option<(Leap, u32)>,
    populations: Mutex<Sums>,
}

impl HashLife {
    /// The kernel for a world whose forest has so many planes, or why it cannot be run.
    fn kernel(spec: &RuleSpec, planes: usize, budget: u64, vectors: Vectors) -> Result<Kernel> {
        let refusal = |cause: &str| Error::invalid(format!("HashLife {cause}; use --engine auto"));
        if !spec.grid.is_plane() {
            return Err(refusal(&format!(
                "runs only on the unbounded plane, not on the {}",
                spec.grid.describe()
            )));
        }
        Kernel::new(&spec.rule, planes, budget, vectors)
            .ok_or_else(|| refusal("cannot run a long-range rule"))
    }

    pub fn can_run(spec: &RuleSpec) -> bool {
        spec.grid.is_plane() && spec.rule.long_range().is_none()
    }

    /// An empty world.
    pub fn new(runtime: &Runtime, spec: &RuleSpec, budget: Budget) -> Result<Self> {
        let kernel = Self::kernel(spec, spec.rule.planes(), runtime.budget, runtime.vectors)?;
        Ok(Self {
            vectors: runtime.vectors,
            leaper: Leaper::new(
                Forest::new(spec.rule.planes(), runtime.limit(budget)),
                kernel,
                runtime.threads.clone(),
            ),
            spec: spec.clone(),
            generation: 0,
            root: Root::EMPTY,
            before: Root::EMPTY,
            recent: RecentRoots::default(),
            ages: runtime.ages,
            reach: EVEN_JUMP.ilog2(),
            origin: 0,
            collect_at: FIRST_COLLECTION,
            paused: None,
            populations: Mutex::default(),
        })
    }

    /// Replaces the cells. What has been learnt of the rule is kept, which makes going back quick.
    pub fn load(&mut self, generation: u64, world: &AgedCells) -> Result<()> {
        let root = self.with_room(|engine| world.cells.add_to(&mut engine.leaper.forest))?;
        self.generation = generation;
        self.origin = 0;
        self.reach = EVEN_JUMP.ilog2();
        self.recent = RecentRoots::default();
        self.replace_root(root, Root { id: NodeId::EMPTY, ..root });
        if let Some(countdowns) = &world.countdowns
            && self.ages.is_on()
        {
            self.recent.mark(generation, &self.spec, root).countdowns =
                Some(Arc::new(countdowns.clone()));
        }
        Ok(())
    }

    /// About how many tiles the cells in `region` would take.
    fn tile_count_in(&self, region: Rect) -> u128 {
        let edits = self.recent.edits().map(|edit| edit.tile_count_in(region));
        let earlier = self.recent.0.front().map(|mark| mark.root);
        let of_root = |root| match region {
            Rect::PLANE => self.leaper.forest.tile_count(root),
            _ => Cells::from(Tree::copy_of(&self.leaper.forest, root).cropped(region))
                .tile_count()
                .into(),
        };
        earlier
            .into_iter()
            .chain([self.root])
            .map(of_root)
            .chain(edits.map(u128::from))
            .max()
            .unwrap_or(0)
    }

    /// About how many tiles the last leap changed. Before any leap, all of them.
    fn busy_tile_count(&self) -> u128 {
        match self.leaper.forest.tiles_differing(
            [self.root.id, self.before.id],
            self.root.level,
            &mut Sums::default(),
        ) {
            0 => self.tile_count(),
            busy => busy,
        }
    }

    /// Whether at most so many tiles would hold the cells in `region`.
    fn fits_in_tiles(&self, region: Rect, tiles: usize) -> bool {
        let first = self.recent.0.front().map(|mark| mark.root);
        let fits = |root| self.leaper.forest.squares(root, region, TILE_LEVEL).nth(tiles).is_none();
        let edit_fits = |edit: &Change| edit.tile_count_in(region) <= tiles as u64;
        fits(self.root) && first.is_none_or(fits) && self.recent.edits().all(edit_fits)
    }

    fn replace_root(&mut self, root: Root, before: Root) {
        let forest = &mut self.leaper.forest;
        self.root = forest.widened(root, before.level);
        self.before = forest.widened(before, root.level);
        self.paused = None;
        self.leaper.forget_progress();
        if self.populations().len() as u64 > self.leaper.forest.bytes() / 128 {
            self.populations = Mutex::default();
        }
    }

    fn populations(&self) -> MutexGuard<'_, Sums> {
        self.populations.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes one leap, or as much of it as there is time for.
    fn leap(&mut self, slice: Slice) -> Result<SliceResult> {
        let deadline = Instant::now() + slice.time;
        loop {
            let (from, start) = self.starting_point(slice);
            let most = slice.most.saturating_add(self.generation - from);
            // A leap starts at a multiple of its length, so that a periodic pattern is met in the
            // same phases.
            let power =
                self.reach.min(most.ilog2()).min(from.wrapping_sub(self.origin).trailing_zeros());
            let leap = Leap { power, is_odd: self.spec.rule.alternates() && from % 2 == 1 };
            let collections =
                self.paused.filter(|paused| paused.0 == leap).map_or(0, |paused| paused.1);
            let limits = Limits { deadline, bytes: self.collect_at.min(self.leaper.forest.room()) };
            let outcome = self.leaper.leap(start, leap, limits);
            self.paused = Some((leap, collections));
            let trouble = match outcome {
                Some(root) => match self.check_limits(root) {
                    Ok(root) => return Ok(self.land(root, from, leap, slice.ages, collections)),
                    Err(error) => error,
                },
                None if self.bytes() <= limits.bytes => return Ok(SliceResult::Waiting),
                None => {
                    self.paused = Some((leap, collections + 1));
                    match self.make_room(None, collections) {
                        Ok(()) => continue,
                        Err(error) => error,
                    }
                }
            };
            self.paused = None;
            self.leaper.forget_progress();
            self.reach = power.checked_sub(1).ok_or(trouble)?;
        }
    }

    /// Where a leap sets out from. A viewer's jumps are powers of two that each end in a tail.
    /// Setting out from the start of the last tail keeps them whole, where the present would need a
    /// leap for every bit.
    fn starting_point(&mut self, slice: Slice) -> (u64, Root) {
        let is_long =
            slice.ages == Ages::Off && slice.most >= 4 * TAIL && self.reach > TAIL.ilog2() + 1;
        let is_whole = |mark: &&RecentRoot| {
            self.generation - mark.generation == TAIL && self.recent.edits().next().is_none()
        };
        // An alternating rule leaps only from even generations.
        let is_even = !self.spec.rule.alternates() || self.generation.is_multiple_of(2);
        match self.recent.0.front().filter(is_whole) {
            Some(mark) if is_long && is_even => {
                self.origin = mark.generation;
                (mark.generation, mark.root)
            }
            _ => (self.generation, self.root),
        }
    }

    /// Refuses a world that has outgrown the plane or the budget.
    fn check_limits(&mut self, mut root: Root) -> Result<Root> {
        let Root { centre, level, .. } = root;
        let is_far_out = level >= 59 || centre.x.abs().max(centre.y.abs()) >= COORDINATE_LIMIT / 2;
        if is_far_out && !root.id.is_empty() {
            check_room(self.leaper.forest.bounds(root).unwrap_or(Rect::PLANE))?;
        }
        if self.bytes() > self.collect_at.min(self.leaper.forest.room()) {
            self.make_room(Some(&mut root), 0)?;
        }
        Ok(root)
    }

    fn land(
        &mut self,
        root: Root,
        from: u64,
        leap: Leap,
        ages: Ages,
        collections: u32,
    ) -> SliceResult {
        if ages.is_on() {
            self.recent.mark(self.generation, &self.spec, self.root);
        } else {
            self.recent = RecentRoots::default();
        }
        let advanced = from + (1 << leap.power) - self.generation;
        self.generation += advanced;
        self.recent.trim(self.generation);
        if collections == 0 || self.collect_at < self.leaper.forest.room() {
            self.reach = self.reach.max(leap.power + 1);
        }
        let before = self.leaper.forest.narrowed(self.root);
        self.replace_root(root, before);
        SliceResult::Advanced(advanced)
    }

    fn collect(&mut self, extra: Option<&mut Root>, results: Results) {
        let marks = self.recent.0.iter_mut().map(|mark| &mut mark.root);
        let roots =
            marks.chain([&mut self.root, &mut self.before]).chain(extra.map(|root| &mut *root));
        self.leaper.collect(roots.map(|root| &mut root.id), results);
        self.populations = Mutex::default();
    }

    /// Collects the forest. It fails if so little comes free that collecting would be all the work.
    fn make_room(&mut self, mut extra: Option<&mut Root>, earlier_collections: u32) -> Result<()> {
        let needed = self.bytes();
        let budget = self.leaper.forest.room();
        self.collect(extra.as_deref_mut(), Results::Keep);
        if self.collect_at < budget {
            if earlier_collections > 0 || self.bytes() > self.collect_at / 2 {
                self.collect_at = self.collect_at.saturating_mul(2);
            }
            return Ok(());
        }
        if self.bytes() > budget / 2 {
            self.collect(extra, Results::Shed);
        }
        if self.bytes() > budget - budget / 8 {
            Err(Error::over_budget(needed, budget))
        } else {
            Ok(())
        }
    }

    /// Makes a new root, trying again after a collection if there is no room for it.
    fn with_room(&mut self, make: impl Fn(&mut Self) -> Result<Root>) -> Result<Root> {
        if self.bytes() > self.collect_at {
            self.collect(None, Results::Keep);
        }
        make(self).or_else(|_| {
            self.leaper.forget_progress();
            self.collect(None, Results::Shed);
            make(self).inspect_err(|_| self.collect(None, Results::Shed))
        })
    }

    /// A refused change leaves the world as it was.
    fn apply(&mut self, change: &Change) -> Result<()> {
        let mut successor = None;
        if let Change::Rule(spec) = change {
            let planes = spec.rule.planes().max(self.leaper.forest.planes());
            successor = Some((
                spec.clone(),
                Self::kernel(spec, planes, self.leaper.forest.budget, self.vectors)?,
            ));
            self.add_planes(planes)?;
        }
        let root = self.with_room(|engine| engine.changed(change))?;
        if self.ages.is_on() {
            self.recent.mark(self.generation, &self.spec, self.root).edits.push(change.clone());
        }
        if let Some((spec, kernel)) = successor {
            self.spec = spec;
            self.origin = 0;
            self.leaper.set_kernel(kernel);
        }
        let before = if self.before.centre == root.centre {
            self.before
        } else {
            Root { id: NodeId::EMPTY, ..root }
        };
        self.replace_root(root, before);
        Ok(())
    }

    fn changed(&mut self, change: &Change) -> Result<Root> {
        let forest = &mut self.leaper.forest;
        let (under, over) = match change {
            Change::Draw { points, state: 0 } => {
                let erase =
                    |root, &cell| forest.cut(root, Rect::spanning(cell, cell), Keep::Outside);
                return Ok(points.iter().fold(self.root, erase));
            }
            Change::Draw { points, state } => (
                self.root,
                Cells::from_iter(points.iter().map(|&cell| (cell, *state))).add_to(forest)?,
            ),
            Change::Stamp { clear, cells } => (
                clear.map_or(self.root, |rect| forest.cut(self.root, rect, Keep::Outside)),
                cells.add_to(forest)?,
            ),
            &Change::Soup { rect, soup } => {
                if soup.density() > 0.0 {
                    forest.afford(rect.tile_count().saturating_mul(PLANE_BYTES))?;
                }
                let tiles = rect
                    .tiles()
                    .take_while(|_| soup.density() > 0.0)
                    .map(|pos| (pos, soup.tile(pos, rect)));
                (forest.cut(self.root, rect, Keep::Outside), forest.of_tiles(tiles)?)
            }
            Change::Rule(spec) => {
                return Ok(forest.restated(self.root, &spec.rule.inherited_from(&self.spec.rule)));
            }
        };
        forest.overlaid(under, over, Blend::Or)
    }

    /// Planes are never taken away, since the recent roots may still hold the old states.
    fn add_planes(&mut self, planes: usize) -> Result<()> {
        if planes > self.leaper.forest.planes() {
            let kernel = Self::kernel(&self.spec, planes, self.leaper.forest.budget, self.vectors)?;
            let mut forest = Forest::new(planes, self.leaper.forest.budget);
            for root in self
                .recent
                .0
                .iter_mut()
                .map(|mark| &mut mark.root)
                .chain([&mut self.root, &mut self.before])
            {
                *root = forest.copy_of(&self.leaper.forest, *root);
            }
            self.leaper = Leaper::new(forest, kernel, self.leaper.threads().clone());
            self.populations = Mutex::default();
        }
        Ok(())
    }

    /// How many cells a change to `spec` would drop.
    fn count_dropped(&self, spec: &RuleSpec) -> u128 {
        let mut forest: Forest = Forest::new(self.leaper.forest.planes(), u64::MAX);
        let root = forest.copy_of(&self.leaper.forest, self.root);
        let root = forest.cut(root, spec.grid.rect(), Keep::Inside);
        let root = forest.restated(root, &spec.rule.inherited_from(&self.spec.rule));
        self.population() - forest.population(root.id, &mut Sums::default())
    }

    fn cells_in(&self, region: Rect) -> Cells {
        if region.tile_count() <= SMALL_REGION {
            return self.leaper.forest.flatten(self.root, region).into();
        }
        Tree::copy_of(&self.leaper.forest, self.root).cropped(region).into()
    }

    /// A tile engine whose cells and ages in `region` are this world's.
    async fn replayed(
        &self,
        kind: EngineKind,
        region: Rect,
        runtime: &Runtime,
        budget: Budget,
    ) -> Result<Tiled> {
        let present = RecentRoot {
            generation: self.generation,
            spec: self.spec.clone(),
            root: self.root,
            countdowns: None,
            edits: Vec::new(),
        };
        let new_engine = |spec: &RuleSpec| Tiled::new(kind, runtime, spec, budget);
        self.recent.replay(&self.leaper.forest, &present, region, new_engine).await
    }

    /// The cells of `region` on the CPU engine, only to read their ages. On a GPU, every frame
    /// would make a new atlas and wait for it.
    async fn aged_view(&self, region: Rect, runtime: &Runtime) -> Result<Tiled> {
        let runtime = Runtime { budget: runtime.budget.max(VIEW_BUDGET), ..runtime.clone() };
        self.replayed(EngineKind::Cpu, region, &runtime, Budget::Replay).await
    }
}

impl Engine for HashLife {
    fn kind(&self) -> EngineKind {
        EngineKind::HashLife
    }

    fn advance(&mut self, slice: Slice) -> Pending<'_, SliceResult> {
        ready(self.leap(slice))
    }

    fn change<'a>(&'a mut self, change: &'a Change) -> Pending<'a, Option<Patch>> {
        ready(self.apply(change).map(|()| None))
    }

    fn snapshot<'a>(
        &'a self,
        region: Rect,
        ages: Ages,
        runtime: &'a Runtime,
    ) -> Pending<'a, AgedCells> {
        if !ages.is_on() {
            return ready(Ok(AgedCells { cells: self.cells_in(region), countdowns: None }));
        }
        Box::pin(async move {
            self.aged_view(region, runtime).await?.snapshot(region, ages, runtime).await
        })
    }

    fn sample<'a>(
        &'a self,
        raster: Raster,
        ages: Ages,
        detail: Detail,
        runtime: &'a Runtime,
    ) -> Pending<'a, Samples> {
        let most_tiles = match detail {
            Detail::Frame => TILES_IN_A_FRAME,
            Detail::Picture => {
                runtime.budget.clamp(VIEW_BUDGET, 4 * VIEW_BUDGET) / (32 * PLANE_BYTES)
            }
        };
        let region = raster.cells().intersection(Rect::PLANE).unwrap_or(raster.cells());
        let wants_ages = ages.is_on() && !self.spec.rule.has_own_colours();
        let is_affordable = || self.fits_in_tiles(region, most_tiles as usize);
        if wants_ages && (raster.level == 0 || is_affordable()) {
            return Box::pin(async move {
                self.aged_view(region, runtime).await?.sample(raster, ages, detail, runtime).await
            });
        }
        let populations = &mut self.populations();
        let samples =
            sampling::sample(&self.leaper.forest, [self.root, self.before], raster, populations);
        ready(Ok(Samples::Cpu(samples)))
    }

    fn coarse_level(&self) -> u32 {
        1
    }

    fn population(&self) -> u128 {
        self.leaper.forest.population(self.root.id, &mut self.populations())
    }

    fn population_in(&self, region: Rect) -> Pending<'_, u128> {
        ready(Ok(self.leaper.forest.population_in(self.root, region, &mut self.populations())))
    }

    fn bounds(&self) -> Pending<'_, Option<Rect>> {
        ready(Ok(self.leaper.forest.bounds(self.root)))
    }

    fn dropped_cells<'a>(&'a self, spec: &'a RuleSpec) -> Pending<'a, u128> {
        ready(Ok(self.count_dropped(spec)))
    }

    fn tile_count(&self) -> u128 {
        self.leaper.forest.tile_count(self.root)
    }

    fn workload(&self) -> Workload {
        let tiles = self.tile_count();
        let unfinished = self.paused.map_or(0, |(leap, _)| 1 << leap.power);
        Workload {
            tiles,
            busy_tiles: self.busy_tile_count().min(tiles),
            unfinished,
            rule_cost: work_of(&self.spec.rule),
            planes: self.spec.rule.planes(),
        }
    }

    fn bytes(&self) -> u64 {
        self.leaper.forest.bytes()
    }

    fn hold_to(&mut self, budget: Budget, runtime: &Runtime) {
        self.leaper.forest.budget = runtime.limit(budget);
    }

    fn to_tiles<'a>(
        &'a self,
        kind: EngineKind,
        region: Rect,
        runtime: &'a Runtime,
        budget: Budget,
    ) -> Pending<'a, Tiled> {
        Box::pin(async move {
            runtime
                .afford_tiles(self.tile_count_in(region).try_into().unwrap_or(u64::MAX), budget)?;
            self.replayed(kind, region, runtime, budget).await
        })
    }

    fn skips_time(&self) -> bool {
        true
    }

    fn replay_start(&self) -> Option<ReplayStart> {
        let first = self.recent.0.front()?;
        let cells = Tree::copy_of(&self.leaper.forest, first.root).into();
        let world = AgedCells { cells, countdowns: first.countdowns.as_deref().cloned() };
        Some(ReplayStart {
            world,
            generation: first.generation,
            changes: self.recent.edits().count(),
        })
    }

    fn reload(&mut self, spec: &RuleSpec, generation: u64, world: &AgedCells) -> Result<bool> {
        let suits =
            *spec == self.spec && (world.cells.as_tree().is_some() || world.cells.is_empty());
        if suits {
            self.load(generation, world)?;
        }
        Ok(suits)
    }
}
