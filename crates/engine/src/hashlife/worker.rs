//! The recursion that finds results.
//!
//! Threads are given no tasks. Each starts at the root and runs the whole recursion, but marks the
//! nodes that it is working on. It passes over a node that another has marked, and comes back when
//! the node's siblings are done. If the node is still busy then, it goes in and helps. So no thread
//! ever waits for another, and any one of them could finish the leap alone.
//!
//! A node's *result* is its middle half at the end of a *leap*, which is a power of two of
//! generations. The node's memo holds one result, and a *tag* that tells which leap that is of. A
//! worker *pauses* by returning `None` all the way up, and keeps the results that it has found.

use std::sync::atomic::{AtomicBool, Ordering};

use emberlife_life::tree::{
    Claims, Company, Forest, LEAF, LEAF_LEVEL, Leaf, NodeId, NodeWriter, Root,
};
use web_time::Instant;

use super::kernel::Kernel;
use super::memo::{Leap, Memo, Note};

/// The level that the kernel works on.
const BASE: u32 = LEAF_LEVEL + 1;

/// Nodes below this level are so little work that threads do not mark them.
const LOWEST_MARKED: u32 = BASE + 2;

/// Results worked out between looks at the clock and the budget.
const LOOK_EVERY: u64 = 128;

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
    /// This is set when any worker stops.
    pub is_over: AtomicBool,
}

/// What one thread keeps from leap to leap. It fills whole cache lines, so as to share none.
#[repr(align(128))]
pub struct Worker {
    pub kernel: Kernel,
    pub claims: Claims,
    /// What a paused leap was working on at each level. Taken up again, it finds their results and
    /// is soon back where it was.
    pub in_hand: Vec<NodeId>,
    /// The results that it worked out under its last order.
    pub effort: u64,
    /// Every other worker takes siblings from the last to the first, so that they start far apart.
    goes_backwards: bool,
    /// Scratch space, which is too large to clear for every node.
    squares: [Leaf; 9],
    result: Leaf,
}

/// A worker in the middle of an order.
struct Descent<'a> {
    worker: &'a mut Worker,
    order: &'a Order<'a>,
    forest: &'a Forest<Memo>,
    writer: NodeWriter<'a, Memo>,
    leap: Leap,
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
            goes_backwards: number % 2 == 1,
            squares: Default::default(),
            result: Leaf::default(),
        }
    }

    /// The root's result, or the reason why this worker stopped before it had that.
    pub fn work(&mut self, order: &Order, root: Root) -> Result<NodeId, Pause> {
        let Order { forest, company, leap, .. } = *order;
        self.effort = 0;
        let writer = NodeWriter { forest, company, claims: std::mem::take(&mut self.claims) };
        // This stands as the reason for any pause, unless the descent meets a limit.
        let pause = Pause::ForMoreRoomOrThreads;
        let mut descent =
            Descent { worker: self, order, forest, writer, leap, next_look: LOOK_EVERY, pause };
        let results = descent.results([root.id], root.level);
        let Descent { writer, pause, worker, .. } = descent;
        worker.claims = writer.claims;
        results.map(|[result]| result).ok_or(pause)
    }
}

/// Each of these gives `None` if the worker must pause.
impl Descent<'_> {
    /// The results of sibling `nodes`, or `None` if the worker must pause. The nodes are then
    /// noted, so that a collection keeps what has been done for them.
    #[inline(always)]
    fn results<const N: usize>(&mut self, nodes: [NodeId; N], level: u32) -> Option<[NodeId; N]> {
        let results = if level >= LOWEST_MARKED && self.writer.company == Company::Shared {
            self.results_with_others(nodes, level)
        } else {
            self.results_in_order(nodes, level)
        };
        if results.is_none() {
            self.worker.in_hand.extend(nodes);
        }
        results
    }

    /// The results of `nodes`, each remembered or else worked out, whatever other threads are
    /// doing. It is `None` if the worker must pause.
    #[inline(always)]
    fn results_in_order<const N: usize>(
        &mut self,
        nodes: [NodeId; N],
        level: u32,
    ) -> Option<[NodeId; N]> {
        let tag = self.leap.tag(level);
        // The nodes only fill the array until their results replace them.
        let mut results = nodes;
        for i in 0..N {
            let memo = self.forest.memo(nodes[i]);
            let note = memo.read();
            results[i] = note.result;
            // Empty space stays empty. The empty node's memo has no tag, but its result is the
            // empty node, which is right for every leap.
            if note.tag != tag && !nodes[i].is_empty() {
                results[i] = if level == BASE {
                    self.base(nodes[i])?
                } else {
                    self.work_out(nodes[i], level)?
                };
                memo.write(Note { result: results[i], tag, is_busy: false });
            }
        }
        Some(results)
    }

    /// The results of `nodes`, or `None` if the worker must pause. A node is marked as busy while
    /// it is worked out, and those that other threads have marked are left until last.
    #[inline(always)]
    fn results_with_others<const N: usize>(
        &mut self,
        nodes: [NodeId; N],
        level: u32,
    ) -> Option<[NodeId; N]> {
        let tag = self.leap.tag(level);
        // The nodes only fill the array until their results replace them.
        let mut results = nodes;
        let mut has_passed_over = false;
        for turn in 0..N {
            let i = if self.worker.goes_backwards { N - 1 - turn } else { turn };
            let memo = self.forest.memo(nodes[i]);
            let note = memo.read();
            // A matching tag means that the memo has this leap's result. The empty node's memo has
            // no tag, but its result is the empty node, which is right for every leap.
            if note.tag == tag || nodes[i].is_empty() {
                results[i] = note.result;
            } else if note.is_busy {
                has_passed_over = true;
            } else {
                memo.write(Note { is_busy: true, ..note });
                let Some(result) = self.work_out(nodes[i], level) else {
                    memo.write(Note { is_busy: false, ..memo.read() });
                    return None;
                };
                memo.write(Note { result, tag, is_busy: false });
                results[i] = result;
            }
        }
        if has_passed_over { self.help_with(nodes, level) } else { Some(results) }
    }

    /// Goes back to nodes of which some were busy. It takes the results that have been finished
    /// since, and works out the rest although other threads are on them.
    #[cold]
    fn help_with<const N: usize>(&mut self, nodes: [NodeId; N], level: u32) -> Option<[NodeId; N]> {
        self.results_in_order(nodes, level)
    }

    /// The result of a node of four leaves, from the kernel. It is `None` if the forest has no room
    /// for the new leaf.
    fn base(&mut self, node: NodeId) -> Option<NodeId> {
        let planes = self.forest.planes();
        for (square, leaf) in self.worker.squares.iter_mut().zip(self.forest.quarters(node)) {
            self.forest.copy_leaf(leaf, square);
        }
        let Worker { kernel, squares: [nw, ne, sw, se, ..], result, .. } = self.worker;
        let leaves = [&nw[..planes], &ne[..planes], &sw[..planes], &se[..planes]];
        // A node can go 2^(level - 2) generations at most.
        let generations = 1 << self.leap.power.min(BASE - 2);
        let first = u64::from(self.leap.is_odd);
        kernel.advance(&[leaves], first..first + generations, result);
        self.writer.grow_leaf(result)
    }

    /// Whether there is time and memory left, this worker is within its share of effort, and no
    /// other worker has stopped.
    #[cold]
    fn may_go_on(&mut self) -> bool {
        let Order { deadline, most_bytes, most_effort, is_over, .. } = self.order;
        if self.forest.bytes() > *most_bytes || Instant::now() >= *deadline {
            self.pause = Pause::AtLimit;
            return false;
        }
        self.next_look = self.worker.effort + LOOK_EVERY;
        self.worker.effort < *most_effort && !is_over.load(Ordering::Relaxed)
    }

    /// Works out a node's result, or gives `None` if the worker must pause. The `hashlife` module's
    /// opening comment draws the steps. The node's sixteenths, and the nine squares that they make,
    /// are:
    ///
    /// ```text
    /// a b c d
    /// e f g h      nw    north   ne
    /// i j k l      west  middle  east
    /// m n o p      sw    south   se
    /// ```
    fn work_out(&mut self, node: NodeId, level: u32) -> Option<NodeId> {
        if self.worker.effort >= self.next_look && !self.may_go_on() {
            return None;
        }
        let quarters @ [nw, ne, sw, se] = self.forest.quarters(node);
        let [[a, b, c, d], [e, f, g, h], [i, j, k, l], [m, n, o, p]] =
            self.forest.sixteenths(quarters);
        let between = [[b, c, f, g], [e, f, i, j], [f, g, j, k], [g, h, k, l], [j, k, n, o]];
        // The nine squares become nodes only in a leap that is as long as this level allows.
        let mut nine = [NodeId::EMPTY; 9];
        let is_full_leap = self.leap.power >= level - 2;
        let halfway = if is_full_leap {
            let [north, west, middle, east, south] = self.writer.join_all(between)?;
            nine = [nw, north, ne, west, middle, east, sw, south, se];
            self.results(nine, level - 1)?
        } else {
            // A short leap needs only the second half of the time.
            let [north, west, middle, east, south] = between;
            let [nw, ne, sw, se] = [[a, b, e, f], [c, d, g, h], [i, j, m, n], [k, l, o, p]];
            let squares = [nw, north, ne, west, middle, east, sw, south, se];
            if level == BASE + 1 {
                self.worker.effort += 1;
                return self.step_briefly(squares);
            }
            self.middles(squares)?
        };
        let [nw, north, ne, west, middle, east, sw, south, se] = halfway;
        let four = [
            [nw, north, west, middle],
            [north, ne, middle, east],
            [west, middle, sw, south],
            [middle, east, south, se],
        ];
        let result = self.second_half(four, level);
        if result.is_none() {
            // A collection must keep the first half's results. In a short leap `nine` is still all
            // empty, and keeps nothing.
            self.worker.in_hand.extend(nine);
        }
        result
    }

    /// Takes four squares, each given by its quarters, through the second half of the time, and
    /// joins their results. If the worker must pause it gives `None`, and notes the nodes to keep.
    #[inline(always)]
    fn second_half(&mut self, squares: [[NodeId; 4]; 4], level: u32) -> Option<NodeId> {
        let four = self.writer.join_all(squares)?;
        let quarters = self.results(four, level - 1)?;
        self.worker.effort += 1;
        let result = self.writer.join(quarters);
        if result.is_none() {
            self.worker.in_hand.extend(four);
        }
        result
    }

    /// The result of 64 x 64 cells after a short leap, from its nine squares of leaves, or `None`
    /// if the forest has no room for it. The squares in between are not made into nodes, since
    /// looking them up would take longer than the kernel does.
    #[inline(never)]
    fn step_briefly(&mut self, squares: [[NodeId; 4]; 9]) -> Option<NodeId> {
        let planes = self.forest.planes();
        let Worker { kernel, squares: middles, result, .. } = self.worker;
        for (middle, leaves) in middles.iter_mut().zip(squares) {
            for (plane, rows) in middle[..planes].iter_mut().enumerate() {
                *rows = self.forest.rows_between(leaves, plane, LEAF / 2, LEAF / 2);
            }
        }
        let mut quarters = [NodeId::EMPTY; 4];
        // The middles lie 3 x 3 in reading order. These are the places of the top-left four, and so
        // also of the first middle of each quarter.
        const TWO_BY_TWO: [usize; 4] = [0, 1, 3, 4];
        for (quarter, first) in quarters.iter_mut().zip(TWO_BY_TWO) {
            let leaves = TWO_BY_TWO.map(|offset| &middles[first + offset][..planes]);
            // Four blank leaves need no kernel, since their quarter stays empty.
            if leaves.iter().any(|leaf| leaf.iter().any(|rows| *rows != [0; LEAF])) {
                let first = u64::from(self.leap.is_odd);
        kernel.advance(&[leaves], first..first + (1 << self.leap.power), result);
                *quarter = self.writer.grow_leaf(result)?;
            }
        }
        self.writer.join(quarters)
    }

    /// The middle half of each of nine squares, with no time passing. Each square is given by its
    /// quarters. It is `None` if the forest has no room for the new nodes.
    #[inline(never)]
    fn middles(&mut self, mut squares: [[NodeId; 4]; 9]) -> Option<[NodeId; 9]> {
        for quarters in &mut squares {
            for (index, quarter) in quarters.iter_mut().enumerate() {
                // Of each quarter, the opposite corner is the one that touches the centre.
                *quarter = self.forest.quarters(*quarter)[3 - index];
            }
        }
        self.writer.join_all(squares)
    }
}
