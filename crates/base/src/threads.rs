//! The threads that one piece of work may use.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;
use crate::progress::Progress;

/// A number of threads. They are started when they are first needed, and clones share them.
#[derive(Clone)]
pub struct Threads {
    count: usize,
    /// The inner value is `None` if the system would not start them.
    pool: Option<Arc<OnceLock<Option<ThreadPool>>>>,
}

impl Threads {
    /// The caller's own thread and no other.
    pub const ONE: Self = Self { count: 1, pool: None };

    /// The most that may be asked for.
    pub const MOST: usize = 1024;

    pub fn new(count: usize) -> Self {
        if count <= 1 || crate::IN_BROWSER {
            return Self::ONE;
        }
        Self { count: count.min(Self::MOST), pool: Some(Arc::default()) }
    }

    /// One thread for each core.
    pub fn all() -> Self {
        static ALL: LazyLock<Threads> = LazyLock::new(|| {
            Threads::new(std::thread::available_parallelism().map_or(1, usize::from))
        });
        ALL.clone()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    fn pool(&self) -> Option<&ThreadPool> {
        if crate::IN_BROWSER {
            return None;
        }
        let start = || ThreadPoolBuilder::new().num_threads(self.count).build().ok();
        self.pool.as_ref()?.get_or_init(start).as_ref()
    }

    /// Does `work` on one of the threads. Calls of [`Self::for_each`] cost far less from there,
    /// since no thread has to sleep and be woken between them.
    pub fn enter<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match self.pool() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Does `work` on every item, in no order.
    pub fn for_each<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
        self.for_each_with(items, || (), |(), item| work(item));
    }

    /// Does `work` on a few items, each of which can have a thread to itself.
    pub fn each_on_its_own<T: Send, R: Send>(
        &self,
        items: &mut [T],
        work: impl Fn(&mut T) -> R + Send + Sync,
    ) -> Vec<R> {
        match self.pool() {
            Some(pool) => pool.install(|| items.par_iter_mut().with_max_len(1).map(work).collect()),
            None => items.iter_mut().map(work).collect(),
        }
    }

    /// Does long `work` on every item, and gives each result to `take` as it comes. The calling thread
    /// only does that, and reports to `progress`. If anything fails or is cancelled, so is the token
    /// that `work` is given.
    pub fn share_out<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        progress: &Progress,
        work: impl Fn(T, &Progress) -> Result<R> + Sync,
        mut take: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        /// The longest wait for a result, after which a cancel is looked for anyway.
        const LONGEST_WAIT: Duration = Duration::from_millis(50);
        let count = items.len();
        let token = &Progress::default();
        // A browser has no threads to spawn.
        if crate::IN_BROWSER {
            return (1..).zip(items).try_for_each(|(done, item)| {
                take(work(item, token)?)?;
                progress.report(done, count as u64)
            });
        }
        let waiting = Mutex::new(items.into_iter());
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = &work;
        std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            for sender in std::iter::repeat_n(sender, self.count.min(count)) {
                scope.spawn(move || {
                    std::iter::from_fn(next).try_for_each(|item| sender.send(work(item, token)))
                });
            }
            let mut done = 0;
            let mut follow = move || loop {
                match receiver.recv_timeout(LONGEST_WAIT) {
                    Ok(result) => {
                        take(result?)?;
                        done += 1;
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    // The channel closes once every thread has finished.
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
                progress.report(done, count as u64)?;
            };
            let ended = follow();
            // After a failure, this stops the items that are under way. Dropping `follow`, which owns
            // the receiver, keeps the threads from taking more.
            token.cancel();
            drop(follow);
            ended
        })
    }

    /// Lengthens `items` to `len`. Most of that time goes to the system's finding the memory, which
    /// threads can share.
    pub fn grow<T: Default + Send>(&self, items: &mut Vec<T>, len: usize) {
        /// Less memory than this is not worth waking the threads for.
        const FEWEST_BYTES_SHARED: usize = 256 << 10;
        let more = len.saturating_sub(items.len());
        let is_large = more * size_of::<T>() >= FEWEST_BYTES_SHARED;
        let pool = if is_large { self.pool() } else { None };
        match pool {
            Some(pool) => {
                pool.install(|| items.par_extend((0..more).into_par_iter().map(|_| T::default())))
            }
            None => items.resize_with(items.len() + more, T::default),
        }
    }

    /// Does `work` on every item, in no order, with scratch space that a thread reuses from one
    /// item to the next.
    pub fn for_each_with<T: Send, S>(
        &self,
        items: &mut [T],
        new_scratch: impl Fn() -> S + Send + Sync,
        work: impl Fn(&mut S, &mut T) + Send + Sync,
    ) {
        // Small shares keep every thread busy to the end, however the items' costs differ.
        const SHARES_PER_THREAD: usize = 16;
        const SMALLEST_SHARE: usize = 4;
        let share = items.len().div_ceil(SHARES_PER_THREAD * self.count).max(SMALLEST_SHARE);
        let pool = if items.len() > 1 { self.pool() } else { None };
        if let Some(pool) = pool {
            let items = items.par_iter_mut().with_max_len(share);
            return pool.install(|| items.for_each_init(new_scratch, work));
        }
        let mut scratch = new_scratch();
        for item in items {
            work(&mut scratch, item);
        }
    }
}
