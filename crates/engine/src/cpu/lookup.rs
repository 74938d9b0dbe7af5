//! One generation of a rule that is a diagram. Cells are looked up one at a time, so only those
//! beside a change are looked at.
//!
//! A *diagram* is a decision diagram, which reads one cell's state at each step. A *frame* is one
//! bit plane of a tile with its *halo*, the border of 16 cells that a pass reads. A *pass* is a run
//! of up to 16 generations. A row's cells are dealt out to five words called *strands*, so that
//! column c is bit c / 5 of strand c % 5. The *stirred* cells changed in the last generation, and
//! the *due* ones are to be looked up.

use emberlife_life::Diagram;

use super::frame::{Frame, ROWS};
use super::strands::{HALO, SIDE, STRANDS};

/// One thread's scratch space.
pub struct Lookup {
    /// The frame again, with a byte for each cell, row by row.
    states: Vec<u8>,
    /// The cells that changed in the last generation.
    stirred: Frame,
    /// The cells that may change in this one.
    due: Frame,
    /// Each cell that changes, by its place in `states`, and its next state.
    changes: Vec<(u16, u8)>,
}

/// Calls `visit` with the place of each cell that is set, counted in reading order.
#[inline(always)]
fn for_each_cell(frame: &Frame, mut visit: impl FnMut(usize)) {
    for strand in 0..STRANDS {
        for (row, &word) in frame.strand(strand).iter().enumerate() {
            let mut rest = word;
            while rest != 0 {
                // Bit b of a strand is column `5 * b + strand`.
                let column = rest.trailing_zeros() as usize * STRANDS + strand;
                // A frame has as many columns as rows.
                visit(row * ROWS + column);
                rest &= rest - 1;
            }
        }
    }
}

impl Lookup {
    pub fn new() -> Self {
        let states = vec![0; ROWS * ROWS];
        Self { states, stirred: Frame::BLANK, due: Frame::BLANK, changes: Vec::new() }
    }

    /// Takes on the planes of another tile. Empty space stays empty, so only its cells are stirred.
    #[inline(always)]
    pub fn begin(&mut self, cells: &[Frame]) {
        self.states.fill(0);
        for (plane, frame) in cells.iter().enumerate() {
            for_each_cell(frame, |place| self.states[place] |= 1 << plane);
        }
        self.stirred.set_to_union(cells);
    }

    /// Sets `due` to the cells that changed in the last generation and their neighbours. Cells more
    /// than `depth` outside the tile are left out, as they cannot affect it before the pass ends.
    #[inline(always)]
    fn find_due(&mut self, depth: usize) {
        let wanted = HALO - depth..HALO + SIDE + depth;
        self.due = Frame::rectangle(wanted.clone(), wanted);
        let [above, own, below] = self.stirred.with_rows_beside();
        let due = self.due.words_mut();
        for row in 0..ROWS {
            // `near[strand + 1]` has the cells with a change in, above or below them. Column c is
            // in strand c % 5, so the entries on either side are the columns to the west and east.
            // The two end entries wrap round to the far strand, moved by one bit.
            let mut near = [0; STRANDS + 2];
            for strand in 0..STRANDS {
                let index = strand * ROWS + row;
                near[strand + 1] = above[index] | own[index] | below[index];
            }
            near[0] = near[STRANDS] << 1;
            near[STRANDS + 1] = near[1] >> 1;
            for strand in 0..STRANDS {
                due[strand * ROWS + row] &= near[strand] | near[strand + 1] | near[strand + 2];
            }
        }
    }

    /// Advances `cells` by a generation, with `depth` more to come in this pass. Only the cells
    /// that are inside the `walls` may change.
    #[inline(always)]
    pub fn step(
        &mut self,
        diagram: &Diagram,
        depth: usize,
        walls: Option<&Frame>,
        cells: &mut [Frame],
    ) {
        self.find_due(depth);
        if let Some(walls) = walls {
            self.due.keep_only(walls);
        }
        // The number of cells that the diagram looks at is made a constant, so that its loop
        // unrolls.
        match diagram.order.len() {
            3 => self.look_up::<3>(diagram),
            5 => self.look_up::<5>(diagram),
            7 => self.look_up::<7>(diagram),
            _ => self.look_up::<9>(diagram),
        }
        // Each change is written to the bytes, to the planes and to `stirred`. In a plane, column c
        // is bit c / 5 of strand c % 5.
        self.stirred.words_mut().fill(0);
        for &(place, next) in &self.changes {
            let place = usize::from(place);
            let column = place % ROWS;
            let index = column % STRANDS * ROWS + place / ROWS;
            let bit = column / STRANDS;
            let flipped = std::mem::replace(&mut self.states[place], next) ^ next;
            for (plane, frame) in cells.iter_mut().enumerate() {
                frame.words_mut()[index] ^= u32::from(flipped >> plane & 1) << bit;
            }
            self.stirred.words_mut()[index] |= 1 << bit;
        }
    }

    /// Lists the due cells that change, under a diagram that looks at `LOOKS` cells.
    fn look_up<const LOOKS: usize>(&mut self, diagram: &Diagram) {
        let Diagram { order, entries, first_row } = diagram;
        let offsets: [usize; LOOKS] =
            std::array::from_fn(|look| order[look].row() * ROWS + order[look].column());
        self.changes.clear();
        for_each_cell(&self.due, |place| {
            // The offsets count from the north-west neighbour. Each cell's state leads from one row
            // of the diagram to another, and the last leads to the next state instead of a row.
            let from_north_west = &self.states[place - ROWS - 1..];
            let mut row = *first_row;
            for offset in offsets {
                row = entries[row as usize + usize::from(from_north_west[offset])];
            }
            let next = row as u8;
            if next != self.states[place] {
                self.changes.push((place as u16, next));
            }
        });
    }
}
