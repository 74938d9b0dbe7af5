//! The textures that hold every tile's cells and ages, and copies in and out of them.

use wgpu::{BufferUsages, Extent3d, Texture, TextureFormat, TextureView};

use super::device::Gpu;
use super::layouts::Slot;
use crate::engine::{AGE_PLANES, AgedTile};
use crate::error::{Error, Result};
use crate::life::{PLANE_BYTES, Plane, TILE, Tile};

/// Pages in a row of a texture. One short of what fits in 8192 texels: a stride that is not a power
/// of two keeps a page's rows and layers from evicting each other from the cache.
pub const ATLAS_COLUMNS: u32 = 511;

const PAGE: Extent3d = Extent3d { width: 16, height: 8, depth_or_array_layers: 1 };
/// Each of the two age textures holds two words of every plane.
const AGE_LAYERS: u32 = 2 * AGE_PLANES as u32;
/// Copies through a buffer need rows of 256 bytes. A page of cells has them; one of ages is padded.
const ROW_BYTES: u32 = 256;
const ROWS: usize = TILE as usize;

/// A texture of pages.
pub struct Sheet {
    texture: Texture,
    pub view: TextureView,
}

impl Sheet {
    pub fn cells(gpu: &Gpu, pages: u32) -> Result<Self> {
        Self::new(gpu, pages, TextureFormat::Rgba32Uint, 1)
    }

    pub fn ages(gpu: &Gpu, pages: u32) -> Result<Self> {
        Self::new(gpu, pages, TextureFormat::R32Uint, AGE_LAYERS)
    }

    fn new(gpu: &Gpu, pages: u32, format: TextureFormat, layers: u32) -> Result<Self> {
        let most_rows = gpu.device.limits().max_texture_dimension_2d / PAGE.height;
        if pages.div_ceil(ATLAS_COLUMNS) > most_rows {
            let most = most_rows * ATLAS_COLUMNS;
            return Err(Error::Unavailable(format!(
                "the world outgrew the {most} tiles that {} can hold",
                gpu.name()
            )));
        }
        let size = Extent3d {
            width: pages.min(ATLAS_COLUMNS) * PAGE.width,
            height: pages.div_ceil(ATLAS_COLUMNS) * PAGE.height,
            depth_or_array_layers: layers,
        };
        use wgpu::TextureUsages as Usage;
        let usage = Usage::TEXTURE_BINDING | Usage::STORAGE_BINDING | Usage::COPY_SRC | Usage::COPY_DST;
        gpu.allocate(|| {
            let texture = gpu.texture(size, format, usage);
            Self { view: texture.create_view(&Default::default()), texture }
        })
    }

    fn grow(&mut self, gpu: &Gpu, pages: u32) -> Result<()> {
        let larger = Self::new(gpu, pages, self.texture.format(), self.texture.depth_or_array_layers())?;
        let (old, new) = (self.texture.size(), larger.texture.size());
        // After a failed attempt at more, this sheet may be large enough already.
        if new.width > old.width || new.height > old.height {
            let mut encoder = gpu.encoder();
            encoder.copy_texture_to_texture(
                self.texture.as_image_copy(),
                larger.texture.as_image_copy(),
                old,
            );
            gpu.submit(encoder)?;
            *self = larger;
        }
        gpu.wait()
    }

    fn page(&self, page: u32) -> (wgpu::TexelCopyTextureInfo<'_>, Extent3d) {
        let origin = wgpu::Origin3d {
            x: page % ATLAS_COLUMNS * PAGE.width,
            y: page / ATLAS_COLUMNS * PAGE.height,
            z: 0,
        };
        let size = Extent3d { depth_or_array_layers: self.texture.depth_or_array_layers(), ..PAGE };
        (wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() }, size)
    }
}

pub struct Atlas {
    /// The two textures that passes read and write in turn.
    pub cells: [Sheet; 2],
    /// The west and east halves of each row's countdowns.
    pub ages: Option<[Sheet; 2]>,
    planes: u32,
    pub capacity: u32,
}

impl Atlas {
    pub fn new(gpu: &Gpu, planes: usize, aged: bool) -> Result<Self> {
        let planes = planes as u32;
        let cells = [Sheet::cells(gpu, planes)?, Sheet::cells(gpu, planes)?];
        let ages = if aged { Some([Sheet::ages(gpu, 1)?, Sheet::ages(gpu, 1)?]) } else { None };
        Ok(Self { cells, ages, planes, capacity: 1 })
    }

    /// Texture bytes for one tile.
    pub fn slot_bytes(&self) -> u64 {
        PLANE_BYTES * (2 * u64::from(self.planes) + if self.ages.is_some() { AGE_PLANES as u64 } else { 0 })
    }

    /// Grows one texture at a time, so that the old and new atlas never both exist in full.
    pub fn grow(&mut self, gpu: &Gpu, capacity: u32) -> Result<()> {
        self.ages.iter_mut().flatten().try_for_each(|sheet| sheet.grow(gpu, capacity))?;
        self.cells.iter_mut().try_for_each(|sheet| sheet.grow(gpu, capacity.saturating_mul(self.planes)))?;
        self.capacity = capacity;
        Ok(())
    }

    /// Bytes that one tile takes in a transfer buffer.
    fn stride(&self, with_ages: bool) -> usize {
        (self.planes + if with_ages { 2 * AGE_LAYERS } else { 0 }) as usize * PLANE_BYTES as usize
    }

    /// Calls `copy` for each part of each slot, with its place in `buffer`.
    fn parts<'a>(
        &'a self,
        (side, with_ages): (usize, bool),
        slots: impl Iterator<Item = Slot>,
        buffer: &'a wgpu::Buffer,
        mut copy: impl FnMut(wgpu::TexelCopyBufferInfo<'a>, wgpu::TexelCopyTextureInfo<'a>, Extent3d),
    ) {
        let mut offset = 0;
        for slot in slots {
            let cells = (0..self.planes).map(|plane| self.cells[side].page(slot.0 * self.planes + plane));
            let ages = self.ages.iter().flatten().filter(|_| with_ages).map(|sheet| sheet.page(slot.0));
            for (page, size) in cells.chain(ages) {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset,
                    bytes_per_row: Some(ROW_BYTES),
                    rows_per_image: Some(PAGE.height),
                };
                copy(wgpu::TexelCopyBufferInfo { buffer, layout }, page, size);
                offset += PLANE_BYTES * u64::from(size.depth_or_array_layers);
            }
        }
    }

    pub fn write(&self, gpu: &Gpu, side: usize, tiles: &[(Slot, &AgedTile)]) -> Result<()> {
        let with_ages = self.ages.is_some();
        let stride = self.stride(with_ages);
        let mut bytes = vec![0; stride * tiles.len()];
        for (part, (_, tile)) in bytes.chunks_mut(stride).zip(tiles) {
            let (cells, ages) = part.split_at_mut(self.stride(false));
            for (plane, page) in cells.chunks_mut(PLANE_BYTES as usize).enumerate() {
                page.copy_from_slice(bytemuck::bytes_of(tile.cells.plane(plane)));
            }
            for plane in (0..tile.countdown.planes().len()).filter(|_| with_ages) {
                for (index, word) in bytemuck::bytes_of(tile.countdown.plane(plane)).chunks(4).enumerate() {
                    ages[age_offset(plane, index)..][..4].copy_from_slice(word);
                }
            }
        }
        let buffer = gpu.allocate(|| gpu.buffer_of(&bytes, BufferUsages::empty()))?;
        let mut encoder = gpu.encoder();
        self.parts((side, with_ages), tiles.iter().map(|tile| tile.0), &buffer, |place, page, size| {
            encoder.copy_buffer_to_texture(place, page, size);
        });
        gpu.submit(encoder)?;
        // Waiting releases the staging memory before the next batch takes more.
        gpu.wait()
    }

    pub fn read(&self, gpu: &Gpu, side: usize, slots: &[Slot], with_ages: bool) -> Result<Vec<AgedTile>> {
        let with_ages = with_ages && self.ages.is_some();
        let stride = self.stride(with_ages);
        let size = (stride * slots.len()) as u64;
        let buffer = gpu.allocate(|| gpu.buffer("download", size, BufferUsages::MAP_READ))?;
        let mut encoder = gpu.encoder();
        self.parts((side, with_ages), slots.iter().copied(), &buffer, |place, page, size| {
            encoder.copy_texture_to_buffer(page, place, size);
        });
        let unpack = |part: &[u8]| {
            let (cells, ages) = part.split_at(self.stride(false));
            let cells =
                cells.chunks(PLANE_BYTES as usize).map(bytemuck::pod_read_unaligned::<Plane>).collect();
            let mut countdown = vec![[0; ROWS]; if with_ages { AGE_PLANES } else { 0 }];
            for (plane, bits) in countdown.iter_mut().enumerate() {
                for (index, word) in bytemuck::bytes_of_mut(bits).chunks_mut(4).enumerate() {
                    word.copy_from_slice(&ages[age_offset(plane, index)..][..4]);
                }
            }
            AgedTile { cells: Tile::from_planes(cells), countdown: Tile::from_planes(countdown) }
        };
        gpu.read(encoder, &buffer, size, |bytes| bytes.chunks(stride).map(unpack).collect())
    }
}

/// Where word `index` of a countdown plane lies among a tile's age pages in a transfer buffer.
fn age_offset(plane: usize, index: usize) -> usize {
    let (row, word) = (index / 4, index % 4);
    let layer = word / 2 * AGE_LAYERS as usize + plane * 2 + word % 2;
    layer * PLANE_BYTES as usize + row / 16 * ROW_BYTES as usize + row % 16 * 4
}
