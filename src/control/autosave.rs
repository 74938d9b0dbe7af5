//! Unsaved edits, written in the background so that a crash cannot lose them.
//!
//! Each viewer has a save of its own and holds a lock on a file beside it. The system drops the lock
//! when the process ends, however it ends, so a save whose lock can be taken has been left behind.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::device::Blocking;
use crate::history::{EventId, Record};
use crate::life::Soup;
use crate::messages::error::{Error, Result};

/// How soon an edit is written, and how often a run that has only moved on in time.
const AFTER_EDIT: Duration = Duration::from_millis(700);
const AFTER_RUNNING: Duration = Duration::from_secs(20);

/// What the work is called and which file it belongs to. The lock file holds this.
#[derive(Serialize, Deserialize)]
pub struct Label {
    pub name: String,
    pub path: Option<PathBuf>,
}

/// A save, and the lock that says whose it is.
pub struct Claim {
    pub path: PathBuf,
    lock: File,
}

impl Claim {
    fn take(path: PathBuf) -> std::io::Result<Claim> {
        let lock = File::options().create(true).read(true).append(true).open(path.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Claim { path, lock })
    }

    /// The latest save in `folder` that no running viewer owns.
    pub fn orphan(folder: &Path) -> Option<Claim> {
        let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let mut saves: Vec<_> =
            files.filter(|path| path.extension().is_some_and(|extension| extension == "ember")).collect();
        saves.sort_by_cached_key(|path| {
            std::cmp::Reverse(fs::metadata(path).and_then(|file| file.modified()).ok())
        });
        saves.into_iter().find_map(|path| Self::take(path).ok())
    }

    pub fn label(&self) -> Option<Label> {
        let (mut lock, mut json) = (&self.lock, String::new());
        lock.rewind().and_then(|()| lock.read_to_string(&mut json)).ok()?;
        serde_json::from_str(&json).ok()
    }

    pub fn age(&self) -> Duration {
        let modified = fs::metadata(&self.path).and_then(|file| file.modified());
        modified.ok().and_then(|time| SystemTime::now().duration_since(time).ok()).unwrap_or_default()
    }

    pub fn discard(self) {
        // At worst the same work is offered once more.
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_file(self.path.with_extension("lock"));
    }
}

/// Tells one state of the work from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub edits: (EventId, u64),
    pub generation: u64,
}

pub struct Autosave {
    folder: Option<PathBuf>,
    claim: Option<Claim>,
    writing: Option<JoinHandle<Result<()>>>,
    written: Option<Version>,
    /// After a failure, the time before which it is not tried again.
    resting_until: Option<Instant>,
    /// When the next write is due.
    pub due: Option<Instant>,
}

impl Autosave {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, claim: None, writing: None, written: None, resting_until: None, due: None }
    }

    /// Carries on with a save that was left behind.
    pub fn adopt(&mut self, claim: Claim) {
        self.clear();
        self.claim = Some(claim);
    }

    fn path(&mut self, label: &Label) -> Result<PathBuf> {
        if let Some(claim) = &self.claim {
            return Ok(claim.path.clone());
        }
        let folder = self.folder.clone().unwrap_or_else(std::env::temp_dir);
        let path = folder.join(format!("emberlife-{}-{}.ember", std::process::id(), Soup::fresh_seed()));
        let claim = fs::create_dir_all(&folder).and_then(|()| Claim::take(path.clone()));
        let claim = self.claim.insert(claim.map_err(|error| Error::write(folder.display(), error))?);
        // Work without a label is still offered back.
        let _ = claim.lock.write_all(&serde_json::to_vec(label).unwrap_or_default());
        Ok(path)
    }

    fn finish_writing(&mut self) -> Result<()> {
        self.writing.take().map_or(Ok(()), |thread| thread.join().unwrap_or(Err(Error::Interrupted)))
    }

    /// Call regularly while there is unsaved work.
    pub fn keep(
        &mut self,
        now: Instant,
        version: Version,
        work: impl FnOnce() -> (Label, Record),
    ) -> Result<()> {
        if self.writing.as_ref().is_some_and(|thread| !thread.is_finished()) {
            return Ok(());
        }
        if let Err(error) = self.finish_writing() {
            (self.written, self.resting_until) = (None, Some(now + AFTER_RUNNING));
            return Err(error);
        }
        if self.written == Some(version) {
            self.due = None;
            return Ok(());
        }
        let wait = if self.written.is_some_and(|written| written.edits == version.edits) {
            AFTER_RUNNING
        } else {
            AFTER_EDIT
        };
        let due = self.due.map_or(now + wait, |due| due.min(now + wait));
        let due = *self.due.insert(self.resting_until.map_or(due, |until| until.max(due)));
        if now >= due {
            // The next call learns how it went.
            (self.written, self.due) = (Some(version), Some(now + AFTER_EDIT));
            let (label, record) = work();
            let path = self.path(&label);
            self.writing = Some(std::thread::spawn(move || record.save(&path?, None).block()));
        }
        Ok(())
    }

    /// Writes at once, and returns where.
    pub fn rescue(&mut self, (label, record): (Label, Record)) -> Result<PathBuf> {
        let _superseded = self.finish_writing();
        let path = self.path(&label)?;
        record.save(&path, None).block().map(|()| path)
    }

    /// Forgets the work, which has been saved or given up.
    pub fn clear(&mut self) {
        let _unwanted = self.finish_writing();
        self.claim.take().into_iter().for_each(Claim::discard);
        (self.written, self.due) = (None, None);
    }
}
