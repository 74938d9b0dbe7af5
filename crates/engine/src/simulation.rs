//! `auto` against simulated GPUs and a simulated CPU, on a simulated clock.
//!
//! Everything from the [`Universe`] down to the tile stores is real. A simulated store charges the
//! clock for a whole torus of busy tiles. In place of their cells it has a counter, which goes up by
//! one each generation, so a world that skips or repeats any generation ends with the wrong cells.

use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_life::{Point, Rect, Rule, RuleSpec, Soup, Tile, TilePos};
use web_time::Instant;

use crate::accelerator::{Accelerator, DeviceFacts};
use crate::interface::{Pending, ready};
use crate::samples::TileTotal;
use crate::slice::{Slice, SliceResult};
use crate::store::{Allowance, TileStore};
use crate::*;

thread_local! {
    static NOW: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub fn now() -> Option<Instant> {
    NOW.get()
}

fn spend(seconds: f64) {
    NOW.set(NOW.get().map(|now| now + Duration::from_secs_f64(seconds)));
}

/// Seconds to write or read a tile, and for one core to advance one by a generation.
const TILE_COPY: f64 = 4e-6;
const TILE_GENERATION: f64 = 0.075e-6;

fn cpu_tile_generation(runtime: &Runtime, tiles: u64) -> f64 {
    let busy_threads = (runtime.threads.count() as u64).min(tiles.div_ceil(16));
    TILE_GENERATION * runtime.vectors.relative_time() / (busy_threads as f64).powf(0.8)
}

/// The CPU engine's stand-in, while a simulation is running on this thread.
pub fn cpu_store(runtime: &Runtime, spec: &RuleSpec) -> Option<Box<dyn TileStore>> {
    now()?;
    let tile_generation = cpu_tile_generation(runtime, spec.grid.rect().tile_count());
    Some(Box::new(Store::new(spec, tile_generation, 10e-6, None)))
}

struct Store {
    grid: Rect,
    /// `None` until the world has been written.
    counter: Option<u64>,
    tile_generation: f64,
    /// Seconds for each pass, whatever its size.
    latency: f64,
    card: Option<Card>,
}

/// The counter is kept in this tile, as a binary number along one row.
fn counter_tile() -> TilePos {
    Point::new(0, 0).tile()
}

impl Store {
    fn new(spec: &RuleSpec, tile_generation: f64, latency: f64, card: Option<Card>) -> Self {
        Self { grid: spec.grid.rect(), counter: None, tile_generation, latency, card }
    }

    fn tiles(&self) -> u64 {
        if self.counter.is_some() { self.grid.tile_count() } else { 0 }
    }

    /// Pretends to make as many passes as fit the slice, by moving the clock and the counter on. A
    /// card that is due to be lost stops at that generation, and fails in the next slice.
    fn run(&mut self, slice: Slice) -> Result<SliceResult> {
        let length = slice.most.min(EVEN_JUMP);
        // Loading and storing a tile costs 6 generations. Dividing by 1.375 = (16 + 6) / 16 makes a
        // full pass cost exactly 16 times `tile_generation`.
        let pass = self.tiles() as f64 * self.tile_generation * (length + 6) as f64 / 1.375;
        let in_time = (slice.time.as_secs_f64() / (pass + self.latency)) as u64;
        let passes = in_time.clamp(1, slice.most / length);
        let mut generations = passes * length;
        if let Some(card) = &self.card {
            card.require_working()?;
            let last = card.model.lost_at.unwrap_or(u64::MAX);
            if slice.generation >= last {
                card.state.lock().unwrap().is_lost = true;
                card.require_working()?;
            }
            generations = generations.min(last - slice.generation);
        }
        spend((pass + self.latency) * generations as f64 / length as f64);
        self.counter = self.counter.map(|counter| counter + generations);
        Ok(SliceResult::Advanced(generations))
    }
}

impl TileStore for Store {
    fn tile_totals(&self) -> Vec<TileTotal> {
        let total = |pos| TileTotal { pos, population: 1, changing: true };
        self.grid.tiles().take(self.tiles() as usize).map(total).collect()
    }

    fn tile_count(&self, _: Ages) -> u64 {
        self.tiles()
    }

    fn holds(&self, pos: TilePos) -> bool {
        self.counter.is_some() && pos.rect().intersection(self.grid).is_some()
    }

    fn population(&self) -> u64 {
        self.tiles()
    }

    fn bytes(&self) -> u64 {
        0
    }

    fn allow(&mut self, _: Allowance) {}

    fn check_budget(&self, _: u64) -> Result<()> {
        Ok(())
    }

    fn reserve<'a>(&'a mut self, _: &'a [TilePos]) -> Pending<'a, ()> {
        ready(Ok(()))
    }

    fn read(&self, positions: &[TilePos], _: Ages) -> Pending<'static, Vec<AgedTile>> {
        spend(TILE_COPY * positions.len() as f64);
        let tile = |&pos: &TilePos| {
            let mut tile = AgedTile::default();
            if pos == counter_tile() {
                // Two rows hold 16 bits each, which fits the smallest grid. A third marks the tile.
                let counter = u128::from(self.counter.unwrap_or(0));
                let mut plane = [0; _];
                plane[..3].copy_from_slice(&[counter & 0xffff, counter >> 16, 1]);
                tile.cells = Tile::from_planes(vec![plane]);
            }
            tile
        };
        let working = self.card.as_ref().map_or(Ok(()), Card::require_working);
        ready(working.map(|()| positions.iter().map(tile).collect()))
    }

    fn write<'a>(&'a mut self, tiles: &'a [(TilePos, AgedTile)]) -> Pending<'a, ()> {
        if let Some((_, tile)) = tiles.iter().find(|(pos, _)| *pos == counter_tile()) {
            spend(TILE_COPY * self.grid.tile_count() as f64);
            let rows = tile.cells.plane(0);
            self.counter = Some(if rows[2] == 1 { (rows[0] | rows[1] << 16) as u64 } else { 0 });
        }
        ready(Ok(()))
    }

    fn set_rule(&mut self, _: &Rule) {}

    fn advance(&mut self, slice: Slice) -> Pending<'_, SliceResult> {
        ready(self.run(slice))
    }

    fn sample(&self, _: Raster, _: Ages) -> Pending<'_, Samples> {
        ready(Err(Error::invalid("a simulation is not drawn")))
    }
}

#[derive(Clone, Copy, Debug)]
struct Model {
    /// How many times as fast as the whole CPU it is.
    speed: f64,
    /// The seconds that it takes to open and to test.
    opening: f64,
    fails_self_test: bool,
    lost_at: Option<u64>,
}

const FAST: Model = Model { speed: 100.0, opening: 0.3, fails_self_test: false, lost_at: None };

#[derive(Default)]
struct CardState {
    /// When it is open, once it has been asked for.
    open_at: Option<Instant>,
    is_lost: bool,
}

#[derive(Clone)]
struct Card {
    model: Model,
    state: Arc<Mutex<CardState>>,
}

impl Card {
    fn require_working(&self) -> Result<()> {
        if self.model.fails_self_test || self.state.lock().unwrap().is_lost {
            return Err(Error::DeviceLost("it is simulated".into()));
        }
        Ok(())
    }

    fn is_open(&self) -> bool {
        self.state.lock().unwrap().open_at.is_some_and(|open_at| open_at <= clock::now())
    }
}

impl Accelerator for Card {
    fn open(&self) -> Result<()> {
        self.prepare(&RuleSpec::default(), Ages::Off, Duration::MAX);
        Ok(())
    }

    fn prepare(&self, _: &RuleSpec, _: Ages, patience: Duration) {
        let opening = Duration::from_secs_f64(self.model.opening);
        let open_at = *self.state.lock().unwrap().open_at.get_or_insert(clock::now() + opening);
        spend(open_at.saturating_duration_since(clock::now()).min(patience).as_secs_f64());
    }

    fn is_prepared(&self, _: &RuleSpec, _: Ages) -> bool {
        self.facts().is_some()
    }

    fn facts(&self) -> Option<DeviceFacts> {
        let facts = DeviceFacts { is_software: false, has_screen: false, latency: Duration::ZERO };
        if self.is_open() && self.require_working().is_ok() { Some(facts) } else { None }
    }

    fn new_store(
        &self,
        runtime: &Runtime,
        spec: &RuleSpec,
        _: Budget,
    ) -> Result<Box<dyn TileStore>> {
        self.open()?;
        let tile_generation = cpu_tile_generation(runtime, 1 << 20) / self.model.speed;
        Ok(Box::new(Store::new(spec, tile_generation, 20e-6, Some(self.clone()))))
    }
}

#[derive(Clone, Copy, Debug)]
struct Job {
    side: u64,
    generations: u64,
    threads: usize,
}

impl Job {
    /// Fills a torus and runs it. Returns the simulated seconds, and the engine that it ended on.
    fn run(self, choice: EngineChoice, card: &Card) -> Result<(f64, EngineKind)> {
        NOW.set(NOW.get().or_else(|| Some(Instant::now())));
        let started = clock::now();
        let runtime =
            Runtime { gpu: Arc::new(card.clone()), ..Runtime::without_gpu(choice, Ages::Off) }
                .with_threads(self.threads)
                .with_budget(u64::MAX)
                .planning(self.generations);
        let spec: RuleSpec = format!("B3/S23:T{}", self.side).parse()?;
        let mut universe = Universe::empty(&runtime, &spec, 0)?;
        universe
            .apply(&Change::Soup { rect: spec.grid.rect(), soup: Soup::new(0.5, 1)? })
            .block()?;
        universe.advance(self.generations)?;
        let seconds = clock::since(started).as_secs_f64();

        let cells = universe.cells_in(Rect::sized(Point::new(0, 0), 16, 2)).block()?;
        let counted: u64 = cells.iter().map(|(at, _)| 1 << (16 * at.y + at.x)).sum();
        assert_eq!(counted, self.generations, "{self:?} on {:?}", card.model);
        Ok((seconds, universe.engine_kind()))
    }

    fn on_new_card(self, choice: EngineChoice, model: Model) -> Result<f64> {
        Ok(self.run(choice, &Card { model, state: Arc::default() })?.0)
    }
}

fn jobs() -> Vec<Job> {
    let mut jobs = Vec::new();
    for side in [32, 512, 4096, 16384, 65536] {
        for generations in [1, 30, 300, 1000, 5000, 100_000] {
            jobs.extend([2, 16].map(|threads| Job { side, generations, threads }));
        }
    }
    jobs
}

/// Checks each job on a card. `unavoidable` gives the seconds that no policy could save.
fn assert_auto_keeps_up(model: impl Fn(Job) -> Model, unavoidable: impl Fn(Job) -> f64) {
    let mut misses = Vec::new();
    for job in jobs() {
        let time = |choice| job.on_new_card(choice, model(job));
        let on_gpu = time(EngineChoice::Gpu).unwrap_or(f64::INFINITY);
        let best = on_gpu.min(time(EngineChoice::Cpu).unwrap());
        let auto = time(EngineChoice::Auto).unwrap();
        if auto > 1.3 * best + 0.1 + unavoidable(job) {
            misses.push(format!("{job:?} took {auto:.2} s, and the best engine {best:.2} s"));
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn auto_keeps_up_with_a_card_a_hundred_times_as_fast_as_the_cpu() {
    assert_auto_keeps_up(|_| FAST, |_| 0.0);
}

#[test]
fn auto_keeps_up_with_a_card_twice_as_fast_as_the_cpu() {
    assert_auto_keeps_up(|_| Model { speed: 2.0, ..FAST }, |_| 0.0);
}

#[test]
fn auto_keeps_up_with_a_card_that_takes_a_second_to_open() {
    assert_auto_keeps_up(|_| Model { opening: 1.0, ..FAST }, |_| 0.0);
}

#[test]
fn auto_keeps_to_the_cpu_if_the_card_fails_its_self_test() {
    assert_auto_keeps_up(|_| Model { fails_self_test: true, ..FAST }, |_| 0.0);
}

#[test]
fn auto_finishes_on_the_cpu_if_the_card_is_lost_half_way() {
    // Nothing foretells the loss, so opening the card and loading the world there are wasted.
    let wasted = |job: Job| FAST.opening + job.side.div_ceil(128).pow(2) as f64 * TILE_COPY;
    assert_auto_keeps_up(|job| Model { lost_at: Some(job.generations / 2), ..FAST }, wasted);
}

#[test]
fn once_a_card_is_open_only_large_jobs_start_on_it_and_none_once_it_is_lost() {
    let card = Card { model: FAST, state: Arc::default() };
    let engine = |side, generations| {
        Job { side, generations, threads: 16 }.run(EngineChoice::Auto, &card).unwrap().1
    };
    assert_eq!(engine(8192, 100_000), EngineKind::Gpu);
    assert_eq!(engine(32, 100), EngineKind::Cpu);
    assert_eq!(engine(8192, 1000), EngineKind::Gpu);
    card.state.lock().unwrap().is_lost = true;
    assert_eq!(engine(8192, 100_000), EngineKind::Cpu);
}
