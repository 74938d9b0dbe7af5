//! Writes the formats that spell out every cell.

use std::io::{self, Write};

use emberlife_life::{Cells, Point, Rect, TILE};

/// Writes every cell of `frame`, a row a line. `symbols` has the text of a dead cell and of a live
/// one. Each is a separator, if there is any, and then one byte, as in `,0`.
pub fn write_rows<const N: usize>(
    cells: &Cells,
    frame: Rect,
    symbols: [[u8; N]; 2],
    out: &mut impl Write,
) -> io::Result<()> {
    // A tree is first turned into tiles, whose rows can be read as bits.
    let flat = cells.as_tree().map(|_| cells.flattened(frame));
    let cells = flat.as_ref().unwrap_or(cells);
    let mut text = [[0; N]; TILE as usize];
    for y in frame.min.y..=frame.max.y {
        let mut at = Point::new(frame.min.x, y);
        while at.x <= frame.max.x {
            // Each turn writes the part of the row that lies in one tile.
            let (column, row) = at.in_tile();
            let len = (frame.max.x - at.x + 1).min(TILE - column as i64);
            // Bit 0 is the cell at `at`, and the higher bits are those to its right.
            let mut bits = cells.tile(at.tile()).map_or(0, |tile| tile.occupied(row)) >> column;
            for symbol in &mut text[..len as usize] {
                *symbol = symbols[bits as usize & 1];
                bits >>= 1;
            }
            // The first cell of a row has no separator before it.
            let skipped = if at.x == frame.min.x { N - 1 } else { 0 };
            out.write_all(&text[..len as usize].as_flattened()[skipped..])?;
            at.x += len;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}
