//! How a timeline reaches its goal: it restores a checkpoint if it must, and works forwards.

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

impl Timeline {
    pub(in crate::history) async fn go(&mut self, place: HistoryPosition) -> Result<()> {
        debug_assert!(self.is_settled());
        // Patches are only a shortcut. If one fails, a checkpoint and a replay still reach the
        // place.
        if self.revert_to(place.moment).await.is_err() {
            return self.mend(place).await;
        }
        let now = self.now();
        let goal = place.moment;
        let shortcut = self.checkpoints.best_for(&self.log, goal).is_some_and(|copy| {
            // Restoring costs about as much as running a few hundred generations.
            copy.moment.generation > now.generation.saturating_add(512)
        });
        if shortcut || !self.log.leads_to(goal)(now) {
            // Undoing an edit to a tree, or stepping back, then replays only a few generations.
            if !self.universe.stores_ages()
                && now.generation.abs_diff(goal.generation) < FRESH.into()
            {
                self.keep_checkpoint(Ages::On).await?;
            }
            self.restore(&self.universe.runtime().clone(), goal).await?;
        }
        self.head_for(place);
        Ok(())
    }

    /// Puts the universe at the best starting point for `goal`.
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

    pub(super) fn head_for(&mut self, place: HistoryPosition) {
        self.ahead =
            self.log.lineage(place.moment.event).take_while(|&id| id != self.applied).collect();
        self.place = place;
    }

    /// Gives up the goal for the nearest generation at which cells and ages are exact.
    pub fn stop_soon(&mut self) {
        let stop = self.universe.stop_soon();
        if stop < self.goal() {
            self.head_for(HistoryPosition {
                moment: self.log.moment_at(self.place.moment.event, stop),
                ..self.place
            });
        }
    }

    /// Works towards the goal for about `time`; see [`Universe::work`]. After an error other than a
    /// lost device, the goal is where the world stopped.
    pub async fn work(&mut self, time: Duration) -> Result<()> {
        self.work_with(time, Reports::Awaited).await
    }

    /// The same. After late `reports`, call [`Self::catch_up`] before anything but running on.
    pub async fn work_with(&mut self, time: Duration, reports: Reports) -> Result<()> {
        let result = self.replay(time, reports).await;
        if !matches!(result, Ok(()) | Err(Error::DeviceLost(_))) {
            self.mend(HistoryPosition { moment: self.now(), ..self.place }).await?;
        }
        self.place.furthest = self.place.furthest.max(self.universe.generation());
        result
    }

    async fn replay(&mut self, time: Duration, reports: Reports) -> Result<()> {
        let started = Instant::now();
        while !self.is_settled() {
            let has_been_there = self.goal() <= self.place.furthest || !self.ahead.is_empty();
            self.universe.hold_to(if has_been_there { Budget::Replay } else { Budget::Strict });
            // A paste that the budget refused is tried again before the world goes on.
            self.finish_pasting().await?;
            let next = self.ahead.last().map(|&id| (id, self.log.get(id)));
            match next {
                Some((id, event))
                    if self.universe.is_settled()
                        && event.generation == self.universe.generation() =>
                {
                    let patch = self.universe.apply(&event.change).await?;
                    self.note_applied(id, patch);
                    self.ahead.pop();
                }
                _ => {
                    if self.universe.is_settled() {
                        let end = next.map_or(self.goal(), |(_, event)| event.generation);
                        let paste = self.paste_queue.next_due();
                        self.universe.jump_to(paste.map_or(end, |paste| paste.min(end)));
                    }
                    let time_left = time.saturating_sub(started.elapsed());
                    self.universe.work_with(time_left, reports).await?;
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
        // A checkpoint waits for the GPU, so a world that runs ahead takes one only seldom.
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

    pub(in crate::history) async fn keep_checkpoint(&mut self, ages: Ages) -> Result<()> {
        let started = Instant::now();
        if self.checkpoints.can_hold(&self.universe, ages)
            && !self.owes_pastes()
            && (ages == Ages::Off || self.universe.has_exact_ages())
        {
            let marked: Vec<_> = self.snapshots.iter().map(|snapshot| snapshot.moment).collect();
            let copy = match self.universe.stores_ages() {
                false if ages.is_on() => self.replay_start(),
                _ if self.checkpoints.has(self.now(), ages) => None,
                _ => Some(Checkpoint {
                    moment: self.now(),
                    world: self.universe.snapshot(Rect::PLANE, ages).await?,
                }),
            };
            if let Some(copy) =
                copy.filter(|copy| !self.checkpoints.has(copy.moment, copy.world.ages()))
            {
                self.checkpoints.add(copy, &marked);
            }
        }
        // Only the routine checkpoints are without ages, and only they set the pace of the next.
        if ages == Ages::Off {
            self.worked = Duration::ZERO;
            self.spacing = CHECKPOINT_SPACING.max(started.elapsed() * CHECKPOINT_RATIO);
        }
        Ok(())
    }

    /// If the engine stores no ages, the nearest checkpoint from which the present can be had with
    /// its ages.
    pub(in crate::history) fn replay_start(&self) -> Option<Checkpoint> {
        // The engine counts pastes among its changes, and the log does not have them.
        if !self.pastes.is_empty() {
            return None;
        }
        let ReplayStart { world, generation, changes } = self.universe.replay_start()?;
        Some(Checkpoint {
            moment: Moment { event: self.log.lineage(self.applied).nth(changes)?, generation },
            world,
        })
    }

    /// Works until the goal is reached.
    pub async fn finish(&mut self) -> Result<()> {
        self.finish_with(&Progress::idle(), 0..0).await
    }

    /// The same, as part of a longer run through `generations`, which `progress` follows. If that
    /// is cancelled, the world is abandoned.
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
