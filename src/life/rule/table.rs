//! A rule's truth table.

use super::Neighbourhood;

/// Whether the middle cell is live next, for each of the 512 neighbourhoods.
///
/// A neighbourhood's index is the sum of its live cells' weights, as in Golly's MAP rules:
///
/// ```text
/// 256 128  64
///  32  16   8
///   4   2   1
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table([u64; 8]);

impl Table {
    /// The middle cell's weight.
    pub const SELF: usize = 16;
    /// The index with every cell live.
    pub const ALL: usize = 511;

    pub fn from_fn(mut live: impl FnMut(usize) -> bool) -> Self {
        let mut words = [0; 8];
        for index in 0..=Self::ALL {
            words[index / 64] |= u64::from(live(index)) << (index % 64);
        }
        Self(words)
    }

    pub fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    /// The weight of the cell at `dx`, `dy` from the middle.
    pub fn weight(dx: i64, dy: i64) -> usize {
        1 << (4 - dx - 3 * dy)
    }

    /// The neighbour counts that give birth and survival, if nothing else matters.
    pub fn counts(&self, near: Neighbourhood) -> Option<[Vec<u32>; 2]> {
        let mut counts = [Vec::new(), Vec::new()];
        let key = |index: usize| (usize::from(index & Self::SELF != 0), (index & near.mask()).count_ones());
        for (own, count) in (0..=Self::ALL).filter(|&index| self.get(index)).map(key) {
            if let Err(place) = counts[own].binary_search(&count) {
                counts[own].insert(place, count);
            }
        }
        let by_counts = Self::from_fn(|index| counts[key(index).0].contains(&key(index).1));
        (by_counts == *self).then_some(counts)
    }
}
