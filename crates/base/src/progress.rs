//! How far a long piece of work has come, and the user's way of stopping it.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;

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
    /// When the watcher was last called, or the work was first checked.
    last_watched: Option<Instant>,
}

/// Is told the share that is done, and says whether to go on.
type Watcher = Arc<dyn Fn(f32) -> bool + Send + Sync>;
const WATCH_INTERVAL: Duration = Duration::from_millis(100);

/// Hears how much is done, in the work's own units.
type Listener = Arc<dyn Fn(u64) + Send + Sync>;

/// A token that tells how far a piece of work has come, and cancels it. Clones share it, so one
/// thread can work while another follows.
#[derive(Clone)]
pub struct Progress {
    state: Arc<Mutex<State>>,
    listener: Option<Listener>,
    watcher: Option<Watcher>,
    deadline: Option<Instant>,
}

impl Default for Progress {
    fn default() -> Self {
        let progress = Self::idle();
        progress.begin();
        progress
    }
}

impl Progress {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A token whose work calls `watcher` about ten times a second, on the thread that asked for
    /// the work. It is told the share that is done, and returns false to cancel.
    pub fn watched(watcher: impl Fn(f32) -> bool + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..Self::default() }
    }

    /// Tells the watcher the share that is done, if `WATCH_INTERVAL` has passed, and cancels the
    /// work if it says to stop. The first call only starts that interval.
    fn call_watcher(&self) {
        let Some(watcher) = &self.watcher else { return };
        let now = Instant::now();
        let mut state = self.state();
        if state.phase != Phase::Running {
            return;
        }
        let last_watched = *state.last_watched.get_or_insert(now);
        if now <= last_watched + WATCH_INTERVAL {
            return;
        }
        state.last_watched = Some(now);
        let share = state.share;
        // The watcher may use this token, so the lock is let go first.
        drop(state);
        let should_go_on = watcher(share);
        if !should_go_on {
            self.cancel();
        }
    }

    /// A token for work that has not begun, which ignores a cancel until it does.
    #[doc(hidden)]
    pub fn idle() -> Self {
        Self { state: Arc::default(), listener: None, watcher: None, deadline: None }
    }

    /// The same token, with a listener for the reports that are made through it.
    #[doc(hidden)]
    pub fn with_listener(&self, listener: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self.clone() }
    }

    /// The same token, through which the work also counts as cancelled after `time`.
    #[doc(hidden)]
    pub fn for_at_most(&self, time: Duration) -> Self {
        Self { deadline: Some(Instant::now() + time), ..self.clone() }
    }

    /// Notes how far the work has come, and then does as [`Self::check`].
    #[doc(hidden)]
    pub fn report(&self, done: u64, total: u64) -> Result<()> {
        self.report_edit(done, total)?;
        self.check()
    }

    /// Fails if the work has been cancelled.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        self.call_watcher();
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Error::Interrupted);
        }
        match self.state().phase {
            Phase::Idle | Phase::Running => Ok(()),
            Phase::AskedToStop | Phase::Stopped => Err(Error::Interrupted),
        }
    }

    #[doc(hidden)]
    pub fn begin(&self) {
        *self.state() = State { phase: Phase::Running, ..State::default() };
    }

    #[doc(hidden)]
    pub fn end(&self) {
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

    /// Notes how far an edit has come. Only the first report after a cancel fails. Later ones
    /// succeed, so that the work of taking back a half-made edit can finish.
    #[doc(hidden)]
    pub fn report_edit(&self, done: u64, total: u64) -> Result<()> {
        if let Some(listener) = &self.listener {
            listener(done);
        }
        let mut state = self.state();
        state.share = (done as f32 / total.max(1) as f32).min(1.0);
        if state.phase == Phase::AskedToStop {
            state.phase = Phase::Stopped;
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    /// A cancelled read or write looks like a broken file, so this puts the true cause back.
    #[doc(hidden)]
    pub fn explain(&self, error: Error) -> Error {
        if self.state().phase == Phase::Stopped { Error::Interrupted } else { error }
    }

    /// A file of about `total` bytes that reports its progress, and fails once the work is
    /// cancelled.
    #[doc(hidden)]
    pub fn over<T>(&self, file: T, total: u64) -> Tracked<T> {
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
        self.progress.report(self.done, self.total).map_err(io::Error::other)?;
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
