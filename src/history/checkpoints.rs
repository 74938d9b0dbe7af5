//! Copies of past worlds, kept within a byte budget by thinning.
//!
//! A *moment* is a generation together with the last edit before it.

use std::sync::Arc;

use emberlife_engine::{AgedCells, Ages, FRESH, Universe};

use super::log::{Log, Moment};

/// More than this many would only slow the search.
const MOST_KEPT: usize = 256;

/// A tree has no ages, so its checkpoint for a moment is from up to this many generations earlier.
const TREE_LEAD: u64 = 64;

#[derive(Debug)]
pub struct Checkpoint {
    pub moment: Moment,
    /// Without ages it is a sixth of the size, but serves only moments 25 generations later or
    /// more.
    pub world: AgedCells,
}

impl Checkpoint {
    /// Whether this checkpoint is the one from which a moment that the user has `marked` is
    /// restored. It is if it has ages and is at that very moment. A HashLife tree has no ages, so
    /// it serves a mark up to `TREE_LEAD` generations later, and the replay from it works the ages
    /// out.
    fn serves_a_mark(&self, marked: &[Moment]) -> bool {
        if self.world.ages().is_on() && marked.contains(&self.moment) {
            return true;
        }
        let is_soon_after = |mark: &Moment| {
            mark.generation.checked_sub(self.moment.generation).is_some_and(|gap| gap <= TREE_LEAD)
        };
        self.world.cells.as_tree().is_some() && marked.iter().any(is_soon_after)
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

    pub fn clear(&mut self) {
        self.kept.clear();
    }

    pub fn bytes(&self) -> u64 {
        self.kept.iter().map(|(_, bytes)| bytes).sum()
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
        // One without ages must be early enough for the replay to work them all out.
        let serves = |copy: &&Arc<Checkpoint>| {
            leads_to_goal(copy.moment)
                && (copy.world.ages().is_on()
                    || goal.generation - copy.moment.generation >= FRESH.into())
        };
        self.kept
            .iter()
            .map(|(copy, _)| copy)
            .filter(serves)
            .max_by_key(|copy| (copy.moment.generation, copy.moment.event))
    }

    /// Adds a checkpoint, and then drops those of least worth until the rest fit the budget.
    /// `marked` are the moments that the user has named.
    pub fn add(&mut self, new: Checkpoint, marked: &[Moment]) {
        let present = new.moment.generation;
        let index = self.kept.partition_point(|(copy, _)| copy.moment.generation <= present);
        let bytes = new.world.bytes();
        self.kept.insert(index, (Arc::new(new), bytes));
        while self.bytes() > self.budget || self.kept.len() > MOST_KEPT + marked.len() {
            let worth = |index: usize| self.worth(index, present, marked);
            let Some(least) = (0..self.kept.len()).min_by(|&a, &b| worth(a).total_cmp(&worth(b)))
            else {
                break;
            };
            self.kept.remove(least);
        }
    }

    /// How much the checkpoint at `index` is worth keeping. One that serves a `marked` moment is
    /// dropped last. Any other is worth the gap that dropping it would leave, divided by its
    /// distance from the `present`, so checkpoints stay dense near the present and thin out far
    /// from it.
    ///
    /// With checkpoints at 100, 200 and 300, the middle one would leave a gap of 200. It is worth
    /// about 2 at generation 300, and about 0.2 at generation 1,200.
    fn worth(&self, index: usize, present: u64, marked: &[Moment]) -> f64 {
        let (copy, _) = &self.kept[index];
        if copy.serves_a_mark(marked) {
            return f64::INFINITY;
        }
        let generation = |index: usize| self.kept.get(index).map(|(it, _)| it.moment.generation);
        let previous = index.checked_sub(1).and_then(generation).unwrap_or(0);
        // The newest checkpoint has no next one, so its gap counts as endless.
        let next = generation(index + 1).unwrap_or(u64::MAX);
        let distance = copy.moment.generation.abs_diff(present);
        (next - previous) as f64 / (distance as f64 + 1.0)
    }
}
