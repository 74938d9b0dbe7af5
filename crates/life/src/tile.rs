//! A square of 128 x 128 cells, one bit a cell in each plane.
//!
//! A *plane* holds one binary digit of every cell's state, and plane 0 has the lowest. Each of its
//! rows is a `u128`, in which bit n is column n.

use std::collections::BTreeMap;

use super::coords::{Point, Rect, TILE, TilePos, Turn};
use super::rule::StateMap;

/// One bit of every cell in a tile: `plane[row] >> column & 1`.
pub type Plane = [u128; TILE as usize];

pub const PLANE_BYTES: u64 = size_of::<Plane>() as u64;

const BLANK: Plane = [0; TILE as usize];

/// A row with `len` bits set, starting at column `first`. `len` is 1 to 128.
pub fn span(first: usize, len: usize) -> u128 {
    u128::MAX >> (TILE as usize - len) << first
}

/// How many planes it takes to hold `state`, which is its number of binary digits.
pub(crate) fn planes_for(state: u8) -> usize {
    (u8::BITS - state.leading_zeros()) as usize
}

/// One binary digit of each of up to 128 values, as a row of a plane. [`Tile::row_values`] goes the
/// other way.
pub fn pack(values: &[u8], digit: usize) -> u128 {
    /// The lowest bit of each of eight bytes.
    const LOWEST_BITS: u64 = 0x0101_0101_0101_0101;
    /// Multiplying by this moves the lowest bit of byte n to bit n of the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut padded = [0; TILE as usize];
    padded[..values.len()].copy_from_slice(values);
    let mut row = [0; 16];
    for (byte, eight) in row.iter_mut().zip(padded.as_chunks().0) {
        let digits = u64::from_le_bytes(*eight) >> digit & LOWEST_BITS;
        *byte = (digits.wrapping_mul(GATHER) >> 56) as u8;
    }
    u128::from_le_bytes(row)
}

/// For each byte, its eight bits as eight bytes: `0b101` becomes `0x01_00_01`.
static SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte >> 1] << 8 | byte as u64 & 1;
        byte += 1;
    }
    table
};

/// Swaps rows with columns. It does so by swapping the north-east and south-west quarters of the
/// plane, then those of each quarter, and so on down to single cells.
fn transpose(plane: &mut Plane) {
    for half in [64, 32, 16, 8, 4, 2, 1] {
        // `west` picks the western half of each square of this size. It has `half` ones and `half`
        // zeros in turn from bit 0 up, such as ...00110011 when `half` is 2.
        let west = u128::MAX / ((1 << half) + 1);
        for row in (0..TILE as usize).filter(|row| row & half == 0) {
            // Flipping the bits in which the two quarters differ, in both, swaps them.
            let difference = (plane[row] >> half ^ plane[row + half]) & west;
            plane[row] ^= difference << half;
            plane[row + half] ^= difference;
        }
    }
}

/// A number for each cell, written in binary across the planes. Missing planes are zero.
#[derive(Clone, Debug, Default)]
pub struct Tile {
    planes: Vec<Plane>,
}

pub type Tiles = BTreeMap<TilePos, Tile>;

impl Tile {
    pub fn from_planes(planes: Vec<Plane>) -> Self {
        Self { planes }
    }

    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    pub fn plane(&self, index: usize) -> &Plane {
        self.planes.get(index).unwrap_or(&BLANK)
    }

    pub fn plane_mut(&mut self, index: usize) -> &mut Plane {
        if index >= self.planes.len() {
            self.planes.reserve_exact(index + 1 - self.planes.len());
            self.planes.resize(index + 1, BLANK);
        }
        &mut self.planes[index]
    }

    pub fn get(&self, column: usize, row: usize) -> u8 {
        self.planes
            .iter()
            .rev()
            .fold(0, |value, plane| value << 1 | (plane[row] >> column) as u8 & 1)
    }

    /// The value of each cell of a row.
    pub fn row_values(&self, row: usize) -> [u8; TILE as usize] {
        let mut eights = [0; 16];
        for (digit, plane) in self.planes.iter().enumerate() {
            for (eight, byte) in eights.iter_mut().zip(plane[row].to_le_bytes()) {
                *eight |= SPREAD[usize::from(byte)] << digit;
            }
        }
        let mut values = [0; TILE as usize];
        values.copy_from_slice(eights.map(u64::to_le_bytes).as_flattened());
        values
    }

    /// Gives `value` to the cells of `row` that `mask` picks.
    pub fn paint(&mut self, row: usize, mask: u128, value: u8) {
        if mask == 0 {
            return;
        }
        for index in 0..self.planes.len().max(planes_for(value)) {
            let bits = &mut self.plane_mut(index)[row];
            *bits = if value >> index & 1 == 1 { *bits | mask } else { *bits & !mask };
        }
    }

    /// The tile with each state replaced by the one that `map` gives.
    pub fn restated(&self, map: &StateMap) -> Tile {
        let mut tile = self.clone();
        for state in (1..1 << self.planes.len()).filter(|&state| usize::from(map[state]) != state) {
            (0..TILE as usize)
                .for_each(|row| tile.paint(row, self.matching(row, state as u8), map[state]));
        }
        tile
    }

    /// Copies the cells of `row` that `mask` picks from another tile.
    pub fn copy_row(&mut self, row: usize, mask: u128, from: &Tile) {
        for index in 0..self.planes.len().max(from.planes.len()) {
            let bits = &mut self.plane_mut(index)[row];
            *bits = *bits & !mask | from.plane(index)[row] & mask;
        }
    }

    /// Adds the cells of a tile that has none in the same places as this one.
    pub fn merge(&mut self, other: Tile) {
        if self.planes.is_empty() {
            return *self = other;
        }
        for (index, plane) in other.planes.iter().enumerate() {
            self.plane_mut(index).iter_mut().zip(plane).for_each(|(row, bits)| *row |= bits);
        }
    }

    /// The parts that fall into up to four tiles when this one's top-left cell is put at `corner`.
    ///
    /// ```text
    /// +-------+-------+
    /// | 0  +--|----+ 1|   The inner square is this tile. It starts at column `left` and
    /// +----|--+----|--+   row `top` of part 0. Bit n of a row is column n, so a shift
    /// | 2  +--|----+ 3|   to higher bits moves cells east.
    /// +-------+-------+
    /// ```
    pub fn placed_at(&self, corner: Point) -> impl Iterator<Item = (TilePos, Tile)> + use<> {
        const SIDE: usize = TILE as usize;
        let (left, top) = corner.in_tile();
        // The four tiles form a square, and are in reading order.
        let mut parts: [Tile; 4] = Default::default();
        for (index, plane) in self.planes.iter().enumerate() {
            for (row, &bits) in (top..).zip(plane).filter(|(_, bits)| **bits != 0) {
                let west = bits << left;
                let east = bits.unbounded_shr((SIDE - left) as u32);
                let west_part = if row < SIDE { 0 } else { 2 };
                if west != 0 {
                    parts[west_part].plane_mut(index)[row % SIDE] = west;
                }
                if east != 0 {
                    parts[west_part + 1].plane_mut(index)[row % SIDE] = east;
                }
            }
        }
        let positions = (0..4).map(move |index| corner.tile().offset(index % 2, index / 2));
        positions.zip(parts).filter(|(_, part)| !part.planes.is_empty())
    }

    /// The tile turned about its own middle.
    pub fn turned(&self, turn: Turn) -> Tile {
        let turn_plane = |mut plane: Plane| {
            // A quarter turn is a transposition and then a flip.
            if matches!(turn, Turn::Clockwise | Turn::Anticlockwise) {
                transpose(&mut plane);
            }
            match turn {
                Turn::Clockwise | Turn::FlipX => plane = plane.map(u128::reverse_bits),
                Turn::Anticlockwise | Turn::FlipY => plane.reverse(),
            }
            plane
        };
        Tile { planes: self.planes.iter().copied().map(turn_plane).collect() }
    }

    /// The cells of a row that are not zero.
    pub fn occupied(&self, row: usize) -> u128 {
        self.planes.iter().fold(0, |any, plane| any | plane[row])
    }

    /// The cells of a row that hold exactly `value`.
    pub fn matching(&self, row: usize, value: u8) -> u128 {
        let mut matching = u128::MAX;
        for index in 0..self.planes.len().max(planes_for(value)) {
            let bits = self.plane(index)[row];
            matching &= if value >> index & 1 == 1 { bits } else { !bits };
        }
        matching
    }

    /// The cells of a row that differ between two tiles.
    pub fn differing(&self, other: &Tile, row: usize) -> u128 {
        (0..self.planes.len().max(other.planes.len()))
            .fold(0, |any, index| any | self.plane(index)[row] ^ other.plane(index)[row])
    }

    pub fn is_empty(&self) -> bool {
        self.planes.iter().flatten().all(|&row| row == 0)
    }

    pub fn population(&self) -> u32 {
        (0..TILE as usize).map(|row| self.occupied(row).count_ones()).sum()
    }

    pub fn bytes(&self) -> u64 {
        self.planes.len() as u64 * PLANE_BYTES
    }

    /// The box round the cells that are not zero, when the tile lies at `pos`.
    pub fn bounds(&self, pos: TilePos) -> Option<Rect> {
        let mut rows = (0..TILE as usize).filter(|&row| self.occupied(row) != 0);
        let columns = rows.clone().fold(0, |any, row| any | self.occupied(row));
        let top = rows.next()?;
        let bottom = rows.next_back().unwrap_or(top);
        let at = |column: u32, row: usize| pos.origin().offset(column.into(), row as i64);
        Some(Rect { min: at(columns.trailing_zeros(), top), max: at(columns.ilog2(), bottom) })
    }

    /// For each row of the tile at `pos`, the cells that lie inside `rect`.
    pub fn mask(pos: TilePos, rect: Rect) -> Plane {
        let mut mask = BLANK;
        if let Some(inside) = pos.rect().intersection(rect) {
            let (left, top) = inside.min.in_tile();
            mask[top..top + inside.height() as usize].fill(span(left, inside.width() as usize));
        }
        mask
    }

    /// Zeroes every cell of the tile at `pos` that lies outside `rect`.
    pub fn crop(&mut self, pos: TilePos, rect: Rect) {
        if !rect.encloses(pos.rect()) {
            for (row, inside) in Self::mask(pos, rect).into_iter().enumerate() {
                self.paint(row, !inside, 0);
            }
        }
    }

    /// The cells that are not zero, when the tile lies at `pos`.
    pub fn iter(&self, pos: TilePos) -> impl Iterator<Item = (Point, u8)> {
        (0..TILE as usize).flat_map(move |row| {
            let mut unvisited = self.occupied(row);
            std::iter::from_fn(move || {
                if unvisited == 0 {
                    return None;
                }
                let column = unvisited.trailing_zeros() as usize;
                // This clears the lowest bit that is set.
                unvisited &= unvisited - 1;
                Some((pos.origin().offset(column as i64, row as i64), self.get(column, row)))
            })
        })
    }
}

impl PartialEq for Tile {
    fn eq(&self, other: &Self) -> bool {
        (0..self.planes.len().max(other.planes.len()))
            .all(|index| self.plane(index) == other.plane(index))
    }
}

impl Eq for Tile {}
