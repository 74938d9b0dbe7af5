//! Copies one tree out of a forest, into a forest that holds nothing else.
//!
//! The tree's squares are distinct already, so none has to be looked up by its cells. The new forest
//! is left without an index, which it makes if anything is ever added to it.

use rustc_hash::FxHashMap;

use super::forest::{Forest, Node, NodeId};
use super::index::Index;
use super::node_writer::Counter;
use super::root::Root;
use super::words::Words;

impl<M: Default + Send + Sync> Forest<M> {
    /// A forest of only this tree, and its smallest root there. The root must be of the lowest level or
    /// above. In the copy, every node comes before its quarters.
    pub(super) fn extracted(&self, root: Root) -> (Forest, Root) {
        let mut copy = Forest::new(self.planes(), u64::MAX);
        if root.id.is_empty() {
            return (copy, Root { centre: root.centre, ..Root::EMPTY });
        }
        let (top, level) = self.narrowest_quarters(root);
        // The squares are numbered as they are met, a level at a time. `met` has their old ids.
        let mut new_ids = FxHashMap::default();
        let mut met_nodes = Vec::new();
        let mut met_leaves = Vec::new();
        let mut quarters = top;
        for next in 0.. {
            for id in quarters.iter_mut().filter(|id| !id.is_empty()) {
                let old = *id;
                *id = *new_ids.entry(old).or_insert_with(|| {
                    // Number 0 is the empty square, and node 1 is the root.
                    if old.is_leaf() {
                        met_leaves.push(old);
                        NodeId::of_leaf(met_leaves.len())
                    } else {
                        self.prefetch_node(old);
                        met_nodes.push(old);
                        NodeId::of_node(met_nodes.len() + 1)
                    }
                });
            }
            copy.nodes.push(Node { quarters: Words::new(bytemuck::cast(quarters)), memo: () });
            let Some(&node) = met_nodes.get(next) else { break };
            quarters = self.quarters(node);
        }
        for leaf in met_leaves {
            copy.leaves.extend_from_slice(self.leaf_words(leaf.number()));
        }
        copy.node_count = Counter::new(copy.nodes.len());
        copy.leaf_count = Counter::new(copy.leaves.len() / self.planes());
        copy.node_index = Index::default();
        copy.leaf_index = Index::default();
        (copy, Root { id: NodeId::of_node(1), level, ..root })
    }
}

impl Forest {
    /// The population of a forest that has just been extracted.
    pub(super) fn population_of_extract(&self) -> u128 {
        let of_leaves = Vec::from_iter(self.leaf_ids().map(|leaf| self.population_of_leaf(leaf)));
        let mut of_nodes = vec![0; self.nodes.len()];
        for number in (1..self.nodes.len()).rev() {
            let of = |id: NodeId| {
                if id.is_leaf() { of_leaves[id.number()].into() } else { of_nodes[id.number()] }
            };
            of_nodes[number] = self.quarters(NodeId::of_node(number)).into_iter().map(of).sum();
        }
        of_nodes.get(1).copied().unwrap_or(0)
    }
}
