//! One form of a pattern for all its positions and orientations.
//!
//! Each orientation is moved so that its box starts at (0, 0), and the one with the least digest is
//! chosen. Users keep these forms as keys, so the choice must never change.

use emberlife_base::error::{Error, Result};

use crate::orientation::Orientation;
use crate::{Cells, Grid, Pattern, Rect, Rule};

/// The most cells that are gone through in all the ways of cutting a torus open.
const MOST_CELLS_CUT: usize = 1 << 24;

/// The least digest that any orientation has once its box starts at (0, 0), and that orientation.
fn least_digest(cells: &Cells, bounds: Rect, rule: &Rule) -> (u64, Orientation) {
    let digests = Orientation::under(rule).into_iter().map(|orientation| {
        let corner = orientation.of_rect(bounds).min;
        (cells.digest_as_seen(orientation, corner), orientation)
    });
    digests.min_by_key(|&(digest, _)| digest).expect("every rule has the unturned one")
}

impl Pattern {
    /// The same pattern for every position and orientation of these cells. It is one of those
    /// orientations, on the unbounded plane, and its box starts at (0, 0). Every release gives the
    /// same.
    pub fn canonical(&self) -> Result<Pattern> {
        let on_plane = Pattern { spec: self.spec.on(Grid::default()), ..self.cleared() };
        let cells = self.cut_open()?;
        let Some(bounds) = cells.bounds() else { return Ok(on_plane) };
        let (_, orientation) = least_digest(&cells, bounds, &self.spec.rule);
        let corner = orientation.of_rect(bounds).min;
        on_plane.holding(cells.oriented(orientation).moved(-corner.x, -corner.y))
    }

    /// The cells on the plane. A torus is cut open at its widest gaps. If some are equally wide, the
    /// least digest chooses among them, so the result does not depend on where the seams were.
    fn cut_open(&self) -> Result<Cells> {
        let Some(torus) = self.spec.grid.torus() else { return Ok(self.cells.clone()) };
        let shape = self.listed()?;
        let mut best: Option<(u64, Cells)> = None;
        for (tried, cut) in torus.unwrappings(&shape).enumerate() {
            if tried * shape.len() > MOST_CELLS_CUT {
                return Err(Error::invalid(format!(
                    "the cells fill the {} too evenly to choose where to cut it open; put them on \
                     the plane first",
                    self.spec.grid.describe()
                )));
            }
            let Some(bounds) = cut.bounds() else { continue };
            let cells = cut.to_cells();
            let (digest, _) = least_digest(&cells, bounds, &self.spec.rule);
            if best.as_ref().is_none_or(|(least, _)| digest < *least) {
                best = Some((digest, cells));
            }
        }
        Ok(best.map(|(_, cells)| cells).unwrap_or_default())
    }
}
