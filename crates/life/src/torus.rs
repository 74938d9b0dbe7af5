//! Cells that cross the seams of a torus. That may be shifted, or have one infinite side.
//!
//! A *seam* is a pair of joined edges. A *lap* is a move once round the torus, which ends on the
//! cell where it began. A *piece* is a part of a box that no seam crosses.

use emberlife_base::error::Result;

use super::{Blend, Cell, Cells, Edges, Grid, Point, Rect, Shape};

/// A grid whose edges are joined with no twist, so that any move keeps cells' neighbours.
#[derive(Clone, Copy)]
pub struct Torus {
    grid: Grid,
    shift: Point,
}

impl Grid {
    #[doc(hidden)]
    pub fn torus(self) -> Option<Torus> {
        let Edges::Torus { shift_x, shift_y } = self.edges() else { return None };
        Some(Torus { grid: self, shift: Point::new(shift_x, shift_y) })
    }
}

impl Torus {
    /// The cell of the grid that is seen at `p`.
    pub fn wrap(self, p: Point) -> Point {
        self.grid.source(p).expect("a torus has no dead edge")
    }

    /// The moves that lead once across the grid and once down it, back to the same cell.
    pub fn laps(self) -> [Option<Point>; 2] {
        [
            self.grid.width().map(|width| Point::new(width as i64, -self.shift.y)),
            self.grid.height().map(|height| Point::new(-self.shift.x, height as i64)),
        ]
    }

    /// A move that ends where `by` does, and is short enough to be wrapped with no overflow.
    pub fn shortened(self, by: Point) -> Point {
        // However the grid is shifted, a move as long as its area comes back to its start.
        let area = (self.grid.width().unwrap_or(1) * self.grid.height().unwrap_or(1)) as i64;
        let shorten = |by: i64, side: Option<u64>| if side.is_some() { by % area } else { by };
        Point::new(shorten(by.x, self.grid.width()), shorten(by.y, self.grid.height()))
    }

    /// Whether a box can be wrapped: it would not overlap itself, nor pass the coordinate limit.
    pub fn can_hold(self, rect: Rect) -> bool {
        let room = self.grid.rect();
        let is_within_x = room.min.x <= rect.min.x && rect.max.x <= room.max.x;
        let is_within_y = room.min.y <= rect.min.y && rect.max.y <= room.max.y;
        room.has_room_for(rect)
            && (self.grid.width().is_some() || is_within_x)
            && (self.grid.height().is_some() || is_within_y)
    }

    /// The pieces into which the seams cut a box. Each comes with the move that takes it onto the
    /// grid. There is one for every lap that the box goes round, so it should not be far larger.
    pub fn pieces(self, rect: Rect) -> Vec<(Rect, Point)> {
        let room = self.grid.rect();
        let mut pieces = Vec::new();
        let mut waiting = vec![rect];
        while let Some(Rect { min, max }) = waiting.pop() {
            // A piece runs from the box's top-left cell as far as the next seams. Whatever lies to
            // its right and below it is cut up in turn.
            let wrapped = self.wrap(min);
            let by = Point::new(wrapped.x - min.x, wrapped.y - min.y);
            let last = Point::new(max.x.min(room.max.x - by.x), max.y.min(room.max.y - by.y));
            pieces.push((Rect { min, max: last }, by));
            if last.x < max.x {
                waiting
                    .push(Rect::spanning(Point::new(last.x + 1, min.y), Point::new(max.x, last.y)));
            }
            if last.y < max.y {
                waiting.push(Rect::spanning(Point::new(min.x, last.y + 1), max));
            }
        }
        pieces
    }

    /// The cells moved by `by` and wrapped onto the grid. If it [cannot hold](Self::can_hold) their
    /// box, those that come to one place are merged.
    pub fn wrapped(self, cells: &Cells, by: Point) -> Result<Cells> {
        let mut wrapped = Cells::default();
        let Some(bounds) = cells.bounds() else { return Ok(wrapped) };
        for (piece, onto_grid) in self.pieces(bounds.offset(by.x, by.y)) {
            let part = cells.cropped(piece.offset(-by.x, -by.y));
            let part = part.moved(by.x + onto_grid.x, by.y + onto_grid.y);
            wrapped = wrapped.blended(&part, Blend::Or)?;
        }
        Ok(wrapped)
    }

    /// What is seen in a box of the plane, when that is covered with copies of the grid's cells.
    pub fn unrolled(self, cells: &Cells, rect: Rect) -> Result<Cells> {
        let mut parts = Vec::new();
        let Some(rect) = rect.intersection(Rect::PLANE) else { return Ok(Cells::default()) };
        for (piece, onto_grid) in self.pieces(rect) {
            let part = cells.cropped(piece.offset(onto_grid.x, onto_grid.y));
            parts.push(part.moved(-onto_grid.x, -onto_grid.y));
        }
        Cells::union_of(&parts)
    }

    /// The cells of the grid laid out on the plane. The torus is cut at its widest gaps, wherever
    /// its seams happen to be.
    pub fn unwrapped(self, shape: &Shape) -> Shape {
        self.unwrappings(shape).next().expect("some gap is the widest")
    }

    /// Every way of doing that, since gaps may be equally wide. The first leaves the cells where
    /// they are if it can.
    pub fn unwrappings(self, shape: &Shape) -> impl Iterator<Item = Shape> {
        let [across, down] = self.laps();
        let x: fn(Point) -> i64 = |at| at.x;
        let y: fn(Point) -> i64 = |at| at.y;
        // A shifted lap moves cells along the other axis too, so it is dealt with first.
        let [first, second] =
            if self.shift.x == 0 { [(across, x), (down, y)] } else { [(down, y), (across, x)] };
        cuts_at_widest_gaps(shape.clone(), first.0, first.1)
            .flat_map(move |shape| cuts_at_widest_gaps(shape, second.0, second.1))
    }

    /// Whether any two cells touch across a seam.
    pub fn is_straddled_by(self, cells: &Cells) -> bool {
        let room = self.grid.rect();
        let last_column = Rect::spanning(Point::new(room.max.x, room.min.y), room.max);
        let last_row = Rect::spanning(Point::new(room.min.x, room.max.y), room.max);
        let touches_across = |(at, _): (Point, u8)| {
            let mut near = Rect::spanning(at, at).grown(1).points();
            near.any(|at| !room.contains(at) && cells.get(self.wrap(at)) != 0)
        };
        // Of two cells that touch across a seam, one lies in the last column or the last row.
        [last_column, last_row]
            .into_iter()
            .any(|edge| cells.cropped(edge).iter().any(touches_across))
    }
}

/// For each of the widest gaps, the cells moved by whole laps into the lap that starts after it.
/// `along` gives the coordinate that the lap goes round. An infinite side has no lap, and then
/// nothing moves.
///
/// On a torus 10 wide, cells in the columns 0, 1 and 9 have their widest gap from 1 to 9. They end
/// up side by side, in the columns 10, 11 and 9.
fn cuts_at_widest_gaps(
    shape: Shape,
    lap: Option<Point>,
    along: fn(Point) -> i64,
) -> Box<dyn Iterator<Item = Shape>> {
    let (Some(lap), Some(bounds)) = (lap, shape.bounds()) else {
        return Box::new(std::iter::once(shape));
    };
    let side = along(lap);
    let least = along(bounds.min);
    // These are the occupied columns or rows, counted from the first, which comes again at `side`.
    let mut lines = Vec::from_iter(shape.iter().map(|cell| (along(cell.at()) - least) % side));
    lines.sort_unstable();
    lines.push(side);
    let widest = lines.windows(2).map(|pair| pair[1] - pair[0]).fold(0, i64::max);
    // The last gap comes first, since a cut there leaves the cells where they are.
    let gaps = lines.windows(2).rev().filter(|pair| pair[1] - pair[0] == widest);
    // A lap starts where its gap ends. A gap that ends at `side` ends at the first line.
    let starts = Vec::from_iter(gaps.map(|pair| least + pair[1] % side));
    Box::new(starts.into_iter().map(move |start| {
        let into_lap = |cell: &Cell| {
            let laps = (along(cell.at()) - start).div_euclid(side);
            cell.moved(Point::new(-laps * lap.x, -laps * lap.y))
        };
        shape.iter().map(into_lap).collect()
    }))
}
