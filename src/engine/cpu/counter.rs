//! A long-range rule, made ready for counting on the CPU.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::strands::SIDE;
use crate::life::{Edges, Grid, Point, Ranged, Span, TILE};

/// Equal spans in consecutive rows.
pub struct SpanBox {
    pub top: Span,
    pub height: usize,
}

/// The narrowest number that can tell all of a rule's counts apart. The narrower it is, the more of
/// them fit in a vector.
#[derive(Clone, Copy)]
pub enum CountWidth {
    U8,
    U16,
    U32,
}

pub struct Counter {
    pub grid: Grid,
    pub reach: usize,
    /// The neighbourhood. A triangular one comes a second time, upside down.
    pub neighbourhoods: Vec<Vec<SpanBox>>,
    /// The states that count, and what each adds.
    pub weights: Vec<(u8, i32)>,
    /// The counts that give birth and survival, on even and on odd generations.
    pub conditions: [[Vec<RangeInclusive<i64>>; 2]; 2],
    pub width: CountWidth,
}

/// Columns or rows round a tile that all come from one tile.
pub struct Stripe {
    pub tile: i64,
    pub first_in_tile: usize,
    pub first_in_window: usize,
    pub len: usize,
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
    // Each box is listed under the span that would make it a row taller.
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

/// The counts that a cell can have.
fn possible_counts(ranged: &Ranged) -> RangeInclusive<i64> {
    let lightest = i64::from(ranged.state_weights.iter().copied().fold(0, i8::min));
    let heaviest = i64::from(ranged.state_weights.iter().copied().fold(0, i8::max));
    let mut least = 0;
    let mut most = 0;
    for at in ranged.area.extent().points() {
        let weight = i64::from(ranged.area.weight(at));
        least += (weight * lightest).min(weight * heaviest);
        most += (weight * lightest).max(weight * heaviest);
    }
    least..=most
}

impl Counter {
    pub fn new(ranged: &Ranged, grid: Grid) -> Self {
        let (least, most) = possible_counts(ranged).into_inner();
        let possible_part = |counts: &RangeInclusive<i64>| {
            let part = least.max(*counts.start())..=most.min(*counts.end());
            (!part.is_empty()).then_some(part)
        };
        let conditions = |generation| {
            let sides = ranged.stored(generation).each_ref();
            sides.map(|intervals| intervals.iter().filter_map(possible_part).collect())
        };
        let ways_up: &[i64] = if ranged.area.is_triangular() { &[1, -1] } else { &[1] };
        let weights = (0..=u8::MAX).zip(&ranged.state_weights).filter(|(_, weight)| **weight != 0);
        Self {
            grid,
            reach: ranged.area.reach() as usize,
            neighbourhoods: ways_up.iter().map(|&down| boxes_of(ranged, down)).collect(),
            weights: weights.map(|(state, &weight)| (state, weight.into())).collect(),
            conditions: [conditions(0), conditions(1)],
            width: match most - least {
                ..0x100 => CountWidth::U8,
                0x100..0x1_0000 => CountWidth::U16,
                _ => CountWidth::U32,
            },
        }
    }

    /// About how long a tile takes, where Life's takes 1.
    pub fn cost(&self) -> f64 {
        let window = (1.0 + 2.0 * self.reach as f64 / SIDE as f64).powi(2);
        let boxes = self.neighbourhoods.iter().map(Vec::len).sum::<usize>();
        20.0 + 15.0 * window + 5.0 * boxes as f64
    }

    /// Cuts the columns or rows within reach of a tile into stripes. The tile starts at `origin`
    /// along that axis, and the grid has the lines in `grid`. Those beyond a dead edge are left
    /// out.
    pub fn stripes(&self, origin: i64, grid: RangeInclusive<i64>) -> Vec<Stripe> {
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
}
