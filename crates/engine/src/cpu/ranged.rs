//! One generation of a long-range rule, by running sums.
//!
//! The cells within reach of a tile are its *window*. Each cell of the window gets the sum of its
//! row so far, so that any span of a row is the difference of two sums. Every array here holds one
//! column after another, so that a vector holds rows. Sums may overflow, but their differences are
//! still right.
//!
//! A *stripe* is the window's columns or rows that come from one tile. A *strand* is one of the
//! five words that a row's cells are dealt out to, and a *part* is a piece of such a word that is
//! as wide as a count.

use std::num::Wrapping;
use std::ops::{Add, BitAnd, BitOr, Mul, Range, Sub};

use emberlife_life::TilePos;

use super::counter::{CountWidth, Counter, SpanBox, Stripe};
use super::frame::Frame;
use super::strands::{HALO, SIDE, STRANDS, Strands};
use super::tiles::Tiles;

/// Columns are padded to a multiple of this many rows, so that loops end with whole vectors.
const ROW_GROUP: usize = 32;

/// Columns that are counted together, so that their stacks stay in the first-level cache.
const COLUMN_GROUP: usize = 16;

/// A number that wraps round, of 8, 16 or 32 bits.
trait Count:
    Copy
    + Default
    + Ord
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
{
    const BITS: usize;
    /// A word of a strand is cut into this many numbers.
    const PARTS: usize = 32 / Self::BITS;

    /// The low bits of a word.
    fn of(word: u32) -> Self;
    fn word(self) -> u32;

    /// The part of a row's strands that holds a column of a tile, and the column's bit in it.
    #[inline(always)]
    fn place_of(column: usize) -> (usize, Self) {
        let strand = (HALO + column) % STRANDS;
        let bit = (HALO + column) / STRANDS;
        (strand * Self::PARTS + bit / Self::BITS, Self::of(1 << (bit % Self::BITS)))
    }
}

macro_rules! impl_count {
    ($number:ty) => {
        impl Count for Wrapping<$number> {
            const BITS: usize = <$number>::BITS as usize;

            #[inline(always)]
            fn of(word: u32) -> Self {
                Wrapping(word as $number)
            }

            #[inline(always)]
            fn word(self) -> u32 {
                self.0.into()
            }
        }
    };
}

impl_count!(u8);
impl_count!(u16);
impl_count!(u32);

/// One thread's scratch space. Only the one for the rule's width is used.
#[derive(Default)]
pub struct Windows {
    narrow: Window<Wrapping<u8>>,
    medium: Window<Wrapping<u16>>,
    wide: Window<Wrapping<u32>>,
}

/// A tile at one generation.
pub struct TileInput<'a> {
    pub counter: &'a Counter,
    pub tiles: &'a Tiles,
    pub pos: TilePos,
    pub generation: u64,
    pub live: &'a Frame,
}

impl Windows {
    /// Writes to `by_rule` the cells of the tile that the rule has live next.
    #[inline(always)]
    pub fn step(&mut self, input: &TileInput, by_rule: &mut Frame) {
        by_rule.words_mut().fill(0);
        match input.counter.width {
            CountWidth::U8 => self.narrow.step(input, by_rule),
            CountWidth::U16 => self.medium.step(input, by_rule),
            CountWidth::U32 => self.wide.step(input, by_rule),
        }
    }
}

#[derive(Default)]
struct Window<T> {
    /// The rows in each column, of every array below.
    height: usize,
    /// For each state that counts and each strand, the cells of one column of tiles.
    words: Vec<u32>,
    /// The same, with each word cut into parts.
    parts: Vec<T>,
    /// For each cell, the weight of the cells to its left.
    sums: Vec<T>,
    /// Sums of spans that lie one on another, and room for stacks that are twice as deep.
    stacks: [Vec<T>; 2],
    /// The count of each cell of the tile, in each way of counting.
    counts: [Vec<T>; 2],
}

impl<T: Count> Window<T> {
    /// Counts the neighbours of each cell of the tile, and sets in `by_rule` the cells that live
    /// next. Most rules have one *way* of counting. Triangular and checkerboard neighbourhoods have
    /// two, which alternate from cell to cell.
    #[inline(always)]
    fn step(&mut self, input: &TileInput, by_rule: &mut Frame) {
        let TileInput { counter, tiles, pos, .. } = *input;
        let grid = counter.grid.rect();
        let columns = counter.stripes(pos.origin().x, grid.min.x..=grid.max.x);
        let rows = counter.stripes(pos.origin().y, grid.min.y..=grid.max.y);
        let tile_at = |x: &Stripe, y: &Stripe| tiles.cells_at(TilePos { x: x.tile, y: y.tile });
        if columns.iter().all(|x| rows.iter().all(|y| tile_at(x, y).is_empty())) {
            return;
        }

        self.make_room(counter);
        for (number, way) in counter.ways.iter().enumerate() {
            // A second way uses the same sums as the first, unless it counts other cells.
            if number == 0 || way.parity.is_some() {
                self.add_up(input, &columns, &rows, way.parity);
            }
            self.counts[number].fill(T::default());
            for first_column in (0..SIDE).step_by(COLUMN_GROUP) {
                for span_box in &way.boxes {
                    self.count_box(counter.reach, span_box, number, first_column);
                }
            }
        }
        if counter.ways.len() == 2 {
            let steps_from_grid_corner = pos.origin().x - grid.min.x + pos.origin().y - grid.min.y;
            self.merge_ways(if counter.turns_follow_grid { steps_from_grid_corner } else { 0 });
        }
        self.decide(input, by_rule);
    }

    /// Fills the sums from the tiles that the window's `columns` and `rows` cross. With a `parity`,
    /// only the cells count whose column and row add up to that, modulo 2.
    #[inline(always)]
    fn add_up(
        &mut self,
        input: &TileInput,
        columns: &[Stripe],
        rows: &[Stripe],
        parity: Option<usize>,
    ) {
        let TileInput { counter, tiles, .. } = *input;
        let mut columns_done = 0;
        for x in columns {
            self.skip_columns(columns_done..x.first_in_window);
            self.words.fill(0);
            for y in rows {
                self.copy_counted_cells(
                    counter,
                    tiles.cells_at(TilePos { x: x.tile, y: y.tile }),
                    y,
                );
            }
            self.cut_words();
            for column in 0..x.len {
                self.add_column(
                    counter,
                    x.first_in_window + column,
                    x.first_in_tile + column,
                    parity,
                );
            }
            columns_done = x.first_in_window + x.len;
        }
        self.skip_columns(columns_done..SIDE + 2 * counter.reach);
    }

    /// Sizes every array for the window that the rule's reach needs.
    fn make_room(&mut self, counter: &Counter) {
        let width = SIDE + 2 * counter.reach;
        let height = width.next_multiple_of(ROW_GROUP);
        self.height = height;
        self.words.resize(counter.weights.len() * STRANDS * height, 0);
        self.parts.resize(self.words.len() * T::PARTS, T::default());
        // There is one more column of sums than of cells. The sums and the stacks also get a spare
        // column, because a loop over many columns starts part of the way down one and ends as far
        // into another.
        self.sums.resize((width + 2) * height, T::default());
        for stack in &mut self.stacks {
            stack.resize((COLUMN_GROUP + 1) * height, T::default());
        }
        for counts in &mut self.counts[..counter.ways.len()] {
            counts.resize(SIDE * height, T::default());
        }
    }

    /// Carries the sums across columns that lie beyond a dead edge.
    #[inline(always)]
    fn skip_columns(&mut self, columns: Range<usize>) {
        for column in columns {
            let start = column * self.height;
            self.sums.copy_within(start..start + self.height, start + self.height);
        }
    }

    /// Fills some `rows` of `words` from a tile's `planes`. For each state that counts, and each
    /// strand, a bit is set where a cell has that state.
    #[inline(always)]
    fn copy_counted_cells(&mut self, counter: &Counter, planes: &[Strands], rows: &Stripe) {
        if planes.is_empty() {
            return;
        }
        // `words` has one column of `height` words for each pair of a state and a strand. Column
        // `index` is for state number `index / STRANDS` and strand `index % STRANDS`.
        for (index, words) in self.words.chunks_exact_mut(self.height).enumerate() {
            let (state, _) = counter.weights[index / STRANDS];
            let words = &mut words[rows.first_in_window..][..rows.len];
            words.fill(u32::MAX);
            for (bit, plane) in planes.iter().enumerate() {
                // A cell has the state if each plane agrees with that bit of it. So a plane is
                // inverted where the bit is 0, and all are then combined by AND.
                let inversion = if state >> bit & 1 == 1 { 0 } else { u32::MAX };
                let source = &plane.words[index % STRANDS][rows.first_in_tile..];
                for (word, source) in words.iter_mut().zip(source) {
                    *word &= source ^ inversion;
                }
            }
        }
    }

    /// Cuts each 32-bit word into numbers as narrow as the counts, so that a vector of cells lines
    /// up with a vector of sums.
    ///
    /// With 8-bit counts, for example, column 0 of `words` becomes columns 0 to 3 of `parts`,
    /// lowest byte first.
    #[inline(always)]
    fn cut_words(&mut self) {
        for (index, parts) in self.parts.chunks_exact_mut(self.height).enumerate() {
            let words = &self.words[index / T::PARTS * self.height..];
            let shift = index % T::PARTS * T::BITS;
            for (part, word) in parts.iter_mut().zip(words) {
                *part = T::of(word >> shift);
            }
        }
    }

    /// Makes the sums that end with one column, from those that end before it. The column is number
    /// `in_window` of the window, and `in_tile` of the tile whose cells are in `parts`.
    #[inline(always)]
    fn add_column(
        &mut self,
        counter: &Counter,
        in_window: usize,
        in_tile: usize,
        parity: Option<usize>,
    ) {
        let height = self.height;
        let (part, bit) = T::place_of(in_tile);
        // Each row is tested against the column's bit, or against 0 if its cell has the wrong
        // parity.
        let mut bits = [bit; ROW_GROUP];
        if let Some(parity) = parity {
            for left_out in ((in_window + parity + 1) % 2..ROW_GROUP).step_by(2) {
                bits[left_out] = T::default();
            }
        }
        // In each row, `after` becomes `before` plus the weight of this column's cell.
        let (before, after) = self.sums[in_window * height..].split_at_mut(height);
        for (index, &(_, weight)) in counter.weights.iter().enumerate() {
            let weight = T::of(weight as u32);
            let cells = &self.parts[(index * STRANDS * T::PARTS + part) * height..][..height];
            let groups = after.as_chunks_mut::<ROW_GROUP>().0.iter_mut().zip(cells.as_chunks().0);
            for (group, (sums, cells)) in groups.enumerate() {
                // The first state adds to the previous column's sums, and later states to these.
                let earlier = if index == 0 { &before.as_chunks().0[group] } else { &*sums };
                *sums = add_where_set(earlier, cells, &bits, weight);
            }
        }
    }

    /// Adds one box of the neighbourhood to the counts of a group of columns.
    ///
    /// A box is a stack of equal row spans, placed relative to the counted cell. The group is the
    /// `COLUMN_GROUP` columns from `first_column`, and `way` picks the array of counts.
    #[inline(always)]
    fn count_box(&mut self, reach: usize, span_box: &SpanBox, way: usize, first_column: usize) {
        let SpanBox { top, height: box_height } = *span_box;
        let len = COLUMN_GROUP * self.height;
        let counts = &mut self.counts[way][first_column * self.height..][..len];
        let first_row = reach.wrapping_add_signed(top.row as isize);
        // For each cell of the group, this gives the running sum in the box's top row, up to but
        // not including the column `dx` to the cell's right.
        let sums_before = |dx: i32| {
            let column = (reach + first_column).wrapping_add_signed(dx as isize);
            &self.sums[column * self.height + first_row..][..len]
        };
        let [stack, doubled] = &mut self.stacks;
        let ends = sums_before(top.last + 1).iter().zip(sums_before(top.first));
        for (span, (&end, &start)) in stack.iter_mut().zip(ends) {
            *span = end - start;
        }

        // Each entry of `stack` is the sum of `depth` spans, one below another, and `depth` doubles
        // in each turn. A box of height 5 = 1 + 4 takes its row 0 at depth 1, and rows 1 to 4 at
        // depth 4.
        let mut depth = 1;
        let mut counted = 0;
        loop {
            if box_height & depth != 0 {
                add_weighted(counts, &stack[counted..], top.weight);
                counted += depth;
            }
            if counted == box_height {
                return;
            }
            let halves = stack[..len].iter().zip(&stack[depth..]);
            for (sum, (&upper, &lower)) in doubled.iter_mut().zip(halves) {
                *sum = upper + lower;
            }
            std::mem::swap(stack, doubled);
            depth *= 2;
        }
    }

    /// Copies the second way's counts over the first's in every other cell, as on a chessboard. A
    /// cell takes the second way if `steps + column + row` is odd, so `steps` sets the board's
    /// phase.
    #[inline(always)]
    fn merge_ways(&mut self, steps: i64) {
        let [counts, second] = &mut self.counts;
        for column in 0..SIDE {
            let first_row = (steps + column as i64 + 1).rem_euclid(2) as usize;
            for row in (first_row..SIDE).step_by(2) {
                counts[column * self.height + row] = second[column * self.height + row];
            }
        }
    }

    /// Sets the cells whose counts give them birth or survival, in `by_rule`.
    #[inline(always)]
    fn decide(&self, input: &TileInput, by_rule: &mut Frame) {
        let zero = T::default();
        let [births, survivals] = &input.counter.conditions[(input.generation % 2) as usize];
        // Births apply to dead cells, which are the live ones inverted, and survivals to live ones.
        for (intervals, inversion) in [(births, u32::MAX), (survivals, 0)] {
            // This gets a bit for each cell whose count is within an interval. A strand has four
            // parts at most, which is when counts are bytes.
            let mut within = [[zero; SIDE]; STRANDS * 4];
            for interval in intervals {
                let least = T::of(*interval.start() as u32);
                let spread = T::of((interval.end() - interval.start()) as u32);
                for column in 0..SIDE {
                    let (part, bit) = T::place_of(column);
                    let counts = &self.counts[0][column * self.height..][..SIDE];
                    for (cells, &count) in within[part].iter_mut().zip(counts) {
                        // A count below `least` wraps round, so one comparison tests both ends.
                        *cells = *cells | if count - least <= spread { bit } else { zero };
                    }
                }
            }
            // The parts are put together into the words of their strands again.
            for (part, cells) in within[..STRANDS * T::PARTS].iter().enumerate() {
                let shift = part % T::PARTS * T::BITS;
                let live = input.live.own_rows(part / T::PARTS);
                let lives = &mut by_rule.strand_mut(part / T::PARTS)[HALO..HALO + SIDE];
                for row in 0..SIDE {
                    lives[row] |= cells[row].word() << shift & (live[row] ^ inversion);
                }
            }
        }
    }
}

/// Adds `weight` to the sums of the `cells` that have their row's bit set.
#[inline(always)]
fn add_where_set<T: Count>(
    sums: &[T; ROW_GROUP],
    cells: &[T; ROW_GROUP],
    bits: &[T; ROW_GROUP],
    weight: T,
) -> [T; ROW_GROUP] {
    // This makes each group a vector of its own. The compiler would otherwise put one row of many
    // groups in a vector, which is ten times as slow.
    std::hint::black_box(());
    let zero = T::default();
    let mut added = *sums;
    for row in 0..ROW_GROUP {
        added[row] = added[row] + if cells[row] & bits[row] == zero { zero } else { weight };
    }
    added
}

/// Adds `weight` times each of the `terms` to the count in the same place.
#[inline(always)]
fn add_weighted<T: Count>(counts: &mut [T], terms: &[T], weight: i32) {
    let pairs = counts.iter_mut().zip(terms);
    // Vectors of bytes are slow to multiply.
    if weight == 1 {
        for (count, &term) in pairs {
            *count = *count + term;
        }
    } else if weight == -1 {
        for (count, &term) in pairs {
            *count = *count - term;
        }
    } else {
        for (count, &term) in pairs {
            *count = *count + term * T::of(weight as u32);
        }
    }
}
