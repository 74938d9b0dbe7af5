//! `emberlife run`: advance a world without a window, report on it and write files.

mod outputs;
mod summary;

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Instant;

use clap::builder::{EnumValueParser, TypedValueParser};

use self::outputs::Outputs;
use self::summary::Summary;
use super::console::{self, Progress};
use super::world::WorldArgs;
use crate::device::Blocking;
use crate::engine::Ages;
use crate::engine::Universe;
use crate::formats::Format;
use crate::history::Timeline;
use crate::life::{Point, Rect};
use crate::messages::error::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  emberlife run acorn -g 5206 --json
  emberlife run gun.rle -o gun.mc.gz                      convert
  emberlife run gosper-gun -g 120 -o gun.gif --scale 8
  emberlife run --random 0.5 --seed 1 -g 1000 --stats population.csv
  printf '0 1 0\\n0 1 0\\n0 1 0\\n' | emberlife run - -g 1 -o -";

/// The spellings of `--format`.
#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    Rle,
    Cells,
    Life106,
    Mc,
    Matrix,
}

impl FormatName {
    fn format(self) -> Format {
        match self {
            Self::Rle => Format::Rle,
            Self::Cells => Format::Cells,
            Self::Life106 => Format::Life106,
            Self::Mc => Format::Macrocell,
            Self::Matrix => Format::Matrix,
        }
    }
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Generations to advance from the pattern's own
    #[arg(short, long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    generations: u64,
    /// Write .rle, .cells, .lif, .mc, .txt or .csv (each also with .gz), .ember, .png or .gif; - is standard output
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,
    /// The pattern format for -o -, or in place of a file's extension
    #[arg(long, value_parser = EnumValueParser::<FormatName>::new().map(FormatName::format))]
    format: Option<Format>,
    /// Also report the start and each K-th generation
    #[arg(long, value_name = "K")]
    every: Option<NonZeroU64>,
    /// Print each summary as one line of JSON
    #[arg(long)]
    json: bool,
    /// Write the population as CSV, for each generation unless --every says otherwise
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// The cells to picture [default: the grid, else the pattern with a margin]
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse_view, allow_hyphen_values = true)]
    view: Option<Rect>,
    /// Pixels a cell in pictures, such as 8 or 0.0625
    #[arg(long, value_name = "S", value_parser = parse_scale, allow_negative_numbers = true)]
    scale: Option<f64>,
    /// Start from this snapshot of an .ember save
    #[arg(long, value_name = "NAME")]
    snapshot: Option<String>,
    #[command(flatten)]
    world: WorldArgs,
}

fn parse_view(text: &str) -> Result<Rect> {
    let numbers: Option<Vec<i64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let Some(&[x, y, width @ 1..=i64::MAX, height @ 1..=i64::MAX]) = numbers.as_deref() else {
        return Err(Error::invalid("a view is X,Y,W,H: four whole numbers, with W and H at least 1"));
    };
    let view = Rect {
        min: Point::new(x, y),
        max: Point::new(x.saturating_add(width - 1), y.saturating_add(height - 1)),
    };
    Some(view)
        .filter(|&view| Rect::PLANE.encloses(view))
        .ok_or_else(|| Error::invalid("coordinates are limited to 2^60"))
}

fn parse_scale(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|scale: &f64| scale.is_finite() && *scale > 0.0)
        .ok_or_else(|| Error::invalid("a scale is a number above 0"))
}

/// Runs for `generations`, calling `report` at the start, at each multiple of `every`, and at the end.
/// Its flag is true at the end, which may come early if the world can go no further.
fn drive(
    timeline: &mut Timeline,
    (generations, every): (u64, Option<NonZeroU64>),
    mut report: impl FnMut(&Timeline, bool) -> Result<()>,
) -> Result<Option<Error>> {
    let first = timeline.goal();
    let last = first
        .checked_add(generations)
        .ok_or_else(|| Error::invalid("generations are counted up to 2^64 - 1"))?;
    let mut progress = Progress::new(generations);
    let mut setback = None;
    loop {
        let is_last = timeline.goal() == last || setback.is_some();
        if is_last || every.is_some() {
            progress.aside(|| report(timeline, is_last))?;
        }
        if is_last {
            return Ok(setback);
        }
        timeline
            .seek(every.map_or(last, |every| timeline.goal().saturating_add(every.get()).min(last)))
            .block()?;
        setback = match timeline
            .finish(|universe| progress.reach(universe.generation().saturating_sub(first)))
            .block()
        {
            Err(error @ (Error::DeviceLost(_) | Error::Interrupted)) => return Err(error),
            finished => finished.err(),
        };
    }
}

/// The box that holds the cells in every frame of the run.
fn rehearse(universe: &Universe, generations: u64, every: NonZeroU64) -> Result<Option<Rect>> {
    let config = crate::engine::EngineConfig { ages: Ages::Off, ..universe.config().clone() };
    let mut bounds = None;
    drive(
        &mut Timeline::new(&config, universe.pattern()?.into(), 0).block()?,
        (generations, Some(every)),
        |timeline, _| {
            bounds = bounds.into_iter().chain(timeline.universe().bounds().block()?).reduce(Rect::union);
            Ok(())
        },
    )?;
    Ok(bounds)
}

pub fn execute(args: &Args) -> Result<()> {
    if !args.world.is_given() {
        return Err(Error::invalid(
            "run needs a pattern (a file, a library name, or - for standard input) or --random",
        ));
    }
    let plan = outputs::plan(args)?;
    let recipe = args.world.recipe()?;
    // A save's snapshots stay whole in one that is written again.
    let history_budget =
        if plan.has_save() || args.snapshot.is_some() { Timeline::DEFAULT_BUDGET } else { 0 };
    let mut opened = args.world.open_headless(&recipe, Ages::on_if(plan.needs_ages()), history_budget)?;
    let arrive = |timeline: &mut Timeline| timeline.finish(|_| Ok(())).block();
    arrive(&mut opened.timeline)?;
    if let Some(name) = &args.snapshot {
        opened.timeline.return_to(name).block()?;
        arrive(&mut opened.timeline)?;
    }

    let every = args.every.or((plan.has_film() || args.stats.is_some()).then_some(NonZeroU64::MIN));
    let universe = opened.timeline.universe();
    let needs_rehearsal =
        plan.has_film() && args.view.is_none() && universe.spec().grid.finite_rect().is_none();
    let film_bounds = every
        .filter(|_| needs_rehearsal)
        .map(|every| rehearse(universe, args.generations, every))
        .transpose()?;
    crate::system::interrupt::defer(|| {});
    let mut outputs = Outputs::open(plan, args, &opened, film_bounds.flatten())?;

    let started = Instant::now();
    let setback = drive(&mut opened.timeline, (args.generations, every), |timeline, is_last| {
        let universe = timeline.universe();
        let summary =
            || Summary::of(universe, started.elapsed(), recipe.soup).map(|summary| summary.line(args.json));
        outputs.frame(universe)?;
        if is_last {
            outputs.finish(timeline)?;
        }
        match (is_last || args.every.is_some(), outputs.uses_stdout()) {
            (false, _) => Ok(()),
            (true, false) => console::say(summary()?),
            (true, true) => {
                args.json.then(summary).transpose()?.into_iter().for_each(console::note);
                outputs.print(universe)
            }
        }
    })?;
    setback.map_or(Ok(()), |error| {
        console::note(format_args!(
            "emberlife: stopped at generation {}, with every cell intact",
            opened.timeline.goal()
        ));
        Err(error)
    })
}
