//! Adding squares to a forest from several threads at once.
//!
//! The forest cannot move while it is shared, so room is [reserved](Forest::reserve) beforehand.
//! Each thread claims a few numbers of that room at a time, and stops when there are none left.
//!
//! A square is a *leaf* of 16 x 16 cells, or a *node* with four quarters. Its *number* is its place
//! in the store of its kind, and an index finds that by hash. A search that fails gives a
//! *vacancy*, the slot where the square belongs. A leaf has a *plane* of bits for each binary digit
//! of a state.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use crossbeam_utils::CachePadded;
use emberlife_base::threads::Threads;

use super::forest::{Forest, Node, NodeId, Rows, hash_of_leaf, hash_of_node, is_blank};
use super::index::Company;
use super::words::Words;

/// The most numbers that a thread claims at once.
const CLAIM: usize = 64;
/// The most squares that are looked up together. What they read stays in the first-level cache.
const AT_ONCE: usize = 256;

/// How many numbers have been given out. It has a cache line to itself, since threads write to it.
pub(super) struct Counter(CachePadded<AtomicUsize>);

impl Counter {
    pub fn new(count: usize) -> Self {
        Self(CachePadded::new(count.into()))
    }

    pub fn get(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// Gives out the next number.
    pub fn next(&mut self) -> usize {
        *self.0.get_mut() += 1;
        self.get() - 1
    }

    /// Gives out some numbers below `end`, if there are any.
    #[cold]
    fn claim(&self, end: usize) -> Option<Range<usize>> {
        let after = |first: usize| (first < end).then(|| end.min(first + CLAIM));
        let first = self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, after).ok()?;
        Some(first..after(first)?)
    }
}

/// The numbers that one thread has claimed and not yet used. A collection makes them void.
#[derive(Default)]
pub struct Claims {
    nodes: Range<usize>,
    leaves: Range<usize>,
}

/// One thread's way of adding to a forest. Its methods give `None` once the room has run out.
pub struct NodeWriter<'a, M> {
    forest: &'a Forest<M>,
    pub claims: Claims,
    company: Company,
    /// For the squares that are being looked up together, their hashes, and the indices of those that
    /// were guessed wrongly.
    hashes: [u64; AT_ONCE],
    wrong: [usize; AT_ONCE],
}

impl<M: Default + Send + Sync> Forest<M> {
    /// Makes room for at least half as many nodes and leaves again.
    pub(super) fn reserve_plenty(&mut self) {
        self.index_nodes(&Threads::ONE);
        self.index_leaves(&Threads::ONE);
        let planes = self.planes();
        Threads::ONE.grow(&mut self.nodes, self.node_index.capacity());
        Threads::ONE.grow(&mut self.leaves, self.leaf_index.capacity() * planes);
    }

    /// Makes room for more nodes or leaves, where it has run out. Beyond a few of each, that takes
    /// the forest no further than `most_bytes`.
    pub fn reserve(&mut self, most_bytes: u64, threads: &Threads) {
        // Nodes and leaves may each take half of the bytes that are left.
        let spare_bytes = usize::try_from(most_bytes.saturating_sub(self.bytes()) / 2);
        let spare_bytes = spare_bytes.unwrap_or(usize::MAX);
        // A store grows by an eighth, or by a few claims for each thread if that is more.
        let more = |count: usize, bytes_each: usize| {
            let wanted = (count / 8).max(4 * CLAIM * threads.count());
            let affordable = spare_bytes / bytes_each;
            wanted.min(affordable).max(CLAIM)
        };

        let nodes = self.node_count.get();
        // The room has run out when every number in the store has been given out. The index cannot
        // grow while it is shared, so the new room stops at its capacity.
        if nodes == self.nodes.len() {
            if nodes >= self.node_index.capacity() {
                self.index_nodes(threads);
            }
            let room = nodes + more(nodes, size_of::<Node<M>>());
            threads.grow(&mut self.nodes, room.min(self.node_index.capacity()));
        }
        // The store of leaves has an entry for each plane of each leaf.
        let leaves = self.leaf_count.get();
        if leaves * self.planes() == self.leaves.len() {
            if leaves >= self.leaf_index.capacity() {
                self.index_leaves(threads);
            }
            let room = leaves + more(leaves, self.planes() * size_of::<Words<4>>());
            let entries = room.min(self.leaf_index.capacity()) * self.planes();
            threads.grow(&mut self.leaves, entries);
        }
    }
}

impl<'a, M: Default + Send + Sync> NodeWriter<'a, M> {
    pub fn new(forest: &'a Forest<M>, company: Company, claims: Claims) -> Self {
        Self { forest, claims, company, hashes: [0; AT_ONCE], wrong: [0; AT_ONCE] }
    }

    /// The node with these quarters.
    #[inline(always)]
    pub fn join(&mut self, quarters: [NodeId; 4]) -> Option<NodeId> {
        let words = bytemuck::cast(quarters);
        self.join_hashed(words, hash_of_node(words))
    }

    /// Adds to `ids` the node for each four quarters. Each is first guessed from the index, and only a
    /// wrong guess leads to a full search. Each step is a loop of its own, so that its reads overlap.
    pub fn join_all(&mut self, squares: &[[NodeId; 4]], ids: &mut Vec<NodeId>) -> Option<()> {
        let forest @ Forest { nodes, node_index, .. } = self.forest;
        for squares in squares.chunks(AT_ONCE) {
            let Self { hashes, wrong, .. } = self;
            for (hash, &quarters) in hashes.iter_mut().zip(squares) {
                *hash = hash_of_node(bytemuck::cast(quarters));
                node_index.prefetch(*hash);
            }
            let start = ids.len();
            ids.resize(start + squares.len(), NodeId::EMPTY);
            for (id, &hash) in ids[start..].iter_mut().zip(&*hashes) {
                *id = NodeId::of_node(node_index.guess(hash) as usize);
                forest.prefetch_node(*id);
            }
            let mut wrong_count = 0;
            for (index, (id, &quarters)) in ids[start..].iter().zip(squares).enumerate() {
                wrong[wrong_count % AT_ONCE] = index;
                wrong_count +=
                    usize::from(!nodes[id.number()].quarters.holds(bytemuck::cast(quarters)));
            }
            for turn in 0..wrong_count {
                let index = self.wrong[turn];
                ids[start + index] =
                    self.join_hashed(bytemuck::cast(squares[index]), self.hashes[index])?;
            }
        }
        Some(())
    }

    /// Adds to `ids` the leaf for each of `leaves`, which are their planes in turn. The reads of their
    /// searches overlap.
    pub fn grow_leaves(&mut self, leaves: &[Rows], ids: &mut Vec<NodeId>) -> Option<()> {
        let forest = self.forest;
        let planes = forest.planes();
        for leaves in leaves.chunks(AT_ONCE * planes) {
            let mut count = 0;
            for leaf in leaves.chunks(planes) {
                self.hashes[count] = hash_of_leaf(leaf.iter().map(|&rows| bytemuck::cast(rows)));
                forest.leaf_index.prefetch(self.hashes[count]);
                count += 1;
            }
            for &hash in &self.hashes[..count] {
                forest.prefetch_leaf(NodeId::of_leaf(forest.leaf_index.guess(hash) as usize));
            }
            for (index, leaf) in leaves.chunks(planes).enumerate() {
                ids.push(self.grow_hashed_leaf(leaf, self.hashes[index])?);
            }
        }
        Some(())
    }

    /// Finds or adds the node with these quarters, or gives `None` if the room has run out.
    #[inline(always)]
    fn join_hashed(&mut self, quarters: [u64; 2], hash: u64) -> Option<NodeId> {
        let forest = self.forest;
        loop {
            let vacancy = match forest.find_node(quarters, hash) {
                Ok(id) => return Some(id),
                Err(vacancy) => vacancy,
            };
            if self.claims.nodes.is_empty() {
                self.claims.nodes = forest.node_count.claim(forest.nodes.len())?;
            }
            let number = self.claims.nodes.start;
            let node = &forest.nodes[number];
            node.quarters.set(quarters);
            if forest.node_index.fill(vacancy, number as u32, self.company) {
                self.claims.nodes.start += 1;
                return Some(NodeId::of_node(number));
            }
            // Another thread took the slot, perhaps for this very node. An unused number is blank.
            node.quarters.set([0; 2]);
        }
    }

    /// Finds or adds the leaf with these planes, or gives `None` if the room has run out. Planes
    /// beyond the forest's own number must be blank.
    #[inline(always)]
    pub fn grow_leaf(&mut self, planes: &[Rows]) -> Option<NodeId> {
        let planes = &planes[..self.forest.planes()];
        self.grow_hashed_leaf(planes, hash_of_leaf(planes.iter().map(|&rows| bytemuck::cast(rows))))
    }

    #[inline(always)]
    fn grow_hashed_leaf(&mut self, planes: &[Rows], hash: u64) -> Option<NodeId> {
        let forest = self.forest;
        if is_blank(planes) {
            return Some(NodeId::EMPTY);
        }
        loop {
            let vacancy = match forest.find_leaf(planes, hash) {
                Ok(id) => return Some(id),
                Err(vacancy) => vacancy,
            };
            if self.claims.leaves.is_empty() {
                self.claims.leaves = forest.leaf_count.claim(forest.leaves.len() / planes.len())?;
            }
            let number = self.claims.leaves.start;
            for (held, &rows) in forest.leaf_words(number).iter().zip(planes) {
                held.set(bytemuck::cast(rows));
            }
            if forest.leaf_index.fill(vacancy, number as u32, self.company) {
                self.claims.leaves.start += 1;
                return Some(NodeId::of_leaf(number));
            }
            // Another thread took the slot, perhaps for this very leaf. An unused number is blank.
            for held in forest.leaf_words(number) {
                held.set([0; 4]);
            }
        }
    }
}
