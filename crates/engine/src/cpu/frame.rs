//! One bit plane of a tile with its halo, while a thread advances it.
//!
//! The *halo* is the border of 16 cells round the tile, and the two together are a *frame*. A row's
//! cells are dealt out to five words called *strands*, so that column c is bit c / 5 of strand c %
//! 5.

use std::ops::Range;

use super::strands::{HALO, SIDE, STRANDS, Strands, column_masks};

/// The rows of a frame, and also its columns.
pub const ROWS: usize = SIDE + 2 * HALO;
pub const WORDS: usize = STRANDS * ROWS;

/// Spare words at each end, which fill one cache line.
const PADDING: usize = 16;

/// One strand after another: `words[strand * ROWS + row]`.
pub type Words = [u32; WORDS];

/// What comes in from beyond a frame's edges is wrong, but it cannot cross the halo within a pass.
#[derive(Clone)]
#[repr(align(64))]
pub struct Frame([u32; PADDING + WORDS + PADDING]);

/// A rectangle of cells that is copied from a tile into a frame.
#[derive(Clone, Copy, PartialEq)]
pub struct Piece {
    /// Its first column and row in the tile.
    pub from: [usize; 2],
    /// Its first column and row in the frame.
    pub to: [usize; 2],
    pub width: usize,
    pub height: usize,
}

impl Frame {
    pub const BLANK: Self = Self([0; _]);

    /// A frame whose cells are set in one rectangle.
    #[inline(always)]
    pub fn rectangle(columns: Range<usize>, rows: Range<usize>) -> Self {
        let mut frame = Self::BLANK;
        for (strand, mask) in column_masks(columns).into_iter().enumerate() {
            frame.strand_mut(strand)[rows.clone()].fill(mask);
        }
        frame
    }

    #[inline(always)]
    pub fn words(&self) -> &Words {
        self.words_from(PADDING)
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut Words {
        self.0[PADDING..].first_chunk_mut().expect("a frame is longer than its words")
    }

    #[inline(always)]
    fn words_from(&self, first: usize) -> &Words {
        self.0[first..].first_chunk().expect("a frame has padding at its end")
    }

    /// For each word, the one above it, itself and the one below it.
    #[inline(always)]
    pub fn with_rows_beside(&self) -> [&Words; 3] {
        // A compiler that sees the three overlap shuffles vectors, which is slower than loading.
        std::hint::black_box([
            self.words_from(PADDING - 1),
            self.words_from(PADDING),
            self.words_from(PADDING + 1),
        ])
    }

    #[inline(always)]
    pub fn strand(&self, strand: usize) -> &[u32; ROWS] {
        &self.words().as_chunks().0[strand]
    }

    #[inline(always)]
    pub fn strand_mut(&mut self, strand: usize) -> &mut [u32; ROWS] {
        &mut self.words_mut().as_chunks_mut().0[strand]
    }

    /// The rows of a strand that belong to the tile itself.
    #[inline(always)]
    pub fn own_rows(&self, strand: usize) -> &[u32] {
        &self.strand(strand)[HALO..HALO + SIDE]
    }

    /// Fills the frame from 3 x 3 tiles, which are in reading order.
    #[inline(always)]
    pub fn load(&mut self, around: &[&Strands; 9]) {
        self.load_rows::<HALO>(0, &around[..3], SIDE - HALO);
        self.load_rows::<SIDE>(HALO, &around[3..6], 0);
        self.load_rows::<HALO>(HALO + SIDE, &around[6..], 0);
    }

    /// Fills `N` rows of the frame from row `to` on, with the rows from `from` on of the west,
    /// middle and east `tiles`. Column `c` of a frame or a tile is bit `c / 5` of strand `c % 5`.
    #[inline(always)]
    fn load_rows<const N: usize>(&mut self, to: usize, tiles: &[&Strands], from: usize) {
        for strand in 0..STRANDS {
            // Column c of the frame is column c + 128 of the west tile, and c - 128 of the east
            // one. As 128 = 5 * 25 + 3, the west cell is 25 bits up and 3 strands on. As -128 =
            // 5 * -26 + 2, the east cell is 26 bits down and 2 strands on. Passing the last strand
            // carries one bit.
            let west_shift = 25 + (strand + 3) / STRANDS;
            let east_shift = 26 - (strand + 2) / STRANDS;
            let west = &tiles[0].words[(strand + 3) % STRANDS][from..from + N];
            let middle = &tiles[1].words[strand][from..from + N];
            let east = &tiles[2].words[(strand + 2) % STRANDS][from..from + N];
            let mut words = [0; N];
            for row in 0..N {
                words[row] = west[row] >> west_shift | middle[row] | east[row] << east_shift;
            }
            self.strand_mut(strand)[to..to + N].copy_from_slice(&words);
        }
    }

    /// Adds the cells of one piece of a tile.
    ///
    /// Column `c` is bit `c / 5` of strand `c % 5`. Every fifth column of the piece therefore lies
    /// in the same word, and one shift moves them all.
    #[inline(always)]
    pub fn add_piece(&mut self, tile: &Strands, piece: &Piece) {
        let [from_column, from_row] = piece.from;
        let [to_column, to_row] = piece.to;
        let masks = column_masks(to_column..to_column + piece.width);
        // Each turn copies the piece's columns `step`, `step + 5`, `step + 10` and so on.
        for step in 0..piece.width.min(STRANDS) {
            let source = HALO + from_column + step;
            let target = to_column + step;
            let mask = masks[target % STRANDS];
            let sources = &tile.words[source % STRANDS][from_row..from_row + piece.height];
            let targets = &mut self.strand_mut(target % STRANDS)[to_row..];
            for (to, from) in targets.iter_mut().zip(sources) {
                *to |= from >> (source / STRANDS) << (target / STRANDS) & mask;
            }
        }
    }

    /// Erases the cells that are not set in `mask`.
    #[inline(always)]
    pub fn keep_only(&mut self, mask: &Frame) {
        for (word, mask) in self.words_mut().iter_mut().zip(mask.words()) {
            *word &= mask;
        }
    }

    /// Makes this the cells that are set in any of `frames`.
    #[inline(always)]
    pub fn set_to_union(&mut self, frames: &[Frame]) {
        self.words_mut().fill(0);
        for frame in frames {
            for (word, other) in self.words_mut().iter_mut().zip(frame.words()) {
                *word |= other;
            }
        }
    }
}
