//! How far a long piece of work has come, and the user's way of stopping it.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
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
    phase: Phase,
    share: f32,
    /// What [`Progress::report`] counts up to.
    total: u64,
}

/// A token that tells how far a piece of work has come, and cancels it. Clones share it, so one
/// thread can work while another follows.
#[derive(Clone)]
pub struct Progress(Arc<Mutex<State>>);

impl Default for Progress {
    fn default() -> Self {
        Self::started(0)
    }
}

impl Progress {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A token for work that has not begun, which ignores a cancel until it does.
    pub(crate) fn idle() -> Self {
        Self(Arc::default())
    }

    /// The token of a job that is under way and counts up to `total`.
    pub(crate) fn started(total: u64) -> Self {
        Self(Arc::new(Mutex::new(State { phase: Phase::Running, share: 0.0, total })))
    }

    /// Notes how far a job that was [`started`](Self::started) has come. Once it has been
    /// cancelled, every call fails.
    pub(crate) fn report(&self, done: u64) -> Result<()> {
        let total = self.state().total;
        self.report_share(done, total)
    }

    /// As [`Self::report`], for work that knows its own total.
    pub(crate) fn report_share(&self, done: u64, total: u64) -> Result<()> {
        self.reach(done, total)?;
        if self.state().phase == Phase::Stopped { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn begin(&self) {
        *self.state() = State { phase: Phase::Running, ..State::default() };
    }

    pub(crate) fn end(&self) {
        *self.state() = State::default();
    }

    /// Asks the work to stop. It then fails with [`Error::Interrupted`].
    pub fn cancel(&self) {
        let mut state = self.state();
        if state.phase == Phase::Running {
            state.phase = Phase::AskedToStop;
        }
    }

    /// The share that is done of the present part of the work, from 0 to 1.
    pub fn share(&self) -> f32 {
        self.state().share
    }

    /// Notes progress. It fails once, if the work has been cancelled.
    pub(crate) fn reach(&self, done: u64, total: u64) -> Result<()> {
        let mut state = self.state();
        state.share = (done as f32 / total.max(1) as f32).min(1.0);
        if state.phase == Phase::AskedToStop {
            state.phase = Phase::Stopped;
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    /// A cancelled read or write looks like a broken file, so this puts the true cause back.
    pub(crate) fn explain(&self, error: Error) -> Error {
        if self.state().phase == Phase::Stopped { Error::Interrupted } else { error }
    }

    /// A file of about `total` bytes that reports its progress, and fails once the work is
    /// cancelled.
    pub(crate) fn over<T>(&self, file: T, total: u64) -> Tracked<T> {
        Tracked { file, progress: self.clone(), done: 0, total }
    }
}

pub struct Tracked<T> {
    file: T,
    progress: Progress,
    done: u64,
    total: u64,
}

impl<T> Tracked<T> {
    fn count(&mut self, bytes: usize) -> io::Result<usize> {
        self.done += bytes as u64;
        self.progress.report_share(self.done, self.total).map_err(io::Error::other)?;
        Ok(bytes)
    }
}

impl<T: Read> Read for Tracked<T> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.file.read(bytes).and_then(|count| self.count(count))
    }
}

impl<T: Write> Write for Tracked<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).and_then(|count| self.count(count))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
