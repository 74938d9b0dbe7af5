//! `--verify`: runs a world on each engine beside the reference engine, and compares every cell, age
//! and ghost.

#[cfg(test)]
mod card_tests;
#[cfg(test)]
mod family_tests;
pub mod suite;
#[cfg(test)]
mod tests;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::{
    Ages, EngineChoice, EngineKind, HashLife, Runtime, Universe, Vectors, compare,
};
use emberlife_life::{Pattern, Rule, RuleSpec};

use crate::device::Gpu;
use crate::gpu::{OnGpu, Tuning, WorkgroupLayout};

/// Jump lengths either side of a pass and of the ages' reach. The last repeats.
const JUMPS: [u64; 13] = [0, 1, 2, 15, 16, 17, 24, 25, 26, 27, 33, 64, 149];

#[derive(Clone, Copy)]
pub enum KernelChoice {
    /// Every layout that the adapter has for the rule.
    All,
    /// Whichever the engine picks for each pass.
    Usual,
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only the command uses it"))]
    Only(WorkgroupLayout),
}

impl KernelChoice {
    /// The workgroup layouts to check, where `None` lets the engine choose. `All` leaves out a
    /// layout that the engine would replace with another for this rule, so none is checked twice.
    fn layouts(self, gpu: &Gpu, rule: &Rule) -> Vec<Option<WorkgroupLayout>> {
        match self {
            // A long-range rule has only two forms of shader. `Tall` selects the one for software
            // adapters, and `Portable` the one for real GPUs.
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
            Self::Only(layout) => vec![Some(layout)],
        }
    }
}

/// What is checked against the reference.
#[derive(Clone, Copy)]
enum Candidate {
    /// The GPU, with a workgroup layout or its usual choice of them.
    Shader(Option<WorkgroupLayout>),
    Cpu(Vectors),
    HashLife,
    StreamLife,
    /// All of them in turn, changing after every jump.
    HandOvers,
}

/// The order of hand-overs, in which each engine takes over from each other one.
const RELAY: [EngineKind; 6] = {
    use EngineKind::{Cpu, Gpu, HashLife};
    [Gpu, HashLife, Cpu, HashLife, Gpu, Cpu]
};

impl Candidate {
    /// Those that `runtime` allows and that can run `spec`.
    fn all(runtime: &Runtime, spec: &RuleSpec, kernels: KernelChoice) -> Result<Vec<Self>> {
        let allows = |choice| [choice, EngineChoice::Auto].contains(&runtime.choice);
        let mut candidates = Vec::new();
        if allows(EngineChoice::Gpu) {
            let layouts = kernels.layouts(runtime.open_gpu()?, &spec.rule);
            candidates.extend(layouts.into_iter().map(Self::Shader));
        }
        if allows(EngineChoice::Cpu) {
            candidates.extend(Vectors::available().into_iter().map(Self::Cpu));
        }
        // If HashLife was asked for, it says itself why it cannot run the world.
        for (choice, candidate) in
            [(EngineChoice::Hash, Self::HashLife), (EngineChoice::Stream, Self::StreamLife)]
        {
            if runtime.choice == choice || allows(choice) && HashLife::can_run(spec) {
                candidates.push(candidate);
            }
        }
        if runtime.choice == EngineChoice::Auto {
            candidates.push(Self::HandOvers);
        }
        Ok(candidates)
    }

    fn name(self) -> String {
        match self {
            Self::Shader(Some(layout)) => format!("{layout} kernel"),
            Self::Shader(None) => "usual kernel".into(),
            Self::Cpu(vectors) => format!("CPU {vectors}"),
            Self::HashLife => "HashLife".into(),
            Self::StreamLife => "StreamLife".into(),
            Self::HandOvers => "hand-overs".into(),
        }
    }

    fn runtime(self, base: &Runtime) -> Runtime {
        let base = base.clone();
        match self {
            Self::Shader(layout) => {
                let tuning = Tuning { layout, ..Tuning::default() };
                Runtime { choice: EngineChoice::Gpu, ..base }.with_tuning(tuning)
            }
            Self::Cpu(vectors) => Runtime { choice: EngineChoice::Cpu, vectors, ..base },
            Self::HashLife => Runtime { choice: EngineChoice::Hash, ..base },
            Self::StreamLife => Runtime { choice: EngineChoice::Stream, ..base },
            // This is only where it starts. `check` moves it from engine to engine itself.
            Self::HandOvers => Runtime { choice: EngineChoice::Cpu, ..base },
        }
    }
}

pub enum Comparison {
    /// With the names of what was checked.
    Agrees(String),
    Differs {
        #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only the command uses it"))]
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
    let candidates = Candidate::all(runtime, &pattern.spec, kernels)?;
    let can_run =
        |kind: &EngineKind| *kind != EngineKind::HashLife || HashLife::can_run(&pattern.spec);
    let mut relay = RELAY.into_iter().filter(can_run).cycle();
    let plain = Runtime { choice: EngineChoice::Reference, ..runtime.clone() };
    let mut reference = Universe::of(&plain, pattern).await?;
    let mut worlds = Vec::new();
    for candidate in &candidates {
        worlds.push(Universe::of(&candidate.runtime(runtime), pattern).await?);
    }
    let mut done = 0;
    // The jumps never run out, so the loop ends only at a difference or after the last generation.
    for jump in JUMPS.into_iter().chain(std::iter::repeat(JUMPS[JUMPS.len() - 1])) {
        let jump = jump.min(generations - done);
        reference.run(jump).await?;
        done += jump;
        for (universe, candidate) in worlds.iter_mut().zip(&candidates) {
            if let Candidate::HandOvers = candidate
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
                let report = format!("DIFFERENT with {}: {difference}", candidate.name());
                return Ok(Comparison::Differs { generation: done, report });
            }
        }
        progress.report(done, generations)?;
        if done == generations {
            break;
        }
    }
    Ok(Comparison::Agrees(Vec::from_iter(candidates.into_iter().map(Candidate::name)).join(", ")))
}
