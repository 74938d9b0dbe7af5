//! What the world is called, where it is saved, and whether it has changed since.

use std::path::PathBuf;

use crate::control::View;
use crate::history::{EventId, Record, Timeline};
use crate::life::Notes;

pub struct Document {
    pub notes: Notes,
    /// The file that it was read from or last saved to.
    pub path: Option<PathBuf>,
    /// If that is a pattern file, the one generation that it holds.
    pub(super) holds_only: Option<u64>,
    /// Counts the changes to the list of snapshots.
    pub(super) marks: u64,
    /// The edits and marks that are safe in a file. `None` for recovered work.
    pub(super) saved: Option<(EventId, u64)>,
}

impl Document {
    pub(super) fn untitled(timeline: &Timeline) -> Self {
        Self {
            notes: Notes::default(),
            path: None,
            holds_only: None,
            marks: 0,
            saved: Some((timeline.head(), 0)),
        }
    }

    pub fn name(&self) -> String {
        let file = || Some(self.path.as_ref()?.file_name()?.to_string_lossy().into_owned());
        self.notes.name.clone().or_else(file).unwrap_or("Untitled".into())
    }

    pub(super) fn record(&self, timeline: &Timeline, view: &View, with_shortcut: bool) -> Record {
        timeline.record(&self.notes, Some(view.camera.at), with_shortcut)
    }
}
