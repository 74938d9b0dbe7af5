//! One generation of a long-range rule, by running sums.
//!
//! The cells within reach of a tile are its *window*. Each cell of the window gets the sum of its
//! row so far, so that any span of a row is the difference of two sums. A neighbourhood is cut into
//! boxes of equal spans. All of this is done a column at a time, with the rows in vectors.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::strands::{HALO, SIDE, STRANDS, Strands};
use super::tiles::Tiles;
use crate::life::{Edges, Grid, Point, Ranged, Span, TILE, TilePos};

/// Columns of the window are padded to a multiple of this many rows, so that loops end with whole
/// vectors.
const ROW_GROUP: usize = 16;

/// Equal spans in consecutive rows.
struct SpanBox {
    top: Span,
    height: usize,
}

/// A long-range rule, made ready for counting.
pub struct Counter {
    grid: Grid,
    reach: usize,
    /// The neighbourhood. A triangular one comes a second time, upside down.
    neighbourhoods: Vec<Vec<SpanBox>>,
    /// The states that count, and what each adds.
    weights: Vec<(u8, i32)>,
    /// The counts that give birth and survival, on even and on odd generations.
    conditions: [[Vec<RangeInclusive<i32>>; 2]; 2],
}

/// One thread's scratch space.
#[derive(Default)]
pub struct Window {
    /// The rows in each column.
    height: usize,
    /// For each column and row, the weight of the cells to its left.
    sums: Vec<i32>,
    /// For each state that counts and each strand, the cells of a column of tiles.
    cells: Vec<u32>,
    /// Sums down one column of spans, and room to double their height.
    stacks: [Vec<i32>; 2],
}

/// Lines of the window that come from one tile.
struct Stripe {
    tile: i64,
    first_in_tile: usize,
    first_in_window: usize,
    len: usize,
}

/// Cuts a neighbourhood into few boxes. `down` is 1, or -1 to turn it upside down.
fn boxes_of(ranged: &Ranged, down: i64) -> Vec<SpanBox> {
    // The hole in the middle would cut a square into four boxes. It is filled, and a box of one
    // cell takes the filling away again.
    let middle = Point::default();
    let filling = ranged.area.weight(Point::new(1, 0));
    let weight = |at: Point| match at == middle {
        true => filling,
        false => ranged.area.weight(Point::new(at.x, down * at.y)),
    };
    let correction = ranged.area.weight(middle) - filling;
    let mut boxes =
        vec![SpanBox { top: Span { row: 0, first: 0, last: 0, weight: correction }, height: 1 }];
    let mut awaited = FxHashMap::<[i32; 4], usize>::default();
    for span in Span::all(ranged.area.extent(), weight) {
        let Span { row, first, last, weight } = span;
        let index = awaited.remove(&[row, first, last, weight]).unwrap_or_else(|| {
            boxes.push(SpanBox { top: span, height: 0 });
            boxes.len() - 1
        });
        boxes[index].height += 1;
        awaited.insert([row + 1, first, last, weight], index);
    }
    boxes
}

impl Counter {
    pub fn new(ranged: &Ranged, grid: Grid) -> Self {
        let ways_up: &[i64] = if ranged.area.is_triangular() { &[1, -1] } else { &[1] };
        let narrow = |count: &i64| (*count).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        let conditions = |generation| {
            ranged.stored(generation).each_ref().map(|intervals| {
                intervals
                    .iter()
                    .map(|counts| narrow(counts.start())..=narrow(counts.end()))
                    .collect()
            })
        };
        let weights = (0..=u8::MAX).zip(&ranged.state_weights).filter(|(_, weight)| **weight != 0);
        Self {
            grid,
            reach: ranged.area.reach() as usize,
            neighbourhoods: ways_up.iter().map(|&down| boxes_of(ranged, down)).collect(),
            weights: weights.map(|(state, &weight)| (state, weight.into())).collect(),
            conditions: [conditions(0), conditions(1)],
        }
    }

    /// About how long a tile takes, where Life's takes 1.
    pub fn cost(&self) -> f64 {
        let window = (1.0 + 2.0 * self.reach as f64 / SIDE as f64).powi(2);
        let boxes = self.neighbourhoods.iter().map(Vec::len).sum::<usize>();
        30.0 + 15.0 * window + 5.0 * boxes as f64
    }

    /// Cuts the window's columns or rows into stripes. The tile starts at `origin` along that axis,
    /// and the grid has the lines in `grid`. Those beyond a dead edge are left out.
    fn stripes(&self, origin: i64, grid: RangeInclusive<i64>) -> Vec<Stripe> {
        let wraps = self.grid.edges() == Edges::WRAP;
        let grid_len = grid.end() - grid.start() + 1;
        let window_start = origin - self.reach as i64;
        let window_end = origin + TILE + self.reach as i64;
        let end = if wraps { window_end } else { window_end.min(grid.end() + 1) };
        let mut line = if wraps { window_start } else { window_start.max(*grid.start()) };
        let mut stripes = Vec::new();
        while line < end {
            let source = grid.start() + (line - grid.start()).rem_euclid(grid_len);
            let first_in_tile = source.rem_euclid(TILE);
            let len = (end - line).min(TILE - first_in_tile).min(grid.end() + 1 - source);
            stripes.push(Stripe {
                tile: source.div_euclid(TILE),
                first_in_tile: first_in_tile as usize,
                first_in_window: (line - window_start) as usize,
                len: len as usize,
            });
            line += len;
        }
        stripes
    }

    /// Fills the window's sums for the tile at `pos`. Returns whether any cell is near it.
    #[inline(always)]
    fn add_up(&self, window: &mut Window, tiles: &Tiles, pos: TilePos) -> bool {
        let grid = self.grid.rect();
        let columns = self.stripes(pos.origin().x, grid.min.x..=grid.max.x);
        let rows = self.stripes(pos.origin().y, grid.min.y..=grid.max.y);
        let tile_at = |x: &Stripe, y: &Stripe| tiles.cells_at(TilePos { x: x.tile, y: y.tile });
        if columns.iter().all(|x| rows.iter().all(|y| tile_at(x, y).is_empty())) {
            return false;
        }

        let width = SIDE + 2 * self.reach;
        let height = width.next_multiple_of(ROW_GROUP);
        window.height = height;
        window.sums.resize((width + 1) * height + ROW_GROUP, 0);
        window.cells.resize(self.weights.len() * STRANDS * height, 0);
        for stack in &mut window.stacks {
            stack.resize(height + 2 * ROW_GROUP, 0);
        }

        let mut done = 0;
        for x in &columns {
            window.skip_columns(done..x.first_in_window);
            window.cells.fill(0);
            for y in &rows {
                self.copy_counted_cells(window, tile_at(x, y), y);
            }
            for column in 0..x.len {
                self.add_column(window, x.first_in_window + column, x.first_in_tile + column);
            }
            done = x.first_in_window + x.len;
        }
        window.skip_columns(done..width);
        true
    }

    /// Copies some rows of a tile into the window, one state at a time.
    #[inline(always)]
    fn copy_counted_cells(&self, window: &mut Window, planes: &[Strands], rows: &Stripe) {
        if planes.is_empty() {
            return;
        }
        for (index, words) in window.cells.chunks_exact_mut(window.height).enumerate() {
            let (state, _) = self.weights[index / STRANDS];
            let words = &mut words[rows.first_in_window..][..rows.len];
            words.fill(u32::MAX);
            for (bit, plane) in planes.iter().enumerate() {
                let inversion = if state >> bit & 1 == 1 { 0 } else { u32::MAX };
                let source = &plane.words[index % STRANDS][rows.first_in_tile..];
                for (word, source) in words.iter_mut().zip(source) {
                    *word &= source ^ inversion;
                }
            }
        }
    }

    /// Makes the sums that end with one column, from those that end before it.
    #[inline(always)]
    fn add_column(&self, window: &mut Window, in_window: usize, in_tile: usize) {
        let height = window.height;
        let strand = (HALO + in_tile) % STRANDS;
        let bit = 1 << ((HALO + in_tile) / STRANDS);
        let (before, after) = window.sums[in_window * height..].split_at_mut(height);
        let after = &mut after[..height];
        after.copy_from_slice(before);
        for (index, &(_, weight)) in self.weights.iter().enumerate() {
            let cells = &window.cells[(index * STRANDS + strand) * height..][..height];
            for (sums, cells) in groups_mut(after).iter_mut().zip(groups(cells)) {
                let mut added = *sums;
                for row in 0..ROW_GROUP {
                    let addend = if cells[row] & bit == 0 { 0 } else { weight };
                    added[row] = added[row].wrapping_add(addend);
                }
                *sums = added;
            }
        }
    }

    /// The count of each cell in one column of the tile.
    #[inline(always)]
    fn count(&self, window: &mut Window, boxes: &[SpanBox], column: usize) -> [i32; SIDE] {
        let mut counts = [0; SIDE];
        for SpanBox { top, height } in boxes {
            let first_row = self.reach.wrapping_add_signed(top.row as isize);
            let sums_before = |dx: i32| {
                let column = (self.reach + column).wrapping_add_signed(dx as isize);
                &window.sums[column * window.height + first_row..]
            };
            let mut len = SIDE + height - 1;
            let [stack, doubled] = &mut window.stacks;
            add_rows(stack, sums_before(top.last + 1), -1, sums_before(top.first), len);

            // Each entry of the stack is the sum of `depth` spans. The depth doubles, and the box
            // is put together from the stacks that the binary digits of its height name.
            let mut depth = 1;
            let mut counted = 0;
            loop {
                if height & depth != 0 {
                    for (count, sum) in counts.iter_mut().zip(&stack[counted..counted + SIDE]) {
                        *count = sum.wrapping_mul(top.weight).wrapping_add(*count);
                    }
                    counted += depth;
                }
                if counted == *height {
                    break;
                }
                len -= depth;
                add_rows(doubled, stack, 1, &stack[depth..], len);
                std::mem::swap(stack, doubled);
                depth *= 2;
            }
        }
        counts
    }

    /// Writes to `by_rule` the cells of the tile at `pos` that the rule has live after
    /// `generation`.
    #[inline(always)]
    pub fn step(
        &self,
        window: &mut Window,
        tiles: &Tiles,
        pos: TilePos,
        generation: u64,
        live: &Frame,
        by_rule: &mut Frame,
    ) {
        by_rule.words_mut().fill(0);
        if !self.add_up(window, tiles, pos) {
            return;
        }
        let [births, survivals] = &self.conditions[(generation % 2) as usize];
        let grid_corner = self.grid.rect().min;
        let first_parity = pos.origin().x - grid_corner.x + pos.origin().y - grid_corner.y;
        for column in 0..SIDE {
            let mut counts = self.count(window, &self.neighbourhoods[0], column);
            if let Some(upside_down) = self.neighbourhoods.get(1) {
                let flipped = self.count(window, upside_down, column);
                let first_flipped = (first_parity + column as i64 + 1).rem_euclid(2) as usize;
                for row in (first_flipped..SIDE).step_by(2) {
                    counts[row] = flipped[row];
                }
            }
            let strand = (HALO + column) % STRANDS;
            let bit = 1 << ((HALO + column) / STRANDS);
            let live = live.own_rows(strand);
            let lives = &mut by_rule.strand_mut(strand)[HALO..HALO + SIDE];
            for (intervals, inversion) in [(births, u32::MAX), (survivals, 0)] {
                for interval in intervals {
                    let least = *interval.start();
                    let spread = interval.end().abs_diff(least);
                    for row in 0..SIDE {
                        let is_within = counts[row].wrapping_sub(least) as u32 <= spread;
                        let candidate = (live[row] ^ inversion) & bit;
                        lives[row] |= if is_within { candidate } else { 0 };
                    }
                }
            }
        }
    }
}

impl Window {
    /// Carries the sums across columns that lie beyond a dead edge.
    #[inline(always)]
    fn skip_columns(&mut self, columns: std::ops::Range<usize>) {
        for column in columns {
            let start = column * self.height;
            self.sums.copy_within(start..start + self.height, start + self.height);
        }
    }
}

#[inline(always)]
fn groups<T>(rows: &[T]) -> &[[T; ROW_GROUP]] {
    rows.as_chunks().0
}

#[inline(always)]
fn groups_mut<T>(rows: &mut [T]) -> &mut [[T; ROW_GROUP]] {
    rows.as_chunks_mut().0
}

/// Sets at least the first `len` rows of `result` to `first + sign * second`.
#[inline(always)]
fn add_rows(result: &mut [i32], first: &[i32], sign: i32, second: &[i32], len: usize) {
    let len = len.next_multiple_of(ROW_GROUP);
    let terms = groups(&first[..len]).iter().zip(groups(&second[..len]));
    for (result, (first, second)) in groups_mut(&mut result[..len]).iter_mut().zip(terms) {
        let mut sums = [0; ROW_GROUP];
        for row in 0..ROW_GROUP {
            sums[row] = first[row].wrapping_add(second[row].wrapping_mul(sign));
        }
        *result = sums;
    }
}
