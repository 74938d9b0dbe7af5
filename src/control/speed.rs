//! The speeds at which a world can run.

use std::fmt;

use crate::messages::wording;

/// Generations a second. From 60 on, each is a power of two in each of 60 frames.
const RATES: [u64; 17] =
    [1, 2, 5, 10, 20, 30, 60, 120, 240, 480, 960, 1920, 3840, 7680, 15_360, 30_720, 61_440];

/// Beyond those, a speed is a power of two in each frame, however long the frames take.
const POWERS: std::ops::Range<usize> = 11..64;

/// One of the speeds on offer. The last is as fast as the world will go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Speed(usize);

impl Speed {
    pub const MAX: Speed = Speed(RATES.len() + POWERS.end - POWERS.start);
    pub const DEFAULT: Speed = Speed(5);

    pub fn from_notch(notch: usize) -> Self {
        Self(notch.min(Self::MAX.0))
    }

    /// The rate on offer that is nearest to this one.
    pub fn near(rate: u64) -> Self {
        Self((0..RATES.len()).min_by_key(|&notch| RATES[notch].abs_diff(rate)).unwrap_or(0))
    }

    /// The fastest speed, short of the last, whose step is at most this long.
    pub(super) fn stepping(most: u64) -> Self {
        (0..Self::MAX.0).map(Self).rfind(|speed| speed.step() <= most).unwrap_or(Self::DEFAULT)
    }

    pub fn notch(self) -> usize {
        self.0
    }

    /// Generations a second, unless the speed goes by frames.
    pub(super) fn rate(self) -> Option<f64> {
        RATES.get(self.0).map(|&rate| rate as f64)
    }

    /// The generations in one step: a frame's worth.
    pub fn step(self) -> u64 {
        match RATES.get(self.0) {
            Some(rate) => (rate / 60).max(1),
            None if self == Self::MAX => 4096,
            None => 1 << (self.0 - RATES.len() + POWERS.start),
        }
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match RATES.get(self.0) {
            Some(&rate) => write!(f, "{}/s", wording::grouped(rate)),
            None if *self == Self::MAX => f.write_str("Max"),
            None => write!(f, "2^{}/frame", self.step().ilog2()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_double_until_the_counter_runs_out() {
        let speeds = (Speed::near(60).notch()..Speed::MAX.notch()).map(Speed::from_notch);
        assert!(speeds.map(Speed::step).eq((0..64).map(|power| 1 << power)));
        assert_eq!(Speed::stepping(3_000_000).to_string(), "2^21/frame");
    }
}
