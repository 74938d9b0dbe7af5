//! The clock of a viewer's loop: when to poll, when to tick, and when to draw.
//!
//! A *poll* carries on with whatever work is under way. A *tick* begins the work for one frame,
//! such as stepping the world and sampling it. That frame is then *owed* until the work is done, or
//! has taken too long. A *turn* is one pass of the viewer's loop.

use std::time::Duration;

use emberlife_base::executor::POLL;
use web_time::Instant;

use super::runner::Runner;
use crate::control::Workspace;

/// How long input may go unanswered on screen because a frame's work is not done.
const PATIENCE: Duration = Duration::from_millis(50);

/// While the world is busy, the status and the progress bar are drawn this often. In the middle of
/// a jump they usually come with its samples, and otherwise half as often.
const LONGEST_STILL: Duration = Duration::from_millis(200);

pub struct FramePacer {
    started: Instant,
    /// The least time between ticks, except in the middle of a jump.
    interval: Duration,
    last_tick: Instant,
    last_frame: Instant,
    /// When input or an animation next wants a frame.
    wanted: Option<Instant>,
    /// Whether the last tick has yet to be drawn.
    is_owed: bool,
    /// Whether input or an animation had asked for the last tick's frame.
    was_wanted: bool,
    /// Whether it was drawn before its work was done, so that another must follow.
    was_early: bool,
    /// When the samples that were last drawn had been taken.
    drawn_sight: Duration,
}

impl FramePacer {
    pub fn new(interval: Duration) -> Self {
        let now = Instant::now();
        let last_tick = now;
        let last_frame = now;
        let wanted = Some(now);
        Self {
            started: now,
            interval,
            last_tick,
            last_frame,
            wanted,
            is_owed: false,
            was_wanted: false,
            was_early: false,
            drawn_sight: Duration::ZERO,
        }
    }

    /// Asks for a frame after `delay`, or sooner.
    pub fn want(&mut self, delay: Duration) {
        self.wanted = [self.wanted, Instant::now().checked_add(delay)].into_iter().flatten().min();
    }

    /// Polls, and ticks if it is time to. Returns whether to draw.
    pub fn turn(&mut self, runner: &mut Runner) -> bool {
        runner.poll();
        let now = Instant::now();
        if self.next_tick(&runner.workspace).is_some_and(|due| due <= now) {
            let is_gliding = runner.workspace.front().view.is_gliding();
            self.was_wanted = self.wanted.take().is_some_and(|wanted| wanted <= now) || is_gliding;
            self.last_tick = now;
            self.is_owed = true;
            runner.tick(now - self.started);
        }
        let doc = runner.workspace.front();
        let is_wanted = self.was_wanted || self.wanted.is_some_and(|wanted| wanted <= now);
        // `patience` is how long after its tick a frame waits for the tick's work to be done.
        let patience = match is_wanted {
            // The samples in hand can be drawn at any zoom, so a zoom waits for no work.
            _ if doc.view.is_gliding() => Duration::ZERO,
            true => PATIENCE,
            false => LONGEST_STILL,
        };
        let is_late = now >= self.last_tick + patience;
        if !self.is_owed || !(doc.has_frame() || is_late) {
            return false;
        }
        self.is_owed = false;
        self.was_early = !doc.has_frame();
        // In the middle of a jump through many generations, drawing takes time on the GPU from the
        // jump. So a frame that nobody wants is skipped, unless it has new samples or is overdue.
        let is_news = doc.status().is_settled || doc.samples.taken_at != self.drawn_sight;
        let draws = is_wanted || is_news || now >= self.last_frame + 2 * LONGEST_STILL;
        if draws {
            self.last_frame = now;
            self.drawn_sight = doc.samples.taken_at;
        }
        draws
    }

    /// When the next tick is due: at the sooner of the times that the workspace and the input ask
    /// for. Returns `None` if neither asks, or if the last tick's frame is still owed.
    fn next_tick(&self, workspace: &Workspace) -> Option<Instant> {
        // A frame that was drawn before its work was done needs another at once.
        let rest = if self.was_early { Some(Duration::ZERO) } else { workspace.until_next_tick() };
        let rested = rest.map(|rest| self.last_tick + rest);
        if self.is_owed {
            return None;
        }
        let due = [rested, self.wanted].into_iter().flatten().min()?;
        // Ticks are at least `interval` apart, except in the middle of a jump.
        Some(if workspace.front().status().is_settled {
            due.max(self.last_tick + self.interval)
        } else {
            due
        })
    }

    /// When the next turn is due. `None` means that the loop may sleep until there is input.
    pub fn next_turn(&self, workspace: &Workspace) -> Option<Instant> {
        let poll = (self.is_owed || workspace.is_busy()).then(|| Instant::now() + POLL);
        [poll, self.next_tick(workspace)].into_iter().flatten().min()
    }
}
