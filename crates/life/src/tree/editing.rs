//! New trees from old. Squares never change, so the old tree is as it was, whatever happens.
//!
//! A square of *level* n has a side of 2^n cells. A *leaf* is a square of 16 x 16, and any larger
//! one has four *quarters*. Equal squares share an id, so each operation keeps a `done` map and
//! works on a repeated square only once.
//!
//! A leaf has a *plane* of bits for each binary digit of a state. Quarters are numbered 0 to 3 in
//! reading order. `join` gives the id of the node with some quarters, and `grow_leaf` that of the
//! leaf with some planes. To *narrow* a root is to take the smallest one with the same centre and
//! cells.

use std::borrow::Borrow;

use emberlife_base::error::Result;
use rustc_hash::FxHashMap;

use super::forest::{Forest, LEAF, LEAF_LEVEL, Leaf, MOST_PLANES, NodeId, Rows};
use super::reading::TILE_LEVEL;
use super::root::{Root, Square};
use super::rows::{self, NO_CELLS};
use crate::coords::{Point, Rect, TilePos, Turn};
use crate::rule::StateMap;
use crate::tile::{Plane, Tile, span};

/// Which side of a cut stays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Inside,
    Outside,
}

/// How the cells of one set are laid on those of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    /// The upper cell wins, unless it is dead.
    Or,
    /// The same, but two cells in one state cancel.
    Xor,
    /// Only cells in the same state in both are left.
    And,
}

/// The squares that have been worked out already.
pub(super) type Done<K> = FxHashMap<K, NodeId>;

fn each_quarter(mut make: impl FnMut(usize) -> Result<NodeId>) -> Result<[NodeId; 4]> {
    Ok([make(0)?, make(1)?, make(2)?, make(3)?])
}

fn each_row(make: impl Fn(usize, usize) -> u16) -> Leaf {
    std::array::from_fn(|plane| std::array::from_fn(|row| make(plane, row)))
}

impl<M: Default + Send + Sync> Forest<M> {
    /// A tree from another forest, whose states must fit this one's planes.
    pub fn copy_of<N: Default + Send + Sync>(&mut self, other: &Forest<N>, root: Root) -> Root {
        Root { id: self.copied(other, root.id, &mut Done::default()), ..root }
    }

    /// Copies one square of `other` into this forest, and returns its id here.
    fn copied<N: Default + Send + Sync>(
        &mut self,
        other: &Forest<N>,
        id: NodeId,
        done: &mut Done<NodeId>,
    ) -> NodeId {
        if id.is_empty() || id.is_leaf() {
            // The empty square reads as a blank leaf, which gets the empty id again.
            return self.grow_leaf(&other.leaf(id));
        }
        if let Some(&copy) = done.get(&id) {
            return copy;
        }
        let quarters = other.quarters(id).map(|quarter| self.copied(other, quarter, done));
        *done.entry(id).or_insert(self.join(quarters))
    }

    /// The tree of some tiles, centred on the origin.
    pub fn of_tiles(
        &mut self,
        tiles: impl IntoIterator<Item = (TilePos, impl Borrow<Tile>)>,
    ) -> Result<Root> {
        let whole_tile = Square { id: NodeId::EMPTY, level: TILE_LEVEL, x: 0, y: 0 };
        let mut layer = Vec::new();
        for (pos, tile) in tiles {
            layer.push((pos, self.of_part(tile.borrow(), whole_tile)));
            self.check_budget()?;
        }
        Ok(self.of_squares(layer, TILE_LEVEL))
    }

    /// The tree of some cells, centred on the origin. Of two in one place, the later wins.
    pub fn of_cells(&mut self, cells: impl Iterator<Item = (Point, u8)>) -> Root {
        let planes = self.planes();
        // The planes of all the leaves lie in one list, and `starts` says where each leaf's begin.
        let mut leaves = Vec::new();
        let mut starts = FxHashMap::default();
        cells.for_each(|(at, state)| {
            let pos = TilePos { x: at.x >> LEAF_LEVEL, y: at.y >> LEAF_LEVEL };
            let start = *starts.entry(pos).or_insert_with(|| {
                leaves.resize(leaves.len() + planes, NO_CELLS);
                leaves.len() - planes
            });
            let [x, y] = [at.x, at.y].map(|along| along.rem_euclid(LEAF as i64) as usize);
            for (plane, rows) in leaves[start..][..planes].iter_mut().enumerate() {
                rows[y] = rows[y] & !(1 << x) | u16::from(state >> plane & 1) << x;
            }
        });
        let grown = starts.into_iter().map(|(pos, start)| (pos, self.grow_leaf(&leaves[start..])));
        let layer = Vec::from_iter(grown);
        self.of_squares(layer, LEAF_LEVEL)
    }

    /// The tree of some squares of one level, centred on the origin. Each has its position counted in
    /// such squares.
    pub fn of_squares(&mut self, mut layer: Vec<(TilePos, NodeId)>, mut level: u32) -> Root {
        loop {
            // Squares 2n and 2n + 1 share the parent n on each axis, so -1 and 0 would never be
            // joined. Once only those are left, they are moved to 0 and 1, and their one parent is
            // the root.
            let is_root = layer.iter().all(|(pos, _)| matches!((pos.x, pos.y), (-1 | 0, -1 | 0)));
            let mut parents = FxHashMap::<TilePos, [NodeId; 4]>::default();
            for (pos, id) in layer {
                let TilePos { x, y } = if is_root { pos.offset(1, 1) } else { pos };
                let parent = TilePos { x: x >> 1, y: y >> 1 };
                let quarter = (y & 1) * 2 + (x & 1);
                parents.entry(parent).or_default()[quarter as usize] = id;
            }
            layer = parents.into_iter().map(|(pos, quarters)| (pos, self.join(quarters))).collect();
            level += 1;
            if is_root {
                // One square is left, or none if there were none at first.
                let id = layer.first().map_or(NodeId::EMPTY, |&(_, id)| id);
                let root = self.widened(Root { id, level, ..Root::EMPTY }, Root::LOWEST);
                return self.narrowed(root);
            }
        }
    }

    /// Adds one square of a tile to the forest. `part` gives its level and its place in the tile,
    /// and its id is not used.
    fn of_part(&mut self, tile: &Tile, part: Square) -> NodeId {
        // Most of a small pattern's tile is empty, and that is quicker to see than to build.
        let (top, side) = (part.y as usize, part.side() as usize);
        let has_cells = |plane: &Plane| {
            let columns = plane[top..top + side].iter().fold(0, |any, row| any | row);
            columns & span(part.x as usize, side) != 0
        };
        if !tile.planes().iter().any(has_cells) {
            return NodeId::EMPTY;
        }
        if part.level > LEAF_LEVEL {
            let quarters =
                std::array::from_fn(|index| self.of_part(tile, part.quarter(index, NodeId::EMPTY)));
            return self.join(quarters);
        }
        let mut leaf = [[0; LEAF]; MOST_PLANES];
        for (rows, plane) in leaf.iter_mut().zip(tile.planes()) {
            *rows = std::array::from_fn(|row| (plane[part.y as usize + row] >> part.x) as u16);
        }
        self.grow_leaf(&leaf)
    }

    /// The same cells in a tree with another centre.
    pub fn recentred(&mut self, root: Root, centre: Point) -> Result<Root> {
        if root.centre == centre || root.id.is_empty() {
            return Ok(Root { centre, ..root });
        }
        let shift = [
            i128::from(centre.x) - i128::from(root.centre.x),
            i128::from(centre.y) - i128::from(root.centre.y),
        ];
        // The old root extends this far from the new centre, along either axis.
        let radius = root.square().side() / 2 + shift[0].abs().max(shift[1].abs());
        // Half the side of a square of this level is the next power of two above that radius.
        let level = radius.ilog2() + 2;
        // The new root is cut out of one that is twice as wide and still has the old centre. With
        // no shift, its corner would be half its own side in from that one's top-left cell.
        let wider = self.widened(root, level + 1);
        let corner = shift.map(|shift| shift + (1 << (level - 1)));
        let id = self.window(self.quarters(wider.id), level, corner, &mut Done::default())?;
        Ok(self.narrowed(Root { id, level, centre }))
    }

    /// Cuts a square of `level` out of `four` squares of that level, which lie two by two. Its
    /// top-left cell is at `corner`, modulo their side, in the first of them.
    ///
    /// ```text
    /// +-------+-------+
    /// | 0  +--|----+ 1|   The numbers are indices into `four`.
    /// +----|--+----|--+   The inner square is the result.
    /// | 2  +--|----+ 3|
    /// +-------+-------+
    /// ```
    fn window(
        &mut self,
        four: [NodeId; 4],
        level: u32,
        corner: [i128; 2],
        done: &mut Done<[NodeId; 4]>,
    ) -> Result<NodeId> {
        // The offset is the same for every square of a level, so `four` alone is the key in `done`.
        let [x, y] = corner.map(|at| at & ((1 << level) - 1));
        if (x, y) == (0, 0) || four == [NodeId::EMPTY; 4] {
            return Ok(four[0]);
        }
        if level == LEAF_LEVEL {
            let leaf: Leaf =
                std::array::from_fn(|plane| self.rows_between(four, plane, x as usize, y as usize));
            return Ok(self.grow_leaf(&leaf));
        }
        if let Some(&id) = done.get(&four) {
            return Ok(id);
        }
        // The squares that are remembered count against the budget too.
        self.afford((done.len() * size_of::<([NodeId; 4], NodeId)>()) as u64)?;
        // Each quarter of the result is cut from two by two of these four by four smaller squares.
        let parts = self.sixteenths(four);
        // Each of these is 1 if the corner is in the far half of the first square, and otherwise 0.
        let first_column = (x >> (level - 1)) as usize;
        let first_row = (y >> (level - 1)) as usize;
        let quarters = each_quarter(|index| {
            let column = first_column + index % 2;
            let row = first_row + index / 2;
            let four = std::array::from_fn(|i| parts[row + i / 2][column + i % 2]);
            self.window(four, level - 1, corner, done)
        })?;
        Ok(*done.entry(four).or_insert(self.join(quarters)))
    }

    /// One plane of the 16 x 16 cells that start at `x`, `y` in the first of four leaves, which lie
    /// two by two.
    #[inline(always)]
    pub fn rows_between(&self, four: [NodeId; 4], plane: usize, x: usize, y: usize) -> Rows {
        if plane >= self.planes() {
            return [0; LEAF];
        }
        // First the 16 columns from `x` on are cut from all 32 rows, then the 16 rows from `y` on.
        let mut strip = [0; 2 * LEAF];
        for half in 0..2 {
            let left = self.plane(four[2 * half], plane);
            let right = self.plane(four[2 * half + 1], plane);
            for row in 0..LEAF {
                strip[half * LEAF + row] =
                    ((u32::from(left[row]) | u32::from(right[row]) << LEAF) >> x) as u16;
            }
        }
        std::array::from_fn(|row| strip[y + row])
    }

    /// `under` with the cells of `over` laid on it.
    pub fn overlaid(&mut self, under: Root, over: Root, blend: Blend) -> Result<Root> {
        if under.id.is_empty() {
            return Ok(if blend == Blend::And { under } else { over });
        }
        let over = self.recentred(over, under.centre)?;
        let (under, over) = (self.widened(under, over.level), self.widened(over, under.level));
        Ok(Root { id: self.overlay([under.id, over.id], blend, &mut Done::default())?, ..under })
    }

    /// Lays one square on another of the same level.
    pub(super) fn overlay(
        &mut self,
        [under, over]: [NodeId; 2],
        blend: Blend,
        done: &mut Done<[NodeId; 2]>,
    ) -> Result<NodeId> {
        if under == over {
            return Ok(if blend == Blend::Xor { NodeId::EMPTY } else { under });
        }
        // The empty id is the lowest, so `max` picks the square that has cells.
        if under.is_empty() || over.is_empty() {
            return Ok(if blend == Blend::And { NodeId::EMPTY } else { under.max(over) });
        }
        if under.is_leaf() {
            return Ok(self.overlay_leaves(under, over, blend));
        }
        if let Some(&id) = done.get(&[under, over]) {
            return Ok(id);
        }
        self.check_budget()?;
        let below = self.quarters(under);
        let above = self.quarters(over);
        let quarters =
            each_quarter(|index| self.overlay([below[index], above[index]], blend, done))?;
        Ok(*done.entry([under, over]).or_insert(self.join(quarters)))
    }

    /// Lays one leaf on another, cell by cell.
    ///
    /// `Or` keeps every cell, and the upper one wins. `Xor` is the same, except that equal states
    /// cancel. `And` keeps a cell only where both leaves have the same state.
    fn overlay_leaves(&mut self, under: NodeId, over: NodeId, blend: Blend) -> NodeId {
        if self.planes() == 1 {
            let [below, above] = [under, over].map(|leaf| self.plane(leaf, 0));
            let rows = match blend {
                Blend::Or => std::array::from_fn(|row| below[row] | above[row]),
                Blend::Xor => std::array::from_fn(|row| below[row] ^ above[row]),
                Blend::And => rows::both(below, above),
            };
            return self.grow_leaf(&[rows]);
        }
        let below = self.leaf(under);
        let above = self.leaf(over);
        let covered = self.occupied(over);
        let differing = |row: usize| {
            (0..MOST_PLANES).fold(0, |any, plane| any | below[plane][row] ^ above[plane][row])
        };
        // Every blend starts from the union, in which the upper cell wins, and keeps some of it.
        let kept: Rows = std::array::from_fn(|row| match blend {
            Blend::Or => u16::MAX,
            Blend::Xor => differing(row),
            Blend::And => !differing(row),
        });
        self.grow_leaf(&each_row(|plane, row| {
            let union = (below[plane][row] & !covered[row]) | above[plane][row];
            union & kept[row]
        }))
    }

    /// The cells on one side of the edge of `rect`.
    pub fn cut(&mut self, root: Root, rect: Rect, keep: Keep) -> Root {
        let id = self.cut_square(root.square(), rect, keep, &mut Done::default());
        self.narrowed(Root { id, ..root })
    }

    /// The square with only the cells that lie on the `keep` side of the edge of `rect`. Equal
    /// squares that are cut at the same place are worked out once.
    fn cut_square(
        &mut self,
        square: Square,
        rect: Rect,
        keep: Keep,
        done: &mut Done<(NodeId, [i128; 4])>,
    ) -> NodeId {
        let whole_if_keeping = |side| if keep == side { square.id } else { NodeId::EMPTY };
        // `part` is `[left, top, right, bottom]`, counted from the square's top-left corner.
        let Some(part) = square.overlap(rect) else { return whole_if_keeping(Keep::Outside) };
        if square.id.is_empty() || part == [0, 0, square.side(), square.side()] {
            return whole_if_keeping(Keep::Inside);
        }
        if square.id.is_leaf() {
            let leaf = self.leaf(square.id);
            let [left, top, right, bottom] = part.map(|edge| edge as usize);
            // This has the bits from `left` up to, but not including, `right`.
            let columns_inside = u16::MAX >> (LEAF - (right - left)) << left;
            let kept = |row| {
                let inside = if (top..bottom).contains(&row) { columns_inside } else { 0 };
                if keep == Keep::Inside { inside } else { !inside }
            };
            return self.grow_leaf(&each_row(|plane, row| leaf[plane][row] & kept(row)));
        }
        if let Some(&id) = done.get(&(square.id, part)) {
            return id;
        }
        let quarters = self.quarters(square.id);
        let quarters = std::array::from_fn(|index| {
            self.cut_square(square.quarter(index, quarters[index]), rect, keep, done)
        });
        *done.entry((square.id, part)).or_insert(self.join(quarters))
    }

    /// The cells turned about the tree's centre.
    pub fn turned(&mut self, root: Root, turn: Turn) -> Root {
        // For each quarter of a turned node, this is the quarter that it comes from.
        let mut order = [0; 4];
        for index in 0..4 {
            let (x, y) = turn.of_cell([index % 2, index / 2], [2, 2]);
            order[(2 * y + x) as usize] = index as usize;
        }
        let turn_leaf = |leaf: Leaf| leaf.map(|rows| rows::turned(rows, turn));
        Root { id: self.remade(root.id, order, &turn_leaf, &mut Done::default()), ..root }
    }

    /// The cells with each state replaced by the one that `map` gives, which must fit the planes.
    pub fn restated(&mut self, root: Root, map: &StateMap) -> Root {
        let changing = Vec::from_iter(
            (1..1 << self.planes()).filter(|&state| usize::from(map[state]) != state),
        );
        let planes = self.planes();
        let restate = |old: Leaf| {
            let mut new = old;
            for &state in &changing {
                let cells = rows::in_state(&old[..planes], state as u8);
                if cells != NO_CELLS {
                    rows::paint(&mut new[..planes], cells, map[state]);
                }
            }
            new
        };
        let same_order = [0, 1, 2, 3];
        Root { id: self.remade(root.id, same_order, &restate, &mut Done::default()), ..root }
    }

    /// Changes every leaf, and takes every node's quarters in `order`.
    fn remade(
        &mut self,
        id: NodeId,
        order: [usize; 4],
        change: &impl Fn(Leaf) -> Leaf,
        done: &mut Done<NodeId>,
    ) -> NodeId {
        if id.is_empty() {
            return id;
        }
        if let Some(&remade) = done.get(&id) {
            return remade;
        }
        let remade = if id.is_leaf() {
            self.grow_leaf(&change(self.leaf(id)))
        } else {
            let quarters = self.quarters(id);
            let quarters = order.map(|index| self.remade(quarters[index], order, change, done));
            self.join(quarters)
        };
        *done.entry(id).or_insert(remade)
    }
}
