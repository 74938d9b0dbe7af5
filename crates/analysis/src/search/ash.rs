//! Takes apart an arena that has only still lifes and oscillators of period 2, as most soups leave.
//!
//! Cells that touch in either phase are one *cluster*. Each cluster is looked up by its cells, and
//! only a new one is studied. If every cluster repeats alone, they are the objects. Otherwise some
//! lean on each other, and the cells are sorted again into clusters that share no neighbour.
//!
//! The *arena* is the fixed square in which a soup is run. A cell's *mark* says in which of the two
//! phases it is live. An *orbit* is the whole cycle of a cluster that repeats when it is alone.

use std::sync::Arc;

use emberlife_base::error::Result;
use emberlife_engine::small_world::arena::{self, Arena};
use emberlife_life::sets::REACH;
use emberlife_life::{Cell, Neighbourhood, Point, Shape};
use rustc_hash::FxHashMap;

use crate::orbit::{Analyser, Orbit};

/// The length of a row of marks. It is no multiple of a page, so that rows spread over the cache.
const PITCH: usize = arena::SIDE + 72;
/// The index of the mark of the cell at (0, 0).
const ORIGIN: usize = arena::SIDE / 2 * (PITCH + 1);
/// So many clusters are remembered, at about 4 KiB each, which keeps a search's memory level.
const MOST_KNOWN: usize = 1 << 12;
/// The bits of a cell's *mark*, as the arena gives it. A cell of a still life has both.
pub const ALIVE_NOW: u8 = 0b01;
const ALIVE_NEXT: u8 = 0b10;

/// A cell of a cluster: the index of its mark less that of the first cell's, and the mark.
type Member = [i32; 2];

pub struct AshSorter {
    /// The mark of each cell, row by row. It is 0 for a cell that is dead or is in a cluster
    /// already.
    marks: Vec<u8>,
    /// The indices of the marks that have been set.
    marked: Vec<usize>,
    cluster: Vec<Member>,
    /// `None` stands for a cluster that does not have those two phases when it is alone.
    known: FxHashMap<Box<[Member]>, Option<Arc<Orbit>>>,
}

impl Default for AshSorter {
    fn default() -> Self {
        Self {
            marks: vec![0; arena::SIDE * PITCH],
            marked: Vec::new(),
            cluster: Vec::new(),
            known: FxHashMap::default(),
        }
    }
}

impl AshSorter {
    /// Adds the orbit of each cluster to `orbits`. Returns false if some have a longer period.
    pub fn sort(
        &mut self,
        analyser: &mut Analyser,
        arena: &mut Arena,
        orbits: &mut Vec<Arc<Orbit>>,
    ) -> Result<bool> {
        let before = orbits.len();
        // In other neighbourhoods, cells can touch without being neighbours.
        let is_moore = analyser.stepper.rule.neighbourhood() == Neighbourhood::Moore;
        if is_moore && self.sort_within::<1>(analyser, arena, orbits)? {
            return Ok(true);
        }
        orbits.truncate(before);
        self.sort_within::<{ REACH as i32 }>(analyser, arena, orbits)
    }

    /// Does the work of `sort` with clusters of cells that are at most `NEAR` apart.
    fn sort_within<const NEAR: i32>(
        &mut self,
        analyser: &mut Analyser,
        arena: &mut Arena,
        orbits: &mut Vec<Arc<Orbit>>,
    ) -> Result<bool> {
        let mut is_all_ash = arena.for_each_cell(|at, mark| {
            let index = ORIGIN.wrapping_add_signed(at.y as isize * PITCH as isize + at.x as isize);
            self.marks[index] = mark;
            self.marked.push(index);
        });
        while let Some(first) = self.marked.pop() {
            // The cell has already been gathered into an earlier cluster.
            if self.marks[first] == 0 {
                continue;
            }
            self.gather::<NEAR>(first);
            let orbit = match self.known.get(&self.cluster[..]) {
                Some(orbit) => orbit.clone(),
                None => self.study(analyser)?,
            };
            is_all_ash &= orbit.is_some();
            orbits.extend(orbit);
        }
        Ok(is_all_ash)
    }

    /// Moves the cluster of the cell `first` out of the marks, by a flood fill that takes the cells
    /// within `NEAR` of each member. Each row of those is read and cleared as one number:
    ///
    /// ```text
    /// byte     0   1   2   3   4   5   6   7
    /// column  -2  -1   0  +1  +2   left as they are
    /// ```
    fn gather<const NEAR: i32>(&mut self, first: usize) {
        let marks_near = (1 << (8 * (2 * NEAR + 1))) - 1;
        self.cluster.clear();
        self.cluster.push([0, std::mem::take(&mut self.marks[first]).into()]);
        let mut next = 0;
        while let Some(&[offset, _]) = self.cluster.get(next) {
            next += 1;
            for row in -NEAR..NEAR + 1 {
                let left = offset + row * PITCH as i32 - NEAR;
                let marks = &mut self.marks[first.wrapping_add_signed(left as isize)..][..8];
                let eight = u64::from_le_bytes(marks.try_into().expect("there are eight"));
                let mut near = eight & marks_near;
                marks.copy_from_slice(&(eight & !marks_near).to_le_bytes());
                while near != 0 {
                    let byte = near.trailing_zeros() / 8;
                    let mark = (near >> (8 * byte)) as u8;
                    self.cluster.push([left + byte as i32, mark.into()]);
                    near &= !(0xff << (8 * byte));
                }
            }
        }
    }

    /// The cluster's cells whose marks have `bit`, with the cluster's first cell at the origin.
    fn cells_with(&self, bit: u8) -> Shape {
        let pitch = PITCH as i64;
        let cell = |&[offset, _]: &Member| {
            // The offset is `y * pitch + x`, where x may be negative, so y is the nearest row.
            let y = (i64::from(offset) + pitch / 2).div_euclid(pitch);
            Cell::new(Point::new(i64::from(offset) - y * pitch, y), 1)
        };
        self.cluster.iter().filter(|[_, mark]| mark & i32::from(bit) != 0).map(cell).collect()
    }

    /// Finds and remembers the orbit of a new cluster. Returns `None` unless the cluster, when it
    /// is alone, stays in place with a period of 1 or 2 and has the next generation that its marks
    /// say.
    fn study(&mut self, analyser: &mut Analyser) -> Result<Option<Arc<Orbit>>> {
        let (now, corner) = self.cells_with(ALIVE_NOW).anchored();
        let is_ash = |orbit: &Arc<Orbit>| {
            if orbit.period() > 2 || orbit.moves() {
                return false;
            }
            let (next_phase, _) = orbit.phases.after(1);
            orbit.phases.get(next_phase).moved(corner) == self.cells_with(ALIVE_NEXT)
        };
        // No rule that the arena runs alternates, so any generation will do.
        let orbit = analyser.recall(now, 0)?.filter(is_ash);
        if self.known.len() >= MOST_KNOWN {
            self.known.clear();
        }
        self.known.insert(self.cluster[..].into(), orbit.clone());
        Ok(orbit)
    }
}
