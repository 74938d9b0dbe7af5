//! What a save holds, taken from a timeline.
//!
//! A *moment* is a generation together with the last edit before it. A *snapshot* is a moment that
//! the user has named, and a *checkpoint* is a copy of a past world.

use std::sync::Arc;

use emberlife_life::Notes;
use emberlife_life::Viewpoint;

use crate::history::checkpoints::Checkpoint;
use crate::history::log::Log;
use crate::history::timeline::{HistoryPosition, Snapshot, Timeline};
use crate::script::Pastes;

/// Opening checks each step against the whole history, so their number is limited.
const UNDO_STEPS: usize = 100;

/// All that a save holds besides the present cells. It needs no GPU, so another thread can write
/// it.
#[derive(Clone)]
pub struct Record {
    pub(super) log: Log,
    pub(super) position: HistoryPosition,
    pub(super) undo: Vec<HistoryPosition>,
    pub(super) snapshots: Vec<Snapshot>,
    pub(super) checkpoints: Vec<Arc<Checkpoint>>,
    pub(super) pastes: Pastes,
    pub(super) notes: Notes,
    pub(super) view: Option<Viewpoint>,
    /// Generations and their populations, in order.
    pub graph: Vec<(u64, u128)>,
}

impl Timeline {
    /// The steps of undo that a save keeps, which are normally the last `UNDO_STEPS`. A reset takes
    /// edits off the line that is followed, and only undo can bring them back. After one, the steps
    /// therefore reach back at least to just before that reset.
    fn undo_to_save(&self) -> &[HistoryPosition] {
        let HistoryPosition { head, tip, .. } = self.position;
        let mut first = self.undo.len().saturating_sub(UNDO_STEPS);
        // `tip` is the last edit that was made, and `head` is the last on the line that is
        // followed.
        let has_edits_set_aside = tip != head;
        if has_edits_set_aside
            && let Some(before_reset) = self.undo.iter().rposition(|old| old.head == tip)
        {
            first = first.min(before_reset);
        }
        &self.undo[first..]
    }

    /// What to save. `with_shortcut` is for a save that will not hold the present cells. It adds
    /// the nearest checkpoint, so that opening the save need not replay from the start.
    pub fn record(&self, notes: &Notes, view: Option<Viewpoint>, with_shortcut: bool) -> Record {
        let position = HistoryPosition { moment: self.recordable(), ..self.position };
        // HashLife stores no ages, so its present cells are not saved. `recent` is its world of a
        // few generations ago, and replaying from that gives the present with its ages. On an
        // engine that stores ages it is `None`.
        let recent = if with_shortcut { None } else { self.replay_start() };
        let cannot_save_present = !self.universe.stores_ages() && recent.is_none();
        let needs_checkpoint = with_shortcut || cannot_save_present;
        let mut moments = Vec::from_iter(self.snapshots.iter().map(|snapshot| snapshot.moment));
        if needs_checkpoint {
            moments.push(position.moment);
        }
        let best_for = |moment| self.checkpoints.best_for(&self.log, moment).cloned();
        let mut checkpoints = Vec::from_iter(moments.into_iter().filter_map(best_for));
        checkpoints.extend(recent.map(Arc::new));
        // Several moments may share a checkpoint, and sorting by address brings the repeats
        // together.
        checkpoints.sort_by_key(Arc::as_ptr);
        checkpoints.dedup_by_key(|copy| Arc::as_ptr(copy));
        checkpoints.sort_by_key(|copy| (copy.moment.event, copy.moment.generation));
        Record {
            undo: self.undo_to_save().to_vec(),
            log: self.log.clone(),
            position,
            snapshots: self.snapshots.clone(),
            checkpoints,
            pastes: self.pastes.clone(),
            notes: notes.clone(),
            view,
            graph: Vec::new(),
        }
    }
}
