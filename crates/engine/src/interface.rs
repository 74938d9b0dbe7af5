//! What every engine does. A [`Universe`](super::Universe) knows its engine only through this
//! trait.

use std::pin::Pin;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_life::{Rect, RuleSpec};

use super::ages::{AgedCells, Ages};
use super::change::Change;
use super::runtime::{Budget, Runtime};
use super::samples::{Detail, Raster, Samples};
use super::slice::{Slice, SliceResult};
use super::tiled::{Patch, Tiled};

/// An answer that may have to wait for the GPU.
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// An answer that is known already.
pub fn ready<'a, T: 'a>(answer: Result<T>) -> Pending<'a, T> {
    Box::pin(std::future::ready(answer))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EngineKind {
    Gpu,
    Cpu,
    HashLife,
    /// This only names HashLife to the user, while it separates streams.
    StreamLife,
    Reference,
}

impl EngineKind {
    /// Its name in the viewers.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu => "GPU",
            Self::HashLife => "HashLife",
            Self::StreamLife => "StreamLife",
            Self::Cpu => "CPU",
            Self::Reference => "Reference",
        }
    }

    /// Its name after `--engine`, and in JSON.
    pub fn option(self) -> &'static str {
        match self {
            Self::Gpu => "gpu",
            Self::HashLife => "hash",
            Self::StreamLife => "stream",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
        }
    }
}

/// How much work a world would be for an engine that keeps tiles.
#[derive(Clone, Copy)]
pub struct Workload {
    pub tiles: u128,
    /// The tiles that have lately changed. The others would sleep.
    pub busy_tiles: u128,
    /// The generations of a leap that is only partly done.
    pub unfinished: u64,
    /// About how long a tile takes under the rule, where Life takes 1.
    pub rule_cost: f64,
    pub planes: usize,
}

/// A copy of a world from a little earlier, from which replaying gives the present with its ages.
pub struct ReplayStart {
    pub world: AgedCells,
    pub generation: u64,
    /// How many changes have been made since.
    pub changes: usize,
}

pub trait Engine: Send + Sync {
    fn kind(&self) -> EngineKind;

    /// Does one slice of a jump. After an error other than a lost device, the cells are as they
    /// were.
    fn advance(&mut self, slice: Slice) -> Pending<'_, SliceResult>;

    /// By how many generations the totals are behind the cells. It is 0 unless a slice has
    /// [let its report be late](super::slice::Reports::MayBeLate).
    fn lag(&self) -> u64 {
        0
    }

    /// Waits until the totals are those of the present cells.
    fn catch_up(&mut self) -> Pending<'_, ()> {
        ready(Ok(()))
    }

    /// See [`TileStore::take_setup_time`](super::store::TileStore::take_setup_time).
    fn take_setup_time(&mut self) -> Duration {
        Duration::ZERO
    }

    /// Makes an edit or changes the rule. It returns what was replaced, if that is cheap to keep.
    fn change<'a>(&'a mut self, change: &'a Change) -> Pending<'a, Option<Patch>>;

    /// Copies the cells of `region`. `runtime` supplies a second engine, if the ages need one.
    fn snapshot<'a>(
        &'a self,
        region: Rect,
        ages: Ages,
        runtime: &'a Runtime,
    ) -> Pending<'a, AgedCells>;

    /// Gives one number for each cell or block of `raster`, which the fragment shader turns into a
    /// colour.
    fn sample<'a>(
        &'a self,
        raster: Raster,
        ages: Ages,
        detail: Detail,
        runtime: &'a Runtime,
    ) -> Pending<'a, Samples>;

    /// From this level of zoom on, samples tell a block's youth by whether it changes, and need no
    /// ages.
    fn coarse_level(&self) -> u32;

    fn population(&self) -> u128;

    fn population_in(&self, region: Rect) -> Pending<'_, u128>;

    /// The box round every cell.
    fn bounds(&self) -> Pending<'_, Option<Rect>>;

    /// How many cells a change to `spec` would drop.
    fn dropped_cells<'a>(&'a self, spec: &'a RuleSpec) -> Pending<'a, u128>;

    /// About how many tiles its cells take, or would take.
    fn tile_count(&self) -> u128;

    fn workload(&self) -> Workload;

    /// The bytes that are counted against the memory budget.
    fn bytes(&self) -> u64;

    fn hold_to(&mut self, budget: Budget, runtime: &Runtime);

    /// A tile engine of some `kind` that has the cells and ages of `region`, and perhaps some round
    /// it.
    fn to_tiles<'a>(
        &'a self,
        kind: EngineKind,
        region: Rect,
        runtime: &'a Runtime,
        budget: Budget,
    ) -> Pending<'a, Tiled>;

    /// Its tiles, if it keeps its cells so. A save streams those, where a snapshot would copy them
    /// all.
    fn tiles(&self) -> Option<&Tiled> {
        None
    }

    /// Takes back the last change, with the patch that [`Self::change`] returned.
    fn revert(&mut self, _patch: Patch) -> Pending<'_, ()> {
        ready(Err(Error::invalid("this engine makes no patches")))
    }

    /// Whether a change failed half way, so that the world must be restored.
    fn is_torn(&self) -> bool {
        false
    }

    /// Whether its cost follows what the pattern has done before, and not the length of a jump.
    /// Such an engine is quickest in jumps that are powers of two.
    fn skips_time(&self) -> bool {
        false
    }

    /// Whether it is HashLife, and is running as StreamLife just now.
    fn separates_streams(&self) -> bool {
        false
    }

    /// An engine that stores no ages gives the earlier world from which they can be had.
    fn replay_start(&self) -> Option<ReplayStart> {
        None
    }

    /// Takes on other cells and keeps what it has learnt of the rule. It returns whether it could.
    fn reload(&mut self, _spec: &RuleSpec, _generation: u64, _world: &AgedCells) -> Result<bool> {
        Ok(false)
    }
}
