//! Questions about a tree. Each costs what the tree's distinct squares do, or what the answer
//! holds.
//!
//! A square of *level* n has a side of 2^n cells. A *leaf* is a square of 16 x 16, and any larger
//! one has four *quarters*. Equal squares share an id, so what is counted for one serves them all.
//!
//! A leaf has a *plane* of bits for each binary digit of a state. A *tile* is a square of 128 x 128
//! cells.

use rustc_hash::FxHashMap;

use super::forest::{Forest, LEAF, LEAF_LEVEL, NodeId};
use super::root::{Root, Square};
use super::rows::{self, cells_in, columns_in};
use crate::coords::{Point, Rect, TILE, TilePos};
use crate::tile::{Tile, Tiles};

pub const TILE_LEVEL: u32 = TILE.ilog2();

/// The indices of the two quarters along one side of a node.
type Side = [usize; 2];
const NORTH: Side = [0, 1];
const SOUTH: Side = [2, 3];
const WEST: Side = [0, 2];
const EAST: Side = [1, 3];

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
                // The quarters are stacked in reverse, so that they come off in reading order.
                stack.extend(
                    (0..4)
                        .zip(self.quarters(square.id))
                        .rev()
                        .map(|(index, id)| square.quarter(index, id)),
                );
            }
        })
    }

    pub(super) fn population_of_leaf(&self, leaf: NodeId) -> u32 {
        rows::count(self.occupied(leaf))
    }

    /// How many cells of a square are not dead. The tree must lie within the coordinate limit.
    pub fn population(&self, id: NodeId, sums: &mut Sums) -> u128 {
        if id.is_empty() || id.is_leaf() {
            return self.population_of_leaf(id).into();
        }
        if let Some(&sum) = sums.get(&id) {
            return sum;
        }
        let sum = self.quarters(id).into_iter().map(|quarter| self.population(quarter, sums)).sum();
        sums.insert(id, sum);
        sum
    }

    /// How many cells inside `rect` are not dead.
    pub fn population_in(&self, root: Root, rect: Rect, sums: &mut Sums) -> u128 {
        self.count_part(root.square(), rect, sums, &mut Sums::default())
    }

    /// The population of the part of `square` that lies in `rect`. `sums` remembers whole squares,
    /// and `parts` those that the edge of `rect` cuts, by where it cuts them.
    fn count_part(
        &self,
        square: Square,
        rect: Rect,
        sums: &mut Sums,
        parts: &mut Sums<(NodeId, [i128; 4])>,
    ) -> u128 {
        // `part` is `[left, top, right, bottom]`, counted from the square's top-left corner.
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

    /// How many cells of the square `id` continue a run: neither they nor the cell on their left
    /// are dead. `left` is the square that lies to its left.
    fn continuations(&self, [left, id]: [NodeId; 2], sums: &mut Sums<[NodeId; 2]>) -> u128 {
        if id.is_empty() {
            return 0;
        }
        if id.is_leaf() {
            let count_in_row = |(left_row, row): (u16, u16)| {
                // Column 0 is the lowest bit. Its neighbour is the last column of the other leaf.
                let has_left_neighbour = row << 1 | left_row >> (LEAF - 1);
                u128::from((row & has_left_neighbour).count_ones())
            };
            let rows = self.occupied(left).into_iter().zip(self.occupied(id));
            return rows.map(count_in_row).sum();
        }
        if let Some(&sum) = sums.get(&[left, id]) {
            return sum;
        }
        let [_, left_ne, _, left_se] = self.quarters(left);
        let [nw, ne, sw, se] = self.quarters(id);
        let pairs = [[left_ne, nw], [nw, ne], [left_se, sw], [sw, se]];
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
        if root.id.is_empty() {
            return None;
        }
        // These have a bit for each column, or row, of a leaf that holds a cell.
        let columns = |id| self.occupied(id).into_iter().fold(0, |any, row| any | row);
        let rows = |id| {
            // The bottom row goes in first, so that the top one ends up in bit 0.
            self.occupied(id).into_iter().rfold(0u16, |any, row| any << 1 | u16::from(row != 0))
        };
        let left = self.margin(root, WEST, EAST, |id| columns(id).trailing_zeros());
        let top = self.margin(root, NORTH, SOUTH, |id| rows(id).trailing_zeros());
        let right = self.margin(root, EAST, WEST, |id| columns(id).leading_zeros());
        let bottom = self.margin(root, SOUTH, NORTH, |id| rows(id).leading_zeros());
        let square = root.square();
        let last = square.side() - 1;
        Some([square.x + left, square.y + top, square.x + last - right, square.y + last - bottom])
    }

    /// The box round the cells, if there are any and they lie within the coordinate limit.
    pub fn bounds(&self, root: Root) -> Option<Rect> {
        let [x0, y0, x1, y1] = self.extent(root)?.map(|edge| i64::try_from(edge).ok());
        Some(Rect { min: Point::new(x0?, y0?), max: Point::new(x1?, y1?) })
            .filter(|&rect| Rect::PLANE.encloses(rect))
    }

    /// How many columns or rows are empty along the root's `near` side, which is opposite `far`.
    /// `margin_of_leaf` gives that number for one leaf.
    ///
    /// The search goes down a level at a time. If the quarters on the near side hold any cells, it
    /// goes on in those. Otherwise their whole width is added to the margin, and it goes on in the
    /// far ones.
    fn margin(
        &self,
        root: Root,
        near: Side,
        far: Side,
        margin_of_leaf: impl Fn(NodeId) -> u32,
    ) -> i128 {
        // At each level, these are the distinct squares with cells that lie nearest to the side.
        let mut outermost = vec![root.id];
        let mut margin = 0;
        for level in (LEAF_LEVEL..root.level).rev() {
            let occupied_quarters = |side: Side| -> Vec<_> {
                let quarters = outermost.iter().flat_map(|&id| side.map(|i| self.quarters(id)[i]));
                quarters.filter(|id| !id.is_empty()).collect()
            };
            let mut quarters = occupied_quarters(near);
            if quarters.is_empty() {
                margin += 1 << level;
                quarters = occupied_quarters(far);
            }
            quarters.sort_unstable();
            quarters.dedup();
            outermost = quarters;
        }
        margin + i128::from(outermost.into_iter().map(margin_of_leaf).min().unwrap_or(0))
    }

    /// The cells inside `rect`, as tiles.
    pub fn flatten(&self, root: Root, rect: Rect) -> Tiles {
        let mut tiles = Tiles::new();
        for square in self.squares(root, rect, TILE_LEVEL) {
            // The square need not line up with the tiles, so it is drawn alone and then placed.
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
        // Each plane has one binary digit of a state, and the last plane has the highest.
        let state = move |x: usize, y: usize| {
            self.rows(leaf.id).rfold(0, |state, rows| state << 1 | (rows[y] >> x) as u8 & 1)
        };
        cells_in(self.occupied(leaf.id))
            .map(move |(x, y)| (leaf.corner().offset(x as i64, y as i64), state(x, y)))
    }

    /// Visits each cell that is not dead in reading order, in a *band*: squares of one level that lie
    /// in a row from left to right. None of them is empty.
    pub(super) fn visit_band(&self, band: &[Square], visit: &mut impl FnMut(Point)) {
        let Some(first) = band.first() else { return };
        if first.level == LEAF_LEVEL {
            let leaves = Vec::from_iter(band.iter().map(|it| (it.corner(), self.occupied(it.id))));
            for y in 0..LEAF {
                for (corner, rows) in &leaves {
                    columns_in(rows[y]).for_each(|x| visit(corner.offset(x as i64, y as i64)));
                }
            }
            return;
        }
        let mut half_band = Vec::with_capacity(2 * band.len());
        for side in [NORTH, SOUTH] {
            half_band.clear();
            for square in band {
                let quarters = self.quarters(square.id);
                let occupied = side.into_iter().filter(|&index| !quarters[index].is_empty());
                half_band.extend(occupied.map(|index| square.quarter(index, quarters[index])));
            }
            self.visit_band(&half_band, visit);
        }
    }
}
