//! The recursion that finds results, for a batch of nodes at a time.
//!
//! A large forest does not fit in the processor's caches, and one read from memory takes as long as
//! thirty that are asked for together. So the recursion takes a whole *batch* of nodes through each
//! step, and each step's reads overlap.
//!
//! Threads are given no tasks. Each starts at the root and runs the whole recursion, but marks the
//! nodes that it is working on. It passes over a node that another has marked, and comes back when
//! the rest of its list is done. If the node is still busy then, it goes in and helps. So no thread
//! ever waits for another, and any one of them could finish the leap alone.
//!
//! A node's *result* is its middle half at the end of a *leap*, which is a power of two of
//! generations. The node's memo holds one result, and a *tag* that tells which leap that is of. A
//! worker *pauses* by returning `None` all the way up, and keeps the results that it has found.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use emberlife_life::tree::{
    Claims, Company, Forest, LEAF, LEAF_LEVEL, NodeId, NodeWriter, Root, Rows,
};
use web_time::Instant;

use super::kernel::Kernel;
use super::memo::{Leap, Memo};
use super::streams::{StreamNotes, StreamOrder};

/// The level that the kernel works on.
pub const BASE: u32 = LEAF_LEVEL + 1;

/// Results worked out between looks at the clock and the budget.
const LOOK_EVERY: u64 = 256;

/// The four squares of the second half, each as four of the nine:
///
/// ```text
/// 0 4 1      The corners are the node's own quarters.
/// 5 6 7      The five between them have to be looked up.
/// 2 8 3
/// ```
const FOUR_OF_NINE: [[usize; 4]; 4] = [[0, 4, 5, 6], [4, 1, 6, 7], [5, 6, 2, 8], [6, 7, 8, 3]];

/// Why a worker has stopped short of the result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pause {
    /// The time or the budget has run out.
    AtLimit,
    ForMoreRoomOrThreads,
}

/// What every worker is told.
pub struct Order<'a> {
    pub forest: &'a Forest<Memo>,
    pub company: Company,
    pub leap: Leap,
    pub deadline: Instant,
    pub most_bytes: u64,
    /// The results after which a worker pauses.
    pub most_effort: u64,
    /// The most nodes in a batch.
    pub batch: usize,
    pub streams: StreamOrder,
    /// This is set when any worker stops.
    pub is_over: AtomicBool,
}

/// Some ids that lie together in a worker's [`Worker::in_hand`].
pub type List = Range<usize>;

/// What one thread keeps from leap to leap. It fills whole cache lines, so as to share none.
#[repr(align(128))]
pub struct Worker {
    pub kernel: Kernel,
    pub claims: Claims,
    /// The lists that the recursion is working on, as a stack. A pause leaves them here, so that a
    /// collection keeps their results and the leap is soon back where it was.
    pub in_hand: Vec<NodeId>,
    /// The results that it worked out under its last order.
    pub effort: u64,
    pub streams: StreamNotes,
    /// Every other worker goes through a list from its end, so that they start far apart.
    goes_backwards: bool,
    /// The places in `in_hand` of the nodes whose results are still wanted, as a stack.
    wanted: Vec<usize>,
    /// The quarters of the nodes that are about to be looked up.
    squares: Vec<[NodeId; 4]>,
    /// The planes of the leaves that go into the kernel, and of those that come out.
    leaves: Vec<Rows>,
    middles: Vec<Rows>,
}

/// A worker in the middle of an order. Its methods give `None` if it must pause.
pub struct Descent<'a> {
    pub worker: &'a mut Worker,
    pub order: &'a Order<'a>,
    pub forest: &'a Forest<Memo>,
    pub writer: NodeWriter<'a, Memo>,
    next_look: u64,
    pause: Pause,
}

impl Worker {
    pub fn new(kernel: Kernel, number: usize) -> Self {
        Self {
            kernel,
            claims: Claims::default(),
            in_hand: Vec::new(),
            effort: 0,
            streams: StreamNotes::default(),
            goes_backwards: number % 2 == 1,
            wanted: Vec::new(),
            squares: Vec::new(),
            leaves: Vec::new(),
            middles: Vec::new(),
        }
    }

    /// The root's result, or the reason why this worker stopped before it had that.
    pub fn work(&mut self, order: &Order, root: Root) -> Result<NodeId, Pause> {
        let Order { forest, company, .. } = *order;
        self.effort = 0;
        self.wanted.clear();
        let writer = NodeWriter::new(forest, company, std::mem::take(&mut self.claims));
        // This stands as the reason for any pause, unless the descent meets a limit.
        let pause = Pause::ForMoreRoomOrThreads;
        let mut descent =
            Descent { worker: self, order, forest, writer, next_look: LOOK_EVERY, pause };
        let result = descent.result_of_root(root);
        let Descent { writer, pause, worker, .. } = descent;
        worker.claims = writer.claims;
        result.ok_or(pause)
    }
}

impl Descent<'_> {
    fn result_of_root(&mut self, root: Root) -> Option<NodeId> {
        if let StreamOrder::Separate(_) = self.order.streams {
            return self.result_by_streams(root);
        }
        let list = self.hold([root.id]);
        let results = self.results::<1>(list, root.level)?;
        Some(self.worker.in_hand[results.start])
    }

    /// Puts some ids on the stack.
    #[inline(always)]
    pub fn hold(&mut self, ids: impl IntoIterator<Item = NodeId>) -> List {
        let start = self.worker.in_hand.len();
        self.worker.in_hand.extend(ids);
        start..self.worker.in_hand.len()
    }

    /// The results of `nodes`, each remembered or else worked out. With two `TREES`, the nodes and
    /// their results stand for [pairs](super::streams).
    pub fn results<const TREES: usize>(&mut self, nodes: List, level: u32) -> Option<List> {
        let tag = self.order.leap.tag(level);
        let Worker { in_hand, wanted, goes_backwards, .. } = &mut *self.worker;
        let results = in_hand.len()..in_hand.len() + nodes.len();
        let first_wanted = wanted.len();
        in_hand.extend_from_within(nodes);
        wanted.resize(first_wanted + results.len(), 0);

        // Each node is replaced by its result where that is known. The loop has no branch, which
        // would be hard to foresee and would hold up the reads.
        let mut end = first_wanted;
        for (place, id) in results.clone().zip(&mut in_hand[results.clone()]) {
            let note = self.forest.memo(*id).read();
            // The empty node's memo has no tag, but its result is right for every leap.
            let is_known = (note.tag() == tag) | id.is_empty();
            *id = std::hint::select_unpredictable(is_known, note.result(), *id);
            wanted[end] = place;
            end += usize::from(!is_known);
        }
        wanted.truncate(end);
        if end > first_wanted {
            if *goes_backwards {
                wanted[first_wanted..].reverse();
            }
            // A node is busy if another thread has it, or if it comes twice in a batch.
            let passed_over =
                self.find_wanted::<TREES>(first_wanted..end, level, Busy::PassOver)?;
            if !passed_over.is_empty() {
                self.find_wanted::<TREES>(passed_over, level, Busy::Help)?;
            }
            self.worker.wanted.truncate(first_wanted);
        }
        Some(results)
    }

    /// Replaces the nodes at the places in `wanted[entries]` by their results, a batch at a time.
    /// Returns the entries, which are now at the front, of those that were passed over.
    #[inline(always)]
    fn find_wanted<const TREES: usize>(
        &mut self,
        entries: Range<usize>,
        level: u32,
        busy: Busy,
    ) -> Option<Range<usize>> {
        let tag = self.order.leap.tag(level);
        let mut passed_over = entries.start..entries.start;
        let mut next = entries.start;
        while next < entries.end {
            let Worker { in_hand, wanted, .. } = &mut *self.worker;
            let first_place = wanted.len();
            let mut batch = in_hand.len()..in_hand.len();
            while next < entries.end && batch.len() < self.order.batch {
                let place = wanted[next];
                next += 1;
                let node = in_hand[place];
                let memo = self.forest.memo(node);
                let note = memo.read();
                if note.tag() == tag {
                    in_hand[place] = note.result();
                } else if note.is_busy() && busy == Busy::PassOver {
                    wanted[passed_over.end] = place;
                    passed_over.end += 1;
                } else {
                    memo.write(note.with_busy(true));
                    prefetch_quarters::<TREES>(self.forest, node, level);
                    wanted.push(place);
                    in_hand.push(node);
                    batch.end += 1;
                }
            }
            if !batch.is_empty() {
                self.do_batch::<TREES>(batch, first_place, level)?;
            }
        }
        Some(passed_over)
    }

    /// Works out and remembers the results of a batch, and writes them to the places that `wanted`
    /// has from `first_place` on. The batch and its places are on top of their stacks, and come off.
    fn do_batch<const TREES: usize>(
        &mut self,
        batch: List,
        first_place: usize,
        level: u32,
    ) -> Option<()> {
        let results = if TREES == 2 {
            self.work_out_pairs(batch.clone(), level)
        } else if level == BASE {
            self.base(batch.clone())
        } else {
            self.work_out([batch.clone()], level).map(|[results]| results)
        };
        let Worker { in_hand, wanted, .. } = &mut *self.worker;
        let Some(results) = results else {
            for &node in &in_hand[batch] {
                let memo = self.forest.memo(node);
                memo.write(memo.read().with_busy(false));
            }
            return None;
        };
        let tag = self.order.leap.tag(level);
        for (index, &place) in wanted[first_place..].iter().enumerate() {
            let result = in_hand[results.start + index];
            let memo = self.forest.memo(in_hand[batch.start + index]);
            memo.write(memo.read().with_result(result, tag));
            in_hand[place] = result;
        }
        wanted.truncate(first_place);
        in_hand.truncate(batch.start);
        Some(())
    }

    /// Counts some work, and returns `None` if it is time to pause: if the time or the memory has run
    /// out, this worker has used its share of effort, or another has stopped.
    #[inline(always)]
    pub fn spend(&mut self, effort: usize) -> Option<()> {
        self.worker.effort += effort as u64;
        if self.worker.effort < self.next_look { Some(()) } else { self.look() }
    }

    #[cold]
    fn look(&mut self) -> Option<()> {
        let Order { deadline, most_bytes, most_effort, is_over, .. } = self.order;
        if self.forest.bytes() > *most_bytes || Instant::now() >= *deadline {
            self.pause = Pause::AtLimit;
            return None;
        }
        self.next_look = self.worker.effort + LOOK_EVERY;
        let may_go_on = self.worker.effort < *most_effort && !is_over.load(Ordering::Relaxed);
        if may_go_on { Some(()) } else { None }
    }

    /// Works out the results of a list of nodes in each of some trees. The `hashlife` module's opening
    /// comment draws the steps.
    #[inline(always)]
    pub fn work_out<const TREES: usize>(
        &mut self,
        mut lists: [List; TREES],
        level: u32,
    ) -> Option<[List; TREES]> {
        let count = lists[0].len();
        // Only what is finished counts as effort, so a leap that is taken up again always gets further.
        self.spend(0)?;
        if TREES == 1 {
            self.scout(self.worker.in_hand[lists[0].start], level)?;
        }
        let is_full_leap = self.order.leap.power >= level - 2;
        if is_full_leap {
            for list in &mut lists {
                *list = self.nine_squares(list.clone())?;
            }
            lists = self.results_of_trees(lists, level - 1)?;
        } else if TREES == 1 && level == BASE + 1 {
            lists[0] = self.step_briefly(lists[0].clone())?;
            self.worker.effort += count as u64;
            return Some(lists);
        } else {
            // A short leap needs only the second half of the time.
            for list in &mut lists {
                *list = self.nine_middles(list.clone())?;
            }
        }
        for list in &mut lists {
            *list = self.four_squares(list.clone(), count)?;
        }
        lists = self.results_of_trees(lists, level - 1)?;
        for list in &mut lists {
            *list = self.join_fours(list.clone())?;
        }
        self.worker.effort += count as u64;
        Some(lists)
    }

    #[inline(always)]
    fn results_of_trees<const TREES: usize>(
        &mut self,
        mut lists: [List; TREES],
        level: u32,
    ) -> Option<[List; TREES]> {
        if TREES == 1 {
            lists[0] = self.results::<1>(lists[0].clone(), level)?;
        } else {
            [lists[0], lists[1]] =
                self.results_of_pairs([lists[0].clone(), lists[1].clone()], level)?;
        }
        Some(lists)
    }

    /// Puts on the stack the node for each of `squares`.
    #[inline(always)]
    fn join_squares(&mut self) -> Option<List> {
        let Worker { in_hand, squares, .. } = &mut *self.worker;
        let start = in_hand.len();
        self.writer.join_all(squares, in_hand)?;
        Some(start..in_hand.len())
    }

    /// The node that each four ids of a list make.
    #[inline(always)]
    pub fn join_fours(&mut self, list: List) -> Option<List> {
        let Worker { in_hand, squares, .. } = &mut *self.worker;
        squares.clear();
        squares.extend_from_slice(in_hand[list].as_chunks().0);
        self.join_squares()
    }

    /// The nine overlapping squares of each node. The list has the four corners of every node first,
    /// and then the five other squares of every node.
    #[inline(always)]
    pub fn nine_squares(&mut self, nodes: List) -> Option<List> {
        let Worker { in_hand, squares, .. } = &mut *self.worker;
        let start = in_hand.len();
        squares.clear();
        for place in nodes {
            let quarters = self.forest.quarters(in_hand[place]);
            in_hand.extend_from_slice(&quarters);
            squares.extend_from_slice(&between(self.forest.sixteenths(quarters)));
        }
        Some(start..self.join_squares()?.end)
    }

    /// Lists in `squares` the quarters of each node's nine squares, in the order of `nine_squares`.
    fn list_nine(&mut self, nodes: List) {
        let Worker { in_hand, squares, .. } = &mut *self.worker;
        squares.clear();
        for &node in &in_hand[nodes.clone()] {
            squares.extend(self.forest.quarters(node).map(|quarter| self.forest.quarters(quarter)));
        }
        for &node in &in_hand[nodes] {
            squares.extend(between(self.forest.sixteenths(self.forest.quarters(node))));
        }
    }

    /// The middle half of each of the nine squares of each node, with no time passing.
    #[inline(never)]
    fn nine_middles(&mut self, nodes: List) -> Option<List> {
        self.list_nine(nodes);
        if self.worker.squares.as_flattened().iter().any(|id| id.is_leaf()) {
            self.cut_middles();
            return self.grow_middles();
        }
        for quarters in &mut self.worker.squares {
            for (index, quarter) in quarters.iter_mut().enumerate() {
                // Of each quarter, the opposite corner is the one that touches the centre.
                *quarter = self.forest.quarters(*quarter)[3 - index];
            }
        }
        self.join_squares()
    }

    /// Regroups the nine squares of each of `count` nodes into four.
    #[inline(always)]
    fn four_squares(&mut self, nines: List, count: usize) -> Option<List> {
        let Worker { in_hand, squares, .. } = &mut *self.worker;
        let (corners, others) = in_hand[nines].split_at(4 * count);
        squares.clear();
        for (&[a, b, c, d], &[e, f, g, h, i]) in
            corners.as_chunks().0.iter().zip(others.as_chunks().0)
        {
            let nine = [a, b, c, d, e, f, g, h, i];
            let square = |[nw, ne, sw, se]: [usize; 4]| [nine[nw], nine[ne], nine[sw], nine[se]];
            let [nw, ne, sw, se] = FOUR_OF_NINE;
            squares.extend_from_slice(&[square(nw), square(ne), square(sw), square(se)]);
        }
        self.join_squares()
    }

    /// The results of nodes of four leaves.
    #[inline(never)]
    fn base(&mut self, nodes: List) -> Option<List> {
        let Worker { in_hand, leaves, .. } = &mut *self.worker;
        leaves.clear();
        for &node in &in_hand[nodes] {
            for leaf in self.forest.quarters(node) {
                for rows in self.forest.rows(leaf) {
                    leaves.push(rows);
                }
            }
        }
        self.run_kernel()
    }

    /// The leaf that each four of `leaves` have in their middle after the leap, or after as much of it
    /// as they decide.
    fn run_kernel(&mut self) -> Option<List> {
        let Worker { kernel, leaves, middles, .. } = &mut *self.worker;
        let Leap { power, is_odd } = self.order.leap;
        let first = u64::from(is_odd);
        middles.resize(leaves.len() / 4, [0; LEAF]);
        // A node can go 2^(level - 2) generations at most.
        kernel.advance(leaves, first..first + (1 << power.min(BASE - 2)), middles);
        self.grow_middles()
    }

    /// Puts on the stack the leaf for each of `middles`.
    fn grow_middles(&mut self) -> Option<List> {
        let Worker { in_hand, middles, .. } = &mut *self.worker;
        let start = in_hand.len();
        self.writer.grow_leaves(middles, in_hand)?;
        Some(start..in_hand.len())
    }

    /// Fills `middles` with the middle of each of `squares`, whose quarters are leaves.
    fn cut_middles(&mut self) {
        let Worker { squares, middles, .. } = &mut *self.worker;
        middles.clear();
        for &leaves in &*squares {
            for plane in 0..self.forest.planes() {
                middles.push(self.forest.rows_between(leaves, plane, LEAF / 2, LEAF / 2));
            }
        }
    }

    /// The results of nodes of 64 x 64 cells after a short leap. The squares in between are not made
    /// into nodes, since looking them up would take longer than the kernel does.
    #[inline(never)]
    fn step_briefly(&mut self, nodes: List) -> Option<List> {
        let count = nodes.len();
        let planes = self.forest.planes();
        self.list_nine(nodes);
        self.cut_middles();
        let Worker { leaves, middles, .. } = &mut *self.worker;
        leaves.clear();
        for node in 0..count {
            for &square in FOUR_OF_NINE.as_flattened() {
                let index =
                    if square < 4 { 4 * node + square } else { 4 * count + 5 * node + square - 4 };
                leaves.extend_from_slice(&middles[index * planes..][..planes]);
            }
        }
        let quarters = self.run_kernel()?;
        self.join_fours(quarters)
    }
}

/// Has the processor begin to fetch what working out a node's result will read first.
#[inline(always)]
fn prefetch_quarters<const TREES: usize>(forest: &Forest<Memo>, node: NodeId, level: u32) {
    let quarters = forest.quarters(node);
    // The first two quarters of a pair's record are the pair.
    for &quarter in &quarters[..4 / TREES] {
        if level == BASE { forest.prefetch_leaf(quarter) } else { forest.prefetch_node(quarter) }
    }
}

/// What to do with a node that is marked as busy.
#[derive(Clone, Copy, PartialEq)]
enum Busy {
    PassOver,
    Help,
}

/// The quarters of the five squares that lie between a node's own quarters, from its sixteenths.
#[inline(always)]
pub fn between(sixteenths: [[NodeId; 4]; 4]) -> [[NodeId; 4]; 5] {
    let [[_, b, c, _], [e, f, g, h], [i, j, k, l], [_, n, o, _]] = sixteenths;
    [[b, c, f, g], [e, f, i, j], [f, g, j, k], [g, h, k, l], [j, k, n, o]]
}
