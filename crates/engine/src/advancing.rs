//! Later generations of patterns and of arrays, for a program that keeps no world of its own.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_base::progress::Progress;
use emberlife_life::tree::Tree;
use emberlife_life::{Pattern, Rect, Rule};

use crate::small_world::{SmallWorld, Stepper};
use crate::{AgedCells, EngineChoice, Runtime, Universe};

/// So few cells, for so few generations, are advanced sooner than an engine can be set up.
const FEW_CELLS: u64 = 2000;
const FEW_GENERATIONS: u64 = 2048;
/// The generations between looks at whether the cells are still few.
const LOOK_INTERVAL: u64 = 64;

/// Turns true states into stored ones at the generation of `world`, or back.
fn xor_background(world: &Pattern, states: &mut [u8]) {
    if world.spec.rule.has_live_background(world.generation) {
        states.iter_mut().for_each(|state| *state ^= 1);
    }
}

/// Whether the rule is one of Wolfram's, such as `W30`.
fn is_wolfram(rule: &Rule) -> bool {
    rule.table().is_some() && rule.to_string().starts_with('W')
}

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
    /// Advances a small pattern for as long as it stays small, or returns `None`.
    fn advance_small(&self, pattern: &Pattern, generations: u64) -> Result<Option<Pattern>> {
        // The last condition keeps the cells from reaching the coordinate limit in the run.
        let is_small = self.choice == EngineChoice::Auto
            && generations <= FEW_GENERATIONS
            && pattern.population() <= FEW_CELLS.into()
            && pattern.spec.grid.is_plane()
            && pattern.spec.rule.table().is_some()
            && pattern.cells.bounds().is_none_or(|rect| Rect::PLANE.encloses(rect.grown(1 << 12)));
        if !is_small {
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

    /// Advances many worlds, which lie one after another in `states`. Each is the inclusive box
    /// `bounds` of a world with the rule and grid of `like`, as [`Pattern::to_states`] gives it.
    /// Under B0 these are the true states, though a pattern has each cell XOR the background.
    pub fn advance_arrays(
        &self,
        like: &Pattern,
        bounds: [i64; 4],
        states: &mut [u8],
        generations: u64,
    ) -> Result<()> {
        let rect = Rect::from_corners(bounds)?;
        let area = (rect.width() as usize).saturating_mul(rect.height() as usize);
        if !states.len().is_multiple_of(area) {
            return Err(Error::invalid(format!("the states do not fill boxes of {area} cells")));
        }
        if rect.height() == 1 && is_wolfram(&like.spec.rule) {
            return Err(Error::invalid(format!(
                "{} draws each generation in the next row down, and the array has only one row; \
                 put that at the top of {} rows, and read the last",
                like.spec.rule,
                generations.saturating_add(1)
            )));
        }
        let advance = |runtime: &Runtime, array: &mut [u8]| {
            let mut pattern = like.cleared();
            xor_background(&pattern, array);
            pattern.set_states(bounds, array)?;
            let later = runtime.advance(&pattern, generations)?;
            array.copy_from_slice(&later.to_states(bounds)?);
            xor_background(&later, array);
            Ok(())
        };
        let count = states.len() / area;
        let threads = self.threads.count();
        if count < threads || threads == 1 {
            return states.chunks_mut(area).try_for_each(|array| advance(self, array));
        }

        // Each thread takes whole worlds, while this one reports and may be told to stop.
        let alone = &self.clone().with_threads(1).with_progress(Progress::default());
        let waiting = Mutex::new(states.chunks_mut(area));
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
        std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            for sender in std::iter::repeat_n(sender, threads) {
                scope.spawn(move || {
                    std::iter::from_fn(next)
                        .try_for_each(|array| sender.send(advance(alone, array)))
                });
            }
            let mut done = 0;
            let ended = loop {
                // The timeout lets a cancel be noticed. The channel closes once every thread has
                // finished.
                let outcome = match receiver.recv_timeout(Duration::from_millis(50)) {
                    Ok(outcome) => outcome.map(|()| done += 1),
                    Err(RecvTimeoutError::Timeout) => Ok(()),
                    Err(RecvTimeoutError::Disconnected) => break Ok(()),
                };
                if let Err(error) = outcome.and_then(|()| self.progress.report(done, count as u64))
                {
                    break Err(error);
                }
            };
            // After a failure, this stops the worlds that the threads are still running.
            alone.progress.cancel();
            ended
        })
    }
}
