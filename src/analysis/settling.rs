//! Runs a world until it can be judged: it has settled, it grows for ever, or it is given up.
//!
//! The world is looked at once a round. On the plane a level population suggests taking it apart,
//! which is quick for common objects. Each doubling of the time, and the last generation, gets a
//! thorough look for longer periods. Once the world has settled, it is replayed to find the first
//! generation of that.

use std::collections::VecDeque;

use super::allowance::Allowance;
use super::bounded::{RepeatWatch, objects_on_grid};
use super::explosion::ExplosionWatch;
use super::growth::{GunWatch, Trend, find_trend, gains_repeat};
use super::judgement::{Ending, GivenUp, Growth, Judgement, Rise};
use super::machines::take_apart_thoroughly;
use super::objects::{Group, ships_escape, take_apart};
use super::orbit::{BYTES_A_CELL, Lab, Sought};
use super::repeats::repeat_between;
use crate::engine::Runtime;
use crate::engine::small_world::SmallWorld;
use crate::error::{Error, Result};
use crate::life::Pattern;
use crate::progress::Progress;

/// The generations that a world is given, unless the user says otherwise.
pub const DEFAULT_MAX: u64 = 100_000;
/// Generations between looks. It is a multiple of the commonest periods, and of a pass of the
/// compute shader.
pub const ROUND: u64 = 240;
/// From these rounds on, each doubling of the time gets a thorough look, and a look for growth.
const FIRST_THOROUGH_LOOK: u64 = 16;
const FIRST_GROWTH_LOOK: u64 = 2;
/// The rounds that are kept to go back to. A world that settled before them is replayed from its
/// start.
const KEPT_ROUNDS: usize = 3;
/// The effort that a look may take beyond its share of the run: about 0.05 s, and 2 s for the last
/// look.
const SPARE_EFFORT: u64 = 400_000;
pub const LAST_SPARE_EFFORT: u64 = 16_000_000;
/// What takes the place of those for a look that is made thousands of times, and will seldom find
/// anything: about 3 ms.
const SLIGHT_EFFORT: u64 = 20_000;
/// A look for a trend that a leap has hinted at can afford so many rounds of single generations.
const ROUNDS_FOR_A_HINT: u64 = 32;
/// The longest period that is looked for in a soup.
const LONGEST_SOUP_PERIOD: u64 = 2048;
/// From this round on, a world of few cells doubles its time on HashLife between looks.
const FIRST_LEAP: u64 = 32;
const FEW_CELLS: u64 = 5000;
/// No soup is known to take this long to settle, so a population that is still rising then grows
/// for ever. It is rising if the sum of its populations grows with a higher power of the time.
const LONGEST_LIFE: u64 = 1 << 16;
const POWER_OF_GROWTH: f64 = 1.15;

/// What a world is run for. That decides how hard a gun or a puffer is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// To tell its kind. The run ends once growth is proved.
    Kind,
    /// To count its objects. Growth is reported at the end of the run.
    Census,
    /// The same for one soup of many, whose last look must not hold up the others.
    Search,
}

pub struct Settling {
    pub world: SmallWorld,
    start: SmallWorld,
    last: u64,
    aim: Aim,
    /// The growth that has been proved, after which the world cannot settle.
    growth: Option<Growth>,
    /// While the population keeps to a rising trend, the world has not settled and needs no look.
    trend: Option<Trend>,
    /// The first world that had the growth or the trend, and its period.
    steady: Option<(SmallWorld, u64)>,
    /// The highest population that has been seen.
    peak: u64,
    /// The stepper's effort for the whole run so far, and for its last round.
    effort: u64,
    round_effort: u64,
    /// The last few rounds, with the latest first.
    earlier: VecDeque<SmallWorld>,
    /// Whether the time between looks is leapt over, and whether the world exploded in a leap.
    is_leaping: bool,
    has_exploded: bool,
    /// Whether the population rose through the last leap as that of a gun or a puffer does.
    hints_at_trend: bool,
    explosion: ExplosionWatch,
    repeats: RepeatWatch,
    /// `None` if growth is not looked for.
    guns: Option<GunWatch>,
}

/// Refuses a pattern that could not be studied within the budget or the limits.
pub fn check_fitness(runtime: &Runtime, pattern: &Pattern, max: u64) -> Result<()> {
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
        return Err(Error::MemoryBudget { needed, budget: runtime.budget });
    }
    // The margin leaves room for the looks, which run copies of the world past its last generation.
    if pattern.generation.checked_add(max).is_none_or(|last| last > u64::MAX - (1 << 32)) {
        return Err(Error::invalid("generations are counted up to 2^64 - 1"));
    }
    Ok(())
}

impl Settling {
    pub fn new(world: SmallWorld, max: u64, aim: Aim) -> Self {
        let seeks_growth = world.spec.grid.is_plane();
        Self {
            guns: seeks_growth.then(|| world.shape().bounds()).flatten().map(GunWatch::new),
            start: world.clone(),
            last: world.generation + max,
            aim,
            growth: None,
            trend: None,
            steady: None,
            peak: 0,
            effort: 0,
            round_effort: 0,
            earlier: VecDeque::new(),
            is_leaping: false,
            has_exploded: false,
            hints_at_trend: false,
            explosion: ExplosionWatch::new(world.spec.grid, world.population().into()),
            repeats: RepeatWatch::default(),
            world,
        }
    }

    fn passed(&self) -> u64 {
        self.world.generation - self.start.generation
    }

    /// The generations to advance [`Self::world`] by before the next look.
    pub fn stride(&self) -> u64 {
        ROUND.min(self.last - self.world.generation)
    }

    /// Runs the world to its ending. `progress` counts generations.
    pub fn finish(mut self, lab: &mut Lab, progress: &Progress) -> Result<Ending> {
        loop {
            let passed = self.passed();
            progress.report(passed, passed + (self.last - self.world.generation))?;
            if let Some(ending) = self.look(lab, progress)? {
                return Ok(ending);
            }
            let runtime = &lab.stepper.runtime;
            let may_leap = self.has_doubled(FIRST_LEAP);
            if self.growth.is_some() || self.trend.is_some() && may_leap {
                self.leap(runtime)?;
                continue;
            }
            if self.has_doubled(FIRST_THOROUGH_LOOK) && self.should_leap() {
                self.is_leaping = true;
                self.leap_watching(runtime, progress)?;
            }
            let stride = self.stride();
            let effort_before = lab.stepper.effort;
            self.world.advance_round(&mut lab.stepper, stride)?;
            self.round_effort = lab.stepper.effort - effort_before;
            self.effort += self.round_effort;
        }
    }

    /// Whether the population has been rising all through the run.
    fn is_rising(&self) -> bool {
        self.explosion.power() > POWER_OF_GROWTH
    }

    /// Whether the world has grown to many times its start, and still grows. Each round then costs
    /// more than the last.
    fn sprawls(&self) -> bool {
        self.world.population() > FEW_CELLS.max(10 * self.start.population()) && self.is_rising()
    }

    /// Whether to cover the time until the next thorough look on HashLife.
    fn should_leap(&self) -> bool {
        let is_small_and_old =
            self.passed() == FIRST_LEAP * ROUND && self.peak <= FEW_CELLS && self.aim != Aim::Kind;
        let sprawls_freely = self.trend.is_none() && self.sprawls();
        self.world.spec.grid.is_plane() && (self.is_leaping || is_small_and_old || sprawls_freely)
    }

    /// Doubles the generations that have passed, on HashLife. Proved growth needs no more looks,
    /// and a trend only to be checked.
    fn leap(&mut self, runtime: &Runtime) -> Result<()> {
        let generations = self.passed().max(ROUND).min(self.last - self.world.generation);
        self.world.leap(runtime, generations)
    }

    /// As [`Self::leap`], but it stops a round short, or if the world explodes. It goes in pieces,
    /// after each of which the population is noted.
    fn leap_watching(&mut self, runtime: &Runtime, progress: &Progress) -> Result<()> {
        let length = self.passed().min(self.last - self.world.generation);
        let end = self.world.generation + length.saturating_sub(ROUND);
        // A replicator is at its smallest after a power of two, so the pieces are odd.
        let piece = ROUND * ((self.passed() / ROUND / 32) | 1);
        let mut universe = self.world.on_hashlife(runtime)?;
        let mut populations = vec![self.world.population() as i64];
        while universe.generation() < end {
            progress.check()?;
            let stride = piece.min(end - universe.generation());
            universe.advance(stride)?;
            if stride == piece {
                populations.push(universe.population() as i64);
            }
            self.peak = self.peak.max(universe.population() as u64);
            let passed = universe.generation() - self.start.generation;
            if self.explosion.has_exploded(passed, universe.population()) {
                self.has_exploded = true;
                break;
            }
        }
        self.hints_at_trend = gains_repeat(&populations);
        self.world = SmallWorld::of(&universe.pattern()?);
        Ok(())
    }

    /// The effort that a look may take beyond its share of the run.
    fn spare_effort(&self, is_last: bool) -> u64 {
        match self.aim {
            Aim::Search => SLIGHT_EFFORT,
            _ if is_last => LAST_SPARE_EFFORT,
            _ => SPARE_EFFORT,
        }
    }

    /// Call this at the start and after each stride, until it answers.
    fn look(&mut self, lab: &mut Lab, progress: &Progress) -> Result<Option<Ending>> {
        let population = self.world.population();
        self.peak = self.peak.max(population);

        if self.trend.take_if(|trend| !trend.holds_for(&self.world)).is_some() {
            self.steady.take_if(|_| self.growth.is_none());
        }

        let ending = match self.growth {
            Some(_) => None,
            None if self.trend.is_some() => None,
            None if self.world.spec.grid.is_plane() => self.look_at_plane(lab, progress)?,
            None => self.look_at_grid(lab, progress)?,
        };
        if ending.is_some() {
            return Ok(ending);
        }

        let generations = self.passed();
        let population = u128::from(population);
        let given_up = if self.explosion.has_exploded(generations, population) || self.has_exploded
        {
            Some(GivenUp::Explodes { generations, population })
        } else {
            (self.stride() == 0).then_some(GivenUp::Limit { generations })
        };
        let growth = self.look_for_growth(lab, given_up.is_some(), progress)?;
        self.growth = growth.filter(|growth| growth.is_proved);
        let period = self.trend.as_ref().map(|trend| trend.period() as u64);
        match period.max(growth.map(|growth| growth.engine.period)) {
            Some(period) => drop(self.steady.get_or_insert_with(|| (self.world.clone(), period))),
            None => self.steady = None,
        }
        let judgement = match (growth, given_up) {
            (Some(growth), Some(_)) => Judgement::Grows(growth),
            (Some(growth), None) if growth.is_proved && self.aim == Aim::Kind => {
                Judgement::Grows(growth)
            }
            (None, Some(given_up)) => Judgement::Unknown(given_up),
            (_, None) => {
                self.earlier.truncate(KEPT_ROUNDS - 1);
                self.earlier.push_front(self.world.clone());
                return Ok(None);
            }
        };
        let rise = self.rise(given_up);
        Ok(Some(Ending { rise, ..Ending::new(judgement, self.world.clone()) }))
    }

    /// How the population was rising when the run ended, if it was.
    fn rise(&mut self, given_up: Option<GivenUp>) -> Option<Rise> {
        if let Some((since, period)) = self.steady.take() {
            return Some(Rise::Steady { since: since.into(), period });
        }
        let power = self.explosion.power();
        let is_old = self.world.spec.grid.is_plane() && self.passed() >= LONGEST_LIFE;
        let has_exploded = matches!(given_up, Some(GivenUp::Explodes { .. }));
        (has_exploded || is_old && self.is_rising()).then_some(Rise::Unsteady { power })
    }

    /// Whether the rounds so far are a power of two, and at least `first`.
    fn has_doubled(&self, first: u64) -> bool {
        let rounds = self.passed() / ROUND;
        rounds >= first && rounds.is_power_of_two()
    }

    fn allowance<'a>(
        &self,
        generations: u64,
        spare_effort: u64,
        progress: &'a Progress,
    ) -> Allowance<'a> {
        Allowance {
            generations,
            most_cells: 10_000 + 4 * self.peak,
            effort: spare_effort + self.effort / 2,
            progress,
        }
    }

    fn look_for_growth(
        &mut self,
        lab: &mut Lab,
        is_last: bool,
        progress: &Progress,
    ) -> Result<Option<Growth>> {
        // A census and a search look alike before the end, so that they find growth at one time.
        let is_eager = is_last || self.aim == Aim::Kind;
        let mut spare = if is_eager { self.spare_effort(is_last) } else { SLIGHT_EFFORT };
        // A look goes by single generations, and each costs what a stride of 8 does.
        let slow_round_effort = 8 * self.round_effort;
        if self.hints_at_trend {
            spare = (ROUNDS_FOR_A_HINT * slow_round_effort).clamp(spare, LAST_SPARE_EFFORT);
        }
        let first_look = if is_eager { FIRST_GROWTH_LOOK } else { FIRST_THOROUGH_LOOK };
        let passed = self.passed();
        let allowance = &mut self.allowance(4 * passed.max(ROUND), spare, progress);
        let is_affordable = slow_round_effort <= allowance.effort;
        let is_due = is_affordable && (is_last || self.has_doubled(first_look));
        let Some(guns) = self.guns.as_mut().filter(|_| self.growth.is_none()) else {
            return Ok(self.growth);
        };
        guns.record(&self.world);
        // Early in a run the first ships may still be too near for a proof, so a trend is looked at
        // again.
        let is_understood = self.trend.is_some() && passed > FIRST_THOROUGH_LOOK * ROUND;
        if !is_due || is_understood {
            return Ok(self.trend.as_ref().and_then(|trend| trend.growth));
        }
        if let Some(gun) = guns.find_gun(lab, &self.world, allowance)? {
            return Ok(Some(gun));
        }
        // Only the kind needs a proof. A census can name growth by its trend.
        let proof_effort = if self.aim == Aim::Kind { u64::MAX } else { LAST_SPARE_EFFORT };
        self.trend = find_trend(lab, &self.world, proof_effort, allowance)?;
        Ok(self.trend.as_ref().and_then(|trend| trend.growth))
    }

    /// Whether the population is the same a round ago, now, and half a round from now.
    fn is_level(&self, lab: &mut Lab) -> Result<bool> {
        let is_as_now = |other: &SmallWorld| other.population() == self.world.population();
        Ok(self.earlier.front().is_some_and(is_as_now)
            && is_as_now(&self.world.advanced(&mut lab.stepper, ROUND / 2)?))
    }

    fn look_at_plane(&self, lab: &mut Lab, progress: &Progress) -> Result<Option<Ending>> {
        let is_last = self.stride() == 0;
        let generation = self.world.generation;
        let groups = if is_last || self.has_doubled(FIRST_THOROUGH_LOOK) {
            let longest = if is_last { self.passed().max(ROUND) } else { self.passed() / 8 };
            let allowance = &mut self.allowance(longest, self.spare_effort(is_last), progress);
            let affordable = ROUND * allowance.effort / (8 * self.round_effort).max(1);
            // To follow a replicator in the hope of a long period would take minutes.
            let is_old = self.passed() > FIRST_LEAP * ROUND;
            if self.aim == Aim::Search {
                allowance.generations = longest.min(affordable).min(LONGEST_SOUP_PERIOD);
            } else if self.sprawls() || is_old && self.is_rising() {
                allowance.generations = longest.min(affordable);
            }
            match take_apart_thoroughly(lab, &self.world.shape(), generation, allowance)? {
                Sought::Found(groups) => Some(groups),
                Sought::Missing => None,
                Sought::TooLarge { period } => {
                    let judgement = Judgement::Unknown(GivenUp::TooLarge { period });
                    return Ok(Some(Ending::new(judgement, self.world.clone())));
                }
            }
        } else if self.is_level(lab)? {
            take_apart(lab, &self.world.shape(), generation)?.filter(|groups| ships_escape(groups))
        } else {
            None
        };
        let Some(groups) = groups else { return Ok(None) };
        let world = self.earliest(lab, |_, world| Ok(is_made_of(world, &groups)))?;
        Ok(Some(Ending { groups, ..Ending::new(Judgement::Objects, world) }))
    }

    fn look_at_grid(&mut self, lab: &mut Lab, progress: &Progress) -> Result<Option<Ending>> {
        let is_thorough = self.stride() == 0 || self.has_doubled(FIRST_THOROUGH_LOOK);
        let Some(repeat) = self.repeats.look(lab, &self.world, is_thorough, progress)? else {
            return Ok(None);
        };
        let world = self.earliest(lab, |lab, world| {
            progress.check()?;
            let later = world.advanced(&mut lab.stepper, repeat.period)?;
            Ok(repeat_between(world, &later).is_some())
        })?;
        let allowance = &mut self.allowance(repeat.period, LAST_SPARE_EFFORT, progress);
        objects_on_grid(lab, world, repeat, allowance).map(Some)
    }

    /// The world at the first generation from which `has_settled` holds, as it does now.
    fn earliest(
        &self,
        lab: &mut Lab,
        mut has_settled: impl FnMut(&mut Lab, &SmallWorld) -> Result<bool>,
    ) -> Result<SmallWorld> {
        let mut settled_at = self.world.generation;
        let mut unsettled = None;
        for world in self.earlier.iter().chain([&self.start]) {
            if !has_settled(lab, world)? {
                unsettled = Some(world.clone());
                break;
            }
            settled_at = world.generation;
        }
        let Some(world) = unsettled else { return Ok(self.start.clone()) };
        first_settled(lab, world, settled_at, has_settled)
    }
}

/// The world at the first generation from which `has_settled` holds. That is later than `world`,
/// and no later than `settled_at`.
pub fn first_settled(
    lab: &mut Lab,
    mut world: SmallWorld,
    mut settled_at: u64,
    mut has_settled: impl FnMut(&mut Lab, &SmallWorld) -> Result<bool>,
) -> Result<SmallWorld> {
    while settled_at - world.generation > 1 {
        // The stepper is quickest in whole strides of 8 generations.
        let half = (settled_at - world.generation) / 2;
        let middle =
            world.advanced(&mut lab.stepper, if half >= 8 { half / 8 * 8 } else { half })?;
        if has_settled(lab, &middle)? {
            settled_at = middle.generation;
        } else {
            world = middle;
        }
    }
    world.advanced(&mut lab.stepper, 1)
}

/// Whether the world's cells are those of the groups, run back to its generation.
pub fn is_made_of(world: &SmallWorld, groups: &[Group]) -> bool {
    let population: usize = groups.iter().map(|group| group.cells(world.generation).len()).sum();
    population as u64 == world.population()
        && world.shape() == groups.iter().flat_map(|group| group.cells(world.generation)).collect()
}
