//! Finds where two worlds differ, in a cell, an age or a ghost.
//!
//! A cell's *countdown* is `FRESH`, which is 25, when it has just changed, and falls by one each
//! generation to 0. A *ghost* is the fading trace of a cell that has just died.

use std::fmt;

use emberlife_base::error::Result;
use emberlife_life::{Point, Rect, TILE};

use super::ages::FRESH;
use super::universe::Universe;

/// The first cell, in reading order of tiles, on which two worlds disagree.
#[derive(Debug, PartialEq, Eq)]
pub struct Difference {
    pub generation: u64,
    pub cell: Point,
    /// State and countdown as found, then in the reference.
    pub found: [(u8, u8); 2],
}

/// A cell in words, such as "live, age 3". For a dead cell, "ghost 2" means that this is its second
/// generation dead.
fn describe((state, countdown): (u8, u8)) -> String {
    // A countdown of 0 has run out, and tells only that the cell has long been as it is.
    let age = (FRESH + 1).wrapping_sub(countdown);
    match (state, countdown) {
        (0, 0) => "dead".into(),
        (0, _) => format!("dead, ghost {age}"),
        (1, 0) => "live, age 26 or more".into(),
        (1, _) => format!("live, age {age}"),
        _ => format!("in state {state}, age {age}"),
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [found, reference] = self.found.map(describe);
        let Point { x, y } = self.cell;
        write!(
            f,
            "at generation {}, cell ({x}, {y}) is {found}, but {reference} in the reference",
            self.generation
        )
    }
}

/// The first cell on which the worlds differ, or `None` if they agree. Ages are compared if
/// `subject` keeps them.
pub async fn compare(subject: &Universe, reference: &Universe) -> Result<Option<Difference>> {
    let ages = subject.runtime().ages;
    let worlds =
        [subject.snapshot(Rect::PLANE, ages).await?, reference.snapshot(Rect::PLANE, ages).await?];
    let mut positions = [worlds[0].positions(), worlds[1].positions()].concat();
    positions.sort_unstable();
    positions.dedup();
    for pos in positions {
        let [ours, theirs] = worlds.each_ref().map(|world| world.tile(pos));
        let differing_columns = |row| {
            ours.cells.differing(&theirs.cells, row)
                | ours.countdown.differing(&theirs.countdown, row)
        };
        if let Some(row) = (0..TILE as usize).find(|&row| differing_columns(row) != 0) {
            let column = differing_columns(row).trailing_zeros() as usize;
            return Ok(Some(Difference {
                generation: reference.generation(),
                cell: pos.origin().offset(column as i64, row as i64),
                found: [ours, theirs]
                    .map(|tile| (tile.cells.get(column, row), tile.countdown.get(column, row))),
            }));
        }
    }
    Ok(None)
}
