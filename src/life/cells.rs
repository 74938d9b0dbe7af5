//! A sparse, bit-packed set of cells on the plane.

use std::collections::BTreeMap;
use std::fmt;

use super::{Point, Rect, TILE, Tile, TilePos, span};

/// The state of every cell: 0 is dead, 1 is live, and higher states are dying. No tile is empty.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Cells {
    tiles: BTreeMap<TilePos, Tile>,
}

/// Neighbouring cells of one state in one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub start: Point,
    pub len: i64,
    pub state: u8,
}

/// A rotation or reflection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Clockwise,
    Anticlockwise,
    FlipX,
    FlipY,
}

impl Turn {
    /// Where a box ends up when it is turned about its middle. Four quarter turns bring it back.
    pub fn of_rect(self, rect: Rect) -> Rect {
        match self {
            Self::FlipX | Self::FlipY => rect,
            Self::Clockwise | Self::Anticlockwise => {
                let centre = rect.centre();
                Rect::centred(rect.height(), rect.width()).offset(centre.x, centre.y)
            }
        }
    }
}

impl Cells {
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty()
    }

    pub fn get(&self, p: Point) -> u8 {
        let (column, row) = p.in_tile();
        self.tiles.get(&p.tile()).map_or(0, |tile| tile.get(column, row))
    }

    pub fn set(&mut self, p: Point, state: u8) {
        let (column, row) = p.in_tile();
        let tile = self.tiles.entry(p.tile()).or_default();
        tile.paint(row, span(column, 1), state);
        if state == 0 && tile.is_empty() {
            self.tiles.remove(&p.tile());
        }
    }

    pub fn tile(&self, pos: TilePos) -> Option<&Tile> {
        self.tiles.get(&pos)
    }

    /// The tiles in reading order.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = (TilePos, &Tile)> + Clone {
        self.tiles.iter().map(|(&pos, tile)| (pos, tile))
    }

    /// Where those tiles are.
    pub fn positions(&self) -> Vec<TilePos> {
        self.tiles.keys().copied().collect()
    }

    pub fn put_tile(&mut self, pos: TilePos, tile: Tile) {
        if tile.is_empty() {
            self.tiles.remove(&pos);
        } else {
            self.tiles.insert(pos, tile);
        }
    }

    /// Cells in any state but 0, as Golly counts them.
    pub fn population(&self) -> u64 {
        self.tiles.values().map(|tile| u64::from(tile.population())).sum()
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.tiles().filter_map(|(pos, tile)| tile.bounds(pos)).reduce(Rect::union)
    }

    pub fn bytes(&self) -> u64 {
        self.tiles.values().map(Tile::bytes).sum()
    }

    pub fn highest_state(&self) -> u8 {
        let of_tile = |(pos, tile): (TilePos, &Tile)| match tile.planes().len() {
            1 => 1,
            _ => tile.iter(pos).map(|(_, state)| state).max().unwrap_or(0),
        };
        self.tiles().map(of_tile).max().unwrap_or(0)
    }

    /// Every cell that is not dead, tile by tile.
    pub fn iter(&self) -> impl Iterator<Item = (Point, u8)> {
        self.tiles().flat_map(|(pos, tile)| tile.iter(pos))
    }

    /// Visits the longest runs of cells that are not dead, in reading order.
    pub fn for_each_run<E>(&self, mut visit: impl FnMut(Run) -> Result<(), E>) -> Result<(), E> {
        let tiles: Vec<_> = self.tiles().collect();
        let mut open: Option<Run> = None;
        for band in tiles.chunk_by(|a, b| a.0.y == b.0.y) {
            for (row, &(pos, tile)) in (0..TILE as usize).flat_map(|row| band.iter().map(move |t| (row, t))) {
                let mut rest = tile.occupied(row);
                while rest != 0 {
                    let column = rest.trailing_zeros() as usize;
                    let state = tile.get(column, row);
                    let len = (tile.matching(row, state) >> column).trailing_ones();
                    rest &= !span(column, len as usize);
                    let start = pos.origin().offset(column as i64, row as i64);
                    match &mut open {
                        Some(run) if run.state == state && run.start.offset(run.len, 0) == start => {
                            run.len += i64::from(len);
                        }
                        _ => {
                            open.replace(Run { start, len: len.into(), state }).map_or(Ok(()), &mut visit)?
                        }
                    }
                }
            }
        }
        open.map_or(Ok(()), visit)
    }

    /// Drops every cell outside `rect`.
    pub fn crop(&mut self, rect: Rect) {
        self.tiles.retain(|&pos, tile| {
            tile.crop(pos, rect);
            !tile.is_empty()
        });
    }

    /// The same cells moved by `dx`, `dy`.
    pub fn moved(&self, dx: i64, dy: i64) -> Cells {
        let mut moved = Cells::default();
        for (pos, tile) in self.tiles() {
            for (index, plane) in tile.planes().iter().enumerate() {
                for (row, &bits) in plane.iter().enumerate().filter(|(_, bits)| **bits != 0) {
                    let start = pos.origin().offset(dx, dy + row as i64);
                    let (column, row) = start.in_tile();
                    let spilt = bits.unbounded_shr((TILE as usize - column) as u32);
                    for (pos, part) in [(start.tile(), bits << column), (start.tile().offset(1, 0), spilt)] {
                        if part != 0 {
                            moved.tiles.entry(pos).or_default().plane_mut(index)[row] |= part;
                        }
                    }
                }
            }
        }
        moved
    }

    /// The cells of `frame` turned so that they fill `turn.of_rect(frame)`.
    pub fn turned(&self, turn: Turn, frame: Rect) -> Cells {
        let corner = turn.of_rect(frame).min;
        let turn_cell = |(p, state): (Point, u8)| {
            let (left, top) = (p.x - frame.min.x, p.y - frame.min.y);
            let (right, bottom) = (frame.max.x - p.x, frame.max.y - p.y);
            let (x, y) = match turn {
                Turn::Clockwise => (bottom, left),
                Turn::Anticlockwise => (top, right),
                Turn::FlipX => (right, top),
                Turn::FlipY => (left, bottom),
            };
            (corner.offset(x, y), state)
        };
        self.iter().map(turn_cell).collect()
    }

    /// Cells from rows such as `".O. ..O OOO"`, with the first at (0, 0). Digits are states.
    #[cfg(test)]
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
        Self { tiles: iter.into_iter().filter(|(_, tile)| !tile.is_empty()).collect() }
    }
}

/// Small sets print as a picture, so that a failed comparison can be read.
impl fmt::Debug for Cells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(bounds) = self.bounds() else { return write!(f, "no cells") };
        write!(f, "{} cells in {:?}", self.population(), bounds.corners())?;
        if bounds.width() <= 64 && bounds.height() <= 64 {
            for y in bounds.min.y..=bounds.max.y {
                let symbol = |x| ['.', 'O', '+'][usize::from(self.get(Point::new(x, y))).min(2)];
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
            let expected: Cells = cells.iter().map(|(p, state)| (p.offset(dx, dy), state)).collect();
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
        let (mut cells, mut frame) = (start.clone(), Rect::sized(Point::new(0, 0), 4, 3));
        assert_eq!(cells.turned(Turn::Clockwise, frame), Cells::picture(".OO ..O ..O ..O").moved(1, -1));
        for _ in 0..4 {
            (cells, frame) = (cells.turned(Turn::Clockwise, frame), Turn::Clockwise.of_rect(frame));
        }
        assert_eq!(cells, start);
    }
}
