//! A rule's truth table, and which cells in it are neighbours.
//!
//! A table's *index* has a bit for each of the 3 x 3 cells. `Table::SELF` is the middle cell's bit,
//! and `Table::ALL` has all nine.

pub(super) const NW: usize = 256;
pub(super) const N: usize = 128;
pub(super) const NE: usize = 64;
pub(super) const W: usize = 32;
pub(super) const E: usize = 8;
pub(super) const SW: usize = 4;
pub(super) const S: usize = 2;
pub(super) const SE: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Neighbourhood {
    Moore,
    Hexagonal,
    VonNeumann,
}

impl Neighbourhood {
    pub const ALL: [Self; 3] = [Self::Moore, Self::Hexagonal, Self::VonNeumann];

    /// The neighbours' weights in a [`Table`] index.
    pub fn mask(self) -> usize {
        match self {
            Self::Moore => NW | N | NE | W | E | SW | S | SE,
            Self::Hexagonal => NW | N | W | E | S | SE,
            Self::VonNeumann => N | W | E | S,
        }
    }

    /// The one with exactly these neighbours, or else Moore's.
    pub(super) fn of_mask(mask: usize) -> Self {
        Self::ALL.into_iter().find(|near| near.mask() == mask & !Table::SELF).unwrap_or(Self::Moore)
    }

    pub fn size(self) -> u32 {
        self.mask().count_ones()
    }

    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }
}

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

    /// The table that the engines apply to stored cells at `generation`. Under it, empty space
    /// always stays empty.
    ///
    /// Under a rule with B0, true empty space comes alive. By Golly's convention, cells are then
    /// stored inverted whenever that background is live. If full space stays alive, they are always
    /// inverted. Otherwise the background flashes, so an even generation writes inverted cells and
    /// an odd one reads them.
    pub fn stored(&self, generation: u64) -> Table {
        let empty_space_comes_alive = self.get(0);
        let full_space_stays_alive = self.get(Self::ALL);
        // XOR with `ALL` inverts the nine cells that are read, and `!` inverts the one written.
        if !empty_space_comes_alive {
            *self
        } else if full_space_stays_alive {
            Self::from_fn(|index| !self.get(index ^ Self::ALL))
        } else if generation.is_multiple_of(2) {
            Self::from_fn(|index| !self.get(index))
        } else {
            Self::from_fn(|index| self.get(index ^ Self::ALL))
        }
    }

    /// Whether even and odd generations have different [stored](Self::stored) tables.
    pub fn alternates(&self) -> bool {
        self.get(0) && !self.get(Self::ALL)
    }

    /// Whether a pattern's mirror image, across or down, evolves as the pattern does.
    pub fn is_same_in_mirrors(&self) -> bool {
        // An index has three bits for each row, with the top row highest.
        let across = |index: usize| (index & 0o111) << 2 | index & 0o222 | (index & 0o444) >> 2;
        let down = |index: usize| (index & 0o007) << 6 | index & 0o070 | (index & 0o700) >> 6;
        (0..=Self::ALL).all(|index| {
            self.get(index) == self.get(across(index)) && self.get(index) == self.get(down(index))
        })
    }

    /// The smallest of the usual neighbourhoods that holds the cells which matter.
    pub fn neighbourhood(&self) -> Neighbourhood {
        let matters = |weight: &usize| {
            (0..=Self::ALL).any(|index| self.get(index) != self.get(index ^ weight))
        };
        Neighbourhood::of_mask((0..9).map(|bit| 1 << bit).filter(matters).sum())
    }

    /// The neighbourhood and the counts that give birth and survival, if counts alone decide.
    pub fn by_counts(&self) -> Option<(Neighbourhood, [Vec<u32>; 2])> {
        Neighbourhood::ALL.into_iter().find_map(|near| Some((near, self.counts(near)?)))
    }

    /// The neighbour counts that give birth and survival, if nothing else matters.
    pub fn counts(&self, near: Neighbourhood) -> Option<[Vec<u32>; 2]> {
        // Side 0 is birth, where the middle cell is dead, and side 1 is survival.
        let side = |index: usize| usize::from(index & Self::SELF != 0);
        let count = |index: usize| (index & near.mask()).count_ones();
        let mut counts = [Vec::new(), Vec::new()];
        for index in (0..=Self::ALL).filter(|&index| self.get(index)) {
            let sorted = &mut counts[side(index)];
            if let Err(place) = sorted.binary_search(&count(index)) {
                sorted.insert(place, count(index));
            }
        }
        // Nothing else matters if these counts alone give the same table again.
        let by_counts = Self::from_fn(|index| counts[side(index)].contains(&count(index)));
        if by_counts == *self { Some(counts) } else { None }
    }
}
