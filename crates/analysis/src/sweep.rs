//! Tries a spaceship against the rest of a world, on each nearby lane and at each timing.
//!
//! A *lane* is the ship's path moved sideways by some cells. A *timing* is the ship taken back by
//! some generations, so that it arrives later. A *trial* runs one timing on one lane.

use std::cmp::Ordering;
use std::time::Duration;

use emberlife_base::divisors::least_common_multiple;
use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
use emberlife_life::sets::REACH;
use emberlife_life::{Blend, Cells, Pattern, Point, Rule};

use super::identify::identify;
use super::orbit::Analyser;
use super::outcome::Outcome;
use super::rewind::Cycle;

/// The lanes that are tried on each side of the ship's own.
const SPREAD: i64 = 16;
/// The most timings on a lane, and the generations in which the rest must show its period.
const MOST_TIMINGS: u64 = 60;
const PERIOD_LOOK: u64 = 1000;
/// The time that one trial may take.
const TRIAL_TIME: Duration = Duration::from_millis(250);

pub struct Trial {
    /// The cells that the ship is moved sideways by, and the generations that it comes later by.
    pub lane: i64,
    pub delay: u64,
    /// The ship, where it starts.
    pub ship: Cells,
    pub outcome: Outcome,
}

/// The trials of a sweep that have ended differently.
#[derive(Default)]
pub struct Gallery {
    /// The simplest outcome comes first.
    pub trials: Vec<Trial>,
    pub tried: u64,
    /// How many of those took too long to have an outcome.
    pub abandoned: u64,
}

impl Gallery {
    /// Of two trials that end alike, the earlier is kept. Those that settle come first, by their
    /// number of objects and then by their population.
    fn add(&mut self, trial: Trial) {
        if self.trials.iter().any(|known| known.outcome.is_like(&trial.outcome)) {
            return;
        }
        let rank = |trial: &Trial| {
            let census = &trial.outcome.census;
            let objects: u64 = census.objects.iter().map(|object| object.count).sum();
            (census.settled.is_none(), objects, census.population)
        };
        let place = self.trials.partition_point(|known| rank(known) <= rank(&trial));
        self.trials.insert(place, trial);
    }
}

/// The generations from one delay to the next. Under a rule that alternates, a ship keeps its shape
/// only if it is delayed by an even number.
fn delay_step(rule: &Rule) -> usize {
    if rule.alternates() { 2 } else { 1 }
}

pub struct Sweep {
    analyser: Analyser,
    rest: Pattern,
    /// The ship at each delay.
    timings: Vec<Cells>,
    /// How far the ship moves in a period.
    heading: Point,
    pub gallery: Gallery,
}

impl Sweep {
    pub const LANES: usize = 2 * SPREAD as usize + 1;

    /// `ship` is on the plane, and `rest` is the world without it.
    pub fn new(
        runtime: &Runtime,
        ship: &Pattern,
        rest: &Pattern,
        progress: &Progress,
    ) -> Result<Self> {
        let cycle = Cycle::of(runtime, ship, progress)?;
        if cycle.shift == Point::default() {
            return Err(Error::invalid("a sweep needs a spaceship, and these cells stay in place"));
        }
        let rest = rest.bare().into_owned();
        // If the rest is not seen to repeat, only the ship's period counts.
        let rest_period = identify(runtime, &rest, PERIOD_LOOK, progress)?.period.unwrap_or(1);
        // A delay of a whole common period would only repeat an earlier trial.
        let common_period = least_common_multiple(cycle.period, rest_period).unwrap_or(u64::MAX);
        let delays = (0..common_period.min(MOST_TIMINGS)).step_by(delay_step(&rest.spec.rule));
        Ok(Self {
            analyser: Analyser::new(runtime, &rest.spec.rule),
            timings: delays.map(|delay| cycle.rewound(runtime, delay)).collect::<Result<_>>()?,
            rest,
            heading: cycle.shift,
            gallery: Gallery::default(),
        })
    }

    /// The move to another lane. A diagonal ship goes there across and down by turns, at a right
    /// angle to its course. Moved along one axis, it would always meet a crossing ship alike.
    fn way_to(&self, lane: i64) -> Point {
        let Point { x, y } = self.heading;
        match x.abs().cmp(&y.abs()) {
            Ordering::Greater => Point::new(0, lane),
            Ordering::Less => Point::new(lane, 0),
            Ordering::Equal => Point::new(lane - lane / 2, -(x * y).signum() * (lane / 2)),
        }
    }

    /// Tries every timing on one lane. The numbers 0, 1, 2, 3, 4 and so on stand for the lanes 0,
    /// 1, -1, 2, -2, outwards from the ship's own.
    pub fn try_lane(&mut self, number: usize, progress: &Progress) -> Result<()> {
        let distance = number.div_ceil(2) as i64;
        let lane = if number.is_multiple_of(2) { -distance } else { distance };
        let sideways = self.way_to(lane);
        let delays = (0..).step_by(delay_step(&self.rest.spec.rule));
        for (delay, ship) in delays.zip(&self.timings) {
            let ship = ship.moved(sideways.x, sideways.y);
            if !self.has_room_for(&ship) {
                continue;
            }
            let cells = self.rest.cells.blended(&ship, Blend::Or)?;
            let world = Pattern { cells, ..self.rest.clone() };
            self.gallery.tried += 1;
            match Outcome::of(&mut self.analyser, &world, &progress.for_at_most(TRIAL_TIME)) {
                Ok(outcome) => self.gallery.add(Trial { lane, delay, ship, outcome }),
                Err(Error::Interrupted) => {
                    // Unless the user has cancelled, it is the trial's own time that ran out.
                    progress.check()?;
                    self.gallery.abandoned += 1;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Whether a ship lies within the grid, and too far from the rest to have met it already.
    fn has_room_for(&self, ship: &Cells) -> bool {
        ship.bounds().is_some_and(|bounds| {
            self.rest.spec.grid.rect().encloses(bounds)
                && self.rest.cells.cropped(bounds.grown(REACH)).is_empty()
        })
    }
}
