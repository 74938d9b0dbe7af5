//! The quick way through an ordinary soup, in the [`Arena`].
//!
//! It finds the objects that `census` would, but not the generation at which they settled. A soup
//! that grows, outlasts its limit or has a rare period is left to `census` itself.

use std::sync::Arc;

use super::ash::AshSorter;
use super::ships::Ships;
use crate::analysis::explosion::SPARE_FOR_AN_AREA;
use crate::analysis::objects::{ships_escape, take_apart};
use crate::analysis::orbit::{Lab, Orbit};
use crate::analysis::settling::{DEFAULT_MAX, ROUND};
use crate::engine::small_world::arena::{Arena, STRIDE};
use crate::error::Result;
use crate::life::{Cell, RuleSpec, Shape};
use crate::progress::Progress;

/// The generations between looks for escaping ships. It divides a round.
const SHIP_INTERVAL: u64 = 48;
/// A population that has been level for so many rounds is worth taking apart.
const LEVEL_ROUNDS: u64 = 2;

pub struct Quick {
    arena: Arena,
    ships: Ships,
    ash: AshSorter,
    /// The generations that the soup has been run for.
    pub passed: u64,
    /// What the last soup came to.
    pub orbits: Vec<Arc<Orbit>>,
}

impl Quick {
    pub fn new(spec: &RuleSpec) -> Option<Self> {
        Some(Self {
            arena: Arena::new(&spec.rule).filter(|_| spec.grid.is_plane())?,
            ships: Ships::default(),
            ash: AshSorter::default(),
            passed: 0,
            orbits: Vec::new(),
        })
    }

    /// Returns false if the soup does not fit.
    fn start(&mut self, soup: &Shape) -> bool {
        self.arena.clear();
        self.ships.escaping.clear();
        self.passed = 0;
        let Some(bounds) = soup.bounds() else { return true };
        if !Arena::room().encloses(bounds) {
            return false;
        }
        soup.iter().for_each(|cell| self.arena.flip(cell.at()));
        self.arena.wake(bounds);
        true
    }

    /// Runs to the generation `last`, or until the arena is asleep. Returns false if it is overrun.
    fn run_to(&mut self, last: u64) -> bool {
        while self.passed + STRIDE <= last && !self.arena.is_asleep() {
            let next_look = (self.passed + 1).next_multiple_of(SHIP_INTERVAL);
            let mut territory = self.arena.territory();
            self.passed +=
                STRIDE * self.arena.advance((next_look.min(last) - self.passed) / STRIDE);
            if self.passed == next_look && self.ships.take_out(&mut self.arena, self.passed) {
                territory = None;
            }
            let has_changed = self.arena.territory() != territory;
            if self.arena.is_overrun()
                || has_changed && !self.ships.put_back(&mut self.arena, self.passed)
            {
                return false;
            }
        }
        true
    }

    /// All the cells, with those of the ships that were taken out.
    fn cells(&mut self) -> Shape {
        let ships = self.ships.escaping.iter();
        let mut cells = Vec::from_iter(ships.flat_map(|ship| ship.cells(self.passed)));
        self.arena.for_each_cell(|at, phases| {
            cells.extend((phases & 1 != 0).then_some(Cell::new(at, 1)));
        });
        cells.into_iter().collect()
    }

    fn sort_ash(&mut self, lab: &mut Lab) -> Result<bool> {
        self.orbits.clear();
        self.orbits.extend(self.ships.escaping.iter().map(|ship| ship.orbit.clone()));
        self.ash.sort(lab, &mut self.arena, &mut self.orbits)
    }

    /// Takes the world apart as `census` does, which finds longer periods and new ships.
    fn take_apart(&mut self, lab: &mut Lab) -> Result<bool> {
        let groups = take_apart(lab, &self.cells(), self.passed)?;
        let Some(groups) = groups.filter(|groups| ships_escape(groups)) else { return Ok(false) };
        self.orbits = groups.into_iter().map(|group| group.orbit).collect();
        for ship in self.orbits.iter().filter(|orbit| orbit.moves()) {
            self.ships.learn(lab, ship)?;
        }
        Ok(true)
    }

    /// Returns whether the soup was seen to settle within `max` generations. Its objects are then
    /// in [`Self::orbits`].
    pub fn settle(
        &mut self,
        lab: &mut Lab,
        soup: &Shape,
        max: u64,
        progress: &Progress,
    ) -> Result<bool> {
        if !self.start(soup) {
            return Ok(false);
        }
        let last = max.min(DEFAULT_MAX) / STRIDE * STRIDE;
        let mut population = 0;
        let mut level_rounds = 0;
        while self.passed < last && self.run_to(last.min(self.passed + ROUND)) {
            if self.arena.is_asleep() {
                return Ok(self.sort_ash(lab)? || self.take_apart(lab)?);
            }
            let before = std::mem::replace(&mut population, self.arena.population());
            if u128::from(population) > SPARE_FOR_AN_AREA {
                break;
            }
            level_rounds = if population == before { level_rounds + 1 } else { 0 };
            let is_due = level_rounds >= LEVEL_ROUNDS && level_rounds.is_power_of_two();
            if is_due && self.take_apart(lab)? {
                return Ok(true);
            }
            if self.passed.is_multiple_of(16 * ROUND) {
                progress.check()?;
            }
        }
        Ok(false)
    }

    /// The cells after about so many generations. [`Self::passed`] says how many it was.
    pub fn cells_after(&mut self, soup: &Shape, generations: u64) -> Option<Shape> {
        (self.start(soup) && self.run_to(generations)).then(|| self.cells())
    }
}
