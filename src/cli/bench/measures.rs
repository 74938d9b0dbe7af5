//! The measurements that `emberlife bench` makes.

use std::time::{Duration, Instant};

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_base::progress::Progress;
use emberlife_base::threads::Threads;
use emberlife_engine::{Ages, Change, EVEN_JUMP, EngineChoice, Runtime, Universe};
use emberlife_formats::ReadOptions;
use emberlife_formats::library::Library;
use emberlife_life::{Cells, Pattern, Rect, Rule, RuleSpec, Soup, Tile};

use crate::cli::world::History;
use crate::device::Gpu;
use crate::files::patterns;
use crate::gpu::{OnGpu, Tuning, WorkgroupLayout};
use crate::history::{Start, Timeline};
use crate::render::{Camera, Offscreen, Palette, Pixel, Scene, Size};
use crate::verify::{Comparison, KernelChoice, check};

/// A jump is made longer until it takes this long, so that waiting for its answer hardly counts.
const SHORTEST_JUMP: f64 = 0.03;

/// The sides between which a dense world is sized for a real GPU.
const FIRST_SIDE: i64 = 4096;
const LAST_SIDE: i64 = 32768;
/// A world fills the GPU if one of twice the side runs at less than this many times its rate.
const NOTABLE_GAIN: f64 = 1.1;

pub struct Bench {
    pub gpu: Gpu,
    pub threads: Threads,
    /// The side of the dense worlds.
    pub side: i64,
    /// How long each measurement lasts.
    pub time: Duration,
}

fn soup(rule: &str, side: i64) -> Result<Start> {
    let spec: RuleSpec = format!("{rule}:T{side}").parse()?;
    Ok(Start {
        spec: spec.clone(),
        generation: 0,
        changes: vec![Change::Soup { rect: spec.grid.rect(), soup: Soup::new(0.5, 1)? }],
    })
}

/// A torus of `side` x `side` cells, with a block and a blinker in every 16 x 16 cells.
fn ash(side: i64) -> Result<Start> {
    let spec: RuleSpec = format!("B3/S23:T{side}").parse()?;
    // A tile's row is 128 bits, one for each cell. In each 16 rows, rows 2 and 3 hold the block
    // (two bits) and row 9 the blinker (three bits). The multiplier is 0x0001_0001_..._0001, which
    // repeats those 16 bits across the row.
    let rows = std::array::from_fn(|row| match row % 16 {
        2 | 3 => 0x000c,
        9 => 0x0e00,
        _ => 0,
    } * (u128::MAX / 0xffff));
    let mut cells: Cells =
        spec.grid.rect().tiles().map(|pos| (pos, Tile::from_planes(vec![rows]))).collect();
    cells.crop(spec.grid.rect());
    Ok(Start { spec, generation: 0, changes: vec![Change::stamp(cells)] })
}

/// Seconds to run `generations` more.
fn time_jump(timeline: &mut Timeline, generations: u64) -> Result<f64> {
    let started = Instant::now();
    timeline.seek(timeline.goal() + generations).block()?;
    timeline.finish().block()?;
    Ok(started.elapsed().as_secs_f64())
}

fn percentile_95(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() * 95 / 100].as_secs_f64() * 1e3
}

impl Bench {
    fn runtime(&self, ages: Ages) -> Runtime {
        Runtime::on_gpu(self.gpu.clone(), ages)
    }

    /// Runs the world `start` in jumps of `jump` generations, and returns the rate of the fastest,
    /// in cell updates a second. Tiles that do not change are skipped only if `runtime` allows it.
    fn rate(&self, runtime: &Runtime, start: Start, mut jump: u64) -> Result<f64> {
        let cells = start.spec.grid.rect().width().pow(2) as f64;
        let mut timeline = Timeline::new(runtime, start, History::Off.budget()).block()?;
        // The first jump waits for the shaders.
        time_jump(&mut timeline, jump)?;
        let started = Instant::now();
        let mut best: f64 = 0.0;
        while started.elapsed() < self.time {
            let seconds = time_jump(&mut timeline, jump)?;
            best = best.max(cells * jump as f64 / seconds);
            // A jump that is too quick to time well is doubled, but not when ages are being
            // measured: the engine tracks them only in the last generations of a long jump.
            if seconds < SHORTEST_JUMP && !runtime.ages.is_on() {
                jump *= 2;
            }
        }
        Ok(best)
    }

    /// The rate of a soup on a torus, all of whose tiles are run in every pass.
    pub fn dense(&self, rule: &str, side: i64, ages: Ages, tuning: Tuning) -> Result<f64> {
        let runtime = self.runtime(ages).with_tuning(Tuning { sleep: false, ..tuning });
        let jump = if ages.is_on() { 32 } else { tuning.longest_pass };
        self.rate(&runtime, soup(rule, side)?, jump)
    }

    pub fn dense_on_cpu(&self) -> Result<f64> {
        let runtime = Runtime {
            may_sleep: false,
            threads: self.threads.clone(),
            ..Runtime::without_gpu(EngineChoice::Cpu, Ages::Off)
        };
        self.rate(&runtime, soup("B3/S23", self.side)?, 64)
    }

    /// Runs a soup in a layout beside the reference engine. Returns what is wrong, if anything is.
    pub fn verify(&self, layout: WorkgroupLayout) -> Result<Option<String>> {
        let mut pattern = Pattern::new(Rule::default(), "T256".parse()?);
        pattern.fill(pattern.spec.grid.rect().corners(), 0.4, 1)?;
        let kernels = KernelChoice::Only(layout);
        match check(&self.runtime(Ages::Off), &pattern, 100, kernels, &Progress::idle()).block()? {
            Comparison::Agrees(_) => Ok(None),
            Comparison::Differs { report, .. } => Ok(Some(report)),
        }
    }

    /// The side of the smallest dense world that keeps the whole GPU busy.
    pub fn filling_side(&self) -> Result<i64> {
        let rate_at = |side| self.dense("B3/S23", side, Ages::Off, Tuning::default());
        let mut side = FIRST_SIDE;
        let mut rate = rate_at(side)?;
        while side < LAST_SIDE {
            match rate_at(2 * side) {
                Ok(larger) if larger >= NOTABLE_GAIN * rate => rate = larger,
                Ok(_) | Err(Error::Unavailable(_) | Error::MemoryBudget { .. }) => break,
                Err(error) => return Err(error),
            }
            side *= 2;
        }
        Ok(side)
    }

    /// Cell updates a second on a torus of blocks and blinkers. One spaceship flies along a cleared
    /// lane, because a world that only repeated itself would make any jump in no time at all.
    pub fn ash(&self) -> Result<f64> {
        let mut start = ash(self.side)?;
        let lane = Rect::centred(self.side, 32);
        let ship = Library::new(None)
            .find("lwss")
            .map(|entry| patterns::read_entry(entry, &ReadOptions::default()))
            .transpose()?;
        start.changes.push(Change::Stamp {
            clear: Some(lane),
            cells: ship.map(|ship| ship.pattern.cells).unwrap_or_default().into(),
        });
        self.rate(&self.runtime(Ages::Off), start, 256)
    }

    /// Generations a second over 30,000 generations of Lidka, a small pattern that takes long to
    /// settle.
    pub fn methuselah(&self) -> Result<f64> {
        let library = Library::new(None);
        let lidka =
            library.find("lidka").ok_or_else(|| Error::invalid("the library lacks Lidka"))?;
        let mut timeline = Timeline::new(
            &self.runtime(Ages::Off),
            patterns::read_entry(lidka, &ReadOptions::default())?.pattern.into(),
            History::Off.budget(),
        )
        .block()?;
        // The first jump waits for the shaders, so it is not counted.
        time_jump(&mut timeline, 16)?;
        Ok(30_000.0 / time_jump(&mut timeline, 30_000)?)
    }

    /// The time that keeping history adds, in percent. The same soup is run without history and
    /// with it, and the two take turns so that noise hits both.
    pub fn history_cost(&self) -> Result<f64> {
        let runtime =
            self.runtime(Ages::Off).with_tuning(Tuning { sleep: false, ..Tuning::default() });
        // Each entry is a timeline and the seconds that it has run for. The one without history is
        // first.
        let mut worlds = Vec::new();
        for history in [History::Off, History::On] {
            worlds.push((
                Timeline::new(&runtime, soup("B3/S23", self.side)?, history.budget()).block()?,
                0.0,
            ));
        }
        let started = Instant::now();
        while started.elapsed() < 6 * self.time {
            for (timeline, total) in &mut worlds {
                *total += time_jump(timeline, 32)?;
            }
        }
        Ok(100.0 * (worlds[1].1 / worlds[0].1 - 1.0))
    }

    /// Steps and draws a soup of `side` x `side` cells as the window would. Returns `[paused,
    /// running, bits]`: the 95th-percentile frame time in milliseconds while paused, the same at
    /// full speed, and the bits of memory that the world takes for each cell.
    pub fn frames(&self, side: i64) -> Result<[f64; 3]> {
        let mut timeline =
            Timeline::new(&self.runtime(Ages::On), soup("B3/S23", side)?, History::On.budget())
                .block()?;
        let mut camera = Camera::new(Size { width: 1280, height: 720 });
        camera.fit(timeline.universe().spec().grid.rect());
        let scene = Scene {
            camera,
            corner: Pixel::default(),
            palette: &Palette::default(),
            grid_lines: true,
            walls: true,
        };
        let mut offscreen = Offscreen::new(&self.gpu);
        let mut draw =
            |universe: &Universe| self.gpu.run(offscreen.draw(universe, &scene).block()?.0).block();
        // The first jump and the first picture wait for the shaders, so they are not counted.
        time_jump(&mut timeline, EVEN_JUMP)?;
        draw(timeline.universe())?;
        let mut times = [Vec::new(), Vec::new()];
        for (running, times) in [false, true].into_iter().zip(&mut times) {
            let begun = Instant::now();
            while begun.elapsed() < self.time * if running { 8 } else { 2 } {
                let started = Instant::now();
                if running && timeline.is_settled() {
                    timeline.seek(timeline.goal() + EVEN_JUMP).block()?;
                }
                timeline.work(Universe::FRAME_SLICE).block()?;
                draw(timeline.universe())?;
                times.push(started.elapsed());
            }
        }
        let [paused, running] = times.map(percentile_95);
        Ok([paused, running, timeline.universe().bytes() as f64 * 8.0 / side.pow(2) as f64])
    }
}
