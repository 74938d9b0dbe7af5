//! Takes escaping ships out of the arena, so that they cost nothing.
//!
//! That changes no result. A ship stays out only while its whole course keeps clear of the other
//! cells' territory and of the other ships. If the territory grows into its way, it is put back
//! where it has got to.
//!
//! The *arena* is the fixed square in which a soup is run, and its *territory* is a box that has
//! held all its cells since it was last surveyed. A *course* is a box that glides along with a
//! ship. An *orbit* is a ship's whole cycle, and a *group* is an orbit at some place and time.

use std::sync::Arc;

use emberlife_base::error::Result;
use emberlife_engine::small_world::arena::{Arena, Island, STRIDE};
use emberlife_life::{Point, Rect, Shape};
use rustc_hash::FxHashMap;

use crate::courses::Course;
use crate::objects::Group;
use crate::orbit::{Analyser, Orbit};

/// A ship is known by its cells in a box of this side, as the bits of one number.
const SIDE: u32 = 11;
const MOST_CELLS: u32 = 32;

/// The cells as a number, in which bit `y * SIDE + x` is the cell at (x, y) of their box, and the
/// corner of that box. Returns `None` if the box is wider or higher than [`SIDE`].
fn fingerprint(Island { corner, rows }: &Island) -> Option<(u128, Point)> {
    let used_columns = rows.iter().fold(0, |any, row| any | row);
    let left = used_columns.trailing_zeros();
    let top = rows.iter().position(|&row| row != 0)?;
    let bottom = rows.iter().rposition(|&row| row != 0)?;
    let columns_from_left = used_columns >> left;
    let is_too_wide = columns_from_left >> SIDE != 0;
    let is_too_high = bottom - top >= SIDE as usize;
    if is_too_wide || is_too_high {
        return None;
    }
    // Each row pushes the earlier ones up, so the top row goes in last to get the lowest bits.
    let from_the_bottom = rows[top..=bottom].iter().rev();
    let bits = from_the_bottom.fold(0, |bits, row| bits << SIDE | u128::from(row >> left));
    Some((bits, corner.offset(left.into(), top as i64)))
}

/// Anchored cells as a number, in which bit `y * SIDE + x` is the cell at (x, y), if they all fit.
fn fingerprint_of(anchored: &Shape) -> Option<u128> {
    let side = i64::from(SIDE);
    let bit = |x: i64, y: i64| (x < side && y < side).then(|| 1 << (y * side + x));
    anchored.iter().map(|cell| bit(cell.x, cell.y)).sum()
}

fn is_clear_of(course: &Course, territory: Option<Rect>) -> bool {
    // The territory is looked at once a stride, and cells spread by one in a generation at most.
    let standing =
        |rect: Rect| Course { rect: rect.grown(STRIDE as i64), shift: Point::default(), period: 1 };
    territory.is_none_or(|rect| course.meeting(&standing(rect)).is_none())
}

/// Erases a ship from the arena if it is there, and draws it if it is not.
fn flip(arena: &mut Arena, ship: &Group, generation: u64) {
    ship.cells(generation).for_each(|cell| arena.flip(cell.at()));
}

#[derive(Default)]
pub struct Ships {
    /// Each phase of the small ships that soups have made so far.
    known: FxHashMap<u128, Arc<Orbit>>,
    pub escaping: Vec<Group>,
}

impl Ships {
    /// Remembers a ship, so that the next of its kind can be taken out.
    pub fn learn(&mut self, analyser: &mut Analyser, ship: &Orbit) -> Result<()> {
        for phase in ship.phases.iter().filter(|phase| phase.len() <= MOST_CELLS as usize) {
            // A phase is known by its cells as a number, with the corner of their box at the
            // origin.
            let (cells, _) = phase.anchored();
            if let Some(bits) = fingerprint_of(&cells)
                && !self.known.contains_key(&bits)
                && let Some(orbit) = analyser.recall(cells, 0)?
            {
                self.known.insert(bits, orbit);
            }
        }
        Ok(())
    }

    /// The known ships that are alone in one of the arena's windows of 32 x 32 cells.
    pub fn lone_ships(&self, arena: &Arena, generation: u64) -> Vec<Group> {
        let mut found: Vec<(Point, &Arc<Orbit>)> = Vec::new();
        arena.for_each_island(MOST_CELLS, |island| {
            // Windows overlap, so a ship may be seen twice.
            if let Some((bits, corner)) = fingerprint(island)
                && let Some(orbit) = self.known.get(&bits)
                && found.iter().all(|&(other, _)| other != corner)
            {
                found.push((corner, orbit));
            }
        });
        let group = |(corner, orbit): (Point, &Arc<Orbit>)| {
            Group::placed(orbit.clone(), corner, generation)
        };
        found.into_iter().map(group).collect()
    }

    /// Takes out those of the ships that have left everything else behind. Returns whether there
    /// were any.
    pub fn take_out(
        &mut self,
        arena: &mut Arena,
        mut leaving: Vec<Group>,
        generation: u64,
    ) -> bool {
        if leaving.is_empty() {
            return false;
        }
        // All are erased first, to see the territory without them. A ship that must stay is drawn
        // again and adds to the territory, which may keep another back.
        leaving.iter().for_each(|ship| flip(arena, ship, generation));
        loop {
            arena.survey();
            let must_stay = |&index: &usize| {
                let course = leaving[index].course();
                let mut others = leaving[..index].iter().chain(&self.escaping);
                !is_clear_of(&course, arena.territory())
                    || others.any(|other| course.meeting(&other.course_at(generation)).is_some())
            };
            let Some(index) = (0..leaving.len()).find(must_stay) else { break };
            flip(arena, &leaving.swap_remove(index), generation);
        }
        // The ships still in `leaving` stay erased, so the arena must compute their places again.
        leaving.iter().for_each(|ship| arena.wake(ship.course().rect));
        let has_taken_any = !leaving.is_empty();
        self.escaping.append(&mut leaving);
        has_taken_any
    }

    /// Puts back the ships that the territory has come in the way of. Returns false if one of them
    /// is outside the arena.
    pub fn put_back(&mut self, arena: &mut Arena, generation: u64) -> bool {
        loop {
            // A ship that is put back adds to the territory, so the others are checked again.
            let territory = arena.territory();
            let is_threatened = |ship: &Group| !is_clear_of(&ship.course_at(generation), territory);
            let Some(index) = self.escaping.iter().position(is_threatened) else { return true };
            let ship = self.escaping.swap_remove(index);
            let place = ship.course_at(generation).rect;
            if !Arena::room().encloses(place) {
                return false;
            }
            flip(arena, &ship, generation);
            arena.wake(place);
            arena.survey();
        }
    }
}
