//! Recognises guns and puffers: patterns that gain the same number of cells in each period.
//!
//! Their *engine* is the clusters that would not repeat alone. A gun's comes back where it was, and a puffer's moved.

use rustc_hash::FxHashSet;

use super::objects::sort_out;
use super::orbit::Lab;
use crate::engine::specimen::Specimen;
use crate::life::{Point, Shape};
use crate::messages::error::Result;

/// The cells may take this many periods of the population to repeat, as where each half mirrors the last.
const MOST_MULTIPLES: u64 = 8;
/// The periods that must be seen.
const LEAST_PERIODS: usize = 4;

fn period_of_gain(populations: &[i64]) -> Option<u64> {
    let gains_steadily = |&period: &usize| {
        let gain = populations[period] - populations[0];
        gain > 0
            && populations.iter().zip(&populations[period..]).all(|(before, after)| after - before == gain)
    };
    (1..=populations.len() / LEAST_PERIODS).find(gains_steadily).map(|period| period as u64)
}

/// The move of up to `furthest` that takes most of an engine's cells to those of a later one.
fn displacement(engine: &[Shape], later: &[Shape], furthest: u64) -> Option<Point> {
    let (largest, places) = (engine.iter().max_by_key(|cluster| cluster.len())?, FxHashSet::from_iter(later));
    let is_within_reach = |by: &Point| by.x.unsigned_abs().max(by.y.unsigned_abs()) <= furthest;
    let cells: usize = engine.iter().map(|cluster| cluster.len()).sum();
    let explained = |by: Point| {
        engine
            .iter()
            .filter(|cluster| places.contains(&cluster.moved(by)))
            .map(|cluster| cluster.len())
            .sum::<usize>()
    };
    let moves = later.iter().filter_map(|cluster| largest.displacement(cluster)).filter(is_within_reach);
    moves.max_by_key(|&by| explained(by)).filter(|&by| 4 * explained(by) >= 3 * cells)
}

/// The period and how far the engine moves in it, judged from the next `window` generations.
pub fn steady_growth(lab: &mut Lab, world: &Specimen, window: u64) -> Result<Option<(u64, Point)>> {
    let (mut later, mut populations) = (world.clone(), Vec::new());
    for _ in 0..window {
        populations.push(later.population() as i64);
        later.advance(&mut lab.stepper, 1)?;
        if later.population() > 1000 + 8 * world.population() {
            return Ok(None);
        }
    }
    let Some(step) = period_of_gain(&populations) else { return Ok(None) };
    let mut engine_after = |generations: u64| {
        let later = world.advanced(&mut lab.stepper, generations)?;
        sort_out(lab, &later.shape(), later.generation).map(|sorted| sorted.1)
    };
    let engine = engine_after(0)?;
    let mut best = None;
    for period in (1..=MOST_MULTIPLES)
        .map(|multiple| multiple * step)
        .filter(|period| !world.spec.rule.alternates() || period % 2 == 0)
    {
        if let Some(by) = displacement(&engine, &engine_after(period)?, period) {
            // Two halves that have swapped places would swap back.
            let twice = displacement(&engine, &engine_after(2 * period)?, 2 * period);
            best = twice.filter(|&twice| twice == by.offset(by.x, by.y)).map(|_| (period, by));
        }
        if best.is_some() {
            break;
        }
    }
    let Some((period, by)) = best.filter(|&(_, by)| by != Point::default()) else { return Ok(best) };
    // The oscillators that a puffer leaves can make its population's period a multiple of its own.
    for laps in
        (2..=period as i64).rev().filter(|laps| [period as i64, by.x, by.y].iter().all(|all| all % laps == 0))
    {
        let (short, shift) = (period / laps as u64, Point::new(by.x / laps, by.y / laps));
        let moved = FxHashSet::from_iter(engine.iter().map(|cluster| cluster.moved(shift)));
        if (!world.spec.rule.alternates() || short % 2 == 0)
            && moved == FxHashSet::from_iter(engine_after(short)?)
        {
            return Ok(Some((short, shift)));
        }
    }
    Ok(best)
}
