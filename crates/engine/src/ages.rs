//! How long ago each cell last changed, which is what gives it its colour.
//!
//! A cell's *countdown* is `FRESH`, which is 25, when it has just changed, and falls by one each
//! generation to 0. A *ghost* is the fading trace of a cell that has just died.

use std::borrow::Cow;

use emberlife_life::{Cells, Rect, TILE, Tile, TilePos};

/// A cell's countdown when its state has just changed. It falls by one a generation, down to 0.
///
/// A live cell's age is 26 minus its countdown, and a dead cell at 25 to 22 is ghost 1 to 4. Stale
/// countdowns drain in 25 generations, so only the end of a long jump needs to track them.
pub const FRESH: u8 = 25;

/// Bits in a countdown.
pub const AGE_PLANES: usize = 5;

/// Generations at the end of a jump that track ages: [`FRESH`], rounded up to what engines do
/// fastest.
pub const TAIL: u64 = (FRESH as u64).next_power_of_two();

/// Whether ages are wanted. Only colours need them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ages {
    Off,
    On,
}

impl Ages {
    pub fn on_if(wanted: bool) -> Self {
        if wanted { Self::On } else { Self::Off }
    }

    pub fn is_on(self) -> bool {
        self == Self::On
    }
}

/// A tile's states and countdowns. The countdowns are zero where ages are not kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AgedTile {
    pub cells: Tile,
    pub countdown: Tile,
}

impl AgedTile {
    /// Replaces the cells as an edit does: those it creates are age 1, and those it erases leave no
    /// ghost.
    pub fn edit(&mut self, cells: Tile) {
        for row in 0..TILE as usize {
            let changed = cells.differing(&self.cells, row);
            let occupied = cells.occupied(row);
            self.countdown.paint(row, changed & occupied, FRESH);
            self.countdown.paint(row, changed & !occupied, 0);
        }
        self.cells = cells;
    }

    pub fn is_blank(&self) -> bool {
        self.cells.is_empty() && self.countdown.is_empty()
    }
}

/// A copy of some of a world, as engines give and take it.
#[derive(Clone, Debug, Default)]
pub struct AgedCells {
    pub cells: Cells,
    /// Each cell's countdown, held as if it were a state. `None` if ages were not wanted or not
    /// known.
    pub countdowns: Option<Cells>,
}

impl AgedCells {
    pub fn ages(&self) -> Ages {
        Ages::on_if(self.countdowns.is_some())
    }

    pub fn bytes(&self) -> u64 {
        self.cells.bytes() + self.countdowns.as_ref().map_or(0, Cells::bytes)
    }

    /// The tiles that hold a cell or a countdown, in reading order.
    pub fn positions(&self) -> Vec<TilePos> {
        let sets = self.countdowns.iter().chain([&self.cells]);
        let mut positions: Vec<_> = sets.flat_map(Cells::positions).collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    pub fn tile(&self, pos: TilePos) -> AgedTile {
        let of = |cells: &Cells| cells.tile(pos).map(Cow::into_owned).unwrap_or_default();
        AgedTile {
            cells: of(&self.cells),
            countdown: self.countdowns.as_ref().map(of).unwrap_or_default(),
        }
    }

    /// Takes in what the tile at `pos` has inside `region`.
    pub fn put_tile(&mut self, pos: TilePos, mut tile: AgedTile, region: Rect) {
        tile.cells.crop(pos, region);
        self.cells.put_tile(pos, tile.cells);
        if let Some(countdowns) = &mut self.countdowns {
            tile.countdown.crop(pos, region);
            countdowns.put_tile(pos, tile.countdown);
        }
    }

    pub fn blank(ages: Ages) -> Self {
        Self { cells: Cells::default(), countdowns: ages.is_on().then(Cells::default) }
    }
}
