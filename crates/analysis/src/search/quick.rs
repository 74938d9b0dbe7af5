//! The quick way through an ordinary soup, in the [`Arena`].
//!
//! It finds the objects that `census` would, but not the generation at which they settled. A soup
//! that grows, outlasts its limit or has a rare period is left to `census` itself.
//!
//! The arena is *asleep* once its last 8 generations have brought every cell back, and *overrun*
//! once cells come too near its edge. Its *territory* is a box that holds its cells. A *round* is
//! 240 generations, and *ash* is still lifes and oscillators of period 2.

use std::sync::Arc;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::Vectors;
use emberlife_engine::small_world::SmallWorld;
use emberlife_engine::small_world::arena::{Arena, STRIDE};
use emberlife_life::{Cell, RuleSpec, Shape};

use super::ash::{ALIVE_NOW, AshSorter};
use super::ships::Ships;
use crate::budgets::{DEFAULT_MAX, ROUND, SPARE_FOR_AN_AREA, most_cells};
use crate::objects::{Group, is_made_of, sort_out, take_apart_for_good};
use crate::orbit::{Analyser, Orbit};
use crate::period::first_settled;

/// The generations between looks for escaping ships. It divides a round.
const SHIP_INTERVAL: u64 = 48;
/// A population that has been level for so many rounds is worth taking apart.
const LEVEL_ROUNDS: usize = 2;
/// From this round on, each doubling of the time gets a look for periods that do not divide a
/// round.
const FIRST_LONG_LOOK: usize = 16;
/// A history has at most so many worlds between its ends, 1, 2, 4 and so on rounds before the last.
const HISTORY_STOPS: u32 = 10;

/// Whether some numbers go through the same cycle at least twice.
fn repeats(numbers: &[u64]) -> bool {
    (1..=numbers.len() / 2).any(|period| numbers[period..] == numbers[..numbers.len() - period])
}

pub struct Quick {
    arena: Arena,
    ships: Ships,
    ash: AshSorter,
    /// A soup of more cells than this is left unsettled.
    pub most_cells: u64,
    /// The generations that the soup has been run for.
    pub passed: u64,
    /// What the last soup came to.
    pub orbits: Vec<Arc<Orbit>>,
}

impl Quick {
    /// Returns `None` for a grid or a rule that the arena cannot run.
    pub fn new(spec: &RuleSpec, vectors: Vectors) -> Option<Self> {
        if !spec.grid.is_plane() {
            return None;
        }
        Some(Self {
            arena: Arena::new(&spec.rule, vectors)?,
            ships: Ships::default(),
            ash: AshSorter::default(),
            most_cells: SPARE_FOR_AN_AREA as u64,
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

    /// Every ship in the arena, whatever its kind and its neighbours. This is slow.
    fn all_ships(&mut self, analyser: &mut Analyser) -> Result<Vec<Group>> {
        let (mut ships, _) =
            sort_out(analyser, &self.arena_cells().into_iter().collect(), self.passed)?;
        ships.retain(|group| group.orbit.moves());
        ships.iter().try_for_each(|ship| self.ships.learn(analyser, &ship.orbit))?;
        Ok(ships)
    }

    /// Runs to the generation `last`, or until the arena is asleep, and takes escaping ships out on
    /// the way. Returns false if the soup has outgrown the arena.
    fn run_to(&mut self, analyser: &mut Analyser, last: u64) -> Result<bool> {
        while self.passed + STRIDE <= last && !self.arena.is_asleep() {
            let next_look = (self.passed + 1).next_multiple_of(SHIP_INTERVAL);
            let territory = self.arena.territory();
            let strides = (next_look.min(last) - self.passed) / STRIDE;
            self.passed += STRIDE * self.arena.advance(strides);
            // An overrun may be only a ship of a new kind at the edge, so the slow search is made.
            let ships = if self.arena.is_overrun() {
                self.all_ships(analyser)?
            } else if self.passed == next_look {
                self.ships.lone_ships(&self.arena, self.passed)
            } else {
                Vec::new()
            };
            // A ship that is out may be in the way of the territory, now that either has changed.
            let has_taken_any = self.ships.take_out(&mut self.arena, ships, self.passed);
            let must_check_ships = has_taken_any || self.arena.territory() != territory;
            if must_check_ships && !self.ships.put_back(&mut self.arena, self.passed) {
                return Ok(false);
            }
            if self.arena.is_overrun() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn arena_cells(&mut self) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.arena.for_each_cell(|at, phases| {
            if phases & ALIVE_NOW != 0 {
                cells.push(Cell::new(at, 1));
            }
        });
        cells
    }

    /// All the cells, with those of the ships that were taken out.
    fn cells(&mut self) -> Shape {
        let staying = self.arena_cells();
        let ships = self.ships.escaping.iter().flat_map(|ship| ship.cells(self.passed));
        ships.chain(staying).collect()
    }

    fn sort_ash(&mut self, analyser: &mut Analyser) -> Result<bool> {
        self.orbits.clear();
        self.orbits.extend(self.ships.escaping.iter().map(|ship| ship.orbit.clone()));
        self.ash.sort(analyser, &mut self.arena, &mut self.orbits)
    }

    /// Takes the world apart as `census` does, which finds longer periods and new ships. Returns
    /// whether it has settled, and then its objects are in [`Self::orbits`].
    fn take_apart(&mut self, analyser: &mut Analyser) -> Result<bool> {
        let groups = take_apart_for_good(analyser, &self.cells(), self.passed)?;
        let Some(groups) = groups else { return Ok(false) };
        self.orbits = groups.into_iter().map(|group| group.orbit).collect();
        for ship in self.orbits.iter().filter(|orbit| orbit.moves()) {
            self.ships.learn(analyser, ship)?;
        }
        Ok(true)
    }

    /// Returns whether the soup was seen to settle within `max` generations. Its objects are then
    /// in [`Self::orbits`].
    pub fn settle(
        &mut self,
        analyser: &mut Analyser,
        soup: &Shape,
        max: u64,
        progress: &Progress,
    ) -> Result<bool> {
        if !self.start(soup) {
            return Ok(false);
        }
        // The arena moves only in whole strides, so the limit is rounded down to one.
        let last = max.min(DEFAULT_MAX) / STRIDE * STRIDE;
        // Only `census` can say whether a soup of more cells than this is given up.
        let population_limit = most_cells(&analyser.stepper.runtime).min(self.most_cells);
        let mut populations = Vec::new();
        while self.passed < last && self.run_to(analyser, last.min(self.passed + ROUND))? {
            if self.arena.is_asleep() {
                return Ok(self.sort_ash(analyser)? || self.take_apart(analyser)?);
            }
            let population = self.arena.population();
            populations.push(population);
            // `level_rounds` counts the rounds just before this one that had the same population.
            // The soup is looked at when that reaches 2, 4, 8 and so on.
            let earlier = populations.iter().rev().skip(1);
            let level_rounds = earlier.take_while(|&&other| other == population).count();
            let is_time_to_look = level_rounds >= LEVEL_ROUNDS && level_rounds.is_power_of_two();
            if is_time_to_look && self.take_apart(analyser)? {
                return Ok(true);
            }
            if populations.len() >= FIRST_LONG_LOOK && populations.len().is_power_of_two() {
                progress.check()?;
                let second_half = &populations[populations.len() / 2..];
                // A population that cycles suggests a settled soup. If this look cannot take it
                // apart, the soup is left to `census`.
                if repeats(second_half) {
                    return self.take_apart(analyser);
                }
            }
            let in_flight: u64 = self.ships.escaping.iter().map(|ship| ship.orbit.peak).sum();
            if population + in_flight > population_limit {
                break;
            }
        }
        Ok(false)
    }

    /// Runs a soup again and returns snapshots of it, oldest first. They are at generation 0, then
    /// at up to 512, 256, ... 2 and 1 rounds before `last`, and at `last` itself.
    ///
    /// If the arena falls asleep, the remaining snapshots are all of that generation. The list is
    /// empty if the soup does not fit in the arena or outgrows it.
    pub fn history(
        &mut self,
        analyser: &mut Analyser,
        soup: &Shape,
        last: u64,
    ) -> Result<Vec<SmallWorld>> {
        let rule = analyser.stepper.rule.clone();
        let mut worlds = vec![SmallWorld::on_plane(&rule, 0, soup)];
        // A gap is the generations from a snapshot to `last`. The longest comes first.
        let gaps =
            (0..HISTORY_STOPS).rev().map(|doublings| ROUND << doublings).filter(|&gap| gap < last);
        if !self.start(soup) {
            return Ok(Vec::new());
        }
        for gap in gaps.chain([0]) {
            if !self.run_to(analyser, last - gap)? {
                return Ok(Vec::new());
            }
            worlds.push(SmallWorld::on_plane(&rule, self.passed, &self.cells()));
        }
        Ok(worlds)
    }

    /// The world at the very generation at which a soup settled, given the `latest` at which it can
    /// have. Returns `None` if the quick way cannot tell.
    pub fn when_settled(
        &mut self,
        analyser: &mut Analyser,
        soup: &Shape,
        latest: u64,
    ) -> Result<Option<SmallWorld>> {
        let mut history = self.history(analyser, soup, latest)?;
        let Some(mut settled) = history.pop() else { return Ok(None) };
        let groups = take_apart_for_good(analyser, &settled.shape(), settled.generation)?;
        let Some(groups) = groups else { return Ok(None) };
        // The history is gone through backwards, to the last world that had not settled.
        while let Some(world) = history.pop() {
            if !is_made_of(&world, &groups) {
                let has_settled = |_: &mut _, world: &SmallWorld| Ok(is_made_of(world, &groups));
                return first_settled(
                    &mut analyser.stepper,
                    world,
                    settled.generation,
                    has_settled,
                )
                .map(Some);
            }
            settled = world;
        }
        Ok(Some(settled))
    }
}
