//! Recognises guns and puffers: patterns that gain the same number of cells in each period.
//!
//! The population suggests some periods. For each, the *active* clusters, which would not repeat
//! alone, suggest how far the pattern moves. [`prove_growth`] then decides.
//!
//! An *engine* is the part of a gun or a puffer that comes back. An *allowance* is the limits of
//! one look, in generations, cells and *effort*, which is work as the stepper counts it.
//!
//! A *trend* is a population that gains the same in each period. A *cluster* is cells that are
//! linked by sharing neighbours.

use std::collections::BTreeSet;

use emberlife_base::error::Result;
use emberlife_engine::small_world::SmallWorld;
use emberlife_life::{Point, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::budgets::{Allowance, FAIR_EFFORT, GREAT_EFFORT};
use super::growth_proof::{Proof, prove_growth};
use super::guns::shortest_gun;
use super::judgement::{Growth, Repeat};
use super::objects::sort_out;
use super::orbit::Analyser;
use super::period::may_repeat_after;

/// The cells may take this many periods of the population to repeat, as where each half mirrors the
/// last.
const MOST_MULTIPLES: u64 = 8;
/// The periods of the population that must be seen to try a proof, and to report growth without
/// one.
const PERIODS_FOR_A_PROOF: usize = 2;
const PERIODS_WITHOUT_PROOF: usize = 4;
/// A trend of short period is believed after so many generations, however many are allowed.
const LEAST_FOLLOWED: usize = 1024;
/// The likeliest moves that are tried for each period.
const MOVES_TRIED: usize = 3;

/// The population of each generation from now, as far as the allowance goes or until a trend is
/// plain.
fn populations(
    analyser: &mut Analyser,
    world: &SmallWorld,
    allowance: &Allowance,
) -> Result<Vec<i64>> {
    let mut later = world.clone();
    let mut populations = Vec::new();
    let last_effort = analyser.stepper.effort.saturating_add(allowance.effort);
    while (populations.len() as u64) < allowance.generations
        && analyser.stepper.effort <= last_effort
    {
        allowance.progress.check()?;
        populations.push(later.population() as i64);
        later.advance(&mut analyser.stepper, 1)?;
        if later.population() > allowance.most_cells || later.is_asleep() {
            break;
        }
        // Looking for a trend is dear, so it is done only each time that the count has doubled.
        let count = populations.len();
        let is_well_seen = |period: usize| PERIODS_WITHOUT_PROOF * period <= count;
        let has_doubled = count >= LEAST_FOLLOWED && count.is_power_of_two();
        if has_doubled && period_of_gain(&populations).is_some_and(is_well_seen) {
            break;
        }
    }
    Ok(populations)
}

/// The shortest period over which the population rises by the same amount each time. The amount
/// may depend on the phase, if what is made has more cells in some phases than in others.
///
/// `populations` has one entry a generation. A run that starts 10, 14, 15, 19, 20, 24 has the
/// period 2, since each entry is 5 more than the one two before it.
fn period_of_gain(populations: &[i64]) -> Option<usize> {
    let gains_steadily = |&period: &usize| {
        let gain = |start: usize| populations[start + period] - populations[start];
        // All phases must gain alike, unless each one's gain has been seen at least twice.
        let may_vary_by_phase = populations.len() > PERIODS_FOR_A_PROOF * period + period;
        let expected = |start: usize| gain(if may_vary_by_phase { start % period } else { 0 });
        (0..populations.len() - period).all(|at| gain(at) > 0 && gain(at) == expected(at))
    };
    (1..=populations.len() / PERIODS_FOR_A_PROOF).find(gains_steadily)
}

/// The periods that the cells may have, shortest first. They can be shorter than the population's,
/// because the ships and oscillators that are made have periods of their own.
fn possible_periods(period_of_gain: u64) -> BTreeSet<u64> {
    let divisors = (1..=period_of_gain).filter(|&divisor| period_of_gain.is_multiple_of(divisor));
    divisors
        .flat_map(|divisor| (1..=MOST_MULTIPLES).map(move |multiple| multiple * divisor))
        .collect()
}

fn active_clusters(analyser: &mut Analyser, world: &SmallWorld) -> Result<Vec<Shape>> {
    Ok(sort_out(analyser, &world.shape(), world.generation)?.1)
}

/// The moves of up to `furthest` that take some active clusters to later ones. Those that account
/// for the most cells come first.
///
/// Each pair of an `active` cluster and a `later` one of the same shape votes for the move between
/// them, with one vote a cell. `furthest` limits the move on each axis.
fn likely_moves(active: &[Shape], later: &[Shape], furthest: u64) -> Vec<Point> {
    if active.is_empty() {
        // At this moment the whole engine is ships on their way between reflectors.
        return vec![Point::default()];
    }
    let mut places: FxHashMap<Shape, Vec<Point>> = FxHashMap::default();
    for cluster in later {
        let (shape, corner) = cluster.anchored();
        places.entry(shape).or_default().push(corner);
    }
    let mut votes: FxHashMap<Point, usize> = FxHashMap::default();
    for cluster in active {
        let (shape, corner) = cluster.anchored();
        for place in places.get(&shape).into_iter().flatten() {
            let by = place.offset(-corner.x, -corner.y);
            if by.x.unsigned_abs().max(by.y.unsigned_abs()) <= furthest {
                *votes.entry(by).or_default() += cluster.len();
            }
        }
    }
    let mut moves = Vec::from_iter(votes);
    moves.sort_by_key(|&(by, cells)| (std::cmp::Reverse(cells), by.x, by.y));
    moves.into_iter().map(|(by, _)| by).take(MOVES_TRIED).collect()
}

/// Whether three quarters of the active cells come back as `engine` says, twice running.
fn comes_back_twice(
    analyser: &mut Analyser,
    world: &SmallWorld,
    active: &[Shape],
    engine: Repeat,
) -> Result<bool> {
    let mut later = world.clone();
    for laps in 1..=2 {
        later.advance(&mut analyser.stepper, engine.period)?;
        let found = FxHashSet::from_iter(active_clusters(analyser, &later)?);
        let by = Point::new(laps * engine.shift.x, laps * engine.shift.y);
        let (returned, gone): (Vec<_>, Vec<_>) =
            active.iter().partition(|cluster| found.contains(&cluster.moved(by)));
        let population = |clusters: Vec<&Shape>| {
            clusters.into_iter().map(|cluster| cluster.len()).sum::<usize>()
        };
        if population(returned) < 3 * population(gone) {
            return Ok(false);
        }
    }
    // With no active cells the test above passes, though nothing was seen to come back.
    Ok(!active.is_empty())
}

/// A population that gains the same amount in every period.
pub struct Trend {
    start: u64,
    /// The populations of two periods.
    populations: Vec<i64>,
    /// The gun or puffer that accounts for it, if one was found.
    pub growth: Option<Growth>,
}

impl Trend {
    pub fn period(&self) -> usize {
        self.populations.len() / 2
    }

    /// The period of the population, or that of the cells if it is longer.
    pub fn longest_period(&self) -> u64 {
        let of_cells = self.growth.map_or(0, |growth| growth.engine.period);
        of_cells.max(self.period() as u64)
    }

    pub fn population_after(&self, generations: u64) -> i64 {
        let laps = (generations / self.period() as u64) as i64;
        let phase = (generations % self.period() as u64) as usize;
        let gain = self.populations[phase + self.period()] - self.populations[phase];
        self.populations[phase] + gain * laps
    }

    /// Whether a later world has the population that the trend foretells.
    pub fn holds_for(&self, world: &SmallWorld) -> bool {
        self.population_after(world.generation - self.start) == world.population() as i64
    }
}

/// The trend that `world` has from its present generation on, if it has one.
pub fn find_trend(
    analyser: &mut Analyser,
    world: &SmallWorld,
    allowance: &Allowance,
) -> Result<Option<Trend>> {
    let mut populations = populations(analyser, world, allowance)?;
    let Some(period) = period_of_gain(&populations) else { return Ok(None) };
    // A trend is rare, and so worth more effort than the look for one.
    let allowance = &Allowance { effort: allowance.effort.max(FAIR_EFFORT), ..*allowance };
    let wanted = PERIODS_WITHOUT_PROOF * period;
    // The first look may have run out of effort, so it is made again with the larger allowance.
    if populations.len() < wanted {
        let generations = allowance.generations.min(wanted as u64);
        populations = self::populations(analyser, world, &Allowance { generations, ..*allowance })?;
        if period_of_gain(&populations) != Some(period) {
            return Ok(None);
        }
    }
    let is_well_seen = populations.len() >= wanted;
    let growth = find_growth(analyser, world, period, allowance)?
        .filter(|growth| growth.is_proved || is_well_seen);
    // Two periods give each phase's population and its gain, from which all later ones follow.
    populations.truncate(2 * period);
    Ok(Some(Trend { start: world.generation, populations, growth }))
}

/// Tries each likely period and move, shortest period first, and gives the first engine that is
/// proved. Failing that, it gives the first that was seen to come back twice. Returns `None` if
/// there is neither, or if an engine works but will meet something.
fn find_growth(
    analyser: &mut Analyser,
    world: &SmallWorld,
    period_of_gain: usize,
    allowance: &Allowance,
) -> Result<Option<Growth>> {
    // The proofs need a limit, because a world with several engines fails them all.
    let last_effort = analyser.stepper.effort + GREAT_EFFORT;
    let active = active_clusters(analyser, world)?;
    let mut unproved = None;
    let mut later = world.clone();
    for period in possible_periods(period_of_gain as u64) {
        allowance.progress.check()?;
        if !may_repeat_after(&analyser.stepper.rule, period) {
            continue;
        }
        later.advance(&mut analyser.stepper, world.generation + period - later.generation)?;
        // Nothing moves by more than a cell a generation, so the period bounds the move.
        for shift in likely_moves(&active, &active_clusters(analyser, &later)?, period) {
            if analyser.stepper.effort > last_effort {
                return Ok(unproved);
            }
            let engine = Repeat { period, shift };
            match prove_growth(analyser, world, &later, engine, allowance)? {
                Proof::Holds if shift == Point::default() => {
                    return shortest_gun(analyser, world, period, allowance).map(Some);
                }
                Proof::Holds => return Ok(Some(Growth { engine, is_proved: true })),
                Proof::SomethingInTheWay => return Ok(None),
                Proof::Fails => {}
            }
            if unproved.is_none() && comes_back_twice(analyser, world, &active, engine)? {
                unproved = Some(Growth { engine, is_proved: false });
            }
        }
    }
    Ok(unproved)
}
