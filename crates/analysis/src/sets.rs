//! Joining things into groups.

use emberlife_life::Point;
use rustc_hash::FxHashMap;

/// Two cells further apart than this along either axis share no neighbour.
pub const REACH: i64 = 2;

/// Disjoint sets of the numbers below some count.
pub struct Sets(Vec<usize>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// The lower root wins, so a set's root is always its first member. `gather` relies on that.
    pub fn join(&mut self, one: usize, other: usize) {
        let one = self.root(one);
        let other = self.root(other);
        self.0[one.max(other)] = one.min(other);
    }

    /// Joins the owners of any two cells that are within [`REACH`].
    pub fn join_near(&mut self, cells: impl Iterator<Item = (Point, usize)>) {
        let mut owners =
            FxHashMap::with_capacity_and_hasher(2 * cells.size_hint().0, Default::default());
        for (cell, owner) in cells {
            if let Some(earlier) = owners.insert(cell, owner) {
                self.join(earlier, owner);
            }
        }
        for (cell, &owner) in &owners {
            // Looking only at the cells that come later in reading order meets each pair once.
            for dy in 0..=REACH {
                let first_dx = if dy == 0 { 1 } else { -REACH };
                for dx in first_dx..=REACH {
                    if let Some(&other) = owners.get(&cell.offset(dx, dy)) {
                        self.join(owner, other);
                    }
                }
            }
        }
    }

    /// Groups `items` as their numbers are grouped, where an item's number is its position. The
    /// groups come in the order of their first members.
    pub fn gather<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let mut groups = Vec::<Vec<T>>::new();
        let mut group_of_root = vec![0; self.0.len()];
        for (member, item) in items.into_iter().enumerate() {
            let root = self.root(member);
            // A set's root is its first member, so it is met before the others.
            if root == member {
                group_of_root[root] = groups.len();
                groups.push(Vec::new());
            }
            groups[group_of_root[root]].push(item);
        }
        groups
    }
}
