//! Collects the cells that a reader finds, within the grid, the coordinate limit and the memory
//! budget.
//!
//! A *tile* is a square of 128 x 128 cells, with a *plane* of bits for each bit of a state. Cells
//! are *kept* if they lie on the grid, and otherwise *dropped*. A *tree* is a quadtree, whose nodes
//! are held in a *forest*.

use emberlife_base::error::{Error, Result, byte_size};
use emberlife_life::tree::{Forest, Keep, Root, Sums, Tree};
use emberlife_life::{Cells, Grid, PLANE_BYTES, Point, Rect, TILE, Tile, TilePos, span};
use rustc_hash::FxHashMap;

use super::comments::beyond_limit;

/// Cells that need more than this are bad input: raising the budget would not help.
const MEMORY_LIMIT: u64 = 1 << 44;

pub struct Canvas {
    tiles: Vec<(TilePos, Tile)>,
    index: FxHashMap<TilePos, usize>,
    /// The tile painted last, which is usually the next one too.
    recent: usize,
    bytes: u64,
    budget: u64,
    /// Cells outside are dropped. An unbounded side has no end here, so that passing the coordinate
    /// limit is an error and not a clip.
    keep: Option<Rect>,
    dropped: u128,
    /// Takes the place of the tiles, for a format that is never flattened.
    tree: Option<Tree>,
}

impl Canvas {
    pub fn new(budget: u64) -> Self {
        let keep = Some(extent(Grid::default(), Point::default()));
        Self {
            tiles: Vec::new(),
            index: FxHashMap::default(),
            recent: 0,
            bytes: 0,
            budget,
            keep,
            dropped: 0,
            tree: None,
        }
    }

    /// From now on, drops the cells that would be outside `grid` if its top-left cell were
    /// `corner`.
    pub fn clip(&mut self, grid: Grid, corner: Point) {
        self.keep = self.keep.and_then(|keep| keep.intersection(extent(grid, corner)));
    }

    /// The bytes that the tiles take.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Refuses cells that are known to need this many bytes.
    pub fn afford(&self, needed: u128) -> Result<()> {
        if needed > MEMORY_LIMIT.into() {
            let needed = byte_size(needed);
            let limit = byte_size(MEMORY_LIMIT);
            return Err(Error::invalid(format!(
                "the cells would take at least {needed}, beyond any memory budget (the limit is \
                 {limit})"
            )));
        }
        if needed > self.budget.into() {
            return Err(Error::over_budget(needed as u64, self.budget));
        }
        Ok(())
    }

    /// Gives `state`, which is not 0, to `len` cells from `start` rightwards.
    pub fn run(&mut self, start: Point, len: i64, state: u8) -> Result<()> {
        let kept = self.kept(start, len);
        // The whole run is counted as dropped, and the part that is kept is taken off again.
        self.dropped += len as u128;
        let Some(kept) = kept else { return Ok(()) };
        if !Rect::PLANE.encloses(kept) {
            return Err(beyond_limit());
        }
        self.dropped -= kept.width() as u128;
        // A huge run is refused at once, and not after it has filled the budget.
        if kept.width() > TILE {
            self.afford(u128::from(kept.tile_count()) * u128::from(PLANE_BYTES))?;
        }
        let mut at = kept.min;
        while at.x <= kept.max.x {
            let (column, row) = at.in_tile();
            let len = (kept.max.x - at.x + 1).min(TILE - column as i64);
            self.paint(at.tile(), row, span(column, len as usize), state)?;
            at.x += len;
        }
        Ok(())
    }

    /// Gives `state`, which is not 0, to the cell `i` to the right of `start` for each set bit `i`.
    pub fn bits(&mut self, start: Point, bits: u128, state: u8) -> Result<()> {
        // `last` is the highest set bit, and so the rightmost cell.
        let Some(last) = bits.checked_ilog2().map(i64::from) else { return Ok(()) };
        let whole = |kept: Rect| Rect::PLANE.encloses(kept) && kept.width() == last + 1;
        // Bits that cross the grid's edge or the coordinate limit go singly through `run`, which
        // counts or refuses them.
        if !self.kept(start, last + 1).is_some_and(whole) {
            let mut cells = (0..=last).filter(|i| bits >> i & 1 == 1);
            return cells.try_for_each(|i| {
                self.run(Point::new(start.x.saturating_add(i), start.y), 1, state)
            });
        }
        let (column, row) = start.in_tile();
        // The bits may straddle two tiles. Those that are shifted out of the first start the next.
        let in_next_tile = bits.unbounded_shr(TILE as u32 - column as u32);
        self.paint(start.tile(), row, bits << column, state)?;
        self.paint(start.tile().offset(1, 0), row, in_next_tile, state)
    }

    /// The part of a run of `len` cells that is inside the grid, if any is.
    fn kept(&self, start: Point, len: i64) -> Option<Rect> {
        self.keep?.intersection(Rect {
            min: start,
            max: Point::new(start.x.saturating_add(len - 1), start.y),
        })
    }

    /// Gives `state` to the cells of a tile's row that are set in `mask`, within the budget.
    fn paint(&mut self, pos: TilePos, row: usize, mask: u128, state: u8) -> Result<()> {
        if mask == 0 {
            return Ok(());
        }
        // `recent` is the index of the tile that was painted last, which usually spares a look-up.
        if self.tiles.get(self.recent).is_none_or(|(recent, _)| *recent != pos) {
            self.recent = *self.index.entry(pos).or_insert_with(|| {
                self.tiles.push((pos, Tile::default()));
                self.tiles.len() - 1
            });
        }
        // A tile has a plane for each bit of its highest state.
        let planes_needed = u64::from(state.ilog2() + 1);
        let (_, tile) = &self.tiles[self.recent];
        let growth = (planes_needed * PLANE_BYTES).saturating_sub(tile.bytes());
        if growth > 0 {
            self.bytes += growth;
            self.afford(self.bytes.into())?;
        }
        self.tiles[self.recent].1.paint(row, mask, state);
        Ok(())
    }

    /// Takes a whole tree as the cells, and drops those that are outside the grid.
    pub fn set_tree(&mut self, mut forest: Forest, root: Root) -> Result<()> {
        // A tree with cells has no bounds only if some are beyond the coordinate limit.
        if !root.id.is_empty() && forest.bounds(root).is_none() {
            return Err(beyond_limit());
        }
        let kept = self.keep.map_or(Root::EMPTY, |rect| {
            forest.cut(root, rect.intersection(Rect::PLANE).unwrap_or(rect), Keep::Inside)
        });
        let sums = &mut Sums::default();
        // Equal trees are one node, so the cells need counting only if some were cut off.
        self.dropped = if kept.id == root.id {
            0
        } else {
            forest.population(root.id, sums) - forest.population(kept.id, sums)
        };
        self.tree = Some(Tree::new(forest, kept));
        Ok(())
    }

    /// The cells, and how many were dropped.
    pub fn finish(self) -> (Cells, u128) {
        (self.tree.map_or_else(|| self.tiles.into_iter().collect(), Cells::from), self.dropped)
    }
}

/// The cells of `grid` if its top-left cell were `corner`. An unbounded side spans all of `i64`.
fn extent(grid: Grid, corner: Point) -> Rect {
    let side = |first: i64, cells: Option<u64>| {
        cells.map_or((i64::MIN, i64::MAX), |n| (first, first + n as i64 - 1))
    };
    let (left, right) = side(corner.x, grid.width());
    let (top, bottom) = side(corner.y, grid.height());
    Rect { min: Point::new(left, top), max: Point::new(right, bottom) }
}
