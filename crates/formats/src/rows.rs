//! Writes the formats that spell out every cell.

use std::io::{self, Write};

use emberlife_life::{Cells, Point, Rect, TILE};

/// Hands every cell of `frame` to `visit` in reading order. Each call has the part of a row that
/// lies in one tile: its first cell, and the states from there rightwards.
pub fn for_each_row_part(
    cells: &Cells,
    frame: Rect,
    mut visit: impl FnMut(Point, &[u8]) -> io::Result<()>,
) -> io::Result<()> {
    // A tree is first turned into tiles, whose rows can be read whole.
    let flat = cells.as_tree().map(|_| cells.flattened(frame));
    let cells = flat.as_ref().unwrap_or(cells);
    for y in frame.min.y..=frame.max.y {
        let mut at = Point::new(frame.min.x, y);
        while at.x <= frame.max.x {
            let (column, row) = at.in_tile();
            let len = (frame.max.x - at.x + 1).min(TILE - column as i64);
            let states = match cells.tile(at.tile()) {
                Some(tile) => tile.row_values(row),
                None => [0; TILE as usize],
            };
            visit(at, &states[column..][..len as usize])?;
            at.x += len;
        }
    }
    Ok(())
}

/// Writes every cell of `frame`, a row a line. `symbols` has the text of a dead cell and of a live
/// one. Each is a separator, if there is any, and then one byte, as in `,0`.
pub fn write_rows<const N: usize>(
    cells: &Cells,
    frame: Rect,
    symbols: [[u8; N]; 2],
    out: &mut impl Write,
) -> io::Result<()> {
    let mut text = [[0; N]; TILE as usize];
    for_each_row_part(cells, frame, |start, states| {
        for (symbol, &state) in text.iter_mut().zip(states) {
            *symbol = symbols[usize::from(state != 0)];
        }
        // The first cell of a row has no separator before it.
        let skipped = if start.x == frame.min.x { N - 1 } else { 0 };
        out.write_all(&text[..states.len()].as_flattened()[skipped..])?;
        let ends_row = start.x + states.len() as i64 > frame.max.x;
        if ends_row { out.write_all(b"\n") } else { Ok(()) }
    })
}
