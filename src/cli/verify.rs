//! `emberlife --verify`: every engine against the reference engine.

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_engine::{EngineChoice, Runtime};
use emberlife_life::DEFAULT_BUDGET;

use super::console::{self, ProgressLine};
use super::world::{self, Drawing, History, WorldArgs};
use crate::gpu::OnGpu;
use crate::verify::suite;
use crate::verify::{Comparison, KernelChoice, check};

/// The exit status when an engine differs from the reference engine.
const DIFFERS: u8 = 1;

const DEFAULT_GENERATIONS: u64 = 400;

/// Prints the result of one check through `say`, and returns whether the engines agreed. A pass is
/// listed under `name`. A failure gets a command that reproduces it, built from `arguments`, the
/// options that make that world.
fn tell(
    comparison: Comparison,
    name: &str,
    arguments: &str,
    say: &mut impl FnMut(String) -> Result<()>,
) -> Result<bool> {
    match comparison {
        Comparison::Agrees(subjects) => {
            say(format!("ok  {name} ({subjects})"))?;
            Ok(true)
        }
        Comparison::Differs { generation, report } => {
            say(format!(
                "{report}\nReproduce with: emberlife --verify {arguments} -g {generation}"
            ))?;
            Ok(false)
        }
    }
}

/// Checks the given world, or else the suite, and returns the exit status.
fn verify(
    runtime: &Runtime,
    world: &WorldArgs,
    generations: Option<u64>,
    mut say: impl FnMut(String) -> Result<()>,
) -> Result<u8> {
    let subject = match runtime.choice {
        EngineChoice::Cpu => "the CPU engine".into(),
        EngineChoice::Hash => "HashLife".into(),
        EngineChoice::Stream => "StreamLife".into(),
        _ => {
            let advise = |error| format!("{error}, or check the CPU alone with --engine cpu");
            runtime.open_gpu().map_err(|error| Error::Unavailable(advise(error)))?.name()
        }
    };
    say(format!("Verifying {subject} against the reference engine."))?;
    let (agrees, checked) = if world.is_given() {
        (verify_world(runtime, world, generations, &mut say)?, "this world".into())
    } else {
        let count = suite::cases().len();
        (verify_suite(runtime, world, generations, &mut say)?, format!("all {count} worlds"))
    };
    if !agrees {
        return Ok(DIFFERS);
    }
    say(format!("Every cell, age and ghost agrees in {checked}."))?;
    Ok(super::DONE)
}

/// Returns whether the engines agree on the world that the user has given.
fn verify_world(
    runtime: &Runtime,
    world: &WorldArgs,
    generations: Option<u64>,
    say: &mut impl FnMut(String) -> Result<()>,
) -> Result<bool> {
    let recipe = world.recipe()?;
    let generations = generations.unwrap_or(DEFAULT_GENERATIONS);
    let opened = world::open(world.source()?, &recipe, runtime, History::Off)?;
    console::warn_all(opened.later_edits_warning("--verify"));
    let pattern = opened.timeline.universe().pattern()?;
    drop(opened);
    let line = ProgressLine::new(generations);
    let comparison =
        check(runtime, &pattern, generations, KernelChoice::All, &line.progress()).block()?;
    // This clears the progress bar before the verdict is printed.
    drop(line);
    tell(comparison, &format!("{generations} generations"), &world.spelt(&recipe), say)
}

/// Returns whether the engines agree on every built-in world. It stops at the first difference.
fn verify_suite(
    runtime: &Runtime,
    world: &WorldArgs,
    generations: Option<u64>,
    say: &mut impl FnMut(String) -> Result<()>,
) -> Result<bool> {
    let runtime = runtime.clone().with_budget(DEFAULT_BUDGET);
    for mut case in suite::cases() {
        case.generations = generations.unwrap_or(case.generations);
        let line = ProgressLine::new(case.generations);
        let comparison = case.check(&runtime, &line.progress()).block()?;
        drop(line);

        let name = format!("{} -g {}", case.arguments, case.generations);
        let mut words = Vec::from_iter(case.arguments.split(' ').map(String::from));
        if let Some(adapter) = &world.machine.adapter {
            words.extend(["--adapter".into(), adapter.clone()]);
        }
        if !tell(comparison, &name, &console::command_line(&words), say)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Returns the exit status, which says whether the engines agree.
pub fn execute(world: &WorldArgs, generations: Option<u64>) -> Result<u8> {
    if world.machine.engine == EngineChoice::Reference {
        return Err(Error::invalid(
            "--verify compares engines with the reference, so it cannot take --engine reference",
        ));
    }
    if world.machine.engine.is_tree() && !world.is_given() {
        return Err(Error::invalid(
            "the suite has worlds that HashLife cannot run, so --engine hash or stream needs a pattern",
        ));
    }
    world.warn_of_idle_options(Drawing::Nothing);
    if world.machine.memory != DEFAULT_BUDGET && !world.is_given() {
        console::warn("--memory has no effect on the built-in suite");
    }
    verify(&world.machine.runtime(Drawing::Nothing)?.with_ages(), world, generations, console::say)
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use emberlife_engine::Ages;

    use super::*;
    use crate::device::Gpu;

    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Line {
        #[arg(short)]
        generations: Option<u64>,
        #[command(flatten)]
        world: WorldArgs,
    }

    #[test]
    fn each_line_of_the_suite_makes_the_world_that_its_arguments_do() {
        let runtime = Runtime::reference(Ages::Off);
        for case in suite::cases() {
            let world = Line::parse_from(case.arguments.split(' ')).world;
            let typed = world::open(
                world.source().unwrap(),
                &world.recipe().unwrap(),
                &runtime,
                History::Off,
            );
            let typed = typed.unwrap().timeline.universe().pattern().unwrap();
            assert!(typed == case.pattern(&runtime).block().unwrap(), "{}", case.arguments);
        }
    }

    fn comparison(gpu: &Gpu, command: &str) -> (u8, String) {
        let words = shlex::split(command.strip_prefix("emberlife --verify").unwrap()).unwrap();
        let line = Line::try_parse_from(words).unwrap();
        let mut printed = String::new();
        let keep = |line: String| {
            printed = line;
            Ok(())
        };
        let runtime =
            Runtime::without_gpu(line.world.machine.engine, Ages::On).with_gpu(gpu.clone());
        (verify(&runtime, &line.world, line.generations, keep).unwrap(), printed)
    }

    #[test]
    fn a_wrong_shader_is_caught_and_the_printed_command_shows_it_again() {
        let faults = [
            // The west halo is loaded one column short, which only a whole pass can show.
            ("(west[2] >> 22u)", "(west[2] >> 23u << 1u)"),
            // Cells are right, but ages are one too old.
            ("FRESH + generation + 1u", "FRESH + generation"),
        ];
        for (right, wrong) in faults {
            let mut gpu = Gpu::headless(None).unwrap();
            gpu.sabotage = Some((right, wrong));
            let (status, report) = comparison(&gpu, "emberlife --verify");
            assert!(status == DIFFERS && report.contains("cell ("), "{report}");
            let (_, command) = report.split_once("Reproduce with: ").unwrap();
            assert_eq!(comparison(&gpu, command), (DIFFERS, report.clone()));
        }
    }
}
