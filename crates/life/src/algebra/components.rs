//! Taking a pattern apart into the sets of cells that lie close together.

use emberlife_base::error::{Error, Result};
use rustc_hash::FxHashMap;

use super::MOST_LISTED;
use crate::sets::Sets;
use crate::{Cells, Edges, Pattern, Point, Rect};

/// The most places that are looked at beyond joined edges, which is a few seconds' worth.
const MOST_LOOKED_AT: u128 = 1 << 28;

impl Pattern {
    /// The sets of cells that are linked by steps of at most `halo` along each axis, in the reading
    /// order of their first cells. With a halo of 1, linked cells touch at a side or a corner. They
    /// are followed across edges that are joined.
    pub fn components(&self, halo: u32) -> Result<Vec<Pattern>> {
        self.check_halo(halo)?;
        let (forest, root) = self.cells.to_forest(1)?;
        let trees = forest.into_components(root, halo, MOST_LISTED)?;
        let mut components = Vec::from_iter(trees.into_iter().map(Cells::from));
        if self.spec.grid.edges() != Edges::Dead {
            components = self.joined_across_edges(components, halo.into())?;
        }
        Ok(components.into_iter().map(|cells| Pattern { cells, ..self.cleared() }).collect())
    }

    /// Puts together the components that are linked across the grid's edges.
    fn joined_across_edges(&self, components: Vec<Cells>, halo: i64) -> Result<Vec<Cells>> {
        let grid = self.spec.grid;
        if halo > 1 && matches!(grid.edges(), Edges::CrossSurface | Edges::Sphere) {
            return Err(Error::invalid(format!(
                "the edges of the {} are joined only one cell deep, so the halo is at most 1",
                grid.describe()
            )));
        }
        let owners = self.owners_near_edges(&components, halo)?;
        let mut sets = Sets::new(components.len());
        for (&at, &owner) in &owners {
            for near in Rect::spanning(at, at).grown(halo).points() {
                // `source` takes a place beyond a joined edge to the cell that is seen there.
                if !grid.rect().contains(near)
                    && let Some(seen) = grid.source(near)
                    && let Some(&other) = owners.get(&seen)
                {
                    sets.join(owner, other);
                }
            }
        }
        sets.gather(components).iter().map(Cells::union_of).collect()
    }

    /// Each cell within `halo` of an edge, with the index of the component that has it.
    fn owners_near_edges(
        &self,
        components: &[Cells],
        halo: i64,
    ) -> Result<FxHashMap<Point, usize>> {
        let grid = self.spec.grid;
        let inner = grid.rect().grown(-halo);
        let has_inner = inner.width() > 0 && inner.height() > 0;
        let places_a_cell = (2 * halo as u128 + 1).pow(2);
        let mut owners = FxHashMap::default();
        for (index, cells) in components.iter().enumerate() {
            if cells.bounds().is_some_and(|bounds| inner.encloses(bounds)) {
                continue;
            }
            let outer = if has_inner { cells.without(inner)? } else { cells.clone() };
            let count = owners.len() as u128 + outer.population();
            if count > MOST_LISTED as u128 || count * places_a_cell > MOST_LOOKED_AT {
                return Err(Error::invalid(format!(
                    "too many cells lie within {halo} of the edges of the {} to be followed \
                     across them; give a narrower halo, or crop the pattern first",
                    grid.describe()
                )));
            }
            owners.extend(outer.iter().map(|(at, _)| (at, index)));
        }
        Ok(owners)
    }
}
