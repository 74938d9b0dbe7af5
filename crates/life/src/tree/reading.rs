//! Questions about a tree. Each costs what the tree's distinct squares do, or what the answer
//! holds.

use rustc_hash::FxHashMap;

use super::forest::{Forest, LEAF, LEAF_LEVEL, NodeId};
use super::root::{Root, Square};
use crate::coords::{Point, Rect, TILE, TilePos};
use crate::tile::{Tile, Tiles};

pub const TILE_LEVEL: u32 = TILE.ilog2();

/// What has been counted in each node so far.
pub type Sums<K = NodeId> = FxHashMap<K, u128>;

impl<M: Default + Send + Sync> Forest<M> {
    /// The squares of `level` that hold cells and touch `rect`. A smaller root stands for itself.
    pub fn squares(&self, root: Root, rect: Rect, level: u32) -> impl Iterator<Item = Square> {
        let mut stack = vec![root.square()];
        std::iter::from_fn(move || {
            loop {
                let square = stack.pop()?;
                if square.id.is_empty() || square.overlap(rect).is_none() {
                    continue;
                }
                if square.level <= level {
                    return Some(square);
                }
                stack.extend(
                    (0..4)
                        .zip(self.quarters(square.id))
                        .rev()
                        .map(|(index, id)| square.quarter(index, id)),
                );
            }
        })
    }

    /// The cells that are not dead. The tree must lie within the coordinate limit.
    pub fn population(&self, id: NodeId, sums: &mut Sums) -> u128 {
        if id.is_empty() || id.is_leaf() {
            return self.occupied(id).iter().map(|row| row.count_ones()).sum::<u32>().into();
        }
        if let Some(&sum) = sums.get(&id) {
            return sum;
        }
        let sum = self.quarters(id).into_iter().map(|quarter| self.population(quarter, sums)).sum();
        sums.insert(id, sum);
        sum
    }

    /// The same for the cells inside `rect`.
    pub fn population_in(&self, root: Root, rect: Rect, sums: &mut Sums) -> u128 {
        self.count_part(root.square(), rect, sums, &mut Sums::default())
    }

    fn count_part(
        &self,
        square: Square,
        rect: Rect,
        sums: &mut Sums,
        parts: &mut Sums<(NodeId, [i128; 4])>,
    ) -> u128 {
        let Some(part) = square.overlap(rect) else { return 0 };
        if square.id.is_empty() || part == [0, 0, square.side(), square.side()] {
            return self.population(square.id, sums);
        }
        if let Some(&sum) = parts.get(&(square.id, part)) {
            return sum;
        }
        let sum = if square.id.is_leaf() {
            self.cells_of(square).filter(|&(cell, _)| rect.contains(cell)).count() as u128
        } else {
            let quarters = (0..4).zip(self.quarters(square.id));
            quarters
                .map(|(index, id)| self.count_part(square.quarter(index, id), rect, sums, parts))
                .sum()
        };
        parts.insert((square.id, part), sum);
        sum
    }

    /// How many squares of a tile's size differ between two squares of `level`. Against the empty
    /// square, that is about how many tiles the cells would take.
    pub fn tiles_differing(
        &self,
        pair: [NodeId; 2],
        level: u32,
        sums: &mut Sums<[NodeId; 2]>,
    ) -> u128 {
        if pair[0] == pair[1] || level <= TILE_LEVEL {
            return (pair[0] != pair[1]).into();
        }
        if let Some(&sum) = sums.get(&pair) {
            return sum;
        }
        let [ours, theirs] = pair.map(|id| self.quarters(id));
        let sum = (0..4).map(|i| self.tiles_differing([ours[i], theirs[i]], level - 1, sums)).sum();
        sums.insert(pair, sum);
        sum
    }

    /// About how many tiles the cells would take.
    pub fn tile_count(&self, root: Root) -> u128 {
        self.tiles_differing([root.id, NodeId::EMPTY], root.level, &mut Sums::default())
    }

    /// How many cells that are not dead have another on their left, given the square that lies
    /// there.
    fn continuations(&self, [left, id]: [NodeId; 2], sums: &mut Sums<[NodeId; 2]>) -> u128 {
        if id.is_empty() {
            return 0;
        }
        if id.is_leaf() {
            let rows = self.occupied(left).into_iter().zip(self.occupied(id));
            return rows
                .map(|(left, own)| u128::from((own & (own << 1 | left >> (LEAF - 1))).count_ones()))
                .sum();
        }
        if let Some(&sum) = sums.get(&[left, id]) {
            return sum;
        }
        let [_, upper, _, lower] = self.quarters(left);
        let [nw, ne, sw, se] = self.quarters(id);
        let pairs = [[upper, nw], [nw, ne], [lower, sw], [sw, se]];
        let sum = pairs.into_iter().map(|pair| self.continuations(pair, sums)).sum();
        sums.insert([left, id], sum);
        sum
    }

    /// How many unbroken stretches of cells there are in all the rows.
    pub fn run_count(&self, root: Root) -> u128 {
        self.population(root.id, &mut Sums::default())
            - self.continuations([NodeId::EMPTY, root.id], &mut Sums::default())
    }

    /// The inclusive `[x0, y0, x1, y1]` round the cells, which may lie beyond the coordinate limit.
    pub fn extent(&self, root: Root) -> Option<[i128; 4]> {
        let square = Some(root.square()).filter(|square| !square.id.is_empty())?;
        let columns = |id| self.occupied(id).into_iter().fold(0, |any, row| any | row);
        let rows = |id| {
            self.occupied(id).into_iter().rfold(0u16, |any, row| any << 1 | u16::from(row != 0))
        };
        Some([
            square.x + self.gap(root, [0, 2, 1, 3], |id| columns(id).trailing_zeros()),
            square.y + self.gap(root, [0, 1, 2, 3], |id| rows(id).trailing_zeros()),
            square.x + square.side()
                - 1
                - self.gap(root, [1, 3, 0, 2], |id| columns(id).leading_zeros()),
            square.y + square.side()
                - 1
                - self.gap(root, [2, 3, 0, 1], |id| rows(id).leading_zeros()),
        ])
    }

    /// The box round the cells, if there are any and they lie within the coordinate limit.
    pub fn bounds(&self, root: Root) -> Option<Rect> {
        let [x0, y0, x1, y1] = self.extent(root)?.map(|edge| i64::try_from(edge).ok());
        Some(Rect { min: Point::new(x0?, y0?), max: Point::new(x1?, y1?) })
            .filter(|&rect| Rect::PLANE.encloses(rect))
    }

    /// The empty lines along one side. `order` has the two quarters on that side first.
    fn gap(&self, root: Root, order: [usize; 4], in_leaf: impl Fn(NodeId) -> u32) -> i128 {
        let mut outermost = vec![root.id];
        let mut gap = 0;
        for level in (LEAF_LEVEL..root.level).rev() {
            let held = |side: &[usize]| -> Vec<_> {
                let quarters = outermost
                    .iter()
                    .flat_map(|&id| side.iter().map(move |&i| self.quarters(id)[i]));
                quarters.filter(|id| !id.is_empty()).collect()
            };
            let near = held(&order[..2]);
            gap += i128::from(near.is_empty()) << level;
            outermost = if near.is_empty() { held(&order[2..]) } else { near };
            outermost.sort_unstable();
            outermost.dedup();
        }
        gap + i128::from(outermost.into_iter().map(in_leaf).min().unwrap_or(0))
    }

    /// The cells inside `rect`, as tiles.
    pub fn flatten(&self, root: Root, rect: Rect) -> Tiles {
        let mut tiles = Tiles::new();
        for square in self.squares(root, rect, TILE_LEVEL) {
            let mut block = Tile::default();
            self.draw(Square { x: 0, y: 0, ..square }, &mut block);
            for (pos, part) in block.placed_at(square.corner()) {
                tiles.entry(pos).or_default().merge(part);
            }
        }
        tiles.retain(|&pos: &TilePos, tile| {
            tile.crop(pos, rect);
            !tile.is_empty()
        });
        tiles
    }

    /// Draws a square that lies within a tile.
    fn draw(&self, square: Square, tile: &mut Tile) {
        if square.id.is_leaf() {
            for (plane, rows) in self.rows(square.id).enumerate() {
                for (row, bits) in tile.plane_mut(plane)[square.y as usize..].iter_mut().zip(rows) {
                    *row |= u128::from(bits) << square.x;
                }
            }
        } else if !square.id.is_empty() {
            (0..4)
                .zip(self.quarters(square.id))
                .for_each(|(index, id)| self.draw(square.quarter(index, id), tile));
        }
    }

    /// The cells of one leaf that are not dead.
    pub fn cells_of(&self, leaf: Square) -> impl Iterator<Item = (Point, u8)> {
        let state = move |x: usize, y: usize| {
            self.rows(leaf.id).rfold(0, |state, rows| state << 1 | (rows[y] >> x) as u8 & 1)
        };
        (0..).zip(self.occupied(leaf.id)).flat_map(move |(y, mut rest)| {
            std::iter::from_fn(move || {
                let x = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
                rest &= rest - 1;
                Some((leaf.corner().offset(x as i64, y as i64), state(x, y)))
            })
        })
    }
}
