//! Sets of tiles in a save: a count, every position, then every tile. Numbers are little-endian.
//!
//! A *plane* holds one bit of each cell of a tile. A cell's *countdown* gives its age.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::yield_now;
use emberlife_engine::{AGE_PLANES, AgedCells, AgedTile, Ages, FRESH};
use emberlife_life::{Cells, PLANE_BYTES, Plane, Rect, RuleSpec, TILE, Tile, TilePos};

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the save is damaged: {cause}"))
}

pub fn unreadable(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::UnexpectedEof {
        Error::invalid("the save is cut short")
    } else {
        damaged(error)
    }
}

pub fn write_positions(out: &mut impl Write, positions: &[TilePos]) -> io::Result<()> {
    out.write_all(&(positions.len() as u64).to_le_bytes())?;
    positions
        .iter()
        .try_for_each(|pos| out.write_all([pos.x, pos.y].map(i64::to_le_bytes).as_flattened()))
}

/// Writes a tile's cells and then its countdowns, each as a count of planes and those planes.
pub fn write_tile(out: &mut impl Write, cells: &Tile, countdown: &Tile) -> io::Result<()> {
    for tile in [cells, countdown] {
        // Empty planes at the top are left out.
        let is_used = |plane: &Plane| plane.iter().any(|&row| row != 0);
        let count = tile.planes().iter().rposition(is_used).map_or(0, |highest| highest + 1);
        out.write_all(&[count as u8])?;
        for plane in &tile.planes()[..count] {
            out.write_all(plane.map(u128::to_le_bytes).as_flattened())?;
        }
    }
    Ok(())
}

/// Writes every tile that has cells or countdowns, in the order of their positions.
pub async fn write_tiles(
    out: &mut impl Write,
    cells: &Cells,
    countdowns: Option<&Cells>,
) -> io::Result<()> {
    let positions = Vec::from_iter(BTreeSet::from_iter(
        countdowns.into_iter().chain([cells]).flat_map(Cells::positions),
    ));
    write_positions(out, &positions)?;
    for (index, &pos) in positions.iter().enumerate() {
        let countdown = countdowns.and_then(|countdowns| countdowns.tile(pos));
        write_tile(out, &cells.tile(pos).unwrap_or_default(), &countdown.unwrap_or_default())?;
        share_time(index).await;
    }
    Ok(())
}

/// Gives a viewer a turn every few milliseconds.
async fn share_time(tiles_done: usize) {
    if tiles_done % 256 == 255 {
        yield_now().await;
    }
}

pub fn read_array<const N: usize>(input: &mut impl Read) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

/// Reads the positions of a set of tiles, which must be in the grid and in rising order. It refuses
/// more tiles than `budget` bytes could hold, even at one plane each.
pub fn read_positions(input: &mut impl Read, spec: &RuleSpec, budget: u64) -> Result<Vec<TilePos>> {
    let count = u64::from_le_bytes(read_array(input)?);
    let needed = count.saturating_mul(PLANE_BYTES);
    if needed > budget {
        return Err(Error::over_budget(needed, budget));
    }
    let first = spec.grid.rect().min.tile();
    let last = spec.grid.rect().max.tile();
    let mut positions = Vec::new();
    for _ in 0..count {
        let pos = TilePos {
            x: i64::from_le_bytes(read_array(input)?),
            y: i64::from_le_bytes(read_array(input)?),
        };
        let in_grid = (first.x..=last.x).contains(&pos.x) && (first.y..=last.y).contains(&pos.y);
        if !in_grid || positions.last().is_some_and(|&previous| previous >= pos) {
            return Err(damaged("a tile is out of place"));
        }
        positions.push(pos);
    }
    Ok(positions)
}

/// Reads planes that hold numbers up to `highest`, all inside the grid.
fn read_planes(input: &mut impl Read, spec: &RuleSpec, pos: TilePos, highest: u8) -> Result<Tile> {
    let [count] = read_array(input)?;
    let bits_needed = (u8::BITS - highest.leading_zeros()) as usize;
    if usize::from(count) > bits_needed {
        return Err(damaged("a tile has too many planes"));
    }
    let read_plane = |_| -> Result<Plane> {
        let bytes = read_array::<{ PLANE_BYTES as usize }>(input)?;
        let (rows, _) = bytes.as_chunks::<{ size_of::<u128>() }>();
        Ok(std::array::from_fn(|row| u128::from_le_bytes(rows[row])))
    };
    let tile = Tile::from_planes((0..count).map(read_plane).collect::<Result<_>>()?);
    let inside = Tile::mask(pos, spec.grid.rect());
    // This gives a bit for each cell of a row whose number is above `highest`. It compares from the
    // lowest bit up, so that a higher bit overrules the lower ones. Where `highest` has a 1, a cell
    // stays above only if it has a 1 too. Where `highest` has a 0, a cell with a 1 is above.
    let too_high = |row: usize| {
        let mut above = 0;
        for bit in 0..bits_needed {
            if highest >> bit & 1 == 1 {
                above &= tile.plane(bit)[row];
            } else {
                above |= tile.plane(bit)[row];
            }
        }
        above
    };
    let outside_grid = |row: usize| tile.occupied(row) & !inside[row];
    if (0..TILE as usize).any(|row| too_high(row) != 0 || outside_grid(row) != 0) {
        return Err(damaged("a cell is outside its grid or has no such state"));
    }
    Ok(tile)
}

pub fn read_tile(input: &mut impl Read, spec: &RuleSpec, pos: TilePos) -> Result<AgedTile> {
    const { assert!(FRESH.ilog2() as usize + 1 == AGE_PLANES) };
    Ok(AgedTile {
        cells: read_planes(input, spec, pos, (spec.rule.states() - 1) as u8)?,
        countdown: read_planes(input, spec, pos, FRESH)?,
    })
}

/// Reads a whole set of tiles, as `write_tiles` wrote it.
pub async fn read_aged(
    input: &mut impl Read,
    spec: &RuleSpec,
    ages: Ages,
    budget: u64,
) -> Result<AgedCells> {
    let mut world = AgedCells::blank(ages);
    for (index, pos) in read_positions(input, spec, budget)?.into_iter().enumerate() {
        share_time(index).await;
        world.put_tile(pos, read_tile(input, spec, pos)?, Rect::PLANE);
    }
    Ok(world)
}
