//! Copies of past worlds, kept within a byte budget by thinning.

use std::sync::Arc;

use emberlife_engine::{AgedCells, Ages, FRESH, Universe};

use super::log::{Log, Moment};

/// More than this many would only slow the search.
const MOST: usize = 256;

#[derive(Debug)]
pub struct Checkpoint {
    pub moment: Moment,
    /// Without ages it is a sixth of the size, but serves only moments 25 generations later or
    /// more.
    pub world: AgedCells,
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

    pub fn clear(&mut self) {
        self.kept.clear();
    }

    pub fn bytes(&self) -> u64 {
        self.kept.iter().map(|kept| kept.1).sum()
    }

    /// Whether a copy of this world is worth taking: the budget should hold several.
    pub fn can_hold(&self, universe: &Universe, ages: Ages) -> bool {
        universe.snapshot_bytes(ages) <= self.budget / 4
    }

    pub fn has(&self, moment: Moment, ages: Ages) -> bool {
        self.kept.iter().any(|(copy, _)| copy.moment == moment && copy.world.ages() == ages)
    }

    /// The latest checkpoint from which `goal` can be reached with exact ages.
    pub fn best_for(&self, log: &Log, goal: Moment) -> Option<&Arc<Checkpoint>> {
        let leads_to_goal = log.leads_to(goal);
        let serves = |copy: &&Arc<Checkpoint>| {
            leads_to_goal(copy.moment)
                && (copy.world.ages().is_on()
                    || goal.generation - copy.moment.generation >= FRESH.into())
        };
        self.kept
            .iter()
            .map(|kept| &kept.0)
            .filter(serves)
            .max_by_key(|copy| (copy.moment.generation, copy.moment.event))
    }

    /// Adds a checkpoint, then thins. Those that serve `marked` moments go last, and the rest are
    /// left densest near the new one.
    pub fn add(&mut self, new: Checkpoint, marked: &[Moment]) {
        let present = new.moment.generation;
        let place = self.kept.partition_point(|kept| kept.0.moment.generation <= present);
        let bytes = new.world.bytes();
        self.kept.insert(place, (Arc::new(new), bytes));
        while self.bytes() > self.budget || self.kept.len() > MOST + marked.len() {
            let generation =
                |index: usize| self.kept.get(index).map(|kept| kept.0.moment.generation);
            let worth = |index: usize| {
                let copy = &self.kept[index].0;
                let before = index.checked_sub(1).and_then(generation).unwrap_or(0);
                let gap = generation(index + 1).unwrap_or(u64::MAX) - before;
                // This is the gap that dropping the copy would leave, over its distance from the
                // present. Dropping the lowest makes the gaps grow in step with that distance.
                let closeness =
                    gap as f64 / (copy.moment.generation.abs_diff(present) as f64 + 1.0);
                // A tree has no ages, so its copy for a mark is from a little earlier.
                let is_just_before = |moment: &Moment| {
                    moment
                        .generation
                        .checked_sub(copy.moment.generation)
                        .is_some_and(|gap| gap <= 64)
                };
                let serves_mark = copy.world.ages().is_on() && marked.contains(&copy.moment)
                    || copy.world.cells.as_tree().is_some() && marked.iter().any(is_just_before);
                if serves_mark { f64::INFINITY } else { closeness }
            };
            let Some(least) = (0..self.kept.len()).min_by(|&a, &b| worth(a).total_cmp(&worth(b)))
            else {
                break;
            };
            self.kept.remove(least);
        }
    }
}
