//! A set of cells on the plane, held as tiles or as a shared quadtree.
//!
//! A *tile* is a square of 128 x 128 cells, with a *plane* of bits for each binary digit of a
//! state. A *tree* is a quadtree, whose distinct squares are stored once each in a *forest*. To
//! *flatten* a tree is to turn it into tiles.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use emberlife_base::error::Result;

use super::coords::{Point, Rect, TILE, TilePos, Turn};
use super::rule::StateMap;
use super::tile::{PLANE_BYTES, Tile, Tiles, planes_for, span};
use super::tree::{Forest, Root, TILE_LEVEL, Tree};

/// The state of every cell: 0 is dead, 1 is live, and the rule says what the rest are.
#[derive(Clone)]
pub struct Cells(Storage);

/// Tiles cost 2 KiB each however few cells they hold. A tree costs what is not repeated in it.
#[derive(Clone)]
enum Storage {
    /// None of them is empty.
    Tiles(Tiles),
    Tree(Tree),
}

/// Neighbouring cells of one state in one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub start: Point,
    pub len: i64,
    pub state: u8,
}

impl Cells {
    pub fn is_empty(&self) -> bool {
        match &self.0 {
            Storage::Tiles(tiles) => tiles.is_empty(),
            Storage::Tree(tree) => tree.population() == 0,
        }
    }

    pub fn get(&self, p: Point) -> u8 {
        let (column, row) = p.in_tile();
        match &self.0 {
            Storage::Tiles(tiles) => tiles.get(&p.tile()).map_or(0, |tile| tile.get(column, row)),
            Storage::Tree(tree) => tree.get(p),
        }
    }

    /// Gives one cell a state. Cells that are held as a tree are turned into tiles first.
    pub fn set(&mut self, p: Point, state: u8) {
        let (column, row) = p.in_tile();
        let tiles = self.tiles_mut();
        let tile = tiles.entry(p.tile()).or_default();
        tile.paint(row, span(column, 1), state);
        if state == 0 && tile.is_empty() {
            tiles.remove(&p.tile());
        }
    }

    pub fn put_tile(&mut self, pos: TilePos, tile: Tile) {
        if tile.is_empty() {
            self.tiles_mut().remove(&pos);
        } else {
            self.tiles_mut().insert(pos, tile);
        }
    }

    /// The tiles, into which a tree is first flattened.
    fn tiles_mut(&mut self) -> &mut Tiles {
        if self.as_tree().is_some() {
            *self = self.flattened(Rect::PLANE);
        }
        let Storage::Tiles(tiles) = &mut self.0 else {
            unreachable!("the cells have just been flattened")
        };
        tiles
    }

    pub fn as_tree(&self) -> Option<&Tree> {
        match &self.0 {
            Storage::Tiles(_) => None,
            Storage::Tree(tree) => Some(tree),
        }
    }

    /// Adds the cells to a forest that has planes enough for their states.
    pub fn add_to<M: Default + Send + Sync>(&self, forest: &mut Forest<M>) -> Result<Root> {
        match &self.0 {
            Storage::Tiles(tiles) => forest.of_tiles(tiles.iter().map(|(&pos, tile)| (pos, tile))),
            Storage::Tree(tree) => {
                let root = forest.copy_of(tree.forest(), tree.root());
                forest.check_budget()?;
                Ok(root)
            }
        }
    }

    /// The cells in a forest of their own, which has planes enough for `state` too.
    pub(crate) fn to_forest(&self, state: u8) -> Result<(Forest, Root)> {
        let planes = planes_for(self.highest_state().max(state).max(1));
        if let Some(tree) = self.as_tree()
            && tree.forest().planes() == planes
        {
            return Ok(tree.thawed());
        }
        let mut forest = Forest::new(planes, u64::MAX);
        let root = self.add_to(&mut forest)?;
        Ok((forest, root))
    }

    /// The same cells, as tiles if those are few or no larger than their tree. Tiles are quicker to
    /// edit and to run.
    pub(crate) fn in_best_storage(self) -> Cells {
        const FEW_TILES: u64 = 4;
        let most_tiles = FEW_TILES.max(self.bytes() / PLANE_BYTES);
        if self.as_tree().is_some() && self.tile_count() <= most_tiles {
            return self.flattened(Rect::PLANE);
        }
        self
    }

    pub fn to_tree(&self) -> Result<Tree> {
        if let Some(tree) = self.as_tree() {
            return Ok(tree.clone());
        }
        self.to_forest(1).map(|(forest, root)| Tree::new(forest, root))
    }

    /// The cells inside `rect`, as tiles.
    pub fn flattened(&self, rect: Rect) -> Cells {
        match &self.0 {
            Storage::Tiles(_) => self.cropped(rect),
            Storage::Tree(tree) => tree.forest().flatten(tree.root(), rect).into(),
        }
    }

    /// How many tiles hold cells, saturating. Of a tree, it is an estimate that costs no
    /// flattening.
    pub fn tile_count(&self) -> u64 {
        match &self.0 {
            Storage::Tiles(tiles) => tiles.len() as u64,
            Storage::Tree(tree) => {
                tree.forest().tile_count(tree.root()).try_into().unwrap_or(u64::MAX)
            }
        }
    }

    pub fn tile(&self, pos: TilePos) -> Option<Cow<'_, Tile>> {
        match &self.0 {
            Storage::Tiles(tiles) => tiles.get(&pos).map(Cow::Borrowed),
            Storage::Tree(tree) => {
                tree.forest().flatten(tree.root(), pos.rect()).remove(&pos).map(Cow::Owned)
            }
        }
    }

    /// The tiles that may hold cells, in reading order. A small tree can cover more tiles than can
    /// be listed, so check [`Self::tile_count`] first.
    pub fn positions(&self) -> Vec<TilePos> {
        match &self.0 {
            Storage::Tiles(tiles) => tiles.keys().copied().collect(),
            Storage::Tree(tree) => {
                let Some(bounds) = tree.bounds() else { return Vec::new() };
                // A square of a tile's size need not line up with the tiles, and may touch four.
                let squares = tree.forest().squares(tree.root(), bounds, TILE_LEVEL);
                let boxes = squares.filter_map(|square| {
                    Rect::sized(square.corner(), TILE, TILE).intersection(bounds)
                });
                Vec::from_iter(BTreeSet::from_iter(boxes.flat_map(Rect::tiles)))
            }
        }
    }

    /// The tiles that hold cells, in reading order. A tree's are made one at a time.
    pub fn tiles(&self) -> impl Iterator<Item = (TilePos, Cow<'_, Tile>)> {
        self.positions().into_iter().filter_map(|pos| Some((pos, self.tile(pos)?)))
    }

    /// Cells in any state but 0, as Golly counts them.
    pub fn population(&self) -> u128 {
        match &self.0 {
            Storage::Tiles(tiles) => tiles.values().map(|tile| u128::from(tile.population())).sum(),
            Storage::Tree(tree) => tree.population(),
        }
    }

    pub fn bounds(&self) -> Option<Rect> {
        match &self.0 {
            Storage::Tiles(tiles) => {
                tiles.iter().filter_map(|(&pos, tile)| tile.bounds(pos)).reduce(Rect::union)
            }
            Storage::Tree(tree) => tree.bounds(),
        }
    }

    /// The first cell in reading order.
    pub(crate) fn first(&self) -> Option<Point> {
        let Rect { min, max } = self.bounds()?;
        let top_row = Rect { min, max: Point::new(max.x, min.y) };
        Some(self.cropped(top_row).bounds()?.min)
    }

    pub fn bytes(&self) -> u64 {
        match &self.0 {
            Storage::Tiles(tiles) => tiles.values().map(Tile::bytes).sum(),
            Storage::Tree(tree) => tree.forest().bytes(),
        }
    }

    pub fn highest_state(&self) -> u8 {
        // No tile is empty, so a tile of one plane has a cell in state 1.
        let of_tile = |(&pos, tile): (&TilePos, &Tile)| match tile.planes().len() {
            1 => 1,
            _ => tile.iter(pos).map(|(_, state)| state).max().unwrap_or(0),
        };
        match &self.0 {
            Storage::Tiles(tiles) => tiles.iter().map(of_tile).max().unwrap_or(0),
            Storage::Tree(tree) => tree.highest_state(),
        }
    }

    /// Every cell that is not dead, in no order.
    pub fn iter(&self) -> Box<dyn Iterator<Item = (Point, u8)> + Send + Sync + '_> {
        match &self.0 {
            Storage::Tiles(tiles) => Box::new(tiles.iter().flat_map(|(&pos, tile)| tile.iter(pos))),
            Storage::Tree(tree) => Box::new(tree.iter()),
        }
    }

    /// Visits the longest runs of cells that are not dead, in reading order.
    pub fn for_each_run<E>(&self, mut visit: impl FnMut(Run) -> Result<(), E>) -> Result<(), E> {
        // A run is held back until the next is found, since it may go on in the next tile.
        let mut pending: Option<Run> = None;
        let mut add = |run: Run| {
            if let Some(last) = &mut pending
                && last.state == run.state
                && last.start.offset(last.len, 0) == run.start
            {
                last.len += run.len;
            } else if let Some(finished) = pending.replace(run) {
                visit(finished)?;
            }
            Ok(())
        };
        // Each chunk is one row of tiles. A row of cells is read across all of them before the
        // next.
        for side_by_side in self.positions().chunk_by(|a, b| a.y == b.y) {
            let tiles: Vec<_> =
                side_by_side.iter().filter_map(|&pos| Some((pos, self.tile(pos)?))).collect();
            for row in 0..TILE as usize {
                for (pos, tile) in &tiles {
                    // Bit n stands for column n. A run starts at the lowest bit that is left, and
                    // goes on while the cells have the same state.
                    let mut unvisited = tile.occupied(row);
                    while unvisited != 0 {
                        let column = unvisited.trailing_zeros() as usize;
                        let state = tile.get(column, row);
                        let len = (tile.matching(row, state) >> column).trailing_ones();
                        unvisited &= !span(column, len as usize);
                        let start = pos.origin().offset(column as i64, row as i64);
                        add(Run { start, len: len.into(), state })?;
                    }
                }
            }
        }
        // The last run is still held back.
        pending.map_or(Ok(()), visit)
    }

    /// Drops every cell outside `rect`.
    pub fn crop(&mut self, rect: Rect) {
        match &mut self.0 {
            Storage::Tiles(tiles) => tiles.retain(|&pos, tile| {
                tile.crop(pos, rect);
                !tile.is_empty()
            }),
            Storage::Tree(tree) => *tree = tree.cropped(rect),
        }
    }

    /// The cells inside `rect`.
    pub fn cropped(&self, rect: Rect) -> Cells {
        let mut part = match &self.0 {
            Storage::Tiles(tiles) => {
                let touching =
                    tiles.iter().filter(|(pos, _)| pos.rect().intersection(rect).is_some());
                touching.map(|(&pos, tile)| (pos, tile.clone())).collect()
            }
            Storage::Tree(_) => self.clone(),
        };
        part.crop(rect);
        part
    }

    /// The same cells with each state replaced by the one that `map` gives, which is no higher.
    pub fn restated(&self, map: &StateMap) -> Cells {
        match &self.0 {
            Storage::Tiles(tiles) => {
                tiles.iter().map(|(&pos, tile)| (pos, tile.restated(map))).collect()
            }
            Storage::Tree(tree) => tree.restated(map).into(),
        }
    }

    /// The cells that are in one of `states`, all in state 1. State 0 must not be among them.
    pub(crate) fn layer(&self, states: &[u8]) -> Cells {
        self.restated(&std::array::from_fn(|state| states.contains(&(state as u8)).into()))
    }

    /// The same cells moved by `dx`, `dy`.
    pub fn moved(&self, dx: i64, dy: i64) -> Cells {
        let tiles = match &self.0 {
            Storage::Tiles(tiles) => tiles,
            Storage::Tree(tree) => return tree.moved(dx, dy).into(),
        };
        Self::of_parts(
            tiles.iter().flat_map(|(pos, tile)| tile.placed_at(pos.origin().offset(dx, dy))),
        )
    }

    /// Joins parts of tiles that have no cell in common.
    fn of_parts(parts: impl Iterator<Item = (TilePos, Tile)>) -> Cells {
        let mut tiles = Tiles::new();
        for (pos, part) in parts {
            tiles.entry(pos).or_default().merge(part);
        }
        tiles.into()
    }

    /// The cells of `frame` turned so that they fill `turn.of_rect(frame)`.
    pub fn turned(&self, turn: Turn, frame: Rect) -> Cells {
        match &self.0 {
            Storage::Tiles(tiles) => {
                // Each tile is turned by itself, and then put where its box goes. There it may lie
                // across several tiles, so it comes in parts.
                let top_left_once_turned = |Rect { min, max }| {
                    Rect::spanning(turn.of_point(min, frame), turn.of_point(max, frame)).min
                };
                let parts = tiles.iter().flat_map(|(pos, tile)| {
                    tile.turned(turn).placed_at(top_left_once_turned(pos.rect()))
                });
                Self::of_parts(parts)
            }
            Storage::Tree(tree) => tree.turned(turn, frame).into(),
        }
    }

    /// Cells from rows such as `".O. ..O OOO"`, with the first at (0, 0). Digits are states.
    pub fn picture(rows: &str) -> Cells {
        let state = |c: char| c.to_digit(10).map_or(u8::from(c == 'O'), |digit| digit as u8);
        let row = |(y, row): (i64, &str)| -> Vec<_> {
            (0..).zip(row.chars()).map(|(x, c)| (Point::new(x, y), state(c))).collect()
        };
        (0..).zip(rows.split_whitespace()).flat_map(row).collect()
    }
}

impl FromIterator<(Point, u8)> for Cells {
    fn from_iter<I: IntoIterator<Item = (Point, u8)>>(iter: I) -> Self {
        let mut cells = Self::default();
        iter.into_iter().for_each(|(p, state)| cells.set(p, state));
        cells
    }
}

impl FromIterator<(TilePos, Tile)> for Cells {
    fn from_iter<I: IntoIterator<Item = (TilePos, Tile)>>(iter: I) -> Self {
        Self(Storage::Tiles(iter.into_iter().filter(|(_, tile)| !tile.is_empty()).collect()))
    }
}

impl From<Tiles> for Cells {
    fn from(mut tiles: Tiles) -> Self {
        tiles.retain(|_, tile| !tile.is_empty());
        Self(Storage::Tiles(tiles))
    }
}

impl From<Tree> for Cells {
    fn from(tree: Tree) -> Self {
        Self(Storage::Tree(tree))
    }
}

impl Default for Cells {
    fn default() -> Self {
        Tiles::new().into()
    }
}

/// The same cells are equal in either form.
impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Storage::Tiles(ours), Storage::Tiles(theirs)) => ours == theirs,
            _ => {
                matches!((self.to_tree(), other.to_tree()), (Ok(ours), Ok(theirs)) if ours == theirs)
            }
        }
    }
}

impl Eq for Cells {}

/// Small sets print as a picture, so that a failed comparison can be read.
impl fmt::Debug for Cells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST_SIDE_DRAWN: i64 = 64;
        let Some(bounds) = self.bounds() else { return write!(f, "no cells") };
        write!(f, "{} cells in {:?}", self.population(), bounds.corners())?;
        if bounds.width() <= LONGEST_SIDE_DRAWN && bounds.height() <= LONGEST_SIDE_DRAWN {
            for y in bounds.min.y..=bounds.max.y {
                let symbol = |x| match self.get(Point::new(x, y)) {
                    0 => '.',
                    1 => 'O',
                    _ => '+',
                };
                write!(f, "\n{}", (bounds.min.x..=bounds.max.x).map(symbol).collect::<String>())?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moving_across_tile_corners_keeps_every_cell() {
        let cells = Cells::picture(".O.3 ..O. OOO2");
        for (dx, dy) in [(126, 127), (-2, -1), (128, 0), (1 << 50, -(1 << 50))] {
            let expected: Cells =
                cells.iter().map(|(p, state)| (p.offset(dx, dy), state)).collect();
            assert_eq!(cells.moved(dx, dy), expected);
        }
    }

    #[test]
    fn runs_join_across_tiles_and_split_at_a_change_of_state() {
        let mut runs = Vec::new();
        let visit = |run: Run| {
            runs.push((run.start.x, run.start.y, run.len, run.state));
            Ok::<_, ()>(())
        };
        Cells::picture("OOOO22 O").moved(-2, -1).for_each_run(visit).unwrap();
        assert_eq!(runs, [(-2, -1, 4, 1), (2, -1, 2, 2), (-2, 0, 1, 1)]);
    }

    #[test]
    fn four_quarter_turns_bring_cells_back_without_drift() {
        let start = Cells::picture("OOOO O...");
        let mut cells = start.clone();
        let mut frame = Rect::sized(Point::new(0, 0), 4, 3);
        assert_eq!(
            cells.turned(Turn::Clockwise, frame),
            Cells::picture(".OO ..O ..O ..O").moved(1, -1)
        );
        for _ in 0..4 {
            cells = cells.turned(Turn::Clockwise, frame);
            frame = Turn::Clockwise.of_rect(frame);
        }
        assert_eq!(cells, start);
    }

    #[test]
    fn turning_whole_tiles_puts_every_cell_where_turning_it_alone_would() {
        let frame = Rect::sized(Point::new(-70, 3), 201, 140);
        let soup = super::super::Soup::new(0.3, 1).unwrap();
        let cells: Cells = frame.tiles().map(|pos| (pos, soup.tile(pos, frame))).collect();
        for turn in [Turn::Clockwise, Turn::Anticlockwise, Turn::FlipX, Turn::FlipY] {
            let expected: Cells =
                cells.iter().map(|(p, state)| (turn.of_point(p, frame), state)).collect();
            assert_eq!(cells.turned(turn, frame), expected, "{turn:?}");
        }
    }
}
