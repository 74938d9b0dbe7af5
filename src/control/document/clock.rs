//! Time passing in one world: its phase, its speed, the jump under way and the tour.

use std::time::Duration;

use super::phase::{Phase, Trigger};
use super::playback::Playback;
use crate::control::tour::Touring;

/// A jump that ends sooner than this is shown only once it has ended. A longer one gets a progress
/// bar.
const BLINK: Duration = Duration::from_millis(300);

/// A running world keeps its last picture for this long while the next is being worked out.
const LONG_WAIT: Duration = Duration::from_secs(1);

pub struct Clock {
    pub phase: Phase,
    pub playback: Playback,
    pub tour: Option<Touring>,
    /// Whether the jump under way is only running on, and so may be cut short by any command.
    pub is_running_on: bool,
    /// The generation that the jump set out from.
    pub jump_start: u64,
    /// When the jump set out. The next tick fills it in.
    jump_began: Option<Duration>,
    /// When the command under way began. The next tick fills it in.
    command_began: Option<Duration>,
    /// The time of the last tick.
    pub now: Duration,
    /// The time of the last frame.
    advanced_at: Duration,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            phase: Phase::Enter,
            playback: Playback::new(),
            tour: None,
            is_running_on: false,
            jump_start: 0,
            jump_began: None,
            command_began: None,
            now: Duration::ZERO,
            advanced_at: Duration::ZERO,
        }
    }

    pub fn trigger(&mut self, trigger: Trigger) {
        self.phase = self.phase.after(trigger);
        match trigger {
            Trigger::Toggle | Trigger::Halt => self.playback.pause(),
            Trigger::Hold | Trigger::Restart | Trigger::Quit => self.playback.reset(),
        }
    }

    /// Whether a tour is under way that will move on by itself.
    pub fn is_touring_unattended(&self) -> bool {
        self.tour.as_ref().is_some_and(|touring| !touring.stop().waits())
    }

    /// The tour that is under way, if it is one to be read or taught from.
    pub fn lesson(&self) -> Option<&Touring> {
        self.tour.as_ref().filter(|touring| touring.tour.is_lesson())
    }

    /// Ends a tour that would move on by itself and take the user's work with it. At a stop that
    /// waits, the user may edit and then go on.
    pub fn interrupt_tour(&mut self) {
        if self.is_touring_unattended() {
            self.tour = None;
        }
    }

    /// Returns the time since the last tick.
    pub fn tick(&mut self, now: Duration) -> Duration {
        self.jump_began.get_or_insert(now);
        self.command_began.get_or_insert(now);
        now.saturating_sub(std::mem::replace(&mut self.now, now))
    }

    /// Returns the time since the last frame.
    pub fn begin_frame(&mut self) -> Duration {
        self.now.saturating_sub(std::mem::replace(&mut self.advanced_at, self.now))
    }

    /// Notes the start of a jump that was asked for.
    pub fn set_out_from(&mut self, generation: u64) {
        self.is_running_on = false;
        self.jump_start = generation;
        self.jump_began = None;
    }

    /// Notes the start of a jump that is due only because the world is running.
    pub fn run_on(&mut self, generation: u64) {
        self.jump_start = generation;
        self.is_running_on = true;
        self.jump_began = Some(self.now);
    }

    pub fn begin_command(&mut self) {
        self.command_began = None;
    }

    /// Whether the command under way is too new to be shown as a slow one.
    pub fn has_just_begun_command(&self) -> bool {
        self.command_began.is_none_or(|began| self.now <= began + BLINK / 2)
    }

    /// Whether a jump has gone on for so long that the screen must show how it is getting on.
    pub fn is_in_long_jump(&self) -> bool {
        self.jump_began.is_some_and(|began| self.now > began + LONG_WAIT)
    }

    pub fn has_just_set_out(&self) -> bool {
        self.jump_began.is_none_or(|began| self.now <= began + BLINK)
    }
}
