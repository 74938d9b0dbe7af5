//! Carries out a leap on one thread or on all of them, and collects the nodes that it leaves
//! behind.
//!
//! A *leap* advances the root by a power of two of generations. It may *pause* for time or memory
//! and be taken up again. The nodes that it was then working on are *in hand*, and a collection
//! keeps them with their results.

use std::sync::atomic::{AtomicBool, Ordering};

use emberlife_base::threads::Threads;
use emberlife_life::tree::{Company, Forest, NodeId, Root};
use web_time::Instant;

use super::kernel::Kernel;
use super::memo::{Leap, Memo};
use super::scouting::{Scouting, UseStreams};
use super::streams::StreamOrder;
use super::worker::{Order, Pause, Worker};

/// A leap gets every thread once it has worked out this many results, which takes a few
/// milliseconds. On a smaller one, threads would mostly repeat each other's work.
const LARGE_LEAP: u64 = 4096;

/// The least room that is worth sharing with a thread.
const BYTES_FOR_A_THREAD: u64 = 16 << 10;

/// The most nodes in a batch. More would not overlap their reads any better, and threads would find
/// fewer batches to share.
const LARGEST_BATCH: u64 = 64;
/// A batch has one node for so many bytes of a thread's room, since a collection must keep whatever
/// each thread has in hand.
const BYTES_FOR_A_NODE_IN_A_BATCH: u64 = 256 << 10;

/// Which results outlive a collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Results {
    /// Those of every node that is kept.
    Keep,
    /// Only those that take no room of their own, or that an unfinished leap still needs.
    Shed,
}

/// When a leap pauses.
#[derive(Clone, Copy)]
pub struct Limits {
    pub deadline: Instant,
    pub bytes: u64,
}

pub struct Leaper {
    pub forest: Forest<Memo>,
    threads: Threads,
    /// The first works alone on small leaps. The others are made for the first large one.
    workers: Vec<Worker>,
    /// The results that have been worked out for the leap under way.
    effort: u64,
    pub scouting: Scouting,
}

impl Leaper {
    pub fn new(
        forest: Forest<Memo>,
        kernel: Kernel,
        threads: Threads,
        streams: UseStreams,
    ) -> Self {
        Self {
            forest,
            threads,
            workers: vec![Worker::new(kernel, 0)],
            effort: 0,
            scouting: Scouting::new(streams),
        }
    }

    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    /// Whether its long leaps are made by StreamLife just now.
    pub fn separates_streams(&self) -> bool {
        self.scouting.is_separating() && self.workers[0].kernel.can_find_motion()
    }

    /// Changes the rule, and forgets the results that were found under the old one.
    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.workers = vec![Worker::new(kernel, 0)];
        self.forest.forget_all();
        self.scouting = Scouting::new(self.scouting.choice());
    }

    /// The world after the leap, or `None` if a limit came first.
    pub fn leap(&mut self, root: Root, leap: Leap, limits: Limits) -> Option<Root> {
        // A result is only the middle half of its root, and goes 2^(level - 2) generations at most.
        // So the root is padded until that middle has room for cells that spread at the speed of
        // light.
        let root = self.forest.narrowed(root);
        let root = self.forest.widened(root, root.level.max(leap.power + 1) + 2);
        loop {
            // A leap starts on one thread. The loop comes round again when the leap has proved
            // large, or when the room that was reserved for new nodes has run out.
            let is_large = self.effort >= LARGE_LEAP;
            let spare_bytes = limits.bytes.saturating_sub(self.forest.bytes());
            // Each thread claims room of its own, so a nearly full forest is left to one thread.
            let has_room = spare_bytes / BYTES_FOR_A_THREAD >= self.threads.count() as u64;
            let threads = if is_large && has_room { self.threads.clone() } else { Threads::ONE };
            let streams = match self.workers[0].kernel.can_find_motion() {
                true => self.scouting.order(leap, &mut self.forest),
                false => StreamOrder::Ignore,
            };
            self.forest.reserve(limits.bytes, &threads);
            let most_effort = if is_large { u64::MAX } else { LARGE_LEAP - self.effort };
            match self.work(root, leap, limits, most_effort, streams, &threads) {
                Ok(id) => {
                    self.forget_progress();
                    return Some(self.forest.narrowed(Root { id, level: root.level - 1, ..root }));
                }
                Err(Pause::AtLimit) => return None,
                Err(_) if self.forest.bytes() > limits.bytes => return None,
                Err(Pause::ForMoreRoomOrThreads) => {}
            }
        }
    }

    /// Has each thread work on the root's result, until one has it or all have paused. A thread
    /// pauses at the `limits`, or once it has worked out `most_effort` results.
    fn work(
        &mut self,
        root: Root,
        leap: Leap,
        limits: Limits,
        most_effort: u64,
        streams: StreamOrder,
        threads: &Threads,
    ) -> Result<NodeId, Pause> {
        let count = threads.count();
        while self.workers.len() < count {
            let kernel = self.workers[0].kernel.twin(count);
            self.workers.push(Worker::new(kernel, self.workers.len()));
        }
        for worker in &mut self.workers {
            worker.in_hand.clear();
        }
        let batch = limits.bytes / BYTES_FOR_A_NODE_IN_A_BATCH / count as u64;
        let order = Order {
            forest: &self.forest,
            company: if count > 1 { Company::Shared } else { Company::Alone },
            leap,
            deadline: limits.deadline,
            most_bytes: limits.bytes,
            most_effort,
            batch: batch.clamp(1, LARGEST_BATCH) as usize,
            streams,
            is_over: AtomicBool::new(false),
        };
        let outcomes = threads.each_on_its_own(&mut self.workers[..count], |worker| {
            let outcome = worker.work(&order, root);
            order.is_over.store(true, Ordering::Relaxed);
            outcome
        });
        for worker in &mut self.workers[..count] {
            self.effort += worker.effort;
            self.scouting.learn(streams, &mut worker.streams, worker.effort);
        }
        // The least outcome is the one that matters most: `Ok` sorts before any pause, and
        // `AtLimit` before the lack of room.
        outcomes.into_iter().min().expect("there is at least one thread")
    }

    /// Ends the leap under way, whether it is finished or given up.
    pub fn forget_progress(&mut self) {
        self.effort = 0;
        for worker in &mut self.workers {
            worker.in_hand.clear();
        }
    }

    /// Frees whatever `roots` and the paused leap do not need.
    pub fn collect<'a>(
        &'a mut self,
        roots: impl Iterator<Item = &'a mut NodeId>,
        results: Results,
    ) {
        let mut in_hand = Vec::new();
        for worker in &mut self.workers {
            // A collection renumbers the nodes, so the numbers that a worker has claimed are void.
            worker.claims = Default::default();
            worker.streams.lanes = Default::default();
            in_hand.extend(&mut worker.in_hand);
        }
        // The results of those nodes are the leap's progress, so they are kept even in a shedding.
        let nodes_in_hand = in_hand.iter().filter(|id| !id.is_leaf());
        let mut in_hand_results =
            Vec::from_iter(nodes_in_hand.map(|id| self.forest.memo(**id).read().result()));
        // Borrowing each root afresh shortens its lifetime to that of the local list.
        let roots = roots.chain(in_hand).map(|root| &mut *root).chain(&mut in_hand_results);
        let result_to_keep = |memo: &Memo| match results {
            Results::Keep => memo.read().result(),
            Results::Shed => NodeId::EMPTY,
        };
        self.forest.collect(
            roots,
            result_to_keep,
            |memo, moved| memo.with_result(moved(memo.read().result())),
            &self.threads,
        );
    }
}
