//! The one way to find when the whole of a world repeats, wherever its grid lets it move to.
//!
//! The world is run in rounds, and its fingerprint is noted after each. A fingerprint that comes
//! again shows a period, but a period of 1,001 would need 1,001 rounds to show so. Therefore, at
//! each doubling of the time and at the end, a copy makes the next round one generation at a time.
//! Any period is the distance from a noted generation to one of those:
//!
//! ```text
//! noted   0    240   480   720   960
//!         |                       |.......  single generations, 961 to 1,200
//!         +-------- 1,001 ----------+
//! ```
//!
//! A fingerprint only suggests a period, which is then confirmed cell for cell.
//!
//! A *round* is the generations between two notes, and a *sighting* is a noted fingerprint with its
//! generation. A *repeat* is a period together with the move that the world makes in it.

use std::collections::VecDeque;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::small_world::Stepper;
use emberlife_life::Rule;
use rustc_hash::{FxHashMap, FxHashSet};

use super::budgets::{FIRST_THOROUGH_LOOK, ROUND, most_cells};
use super::judgement::Repeat;
use super::worlds::Evolving;

/// The rounds that a [`Trail`] keeps. A world that settled before them is run again from its start.
const KEPT_ROUNDS: usize = 3;
/// The stepper is quickest when it advances by a multiple of so many generations.
const QUICKEST_STRIDE: u64 = 8;

/// The generations in a round. Under a long range there are fewer, so that a world spreads no
/// further between two looks. The number is even, in case the rule alternates.
fn round_length(rule: &Rule) -> u64 {
    (ROUND / rule.range() as u64).next_multiple_of(2).max(2)
}

/// Whether empty space looks the same so many generations apart.
pub fn may_repeat_after(rule: &Rule, generations: u64) -> bool {
    !rule.alternates() || generations.is_multiple_of(2)
}

/// Whether so many rounds are a power of two, and at least `first`.
pub fn has_doubled(rounds: u64, first: u64) -> bool {
    rounds >= first && rounds.is_power_of_two()
}

/// The generations that have been noted.
#[derive(Default)]
struct Sightings {
    /// The latest generation at which the world had each fingerprint.
    generations: FxHashMap<u64, u64>,
    /// Their populations, which are quicker to compare.
    populations: FxHashSet<u128>,
}

impl Sightings {
    /// Notes a world, and gives its repeat if it has been noted before.
    fn note(&mut self, stepper: &mut Stepper, world: &impl Evolving) -> Result<Option<Repeat>> {
        // A sighting takes less memory than a cell does.
        if self.generations.len() as u64 > most_cells(&stepper.runtime) {
            *self = Self::default();
        }
        self.populations.insert(world.population());
        match self.generations.insert(world.fingerprint(), world.generation()) {
            // `insert` has returned the generation at which this fingerprint was last seen.
            Some(earlier) => shortest_repeat(stepper, world, world.generation() - earlier),
            None => Ok(None),
        }
    }

    /// The repeat of a world, if any generation of its next round has been noted before.
    fn look_ahead(
        &self,
        stepper: &mut Stepper,
        world: &impl Evolving,
        progress: &Progress,
    ) -> Result<Option<Repeat>> {
        let mut later = world.clone();
        for _ in 0..round_length(&stepper.rule) {
            progress.check()?;
            later.advance(stepper, 1)?;
            if self.populations.contains(&later.population())
                && let Some(earlier) = self.generations.get(&later.fingerprint())
                && let Some(repeat) = shortest_repeat(stepper, world, later.generation() - earlier)?
            {
                return Ok(Some(repeat));
            }
        }
        Ok(None)
    }
}

/// Runs `world` for up to `max` generations, until it is found to repeat from the generation that
/// it has reached. `goes_on` sees it after each round, and gives up by returning false.
pub fn find_repeat<W: Evolving>(
    stepper: &mut Stepper,
    world: &mut W,
    max: u64,
    progress: &Progress,
    mut goes_on: impl FnMut(&Stepper, &W) -> Result<bool>,
) -> Result<Option<Repeat>> {
    let last = world.generation() + max;
    let mut sightings = Sightings::default();
    let mut rounds = 0;
    loop {
        progress.check()?;
        let stride = round_length(&stepper.rule).min(last - world.generation());
        let mut repeat = sightings.note(stepper, world)?;
        let is_at_end = stride == 0;
        if repeat.is_none() && (is_at_end || has_doubled(rounds, FIRST_THOROUGH_LOOK)) {
            repeat = sightings.look_ahead(stepper, world, progress)?;
        }
        if repeat.is_some() || is_at_end {
            return Ok(repeat);
        }
        world.advance_round(stepper, stride)?;
        rounds += 1;
        if !goes_on(stepper, world)? {
            return Ok(None);
        }
    }
}

/// The shortest period of `world` that divides `cycle`, if it has one.
pub fn shortest_repeat(
    stepper: &mut Stepper,
    world: &impl Evolving,
    cycle: u64,
) -> Result<Option<Repeat>> {
    let mut later = world.clone();
    for period in (1..=cycle).filter(|&period| cycle.is_multiple_of(period)) {
        if !may_repeat_after(&stepper.rule, period) {
            continue;
        }
        later.advance(stepper, world.generation() + period - later.generation())?;
        if let Some(shift) = world.displacement(&later) {
            return Ok(Some(Repeat { period, shift }));
        }
    }
    Ok(None)
}

/// The start of a run and its last few rounds, to go back to once the world has settled.
pub struct Trail<W> {
    start: W,
    /// The latest comes first.
    rounds: VecDeque<W>,
}

impl<W: Evolving> Trail<W> {
    pub fn new(start: &W) -> Self {
        Self { start: start.clone(), rounds: VecDeque::new() }
    }

    pub fn start(&self) -> &W {
        &self.start
    }

    pub fn latest(&self) -> Option<&W> {
        self.rounds.front()
    }

    pub fn add(&mut self, world: &W) {
        self.rounds.truncate(KEPT_ROUNDS - 1);
        self.rounds.push_front(world.clone());
    }

    /// The world at the first generation from which `has_settled` holds. It is known to hold at
    /// `settled_at`. This goes back through the kept worlds to one that had not settled, and
    /// searches from there.
    pub fn earliest(
        &self,
        stepper: &mut Stepper,
        mut settled_at: u64,
        mut has_settled: impl FnMut(&mut Stepper, &W) -> Result<bool>,
    ) -> Result<W> {
        // The kept rounds come latest first, and the start of the run is the last resort.
        for world in self.rounds.iter().chain([&self.start]) {
            if world.generation() < settled_at && !has_settled(stepper, world)? {
                return first_settled(stepper, world.clone(), settled_at, has_settled);
            }
            settled_at = world.generation();
        }
        Ok(self.start.clone())
    }
}

/// The world at the first generation from which `has_settled` holds, found by bisection. That is
/// later than `world`, and no later than `settled_at`.
pub fn first_settled<W: Evolving>(
    stepper: &mut Stepper,
    mut world: W,
    mut settled_at: u64,
    mut has_settled: impl FnMut(&mut Stepper, &W) -> Result<bool>,
) -> Result<W> {
    while settled_at - world.generation() > 1 {
        let half = (settled_at - world.generation()) / 2;
        // The half is rounded down to a length that the stepper runs quickly.
        let stride = if half >= QUICKEST_STRIDE { half - half % QUICKEST_STRIDE } else { half };
        let mut middle = world.clone();
        middle.advance(stepper, stride)?;
        if has_settled(stepper, &middle)? {
            settled_at = middle.generation();
        } else {
            world = middle;
        }
    }
    // `world` is now the last generation that has not settled.
    world.advance(stepper, 1)?;
    Ok(world)
}
