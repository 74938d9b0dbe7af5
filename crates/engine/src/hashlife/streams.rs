//! StreamLife, which is HashLife for machines whose streams of ships pass each other.
//!
//! Where two streams fly side by side in opposite directions, every stretch of one meets every stretch
//! of the other. HashLife sees each meeting as a new square. Adam P. Goucher's remedy is to keep the
//! world as two trees: one for the ships that fly *forwards*, which is half of the directions, and one
//! for everything else. A square is then a *pair* of nodes, whose cells together are the world's.
//!
//! - If each node only [moves](super::motion) along one axis, and their lanes are apart, they cannot
//!   touch. Each gets its own result from HashLife, whatever lies beside it.
//! - Any other pair goes through HashLife's usual steps, in both trees at once.
//! - Near the bottom the two are merged and run, and the result goes to the tree that suits it.
//!
//! Which tree holds a cell affects only the speed. A leap starts with every cell in the second tree,
//! and ends by merging the two, so nothing outside a leap knows of them.
//!
//! A pair's result is remembered in a *record*, which is a node of the forest whose quarters are the
//! pair, a leaf and a node. No square has such quarters, as they are of different levels.

use emberlife_life::tree::{Forest, LEAF, Leaf, NodeId, Root};

use super::lanes::Lanes;
use super::memo::{MERGED, Memo};
use super::motion::Motion;
use super::worker::{BASE, Descent, List, between};

/// The leaf and the node that fill a record's last quarters.
#[derive(Clone, Copy)]
pub struct Labels {
    leaf: NodeId,
    node: NodeId,
}

impl Labels {
    pub fn of(forest: &mut Forest<Memo>) -> Self {
        let mut cells = Leaf::default();
        cells[0] = [1; LEAF];
        let leaf = forest.grow_leaf(&cells);
        Self { leaf, node: forest.join([leaf; 4]) }
    }
}

/// What a worker is to do about streams.
#[derive(Clone, Copy)]
pub enum StreamOrder {
    Ignore,
    /// Run HashLife, and after each so many results see whether a node holds streams that pass.
    Scout {
        interval: u64,
    },
    Separate(Labels),
}

/// What one worker has found out about streams.
#[derive(Default)]
pub struct StreamNotes {
    pub lanes: Lanes,
    /// For each node that was scouted, whether it held nothing but streams that pass.
    pub scouted: Vec<bool>,
    /// The pairs with cells in both trees whose nodes were advanced apart.
    pub kept_apart: u64,
    /// The worker's effort when it last scouted.
    scouted_at: u64,
    /// The effort of the orders before the present one.
    pub earlier_effort: u64,
}

/// Smaller nodes are too narrow for two streams, and larger ones are slow to look through.
const SCOUTED_LEVELS: std::ops::RangeInclusive<u32> = BASE + 1..=BASE + 11;

/// Sorting two streams costs about as much as their passing through 2 to this power times their width.
const LEAP_BEYOND_LEVEL: u32 = 5;

/// Up to this level, a pair in which anything reacts is merged. HashLife is three times as quick on it,
/// and the ships that come out are sorted once they are clear of the reaction.
const LARGEST_MERGED: u32 = BASE + 2;

impl Descent<'_> {
    fn labels(&self) -> Labels {
        let StreamOrder::Separate(labels) = self.order.streams else {
            unreachable!("there are pairs only while streams are separated");
        };
        labels
    }

    pub fn result_by_streams(&mut self, root: Root) -> Option<NodeId> {
        let pair = [self.hold([NodeId::EMPTY]), self.hold([root.id])];
        let results = self.results_of_pairs(pair, root.level)?;
        self.merged(results.map(|list| self.worker.in_hand[list.start]))
    }

    /// Takes a sample of HashLife's work, if one is due.
    #[inline(always)]
    pub fn scout(&mut self, node: NodeId, level: u32) -> Option<()> {
        let StreamOrder::Scout { interval } = self.order.streams else { return Some(()) };
        // A viewer's order lasts one frame, which may be less than the interval, so all orders count.
        let effort = self.worker.streams.earlier_effort + self.worker.effort;
        if effort >= self.worker.streams.scouted_at + interval {
            self.worker.streams.scouted_at = effort;
            let is_long_enough = level + LEAP_BEYOND_LEVEL <= self.order.leap.power;
            if !is_long_enough || !SCOUTED_LEVELS.contains(&level) {
                self.worker.streams.scouted.push(false);
                return Some(());
            }
            // A single stream is the same work either way, so it tells nothing.
            let motion = self.motion(node, level)?;
            if !motion.is_uniform() {
                self.worker.streams.scouted.push(motion.has_passing_streams());
            }
        }
        Some(())
    }

    /// The results of pairs. Each list has one tree's nodes.
    pub fn results_of_pairs(&mut self, pairs: [List; 2], level: u32) -> Option<[List; 2]> {
        let count = pairs[0].len();
        let blanks = || std::iter::repeat_n(NodeId::EMPTY, count);
        let results = [self.hold(blanks()), self.hold(blanks())];
        for list in &pairs {
            self.worker.in_hand[list.clone()]
                .iter()
                .for_each(|&node| self.forest.prefetch_node(node));
        }

        // The nodes that can go alone are put on the stack, and `places` has where their results belong.
        let mut alone = results[1].end..results[1].end;
        let mut places = Vec::with_capacity(2 * count);
        let mut tangled = Vec::with_capacity(count);
        for index in 0..count {
            let pair = [0, 1].map(|tree| self.worker.in_hand[pairs[tree].start + index]);
            if pair == [NodeId::EMPTY; 2] {
                continue;
            }
            let Some(parted) = self.parted(pair, level)? else {
                tangled.push((index, pair));
                continue;
            };
            for tree in [0, 1].into_iter().filter(|&tree| !parted[tree].is_empty()) {
                alone.end = self.hold([parted[tree]]).end;
                places.push(results[tree].start + index);
            }
        }
        let found = self.results::<1>(alone, level)?;
        for (place, found) in places.into_iter().zip(found) {
            self.worker.in_hand[place] = self.worker.in_hand[found];
        }

        let records = self.records(tangled.iter().map(|&(_, pair)| pair))?;
        let found = self.results::<2>(records, level)?;
        for ((index, _), found) in tangled.into_iter().zip(found) {
            let pair = self.forest.quarters(self.worker.in_hand[found]);
            for tree in 0..2 {
                self.worker.in_hand[results[tree].start + index] = pair[tree];
            }
        }
        Some(results)
    }

    /// The same cells as a pair whose nodes can be advanced apart. The inner value is `None` if there
    /// is no such pair to be had cheaply.
    fn parted(&mut self, pair: [NodeId; 2], level: u32) -> Option<Option<[NodeId; 2]>> {
        let motions = [self.motion(pair[0], level)?, self.motion(pair[1], level)?];
        let is_small_reaction =
            level <= LARGEST_MERGED && motions.iter().any(|motion| motion.has_disorder());
        let must_merge = level == BASE || is_small_reaction;
        if !pair.contains(&NodeId::EMPTY) {
            let notes = &mut self.worker.streams;
            if let Some(axis) = Motion::common_axis(motions)
                && notes.lanes.are_apart(self.forest, pair, level, axis)
            {
                notes.kept_apart += 1;
                return Some(Some(pair));
            }
            if !must_merge {
                return Some(None);
            }
        }
        let whole = self.merged(pair)?;
        let motion =
            if is_small_reaction { motions[0].and(motions[1]) } else { self.motion(whole, level)? };
        Some(if motion.is_forwards() {
            Some([whole, NodeId::EMPTY])
        } else if motion.is_uniform() || must_merge {
            Some([NodeId::EMPTY, whole])
        } else {
            // It may send out ships that belong in the first tree.
            None
        })
    }

    fn records(&mut self, pairs: impl Iterator<Item = [NodeId; 2]>) -> Option<List> {
        let Labels { leaf, node } = self.labels();
        let quarters = self.hold(pairs.flat_map(|[first, second]| [first, second, leaf, node]));
        self.join_fours(quarters)
    }

    /// The record of the result of each of some records.
    pub fn work_out_pairs(&mut self, records: List, level: u32) -> Option<List> {
        let pairs = Vec::from_iter(
            self.worker.in_hand[records].iter().map(|&record| self.forest.quarters(record)),
        );
        let trees = [0, 1].map(|tree| self.hold(pairs.iter().map(|pair| pair[tree])));
        let [first, second] = self.work_out(trees, level)?;
        let in_hand = &self.worker.in_hand;
        let pairs =
            Vec::from_iter(first.zip(second).map(|(one, other)| [in_hand[one], in_hand[other]]));
        self.records(pairs.into_iter())
    }

    /// The square that has the cells of both nodes.
    fn merged(&mut self, pair: [NodeId; 2]) -> Option<NodeId> {
        let held = self.worker.in_hand.len();
        let whole = self.merged_and_held(pair)?;
        self.worker.in_hand.truncate(held);
        Some(whole)
    }

    /// Does the work of `merged`, and leaves on the stack the record in which that is remembered.
    fn merged_and_held(&mut self, [first, second]: [NodeId; 2]) -> Option<NodeId> {
        // The empty id is the lowest, so `max` picks the square that has cells.
        if first.is_empty() || second.is_empty() {
            return Some(first.max(second));
        }
        if first.is_leaf() {
            let mut cells = self.forest.leaf(first);
            for (row, other) in cells[0].iter_mut().zip(self.forest.plane(second, 0)) {
                *row |= other;
            }
            return self.writer.grow_leaf(&cells);
        }
        // The labels are the other way round, which tells this record from that of a result.
        let Labels { leaf, node } = self.labels();
        let record = self.writer.join([first, second, node, leaf])?;
        let held = self.hold([record]).end;
        let memo = self.forest.memo(record);
        let note = memo.read();
        if note.tag() == MERGED {
            return Some(note.result());
        }
        let mut quarters = self.forest.quarters(first);
        for (quarter, other) in quarters.iter_mut().zip(self.forest.quarters(second)) {
            *quarter = self.merged_and_held([*quarter, other])?;
        }
        let whole = self.writer.join(quarters)?;
        memo.write(note.with_result(whole, MERGED));
        self.worker.in_hand.truncate(held);
        self.spend(1)?;
        Some(whole)
    }

    /// How a node's cells move, which is remembered in its memo.
    #[inline(always)]
    fn motion(&mut self, node: NodeId, level: u32) -> Option<Motion> {
        if node.is_empty() {
            return Some(Motion::ANY);
        }
        self.forest.memo(node).read().motion().or_else(|| self.find_motion(node, level))
    }

    fn find_motion(&mut self, node: NodeId, level: u32) -> Option<Motion> {
        let quarters = self.forest.quarters(node);
        let held = self.worker.in_hand.len();
        let mut motion = Motion::ANY;
        if level == BASE {
            motion = self.worker.kernel.motion(&quarters.map(|leaf| self.forest.plane(leaf, 0)));
        } else {
            // The quarters come first, as the other five squares may then need no looking up.
            let others = between(self.forest.sixteenths(quarters));
            for index in 0..9 {
                let square = if index < 4 {
                    quarters[index]
                } else {
                    self.writer.join(others[index - 4])?
                };
                self.hold([square]);
                motion = motion.and(self.motion(square, level - 1)?);
                if motion.has_disorder() {
                    break;
                }
            }
        }
        let memo = self.forest.memo(node);
        memo.write(memo.read().with_motion(motion));
        self.worker.in_hand.truncate(held);
        self.spend(1)?;
        Some(motion)
    }
}
