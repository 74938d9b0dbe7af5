//! The CPU engine as the rest of the program sees it: a store of tiles that can be advanced.
//!
//! A *slice* is a short spell of work, made of *passes*. Each pass advances the awake tiles by up
//! to 16 generations, with one *job* for each tile. Its *stride* is its length and its phase under
//! an alternating rule. The *roster* lists the tiles for the next pass, and the *margin* is the
//! empty tiles that are kept round live cells for them to grow into.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use emberlife_base::error::Result;
use emberlife_base::threads::Threads;
use emberlife_life::{Cells, Edges, Grid, Rule, RuleSpec, TilePos};
use web_time::Instant;

use super::job::{Job, Kernel, Outcome, Pass};
use super::strands::Strands;
use super::tiles::Tiles;
use super::vectors::Vectors;
use super::waking::{Cause, Roster, changed_box};
use crate::ages::{AgedTile, Ages, FRESH, TAIL};
use crate::interface::{Pending, ready};
use crate::runtime::{Budget, Runtime};
use crate::samples::{Raster, Samples, TileTotal};
use crate::slice::{HEADLESS_SLICE, Reports, Slice, SliceResult};
use crate::store::{Allowance, TileStore};
use crate::tiling::{Passes, Rhythm, Slot, Stride, Summary};

/// A pass is shared between threads if it is as much work as this many generations of a tile of
/// Life, which take about 60 microseconds.
const WORTH_SHARING: f64 = 256.0;

/// A pass that has begun, and may take several slices.
struct OpenPass {
    length: u64,
    jobs: Vec<Job>,
}

pub struct CpuEngine {
    tiles: Tiles,
    spec: RuleSpec,
    kernel: Arc<Kernel>,
    threads: Threads,
    vectors: Vectors,
    may_sleep: bool,
    /// The last pass's stride, or `None` if no tile may sleep in the next.
    stride: Option<Stride>,
    /// Whether the last pass tracked ages, so that ghosts are still exact.
    last_ages: Ages,
    rhythm: Rhythm,
    /// The tiles that may have changed in the last pass, or whose ages may not have settled.
    restless: Vec<Slot>,
    roster: Roster,
    open_pass: Option<OpenPass>,
    /// Planes that have been replaced, kept for the next pass to write to.
    spares: Vec<Vec<Strands>>,
}

impl CpuEngine {
    pub fn new(runtime: &Runtime, spec: &RuleSpec, budget: Budget) -> Result<Self> {
        let mut grid = spec.grid;
        if spec.rule.long_range().is_some() {
            // A long range joins a torus's edges itself, so its tiles have dead ones.
            // A side of 0 is unbounded.
            grid = Grid::new(grid.width().unwrap_or(0), grid.height().unwrap_or(0), Edges::Dead)?;
        }
        Ok(Self {
            tiles: Tiles::new(grid, spec.rule.planes(), runtime.ages, runtime.allowance(budget)),
            spec: spec.clone(),
            kernel: Arc::new(Kernel::new(spec)),
            threads: runtime.threads.clone(),
            vectors: runtime.vectors,
            may_sleep: runtime.may_sleep,
            stride: None,
            last_ages: runtime.ages,
            rhythm: Rhythm::default(),
            restless: Vec::new(),
            roster: Roster::default(),
            open_pass: None,
            spares: Vec::new(),
        })
    }

    /// Replaces a tile, and makes room for it if need be.
    pub fn put_tile(&mut self, pos: TilePos, tile: &AgedTile) -> Result<()> {
        if !self.holds(pos) {
            self.tiles.add(&[pos])?;
        }
        self.tiles.write(pos, tile);
        Ok(())
    }

    pub fn cells(&self) -> Cells {
        let mut cells = Cells::default();
        for (_, pos, _) in self.tiles.map.tiles().filter(|(.., summary)| summary.population > 0) {
            cells.put_tile(pos, self.tiles.read(pos, Ages::Off).cells);
        }
        cells
    }

    /// Advances through some generations without ages.
    pub fn run(&mut self, mut generations: Range<u64>) -> Result<()> {
        while !generations.is_empty() {
            let Range { start, end } = generations;
            let slice = Slice {
                reports: Reports::Awaited,
                generation: start,
                most: end - start,
                ages: Ages::Off,
                time: HEADLESS_SLICE,
            };
            if let SliceResult::Advanced(done) = self.run_slice(slice)? {
                generations.start += done;
            }
        }
        Ok(())
    }

    /// The threads for a pass of `length` over so many tiles.
    fn threads_for(&self, tiles: usize, length: u64) -> Threads {
        let work = tiles as f64 * length as f64 * self.kernel.cost();
        if work >= WORTH_SHARING { self.threads.clone() } else { Threads::ONE }
    }

    /// Makes as many passes as the slice has time for, or part of one.
    fn run_slice(&mut self, slice: Slice) -> Result<SliceResult> {
        let passes = match &self.open_pass {
            Some(pass) => Passes { length: pass.length, count: 1 },
            None => self.plan(slice),
        };
        let threads = self.threads_for(self.restless.len(), passes.length);
        threads.enter(|| self.run_passes(slice, passes))
    }

    /// Chooses the length and number of the slice's passes. It first lists in `restless` the tiles
    /// that have just changed, or whose ages are wanted and have not settled.
    fn plan(&mut self, slice: Slice) -> Passes {
        let is_restless =
            |summary: &Summary| summary.changes != 0 || slice.ages.is_on() && summary.undrained > 0;
        let tiles = self.tiles.map.tiles().filter(|(_, _, summary)| is_restless(summary));
        self.restless.clear();
        self.restless.extend(tiles.map(|(slot, ..)| slot));
        let longest = match *self.kernel {
            // A long-range rule reads beyond the halo, so it makes one generation in each pass.
            Kernel::Count(_) => 1,
            _ => self.tiles.map.topology.longest_pass(&self.spec.rule),
        };
        self.rhythm.plan(slice, longest, self.may_sleep, self.stride, &self.tiles.map)
    }

    /// Makes up to `passes.count` passes of `passes.length` generations each, while the slice has
    /// time. If time runs out inside the first, that pass is kept open and the result is `Partial`.
    fn run_passes(&mut self, slice: Slice, passes: Passes) -> Result<SliceResult> {
        let Passes { length, count } = passes;
        let mut started = Instant::now();
        let deadline = started + slice.time;
        let mut done = 0;
        let mut tiles_run = 0;
        while done < count {
            let generation = slice.generation + done * length;
            let mut pass = match self.open_pass.take() {
                Some(pass) => pass,
                None => match self.begin_pass(generation, length, slice.ages) {
                    Ok(pass) => pass,
                    Err(error) if done == 0 => return Err(error),
                    // The next slice meets the same error, once these passes have been counted.
                    Err(_) => break,
                },
            };
            let next_stride = Stride::of(&self.spec.rule, generation + length, length);
            // Tiles sleep on only if the next pass has the same length and phase as this one.
            let stays_asleep = self.stride == Some(next_stride) || self.population() == 0;
            if pass.jobs.is_empty() && stays_asleep {
                // Every tile is asleep, so any number of passes would leave the cells as they are.
                done = count;
                break;
            }

            // Only a slice's first pass may be left unfinished.
            let cutoff = if done == 0 { Some(deadline) } else { None };
            self.run_jobs(&mut pass, generation, slice.ages, cutoff);
            if pass.jobs.iter().any(|job| job.outcome.is_none()) {
                self.open_pass = Some(pass);
                return Ok(SliceResult::Partial(length));
            }
            tiles_run += pass.jobs.len() as u64;
            self.end_pass(pass, slice.ages);
            done += 1;

            let now = Instant::now();
            let has_time_for_another = now + (now - started) < deadline;
            if !has_time_for_another {
                break;
            }
            started = now;
        }
        self.rhythm.record(length, tiles_run, self.tiles.map.awake());
        Ok(SliceResult::Advanced(done * length))
    }

    /// Makes room for a pass, and lists its jobs. If that fails, the cells are as they were.
    fn begin_pass(&mut self, generation: u64, length: u64, ages: Ages) -> Result<OpenPass> {
        let stride = Stride::of(&self.spec.rule, generation, length);
        let wakes_all = self.stride != Some(stride) || !self.may_sleep;
        // Ghosts are the fading traces of dead cells. Tiles that hold some are kept if the last
        // pass tracked ages too, since the world stops there if this pass finds no room.
        let ghosts = Ages::on_if(ages.is_on() || self.last_ages.is_on());
        if self.tiles.map.wants_sweep() {
            self.tiles.sweep(ghosts);
        }
        if let Kernel::Count(_) = *self.kernel {
            self.wake_under_long_range(wakes_all, ghosts)?;
        } else {
            // This pass may skip ages that the world normally keeps. There must then be room to run
            // `TAIL` more generations, which make the ages exact again.
            let spare = if self.tiles.ages.is_on() && !ages.is_on() { TAIL } else { 0 };
            self.tiles.make_margin(length, spare, ghosts)?;
            if wakes_all {
                self.roster.wake(&self.tiles, self.tiles.map.tiles().map(|(slot, ..)| slot));
            } else {
                self.roster.wake_neighbours(&self.tiles, &self.restless);
            }
        }
        if ages.is_on() {
            self.roster.add_ageing(&self.tiles, &self.restless);
        }
        self.stride = Some(stride);

        let job = |(slot, cause)| {
            let cells = self.spares.pop().unwrap_or_default();
            Job { slot, cause, cells, countdowns: Vec::new(), outcome: None }
        };
        let jobs = self.roster.take().map(job).collect();
        self.spares.clear();
        Ok(OpenPass { length, jobs })
    }

    /// Lists for the next pass every tile within the rule's range of a change. With `wakes_all`,
    /// any tile that has cells counts as changed. If tiles must be freed to make room, `ages` says
    /// whether to keep those that hold only the traces of dead cells.
    fn wake_under_long_range(&mut self, wakes_all: bool, ages: Ages) -> Result<()> {
        let map = &self.tiles.map;
        let boxes = if wakes_all {
            let is_stirring = |summary: Summary| summary.population > 0 || summary.changes != 0;
            map.tiles().filter(|tile| is_stirring(tile.2)).map(|(_, pos, _)| pos.rect()).collect()
        } else {
            let summary = |slot: Slot| map.statuses()[slot.index()];
            let changed = self.restless.iter().filter(|&&slot| summary(slot).changes != 0);
            changed.filter_map(|&slot| changed_box(map.position(slot), summary(slot))).collect()
        };
        let reach = self.spec.rule.range();
        self.roster.wake_within_reach(&mut self.tiles, self.spec.grid, reach, boxes, ages)
    }

    /// Does the jobs that are left, or with a `cutoff` those that there is time for and at least
    /// one.
    fn run_jobs(
        &mut self,
        open: &mut OpenPass,
        generation: u64,
        ages: Ages,
        cutoff: Option<Instant>,
    ) {
        if ages.is_on() {
            self.swap_countdowns(&mut open.jobs);
        }
        let pass = Pass {
            tiles: &self.tiles,
            kernel: &self.kernel,
            vectors: self.vectors,
            may_sleep: self.may_sleep,
            last_state: self.spec.rule.states() - 1,
            first_generation: generation,
            length: open.length,
            ages,
        };
        let is_late = AtomicBool::new(false);
        let threads = self.threads_for(open.jobs.len(), open.length);
        threads.for_each_with(
            &mut open.jobs,
            || pass.new_scratch(),
            |scratch, job| {
                if job.outcome.is_some() || is_late.load(Ordering::Relaxed) {
                    return;
                }
                job.outcome = Some(pass.run(scratch, job));
                if cutoff.is_some_and(|cutoff| Instant::now() >= cutoff) {
                    is_late.store(true, Ordering::Relaxed);
                }
            },
        );
        if ages.is_on() {
            self.swap_countdowns(&mut open.jobs);
        }
    }

    /// Lends each job its tile's countdowns, or takes them back.
    fn swap_countdowns(&mut self, jobs: &mut [Job]) {
        for job in jobs {
            std::mem::swap(
                &mut job.countdowns,
                &mut self.tiles.stored[job.slot.index()].countdowns,
            );
        }
    }

    /// Stores the results of a finished pass. It swaps in the planes of each changed tile, updates
    /// the tiles' summaries, and lists in `restless` those that the next pass must look at.
    fn end_pass(&mut self, pass: OpenPass, ages: Ages) {
        self.last_ages = ages;
        self.restless.clear();
        for Job { slot, cause, mut cells, outcome, .. } in pass.jobs {
            let Outcome { changes, population } = outcome.unwrap_or_default();
            let mut summary = Summary { changes, ..self.tiles.map.statuses()[slot.index()] };
            // `undrained` is the number of generations until the tile's ages settle. It starts
            // again unless the tile was run only to age its cells.
            summary.undrained = match cause {
                Cause::Ageing => summary.undrained.saturating_sub(pass.length as u8),
                _ => FRESH,
            };
            if changes != 0 {
                summary.population = population;
                let new = if population == 0 { Vec::new() } else { cells };
                cells = std::mem::replace(&mut self.tiles.stored[slot.index()].cells, new);
            }
            // `cells` is now the tile's old planes, or the job's unused buffer.
            if !cells.is_empty() {
                self.spares.push(cells);
            }
            if changes != 0 || ages.is_on() && summary.undrained > 0 {
                self.restless.push(slot);
            }
            self.tiles.map.set_status(slot, summary);
        }
    }
}

impl Clone for CpuEngine {
    /// A copy of a world that is between passes.
    fn clone(&self) -> Self {
        debug_assert!(self.open_pass.is_none());
        Self {
            tiles: self.tiles.clone(),
            spec: self.spec.clone(),
            kernel: self.kernel.clone(),
            threads: self.threads.clone(),
            restless: Vec::new(),
            roster: Roster::default(),
            open_pass: None,
            spares: Vec::new(),
            ..*self
        }
    }
}

impl TileStore for CpuEngine {
    fn advance(&mut self, slice: Slice) -> Pending<'_, SliceResult> {
        ready(self.run_slice(slice))
    }

    fn sample(&self, raster: Raster, ages: Ages) -> Pending<'_, Samples> {
        let is_seen = |pos: &TilePos| pos.rect().intersection(raster.cells()).is_some();
        let positions = self.tiles.map.tiles().map(|(_, pos, _)| pos).filter(is_seen);
        let read = |pos| self.tiles.read_for_sampling(pos, ages, raster.level);
        ready(Ok(Samples::of_tiles(raster, &self.spec.rule, &self.threads, positions, read)))
    }

    fn tile_totals(&self) -> Vec<TileTotal> {
        self.tiles.map.tile_totals()
    }

    fn holds(&self, pos: TilePos) -> bool {
        self.tiles.map.slot(pos) != Slot::EMPTY
    }

    fn population(&self) -> u64 {
        self.tiles.map.totals.population
    }

    fn tile_count(&self, ages: Ages) -> u64 {
        self.tiles.map.tile_count(ages)
    }

    fn bytes(&self) -> u64 {
        self.tiles.map.tile_count(Ages::On) * self.tiles.slot_bytes()
    }

    fn allow(&mut self, allowance: Allowance) {
        self.tiles.allowance = allowance;
    }

    fn check_budget(&self, tiles: u64) -> Result<()> {
        self.tiles.afford(tiles)
    }

    fn reserve<'a>(&'a mut self, positions: &'a [TilePos]) -> Pending<'a, ()> {
        ready(self.tiles.add(positions))
    }

    fn read(&self, positions: &[TilePos], ages: Ages) -> Pending<'static, Vec<AgedTile>> {
        ready(Ok(positions.iter().map(|&pos| self.tiles.read(pos, ages)).collect()))
    }

    fn write<'a>(&'a mut self, tiles: &'a [(TilePos, AgedTile)]) -> Pending<'a, ()> {
        for (pos, tile) in tiles {
            self.tiles.write(*pos, tile);
        }
        ready(Ok(()))
    }

    fn set_rule(&mut self, rule: &Rule) {
        self.spec.rule = rule.clone();
        self.kernel = Arc::new(Kernel::new(&self.spec));
        self.stride = None;
    }
}
