//! Deciding how much work goes into one submission.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use super::layouts::Pass;
use crate::engine::ages::Ages;
use crate::engine::slice::work_of;
use crate::engine::tiling::TRAFFIC;
use crate::life::Rule;

/// A scheduled pass and the jobs that it has left.
pub struct Split {
    pub pass: Pass,
    pub jobs: Range<u32>,
}

/// A running estimate of how long one tile takes.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// A unit is one generation of one tile, or a part of that under a long range. Each pass costs
    /// a tile `TRAFFIC` more units.
    seconds_per_unit: f64,
}

/// The measured time for a tile, which is used to size a submission.
#[derive(Clone, Copy, Debug)]
pub struct Paces {
    plain: Pace,
    with_ages: Pace,
}

impl Paces {
    pub fn guess(rule: &Rule) -> Self {
        Self { plain: Pace::guess(rule), with_ages: Pace::guess(rule) }
    }

    pub fn of(&mut self, ages: Ages) -> &mut Pace {
        if ages.is_on() { &mut self.with_ages } else { &mut self.plain }
    }
}

impl Pace {
    /// A cautious guess, which the first measurement replaces.
    pub fn guess(rule: &Rule) -> Pace {
        Pace { seconds_per_unit: 5e-6 * (work_of(rule) / 8.0).max(1.0) }
    }

    /// How many tiles can make a pass of `length` in `time`. At least one.
    pub fn tiles_in(self, time: Duration, length: u64) -> u64 {
        ((time.as_secs_f64() / self.seconds_per_unit / (length + TRAFFIC) as f64) as u64).max(1)
    }

    /// Believes a faster pace at once, and a slower one gradually: a slow slice may only have met a
    /// shader being compiled or another program. A viewer learns late that work has ended, so it
    /// knows only a range of times, and a pace that fits the range stands.
    pub fn record(&mut self, tiles: u64, length: u64, took: RangeInclusive<Duration>) {
        if tiles > 0 {
            let [least, most] = [took.start(), took.end()]
                .map(|time| time.as_secs_f64() / (tiles * (length + TRAFFIC)) as f64);
            let measured = self.seconds_per_unit.clamp(least, most);
            self.seconds_per_unit = measured.min(self.seconds_per_unit * 2.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_is_sized_by_the_measured_pace_and_shrugs_off_one_stall() {
        let mut pace = Pace::guess(&Rule::default());
        let frame = Duration::from_millis(10);
        pace.record(1000, 16, Duration::from_millis(5)..=Duration::from_millis(5));
        pace.record(1000, 16, Duration::ZERO..=Duration::from_secs(1));
        assert!((1999..=2000).contains(&pace.tiles_in(frame, 16)));
        pace.record(1000, 16, Duration::from_secs(5)..=Duration::from_secs(5));
        assert!((999..=1000).contains(&pace.tiles_in(frame, 16)));
        assert_eq!(pace.tiles_in(Duration::ZERO, 16), 1);
    }
}
