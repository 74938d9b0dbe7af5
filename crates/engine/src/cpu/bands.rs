//! Which parts of a frame a generation must compute.
//!
//! A *band* is as many whole rows as one vector holds. Two frames take turns during a pass, so the
//! one that is written still has the generation before the last. Where a band and the rows beside it
//! are as they were two generations ago, that is the right answer already. Ash therefore costs
//! nothing, even in a tile that is awake.

use fearless_simd::prelude::*;

use super::frame::ROWS;
use super::strands::STRANDS;

/// The narrowest vectors hold four rows.
const MOST_BANDS: usize = ROWS / 4;

pub trait Bands {
    fn is_due(&self, band: usize) -> bool;

    /// Takes note of a computed band. `changes` has the cells, of all strands together, that differ
    /// from those of two generations before.
    fn note<S: Simd>(&mut self, band: usize, changes: S::u32s);
}

/// For when the frame that is written holds nothing of use.
pub struct EveryBand;

impl Bands for EveryBand {
    #[inline(always)]
    fn is_due(&self, _: usize) -> bool {
        true
    }

    #[inline(always)]
    fn note<S: Simd>(&mut self, _: usize, _: S::u32s) {}
}

/// The bands that the last generation has disturbed. Bit n + 1 of a set is band n.
#[derive(Default)]
pub struct AwakeBands {
    due: u64,
    due_next: u64,
    /// The bits of a strand that may still be right. Changes in the others wake nothing.
    true_bits: u32,
}

const _: () = assert!(MOST_BANDS + 2 <= u64::BITS as usize);

impl AwakeBands {
    /// Prepares for a generation, when so many of the pass are `done`.
    #[inline(always)]
    pub fn begin(&mut self, done: u64) {
        // The first two generations have nothing to be compared with.
        self.due = if done < 2 { u64::MAX } else { self.due_next };
        self.due_next = 0;
        // What is wrong at a frame's sides spreads by a column a generation, and a bit is five.
        let wrong_bits = (done + 1) / STRANDS as u64;
        self.true_bits = u32::MAX << wrong_bits & u32::MAX >> wrong_bits;
    }
}

impl Bands for AwakeBands {
    #[inline(always)]
    fn is_due(&self, band: usize) -> bool {
        self.due >> (band + 1) & 1 == 1
    }

    #[inline(always)]
    fn note<S: Simd>(&mut self, band: usize, changes: S::u32s) {
        let rows = (changes & self.true_bits).simd_ne(0).to_bitmask();
        let wakes_above = rows & 1;
        let wakes_itself = u64::from(rows != 0);
        let wakes_below = rows >> (S::u32s::LEN - 1) & 1;
        self.due_next |= (wakes_above | wakes_itself << 1 | wakes_below << 2) << band;
    }
}
