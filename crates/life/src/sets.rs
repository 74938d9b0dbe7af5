//! Joining things into groups.

use crate::Point;

/// Two cells further apart than this along either axis share no neighbour.
pub const REACH: i64 = 2;

/// Cells of one row, from column `first` to `last`, with no gap between them that is out of reach.
#[derive(Clone, Copy)]
struct Run {
    y: i64,
    first: i64,
    last: i64,
    owner: usize,
}

/// Disjoint sets of the numbers below some count.
pub struct Sets(Vec<usize>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    #[inline]
    pub fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// The lower root wins, so a set's root is always its first member. `gather` relies on that.
    #[inline]
    pub fn join(&mut self, one: usize, other: usize) {
        let one = self.root(one);
        let other = self.root(other);
        self.0[one.max(other)] = one.min(other);
    }

    /// Joins the owners of any two cells that are within [`REACH`].
    pub fn join_near(&mut self, cells: impl Iterator<Item = (Point, usize)>) {
        // Cells often come along a row, and are then fewer to sort as runs.
        let mut unsorted = Vec::new();
        for (Point { x, y }, owner) in cells {
            self.add_run(&mut unsorted, Run { y, first: x, last: x, owner });
        }
        unsorted.sort_unstable_by_key(|run| (run.y, run.first));
        let mut runs = Vec::with_capacity(unsorted.len());
        for run in unsorted {
            self.add_run(&mut runs, run);
        }
        for dy in 1..=REACH {
            // The runs are in reading order, so the first that may be near each one only moves on.
            let mut below = &runs[..];
            for run in &runs {
                let is_too_early =
                    |other: &&Run| (other.y, other.last) < (run.y + dy, run.first - REACH);
                below = &below[below.iter().take_while(is_too_early).count()..];
                let is_near =
                    |other: &&Run| other.y == run.y + dy && other.first <= run.last + REACH;
                for other in below.iter().take_while(is_near) {
                    self.join(run.owner, other.owner);
                }
            }
        }
    }

    /// Adds a run to a list, or to the last of the list if it starts in that or just after it.
    #[inline]
    fn add_run(&mut self, runs: &mut Vec<Run>, run: Run) {
        match runs.last_mut() {
            Some(last)
                if last.y == run.y && (last.first..=last.last + REACH).contains(&run.first) =>
            {
                last.last = last.last.max(run.last);
                self.join(last.owner, run.owner);
            }
            _ => runs.push(run),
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
