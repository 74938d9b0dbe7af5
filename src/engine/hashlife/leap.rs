//! The recursion that finds results, and the collection of the nodes that it leaves behind.

use web_time::Instant;

use super::kernel::Kernel;
use crate::life::tree::{Forest, LEAF, LEAF_LEVEL, Leaf, NodeId, Root};

/// The level that the kernel works on.
const BASE: u32 = LEAF_LEVEL + 1;

/// Results worked out between looks at the clock and the budget.
const LOOK_EVERY: u32 = 256;

/// A leap of 2^`power` generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leap {
    pub power: u32,
    /// Whether it is the single step that a B0 rule takes from an odd generation.
    pub is_odd: bool,
}

impl Leap {
    /// Tells the results of this leap from those of others. A small node can only leap so far, so
    /// its result serves every longer leap.
    #[inline(always)]
    fn tag(self, level: u32) -> u8 {
        if self.is_odd { u8::MAX } else { self.power.min(level - 2) as u8 + 1 }
    }
}

/// A node's result. A tag of 0 means that there is none.
#[derive(Clone, Copy, Default)]
pub struct Memo {
    result: NodeId,
    tag: u8,
}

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
    kernel: Kernel,
    leap: Leap,
    limits: Limits,
    until_look: u32,
    /// What a paused leap was working on at each level. Taken up again, it finds their results and
    /// is soon back where it was.
    in_hand: Vec<NodeId>,
    /// Scratch space, which is too large to clear for every node.
    result: Leaf,
    middles: [Leaf; 9],
}

impl Leaper {
    pub fn new(forest: Forest<Memo>, kernel: Kernel) -> Self {
        Self {
            kernel,
            forest,
            leap: Leap { power: 0, is_odd: false },
            limits: Limits { deadline: Instant::now(), bytes: 0 },
            until_look: 0,
            in_hand: Vec::new(),
            result: Leaf::default(),
            middles: Default::default(),
        }
    }

    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.kernel = kernel;
        self.forest.forget_all();
    }

    /// The world after the leap, or `None` if a limit came first.
    pub fn leap(&mut self, root: Root, leap: Leap, limits: Limits) -> Option<Root> {
        self.leap = leap;
        self.limits = limits;
        self.until_look = LOOK_EVERY;
        self.in_hand.clear();
        // The result must have room for cells that spread at the speed of light.
        let root = self.forest.narrowed(root);
        let root = self.forest.widened(root, root.level.max(leap.power + 1) + 2);
        let Some([id]) = self.results([root.id], root.level) else {
            self.in_hand.push(root.id);
            return None;
        };
        Some(self.forest.narrowed(Root { id, level: root.level - 1, ..root }))
    }

    /// Gives up the paused leap.
    pub fn abandon(&mut self) {
        self.in_hand.clear();
    }

    /// Frees whatever `roots` and the paused leap do not need.
    pub fn collect<'a>(
        &'a mut self,
        roots: impl Iterator<Item = &'a mut NodeId>,
        results: Results,
    ) {
        let mut in_hand_results: Vec<_> =
            self.in_hand.iter().map(|&id| self.forest.memo(id).result).collect();
        let roots =
            roots.chain(&mut self.in_hand).map(|root| &mut *root).chain(&mut in_hand_results);
        self.forest.collect(
            roots,
            |memo| if results == Results::Keep { memo.result } else { NodeId::EMPTY },
            |memo, moved| {
                moved(memo.result).map_or(Memo::default(), |result| Memo { result, ..memo })
            },
        );
    }

    #[inline(always)]
    fn results<const N: usize>(&mut self, nodes: [NodeId; N], level: u32) -> Option<[NodeId; N]> {
        let tag = self.leap.tag(level);
        let mut results = nodes;
        for i in 0..N {
            let memo = self.forest.memo(nodes[i]);
            results[i] = if memo.tag == tag || nodes[i].is_empty() {
                memo.result
            } else {
                let result = if level == BASE {
                    Some(self.base(nodes[i]))
                } else {
                    self.work_out(nodes[i], level)
                };
                let Some(result) = result else {
                    self.in_hand.extend(nodes);
                    return None;
                };
                self.forest.remember(nodes[i], Memo { result, tag });
                result
            };
        }
        Some(results)
    }

    fn base(&mut self, node: NodeId) -> NodeId {
        let [nw, ne, sw, se] = self.forest.quarters(node);
        let leaves = [
            self.forest.rows(nw),
            self.forest.rows(ne),
            self.forest.rows(sw),
            self.forest.rows(se),
        ];
        self.kernel.advance(
            leaves,
            self.leap.is_odd.into(),
            1 << self.leap.power.min(BASE - 2),
            &mut self.result,
        );
        self.forest.grow_leaf(&self.result)
    }

    fn work_out(&mut self, node: NodeId, level: u32) -> Option<NodeId> {
        if self.until_look == 0 {
            if self.forest.bytes() > self.limits.bytes || Instant::now() >= self.limits.deadline {
                return None;
            }
            self.until_look = LOOK_EVERY;
        }
        let quarters @ [nw, ne, sw, se] = self.forest.quarters(node);
        let [[a, b, c, d], [e, f, g, h], [i, j, k, l], [m, n, o, p]] =
            self.forest.sixteenths(quarters);
        let between = [[b, c, f, g], [e, f, i, j], [f, g, j, k], [g, h, k, l], [j, k, n, o]];
        let (nine, [a, b, c, d, e, f, g, h, i]) = if self.leap.power >= level - 2 {
            let [north, west, middle, east, south] = self.forest.join_all(between);
            let nine = [nw, north, ne, west, middle, east, sw, south, se];
            (nine, self.results(nine, level - 1)?)
        } else {
            // A short leap needs only the second half of the time.
            let [north, west, middle, east, south] = between;
            let nine = [
                [a, b, e, f],
                north,
                [c, d, g, h],
                west,
                middle,
                east,
                [i, j, m, n],
                south,
                [k, l, o, p],
            ];
            if level == BASE + 1 {
                self.until_look -= 1;
                return Some(self.step_briefly(nine));
            }
            ([NodeId::EMPTY; 9], self.middles(nine))
        };
        let four = self.forest.join_all([[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]]);
        let Some(quarters) = self.results(four, level - 1) else {
            self.in_hand.extend(nine);
            return None;
        };
        self.until_look = self.until_look.saturating_sub(1);
        Some(self.forest.join(quarters))
    }

    /// The result of 64 x 64 cells after a short leap, from its nine squares of leaves. Looking up
    /// the squares in between would take longer than the kernel does.
    #[inline(never)]
    fn step_briefly(&mut self, squares: [[NodeId; 4]; 9]) -> NodeId {
        let planes = self.forest.planes();
        for (middle, leaves) in self.middles.iter_mut().zip(squares) {
            for (plane, rows) in middle[..planes].iter_mut().enumerate() {
                *rows = self.forest.rows_between(leaves, plane, LEAF / 2, LEAF / 2);
            }
        }
        let quarters = [0, 1, 3, 4].map(|first| {
            let leaves = [0, 1, 3, 4].map(|offset| &self.middles[first + offset][..planes]);
            if leaves.iter().all(|leaf| leaf.iter().all(|rows| *rows == [0; LEAF])) {
                return NodeId::EMPTY;
            }
            self.kernel.advance(
                leaves,
                self.leap.is_odd.into(),
                1 << self.leap.power,
                &mut self.result,
            );
            self.forest.grow_leaf(&self.result)
        });
        self.forest.join(quarters)
    }

    /// The middles of squares that are each given by their quarters.
    #[inline(never)]
    fn middles(&mut self, squares: [[NodeId; 4]; 9]) -> [NodeId; 9] {
        let inner = squares.map(|quarters| {
            std::array::from_fn(|index| self.forest.quarters(quarters[index])[3 - index])
        });
        self.forest.join_all(inner)
    }
}
