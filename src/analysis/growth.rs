//! Recognises guns and puffers: patterns that gain the same number of cells in each period.
//!
//! The population suggests some periods. For each, the *active* clusters, which would not repeat alone,
//! suggest how far the pattern moves. [`prove_growth`] then decides.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::allowance::Allowance;
use super::growth_proof::{Proof, prove_growth};
use super::judgement::{Growth, Repeat};
use super::objects::sort_out;
use super::orbit::Lab;
use crate::engine::specimen::Specimen;
use crate::life::{Point, Shape};
use crate::messages::error::Result;

/// The cells may take this many periods of the population to repeat, as where each half mirrors the last.
const MOST_MULTIPLES: u64 = 8;
/// The periods of the population that must be seen to try a proof, and to report growth without one.
const PERIODS_FOR_A_PROOF: usize = 2;
const PERIODS_WITHOUT_PROOF: usize = 4;
/// The likeliest moves that are tried for each period.
const MOVES_TRIED: usize = 3;

/// The population of each generation from now, as far as the allowance goes.
fn populations(lab: &mut Lab, world: &Specimen, allowance: &mut Allowance) -> Result<Vec<i64>> {
    let mut later = world.clone();
    let mut populations = Vec::new();
    let mut cell_steps = 0;
    while (populations.len() as u64) < allowance.generations && cell_steps <= allowance.cell_steps {
        (allowance.check)()?;
        populations.push(later.population() as i64);
        cell_steps += later.population() + 1;
        later.advance(&mut lab.stepper, 1)?;
        if later.population() > allowance.most_cells || later.is_asleep() {
            break;
        }
    }
    Ok(populations)
}

fn period_of_gain(populations: &[i64]) -> Option<usize> {
    let gains_steadily = |&period: &usize| {
        let gain = populations[period] - populations[0];
        let mut pairs = populations.iter().zip(&populations[period..]);
        gain > 0 && pairs.all(|(before, after)| after - before == gain)
    };
    (1..=populations.len() / PERIODS_FOR_A_PROOF).find(gains_steadily)
}

/// The periods that the cells may have, shortest first. They can be shorter than the population's, because
/// the ships and oscillators that are made have periods of their own.
fn possible_periods(period_of_gain: u64) -> BTreeSet<u64> {
    let divisors = (1..=period_of_gain).filter(|&divisor| period_of_gain.is_multiple_of(divisor));
    divisors.flat_map(|divisor| (1..=MOST_MULTIPLES).map(move |multiple| multiple * divisor)).collect()
}

fn active_clusters(lab: &mut Lab, world: &Specimen) -> Result<Vec<Shape>> {
    Ok(sort_out(lab, &world.shape(), world.generation)?.1)
}

/// The moves of up to `furthest` that take some active clusters to later ones. Those that account for the most
/// cells come first.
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

/// Whether every active cluster comes back as `engine` says, twice running.
fn comes_back_twice(lab: &mut Lab, world: &Specimen, active: &[Shape], engine: Repeat) -> Result<bool> {
    let mut later = world.clone();
    for laps in 1..=2 {
        later.advance(&mut lab.stepper, engine.period)?;
        let found = FxHashSet::from_iter(active_clusters(lab, &later)?);
        let by = Point::new(laps * engine.shift.x, laps * engine.shift.y);
        if !active.iter().all(|cluster| found.contains(&cluster.moved(by))) {
            return Ok(false);
        }
    }
    Ok(!active.is_empty())
}

/// The growth that `world` has from its present generation on, if it is steady.
pub fn find_growth(lab: &mut Lab, world: &Specimen, allowance: &mut Allowance) -> Result<Option<Growth>> {
    let populations = populations(lab, world, allowance)?;
    let Some(period_of_gain) = period_of_gain(&populations) else { return Ok(None) };
    let is_well_seen = populations.len() >= PERIODS_WITHOUT_PROOF * period_of_gain;
    let active = active_clusters(lab, world)?;
    let mut unproved = None;
    let mut later = world.clone();
    for period in possible_periods(period_of_gain as u64) {
        (allowance.check)()?;
        if !lab.may_repeat_after(period) {
            continue;
        }
        later.advance(&mut lab.stepper, world.generation + period - later.generation)?;
        for shift in likely_moves(&active, &active_clusters(lab, &later)?, period) {
            let engine = Repeat { period, shift };
            match prove_growth(lab, world, &later, engine, allowance)? {
                Proof::Holds => return Ok(Some(Growth { engine, is_proved: true })),
                Proof::SomethingInTheWay => return Ok(None),
                Proof::Fails => {}
            }
            if is_well_seen && unproved.is_none() && comes_back_twice(lab, world, &active, engine)? {
                unproved = Some(Growth { engine, is_proved: false });
            }
        }
    }
    Ok(unproved)
}
