//! The rectangle that holds the cells in a figure with axes, a title or a thick border.
//!
//! That rectangle is the *board*, and the *page* round it has the colour of the top-left pixel. A
//! *blob* is pixels of other colours that are joined side to side.
//!
//! An *area* is a range of columns and a range of rows. A pixel is *drawn* if it is unlike the
//! page.

use super::image::{Image, LEAST_CONTRAST};
use super::mask::{Area, Blob, Mask, places};

/// A board takes at least this share of its picture.
const SMALLEST: f64 = 0.1;
/// A side of a board takes at least this share of its box, which also holds the ticks of its axes.
const SHORTEST_SIDE: f64 = 0.75;
/// The share of a side that is drawn. Its corners may be too faint.
const CLOSED_SIDE: f64 = 0.97;
/// The share of the rest of that box which ticks may fill.
const MOST_TICKS: f64 = 0.35;
/// The least pixels across a board.
const NARROWEST: usize = 8;
/// Something this share of the board's size may be a second board.
const SMALLEST_RIVAL: f64 = 0.25;
/// No stroke of a letter is as many pixels thick.
const LEAST_STRAY_CELL: usize = 4;

pub struct Board {
    pub area: Area,
    /// The pixels that are not in the colour of the page.
    drawn: Mask,
    outside: Vec<Blob>,
}

fn pixel_count(area: &Area) -> f64 {
    (area[0].len() * area[1].len()) as f64
}

/// The rectangle in a blob's box, without the ticks that stick out of it. It runs from the first to
/// the last column that is mostly drawn, and likewise for rows.
fn without_ticks(drawn: &Mask, blob_box: &Area) -> Option<Area> {
    // `totals[0][x]` counts the drawn pixels in column x, and `totals[1][y]` those in row y. Axis 0
    // is x and axis 1 is y, so `1 - axis` is the other one.
    let totals = drawn.totals(blob_box);
    let [columns, rows] = [0, 1].map(|axis| {
        let length = blob_box[1 - axis].len() as f64;
        let is_side = |&total: &usize| total as f64 >= SHORTEST_SIDE * length;
        let first = totals[axis].iter().position(is_side)?;
        let last = totals[axis].iter().rposition(is_side)?;
        Some(first..last + 1)
    });
    Some([columns?, rows?])
}

/// Whether all four sides of an area are drawn.
fn is_closed(drawn: &Mask, area: &Area) -> bool {
    let totals = drawn.totals(area);
    [0, 1].iter().all(|&axis| {
        let length = area[1 - axis].len() as f64;
        let sides = [area[axis].start, area[axis].end - 1];
        sides.iter().all(|&side| totals[axis][side] as f64 >= CLOSED_SIDE * length)
    })
}

impl Board {
    /// Finds the board, which is the largest blob without the ticks of its axes. Returns `None` if
    /// that is tiny, if its four sides are not all drawn, if too much sticks out of it to be ticks,
    /// or if another blob is large enough to be a second board.
    pub fn find(image: &Image) -> Option<Self> {
        let page_colour = *image.pixels.first()?;
        let drawn = image.unlike(page_colour, LEAST_CONTRAST);
        let size = |blob: &Blob| blob.area[0].len() * blob.area[1].len();
        let largest = drawn.blobs().max_by_key(size)?;
        let area = without_ticks(&drawn, &largest.area)?;
        let is_small = area.iter().any(|span| span.len() < NARROWEST);
        let count_in = |area: &Area| places(area.clone()).filter(|&at| drawn.get(at)).count();
        let ticks = (count_in(&largest.area) - count_in(&area)) as f64;
        let room_for_ticks = pixel_count(&largest.area) - pixel_count(&area);
        if is_small || !is_closed(&drawn, &area) || ticks > MOST_TICKS * room_for_ticks {
            return None;
        }
        let is_inside = |blob: &Blob| {
            let mut spans = blob.area.iter().zip(&largest.area);
            spans.all(|(span, outer)| span.start >= outer.start && span.end <= outer.end)
        };
        let outside = Vec::from_iter(drawn.blobs().filter(|blob| !is_inside(blob)));
        let is_rival = |blob: &Blob| pixel_count(&blob.area) > SMALLEST_RIVAL * pixel_count(&area);
        if outside.iter().any(is_rival) {
            return None;
        }
        Some(Self { area, drawn, outside })
    }

    /// Whether most of it is unlike the page, which is then not the background of its cells.
    pub fn has_its_own_background(&self) -> bool {
        let drawn = places(self.area.clone()).filter(|&place| self.drawn.get(place)).count();
        2.0 * drawn as f64 > pixel_count(&self.area)
    }

    /// Whether reading the board alone may miss cells, which are `pitch` pixels wide. It may if the
    /// board is a small part of the picture, or if something outside has a solid square of half a
    /// cell. A colour bar, which is over half as long as the board, does not count.
    pub fn leaves_out_cells(&self, pitch: f64) -> bool {
        if pixel_count(&self.area) < SMALLEST * pixel_count(&self.drawn.area()) {
            return true;
        }
        let side = LEAST_STRAY_CELL.max(pitch as usize / 2);
        self.outside.iter().any(|blob| {
            let is_bar =
                blob.area.iter().zip(&self.area).any(|(own, board)| 2 * own.len() > board.len());
            !is_bar
                && places(blob.area.clone()).any(|corner| self.drawn.has_square_at(corner, side))
        })
    }
}
