//! What a save holds, taken from a timeline.

use std::sync::Arc;

use crate::history::checkpoints::Checkpoint;
use crate::history::log::Log;
use crate::history::timeline::{Place, Snapshot, Timeline};
use crate::life::Notes;
use crate::life::Viewpoint;

/// Opening checks each step against the whole history, so their number is limited.
const UNDO_STEPS: usize = 100;

/// All that a save holds besides the present cells. It needs no GPU, so another thread can write
/// it.
#[derive(Clone)]
pub struct Record {
    pub(super) log: Log,
    pub(super) place: Place,
    pub(super) undo: Vec<Place>,
    pub(super) snapshots: Vec<Snapshot>,
    pub(super) checkpoints: Vec<Arc<Checkpoint>>,
    pub(super) notes: Notes,
    pub(super) view: Option<Viewpoint>,
    /// Generations and their populations, in order.
    pub graph: Vec<(u64, u128)>,
}

impl Timeline {
    /// What to save. `with_shortcut` adds a checkpoint near the present, for saves without its
    /// cells.
    pub fn record(&self, notes: &Notes, view: Option<Viewpoint>, with_shortcut: bool) -> Record {
        let place = Place { moment: self.recordable(), ..self.place };
        // A tree has no present cells to save, only those that it is replayed from.
        let recent = if with_shortcut { None } else { self.replay_start() };
        let with_shortcut = with_shortcut || !self.universe.stores_ages() && recent.is_none();
        let wanted = self
            .snapshots
            .iter()
            .map(|snapshot| snapshot.moment)
            .chain(with_shortcut.then_some(place.moment));
        let mut checkpoints: Vec<_> = wanted
            .filter_map(|moment| self.checkpoints.best_for(&self.log, moment).cloned())
            .collect();
        checkpoints.extend(recent.map(Arc::new));
        // Several moments may share a checkpoint, and sorting by address brings the repeats
        // together.
        checkpoints.sort_by_key(Arc::as_ptr);
        checkpoints.dedup_by_key(|copy| Arc::as_ptr(copy));
        checkpoints.sort_by_key(|copy| (copy.moment.event, copy.moment.generation));
        // However long ago a reset set edits aside, undo must still reach them.
        let aside =
            self.undo.iter().rposition(|old| old.head == place.tip && place.tip != place.head);
        let first = self.undo.len().saturating_sub(UNDO_STEPS).min(aside.unwrap_or(usize::MAX));
        Record {
            undo: self.undo[first..].to_vec(),
            log: self.log.clone(),
            place,
            snapshots: self.snapshots.clone(),
            checkpoints,
            notes: notes.clone(),
            view,
            graph: Vec::new(),
        }
    }
}
