//! A world that is a tree: its leaps, its memory, its edits and its copies.
//!
//! A *leap* advances the world by a power of two of generations. The *forest* stores the nodes, and
//! a *collection* frees those that are no longer needed and gives the rest new ids.
//!
//! A tree holds no ages. They come from a *replay*, which runs a region again on a tile engine,
//! from the oldest of the recent roots and through the edits that have been made since.
//!
//! A *mark* is one of those recent roots, with the edits that were made to it. A *slice* is one
//! short spell of work, of at most `most` generations.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use emberlife_base::error::{Error, Result};
use emberlife_life::tree::{Forest, NodeId, Root, Sums, TILE_LEVEL, Tree};
use emberlife_life::{Cells, PLANE_BYTES, Rect, RuleSpec};
use web_time::Instant;

use super::kernel::Kernel;
use super::leap::{Leaper, Limits};
use super::memo::Leap;
use super::recent::{RecentRoot, RecentRoots};
use super::sampling;
use super::scouting::{Scouting, UseStreams};
use crate::ages::{AgedCells, Ages, TAIL};
use crate::change::Change;
use crate::cpu::Vectors;
use crate::interface::{Engine, EngineKind, Pending, ReplayStart, Workload, ready};
use crate::runtime::{Budget, Runtime};
use crate::samples::{Detail, Raster, Samples};
use crate::slice::{EVEN_JUMP, Slice, SliceResult, work_of};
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

/// The first leap of a new engine is at most 2 to this power of generations.
const FIRST_POWER: u32 = EVEN_JUMP.ilog2();

/// The cache of populations is emptied once it has more than one entry for so many bytes of the
/// forest. That keeps it small beside the forest, at the cost of counting again.
const FOREST_BYTES_PER_POPULATION: u64 = 128;

/// The memory that is allowed for each tile which a picture runs again to get its ages.
const BYTES_PER_AGED_TILE: u64 = 32 * PLANE_BYTES;

/// A leap that has been begun and not finished.
#[derive(Clone, Copy)]
struct PausedLeap {
    leap: Leap,
    /// How often the forest has been collected in the course of it.
    collections: u32,
}

pub struct HashLife {
    pub(super) leaper: Leaper,
    pub(super) vectors: Vectors,
    pub(super) spec: RuleSpec,
    pub(super) generation: u64,
    pub(super) root: Root,
    /// The world before the last leap, at the level of `root`.
    pub(super) before_leap: Root,
    pub(super) recent: RecentRoots,
    pub(super) ages: Ages,
    /// The power of the longest leap to try. It grows by one with each that succeeds, so that a
    /// jump shows progress from its start, and shrinks when a leap does not fit.
    longest_power: u32,
    /// A leap starts only at a multiple of its length, counted from this generation.
    pub(super) leap_origin: u64,
    /// The forest's size in bytes at which it is next collected, if the budget allows that much.
    pub(super) collect_at: u64,
    paused: Option<PausedLeap>,
    pub(super) populations: Mutex<Sums>,
}

impl HashLife {
    /// The kernel for a world whose forest has so many planes, or why it cannot be run.
    pub(super) fn kernel(
        spec: &RuleSpec,
        planes: usize,
        budget: u64,
        vectors: Vectors,
    ) -> Result<Kernel> {
        let refusal = |cause: &str| {
            Error::invalid(format!(
                "HashLife, like StreamLife, {cause}; use --engine auto, or choose Automatic as the engine"
            ))
        };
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
                UseStreams::of(runtime.choice),
            ),
            spec: spec.clone(),
            generation: 0,
            root: Root::EMPTY,
            before_leap: Root::EMPTY,
            recent: RecentRoots::default(),
            ages: runtime.ages,
            longest_power: FIRST_POWER,
            leap_origin: 0,
            collect_at: FIRST_COLLECTION,
            paused: None,
            populations: Mutex::default(),
        })
    }

    /// Replaces the cells. What has been learnt of the rule is kept, which makes going back quick.
    pub fn load(&mut self, generation: u64, world: &AgedCells) -> Result<()> {
        let root = self.with_room(|engine| world.cells.add_to(&mut engine.leaper.forest))?;
        self.generation = generation;
        self.leap_origin = 0;
        self.recent = RecentRoots::default();
        // There has been no leap yet. Against an empty past, every cell counts as changed.
        let empty_past = Root { id: NodeId::EMPTY, ..root };
        self.replace_root(root, empty_past);
        // A tree holds no ages, so the loaded ones are kept beside it for replays to start from.
        if let Some(countdowns) = &world.countdowns
            && self.ages.is_on()
        {
            let present = self.recent.mark(generation, &self.spec, root);
            present.countdowns = Some(Arc::new(countdowns.clone()));
        }
        Ok(())
    }

    /// About how many tiles a replay of `region` would take. That is the most of what its first
    /// root, its edits and the present root each need.
    fn tile_count_in(&self, region: Rect) -> u128 {
        let forest = &self.leaper.forest;
        let tiles_of = |root: Root| -> u128 {
            if region == Rect::PLANE {
                return forest.tile_count(root);
            }
            Cells::from(Tree::copy_of(forest, root).cropped(region)).tile_count().into()
        };
        let at_first = self.recent.0.front().map_or(0, |oldest| tiles_of(oldest.root));
        let in_an_edit = self.recent.edits().map(|edit| edit.tile_count_in(region)).max();
        tiles_of(self.root).max(at_first).max(in_an_edit.unwrap_or(0).into())
    }

    /// About how many tiles would be awake on a tile engine, judged by those that the last leap
    /// changed. Before any leap, that is all of them.
    fn busy_tile_count(&self) -> u128 {
        let changed = self.leaper.forest.tiles_differing(
            [self.root.id, self.before_leap.id],
            self.root.level,
            &mut Sums::default(),
        );
        // A leap that changed nothing may have been a whole number of the pattern's periods. Any
        // tile could then be changing between the leap's ends, so all are taken to be busy.
        if changed == 0 { self.tile_count() } else { changed }
    }

    /// Whether a replay of `region` needs at most `most_tiles`: for its first root, for each of its
    /// edits, and for the present root.
    fn fits_in_tiles(&self, region: Rect, most_tiles: usize) -> bool {
        let oldest = self.recent.0.front().map(|mark| mark.root);
        let fits = |root| {
            let one_too_many = self.leaper.forest.squares(root, region, TILE_LEVEL).nth(most_tiles);
            one_too_many.is_none()
        };
        let edit_fits = |edit: &Change| edit.tile_count_in(region) <= most_tiles as u64;
        fits(self.root) && oldest.is_none_or(fits) && self.recent.edits().all(edit_fits)
    }

    /// Makes `root` the world and `before` its past, and gives up any paused leap.
    pub(super) fn replace_root(&mut self, root: Root, before: Root) {
        let forest = &mut self.leaper.forest;
        // The two are compared square by square, so they must have the same level.
        self.root = forest.widened(root, before.level);
        self.before_leap = forest.widened(before, root.level);
        self.paused = None;
        self.leaper.forget_progress();
        if self.populations().len() as u64
            > self.leaper.forest.bytes() / FOREST_BYTES_PER_POPULATION
        {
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
            let leap = self.longest_leap(from, slice);
            // The count of collections carries over only if the same leap is being taken up again.
            let collections = match self.paused {
                Some(paused) if paused.leap == leap => paused.collections,
                _ => 0,
            };
            let limits = Limits { deadline, bytes: self.collect_at.min(self.leaper.forest.room()) };
            let outcome = self.leaper.leap(start, leap, limits);
            self.paused = Some(PausedLeap { leap, collections });
            let error = match outcome {
                Some(root) => match self.check_limits(root) {
                    Ok(root) => {
                        return Ok(self.finish_leap(root, from, leap, slice.ages, collections));
                    }
                    Err(error) => error,
                },
                // Time has run out, and the next slice takes the leap up again.
                None if self.bytes() <= limits.bytes => return Ok(SliceResult::Waiting),
                // Memory has run out.
                None => {
                    self.paused = Some(PausedLeap { leap, collections: collections + 1 });
                    match self.make_room(None, collections) {
                        Ok(()) => continue,
                        Err(error) => error,
                    }
                }
            };
            // The leap does not fit, so one of half the length is tried, if there is one.
            self.paused = None;
            self.leaper.forget_progress();
            if leap.power == 0 {
                return Err(error);
            }
            self.longest_power = leap.power - 1;
        }
    }

    /// The longest leap that may start at generation `from` and stay within the slice.
    fn longest_leap(&self, from: u64, slice: Slice) -> Leap {
        // `from` may lie before the present, and the slice counts only from the present.
        let generations_left = slice.most.saturating_add(self.generation - from);
        // A leap starts at a multiple of its length, so that a periodic pattern is met in the same
        // phases.
        let aligned_power = from.wrapping_sub(self.leap_origin).trailing_zeros();
        Leap {
            power: self.longest_power.min(generations_left.ilog2()).min(aligned_power),
            is_odd: self.spec.rule.alternates() && from % 2 == 1,
        }
    }

    /// The generation and the root that the next leap sets out from, which are usually the present.
    ///
    /// A viewer jumps by 2^n generations, and runs the last [`TAIL`] of them apart, with ages. The
    /// other 2^n - `TAIL` would take a leap for every bit of that number. Going back to where the
    /// previous jump's tail began makes them 2^n again, which is one leap.
    fn starting_point(&mut self, slice: Slice) -> (u64, Root) {
        let is_long_jump = slice.ages == Ages::Off
            && slice.most >= 4 * TAIL
            && self.longest_power > TAIL.ilog2() + 1;
        // An alternating rule leaps only from even generations.
        let is_even = !self.spec.rule.alternates() || self.generation.is_multiple_of(2);
        if let Some(tail_start) = self.recent.0.front()
            && self.generation - tail_start.generation == TAIL
            && self.recent.edits().next().is_none()
            && is_long_jump
            && is_even
        {
            self.leap_origin = tail_start.generation;
            return (tail_start.generation, tail_start.root);
        }
        (self.generation, self.root)
    }

    /// Makes `root` the present. It is the result of a `leap` from generation `from`, during which
    /// the forest needed so many `collections`.
    fn finish_leap(
        &mut self,
        root: Root,
        from: u64,
        leap: Leap,
        ages: Ages,
        collections: u32,
    ) -> SliceResult {
        // A replay must start before this leap. With ages off, the older roots are of no use.
        if ages.is_on() {
            self.recent.mark(self.generation, &self.spec, self.root);
        } else {
            self.recent = RecentRoots::default();
        }
        // The leap may have set out from before the present, and that part is no advance.
        let advanced = from + (1 << leap.power) - self.generation;
        self.generation += advanced;
        self.recent.trim(self.generation);
        // The next leap may be twice as long, unless this one has already filled the whole budget.
        let has_filled_budget = collections > 0 && self.collect_at >= self.leaper.forest.room();
        if !has_filled_budget {
            self.longest_power = self.longest_power.max(leap.power + 1);
        }
        let before = self.leaper.forest.narrowed(self.root);
        self.replace_root(root, before);
        SliceResult::Advanced(advanced)
    }

    /// A copy of the cells in `region`, without ages.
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
                runtime.budget.clamp(VIEW_BUDGET, 4 * VIEW_BUDGET) / BYTES_PER_AGED_TILE
            }
        };
        let region = raster.cells().intersection(Rect::PLANE).unwrap_or(raster.cells());
        let wants_ages = ages.is_on() && !self.spec.rule.has_own_colours();
        let is_affordable = || self.fits_in_tiles(region, most_tiles as usize);
        // True ages need the view to be run again on tiles. A view of single cells always gets
        // them. A zoomed-out one that would take too many tiles is drawn from the tree alone.
        if wants_ages && (raster.level == 0 || is_affordable()) {
            return Box::pin(async move {
                self.aged_view(region, runtime).await?.sample(raster, ages, detail, runtime).await
            });
        }
        let populations = &mut self.populations();
        let samples = sampling::sample(
            &self.leaper.forest,
            [self.root, self.before_leap],
            raster,
            populations,
        );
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
        // These are the generations of the paused leap, if there is one.
        let unfinished = self.paused.map_or(0, |paused| 1 << paused.leap.power);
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
        let streams = UseStreams::of(runtime.choice);
        if streams != self.leaper.scouting.choice() {
            self.leaper.scouting = Scouting::new(streams);
        }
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

    fn separates_streams(&self) -> bool {
        self.leaper.separates_streams()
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
        // Remembered results hold only under the same rule. Cells that come as tiles are left to
        // the caller, who may choose a tile engine for them.
        let suits =
            *spec == self.spec && (world.cells.as_tree().is_some() || world.cells.is_empty());
        if suits {
            self.load(generation, world)?;
        }
        Ok(suits)
    }
}
