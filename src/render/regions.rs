//! The regions of a zoomed-out view, each of which has an allowance of its own (see `distance.rs`).
//! A texture holds one texel for each, which is drawn from the samples.

use emberlife_engine::Raster;
use wgpu::{BindingResource, BindingType, TextureUsages};

use crate::device::{Gpu, Owned, group_layout};

/// A region is a square of this many cells, as far as the limits below allow. That is wide enough to
/// take in the empty space round a machine's parts, which lets them be bright.
const REGION_CELLS: i64 = 256;
const FEWEST_BLOCKS: i64 = 8;
const MOST_BLOCKS: i64 = 64;

/// How the regions lie over a raster. They are aligned to the world, so that the pieces of a picture
/// agree.
#[derive(Clone, Copy)]
pub struct Regions {
    /// The blocks along a region's side.
    pub side: i64,
    /// Where the first sample lies in the first region.
    pub corner: [i64; 2],
    /// How many there are across and down.
    pub count: [u32; 2],
}

impl Regions {
    /// The blocks along a region's side, at a level of zoom.
    pub fn side_at(level: u32) -> i64 {
        (REGION_CELLS >> level).clamp(FEWEST_BLOCKS, MOST_BLOCKS)
    }

    pub fn of(raster: Raster) -> Self {
        let side = Self::side_at(raster.level);
        let blocks = raster.blocks;
        let corner = [blocks.min.x, blocks.min.y].map(|block| block.rem_euclid(side));
        let ends = [corner[0] + blocks.width(), corner[1] + blocks.height()];
        Self { side, corner, count: ends.map(|end| (end as u32).div_ceil(side as u32)) }
    }
}

pub struct RegionTexture {
    pub texture: Owned<wgpu::Texture>,
    pub bound: wgpu::BindGroup,
}

impl RegionTexture {
    /// It holds the bits of four `f32`s, since WebGL2 may not be able to draw to floats.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

    pub fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        group_layout(device, wgpu::ShaderStages::FRAGMENT, &[texture])
    }

    pub fn size(raster: Raster) -> wgpu::Extent3d {
        let [width, height] = Regions::of(raster).count;
        wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
    }

    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, size: wgpu::Extent3d) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let texture = gpu.texture(size, Self::FORMAT, usage);
        let view = texture.create_view(&Default::default());
        Self { bound: gpu.bind(layout, &[BindingResource::TextureView(&view)]), texture }
    }
}
