//! Frees the squares of a forest that are no longer wanted.

use emberlife_base::threads::Threads;

use super::forest::{Forest, NodeId};
use super::node_writer::Counter;

impl<M: Default + Send + Sync> Forest<M> {
    /// Frees every square that cannot be reached from `roots`, through quarters and through the
    /// square that `linked` finds in a memo. The rest move up and get new ids, in `roots` too.
    /// `relink` gives a memo's successor, knowing what became of each id.
    pub fn collect<'a>(
        &mut self,
        roots: impl IntoIterator<Item = &'a mut NodeId>,
        linked: impl Fn(&M) -> NodeId,
        relink: impl Fn(&M, &dyn Fn(NodeId) -> Option<NodeId>) -> M,
        threads: &Threads,
    ) {
        let roots = Vec::from_iter(roots);
        let planes = self.planes();
        let leaf_count = self.leaves.len() / planes;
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
            Some(if id.is_leaf() { NodeId::of_leaf(number) } else { NodeId::of_node(number) })
        };
        let kept = |id| moved(id).expect("whatever a kept node is made of is kept");
        let mut numbers = 0..;
        self.nodes.retain_mut(|node| {
            let is_kept = numbers.next().is_some_and(|number| marks[0].has(number));
            if is_kept {
                let quarters: [NodeId; 4] = bytemuck::cast(node.quarters.get());
                node.quarters.set(bytemuck::cast(quarters.map(kept)));
                node.memo = relink(&node.memo, &moved);
            }
            is_kept
        });
        let mut owners = (0..).map(|plane| plane / planes);
        self.leaves.retain(|_| owners.next().is_some_and(|number| marks[1].has(number)));
        roots.into_iter().for_each(|root| *root = kept(*root));
        self.node_count = Counter::new(self.nodes.len());
        self.leaf_count = Counter::new(self.leaves.len() / planes);
        self.index_nodes(threads);
        self.index_leaves(threads);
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

    fn rank(&self, number: usize) -> Option<usize> {
        let earlier = self.words[number / 64] & ((1 << (number % 64)) - 1);
        self.has(number).then(|| (self.before[number / 64] + earlier.count_ones()) as usize)
    }
}
