//! The texture that the fragment shader reads its samples from.

use emberlife_base::error::Result;
use emberlife_engine::{Sample, Samples};
use wgpu::{Extent3d, TexelCopyBufferLayout, TextureFormat, TextureUsages};

use crate::device::{Gpu, Owned};
use crate::gpu::SampleBuffer;

/// `SAMPLE_COLUMNS` of draw.wgsl.
const COLUMNS: usize = 4096;

const LAYOUT: TexelCopyBufferLayout = TexelCopyBufferLayout {
    offset: 0,
    bytes_per_row: Some((COLUMNS * size_of::<Sample>()) as u32),
    rows_per_image: None,
};

fn extent(width: usize, height: usize) -> Extent3d {
    Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 }
}

pub struct SampleTexture(pub Owned<wgpu::Texture>);

impl SampleTexture {
    /// One with room for `count` samples, and for a few more so that it outlasts a pan.
    pub fn new(gpu: &Gpu, count: usize) -> Result<Self> {
        let size = extent(COLUMNS, count.div_ceil(COLUMNS).next_multiple_of(64));
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        gpu.allocate(|| Self(gpu.texture(size, TextureFormat::R32Uint, usage)))
    }

    pub fn holds(&self, count: usize) -> bool {
        count <= COLUMNS * self.0.height() as usize
    }

    /// Fills the texture with the first `count` samples, wrapped into rows of `COLUMNS`.
    pub fn load(&self, gpu: &Gpu, samples: &Samples, count: usize) {
        let whole_rows = count / COLUMNS;
        // A copy must be a rectangle, so there are two, each given by its first row and its size:
        // the full rows, and then what is left. 10,000 samples are 4096 x 2 and 1808 x 1.
        let parts = [(0, extent(COLUMNS, whole_rows)), (whole_rows, extent(count % COLUMNS, 1))];
        let mut encoder = gpu.commands().encoder;
        for (row, size) in parts.into_iter().filter(|(_, size)| size.width * size.height > 0) {
            let origin = wgpu::Origin3d { x: 0, y: row as u32, z: 0 };
            let target = wgpu::TexelCopyTextureInfo { origin, ..self.0.as_image_copy() };
            let first = row * COLUMNS;
            match samples {
                Samples::Cpu(samples) => {
                    let bytes = bytemuck::cast_slice(&samples[first..]);
                    gpu.queue.write_texture(target, bytes, LAYOUT, size);
                }
                Samples::Gpu(samples) => {
                    let buffer = SampleBuffer::of(&**samples);
                    let offset = (first * size_of::<Sample>()) as u64;
                    let layout = TexelCopyBufferLayout { offset, ..LAYOUT };
                    let source = wgpu::TexelCopyBufferInfo { buffer, layout };
                    encoder.copy_buffer_to_texture(source, target, size);
                }
            }
        }
        gpu.queue.submit([encoder.finish()]);
    }
}
