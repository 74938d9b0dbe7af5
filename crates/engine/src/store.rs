//! What an engine that keeps its cells in tiles must supply. [`Tiled`](super::tiled::Tiled) does
//! the rest.

use std::time::Duration;

use emberlife_base::error::Result;
use emberlife_life::{Rule, TilePos};

use super::ages::{AgedTile, Ages};
use super::interface::{Pending, ready};
use super::samples::{Raster, Samples, TileTotal};
use super::slice::{Slice, SliceResult};

/// The bytes that a world may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    /// What the user asked for. Room for growth is taken only from this.
    pub budget: u64,
    /// Where the world is stopped.
    pub limit: u64,
}

pub trait TileStore: Send + Sync {
    /// Every tile that may hold a cell or a countdown.
    fn tile_totals(&self) -> Vec<TileTotal>;
    fn holds(&self, pos: TilePos) -> bool;
    fn population(&self) -> u64;

    /// How many tiles hold cells, or with `ages` may hold a ghost too.
    fn tile_count(&self, ages: Ages) -> u64 {
        self.tile_totals().iter().filter(|tile| ages.is_on() || tile.population > 0).count() as u64
    }
    /// Bytes counted against the memory budget.
    fn bytes(&self) -> u64;
    fn allow(&mut self, allowance: Allowance);
    /// Fails if `tiles` more would not fit the budget.
    fn check_budget(&self, tiles: u64) -> Result<()>;
    /// Makes room for tiles that are not held yet, for all of them or for none.
    fn reserve<'a>(&'a mut self, positions: &'a [TilePos]) -> Pending<'a, ()>;
    /// The tiles as they are now, however much later the answer is waited for.
    fn read(&self, positions: &[TilePos], ages: Ages) -> Pending<'static, Vec<AgedTile>>;
    /// Replaces tiles that are held or reserved.
    fn write<'a>(&'a mut self, tiles: &'a [(TilePos, AgedTile)]) -> Pending<'a, ()>;
    /// Changes to another Life-like or Generations rule with the same number of states.
    fn set_rule(&mut self, rule: &Rule);
    /// After an error other than a lost device, the cells are as they were.
    fn advance(&mut self, slice: Slice) -> Pending<'_, SliceResult>;
    /// Samples at a level where a block is smaller than a tile.
    fn sample(&self, raster: Raster, ages: Ages) -> Pending<'_, Samples>;

    /// By how many generations the totals are behind the cells. It is 0 unless a slice has
    /// [let its report be late](super::slice::Reports::MayBeLate).
    fn lag(&self) -> u64 {
        0
    }

    /// Waits until the totals are those of the present cells.
    fn catch_up(&mut self) -> Pending<'_, ()> {
        ready(Ok(()))
    }

    /// The time that it has spent on compiling and testing shaders since it was last asked. That says
    /// nothing of how fast it is.
    fn take_setup_time(&mut self) -> Duration {
        Duration::ZERO
    }
}
