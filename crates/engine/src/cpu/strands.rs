//! The order in which a tile's cells are kept.
//!
//! A row with its halo is 160 cells, which are dealt out like cards to five words, called
//! *strands*:
//!
//! ```text
//! strand 0: columns 0 5 10 .. 155
//! strand 1: columns 1 6 11 .. 156
//! ..
//! strand 4: columns 4 9 14 .. 159
//! ```
//!
//! The neighbours of one strand's cells are then simply the strands beside it, with no shift except
//! at the two ends. The rows of a strand lie together, so that one vector holds several. The *halo*
//! is the 16 cells that are loaded beyond each side of a tile.

use std::ops::Range;
use std::sync::LazyLock;

use emberlife_life::{Plane, TILE, Tile};

use crate::tiling::{self, Shuffle};

pub const STRANDS: usize = 5;
pub const SIDE: usize = TILE as usize;
pub const HALO: usize = tiling::HALO as usize;

/// The bits of each strand that hold the tile's own cells, and not its halo.
pub const OWN_COLUMNS: [u32; STRANDS] = column_masks(HALO..HALO + SIDE);

/// The bits of each strand that hold some columns, which are counted from the halo's first.
///
/// For example, `3..7` gives `[0b10, 0b10, 0, 1, 1]`: columns 3 and 4 are bit 0 of the last two
/// strands, and columns 5 and 6 are bit 1 of the first two.
#[inline(always)]
pub const fn column_masks(columns: Range<usize>) -> [u32; STRANDS] {
    let mut masks = [0; STRANDS];
    let mut strand = 0;
    while strand < STRANDS {
        let first_bit = columns.start.saturating_sub(strand).div_ceil(STRANDS);
        let end_bit = columns.end.saturating_sub(strand).div_ceil(STRANDS);
        masks[strand] = (((1u64 << end_bit) - 1) & !((1u64 << first_bit) - 1)) as u32;
        strand += 1;
    }
    masks
}

/// One bit plane of a tile: `words[strand][row]`. The bits of the halo are 0.
#[derive(Clone)]
#[repr(align(64))]
pub struct Strands {
    pub words: [[u32; SIDE]; STRANDS],
}

/// Where a strand's bits start, when the tile's own bits of all five are put in one number.
fn packed_start(strand: usize) -> u32 {
    OWN_COLUMNS[..strand].iter().map(|mask| mask.count_ones()).sum()
}

fn packed_bit(column: usize) -> usize {
    let strand = (HALO + column) % STRANDS;
    let bit = (HALO + column) / STRANDS;
    packed_start(strand) as usize + bit - OWN_COLUMNS[strand].trailing_zeros() as usize
}

static DEAL: LazyLock<Shuffle> = LazyLock::new(|| Shuffle::new(packed_bit));
static GATHER: LazyLock<Shuffle> = LazyLock::new(|| Shuffle::reverse_of(packed_bit));

impl Strands {
    pub const BLANK: Self = Self { words: [[0; SIDE]; STRANDS] };

    /// Deals a plane's rows out to strands. `DEAL` sorts a row's 128 cells by strand, with strand
    /// 0's in the lowest bits. Each strand then takes its 25 or 26 bits, and moves them past its
    /// halo bits.
    fn of_plane(plane: &Plane) -> Self {
        let deal = &*DEAL;
        let mut strands = Self::BLANK;
        for (row, &cells) in plane.iter().enumerate() {
            let mut packed = deal.of(cells);
            for (words, mask) in strands.words.iter_mut().zip(OWN_COLUMNS) {
                words[row] = (packed as u32) << mask.trailing_zeros() & mask;
                packed >>= mask.count_ones();
            }
        }
        strands
    }

    /// Puts the cells back in reading order. For each row, the strands' bits without the halo are
    /// packed end to end, strand 0 lowest, and `GATHER` moves each bit to its column.
    pub fn to_plane(&self) -> Plane {
        let gather = &*GATHER;
        std::array::from_fn(|row| {
            let mut packed = 0;
            // The last strand goes in first, and is pushed up by those that follow.
            for (words, mask) in self.words.iter().zip(OWN_COLUMNS).rev() {
                packed <<= mask.count_ones();
                packed |= u128::from(words[row] >> mask.trailing_zeros());
            }
            gather.of(packed)
        })
    }

    /// So many planes of a tile, or none if it is empty.
    pub fn of_tile(tile: &Tile, planes: usize) -> Vec<Self> {
        if tile.is_empty() {
            return Vec::new();
        }
        (0..planes).map(|index| Self::of_plane(tile.plane(index))).collect()
    }

    pub fn to_tile(planes: &[Self]) -> Tile {
        Tile::from_planes(planes.iter().map(Self::to_plane).collect())
    }

    #[inline(always)]
    pub fn flat(&self) -> &[u32] {
        self.words.as_flattened()
    }

    #[inline(always)]
    pub fn is_blank(&self) -> bool {
        let mut any = 0;
        for word in self.flat() {
            any |= word;
        }
        any == 0
    }
}

/// One plane of a tile, which is blank if the tile has none.
#[inline(always)]
pub fn plane_of(planes: &[Strands], index: usize) -> &Strands {
    static BLANK: Strands = Strands::BLANK;
    planes.get(index).unwrap_or(&BLANK)
}
