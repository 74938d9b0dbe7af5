//! One generation of a frame under a rule's [`Logic`].
//!
//! Its lines are columns of three cells, so each strand's sums serve the strands beside it.
//!
//! A *frame* is one bit plane of a tile with the border of cells round it. A row's cells are dealt
//! out to five words called *strands*, so that column c is bit c / 5 of strand c % 5.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::bands::{Bands, EveryBand};
use super::frame::{Frame, ROWS, Words};
use super::strands::STRANDS;
use crate::logic::Logic;
use crate::logic::any_table::{ByteTable, lines_across};
use crate::logic::counting::{Count, Parity, Sum, Totals, life, sum_of_three};
use crate::logic::states::Plane;
use crate::logic::word::Word;

impl Plane for Frame {
    #[inline(always)]
    fn all_words(&self) -> &[u32] {
        self.words()
    }

    #[inline(always)]
    fn all_words_mut(&mut self) -> &mut [u32] {
        self.words_mut()
    }

    fn step(&self, level: Level, logic: &Logic, generation: u64, next: &mut Self) {
        self.step_bands(level, logic, generation, &mut EveryBand, next);
    }
}

impl Frame {
    /// Writes the next generation of the `bands` that are due to `next`.
    #[inline(always)]
    pub fn step_bands(
        &self,
        level: Level,
        logic: &Logic,
        generation: u64,
        bands: &mut impl Bands,
        next: &mut Self,
    ) {
        let rows = self.with_rows_beside();
        let next = next.words_mut();
        match logic {
            Logic::Life => dispatch!(level, simd => step_bands(simd, &ByLife, rows, bands, next)),
            Logic::Totals(totals) => {
                let totals = &totals[(generation % 2) as usize];
                dispatch!(level, simd => step_bands(simd, totals, rows, bands, next))
            }
            Logic::Table(tables) => {
                let table = &tables[(generation % 2) as usize].by_columns;
                dispatch!(level, simd => step_bands(simd, table, rows, bands, next))
            }
        }
    }
}

/// `rows` has the frame's words for the row above, the row itself and the row below.
#[inline(always)]
fn step_bands<S: Simd>(
    simd: S,
    rule: &impl BandRule,
    rows: [&Words; 3],
    bands: &mut impl Bands,
    next: &mut Words,
) {
    // The first band has a copy of the code to itself, because it is loaded in another way.
    step_band(simd, rule, rows, 0, bands, next);
    for band in 1..ROWS / S::u32s::LEN {
        step_band(simd, rule, rows, band, bands, next);
    }
}

#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "counted loops unroll into vector registers")]
fn step_band<S: Simd>(
    simd: S,
    rule: &impl BandRule,
    rows: [&Words; 3],
    band: usize,
    bands: &mut impl Bands,
    next: &mut Words,
) {
    if !bands.is_due(band) {
        return;
    }
    let row = band * S::u32s::LEN;
    let outcomes = rule.next(simd, rows, row);
    let mut changes = S::u32s::splat(simd, 0);
    for strand in 0..STRANDS {
        changes |= outcomes[strand] ^ load(simd, next, strand * ROWS + row);
        store(outcomes[strand], next, strand * ROWS + row);
    }
    bands.note::<S>(band, changes);
}

/// One of the kinds of [`Logic`].
trait BandRule {
    /// The next generation of one vector of each strand, from `row` down.
    fn next<S: Simd>(&self, simd: S, rows: [&Words; 3], row: usize) -> [S::u32s; STRANDS];
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u32], first: usize) -> S::u32s {
    S::u32s::from_slice(simd, &words[first..][..S::u32s::LEN])
}

#[inline(always)]
fn store<S: Simd, V: Word<S>>(vector: V, words: &mut [u32], first: usize) {
    vector.store_slice(&mut words[first..][..V::LEN]);
}

/// One vector of a strand from `row` down, with the cells above and below those.
#[inline(always)]
fn column<S: Simd>(simd: S, rows: [&Words; 3], strand: usize, row: usize) -> [S::u32s; 3] {
    let [above, own, below] = rows;
    let first = strand * ROWS + row;
    let cells = load(simd, own, first);
    // Above a strand's first row lies the end of another, which has only just been written. That row
    // is wrong in any case, and loading it would have each generation wait for the one before.
    let above =
        if row == 0 { cells.rotate_elements_right::<1>() } else { load(simd, above, first) };
    [above, cells, load(simd, below, first)]
}

/// One vector of each strand, with the sums of their columns.
struct Band<V> {
    cells: [V; STRANDS],
    /// These begin with the columns west of the first strand, and end with those east of the last.
    sums: [Sum<V>; STRANDS + 2],
}

/// Loads one vector of rows, from `row` down, of all five strands, and adds each cell to the cells
/// above and below it. `rows` has the frame's words for the row above, the row itself and the row
/// below.
#[inline(always)]
fn band<S: Simd>(simd: S, rows: [&Words; 3], row: usize) -> Band<S::u32s> {
    let zero = S::u32s::splat(simd, 0);
    let mut band = Band { cells: [zero; STRANDS], sums: [[zero; 2]; STRANDS + 2] };
    for strand in 0..STRANDS {
        let column = column(simd, rows, strand, row);
        band.cells[strand] = column[1];
        band.sums[strand + 1] = sum_of_three(column);
    }
    // Column c is bit c / 5 of strand c % 5. So the columns west of strand 0 are strand 4 moved up
    // a bit, and those east of strand 4 are strand 0 moved down a bit.
    for bit in 0..2 {
        band.sums[0][bit] = band.sums[STRANDS][bit] << 1;
        band.sums[STRANDS + 1][bit] = band.sums[1][bit] >> 1;
    }
    band
}

struct ByLife;

impl BandRule for ByLife {
    #[inline(always)]
    fn next<S: Simd>(&self, simd: S, rows: [&Words; 3], row: usize) -> [S::u32s; STRANDS] {
        let Band { mut cells, sums } = band(simd, rows, row);
        for strand in 0..STRANDS {
            let around = [sums[strand], sums[strand + 1], sums[strand + 2]];
            // Alternating the parity lets two strands side by side share some gates.
            let parity = if strand % 2 == 0 { Parity::Even } else { Parity::Odd };
            cells[strand] = life(around, cells[strand], parity);
        }
        cells
    }
}

impl BandRule for Totals {
    #[inline(always)]
    fn next<S: Simd>(&self, simd: S, rows: [&Words; 3], row: usize) -> [S::u32s; STRANDS] {
        let Band { cells, sums } = band(simd, rows, row);
        // Strand 0's count fills the array, and the loop replaces the other entries.
        let mut counts = [Count::of([sums[0], sums[1], sums[2]]); STRANDS];
        for strand in 1..STRANDS {
            counts[strand] = Count::of([sums[strand], sums[strand + 1], sums[strand + 2]]);
        }
        self.apply(&counts, &cells)
    }
}

impl BandRule for ByteTable {
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "counted loops unroll into vector registers")]
    fn next<S: Simd>(&self, simd: S, rows: [&Words; 3], row: usize) -> [S::u32s; STRANDS] {
        // The columns west of strand 0 are strand 4 moved up a bit, and those east of strand 4 are
        // strand 0 moved down a bit.
        let [above, own, below] = column(simd, rows, STRANDS - 1, row);
        let mut west = lines_across([above << 1, own << 1, below << 1]);
        let mut middle = lines_across(column(simd, rows, 0, row));
        let mut next = [own; STRANDS];
        for strand in 0..STRANDS {
            let east = if strand + 1 < STRANDS {
                lines_across(column(simd, rows, strand + 1, row))
            } else {
                let [above, own, below] = column(simd, rows, 0, row);
                lines_across([above >> 1, own >> 1, below >> 1])
            };
            next[strand] = self.apply([west, middle, east]);
            west = middle;
            middle = east;
        }
        next
    }
}
