//! A box of a pattern as an array: one byte for each cell, row after row.

use std::convert::Infallible;

use emberlife_base::error::{Error, Result};

use super::{Blend, Cells, DEFAULT_BUDGET, Pattern, Rect, Tile};
use crate::tile::{pack, planes_for};

/// The number of cells in a box, if an array of them fits in half the budget.
fn area(rect: Rect) -> Result<usize> {
    let needed = (rect.width() as u64).saturating_mul(rect.height() as u64);
    let budget = DEFAULT_BUDGET / 2;
    if needed <= budget { Ok(needed as usize) } else { Err(Error::over_budget(needed, budget)) }
}

impl Pattern {
    /// The states of the inclusive box `[x0, y0, x1, y1]`, row after row. A box of over 2^31 cells
    /// is refused.
    pub fn to_states(&self, bounds: [i64; 4]) -> Result<Vec<u8>> {
        let rect = Rect::from_corners(bounds)?;
        let mut states = vec![0; area(rect)?];
        let Ok(()) = self.cells.cropped(rect).for_each_run(|run| {
            let first = (run.start.y - rect.min.y) * rect.width() + run.start.x - rect.min.x;
            states[first as usize..][..run.len as usize].fill(run.state);
            Ok::<(), Infallible>(())
        });
        Ok(states)
    }

    /// Replaces the cells of the inclusive box `[x0, y0, x1, y1]` with `states`, row after row.
    pub fn set_states(&mut self, bounds: [i64; 4], states: &[u8]) -> Result<()> {
        let rect = Rect::from_corners(bounds)?;
        if states.len() != area(rect)? {
            let given = states.len();
            return Err(Error::invalid(format!("{given} states do not fill the box {bounds:?}")));
        }
        let highest = states.iter().copied().max().unwrap_or(0);
        self.spec.check_fit(Some(rect), highest)?;
        let mut cells = Cells::default();
        for pos in rect.tiles() {
            let Some(part) = pos.rect().intersection(rect) else { continue };
            let (column, top) = part.min.in_tile();
            let mut tile = Tile::default();
            for (row, y) in (top..).zip(part.min.y..=part.max.y) {
                let first = (y - rect.min.y) * rect.width() + part.min.x - rect.min.x;
                let states = &states[first as usize..][..part.width() as usize];
                // A tile has a plane for each binary digit of a state. `pack` gathers that digit of
                // these states into one word, with the first cell lowest.
                for bit in 0..planes_for(highest) {
                    tile.plane_mut(bit)[row] = pack(states, bit) << column;
                }
            }
            cells.put_tile(pos, tile);
        }
        self.cells = self.cells.without(rect)?.blended(&cells, Blend::Or)?;
        Ok(())
    }
}
