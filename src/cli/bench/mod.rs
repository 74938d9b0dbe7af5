//! `emberlife bench`: whether this adapter is right, and how fast it is.

mod measures;

use std::num::NonZero;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_base::threads::Threads;
use emberlife_base::wording;
use emberlife_engine::logic::ceiling::cpu_ceiling;
use emberlife_engine::{Ages, Vectors};
use serde::Serialize;

use self::measures::Bench;
use super::console;
use super::world::warn_of_unused_card;
use crate::device::Gpu;
use crate::files::tuning::TuningFile;
use crate::gpu::{self, Autotuner, Tuning, WorkgroupLayout};

#[derive(clap::Args)]
pub struct Args {
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Use the adapter whose name contains this
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The side of the dense worlds; the large one is up to four times this [default: as large as
    /// it takes to keep the adapter busy]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(256..=65536))]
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

/// How a workgroup layout fared.
#[derive(Serialize)]
struct LayoutResult {
    layout: WorkgroupLayout,
    /// Cell updates a second, if its cells were right.
    rate: Option<f64>,
    /// How they were wrong otherwise.
    fault: Option<String>,
}

const UPDATES: &str = "cell updates/s";

/// How often each rate is measured.
const ROUNDS: usize = 2;
/// Worlds with ages take seven times the memory, and are kept to this side.
const LARGEST_AGED_SIDE: i64 = 16384;
const LARGEST_SIDE: i64 = 32768;
/// A smaller world times the adapter's overhead, so it does not choose the layout for later runs.
const SMALLEST_TUNING_SIDE: i64 = 4096;

/// Verifies each layout, and times those that are right.
fn try_layouts(bench: &Bench) -> Result<Vec<LayoutResult>> {
    let mut results = Vec::new();
    for layout in WorkgroupLayout::offered(&bench.gpu) {
        let fault = bench.verify(layout)?;
        let tuning = Tuning { layout: Some(layout), ..Tuning::default() };
        let rate = match fault {
            None => Some(bench.dense("B3/S23", bench.side, Ages::Off, tuning)?),
            Some(_) => None,
        };
        results.push(LayoutResult { layout, rate, fault });
    }
    Ok(results)
}

fn fastest(results: &[LayoutResult]) -> Option<WorkgroupLayout> {
    let timed = results.iter().filter_map(|result| Some((result.layout, result.rate?)));
    timed.max_by(|one, other| one.1.total_cmp(&other.1)).map(|(layout, _)| layout)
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

/// Makes every measurement, and returns the figures in the order in which they are printed.
/// `layout` is the workgroup layout that the dense worlds are run in.
fn measure(bench: &Bench, layout: WorkgroupLayout) -> Result<Vec<Figure>> {
    let side = bench.side;
    // `large` is the side of the large dense world, and `framed` that of the world whose frames are
    // timed. `large` is never less than `side`, even if that is over the limit.
    let large = (4 * side).min(LARGEST_SIDE).max(side);
    let framed = large.min(LARGEST_AGED_SIDE);
    let tuning = Tuning { layout: Some(layout), ..Tuning::default() };
    let [ceiling, dense, on_cpu, single, aged, dense_large, isotropic, brain, ash, methuselah] =
        best_of([
            &|| gpu::ceiling(&bench.gpu, bench.time).block(),
            &|| bench.dense("B3/S23", side, Ages::Off, tuning),
            &|| bench.dense_on_cpu(),
            &|| bench.dense("B3/S23", side, Ages::Off, Tuning { longest_pass: 1, ..tuning }),
            &|| bench.dense("B3/S23", side.min(LARGEST_AGED_SIDE), Ages::On, tuning),
            &|| bench.dense("B3/S23", large, Ages::Off, tuning),
            &|| bench.dense("B3/S2-i34q", side, Ages::Off, tuning),
            &|| bench.dense("/2/3", side, Ages::Off, tuning),
            &|| bench.ash(),
            &|| bench.methuselah(),
        ])?;
    let cpu_limit = cpu_ceiling(Vectors::widest(), bench.time) * bench.threads.count() as f64;
    let [paused, running, bits] = bench.frames(framed)?;
    let history_cost = bench.history_cost()?;

    let figure = |name, description: &str, value, unit| Figure {
        name,
        description: description.into(),
        value,
        unit,
    };
    let threads = match bench.threads.count() {
        1 => "one thread".to_owned(),
        count => format!("{count} threads"),
    };
    let cpu = format!("{} with {}", threads, Vectors::widest());
    let frame = format!("95th-percentile frame, {framed} x {framed} soup");
    Ok(vec![
        figure(
            "ceiling",
            "Ceiling: 8 three-input gates a word, and nothing else",
            ceiling,
            UPDATES,
        ),
        figure("dense", &format!("Life, soup on a {side} x {side} torus"), dense, UPDATES),
        figure("dense_share_of_ceiling", "That against the ceiling", 100.0 * dense / ceiling, "%"),
        figure("dense_cpu", &format!("That soup on the CPU engine, {cpu}"), on_cpu, UPDATES),
        figure(
            "cpu_ceiling",
            "The CPU's ceiling: one thread's gates, times the threads",
            cpu_limit,
            UPDATES,
        ),
        figure(
            "dense_cpu_share_of_ceiling",
            "The CPU engine against that",
            100.0 * on_cpu / cpu_limit,
            "%",
        ),
        figure("dense_against_cpu", "The adapter against the CPU engine", dense / on_cpu, "times"),
        figure("dense_one_generation", "Life, one generation a dispatch", single, UPDATES),
        figure("dense_aged", "Life, with ages in every generation", aged, UPDATES),
        figure("dense_large", &format!("Life at {large} x {large}"), dense_large, UPDATES),
        figure("non_totalistic", "B3/S2-i34q", isotropic, UPDATES),
        figure("generations", "Brian's Brain", brain, UPDATES),
        figure("history_cost", "Time added by keeping history", history_cost, "%"),
        figure("ash", "Blocks, blinkers and one spaceship", ash, UPDATES),
        figure("methuselah", "Lidka, 30,000 generations", methuselah, "generations/s"),
        figure("frame_paused", &format!("{frame}, paused"), paused, "ms"),
        figure("frame_running", &format!("{frame}, at full speed"), running, "ms"),
        figure("memory_aged", "World memory with ages", bits, "bits/cell"),
    ])
}

fn amount(value: f64, unit: &str) -> String {
    match unit {
        UPDATES => format!("{} billion {unit}", wording::rate(value / 1e9)),
        "generations/s" => format!("{} {unit}", wording::rate(value)),
        _ => format!("{value:.1} {unit}"),
    }
}

/// Prints a table in Markdown, padded so that it can be read as plain text too.
fn print_table(figures: &[Figure], layouts: &[LayoutResult]) -> Result<()> {
    let mut rows = vec![("Work".to_owned(), "Result".to_owned())];
    for figure in figures {
        rows.push((figure.description.clone(), amount(figure.value, figure.unit)));
    }
    for LayoutResult { layout, rate, .. } in layouts {
        rows.push(match rate {
            Some(rate) => {
                (format!("Life in the {layout} layout, verified"), amount(*rate, UPDATES))
            }
            None => (format!("Life in the {layout} layout"), "WRONG CELLS".into()),
        });
    }
    let left = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let right = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
    // This is the rule under the heading. Its colon makes Markdown align the results to the right.
    rows.insert(1, ("-".repeat(left), "-".repeat(right - 1) + ":"));
    for (work, result) in rows {
        console::say(format_args!("| {work:<left$} | {result:>right$} |"))?;
    }
    Ok(())
}

/// Returns the exit status, which is 1 if some layout gave wrong cells.
pub fn execute(args: &Args) -> Result<u8> {
    TuningFile::install();
    let gpu = Gpu::headless(args.adapter.as_deref())?;
    warn_of_unused_card(&gpu);
    if !args.json {
        console::note("Verifying and measuring, which takes up to a minute.");
    }
    let threads = args.threads.map_or_else(Threads::all, |count| Threads::new(count.get()));
    let is_tiny = args.size.is_some_and(|side| side < 1024);
    let time = Duration::from_millis(if is_tiny { 50 } else { 300 });
    let mut bench = Bench { gpu, threads, side: 0, time };
    bench.side = match args.size {
        Some(side) => side.into(),
        None => bench.filling_side()?,
    };

    let layouts = try_layouts(&bench)?;
    let faults = Vec::from_iter(layouts.iter().filter_map(|result| result.fault.clone()));
    console::warn_all(faults.iter().cloned());
    let adapter = bench.gpu.name();
    let layout = fastest(&layouts).ok_or_else(|| {
        Error::Unavailable(format!("{adapter} gives wrong cells in every layout"))
    })?;
    if bench.side >= SMALLEST_TUNING_SIDE {
        Autotuner::with(&bench.gpu, |autotuner| autotuner.set_winner(layout));
    }

    let figures = measure(&bench, layout)?;
    let info = bench.gpu.adapter.get_info();
    let driver = format!("{} {}", info.driver, info.driver_info);
    if args.json {
        console::say(serde_json::json!({
            "adapter": adapter,
            "driver": driver,
            "kernel": layout,
            "figures": figures,
            "layouts": layouts,
        }))?;
    } else {
        let version = env!("CARGO_PKG_VERSION");
        console::say(format_args!("{adapter}, {layout} kernel; {driver}; emberlife {version}\n"))?;
        print_table(&figures, &layouts)?;
    }
    Ok(u8::from(!faults.is_empty()))
}
