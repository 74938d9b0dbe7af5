//! A world's tiles in memory, and making room for more within the budget.
//!
//! A *slot* is a tile's place in storage. A *pass* advances the awake tiles by up to 16
//! generations. A *frame* is one bit plane of a tile with its *halo*, the border of 16 cells that a
//! pass reads. A *seam* is a joined edge of the grid that linking whole tiles cannot express. The
//! *margin* is the empty tiles that are kept round live cells, and `margin` counts the generations
//! for which they are enough. A *ghost* is the fading trace of a cell that has just died.

use std::sync::Arc;

use emberlife_base::error::{Error, Result};
use emberlife_life::{Grid, TILE, TilePos};
use rustc_hash::FxHashMap;

use super::frame::Piece;
use super::strands::{HALO, Strands};
use crate::ages::{AGE_PLANES, AgedTile, Ages};
use crate::store::Allowance;
use crate::tiling::{self, MARGIN, Run, Slot, TileMap, Topology};

/// About what the map and the lists of a pass take for each tile.
const BOOKKEEPING_BYTES: u64 = 256;

/// A tile's planes. One that is all zeros has none, so the margin takes no room.
#[derive(Clone, Default)]
pub struct StoredTile {
    pub cells: Vec<Strands>,
    pub countdowns: Vec<Strands>,
}

/// Where the frame of a tile at a seam comes from.
pub type Seam = Arc<[(TilePos, Piece)]>;

#[derive(Clone)]
pub struct Tiles {
    pub map: TileMap,
    /// The tile in each of the map's slots.
    pub stored: Vec<StoredTile>,
    pub seams: FxHashMap<Slot, Seam>,
    pub planes: usize,
    pub ages: Ages,
    pub allowance: Allowance,
    /// The generations for which live cells are sure to stay in tiles that have slots.
    margin: u64,
}

/// Lists the rectangles, each with its source tile, that fill the frame of the tile at `pos`, whose
/// halo crosses a joined edge of the grid. The topology gives each row as runs of cells. A run
/// extends a rectangle from the row above if it lies directly below that in both source and frame.
fn seam_of(topology: &Topology, pos: TilePos) -> Seam {
    let mut pieces = Vec::<(TilePos, Piece)>::new();
    // The pieces that reach down to the last row, and so may grow.
    let mut open = Vec::<usize>::new();
    // `tiling::HALO` is the same number as `HALO`, but signed.
    let frame_top = pos.origin().y - tiling::HALO;
    let frame_height = TILE as usize + 2 * HALO;
    for to_row in 0..frame_height {
        let y = frame_top + to_row as i64;
        let above = std::mem::take(&mut open);
        for Run { from, to: to_column, len } in topology.runs(pos, y) {
            let (column, row) = from.in_tile();
            let is_continued = |&index: &usize| {
                let (tile, piece) = pieces[index];
                let below_piece = [piece.from[0], piece.from[1] + piece.height];
                let follows_in_source = tile == from.tile() && below_piece == [column, row];
                follows_in_source && piece.to[0] == to_column && piece.width == len
            };
            let continued = above.iter().copied().find(is_continued);
            if let Some(index) = continued {
                let (_, piece) = &mut pieces[index];
                piece.height += 1;
                open.push(index);
            } else {
                let to = [to_column, to_row];
                let piece = Piece { from: [column, row], to, width: len, height: 1 };
                open.push(pieces.len());
                pieces.push((from.tile(), piece));
            }
        }
    }
    pieces.into()
}

impl Tiles {
    pub fn new(grid: Grid, planes: usize, ages: Ages, allowance: Allowance) -> Self {
        Self {
            map: TileMap::new(Topology::new(grid)),
            stored: vec![StoredTile::default()],
            seams: FxHashMap::default(),
            planes,
            ages,
            allowance,
            margin: 0,
        }
    }

    #[inline(always)]
    pub fn cells_in(&self, slot: Slot) -> &[Strands] {
        &self.stored[slot.index()].cells
    }

    pub fn cells_at(&self, pos: TilePos) -> &[Strands] {
        self.cells_in(self.map.slot(pos))
    }

    pub fn read(&self, pos: TilePos, ages: Ages) -> AgedTile {
        let StoredTile { cells, countdowns } = &self.stored[self.map.slot(pos).index()];
        let countdowns = if ages.is_on() { &countdowns[..] } else { &[] };
        AgedTile { cells: Strands::to_tile(cells), countdown: Strands::to_tile(countdowns) }
    }

    /// Reads a tile for a view in which one sample is `2^level` cells square. Above level 0 only
    /// the top two bits of each countdown affect the colour, so the other planes are left blank.
    pub fn read_for_sampling(&self, pos: TilePos, ages: Ages, level: u32) -> AgedTile {
        if level == 0 || !ages.is_on() {
            return self.read(pos, ages);
        }
        let mut tile = self.read(pos, Ages::Off);
        let countdowns = &self.stored[self.map.slot(pos).index()].countdowns;
        // The highest plane comes first, so that the tile's list of planes grows only once.
        for (index, plane) in countdowns.iter().enumerate().skip(AGE_PLANES - 2).rev() {
            *tile.countdown.plane_mut(index) = plane.to_plane();
        }
        tile
    }

    /// Replaces a tile that has a slot.
    pub fn write(&mut self, pos: TilePos, tile: &AgedTile) {
        let slot = self.map.slot(pos);
        let age_planes = if self.ages.is_on() { AGE_PLANES } else { 0 };
        self.stored[slot.index()] = StoredTile {
            cells: Strands::of_tile(&tile.cells, self.planes),
            countdowns: Strands::of_tile(&tile.countdown, age_planes),
        };
        self.map.edited(slot, tile.cells.population());
        // The new cells may lie beside tiles that have no slots.
        self.margin = 0;
    }

    /// The most that a tile may take. A pass holds its old cells and its new ones.
    pub fn slot_bytes(&self) -> u64 {
        let planes = 2 * self.planes + if self.ages.is_on() { AGE_PLANES } else { 0 };
        (planes * size_of::<Strands>()) as u64 + BOOKKEEPING_BYTES
    }

    /// The most tiles that the budget has room for.
    pub fn most(&self) -> usize {
        (self.allowance.limit / self.slot_bytes()).min(u32::MAX.into()) as usize
    }

    /// Fails if `tiles` more would not fit the budget.
    pub fn afford(&self, tiles: u64) -> Result<()> {
        let slots = tiles.saturating_add(self.map.used() as u64 - 1);
        if tiles == 0 || slots <= self.most() as u64 {
            return Ok(());
        }
        let needed = slots.saturating_mul(self.slot_bytes());
        Err(Error::over_budget(needed, self.allowance.budget))
    }

    /// Gives slots to tiles that have none, to all of them or to none.
    pub fn add(&mut self, positions: &[TilePos]) -> Result<()> {
        self.afford(positions.len() as u64)?;
        for &pos in positions {
            self.map.add(pos);
            if self.map.topology.is_seam(pos) {
                self.seams.insert(self.map.slot(pos), seam_of(&self.map.topology, pos));
            }
        }
        self.stored.resize_with(self.map.links.len(), StoredTile::default);
        Ok(())
    }

    /// Frees the tiles that have emptied. Ghosts matter only if the pass to come tracks `ages`.
    pub fn sweep(&mut self, ages: Ages) {
        for slot in self.map.idle(ages) {
            let has_ghosts = !self.stored[slot.index()].countdowns.is_empty();
            if !(ages.is_on() && has_ghosts) {
                self.map.remove(slot);
                self.seams.remove(&slot);
                self.stored[slot.index()] = StoredTile::default();
            }
        }
    }

    /// Makes sure that live cells have room to spread in a pass of `length`, and for `spare` more
    /// generations after it.
    ///
    /// It gives slots to a ring of empty tiles round the cells, and frees idle tiles if that does
    /// not fit at first. If it still does not fit, that is an error only when the margin left from
    /// earlier is too short. With `ages`, tiles that hold the traces of dead cells are not freed.
    pub fn make_margin(&mut self, length: u64, spare: u64, ages: Ages) -> Result<()> {
        let extended = self.extend_margin().or_else(|_| {
            self.sweep(ages);
            self.extend_margin()
        });
        match extended {
            Ok(()) => self.margin = MARGIN,
            Err(error) if self.margin < length + spare => return Err(error),
            Err(_) => {}
        }
        self.margin -= length;
        Ok(())
    }

    fn extend_margin(&mut self) -> Result<()> {
        self.add(&self.map.margin_gaps(self.most())?)?;
        self.map.margin_is_whole();
        Ok(())
    }
}
