//! Advancing worlds: [`Universe`] over the GPU engine or the plain reference engine.

mod change;
pub(crate) mod gpu;
mod reference;
mod samples;
#[cfg(test)]
mod tests;
mod universe;
pub(crate) mod verify;

use std::time::Duration;

pub(crate) use change::Change;
pub(crate) use samples::{Raster, Sample, Samples};
pub use universe::Universe;
pub(crate) use universe::{EngineConfig, Patch};

use crate::life::{Rect, Rule, TILE, Tile, TilePos};
use crate::messages::error::{Error, Result};

/// A cell's countdown when its state has just changed. It falls by one a generation, down to 0.
///
/// A live cell's age is 26 minus its countdown, and a dead cell at 25 to 22 is ghost 1 to 4. Stale
/// countdowns drain in 25 generations, so only the end of a long jump needs to track them.
pub(crate) const FRESH: u8 = 25;

/// Bits in a countdown.
pub(crate) const AGE_PLANES: usize = 5;

/// Generations at the end of a jump that track ages: [`FRESH`], rounded up to whole passes.
pub(crate) const TAIL: u64 = (FRESH as u64).next_multiple_of(gpu::PASS);

/// A tile's states and countdowns. The countdowns are zero where ages are not kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct AgedTile {
    pub cells: Tile,
    pub countdown: Tile,
}

impl AgedTile {
    /// Replaces the cells as an edit does: those it creates are age 1, and those it erases leave no ghost.
    pub fn edit(&mut self, cells: Tile) {
        for row in 0..TILE as usize {
            let (changed, occupied) = (cells.differing(&self.cells, row), cells.occupied(row));
            self.countdown.paint(row, changed & occupied, FRESH);
            self.countdown.paint(row, changed & !occupied, 0);
        }
        self.cells = cells;
    }

    pub fn is_blank(&self) -> bool {
        self.cells.is_empty() && self.countdown.is_empty()
    }
}

/// What an engine knows of a tile without reading it.
#[derive(Clone, Copy, Debug)]
struct TileTotal {
    pos: TilePos,
    population: u32,
    changing: bool,
}

/// One bounded piece of work.
#[derive(Clone, Copy, Debug)]
struct Slice {
    generation: u64,
    /// The most generations to advance, at least 1.
    most: u64,
    aged: bool,
    /// About how long it may take.
    time: Duration,
    /// Whether it may also wait for a shader to compile.
    patient: bool,
}

/// What a slice achieved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Advanced(u64),
    /// Part of a pass. Cells can be sampled but not read or written until later slices finish it.
    Partial,
    Compiling,
}

trait Engine: Send {
    /// Every tile that may hold a cell or a countdown.
    fn tile_totals(&self) -> Vec<TileTotal>;
    fn holds(&self, pos: TilePos) -> bool;
    fn population(&self) -> u64;
    /// Bytes counted against the memory budget.
    fn bytes(&self) -> u64;
    /// Fails if `tiles` more would not fit the budget.
    fn check_budget(&self, tiles: u64) -> Result<()>;
    /// Makes room for tiles that are not held yet, for all of them or for none.
    fn reserve(&mut self, positions: &[TilePos]) -> Result<()>;
    fn read(&self, positions: &[TilePos], with_ages: bool) -> Result<Vec<AgedTile>>;
    /// Replaces tiles that are held or reserved.
    fn write(&mut self, tiles: &[(TilePos, AgedTile)]) -> Result<()>;
    /// Changes to a rule with the same number of states.
    fn set_rule(&mut self, rule: Rule);
    /// After an error other than a lost device, the cells are as they were.
    fn advance(&mut self, slice: Slice) -> Result<Progress>;
    /// Samples at a level where a block is smaller than a tile.
    fn sample(&self, raster: Raster, with_ages: bool) -> Result<Samples>;
}

/// Fails if cells in `rect` could reach the coordinate limit before an engine next looks.
fn check_room(rect: Rect) -> Result<()> {
    if Rect::PLANE.encloses(rect.grown(TILE)) {
        return Ok(());
    }
    Err(Error::invalid("the pattern has reached the coordinate limit of 2^60 and cannot run further"))
}
