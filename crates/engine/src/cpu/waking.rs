//! Which tiles a pass must run.
//!
//! A tile sleeps if nothing within its reach changed in the last pass, since the same input gives
//! the same output.
//!
//! A *pass* advances the awake tiles by up to 16 generations. It reads a *halo* of 16 cells round
//! each. A *slot* is a tile's place in storage. A *seam* is a joined edge of the grid that linking
//! whole tiles cannot express.

use emberlife_base::error::Result;
use emberlife_life::{Edges, Grid, Rect, TilePos};
use rustc_hash::FxHashSet;

use super::tiles::Tiles;
use crate::ages::Ages;
use crate::slice::check_room;
use crate::tiling::{HALO, Slot, Summary};

/// Why a tile is run.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Cause {
    #[default]
    Asleep,
    /// Its cells only repeat themselves, but their ages have not settled yet.
    Ageing,
    /// Something within its reach has changed.
    Disturbed,
}

/// The tiles of the next pass.
#[derive(Clone, Default)]
pub struct Roster {
    causes: Vec<Cause>,
    slots: Vec<Slot>,
}

/// The directions of a tile's neighbours, in reading order.
const NORTH: usize = 1;
const WEST: usize = 3;
const EAST: usize = 5;
const SOUTH: usize = 7;

impl Roster {
    /// Lists a tile for the pass, once only. If it is listed already, the stronger cause is kept.
    fn add(&mut self, slot: Slot, cause: Cause) {
        let known = &mut self.causes[slot.index()];
        if slot != Slot::EMPTY && *known < cause {
            if *known == Cause::Asleep {
                self.slots.push(slot);
            }
            *known = cause;
        }
    }

    /// Empties the roster. The tiles come in the order of their slots, which keeps neighbours
    /// together in the cache.
    pub fn take(&mut self) -> impl Iterator<Item = (Slot, Cause)> {
        self.slots.sort_unstable_by_key(|slot| slot.0);
        self.slots.drain(..).map(|slot| (slot, std::mem::take(&mut self.causes[slot.index()])))
    }

    pub fn wake(&mut self, tiles: &Tiles, slots: impl Iterator<Item = Slot>) {
        self.causes.resize(tiles.stored.len(), Cause::Asleep);
        for slot in slots {
            self.add(slot, Cause::Disturbed);
        }
    }

    /// Adds those of the `restless` tiles whose ages have not settled.
    pub fn add_ageing(&mut self, tiles: &Tiles, restless: &[Slot]) {
        self.causes.resize(tiles.stored.len(), Cause::Asleep);
        for &slot in restless {
            if tiles.map.statuses()[slot.index()].undrained > 0 {
                self.add(slot, Cause::Ageing);
            }
        }
    }

    /// Wakes the tiles whose halos hold a change in one of the `restless` tiles.
    pub fn wake_neighbours(&mut self, tiles: &Tiles, restless: &[Slot]) {
        self.causes.resize(tiles.stored.len(), Cause::Asleep);
        let map = &tiles.map;
        let mut has_changed = false;
        for &slot in restless {
            let summary = map.statuses()[slot.index()];
            if summary.changes == 0 {
                continue;
            }
            has_changed = true;
            for (direction, neighbour) in map.neighbours(slot).into_iter().enumerate() {
                if summary.has_change_towards(direction) {
                    self.add(neighbour, Cause::Disturbed);
                }
            }
        }
        // A change may cross a seam to anywhere, so the tiles there sleep only when all do.
        if has_changed {
            self.wake(tiles, tiles.seams.keys().copied());
        }
    }

    /// Wakes every tile within `reach` cells of any of the `boxes`, for a long-range rule. Missing
    /// tiles get slots first. If idle tiles must be freed for that, `ages` says whether to keep
    /// those that hold the traces of dead cells.
    pub fn wake_within_reach(
        &mut self,
        tiles: &mut Tiles,
        grid: Grid,
        reach: i64,
        boxes: Vec<Rect>,
        ages: Ages,
    ) -> Result<()> {
        let mut due = FxHashSet::default();
        for cells in boxes.into_iter().filter_map(|cells| cells.intersection(grid.rect())) {
            check_room(cells.grown(reach))?;
            // `folded` gives the parts of the grid that the box covers, across joined edges too.
            due.extend(folded(cells.grown(reach), grid).flat_map(Rect::tiles));
            if due.len() > tiles.most() {
                // So many tiles cannot fit, so this returns the budget's error.
                return tiles.afford(due.len() as u64);
            }
        }
        let missing = |tiles: &Tiles| {
            let is_missing = |pos: &TilePos| tiles.map.slot(*pos) == Slot::EMPTY;
            let mut positions = Vec::from_iter(due.iter().copied().filter(is_missing));
            positions.sort_unstable();
            positions
        };
        if tiles.add(&missing(tiles)).is_err() {
            tiles.sweep(ages);
            tiles.add(&missing(tiles))?;
        }
        tiles.map.margin_is_whole();
        self.wake(tiles, due.iter().map(|&pos| tiles.map.slot(pos)));
        Ok(())
    }
}

/// A box round the changes in the tile at `pos`, if it has any.
pub fn changed_box(pos: TilePos, summary: Summary) -> Option<Rect> {
    let inset = |direction| if summary.has_change_towards(direction) { 0 } else { HALO };
    let Rect { min, max } = pos.rect();
    let min = min.offset(inset(WEST), inset(NORTH));
    let max = max.offset(-inset(EAST), -inset(SOUTH));
    if summary.changes != 0 { Some(Rect { min, max }) } else { None }
}

/// The parts of a grid that `rect` covers. On a torus it may hang over an edge by up to a lap.
fn folded(rect: Rect, grid: Grid) -> impl Iterator<Item = Rect> {
    let whole = grid.rect();
    let wraps = grid.edges() == Edges::WRAP && !whole.encloses(rect);
    let laps = if wraps { Rect::centred(3, 3) } else { Rect::centred(1, 1) };
    laps.points().filter_map(move |lap| {
        rect.offset(lap.x * whole.width(), lap.y * whole.height()).intersection(whole)
    })
}
