//! Output files that an interrupt can discard, even while the thread that writes them is stuck on a
//! pipe.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use emberlife_base::error::{Error, Result};
use emberlife_formats::AtomicFile;

use crate::cli::interrupt;
use crate::cli::pipes::{self, MayClose};

/// Empty once the file is committed or discarded.
type Slot = Arc<Mutex<Option<AtomicFile>>>;

/// The outputs that have a temporary file. A pipe has none, and is left out: its lock may be held
/// for ever.
static TEMPORARY: Mutex<Vec<Slot>> = Mutex::new(Vec::new());

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn discard(slot: &Slot) {
    *locked(slot) = None;
}

fn discard_all() {
    for slot in locked(&TEMPORARY).iter() {
        discard(slot);
    }
}

/// A file that takes its name on [`commit`](Self::commit). Writing fails once the program is
/// interrupted.
pub struct Sink(Slot);

impl Sink {
    /// Opens an output for `path`. One that goes to a disk is listed in `TEMPORARY`, so that an
    /// interrupt can delete its unfinished file.
    pub fn create(path: &Path) -> Result<Self> {
        interrupt::before_exit(discard_all);
        pipes::expect_output(path);
        let slot = Arc::new(Mutex::new(Some(AtomicFile::create(path)?)));
        if pipes::is_on_disk(path) {
            let mut temporary = locked(&TEMPORARY);
            // A slot that only this list still holds belonged to a sink that has been dropped.
            temporary.retain(|slot| Arc::strong_count(slot) > 1);
            temporary.push(slot.clone());
        }
        Ok(Self(slot))
    }

    pub fn commit(self) -> Result<()> {
        let mut file = locked(&self.0);
        pipes::unless_closed(file.take().ok_or(Error::Interrupted)?.commit())
    }

    fn with_file<T>(&self, act: impl FnOnce(&mut AtomicFile) -> io::Result<T>) -> io::Result<T> {
        match locked(&self.0).as_mut() {
            Some(file) if interrupt::check().is_ok() => act(file),
            _ => Err(io::Error::other(Error::Interrupted)),
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with_file(|file| MayClose(file).write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with_file(|file| MayClose(file).flush())
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        discard(&self.0);
    }
}
