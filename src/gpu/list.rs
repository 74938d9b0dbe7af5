//! Lists that are kept in textures; see lists.wgsl.

use emberlife_base::error::{Error, Result};
use wgpu::{BindingResource, Extent3d, TextureFormat, TextureUsages as Usage, TextureView};

use crate::device::{Gpu, Owned};

pub const LIST_COLUMNS: u32 = 8192;

pub struct List {
    texture: Owned<wgpu::Texture>,
    view: TextureView,
}

impl List {
    /// A texture with room for `len` items, in rows of [`LIST_COLUMNS`]. A texture cannot be empty,
    /// so it has at least one texel.
    fn new(gpu: &Gpu, len: u64, format: TextureFormat) -> Result<Self> {
        let rows = len.div_ceil(LIST_COLUMNS.into()).max(1);
        if rows > gpu.device.limits().max_texture_dimension_2d.into() {
            return Err(Error::Unavailable(format!(
                "the world outgrew the textures that {} has",
                gpu.name()
            )));
        }
        let width = len.clamp(1, LIST_COLUMNS.into()) as u32;
        let size = Extent3d { width, height: rows as u32, depth_or_array_layers: 1 };
        let usage = Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING | Usage::COPY_DST;
        gpu.allocate(|| {
            let texture = gpu.texture(size, format, usage);
            Self { view: texture.create_view(&Default::default()), texture }
        })
    }

    /// So many words of 0, which a shader may write.
    pub fn blank(gpu: &Gpu, words: u64) -> Result<Self> {
        Self::new(gpu, words, TextureFormat::R32Uint)
    }

    /// Each item is one word or four. The last row is filled up with zeros.
    pub fn of<T: bytemuck::Pod>(gpu: &Gpu, items: &[T]) -> Result<Self> {
        const { assert!(matches!(size_of::<T>(), 4 | 16)) };
        let format =
            if size_of::<T>() == 4 { TextureFormat::R32Uint } else { TextureFormat::Rgba32Uint };
        let list = Self::new(gpu, items.len() as u64, format)?;
        let texture = &list.texture;
        let mut items = items.to_vec();
        items.resize((texture.width() * texture.height()) as usize, T::zeroed());
        let bytes_per_row = Some(texture.width() * size_of::<T>() as u32);
        gpu.allocate(|| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            gpu.queue.write_texture(
                texture.as_image_copy(),
                bytemuck::cast_slice(&items),
                layout,
                texture.size(),
            );
        })?;
        Ok(list)
    }

    pub fn binding(&self) -> BindingResource<'_> {
        BindingResource::TextureView(&self.view)
    }
}
