//! The textures that hold every tile's cells and ages.

use emberlife_base::error::{Error, Result};
use emberlife_engine::ages::{AGE_PLANES, Ages};
use emberlife_life::PLANE_BYTES;
use wgpu::{Extent3d, Texture, TextureFormat, TextureView};

use super::ping_pong::PingPong;
use crate::device::{Gpu, Owned};

/// Pages in a row of a texture. One short of what fits in 8192 texels: a stride that is not a power
/// of two keeps a page's rows and layers from evicting each other from the cache.
pub const ATLAS_COLUMNS: u32 = 511;

pub const PAGE: Extent3d = Extent3d { width: 16, height: 8, depth_or_array_layers: 1 };
/// Each of the two age textures holds two words of every plane.
const AGE_LAYERS: u32 = 2 * AGE_PLANES as u32;

/// A texture that is divided into pages. A page holds one bit of each cell of one tile.
pub struct PageTexture {
    pub texture: Owned<Texture>,
    pub view: TextureView,
}

impl PageTexture {
    pub fn cells(gpu: &Gpu, pages: u32) -> Result<Self> {
        Self::new(gpu, pages, TextureFormat::Rgba32Uint, 1)
    }

    pub fn ages(gpu: &Gpu, pages: u32) -> Result<Self> {
        Self::new(gpu, pages, TextureFormat::R32Uint, AGE_LAYERS)
    }

    /// A texture with room for so many `pages`, in rows of `ATLAS_COLUMNS`.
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
        let usage =
            Usage::TEXTURE_BINDING | Usage::STORAGE_BINDING | Usage::COPY_SRC | Usage::COPY_DST;
        gpu.allocate(|| {
            let texture = gpu.texture(size, format, usage);
            Self { view: texture.create_view(&Default::default()), texture }
        })
    }

    /// Makes room for so many `pages`, keeping those that it holds in their places.
    pub async fn grow(&mut self, gpu: &Gpu, pages: u32) -> Result<()> {
        let larger =
            Self::new(gpu, pages, self.texture.format(), self.texture.depth_or_array_layers())?;
        let old = self.texture.size();
        let new = larger.texture.size();
        // After a failed attempt at more, this texture may be large enough already.
        if new.width > old.width || new.height > old.height {
            let mut commands = gpu.commands();
            commands.encoder.copy_texture_to_texture(
                self.texture.as_image_copy(),
                larger.texture.as_image_copy(),
                old,
            );
            gpu.run(commands).await?;
            *self = larger;
        }
        Ok(())
    }
}

pub struct AtlasTextures {
    pub cells: PingPong,
    /// The west and east halves of each row's countdowns.
    pub ages: Option<[PageTexture; 2]>,
    pub planes: u32,
    pub capacity: u32,
}

impl AtlasTextures {
    /// Textures with room for one tile, which takes a page of cells for each of its `planes` and
    /// one page in each age texture.
    pub fn new(gpu: &Gpu, planes: usize, ages: Ages) -> Result<Self> {
        let planes = planes as u32;
        let cells = PingPong::new(gpu, planes)?;
        let ages = if ages.is_on() {
            Some([PageTexture::ages(gpu, 1)?, PageTexture::ages(gpu, 1)?])
        } else {
            None
        };
        Ok(Self { cells, ages, planes, capacity: 1 })
    }

    /// Texture bytes for one tile.
    pub fn slot_bytes(&self) -> u64 {
        PLANE_BYTES
            * (2 * u64::from(self.planes) + if self.ages.is_some() { AGE_PLANES as u64 } else { 0 })
    }

    /// Grows one texture at a time, so that the old and new atlas never both exist in full.
    pub async fn grow(&mut self, gpu: &Gpu, capacity: u32) -> Result<()> {
        for texture in self.ages.iter_mut().flatten() {
            texture.grow(gpu, capacity).await?;
        }
        self.cells.grow(gpu, capacity.saturating_mul(self.planes)).await?;
        self.capacity = capacity;
        Ok(())
    }
}
