//! A rule as operations on bit planes, which is how every fast engine but the shader runs it.
//!
//! A plane holds one bit of each cell, so one gate on two vectors serves hundreds of cells. A rule's
//! [`Logic`] tells which cells are live next:
//!
//! | Rule | Logic | Operations for each vector |
//! |---|---|--:|
//! | Life | Compiled in, in [`counting`] | 8 |
//! | Any other that only counts its neighbours | The count, and three gates for each pair of totals that gives life | 9 to 21 |
//! | Isotropic, and the rest | Byte shuffles, in [`any_table`] | 50 to 70 |
//!
//! Generations, History and Super add some gates round that, in [`states`].
//!
//! An engine brings the shape of its planes, which says where a cell's neighbours are. The tile
//! engine has a frame of 160 x 160 cells. HashLife and the arena have a [`square`] of 32 x 32. A
//! shader has no shuffles, and is written from a [`circuit`] instead.

pub(crate) mod any_table;
pub mod ceiling;
pub mod circuit;
pub(crate) mod counting;
pub(crate) mod square;
pub(crate) mod states;
mod super_states;
#[cfg(test)]
mod tests;
pub(crate) mod word;

use emberlife_life::{Neighbourhood, Table};

use self::any_table::ByteTable;
use self::counting::Totals;

/// Which cells are live in the next generation, from which are live now.
#[derive(Clone)]
pub(crate) enum Logic {
    Life,
    /// For even generations and for odd ones.
    Totals([Totals; 2]),
    /// For even generations and for odd ones.
    Table(Box<[Tables; 2]>),
}

/// One table, laid out for each shape of plane.
#[derive(Clone)]
pub(crate) struct Tables {
    pub by_rows: ByteTable,
    pub by_columns: ByteTable,
}

impl Logic {
    /// The fastest logic that can run `table`.
    pub fn of(table: &Table) -> Self {
        let stored = [table.stored(0), table.stored(1)];
        // For even and odd generations, these are the neighbour counts that give
        // `[birth, survival]`, or `None` if the rule depends on more than the count.
        let counts = stored.map(|table| table.counts(Neighbourhood::Moore));
        let [Some(on_even), Some(on_odd)] = counts else {
            let lay_out = |table| Tables {
                by_rows: ByteTable::by_rows(&table),
                by_columns: ByteTable::by_columns(&table),
            };
            return Self::Table(stored.map(lay_out).into());
        };
        if on_even == [vec![3], vec![2, 3]] && on_odd == on_even {
            return Self::Life;
        }
        Self::Totals([on_even, on_odd].map(|[birth, survival]| Totals::new(&birth, &survival)))
    }

    pub fn is_looked_up(&self) -> bool {
        matches!(self, Self::Table(_))
    }

    /// About how long it takes, where Life takes 1.
    pub fn cost(&self) -> f64 {
        match self {
            Self::Life => 1.0,
            Self::Totals(_) => 1.5,
            Self::Table(_) => 3.0,
        }
    }
}
