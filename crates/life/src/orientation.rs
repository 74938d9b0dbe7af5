//! The eight ways in which cells can be turned or mirrored about the origin.

use super::cells::Cells;
use super::coords::{Point, Rect, Turn};
use crate::{Neighbourhood, Rule};

#[derive(Clone, Copy, Debug)]
pub struct Orientation {
    /// `[a, b, c, d]` takes a cell to `(a x + b y, c x + d y)`.
    pub matrix: [i64; 4],
    /// These do the same, one after another.
    turns: &'static [Turn],
}

impl Orientation {
    pub const UNTURNED: Self = Self { matrix: [1, 0, 0, 1], turns: &[] };

    /// The turns come before the mirror images.
    pub const ALL: [Self; 8] = [
        Self::UNTURNED,
        Self { matrix: [0, -1, 1, 0], turns: &[Turn::Clockwise] },
        Self { matrix: [-1, 0, 0, -1], turns: &[Turn::FlipX, Turn::FlipY] },
        Self { matrix: [0, 1, -1, 0], turns: &[Turn::Anticlockwise] },
        Self { matrix: [-1, 0, 0, 1], turns: &[Turn::FlipX] },
        Self { matrix: [1, 0, 0, -1], turns: &[Turn::FlipY] },
        Self { matrix: [0, 1, 1, 0], turns: &[Turn::Clockwise, Turn::FlipX] },
        Self { matrix: [0, -1, -1, 0], turns: &[Turn::Clockwise, Turn::FlipY] },
    ];

    /// Those that keep the neighbours of a cell its neighbours under `rule`. On a hexagonal lattice
    /// they are the four that leave the north-west to south-east diagonal on itself.
    pub fn under(rule: &Rule) -> Vec<Self> {
        let is_hexagonal = rule.neighbourhood() == Neighbourhood::Hexagonal;
        let keeps_neighbours = |orientation: &Self| {
            let south_east = orientation.of_point(Point::new(1, 1));
            !is_hexagonal || south_east.x == south_east.y
        };
        Self::ALL.into_iter().filter(keeps_neighbours).collect()
    }

    pub fn of_matrix(matrix: [i64; 4]) -> Option<Self> {
        Self::ALL.into_iter().find(|orientation| orientation.matrix == matrix)
    }

    pub fn of_point(self, Point { x, y }: Point) -> Point {
        let [a, b, c, d] = self.matrix;
        Point::new(a * x + b * y, c * x + d * y)
    }

    pub fn of_rect(self, rect: Rect) -> Rect {
        Rect::spanning(self.of_point(rect.min), self.of_point(rect.max))
    }
}

impl Cells {
    pub fn oriented(&self, orientation: Orientation) -> Cells {
        let Some((&first, others)) = orientation.turns.split_first() else { return self.clone() };
        // Cells turn about the middle of a frame, and this one is the origin alone.
        let frame = Rect::sized(Point::default(), 1, 1);
        others.iter().fold(self.turned(first, frame), |cells, &turn| cells.turned(turn, frame))
    }
}
