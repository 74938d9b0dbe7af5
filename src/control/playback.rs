//! How many generations are due, and how many are really being achieved.

use std::fmt;
use std::time::{Duration, Instant};

use crate::engine::EVEN_JUMP;
use crate::messages::wording;

/// Generations a second. Above 960, each is a whole number of passes in each of 60 frames.
const RATES: [u64; 15] = [1, 2, 5, 10, 20, 30, 60, 120, 240, 480, 960, 1920, 3840, 15_360, 61_440];

/// The longest jump between two frames. Only a world that has settled gets this far.
const LONGEST_JUMP: u64 = 1 << 20;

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

    fn rate(self) -> Option<f64> {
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

pub struct Playback {
    pub speed: Speed,
    /// Generations that are due but not yet begun.
    owed: f64,
    /// The longest jump that has lately fitted between two frames.
    reach: u64,
    /// When the present measurement began, and the generation then.
    meter: Option<(Instant, u64)>,
    /// Generations a second, as measured.
    pub achieved: f64,
}

impl Playback {
    pub fn new() -> Self {
        Self { speed: Speed::DEFAULT, owed: 1.0, reach: EVEN_JUMP, meter: None, achieved: 0.0 }
    }

    /// Forgets the time that passed while not running. The first generation is then due at once.
    pub fn rest(&mut self) {
        (self.owed, self.meter, self.achieved) = (1.0, None, 0.0);
    }

    pub fn elapse(&mut self, time: Duration) {
        // Until the first measurement begins, the time that has passed was spent at rest.
        let time = if self.meter.is_some() { time } else { Duration::ZERO };
        // A world that cannot keep up runs slower, and never hurries to catch up.
        self.owed = self
            .speed
            .rate()
            .map_or(0.0, |rate| (self.owed + rate * time.as_secs_f64()).min(1.0 + rate / 4.0));
    }

    /// Takes the generations that are due. Long jumps are whole passes, so that tiles stay asleep.
    pub fn take_due(&mut self) -> u64 {
        let due = self.speed.rate().map_or(self.reach, |_| self.reach.min(self.owed as u64));
        let due = if due > EVEN_JUMP { due - due % EVEN_JUMP } else { due };
        self.owed = (self.owed - due as f64).max(0.0);
        due
    }

    /// Learns from whether a jump was done within its frame.
    pub fn note(&mut self, jump: u64, fitted: bool) {
        if !fitted {
            self.reach = (self.reach * 3 / 4).max(EVEN_JUMP);
        } else if jump + EVEN_JUMP > self.reach {
            self.reach = (self.reach + EVEN_JUMP.max(self.reach / 4)).min(LONGEST_JUMP);
        }
    }

    pub fn until_due(&self) -> Duration {
        self.speed
            .rate()
            .map_or(Duration::ZERO, |rate| Duration::from_secs_f64((1.0 - self.owed).max(0.0) / rate))
    }

    pub fn measure(&mut self, now: Instant, generation: u64) {
        let (since, from) = *self.meter.get_or_insert((now, generation));
        let seconds = (now - since).as_secs_f64();
        if seconds >= 0.5 && generation != from {
            self.achieved = generation.saturating_sub(from) as f64 / seconds;
            self.meter = Some((now, generation));
        }
    }
}
