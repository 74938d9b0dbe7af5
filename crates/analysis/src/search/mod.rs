//! Runs many soups until they settle, and tallies what they leave.
//!
//! Each thread has a `worker` that takes a block of seeds at a time. An ordinary soup goes the
//! `quick` way, and any other gets the whole judgement of `census`. Both give the same objects. A
//! hard soup holds up only its own thread, since the others' blocks wait for it in a list. The
//! `tally` takes the blocks in the order of their seeds, so the `haul` is the same on any number of
//! threads.
//!
//! A soup's result is *exact* if it has the true lifespan and population, and not only upper
//! bounds.

mod ash;
mod haul;
pub(super) mod quick;
mod request;
mod ships;
mod soups;
mod stored;
mod sum;
mod tally;
#[cfg(test)]
mod tests;
mod worker;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
pub use haul::{Find, Haul, Record, Seeds, Unsettled, seed_name};
pub use request::SearchRequest;
pub use soups::{Mix, Soups};
pub use tally::Tally;
use web_time::Instant;
pub use worker::SoupResult;
use worker::{SoupBatch, Worker};

use super::settling::{check_fitness, check_length};

/// The most soups in a block.
const LARGEST_BLOCK: u64 = 512;
/// Blocks take about this long, so that a slow search shows progress and an interrupt loses little.
const BLOCK_TIME: Duration = Duration::from_millis(20);
/// A block is small enough that each thread can have about so many, and none is left idle.
const LEAST_BLOCKS_A_THREAD: u64 = 4;
/// The finished blocks for each thread that may wait to be received.
const QUEUED_BLOCKS_A_THREAD: usize = 16;
/// The longest wait for a block, after which progress is reported anyway.
const LONGEST_WAIT: Duration = Duration::from_millis(50);
/// A listed cell takes 24 bytes, and each thread holds a few copies of a soup.
const BYTES_A_SOUP_CELL: u64 = 64;

/// Is given each soup's exact fate, in the order of their seeds.
pub type EachSoup<'a> = &'a mut dyn FnMut(&SoupResult) -> Result<()>;

/// How a search ended.
pub struct Searched {
    pub haul: Haul,
    /// Whether it was cancelled first. The haul then has the soups up to some seed.
    pub is_cut_short: bool,
}

/// Runs the soups and gives their haul. `on_tally` sees the totals every so often. A search with
/// `each_soup` is several times slower.
pub fn search(
    runtime: &Runtime,
    soups: &Soups,
    progress: &Progress,
    mut each_soup: Option<EachSoup>,
    mut on_tally: impl FnMut(&mut Tally) -> Result<()>,
) -> Result<Searched> {
    soups.check()?;
    check_fitness(runtime, &soups.overlay)?;
    check_length(&soups.overlay, soups.max)?;
    let mut tally = Tally::new(runtime, soups);
    let ended = share_out(runtime, soups, each_soup.is_some(), |block| {
        if let Some(block) = block {
            if let Some(each_soup) = &mut each_soup {
                block.results.iter().try_for_each(each_soup)?;
            }
            tally.add(block)?;
        }
        on_tally(&mut tally)?;
        progress.report(tally.soups, soups.count)
    });
    match ended {
        Ok(()) | Err(Error::Interrupted) => {
            Ok(Searched { haul: tally.haul()?, is_cut_short: ended.is_err() })
        }
        Err(error) => Err(error),
    }
}

/// Works through blocks until there are none, or `send` returns false. `next_seeds` is told the
/// most seeds that are wanted, which is doubled or halved so that a block takes about
/// [`BLOCK_TIME`].
fn work(
    mut worker: Worker,
    progress: &Progress,
    next_seeds: impl Fn(u64) -> Option<Range<u64>>,
    mut send: impl FnMut(Result<SoupBatch>) -> bool,
) {
    let mut wanted = 1;
    while let Some(seeds) = next_seeds(wanted) {
        let started = Instant::now();
        let block = worker.run_block(seeds, progress);
        wanted = if started.elapsed() < BLOCK_TIME { 2 * wanted } else { wanted.div_ceil(2) };
        wanted = wanted.min(LARGEST_BLOCK);
        if !send(block) {
            return;
        }
    }
}

/// Runs the soups in blocks, on as many threads as the memory allows. `take` is given each block in
/// order, and `None` between blocks and while it waits, so that it can report progress or cancel.
fn share_out(
    runtime: &Runtime,
    soups: &Soups,
    is_exact: bool,
    mut take: impl FnMut(Option<SoupBatch>) -> Result<()>,
) -> Result<()> {
    let bytes_a_thread = soups.area().saturating_mul(BYTES_A_SOUP_CELL);
    let threads = (runtime.threads.count() as u64).min(runtime.budget / bytes_a_thread);
    if threads == 0 {
        return Err(Error::over_budget(bytes_a_thread, runtime.budget));
    }
    let end = soups.first_seed + soups.count;
    let handed_out = AtomicU64::new(0);
    let next_seeds = |wanted: u64| {
        let size = wanted.min(soups.count.div_ceil(LEAST_BLOCKS_A_THREAD * threads)).max(1);
        let first = soups.first_seed.saturating_add(handed_out.fetch_add(size, Ordering::Relaxed));
        (first < end).then(|| first..end.min(first.saturating_add(size)))
    };
    // This is cancelled when the search ends.
    let progress = &Progress::default();
    let worker = || Worker::new(runtime, soups, is_exact);
    // A browser has no threads to spawn, so the one worker runs here.
    if emberlife_base::IN_BROWSER {
        let mut ended = Ok(());
        work(worker(), progress, next_seeds, |block| {
            ended = block.and_then(|block| take(Some(block)));
            ended.is_ok()
        });
        return ended;
    }
    std::thread::scope(|scope| {
        let (sender, receiver) = sync_channel(QUEUED_BLOCKS_A_THREAD * threads as usize);
        for _ in 0..threads {
            let sender = sender.clone();
            scope.spawn(move || work(worker(), progress, next_seeds, |it| sender.send(it).is_ok()));
        }
        drop(sender);
        // A block that finishes out of turn waits here, by its first seed, until that seed is due.
        let mut early = BTreeMap::new();
        let mut seed_due = soups.first_seed;
        let mut receive = move || loop {
            match receiver.recv_timeout(LONGEST_WAIT) {
                Ok(block) => {
                    let block: SoupBatch = block?;
                    early.insert(block.results[0].seed, block);
                    take(None)?;
                }
                Err(RecvTimeoutError::Timeout) => take(None)?,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            while let Some(block) = early.remove(&seed_due) {
                seed_due += block.results.len() as u64;
                take(Some(block))?;
            }
        };
        let ended = receive();
        // The scope waits for every worker. Cancelling stops those in a soup, and dropping
        // `receive`, which owns the receiver, frees those that are blocked on a full channel.
        progress.cancel();
        drop(receive);
        ended
    })
}
