//! Copies of past worlds, kept within a byte budget by thinning.

use std::sync::Arc;

use super::log::{Log, Moment};
use crate::engine::{AGE_PLANES, AgedTile, EngineConfig, FRESH, Universe};
use crate::life::{PLANE_BYTES, TilePos};
use crate::messages::error::Result;

/// More than this many would only slow the search.
const MOST: usize = 256;

#[derive(Debug)]
pub struct Checkpoint {
    pub moment: Moment,
    /// Without ages it is a sixth of the size, but serves only moments 25 generations later or more.
    pub with_ages: bool,
    pub positions: Vec<TilePos>,
    pub tiles: Vec<AgedTile>,
}

impl Checkpoint {
    pub fn take(universe: &Universe, moment: Moment, with_ages: bool) -> Result<Self> {
        let mut copy = Self { moment, with_ages, positions: Vec::new(), tiles: Vec::new() };
        universe.visit(&universe.positions(with_ages), with_ages, |pos, tile| {
            if !tile.is_blank() {
                copy.positions.push(pos);
                copy.tiles.push(tile);
            }
            Ok(())
        })?;
        Ok(copy)
    }

    pub fn restore(&self, config: &EngineConfig, log: &Log) -> Result<Universe> {
        let mut tiles = self.tiles.iter().cloned();
        let when = (log.spec_at(self.moment.event), self.moment.generation);
        Universe::restore(config, when, (&self.positions, self.with_ages), |_| {
            Ok(tiles.next().unwrap_or_default())
        })
    }

    fn bytes(&self) -> u64 {
        self.tiles.iter().map(|tile| tile.cells.bytes() + tile.countdown.bytes()).sum()
    }
}

#[derive(Clone)]
pub struct Checkpoints {
    /// In order of generation, each with its size.
    kept: Vec<(Arc<Checkpoint>, u64)>,
    budget: u64,
}

impl Checkpoints {
    pub fn new(budget: u64) -> Self {
        Self { kept: Vec::new(), budget }
    }

    pub fn bytes(&self) -> u64 {
        self.kept.iter().map(|kept| kept.1).sum()
    }

    /// Whether a copy of this world is worth taking: the budget should hold several.
    pub fn can_hold(&self, universe: &Universe, with_ages: bool) -> bool {
        let planes = universe.spec().rule.planes() + if with_ages { AGE_PLANES } else { 0 };
        universe.tile_count(with_ages) * planes as u64 * PLANE_BYTES <= self.budget / 4
    }

    /// The latest checkpoint from which `goal` can be reached with exact ages.
    pub fn best_for(&self, log: &Log, goal: Moment) -> Option<&Arc<Checkpoint>> {
        let leads_to_goal = log.leads_to(goal);
        let serves = |copy: &&Arc<Checkpoint>| {
            leads_to_goal(copy.moment)
                && (copy.with_ages || goal.generation - copy.moment.generation >= FRESH.into())
        };
        self.kept
            .iter()
            .map(|kept| &kept.0)
            .filter(serves)
            .max_by_key(|copy| (copy.moment.generation, copy.moment.event))
    }

    /// Adds a checkpoint, then thins. Those at `marked` moments go last, and the rest are left densest
    /// near the new one.
    pub fn add(&mut self, new: Checkpoint, marked: &[Moment]) {
        let present = new.moment.generation;
        let place = self.kept.partition_point(|kept| kept.0.moment.generation <= present);
        let bytes = new.bytes();
        self.kept.insert(place, (Arc::new(new), bytes));
        while self.bytes() > self.budget || self.kept.len() > MOST + marked.len() {
            let generation = |index: usize| self.kept.get(index).map(|kept| kept.0.moment.generation);
            let worth = |index: usize| {
                let copy = &self.kept[index].0;
                let before = index.checked_sub(1).and_then(generation).unwrap_or(0);
                let gap = generation(index + 1).unwrap_or(u64::MAX) - before;
                let closeness = gap as f64 / (copy.moment.generation.abs_diff(present) as f64 + 1.0);
                if copy.with_ages && marked.contains(&copy.moment) { f64::INFINITY } else { closeness }
            };
            let Some(least) = (0..self.kept.len()).min_by(|&a, &b| worth(a).total_cmp(&worth(b))) else {
                break;
            };
            self.kept.remove(least);
        }
    }
}
