//! Tries a part against the rest of a world, in each nearby place and at each timing.
//!
//! A spaceship's *lane* is its path moved sideways by some cells. For a part that stays in place, a
//! lane is a row of places. A *timing* is the part taken back by some generations, so that a ship
//! arrives later. A *trial* runs one timing in one place.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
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
/// The most delays that may be asked for.
pub const MOST_DELAYS: u64 = 1000;
/// The most timings on a lane unless more are asked for, and the generations in which the rest must show its period.
const MOST_TIMINGS: u64 = 60;
const PERIOD_LOOK: u64 = 1000;
/// The time that one trial may take.
const TRIAL_TIME: Duration = Duration::from_millis(250);

/// What a sweep is to try, and to keep.
#[derive(Clone, Default)]
pub struct SweepRequest {
    /// Without these, the delays go on until the part and the rest are both back in phase.
    pub delays: Option<RangeInclusive<u64>>,
    /// With this, a trial is kept only if it leaves all the objects that this pattern does. If
    /// the pattern is a constellation, they must also stand as they do in it.
    pub wanted: Option<Cells>,
}

/// Where a trial has the part, from where it was.
#[derive(Clone, Copy)]
pub enum Displacement {
    Lane(i64),
    By(Point),
}

pub struct Trial {
    pub moved: Displacement,
    /// The generations that the part is taken back by.
    pub delay: u64,
    /// The part, where it starts.
    pub part: Cells,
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
fn delay_step(rule: &Rule) -> u64 {
    if rule.alternates() { 2 } else { 1 }
}

/// The numbers 0, 1, 2, 3, 4 and so on stand for 0, 1, -1, 2, -2.
fn outwards(number: usize) -> i64 {
    let distance = number.div_ceil(2) as i64;
    if number.is_multiple_of(2) { -distance } else { distance }
}

/// What a trial must leave to be kept.
struct Wanted {
    outcome: Outcome,
    /// The phases of a constellation, which is several objects that stay in place. Otherwise it is empty.
    constellation: Vec<Pattern>,
}

impl Wanted {
    fn new(analyser: &mut Analyser, pattern: &Pattern, progress: &Progress) -> Result<Self> {
        let outcome = Outcome::of(analyser, pattern, progress)?;
        let runtime = &analyser.stepper.runtime;
        let objects: u64 = outcome.census.objects.iter().map(|object| object.count).sum();
        let mut constellation = Vec::new();
        if objects > 1
            && let Ok(cycle) = Cycle::of(runtime, pattern, progress)
            && cycle.shift == Point::default()
        {
            for phase in 0..cycle.period {
                let cells = cycle.rewound(runtime, phase)?;
                constellation.push(Pattern { cells, ..pattern.cleared() });
            }
        }
        Ok(Self { outcome, constellation })
    }

    fn is_in(&self, outcome: &Outcome) -> Result<bool> {
        if !outcome.includes(&self.outcome) {
            return Ok(false);
        }
        let Some(first) = self.constellation.first() else { return Ok(true) };
        let left = Pattern { cells: outcome.body.clone(), ..first.cleared() };
        let (halo, turned) = (1, true);
        Ok(left.count_matches(&self.constellation, halo, turned)? > 0)
    }
}

pub struct Sweep {
    analyser: Analyser,
    rest: Pattern,
    /// Each delay, and the part as that leaves it.
    timings: Vec<(u64, Cells)>,
    wanted: Option<Wanted>,
    /// How far the part moves in a period.
    heading: Point,
    pub gallery: Gallery,
}

impl Sweep {
    pub const LANES: usize = 2 * SPREAD as usize + 1;

    /// `part` is on the plane, and `rest` is the world without it.
    pub fn new(
        runtime: &Runtime,
        part: &Pattern,
        rest: &Pattern,
        request: &SweepRequest,
        progress: &Progress,
    ) -> Result<Self> {
        let cycle = Cycle::of(runtime, part, progress)?;
        let rest = rest.bare().into_owned();
        let (first, count) = match &request.delays {
            Some(delays) => {
                (*delays.start(), delays.end().saturating_sub(*delays.start()).saturating_add(1))
            }
            None => {
                // If the rest is not seen to repeat, only the part's period counts.
                let rest_period = identify(runtime, &rest, PERIOD_LOOK, progress)?.period;
                let common = least_common_multiple(cycle.period, rest_period.unwrap_or(1));
                (0, common.unwrap_or(u64::MAX).min(MOST_TIMINGS))
            }
        };
        // A part that stays in place has only so many phases.
        let count = if cycle.shift == Point::default() { count.min(cycle.period) } else { count };
        if count > MOST_DELAYS {
            return Err(Error::invalid(format!("a sweep tries at most {MOST_DELAYS} delays")));
        }
        let delays = (first..first.saturating_add(count))
            .filter(|delay| delay.is_multiple_of(delay_step(&rest.spec.rule)));
        let timing = |delay| Ok((delay, cycle.rewound(runtime, delay)?));
        let mut analyser = Analyser::new(runtime, &rest.spec.rule);
        let wanted = request.wanted.as_ref().map(|cells| {
            let pattern = Pattern { cells: cells.clone(), ..part.cleared() };
            Wanted::new(&mut analyser, &pattern.bare(), progress)
        });
        Ok(Self {
            timings: delays.map(timing).collect::<Result<_>>()?,
            wanted: wanted.transpose()?,
            analyser,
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

    /// Tries every timing on one lane. The lanes are numbered outwards from the part's own.
    pub fn try_lane(&mut self, number: usize, progress: &Progress) -> Result<()> {
        let lane = outwards(number);
        if self.heading != Point::default() {
            return self.try_place(Displacement::Lane(lane), self.way_to(lane), progress);
        }
        for across in (0..Self::LANES).map(outwards) {
            let by = Point::new(across, lane);
            self.try_place(Displacement::By(by), by, progress)?;
        }
        Ok(())
    }

    /// Tries every timing with the part moved `by` some cells.
    fn try_place(&mut self, moved: Displacement, by: Point, progress: &Progress) -> Result<()> {
        for (delay, part) in &self.timings {
            let part = part.moved(by.x, by.y);
            if !self.has_room_for(&part) {
                continue;
            }
            let cells = self.rest.cells.blended(&part, Blend::Or)?;
            let world = Pattern { cells, ..self.rest.clone() };
            self.gallery.tried += 1;
            match Outcome::of(&mut self.analyser, &world, &progress.for_at_most(TRIAL_TIME)) {
                Ok(outcome) => {
                    if self.wanted.as_ref().map_or(Ok(true), |wanted| wanted.is_in(&outcome))? {
                        self.gallery.add(Trial { moved, delay: *delay, part, outcome });
                    }
                }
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

    /// Whether a part lies within the grid, and too far from the rest to have met it already.
    fn has_room_for(&self, part: &Cells) -> bool {
        part.bounds().is_some_and(|bounds| {
            self.rest.spec.grid.rect().encloses(bounds)
                && self.rest.cells.cropped(bounds.grown(REACH)).is_empty()
        })
    }
}
