//! Cells on a torus or a tube, where a pattern has no corner to measure from.
//!
//! A *tube* wraps on one axis and is endless on the other. A *lap* is one trip round a wrapped
//! axis, and the *seam* is where the grid's edges are joined.

use std::hash::{DefaultHasher, Hash, Hasher};

use emberlife_life::{Cells, Edges, Grid, Point, Rect};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    y: i64,
    x: i64,
    state: u8,
}

/// A wrapped grid, with x and y swapped if need be so that every row is a ring.
#[derive(Clone, Copy)]
pub struct RingGrid {
    width: i64,
    /// `None` for a tube.
    height: Option<i64>,
    /// What crossing the bottom adds to x.
    shift: i64,
    is_swapped: bool,
}

impl RingGrid {
    /// Describes a torus or a tube so that each row is a ring, which closes on itself with no
    /// shift. The axes are swapped if only the columns are such rings. Returns `None` for any other
    /// grid.
    pub fn of(grid: Grid) -> Option<Self> {
        let Edges::Torus { shift_x, shift_y } = grid.edges() else { return None };
        let [width, height] =
            [grid.width(), grid.height()].map(|side| side.map(|cells| cells as i64));
        Some(match width {
            Some(width) if shift_y == 0 => {
                Self { width, height, shift: shift_x, is_swapped: false }
            }
            // The rows are endless, or are shifted into one another, so the columns are the rings.
            _ => Self { width: height?, height: width, shift: shift_y, is_swapped: true },
        })
    }

    /// From the grid's axes to ours, or back.
    fn swapped(self, p: Point) -> Point {
        if self.is_swapped { Point::new(p.y, p.x) } else { p }
    }

    fn moved(self, cell: Cell, by: Point) -> Cell {
        let (x, y) = (cell.x + by.x, cell.y + by.y);
        let (laps, y) = match self.height {
            Some(height) => (y.div_euclid(height), y.rem_euclid(height)),
            None => (0, y),
        };
        Cell { y, x: (x + laps * self.shift).rem_euclid(self.width), ..cell }
    }

    /// The cells in reading order.
    fn listed(self, cells: &Cells) -> Vec<Cell> {
        let place = |(p, state)| self.moved(Cell { y: 0, x: 0, state }, self.swapped(p));
        let mut listed: Vec<_> = cells.iter().map(place).collect();
        listed.sort_unstable();
        listed
    }

    /// A hash that is the same wherever the cells are moved to, because it uses only the distances
    /// between them. Each row is a ring.
    ///
    /// Each cell is hashed with its state and three distances, and the hashes are added up:
    ///
    /// ```text
    /// X - - - O     from X right to the next cell in its row
    /// |             down to the next row that has any cells
    /// + - O         and from there right to that row's next cell
    /// ```
    pub fn fingerprint(self, cells: &Cells) -> u64 {
        let cells = self.listed(cells);
        let rows: Vec<_> = cells.chunk_by(|a, b| a.y == b.y).collect();
        // The distance from the column `from` to the first cell at or after it, round the ring.
        let way_right = |row: &[Cell], from: i64| {
            let next = row.get(row.partition_point(|cell| cell.x < from));
            next.map_or(row[0].x + self.width, |cell| cell.x) - from
        };
        let mut sum = 0u64;
        for (index, row) in rows.iter().enumerate() {
            let y = row[0].y;
            // After the last row comes the first again on a torus, and none on a tube.
            let next_row_and_distance = match rows.get(index + 1) {
                Some(next_row) => Some((next_row, next_row[0].y - y)),
                None => self.height.map(|height| (&rows[0], rows[0][0].y + height - y)),
            };
            for &cell in *row {
                let way_down = next_row_and_distance.map(|(next_row, dy)| {
                    let straight_below = self.moved(cell, Point::new(0, dy));
                    (way_right(next_row, straight_below.x), dy)
                });
                let mut hasher = DefaultHasher::new();
                (cell.state, way_right(row, cell.x + 1), way_down).hash(&mut hasher);
                sum = sum.wrapping_add(hasher.finish());
            }
        }
        sum
    }

    /// The shortest move that turns `from` into `to`, if there is one of at most `limit` cells on
    /// each axis.
    pub fn displacement(self, from: &Cells, to: &Cells, limit: u64) -> Option<Point> {
        let from = self.listed(from);
        let to = self.listed(to);
        if from.len() != to.len() {
            return None;
        }
        let &anchor = from.first()?;
        // Going further only comes round to the same places.
        let furthest = self.height.map_or(i64::MAX, |height| height.max(self.width));
        let limit = limit.min(furthest as u64) as i64;
        // Any move that fits takes the anchor to a cell of `to`, so only those moves are tried.
        let mut moves = Vec::new();
        for dy in -limit..=limit {
            let start = self.moved(anchor, Point::new(0, dy));
            let from_its_row = &to[to.partition_point(|cell| cell.y < start.y)..];
            for cell in from_its_row.iter().take_while(|cell| cell.y == start.y) {
                // The move goes the shorter way round the ring.
                let right = (cell.x - start.x).rem_euclid(self.width);
                let dx = if 2 * right > self.width { right - self.width } else { right };
                if dx.abs() <= limit {
                    moves.push(Point::new(dx, dy));
                }
            }
        }
        moves.sort_by_key(|by| (by.x.abs().max(by.y.abs()), by.x.abs() + by.y.abs()));
        let fits =
            |by: &Point| from.iter().all(|&cell| to.binary_search(&self.moved(cell, *by)).is_ok());
        moves.into_iter().find(fits).map(|by| self.swapped(by))
    }

    /// Each way to lay some objects on the plane, so that the box round them all is smallest. The
    /// objects are given by their `boxes`, and a way is the move of each by whole laps.
    ///
    /// There are none if more than `most` ways tie. Where the seam lies makes no difference.
    ///
    /// The torus is unrolled in two steps. A cut between rows is chosen to give the least height,
    /// and then a cut between columns to give the least width. Each object moves into the lap that
    /// starts at the cut.
    pub fn tightest_layouts(self, boxes: &[Rect], most: usize) -> Vec<Vec<Point>> {
        let ours = |rect: &Rect| Rect::spanning(self.swapped(rect.min), self.swapped(rect.max));
        let boxes = Vec::from_iter(boxes.iter().map(ours));
        // The rows are cut first, since crossing the bottom may shift an object sideways.
        let Some(lowest_layouts) = self.lowest_layouts(&boxes, most) else { return Vec::new() };
        // A choice is the width that results, the cut between columns, and the moves up or down.
        let mut choices = Vec::new();
        for moves in &lowest_layouts {
            let spans = boxes.iter().zip(moves).map(|(it, by)| (it.min.x + by.x, it.width()));
            let (width, cuts) = best_cuts(spans, self.width);
            choices.extend(cuts.into_iter().map(|cut| (width, cut, moves)));
        }
        let narrowest = choices.iter().map(|&(width, ..)| width).min();
        choices.retain(|&(width, ..)| Some(width) == narrowest);
        if choices.len() > most {
            return Vec::new();
        }
        let mut layouts = Vec::new();
        for (_, cut, moves) in choices {
            let move_right_of_cut = |(rect, by): (&Rect, &Point)| {
                let laps = (rect.min.x + by.x - cut).div_euclid(self.width);
                self.swapped(by.offset(-laps * self.width, 0))
            };
            layouts.push(boxes.iter().zip(moves).map(move_right_of_cut).collect());
        }
        layouts
    }

    /// Each way to move `boxes` up or down by whole laps, so that together they are least high.
    /// Returns `None` if more than `most` ways tie.
    fn lowest_layouts(self, boxes: &[Rect], most: usize) -> Option<Vec<Vec<Point>>> {
        let Some(height) = self.height else {
            // A tube has no laps that way, so the boxes stay where they are.
            return Some(vec![vec![Point::default(); boxes.len()]]);
        };
        let (_, cuts) = best_cuts(boxes.iter().map(|it| (it.min.y, it.height())), height);
        if cuts.len() > most {
            return None;
        }
        let move_below_cut = |cut: i64, rect: &Rect| {
            let laps = (rect.min.y - cut).div_euclid(height);
            // On a shifted torus, each lap up or down also moves the box sideways.
            Point::new(laps * self.shift, -laps * height)
        };
        let layout = |cut: i64| boxes.iter().map(|rect| move_below_cut(cut, rect)).collect();
        Some(cuts.into_iter().map(layout).collect())
    }
}

/// The least length that some spans take up when their ring is cut open and laid straight, and each
/// cut that gives it. A span is a start and a length, and is never split.
///
/// On a ring of 10, take the spans (1, 2) and (8, 1). A cut at 1 lays them from 1 to 9. A cut at 8
/// moves the first to 11, and lays them from 8 to 13. The result is `(5, [8])`.
fn best_cuts(spans: impl Iterator<Item = (i64, i64)>, ring_length: i64) -> (i64, Vec<i64>) {
    let mut spans =
        Vec::from_iter(spans.map(|(start, length)| (start.rem_euclid(ring_length), length)));
    spans.sort_unstable();
    let mut end = spans.iter().map(|(start, length)| start + length).max().unwrap_or(0);
    // The best cut is at the start of a span, so each start is tried, from left to right.
    let mut lengths = Vec::new();
    for same_start in spans.chunk_by(|(start, _), (other_start, _)| start == other_start) {
        // The spans are sorted, so the last with this start is the longest.
        let (cut, longest) = same_start[same_start.len() - 1];
        lengths.push((end - cut, cut));
        // Any later cut moves these spans a lap on, to the far end.
        end = end.max(cut + longest + ring_length);
    }
    let least = lengths.iter().map(|&(length, _)| length).min().unwrap_or(0);
    lengths.retain(|&(length, _)| length == least);
    (least, lengths.into_iter().map(|(_, cut)| cut).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_keeps_the_fingerprint_and_is_found_again() {
        let mut random = fastrand::Rng::with_seed(1);
        for suffix in ["T16,12", "T16+5,12", "T16,12-7", "T0,12", "T16,0", "T40+9,1"] {
            let grid: Grid = suffix.parse().unwrap();
            let torus = RingGrid::of(grid).unwrap();
            let moved = |cells: &Cells, by: Point| -> Cells {
                cells
                    .iter()
                    .map(|(p, state)| (grid.source(p.offset(by.x, by.y)).unwrap(), state))
                    .collect()
            };
            for _ in 0..50 {
                let mut point =
                    |reach: i64| Point::new(random.i64(-reach..=reach), random.i64(-reach..=reach));
                let scattered = (1..12).map(|count| (point(20), 1 + count % 2)).collect();
                let from = moved(&scattered, Point::default());
                let by = point(5);
                let mut to = moved(&from, by);
                assert_eq!(torus.fingerprint(&from), torus.fingerprint(&to), "{suffix}");
                let found = torus.displacement(&from, &to, 5).unwrap();
                assert_eq!(moved(&from, found), to, "{suffix}");
                assert!(found.x.abs().max(found.y.abs()) <= by.x.abs().max(by.y.abs()), "{suffix}");

                let (first, _) = to.iter().next().unwrap();
                to.set(first, 3);
                assert_ne!(torus.fingerprint(&from), torus.fingerprint(&to), "{suffix}");
                assert_eq!(torus.displacement(&from, &to, 99), None, "{suffix}");
            }
        }
    }
}
