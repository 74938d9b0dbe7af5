//! The texture that says how crowded each part of a zoomed-out view is. It is drawn from the
//! samples.

use emberlife_engine::Raster;
use wgpu::{BindingResource, BindingType, TextureUsages};

use super::camera::Camera;
use crate::device::{Gpu, Owned, group_layout};

pub struct Crowd {
    pub texture: Owned<wgpu::Texture>,
    pub bound: wgpu::BindGroup,
}

impl Crowd {
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R16Float;

    pub fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        group_layout(
            device,
            wgpu::ShaderStages::FRAGMENT,
            &[texture, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)],
        )
    }

    /// Squares are aligned to the world, so that the pieces of a picture agree.
    pub fn corner(raster: Raster) -> [i64; 2] {
        [raster.blocks.min.x, raster.blocks.min.y].map(|block| block.rem_euclid(Camera::CROWD))
    }

    pub fn size(raster: Raster) -> wgpu::Extent3d {
        let squares = |blocks: i64| (blocks / Camera::CROWD + 2) as u32;
        wgpu::Extent3d {
            width: squares(raster.blocks.width()),
            height: squares(raster.blocks.height()),
            depth_or_array_layers: 1,
        }
    }

    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, size: wgpu::Extent3d) -> Self {
        let texture = gpu.texture(
            size,
            Self::FORMAT,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        );
        let linear = wgpu::FilterMode::Linear;
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        });
        let view = texture.create_view(&Default::default());
        Self {
            bound: gpu.bind(
                layout,
                &[BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)],
            ),
            texture,
        }
    }
}
