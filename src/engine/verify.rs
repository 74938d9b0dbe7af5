//! Compares an engine with the reference engine: every cell, age and ghost.

use std::fmt;

use super::ages::{Ages, FRESH};
use super::cpu::Vectors;
use super::gpu::{Tuning, WorkgroupLayout};
use super::hashlife::HashLife;
use super::interface::EngineKind;
use super::runtime::{EngineChoice, Runtime};
use super::universe::Universe;
use crate::device::Gpu;
use crate::error::Result;
use crate::life::{Pattern, Point, Rect, Rule, RuleSpec, TILE};
use crate::progress::Progress;

/// The first cell, in reading order of tiles, on which two worlds disagree.
#[derive(Debug, PartialEq, Eq)]
pub struct Difference {
    pub generation: u64,
    pub cell: Point,
    /// State and countdown as found, then in the reference.
    pub found: [(u8, u8); 2],
}

fn describe((state, countdown): (u8, u8)) -> String {
    let age = (FRESH + 1).wrapping_sub(countdown);
    match (state, countdown) {
        (0, 0) => "dead".into(),
        (0, _) => format!("dead, ghost {age}"),
        (1, 0) => "live, age 26 or more".into(),
        (1, _) => format!("live, age {age}"),
        _ => format!("in state {state}, age {age}"),
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [found, reference] = self.found.map(describe);
        let Point { x, y } = self.cell;
        write!(
            f,
            "at generation {}, cell ({x}, {y}) is {found}, but {reference} in the reference",
            self.generation
        )
    }
}

/// Ages are compared if `subject` keeps them.
pub async fn compare(subject: &Universe, reference: &Universe) -> Result<Option<Difference>> {
    let ages = subject.runtime().ages;
    let worlds =
        [subject.snapshot(Rect::PLANE, ages).await?, reference.snapshot(Rect::PLANE, ages).await?];
    let mut positions = [worlds[0].positions(), worlds[1].positions()].concat();
    positions.sort_unstable();
    positions.dedup();
    for pos in positions {
        let [ours, theirs] = worlds.each_ref().map(|world| world.tile(pos));
        let wrong = |row| {
            ours.cells.differing(&theirs.cells, row)
                | ours.countdown.differing(&theirs.countdown, row)
        };
        if let Some(row) = (0..TILE as usize).find(|&row| wrong(row) != 0) {
            let column = wrong(row).trailing_zeros() as usize;
            return Ok(Some(Difference {
                generation: reference.generation(),
                cell: pos.origin().offset(column as i64, row as i64),
                found: [ours, theirs]
                    .map(|tile| (tile.cells.get(column, row), tile.countdown.get(column, row))),
            }));
        }
    }
    Ok(None)
}

/// Jump lengths either side of a pass and of the ages' reach. The last repeats.
const JUMPS: [u64; 13] = [0, 1, 2, 15, 16, 17, 24, 25, 26, 27, 33, 64, 149];

#[derive(Clone, Copy)]
pub enum KernelChoice {
    /// Every layout that the adapter has for the rule.
    All,
    /// Whichever the engine picks for each pass.
    Usual,
}

impl KernelChoice {
    /// The layouts that really run, each once.
    fn layouts(self, gpu: &Gpu, rule: &Rule) -> Vec<Option<WorkgroupLayout>> {
        match self {
            // These two stand for the ways in which software and a card count a square.
            Self::All if rule.long_range().is_some() => {
                vec![Some(WorkgroupLayout::Tall), Some(WorkgroupLayout::Portable)]
            }
            Self::All => {
                let offered = WorkgroupLayout::offered(gpu).into_iter();
                offered
                    .filter(|&layout| layout.fitted(rule, Ages::Off) == layout)
                    .map(Some)
                    .collect()
            }
            Self::Usual => vec![None],
        }
    }
}

/// What is checked against the reference.
#[derive(Clone, Copy)]
enum Subject {
    /// The GPU, with a workgroup layout or its usual choice of them.
    Kernel(Option<WorkgroupLayout>),
    Cpu(Vectors),
    HashLife,
    /// All of them in turn, changing after every jump.
    HandOvers,
}

/// The order of hand-overs, in which each engine takes over from each other one.
const RELAY: [EngineKind; 6] = {
    use EngineKind::{Cpu, Gpu, HashLife};
    [Gpu, HashLife, Cpu, HashLife, Gpu, Cpu]
};

impl Subject {
    /// Those that `runtime` allows and that can run `spec`.
    fn all(runtime: &Runtime, spec: &RuleSpec, kernels: KernelChoice) -> Result<Vec<Self>> {
        let allows = |choice| [choice, EngineChoice::Auto].contains(&runtime.choice);
        let mut subjects = Vec::new();
        if allows(EngineChoice::Gpu) {
            let layouts = kernels.layouts(runtime.gpu.open()?, &spec.rule);
            subjects.extend(layouts.into_iter().map(Self::Kernel));
        }
        if allows(EngineChoice::Cpu) {
            subjects.extend(Vectors::available().into_iter().map(Self::Cpu));
        }
        // If HashLife was asked for, it says itself why it cannot run the world.
        if runtime.choice == EngineChoice::Hash
            || allows(EngineChoice::Hash) && HashLife::can_run(spec)
        {
            subjects.push(Self::HashLife);
        }
        if runtime.choice == EngineChoice::Auto {
            subjects.push(Self::HandOvers);
        }
        Ok(subjects)
    }

    fn name(self) -> String {
        match self {
            Self::Kernel(Some(layout)) => format!("{layout} kernel"),
            Self::Kernel(None) => "usual kernel".into(),
            Self::Cpu(vectors) => format!("CPU {vectors}"),
            Self::HashLife => "HashLife".into(),
            Self::HandOvers => "hand-overs".into(),
        }
    }

    fn runtime(self, base: &Runtime) -> Runtime {
        let base = base.clone();
        match self {
            Self::Kernel(layout) => {
                let tuning = Tuning { layout, ..Tuning::default() };
                Runtime { choice: EngineChoice::Gpu, tuning, ..base }
            }
            Self::Cpu(vectors) => Runtime { choice: EngineChoice::Cpu, vectors, ..base },
            Self::HashLife => Runtime { choice: EngineChoice::Hash, ..base },
            Self::HandOvers => Runtime { choice: EngineChoice::Cpu, ..base },
        }
    }
}

pub enum Comparison {
    /// With the names of what was checked.
    Agrees(String),
    Differs {
        generation: u64,
        report: String,
    },
}

/// Runs a pattern on each engine that `runtime` allows, beside the reference.
pub async fn check(
    runtime: &Runtime,
    pattern: &Pattern,
    generations: u64,
    kernels: KernelChoice,
    progress: &Progress,
) -> Result<Comparison> {
    let subjects = Subject::all(runtime, &pattern.spec, kernels)?;
    let can_run =
        |kind: &EngineKind| *kind != EngineKind::HashLife || HashLife::can_run(&pattern.spec);
    let mut relay = RELAY.into_iter().filter(can_run).cycle();
    let plain = Runtime { choice: EngineChoice::Reference, ..runtime.clone() };
    let mut reference = Universe::of(&plain, pattern).await?;
    let mut worlds = Vec::new();
    for subject in &subjects {
        worlds.push(Universe::of(&subject.runtime(runtime), pattern).await?);
    }
    let mut done = 0;
    for jump in JUMPS.into_iter().chain(std::iter::repeat(JUMPS[JUMPS.len() - 1])) {
        let jump = jump.min(generations - done);
        reference.run(jump).await?;
        done += jump;
        for (universe, subject) in worlds.iter_mut().zip(&subjects) {
            if let Subject::HandOvers = subject
                && let Some(kind) = relay.next()
            {
                universe.hand_over(kind).await?;
            }
            universe.run(jump).await?;
            let ours = universe.population();
            let theirs = reference.population();
            let miscount = (ours != theirs)
                .then(|| format!("the population is {ours}, but {theirs} in the reference"));
            if let Some(difference) = compare(universe, &reference)
                .await?
                .map(|difference| difference.to_string())
                .or(miscount)
            {
                let report = format!("DIFFERENT with {}: {difference}", subject.name());
                return Ok(Comparison::Differs { generation: done, report });
            }
        }
        progress.report(done, generations)?;
        if done == generations {
            break;
        }
    }
    Ok(Comparison::Agrees(Vec::from_iter(subjects.into_iter().map(Subject::name)).join(", ")))
}
