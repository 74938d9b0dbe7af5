//! Lets only one search at a time keep its results in a haul file.
//!
//! The haul itself cannot carry the lock, because each save puts a new file in its place. So there
//! is an empty file beside it. The system lets go of that when the search ends, even by a crash.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use emberlife_base::error::{Error, Result};
use same_file::Handle;

pub struct HaulLock {
    path: PathBuf,
    /// The lock lasts for as long as this is open.
    _file: Handle,
}

impl HaulLock {
    /// Refuses at once if another search has the haul.
    pub fn take(haul: &Path) -> Result<Self> {
        // Two names of one haul must lead to one lock.
        let mut path = haul.canonicalize().unwrap_or_else(|_| haul.into());
        path.as_mut_os_string().push(".lock");
        let unwritable = |error| Error::write(haul.display(), error);
        loop {
            let file = File::options().append(true).create(true).open(&path).map_err(unwritable)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::Error(error)) => return Err(unwritable(error)),
                Err(TryLockError::WouldBlock) => {
                    let advice = "another search is using this haul; give this one a file of its \
                        own, and add the two with emberlife merge";
                    return Err(Error::invalid(advice).at(haul.display()));
                }
            }
            // A search that was just ending may have removed the file after it was opened here.
            // A lock on that would keep nobody out, so the loop tries again.
            let file = Handle::from_file(file).map_err(unwritable)?;
            if Handle::from_path(&path).is_ok_and(|present| present == file) {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for HaulLock {
    fn drop(&mut self) {
        // A file that is left behind does no harm.
        if fs::metadata(&self.path).is_ok_and(|file| file.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
