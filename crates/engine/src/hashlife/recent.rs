//! The last few generations of a tree world, from which the ages of any part of it can be had.
//!
//! An age tells of 25 generations at most. So a part of the world as it was that long ago, with a
//! margin as wide as light has travelled since, is run again on an engine that tracks ages.
//!
//! A *mark* is the root at one of those generations, with the edits that were made to it then.

use std::collections::VecDeque;
use std::sync::Arc;

use emberlife_base::error::Result;
use emberlife_base::executor::yield_now;
use emberlife_life::tree::{Forest, Root};
use emberlife_life::{Cells, Rect, RuleSpec};

use super::memo::Memo;
use crate::ages::{AgedCells, Ages, FRESH};
use crate::change::Change;
use crate::interface::Engine;
use crate::slice::{HEADLESS_SLICE, Reports, Slice, SliceResult};
use crate::tiled::Tiled;

/// The world at one generation, and the edits that were then made to it.
pub struct RecentRoot {
    pub generation: u64,
    pub spec: RuleSpec,
    pub root: Root,
    /// Without them, ages are exact only from 25 generations on.
    pub countdowns: Option<Arc<Cells>>,
    pub edits: Vec<Change>,
}

/// Oldest first. It is empty while ages are let go.
#[derive(Default)]
pub struct RecentRoots(pub VecDeque<RecentRoot>);

impl RecentRoots {
    /// The record of the world at `generation`, which is the present. One is added if there is
    /// none.
    pub fn mark(&mut self, generation: u64, spec: &RuleSpec, root: Root) -> &mut RecentRoot {
        if self.0.back().is_none_or(|last| last.generation != generation) {
            self.0.push_back(RecentRoot {
                generation,
                spec: spec.clone(),
                root,
                countdowns: None,
                edits: Vec::new(),
            });
        }
        let last = self.0.len() - 1;
        &mut self.0[last]
    }

    /// Drops the marks that no age at `generation` depends on.
    pub fn trim(&mut self, generation: u64) {
        // The oldest mark may go once the next is itself old enough for a replay to start from.
        while self.0.get(1).is_some_and(|next| generation - next.generation >= FRESH.into()) {
            self.0.pop_front();
        }
    }

    pub fn edits(&self) -> impl Iterator<Item = &Change> {
        self.0.iter().flat_map(|mark| &mark.edits)
    }

    /// A tile engine whose cells and ages in `region` are those of the `present`.
    pub async fn replay(
        &self,
        forest: &Forest<Memo>,
        present: &RecentRoot,
        region: Rect,
        new_engine: impl FnOnce(&RuleSpec) -> Result<Tiled>,
    ) -> Result<Tiled> {
        let generation = present.generation;
        let start = self.0.front().unwrap_or(present);
        // Cells outside the region can have affected it from one cell further for each generation.
        let region = region
            .grown((generation - start.generation) as i64)
            .intersection(Rect::PLANE)
            .unwrap_or(region);
        let world = AgedCells {
            cells: forest.flatten(start.root, region).into(),
            countdowns: start.countdowns.as_ref().map(|countdowns| countdowns.cropped(region)),
        };
        let mut engine = new_engine(&start.spec)?;
        engine.load(&world.positions(), |pos| Ok(world.tile(pos))).await?;
        drop(world);
        let mut reached = start.generation;
        // Only edits interrupt the run. The engine finds the other marks' cells by itself.
        for mark in self.0.iter().filter(|mark| !mark.edits.is_empty()) {
            run(&mut engine, reached, mark.generation).await?;
            reached = mark.generation;
            for edit in strokes_joined(mark.edits.iter().filter_map(|edit| edit.within(region))) {
                engine.change(&edit).await?;
            }
        }
        run(&mut engine, reached, generation).await?;
        Ok(engine)
    }
}

/// Joins consecutive draws of one state into a single edit. A stroke of the pen is many small
/// edits, and each would cost a round trip to the GPU.
fn strokes_joined(edits: impl Iterator<Item = Change>) -> Vec<Change> {
    let mut joined = Vec::new();
    for edit in edits {
        match (joined.last_mut(), edit) {
            (
                Some(Change::Draw { points, state }),
                Change::Draw { points: more, state: next_state },
            ) if *state == next_state => {
                points.extend(more);
            }
            (_, edit) => joined.push(edit),
        }
    }
    joined
}

/// Advances the engine from `generation` to `end`, tracking ages.
async fn run(engine: &mut Tiled, mut generation: u64, end: u64) -> Result<()> {
    while generation < end {
        let slice = Slice {
            generation,
            most: end - generation,
            ages: Ages::On,
            time: HEADLESS_SLICE,
            reports: Reports::Awaited,
        };
        match engine.advance(slice).await? {
            SliceResult::Advanced(generations) => generation += generations,
            SliceResult::Partial(_) => {}
            SliceResult::Waiting => yield_now().await,
        }
    }
    Ok(())
}
