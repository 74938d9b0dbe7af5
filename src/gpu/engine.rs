//! The GPU engine as the rest of the program sees it: a store of tiles that can be advanced.
//!
//! The *atlas* holds the tiles in textures, and a *stepper* runs the shaders that advance them.

use std::time::Duration;

use emberlife_base::error::Result;
use emberlife_engine::ages::{AgedTile, Ages};
use emberlife_engine::interface::Pending;
use emberlife_engine::samples::{Raster, Samples, TileTotal};
use emberlife_engine::slice::{Slice, SliceResult};
use emberlife_engine::store::{Allowance, TileStore};
use emberlife_engine::tiling::PASS;
use emberlife_engine::tiling::Slot;
use emberlife_life::{Edges, Grid, Rule, RuleSpec, TilePos};

use super::atlas::Atlas;
use super::layout::WorkgroupLayout;
use super::passes::PassStepper;
use super::ranged::RangedStepper;
use super::sampler::sample_tiles;
use crate::device::Gpu;

/// Choices that never change a result, for benchmarks and verification to vary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// `None` is the adapter's fastest that works. One that is given is used unchecked.
    pub layout: Option<WorkgroupLayout>,
    /// A divisor of [`PASS`].
    pub longest_pass: u64,
    pub sleep: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { layout: None, longest_pass: PASS, sleep: true }
    }
}

/// What advances the cells of an atlas.
enum Stepper {
    /// For every rule whose neighbours are the eight adjacent cells, as Life's are.
    Passes(Box<PassStepper>),
    LongRange(Box<RangedStepper>),
}

pub struct GpuEngine {
    atlas: Atlas,
    stepper: Stepper,
}

impl GpuEngine {
    pub fn new(
        gpu: &Gpu,
        spec: &RuleSpec,
        ages: Ages,
        allowance: Allowance,
        tuning: Tuning,
    ) -> Result<Self> {
        let Some(ranged) = spec.rule.long_range() else {
            let atlas = Atlas::new(gpu, spec.grid, spec.rule.planes(), ages, allowance)?;
            let stepper = PassStepper::new(gpu, &spec.rule, tuning)?;
            return Ok(Self { atlas, stepper: Stepper::Passes(stepper.into()) });
        };
        // The long-range stepper joins a torus's edges itself, so its atlas has dead ones.
        let [width, height] = [spec.grid.width(), spec.grid.height()].map(|side| side.unwrap_or(0));
        let grid = Grid::new(width, height, Edges::Dead)?;
        let atlas = Atlas::new(gpu, grid, spec.rule.planes(), ages, allowance)?;
        let stepper = RangedStepper::new(gpu, spec, ranged, tuning)?;
        Ok(Self { atlas, stepper: Stepper::LongRange(stepper.into()) })
    }
}

impl TileStore for GpuEngine {
    fn advance(&mut self, slice: Slice) -> Pending<'_, SliceResult> {
        match &mut self.stepper {
            Stepper::Passes(stepper) => Box::pin(stepper.run_slice(&mut self.atlas, slice)),
            Stepper::LongRange(stepper) => Box::pin(stepper.run_slice(&mut self.atlas, slice)),
        }
    }

    fn take_setup_time(&mut self) -> Duration {
        match &mut self.stepper {
            Stepper::Passes(stepper) => std::mem::take(&mut stepper.setup_time),
            Stepper::LongRange(_) => Duration::ZERO,
        }
    }

    fn lag(&self) -> u64 {
        self.atlas.lag()
    }

    fn catch_up(&mut self) -> Pending<'_, ()> {
        Box::pin(self.atlas.catch_up())
    }

    fn sample(&self, raster: Raster, ages: Ages) -> Pending<'_, Samples> {
        Box::pin(sample_tiles(&self.atlas, raster, ages))
    }

    fn tile_totals(&self) -> Vec<TileTotal> {
        self.atlas.map().tile_totals()
    }

    fn holds(&self, pos: TilePos) -> bool {
        self.atlas.map().slot(pos) != Slot::EMPTY
    }

    fn population(&self) -> u64 {
        self.atlas.map().totals.population
    }

    fn tile_count(&self, ages: Ages) -> u64 {
        self.atlas.map().tile_count(ages)
    }

    fn bytes(&self) -> u64 {
        u64::from(self.atlas.textures().capacity) * self.atlas.slot_bytes()
    }

    fn allow(&mut self, allowance: Allowance) {
        self.atlas.allow(allowance);
    }

    fn check_budget(&self, tiles: u64) -> Result<()> {
        self.atlas.afford(tiles)
    }

    fn reserve<'a>(&'a mut self, positions: &'a [TilePos]) -> Pending<'a, ()> {
        Box::pin(self.atlas.add_tiles(positions))
    }

    fn read(&self, positions: &[TilePos], ages: Ages) -> Pending<'static, Vec<AgedTile>> {
        self.atlas.read(positions, ages)
    }

    fn write<'a>(&'a mut self, tiles: &'a [(TilePos, AgedTile)]) -> Pending<'a, ()> {
        Box::pin(self.atlas.write(tiles))
    }

    fn set_rule(&mut self, rule: &Rule) {
        if let Stepper::Passes(stepper) = &mut self.stepper {
            stepper.set_rule(rule);
        }
    }
}
