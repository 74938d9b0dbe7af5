//! A rule as gates over bit planes, which is how every fast engine but the shader runs it.
//!
//! A plane holds one bit of each cell, so one gate on two vectors serves hundreds of cells. A rule is
//! compiled once, into a [`Logic`] that tells which cells are live next:
//!
//! | Rule | Logic | Gates for each vector |
//! |---|---|--:|
//! | Life | Compiled in, in [`counting`] | 8 |
//! | Any other that only counts its neighbours | The count, and three gates for each pair of totals that gives life | 9 to 21 |
//! | Isotropic, and the rest | The count, and a [`Program`] that is interpreted | 10 to 200 |
//!
//! Generations, History and Super add some gates round that, in [`states`].
//!
//! An engine brings the shape of its planes, which says where a cell's neighbours are. The tile
//! engine has a frame of 160 x 160 cells. HashLife and the arena have a [`square`] of 32 x 32. The
//! shader is written from the same [`circuit`] as a `Program` is.

pub mod ceiling;
pub mod circuit;
pub(crate) mod counting;
mod mapping;
pub(crate) mod program;
pub(crate) mod square;
pub(crate) mod states;
mod super_states;
#[cfg(test)]
mod tests;
pub(crate) mod word;

use std::sync::{Arc, Mutex, PoisonError};

use emberlife_life::{Neighbourhood, Table};

use self::counting::Totals;
use self::program::Program;

/// Which cells are live in the next generation, from which are live now.
#[derive(Clone)]
pub(crate) enum Logic {
    Life,
    /// For even generations and for odd ones.
    Totals([Totals; 2]),
    Program(Arc<Program>),
}

impl Logic {
    /// The fastest logic that can run `table`.
    pub fn of(table: &Table) -> Self {
        // For even and odd generations, these are the neighbour counts that give
        // `[birth, survival]`, or `None` if the rule depends on more than the count.
        let counts = [0, 1].map(|generation| table.stored(generation).counts(Neighbourhood::Moore));
        let [Some(on_even), Some(on_odd)] = counts else {
            return Self::Program(remembered_program(table));
        };
        if on_even == [vec![3], vec![2, 3]] && on_odd == on_even {
            return Self::Life;
        }
        Self::Totals([on_even, on_odd].map(|[birth, survival]| Totals::new(&birth, &survival)))
    }

    /// About how long it takes, where Life takes 1.
    pub fn cost(&self) -> f64 {
        match self {
            Self::Life => 1.0,
            Self::Totals(_) => 1.5,
            Self::Program(program) => 2.5 + program.size() as f64 / 4.0,
        }
    }
}

/// Finding a circuit can take a tenth of a second, and HashLife makes a new engine for the ages of
/// every frame. So the latest programs are kept.
fn remembered_program(table: &Table) -> Arc<Program> {
    const MOST_KEPT: usize = 8;
    static KEPT: Mutex<Vec<(Table, Arc<Program>)>> = Mutex::new(Vec::new());
    let lock = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, program)) = lock().iter().find(|(known, _)| known == table) {
        return program.clone();
    }
    let program = Arc::new(Program::compile(table));
    let mut kept = lock();
    kept.insert(0, (*table, program.clone()));
    kept.truncate(MOST_KEPT);
    program
}
