//! How many generations are due, and how many are really being achieved.

use std::time::Duration;

use crate::control::speed::Speed;
use crate::engine::EVEN_JUMP;

/// The longest jump between two frames. Only a world that has settled gets this far.
const LONGEST_JUMP: u64 = 1 << 20;

pub struct Playback {
    pub speed: Speed,
    /// Generations that are due but not yet begun.
    owed: f64,
    /// The longest jump that has lately fitted between two frames.
    reach: u64,
    /// When the present measurement began, and the generation then.
    meter: Option<(Duration, u64)>,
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

    /// Takes the generations that are due. Long jumps are even ones, which the engine does fastest.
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

    pub fn measure(&mut self, now: Duration, generation: u64) {
        let (since, from) = *self.meter.get_or_insert((now, generation));
        let seconds = now.saturating_sub(since).as_secs_f64();
        if seconds >= 0.5 && generation != from {
            self.achieved = generation.saturating_sub(from) as f64 / seconds;
            self.meter = Some((now, generation));
        }
    }
}
