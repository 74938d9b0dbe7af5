//! Where worlds run and what they may use. Every world is made from a [`Runtime`], in the library,
//! on the command line and in the viewers.

use std::sync::Arc;

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_base::threads::Threads;
use emberlife_life::{DEFAULT_BUDGET, PLANE_BYTES};

use super::accelerator::{Accelerator, NoGpu};
use super::ages::Ages;
use super::cpu::Vectors;
use super::interface::EngineKind;
use super::store::Allowance;

/// Which engines may work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineChoice {
    /// The GPU, the CPU or HashLife, whichever is fastest at the time.
    Auto,
    /// The compute shader.
    Gpu,
    /// HashLife, on the unbounded plane.
    Hash,
    /// StreamLife, which is HashLife for machines whose streams of ships pass each other.
    Stream,
    /// The SIMD tile engine, on every core.
    Cpu,
    /// The plain engine that checks the others. It is slow.
    Reference,
}

impl EngineChoice {
    /// Whether it keeps the world as a tree, and so runs only on the unbounded plane.
    #[doc(hidden)]
    pub fn is_tree(self) -> bool {
        matches!(self, Self::Hash | Self::Stream)
    }
}

/// An engine, a memory budget, threads and a GPU device for many worlds to share. The device is
/// opened when it is first needed, and clones share it.
#[derive(Clone)]
pub struct Runtime {
    pub choice: EngineChoice,
    pub gpu: Arc<dyn Accelerator>,
    pub threads: Threads,
    pub vectors: Vectors,
    pub budget: u64,
    pub ages: Ages,
    /// Whether tiles that have stopped changing are passed over. Only benchmarks say no.
    pub may_sleep: bool,
    /// The generations that its worlds are going to be run for, if that is known.
    pub planned: Option<u64>,
    /// Follows edits and copies of many tiles.
    pub progress: Progress,
}

/// How strictly the memory budget is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    Strict,
    /// For going where the world has been. How much room an engine wants there depends on where it
    /// set out from, so a replay may need more than the first run did.
    Replay,
}

impl Runtime {
    /// Sets the bytes that each world may take.
    pub fn with_budget(self, bytes: u64) -> Self {
        Self { budget: bytes, ..self }
    }

    /// Has its worlds keep each cell's age, so that pictures show it.
    pub fn with_ages(self) -> Self {
        Self { ages: Ages::On, ..self }
    }

    /// Uses `count` threads, and at least one, in place of one for each core. Results do not depend
    /// on it.
    pub fn with_threads(self, count: usize) -> Self {
        Self { threads: Threads::new(count), ..self }
    }

    /// Has `progress` follow the calls that are made on it, which fail with
    /// [`Error::Interrupted`](emberlife_base::error::Error::Interrupted) if that is cancelled.
    pub fn with_progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// Tells `auto` how long its worlds will run, so that they can start on the right engine.
    pub fn planning(self, generations: u64) -> Self {
        Self { planned: Some(generations), ..self }
    }

    /// Keeps to the processor, and never opens an adapter.
    pub fn without_adapter(self) -> Self {
        Self { gpu: Arc::new(NoGpu), ..self }
    }

    /// A runtime that never opens an adapter.
    pub fn without_gpu(choice: EngineChoice, ages: Ages) -> Self {
        Self {
            choice,
            gpu: Arc::new(NoGpu),
            threads: Threads::all(),
            vectors: Vectors::widest(),
            budget: DEFAULT_BUDGET,
            ages,
            may_sleep: true,
            planned: None,
            progress: Progress::idle(),
        }
    }

    /// A runtime for the reference engine alone.
    pub fn reference(ages: Ages) -> Self {
        Self::without_gpu(EngineChoice::Reference, ages)
    }

    /// For a second world that is only asked a question. It keeps no ages and may use any engine.
    pub fn for_scouting(&self) -> Self {
        Self { choice: EngineChoice::Auto, ages: Ages::Off, ..self.clone() }
    }

    /// For a small question that a viewer asks on the side. It needs no device, so it may block.
    pub fn for_quick_study(&self) -> Self {
        Self { gpu: Arc::new(NoGpu), progress: Progress::idle(), ..self.for_scouting() }
    }

    /// Whether a viewer shows its worlds and has a GPU to run them on.
    pub(super) fn is_watched(&self) -> bool {
        self.ages.is_on() && self.gpu.facts().is_some()
    }

    /// The engine that a world gets when it is to be kept as tiles and nothing has been measured.
    pub(super) fn first_tile_engine(&self) -> EngineKind {
        match self.choice {
            EngineChoice::Gpu => EngineKind::Gpu,
            EngineChoice::Cpu => EngineKind::Cpu,
            EngineChoice::Reference => EngineKind::Reference,
            EngineChoice::Auto if self.is_watched() => EngineKind::Gpu,
            EngineChoice::Auto | EngineChoice::Hash | EngineChoice::Stream => EngineKind::Cpu,
        }
    }

    /// The most bytes that a world may take.
    pub fn limit(&self, budget: Budget) -> u64 {
        // At worst a ring of empty tiles is wanted round each group of nine: 25 tiles for 9.
        let spare = self.budget.saturating_mul(3).min(1 << 30);
        self.budget.saturating_add(if budget == Budget::Replay { spare } else { 0 })
    }

    /// Refuses to flatten a tree into more tiles than any tile engine could hold.
    pub(super) fn afford_tiles(&self, tiles: u64, budget: Budget) -> Result<()> {
        // A tile engine holds each tile at least twice: before a pass and after it.
        let needed = tiles.saturating_mul(2 * PLANE_BYTES);
        if needed > self.limit(budget) {
            Err(Error::over_budget(needed, self.budget))
        } else {
            Ok(())
        }
    }

    pub fn allowance(&self, budget: Budget) -> Allowance {
        Allowance { budget: self.budget, limit: self.limit(budget) }
    }
}
