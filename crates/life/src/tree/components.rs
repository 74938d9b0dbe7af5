//! Splits a tree into *components*: sets of cells that are linked by steps of at most `halo` along
//! each axis.
//!
//! Each distinct square is split once, into *pieces*. A piece that keeps clear of the square's edges
//! is *closed*, and is a component wherever that square lies. The others are *open*, and are passed up
//! to the square's parent, which joins those that are linked across its two *seams*.
//!
//! A piece is itself a square of the forest, so one of any size costs only its distinct squares.

use std::rc::Rc;

use emberlife_base::error::{Error, Result};
use rustc_hash::FxHashMap;

use super::editing::{Blend, Done};
use super::effort::Effort;
use super::forest::{Forest, LEAF, LEAF_LEVEL, NodeId, Rows};
use super::frozen::Tree;
use super::root::{Root, Square};
use super::rows::{NO_CELLS, both, cells_in, except};
use crate::coords::{Point, Rect};
use crate::sets::Sets;

/// Places within a square of this level still fit in a `Point`. It can hold the whole plane.
const HIGHEST_LEVEL: u32 = 62;

/// Some linked cells of a square. Its places count from the square's top-left cell.
#[derive(Clone, Copy)]
struct Piece {
    /// The square with only these cells.
    id: NodeId,
    bounds: Rect,
    /// The first cell in reading order.
    first: Point,
}

/// The pieces of one square.
#[derive(Default)]
struct Split {
    open: Vec<Piece>,
    /// These are the ones that were still open in the square's quarters.
    closed: Vec<Piece>,
    /// This counts those of the quarters too, at every depth.
    closed_count: usize,
}

struct Splitter {
    forest: Forest,
    halo: i64,
    most: usize,
    splits: FxHashMap<NodeId, Rc<Split>>,
    links: FxHashMap<([NodeId; 2], Point), bool>,
    unions: Done<[NodeId; 2]>,
    /// The tree of each piece that has been handed out, with the piece's corner at the origin.
    trees: FxHashMap<NodeId, Tree>,
    effort: Effort,
}

impl Forest {
    /// The components of a tree, in the reading order of their first cells. It is an error if there
    /// are more than `most`.
    pub fn into_components(mut self, mut root: Root, halo: u32, most: usize) -> Result<Vec<Tree>> {
        if root.level > HIGHEST_LEVEL {
            root = self.recentred(root, Point::default())?;
        }
        let mut splitter = Splitter {
            effort: Effort::new(&self, "take apart"),
            forest: self,
            halo: halo.into(),
            most,
            splits: FxHashMap::default(),
            links: FxHashMap::default(),
            unions: Done::default(),
            trees: FxHashMap::default(),
        };
        let whole = root.square();
        let split = splitter.split(root.id, root.level)?;
        let mut found = Vec::with_capacity(split.closed_count + split.open.len());
        // Nothing lies beyond the root, so its open pieces are components too.
        found.extend(split.open.iter().map(|piece| Found::of(piece, whole)));
        splitter.gather_closed(whole, &mut found);
        found.sort_unstable_by_key(|found| (found.first.y, found.first.x));
        Ok(found.into_iter().map(|found| splitter.tree_of(found)).collect())
    }
}

/// A component in its place on the plane.
struct Found {
    id: NodeId,
    level: u32,
    corner: Point,
    first: Point,
}

impl Found {
    fn of(piece: &Piece, square: Square) -> Self {
        let corner = square.corner();
        let first = corner.offset(piece.first.x, piece.first.y);
        Self { id: piece.id, level: square.level, corner, first }
    }
}

/// Where a quarter starts in its parent. `half` is the quarter's side.
fn corner_of(index: usize, half: i64) -> Point {
    Point::new(half * (index as i64 % 2), half * (index as i64 / 2))
}

impl Splitter {
    fn split(&mut self, id: NodeId, level: u32) -> Result<Rc<Split>> {
        if let Some(split) = self.splits.get(&id) {
            return Ok(split.clone());
        }
        let mut split = Split::default();
        let pieces = if id.is_empty() || id.is_leaf() {
            self.pieces_of_leaf(id)
        } else {
            // Each open piece of a quarter comes with the index of that quarter.
            let mut open = Vec::new();
            for (index, quarter) in self.forest.quarters(id).into_iter().enumerate() {
                let own = self.split(quarter, level - 1)?;
                split.closed_count += own.closed_count;
                let Point { x, y } = corner_of(index, 1 << (level - 1));
                open.extend(own.open.iter().map(|&Piece { id, bounds, first }| {
                    (index, Piece { id, bounds: bounds.offset(x, y), first: first.offset(x, y) })
                }));
            }
            self.joined(open, level)?
        };
        if split.closed_count + pieces.len() > self.most {
            return Err(Error::invalid(format!(
                "the pattern falls into more than {} pieces; crop it first, or give a wider halo",
                self.most
            )));
        }
        let square = Rect::sized(Point::default(), 1 << level, 1 << level);
        let is_closed = |piece: &Piece| square.encloses(piece.bounds.grown(self.halo));
        (split.closed, split.open) = pieces.into_iter().partition(is_closed);
        split.closed_count += split.closed.len();
        Ok(self.splits.entry(id).or_insert(Rc::new(split)).clone())
    }

    fn pieces_of_leaf(&mut self, id: NodeId) -> Vec<Piece> {
        let leaf = self.forest.leaf(id);
        let mut unvisited = self.forest.occupied(id);
        let mut pieces = Vec::new();
        while let Some((x, y)) = cells_in(unvisited).next() {
            // The piece spreads from its first cell until it takes in no more.
            let mut cells = NO_CELLS;
            let mut reached = NO_CELLS;
            reached[y] = 1 << x;
            while reached != cells {
                cells = reached;
                reached = both(grown(cells, self.halo), unvisited);
            }
            unvisited = except(unvisited, cells);
            let columns = cells.into_iter().fold(0, |any, row| any | row);
            let bottom = cells.iter().rposition(|&row| row != 0).unwrap_or(y);
            let min = Point::new(columns.trailing_zeros().into(), y as i64);
            let max = Point::new(columns.ilog2().into(), bottom as i64);
            pieces.push(Piece {
                id: self.forest.grow_leaf(&leaf.map(|plane| both(plane, cells))),
                bounds: Rect { min, max },
                first: Point::new(x as i64, y as i64),
            });
        }
        pieces
    }

    /// The pieces of a square of `level`, from the `open` ones of its quarters.
    fn joined(&mut self, open: Vec<(usize, Piece)>, level: u32) -> Result<Vec<Piece>> {
        self.effort.spend(open.len())?;
        let mut sets = Sets::new(open.len());
        let x = |at: Point| at.x;
        let y = |at: Point| at.y;
        self.link_across_seam(&open, level, [x, y], &mut sets)?;
        self.link_across_seam(&open, level, [y, x], &mut sets)?;
        let mut pieces = Vec::with_capacity(open.len());
        for set in sets.gather(open) {
            let mut whole = set[0].1;
            let mut quarters = [NodeId::EMPTY; 4];
            for (index, piece) in set {
                let pair = [quarters[index], piece.id];
                quarters[index] = self.forest.overlay(pair, Blend::Or, &mut self.unions)?;
                whole.bounds = whole.bounds.union(piece.bounds);
                whole.first = std::cmp::min_by_key(whole.first, piece.first, |at| (at.y, at.x));
            }
            pieces.push(Piece { id: self.forest.join(quarters), ..whole });
        }
        Ok(pieces)
    }

    /// Joins the sets of the pieces that are linked across one seam. `across` gives the coordinate
    /// that crosses it, and `along` the other.
    fn link_across_seam(
        &mut self,
        open: &[(usize, Piece)],
        level: u32,
        [across, along]: [fn(Point) -> i64; 2],
        sets: &mut Sets,
    ) -> Result<()> {
        let half = 1 << (level - 1);
        let halo = self.halo;
        let reaches_seam = |&number: &usize| {
            let reach = open[number].1.bounds.grown(halo);
            across(reach.min) < half && across(reach.max) >= half
        };
        let mut near = Vec::from_iter((0..open.len()).filter(reaches_seam));
        near.sort_unstable_by_key(|&number| along(open[number].1.bounds.min));
        for (position, &one) in near.iter().enumerate() {
            let (index, piece) = open[one];
            let reach = piece.bounds.grown(halo);
            for &other in &near[position + 1..] {
                let (other_index, other_piece) = open[other];
                if along(other_piece.bounds.min) > along(reach.max) {
                    break;
                }
                let may_link =
                    index != other_index && reach.intersection(other_piece.bounds).is_some();
                if !may_link || sets.root(one) == sets.root(other) {
                    continue;
                }
                let from = corner_of(index, half);
                let offset = corner_of(other_index, half).offset(-from.x, -from.y);
                if self.are_linked([piece.id, other_piece.id], offset, level - 1)? {
                    sets.join(one, other);
                }
            }
        }
        Ok(())
    }

    /// Whether a cell of one square is within the halo of a cell of another, which lies `offset`
    /// from it.
    fn are_linked(&mut self, pair: [NodeId; 2], offset: Point, level: u32) -> Result<bool> {
        let [one, other] = pair;
        let side = 1 << level;
        let distance = offset.x.abs().max(offset.y.abs());
        if one.is_empty() || other.is_empty() || distance - (side - 1) > self.halo {
            return Ok(false);
        }
        if distance + (side - 1) <= self.halo {
            return Ok(true);
        }
        if level == LEAF_LEVEL {
            let [one, other] = pair.map(|leaf| self.forest.occupied(leaf));
            return Ok(are_leaves_linked(one, other, offset, self.halo));
        }
        if let Some(&is_linked) = self.links.get(&(pair, offset)) {
            return Ok(is_linked);
        }
        self.effort.spend(1)?;
        let mut is_linked = false;
        for (index, quarter) in self.forest.quarters(one).into_iter().enumerate() {
            if quarter.is_empty() {
                continue;
            }
            let from = corner_of(index, side / 2);
            for (index, other) in self.forest.quarters(other).into_iter().enumerate() {
                let to = corner_of(index, side / 2);
                let offset = offset.offset(to.x - from.x, to.y - from.y);
                is_linked = is_linked || self.are_linked([quarter, other], offset, level - 1)?;
            }
        }
        self.links.insert((pair, offset), is_linked);
        Ok(is_linked)
    }

    /// Adds the closed pieces of a square that has been split, and of all the squares in it.
    fn gather_closed(&self, square: Square, found: &mut Vec<Found>) {
        let split = &self.splits[&square.id];
        found.extend(split.closed.iter().map(|piece| Found::of(piece, square)));
        if split.closed_count > split.closed.len() {
            for (index, id) in self.forest.quarters(square.id).into_iter().enumerate() {
                self.gather_closed(square.quarter(index, id), found);
            }
        }
    }

    /// Equal pieces share one tree.
    fn tree_of(&mut self, Found { id, level, corner, .. }: Found) -> Tree {
        let tree = self.trees.entry(id).or_insert_with(|| {
            let root_level = level.max(Root::LOWEST);
            let id = self.forest.in_corner(id, level, root_level);
            let half = 1 << (root_level - 1);
            // The tree is made in its place, where its cells are within the coordinate limit.
            let root = Root { id, level: root_level, centre: corner.offset(half, half) };
            Tree::copy_of(&self.forest, root).moved(-corner.x, -corner.y)
        });
        tree.moved(corner.x, corner.y)
    }
}

/// The cells of a leaf that are within `halo` of some of these.
fn grown(mut cells: Rows, halo: i64) -> Rows {
    for _ in 0..halo.min(LEAF as i64) {
        // There is an empty row above the leaf, and another below it.
        let mut wide = [0; LEAF + 2];
        wide[1..=LEAF].copy_from_slice(&cells.map(|row| row | row << 1 | row >> 1));
        cells = std::array::from_fn(|row| wide[row] | wide[row + 1] | wide[row + 2]);
    }
    cells
}

/// Whether a cell of one leaf is within `halo` of a cell of another, which lies `offset` from it.
fn are_leaves_linked(one: Rows, other: Rows, offset: Point, halo: i64) -> bool {
    // These are the other leaf's columns or rows that are within the halo of one of this leaf's.
    let within_halo = |line: usize, offset: i64| {
        let start = (line as i64 - offset - halo).clamp(0, LEAF as i64);
        let end = (line as i64 - offset + halo + 1).clamp(0, LEAF as i64);
        start as usize..end as usize
    };
    cells_in(one).any(|(x, y)| {
        let columns = within_halo(x, offset.x);
        let mask = ((1u32 << columns.end) - (1 << columns.start)) as u16;
        mask != 0 && other[within_halo(y, offset.y)].iter().any(|row| row & mask != 0)
    })
}
