//! A world together with its history: edit it, run it, and return to any moment.
//!
//! A *moment* is a generation together with the last edit before it. A *line* is an edit and all
//! those that led to it; editing the past starts a new one. The *goal* is the moment that the world
//! is at or on its way to. To *set out* is only to choose the goal, and `Timeline::work` then gets
//! there. A *patch* holds the tiles that an edit replaced.
//!
//! The *head* is the last edit of the line that is followed. The *tip* is the last edit that was
//! made, which differs once a reset has set that edit aside.

mod earlier;
mod future;
mod replay;
mod script;

use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_engine::{Ages, Budget, Change, EngineChoice, Patch, Runtime, Universe};
use emberlife_life::{Pattern, RuleSpec, Viewpoint};
use web_time::Instant;

use super::checkpoints::Checkpoints;
use super::log::{EventId, Log, Moment};
use crate::script::{PasteQueue, Pastes};

/// The least work between checkpoints, and so about the longest that a small world takes to step
/// back.
const CHECKPOINT_SPACING: Duration = Duration::from_millis(40);

/// The longest replay that still counts as quick.
const QUICK_REPLAY: Duration = Duration::from_secs(1);

/// Tiles kept for quick undo: about 12 MiB. Older edits are undone by replaying.
const PATCHED_TILES: usize = 1024;

/// How a world begins.
#[derive(Clone, Debug, Default)]
pub struct Start {
    pub spec: RuleSpec,
    pub generation: u64,
    pub changes: Vec<Change>,
}

impl From<Pattern> for Start {
    fn from(pattern: Pattern) -> Self {
        Self {
            spec: pattern.spec,
            generation: pattern.generation,
            changes: vec![Change::stamp(pattern.cells)],
        }
    }
}

/// A moment that the user has named.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub name: String,
    pub moment: Moment,
    pub population: u128,
    /// Where the camera was, if that was to be kept.
    pub view: Option<Viewpoint>,
}

/// A position in the history, which undo and redo return to.
#[derive(Clone, Copy, Debug)]
pub(super) struct HistoryPosition {
    /// The last event of the line being followed. Running on replays that line's later edits.
    pub head: EventId,
    /// The last edit made. It differs from `head` once a reset has set that edit aside.
    pub tip: EventId,
    pub moment: Moment,
    /// The latest generation reached on that line.
    pub furthest: u64,
    /// The generation that a reset returns to.
    pub start: u64,
    /// Which version of the labels goes with it. The viewer keeps those, and no save has this number.
    pub labels: usize,
}

/// What becomes of the edits after a moment, when the world goes back to it along its own line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LaterEdits {
    /// Running on replays them.
    Keep,
    /// The line ends at that moment, and only undo brings them back.
    SetAside,
}

pub struct Timeline {
    pub(super) universe: Universe,
    pub(super) log: Log,
    pub(super) checkpoints: Checkpoints,
    pub(super) snapshots: Vec<Snapshot>,
    /// Where the world is, or is on its way to.
    pub(super) position: HistoryPosition,
    /// A script's pastes. They are not in the log: each is made whenever its generation arrives,
    /// before that generation's edits, and at the start just after the opening pattern.
    pub(super) pastes: Pastes,
    /// Those of them that the universe has not had yet.
    paste_queue: PasteQueue,
    /// The last event that the universe has seen.
    applied: EventId,
    /// The events still to replay on the way, last first.
    to_replay: Vec<EventId>,
    /// What the latest edits replaced, so that undoing them costs only their own size.
    patches: Vec<(EventId, Patch)>,
    pub(super) undo: Vec<HistoryPosition>,
    redo: Vec<HistoryPosition>,
    /// Work since the last checkpoint, and how much there should be before the next.
    worked: Duration,
    spacing: Duration,
}

impl Timeline {
    pub const DEFAULT_BUDGET: u64 = emberlife_life::DEFAULT_BUDGET / 8;

    /// The budget for a world that only goes forwards.
    pub const NO_CHECKPOINTS: u64 = 0;

    pub const TOO_LARGE: &str =
        "This world is too large to keep checkpoints of, so going back replays it from the start.";

    /// `budget` is the bytes that checkpoints may take.
    pub async fn new(runtime: &Runtime, start: Start, budget: u64) -> Result<Self> {
        let mut timeline = Self::empty(runtime, &start.spec, start.generation, budget)?;
        for change in start.changes {
            timeline.extend_edit(change).await?;
        }
        Ok(timeline)
    }

    pub fn empty(runtime: &Runtime, spec: &RuleSpec, generation: u64, budget: u64) -> Result<Self> {
        let log = Log::new(spec, generation);
        Ok(Self::resume(
            Universe::empty(runtime, spec, generation)?,
            log.origin().event,
            log,
            budget,
        ))
    }

    /// A timeline whose universe has just seen `event`.
    pub(super) fn resume(universe: Universe, event: EventId, log: Log, budget: u64) -> Self {
        let generation = universe.generation();
        let start = log.origin().generation;
        Self {
            universe,
            log,
            checkpoints: Checkpoints::new(budget),
            snapshots: Vec::new(),
            position: HistoryPosition {
                head: event,
                tip: event,
                moment: Moment { event, generation },
                furthest: generation,
                start,
                labels: 0,
            },
            pastes: Pastes::default(),
            paste_queue: PasteQueue::default(),
            applied: event,
            to_replay: Vec::new(),
            patches: Vec::new(),
            undo: Vec::new(),
            redo: Vec::new(),
            worked: Duration::ZERO,
            spacing: CHECKPOINT_SPACING,
        }
    }

    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// The generation that the world is at or on its way to.
    pub fn goal(&self) -> u64 {
        self.position.moment.generation
    }

    /// The first generation, and the latest one reached.
    pub fn span(&self) -> std::ops::RangeInclusive<u64> {
        self.log.origin().generation..=self.position.furthest
    }

    /// The generation that a reset returns to.
    pub fn start(&self) -> u64 {
        self.position.start
    }

    /// Identifies the edits made so far.
    pub fn last_edit(&self) -> EventId {
        self.position.tip
    }

    /// The last edit that has happened at the goal.
    pub fn line(&self) -> EventId {
        self.position.moment.event
    }

    /// The last edit that running on would replay, or else the last that has happened.
    pub fn head(&self) -> EventId {
        self.position.head
    }

    /// The first generation at which the way to the goal differs from an earlier [`Self::line`].
    pub fn parting_from(&self, line: EventId) -> Option<u64> {
        self.log.parting(line, self.line())
    }

    /// Whether the present cells show the edits since `kept` (or all of them) just as they were
    /// made: none is earlier, later or set aside.
    pub fn shows_edits_since(&self, kept: Option<EventId>) -> bool {
        let first = self.parting_from(kept.unwrap_or(self.log.origin().event));
        self.applied == self.position.tip && first.is_none_or(|first| first >= self.goal())
    }

    /// The generations at which the world was edited, latest first.
    pub fn edits(&self) -> impl Iterator<Item = u64> {
        self.log.lineage(self.position.head).map(|id| self.log.get(id).generation)
    }

    pub fn snapshots(&self) -> &[Snapshot] {
        &self.snapshots
    }

    pub fn checkpoint_bytes(&self) -> u64 {
        self.checkpoints.bytes()
    }

    /// Whether going back means replaying from the start, because no checkpoint would fit.
    pub fn is_too_large_to_keep(&self) -> bool {
        !self.checkpoints.can_hold(&self.universe, Ages::Off)
    }

    /// Whether going back a little takes only a moment.
    pub fn is_quick_to_go_back(&self) -> bool {
        self.spacing <= QUICK_REPLAY && !self.is_too_large_to_keep()
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Whether the world has arrived. Everything that changes it or its goal needs this.
    pub fn is_settled(&self) -> bool {
        self.now() == self.position.moment && self.universe.is_settled()
    }

    /// The moment that the universe is at.
    pub fn now(&self) -> Moment {
        Moment { event: self.applied, generation: self.universe.generation() }
    }

    /// Makes a change, as a step of its own for undo.
    pub async fn edit(&mut self, change: Change) -> Result<()> {
        let before = self.position;
        self.extend_edit(change).await?;
        self.undo.push(before);
        Ok(())
    }

    /// Makes several changes as one step. If one is refused, it sets out for the world before them.
    pub async fn edit_together(&mut self, changes: Vec<Change>) -> Result<()> {
        let before = self.position;
        for change in changes {
            if let Err(error) = self.extend_edit(change).await {
                self.finish().await?;
                self.set_out_for(before).await?;
                return Err(error);
            }
        }
        self.undo.push(before);
        Ok(())
    }

    /// Makes a change and logs it, without a new step for undo, so that it is undone together with
    /// the last. It starts a new line, which leaves out any later edits of the old one.
    pub async fn extend_edit(&mut self, change: Change) -> Result<()> {
        debug_assert!(self.is_settled());
        let started = Instant::now();
        // A new edit must fit the user's memory budget. Only a replay is allowed more.
        self.universe.hold_to(Budget::Strict);
        let patch = match self.universe.apply(&change).await {
            Ok(patch) => patch,
            Err(error) => {
                self.restore_if_torn(self.position.moment).await?;
                self.set_destination(self.position);
                return Err(error);
            }
        };
        self.worked += started.elapsed();
        let event = self.log.push(self.now(), change);
        self.note_applied(event, patch);
        self.position = HistoryPosition {
            head: self.applied,
            tip: self.applied,
            moment: self.now(),
            furthest: self.universe.generation(),
            start: self.position.start.min(self.universe.generation()),
            labels: self.position.labels,
        };
        self.redo.clear();
        self.finish_pasting().await
    }

    /// If a change has failed half way and left the cells torn, puts the universe back at a
    /// checkpoint on the way to `goal`. Otherwise it does nothing.
    async fn restore_if_torn(&mut self, goal: Moment) -> Result<()> {
        if !self.universe.is_torn() {
            return Ok(());
        }
        let restored = self.restore(&self.universe.runtime().clone(), goal).await;
        // If that fails there is no whole world to fall back on, and only a new device can help.
        restored.map_err(|error| match error {
            Error::DeviceLost(_) => error,
            other => Error::DeviceLost(other.to_string()),
        })
    }

    /// Records that the universe has seen `event`, and keeps the `patch` that would undo it.
    fn note_applied(&mut self, event: EventId, patch: Option<Patch>) {
        self.applied = event;
        let generation = self.universe.generation();
        // A script's pastes begin just after the opening pattern has been laid down.
        if !self.pastes.is_empty() && self.log.opening().is_some_and(|(id, _)| id == event) {
            self.paste_queue = PasteQueue::starting_at(&self.pastes, generation);
        }
        // Patches can undo only an unbroken run of the latest edits in one generation.
        let Some(patch) = patch else {
            self.patches.clear();
            return;
        };
        self.patches.retain(|(id, _)| self.log.get(*id).generation == generation);
        self.patches.push((event, patch));
        let mut tiles: usize = self.patches.iter().map(|(_, patch)| patch.len()).sum();
        while tiles > PATCHED_TILES {
            let (_, oldest) = self.patches.remove(0);
            tiles -= oldest.len();
        }
    }

    /// Undoes the edits made since `goal` quickly, by putting back the tiles that they replaced.
    /// That works only if the world is still in the goal's generation and has a patch for each of
    /// those edits. Otherwise this does nothing, and the caller must restore a checkpoint.
    async fn revert_to(&mut self, goal: Moment) -> Result<()> {
        let first_since_goal = self.patches.iter().position(|(id, _)| {
            let event = self.log.get(*id);
            event.parent == Some(goal.event) && event.generation == goal.generation
        });
        if let Some(first) = first_since_goal
            && goal.generation == self.universe.generation()
            && self.universe.takes_patches()
        {
            self.universe.hold_to(Budget::Replay);
            // The latest edit is undone first, since edits may overlap.
            for (_, patch) in self.patches.split_off(first).into_iter().rev() {
                self.universe.revert(patch).await?;
            }
            self.applied = goal.event;
        }
        Ok(())
    }

    /// Sets out for a generation, forwards or backwards. [`Self::work`] gets there.
    pub async fn seek(&mut self, generation: u64) -> Result<()> {
        let first = *self.span().start();
        if generation < first {
            return Err(Error::invalid(format!(
                "this world's history starts at generation {first}"
            )));
        }
        self.set_out_for(HistoryPosition {
            moment: self.log.moment_at(self.position.head, generation),
            ..self.position
        })
        .await
    }

    /// Returns to the starting pattern. Later edits are set aside, and undo brings them back.
    pub async fn reset(&mut self) -> Result<()> {
        let start = self.log.moment_at(self.position.head, self.position.start);
        self.branch_to(start, LaterEdits::SetAside).await
    }

    /// Makes the present generation the one that a reset returns to. The past stays, and so it is a
    /// step for undo.
    pub async fn make_start(&mut self) -> Result<()> {
        self.begin_step();
        self.position.start = self.goal();
        self.keep_checkpoint(Ages::On).await
    }

    /// Sets out for `moment`. Along the present line this is a plain seek, which undo does not
    /// record. If the moment is on another line, or there are `later_edits` to set aside, the line
    /// that is followed ends at that moment from now on, and the move is a step for undo.
    async fn branch_to(&mut self, moment: Moment, later_edits: LaterEdits) -> Result<()> {
        let before = self.position;
        let is_on_line = self.log.moment_at(before.head, moment.generation) == moment;
        let sets_edits_aside = later_edits == LaterEdits::SetAside && moment.event != before.head;
        if is_on_line && !sets_edits_aside {
            return self.set_out_for(HistoryPosition { moment, ..before }).await;
        }
        self.set_out_for(HistoryPosition {
            head: moment.event,
            tip: before.tip,
            moment,
            furthest: moment.generation,
            start: before.start.min(moment.generation),
            labels: before.labels,
        })
        .await?;
        self.undo.push(before);
        self.redo.clear();
        Ok(())
    }

    /// Returns to just before the last edit. Redo comes back here, so the run since is not lost.
    pub async fn undo(&mut self) -> Result<()> {
        let Some(&to) = self.undo.last() else { return Ok(()) };
        let from = self.position;
        self.set_out_for(to).await?;
        self.undo.pop();
        self.redo.push(from);
        Ok(())
    }

    pub async fn redo(&mut self) -> Result<()> {
        let Some(&to) = self.redo.last() else { return Ok(()) };
        let from = self.position;
        self.set_out_for(to).await?;
        self.redo.pop();
        self.undo.push(from);
        Ok(())
    }

    /// Names the present moment. An older snapshot of that name is replaced.
    pub async fn mark(&mut self, name: &str, view: Option<Viewpoint>) -> Result<()> {
        self.unmark(name);
        self.snapshots.push(Snapshot {
            name: name.into(),
            moment: self.now(),
            population: self.universe.population(),
            view,
        });
        self.keep_checkpoint(Ages::On).await
    }

    pub fn unmark(&mut self, name: &str) {
        self.snapshots.retain(|snapshot| snapshot.name != name);
    }

    pub async fn return_to(&mut self, name: &str) -> Result<()> {
        let Some(snapshot) = self.snapshots.iter().find(|snapshot| snapshot.name == name) else {
            let names: Vec<_> =
                self.snapshots.iter().map(|snapshot| format!("{:?}", snapshot.name)).collect();
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Error::invalid(format!(
                "there is no snapshot {name:?}; this world has {known}"
            )));
        };
        self.branch_to(snapshot.moment, LaterEdits::Keep).await
    }

    /// Goes on with another choice of engine. The cells and the history stay as they are.
    pub async fn choose_engine(&mut self, choice: EngineChoice) -> Result<()> {
        let runtime = Runtime { choice, ..self.universe.runtime().clone() };
        self.universe.change_runtime(&runtime).await
    }

    /// Moves to another device after a lost device, and sets out for the generation last shown.
    pub async fn rebuild(&mut self, runtime: &Runtime) -> Result<()> {
        let shown = self.recordable();
        self.restore(runtime, shown).await?;
        self.set_destination(HistoryPosition { moment: shown, ..self.position });
        Ok(())
    }

    /// The moment to save or recover to. It is the goal, unless the world has never been that far,
    /// in which case it is the furthest that it has reached.
    pub(super) fn recordable(&self) -> Moment {
        self.log.moment_at(self.position.moment.event, self.goal().min(self.position.furthest))
    }
}
