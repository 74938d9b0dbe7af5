//! How many generations are due, and how many to put between one frame and the next.
//!
//! Each frame has a fixed cost: the tail of generations that gives it its ages, sampling and
//! drawing. A world that cannot keep up gets longer jumps, until that cost is a quarter of the time
//! or frames are as far apart as anyone will watch. A step that the user has chosen is taken whole,
//! however long that makes a frame.
//!
//! A *jump* is the generations run between two frames, and `owed` is those that are due but not yet
//! run. A speed's *step* is a frame's worth of generations, and its *notch* is its place in the
//! list of speeds.

use std::time::Duration;

use emberlife_engine::{EVEN_JUMP, TAIL};

use crate::control::speed::Speed;
use crate::history::EventId;

/// The furthest apart that frames are put for the sake of speed, in seconds.
const LONGEST_FRAME: f64 = 0.17;
/// The same at Max, where the user has chosen speed over smoothness.
const LONGEST_FRAME_AT_MAX: f64 = 0.5;

/// HashLife covers more generations a second the longer its leaps are, and a giant machine needs
/// leaps of a second or more. So at Max its frames may take this share of the time that it has run at
/// Max, up to the longest.
const SHARE_OF_RUN_FOR_A_LEAP: f64 = 0.3;
const LONGEST_LEAP_AT_MAX: f64 = 3.0;

/// The least that a frame is taken to cost, in seconds.
const LEAST_COST: f64 = 0.004;

/// How many times its fixed cost a frame aims to spend on advancing the world.
const WORK_PER_COST: f64 = 3.0;

/// The least time that a jump is taken to last, in seconds, so that its pace is finite.
const LEAST_LEAP_TIME: f64 = 1e-6;

/// A jump is cut short once it has taken as long as this many frames should.
const OVERDUE_FRAMES: f64 = 4.0;

/// The most time that a slow world makes up for afterwards, in seconds.
const LONGEST_BACKLOG: f64 = 0.25;

/// The least time over which the achieved speed is measured, in seconds.
const MEASURING_TIME: f64 = 0.5;

/// At Max, jumps longer than this grow only once in each [`GROWTH_INTERVAL`]. A regular pattern
/// would otherwise use up every generation there is before anything had been seen of it.
const LONG_JUMP: u64 = 4096;
const GROWTH_INTERVAL: Duration = Duration::from_secs(1);

/// A jump that was cut to the longest allowed, and so tells whether that limit should change.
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
    jump_limit: u64,
    /// When that limit last doubled beyond [`LONG_JUMP`].
    grew_at: Duration,
    trial: Option<Trial>,
    /// The length of the jump under way, or of the last.
    jump: u64,
    /// The seconds that this world has run for at Max.
    time_at_max: f64,
    /// The last edit of the world that the limit was found for.
    world: Option<EventId>,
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
            jump_limit: EVEN_JUMP,
            grew_at: Duration::ZERO,
            trial: None,
            jump: 0,
            time_at_max: 0.0,
            world: None,
            cost: LEAST_COST,
            meter: None,
            achieved: 0.0,
        }
    }

    /// Forgets the time that passed while not running, and what was learnt of a world that may
    /// change. The first generation is then due at once.
    pub fn reset(&mut self) {
        *self = Self { speed: self.speed, own_speed: self.own_speed, ..Self::new() };
    }

    /// Forgets the time that passes while not running, but keeps what was learnt of the world.
    pub fn pause(&mut self) {
        let Self { jump_limit, cost, time_at_max, world, .. } = *self;
        self.reset();
        *self = Self { jump_limit, cost, time_at_max, world, ..*self };
    }

    /// Starts again with short jumps if the world has been edited, or has gone back to before it ran
    /// long enough for the present ones. `head` is its last edit.
    pub fn check_world(&mut self, head: EventId, generation: u64) {
        if self.world.replace(head) != Some(head) || generation < self.jump_limit / 4 {
            self.jump_limit = EVEN_JUMP;
            self.time_at_max = 0.0;
        }
    }

    /// Sets a speed for this world alone.
    pub fn borrow_speed(&mut self, speed: Speed) {
        self.own_speed.get_or_insert(std::mem::replace(&mut self.speed, speed));
    }

    pub fn return_speed(&mut self) {
        self.speed = self.own_speed.take().unwrap_or(self.speed);
    }

    /// Goes to the next speed. If the world is far from keeping up with this one, the faster ones
    /// would only make it wait longer, so it goes straight to Max.
    pub fn faster(&mut self) {
        let is_far_behind = self.speed.is_a_step()
            && self.meter.is_some()
            && self.achieved > 0.0
            && self.speed.step() as f64 / self.achieved > LONGEST_LEAP_AT_MAX;
        self.speed =
            if is_far_behind { Speed::MAX } else { Speed::from_notch(self.speed.notch() + 1) };
    }

    /// Goes to the speed before. From Max that is about half of what the world has been achieving,
    /// so that the change can be seen.
    pub fn slower(&mut self) {
        self.speed = match self.speed {
            // The world is not running, so nothing is known of its pace.
            Speed::MAX if self.meter.is_none() => Speed::stepping(LONG_JUMP / 4),
            // Short jumps call for a speed in generations a second, and long ones for a step.
            Speed::MAX if self.jump_limit < LONG_JUMP && self.achieved > 0.0 => {
                Speed::near(self.achieved as u64 / 2)
            }
            Speed::MAX => Speed::stepping(self.jump_limit / 2),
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

    /// Adds the generations that have come due in `time`.
    pub fn elapse(&mut self, time: Duration) {
        let Some(rate) = self.speed.rate() else {
            if self.speed == Speed::MAX {
                self.time_at_max += self.running_time(time).as_secs_f64();
            }
            // A speed that goes by frames owes nothing.
            self.owed = 0.0;
            return;
        };
        // A world that cannot keep up runs slower, and never hurries to catch up.
        let most_owed = (1.0 + rate * LONGEST_BACKLOG).max(self.speed.step() as f64);
        self.owed = (self.owed + rate * self.running_time(time).as_secs_f64()).min(most_owed);
    }

    /// Returns the length of the jump to make now from `generation`, or 0 if none is due yet, and
    /// takes it off what is owed. `skips_time` says that the engine leaps, as HashLife does.
    pub fn take_due(&mut self, now: Duration, generation: u64, skips_time: bool) -> u64 {
        let step = self.speed.step();
        // Max wants all that it can get, a speed in generations a second wants what is owed, and a
        // speed that goes by frames wants one step.
        let wanted = match self.speed.rate() {
            _ if self.speed == Speed::MAX => u64::MAX,
            Some(_) => self.owed as u64,
            None => step,
        };
        // A jump that is cut to the limit is timed, so that `learn` can adjust the limit.
        let is_limited = wanted > self.jump_limit && !self.speed.is_a_step();
        self.trial = if is_limited { Some(Trial { began: now, from: generation }) } else { None };
        let jump = if self.speed.is_scripted() || self.speed.is_a_step() {
            // A chosen step, or a script's, is taken whole and by itself.
            if wanted >= step { step } else { 0 }
        } else {
            round_for_engine(wanted.min(self.jump_limit), step, skips_time)
        };
        self.owed = (self.owed - jump as f64).max(0.0);
        self.jump = jump;
        jump
    }

    /// Adjusts `jump_limit` from how long the last jump took, now that it has ended at `generation`
    /// and been drawn. It does nothing unless that jump was cut to the limit.
    ///
    /// A jump is a *leap*, which tracks no ages, and then a *tail* of `TAIL` generations, which
    /// does. `leaping` is the time that the leap took. `skips_time` says that the engine is
    /// HashLife.
    ///
    /// ```text
    /// began                            now
    /// |---- leap ----|- tail -|- draw -|
    /// |   leaping    |   fixed cost    |
    /// ```
    ///
    /// The new limit is the lesser of what the next frame has time for (`affordable`) and how far a
    /// jump may grow in one frame (`allowed`).
    pub fn learn(&mut self, now: Duration, generation: u64, leaping: Duration, skips_time: bool) {
        let Some(Trial { began, from }) = self.trial.take() else { return };
        let length = generation.saturating_sub(from);
        let leaping = leaping.as_secs_f64();
        self.cost = (now.saturating_sub(began).as_secs_f64() - leaping).max(LEAST_COST);

        // This is the jump that would fill the next frame's time, at the last one's pace.
        let seconds = self.time_for_leaping(skips_time);
        let affordable = match length.saturating_sub(TAIL) {
            // A tree makes a short jump in many pieces, each as slow as one long leap. So Max passes on.
            _ if skips_time && self.speed == Speed::MAX && length < 4 * TAIL => u64::MAX,
            // A jump that was all tail shows no pace, so it only grows if there is time to spare.
            0 if seconds > 0.0 => u64::MAX,
            0 => EVEN_JUMP,
            leap => {
                TAIL.saturating_add((leap as f64 * seconds / leaping.max(LEAST_LEAP_TIME)) as u64)
            }
        };

        // Jumps at most double from one frame to the next, but at Max short ones may quadruple.
        let is_setting_out = self.speed == Speed::MAX && length <= LONG_JUMP / 4;
        let mut allowed = length.saturating_mul(if is_setting_out { 4 } else { 2 });
        // At Max, a limit beyond `LONG_JUMP` may grow only once in each `GROWTH_INTERVAL`.
        if self.speed == Speed::MAX && allowed > LONG_JUMP && affordable > self.jump_limit {
            let has_just_grown = now < self.grew_at + GROWTH_INTERVAL;
            if has_just_grown {
                allowed = allowed.min(self.jump_limit.max(LONG_JUMP));
            } else {
                self.grew_at = now;
            }
        }
        self.jump_limit = affordable.min(allowed).max(EVEN_JUMP);
    }

    /// The seconds that a frame may spend on its jump, besides its fixed cost. They are negative if
    /// that cost alone makes the frame too long.
    fn time_for_leaping(&self, skips_time: bool) -> f64 {
        let longest = if self.speed == Speed::MAX { LONGEST_FRAME_AT_MAX } else { LONGEST_FRAME };
        let seconds = (WORK_PER_COST * self.cost).min(longest - self.cost);
        if !skips_time {
            return seconds;
        }
        // HashLife's long leap may take no longer than its short one, so it always gets to try.
        let earned =
            if self.speed == Speed::MAX { SHARE_OF_RUN_FOR_A_LEAP * self.time_at_max } else { 0.0 };
        seconds.max(self.cost).max(earned.min(LONGEST_LEAP_AT_MAX))
    }

    /// Whether a jump that has been `leaping` for so long was misjudged, or is of a step that is no
    /// longer wanted, and should be cut short.
    pub fn is_overdue(&self, leaping: Duration, skips_time: bool) -> bool {
        let is_wanted = self.speed.is_a_step() && self.jump <= self.speed.step();
        let mut usual = self.cost.max(LONGEST_FRAME);
        if skips_time {
            usual = usual.max(self.time_for_leaping(skips_time));
        }
        !is_wanted && leaping.as_secs_f64() > OVERDUE_FRAMES * usual
    }

    /// The time until enough generations are owed for a jump. A speed that goes by frames has no
    /// wait.
    pub fn until_due(&self) -> Duration {
        let Some(rate) = self.speed.rate() else { return Duration::ZERO };
        let shortest_jump = self.speed.step().min(EVEN_JUMP) as f64;
        Duration::from_secs_f64((shortest_jump - self.owed).max(0.0) / rate)
    }

    pub fn measure(&mut self, now: Duration, generation: u64) {
        let (since, from) = *self.meter.get_or_insert((now, generation));
        let seconds = now.saturating_sub(since).as_secs_f64();
        if seconds >= MEASURING_TIME && generation != from {
            self.achieved = generation.saturating_sub(from) as f64 / seconds;
            self.meter = Some((now, generation));
        }
    }
}

/// Rounds a jump of `length` generations down to one that the engine runs fast. `step` is the
/// generations in one frame at the chosen speed. The result is 0, which means no jump yet, if
/// `length` is less than both `step` and `EVEN_JUMP` (16).
///
/// Otherwise it is a power of two if the jump is short or the engine `skips_time`, as HashLife
/// does, and else a multiple of 16. So 13 gives 8, and 100 gives 96, or 64 on HashLife.
fn round_for_engine(length: u64, step: u64, skips_time: bool) -> u64 {
    // An engine can skip the unchanging parts of the world only while it advances by the same
    // number of generations each time. So a short jump waits until it is whole, rather than go in
    // uneven pieces.
    if length < step.min(EVEN_JUMP) {
        0
    } else if length <= EVEN_JUMP || skips_time {
        1 << length.ilog2()
    } else {
        length - length % EVEN_JUMP
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn max_gets_past_short_jumps_on_a_tree_whose_every_leap_is_slow() {
        let mut playback = Playback { speed: Speed::MAX, ..Playback::new() };
        let (mut now, mut generation) = (Duration::ZERO, 1);
        let mut jump = 0;
        for _ in 0..3 {
            jump = playback.take_due(now, generation, true);
            generation += jump;
            now += Duration::from_secs(2);
            playback.learn(now, generation, Duration::from_millis(1500), true);
        }
        assert!(jump >= 4 * TAIL, "{jump}");
    }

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
    fn a_chosen_step_is_taken_whole_however_long_it_takes_until_a_shorter_one_is_chosen() {
        let mut playback = Playback { speed: Speed::stepping(1 << 17), ..Playback::new() };
        assert_eq!(playback.take_due(Duration::ZERO, 0, true), 1 << 17);
        assert!(!playback.is_overdue(Duration::from_secs(100), true));
        playback.slower();
        assert!(playback.is_overdue(Duration::from_secs(100), true));
    }

    #[test]
    fn max_keeps_its_jumps_across_a_pause() {
        let mut playback = Playback { speed: Speed::MAX, jump_limit: 1 << 20, ..Playback::new() };
        playback.pause();
        assert_eq!(playback.take_due(Duration::ZERO, 1 << 22, true), 1 << 20);
    }

    #[test]
    fn max_doubles_each_second_on_a_pattern_that_costs_nothing() {
        let (generations, frames) = settled_rates(0.02, 0.0, true);
        assert_eq!((generations / frames).round() as u64, LONG_JUMP << 9);
    }
}
