//! Frees the squares of a forest that are no longer wanted.
//!
//! A square is a *leaf* of 16 x 16 cells, or a *node* with four quarters. Its *number* is its place
//! in the store of its kind. `Marks` has a bit for each number, which is set if that square is
//! kept.

use emberlife_base::threads::Threads;

use super::forest::{Forest, NodeId};
use super::node_writer::Counter;

impl<M: Default + Send + Sync> Forest<M> {
    /// Frees every square that cannot be reached from `roots`, and closes up the gaps. That gives
    /// the kept squares new ids, which are written back to `roots`.
    ///
    /// Each node has a *memo* of type `M`, such as the future that HashLife has worked out for it.
    /// `linked` gives the square that a memo refers to, which is kept with the node. `relink`
    /// rewrites a memo, given a function from an old id to the new one, or to `None` if that square
    /// was freed.
    pub fn collect<'a>(
        &mut self,
        roots: impl IntoIterator<Item = &'a mut NodeId>,
        linked: impl Fn(&M) -> NodeId,
        relink: impl Fn(&M, &dyn Fn(NodeId) -> Option<NodeId>) -> M,
        threads: &Threads,
    ) {
        let roots = Vec::from_iter(roots);
        let planes = self.planes();
        let (mut node_marks, mut leaf_marks) =
            self.mark_reachable(roots.iter().map(|root| **root).collect(), linked);
        // A kept square's rank is the number of kept squares before it, and so is its new number.
        node_marks.prepare_ranks();
        leaf_marks.prepare_ranks();
        let new_id = |id: NodeId| {
            if id.is_leaf() {
                leaf_marks.rank(id.number()).map(NodeId::of_leaf)
            } else {
                node_marks.rank(id.number()).map(NodeId::of_node)
            }
        };
        let new_id_of_kept = |id| new_id(id).expect("whatever a kept node is made of is kept");

        // `retain_mut` visits the nodes in order, so this counter gives each one its old number.
        let mut node_numbers = 0..;
        self.nodes.retain_mut(|node| {
            let is_kept = node_numbers.next().is_some_and(|number| node_marks.has(number));
            if is_kept {
                // The four ids are stored packed in two words.
                let quarters: [NodeId; 4] = bytemuck::cast(node.quarters.get());
                node.quarters.set(bytemuck::cast(quarters.map(new_id_of_kept)));
                node.memo = relink(&node.memo, &new_id);
            }
            is_kept
        });
        // A leaf has an entry for each of its planes.
        let mut leaf_numbers = (0..).map(|entry| entry / planes);
        self.leaves.retain(|_| leaf_numbers.next().is_some_and(|number| leaf_marks.has(number)));
        for root in roots {
            *root = new_id_of_kept(*root);
        }

        self.node_count = Counter::new(self.nodes.len());
        self.leaf_count = Counter::new(self.leaves.len() / planes);
        self.index_nodes(threads);
        self.index_leaves(threads);
    }

    /// The nodes, and then the leaves, that can be reached from `roots` through quarters and
    /// through the square that `linked` finds in a memo.
    fn mark_reachable(&self, roots: Vec<NodeId>, linked: impl Fn(&M) -> NodeId) -> (Marks, Marks) {
        let mut node_marks = Marks::new(self.nodes.len());
        let mut leaf_marks = Marks::new(self.leaves.len() / self.planes());
        let mut waiting = roots;
        while let Some(id) = waiting.pop() {
            if id.is_leaf() {
                leaf_marks.mark(id.number());
            } else if node_marks.mark(id.number()) {
                // `mark` is true only the first time, so each node is followed once.
                waiting.extend(self.quarters(id));
                waiting.push(linked(self.memo(id)));
            }
        }
        (node_marks, leaf_marks)
    }
}

/// A bit for each square. A marked square's new number is the count of those before it.
struct Marks {
    words: Vec<u64>,
    /// For each word, the number of marks in the words before it.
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

    /// Fills in `before`. Call this once, after the last mark and before any `rank`.
    fn prepare_ranks(&mut self) {
        let mut total = 0;
        for word in &self.words {
            self.before.push(total);
            total += word.count_ones();
        }
    }

    /// A square's new number, or `None` if it is not marked.
    fn rank(&self, number: usize) -> Option<usize> {
        let earlier = self.words[number / 64] & ((1 << (number % 64)) - 1);
        self.has(number).then(|| (self.before[number / 64] + earlier.count_ones()) as usize)
    }
}
