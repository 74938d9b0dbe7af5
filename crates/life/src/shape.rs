//! Cells as a plain list, which suits a handful better than tiles do.

use super::cells::Cells;
use super::coords::{Point, Rect};

/// A cell that is not dead. They sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub y: i64,
    pub x: i64,
    pub state: u8,
}

impl Cell {
    pub fn new(Point { x, y }: Point, state: u8) -> Self {
        Self { y, x, state }
    }

    pub fn at(self) -> Point {
        Point::new(self.x, self.y)
    }

    pub fn moved(self, by: Point) -> Self {
        Self::new(self.at().offset(by.x, by.y), self.state)
    }
}

/// Cells in reading order, so that equal sets compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape(Vec<Cell>);

impl FromIterator<Cell> for Shape {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable();
        Self(cells)
    }
}

impl std::ops::Deref for Shape {
    type Target = [Cell];

    fn deref(&self) -> &[Cell] {
        &self.0
    }
}

impl Shape {
    pub fn of(cells: &Cells) -> Self {
        cells.iter().map(|(at, state)| Cell::new(at, state)).collect()
    }

    pub fn to_cells(&self) -> Cells {
        let mut cells = Cells::default();
        for cell in self.iter() {
            cells.set(cell.at(), cell.state);
        }
        cells
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.iter().map(|cell| Rect::spanning(cell.at(), cell.at())).reduce(Rect::union)
    }

    pub fn moved(&self, by: Point) -> Self {
        Self(self.iter().map(|cell| cell.moved(by)).collect())
    }

    /// The same cells with the corner of their box at the origin, and where that corner was.
    pub fn anchored(&self) -> (Self, Point) {
        let corner = self.bounds().map_or(Point::default(), |bounds| bounds.min);
        (self.moved(Point::new(-corner.x, -corner.y)), corner)
    }

    /// The move that turns these cells into `other`, if one does.
    pub fn displacement(&self, other: &Shape) -> Option<Point> {
        let from = self.first()?;
        let to = other.first()?;
        let by = Point::new(to.x - from.x, to.y - from.y);
        if self.iter().map(|cell| cell.moved(by)).eq(other.iter().copied()) {
            Some(by)
        } else {
            None
        }
    }
}
