//! One bit plane of many boards of the same size.
//!
//! The boards lie one below another, and are cut into *columns* of up to 32 cells, so that a word holds
//! one row of one column. A column's words lie together, and one vector holds several rows whichever
//! boards they belong to. Each board has a *halo* row above and below it, which repeats its far edge or
//! stays dead:
//!
//! ```text
//! column 0:   halo | board 0 | halo | halo | board 1 | halo | ..
//! column 1:   halo | board 0 | halo | halo | board 1 | halo | ..
//! ```

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::logic::Logic;
use crate::logic::any_table::{ByteTable, lines_across};
use crate::logic::counting::{Count, Parity, Totals, life, sum_of_three};
use crate::logic::states::Plane;

/// The cells in a row of a column.
pub const COLUMN: usize = u32::BITS as usize;
const WORDS_IN_A_LINE: usize = 16;

/// The size and the number of a sheet's boards.
#[derive(Clone, Copy)]
pub struct Layout {
    pub width: usize,
    pub height: usize,
    pub boards: usize,
    pub wraps: bool,
}

impl Layout {
    pub fn columns(self) -> usize {
        self.width.div_ceil(COLUMN)
    }

    /// The cells across one of the columns.
    pub fn column_width(self, column: usize) -> usize {
        COLUMN.min(self.width - COLUMN * column)
    }

    /// The rows of all the boards, with their halos.
    fn rows(self) -> usize {
        self.boards * (self.height + 2)
    }

    /// The words from one column to the next. They are an odd number of cache lines, so that the columns
    /// spread over the cache.
    pub fn stride(self) -> usize {
        (self.rows().div_ceil(WORDS_IN_A_LINE) | 1) * WORDS_IN_A_LINE
    }

    /// The word of a board's top row in column 0. A spare line comes before the first column.
    pub fn top_of(self, board: usize) -> usize {
        WORDS_IN_A_LINE + board * (self.height + 2) + 1
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u32; WORDS_IN_A_LINE]);

#[derive(Clone)]
pub struct Sheet {
    layout: Layout,
    lines: Vec<CacheLine>,
}

impl Sheet {
    pub fn new(layout: Layout) -> Self {
        // A spare line at each end lets the first and the last vector look beyond themselves.
        let lines = layout.columns() * layout.stride() / WORDS_IN_A_LINE + 2;
        Self { layout, lines: vec![CacheLine::zeroed(); lines] }
    }

    /// Gives the halos what lies beyond each board's top and bottom.
    #[inline(always)]
    pub fn fill_halos(&mut self) {
        let layout @ Layout { height, wraps, .. } = self.layout;
        let kept = if wraps { u32::MAX } else { 0 };
        let columns = self.all_words_mut()[WORDS_IN_A_LINE..].chunks_exact_mut(layout.stride());
        for column in columns.take(layout.columns()) {
            for board in column[..layout.rows()].chunks_exact_mut(height + 2) {
                board[0] = board[height] & kept;
                board[height + 1] = board[1] & kept;
            }
        }
    }
}

impl Plane for Sheet {
    #[inline(always)]
    fn all_words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.lines)
    }

    #[inline(always)]
    fn all_words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }

    fn step(&self, level: Level, logic: &Logic, generation: u64, next: &mut Self) {
        let parity = (generation % 2) as usize;
        match logic {
            Logic::Life => dispatch!(level, simd => step(simd, &ByLife, self, next)),
            Logic::Totals(totals) => {
                dispatch!(level, simd => step(simd, &totals[parity], self, next))
            }
            Logic::Table(tables) => {
                dispatch!(level, simd => step(simd, &tables[parity].by_columns, self, next))
            }
        }
        next.fill_halos();
    }
}

/// One of the kinds of [`Logic`]. It takes each cell with those above and below it as a *line*, which
/// it holds in `N` vectors.
trait LineRule<const N: usize> {
    fn line<S: Simd>(cells: [S::u32s; 3]) -> [S::u32s; N];

    /// The next generation of `cells`, from the lines west of them, at them and east of them.
    fn next<S: Simd>(&self, lines: [[S::u32s; N]; 3], cells: S::u32s) -> S::u32s;
}

struct ByLife;

impl LineRule<2> for ByLife {
    #[inline(always)]
    fn line<S: Simd>(cells: [S::u32s; 3]) -> [S::u32s; 2] {
        sum_of_three(cells)
    }

    #[inline(always)]
    fn next<S: Simd>(&self, sums: [[S::u32s; 2]; 3], cells: S::u32s) -> S::u32s {
        life(sums, cells, Parity::Even)
    }
}

impl LineRule<2> for Totals {
    #[inline(always)]
    fn line<S: Simd>(cells: [S::u32s; 3]) -> [S::u32s; 2] {
        sum_of_three(cells)
    }

    #[inline(always)]
    fn next<S: Simd>(&self, sums: [[S::u32s; 2]; 3], cells: S::u32s) -> S::u32s {
        self.apply(&[Count::of(sums)], &[cells])[0]
    }
}

impl LineRule<3> for ByteTable {
    #[inline(always)]
    fn line<S: Simd>(cells: [S::u32s; 3]) -> [S::u32s; 3] {
        cells
    }

    #[inline(always)]
    fn next<S: Simd>(&self, [west, own, east]: [[S::u32s; 3]; 3], _: S::u32s) -> S::u32s {
        self.apply([lines_across(west), lines_across(own), lines_across(east)])
    }
}

/// One vector of a column's rows.
#[derive(Clone, Copy)]
struct Strip<V, const N: usize> {
    cells: V,
    line: [V; N],
    /// The bit of its last cell.
    last_bit: u32,
}

/// The strip that starts at the word `first`.
#[inline(always)]
fn strip<S: Simd, R: LineRule<N>, const N: usize>(
    simd: S,
    words: &[u32],
    first: usize,
    width: usize,
) -> Strip<S::u32s, N> {
    let lanes = S::u32s::LEN;
    let rows = &words[first - 1..][..lanes + 2];
    let above = S::u32s::from_slice(simd, &rows[..lanes]);
    let cells = S::u32s::from_slice(simd, &rows[1..][..lanes]);
    let below = S::u32s::from_slice(simd, &rows[2..]);
    Strip { cells, line: R::line::<S>([above, cells, below]), last_bit: width as u32 - 1 }
}

/// The next generation of the middle one of three strips that lie side by side.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "counted loops unroll into vector registers")]
fn next_of<S: Simd, const N: usize>(
    rule: &impl LineRule<N>,
    [west, own, east]: [Strip<S::u32s, N>; 3],
) -> S::u32s {
    let mut lines = [own.line; 3];
    for part in 0..N {
        lines[0][part] = own.line[part] << 1 | west.line[part] >> west.last_bit;
        lines[2][part] = own.line[part] >> 1 | east.line[part] << own.last_bit;
    }
    // The bits beyond the last cell must stay clear, as the shifts bring them in.
    rule.next::<S>(lines, own.cells) & (u32::MAX >> (COLUMN as u32 - 1 - own.last_bit))
}

#[inline(always)]
fn step<S: Simd, R: LineRule<N>, const N: usize>(
    simd: S,
    rule: &R,
    sheet: &Sheet,
    next: &mut Sheet,
) {
    let layout = sheet.layout;
    let words = sheet.all_words();
    let next = next.all_words_mut();
    let lanes = S::u32s::LEN;
    let stride = layout.stride();
    let last = layout.columns() - 1;
    let last_width = layout.column_width(last);
    let none = S::u32s::splat(simd, 0);
    let dead = Strip { cells: none, line: [none; N], last_bit: 0 };
    for vector in 0..layout.rows().div_ceil(lanes) {
        let top = WORDS_IN_A_LINE + vector * lanes;
        let last_strip = strip::<S, R, N>(simd, words, top + last * stride, last_width);
        let mut west = if layout.wraps { last_strip } else { dead };
        let mut beyond = west;
        if last > 0 {
            let mut own = strip::<S, R, N>(simd, words, top, COLUMN);
            beyond = if layout.wraps { own } else { dead };
            for column in 0..last {
                let first = top + column * stride;
                // The last strip's width is not needed while it is only the eastern neighbour.
                let east = strip::<S, R, N>(simd, words, first + stride, COLUMN);
                next_of::<S, N>(rule, [west, own, east]).store_slice(&mut next[first..][..lanes]);
                west = own;
                own = east;
            }
        }
        next_of::<S, N>(rule, [west, last_strip, beyond])
            .store_slice(&mut next[top + last * stride..][..lanes]);
    }
}
