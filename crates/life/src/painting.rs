//! Edits that repaint an area: inverting, changing a state, tiling and flood filling.
//!
//! Cells are painted in *tiles* of 128 x 128, a row at a time. A row has a bit for each column.

use emberlife_base::error::{Error, Result};
use emberlife_base::wording::grouped;

use super::cells::Cells;
use super::coords::{Point, Rect};
use super::tile::Tile;
use super::tree::Blend;

/// The most tiles that are repainted at once: a square of 16,384 cells, which takes 32 MiB.
const MOST_TILES: u64 = 1 << 14;
/// A flood fill reaches this far from where it starts.
const FLOOD_REACH: i64 = 2048;

fn afford(tiles: u64) -> Result<()> {
    if tiles <= MOST_TILES {
        return Ok(());
    }
    Err(Error::invalid("the selection is too large for this; the limit is 16,384 cells square"))
}

impl Cells {
    /// Refuses a box whose empty cells are too many to fill.
    pub fn check_paintable(rect: Rect) -> Result<()> {
        // A box that does not line up with the tiles touches another row and column of them.
        afford(Rect::sized(Point::default(), rect.width(), rect.height()).tile_count())
    }

    /// The cells of `rect`, with `to` in place of each that had the state `from`.
    pub fn with_state_changed(&self, rect: Rect, from: u8, to: u8) -> Result<Cells> {
        let inside = self.cropped(rect);
        // Dead cells are also in the tiles that are not stored, so all of the box is visited.
        let positions = if from == 0 {
            Self::check_paintable(rect)?;
            Vec::from_iter(rect.tiles())
        } else {
            // This refuses cells that cover too many tiles.
            afford(inside.tile_count())?;
            inside.positions()
        };
        let repaint = |pos| {
            let mut tile = inside.tile(pos).unwrap_or_default().into_owned();
            for (row, in_rect) in Tile::mask(pos, rect).into_iter().enumerate() {
                let chosen = if from == 0 { !tile.occupied(row) } else { tile.matching(row, from) };
                tile.paint(row, chosen & in_rect, to);
            }
            (pos, tile)
        };
        Ok(positions.into_iter().map(repaint).collect())
    }

    /// A cell in `state` for each empty place of `rect`, and no others.
    pub fn inverted(&self, rect: Rect, state: u8) -> Result<Cells> {
        Self::check_paintable(rect)?;
        let invert = |pos| {
            let old = self.tile(pos).unwrap_or_default();
            let mut tile = Tile::default();
            for (row, in_rect) in Tile::mask(pos, rect).into_iter().enumerate() {
                tile.paint(row, !old.occupied(row) & in_rect, state);
            }
            (pos, tile)
        };
        Ok(rect.tiles().map(invert).collect())
    }

    /// As many whole copies as fit in `rect`, in line with these cells and `gap` apart.
    pub fn tiled(&self, rect: Rect, gap: Point) -> Result<Cells> {
        Self::check_paintable(rect)?;
        let original = self.bounds().ok_or_else(|| Error::invalid("the selection has no cells"))?;
        let pitch = gap.offset(original.width(), original.height());
        // These are the numbers of copies that fit on each side of the original.
        let left = (original.min.x - rect.min.x) / pitch.x;
        let right = (rect.max.x - original.max.x) / pitch.x;
        let above = (original.min.y - rect.min.y) / pitch.y;
        let below = (rect.max.y - original.max.y) / pitch.y;
        let columns = left + 1 + right;
        let rows = above + 1 + below;
        let first = self.moved(-left * pitch.x, -above * pitch.y);
        first.repeated(Point::new(pitch.x, 0), columns)?.repeated(Point::new(0, pitch.y), rows)
    }

    /// A row of `copies` of these cells, each `pitch` on from the last. The row is laid over a
    /// moved copy of itself, which up to doubles it, until it is long enough.
    ///
    /// For 11 copies the row has 1, 2, 4, 8 and then 11. The last step moves it by only 3, so most
    /// of the copies land on ones that are there already.
    fn repeated(self, pitch: Point, copies: i64) -> Result<Cells> {
        let mut row = self;
        let mut made = 1;
        while made < copies {
            let more = made.min(copies - made);
            row = row.blended(&row.moved(more * pitch.x, more * pitch.y), Blend::Or)?;
            made += more;
        }
        Ok(row)
    }

    /// The box that a flood from `start` may cover.
    pub fn flood_limits(start: Point) -> Rect {
        Rect::spanning(start, start).grown(FLOOD_REACH)
    }

    /// Gives `state` to the cell at `start`, and to all of its state that join it by their sides
    /// within `walls`. Returns the box round them.
    pub fn flood(&mut self, start: Point, walls: Rect, state: u8) -> Result<Rect> {
        let old = self.get(start);
        let mut covered = Rect::spanning(start, start);
        if old == state {
            return Ok(covered);
        }
        // A flood that gets as far as the edge of its limits has leaked out.
        let inside_limits = Self::flood_limits(start).grown(-1);
        let mut waiting = vec![start];
        while let Some(cell) = waiting.pop() {
            if !walls.contains(cell) || self.get(cell) != old {
                continue;
            }
            if !inside_limits.contains(cell) {
                return Err(Error::invalid(format!(
                    "that area is not closed within {} cells; select a box round it first",
                    grouped(FLOOD_REACH as u64)
                )));
            }
            self.set(cell, state);
            covered = covered.union(Rect::spanning(cell, cell));
            waiting.extend([(0, 1), (0, -1), (1, 0), (-1, 0)].map(|(x, y)| cell.offset(x, y)));
        }
        Ok(covered)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rect(width: i64, height: i64) -> Rect {
        Rect::sized(Point::default(), width, height)
    }

    #[test]
    fn inverting_and_changing_a_state_keep_to_their_box() {
        let cells = Cells::picture("O2.O .O..");
        assert_eq!(cells.inverted(rect(3, 2), 1).unwrap(), Cells::picture("..O O.O"));
        let changed = |from, to| cells.with_state_changed(rect(3, 2), from, to).unwrap();
        assert_eq!(changed(1, 3), Cells::picture("32. .3."));
        assert_eq!(changed(0, 2), Cells::picture("O22 2O2"));
        assert!(cells.inverted(rect(1 << 40, 1 << 40), 1).is_err());
    }

    #[test]
    fn tiling_makes_only_whole_copies_on_every_side() {
        let tiled = Cells::picture("... ... ....OO").tiled(rect(11, 3), Point::new(1, 1));
        assert_eq!(tiled.unwrap(), Cells::picture(".OO.OO.OO . .OO.OO.OO"));
    }

    #[test]
    fn a_flood_stops_at_a_diagonal_wall_and_refuses_the_open_plane() {
        let mut cells = Cells::picture(".OO. O..O .OO.");
        assert!(cells.clone().flood(Point::default(), Rect::PLANE, 1).is_err());
        cells.flood(Point::new(1, 1), Rect::PLANE, 2).unwrap();
        assert_eq!(cells, Cells::picture(".OO. O22O .OO."));
    }
}
