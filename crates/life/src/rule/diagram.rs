//! A rule of many states as a decision diagram, which Golly calls a rule tree.
//!
//! The cells round one are looked at in a fixed order. Each row has an entry for every state, which
//! leads to the row for the next cell. The last cell's entry is the next state. Equal rows are kept
//! once.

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

    pub fn build<R: Reader>(
        mut reader: R,
        blank: R::Notes,
        states: usize,
        order: Vec<Neighbour>,
    ) -> Result<Diagram> {
        // A layer is the distinct notes after some places. Each of them makes a row, whose entries
        // are at first the numbers of notes in the next layer.
        let mut layer = vec![blank];
        let mut layers = Vec::new();
        let mut size = 0;
        for &place in &order {
            size += layer.len() * states;
            if size > MOST_ENTRIES {
                return Err(too_large());
            }
            let mut numbers = FxHashMap::default();
            let mut rows = Vec::new();
            let mut words = 0;
            for notes in &layer {
                let start = rows.len();
                for (state, &twin) in (0..=u8::MAX).zip(&reader.twins(notes)[..states]) {
                    let count = numbers.len() as u32;
                    let number = |notes: &R::Notes| {
                        words += R::words(notes);
                        count
                    };
                    rows.push(match twin < state {
                        true => rows[start + usize::from(twin)],
                        false => *numbers
                            .entry(reader.see(notes, place, state)?)
                            .or_insert_with_key(number),
                    });
                }
                if words.max(numbers.len() * states) > MOST_ENTRIES {
                    return Err(too_large());
                }
            }
            let mut numbered = Vec::from_iter(numbers);
            numbered.sort_unstable_by_key(|notes| notes.1);
            layer = numbered.into_iter().map(|notes| notes.0).collect();
            layers.push(rows);
        }

        // From the last place back, each row's number is replaced by where the one copy of it
        // starts.
        let mut below = Vec::from_iter(layer.iter().map(|notes| u32::from(reader.decide(notes))));
        let mut entries = Vec::new();
        for mut rows in layers.into_iter().rev() {
            rows.iter_mut().for_each(|entry| *entry = below[*entry as usize]);
            let mut starts = FxHashMap::default();
            let start_of = |row| {
                *starts.entry(row).or_insert_with(|| {
                    entries.extend_from_slice(row);
                    (entries.len() - states) as u32
                })
            };
            below = rows.chunks(states).map(start_of).collect();
        }
        Ok(Diagram { order, entries, first_row: below[0] })
    }
}
