//! What a save holds, taken from a timeline.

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
    pub(super) place: HistoryPosition,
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
    /// The last steps, and any more that undo needs to reach the edits that a reset has set aside.
    fn undo_to_save(&self) -> &[HistoryPosition] {
        let HistoryPosition { head, tip, .. } = self.place;
        let mut first = self.undo.len().saturating_sub(UNDO_STEPS);
        if tip != head
            && let Some(before_reset) = self.undo.iter().rposition(|old| old.head == tip)
        {
            first = first.min(before_reset);
        }
        &self.undo[first..]
    }

    /// What to save. `with_shortcut` adds a checkpoint near the present, for saves without its
    /// cells.
    pub fn record(&self, notes: &Notes, view: Option<Viewpoint>, with_shortcut: bool) -> Record {
        let place = HistoryPosition { moment: self.recordable(), ..self.place };
        // HashLife stores no ages, so its present is saved as an earlier world whose replay gives
        // them. Without that world, the nearest checkpoint has to serve.
        let recent = if with_shortcut { None } else { self.replay_start() };
        let cannot_save_present = !self.universe.stores_ages() && recent.is_none();
        let needs_checkpoint = with_shortcut || cannot_save_present;
        let wanted = self
            .snapshots
            .iter()
            .map(|snapshot| snapshot.moment)
            .chain(needs_checkpoint.then_some(place.moment));
        let mut checkpoints: Vec<_> = wanted
            .filter_map(|moment| self.checkpoints.best_for(&self.log, moment).cloned())
            .collect();
        checkpoints.extend(recent.map(Arc::new));
        // Several moments may share a checkpoint, and sorting by address brings the repeats
        // together.
        checkpoints.sort_by_key(Arc::as_ptr);
        checkpoints.dedup_by_key(|copy| Arc::as_ptr(copy));
        checkpoints.sort_by_key(|copy| (copy.moment.event, copy.moment.generation));
        Record {
            undo: self.undo_to_save().to_vec(),
            log: self.log.clone(),
            place,
            snapshots: self.snapshots.clone(),
            checkpoints,
            pastes: self.pastes.clone(),
            notes: notes.clone(),
            view,
            graph: Vec::new(),
        }
    }
}
