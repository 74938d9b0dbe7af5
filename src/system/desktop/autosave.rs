//! Unsaved edits, written in the background so that a crash cannot lose them.
//!
//! Each viewer has a save of its own and holds a lock on a file beside it. The system drops the
//! lock when the process ends, however it ends, so a save whose lock can be taken has been left
//! behind.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_life::Soup;

use crate::control::effect::{Label, Origin, UnsavedWork};

/// A save, and the lock that says whose it is. The lock file holds its label.
pub struct Claim {
    path: PathBuf,
    lock: File,
}

impl Claim {
    /// Locks the save at `path`, which fails if a running viewer owns it. The label is left as it
    /// is.
    fn take(path: PathBuf) -> std::io::Result<Claim> {
        let lock = File::options()
            .create(true)
            .read(true)
            .write(true)
            .truncate(false)
            .open(path.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Claim { path, lock })
    }

    /// The saves in `folder` that no running viewer owns.
    pub fn orphans(folder: &Path) -> Vec<Claim> {
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let saves = files.filter(|path| path.extension().is_some_and(|ending| ending == "ember"));
        saves.filter_map(|path| Self::take(path).ok()).collect()
    }

    pub fn origin(&self) -> Origin {
        Origin::Named(self.path.clone())
    }

    /// Work whose label is lost is still offered back.
    pub fn label(&self) -> Label {
        let mut lock = &self.lock;
        let mut json = String::new();
        let read = lock.rewind().and_then(|()| lock.read_to_string(&mut json));
        read.ok().and_then(|_| serde_json::from_str(&json).ok()).unwrap_or_default()
    }

    fn set_label(&mut self, label: Label) -> std::io::Result<()> {
        let path = label.path.and_then(|path| std::path::absolute(path).ok());
        let json = serde_json::to_vec(&Label { path, ..label })?;
        self.lock.rewind()?;
        self.lock.write_all(&json)?;
        self.lock.set_len(json.len() as u64)
    }

    pub fn age(&self) -> Duration {
        let modified = fs::metadata(&self.path).and_then(|file| file.modified());
        modified
            .ok()
            .and_then(|time| SystemTime::now().duration_since(time).ok())
            .unwrap_or_default()
    }

    pub fn discard(self) {
        // At worst the same work is offered once more.
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_file(self.path.with_extension("lock"));
    }
}

/// One document's autosave.
pub struct Autosave {
    folder: Option<PathBuf>,
    claim: Option<Claim>,
    writing: Option<JoinHandle<Result<()>>>,
}

impl Autosave {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, claim: None, writing: None }
    }

    /// Carries on with a save that was left behind.
    pub fn adopt(&mut self, claim: Claim) {
        self.clear();
        self.claim = Some(claim);
    }

    fn new_claim(&self) -> Result<Claim> {
        let folder = self.folder.clone().unwrap_or_else(std::env::temp_dir);
        let path =
            folder.join(format!("emberlife-{}-{}.ember", std::process::id(), Soup::fresh_seed()));
        let claim = fs::create_dir_all(&folder).and_then(|()| Claim::take(path));
        claim.map_err(|error| Error::write(folder.display(), error))
    }

    /// Labels the save, and returns where it goes.
    fn path(&mut self, label: Label) -> Result<PathBuf> {
        let claim = self.claim.take().map_or_else(|| self.new_claim(), Ok)?;
        let claim = self.claim.insert(claim);
        // The work matters more than its label.
        let _ = claim.set_label(label);
        Ok(claim.path.clone())
    }

    fn finish_writing(&mut self) -> Result<()> {
        self.writing
            .take()
            .map_or(Ok(()), |thread| thread.join().unwrap_or(Err(Error::Interrupted)))
    }

    /// Starts a write. [`Self::outcome`] tells how it went.
    pub fn write(&mut self, UnsavedWork { label, record }: UnsavedWork) {
        let path = self.path(label);
        self.writing = Some(std::thread::spawn(move || record.save(&path?, None).block()));
    }

    /// How the write went, once it has ended.
    pub fn outcome(&mut self) -> Option<Result<()>> {
        self.writing.as_ref()?.is_finished().then(|| self.finish_writing())
    }

    /// Writes at once, and returns where.
    pub fn rescue(&mut self, work: UnsavedWork) -> Result<PathBuf> {
        let _superseded = self.finish_writing();
        self.write(work);
        self.finish_writing()?;
        Ok(self.claim.as_ref().map(|claim| claim.path.clone()).unwrap_or_default())
    }

    /// Forgets the work, which has been saved or given up.
    pub fn clear(&mut self) {
        let _unwanted = self.finish_writing();
        if let Some(claim) = self.claim.take() {
            claim.discard();
        }
    }
}
