//! A timeline that is lent to one task at a time, and what can be read of it meanwhile.

use std::ops::RangeInclusive;
use std::time::Duration;

use emberlife_base::executor::Task;
use emberlife_engine::{EngineKind, Runtime};
use emberlife_life::{Rect, RuleSpec};

use crate::history::{EventId, Snapshot, Timeline};
use crate::script::Move;

/// The timeline and its universe as they were when last at home.
pub struct Status {
    pub generation: u64,
    pub population: u128,
    /// How many generations ago the population was that.
    pub lag: u64,
    pub spec: RuleSpec,
    pub revision: u64,
    pub is_readable: bool,
    pub has_exact_ages: bool,
    pub engine: EngineKind,
    pub skips_time: bool,
    pub leap_time: Duration,
    pub runtime: Runtime,

    pub goal: u64,
    pub start: u64,
    pub span: RangeInclusive<u64>,
    /// Whether the world has arrived at its goal, so that no jump is under way.
    pub is_settled: bool,
    pub last_edit: EventId,
    /// The last edit that running on would replay, or else the last that has happened.
    pub head: EventId,
    pub has_later_pastes: bool,
    /// The generations at which the world was edited, latest first.
    pub edits: Vec<u64>,
    pub moves: Vec<Move>,
    /// The version of the labels that goes with this position in the history.
    pub labels: usize,
    pub snapshots: Vec<Snapshot>,
    pub can_undo: bool,
    pub can_redo: bool,
    pub checkpoint_bytes: u64,
    pub is_too_large_to_keep: bool,
    pub is_quick_to_go_back: bool,
}

impl Status {
    /// The box round the grid, which is the whole plane if the grid has no edges.
    pub fn grid(&self) -> Rect {
        self.spec.grid.rect()
    }

    fn of(timeline: &Timeline) -> Self {
        let universe = timeline.universe();
        Self {
            generation: universe.generation(),
            population: universe.population(),
            lag: universe.lag(),
            spec: universe.spec().clone(),
            revision: universe.revision(),
            is_readable: universe.is_readable(),
            has_exact_ages: universe.has_exact_ages(),
            engine: universe.engine_kind(),
            skips_time: universe.skips_time(),
            leap_time: universe.leap_time(),
            runtime: universe.runtime().clone(),
            goal: timeline.goal(),
            start: timeline.start(),
            span: timeline.span(),
            is_settled: timeline.is_settled(),
            last_edit: timeline.last_edit(),
            head: timeline.head(),
            has_later_pastes: timeline.has_later_pastes(),
            edits: timeline.edits().collect(),
            moves: timeline.moves(),
            labels: timeline.labels(),
            snapshots: timeline.snapshots().to_vec(),
            can_undo: timeline.can_undo(),
            can_redo: timeline.can_redo(),
            checkpoint_bytes: timeline.checkpoint_bytes(),
            is_too_large_to_keep: timeline.is_too_large_to_keep(),
            is_quick_to_go_back: timeline.is_quick_to_go_back(),
        }
    }
}

/// `T` is what its tasks return.
pub struct TimelineSlot<T> {
    /// `None` while a task or the system has it.
    timeline: Option<Box<Timeline>>,
    task: Option<Task<(Box<Timeline>, T)>>,
    status: Status,
    /// Whether the jump is to be cut short as soon as the timeline is back.
    must_stop: bool,
    /// Whether the jump is a replay after a lost device, which is not cut short.
    pub is_restoring: bool,
}

impl<T: 'static> TimelineSlot<T> {
    pub fn new(timeline: Timeline) -> Self {
        Self {
            status: Status::of(&timeline),
            timeline: Some(Box::new(timeline)),
            task: None,
            must_stop: false,
            is_restoring: false,
        }
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_deref()
    }

    pub fn is_lent(&self) -> bool {
        self.task.is_some()
    }

    pub fn take(&mut self) -> Box<Timeline> {
        self.timeline.take().expect("only an idle document lends its timeline")
    }

    /// Takes the timeline home, makes any stop that was asked for meanwhile, and reads its status
    /// afresh.
    pub fn put_back(&mut self, mut timeline: Box<Timeline>) {
        if std::mem::take(&mut self.must_stop) {
            timeline.stop_soon();
        }
        self.status = Status::of(&timeline);
        if self.status.is_settled {
            self.is_restoring = false;
        }
        self.timeline = Some(timeline);
    }

    /// Does something to the timeline that takes no time.
    pub fn change(&mut self, change: impl FnOnce(&mut Timeline)) {
        let mut timeline = self.take();
        change(&mut timeline);
        self.put_back(timeline);
    }

    pub fn lend(&mut self, work: impl AsyncFnOnce(&mut Timeline) -> T + 'static) {
        let mut timeline = self.take();
        self.task = Some(Task::new(async move {
            let answer = work(&mut timeline).await;
            (timeline, answer)
        }));
    }

    /// The task's answer, once it has one.
    pub fn poll(&mut self) -> Option<T> {
        // It is taken out first, so that a task which has panicked is never polled again.
        let mut task = self.task.take()?;
        let Some((timeline, answer)) = task.poll() else {
            self.task = Some(task);
            return None;
        };
        self.put_back(timeline);
        Some(answer)
    }

    /// Gives up the goal for the nearest generation at which cells and ages are exact.
    pub fn stop_soon(&mut self) {
        self.must_stop = !self.is_restoring;
        // `put_back` does the stopping, now or when the timeline returns.
        if let Some(timeline) = self.timeline.take() {
            self.put_back(timeline);
        }
    }
}
