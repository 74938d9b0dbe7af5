//! Boards while they are being advanced, and the way between their bytes and their bits.

use emberlife_life::Rule;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x32, u8x32};

use super::sheet::{COLUMN, Layout, Sheet};
use crate::cpu::Vectors;
use crate::logic::states::{Gates, Plane, PlaneStepper};

/// Some boards of one size under one rule, as a [`Sheet`] for each bit of their states.
pub struct Stack<'a> {
    vectors: Vectors,
    rule: &'a Rule,
    gates: &'a Gates,
    layout: Layout,
    pub generation: u64,
    stepper: PlaneStepper<Sheet>,
    /// The planes before and after a generation, which take turns.
    cells: Vec<Sheet>,
    next: Vec<Sheet>,
}

/// Where some rows lie in a stack. They go on from one board into the next.
#[derive(Clone, Copy)]
pub struct Start {
    pub board: usize,
    pub row: usize,
}

impl<'a> Stack<'a> {
    /// Blank boards at a `generation`.
    pub fn new(
        vectors: Vectors,
        rule: &'a Rule,
        gates: &'a Gates,
        layout: Layout,
        generation: u64,
    ) -> Self {
        let blank = || Vec::from_iter((0..rule.planes()).map(|_| Sheet::new(layout)));
        let stepper = PlaneStepper::new(vectors.0, Sheet::new(layout));
        Self { vectors, rule, gates, layout, generation, stepper, cells: blank(), next: blank() }
    }

    fn level(&self) -> Level {
        self.vectors.0
    }

    /// Cells are stored XOR this word, so that empty space is 0 under a rule with B0.
    fn background(&self) -> u32 {
        if self.rule.has_live_background(self.generation) { u32::MAX } else { 0 }
    }

    /// Takes in whole rows of `states`. After the last such call, [`Self::begin`] must be called.
    pub fn put(&mut self, start: Start, states: &[u8]) {
        let background = self.background();
        let Self { layout, cells, .. } = self;
        dispatch!(self.vectors.0, simd => for (plane, sheet) in cells.iter_mut().enumerate() {
            let words = sheet.all_words_mut();
            for_each_word(*layout, start, states.len(), #[inline(always)] |word, first, mask| {
                let is_set = (load(simd, &states[first..]) & (1 << plane)).simd_ne(0);
                words[word] = (is_set.to_bitmask() as u32 ^ background) & mask;
            });
        })
    }

    pub fn begin(&mut self) {
        self.cells.iter_mut().for_each(Sheet::fill_halos);
        self.stepper.begin(self.gates, &self.cells);
    }

    pub fn advance(&mut self, generations: u64) {
        let Self { vectors, gates, generation, stepper, cells, next, .. } = self;
        vectors.run(
            #[inline(always)]
            || {
                for _ in 0..generations {
                    stepper.step(gates, *generation, cells, next);
                    std::mem::swap(cells, next);
                    *generation = generation.wrapping_add(1);
                }
            },
        );
    }

    /// Fills `states` with whole rows.
    pub fn get(&self, start: Start, states: &mut [u8]) {
        let background = self.background();
        let (lowest, higher) = self.cells.split_first().expect("a rule has a plane");
        let lowest = lowest.all_words();
        dispatch!(self.level(), simd => {
            for_each_word(self.layout, start, states.len(), #[inline(always)] |word, first, _| {
                let mut bytes = spread(simd, lowest[word] ^ background, 1);
                for (plane, sheet) in higher.iter().enumerate() {
                    bytes |= spread(simd, sheet.all_words()[word], 2 << plane);
                }
                store(bytes, &mut states[first..]);
            });
        })
    }

    /// The cells of a board that are not dead.
    #[inline(always)]
    pub fn population(&self, board: usize) -> u64 {
        let layout = self.layout;
        let mut count = 0;
        for column in 0..layout.columns() {
            let top = layout.top_of(board) + column * layout.stride();
            let rows = top..top + layout.height;
            if let [sheet] = &self.cells[..] {
                count += u64::from(
                    sheet.all_words()[rows].iter().map(|word| word.count_ones()).sum::<u32>(),
                );
            } else {
                let occupied =
                    |row| self.cells.iter().fold(0, |any, sheet| any | sheet.all_words()[row]);
                count +=
                    rows.map(|row: usize| u64::from(u32::count_ones(occupied(row)))).sum::<u64>();
            }
        }
        if self.background() == 0 { count } else { (layout.width * layout.height) as u64 - count }
    }
}

/// Calls `visit` for each word of the rows that so many `cells` make from `start` on, in reading
/// order. It is given the word's index, that of its first cell, and the bits that hold cells.
#[inline(always)]
fn for_each_word(
    layout: Layout,
    start: Start,
    cells: usize,
    mut visit: impl FnMut(usize, usize, u32),
) {
    let stride = layout.stride();
    let last = layout.columns() - 1;
    let last_mask = u32::MAX >> (COLUMN - layout.column_width(last));
    let mut word = layout.top_of(start.board) + start.row;
    let mut rows_left = layout.height - start.row;
    let mut first = 0;
    while first < cells {
        for column in 0..last {
            visit(word + column * stride, first + column * COLUMN, u32::MAX);
        }
        visit(word + last * stride, first + last * COLUMN, last_mask);
        first += layout.width;
        word += 1;
        rows_left -= 1;
        if rows_left == 0 {
            // Two halo rows lie before the next board.
            word += 2;
            rows_left = layout.height;
        }
    }
}

/// The first 32 `states`, or as many as there are.
#[inline(always)]
fn load<S: Simd>(simd: S, states: &[u8]) -> u8x32<S> {
    if let Some(whole) = states.first_chunk::<COLUMN>() {
        return u8x32::from_slice(simd, whole);
    }
    let mut padded = [0; COLUMN];
    padded[..states.len()].copy_from_slice(states);
    u8x32::from_slice(simd, &padded)
}

/// Writes the first 32 `states`, or as many as there are. A narrow row spills into the next, which is
/// written after it.
#[inline(always)]
fn store<S: Simd>(bytes: u8x32<S>, states: &mut [u8]) {
    match states.first_chunk_mut::<COLUMN>() {
        Some(whole) => bytes.store_slice(whole),
        None => states.copy_from_slice(&bytes.as_slice()[..states.len()]),
    }
}

/// A byte for each of the `bits`, which is `value` if that is set.
#[inline(always)]
fn spread<S: Simd>(simd: S, bits: u32, value: u8) -> u8x32<S> {
    mask8x32::from_bitmask(simd, bits.into())
        .select(u8x32::splat(simd, value), u8x32::splat(simd, 0))
}
