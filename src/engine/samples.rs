//! A rectangle of the world reduced to one number a cell or block, ready to be coloured.

use rustc_hash::FxHashMap;

use super::ages::{AGE_PLANES, AgedTile};
use crate::device::Gpu;
use crate::life::{Point, Rect, RuleSpec, TILE, TilePos};
use crate::messages::error::Result;

/// Which blocks to sample. Blocks are aligned to the world, so a picture does not shimmer as it pans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Raster {
    /// A block is `2^level` cells square.
    pub level: u32,
    /// Counted in blocks.
    pub blocks: Rect,
}

impl Raster {
    /// The level at which a block is one tile.
    pub const TILE_LEVEL: u32 = TILE.ilog2();

    pub fn covering(cells: Rect, level: u32) -> Self {
        let block = |p: Point| Point::new(p.x >> level, p.y >> level);
        Self { level, blocks: Rect { min: block(cells.min), max: block(cells.max) } }
    }

    pub fn cells(self) -> Rect {
        let Rect { min, max } = self.blocks;
        let corner = |p: Point| Point::new(p.x << self.level, p.y << self.level);
        Rect { min: corner(min), max: corner(max.offset(1, 1)).offset(-1, -1) }
    }

    pub fn len(self) -> usize {
        (self.blocks.width() * self.blocks.height()) as usize
    }

    /// The column and row of the sample that a cell belongs to.
    pub fn place(self, cell: Point) -> (i64, i64) {
        ((cell.x >> self.level) - self.blocks.min.x, (cell.y >> self.level) - self.blocks.min.y)
    }

    pub fn index(self, cell: Point) -> Option<usize> {
        let (column, row) = self.place(cell);
        self.cells().contains(cell).then(|| (row * self.blocks.width() + column) as usize)
    }
}

/// One cell or block, packed as sample.wgsl describes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Sample(u32);

impl Sample {
    const WHOLE: u32 = 0x8000;

    /// A block of `2^level` cells square, of which so many are occupied, and so many lie where cells change.
    pub(super) fn of_block(level: u32, population: f64, changing: f64) -> Self {
        // About this share of the cells in a busy place changed in the last ten generations.
        const YOUNG_WHEN_CHANGING: f64 = 0.7;
        let share = |cells: f64| (cells * f64::from(Self::WHOLE) / 4f64.powi(level as i32)).ceil() as u32;
        Self(share(population) | share(changing * YOUNG_WHEN_CHANGING) << 16)
    }

    /// Counts in a cell that is not dead.
    pub(super) fn add_cell(&mut self, level: u32, state: u8, is_young: bool) {
        let share = Self::WHOLE >> (2 * level);
        self.0 +=
            if level == 0 { u32::from(state) << 8 } else { share | (u32::from(is_young) * share) << 16 };
    }

    pub fn state(self) -> u8 {
        (self.0 >> 8) as u8
    }

    pub fn countdown(self) -> u8 {
        self.0 as u8
    }

    /// The share of a block that is occupied. It is above 0 if any cell is.
    pub fn density(self) -> f32 {
        (self.0 & 0xffff) as f32 / Self::WHOLE as f32
    }

    /// The share of a block that is occupied and lately changed.
    pub fn youth(self) -> f32 {
        (self.0 >> 16) as f32 / Self::WHOLE as f32
    }
}

/// A raster's samples in reading order, wherever they were made.
pub enum Samples {
    Cpu(Vec<Sample>),
    Gpu(Box<Gpu>, wgpu::Buffer),
}

/// How much work the ages of a zoomed-out tree are worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Frame,
    Picture,
}

/// A view of a world at one moment, ready to be drawn.
pub struct Sampled {
    pub samples: Samples,
    pub raster: Raster,
    pub spec: RuleSpec,
    /// The world's revision at that moment.
    pub revision: u64,
}

/// What an engine knows of a tile without reading it.
#[derive(Clone, Copy, Debug)]
pub struct TileTotal {
    pub pos: TilePos,
    pub population: u32,
    pub changing: bool,
}

impl Samples {
    pub(super) fn of_tiles(raster: Raster, tiles: impl Iterator<Item = (TilePos, AgedTile)>) -> Self {
        let mut samples = vec![Sample::default(); raster.len()];
        for (pos, tile) in tiles {
            for (cell, state) in tile.cells.iter(pos) {
                let (column, row) = cell.in_tile();
                let is_young = tile.countdown.get(column, row) >> (AGE_PLANES - 1) == 1;
                if let Some(index) = raster.index(cell) {
                    samples[index].add_cell(raster.level, state, is_young);
                }
            }
            for (cell, countdown) in tile.countdown.iter(pos).filter(|_| raster.level == 0) {
                if let Some(index) = raster.index(cell) {
                    samples[index].0 += u32::from(countdown);
                }
            }
        }
        Self::Cpu(samples)
    }

    /// Blocks of whole tiles need only the tiles' populations.
    pub(super) fn of_tile_totals(raster: Raster, tile_totals: &[TileTotal]) -> Self {
        let mut totals: FxHashMap<usize, [f64; 2]> = FxHashMap::default();
        for tile in tile_totals.iter().filter(|tile| tile.population > 0) {
            let Some(index) = raster.index(tile.pos.origin()) else { continue };
            let [all, changing] = totals.entry(index).or_default();
            *all += f64::from(tile.population);
            *changing += if tile.changing { f64::from(tile.population) } else { 0.0 };
        }
        let mut samples = vec![Sample::default(); raster.len()];
        for (index, [all, changing]) in totals {
            samples[index] = Sample::of_block(raster.level, all, changing);
        }
        Self::Cpu(samples)
    }

    pub async fn into_vec(self, raster: Raster) -> Result<Vec<Sample>> {
        match self {
            Self::Cpu(samples) => Ok(samples),
            Self::Gpu(gpu, buffer) => {
                let size = (raster.len() * size_of::<Sample>()) as u64;
                let readable = gpu.allocate(|| gpu.buffer("samples", size, wgpu::BufferUsages::MAP_READ))?;
                let mut encoder = gpu.encoder();
                encoder.copy_buffer_to_buffer(&buffer, 0, &readable, 0, size);
                let unpack = |bytes: &[u8]| bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect();
                Ok(gpu.read(encoder, &readable, size, unpack).await?.0)
            }
        }
    }
}
