//! `emberlife --verify`: the GPU against the CPU reference engine.

use std::process::ExitCode;

use clap::Parser;

use super::Cli;
use super::console::{self, Progress};
use super::world::{EngineChoice, WorldArgs};
use crate::device::Blocking;
use crate::device::Gpu;
use crate::engine::gpu::{self, Shape, Tuning};
use crate::engine::verify::compare;
use crate::engine::{Ages, EngineConfig, Universe};
use crate::messages::error::{Error, Result};

const SUITE: &str = include_str!("../../assets/verify.txt");

const DEFAULT_GENERATIONS: u64 = 400;

/// Jump lengths either side of a pass and of the ages' reach. The last repeats.
const JUMPS: [u64; 13] = [0, 1, 2, 15, 16, 17, 24, 25, 26, 27, 33, 64, 149];

/// Checks one world. Returns the report of a difference, if there is one.
fn check(gpu: &Gpu, world: &WorldArgs, generations: u64, shapes: &[Option<Shape>]) -> Result<Option<String>> {
    let recipe = world.recipe()?;
    let mut opened = world.source()?.open(&recipe, &world.config(Some(gpu.clone()), Ages::On), 0).block()?;
    opened.warnings.iter().for_each(console::warn);
    opened.timeline.finish(|_| Ok(())).block()?;
    let pattern = opened.timeline.universe().pattern()?;
    drop(opened);

    let mut reference = Universe::of(&world.config(None, Ages::On), &pattern).block()?;
    let on_shape = |&shape| {
        let config = EngineConfig {
            tuning: Tuning { shape, ..Tuning::default() },
            ..world.config(Some(gpu.clone()), Ages::On)
        };
        Universe::of(&config, &pattern).block()
    };
    let mut subjects = shapes.iter().map(on_shape).collect::<Result<Vec<_>>>()?;
    let (mut done, mut progress) = (0, Progress::new(generations));
    for jump in JUMPS.into_iter().chain(std::iter::repeat(JUMPS[JUMPS.len() - 1])) {
        let jump = jump.min(generations - done);
        reference.advance(jump)?;
        done += jump;
        for (subject, shape) in subjects.iter_mut().zip(shapes) {
            subject.advance(jump)?;
            let (ours, theirs) = (subject.population(), reference.population());
            let miscount = (ours != theirs)
                .then(|| format!("the population is {ours} on the GPU but {theirs} in the reference"));
            if let Some(difference) =
                compare(subject, &reference).block()?.map(|difference| difference.to_string()).or(miscount)
            {
                let kernel = shape.map_or("usual".into(), |shape| shape.to_string());
                let command = format!("emberlife --verify {} -g {done}", world.spelt(&recipe));
                return Ok(Some(format!(
                    "DIFFERENT with the {kernel} kernel: {difference}\nReproduce with: {command}"
                )));
            }
        }
        progress.reach(done)?;
        if done == generations {
            break;
        }
    }
    Ok(None)
}

fn verify(
    gpu: &Gpu,
    world: &WorldArgs,
    generations: Option<u64>,
    mut say: impl FnMut(String) -> Result<()>,
) -> Result<ExitCode> {
    let all: Vec<_> = gpu::shapes(gpu).into_iter().map(Some).collect();
    let names: Vec<_> = all.iter().flatten().map(Shape::to_string).collect();
    say(format!(
        "Verifying {} against the reference engine. Kernel shapes: {}.",
        gpu.name(),
        names.join(", ")
    ))?;
    let mut cases = Vec::new();
    if world.is_given() {
        cases.push((world.clone(), generations.unwrap_or(DEFAULT_GENERATIONS), &all[..], None));
    }
    for line in SUITE.lines().filter(|line| !line.starts_with('#') && !world.is_given()) {
        let (reach, arguments) = line.split_once(' ').unwrap_or_default();
        let mut case = Cli::try_parse_from(["emberlife", "--verify"].into_iter().chain(arguments.split(' ')))
            .map_err(Error::invalid)?;
        case.world.adapter.clone_from(&world.adapter);
        let shapes = if reach == "all" { &all[..] } else { &[None] };
        cases.push((
            case.world,
            generations.or(case.generations).unwrap_or(DEFAULT_GENERATIONS),
            shapes,
            Some(arguments),
        ));
    }
    for (world, generations, shapes, name) in &cases {
        if let Some(report) = check(gpu, world, *generations, shapes)? {
            return say(report).map(|()| ExitCode::FAILURE);
        }
        say(format!("ok  {}", name.map_or_else(|| format!("{generations} generations"), str::to_owned)))?;
    }
    let worlds = if cases.len() == 1 { "this world".into() } else { format!("all {} worlds", cases.len()) };
    say(format!("Every cell, age and ghost agrees in {worlds}.")).map(|()| ExitCode::SUCCESS)
}

pub fn execute(world: &WorldArgs, generations: Option<u64>) -> Result<ExitCode> {
    if world.engine == EngineChoice::Cpu {
        return Err(Error::invalid("--verify compares the GPU with the CPU, so it cannot take --engine cpu"));
    }
    verify(&Gpu::headless(world.adapter.as_deref())?, world, generations, console::say)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(gpu: &Gpu, command: &str) -> (ExitCode, String) {
        let cli = Cli::try_parse_from(command.split(' ')).unwrap();
        let mut printed = String::new();
        let keep = |line: String| {
            printed = line;
            Ok(())
        };
        (verify(gpu, &cli.world, cli.generations, keep).unwrap(), printed)
    }

    #[test]
    fn a_wrong_shader_is_caught_and_the_printed_command_shows_it_again() {
        let faults = [
            // The west halo is loaded one column short, which only a whole pass can show.
            ("(west & 0xffff0000u)", "(west & 0x7fff0000u)"),
            // Cells are right, but ages are one too old.
            ("FRESH + generation + 1u", "FRESH + generation"),
        ];
        for (right, wrong) in faults {
            let mut gpu = Gpu::headless(None).unwrap();
            gpu.sabotage = Some((right, wrong));
            let (status, report) = verdict(&gpu, "emberlife --verify");
            assert!(status == ExitCode::FAILURE && report.contains("cell ("), "{report}");
            let (_, command) = report.split_once("Reproduce with: ").unwrap();
            assert_eq!(verdict(&gpu, command), (ExitCode::FAILURE, report.clone()));
        }
    }
}
