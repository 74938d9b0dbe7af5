//! Builds the quadtree from the tiles upwards, writing each distinct node as it is first met.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, TILE_LEVEL};
use crate::formats::comments;
use crate::life::{Cells, Pattern, TILE, Tile, TilePos, span};

pub fn write(pattern: &Pattern, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "[M2] (emberlife)\n#R {}", pattern.spec)?;
    if pattern.generation > 0 {
        writeln!(out, "#G {}", pattern.generation)?;
    }
    comments::write(&pattern.notes, ["#N", "#O", "#C"], out)?;

    let mut nodes = Nodes { out, numbers: FxHashMap::default(), two_state: pattern.spec.rule.states() == 2 };
    let places: BTreeSet<_> = pattern.cells.tiles().flat_map(|(pos, _)| [pos.offset(0, -1), pos]).collect();
    let mut layer = Vec::new();
    for pos in places {
        layer.push((pos, nodes.square(&raised(&pattern.cells, pos), TILE_LEVEL, 0, 0)?));
    }
    layer.retain(|&(_, number)| number != 0);
    for level in TILE_LEVEL + 1.. {
        // The root alone straddles the origin.
        let is_root = layer.iter().all(|(pos, _)| matches!((pos.x, pos.y), (-1 | 0, -1 | 0)));
        let mut parents = BTreeMap::<TilePos, [u64; 4]>::new();
        for (pos, number) in layer.drain(..) {
            let TilePos { x, y } = if is_root { pos.offset(1, 1) } else { pos };
            parents.entry(TilePos { x: x >> 1, y: y >> 1 }).or_default()[((y & 1) * 2 + (x & 1)) as usize] =
                number;
        }
        for (pos, quarters) in parents {
            layer.push((pos, nodes.number(Key::Inner(level, quarters))?));
        }
        if is_root {
            break;
        }
    }
    Ok(())
}

/// The tile at `pos` once every cell has moved up a row, to where the tree has it.
fn raised(cells: &Cells, pos: TilePos) -> Tile {
    let mut tile = Tile::default();
    for (index, plane) in cells.tile(pos).into_iter().flat_map(|own| own.planes().iter().enumerate()) {
        tile.plane_mut(index)[..TILE as usize - 1].copy_from_slice(&plane[1..]);
    }
    for (index, plane) in
        cells.tile(pos.offset(0, 1)).into_iter().flat_map(|below| below.planes().iter().enumerate())
    {
        tile.plane_mut(index)[TILE as usize - 1] = plane[0];
    }
    tile
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Leaf([u8; 8]),
    /// A level and four node numbers, or at level 1 four states.
    Inner(u8, [u64; 4]),
}

struct Nodes<'a, W> {
    out: &'a mut W,
    numbers: FxHashMap<Key, u64>,
    two_state: bool,
}

impl<W: Write> Nodes<'_, W> {
    /// The number of the node for a square of a tile.
    fn square(&mut self, tile: &Tile, level: u8, x: usize, y: usize) -> io::Result<u64> {
        let side = 1 << level;
        if level == 0 {
            return Ok(tile.get(x, y).into());
        }
        if (y..y + side).all(|row| tile.occupied(row) & span(x, side) == 0) {
            return Ok(0);
        }
        if level == LEAF_LEVEL && self.two_state {
            return self.number(Key::Leaf(std::array::from_fn(|row| (tile.plane(0)[y + row] >> x) as u8)));
        }
        let mut quarters = [0; 4];
        for (i, quarter) in quarters.iter_mut().enumerate() {
            *quarter = self.square(tile, level - 1, x + i % 2 * side / 2, y + i / 2 * side / 2)?;
        }
        self.number(Key::Inner(level, quarters))
    }

    fn number(&mut self, key: Key) -> io::Result<u64> {
        let next = self.numbers.len() as u64 + 1;
        match self.numbers.entry(key) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(new) => new.insert(next),
        };
        match key {
            Key::Inner(level, [nw, ne, sw, se]) => writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?,
            Key::Leaf(rows) => {
                for &bits in &rows[..rows.iter().rposition(|&bits| bits != 0).map_or(0, |last| last + 1)] {
                    let mut row: [u8; 9] = std::array::from_fn(|x| b".*"[usize::from(bits) >> x & 1]);
                    let len = 8 - bits.leading_zeros() as usize;
                    row[len] = b'$';
                    self.out.write_all(&row[..=len])?;
                }
                writeln!(self.out)?;
            }
        }
        Ok(next)
    }
}
