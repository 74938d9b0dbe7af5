//! Unsaved edits, kept in the browser's storage so that a reload or a crash cannot lose them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use emberlife_base::error::Result;
use emberlife_base::executor::{Blocking, Task};

use crate::control::effect::{Label, Origin, UnsavedWork};
use crate::files::open::Upload;
use crate::system::page::{self, Slot};

const NAME: &str = "the autosave";

/// A save that a closed page left behind.
pub struct Claim(Slot);

impl Claim {
    pub fn orphans(_: &Path) -> Vec<Claim> {
        page::orphans().into_iter().map(Self).collect()
    }

    pub fn origin(&self) -> Origin {
        Origin::Upload(Upload { name: NAME.into(), bytes: self.0.bytes().into() })
    }

    pub fn label(&self) -> Label {
        serde_json::from_str(&self.0.label()).unwrap_or_default()
    }

    pub fn age(&self) -> Duration {
        Duration::from_millis(self.0.age() as u64)
    }

    pub fn discard(self) {
        self.0.discard();
    }
}

/// One document's autosave.
pub struct Autosave {
    slot: Option<Slot>,
    writing: Option<Task<Result<()>>>,
    outcome: Option<Result<()>>,
}

impl Autosave {
    pub fn new(_: Option<PathBuf>) -> Self {
        Self { slot: None, writing: None, outcome: None }
    }

    /// Carries on with a save that was left behind.
    pub fn adopt(&mut self, Claim(slot): Claim) {
        self.clear();
        slot.adopt();
        self.slot = Some(slot);
    }

    /// Starts a write. [`Self::outcome`] tells how it went.
    pub fn write(&mut self, UnsavedWork { label, record }: UnsavedWork) {
        let slot = self.slot.get_or_insert_with(Slot::new).clone();
        let writing = self.writing.insert(Task::new(async move {
            let mut bytes = Vec::new();
            // This blocks, since a task that yielded would wait for the next tick, and a hidden
            // page has few of those.
            record.write(&mut bytes, None, NAME).block()?;
            let label = serde_json::to_string(&label).unwrap_or_default();
            slot.write(&label, &bytes).await.map_err(|thrown| page::refusal(NAME, thrown))
        }));
        // The first poll hands the bytes to the storage, even if no tick follows.
        self.outcome = writing.poll();
    }

    /// How the write went, once it has ended.
    pub fn outcome(&mut self) -> Option<Result<()>> {
        let outcome = self.outcome.take().or_else(|| self.writing.as_mut()?.poll())?;
        self.writing = None;
        Some(outcome)
    }

    /// Hands the work to the storage, which finishes the write by itself. Returns where it is.
    pub fn rescue(&mut self, work: UnsavedWork) -> Result<PathBuf> {
        self.write(work);
        self.outcome.take().transpose().map(|_| "this browser's storage".into())
    }

    /// Forgets the work, which has been saved or given up.
    pub fn clear(&mut self) {
        self.writing = None;
        self.outcome = None;
        if let Some(slot) = self.slot.take() {
            slot.discard();
        }
    }
}
