//! Later generations of patterns, for a program that keeps no world of its own.

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_life::tree::Tree;
use emberlife_life::{Pattern, Rect};

use crate::small_world::{SmallWorld, Stepper};
use crate::{AgedCells, EngineChoice, Runtime, Universe};

/// So few cells, for so few generations, are advanced sooner than an engine can be set up.
const FEW_CELLS: u64 = 2000;
const FEW_GENERATIONS: u64 = 2048;
/// The generations between looks at whether the cells are still few.
const LOOK_INTERVAL: u64 = 64;

/// The HashLife engine of an earlier call, with the results that it remembers.
pub struct Learnt {
    universe: Universe,
    /// The cells that the call returned, which are still the engine's.
    end: Tree,
}

impl Learnt {
    /// The engine with `pattern` in it, or `None` if a new one would do better.
    fn taken_to(self, runtime: &Runtime, pattern: &Pattern) -> Option<Universe> {
        let Self { mut universe, end } = self;
        let tree = pattern.cells.as_tree()?;
        if *universe.spec() != pattern.spec {
            return None;
        }
        if !tree.is_same(&end) || universe.generation() != pattern.generation {
            let world = AgedCells { cells: pattern.cells.clone(), countdowns: None };
            universe.restore(runtime, &pattern.spec, pattern.generation, &world).block().ok()?;
        }
        universe.change_runtime(runtime).block().ok()?;
        Some(universe)
    }
}

impl Runtime {
    /// Whether a pattern may be advanced as a [`SmallWorld`] for so many `generations`.
    fn suits_small_world(&self, pattern: &Pattern, generations: u64) -> bool {
        // The last condition keeps the cells from reaching the coordinate limit in the run.
        let reach = generations.min(1 << 60) as i64;
        self.choice == EngineChoice::Auto
            && pattern.population() <= FEW_CELLS.into()
            && pattern.spec.grid.is_plane()
            && pattern.spec.rule.table().is_some()
            && pattern.cells.bounds().is_none_or(|rect| Rect::PLANE.encloses(rect.grown(2 * reach)))
    }

    /// Advances a small pattern for as long as it stays small, or returns `None`.
    fn advance_small(&self, pattern: &Pattern, generations: u64) -> Result<Option<Pattern>> {
        if generations > FEW_GENERATIONS || !self.suits_small_world(pattern, generations) {
            return Ok(None);
        }
        let Some(last) = pattern.generation.checked_add(generations) else {
            return Ok(None);
        };
        let mut stepper = Stepper::new(self, &pattern.spec.rule);
        let mut world = SmallWorld::of(pattern);
        // A pattern that grows too large is returned early, and the caller runs the rest.
        while world.generation < last && world.population() <= 2 * FEW_CELLS {
            world.advance(&mut stepper, LOOK_INTERVAL.min(last - world.generation))?;
        }
        let cells = world.shape().to_cells();
        Ok(Some(Pattern { cells, generation: world.generation, ..pattern.clone() }))
    }

    /// The pattern so many generations on.
    pub fn advance(&self, pattern: &Pattern, generations: u64) -> Result<Pattern> {
        self.advance_after(&mut None, pattern, generations)
    }

    /// As [`Self::advance`], with the help of what an earlier call has `learnt`. That must have been
    /// under the same engine and budget, and is replaced by what this call learns.
    pub fn advance_after(
        &self,
        learnt: &mut Option<Learnt>,
        pattern: &Pattern,
        generations: u64,
    ) -> Result<Pattern> {
        let advanced = self.advance_small(pattern, generations)?;
        let left =
            generations - advanced.as_ref().map_or(0, |it| it.generation - pattern.generation);
        let start = match advanced {
            Some(advanced) if left == 0 => return Ok(advanced),
            _ => advanced.as_ref().unwrap_or(pattern),
        };
        let runtime = self.clone().planning(left);
        let mut universe = match learnt.take().and_then(|learnt| learnt.taken_to(&runtime, start)) {
            Some(universe) => universe,
            None => Universe::of(&runtime, start).block()?,
        };
        universe.advance_with(left, &self.progress)?;
        let cells = universe.cells_in(Rect::PLANE).block()?;
        let generation = universe.generation();
        *learnt = cells.as_tree().map(|end| Learnt { universe, end: end.clone() });
        Ok(Pattern { cells, generation, spec: start.spec.clone(), notes: start.notes.clone() })
    }

    /// Fills `counts` with a pattern's population now, and in the generations that follow.
    pub fn populations_of(&self, pattern: &Pattern, counts: &mut [u64]) -> Result<()> {
        let total = counts.len() as u64;
        if pattern.generation.checked_add(total).is_none() {
            return Err(Error::invalid("generations are counted up to 2^64 - 1"));
        }
        let mut pattern = pattern.clone();
        let mut done = 0;
        if self.suits_small_world(&pattern, total) {
            let mut stepper = Stepper::new(self, &pattern.spec.rule);
            let mut world = SmallWorld::of(&pattern);
            while done < total && world.population() <= 2 * FEW_CELLS {
                counts[done as usize] = world.population();
                world.advance(&mut stepper, 1)?;
                done += 1;
                if done.is_multiple_of(LOOK_INTERVAL) {
                    self.progress.report(done, total)?;
                }
            }
            pattern = Pattern {
                cells: world.shape().to_cells(),
                generation: world.generation,
                ..pattern
            };
        }
        if done == total {
            return Ok(());
        }
        let mut universe = Universe::of(self, &pattern).block()?;
        loop {
            let count = i64::try_from(universe.population());
            counts[done as usize] =
                count.map_err(|_| Error::invalid("populations are listed up to 2^63 - 1"))? as u64;
            done += 1;
            if done == total {
                return Ok(());
            }
            self.progress.report(done, total)?;
            universe.advance(1)?;
        }
    }
}
