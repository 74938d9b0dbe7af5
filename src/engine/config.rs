//! Where worlds run and what they may use.

use super::ages::Ages;
use super::gpu::Tuning;
use super::store::Allowance;
use crate::device::Gpu;
use crate::life::DEFAULT_BUDGET;

#[derive(Clone)]
pub struct EngineConfig {
    /// `None` is the reference engine.
    pub gpu: Option<Gpu>,
    pub budget: u64,
    pub ages: Ages,
    pub tuning: Tuning,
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
    pub fn new(gpu: Option<Gpu>, ages: Ages) -> Self {
        Self { gpu, budget: DEFAULT_BUDGET, ages, tuning: Tuning::default() }
    }

    /// The most bytes that a world may take.
    pub fn limit(&self, budget: Budget) -> u64 {
        // At worst a ring of empty tiles is wanted round each group of nine: 25 tiles for 9.
        let spare = self.budget.saturating_mul(3).min(1 << 30);
        self.budget.saturating_add(if budget == Budget::Replay { spare } else { 0 })
    }

    pub(super) fn allowance(&self, budget: Budget) -> Allowance {
        Allowance { budget: self.budget, limit: self.limit(budget) }
    }
}
