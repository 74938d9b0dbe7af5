//! `emberlife bench`: how fast this adapter is.

use std::num::NonZero;
use std::time::{Duration, Instant};

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_base::threads::Threads;
use emberlife_base::wording;
use emberlife_engine::{Ages, Change, EVEN_JUMP, EngineChoice, Runtime, Universe};
use emberlife_formats::ReadOptions;
use emberlife_formats::library::Library;
use emberlife_life::{Cells, Rect, RuleSpec, Soup, Tile};
use serde::Serialize;

use super::console;
use super::world::History;
use crate::device::Gpu;
use crate::files::patterns;
use crate::files::tuning::TuningFile;
use crate::gpu::OnGpu;
use crate::gpu::{self, Autotuner, Tuning, WorkgroupLayout};
use crate::history::{Start, Timeline};
use crate::render::{Camera, Offscreen, Palette, Pixel, Scene, Size};

#[derive(clap::Args)]
pub struct Args {
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Use the adapter whose name contains this
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The side of the dense worlds; the large one is four times this [default: 4096 on a software
    /// adapter, else 16384]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(256..=16384))]
    size: Option<u32>,
    /// The threads of the CPU engine [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

/// Scripts depend on these names.
#[derive(Serialize)]
struct Figure {
    name: &'static str,
    description: String,
    value: f64,
    unit: &'static str,
}

const UPDATES: &str = "cell updates/s";

/// How often each rate is measured.
const ROUNDS: usize = 4;

struct Bench {
    gpu: Gpu,
    threads: Threads,
    side: i64,
    /// How long each measurement lasts.
    time: Duration,
}

fn soup(rule: &str, side: i64) -> Result<Start> {
    let spec: RuleSpec = format!("{rule}:T{side}").parse()?;
    Ok(Start {
        spec: spec.clone(),
        generation: 0,
        changes: vec![Change::Soup { rect: spec.grid.rect(), soup: Soup::new(0.5, 1)? }],
    })
}

/// A block and a blinker in every 16 x 16 cells.
fn ash(side: i64) -> Result<Start> {
    let spec: RuleSpec = format!("B3/S23:T{side}").parse()?;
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

    /// The best rate over repeated jumps. No tile may sleep unless `runtime` allows it.
    fn rate(&self, runtime: &Runtime, start: Start, jump: u64) -> Result<f64> {
        let cells = start.spec.grid.rect().width().pow(2) as f64;
        let mut timeline = Timeline::new(runtime, start, History::Off.budget()).block()?;
        time_jump(&mut timeline, jump)?;
        let started = Instant::now();
        let mut best = f64::INFINITY;
        while started.elapsed() < self.time {
            best = best.min(time_jump(&mut timeline, jump)?);
        }
        Ok(cells * jump as f64 / best)
    }

    fn dense(&self, rule: &str, side: i64, ages: Ages, longest_pass: u64) -> Result<f64> {
        let runtime =
            self.runtime(ages).with_tuning(Tuning { sleep: false, longest_pass, layout: None });
        self.rate(&runtime, soup(rule, side)?, if ages.is_on() { 32 } else { 4 * longest_pass })
    }

    fn dense_on_cpu(&self) -> Result<f64> {
        let runtime = Runtime {
            may_sleep: false,
            threads: self.threads.clone(),
            ..Runtime::without_gpu(EngineChoice::Cpu, Ages::Off)
        };
        self.rate(&runtime, soup("B3/S23", self.side)?, 64)
    }

    /// Has the autotuner time the layouts, if it has not done so and the worlds are large
    /// enough for it.
    fn fastest_layout(&self) -> Result<WorkgroupLayout> {
        Autotuner::with(&self.gpu, Autotuner::hurry);
        let runtime =
            self.runtime(Ages::Off).with_tuning(Tuning { sleep: false, ..Tuning::default() });
        let mut timeline =
            Timeline::new(&runtime, soup("B3/S23", self.side)?, History::Off.budget()).block()?;
        while self.side >= 4096
            && Autotuner::with(&self.gpu, |autotuner| autotuner.next_to_time()).is_some()
        {
            time_jump(&mut timeline, 64)?;
        }
        Ok(Autotuner::with(&self.gpu, |autotuner| autotuner.ranking()[0]))
    }

    /// One spaceship keeps the world from settling, after which any jump would take no time at all.
    fn ash(&self) -> Result<f64> {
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

    fn methuselah(&self) -> Result<f64> {
        let library = Library::new(None);
        let lidka =
            library.find("lidka").ok_or_else(|| Error::invalid("the library lacks Lidka"))?;
        let mut timeline = Timeline::new(
            &self.runtime(Ages::Off),
            patterns::read_entry(lidka, &ReadOptions::default())?.pattern.into(),
            History::Off.budget(),
        )
        .block()?;
        time_jump(&mut timeline, 16)?;
        Ok(30_000.0 / time_jump(&mut timeline, 30_000)?)
    }

    /// The time that checkpoints add, in percent. The two worlds take turns, so that noise hits
    /// both.
    fn history_cost(&self) -> Result<f64> {
        let runtime =
            self.runtime(Ages::Off).with_tuning(Tuning { sleep: false, ..Tuning::default() });
        let mut worlds = Vec::new();
        for history in [History::Off, History::On] {
            worlds.push((
                Timeline::new(&runtime, soup("B3/S23", self.side)?, history.budget()).block()?,
                0.0,
            ));
        }
        let started = Instant::now();
        while started.elapsed() < 8 * self.time {
            for (timeline, total) in &mut worlds {
                *total += time_jump(timeline, 32)?;
            }
        }
        Ok(100.0 * (worlds[1].1 / worlds[0].1 - 1.0))
    }

    /// Frame times paused and at full speed, worked as the window works them, and bits a cell.
    fn frames(&self, side: i64) -> Result<[f64; 3]> {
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

    /// The best of each rate. The measurements take turns, so that a noisy spell spoils no ratio.
    fn best_of<const N: usize>(measurements: [&dyn Fn() -> Result<f64>; N]) -> Result<[f64; N]> {
        let mut best = [0.0; N];
        for _ in 0..ROUNDS {
            for (best, measure) in best.iter_mut().zip(measurements) {
                *best = measure()?.max(*best);
            }
        }
        Ok(best)
    }

    fn measure(&self) -> Result<Vec<Figure>> {
        let side = self.side;
        let large = 4 * self.side;
        let pass = Tuning::default().longest_pass;
        let [ceiling, dense, single, aged, dense_large, isotropic, brain, on_cpu, ash, methuselah] =
            Self::best_of([
                &|| gpu::ceiling(&self.gpu, self.time).block(),
                &|| self.dense("B3/S23", side, Ages::Off, pass),
                &|| self.dense("B3/S23", side, Ages::Off, 1),
                &|| self.dense("B3/S23", side, Ages::On, pass),
                &|| self.dense("B3/S23", large, Ages::Off, pass),
                &|| self.dense("B3/S2-i34q", side, Ages::Off, pass),
                &|| self.dense("/2/3", side, Ages::Off, pass),
                &|| self.dense_on_cpu(),
                &|| self.ash(),
                &|| self.methuselah(),
            ])?;
        let [paused, running, bits] = self.frames(large)?;
        let figure = |name, description: &str, value, unit| Figure {
            name,
            description: description.into(),
            value,
            unit,
        };
        Ok(vec![
            figure("ceiling", "Bitwise ceiling, 24 operations a word", ceiling, UPDATES),
            figure("dense", &format!("Soup, {side} x {side} torus"), dense, UPDATES),
            figure("dense_share_of_ceiling", "  against the ceiling", 100.0 * dense / ceiling, "%"),
            figure("dense_one_generation", "  one generation a dispatch", single, UPDATES),
            figure("dense_aged", "  with ages in every generation", aged, UPDATES),
            figure("dense_large", &format!("  at {large} x {large}"), dense_large, UPDATES),
            figure("non_totalistic", "  rule B3/S2-i34q", isotropic, UPDATES),
            figure("generations", "  Brian's Brain", brain, UPDATES),
            figure("dense_cpu", "  Life on the CPU engine", on_cpu, UPDATES),
            figure("history_cost", "  time added by keeping history", self.history_cost()?, "%"),
            figure("ash", "Blocks, blinkers and one spaceship", ash, UPDATES),
            figure("methuselah", "Lidka, 30,000 generations", methuselah, "generations/s"),
            figure(
                "frame_paused",
                &format!("Frame at {large} x {large}, paused, 95th percentile"),
                paused,
                "ms",
            ),
            figure("frame_running", "  at full speed", running, "ms"),
            figure("memory_aged", "World memory with ages", bits, "bits/cell"),
        ])
    }
}

pub fn execute(args: &Args) -> Result<()> {
    TuningFile::install();
    let gpu = Gpu::headless(args.adapter.as_deref())?;
    let side = args.size.unwrap_or(if gpu.is_software() { 4096 } else { 16384 }).into();

    let threads = args.threads.map_or_else(Threads::all, |count| Threads::new(count.get()));
    let time = Duration::from_millis(if side < 1024 { 50 } else { 600 });
    let bench = Bench { gpu, threads, side, time };
    let adapter = bench.gpu.name();
    let layout = bench.fastest_layout()?.to_string();
    if args.json {
        let figures = bench.measure()?;
        return console::say(
            serde_json::json!({ "adapter": adapter, "kernel": layout, "figures": figures }),
        );
    }
    console::say(format_args!("{adapter}, {layout} kernel"))?;
    console::note("Measuring, which takes about a minute.");
    bench.measure()?.into_iter().try_for_each(|Figure { description, value, unit, .. }| {
        let amount = match unit {
            UPDATES => format!("{:.1} billion", value / 1e9),
            "generations/s" => wording::rate(value),
            _ => format!("{value:.1}"),
        };
        console::say(format_args!("{description:<50} {amount:>16} {unit}"))
    })
}
