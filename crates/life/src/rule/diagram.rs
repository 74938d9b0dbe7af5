//! A rule of many states as a decision diagram, which Golly calls a rule tree.
//!
//! The cells round one are looked at in a fixed order. Each row has an entry for every state, which
//! leads to the row for the next cell. The last cell's entry is the next state. Equal rows are kept
//! once.
//!
//! While a diagram is compiled, *notes* are whatever the rule must remember of the cells seen so
//! far. A *place* is one of the 3 x 3 cells.

use std::hash::Hash;

use emberlife_base::error::{Error, Result, byte_size};
use rustc_hash::FxHashMap;

/// The most entries in a diagram, also while it is being made.
pub const MOST_ENTRIES: usize = 1 << 24;

/// One of 3 x 3 cells, numbered in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbour {
    NorthWest,
    North,
    NorthEast,
    West,
    Middle,
    East,
    SouthWest,
    South,
    SouthEast,
}

impl Neighbour {
    pub const ALL: [Neighbour; 9] = {
        use Neighbour::*;
        [NorthWest, North, NorthEast, West, Middle, East, SouthWest, South, SouthEast]
    };

    pub fn column(self) -> usize {
        self as usize % 3
    }

    pub fn row(self) -> usize {
        self as usize / 3
    }

    /// Its weight in the index of a [`super::Table`].
    pub fn weight(self) -> usize {
        256 >> self as usize
    }
}

pub struct Diagram {
    pub order: Vec<Neighbour>,
    /// The rows one after another. An entry that leads to a row is where that row starts.
    pub entries: Vec<u32>,
    pub first_row: u32,
}

/// A rule given as a way of taking notes on one cell after another. The fewer notes differ, the
/// less work it is.
pub trait Reader {
    type Notes: Eq + Hash;

    /// The notes with the state at one more place added.
    fn see(&mut self, notes: &Self::Notes, place: Neighbour, state: u8) -> Result<Self::Notes>;

    /// The next state, once every place is seen.
    fn decide(&self, notes: &Self::Notes) -> u8;

    /// For each state, the lowest that is sure to give the same notes when it is seen next.
    fn twins(&self, _: &Self::Notes) -> [u8; 256] {
        std::array::from_fn(|state| state as u8)
    }

    /// The words that notes take besides themselves.
    fn words(_: &Self::Notes) -> usize {
        0
    }
}

pub fn too_large() -> Error {
    Error::invalid(format!(
        "the rule is too intricate: compiled, it would take more than {}",
        byte_size(4 * MOST_ENTRIES as u64)
    ))
}

impl Diagram {
    /// The next state of the middle one of `cells`, which are in reading order.
    pub fn next(&self, cells: [u8; 9]) -> u8 {
        let follow = |row: u32, &place: &Neighbour| {
            self.entries[row as usize + usize::from(cells[place as usize])]
        };
        self.order.iter().fold(self.first_row, follow) as u8
    }

    /// Compiles the rule that `reader` gives, looking at the cells in `order`. `blank` is the notes
    /// before any cell has been seen.
    ///
    /// The first pass goes forwards, and makes a row for each distinct value of the notes at each
    /// place. Under Life the notes could be the count so far, with rows for 0, 1 and 2 after two
    /// neighbours. The second pass goes backwards, and merges the rows that lead to the same
    /// results.
    pub fn build<R: Reader>(
        mut reader: R,
        blank: R::Notes,
        states: usize,
        order: Vec<Neighbour>,
    ) -> Result<Diagram> {
        // A layer is the distinct notes that there can be after some of the places.
        let mut layer = vec![blank];
        let mut rows_by_place = Vec::new();
        let mut size = 0;
        for &place in &order {
            size += layer.len() * states;
            if size > MOST_ENTRIES {
                return Err(too_large());
            }
            let (rows, next_layer) = see_place(&mut reader, &layer, place, states)?;
            rows_by_place.push(rows);
            layer = next_layer;
        }

        // From the last place back, equal rows are stored once. `targets` has what each number in
        // a place's rows stands for: a next state at the last place, and elsewhere where a row of
        // the following place starts.
        let mut targets = Vec::from_iter(layer.iter().map(|notes| u32::from(reader.decide(notes))));
        let mut entries = Vec::new();
        for mut rows in rows_by_place.into_iter().rev() {
            rows.iter_mut().for_each(|entry| *entry = targets[*entry as usize]);
            let mut starts = FxHashMap::default();
            let start_of = |row| {
                *starts.entry(row).or_insert_with(|| {
                    entries.extend_from_slice(row);
                    (entries.len() - states) as u32
                })
            };
            targets = rows.chunks(states).map(start_of).collect();
        }
        // The first place has only one row, which is that of the blank notes.
        Ok(Diagram { order, entries, first_row: targets[0] })
    }
}

/// Works out the rows for one `place`. `layer` is the distinct notes that there can be before it.
///
/// Returns `(rows, next_layer)`, where `next_layer` is the distinct notes after it. Seeing `state`
/// with the notes `layer[n]` gives the notes `next_layer[rows[n * states + state]]`.
fn see_place<R: Reader>(
    reader: &mut R,
    layer: &[R::Notes],
    place: Neighbour,
    states: usize,
) -> Result<(Vec<u32>, Vec<R::Notes>)> {
    // Distinct notes are numbered as they are first met. `words_held` is the memory that they take.
    let mut indices = FxHashMap::default();
    let mut rows = Vec::new();
    let mut words_held = 0;
    for notes in layer {
        let row_start = rows.len();
        for (state, &twin) in (0..=u8::MAX).zip(&reader.twins(notes)[..states]) {
            if twin < state {
                // A lower state is known to give the same notes, so its entry is copied.
                rows.push(rows[row_start + usize::from(twin)]);
                continue;
            }
            let new_notes = reader.see(notes, place, state)?;
            let unused_index = indices.len() as u32;
            let index = indices.entry(new_notes).or_insert_with_key(|new_notes| {
                words_held += R::words(new_notes);
                unused_index
            });
            rows.push(*index);
        }
        if words_held.max(indices.len() * states) > MOST_ENTRIES {
            return Err(too_large());
        }
    }
    let mut next_layer = Vec::from_iter(indices);
    next_layer.sort_unstable_by_key(|&(_, index)| index);
    Ok((rows, next_layer.into_iter().map(|(notes, _)| notes).collect()))
}
