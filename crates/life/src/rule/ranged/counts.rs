//! What a long-range rule makes of a count.
//!
//! A *span* is a run of neighbours in one row that have the same weight.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use super::area::{Area, Span};
use crate::coords::{Point, Rect};

/// Counts, in order and with no two sharing one.
pub type Intervals = Vec<RangeInclusive<i64>>;

/// The counts that give birth, and those that give survival.
pub type Conditions = [Intervals; 2];

pub struct Ranged {
    pub area: Area,
    pub states: u16,
    pub written: Conditions,
    /// Whether a live cell adds 1 to its own count.
    pub counts_itself: bool,
    /// How much more than a dead cell one in each state adds to a count, for each of its weight in
    /// the neighbourhood.
    pub state_weights: Vec<i8>,
    /// For even and odd generations: with B0 rewritten away, and less what dead neighbours and the
    /// cell itself add.
    pub(super) stored: [Conditions; 2],
    pub spelling: String,
    /// The neighbourhood, and the same upside down.
    pub(super) spans: OnceLock<[Vec<Span>; 2]>,
}

pub(super) fn holds(intervals: &Intervals, count: i64) -> bool {
    intervals
        .get(intervals.partition_point(|interval| *interval.end() < count))
        .is_some_and(|it| it.contains(&count))
}

/// Rewrites a rule so that empty space stays empty. Returns `[birth, survival]` for even
/// generations, and then for odd ones. A rule with no birth on 0 neighbours (B0) is unchanged.
///
/// Under B0 empty space comes alive, so cells are stored inverted whenever it is live. Writing an
/// inverted cell turns a condition into its complement. Reading inverted cells swaps birth with
/// survival, and turns a count n into `full - n`.
///
/// `full` is the count of a cell whose neighbours are all live, without the cell itself. As in
/// Golly, this works on the counts as they are written.
pub(super) fn without_b0(written: &Conditions, full: i64) -> [Conditions; 2] {
    let [birth, survival] = written;
    if !holds(birth, 0) {
        return [written.clone(), written.clone()];
    }
    // A cell that counts itself can reach `full` + 1, which keeps its survival as written.
    let with_top_count = |mut intervals: Intervals| {
        if holds(survival, full + 1) {
            intervals.push(full + 1..=full + 1);
        }
        intervals
    };
    let no_birth = complement(birth, full);
    let no_survival = complement(survival, full);
    if holds(survival, full) {
        // Space stays live, so both the cells that are read and those written are inverted.
        let always = [
            of_inverted_cells(&no_survival, full),
            with_top_count(of_inverted_cells(&no_birth, full)),
        ];
        return [always.clone(), always];
    }
    // Space flashes. An even generation writes inverted cells, and an odd one reads them.
    let even = [no_birth, with_top_count(no_survival)];
    let odd = [of_inverted_cells(survival, full), of_inverted_cells(birth, full)];
    [even, odd]
}

/// The counts from 0 to `full` that the intervals leave out.
fn complement(intervals: &Intervals, full: i64) -> Intervals {
    let starts = [0].into_iter().chain(intervals.iter().map(|interval| interval.end() + 1));
    let ends = intervals.iter().map(|interval| interval.start() - 1).chain([full]);
    let gaps = starts.zip(ends).map(|(start, end)| start..=end.min(full));
    gaps.filter(|gap| !gap.is_empty()).collect()
}

/// What the counts become when live and dead cells are swapped, which turns n into `full` - n.
fn of_inverted_cells(intervals: &Intervals, full: i64) -> Intervals {
    let inverted = intervals
        .iter()
        .rev()
        .map(|interval| (full - interval.end()).max(0)..=full - interval.start());
    inverted.filter(|interval| !interval.is_empty()).collect()
}

impl Ranged {
    pub fn fills_empty_space(&self) -> bool {
        holds(&self.written[0], 0)
    }

    pub fn alternates(&self) -> bool {
        self.stored[0] != self.stored[1]
    }

    /// The counts with which a stored cell is born and survives after `generation`.
    pub fn stored(&self, generation: u64) -> &Conditions {
        &self.stored[(generation % 2) as usize]
    }

    /// A function that gives a cell's weighted count of neighbours. `states` are the cells of
    /// `frame` row by row, and must include all those neighbours. `grid` is the box of the whole
    /// grid, which tells which way up a triangle is.
    pub fn counter(&self, states: &[u8], frame: Rect, grid: Rect) -> impl Fn(Point) -> i64 {
        // A triangle that points the other way has its neighbourhood upside down.
        let [upright, flipped] = self.spans.get_or_init(|| {
            let extent = self.area.extent();
            [
                Span::all(extent, |at| self.area.weight(at)),
                Span::all(extent, |at| self.area.weight(Point::new(at.x, -at.y))),
            ]
        });
        // `totals[n]` is the sum of the first n cells' state weights, so the sum over a span is the
        // difference of two totals.
        let mut totals = vec![0];
        let mut total = 0;
        for &state in states {
            total += i64::from(self.state_weights[usize::from(state)]);
            totals.push(total);
        }
        move |cell| {
            let count_span = |span: &Span| {
                let total_before =
                    |column: i32| totals[frame.index(cell.offset(column.into(), span.row.into()))];
                i64::from(span.weight) * (total_before(span.last + 1) - total_before(span.first))
            };
            let spans = if self.area.is_flipped(cell, grid) { flipped } else { upright };
            spans.iter().map(count_span).sum()
        }
    }

    /// Whether a cell with this state and count is live after `generation`.
    pub fn lives(&self, generation: u64, state: u8, count: i64) -> bool {
        self.stored(generation).get(usize::from(state)).is_some_and(|side| holds(side, count))
    }
}
