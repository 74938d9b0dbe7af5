//! The bottom of the recursion under a rule that is a diagram.
//!
//! Cells are looked up one at a time, which is slow, so the recursion goes two levels below the
//! leaves. Four *blocks* of 8 x 8 cells give their middle block four generations on, and four
//! *quads* of 4 x 4 cells give their middle quad two generations on. Those results are kept in
//! caches.
//!
//! A *diagram* is a decision diagram, which reads one cell's state at each step. A quad has 16 bits
//! for each *plane*, and plane n holds bit n of each cell's state.

use std::sync::Arc;

use bytemuck::Pod;
use emberlife_life::Diagram;
use emberlife_life::tree::Rows;

use super::cache::Cache;

/// The most bytes in the caches of all threads. They start small, and double as they fill.
const MOST_BYTES: u64 = 256 << 20;

/// The generations for which four blocks decide their middle block, and four quads theirs.
const BLOCK_GENERATIONS: u64 = 4;
const QUAD_GENERATIONS: u64 = 2;

/// 4 x 4 cells, with 16 bits in reading order for each plane.
pub trait Quad: Pod + Eq + Default {
    /// The planes that it has room for.
    const PLANES: usize = size_of::<Self>() / 2;

    fn planes(&self) -> &[u16] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    fn planes_mut(&mut self) -> &mut [u16] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }
}

impl Quad for u32 {}
impl Quad for u64 {}
impl Quad for u128 {}

/// North-west, north-east, south-west, south-east.
type Four<T> = [T; 4];

/// The smallest kind of quad that holds a rule's planes.
pub enum Lookup {
    Narrow(Levels<u32>),
    Medium(Levels<u64>),
    Wide(Levels<u128>),
}

impl Lookup {
    /// The caches stay within `bytes`.
    pub fn new(diagram: Arc<Diagram>, planes: usize, bytes: u64) -> Self {
        let bytes = bytes.min(MOST_BYTES) as usize;
        match planes {
            ..=2 => Self::Narrow(Levels::new(diagram, planes, bytes)),
            3..=4 => Self::Medium(Levels::new(diagram, planes, bytes)),
            _ => Self::Wide(Levels::new(diagram, planes, bytes)),
        }
    }

    /// Empty caches for another thread. So many `threads` will share the bytes of these.
    pub fn twin(&mut self, threads: usize) -> Self {
        match self {
            Self::Narrow(levels) => Self::Narrow(levels.twin(threads)),
            Self::Medium(levels) => Self::Medium(levels.twin(threads)),
            Self::Wide(levels) => Self::Wide(levels.twin(threads)),
        }
    }

    /// Writes the middle of each four `leaves`, up to 8 generations on.
    pub fn advance(&mut self, leaves: &[Rows], generations: u64, middles: &mut [Rows]) {
        match self {
            Self::Narrow(levels) => levels.advance(leaves, generations, middles),
            Self::Medium(levels) => levels.advance(leaves, generations, middles),
            Self::Wide(levels) => levels.advance(leaves, generations, middles),
        }
    }
}

pub struct Levels<Q> {
    diagram: Arc<Diagram>,
    planes: usize,
    of_blocks: Cache<Four<Q>>,
    of_quads: Cache<Q>,
    /// The leaves that go in and those that come out, each as four blocks.
    leaves: Vec<Four<Four<Q>>>,
    middles: Vec<Four<Q>>,
}

impl<Q: Quad> Levels<Q> {
    fn new(diagram: Arc<Diagram>, planes: usize, bytes: usize) -> Self {
        let (of_blocks, of_quads) = (Cache::new(bytes / 2), Cache::new(bytes / 2));
        Self { diagram, planes, of_blocks, of_quads, leaves: Vec::new(), middles: Vec::new() }
    }

    fn twin(&mut self, threads: usize) -> Self {
        let of_blocks = self.of_blocks.twin(threads);
        let of_quads = self.of_quads.twin(threads);
        Self { of_blocks, of_quads, ..Self::new(self.diagram.clone(), self.planes, 0) }
    }

    fn advance(&mut self, leaves: &[Rows], generations: u64, results: &mut [Rows]) {
        let Self { diagram, planes, of_blocks, of_quads, .. } = self;
        self.leaves.clear();
        self.leaves.extend(leaves.chunks(*planes).map(split_leaf));
        // Each level looks in its cache, and asks the level below for what it has not met.
        let mut middle_quads = |fours: &[Four<Q>], generations, middles: &mut Vec<Q>| {
            middles.extend(fours.iter().map(|quads| step_cells(diagram, quads, generations)));
        };
        let mut quads = Vec::new();
        let mut middle_blocks = |fours: &[Four<Four<Q>>],
                                 generations,
                                 middles: &mut Vec<Four<Q>>| {
            if generations == 0 {
                // The middle is the quad of each block that touches the centre.
                middles.extend(fours.iter().map(|[nw, ne, sw, se]| [nw[3], ne[2], sw[1], se[0]]));
            } else {
                of_quads.advance(
                    fours,
                    generations,
                    QUAD_GENERATIONS,
                    &mut middle_quads,
                    &mut quads,
                );
                middles.extend_from_slice(quads.as_chunks().0);
            }
        };
        let squares = self.leaves.as_chunks().0;
        of_blocks.advance(
            squares,
            generations,
            BLOCK_GENERATIONS,
            &mut middle_blocks,
            &mut self.middles,
        );
        for (blocks, leaf) in self.middles.as_chunks().0.iter().zip(results.chunks_mut(*planes)) {
            join_leaf(blocks, leaf);
        }
    }
}

/// Swaps the rows and columns of 4 x 4 groups of four bits. That turns four rows of a leaf into
/// four quads side by side, and back. It takes two exchanges, with a letter here for each group:
///
/// ```text
/// a b c d        a e c g        a e i m
/// e f g h   ->   b f d h   ->   b f j n
/// i j k l        i m k o        c g k o
/// m n o p        j n l p        d h l p
/// ```
#[inline(always)]
fn transposed(words: [u16; 4]) -> [u16; 4] {
    let mut bits = words.into_iter().rfold(0, |bits, word| bits << 16 | u64::from(word));
    for (distance, mask) in [(12, 0x0000_f0f0_0000_f0f0), (24, 0x0000_0000_ff00_ff00)] {
        // This exchanges the bits under `mask` with those `distance` places higher.
        let difference = (bits ^ bits >> distance) & mask;
        bits ^= difference | difference << distance;
    }
    [bits as u16, (bits >> 16) as u16, (bits >> 32) as u16, (bits >> 48) as u16]
}

/// The block that holds a leaf's quad, and the quad's place in that block.
#[inline(always)]
fn place_in_leaf(column: usize, row: usize) -> [usize; 2] {
    [row / 2 * 2 + column / 2, row % 2 * 2 + column % 2]
}

/// Cuts a leaf of 16 x 16 cells into four blocks, each of four quads.
#[inline(always)]
fn split_leaf<Q: Quad>(leaf: &[Rows]) -> Four<Four<Q>> {
    let mut blocks = [[Q::default(); 4]; 4];
    for (plane, rows) in leaf.iter().enumerate().take(Q::PLANES) {
        // Four rows of cells make one row of quads, and `transposed` gives each quad's 16 bits.
        for (quad_row, &four_rows) in rows.as_chunks::<4>().0.iter().enumerate() {
            for (quad_column, bits) in transposed(four_rows).into_iter().enumerate() {
                let [block, quad] = place_in_leaf(quad_column, quad_row);
                blocks[block][quad].planes_mut()[plane] = bits;
            }
        }
    }
    blocks
}

/// Writes four blocks, each of four quads, as the 16 rows of each plane of a leaf.
#[inline(always)]
fn join_leaf<Q: Quad>(blocks: &Four<Four<Q>>, leaf: &mut [Rows]) {
    for (plane, rows) in leaf.iter_mut().enumerate().take(Q::PLANES) {
        // One row of quads makes four rows of cells, which `transposed` sorts their bits into.
        for (quad_row, four_rows) in rows.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let mut quads = [0; 4];
            for (quad_column, bits) in quads.iter_mut().enumerate() {
                let [block, quad] = place_in_leaf(quad_column, quad_row);
                *bits = blocks[block][quad].planes()[plane];
            }
            *four_rows = transposed(quads);
        }
    }
}

/// The lowest bit of each of eight bytes.
const ONES: u64 = u64::MAX / 255;

/// Eight bits to the lowest bits of eight bytes.
fn spread(bits: u8) -> u64 {
    let apart = (u64::from(bits) * ONES) & 0x8040_2010_0804_0201;
    (apart + 0x7f * ONES) >> 7 & ONES
}

/// The lowest bits of eight bytes, as the eight bits of one.
fn gather(bytes: u64) -> u8 {
    ((bytes & ONES).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// The middle of four quads after up to two generations, cell by cell.
#[inline(never)]
fn step_cells<Q: Quad>(diagram: &Diagram, quads: &Four<Q>, generations: u64) -> Q {
    if *quads == [Q::default(); 4] {
        return Q::default();
    }
    let mut cells = unpack_cells(quads);
    for still_to_come in (0..generations as usize).rev() {
        // The last generation needs only the middle 4 x 4 cells, and the one before it a ring more.
        cells = if still_to_come == 0 {
            step::<4>(diagram, &cells)
        } else {
            step::<6>(diagram, &cells)
        };
    }
    pack_middle(&cells)
}

/// The states of the 8 x 8 cells in four quads, a byte each, in reading order.
#[inline(always)]
fn unpack_cells<Q: Quad>(quads: &Four<Q>) -> [u8; 64] {
    let mut rows = [0; 8];
    for plane in 0..Q::PLANES {
        for (y, row) in rows.iter_mut().enumerate() {
            let four_cells = |quad: &Q| (quad.planes()[plane] >> (y % 4 * 4)) as u8 & 0xf;
            // Rows 0 to 3 come from quads 0 and 1, and rows 4 to 7 from quads 2 and 3. `spread`
            // gives each cell's bit a byte of its own, in which it becomes bit `plane` of the
            // state.
            let west = y / 4 * 2;
            let eight_cells = four_cells(&quads[west]) | four_cells(&quads[west + 1]) << 4;
            *row |= spread(eight_cells) << plane;
        }
    }
    bytemuck::cast(rows.map(u64::to_le))
}

/// The quad that is rows and columns 2 to 5 of 8 x 8 states.
#[inline(always)]
fn pack_middle<Q: Quad>(cells: &[u8; 64]) -> Q {
    // Two rows of four states fill a word, from which `gather` takes one plane at a time.
    let two_rows = |top: usize| {
        u64::from_le_bytes(std::array::from_fn(|i| cells[(top + i / 4) * 8 + 2 + i % 4]))
    };
    let halves = [two_rows(2), two_rows(4)];
    let mut middle = Q::default();
    for (plane, bits) in middle.planes_mut().iter_mut().enumerate() {
        *bits = u16::from_le_bytes(halves.map(|half| gather(half >> plane)));
    }
    middle
}

/// Advances the `SIDE` x `SIDE` cells in the middle of 8 x 8.
fn step<const SIDE: usize>(diagram: &Diagram, cells: &[u8; 64]) -> [u8; 64] {
    let Diagram { order, entries, first_row } = diagram;
    let margin = (8 - SIDE) / 2;
    // Each neighbour's state leads from one row of the diagram to another, and the last leads to the
    // cell's next state. All the cells take each step together, so that none waits for a read.
    let mut reached = [[*first_row; SIDE]; SIDE];
    for neighbour in order {
        let first = (margin - 1 + neighbour.row()) * 8 + margin - 1 + neighbour.column();
        let seen = &cells[first..][..8 * (SIDE - 1) + SIDE];
        for y in 0..SIDE {
            for x in 0..SIDE {
                reached[y][x] = entries[reached[y][x] as usize + usize::from(seen[8 * y + x])];
            }
        }
    }
    let mut next = [0; 64];
    for y in 0..SIDE {
        for x in 0..SIDE {
            next[(margin + y) * 8 + margin + x] = reached[y][x] as u8;
        }
    }
    next
}
