//! The one judgement of what becomes of a world. `identify`, `census`, `search` and
//! `--until-settled` all report it, with the same limits, so they cannot disagree.
//!
//! # What it means to settle
//!
//! On a bounded grid that is simple: sooner or later the whole world comes back, and
//! [`period`](super::period) finds when. On the plane it seldom does, because gliders fly away. So
//! the world is *taken apart*. If each piece repeats when it is run alone, and no two pieces can
//! ever meet, then its whole future is known, and it has settled. Running the pieces backwards
//! tells since when.
//!
//! A world that does not settle may be a gun or a puffer, which can be proved in the same way, with
//! a piece that makes more pieces. Anything else is given up when it explodes, outgrows the memory
//! or reaches its last generation.
//!
//! # When to look
//!
//! Taking a world apart costs far more than running it, so it is tried only with good reason.
//!
//! - After each *round* of 240 generations the population is noted. If it is level, a quick look
//!   tries the common objects. That is the end of nearly every soup.
//! - At each *doubling* of the time, thorough looks try long periods and growth. Each may cost a
//!   share of the run so far, so all of them together cost a few times the run.
//! - At the *last* generation the same looks are made once more, with more to spend.
//!
//! [`budgets`](super::budgets) has the table of what each may spend.
//!
//! # How to run
//!
//! Between looks the world is in one of three [`State`]s:
//!
//! ```text
//!               it keeps growing                  it gains the same in each period
//! Stepping  <-------------------->  Leaping  ----------------------------------->  Gaining
//!    ^ |                                                                            ^  |
//!    | +----------------------------------------------------------------------------+  |
//!    +------------------------------ the gains have changed ---------------------------+
//! ```

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
use emberlife_engine::small_world::SmallWorld;
use emberlife_life::Pattern;

use super::bounded::judge_on_grid;
use super::budgets::{
    Allowance, BYTES_A_CELL, CHEAP_ROUND, FIRST_LEAP, FIRST_LOOK_FOR_A_GUN, FIRST_LOOK_FOR_A_TREND,
    FIRST_THOROUGH_LOOK, MANY_CELLS, Occasion, Quest, ROUND, most_cells,
};
use super::growth::{Trend, find_trend};
use super::guns::GunWatch;
use super::judgement::{Ending, GivenUp, Growth, Judgement, Rise};
use super::machines::take_apart_thoroughly;
use super::objects::{Group, is_made_of, take_apart_for_good};
use super::orbit::{Analyser, Sought};
use super::period::{Trail, has_doubled};
use super::populations::Populations;

/// A leap that is watched has its population noted so many times in a doubling of the time.
const SAMPLES_IN_A_LEAP: u64 = 32;
/// A leap over a world whose trend is known needs only so many.
const SAMPLES_OF_A_TREND: u64 = 1;

/// Refuses a run that would pass the last generation that can be counted.
pub fn check_length(pattern: &Pattern, max: u64) -> Result<()> {
    // The margin leaves room for the looks, which run copies of the world past its last generation.
    if pattern.generation.checked_add(max).is_none_or(|last| last > u64::MAX - (1 << 32)) {
        return Err(Error::invalid("generations are counted up to 2^64 - 1"));
    }
    Ok(())
}

/// Refuses a pattern that cannot be taken apart, for its rule or its size.
pub fn check_fitness(runtime: &Runtime, pattern: &Pattern) -> Result<()> {
    if pattern.spec.rule.table().is_none() {
        let walls = if pattern.has_walls() { " with cells in state 6" } else { "" };
        return Err(Error::invalid(format!(
            "objects can be told apart only under Life-like and Generations rules, not under \
             {}{walls}; identify finds a whole pattern's period",
            pattern.spec.rule
        )));
    }
    let needed =
        u64::try_from(pattern.population()).unwrap_or(u64::MAX).saturating_mul(BYTES_A_CELL);
    if needed > runtime.budget {
        return Err(Error::over_budget(needed, runtime.budget));
    }
    Ok(())
}

/// Where to leave a world once it has been proved to grow for ever. The judgement is the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LeaveGrowth {
    AtItsProof,
    /// It is run on until it would have been given up, for its population then.
    AtItsLimit,
}

/// Runs a world for up to `max` generations, until it can be judged. `progress` counts them.
pub fn judge(
    analyser: &mut Analyser,
    world: SmallWorld,
    max: u64,
    leave_growth: LeaveGrowth,
    progress: &Progress,
) -> Result<Ending> {
    if !world.spec.grid.is_plane() {
        return judge_on_grid(analyser, world, max, progress);
    }
    let mut run = Run::new(analyser, world, max, progress);
    let mut ending = run.judge()?;
    let is_proved = matches!(ending.judgement, Judgement::Grows(growth) if growth.is_proved);
    if is_proved && leave_growth == LeaveGrowth::AtItsLimit {
        // The caller wants the world as it is at the limit, and not as it was at the proof.
        run.leap(max, SAMPLES_OF_A_TREND)?;
        ending.world = run.world;
    }
    Ok(ending)
}

/// What is known of a world on the plane that has not been judged yet.
enum State {
    /// Nothing is known, so it is run round by round and may settle in any.
    Stepping,
    /// It keeps growing, so that each round would cost more than the last. HashLife leaps from one
    /// doubling of the time to the next.
    Leaping,
    /// Its population has kept to a rising trend from the world `since` on, but that has not been
    /// proved to last. It cannot settle while the trend holds.
    Gaining { trend: Trend, since: Box<SmallWorld> },
}

/// A world on the plane, and the record of its run.
struct Run<'a> {
    analyser: &'a mut Analyser,
    progress: &'a Progress,
    max: u64,
    world: SmallWorld,
    trail: Trail<SmallWorld>,
    populations: Populations,
    guns: GunWatch,
    /// The effort of the rounds so far, without that of looks and leaps.
    effort: u64,
}

impl<'a> Run<'a> {
    fn new(
        analyser: &'a mut Analyser,
        world: SmallWorld,
        max: u64,
        progress: &'a Progress,
    ) -> Self {
        let bounds = world.shape().bounds();
        Self {
            analyser,
            progress,
            max,
            trail: Trail::new(&world),
            populations: Populations::new(world.population().into(), bounds),
            guns: GunWatch::new(bounds),
            effort: 0,
            world,
        }
    }

    fn passed(&self) -> u64 {
        self.world.generation - self.trail.start().generation
    }

    /// Whether the rounds so far are a power of two, and at least `first`.
    fn has_doubled(&self, first: u64) -> bool {
        has_doubled(self.passed() / ROUND, first)
    }

    /// Looks at the world and runs it on, by turns, until it settles, is proved to grow or is given
    /// up. The loop ends, since a world is given up at its last generation at the latest.
    fn judge(&mut self) -> Result<Ending> {
        let mut state = State::Stepping;
        loop {
            self.progress.report(self.passed(), self.max)?;
            if matches!(&state, State::Gaining { trend, .. } if !trend.holds_for(&self.world)) {
                state = State::Stepping;
            }
            let given_up = self.reason_to_give_up(self.passed(), self.world.population().into());
            // A world that is given up gets a last look, unless it is too large to take apart.
            if let Some(given_up @ GivenUp::OutgrowsMemory { .. }) = given_up {
                return Ok(Ending::new(Judgement::Unknown(given_up), self.world.clone()));
            }
            if let Some(ending) = self.look_for_objects(&state, given_up)? {
                return Ok(ending);
            }
            if let Some(growth) = self.look_for_growth(&mut state, given_up.is_some())? {
                return Ok(self.proved(state, growth));
            }
            if let Some(given_up) = given_up {
                return Ok(self.given_up(state, given_up));
            }
            state = self.choose_pace(state);
            self.advance(&state)?;
        }
    }

    /// Why the world must be given up now, if it must. `population` is the latest that has been
    /// noted, after so many `generations`.
    fn reason_to_give_up(&self, generations: u64, population: u128) -> Option<GivenUp> {
        if population > most_cells(&self.analyser.stepper.runtime).into() {
            Some(GivenUp::OutgrowsMemory { generations, population })
        } else if self.populations.has_exploded() {
            Some(GivenUp::Explodes { generations, population })
        } else if generations == self.max {
            Some(GivenUp::Limit { generations })
        } else {
            None
        }
    }

    fn allowance(&self, quest: Quest, is_last: bool, is_hopeful: bool) -> Allowance<'a> {
        let peak = self.populations.peak as u64;
        let occasion =
            Occasion { passed: self.passed(), effort: self.effort, peak, is_last, is_hopeful };
        Allowance::of(quest, occasion, self.progress)
    }

    /// The ending of the world, if it has settled or holds an object that is too large to study.
    /// `given_up` is the reason why the run is about to stop, if it is.
    ///
    /// The look is thorough, and so finds long periods, at the generation limit and at doublings of
    /// the time when the population is not rising. A world with a steady gain never gets that look.
    /// Failing that, a quick look is made at the limit, at a doubling, or if the population is
    /// level.
    fn look_for_objects(
        &mut self,
        state: &State,
        given_up: Option<GivenUp>,
    ) -> Result<Option<Ending>> {
        let generation = self.world.generation;
        let is_last = matches!(given_up, Some(GivenUp::Limit { .. }));
        let has_doubled = self.has_doubled(FIRST_THOROUGH_LOOK);
        // A world that has settled stops rising, so one that still rises can wait for a later look.
        let is_thorough = match state {
            State::Gaining { .. } => false,
            State::Stepping | State::Leaping => {
                is_last || (has_doubled && !self.populations.is_rising())
            }
        };
        let groups = if is_thorough {
            // A world that is leaping has kept growing, so a look at it gets less to spend.
            let is_hopeful = matches!(state, State::Stepping);
            let allowance = &self.allowance(Quest::LongPeriods, is_last, is_hopeful);
            match take_apart_thoroughly(self.analyser, &self.world.shape(), generation, allowance)?
            {
                Sought::Found(groups) => Some(groups),
                Sought::Missing => None,
                Sought::TooLarge { period } => {
                    let judgement = Judgement::Unknown(GivenUp::TooLarge { period });
                    return Ok(Some(Ending::new(judgement, self.world.clone())));
                }
            }
        } else if is_last || has_doubled || self.is_level()? {
            take_apart_for_good(self.analyser, &self.world.shape(), generation)?
        } else {
            None
        };
        groups.map(|groups| self.settled(groups)).transpose()
    }

    /// Whether the population is the same a round ago, now, and half a round from now.
    fn is_level(&mut self) -> Result<bool> {
        let is_as_now = |other: &SmallWorld| other.population() == self.world.population();
        Ok(self.trail.latest().is_some_and(is_as_now)
            && is_as_now(&self.world.advanced(&mut self.analyser.stepper, ROUND / 2)?))
    }

    /// Returns the gun or puffer that the world is proved to be, if any. `is_last` says that the
    /// run is about to be given up. Otherwise a look is made only at a doubling of the time.
    ///
    /// The first look is for a gun whose starting box repeats. The second is for a *trend*, a
    /// population that gains the same in each period. Any trend sets `state` to `Gaining`, whether
    /// or not it is proved.
    fn look_for_growth(&mut self, state: &mut State, is_last: bool) -> Result<Option<Growth>> {
        self.guns.record(self.analyser, &self.world);
        // A trend whose proof has failed is not tried again. Early in a run it is, because the
        // first ships may have been too near.
        let is_early = self.passed() <= FIRST_THOROUGH_LOOK * ROUND;
        let has_been_tried = matches!(state, State::Gaining { .. }) && !is_early;
        let is_time_for_a_gun = is_last || self.has_doubled(FIRST_LOOK_FOR_A_GUN);
        if has_been_tried || !is_time_for_a_gun {
            return Ok(None);
        }
        // Before the thorough looks begin, only a straight rise is worth the effort.
        let is_straight = self.populations.is_straight();
        let is_worth_a_look = is_last || is_straight || self.has_doubled(FIRST_THOROUGH_LOOK);
        if !is_worth_a_look {
            return Ok(None);
        }
        let allowance = &self.allowance(Quest::Growth, is_last, is_straight);
        if let Some(gun) = self.guns.find_gun(self.analyser, &self.world, allowance)? {
            return Ok(Some(gun));
        }
        let is_time_for_a_trend = is_last || self.has_doubled(FIRST_LOOK_FOR_A_TREND);
        if !is_time_for_a_trend {
            return Ok(None);
        }
        let Some(trend) = find_trend(self.analyser, &self.world, allowance)? else {
            return Ok(None);
        };
        let proved = trend.growth.filter(|growth| growth.is_proved);
        *state = State::Gaining { trend, since: self.world.clone().into() };
        Ok(proved)
    }

    /// Chooses, at each doubling of the time, between stepping a round at a time and leaping ahead
    /// on HashLife. Leaping starts once the population has tripled and the world is large or costly
    /// to step, and lasts while the population rises. A `Gaining` state is left as it is.
    fn choose_pace(&self, state: State) -> State {
        if matches!(state, State::Gaining { .. }) || !self.has_doubled(FIRST_THOROUGH_LOOK) {
            return state;
        }
        let rounds = self.passed() / ROUND;
        let is_large = self.world.population() > MANY_CELLS;
        let is_old_and_dear = rounds >= FIRST_LEAP && self.effort > CHEAP_ROUND * rounds;
        // A world is not leapt over until it has tripled. It may be a gun of long period, which is
        // far larger than what it has made, and is found only if it is seen in each round.
        let has_tripled = self.populations.peak > 3 * self.populations.first();
        let is_worth_it =
            matches!(state, State::Leaping) || has_tripled && (is_large || is_old_and_dear);
        if is_worth_it && self.populations.is_rising() { State::Leaping } else { State::Stepping }
    }

    /// Runs the world on to its next look. That is one round, which may follow a leap over most of
    /// the way to twice the generations so far.
    fn advance(&mut self, state: &State) -> Result<()> {
        // A leap stops a round short of the next doubling. That round is stepped below, because the
        // looks at a doubling compare the world with the one a round before.
        let end = self.max.min(self.passed().saturating_mul(2)).saturating_sub(ROUND);
        match state {
            State::Leaping => self.leap(end, SAMPLES_IN_A_LEAP)?,
            State::Gaining { .. } if self.has_doubled(FIRST_LEAP) => {
                self.leap(end, SAMPLES_OF_A_TREND)?
            }
            State::Gaining { .. } | State::Stepping => {}
        }
        if self.reason_to_give_up(self.passed(), self.world.population().into()).is_some() {
            return Ok(());
        }
        self.trail.add(&self.world);
        let stepper = &mut self.analyser.stepper;
        let effort_before = stepper.effort;
        let generations_left = self.trail.start().generation + self.max - self.world.generation;
        self.world.advance_round(stepper, ROUND.min(generations_left))?;
        self.effort += stepper.effort - effort_before;
        self.populations.add(self.passed(), self.world.population().into());
        Ok(())
    }

    /// Runs on HashLife until `end` generations have passed, or the world must be given up. The
    /// population is noted about so many times in each doubling of the time.
    fn leap(&mut self, end: u64, samples: u64) -> Result<()> {
        let mut passed = self.passed();
        let mut population = self.world.population().into();
        let mut universe = self.world.on_hashlife(&self.analyser.stepper.runtime)?;
        while passed < end && self.reason_to_give_up(passed, population).is_none() {
            self.progress.report(passed, self.max)?;
            // A replicator has very few cells at each power of two, so samples taken there would
            // hide its growth. `| 1` makes each stride an odd number of rounds.
            let rounds = (passed / ROUND / samples) | 1;
            let stride = (rounds * ROUND).min(end - passed);
            universe.advance(stride)?;
            passed += stride;
            population = universe.population();
            self.populations.add(passed, population);
        }
        self.world = SmallWorld::of(&universe.pattern()?);
        Ok(())
    }

    /// The ending of a world that is now made of `groups`, at the first generation at which it was.
    fn settled(&mut self, groups: Vec<Group>) -> Result<Ending> {
        let has_settled = |_: &mut _, world: &SmallWorld| {
            self.progress.check()?;
            Ok(is_made_of(world, &groups))
        };
        let world =
            self.trail.earliest(&mut self.analyser.stepper, self.world.generation, has_settled)?;
        Ok(Ending { groups, ..Ending::new(Judgement::Objects, world) })
    }

    /// The ending of a world that has just been proved to be a gun or a puffer.
    fn proved(&self, state: State, growth: Growth) -> Ending {
        let period = match state {
            State::Gaining { trend, .. } => trend.longest_period().max(growth.engine.period),
            State::Stepping | State::Leaping => growth.engine.period,
        };
        let rise = Some(Rise::Steady { since: self.world.clone().into(), period });
        Ending { rise, ..Ending::new(Judgement::Grows(growth), self.world.clone()) }
    }

    /// The ending of a world that is followed no further, with what is known of its growth.
    fn given_up(&self, state: State, given_up: GivenUp) -> Ending {
        let mut ending = Ending::new(Judgement::Unknown(given_up), self.world.clone());
        if let State::Gaining { trend, since } = state {
            ending.judgement = trend.growth.map_or(ending.judgement, Judgement::Grows);
            ending.rise = Some(Rise::Steady { since, period: trend.longest_period() });
        } else if self.populations.has_exploded() || self.populations.has_grown_for_ages() {
            ending.rise = Some(Rise::Unsteady { power: self.populations.power() });
        }
        ending
    }
}
