//! Deciding how much work goes into one submission.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use emberlife_engine::ages::Ages;
use emberlife_engine::slice::{LOOKUP_WORK, work_of};
use emberlife_engine::tiling::TRAFFIC;
use emberlife_life::{Method, Rule};

use super::layouts::Pass;

/// A scheduled pass and the jobs that it has left.
pub struct Split {
    pub pass: Pass,
    pub jobs: Range<u32>,
}

/// How long a submission's work took, apart from the wait for its answer. A viewer learns late that
/// an answer has come, so it knows only a range.
#[derive(Clone, Copy)]
pub struct WorkTime {
    least: Duration,
    pub most: Duration,
}

impl WorkTime {
    /// `answered` is the time from the submission to its answer.
    pub fn new(answered: RangeInclusive<Duration>, latency: Duration) -> Self {
        let least = answered.start().saturating_sub(latency);
        // Work that is much shorter than the latency cannot be told from none.
        let most = answered.end().saturating_sub(latency).max(latency / 8);
        Self { least, most }
    }
}

/// A slice that waits for its answer lasts at least this long, or the device would mostly be idle.
pub fn shortest_slice(latency: Duration) -> Duration {
    2 * latency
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
        let is_looked_up = matches!(rule.method(), Method::Lookup(_));
        let work = if is_looked_up { LOOKUP_WORK } else { work_of(rule) };
        Pace { seconds_per_unit: 5e-6 * (work / 8.0).max(1.0) }
    }

    /// How many tiles can make a pass of `length` in `time`. At least one.
    pub fn tiles_in(self, time: Duration, length: u64) -> u64 {
        ((time.as_secs_f64() / self.seconds_per_unit / (length + TRAFFIC) as f64) as u64).max(1)
    }

    /// Believes a faster pace at once, and a slower one gradually: a slow slice may only have met a
    /// shader being compiled or another program. A pace that fits the range of times stands.
    pub fn record(&mut self, tiles: u64, length: u64, work: WorkTime) {
        if tiles > 0 {
            let units = (tiles * (length + TRAFFIC)) as f64;
            let [least, most] = [work.least, work.most].map(|time| time.as_secs_f64() / units);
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
        pace.record(
            1000,
            16,
            WorkTime::new(Duration::from_millis(5)..=Duration::from_millis(5), Duration::ZERO),
        );
        pace.record(
            1000,
            16,
            WorkTime::new(Duration::ZERO..=Duration::from_secs(1), Duration::ZERO),
        );
        assert!((1999..=2000).contains(&pace.tiles_in(frame, 16)));
        pace.record(
            1000,
            16,
            WorkTime::new(Duration::from_secs(5)..=Duration::from_secs(5), Duration::ZERO),
        );
        assert!((999..=1000).contains(&pace.tiles_in(frame, 16)));
        assert_eq!(pace.tiles_in(Duration::ZERO, 16), 1);
    }

    #[test]
    fn a_late_answer_is_not_charged_to_the_tiles() {
        let latency = Duration::from_millis(100);
        let slice = shortest_slice(latency);
        for tile_time in [Duration::from_micros(20), Duration::from_nanos(20)] {
            let mut pace = Pace::guess(&Rule::default());
            for _ in 0..10 {
                let tiles = pace.tiles_in(slice, 16);
                let answered = latency + tile_time * tiles as u32;
                pace.record(tiles, 16, WorkTime::new(answered..=answered, latency));
            }
            let work = tile_time * pace.tiles_in(slice, 16) as u32;
            assert!(work.abs_diff(slice) < slice / 100, "{work:?}");
        }
    }
}
