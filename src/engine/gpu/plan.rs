//! Deciding how much work goes into one submission.

use std::time::Duration;

/// The length of the next pass. Any odd remainder goes first, so that the rest are all alike and
/// tiles can fall asleep.
pub fn pass_length(generations: u64, longest: u64) -> u64 {
    (generations - 1) % longest + 1
}

/// A running estimate of how long one tile takes.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    seconds_per_unit: f64,
}

/// Loading and storing a tile costs about as much as this many generations.
const TRAFFIC: u64 = 6;

impl Pace {
    /// A cautious guess, which the first measurement replaces.
    pub const UNKNOWN: Pace = Pace { seconds_per_unit: 5e-6 };

    /// How many tiles can make a pass of `length` in `time`. At least one.
    pub fn tiles_in(self, time: Duration, length: u64) -> u64 {
        ((time.as_secs_f64() / self.seconds_per_unit / (length + TRAFFIC) as f64) as u64).max(1)
    }

    /// Believes a faster pace at once, and a slower one gradually: a slow slice may only have met a
    /// shader being compiled or another program.
    pub fn record(&mut self, tiles: u64, length: u64, took: Duration) {
        if tiles > 0 {
            let measured = took.as_secs_f64() / (tiles * (length + TRAFFIC)) as f64;
            self.seconds_per_unit = measured.min(self.seconds_per_unit * 2.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odd_pass_comes_first() {
        assert_eq!([1, 15, 16, 17, 32, 1000].map(|n| pass_length(n, 16)), [1, 15, 16, 1, 16, 8]);
        assert_eq!(pass_length(1000, 1), 1);
    }

    #[test]
    fn a_slice_is_sized_by_the_measured_pace_and_shrugs_off_one_stall() {
        let (mut pace, frame) = (Pace::UNKNOWN, Duration::from_millis(10));
        pace.record(1000, 16, Duration::from_millis(5));
        assert!((1999..=2000).contains(&pace.tiles_in(frame, 16)));
        pace.record(1000, 16, Duration::from_secs(5));
        assert!((999..=1000).contains(&pace.tiles_in(frame, 16)));
        assert_eq!(pace.tiles_in(Duration::ZERO, 16), 1);
    }
}
