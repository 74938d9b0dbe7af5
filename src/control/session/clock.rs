//! Time passing in a session: running, seeking, the tour, and the chores between frames.

use std::time::{Duration, Instant};

use super::Session;
use crate::control::autosave::Version;
use crate::control::phase::Trigger;
use crate::control::{Phase, Tour};
use crate::device::Blocking;
use crate::device::Gpu;
use crate::engine::{EngineConfig, Universe};
use crate::files::open::Recipe;
use crate::history::Timeline;
use crate::messages::error::{Error, Result};

/// How long a notice stays. An error stays until Esc or the next notice.
const NOTICE_TIME: Duration = Duration::from_secs(6);

/// A device that is lost this many times, without the world running for `PROBATION` after it was
/// restored, is given up on.
const MOST_LOSSES: u32 = 3;
const PROBATION: Duration = Duration::from_secs(20);

/// How long the tour lingers on a pattern's last generation.
const LINGER: Duration = Duration::from_millis(1500);

/// A jump that ends sooner than this is shown only once it has ended. A longer one gets a progress bar.
const BLINK: Duration = Duration::from_millis(300);

/// How often a background job's progress is shown.
const JOB_POLL: Duration = Duration::from_millis(100);

pub struct Touring {
    tour: Tour,
    stop: usize,
    /// The generation at which this stop ends, and when the next begins once it has.
    last: u64,
    leaves: Option<Instant>,
}

impl Session {
    /// The stop that the tour is at, counted from 1, and how many there are.
    pub fn tour_stop(&self) -> Option<(usize, usize)> {
        self.tour.as_ref().map(|touring| (touring.stop + 1, touring.tour.stops.len()))
    }

    pub(super) fn start_tour(&mut self) -> Result<()> {
        let (tour, trouble) = Tour::load(&self.folders);
        self.visit_stop(tour, 0)?;
        trouble.into_iter().for_each(|error| self.complain(format!("{error}. Playing the built-in tour.")));
        Ok(())
    }

    /// Moves on to the tour's next pattern.
    pub fn next_stop(&mut self) -> Result<()> {
        self.tour.take().map_or(Ok(()), |Touring { tour, stop, .. }| self.visit_stop(tour, stop + 1))
    }

    fn visit_stop(&mut self, tour: Tour, stop: usize) -> Result<()> {
        let stop = stop % tour.stops.len();
        let (plan, notice) = (&tour.stops[stop], self.notice.take().filter(|notice| notice.is_error));
        self.open(plan.source(&self.library, &self.read_options())?, &Recipe::default())?;
        if let Some(rect) = plan.view() {
            // A terminal would have to blur the cells to frame much, so it shows the middle instead.
            let (size, centre) = (self.view.camera.size, rect.centre());
            let screen = crate::life::Rect::centred(size.width.max(1).into(), size.height.max(1).into())
                .offset(centre.x, centre.y);
            self.view.fit(rect.intersection(screen).filter(|_| self.view.is_coarse()).unwrap_or(rect));
        }
        (self.phase, self.playback.speed, self.notice) = (Phase::Run, plan.speed(), notice);
        let last = self.timeline.goal().saturating_add(plan.generations);
        self.tour = Some(Touring { tour, stop, last, leaves: None });
        Ok(())
    }

    pub(super) fn seek(&mut self, generation: u64) -> Result<()> {
        self.travel(|timeline| timeline.seek(generation).block())
    }

    /// Pauses and sets out for another moment.
    pub(super) fn travel(&mut self, set_out: impl FnOnce(&mut Timeline) -> Result<()>) -> Result<()> {
        let line = self.timeline.line();
        set_out(&mut self.timeline)?;
        self.timeline.parting_from(line).into_iter().for_each(|parting| self.graph.forget_from(parting));
        self.editor.release();
        (self.jump_start, self.jump_began) = (self.universe().generation(), Instant::now());
        let at_start = self.timeline.goal() == *self.timeline.span().start();
        self.trigger(if at_start { Trigger::Hold } else { Trigger::Halt });
        Ok(())
    }

    /// Whether the world is on its way to a moment that was asked for, as opposed to running on.
    pub(super) fn is_seeking(&self) -> bool {
        !self.running_on && !self.timeline.is_settled()
    }

    /// Whether the screen should keep its last frame rather than flicker: going back replays from a
    /// checkpoint, and the middle of a long jump has no ages.
    pub fn holds_frame(&self) -> bool {
        let colourless = !self.timeline.is_settled() && !self.universe().has_exact_ages();
        (self.is_seeking() || colourless) && self.now <= self.jump_began + BLINK
    }

    /// If the device has been lost, moves to the one that `reopen` gives and replays to where the
    /// world was. An error means that the viewer must end.
    pub fn recover(&mut self, reopen: impl FnOnce() -> Result<Option<Gpu>>) -> Result<()> {
        let Some(cause) = self.lost_device.take() else { return Ok(()) };
        let now = Instant::now();
        self.losses = (if now < self.losses.1 + PROBATION { self.losses.0 + 1 } else { 1 }, now);
        if self.losses.0 >= MOST_LOSSES {
            return Err(Error::DeviceLost(format!("{cause}, and it keeps happening")));
        }
        let rebuilt = reopen().and_then(|gpu| {
            self.timeline.rebuild(&EngineConfig { gpu, ..self.universe().config().clone() }).block()
        });
        rebuilt.map_err(|error| Error::DeviceLost(format!("{cause}, and then {error}")))?;
        (self.running_on, self.jump_start) = (false, self.universe().generation());
        self.tell("The GPU was reset. The world has been restored from its history.");
        Ok(())
    }

    /// What the user is waiting for, and the share of it that is done.
    pub fn progress(&self) -> Option<(String, f32)> {
        let (goal, reached) = (self.timeline.goal(), self.universe().generation());
        let share = reached.saturating_sub(self.jump_start) as f32
            / goal.saturating_sub(self.jump_start).max(1) as f32;
        let waiting = self.is_seeking() && !self.holds_frame();
        let jump = waiting
            .then(|| (format!("Going to generation {}", crate::messages::wording::grouped(goal)), share));
        self.job.as_ref().map(|job| (job.label.to_owned(), job.progress())).or(jump)
    }

    /// Whether time is passing. A stroke of the pen holds it, so that the line comes out as drawn.
    fn is_playing(&self) -> bool {
        self.phase == Phase::Run && !self.editor.is_drawing() && self.waiting.is_empty() && !self.is_asking()
    }

    fn is_asking(&self) -> bool {
        self.dialog.as_ref().is_some_and(|dialog| *dialog != crate::control::Dialog::Help)
    }

    /// Does a frame's worth of work.
    pub fn tick(&mut self, now: Instant) {
        let elapsed = now.saturating_duration_since(std::mem::replace(&mut self.now, now));
        self.notice
            .take_if(|notice| !notice.is_error && now >= *notice.until.get_or_insert(now + NOTICE_TIME));
        if self.is_seeking() {
            self.losses.1 = now;
        }
        if let Some(job) = self.job.take_if(|job| job.is_finished()) {
            match job.outcome() {
                Ok(text) => self.tell(text),
                Err(Error::Interrupted) => self.tell("Cancelled"),
                Err(error) => self.complain(error),
            }
        }
        // Commands go first, so that a jump which ends in this tick is seen before the next sets out.
        self.serve_waiting();
        if self.lost_device.is_none()
            && let Err(error) = self.advance(elapsed)
        {
            if !matches!(error, Error::DeviceLost(_)) {
                self.trigger(Trigger::Halt);
            }
            self.report::<()>(Err(error));
        }
        // After an idle spell a glide starts from its beginning.
        self.view.glide(elapsed.min(Duration::from_millis(40)));
        self.keep_safe();
    }

    fn advance(&mut self, elapsed: Duration) -> Result<()> {
        let mut jump = 0;
        if self.is_playing() {
            self.playback.elapse(elapsed);
            if self.timeline.is_settled() {
                jump = self.start_due_jump()?;
            }
        }
        self.timeline.work(Universe::FRAME_SLICE).block()?;
        if jump > 0 {
            self.playback.note(jump, self.timeline.is_settled());
        }
        let universe = self.timeline.universe();
        if self.phase == Phase::Run {
            self.playback.measure(self.now, universe.generation());
        }
        // A replay passes through generations that the graph already has in more detail.
        if self.timeline.is_settled() || (universe.is_readable() && !self.graph.covers(universe.generation()))
        {
            self.graph.record(universe.generation(), universe.population());
        }
        if self.view.follow && universe.is_readable() && !self.editor.is_drawing() {
            let settling = if self.phase == Phase::Run { elapsed } else { Duration::MAX };
            universe.bounds().block()?.into_iter().for_each(|cells| self.view.chase(cells, settling));
        }
        Ok(())
    }

    fn start_due_jump(&mut self) -> Result<u64> {
        let (from, now) = (self.timeline.goal(), self.now);
        let last = self.tour.as_ref().map_or(u64::MAX, |touring| touring.last);
        if from >= last {
            let touring =
                self.tour.as_mut().ok_or_else(|| Error::invalid("generations are counted up to 2^64 - 1"))?;
            if now >= *touring.leaves.get_or_insert(now + LINGER) {
                self.next_stop()?;
            }
            return Ok(0);
        }
        let jump = self.playback.take_due().min(last - from);
        if jump > 0 {
            self.timeline.seek(from + jump).block()?;
            (self.running_on, self.jump_began) = (true, now);
        }
        Ok(jump)
    }

    fn keep_safe(&mut self) {
        if !self.has_unsaved_edits() {
            return self.autosave.clear();
        }
        let version = Version {
            edits: (self.timeline.last_edit(), self.document.marks),
            generation: self.timeline.goal(),
        };
        if let Err(error) =
            self.autosave.keep(self.now, version, || self.document.work(&self.timeline, &self.view))
        {
            self.complain(format!("Autosave failed: {error}"));
        }
    }

    /// How long the screen may sleep before the next tick. `None` is until there is input.
    pub fn rest(&self) -> Option<Duration> {
        let until = |time: Instant| time.saturating_duration_since(self.now);
        let busy = !self.timeline.is_settled() || !self.waiting.is_empty() || self.view.is_gliding();
        let leaves = self
            .tour
            .as_ref()
            .filter(|touring| self.timeline.goal() >= touring.last)
            .and_then(|touring| touring.leaves);
        let wakes = [
            busy.then_some(Duration::ZERO),
            self.is_playing().then(|| leaves.map_or(self.playback.until_due(), until)),
            self.job.as_ref().map(|_| JOB_POLL),
            self.autosave.due.map(|due| until(due).max(JOB_POLL)),
            self.notice.as_ref().and_then(|notice| notice.until).map(until),
        ];
        wakes.into_iter().flatten().min()
    }
}
