//! A rectangle of the world reduced to one number a cell or block, ready to be coloured.
//!
//! A cell's *countdown* is 25 when it has just changed, and falls to 0. A live cell is *newborn* at
//! ages 1 and 2, and *young* at ages 3 to 10. A cell is *faded* if it has just died or its state is
//! above 1.

use emberlife_base::error::Result;
use emberlife_life::{Point, Rect, RuleSpec, TILE, TilePos};
use rustc_hash::FxHashMap;

use super::accelerator::DeviceSamples;
use super::ages::FRESH;

/// Which blocks to sample. Blocks are aligned to the world, so a picture does not shimmer as it
/// pans.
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

    pub fn count(self) -> usize {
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
    pub const BLANK: Self = Self(0);
    /// The density of a full block. A block's sample has its density in the low bits.
    const WHOLE: u32 = 0x2000;
    /// Above the density lie three shares of six bits each, in which this stands for all.
    const FULL_SHARE: u32 = 63;
    const NEWBORN_SHIFT: u32 = 14;
    const YOUNG_SHIFT: u32 = 20;
    const FADED_SHIFT: u32 = 26;

    pub fn of_cell(state: u8, countdown: u8) -> Self {
        Self(u32::from(state) << 8 | u32::from(countdown))
    }

    /// The sample of a block that is `2^level` cells square, from counts that may be estimates.
    pub(super) fn of_block(
        level: u32,
        BlockCounts { occupied, newborn, young, faded }: BlockCounts,
    ) -> Self {
        let area = 4f64.powi(level as i32);
        // The density is rounded up, so that a single cell still shows in a huge block.
        let density =
            (occupied * f64::from(Self::WHOLE) / area).ceil().min(Self::WHOLE.into()) as u32;
        let share = |part: f64, whole: f64| {
            ((part * f64::from(Self::FULL_SHARE) / whole.max(1.0)) as u32).min(Self::FULL_SHARE)
        };
        Self(
            density
                | share(newborn, occupied) << Self::NEWBORN_SHIFT
                | share(young, occupied) << Self::YOUNG_SHIFT
                | share(faded, area) << Self::FADED_SHIFT,
        )
    }

    /// The sample of a block that is `2^level` cells square and smaller than a tile, from the exact
    /// numbers of its cells of each kind.
    pub(super) fn of_counts(
        level: u32,
        occupied: u32,
        newborn: u32,
        young: u32,
        faded: u32,
    ) -> Self {
        let over_area = |number: u32| number >> (2 * level);
        let share_of_occupied =
            |part: u32| if part == 0 { 0 } else { part * Self::FULL_SHARE / occupied };
        let density = occupied * over_area(Self::WHOLE);
        Self(
            density
                | share_of_occupied(newborn) << Self::NEWBORN_SHIFT
                | share_of_occupied(young) << Self::YOUNG_SHIFT
                | over_area(faded * Self::FULL_SHARE) << Self::FADED_SHIFT,
        )
    }

    pub fn state(self) -> u8 {
        (self.0 >> 8) as u8
    }

    pub fn countdown(self) -> u8 {
        self.0 as u8
    }

    /// The share of a block that is occupied. It is above 0 if any cell is.
    pub fn density(self) -> f32 {
        (self.0 & 0x3fff) as f32 / Self::WHOLE as f32
    }

    /// The shares of those cells that are live and of age 1 or 2, and of age 3 to 10. Then the
    /// share of the whole block that has faded.
    #[inline]
    pub fn shares(self) -> [f32; 3] {
        [Self::NEWBORN_SHIFT, Self::YOUNG_SHIFT, Self::FADED_SHIFT]
            .map(|shift| (self.0 >> shift & Self::FULL_SHARE) as f32 / Self::FULL_SHARE as f32)
    }
}

/// A block's cells, counted as sample.wgsl counts them.
#[derive(Clone, Copy, Default)]
pub(super) struct BlockCounts {
    occupied: f64,
    newborn: f64,
    young: f64,
    faded: f64,
}

impl BlockCounts {
    /// Adds a `population` whose ages are not known. If it lies where something is changing,
    /// typical shares of it are taken to be newborn and young.
    pub fn add_unseen(&mut self, population: f64, is_changing: bool) {
        // About these shares of the cells in a busy place are newborn and young.
        const YOUNG_WHEN_CHANGING: f64 = 0.2;
        const NEWBORN_WHEN_CHANGING: f64 = 0.6;
        self.occupied += population;
        self.newborn += if is_changing { population * NEWBORN_WHEN_CHANGING } else { 0.0 };
        self.young += if is_changing { population * YOUNG_WHEN_CHANGING } else { 0.0 };
    }

    pub fn add_cell(&mut self, state: u8, countdown: u8) {
        let is_fresh = countdown >= FRESH - 1;
        // An age is 26 minus the countdown, so a countdown of 16 or more is an age of up to 10.
        self.young += f64::from(state == 1 && !is_fresh && countdown >= 16);
        self.occupied += f64::from(state > 0);
        self.newborn += f64::from(state == 1 && is_fresh);
        self.faded += f64::from(state > 1 || state == 0 && is_fresh);
    }
}

/// A raster's samples in reading order, wherever they were made.
pub enum Samples {
    Cpu(Vec<Sample>),
    Gpu(Box<dyn DeviceSamples>),
}

/// How much work the ages of a zoomed-out tree are worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Frame,
    Picture,
}

/// What the samples stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colouring {
    Ages,
    /// In the middle of a jump ages are not known, and every cell samples as settled.
    Ageless,
    /// At any level, a sample's state is how active it has been, and its countdown whether it is
    /// occupied.
    Heat,
}

/// A view of a world at one moment, ready to be drawn.
pub struct Sampled {
    pub samples: Samples,
    pub raster: Raster,
    pub spec: RuleSpec,
    /// The world's revision at that moment.
    pub revision: u64,
    pub colouring: Colouring,
}

/// What an engine knows of a tile without reading it.
#[derive(Clone, Copy, Debug)]
pub struct TileTotal {
    pub pos: TilePos,
    pub population: u32,
    pub changing: bool,
}

impl Samples {
    /// Blocks of whole tiles need only the tiles' populations.
    pub(super) fn of_tile_totals(raster: Raster, tile_totals: &[TileTotal]) -> Self {
        let mut totals: FxHashMap<usize, BlockCounts> = FxHashMap::default();
        for tile in tile_totals.iter().filter(|tile| tile.population > 0) {
            let Some(index) = raster.index(tile.pos.origin()) else { continue };
            totals.entry(index).or_default().add_unseen(tile.population.into(), tile.changing);
        }
        let mut samples = vec![Sample::default(); raster.count()];
        for (index, block) in totals {
            samples[index] = Sample::of_block(raster.level, block);
        }
        Self::Cpu(samples)
    }

    pub async fn into_vec(self, raster: Raster) -> Result<Vec<Sample>> {
        match self {
            Self::Cpu(samples) => Ok(samples),
            Self::Gpu(samples) => samples.read(raster.count()).await,
        }
    }
}
