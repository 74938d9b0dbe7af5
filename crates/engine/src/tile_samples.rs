//! Makes samples from tiles on the CPU, as sample.wgsl does on the GPU.
//!
//! A *block* is the `2^level` cells square that one sample stands for. A cell's *countdown* is 25
//! when it has just changed, and falls to 0.

use emberlife_base::threads::Threads;
use emberlife_life::{Plane, Rule, TILE, TilePos};

use super::ages::{AGE_PLANES, AgedTile};
use super::samples::{Raster, Sample, Samples};

const SIDE: usize = TILE as usize;

/// The samples of so many tiles are held at once, before they are copied to their places.
const BATCH: usize = 256;

/// Up to this many tiles are sampled on one thread, since sharing them out would not pay.
const FEW_TILES: usize = 8;

impl Samples {
    /// Samples the tiles at `positions`, at a level where a block is smaller than a tile.
    pub(super) fn of_tiles(
        raster: Raster,
        rule: &Rule,
        threads: &Threads,
        positions: impl Iterator<Item = TilePos>,
        read: impl Fn(TilePos) -> AgedTile + Send + Sync,
    ) -> Self {
        let has_ghosts = rule.planes() == 1;
        let sample = |(pos, samples): &mut (TilePos, Vec<Sample>)| {
            let tile = read(*pos);
            *samples = match raster.level {
                _ if tile.is_blank() => Vec::new(),
                0 => sample_cells(&tile),
                level => sample_blocks(&tile, level, has_ghosts),
            };
        };
        let mut all = vec![Sample::BLANK; raster.count()];
        let mut tiles = Vec::from_iter(positions.map(|pos| (pos, Vec::new())));
        for batch in tiles.chunks_mut(BATCH) {
            let threads = if batch.len() > FEW_TILES { threads } else { &Threads::ONE };
            threads.for_each(batch, sample);
            for (pos, samples) in batch {
                place(&mut all, raster, *pos, &std::mem::take(samples));
            }
        }
        Self::Cpu(all)
    }
}

/// Copies those of a tile's `samples` that lie in the raster into `all`. A blank tile has none.
fn place(all: &mut [Sample], raster: Raster, pos: TilePos, samples: &[Sample]) {
    let own = Raster::covering(pos.rect(), raster.level).blocks;
    let Some(seen) = own.intersection(raster.blocks) else { return };
    if samples.is_empty() {
        return;
    }
    let width = seen.width() as usize;
    for row in 0..seen.height() {
        let first = seen.min.offset(0, row);
        all[raster.blocks.index(first)..][..width]
            .copy_from_slice(&samples[own.index(first)..][..width]);
    }
}

/// A sample for each cell of a tile, in reading order. A dead cell with a countdown gets one too.
fn sample_cells(tile: &AgedTile) -> Vec<Sample> {
    let mut samples = vec![Sample::BLANK; SIDE * SIDE];
    for (row, samples) in samples.chunks_mut(SIDE).enumerate() {
        if tile.cells.occupied(row) | tile.countdown.occupied(row) == 0 {
            continue;
        }
        let states = tile.cells.row_values(row);
        let countdowns = tile.countdown.row_values(row);
        for (column, sample) in samples.iter_mut().enumerate() {
            *sample = Sample::of_cell(states[column], countdowns[column]);
        }
    }
    samples
}

/// A tile's samples in reading order, for blocks that are `2^level` cells square. Cells that have
/// just died count as faded only with `has_ghosts`.
fn sample_blocks(tile: &AgedTile, level: u32, has_ghosts: bool) -> Vec<Sample> {
    let mut kinds: [Plane; 4] = [[0; SIDE]; 4];
    let [all, newborn, young, faded] = &mut kinds;
    for row in 0..SIDE {
        let occupied = tile.cells.occupied(row);
        let live = tile.cells.matching(row, 1);
        // A countdown of 16 or more has its top bit set, and is an age of up to 10. One of 24 or 25
        // has the next bit set too, and is an age of up to 2.
        let recent = tile.countdown.plane(AGE_PLANES - 1)[row];
        let fresh = recent & tile.countdown.plane(AGE_PLANES - 2)[row];
        let ghosts = if has_ghosts { fresh & !occupied } else { 0 };
        all[row] = occupied;
        newborn[row] = live & fresh;
        young[row] = live & recent & !fresh;
        faded[row] = occupied & !live | ghosts;
    }
    let [occupied, newborn, young, faded] =
        kinds.each_ref().map(|cells| count_blocks(cells, level));
    let sample = |i: usize| Sample::of_counts(level, occupied[i], newborn[i], young[i], faded[i]);
    (0..occupied.len()).map(sample).collect()
}

/// The number of cells in each block of `2^level` cells square, in reading order. A row is treated
/// as many small counters side by side, which are all added at once.
fn count_blocks(cells: &Plane, level: u32) -> Vec<u32> {
    /// For each level, the columns of every other block: `..01010101`, `..00110011`, `..00001111`
    /// and so on.
    const EVEN_BLOCKS: [u128; 7] = {
        let mut masks = [0; 7];
        let mut level = 0;
        while level < 7 {
            masks[level] = u128::MAX / ((1 << (1 << level)) + 1);
            level += 1;
        }
        masks
    };
    // Adds each pair of neighbouring counts, in every block of a row at once.
    let add_pairs = |counts: u128, level: u32| {
        let mask = EVEN_BLOCKS[level as usize];
        (counts & mask) + (counts >> (1 << level) & mask)
    };
    let side = 1 << level;
    let even_blocks = EVEN_BLOCKS[level as usize];
    // A finished count is `2 * side` bits wide, of which at most 32 are read.
    let count_mask = u32::MAX >> 32usize.saturating_sub(2 * side);
    let mut counts = Vec::with_capacity((SIDE / side).pow(2));
    for rows in cells.chunks(side) {
        // Even and odd blocks are added up apart, so that each count has twice a block's bits.
        let mut even = 0;
        let mut odd = 0;
        for &row in rows.iter().filter(|&&row| row != 0) {
            // After `level` rounds of adding pairs, each block's bits hold its count for this row.
            // At level 1, for example, the cells `11 01 00 10` become the counts `10 01 00 01`.
            let in_row = (0..level).fold(row, add_pairs);
            even += in_row & even_blocks;
            odd += in_row >> side & even_blocks;
        }
        for shift in (0..SIDE).step_by(2 * side) {
            counts
                .extend([(even >> shift) as u32 & count_mask, (odd >> shift) as u32 & count_mask]);
        }
    }
    counts
}
