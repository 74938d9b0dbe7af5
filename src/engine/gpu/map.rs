//! Which tile lies in which slot. The CPU owns this map and mirrors its tables to the GPU.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layouts::{Links, Slot, Status, Stretch};
use super::plan::HALO;
use super::topology::Topology;
use crate::engine::ages::{Ages, FRESH};
use crate::engine::slice::check_room;
use crate::life::{Rect, TILE, TilePos};
use crate::messages::error::Result;

/// Table rows are uploaded in groups of this many, trading bytes for calls.
const GROUP: usize = 512;

/// Staging slots for each seam tile; see seam.wgsl.
pub const STAGING_SLOTS: u32 = 6;

/// What the seam shader needs, for every seam tile in turn.
#[derive(Default)]
pub struct Seams {
    pub slots: Vec<Slot>,
    pub row_starts: Vec<u32>,
    pub stretches: Vec<Stretch>,
}

pub struct TileMap {
    pub topology: Topology,
    slots: FxHashMap<TilePos, Slot>,
    positions: Vec<Option<TilePos>>,
    free: Vec<Slot>,
    pub links: Vec<Links>,
    /// Exact between passes.
    pub status: Vec<Status>,
    /// Whether every tile within the margin of this one has a slot.
    surrounded: Vec<bool>,
    stale_groups: BTreeSet<usize>,
    stale_seams: bool,
    /// Tiles added or emptied since the last sweep.
    pub churn: usize,
}

impl TileMap {
    pub fn new(topology: Topology) -> Self {
        Self {
            topology,
            slots: FxHashMap::default(),
            positions: vec![None],
            free: Vec::new(),
            links: vec![Links::default()],
            status: vec![Status::default()],
            surrounded: vec![false],
            stale_groups: BTreeSet::new(),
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

    pub fn tiles(&self) -> impl Iterator<Item = (Slot, TilePos, Status)> {
        (0..)
            .zip(&self.positions)
            .zip(&self.status)
            .filter_map(|((slot, pos), status)| Some((Slot(slot), (*pos)?, *status)))
    }

    fn touch(&mut self, slot: Slot) {
        self.stale_groups.insert(slot.index() / GROUP);
    }

    /// Points a tile and its neighbours at each other, or with `Slot::EMPTY` unlinks it.
    fn link(&mut self, pos: TilePos, slot: Slot) {
        for (index, neighbour) in self.topology.neighbours(pos).into_iter().enumerate() {
            let other = neighbour.map_or(Slot::EMPTY, |pos| self.slot(pos));
            for (from, direction, to) in [(slot, index, other), (other, 8 - index, slot)] {
                if self.links[from.index()].scheduled == 1 {
                    self.links[from.index()].around[direction] = to;
                    self.touch(from);
                }
            }
        }
        self.stale_seams |= self.topology.is_rim(pos);
    }

    /// Gives a slot to a tile that has none. The atlas must have room for it.
    pub fn add(&mut self, pos: TilePos) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.positions.push(None);
            self.links.push(Links::default());
            self.status.push(Status::default());
            self.surrounded.push(false);
            Slot(self.positions.len() as u32 - 1)
        });
        self.slots.insert(pos, slot);
        self.positions[slot.index()] = Some(pos);
        let scheduled = u32::from(!self.topology.is_seam(pos));
        self.links[slot.index()] = Links { inside: self.topology.inside(pos), scheduled, ..Links::default() };
        self.touch(slot);
        self.link(pos, slot);
        self.churn += 1;
    }

    pub fn remove(&mut self, slot: Slot) {
        let Some(pos) = self.positions[slot.index()].take() else { return };
        self.slots.remove(&pos);
        self.links[slot.index()] = Links::default();
        self.status[slot.index()] = Status::default();
        self.touch(slot);
        self.link(pos, Slot::EMPTY);
        self.free.push(slot);
    }

    /// Records that the CPU rewrote a tile, which wakes it and all round it.
    pub fn edited(&mut self, slot: Slot, population: u32) {
        // An empty neighbour may hold ghosts of cells that only reach into it between passes.
        if self.links[slot.index()].scheduled == 1 {
            for other in self.links[slot.index()].around.into_iter().filter(|&other| other != Slot::EMPTY) {
                self.status[other.index()].undrained = FRESH.into();
                self.touch(other);
            }
        }
        self.status[slot.index()] = Status { changes: [0x1ff; 2], population, undrained: FRESH.into() };
        self.touch(slot);
    }

    /// Takes in the statuses that the GPU reports after a pass.
    pub fn update(&mut self, statuses: impl Iterator<Item = Status>) {
        for (old, new) in self.status.iter_mut().zip(statuses) {
            self.churn += usize::from(old.population > 0 && new.population == 0);
            *old = new;
        }
    }

    /// The tiles that cells in `from` could reach within the margin and that pass `keep`.
    /// It stops early once it has found more than `most`.
    fn reach(&self, from: &[TilePos], most: usize, keep: impl Fn(TilePos) -> bool) -> FxHashSet<TilePos> {
        let mut found = FxHashSet::default();

        for &pos in from {
            found.extend(self.topology.neighbours(pos).into_iter().flatten().filter(|&pos| keep(pos)));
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

    /// The tiles that need slots before live cells have their full margin, in reading order.
    /// Call [`Self::margin_is_whole`] once they have them.
    pub fn margin_gaps(&self, most: usize) -> Result<Vec<TilePos>> {
        let exposed =
            self.tiles().filter(|(slot, _, status)| status.population > 0 && !self.surrounded[slot.index()]);
        let exposed: Vec<_> = exposed.map(|(_, pos, _)| pos).collect();
        exposed.iter().try_for_each(|pos| check_room(pos.rect()))?;
        let mut gaps = Vec::from_iter(self.reach(&exposed, most, |pos| !self.slots.contains_key(&pos)));
        gaps.sort_unstable();
        Ok(gaps)
    }

    pub fn margin_is_whole(&mut self) {
        self.surrounded
            .iter_mut()
            .zip(&self.status)
            .for_each(|(surrounded, status)| *surrounded |= status.population > 0);
    }

    /// The slots that are empty in both textures and beyond the margin of every live cell.
    /// `side` is that of the last pass. With `ages`, tiles whose ages still drain stay.
    pub fn idle(&mut self, side: usize, ages: Ages) -> Vec<Slot> {
        let occupied: Vec<_> = self.tiles().filter(|tile| tile.2.population > 0).map(|tile| tile.1).collect();
        let wanted = self.reach(&occupied, usize::MAX, |pos| {
            self.slots.get(&pos).is_some_and(|slot| self.status[slot.index()].population == 0)
        });
        self.surrounded
            .iter_mut()
            .zip(&self.status)
            .for_each(|(surrounded, status)| *surrounded &= status.population > 0);
        self.churn = 0;
        let is_idle = |(_, pos, status): &(Slot, TilePos, Status)| {
            status.population == 0
                && status.changes[side] == 0
                && !(ages.is_on() && status.undrained > 0)
                && !wanted.contains(pos)
        };
        self.tiles().filter(is_idle).map(|tile| tile.0).collect()
    }

    /// New seam tables, if tiles have come or gone at the rim. Seam tiles are linked to staging slots.
    pub fn changed_seams(&mut self) -> Option<Seams> {
        if !self.stale_seams {
            return None;
        }
        let mut seams = Seams::default();
        let tiles: Vec<_> = self.tiles().filter(|tile| self.topology.is_seam(tile.1)).collect();
        for (job, (slot, pos, _)) in (0..).zip(tiles) {
            self.links[slot.index()].around =
                [3, 4, 5, 0, 1, 2, 3, 4, 5].map(|part| Slot(job * STAGING_SLOTS + part));
            self.touch(slot);
            seams.slots.push(slot);
            for row in -HALO..TILE + HALO {
                seams.row_starts.push(seams.stretches.len() as u32);
                self.topology.stretches(
                    pos,
                    pos.origin().y + row,
                    |pos| self.slot(pos),
                    &mut seams.stretches,
                );
            }
        }
        seams.row_starts.push(seams.stretches.len() as u32);
        Some(seams)
    }

    pub fn seams_are_current(&mut self) {
        self.stale_seams = false;
    }

    pub fn mark_all_stale(&mut self) {
        self.stale_seams = true;
        self.stale_groups.extend(0..self.links.len().div_ceil(GROUP));
    }

    /// The rows of `links` and `status` that the GPU has yet to see.
    pub fn take_stale(&mut self) -> Vec<Range<usize>> {
        let rows = self.links.len();
        std::mem::take(&mut self.stale_groups)
            .into_iter()
            .map(|group| group * GROUP..rows.min((group + 1) * GROUP))
            .collect()
    }
}
