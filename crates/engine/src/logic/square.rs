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

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8, u32x16};

use super::Logic;
use super::any_table::{ByteTable, lines_along};
use super::counting::{Count, Parity, Sum, Totals, life, sum_of_three};
use super::states::Plane;
use super::word::{Word, has_ternary_gates};

pub type Square<V> = [V; 4];

/// The squares that keep the widest vectors busy.
pub const BATCH: usize = 4;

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

/// The square's next generation under any table.
#[inline(always)]
fn by_table<S: Simd, V: Word<S>>(table: &ByteTable, cells: Square<V>) -> Square<V> {
    // The rows above 0, 4, 8 are -1, 3, 7, which is vector 3 moved one lane, and `below` is vector
    // 0 moved the other way.
    let above = lines_along(cells[3].rotate_elements_right::<1>());
    let first = lines_along(cells[0]);
    let second = lines_along(cells[1]);
    let third = lines_along(cells[2]);
    let fourth = lines_along(cells[3]);
    let below = lines_along(cells[0].rotate_elements_left::<1>());
    [
        table.apply([above, first, second]),
        table.apply([first, second, third]),
        table.apply([second, third, fourth]),
        table.apply([third, fourth, below]),
    ]
}

/// Runs squares of two states through some generations. Each gate waits for the one before, so a
/// second square takes little longer than one alone.
#[inline(always)]
fn advance_together<S: Simd, V: Word<S>, const N: usize>(
    logic: &Logic,
    generations: Range<u64>,
    mut squares: [Square<V>; N],
) -> [Square<V>; N] {
    match logic {
        Logic::Life => {
            for _ in generations {
                for cells in &mut squares {
                    *cells = by_life(*cells);
                }
            }
        }
        Logic::Totals(totals) => {
            for generation in generations {
                for cells in &mut squares {
                    *cells = by_totals(totals[(generation % 2) as usize], *cells);
                }
            }
        }
        Logic::Table(tables) => {
            for cells in &mut squares {
                for generation in generations.clone() {
                    *cells = by_table(&tables[(generation % 2) as usize].by_rows, *cells);
                }
            }
        }
    }
    squares
}

/// Two squares in the halves of wider vectors.
#[inline(always)]
fn paired<S: Simd>(one: Square<u32x8<S>>, other: Square<u32x8<S>>) -> Square<u32x16<S>> {
    [
        one[0].combine(other[0]),
        one[1].combine(other[1]),
        one[2].combine(other[2]),
        one[3].combine(other[3]),
    ]
}

#[inline(always)]
fn parted<S: Simd>(both: Square<u32x16<S>>) -> [Square<u32x8<S>>; 2] {
    let [a, b, c, d] = [both[0].split(), both[1].split(), both[2].split(), both[3].split()];
    [[a.0, b.0, c.0, d.0], [a.1, b.1, c.1, d.1]]
}

/// Runs `N` squares of two states through some generations. `N` is 1, 2 or [`BATCH`].
#[inline(always)]
pub fn advance<S: Simd, const N: usize>(
    logic: &Logic,
    generations: Range<u64>,
    mut squares: [Square<u32x8<S>>; N],
) -> [Square<u32x8<S>>; N] {
    if N == 1 || !has_ternary_gates::<S>() {
        // Narrow vectors are too few to hold a second square.
        for cells in &mut squares {
            [*cells] = advance_together(logic, generations.clone(), [*cells]);
        }
    } else if N == 2 {
        let [both] = advance_together(logic, generations, [paired(squares[0], squares[1])]);
        [squares[0], squares[1]] = parted(both);
    } else {
        let pairs = [paired(squares[0], squares[1]), paired(squares[2], squares[3])];
        let [first, second] = advance_together(logic, generations, pairs);
        [squares[0], squares[1]] = parted(first);
        [squares[2], squares[3]] = parted(second);
    }
    squares
}

/// One plane of `N` squares, in memory.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct SquarePlane<const N: usize>([[u32; 32]; N]);

impl<const N: usize> SquarePlane<N> {
    pub const BLANK: Self = Self([[0; 32]; N]);

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "counted loops unroll into vector registers")]
    pub fn set<S: Simd>(&mut self, index: usize, square: Square<u32x8<S>>) {
        for part in 0..4 {
            square[part].store_slice(&mut self.0[index][8 * part..][..8]);
        }
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "counted loops unroll into vector registers")]
    pub fn get<S: Simd>(&self, simd: S, index: usize) -> Square<u32x8<S>> {
        let mut square = [u32x8::splat(simd, 0); 4];
        for part in 0..4 {
            square[part] = u32x8::from_slice(simd, &self.0[index][8 * part..][..8]);
        }
        square
    }
}

impl<const N: usize> Plane for SquarePlane<N> {
    #[inline(always)]
    fn all_words(&self) -> &[u32] {
        self.0.as_flattened()
    }

    #[inline(always)]
    fn all_words_mut(&mut self) -> &mut [u32] {
        self.0.as_flattened_mut()
    }

    #[expect(clippy::needless_range_loop, reason = "counted loops unroll into vector registers")]
    fn step(&self, level: Level, logic: &Logic, generation: u64, next: &mut Self) {
        let parity = generation % 2;
        dispatch!(level, simd => {
            let mut squares = [self.get(simd, 0); N];
            for index in 1..N {
                squares[index] = self.get(simd, index);
            }
            squares = advance(logic, parity..parity + 1, squares);
            for index in 0..N {
                next.set(index, squares[index]);
            }
        })
    }
}
