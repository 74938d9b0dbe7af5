//! Sets of cells put together, and one set weighed block by block.
//!
//! Cells are held as tiles or as a tree. A *tile* is a square of 128 x 128 cells, with a *plane* of
//! bits for each binary digit of a state. A *tree* is a quadtree, whose distinct squares are stored
//! once each in a *forest*. A *blend* says which cells are left where two sets overlap.

use std::borrow::Cow;

use emberlife_base::error::Result;
use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::coords::{Point, Rect, TilePos};
use super::shape::Cell;
use super::tile::{Tile, planes_for};
use super::tree::{Blend, Forest, LEAF_LEVEL, Root, Sums, TILE_LEVEL, Tree};

/// Adding to more tiles than this turns them into a tree, unless they have so many cells each.
const MOST_TILES_COPIED: u64 = 32;
const DENSE_TILE: u128 = 1024;
/// Up to so many cells are added to a tree one by one.
const FEW_CELLS: u128 = 4096;
/// In a union of many sets, those of up to so many cells are listed, which is quicker than moving
/// their trees into line.
const SMALL_SET: u128 = 512;

impl Cells {
    /// These cells with `over` laid on them. The result is a tree if either is, and may be otherwise.
    pub fn blended(&self, over: &Cells, blend: Blend) -> Result<Cells> {
        if self.is_empty() || over.is_empty() {
            return Ok(if blend == Blend::And {
                Cells::default()
            } else if self.is_empty() {
                over.clone()
            } else {
                self.clone()
            });
        }
        let highest = self.highest_state().max(over.highest_state());
        // With two states it does not matter which lies on top.
        if blend == Blend::Or
            && highest == 1
            && let Some(sum) = self.with_few(over).or_else(|| over.with_few(self))
        {
            return Ok(sum);
        }
        let is_tree = self.as_tree().is_some() || over.as_tree().is_some();
        if highest == 1 && !is_tree {
            return Ok(self.blended_tiles(over, blend));
        }
        let unlimited_budget = u64::MAX;
        let mut forest = Forest::new(planes_for(highest.max(1)), unlimited_budget);
        let below = self.add_to(&mut forest)?;
        let above = over.add_to(&mut forest)?;
        let root = forest.overlaid(below, above, blend)?;
        Ok(if is_tree {
            Tree::new(forest, root).into()
        } else {
            forest.flatten(root, Rect::PLANE).into()
        })
    }

    /// The cells of all the sets. Where several have one, the last wins.
    pub(crate) fn union_of<'a>(sets: impl IntoIterator<Item = &'a Cells>) -> Result<Cells> {
        let sets = Vec::from_iter(sets);
        if let [only] = sets[..] {
            return Ok(only.clone());
        }
        let highest = sets.iter().map(|cells| cells.highest_state()).fold(1, u8::max);
        let unlimited_budget = u64::MAX;
        let mut forest = Forest::new(planes_for(highest), unlimited_budget);
        let mut union = Root::EMPTY;
        // A large set is laid on as a tree. Small ones that come in a row first make one together.
        let is_small = |cells: &Cells| cells.population() <= SMALL_SET;
        for run in sets.chunk_by(|one, next| is_small(one) && is_small(next)) {
            let root = match run {
                [only] => only.add_to(&mut forest)?,
                _ => forest.of_cells(run.iter().flat_map(|cells| cells.iter())),
            };
            union = forest.overlaid(union, root, Blend::Or)?;
        }
        Ok(Cells::from(Tree::new(forest, union)).in_best_storage())
    }

    /// These cells and some `few` more, at a cost that follows those. It is `None` unless they are few
    /// and these are many.
    fn with_few(&self, few: &Cells) -> Option<Cells> {
        let is_large = self.as_tree().is_some() || self.tile_count() > MOST_TILES_COPIED;
        let has_few_tiles = few.as_tree().is_some() || few.tile_count() <= MOST_TILES_COPIED;
        if !is_large || !has_few_tiles || few.population() > FEW_CELLS {
            return None;
        }
        // A soup stays as tiles, in which it is smaller and quicker to run.
        if self.as_tree().is_none()
            && self.population() > u128::from(self.tile_count()) * DENSE_TILE
        {
            return None;
        }
        let mut cells = Vec::from_iter(few.iter().map(|(at, state)| Cell::new(at, state)));
        self.to_tree().ok()?.with_cells(&mut cells, few.bounds()?).map(Cells::from)
    }

    /// These cells with `over` laid on them, where both are tiles with no state above 1. Each blend
    /// is then one bitwise operation on a row.
    fn blended_tiles(&self, over: &Cells, blend: Blend) -> Cells {
        // Only the tiles of `over` are visited. `And` drops the others, and the rest keep them.
        let mut cells = if blend == Blend::And { Cells::default() } else { self.clone() };
        for (pos, upper) in over.tiles() {
            let mut tile = self.tile(pos).unwrap_or_default().into_owned();
            for (row, upper) in tile.plane_mut(0).iter_mut().zip(upper.plane(0)) {
                *row = match blend {
                    Blend::Or => *row | upper,
                    Blend::Xor => *row ^ upper,
                    Blend::And => *row & upper,
                };
            }
            cells.put_tile(pos, tile);
        }
        cells
    }

    /// The cells outside `rect`.
    pub fn without(&self, rect: Rect) -> Result<Cells> {
        if self.as_tree().is_some() {
            // The cells inside cancel against a copy of themselves.
            return self.blended(&self.cropped(rect), Blend::Xor);
        }
        let outside = |(pos, tile): (TilePos, Cow<Tile>)| {
            let mut tile = tile.into_owned();
            for (row, in_rect) in Tile::mask(pos, rect).into_iter().enumerate() {
                tile.paint(row, in_rect, 0);
            }
            (pos, tile)
        };
        Ok(self.tiles().filter(|(pos, _)| !rect.encloses(pos.rect())).map(outside).collect())
    }

    /// Cuts the plane into blocks of side 2^`level`, and gives the population of each occupied one
    /// by its column and row.
    ///
    /// For a tree the figures may be approximate. Its squares need not line up with the blocks, so
    /// a whole square is counted in the block that holds its middle.
    pub fn masses(&self, level: u32) -> FxHashMap<Point, u128> {
        let mut masses = FxHashMap::default();
        let mut add = |cell: Point, mass: u128| {
            *masses.entry(Point::new(cell.x >> level, cell.y >> level)).or_default() += mass
        };
        if let Some(tree) = self.as_tree()
            && let Some(Rect { min, max }) = tree.bounds()
            && level > LEAF_LEVEL
        {
            let sums = &mut Sums::default();
            // Squares of half a block's side are weighed whole. A middle is kept inside the box
            // round the cells, so that no block outside that box gets any weight.
            for square in tree.forest().squares(tree.root(), Rect::PLANE, level - 1) {
                let half = square.side() / 2;
                let x = (square.x + half).clamp(min.x.into(), max.x.into()) as i64;
                let y = (square.y + half).clamp(min.y.into(), max.y.into()) as i64;
                add(Point::new(x, y), tree.forest().population(square.id, sums));
            }
        } else if self.as_tree().is_none() && level >= TILE_LEVEL {
            // Each tile lies wholly in one block.
            self.tiles().for_each(|(pos, tile)| add(pos.origin(), tile.population().into()));
        } else {
            self.iter().for_each(|(cell, _)| add(cell, 1));
        }
        masses
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_one_small_pattern_after_another_leaves_every_earlier_sum_as_it_was() {
        let mut rng = fastrand::Rng::with_seed(38);
        let mut sums = vec![(Cells::default(), Cells::default())];
        for turn in 0..1500 {
            // Most additions go on from the last sum, and some from an earlier one, in another place.
            let index = if turn % 7 == 0 { rng.usize(..sums.len()) } else { sums.len() - 1 };
            let index = index.max(sums.len().saturating_sub(5));
            let by = if turn % 11 == 0 { rng.i64(-9..9) } else { 0 };
            let (sum, listed) = &sums[index];
            let reach = 1 << rng.u8(3..11);
            let far = if turn % 500 == 499 { 1 << 55 } else { 0 };
            let glider = Cells::picture(".O. ..O OOO")
                .moved(rng.i64(-reach..reach) - far, rng.i64(-reach..reach));
            let sum = if by == 0 { sum.clone() } else { sum.moved(by, 1) };
            let mut listed = if by == 0 { listed.clone() } else { listed.moved(by, 1) };
            glider.iter().for_each(|(at, state)| listed.set(at, state));
            let (under, over) = if turn % 2 == 0 { (&sum, &glider) } else { (&glider, &sum) };
            sums.push((under.blended(over, Blend::Or).unwrap(), listed));
        }
        assert!(sums.last().unwrap().0.as_tree().is_some());
        for (sum, listed) in sums.iter().step_by(25) {
            assert_eq!((sum.population(), sum.bounds()), (listed.population(), listed.bounds()));
            assert_eq!(&sum.flattened(Rect::PLANE), listed);
        }
    }

    #[test]
    fn each_blend_gives_the_same_cells_from_tiles_and_from_trees() {
        let under = Cells::picture("OO22..O").moved(-3, 5);
        let over = Cells::picture("O.2OO.2").moved(-3, 5);
        for (blend, expected) in
            [(Blend::Or, "OO2OO.2"), (Blend::Xor, ".O.OO.2"), (Blend::And, "O.2....")]
        {
            for under in [under.clone(), under.to_tree().unwrap().into()] {
                assert_eq!(
                    under.blended(&over, blend).unwrap(),
                    Cells::picture(expected).moved(-3, 5)
                );
            }
        }
    }
}
