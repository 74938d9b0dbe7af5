//! The speeds at which a world can run.

use std::fmt;

use emberlife_base::wording;

/// Generations a second. From 60 on, each is a power of two in each of 60 frames.
const RATES: [u64; 17] =
    [1, 2, 5, 10, 20, 30, 60, 120, 240, 480, 960, 1920, 3840, 7680, 15_360, 30_720, 61_440];

/// The frames a second that steps are reckoned by.
const FRAME_RATE: u64 = 60;

/// Max has no step of its own, but the Step command and exports need one.
const STEP_AT_MAX: u64 = 4096;

/// Beyond the [`RATES`], a speed is a power of two in each frame, however long the frames take.
const POWERS: std::ops::Range<usize> = 11..64;

/// One of the speeds on offer. The last is as fast as the world will go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Speed {
    notch: usize,
    /// Steps a second and generations a step, where a pattern's script asks for what lies between
    /// the notches.
    scripted: Option<(u64, u64)>,
}

impl Speed {
    pub const MAX: Speed = Speed::at(RATES.len() + POWERS.end - POWERS.start);
    /// The default is 30 generations a second.
    pub const DEFAULT: Speed = Speed::at(5);

    const fn at(notch: usize) -> Self {
        Self { notch, scripted: None }
    }

    pub(super) fn scripted(steps: u64, generations: u64) -> Self {
        Self {
            scripted: Some((steps, generations)),
            ..Self::near(steps.saturating_mul(generations))
        }
    }

    /// Steps a second, and generations a step.
    pub(super) fn as_script(self) -> [u64; 2] {
        let steps = self.rate().map_or(FRAME_RATE, |rate| (rate / self.step() as f64) as u64);
        [steps, self.step()]
    }

    pub(super) fn is_scripted(self) -> bool {
        self.scripted.is_some()
    }

    /// Whether it is a power of two in each frame, however long the frames take.
    pub(super) fn is_a_step(self) -> bool {
        self.rate().is_none() && self != Self::MAX
    }

    pub fn from_notch(notch: usize) -> Self {
        Self::at(notch.min(Self::MAX.notch))
    }

    /// The rate on offer that is nearest to this one.
    pub fn near(rate: u64) -> Self {
        Self::at((0..RATES.len()).min_by_key(|&notch| RATES[notch].abs_diff(rate)).unwrap_or(0))
    }

    /// The fastest speed, short of the last, whose step is at most this long.
    pub(super) fn stepping(most: u64) -> Self {
        (0..Self::MAX.notch)
            .map(Self::at)
            .rfind(|speed| speed.step() <= most)
            .unwrap_or(Self::DEFAULT)
    }

    pub fn notch(self) -> usize {
        self.notch
    }

    /// Generations a second, unless the speed goes by frames.
    pub(super) fn rate(self) -> Option<f64> {
        let scripted = self.scripted.map(|(steps, generations)| steps as f64 * generations as f64);
        scripted.or(RATES.get(self.notch).map(|&rate| rate as f64))
    }

    /// The generations in one step, which is a frame's worth. At 240 generations a second it is 4,
    /// and at 60 or fewer it is 1. The notches beyond `RATES` have steps of 2^11, 2^12 and so on. A
    /// script may set its own step.
    pub fn step(self) -> u64 {
        if let Some((_, generations)) = self.scripted {
            return generations;
        }
        match RATES.get(self.notch) {
            Some(rate) => (rate / FRAME_RATE).max(1),
            None if self == Self::MAX => STEP_AT_MAX,
            None => {
                let notches_past_rates = self.notch - RATES.len();
                1 << (POWERS.start + notches_past_rates)
            }
        }
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rate() {
            Some(rate) => write!(f, "{}/s", wording::grouped(rate as u64)),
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
