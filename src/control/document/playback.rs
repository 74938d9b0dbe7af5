//! How many generations are due, and how many to put between one frame and the next.
//!
//! Each frame has a fixed cost: the tail of generations that gives it its ages, sampling and
//! drawing. A world that cannot keep up gets longer jumps, until that cost is a quarter of the time
//! or frames are as far apart as anyone will watch.

use std::time::Duration;

use emberlife_engine::{EVEN_JUMP, TAIL};

use crate::control::speed::Speed;

/// The furthest apart that frames are put for the sake of speed, in seconds.
const LONGEST_FRAME: f64 = 0.17;
/// The same at Max, where the user has chosen speed over smoothness.
const LONGEST_FRAME_AT_MAX: f64 = 0.5;

/// The least that a frame is taken to cost, in seconds.
const LEAST_COST: f64 = 0.004;

/// At Max, jumps longer than this grow only once in each [`GEAR_TIME`]. A regular pattern would
/// otherwise use up every generation there is before anything had been seen of it.
const FREE_REACH: u64 = 4096;
const GEAR_TIME: Duration = Duration::from_secs(1);

/// A jump that was cut to the reach, and so tells whether that should change.
#[derive(Clone, Copy)]
struct Trial {
    began: Duration,
    from: u64,
}

pub struct Playback {
    pub speed: Speed,
    /// The user's own speed, while a tour or a script has set another.
    own_speed: Option<Speed>,
    /// Generations that are due but not yet begun.
    owed: f64,
    /// The longest jump to put between two frames.
    reach: u64,
    /// When the reach last doubled beyond [`FREE_REACH`].
    geared_at: Duration,
    trial: Option<Trial>,
    /// The last frame's fixed cost, in seconds.
    cost: f64,
    /// When the present measurement began, and the generation then.
    meter: Option<(Duration, u64)>,
    /// Generations a second, as measured.
    pub achieved: f64,
}

impl Playback {
    pub fn new() -> Self {
        Self {
            speed: Speed::DEFAULT,
            own_speed: None,
            owed: 1.0,
            reach: EVEN_JUMP,
            geared_at: Duration::ZERO,
            trial: None,
            cost: LEAST_COST,
            meter: None,
            achieved: 0.0,
        }
    }

    /// Forgets the time that passed while not running, and what was learnt of a world that may
    /// change. The first generation is then due at once.
    pub fn rest(&mut self) {
        *self = Self { speed: self.speed, own_speed: self.own_speed, ..Self::new() };
    }

    /// Sets a speed for this world alone.
    pub fn borrow_speed(&mut self, speed: Speed) {
        self.own_speed.get_or_insert(std::mem::replace(&mut self.speed, speed));
    }

    pub fn return_speed(&mut self) {
        self.speed = self.own_speed.take().unwrap_or(self.speed);
    }

    /// The speeds between one that is not being reached and Max would all look alike, so they are
    /// skipped.
    pub fn faster(&mut self) {
        let is_out_of_reach =
            self.trial.is_some() && self.speed.step() / 8 > self.reach.max(FREE_REACH / 8);
        self.speed =
            if is_out_of_reach { Speed::MAX } else { Speed::from_notch(self.speed.notch() + 1) };
    }

    pub fn slower(&mut self) {
        self.speed = match self.speed {
            Speed::MAX if self.meter.is_none() => Speed::stepping(FREE_REACH / 4),
            Speed::MAX if self.reach < FREE_REACH && self.achieved > 0.0 => {
                Speed::near(self.achieved as u64 / 2)
            }
            Speed::MAX => Speed::stepping(self.reach / 2),
            speed => Speed::from_notch(speed.notch().saturating_sub(1)),
        };
    }

    /// The part of the time since the last frame that was spent running. Until the first
    /// measurement begins, that is none.
    pub fn running_time(&self, time: Duration) -> Duration {
        if self.meter.is_some() { time } else { Duration::ZERO }
    }

    /// The generations that are due but not yet begun.
    pub fn owed(&self) -> f64 {
        self.owed
    }

    pub fn elapse(&mut self, time: Duration) {
        let time = self.running_time(time);
        // A world that cannot keep up runs slower, and never hurries to catch up.
        let owed = |rate: f64| {
            (self.owed + rate * time.as_secs_f64())
                .min((1.0 + rate / 4.0).max(self.speed.step() as f64))
        };
        self.owed = self.speed.rate().map_or(0.0, owed);
    }

    /// Takes the generations that are due after `generation`, in a jump that suits the engine.
    pub fn take_due(&mut self, now: Duration, generation: u64, skips_time: bool) -> u64 {
        let wanted = match self.speed {
            Speed::MAX => u64::MAX,
            speed => speed.rate().map_or(speed.step(), |_| self.owed as u64),
        };
        self.trial =
            if wanted > self.reach { Some(Trial { began: now, from: generation }) } else { None };
        let step = self.speed.step();
        let due = match wanted.min(self.reach) {
            _ if self.speed.is_scripted() => {
                if wanted >= step {
                    step
                } else {
                    0
                }
            }
            // Tiles sleep only while one pass is as long as the last, whatever the screen's own
            // rate.
            short if short < self.speed.step().min(EVEN_JUMP) => 0,
            short @ ..=EVEN_JUMP => 1 << short.ilog2(),
            long if skips_time => 1 << long.ilog2(),
            long => long - long % EVEN_JUMP,
        };
        self.owed = (self.owed - due as f64).max(0.0);
        due
    }

    /// Learns from the last jump, now that it has ended at `generation` and been drawn. `leaping`
    /// is the time that it took before its tail.
    pub fn learn(&mut self, now: Duration, generation: u64, leaping: Duration, skips_time: bool) {
        let Some(Trial { began, from }) = self.trial.take() else { return };
        let length = generation.saturating_sub(from);
        let leaping = leaping.as_secs_f64();
        self.cost = (now.saturating_sub(began).as_secs_f64() - leaping).max(LEAST_COST);
        let longest = if self.speed == Speed::MAX { LONGEST_FRAME_AT_MAX } else { LONGEST_FRAME };
        let mut time = (3.0 * self.cost).min(longest - self.cost);
        if skips_time {
            // A tree's long leap may take no longer than its short one, so it always gets to try.
            time = time.max(self.cost);
        }
        let fitting = match length.saturating_sub(TAIL) {
            0 if time > 0.0 => u64::MAX,
            0 => EVEN_JUMP,
            leap => TAIL.saturating_add((leap as f64 * time / leaping.max(1e-6)) as u64),
        };
        let is_setting_out = self.speed == Speed::MAX && length <= FREE_REACH / 4;
        let mut most = length.saturating_mul(if is_setting_out { 4 } else { 2 });
        if self.speed == Speed::MAX && most > FREE_REACH && fitting > self.reach {
            if now < self.geared_at + GEAR_TIME {
                most = most.min(self.reach.max(FREE_REACH));
            } else {
                self.geared_at = now;
            }
        }
        self.reach = fitting.min(most).max(EVEN_JUMP);
    }

    /// Whether a jump that has been `leaping` for so long was misjudged, and should be cut short.
    pub fn is_overdue(&self, leaping: Duration) -> bool {
        leaping.as_secs_f64() > 4.0 * self.cost.max(LONGEST_FRAME)
    }

    pub fn until_due(&self) -> Duration {
        let wait = |rate: f64| {
            Duration::from_secs_f64(
                (self.speed.step().min(EVEN_JUMP) as f64 - self.owed).max(0.0) / rate,
            )
        };
        self.speed.rate().map_or(Duration::ZERO, wait)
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Generations and frames a second at Max, in the tenth second, for a world whose frames have a
    /// fixed `cost` and whose generations each take `pace`.
    fn settled_rates(cost: f64, pace: f64, skips_time: bool) -> (f64, f64) {
        let mut playback = Playback { speed: Speed::MAX, ..Playback::new() };
        let mut now = Duration::ZERO;
        let mut generation = 0;
        loop {
            let jump = playback.take_due(now, generation, skips_time);
            let leaping = jump.saturating_sub(TAIL) as f64 * pace;
            now += Duration::from_secs_f64(cost + leaping);
            generation += jump;
            playback.learn(now, generation, Duration::from_secs_f64(leaping), skips_time);
            if now.as_secs() >= 10 {
                return (jump as f64 / (cost + leaping), 1.0 / (cost + leaping));
            }
        }
    }

    #[test]
    fn max_gives_the_engine_most_of_the_time_and_keeps_frames_coming() {
        for (cost, pace, least_frames) in [(0.11, 1.0 / 3000.0, 2.0), (0.004, 1e-5, 60.0)] {
            let (generations, frames) = settled_rates(cost, pace, false);
            assert!(generations * pace > 0.7 && frames > least_frames, "{generations} {frames}");
        }
    }

    #[test]
    fn max_doubles_each_second_on_a_pattern_that_costs_nothing() {
        let (generations, frames) = settled_rates(0.02, 0.0, true);
        assert_eq!((generations / frames).round() as u64, FREE_REACH << 9);
    }
}
