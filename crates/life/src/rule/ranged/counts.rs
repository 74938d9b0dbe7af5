//! What a long-range rule makes of a count.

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

/// The conditions for even and odd generations, by the convention of
/// [`crate::Table::stored`]. As in Golly it works on the counts as written, up to that of a
/// `full` neighbourhood without the cell itself.
pub(super) fn without_b0(written: &Conditions, full: i64) -> [Conditions; 2] {
    let [birth, survival] = written;
    if !holds(birth, 0) {
        return [written.clone(), written.clone()];
    }
    // These are the counts from 0 to `full` that the intervals leave out.
    let others = |intervals: &Intervals| -> Intervals {
        let starts = [0].into_iter().chain(intervals.iter().map(|interval| interval.end() + 1));
        let ends = intervals.iter().map(|interval| interval.start() - 1).chain([full]);
        starts
            .zip(ends)
            .map(|(start, end)| start..=end.min(full))
            .filter(|gap| !gap.is_empty())
            .collect()
    };
    // Swapping live and dead cells turns a count of n into `full` - n.
    let inverted = |intervals: &Intervals| -> Intervals {
        let each = intervals
            .iter()
            .rev()
            .map(|interval| (full - interval.end()).max(0)..=full - interval.start());
        each.filter(|interval| !interval.is_empty()).collect()
    };
    // A cell that counts itself can reach `full` + 1, which keeps its survival as written.
    let with_top = |mut intervals: Intervals| {
        intervals.extend(holds(survival, full + 1).then_some(full + 1..=full + 1));
        intervals
    };
    if holds(survival, full) {
        let always = [inverted(&others(survival)), with_top(inverted(&others(birth)))];
        return [always.clone(), always];
    }
    [[others(birth), with_top(others(survival))], [inverted(survival), inverted(birth)]]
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

    /// Counts the neighbours of cells on `grid`, given the `states` row by row in a `frame` that
    /// holds all those.
    pub fn counter(&self, states: &[u8], frame: Rect, grid: Rect) -> impl Fn(Point) -> i64 {
        let turned = |down: i64| {
            Span::all(self.area.extent(), |at| self.area.weight(Point::new(at.x, down * at.y)))
        };
        let spans = self.spans.get_or_init(|| [1, -1].map(turned));
        // The weight of all the cells before each one, so that a span is the difference of two.
        let mut before = vec![0];
        for &state in states {
            before
                .push(before[before.len() - 1] + i64::from(self.state_weights[usize::from(state)]));
        }
        move |cell| {
            let up_to = |span: &Span, column: i32| {
                before[frame.index(cell.offset(column.into(), span.row.into()))]
            };
            let spans = spans[usize::from(self.area.is_flipped(cell, grid))].iter();
            spans
                .map(|span| {
                    i64::from(span.weight) * (up_to(span, span.last + 1) - up_to(span, span.first))
                })
                .sum()
        }
    }

    /// Whether a cell with this state and count is live after `generation`.
    pub fn lives(&self, generation: u64, state: u8, count: i64) -> bool {
        self.stored(generation).get(usize::from(state)).is_some_and(|side| holds(side, count))
    }
}
