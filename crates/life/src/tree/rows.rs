//! Sets of a leaf's cells. Each is 16 rows of bits, in which bit n is column n.

use super::forest::{Forest, LEAF, Leaf, NodeId, Rows};
use crate::coords::Turn;

pub(super) const NO_CELLS: Rows = [0; LEAF];

pub(super) fn count(rows: Rows) -> u32 {
    let words: [u64; 4] = bytemuck::cast(rows);
    words.into_iter().map(u64::count_ones).sum()
}

/// The columns of the bits that are set, from the left.
#[inline(always)]
pub(super) fn columns_in(mut row: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if row == 0 {
            return None;
        }
        let column = row.trailing_zeros() as usize;
        // This clears the lowest bit that is set.
        row &= row - 1;
        Some(column)
    })
}

/// The column and row of each cell, in reading order.
#[inline(always)]
pub(super) fn cells_in(rows: Rows) -> impl Iterator<Item = (usize, usize)> {
    (0..LEAF).flat_map(move |y| columns_in(rows[y]).map(move |x| (x, y)))
}

/// The cells that are in both sets.
#[inline(always)]
pub(super) fn both(one: Rows, other: Rows) -> Rows {
    std::array::from_fn(|row| one[row] & other[row])
}

/// The cells of the first set that are not in the second.
#[inline(always)]
pub(super) fn except(one: Rows, other: Rows) -> Rows {
    std::array::from_fn(|row| one[row] & !other[row])
}

/// The cells of a leaf that agree with `state` in each of these planes.
pub(super) fn in_state(planes: &[Rows], state: u8) -> Rows {
    let mut cells = [u16::MAX; LEAF];
    for (plane, &rows) in planes.iter().enumerate() {
        cells = if state >> plane & 1 == 1 { both(cells, rows) } else { except(cells, rows) };
    }
    cells
}

/// Gives a state to some cells of a leaf's planes.
pub(super) fn paint(planes: &mut [Rows], cells: Rows, state: u8) {
    for (plane, rows) in planes.iter_mut().enumerate() {
        let digit = if state >> plane & 1 == 1 { u16::MAX } else { 0 };
        *rows = std::array::from_fn(|row| rows[row] & !cells[row] | digit & cells[row]);
    }
}

/// The cells turned about the leaf's middle.
pub(super) fn turned(mut rows: Rows, turn: Turn) -> Rows {
    if rows == NO_CELLS {
        return rows;
    }
    // A quarter turn is a transposition and then a flip.
    if matches!(turn, Turn::Clockwise | Turn::Anticlockwise) {
        let mut transposed = NO_CELLS;
        cells_in(rows).for_each(|(x, y)| transposed[x] |= 1 << y);
        rows = transposed;
    }
    match turn {
        Turn::Clockwise | Turn::FlipX => rows = rows.map(u16::reverse_bits),
        Turn::Anticlockwise | Turn::FlipY => rows.reverse(),
    }
    rows
}

impl Forest {
    /// The leaf that has these cells in one state, and no others.
    pub(super) fn leaf_in_state(&mut self, cells: Rows, state: u8) -> NodeId {
        if cells == NO_CELLS {
            return NodeId::EMPTY;
        }
        let mut leaf = Leaf::default();
        paint(&mut leaf[..self.planes()], cells, state);
        self.grow_leaf(&leaf)
    }
}
