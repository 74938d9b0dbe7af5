//! Which tile lies in which slot. The GPU engine mirrors the tables of this map to its device.
//!
//! A *slot* is a tile's place in its engine's storage. The *margin* is the rings of empty tiles
//! that are kept round live cells for them to grow into, and a *sweep* frees the empty tiles beyond
//! it. A tile's ages *drain* until every countdown in it is 0.
//!
//! A *seam* is a joined edge of the grid that linking whole tiles cannot express. The GPU assembles
//! a tile at a seam, with the cells round it, in *staging slots*. The *rim* is the tiles that it
//! may take those cells from.
//!
//! A *pass* advances the awake tiles by some generations. `churn` counts the tiles added or emptied
//! since the last sweep. A tile is *surrounded* once it has been given its margin, and *exposed*
//! while it waits for that. The *inner rings* are all of the margin but its outermost ring.

use std::collections::BTreeSet;
use std::ops::Range;

use emberlife_base::error::Result;
use emberlife_life::{Rect, TILE, TilePos};
use rustc_hash::{FxHashMap, FxHashSet};

use super::slot::{Links, Slot, Stretch, Summary};
use super::topology::{Run, Topology};
use super::{HALO, MARGIN};
use crate::ages::{Ages, FRESH};
use crate::samples::TileTotal;
use crate::slice::check_room;

/// Table rows are uploaded in groups of this many, trading bytes for calls.
const GROUP: usize = 512;

/// Staging slots for each seam tile; see seam.wgsl.
pub const STAGING_SLOTS: u32 = 6;

/// [`Summary::changes`] with a change towards each of the 3 x 3 tiles.
const CHANGED_EVERYWHERE: u16 = 0x1ff;

/// Which of a seam tile's staging slots stands for each of the 3 x 3 tiles round it. The halo rows
/// above and below share three slots.
const STAGING_AROUND: [u32; 9] = [3, 4, 5, 0, 1, 2, 3, 4, 5];

/// What the seam shader needs, for every seam tile in turn.
#[derive(Default)]
pub struct Seams {
    pub slots: Vec<Slot>,
    pub row_starts: Vec<u32>,
    pub stretches: Vec<Stretch>,
}

/// Sums over all tiles, kept up as they change.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub population: u64,
    pub occupied: u64,
    /// How often a tile is woken by itself or a neighbour.
    pub wakings: u64,
    /// The tiles whose ages have not settled.
    pub draining: u64,
}

impl Totals {
    /// Updates the sums for a tile whose summary has gone from `old` to `new`.
    fn replace(&mut self, old: Summary, new: Summary) {
        let shift = |total: &mut u64, of: fn(Summary) -> u64| *total = *total + of(new) - of(old);
        shift(&mut self.population, |tile| tile.population.into());
        shift(&mut self.occupied, |tile| (tile.population > 0).into());
        shift(&mut self.wakings, |tile| tile.changes.count_ones().into());
        shift(&mut self.draining, |tile| (tile.undrained > 0).into());
    }
}

/// The rows of a table that the GPU has yet to see.
#[derive(Clone, Default)]
pub struct Stale(BTreeSet<usize>);

impl Stale {
    fn add(&mut self, slot: Slot) {
        self.0.insert(slot.index() / GROUP);
    }

    /// The stale ranges of a table of so many `rows`. They then count as seen.
    pub fn take(&mut self, rows: usize) -> Vec<Range<usize>> {
        std::mem::take(&mut self.0)
            .into_iter()
            .map(|group| group * GROUP..rows.min((group + 1) * GROUP))
            .collect()
    }
}

#[derive(Clone)]
pub struct TileMap {
    pub topology: Topology,
    slots: FxHashMap<TilePos, Slot>,
    positions: Vec<Option<TilePos>>,
    free: Vec<Slot>,
    pub links: Vec<Links>,
    /// Exact while no batch is under way.
    status: Vec<Summary>,
    pub totals: Totals,
    /// How many tiles wide the margin is.
    rings: u64,
    /// Whether every tile within the margin of this one has a slot.
    surrounded: Vec<bool>,
    /// The tiles that have gained cells and are not yet surrounded.
    exposed: Vec<Slot>,
    pub stale_links: Stale,
    pub stale_statuses: Stale,
    stale_seams: bool,
    /// Tiles added or emptied since the last sweep.
    churn: usize,
}

impl TileMap {
    pub fn new(topology: Topology) -> Self {
        Self {
            topology,
            slots: FxHashMap::default(),
            // Each table starts with a row for `Slot::EMPTY`, which never holds a tile.
            positions: vec![None],
            free: Vec::new(),
            links: vec![Links::default()],
            status: vec![Summary::default()],
            rings: 1,
            surrounded: vec![false],
            totals: Totals::default(),
            exposed: Vec::new(),
            stale_links: Stale::default(),
            stale_statuses: Stale::default(),
            stale_seams: false,
            churn: 0,
        }
    }

    pub fn slot(&self, pos: TilePos) -> Slot {
        self.slots.get(&pos).copied().unwrap_or(Slot::EMPTY)
    }

    /// Slots in use, the empty one included.
    pub fn used(&self) -> usize {
        self.slots.len() + 1
    }

    /// Every tile that has a slot, whether or not it holds cells.
    pub fn tiles(&self) -> impl Iterator<Item = (Slot, TilePos, Summary)> {
        (0..)
            .zip(&self.positions)
            .zip(&self.status)
            .filter_map(|((slot, pos), status)| Some((Slot(slot), (*pos)?, *status)))
    }

    /// The place of the tile in a slot that is in use.
    pub fn position(&self, slot: Slot) -> TilePos {
        self.positions[slot.index()].expect("the slot is in use")
    }

    /// The 3 x 3 tiles round one, in reading order. None of them lies across a seam.
    pub fn neighbours(&self, slot: Slot) -> [Slot; 9] {
        let links = &self.links[slot.index()];
        if links.is_at_seam() {
            // A seam tile's links do not name its neighbours, so those are found by position.
            return self.position(slot).around().map(|pos| self.slot(pos));
        }
        links.around
    }

    pub fn tile_totals(&self) -> Vec<TileTotal> {
        let total = |(_, pos, status): (Slot, TilePos, Summary)| TileTotal {
            pos,
            population: status.population.into(),
            changing: status.changes != 0,
        };
        self.tiles().map(total).collect()
    }

    /// How many tiles hold cells, or with `ages` may hold a ghost too.
    pub fn tile_count(&self, ages: Ages) -> u64 {
        if ages.is_on() { self.slots.len() as u64 } else { self.totals.occupied }
    }

    /// An upper bound on the tiles that the last pass has woken.
    pub fn awake(&self) -> u64 {
        self.totals.wakings.min(self.used() as u64)
    }

    pub fn statuses(&self) -> &[Summary] {
        &self.status
    }

    /// Whether every tile of the grid has a slot, so that no margin is needed.
    pub fn is_full(&self) -> bool {
        self.slots.len() as u64 == self.topology.tile_count()
    }

    pub fn rings(&self) -> u64 {
        self.rings
    }

    /// The generations for which a whole margin lasts.
    pub fn whole_margin(&self) -> u64 {
        self.rings * MARGIN
    }

    /// Sets how many tiles wide the margin is. A wider one leaves every occupied tile in need of
    /// more.
    pub fn set_rings(&mut self, rings: u64) {
        if rings > self.rings {
            self.surrounded.fill(false);
            let occupied = self.tiles().filter(|(_, _, status)| status.population > 0);
            self.exposed = occupied.map(|(slot, ..)| slot).collect();
        }
        self.rings = rings;
    }

    /// Whether enough tiles have been added or emptied to pay for a look at all of them.
    pub fn wants_sweep(&self) -> bool {
        self.churn > 32 + self.used() / 8
    }

    /// Takes in what a pass has made of a tile.
    pub fn set_status(&mut self, slot: Slot, new: Summary) {
        let old = std::mem::replace(&mut self.status[slot.index()], new);
        self.totals.replace(old, new);
        self.churn += usize::from(old.population > 0 && new.population == 0);
        if old.population == 0 && new.population > 0 && !self.surrounded[slot.index()] {
            self.exposed.push(slot);
        }
    }

    /// Sets a tile's status from the CPU's side, and notes that the GPU has yet to be told.
    pub fn rewrite_status(&mut self, slot: Slot, new: Summary) {
        self.set_status(slot, new);
        self.stale_statuses.add(slot);
    }

    /// Points a tile and its neighbours at each other, or with `Slot::EMPTY` unlinks it.
    fn link(&mut self, pos: TilePos, slot: Slot) {
        for (outward, neighbour) in self.topology.neighbours(pos).into_iter().enumerate() {
            let other = neighbour.map_or(Slot::EMPTY, |pos| self.slot(pos));
            // Directions number the 3 x 3 tiles in reading order, so opposite ones add up to 8.
            let inward = 8 - outward;
            for (from, direction, to) in [(slot, outward, other), (other, inward, slot)] {
                // Empty slots and seam tiles are not scheduled, and have no links to neighbours.
                if self.links[from.index()].scheduled == 1 {
                    self.links[from.index()].around[direction] = to;
                    self.stale_links.add(from);
                }
            }
        }
        self.stale_seams |= self.topology.is_rim(pos);
    }

    /// Gives a slot to a tile that has none. The engine's storage must have room for it.
    pub fn add(&mut self, pos: TilePos) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.positions.push(None);
            self.links.push(Links::default());
            self.status.push(Summary::default());
            self.surrounded.push(false);
            Slot(self.positions.len() as u32 - 1)
        });
        self.slots.insert(pos, slot);
        self.positions[slot.index()] = Some(pos);
        // `scheduled` is 1 for an ordinary tile, and 0 for one at a seam, which is run separately.
        let scheduled = u32::from(!self.topology.is_seam(pos));
        self.links[slot.index()] =
            Links { inside: self.topology.inside(pos), scheduled, ..Links::default() };
        self.stale_links.add(slot);
        self.link(pos, slot);
        self.churn += 1;
    }

    /// Frees a slot, and unlinks its tile from its neighbours. A slot that is already free is left
    /// alone.
    pub fn remove(&mut self, slot: Slot) {
        let Some(pos) = self.positions[slot.index()].take() else { return };
        self.slots.remove(&pos);
        self.links[slot.index()] = Links::default();
        self.rewrite_status(slot, Summary::default());
        self.stale_links.add(slot);
        self.link(pos, Slot::EMPTY);
        self.free.push(slot);
    }

    /// Records that the CPU rewrote a tile, which wakes it and all round it.
    pub fn edited(&mut self, slot: Slot, population: u32) {
        // An empty neighbour may hold ghosts of cells that only reach into it between passes.
        // So the ages of every neighbour must drain afresh.
        let links = self.links[slot.index()];
        if !links.is_at_seam() {
            for other in links.around.into_iter().filter(|&other| other != Slot::EMPTY) {
                let draining = Summary { undrained: FRESH, ..self.status[other.index()] };
                self.rewrite_status(other, draining);
            }
        }
        self.rewrite_status(
            slot,
            Summary {
                changes: CHANGED_EVERYWHERE,
                population: population as u16,
                undrained: FRESH,
            },
        );
    }

    /// Some tiles, with all the rings of their margin but the last.
    fn with_inner_rings(&self, mut tiles: Vec<TilePos>) -> Vec<TilePos> {
        for _ in 1..self.rings {
            tiles = Vec::from_iter(self.within_one_ring(&tiles, usize::MAX, |_| true));
        }
        tiles
    }

    /// The tiles in `from` and in one ring round them that pass `keep`.
    /// It stops early once it has found more than `most`.
    fn within_one_ring(
        &self,
        from: &[TilePos],
        most: usize,
        keep: impl Fn(TilePos) -> bool,
    ) -> FxHashSet<TilePos> {
        let mut found = FxHashSet::default();

        for &pos in from {
            found.extend(
                self.topology.neighbours(pos).into_iter().flatten().filter(|&pos| keep(pos)),
            );
            found.extend(
                self.topology
                    .reach_across_seams(pos)
                    .into_iter()
                    .flat_map(Rect::tiles)
                    .filter(|&pos| keep(pos)),
            );
            if found.len() > most {
                break;
            }
        }
        found
    }

    /// The tiles that need slots before live cells have their full margin, in reading order. The
    /// list is cut short once it has more than `most`. Call [`Self::margin_is_whole`] once they
    /// have slots.
    pub fn margin_gaps(&self, most: usize) -> Result<Vec<TilePos>> {
        let occupied = self.exposed.iter().filter(|slot| self.status[slot.index()].population > 0);
        let positions = occupied.filter_map(|slot| self.positions[slot.index()]);
        // The inner rings are listed in full, and the last step outwards keeps only the gaps.
        let inner = self.with_inner_rings(positions.collect());
        inner.iter().try_for_each(|pos| check_room(pos.rect()))?;
        let has_no_slot = |pos| !self.slots.contains_key(&pos);
        let mut gaps = Vec::from_iter(self.within_one_ring(&inner, most, has_no_slot));
        gaps.sort_unstable();
        Ok(gaps)
    }

    /// Records that the gaps in the margin have been given slots. Only tiles that still hold cells
    /// were given a margin, so only they count as surrounded.
    pub fn margin_is_whole(&mut self) {
        for slot in self.exposed.drain(..) {
            self.surrounded[slot.index()] = self.status[slot.index()].population > 0;
        }
    }

    /// Begins a sweep, and returns the slots for the caller to remove. Their tiles were empty
    /// before and after the last pass, and lie beyond the margin of every live cell. With `ages`,
    /// tiles whose ages still drain stay.
    pub fn idle(&mut self, ages: Ages) -> Vec<Slot> {
        let occupied = self.tiles().filter(|(_, _, status)| status.population > 0);
        let inner = self.with_inner_rings(occupied.map(|(_, pos, _)| pos).collect());
        let is_empty_tile = |pos: TilePos| {
            self.slots.get(&pos).is_some_and(|slot| self.status[slot.index()].population == 0)
        };
        let no_limit = usize::MAX;
        let margin = self.within_one_ring(&inner, no_limit, is_empty_tile);
        // An empty tile may be about to lose its neighbours, so it stops counting as surrounded.
        for (surrounded, status) in self.surrounded.iter_mut().zip(&self.status) {
            *surrounded &= status.population > 0;
        }
        self.churn = 0;
        // A tile that is empty and has not changed was empty before the last pass too.
        let is_idle = |(_, pos, status): &(Slot, TilePos, Summary)| {
            status.population == 0
                && status.changes == 0
                && !(ages.is_on() && status.undrained > 0)
                && !margin.contains(pos)
        };
        self.tiles().filter(is_idle).map(|(slot, ..)| slot).collect()
    }

    /// New seam tables, if tiles have come or gone at the rim. Seam tiles are linked to staging
    /// slots.
    pub fn changed_seams(&mut self) -> Option<Seams> {
        if !self.stale_seams {
            return None;
        }
        let mut seams = Seams::default();
        let tiles: Vec<_> =
            self.tiles().filter(|&(_, pos, _)| self.topology.is_seam(pos)).collect();
        // `job` numbers the seam tiles, and so picks each one's staging slots.
        for (job, (slot, pos, _)) in (0..).zip(tiles) {
            self.links[slot.index()].around =
                STAGING_AROUND.map(|part| Slot(job * STAGING_SLOTS + part));
            self.stale_links.add(slot);
            seams.slots.push(slot);
            for row in -HALO..TILE + HALO {
                seams.row_starts.push(seams.stretches.len() as u32);
                for Run { from, to, len } in self.topology.runs(pos, pos.origin().y + row) {
                    // A tile with no slot has only dead cells, which need no copying.
                    let source = self.slot(from.tile());
                    if source == Slot::EMPTY {
                        continue;
                    }
                    let (from_column, from_row) = from.in_tile();
                    // The fourth byte only fills the word.
                    let row_column_len = [from_row as u8, from_column as u8, len as u8, 0];
                    seams.stretches.push(Stretch { slot: source, row_column_len, to: to as u32 });
                }
            }
        }
        seams.row_starts.push(seams.stretches.len() as u32);
        Some(seams)
    }

    /// Records that the GPU has been given the tables from `changed_seams`.
    pub fn seams_are_current(&mut self) {
        self.stale_seams = false;
    }

    /// Has every table sent to the GPU again.
    pub fn mark_all_stale(&mut self) {
        self.stale_seams = true;
        for stale in [&mut self.stale_links, &mut self.stale_statuses] {
            stale.0.extend(0..self.links.len().div_ceil(GROUP));
        }
    }
}
