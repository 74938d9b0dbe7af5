//! Finds a gun by the box that it started in, whose cells come back whatever flies out of it.
//!
//! A *round* is 240 generations. A *patch* is cells that keep out of the way of all the others for
//! as long as they are followed. An *allowance* is the limits of one look, in generations, cells
//! and *effort*, which is work as the stepper counts it.

use emberlife_base::error::Result;
use emberlife_engine::small_world::SmallWorld;
use emberlife_life::{Point, Rect};
use rustc_hash::FxHashMap;

use super::budgets::{Allowance, ROUND, most_cells};
use super::growth_proof::{Proof, prove_growth};
use super::judgement::{Growth, Repeat};
use super::machines::patches;
use super::orbit::Analyser;
use super::period::may_repeat_after;
use super::worlds::hash;

/// Watches the box that a pattern started in, once a round.
pub struct GunWatch {
    home: Rect,
    /// The latest generation at which the box had each fingerprint.
    seen: FxHashMap<u64, u64>,
}

impl GunWatch {
    pub fn new(home: Option<Rect>) -> Self {
        Self { home: home.unwrap_or(Rect::centred(1, 1)), seen: FxHashMap::default() }
    }

    fn fingerprint(&self, world: &SmallWorld) -> u64 {
        hash(world.cells_in(self.home))
    }

    pub fn record(&mut self, analyser: &Analyser, world: &SmallWorld) {
        // A fingerprint takes less memory than a cell does.
        if self.seen.len() as u64 > most_cells(&analyser.stepper.runtime) {
            self.seen.clear();
        }
        self.seen.insert(self.fingerprint(world), world.generation);
    }

    /// The period of the box, if it is seen to have one. A copy of the world makes the next round
    /// one generation at a time, and the period is the least distance back to a recorded generation
    /// at which the box had the same cells.
    fn period(
        &self,
        analyser: &mut Analyser,
        world: &SmallWorld,
        allowance: &Allowance,
    ) -> Result<Option<u64>> {
        let last_effort = analyser.stepper.effort.saturating_add(allowance.effort);
        let mut later = world.clone();
        let mut shortest = None;
        for step in 1..=ROUND {
            allowance.progress.check()?;
            later.advance(&mut analyser.stepper, 1)?;
            if let Some(earlier) = self.seen.get(&self.fingerprint(&later)) {
                let period = later.generation - earlier;
                let is_shorter = shortest.is_none_or(|shortest| period < shortest);
                if is_shorter && may_repeat_after(&analyser.stepper.rule, period) {
                    shortest = Some(period);
                }
            }
            // Every recorded generation is before this round, so a later step finds a longer
            // period.
            let cannot_be_beaten = shortest == Some(step);
            if cannot_be_beaten || analyser.stepper.effort > last_effort {
                break;
            }
        }
        Ok(shortest)
    }

    /// The gun that `world` is, if its box repeats and that can be proved to last.
    pub fn find_gun(
        &self,
        analyser: &mut Analyser,
        world: &SmallWorld,
        allowance: &Allowance,
    ) -> Result<Option<Growth>> {
        match self.period(analyser, world, allowance)? {
            Some(period) if is_gun(analyser, world, period, allowance)? => {
                shortest_gun(analyser, world, period, allowance).map(Some)
            }
            _ => Ok(None),
        }
    }
}

fn in_place(period: u64) -> Repeat {
    Repeat { period, shift: Point::default() }
}

/// Whether `world` can be proved to be a gun that comes back in place after `period`.
fn is_gun(
    analyser: &mut Analyser,
    world: &SmallWorld,
    period: u64,
    allowance: &Allowance,
) -> Result<bool> {
    if !may_repeat_after(&analyser.stepper.rule, period) {
        return Ok(false);
    }
    let later = world.advanced(&mut analyser.stepper, period)?;
    Ok(prove_growth(analyser, world, &later, in_place(period), allowance)? == Proof::Holds)
}

/// The world without the things that come back after `period` and touch nothing else meanwhile. If
/// its patches cannot be followed for so long, nothing is left out.
fn without_oscillators(
    analyser: &mut Analyser,
    world: &SmallWorld,
    period: u64,
    allowance: &Allowance,
) -> Result<SmallWorld> {
    // The proof has just followed the world for as long, so this needs no limit of its own.
    let allowance = &Allowance { generations: period, effort: u64::MAX, ..*allowance };
    let patches = patches(analyser, &world.shape(), world.generation, allowance)?;
    let Some(patches) = patches.filter(|patches| !patches.is_cut_short) else {
        return Ok(world.clone());
    };
    let mut kept = Vec::new();
    for patch in patches.cells {
        let alone = SmallWorld::new(&world.spec, world.generation, &patch);
        if alone.advanced(&mut analyser.stepper, period)?.shape() != patch {
            kept.extend_from_slice(&patch);
        }
    }
    Ok(SmallWorld::new(&world.spec, world.generation, &kept.into_iter().collect()))
}

/// The gun in a world that has been proved to be one of period `longest`. That is a multiple of
/// the gun's own period if there are oscillators beside it.
///
/// For example, a gun of period 30 beside an oscillator of period 4 is first proved with 60.
/// Without the oscillator the proof holds for 30 and fails for 15, 10 and 6, so the result is 30.
pub fn shortest_gun(
    analyser: &mut Analyser,
    world: &SmallWorld,
    longest: u64,
    allowance: &Allowance,
) -> Result<Growth> {
    let gun = without_oscillators(analyser, world, longest, allowance)?;
    // Each prime factor is divided out for as long as the proof holds.
    let mut period = longest;
    let mut not_yet_factorised = longest;
    for factor in 2..=longest {
        let mut may_divide = true;
        while not_yet_factorised.is_multiple_of(factor) {
            not_yet_factorised /= factor;
            may_divide = may_divide && is_gun(analyser, &gun, period / factor, allowance)?;
            if may_divide {
                period /= factor;
            }
        }
    }
    Ok(Growth { engine: in_place(period), is_proved: true })
}
