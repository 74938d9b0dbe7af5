//! The turns and mirrors of a hexagonal grid, on which a cell touches all but its north-east and
//! south-west.
//!
//! A *frame* is the box, such as a selection, about whose centre the cells turn.

use emberlife_base::error::{Error, Result};
use emberlife_base::wording::grouped;

use super::cells::Cells;
use super::coords::{Point, Rect, Turn};

/// The cells are moved one by one, so no more than this many are taken.
const MOST_TURNED: u128 = 1 << 25;

/// Where a cell goes when the hexagons are turned by 60 degrees, or mirrored, about the origin.
pub fn turned_point(turn: Turn, Point { x, y }: Point) -> Point {
    match turn {
        Turn::Clockwise => Point::new(x - y, x),
        Turn::Anticlockwise => Point::new(y, y - x),
        Turn::FlipX => Point::new(y - x, y),
        Turn::FlipY => Point::new(x - y, -y),
    }
}

/// The turned cells and the box round them, which has the centre that `frame` had.
pub fn turned(cells: &Cells, turn: Turn, frame: Rect) -> Result<(Cells, Rect)> {
    if cells.population() > MOST_TURNED {
        let most = grouped(MOST_TURNED);
        return Err(Error::invalid(format!(
            "on hexagons, at most {most} cells can be turned at once"
        )));
    }
    let centre = frame.centre();
    let turned_cells = || {
        cells.iter().map(|(at, state)| (turned_point(turn, at.offset(-centre.x, -centre.y)), state))
    };
    let Some(bounds) = turned_cells().map(|(at, _)| Rect::spanning(at, at)).reduce(Rect::union)
    else {
        return Ok((Cells::default(), frame));
    };
    let by = centre.offset(-bounds.centre().x, -bounds.centre().y);
    let new_frame = bounds.offset(by.x, by.y);
    if !Rect::PLANE.encloses(new_frame) {
        return Err(Error::invalid("the cells would pass the coordinate limit of ±2^60"));
    }
    let mut moved = Cells::default();
    turned_cells().for_each(|(at, state)| moved.set(at.offset(by.x, by.y), state));
    Ok((moved, new_frame))
}
