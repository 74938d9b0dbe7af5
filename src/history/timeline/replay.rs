//! How a timeline reaches its goal: it restores a checkpoint if it must, and works forwards.
//!
//! A *checkpoint* is a copy of a past world, and a *patch* holds the tiles that one edit replaced.
//! The universe is *settled* between jumps, and the timeline is settled once it is at its goal.
//!
//! A *jump* is one run of the universe to a given generation. The *goal* is the moment that the
//! timeline is on its way to. Cells are *torn* if a change to them has failed half way.

use std::ops::Range;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::yield_now;
use emberlife_base::progress::Progress;
use emberlife_engine::{AgedCells, Ages, Budget, FRESH, ReplayStart, Reports, Runtime, Universe};
use emberlife_life::Rect;
use web_time::Instant;

use super::{CHECKPOINT_SPACING, HistoryPosition, QUICK_REPLAY, Timeline};
use crate::history::checkpoints::Checkpoint;
use crate::history::log::Moment;

/// The work between checkpoints is also this many times what the last one cost.
const CHECKPOINT_RATIO: u32 = 25;

/// Restoring a checkpoint costs about as much as running this many generations.
const RESTORE_COST: u64 = 512;

impl Timeline {
    /// Makes `position` the destination, and puts the universe where working forwards reaches it:
    /// by undoing patches, by restoring a checkpoint, or by leaving it where it is.
    pub(in crate::history) async fn set_out_for(
        &mut self,
        position: HistoryPosition,
    ) -> Result<()> {
        debug_assert!(self.is_settled());
        let goal = position.moment;
        // Patches are only a shortcut. If one fails, a checkpoint and a replay still get there.
        if self.revert_to(goal).await.is_err() {
            self.restore_if_torn(goal).await?;
            self.set_destination(position);
            return Ok(());
        }
        let now = self.now();
        let checkpoint_saves_time =
            self.checkpoints.best_for(&self.log, goal).is_some_and(|copy| {
                copy.moment.generation > now.generation.saturating_add(RESTORE_COST)
            });
        let is_on_the_way = self.log.leads_to(goal);
        if checkpoint_saves_time || !is_on_the_way(now) {
            // HashLife stores no ages, but remembers a world of a few generations ago. With that as
            // a checkpoint, undoing an edit or stepping back replays only those few.
            let is_goal_near = now.generation.abs_diff(goal.generation) < FRESH.into();
            if !self.universe.stores_ages() && is_goal_near {
                self.keep_checkpoint(Ages::On).await?;
            }
            self.restore(&self.universe.runtime().clone(), goal).await?;
        }
        self.set_destination(position);
        Ok(())
    }

    /// Puts the universe at the latest checkpoint that serves `goal`, or else at the empty world
    /// with which the history starts.
    pub(super) async fn restore(&mut self, runtime: &Runtime, goal: Moment) -> Result<()> {
        let origin = Checkpoint { moment: self.log.origin(), world: AgedCells::blank(Ages::On) };
        let Checkpoint { moment, world } =
            self.checkpoints.best_for(&self.log, goal).map_or(&origin, |copy| copy);
        self.universe
            .restore(runtime, &self.log.spec_at(moment.event), moment.generation, world)
            .await?;
        self.applied = moment.event;
        self.queue_later_pastes();
        self.worked = Duration::ZERO;
        self.patches.clear();
        Ok(())
    }

    /// Notes where the world is going, and lists the edits to replay on the way. The universe must
    /// already be at a moment that leads there.
    pub(super) fn set_destination(&mut self, position: HistoryPosition) {
        self.to_replay =
            self.log.lineage(position.moment.event).take_while(|&id| id != self.applied).collect();
        self.position = position;
    }

    /// Gives up the goal for the nearest generation at which cells and ages are exact.
    pub fn stop_soon(&mut self) {
        let stop = self.universe.stop_soon();
        if stop < self.goal() {
            self.set_destination(HistoryPosition {
                moment: self.log.moment_at(self.position.moment.event, stop),
                ..self.position
            });
        }
    }

    /// Works towards the goal for about `time`; see [`Universe::work`]. After an error other than a
    /// lost device, the goal is where the world stopped.
    pub async fn work(&mut self, time: Duration) -> Result<()> {
        self.work_with(time, Reports::Awaited).await
    }

    /// Works towards the goal for about `time`. If the GPU's `reports` may be late, call
    /// [`Self::catch_up`] before anything but running on.
    pub async fn work_with(&mut self, time: Duration, reports: Reports) -> Result<()> {
        let result = self.replay(time, reports).await;
        if !matches!(result, Ok(()) | Err(Error::DeviceLost(_))) {
            // The goal is given up for the moment at which the world stopped.
            let stopped = HistoryPosition { moment: self.now(), ..self.position };
            self.restore_if_torn(stopped.moment).await?;
            self.set_destination(stopped);
        }
        self.position.furthest = self.position.furthest.max(self.universe.generation());
        result
    }

    /// Takes turns at running the world and making the logged edits and the pastes that it comes
    /// to, until it is at the goal or `time` is up.
    async fn replay(&mut self, time: Duration, reports: Reports) -> Result<()> {
        let started = Instant::now();
        while !self.is_settled() {
            // A replay may need more memory than the first run did, so it gets the looser budget.
            let has_been_there =
                self.goal() <= self.position.furthest || !self.to_replay.is_empty();
            self.universe.hold_to(if has_been_there { Budget::Replay } else { Budget::Strict });
            // A paste that the budget refused is tried again before the world goes on.
            self.finish_pasting().await?;
            let next_edit = self.to_replay.last().map(|&id| (id, self.log.get(id)));
            match next_edit {
                // The world has reached the generation of the next edit.
                Some((id, event))
                    if self.universe.is_settled()
                        && event.generation == self.universe.generation() =>
                {
                    let patch = self.universe.apply(&event.change).await?;
                    self.note_applied(id, patch);
                    self.to_replay.pop();
                }
                _ => {
                    // If no jump is under way, one starts for the next edit or paste, or the goal.
                    if self.universe.is_settled() {
                        let end = next_edit.map_or(self.goal(), |(_, event)| event.generation);
                        let paste = self.paste_queue.next_due();
                        self.universe.jump_to(paste.map_or(end, |paste| paste.min(end)));
                    }
                    let time_left = time.saturating_sub(started.elapsed());
                    self.universe.work_with(time_left, reports).await?;
                    // The jump needs more time than this call has, so the next call carries it on.
                    if !self.universe.is_settled() {
                        break;
                    }
                }
            }
            self.finish_pasting().await?;
            if started.elapsed() >= time {
                break;
            }
        }
        self.worked += started.elapsed();
        // Catching up waits for the GPU. While the GPU's reports are still out, it is put off until
        // a checkpoint is due and at least `QUICK_REPLAY` of work has been done.
        if self.universe.lag() > 0 && self.worked < self.spacing.max(QUICK_REPLAY) {
            return Ok(());
        }
        self.catch_up().await
    }

    /// Waits for the reports that are late, and takes a checkpoint if one is due.
    pub async fn catch_up(&mut self) -> Result<()> {
        self.universe.catch_up().await?;
        if self.worked >= self.spacing && self.universe.is_readable() {
            // A checkpoint only saves time, so the world goes on without one that cannot be had.
            if let Err(lost @ Error::DeviceLost(_)) = self.keep_checkpoint(Ages::Off).await {
                return Err(lost);
            }
        }
        Ok(())
    }

    /// Keeps a checkpoint for the present moment, unless one cannot be had or is kept already.
    pub(in crate::history) async fn keep_checkpoint(&mut self, ages: Ages) -> Result<()> {
        let started = Instant::now();
        if let Some(copy) = self.new_checkpoint(ages).await? {
            let marked: Vec<_> = self.snapshots.iter().map(|snapshot| snapshot.moment).collect();
            self.checkpoints.add(copy, &marked);
        }
        // Only the routine checkpoints are without ages, and only they set the pace of the next.
        if ages == Ages::Off {
            self.worked = Duration::ZERO;
            self.spacing = CHECKPOINT_SPACING.max(started.elapsed() * CHECKPOINT_RATIO);
        }
        Ok(())
    }

    /// A checkpoint for the present moment. There is none if the world is too large, has pastes
    /// still to make in this generation or lacks the ages asked for, or if one is kept already.
    async fn new_checkpoint(&self, ages: Ages) -> Result<Option<Checkpoint>> {
        let lacks_ages = ages.is_on() && !self.universe.has_exact_ages();
        if !self.checkpoints.can_hold(&self.universe, ages) || self.owes_pastes() || lacks_ages {
            return Ok(None);
        }
        // HashLife stores no ages, so it gives a slightly earlier world, whose replay works them
        // out. That world is for another moment, so the last line checks again for a duplicate.
        let copy = if ages.is_on() && !self.universe.stores_ages() {
            self.replay_start()
        } else if self.checkpoints.has(self.now(), ages) {
            None
        } else {
            let world = self.universe.snapshot(Rect::PLANE, ages).await?;
            Some(Checkpoint { moment: self.now(), world })
        };
        Ok(copy.filter(|copy| !self.checkpoints.has(copy.moment, copy.world.ages())))
    }

    /// If the engine stores no ages, the nearest checkpoint from which the present can be had with
    /// its ages.
    pub(in crate::history) fn replay_start(&self) -> Option<Checkpoint> {
        // The engine counts pastes among its changes, and the log does not have them.
        if !self.pastes.is_empty() {
            return None;
        }
        let ReplayStart { world, generation, changes } = self.universe.replay_start()?;
        // That world has had all the edits but the last `changes` of them.
        let event = self.log.lineage(self.applied).nth(changes)?;
        Some(Checkpoint { moment: Moment { event, generation }, world })
    }

    /// Works until the goal is reached.
    pub async fn finish(&mut self) -> Result<()> {
        // Nobody follows this progress, so the range of generations is a placeholder.
        self.finish_with(&Progress::idle(), 0..0).await
    }

    /// Works until the goal is reached, as part of a longer run through `generations`, which
    /// `progress` follows. If that is cancelled, the world is left short of its goal.
    pub async fn finish_with(
        &mut self,
        progress: &Progress,
        generations: Range<u64>,
    ) -> Result<()> {
        while !self.is_settled() {
            self.work(Universe::HEADLESS_SLICE).await?;
            let done = self.universe.generation().saturating_sub(generations.start);
            progress.report(done, generations.end - generations.start)?;
            yield_now().await;
        }
        Ok(())
    }
}
