//! The store of distinct squares.
//!
//! A *leaf* holds 16 x 16 cells, and a *node* holds the ids of its four quarters. Each kind has its
//! own *numbers*, which are places in its store, and an index that finds a number by hash.
//!
//! A leaf has a *plane* of bits for each binary digit of a state. A search of an index that fails
//! gives a *vacancy*, the slot where the square belongs.

use emberlife_base::error::{Error, Result};
use emberlife_base::prefetch::prefetch;
use emberlife_base::threads::Threads;

use super::index::{Company, Index, Vacancy, mix};
use super::node_writer::Counter;
use super::words::Words;

pub const LEAF_LEVEL: u32 = 4;
/// Cells along a leaf's side.
pub const LEAF: usize = 1 << LEAF_LEVEL;
/// Bits in a state.
pub const MOST_PLANES: usize = 8;

/// One bit of every cell in a leaf: `rows[row] >> column & 1`.
pub type Rows = [u16; LEAF];
/// A leaf's states, written in binary across the planes.
pub type Leaf = [Rows; MOST_PLANES];

/// A square in a forest. Only the empty square's id is shared between levels.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct NodeId(u32);

impl NodeId {
    pub const EMPTY: NodeId = NodeId(0);
    /// Leaves and nodes are numbered apart.
    const LEAF_BIT: u32 = 1 << 31;

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF_BIT != 0
    }

    #[inline(always)]
    pub(super) fn of_node(number: usize) -> Self {
        Self(number as u32)
    }

    #[inline(always)]
    pub(super) fn of_leaf(number: usize) -> Self {
        Self(number as u32 | Self::LEAF_BIT)
    }

    #[inline(always)]
    pub(super) fn number(self) -> usize {
        (self.0 & !Self::LEAF_BIT) as usize
    }
}

/// A forest stops here whatever the budget, while its ids and the index's tags still have bits
/// enough.
const MOST_BYTES: u64 = 1 << 34;

#[derive(Default)]
#[repr(C)]
pub(super) struct Node<M> {
    pub quarters: Words<2>,
    pub memo: M,
}

/// `M` is what the owner remembers about each node. It lies in the node, and so costs no cache
/// miss.
pub struct Forest<M = ()> {
    /// Those that are not in use are blank. They lie beyond the count, or a thread has claimed
    /// them.
    pub(super) nodes: Vec<Node<M>>,
    pub(super) node_count: Counter,
    pub(super) node_index: Index,
    /// Each leaf's planes in turn.
    pub(super) leaves: Vec<Words<4>>,
    pub(super) leaf_count: Counter,
    pub(super) leaf_index: Index,
    planes: usize,
    /// The bytes beyond which an operation that can multiply nodes gives up.
    pub budget: u64,
}

#[inline(always)]
pub(super) fn hash_of_node([north, south]: [u64; 2]) -> u64 {
    mix(north, south)
}

#[inline(always)]
pub(super) fn hash_of_leaf(planes: impl Iterator<Item = [u64; 4]>) -> u64 {
    planes.fold(0, |hash, [a, b, c, d]| mix(mix(a ^ hash, b), mix(c, d)))
}

#[inline(always)]
pub(super) fn is_blank(planes: &[Rows]) -> bool {
    planes.iter().all(|rows| *rows == [0; LEAF])
}

impl<M: Default + Send + Sync> Forest<M> {
    pub fn new(planes: usize, budget: u64) -> Self {
        let empty_index = || Index::of(0..0, |_| None, &Threads::ONE);
        // Number 0 is the empty square.
        Self {
            nodes: vec![Node::default()],
            node_count: Counter::new(1),
            node_index: empty_index(),
            leaves: vec![Words::default(); planes],
            leaf_count: Counter::new(1),
            leaf_index: empty_index(),
            planes,
            budget,
        }
    }

    #[inline(always)]
    pub fn planes(&self) -> usize {
        self.planes
    }

    pub fn bytes(&self) -> u64 {
        let nodes = self.node_count.get() * size_of::<Node<M>>();
        let leaves = self.leaf_count.get() * self.planes * size_of::<Rows>();
        (nodes + leaves) as u64 + self.node_index.bytes() + self.leaf_index.bytes()
    }

    /// The bytes that the forest may grow to.
    pub fn room(&self) -> u64 {
        self.budget.min(MOST_BYTES)
    }

    /// Fails if `more` bytes would take the forest past its budget.
    pub fn afford(&self, more: u64) -> Result<()> {
        let needed = self.bytes().saturating_add(more);
        if needed > self.room() { Err(Error::over_budget(needed, self.room())) } else { Ok(()) }
    }

    /// Fails if the forest is past its budget already.
    pub(crate) fn check_budget(&self) -> Result<()> {
        self.afford(0)
    }

    /// North-west, north-east, south-west, south-east.
    #[inline(always)]
    pub fn quarters(&self, node: NodeId) -> [NodeId; 4] {
        bytemuck::cast(self.nodes[node.0 as usize].quarters.get())
    }

    #[inline(always)]
    pub fn memo(&self, node: NodeId) -> &M {
        &self.nodes[node.0 as usize].memo
    }

    /// Has the processor begin to fetch a node, which may lie in two cache lines.
    #[inline(always)]
    pub fn prefetch_node(&self, node: NodeId) {
        let Node { quarters, memo } = &self.nodes[node.0 as usize];
        prefetch(quarters);
        prefetch(memo);
    }

    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: NodeId) {
        for words in self.leaf_words(leaf.number()) {
            words.prefetch();
        }
    }

    pub fn forget_all(&mut self) {
        for node in &mut self.nodes {
            node.memo = M::default();
        }
    }

    #[inline(always)]
    pub(super) fn leaf_words(&self, number: usize) -> &[Words<4>] {
        &self.leaves[number * self.planes..][..self.planes]
    }

    /// Each of a leaf's planes.
    #[inline(always)]
    pub fn rows(&self, leaf: NodeId) -> impl DoubleEndedIterator<Item = Rows> {
        self.leaf_words(leaf.number()).iter().map(|words| bytemuck::cast(words.get()))
    }

    /// One of a leaf's planes.
    #[inline(always)]
    pub fn plane(&self, leaf: NodeId, plane: usize) -> Rows {
        bytemuck::cast(self.leaves[leaf.number() * self.planes + plane].get())
    }

    /// Writes as many planes as the forest has.
    #[inline(always)]
    pub fn copy_leaf(&self, leaf: NodeId, copy: &mut Leaf) {
        for (to, rows) in copy.iter_mut().zip(self.rows(leaf)) {
            *to = rows;
        }
    }

    pub fn leaf(&self, leaf: NodeId) -> Leaf {
        let mut copy = Leaf::default();
        self.copy_leaf(leaf, &mut copy);
        copy
    }

    pub(super) fn leaf_ids(&self) -> impl Iterator<Item = NodeId> {
        (0..self.leaf_count.get()).map(NodeId::of_leaf)
    }

    /// The cells of a leaf that are not dead.
    pub fn occupied(&self, leaf: NodeId) -> Rows {
        let union = |any: Rows, rows: Rows| std::array::from_fn(|row| any[row] | rows[row]);
        self.rows(leaf).fold([0; LEAF], union)
    }

    /// The node with these quarters, or else the place in the index where it belongs. The empty
    /// square is not in the index.
    #[inline(always)]
    pub(super) fn find_node(&self, quarters: [u64; 2], hash: u64) -> Result<NodeId, Vacancy> {
        if quarters == [0; 2] {
            return Ok(NodeId::EMPTY);
        }
        let is_it = |number: u32| self.nodes[number as usize].quarters.holds(quarters);
        self.node_index.find(hash, is_it).map(NodeId)
    }

    /// The leaf with these planes, or else the place in the index where it belongs.
    #[inline(always)]
    pub(super) fn find_leaf(&self, planes: &[Rows], hash: u64) -> Result<NodeId, Vacancy> {
        let is_it = |number: u32| {
            let mut pairs = self.leaf_words(number as usize).iter().zip(planes);
            pairs.all(|(held, &rows)| held.holds(bytemuck::cast(rows)))
        };
        self.leaf_index.find(hash, is_it).map(|number| NodeId::of_leaf(number as usize))
    }

    /// The node with these quarters, which is added if the forest lacks it.
    pub fn join(&mut self, quarters: [NodeId; 4]) -> NodeId {
        if self.node_count.get() >= self.node_index.capacity() {
            self.index_nodes(&Threads::ONE);
        }
        // The four ids are hashed and stored packed in two words.
        let quarters = bytemuck::cast(quarters);
        self.find_node(quarters, hash_of_node(quarters)).unwrap_or_else(|vacancy| {
            let number = self.node_count.next();
            Threads::ONE.grow(&mut self.nodes, number + 1);
            self.nodes[number].quarters.set(quarters);
            self.node_index.fill(vacancy, number as u32, Company::Alone);
            NodeId::of_node(number)
        })
    }

    /// The leaf with these planes, which is added if the forest lacks it. Planes beyond the
    /// forest's own number must be blank.
    pub fn grow_leaf(&mut self, planes: &[Rows]) -> NodeId {
        let planes = &planes[..self.planes];
        if is_blank(planes) {
            return NodeId::EMPTY;
        }
        if self.leaf_count.get() >= self.leaf_index.capacity() {
            self.index_leaves(&Threads::ONE);
        }
        let hash = hash_of_leaf(planes.iter().map(|&rows| bytemuck::cast(rows)));
        self.find_leaf(planes, hash).unwrap_or_else(|vacancy| {
            let number = self.leaf_count.next();
            Threads::ONE.grow(&mut self.leaves, (number + 1) * self.planes);
            for (held, &rows) in self.leaf_words(number).iter().zip(planes) {
                held.set(bytemuck::cast(rows));
            }
            self.leaf_index.fill(vacancy, number as u32, Company::Alone);
            NodeId::of_leaf(number)
        })
    }

    /// Builds the index of nodes afresh, with room for more. Blank nodes are not in use, and are
    /// left out.
    #[cold]
    pub(super) fn index_nodes(&mut self, threads: &Threads) {
        // The old index goes first, so that the two never both exist.
        self.node_index = Index::default();
        let hash_of = |number: usize| {
            let quarters = self.nodes[number].quarters.get();
            let is_blank_node = quarters == [0; 2];
            if is_blank_node { None } else { Some(hash_of_node(quarters)) }
        };
        self.node_index = Index::of(1..self.node_count.get(), hash_of, threads);
    }

    /// Builds the index of leaves afresh, with room for more. Blank leaves are not in use, and are
    /// left out.
    #[cold]
    pub(super) fn index_leaves(&mut self, threads: &Threads) {
        self.leaf_index = Index::default();
        let hash_of = |number: usize| {
            let planes = self.leaf_words(number).iter().map(Words::get);
            planes.clone().any(|words| words != [0; 4]).then(|| hash_of_leaf(planes))
        };
        self.leaf_index = Index::of(1..self.leaf_count.get(), hash_of, threads);
    }
}
