//! The store of distinct squares, and the collection of those that are no longer wanted.

use super::index::{Index, mix};
use crate::error::{Error, Result};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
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
    fn number(self) -> usize {
        (self.0 & !Self::LEAF_BIT) as usize
    }
}

/// A forest stops here whatever the budget, while its ids and the index's tags still have bits
/// enough.
const MOST_BYTES: u64 = 1 << 34;

#[derive(Clone, Copy, Default)]
struct Node<M> {
    quarters: [NodeId; 4],
    memo: M,
}

/// `M` is what the owner remembers about each node. It lies in the node, and so costs no cache
/// miss.
#[derive(Clone)]
pub struct Forest<M = ()> {
    nodes: Vec<Node<M>>,
    node_index: Index,
    /// Each leaf's planes in turn.
    leaves: Vec<Rows>,
    leaf_index: Index,
    planes: usize,
    /// The bytes beyond which an operation that can multiply nodes gives up.
    pub budget: u64,
}

#[inline(always)]
fn hash_of_node([nw, ne, sw, se]: [NodeId; 4]) -> u64 {
    mix(u64::from(nw.0) | u64::from(ne.0) << 32, u64::from(sw.0) | u64::from(se.0) << 32)
}

#[inline(always)]
fn hash_of_leaf(planes: &[Rows]) -> u64 {
    planes.iter().fold(0, |hash, &rows| {
        let [a, b, c, d]: [u64; 4] = bytemuck::cast(rows);
        mix(mix(a ^ hash, b), mix(c, d))
    })
}

impl<M: Copy + Default> Forest<M> {
    pub fn new(planes: usize, budget: u64) -> Self {
        let index = || Index::of(std::iter::empty());
        let nodes = vec![Node::default()];
        let leaves = vec![[0; LEAF]; planes];
        Self { nodes, node_index: index(), leaves, leaf_index: index(), planes, budget }
    }

    #[inline(always)]
    pub fn planes(&self) -> usize {
        self.planes
    }

    pub fn bytes(&self) -> u64 {
        let squares = size_of_val(&self.nodes[..]) + size_of_val(&self.leaves[..]);
        squares as u64 + self.node_index.bytes() + self.leaf_index.bytes()
    }

    /// The bytes that the forest may grow to.
    pub fn room(&self) -> u64 {
        self.budget.min(MOST_BYTES)
    }

    /// Fails if `more` bytes would take the forest past its budget.
    pub fn afford(&self, more: u64) -> Result<()> {
        let needed = self.bytes().saturating_add(more);
        if needed > self.room() {
            Err(Error::MemoryBudget { needed, budget: self.room() })
        } else {
            Ok(())
        }
    }

    /// North-west, north-east, south-west, south-east.
    #[inline(always)]
    pub fn quarters(&self, node: NodeId) -> [NodeId; 4] {
        self.nodes[node.0 as usize].quarters
    }

    #[inline(always)]
    pub fn memo(&self, node: NodeId) -> M {
        self.nodes[node.0 as usize].memo
    }

    #[inline(always)]
    pub fn remember(&mut self, node: NodeId, memo: M) {
        self.nodes[node.0 as usize].memo = memo;
    }

    pub fn forget_all(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.memo = M::default());
    }

    /// A leaf's planes.
    #[inline(always)]
    pub fn rows(&self, leaf: NodeId) -> &[Rows] {
        &self.leaves[leaf.number() * self.planes..][..self.planes]
    }

    pub fn leaf(&self, leaf: NodeId) -> Leaf {
        std::array::from_fn(|plane| self.rows(leaf).get(plane).copied().unwrap_or_default())
    }

    /// Every leaf's planes.
    pub fn leaves(&self) -> impl Iterator<Item = &[Rows]> {
        self.leaves.chunks(self.planes)
    }

    /// The cells of a leaf that are not dead.
    pub fn occupied(&self, leaf: NodeId) -> Rows {
        std::array::from_fn(|row| self.rows(leaf).iter().fold(0, |any, plane| any | plane[row]))
    }

    /// The node with these quarters.
    #[inline(always)]
    pub fn join(&mut self, quarters: [NodeId; 4]) -> NodeId {
        self.join_hashed(quarters, hash_of_node(quarters))
    }

    /// As [`Self::join`] for each, but with their cache misses overlapped.
    #[inline(always)]
    pub fn join_all<const N: usize>(&mut self, squares: [[NodeId; 4]; N]) -> [NodeId; N] {
        let mut hashes = [0; N];
        let mut ids = [NodeId::EMPTY; N];
        for i in 0..N {
            hashes[i] = hash_of_node(squares[i]);
            ids[i] = NodeId(self.node_index.peek(hashes[i]));
        }
        let mut guessed = [false; N];
        for i in 0..N {
            guessed[i] = self.quarters(ids[i]) == squares[i];
        }
        for i in 0..N {
            if !guessed[i] {
                ids[i] = self.join_hashed(squares[i], hashes[i]);
            }
        }
        ids
    }

    #[inline(always)]
    fn join_hashed(&mut self, quarters: [NodeId; 4], hash: u64) -> NodeId {
        if quarters == [NodeId::EMPTY; 4] {
            return NodeId::EMPTY;
        }
        match self.node_index.find(hash, |number| self.nodes[number as usize].quarters == quarters)
        {
            Ok(number) => NodeId(number),
            Err(vacancy) => {
                let number = self.nodes.len() as u32;
                self.nodes.push(Node { quarters, memo: M::default() });
                self.node_index.fill(vacancy, number);
                if self.node_index.is_crowded_by(self.nodes.len()) {
                    self.index_nodes();
                }
                NodeId(number)
            }
        }
    }

    /// The leaf with these planes. Those beyond the forest's own must be blank.
    #[inline(always)]
    pub fn grow_leaf(&mut self, planes: &[Rows]) -> NodeId {
        let planes = &planes[..self.planes];
        if planes.iter().all(|rows| *rows == [0; LEAF]) {
            return NodeId::EMPTY;
        }
        let is_it =
            |number| self.rows(NodeId(number)).iter().zip(planes).all(|(held, rows)| held == rows);
        let number = self.leaf_index.find(hash_of_leaf(planes), is_it).unwrap_or_else(|vacancy| {
            let number = self.leaves.len() / self.planes;
            planes.iter().for_each(|&rows| self.leaves.push(rows));
            self.leaf_index.fill(vacancy, number as u32);
            if self.leaf_index.is_crowded_by(number + 1) {
                self.index_leaves();
            }
            number as u32
        });
        NodeId(number | NodeId::LEAF_BIT)
    }

    #[cold]
    fn index_nodes(&mut self) {
        // The old index goes first, so that the two never both exist.
        self.node_index = Index::of(std::iter::empty());
        self.node_index = Index::of(self.nodes[1..].iter().map(|node| hash_of_node(node.quarters)));
    }

    #[cold]
    fn index_leaves(&mut self) {
        self.leaf_index = Index::of(std::iter::empty());
        self.leaf_index = Index::of(self.leaves.chunks(self.planes).skip(1).map(hash_of_leaf));
    }

    /// Frees every square that cannot be reached from `roots`, through quarters and through the
    /// square that `linked` finds in a memo. The rest move up and get new ids, in `roots` too.
    /// `relink` gives a memo's successor, knowing what became of each id.
    pub fn collect<'a>(
        &mut self,
        roots: impl IntoIterator<Item = &'a mut NodeId>,
        linked: impl Fn(M) -> NodeId,
        relink: impl Fn(M, &dyn Fn(NodeId) -> Option<NodeId>) -> M,
    ) {
        let roots = Vec::from_iter(roots);
        let leaf_count = self.leaves.len() / self.planes;
        let mut marks = [self.nodes.len(), leaf_count].map(Marks::new);
        let mut stack: Vec<_> = roots.iter().map(|root| **root).collect();
        while let Some(id) = stack.pop() {
            if marks[usize::from(id.is_leaf())].mark(id.number()) && !id.is_leaf() {
                stack.extend(self.quarters(id));
                stack.push(linked(self.memo(id)));
            }
        }
        marks.iter_mut().for_each(Marks::count);
        let moved = |id: NodeId| {
            let number = marks[usize::from(id.is_leaf())].rank(id.number())?;
            Some(NodeId(number | id.0 & NodeId::LEAF_BIT))
        };
        let kept = |id| moved(id).expect("whatever a kept node is made of is kept");
        let mut numbers = 0..;
        self.nodes.retain_mut(|node| {
            let is_kept = numbers.next().is_some_and(|number| marks[0].has(number));
            if is_kept {
                *node = Node { quarters: node.quarters.map(kept), memo: relink(node.memo, &moved) };
            }
            is_kept
        });
        let mut owners = (0..).map(|plane| plane / self.planes);
        self.leaves.retain(|_| owners.next().is_some_and(|number| marks[1].has(number)));
        roots.into_iter().for_each(|root| *root = kept(*root));
        self.index_nodes();
        self.index_leaves();
    }
}

/// A bit for each square. A marked square's new number is the count of those before it.
struct Marks {
    words: Vec<u64>,
    before: Vec<u32>,
}

impl Marks {
    /// The empty square is always kept.
    fn new(squares: usize) -> Self {
        let mut marks = Self { words: vec![0; squares.div_ceil(64)], before: Vec::new() };
        marks.mark(0);
        marks
    }

    fn has(&self, number: usize) -> bool {
        self.words[number / 64] >> (number % 64) & 1 == 1
    }

    /// Returns whether the mark is new.
    fn mark(&mut self, number: usize) -> bool {
        let is_new = !self.has(number);
        self.words[number / 64] |= 1 << (number % 64);
        is_new
    }

    fn count(&mut self) {
        let mut total = 0;
        for word in &self.words {
            self.before.push(total);
            total += word.count_ones();
        }
    }

    fn rank(&self, number: usize) -> Option<u32> {
        let earlier = self.words[number / 64] & ((1 << (number % 64)) - 1);
        self.has(number).then(|| self.before[number / 64] + earlier.count_ones())
    }
}
