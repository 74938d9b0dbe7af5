//! One generation of 32 x 32 cells, for HashLife's leaves and the arena.
//!
//! The cells are four vectors of eight rows. The rows are dealt out like cards, so that the rows next
//! to those of one vector are simply the next vector:
//!
//! ```text
//! vector 0: rows 0 4  8 .. 28        vector 2: rows 2 6 10 .. 30
//! vector 1: rows 1 5  9 .. 29        vector 3: rows 3 7 11 .. 31
//! ```
//!
//! Vectors of sixteen words hold two such squares, one in each half. Whatever comes in from beyond a
//! square's edges is wrong, and spreads by one cell a generation.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};

use super::Logic;
use super::counting::{Count, Parity, Sum, Totals, life, sum_of_three};
use super::program::{FIRST_COUNT, Program, Registers};
use super::states::Plane;
use super::word::Word;

pub type Square<V> = [V; 4];

/// Each cell's western neighbour, itself and its eastern neighbour.
#[inline(always)]
fn beside<S: Simd, V: Word<S>>(rows: V) -> [V; 3] {
    [rows << 1, rows, rows >> 1]
}

/// Adds each cell to its western and eastern neighbours. Returns `[above, v0, v1, v2, v3, below]`,
/// where `v0` to `v3` are the sums for the four vectors.
///
/// The rows above 0, 4, 8 are -1, 3, 7, which is vector 3 moved one lane. Likewise the rows below
/// 3, 7, 11 are 4, 8, 12, which is vector 0 moved one lane the other way.
#[inline(always)]
fn row_sums<S: Simd, V: Word<S>>(cells: Square<V>) -> [Sum<V>; 6] {
    let first = sum_of_three(beside(cells[0]));
    let second = sum_of_three(beside(cells[1]));
    let third = sum_of_three(beside(cells[2]));
    let fourth = sum_of_three(beside(cells[3]));
    let above = [fourth[0].rotate_elements_right::<1>(), fourth[1].rotate_elements_right::<1>()];
    let below = [first[0].rotate_elements_left::<1>(), first[1].rotate_elements_left::<1>()];
    [above, first, second, third, fourth, below]
}

/// For each of the four vectors, the live cells in each cell's 3 x 3 neighbourhood, itself
/// included.
#[inline(always)]
fn counts<S: Simd, V: Word<S>>(cells: Square<V>) -> [Count<V>; 4] {
    let [above, first, second, third, fourth, below] = row_sums(cells);
    [
        Count::of([above, first, second]),
        Count::of([first, second, third]),
        Count::of([second, third, fourth]),
        Count::of([third, fourth, below]),
    ]
}

/// The square's next generation under Life. Alternating the parity lets two rows share some gates.
#[inline(always)]
fn by_life<S: Simd, V: Word<S>>(cells: Square<V>) -> Square<V> {
    let [above, first, second, third, fourth, below] = row_sums(cells);
    [
        life([above, first, second], cells[0], Parity::Even),
        life([first, second, third], cells[1], Parity::Odd),
        life([second, third, fourth], cells[2], Parity::Even),
        life([third, fourth, below], cells[3], Parity::Odd),
    ]
}

#[inline(always)]
fn by_totals<S: Simd, V: Word<S>>(totals: Totals, cells: Square<V>) -> Square<V> {
    totals.apply(&counts(cells), &cells)
}

/// The square's next generation under an interpreted program. A register is a whole square, of four
/// vectors or *parts*. Register `3 * column + row` gets that cell of each 3 x 3 neighbourhood, and
/// the next four get the bits of the neighbourhood's count.
#[inline(always)]
fn by_program<S: Simd, V: Word<S>>(
    program: &Program,
    registers: &mut [u32],
    generation: u64,
    cells: Square<V>,
) -> Square<V> {
    let simd = cells[0].token();
    let words = 4 * V::LEN;
    let [first, second, third, fourth] = cells;
    // The rows above 0, 4, 8 are -1, 3, 7, which is vector 3 moved one lane, and `below` is vector
    // 0 moved the other way. So `rows[part..part + 3]` lie above, at and below vector `part`.
    let above = fourth.rotate_elements_right::<1>();
    let below = first.rotate_elements_left::<1>();
    let rows = [above, first, second, third, fourth, below];

    let inputs = &mut registers[..FIRST_COUNT * words];
    for part in 0..4 {
        for row in 0..3 {
            for (column, cells) in beside(rows[part + row]).iter().enumerate() {
                cells.store_slice(
                    &mut inputs[(3 * column + row) * words + part * V::LEN..][..V::LEN],
                );
            }
        }
    }
    let inputs = &mut registers[FIRST_COUNT * words..][..4 * words];
    for (part, count) in counts(cells).iter().enumerate() {
        for (bit, cells) in count.bits().iter().enumerate() {
            cells.store_slice(&mut inputs[bit * words + part * V::LEN..][..V::LEN]);
        }
    }
    read(simd, program.run(simd, registers, words, generation))
}

#[inline(always)]
fn read<S: Simd, V: Word<S>>(simd: S, words: &[u32]) -> Square<V> {
    let mut square = [V::splat(simd, 0); 4];
    for (part, rows) in square.iter_mut().enumerate() {
        *rows = V::from_slice(simd, &words[part * V::LEN..][..V::LEN]);
    }
    square
}

/// Runs a square through some generations of a program. It is never inlined, because the
/// interpreter is large, so `vectorize` must turn the vector instructions on again inside it.
#[inline(never)]
fn advance_by_program<S: Simd, V: Word<S>>(
    program: &Program,
    registers: &mut Registers,
    generations: std::ops::Range<u64>,
    mut cells: Square<V>,
) -> Square<V> {
    cells[0].token().vectorize(
        #[inline(always)]
        || {
            let registers = program.registers(registers, 4 * V::LEN, 0);
            for generation in generations {
                cells = by_program(program, registers, generation, cells);
            }
            cells
        },
    )
}

/// Runs a square of two states through some generations.
#[inline(always)]
pub fn advance<S: Simd, V: Word<S>>(
    logic: &Logic,
    registers: &mut Registers,
    generations: std::ops::Range<u64>,
    mut cells: Square<V>,
) -> Square<V> {
    match logic {
        Logic::Life => {
            for _ in generations {
                cells = by_life(cells);
            }
        }
        Logic::Totals(totals) => {
            for generation in generations {
                cells = by_totals(totals[(generation % 2) as usize], cells);
            }
        }
        Logic::Program(program) => {
            cells = advance_by_program(program, registers, generations, cells)
        }
    }
    cells
}

/// One plane of a square, in memory.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct SquarePlane([u32; 32]);

impl SquarePlane {
    #[inline(always)]
    pub fn of<S: Simd>(square: Square<u32x8<S>>) -> Self {
        let mut plane = Self::BLANK;
        for (part, rows) in square.iter().enumerate() {
            rows.store_slice(&mut plane.0[8 * part..][..8]);
        }
        plane
    }

    #[inline(always)]
    pub fn square<S: Simd>(&self, simd: S) -> Square<u32x8<S>> {
        read(simd, &self.0)
    }
}

impl Plane for SquarePlane {
    const BLANK: Self = Self([0; 32]);

    #[inline(always)]
    fn all_words(&self) -> &[u32] {
        &self.0
    }

    #[inline(always)]
    fn all_words_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }

    fn step(
        &self,
        level: Level,
        logic: &Logic,
        registers: &mut Registers,
        generation: u64,
        next: &mut Self,
    ) {
        let parity = generation % 2;
        dispatch!(level, simd => {
            *next = Self::of(advance(logic, registers, parity..parity + 1, self.square(simd)));
        })
    }
}
