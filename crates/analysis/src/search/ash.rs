//! Takes apart an arena that has only still lifes and oscillators of period 2, as most soups leave.
//!
//! Cells that come within reach of each other in either phase are one cluster. Each cluster is
//! looked up by its cells, and only a new one is studied.

use std::sync::Arc;

use emberlife_base::error::Result;
use emberlife_engine::small_world::arena::{self, Arena};
use emberlife_life::{Cell, Point, Shape};
use rustc_hash::FxHashMap;

use crate::orbit::{Analyser, Orbit};

/// The length of a row of marks. It is no multiple of a page, so that rows spread over the cache.
const PITCH: usize = arena::SIDE + 72;
const ORIGIN: usize = arena::SIDE / 2 * (PITCH + 1);
/// So many clusters are remembered, at about 4 KiB each, which keeps a search's memory level.
const MOST_KNOWN: usize = 1 << 12;
/// The marks of five cells in a row, out of eight.
const FIVE_MARKS: u64 = (1 << 40) - 1;

/// A cell of a cluster: how far its mark is from that of the first cell, and its phases as 1 for
/// now, 2 for the next generation or 3 for both.
type Member = [i32; 2];

pub struct AshSorter {
    /// The phases of each cell that is not yet in a cluster.
    marks: Vec<u8>,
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
        arena.for_each_cell(|at, phases| {
            let index = ORIGIN.wrapping_add_signed(at.y as isize * PITCH as isize + at.x as isize);
            self.marks[index] = phases;
            self.marked.push(index);
        });
        let mut is_all_ash = true;
        while let Some(first) = self.marked.pop() {
            if self.marks[first] == 0 {
                continue;
            }
            self.gather(first);
            let orbit = match self.known.get(&self.cluster[..]) {
                Some(orbit) => orbit.clone(),
                None => self.study(analyser)?,
            };
            is_all_ash &= orbit.is_some();
            orbits.extend(orbit);
        }
        Ok(is_all_ash)
    }

    /// Moves the cluster of the cell `first` out of the marks.
    fn gather(&mut self, first: usize) {
        self.cluster.clear();
        self.cluster.push([0, std::mem::take(&mut self.marks[first]).into()]);
        let mut next = 0;
        while let Some(&[offset, _]) = self.cluster.get(next) {
            next += 1;
            for row in -2..=2 {
                let left = offset + row * PITCH as i32 - 2;
                let marks = &mut self.marks[first.wrapping_add_signed(left as isize)..][..8];
                let eight = u64::from_le_bytes(marks.try_into().expect("there are eight"));
                let mut near = eight & FIVE_MARKS;
                marks.copy_from_slice(&(eight ^ near).to_le_bytes());
                while near != 0 {
                    let column = near.trailing_zeros() / 8;
                    self.cluster.push([left + column as i32, (near >> (8 * column) & 3) as i32]);
                    near &= !(0xff << (8 * column));
                }
            }
        }
    }

    /// The cluster's cells that have the bit `phase`.
    fn phase(&self, phase: i32) -> Shape {
        let pitch = PITCH as i64;
        let cell = |&[offset, _]: &Member| {
            let y = (i64::from(offset) + pitch / 2).div_euclid(pitch);
            Cell::new(Point::new(i64::from(offset) - y * pitch, y), 1)
        };
        self.cluster.iter().filter(|[_, phases]| phases & phase != 0).map(cell).collect()
    }

    fn study(&mut self, analyser: &mut Analyser) -> Result<Option<Arc<Orbit>>> {
        let (now, corner) = self.phase(1).anchored();
        let is_ash = |orbit: &Arc<Orbit>| {
            let next = orbit.phases.get(orbit.period() - 1).moved(corner);
            orbit.period() <= 2 && !orbit.moves() && next == self.phase(2)
        };
        let orbit = analyser.recall(now, 0)?.filter(is_ash);
        if self.known.len() >= MOST_KNOWN {
            self.known.clear();
        }
        self.known.insert(self.cluster[..].into(), orbit.clone());
        Ok(orbit)
    }
}
