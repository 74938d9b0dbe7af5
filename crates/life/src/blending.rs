//! Two sets of cells put together, and one set weighed block by block.

use std::borrow::Cow;

use emberlife_base::error::Result;
use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::coords::{Point, Rect, TilePos};
use super::tile::Tile;
use super::tree::{Blend, Forest, LEAF_LEVEL, MOST_PLANES, Sums, TILE_LEVEL, Tree};

impl Cells {
    /// These cells with `over` laid on them. The result is a tree if either is.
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
        let is_tree = self.as_tree().is_some() || over.as_tree().is_some();
        if highest == 1 && !is_tree {
            return Ok(self.blended_tiles(over, blend));
        }
        let mut forest =
            Forest::new(MOST_PLANES - highest.max(1).leading_zeros() as usize, u64::MAX);
        let below = self.add_to(&mut forest)?;
        let above = over.add_to(&mut forest)?;
        let root = forest.overlaid(below, above, blend)?;
        Ok(if is_tree {
            Tree::new(forest, root).into()
        } else {
            forest.flatten(root, Rect::PLANE).into()
        })
    }

    /// As [`Self::blended`], for tiles with two states, which need no tree.
    fn blended_tiles(&self, over: &Cells, blend: Blend) -> Cells {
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
            return self.blended(&self.cropped(rect), Blend::Xor);
        }
        let outside = |(pos, tile): (TilePos, Cow<Tile>)| {
            let mut tile = tile.into_owned();
            (0..).zip(Tile::mask(pos, rect)).for_each(|(row, mask)| tile.paint(row, mask, 0));
            (pos, tile)
        };
        Ok(self.tiles().filter(|(pos, _)| !rect.encloses(pos.rect())).map(outside).collect())
    }

    /// The population of each occupied block of side 2^`level`, by the block's column and row. A
    /// tree's squares need not line up with large blocks, and each counts towards the block that
    /// holds its middle.
    pub fn masses(&self, level: u32) -> FxHashMap<Point, u128> {
        let mut masses = FxHashMap::default();
        let mut add = |cell: Point, mass: u128| {
            *masses.entry(Point::new(cell.x >> level, cell.y >> level)).or_default() += mass
        };
        match (self.as_tree(), self.bounds()) {
            (Some(tree), Some(Rect { min, max })) if level > LEAF_LEVEL => {
                let sums = &mut Sums::default();
                for square in tree.forest().squares(tree.root(), Rect::PLANE, level - 1) {
                    let middle = |corner: i128, least: i64, most: i64| {
                        (corner + square.side() / 2).clamp(least.into(), most.into()) as i64
                    };
                    add(
                        Point::new(middle(square.x, min.x, max.x), middle(square.y, min.y, max.y)),
                        tree.forest().population(square.id, sums),
                    );
                }
            }
            (None, _) if level >= TILE_LEVEL => {
                self.tiles().for_each(|(pos, tile)| add(pos.origin(), tile.population().into()))
            }
            _ => self.iter().for_each(|(cell, _)| add(cell, 1)),
        }
        masses
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
