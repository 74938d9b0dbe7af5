//! A long-range rule, made ready for counting on the CPU.
//!
//! A *way* of counting is a list of weighted boxes that add up to the neighbourhood. A *span* is a
//! run of equal weights in one row. A tile's *window* is the cells within the rule's reach of it.

use std::ops::RangeInclusive;

use emberlife_life::{Area, Edges, Grid, Point, Ranged, Rect, Span, TILE};
use rustc_hash::FxHashMap;

use super::strands::SIDE;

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

/// One way of counting a cell's neighbours.
pub struct Way {
    pub boxes: Vec<SpanBox>,
    /// If this is 0 or 1, only the cells count whose column and row add up to an even or an odd
    /// number.
    pub parity: Option<usize>,
}

pub struct Counter {
    pub grid: Grid,
    pub reach: usize,
    /// How cells are counted. If there are two ways, they take turns like a chessboard's squares.
    pub ways: Vec<Way>,
    /// Whether those turns are counted from the grid's first cell, and not from each tile's.
    pub turns_follow_grid: bool,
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

/// One way of counting if every cell has the same neighbourhood, and otherwise one for each colour
/// of a chessboard.
fn ways_of(area: &Area) -> Vec<Way> {
    const UPRIGHT: i64 = 1;
    const UPSIDE_DOWN: i64 = -1;
    let whole_area = |y_sign: i64| Way {
        boxes: boxes_of(area.extent(), |at| area.weight(Point::new(at.x, y_sign * at.y))),
        parity: None,
    };
    if area.is_triangular() {
        // Every other cell has its neighbourhood upside down.
        return vec![whole_area(UPRIGHT), whole_area(UPSIDE_DOWN)];
    }
    if !area.is_checkered() {
        return vec![whole_area(UPRIGHT)];
    }
    // A checkerboard would be a box for each cell. It is counted as a square in which only the
    // cells of one parity count: that of the middle cell, or the other. A diagonal neighbour has
    // the middle cell's parity, so its weight tells which.
    let counts_own_parity = area.weight(Point::new(1, 1)) != 0;
    let square = |own_parity: usize| Way {
        boxes: boxes_of(area.extent(), |at| i32::from(at != Point::default())),
        parity: Some(if counts_own_parity { own_parity } else { 1 - own_parity }),
    };
    vec![square(0), square(1)]
}

/// Cuts the neighbourhood in `extent` into a few rectangles of equal weight, whose weighted sums
/// add up to a cell's count. For example, a 5 x 5 square without its middle becomes a 5 x 5 box of
/// weight 1 and a 1 x 1 box of weight -1.
fn boxes_of(extent: Rect, weight_at: impl Fn(Point) -> i32) -> Vec<SpanBox> {
    // The hole in the middle would cut a square into four boxes. It is filled, and a box of one
    // cell takes the filling away again.
    let middle = Point::default();
    let filling = weight_at(Point::new(1, 0));
    let weight = |at: Point| if at == middle { filling } else { weight_at(at) };
    let correction = weight_at(middle) - filling;
    let mut boxes =
        vec![SpanBox { top: Span { row: 0, first: 0, last: 0, weight: correction }, height: 1 }];
    // Each box is listed under the span that would make it a row taller.
    let mut box_continued_by = FxHashMap::<[i32; 4], usize>::default();
    for span in Span::all(extent, weight) {
        let Span { row, first, last, weight } = span;
        let index = box_continued_by.remove(&[row, first, last, weight]).unwrap_or_else(|| {
            boxes.push(SpanBox { top: span, height: 0 });
            boxes.len() - 1
        });
        boxes[index].height += 1;
        box_continued_by.insert([row + 1, first, last, weight], index);
    }
    boxes
}

/// The counts that a cell can have.
fn possible_counts(ranged: &Ranged) -> RangeInclusive<i64> {
    // The states' weights are taken together with 0, which is what a cell that does not count adds.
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
            if !part.is_empty() { Some(part) } else { None }
        };
        let conditions = |generation| {
            let birth_and_survival = ranged.stored(generation).each_ref();
            birth_and_survival.map(|intervals| intervals.iter().filter_map(possible_part).collect())
        };
        let weights = (0..=u8::MAX).zip(&ranged.state_weights).filter(|(_, weight)| **weight != 0);
        Self {
            grid,
            reach: ranged.area.reach() as usize,
            ways: ways_of(&ranged.area),
            turns_follow_grid: ranged.area.is_triangular(),
            weights: weights.map(|(state, &weight)| (state, weight.into())).collect(),
            conditions: [conditions(0), conditions(1)],
            // Counts wrap round, so a number need only have as many values as there are counts.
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
        let boxes = self.ways.iter().map(|way| way.boxes.len()).sum::<usize>();
        20.0 + 15.0 * window + 5.0 * boxes as f64
    }

    /// Cuts the columns or rows within reach of a tile into stripes, each of which comes from one
    /// tile. Along that axis the tile starts at `origin`, and `grid` is the grid's columns or rows.
    /// Those beyond a dead edge are left out.
    ///
    /// For example, take the tile at 0, a reach of 5 and a torus with columns -100 to 99. The
    /// stripes are columns -5 to -1, then 0 to 99, and then -100 to -68 from across the joined
    /// edge.
    pub fn stripes(&self, origin: i64, grid: RangeInclusive<i64>) -> Vec<Stripe> {
        let wraps = self.grid.edges() == Edges::WRAP;
        let grid_len = grid.end() - grid.start() + 1;
        let window_start = origin - self.reach as i64;
        let window_end = origin + TILE + self.reach as i64;
        let end = if wraps { window_end } else { window_end.min(grid.end() + 1) };
        // `line` is the next column or row of the window, and `source` is the one of the grid that
        // is seen there.
        let mut line = if wraps { window_start } else { window_start.max(*grid.start()) };
        let mut stripes = Vec::new();
        while line < end {
            let source = grid.start() + (line - grid.start()).rem_euclid(grid_len);
            let first_in_tile = source.rem_euclid(TILE);
            // A stripe ends with the window, with its tile, or at the grid's edge.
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
