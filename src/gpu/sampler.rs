//! Runs sample.wgsl over the tiles in view.
//!
//! A *raster* divides the view into square *blocks* of cells, and each block gives one *sample*.
//! Its *level* is the base-2 logarithm of a block's side.

use std::any::Any;
use std::sync::Arc;

use emberlife_base::error::Result;
use emberlife_engine::accelerator::DeviceSamples;
use emberlife_engine::ages::Ages;
use emberlife_engine::interface::Pending;
use emberlife_engine::samples::{Raster, Sample, Samples};
use wgpu::{BindingResource, BufferUsages};

use super::atlas::Atlas;
use super::layouts::Placed;
use super::pipelines::Pipelines;
use super::shader::Shader;
use super::textures::PageTexture;
use crate::device::{Gpu, Owned};

/// Tiles in one submission, which keeps it far below any watchdog's limit.
const TILES_AT_ONCE: usize = 16_384;

/// What sample.wgsl has written.
pub struct SampleBuffer {
    gpu: Gpu,
    buffer: Arc<Owned<wgpu::Buffer>>,
}

impl SampleBuffer {
    pub fn of(samples: &dyn DeviceSamples) -> &wgpu::Buffer {
        let own: Option<&Self> = (samples as &dyn Any).downcast_ref();
        &own.expect("only this engine leaves samples on a device").buffer
    }

    async fn read_back(&self, count: usize) -> Result<Vec<Sample>> {
        let gpu = &self.gpu;
        let size = (count * size_of::<Sample>()) as u64;
        let readable = gpu.allocate(|| gpu.buffer("samples", size, BufferUsages::MAP_READ))?;
        let mut commands = gpu.commands();
        commands.encoder.copy_buffer_to_buffer(&self.buffer, 0, &readable, 0, size);
        let unpack = |bytes: &[u8]| bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect();
        gpu.read(commands, &readable, size, unpack).await
    }
}

impl DeviceSamples for SampleBuffer {
    fn read(&self, count: usize) -> Pending<'_, Vec<Sample>> {
        Box::pin(self.read_back(count))
    }
}

/// Samples the tiles in view into a buffer on the GPU. It submits the work, and does not wait for
/// it.
pub async fn sample_tiles(atlas: &Atlas, raster: Raster, ages: Ages) -> Result<Samples> {
    let gpu = atlas.gpu();
    let seen = raster.cells();
    let placed: Vec<_> = atlas
        .map()
        .tiles()
        // Empty tiles are sampled too, since they may still show cells that have lately died.
        .filter(|(_, pos, _)| pos.rect().intersection(seen).is_some())
        .map(|(slot, pos, _)| {
            let (column, row) = raster.place(pos.origin());
            Placed { at: [column as i32, row as i32], slot, padding: 0 }
        })
        .collect();
    let size = (raster.count() * size_of::<u32>()) as u64;

    let unused;
    // The ages are in two textures, for the west and the east half of each tile.
    let [west, east] = match &atlas.textures().ages {
        Some(ages) => ages.each_ref(),
        None => {
            // The bind group needs age textures even if the shader does not read them.
            unused = PageTexture::ages(gpu, 1)?;
            [&unused; 2]
        }
    };
    let pipeline = Pipelines::compiled(
        gpu,
        Shader::Sample { planes: atlas.textures().planes as usize, aged: ages.is_on() },
    )
    .await?;
    let samples = gpu.recycled(size)?;
    // The buffer may have been used before, and the shader writes only where there are tiles.
    let mut clearing = gpu.commands();
    clearing.encoder.clear_buffer(&samples, 0, Some(size));
    gpu.submit(clearing)?;
    for tiles in placed.chunks(TILES_AT_ONCE) {
        // This is `Raster` in sample.wgsl, with a word of padding.
        let header = [raster.blocks.width() as u32, raster.blocks.height() as u32, raster.level, 0];
        let header = gpu.buffer_of(bytemuck::cast_slice(&header), BufferUsages::STORAGE);
        let tile_list = gpu.buffer_of(bytemuck::cast_slice(tiles), BufferUsages::STORAGE);
        let buffers = [&header, &tile_list, &*samples].map(|it| it.as_entire_binding());
        let textures = [atlas.textures().cells.front(), west, east]
            .map(|texture| BindingResource::TextureView(&texture.view));
        let bound = gpu.bind(&Pipelines::of(gpu).layouts.sample, &[buffers, textures].concat());
        let mut commands = gpu.commands();
        gpu.compute(&mut commands, |recorder| {
            recorder.set_pipeline(&pipeline);
            recorder.set_bind_group(0, &bound, &[]);
            recorder.dispatch_workgroups(tiles.len() as u32, 1, 1);
        });
        gpu.submit(commands)?;
    }
    Ok(Samples::Gpu(Box::new(SampleBuffer { gpu: gpu.clone(), buffer: samples })))
}
