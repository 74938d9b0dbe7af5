//! Judges a world as a whole: one on a bounded grid, or one that cannot be taken apart.

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::small_world::Stepper;

use super::judgement::{GivenUp, Repeat};
use super::period::{Trail, find_repeat};
use super::populations::Populations;
use super::worlds::Evolving;

pub struct Whole<W> {
    /// How it repeats, or why it was given up.
    pub ending: Result<Repeat, GivenUp>,
    /// The world at the generation from which it repeats, or else at the last.
    pub world: W,
    pub populations: Populations,
}

/// Runs a world for up to `max` generations, until it repeats. It is given up if it passes
/// `most_cells`.
pub fn judge_whole<W: Evolving>(
    stepper: &mut Stepper,
    mut world: W,
    max: u64,
    most_cells: u128,
    progress: &Progress,
) -> Result<Whole<W>> {
    let first = world.generation();
    let has_room_to_explode = world.spec().grid.finite_rect().is_none();
    let mut populations = Populations::new(world.population(), world.bounds());
    let mut trail = Trail::new(&world);
    let mut given_up = GivenUp::Limit { generations: max };
    let repeat = find_repeat(stepper, &mut world, max, progress, |_, world| {
        let generations = world.generation() - first;
        let population = world.population();
        progress.report(generations, max)?;
        populations.add(generations, population);
        if has_room_to_explode && populations.has_exploded() {
            given_up = GivenUp::Explodes { generations, population };
            return Ok(false);
        }
        if population > most_cells {
            given_up = GivenUp::OutgrowsMemory { generations, population };
            return Ok(false);
        }
        trail.add(world);
        Ok(true)
    })?;
    let Some(repeat) = repeat else {
        return Ok(Whole { ending: Err(given_up), world, populations });
    };
    // The repeat is noticed some time after it began, so the run goes back to find when that was.
    let world = trail.earliest(stepper, world.generation(), |stepper, world| {
        progress.check()?;
        let mut later = world.clone();
        later.advance(stepper, repeat.period)?;
        Ok(world.displacement(&later).is_some())
    })?;
    Ok(Whole { ending: Ok(repeat), world, populations })
}
