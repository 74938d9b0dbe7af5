//! The bottom of the recursion under a rule that is a diagram.
//!
//! Cells are looked up one at a time, which is slow, so the recursion goes one level below the
//! leaves: 16 x 16 cells to their middle 8 x 8, four generations on. Those results are kept in a
//! cache, where a new one replaces an old.

use std::ops::BitXor;
use std::sync::Arc;

use crate::life::Diagram;
use crate::life::tree::{LEAF, MOST_PLANES, Rows, mix};

/// One plane of 8 x 8 cells, a byte for each row.
type Block = u64;
/// The lowest bit of each of eight bytes.
const ONES: u64 = u64::MAX / 255;

const FIRST_ENTRIES: usize = 1 << 10;
/// The most bytes in the cache. It starts small, and doubles as it fills.
const MOST_BYTES: u64 = 256 << 20;

/// Eight bits to the lowest bits of eight bytes.
fn spread(bits: u8) -> u64 {
    let apart = (u64::from(bits) * ONES) & 0x8040_2010_0804_0201;
    (apart + 0x7f * ONES) >> 7 & ONES
}

/// The reverse.
fn gather(bytes: u64) -> u8 {
    ((bytes & ONES).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

#[inline(always)]
fn hash<const P: usize>([a, b, c, d]: &[[Block; P]; 4]) -> u64 {
    (0..P).fold(0, |hash, plane| mix(mix(a[plane], b[plane]) ^ hash, mix(c[plane], d[plane])))
}

pub struct Lookup {
    diagram: Arc<Diagram>,
    planes: usize,
    /// Each entry is the planes of four blocks and then those of their result. A blank one is true
    /// of empty space.
    cache: Vec<Block>,
    entries: usize,
    most_entries: usize,
    /// The caches among which `most_entries` are divided.
    sharers: usize,
    misses: usize,
    /// Scratch space for one generation's changes.
    changes: Box<[(u8, u8); LEAF * LEAF]>,
}

impl Lookup {
    /// The cache stays within `bytes`.
    pub fn new(diagram: Arc<Diagram>, planes: usize, bytes: u64) -> Self {
        let most_entries = bytes.min(MOST_BYTES) as usize / (5 * planes * size_of::<Block>());
        let cache = vec![0; FIRST_ENTRIES * 5 * planes];
        let changes = Box::new([(0, 0); _]);
        Self {
            diagram,
            planes,
            cache,
            entries: FIRST_ENTRIES,
            most_entries,
            sharers: 1,
            misses: 0,
            changes,
        }
    }

    /// An empty cache for another thread. So many `threads` will share the bytes of this one.
    pub fn twin(&mut self, threads: usize) -> Self {
        self.sharers = threads;
        let empty = Self::new(self.diagram.clone(), self.planes, 0);
        Self { most_entries: self.most_entries, sharers: threads, ..empty }
    }

    /// Writes each plane of the four leaves' middle, up to 8 generations on.
    pub fn advance(&mut self, leaves: [&[Rows]; 4], generations: u64, middle: &mut [Rows]) {
        match self.planes {
            1 => self.advance_planes::<1>(leaves, generations, middle),
            2 => self.advance_planes::<2>(leaves, generations, middle),
            3 => self.advance_planes::<3>(leaves, generations, middle),
            4 => self.advance_planes::<4>(leaves, generations, middle),
            5 => self.advance_planes::<5>(leaves, generations, middle),
            6 => self.advance_planes::<6>(leaves, generations, middle),
            7 => self.advance_planes::<7>(leaves, generations, middle),
            _ => self.advance_planes::<MOST_PLANES>(leaves, generations, middle),
        }
    }

    fn advance_planes<const P: usize>(
        &mut self,
        leaves: [&[Rows]; 4],
        generations: u64,
        middle: &mut [Rows],
    ) {
        let mut blocks = [[[0; P]; 4]; 4];
        for (quarter, leaf) in leaves.into_iter().enumerate() {
            for (plane, rows) in leaf[..P].iter().enumerate() {
                for part in 0..4 {
                    let bytes = std::array::from_fn(|row| {
                        (rows[part / 2 * 8 + row] >> (part % 2 * 8)) as u8
                    });
                    blocks[quarter / 2 * 2 + part / 2][quarter % 2 * 2 + part % 2][plane] =
                        Block::from_le_bytes(bytes);
                }
            }
        }
        // Each round takes up to four generations, and leaves one row and one column of blocks
        // fewer.
        self.round::<P, 9>(&mut blocks, generations.min(4));
        self.round::<P, 4>(&mut blocks, generations.saturating_sub(4));
        for (plane, rows) in middle[..P].iter_mut().enumerate() {
            let byte =
                |row: usize, half: usize| blocks[row / 8][half][plane].to_le_bytes()[row % 8];
            *rows = std::array::from_fn(|row| u16::from_le_bytes([byte(row, 0), byte(row, 1)]));
        }
    }

    /// Replaces each of the first `N` blocks in a square with the middle of the four that it
    /// starts.
    #[inline(always)]
    fn round<const P: usize, const N: usize>(
        &mut self,
        blocks: &mut [[[Block; P]; 4]; 4],
        generations: u64,
    ) {
        let place = |index: usize| (index / N.isqrt(), index % N.isqrt());
        let fours: [_; N] = std::array::from_fn(|index| {
            let (y, x) = place(index);
            [blocks[y][x], blocks[y][x + 1], blocks[y + 1][x], blocks[y + 1][x + 1]]
        });
        let hashes = fours.each_ref().map(hash);
        if generations == 4 {
            // Reading each entry's ends first lets their cache misses overlap.
            let ends = |&hash: &u64| {
                let entry = &self.cache[self.start(hash)..][..5 * P];
                entry[0] ^ entry[5 * P / 2] ^ entry[5 * P - 1]
            };
            std::hint::black_box(hashes.iter().map(ends).fold(0, BitXor::bitxor));
        }
        for (index, four) in fours.into_iter().enumerate() {
            let (y, x) = place(index);
            blocks[y][x] = if generations == 4 {
                self.recall(four, hashes[index])
            } else {
                self.work_out(four, generations)
            };
        }
    }

    fn start(&self, hash: u64) -> usize {
        (hash as usize & (self.entries - 1)) * 5 * self.planes
    }

    /// The middle of four blocks, four generations on.
    #[inline(always)]
    fn recall<const P: usize>(&mut self, four: [[Block; P]; 4], hash: u64) -> [Block; P] {
        let start = self.start(hash);
        let (key, known) = self.cache[start..][..5 * P].split_at(4 * P);
        if key
            .iter()
            .zip(four.as_flattened())
            .fold(0, |differences, (held, own)| differences | held ^ own)
            == 0
        {
            return std::array::from_fn(|plane| known[plane]);
        }
        let result = self.work_out(four, 4);
        self.cache[start..][..4 * P].copy_from_slice(four.as_flattened());
        self.cache[start + 4 * P..][..P].copy_from_slice(&result);
        self.misses += 1;
        if self.misses > self.entries / 2 && 2 * self.entries * self.sharers <= self.most_entries {
            // One more bit of the hash picks the half, so every entry is still found in one of its
            // two copies.
            self.cache.extend_from_within(..);
            self.entries *= 2;
        }
        result
    }

    /// The same after up to four generations, cell by cell. Only those beside a change are looked
    /// at.
    #[inline(never)]
    fn work_out<const P: usize>(&mut self, four: [[Block; P]; 4], generations: u64) -> [Block; P] {
        let mut eights = [0u64; LEAF * LEAF / 8];
        let mut stirred = [0u16; LEAF];
        for (quarter, planes) in four.into_iter().enumerate() {
            for (plane, block) in planes.into_iter().enumerate() {
                for (y, bits) in (quarter / 2 * 8..).zip(block.to_le_bytes()) {
                    eights[2 * y + quarter % 2] |= spread(bits) << plane;
                    stirred[y] |= u16::from(bits) << (quarter % 2 * 8);
                }
            }
        }
        let mut cells: [u8; LEAF * LEAF] = bytemuck::cast(eights.map(u64::to_le));
        for ahead in (0..generations as usize).rev() {
            let margin = LEAF / 4 - ahead;
            stirred = match self.diagram.order.len() {
                3 => self.step::<3>(&mut cells, &stirred, margin),
                5 => self.step::<5>(&mut cells, &stirred, margin),
                7 => self.step::<7>(&mut cells, &stirred, margin),
                _ => self.step::<9>(&mut cells, &stirred, margin),
            };
        }
        let rows: [u64; 8] = std::array::from_fn(|row| {
            u64::from_le_bytes(std::array::from_fn(|x| cells[(row + 4) * LEAF + 4 + x]))
        });
        std::array::from_fn(|plane| Block::from_le_bytes(rows.map(|row| gather(row >> plane))))
    }

    /// Advances the cells that are `margin` or more from the edge and beside a `stirred` one.
    /// Returns those that changed.
    fn step<const LOOKS: usize>(
        &mut self,
        cells: &mut [u8; LEAF * LEAF],
        stirred: &Rows,
        margin: usize,
    ) -> Rows {
        let Diagram { order, entries, first_row } = &*self.diagram;
        let offsets: [u8; LOOKS] =
            std::array::from_fn(|look| (order[look].row() * LEAF + order[look].column()) as u8);
        let mut changed = [0; LEAF];
        let mut count = 0u8;
        for y in margin..LEAF - margin {
            let near = stirred[y - 1] | stirred[y] | stirred[y + 1];
            // With five looks or fewer, no corner is among them.
            let beside = if LOOKS <= 5 { stirred[y] } else { near };
            let mut due =
                (beside << 1 | near | beside >> 1) & u16::MAX << margin & u16::MAX >> margin;
            while due != 0 {
                let x = due.trailing_zeros() as usize;
                due &= due - 1;
                let at = (y * LEAF + x) as u8;
                let corner = ((y - 1) * LEAF + x - 1) as u8;
                let state =
                    |offset: u8| usize::from(cells[usize::from(corner.wrapping_add(offset))]);
                let next = offsets
                    .iter()
                    .fold(*first_row, |row, &offset| entries[row as usize + state(offset)])
                    as u8;
                // Whether a cell changes is too hard to predict for a branch.
                let differs = next != cells[usize::from(at)];
                self.changes[usize::from(count)] = (at, next);
                count += u8::from(differs);
                changed[y] |= u16::from(differs) << x;
            }
        }
        self.changes[..count.into()].iter().for_each(|&(at, next)| cells[usize::from(at)] = next);
        changed
    }
}
