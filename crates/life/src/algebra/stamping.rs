//! Putting a copy of some cells, the *stamp*, at each of many places.

use emberlife_base::error::{Error, Result};

use crate::tree::Tree;
use crate::{Blend, Cells, Grid, Pattern, Point};

impl Pattern {
    /// A copy of `stamp` for each cell `(x, y)` of this pattern, shifted by `(x, y)`. The copies have
    /// the stamp's states, and where they overlap the higher state wins. Cells wrap as they do in
    /// [`Self::shifted`].
    pub fn convolve(&self, stamp: &Pattern) -> Result<Pattern> {
        self.spec.check_fit(None, stamp.cells.highest_state())?;
        self.holding(self.stamped(&self.cells, &stamp.cells, Point::default())?)
    }

    /// The copies of `stamp`, moved by `by`, at each of `places` on this pattern's grid.
    pub(super) fn stamped(&self, places: &Cells, stamp: &Cells, mut by: Point) -> Result<Cells> {
        let (Some(spread), Some(bounds)) = (places.bounds(), stamp.bounds()) else {
            return Ok(Cells::default());
        };
        let grid = self.spec.grid;
        let torus = grid.torus();
        if let Some(torus) = torus {
            if !grid.rect().has_room_for(bounds) {
                let [width, height] = [bounds.width(), bounds.height()];
                let grid = grid.describe();
                return Err(Error::invalid(format!(
                    "a part of {width} x {height} cells does not fit on the {grid}"
                )));
            }
            let corner = torus.shortened(bounds.min.offset(by.x, by.y));
            by = corner.offset(-bounds.min.x, -bounds.min.y);
        }
        // The copies are made on the plane, and then wrapped if the grid is a torus.
        let room = if torus.is_some() { Grid::default() } else { grid };
        self.spec.on(room).check_fit(Some(spread.plus(bounds.offset(by.x, by.y))), 0)?;

        // Each state is stamped by itself, and laid on the lower ones.
        let highest = stamp.highest_state();
        let mut stamped = Cells::default();
        for state in 1..=highest {
            let layer = if highest == 1 { stamp.clone() } else { stamp.layer(&[state]) };
            let Some(bounds) = layer.bounds() else { continue };
            let (mut forest, places) = places.to_forest(state)?;
            let layer = layer.add_to(&mut forest)?;
            let mut root = forest.convolved(places, layer, bounds, state)?;
            root.centre = root.centre.offset(by.x, by.y);
            let mut copies = Cells::from(Tree::new(forest, root));
            if let Some(torus) = torus {
                copies = torus.wrapped(&copies, Point::default())?;
            }
            stamped = stamped.blended(&copies, Blend::Or)?;
        }
        Ok(stamped.in_best_storage())
    }
}
