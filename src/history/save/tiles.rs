//! Sets of tiles in a save: a count, every position, then every tile. Numbers are little-endian.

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

pub fn write_tile(out: &mut impl Write, cells: &Tile, countdown: &Tile) -> io::Result<()> {
    for tile in [cells, countdown] {
        // Empty planes at the top are left out.
        let planes = tile
            .planes()
            .iter()
            .rposition(|plane| plane.iter().any(|&row| row != 0))
            .map_or(0, |last| last + 1);
        out.write_all(&[planes as u8])?;
        tile.planes()[..planes]
            .iter()
            .try_for_each(|plane| out.write_all(plane.map(u128::to_le_bytes).as_flattened()))?;
    }
    Ok(())
}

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
    let width = 8 - highest.leading_zeros() as usize;
    if usize::from(count) > width {
        return Err(damaged("a tile has too many planes"));
    }
    let read_plane = |_| -> Result<Plane> {
        let bytes = read_array::<{ PLANE_BYTES as usize }>(input)?;
        Ok(std::array::from_fn(|row| u128::from_le_bytes(bytes.as_chunks().0[row])))
    };
    let tile = Tile::from_planes((0..count).map(read_plane).collect::<Result<_>>()?);
    let inside = Tile::mask(pos, spec.grid.rect());
    let too_high = |row: usize| {
        // Compares each cell with `highest`, from the lowest bit up.
        (0..width).fold(0, |above, bit| {
            if highest >> bit & 1 == 1 {
                above & tile.plane(bit)[row]
            } else {
                above | tile.plane(bit)[row]
            }
        })
    };
    if (0..TILE as usize).any(|row| too_high(row) != 0 || tile.occupied(row) & !inside[row] != 0) {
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
