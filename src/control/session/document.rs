//! What the world is called, where it is saved, and whether it has changed since.

use std::path::PathBuf;

use crate::control::View;
use crate::control::autosave::Label;
use crate::history::{EventId, Record, Timeline};
use crate::life::Notes;

/// What the document's file holds, which decides whether Save may replace it without asking.
#[derive(Clone, Copy)]
pub(super) enum Holds {
    Everything,
    Generation(u64),
    /// More or less than the world that was made from it.
    SomethingElse,
}

pub struct Document {
    pub notes: Notes,
    /// The file that it was read from or last saved to.
    pub path: Option<PathBuf>,
    pub(super) holds: Holds,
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
            holds: Holds::SomethingElse,
            marks: 0,
            saved: Some((timeline.last_edit(), 0)),
        }
    }

    pub fn name(&self) -> String {
        let file = || Some(self.path.as_ref()?.file_name()?.to_string_lossy().into_owned());
        self.notes.name.clone().or_else(file).unwrap_or("Untitled".into())
    }

    pub(super) fn record(&self, timeline: &Timeline, view: &View) -> Record {
        timeline.record(&self.notes, Some(view.camera.at), false)
    }

    /// What an autosave keeps.
    pub(super) fn work(&self, timeline: &Timeline, view: &View) -> (Label, Record) {
        let path = self.path.as_ref().and_then(|path| std::path::absolute(path).ok());
        (Label { name: self.name(), path }, timeline.record(&self.notes, Some(view.camera.at), true))
    }
}
