//! Where worlds run and what they may use.

use std::sync::{Arc, OnceLock};

use super::ages::Ages;
use super::gpu::Tuning;
use super::store::Allowance;
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::life::{DEFAULT_BUDGET, PLANE_BYTES};
use crate::progress::Progress;

/// Which engines may work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineChoice {
    /// The GPU or HashLife, whichever is faster at the time. With no adapter, HashLife or the
    /// reference engine.
    Auto,
    /// The compute shader.
    Gpu,
    /// HashLife, on the unbounded plane.
    Hash,
    /// The plain reference engine.
    Cpu,
}

/// Opens an adapter, if there is one.
type Opener = Arc<dyn Fn() -> Option<Gpu> + Send + Sync>;

#[derive(Clone)]
pub struct EngineConfig {
    pub choice: EngineChoice,
    /// Without one, tiles run on the reference engine.
    pub gpu: Option<Gpu>,
    /// Called when a GPU is first wanted, which for a small job is never.
    pub opener: Option<Opener>,
    pub budget: u64,
    pub ages: Ages,
    pub tuning: Tuning,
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

impl EngineConfig {
    /// For tiles alone, on the GPU or on the reference engine.
    pub fn new(gpu: Option<Gpu>, ages: Ages) -> Self {
        let choice = if gpu.is_some() { EngineChoice::Gpu } else { EngineChoice::Cpu };
        Self {
            choice,
            gpu,
            opener: None,
            budget: DEFAULT_BUDGET,
            ages,
            tuning: Tuning::default(),
            progress: Progress::idle(),
        }
    }

    /// Calls `open` when a world first wants a GPU. Every world made from this or its clones shares
    /// the result.
    pub fn with_lazy_gpu(self, open: impl Fn() -> Option<Gpu> + Send + Sync + 'static) -> Self {
        let opened = OnceLock::new();
        Self { opener: Some(Arc::new(move || opened.get_or_init(&open).clone())), ..self }
    }

    /// The most bytes that a world may take.
    pub fn limit(&self, budget: Budget) -> u64 {
        // At worst a ring of empty tiles is wanted round each group of nine: 25 tiles for 9.
        let spare = self.budget.saturating_mul(3).min(1 << 30);
        self.budget.saturating_add(if budget == Budget::Replay { spare } else { 0 })
    }

    /// Whether there is an adapter, or one might yet be opened.
    pub fn may_have_gpu(&self) -> bool {
        self.gpu.is_some() || self.opener.is_some()
    }

    pub fn open_gpu(&mut self) -> Option<&Gpu> {
        if let Some(open) = self.opener.take().filter(|_| self.gpu.is_none()) {
            self.gpu = open();
        }
        self.gpu.as_ref()
    }

    /// Refuses to flatten a tree into more tiles than any tile engine could hold.
    pub(super) fn afford_tiles(&self, tiles: u64, budget: Budget) -> Result<()> {
        let needed = tiles.saturating_mul(2 * PLANE_BYTES);
        if needed > self.limit(budget) {
            Err(Error::MemoryBudget { needed, budget: self.budget })
        } else {
            Ok(())
        }
    }

    pub(super) fn allowance(&self, budget: Budget) -> Allowance {
        Allowance { budget: self.budget, limit: self.limit(budget) }
    }
}
