//! New trees from old. Squares never change, so the old tree is as it was, whatever happens.

use std::borrow::Borrow;

use emberlife_base::error::Result;
use rustc_hash::FxHashMap;

use super::forest::{Forest, LEAF, LEAF_LEVEL, Leaf, MOST_PLANES, NodeId, Rows};
use super::reading::TILE_LEVEL;
use super::root::{Root, Square};
use crate::coords::{Point, Rect, TilePos, Turn};
use crate::rule::StateMap;
use crate::tile::Tile;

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
type Done<K> = FxHashMap<K, NodeId>;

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

    fn copied<N: Default + Send + Sync>(
        &mut self,
        other: &Forest<N>,
        id: NodeId,
        done: &mut Done<NodeId>,
    ) -> NodeId {
        if id.is_empty() || id.is_leaf() {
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
        let mut layer = Vec::new();
        for (pos, tile) in tiles {
            layer.push((
                pos,
                self.of_part(
                    tile.borrow(),
                    Square { id: NodeId::EMPTY, level: TILE_LEVEL, x: 0, y: 0 },
                ),
            ));
            self.afford(0)?;
        }
        let mut level = TILE_LEVEL;
        loop {
            // The root alone straddles the origin.
            let is_root = layer.iter().all(|(pos, _)| matches!((pos.x, pos.y), (-1 | 0, -1 | 0)));
            let mut parents = FxHashMap::<TilePos, [NodeId; 4]>::default();
            for (pos, id) in layer {
                let TilePos { x, y } = if is_root { pos.offset(1, 1) } else { pos };
                parents.entry(TilePos { x: x >> 1, y: y >> 1 }).or_default()
                    [((y & 1) * 2 + (x & 1)) as usize] = id;
            }
            layer = parents.into_iter().map(|(pos, quarters)| (pos, self.join(quarters))).collect();
            level += 1;
            if is_root {
                let id = layer.first().map_or(NodeId::EMPTY, |root| root.1);
                return Ok(self.narrowed(Root { id, level, ..Root::EMPTY }));
            }
        }
    }

    fn of_part(&mut self, tile: &Tile, part: Square) -> NodeId {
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
        // A square of this level about the new centre holds the whole of the old root.
        let level = ((root.square().side() / 2 + shift[0].abs().max(shift[1].abs())).ilog2()) + 2;
        let round_it = self.widened(root, level + 1);
        // The new root's corner is counted from the top-left cell of `round_it`.
        let corner = shift.map(|shift| shift + (1 << (level - 1)));
        let id = self.window(self.quarters(round_it.id), level, corner, &mut Done::default())?;
        Ok(self.narrowed(Root { id, level, centre }))
    }

    /// The square of `level` whose top-left cell is at `corner` in the first of four such squares.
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
        self.afford((done.len() * size_of::<[NodeId; 5]>()) as u64)?;
        let parts = self.sixteenths(four);
        let quarters = each_quarter(|index| {
            let (column, row) =
                (index % 2 + (x >> (level - 1)) as usize, index / 2 + (y >> (level - 1)) as usize);
            let four = std::array::from_fn(|i| parts[row + i / 2][column + i % 2]);
            self.window(four, level - 1, corner, done)
        })?;
        Ok(*done.entry(four).or_insert(self.join(quarters)))
    }

    /// One plane of the 16 x 16 cells that start at `x`, `y` in the first of four leaves.
    #[inline(always)]
    pub fn rows_between(&self, four: [NodeId; 4], plane: usize, x: usize, y: usize) -> Rows {
        if plane >= self.planes() {
            return [0; LEAF];
        }
        let mut column = [0; 2 * LEAF];
        for half in 0..2 {
            let left = self.plane(four[2 * half], plane);
            let right = self.plane(four[2 * half + 1], plane);
            for row in 0..LEAF {
                column[half * LEAF + row] =
                    ((u32::from(left[row]) | u32::from(right[row]) << LEAF) >> x) as u16;
            }
        }
        std::array::from_fn(|row| column[y + row])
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

    fn overlay(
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
            let below = self.leaf(under);
            let above = self.leaf(over);
            let covered = self.occupied(over);
            let differing = |row: usize| {
                (0..MOST_PLANES).fold(0, |any, plane| any | below[plane][row] ^ above[plane][row])
            };
            let kept: Rows = std::array::from_fn(|row| match blend {
                Blend::Or => u16::MAX,
                Blend::Xor => differing(row),
                Blend::And => !differing(row),
            });
            return Ok(self.grow_leaf(&each_row(|plane, row| {
                (below[plane][row] & !covered[row] | above[plane][row]) & kept[row]
            })));
        }
        if let Some(&id) = done.get(&[under, over]) {
            return Ok(id);
        }
        self.afford(0)?;
        let below = self.quarters(under);
        let above = self.quarters(over);
        let quarters =
            each_quarter(|index| self.overlay([below[index], above[index]], blend, done))?;
        Ok(*done.entry([under, over]).or_insert(self.join(quarters)))
    }

    /// The cells on one side of the edge of `rect`.
    pub fn cut(&mut self, root: Root, rect: Rect, keep: Keep) -> Root {
        let id = self.cut_square(root.square(), rect, keep, &mut Done::default());
        self.narrowed(Root { id, ..root })
    }

    fn cut_square(
        &mut self,
        square: Square,
        rect: Rect,
        keep: Keep,
        done: &mut Done<(NodeId, [i128; 4])>,
    ) -> NodeId {
        let whole_if = |side| if keep == side { square.id } else { NodeId::EMPTY };
        let Some(part) = square.overlap(rect) else { return whole_if(Keep::Outside) };
        if square.id.is_empty() || part == [0, 0, square.side(), square.side()] {
            return whole_if(Keep::Inside);
        }
        if square.id.is_leaf() {
            let leaf = self.leaf(square.id);
            let [left, top, right, bottom] = part.map(|edge| edge as usize);
            let inside = |row| {
                if (top..bottom).contains(&row) {
                    u16::MAX >> (LEAF - (right - left)) << left
                } else {
                    0
                }
            };
            let flip = if keep == Keep::Inside { 0 } else { u16::MAX };
            return self.grow_leaf(&each_row(|plane, row| leaf[plane][row] & (inside(row) ^ flip)));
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
        let mut order = [0; 4];
        for index in 0..4 {
            let (x, y) = turn.of_cell([index % 2, index / 2], [2, 2]);
            order[(2 * y + x) as usize] = index as usize;
        }
        let turn_leaf = |leaf: Leaf| {
            let mut turned = [[0; LEAF]; MOST_PLANES];
            for (to, from) in turned.iter_mut().zip(leaf).filter(|(_, from)| *from != [0; LEAF]) {
                for cell in 0..(LEAF * LEAF) as i64 {
                    let at = [cell % LEAF as i64, cell / LEAF as i64];
                    let (x, y) = turn.of_cell(at, [LEAF as i64; 2]);
                    to[y as usize] |= (from[at[1] as usize] >> at[0] & 1) << x;
                }
            }
            turned
        };
        Root { id: self.remade(root.id, order, &turn_leaf, &mut Done::default()), ..root }
    }

    /// The cells with each state replaced by the one that `map` gives, which must fit the planes.
    pub fn restated(&mut self, root: Root, map: &StateMap) -> Root {
        let changing = Vec::from_iter(
            (1..1 << self.planes()).filter(|&state| usize::from(map[state]) != state),
        );
        let restate = |leaf: Leaf| {
            changing.iter().fold(leaf, |changed, &state| {
                let has_bit =
                    |state: usize, plane: usize| if state >> plane & 1 == 1 { u16::MAX } else { 0 };
                let cells: Rows = std::array::from_fn(|row| {
                    (0..MOST_PLANES).fold(u16::MAX, |all, plane| {
                        all & !(leaf[plane][row] ^ has_bit(state, plane))
                    })
                });
                each_row(|plane, row| {
                    changed[plane][row] & !cells[row]
                        | cells[row] & has_bit(map[state].into(), plane)
                })
            })
        };
        Root { id: self.remade(root.id, [0, 1, 2, 3], &restate, &mut Done::default()), ..root }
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
