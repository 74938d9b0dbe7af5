//! The speeds at which a world can run.

use std::fmt;

use crate::messages::wording;

/// Generations a second. Above 960, each is an even jump in each of 60 frames.
const RATES: [u64; 15] = [1, 2, 5, 10, 20, 30, 60, 120, 240, 480, 960, 1920, 3840, 15_360, 61_440];

/// One of the speeds on offer. The last is as fast as the adapter goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Speed(usize);

impl Speed {
    pub const MAX: Speed = Speed(RATES.len());
    pub const DEFAULT: Speed = Speed(5);

    pub fn from_notch(notch: usize) -> Self {
        Self(notch.min(Self::MAX.0))
    }

    /// The speed that is nearest to a rate.
    pub fn near(rate: u64) -> Self {
        Self((0..RATES.len()).min_by_key(|&notch| RATES[notch].abs_diff(rate)).unwrap_or(0))
    }

    pub fn notch(self) -> usize {
        self.0
    }

    /// Generations a second, unless there is no limit.
    pub(super) fn rate(self) -> Option<f64> {
        RATES.get(self.0).map(|&rate| rate as f64)
    }

    /// The generations in one step: a sixtieth of a second's worth.
    pub fn step(self) -> u64 {
        RATES.get(self.0).map_or(4096, |rate| (rate / 60).max(1))
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match RATES.get(self.0) {
            Some(&rate) => write!(f, "{}/s", wording::grouped(rate)),
            None => f.write_str("Max"),
        }
    }
}
