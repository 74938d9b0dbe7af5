//! One generation of a frame under a rule's [`Logic`].
//!
//! Its lines are columns of three cells, so each strand's sums serve the strands beside it.
//!
//! A *frame* is one bit plane of a tile with the border of cells round it. A row's cells are dealt
//! out to five words called *strands*, so that column c is bit c / 5 of strand c % 5.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::frame::{Frame, ROWS, Words};
use super::strands::STRANDS;
use crate::logic::Logic;
use crate::logic::counting::{Count, Parity, Sum, Totals, life, sum_of_three};
use crate::logic::program::{FIRST_COUNT, Program, Registers};
use crate::logic::states::Plane;
use crate::logic::word::Word;

impl Plane for Frame {
    const BLANK: Self = Frame::BLANK;

    #[inline(always)]
    fn all_words(&self) -> &[u32] {
        self.words()
    }

    #[inline(always)]
    fn all_words_mut(&mut self) -> &mut [u32] {
        self.words_mut()
    }

    fn step(
        &self,
        level: Level,
        logic: &Logic,
        registers: &mut Registers,
        generation: u64,
        next: &mut Self,
    ) {
        let rows = self.with_rows_beside();
        let next = next.words_mut();
        match logic {
            Logic::Life => dispatch!(level, simd => by_life(simd, rows, next)),
            Logic::Totals(totals) => {
                let totals = totals[(generation % 2) as usize];
                dispatch!(level, simd => by_totals(simd, totals, rows, next))
            }
            Logic::Program(program) => {
                dispatch!(level, simd => by_program(simd, program, registers, generation, rows, next))
            }
        }
    }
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
    [load(simd, above, first), load(simd, own, first), load(simd, below, first)]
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

/// Writes a frame's next generation under Life to `next`. `rows` has the frame's words for the row
/// above, the row itself and the row below.
#[inline(always)]
fn by_life<S: Simd>(simd: S, rows: [&Words; 3], next: &mut Words) {
    for vector in 0..ROWS / S::u32s::LEN {
        let row = vector * S::u32s::LEN;
        let Band { cells, sums } = band(simd, rows, row);
        for strand in 0..STRANDS {
            let around = [sums[strand], sums[strand + 1], sums[strand + 2]];
            // Alternating the parity lets two strands side by side share some gates.
            let parity = if strand % 2 == 0 { Parity::Even } else { Parity::Odd };
            store(life(around, cells[strand], parity), next, strand * ROWS + row);
        }
    }
}

/// Writes a frame's next generation to `next`, under a rule that only counts neighbours. `rows` has
/// the frame's words for the row above, the row itself and the row below.
#[inline(always)]
fn by_totals<S: Simd>(simd: S, totals: Totals, rows: [&Words; 3], next: &mut Words) {
    for vector in 0..ROWS / S::u32s::LEN {
        let row = vector * S::u32s::LEN;
        let Band { cells, sums } = band(simd, rows, row);
        // Strand 0's count fills the array, and the loop replaces the other entries.
        let mut counts = [Count::of([sums[0], sums[1], sums[2]]); STRANDS];
        for strand in 1..STRANDS {
            counts[strand] = Count::of([sums[strand], sums[strand + 1], sums[strand + 2]]);
        }
        let outcomes = totals.apply(&counts, &cells);
        for (strand, &cells) in outcomes.iter().enumerate() {
            store(cells, next, strand * ROWS + row);
        }
    }
}

/// Writes a frame's next generation to `next`, by running the program once for each strand.
///
/// The program's first nine registers are the west, middle and east columns of the neighbourhood,
/// three registers each. One strand's middle and east are the next strand's west and middle. So the
/// registers start one column later for each strand, and only the east column is copied:
///
/// ```text
/// columns in memory:  4' 0  1  2  3  4  0'     (' is a strand moved by one bit)
/// strand 0 reads:     W  M  E
/// strand 1 reads:        W  M  E
/// ```
#[inline(always)]
fn by_program<S: Simd>(
    simd: S,
    program: &Program,
    registers: &mut Registers,
    generation: u64,
    rows: [&Words; 3],
    next: &mut Words,
) {
    let lanes = S::u32s::LEN;
    // The extra registers are room for the start to move along.
    let registers = program.registers(registers, ROWS, 3 * (STRANDS - 1));
    copy_column(simd, rows, STRANDS - 1, Shift::East, registers);
    copy_column(simd, rows, 0, Shift::None, &mut registers[COLUMN_WORDS..]);
    for strand in 0..STRANDS {
        let registers = &mut registers[strand * COLUMN_WORDS..];
        let east = &mut registers[2 * COLUMN_WORDS..];
        if strand + 1 < STRANDS {
            copy_column(simd, rows, strand + 1, Shift::None, east);
        } else {
            copy_column(simd, rows, 0, Shift::West, east);
        }
        let (nine, counts) = registers.split_at_mut(FIRST_COUNT * ROWS);
        count_cells(simd, nine, &mut counts[..4 * ROWS]);
        let result = program.run(simd, registers, ROWS, generation);
        for vector in 0..ROWS / lanes {
            store(load(simd, result, vector * lanes), next, strand * ROWS + vector * lanes);
        }
    }
}

/// A column is three registers: the cells above a strand's, its own and those below.
const COLUMN_WORDS: usize = 3 * ROWS;

/// The way in which a strand's cells move by one bit, to lie beside the strand at the other end.
#[derive(Clone, Copy)]
enum Shift {
    None,
    East,
    West,
}

/// Fills three registers with the cells above a strand's, its own and those below. `Shift::East`
/// turns the last strand into the western neighbours of the first, and `Shift::West` turns the
/// first into the eastern neighbours of the last.
#[inline(always)]
fn copy_column<S: Simd>(
    simd: S,
    rows: [&Words; 3],
    strand: usize,
    shift: Shift,
    registers: &mut [u32],
) {
    let registers = &mut registers[..COLUMN_WORDS];
    for vector in 0..ROWS / S::u32s::LEN {
        let row = vector * S::u32s::LEN;
        for (height, words) in rows.iter().enumerate() {
            let cells = load(simd, *words, strand * ROWS + row);
            let shifted = match shift {
                Shift::None => cells,
                Shift::East => cells << 1,
                Shift::West => cells >> 1,
            };
            store(shifted, registers, height * ROWS + row);
        }
    }
}

/// Counts the live cells of each 3 x 3 neighbourhood. `nine` is nine registers of `ROWS` words, one
/// for each neighbour, column by column. `bits` gets four registers: the counts' ones, twos, fours
/// and eights.
#[inline(always)]
fn count_cells<S: Simd>(simd: S, nine: &[u32], bits: &mut [u32]) {
    for vector in 0..ROWS / S::u32s::LEN {
        let row = vector * S::u32s::LEN;
        let mut sums = [[S::u32s::splat(simd, 0); 2]; 3];
        for (column, sum) in sums.iter_mut().enumerate() {
            let top = 3 * column * ROWS + row;
            *sum = sum_of_three([
                load(simd, nine, top),
                load(simd, nine, top + ROWS),
                load(simd, nine, top + 2 * ROWS),
            ]);
        }
        let [ones, twos, fours, eights] = Count::of(sums).bits();
        store(ones, bits, row);
        store(twos, bits, ROWS + row);
        store(fours, bits, 2 * ROWS + row);
        store(eights, bits, 3 * ROWS + row);
    }
}
