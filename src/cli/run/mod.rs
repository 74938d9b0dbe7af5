//! `emberlife run`: advance a world without a window, report on it and write files.

mod args;
mod drive;
mod frames;
mod outputs;
mod pictures;
mod plan;
mod sink;
mod stats;
mod summary;

use std::num::NonZeroU64;
use std::time::Instant;

use emberlife_analysis::budgets::DEFAULT_MAX;
use emberlife_analysis::census::settle;
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_engine::Ages;

pub use self::args::Args;
use self::drive::{Schedule, Stop, drive};
use self::outputs::Outputs;
use self::pictures::plan_pictures;
use self::plan::{Kind, Plan};
use self::summary::Summary;
use super::console::{self, ProgressLine};
use super::inputs::Inputs;
use super::study::final_pattern;
use super::world::History;
use crate::cli::interrupt;
use crate::export::rest_of_show;
use crate::files::open::Opened;
use crate::files::recipe::Recipe;

/// Opens the world at the moment that the run starts from. With `--snapshot` that is the named
/// snapshot, and any `--rule` is applied once the world is there.
fn open(args: &Args, plan: &Plan, recipe: &Recipe) -> Result<Opened> {
    let ages = Ages::on_if(plan.draws() || plan.has(Kind::Save));
    let Some(snapshot) = &args.snapshot else {
        // A save that is written needs the history, so that the snapshots that were read stay
        // whole.
        let history = if plan.has(Kind::Save) { History::On } else { History::Off };
        // `planned` is the length of the run, which `--until-settled` leaves unknown.
        let planned = if args.until_settled { None } else { args.generations };
        return args.world.open_headless(recipe, ages, history, plan.drawing(), planned);
    };
    // The rule must wait: going back to the snapshot would undo it.
    let mut opened = args.world.open_headless(
        &Recipe { rule: None, ..recipe.clone() },
        ages,
        History::On,
        plan.drawing(),
        None,
    )?;
    opened.timeline.return_to(snapshot).block()?;
    opened.timeline.finish().block()?;
    if let Some(rule) = &recipe.rule {
        opened.change_rule(rule.clone()).block()?;
        console::warn_all(opened.warnings.drain(..));
    }
    Ok(opened)
}

/// The number of generations to run.
///
/// Without `--until-settled` it is `-g`, or else what is left of the pattern's script if a moving
/// picture is being made, or else 0. With it, a copy of the world is run first to find when it
/// settles, and `-g` is the most that is allowed.
fn length(args: &Args, plan: &Plan, opened: &Opened) -> Result<u64> {
    if !args.until_settled {
        let of_script =
            if plan.is_moving() { rest_of_show(&opened.show, &opened.timeline) } else { None };
        return Ok(args.generations.or(of_script).unwrap_or(0));
    }
    let universe = opened.timeline.universe();
    let max = args.generations.unwrap_or(DEFAULT_MAX);
    // The search for the end starts after the last edit or paste that is still to come.
    let pattern = final_pattern(&opened.timeline, max)?;
    // The generations up to that last change count towards `-g` too.
    let until_last_change = pattern.generation - universe.generation();
    let max = if args.generations.is_some() { max - until_last_change } else { max };
    let ending = settle(universe.runtime(), &pattern, max, &ProgressLine::new(max).progress())?;
    let passed = ending.world.generation - universe.generation();
    if let Some(reason) = ending.reason() {
        console::warn(format_args!("it has not settled after {passed} generations: {reason}"));
    }
    // A world that did not settle is run for all of `-g`, or else as far as the copy went.
    Ok(if ending.settled().is_some() { passed } else { args.generations.unwrap_or(passed) })
}

/// Runs the generations that come before the first frame of a loop.
fn run_lead_in(opened: &mut Opened, generations: u64) -> Result<()> {
    let schedule = Schedule { generations, every: None, looks_back: false };
    match drive(&mut opened.timeline, schedule, |_, _| Ok(()))? {
        Some(setback) => Err(setback),
        None => Ok(()),
    }
}

/// Carries out `emberlife run`. It checks the outputs, opens the world, works out how far to go,
/// and then writes and prints at each stop. A run that ends early with its cells intact still
/// finishes its files before it returns the error.
pub fn execute(args: &Args) -> Result<()> {
    if !args.world.is_given() {
        return Err(Error::invalid(
            "run needs a pattern (a file, a library name, or - for standard input) or --random",
        ));
    }
    let plan = Plan::new(args)?;
    let recipe = args.world.recipe()?;
    let mut opened = open(args, &plan, &recipe)?;
    plan.keep_inputs_safe(&Inputs::of(&args.world, opened.contents.as_ref()))?;

    let each_step = if plan.follows_the_run() { Some(NonZeroU64::MIN) } else { None };
    let mut schedule = Schedule {
        generations: length(args, &plan, &opened)?,
        every: args.every.or(each_step),
        looks_back: false,
    };
    plan.refuse_stale_frames(schedule)?;
    let mut pictures = None;
    if plan.draws() {
        let export = plan_pictures(args, &plan, &opened, schedule.generations)?;
        if plan.is_moving() {
            run_lead_in(&mut opened, export.timing.lead_in)?;
            schedule.generations = export.timing.generations;
            schedule.every = Some(export.timing.step);
        }
        pictures = Some(export);
    }
    interrupt::defer_briefly();
    let mut outputs = Outputs::open(plan, args, &opened, pictures)?;
    schedule.looks_back = outputs.stats.looks_back();

    let started = Instant::now();
    let setback = drive(&mut opened.timeline, schedule, |timeline, stop| {
        let universe = timeline.universe();
        // `Eve` is the generation before a stop, which is needed only to count births and deaths.
        // `Stuck` means that the run ended at the last `OnTheWay` stop, whose frame is written
        // already.
        if stop == Stop::Eve {
            return outputs.stats.remember(universe);
        }
        if stop != Stop::Stuck {
            outputs.frame(timeline)?;
        }
        if stop != Stop::OnTheWay {
            outputs.finish(timeline)?;
        }
        // A summary is printed at each stop of `--every`, and once for the last generation.
        let is_reported = match stop {
            Stop::OnTheWay => args.every.is_some(),
            Stop::End => true,
            Stop::Eve => false,
            Stop::Stuck => args.every.is_none(),
        };
        if !is_reported {
            return Ok(());
        }
        let summary = || Summary::of(universe, started.elapsed(), recipe.soup);
        // If a pattern goes to standard output, JSON moves to standard error and a plain summary is
        // left out.
        match (outputs.uses_stdout(), args.json) {
            (false, false) => console::say(summary()?)?,
            (false, true) => console::say(summary()?.json())?,
            (true, false) => {}
            (true, true) => console::note(summary()?.json()),
        }
        outputs.print(timeline)
    })?;
    let Some(error) = setback else { return Ok(()) };
    let generation = opened.timeline.goal();
    console::note(format_args!(
        "emberlife: stopped at generation {generation}, with every cell intact"
    ));
    Err(error)
}
