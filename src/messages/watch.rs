//! How far a long piece of work has come, and the user's way of stopping it.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::error::{Error, Result};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    /// Nobody is watching.
    #[default]
    Idle,
    Running,
    AskedToStop,
    /// The work has been told. Whatever it does next is tidying up, and is left to finish.
    Stopped,
}

#[derive(Default)]
struct State {
    stage: Stage,
    share: f32,
}

/// Clones share it.
#[derive(Clone, Default)]
pub struct Watch(Arc<Mutex<State>>);

impl Watch {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self) {
        *self.state() = State { stage: Stage::Running, share: 0.0 };
    }

    pub fn end(&self) {
        *self.state() = State::default();
    }

    pub fn cancel(&self) {
        let mut state = self.state();
        if state.stage == Stage::Running {
            state.stage = Stage::AskedToStop;
        }
    }

    /// The share that is done of the present part of the work.
    pub fn share(&self) -> f32 {
        self.state().share
    }

    /// Notes progress. It fails once, if the work has been cancelled.
    pub fn reach(&self, done: usize, total: usize) -> Result<()> {
        let mut state = self.state();
        state.share = (done as f32 / total.max(1) as f32).min(1.0);
        if state.stage == Stage::AskedToStop {
            state.stage = Stage::Stopped;
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    /// A cancelled read or write looks like a broken file, so this puts the true cause back.
    pub fn explain(&self, error: Error) -> Error {
        if self.state().stage == Stage::Stopped { Error::Interrupted } else { error }
    }

    /// A file of about `total` bytes that reports its progress, and fails once the work is cancelled.
    pub fn over<T>(&self, file: T, total: u64) -> Watched<T> {
        Watched { file, watch: self.clone(), done: 0, total: total as usize }
    }
}

pub struct Watched<T> {
    file: T,
    watch: Watch,
    done: usize,
    total: usize,
}

impl<T> Watched<T> {
    fn count(&mut self, bytes: usize) -> io::Result<usize> {
        self.done += bytes;
        if self.watch.reach(self.done, self.total).is_err() || self.watch.state().stage == Stage::Stopped {
            return Err(io::Error::other(Error::Interrupted));
        }
        Ok(bytes)
    }
}

impl<T: Read> Read for Watched<T> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.file.read(bytes).and_then(|count| self.count(count))
    }
}

impl<T: Write> Write for Watched<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).and_then(|count| self.count(count))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
