//! Runs sample.wgsl over the tiles in view.

use wgpu::{BindingResource, BufferUsages};

use super::atlas::Atlas;
use super::layouts::Placed;
use super::pipelines::Pipelines;
use super::shader::Shader;
use super::textures::PageTexture;
use crate::engine::ages::Ages;
use crate::engine::samples::{Raster, Samples};
use crate::error::Result;

/// Tiles in one submission, which keeps it far below any watchdog's limit.
const TILES_AT_ONCE: usize = 16_384;

pub async fn sample_tiles(atlas: &Atlas, raster: Raster, ages: Ages) -> Result<Samples> {
    let gpu = atlas.gpu();
    let seen = raster.cells();
    let placed: Vec<_> = atlas
        .map()
        .tiles()
        .filter(|(_, pos, status)| {
            let may_have_cells = status.population > 0 || atlas.lag() > 0;
            // An empty tile may still have ghosts, which only the closer levels show.
            (may_have_cells || raster.level < Raster::GHOST_LEVELS)
                && pos.rect().intersection(seen).is_some()
        })
        .map(|(slot, pos, _)| {
            let (column, row) = raster.place(pos.origin());
            Placed { at: [column as i32, row as i32], slot, padding: 0 }
        })
        .collect();
    let size = (raster.len() * size_of::<u32>()) as u64;

    let unused;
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
    let mut clearing = gpu.commands();
    clearing.encoder.clear_buffer(&samples, 0, Some(size));
    gpu.submit(clearing)?;
    for tiles in placed.chunks(TILES_AT_ONCE) {
        let header = [raster.blocks.width() as u32, raster.blocks.height() as u32, raster.level, 0];
        let header = gpu.buffer_of(bytemuck::cast_slice(&header), BufferUsages::STORAGE);
        let tile_list = gpu.buffer_of(bytemuck::cast_slice(tiles), BufferUsages::STORAGE);
        let buffers = [&header, &tile_list, &*samples].map(|it| it.as_entire_binding());
        let sheets = [atlas.textures().cells.front(), west, east]
            .map(|texture| BindingResource::TextureView(&texture.view));
        let bound = gpu.bind(&Pipelines::of(gpu).layouts.sample, &[buffers, sheets].concat());
        let mut commands = gpu.commands();
        gpu.compute(&mut commands, |recorder| {
            recorder.set_pipeline(&pipeline);
            recorder.set_bind_group(0, &bound, &[]);
            recorder.dispatch_workgroups(tiles.len() as u32, 1, 1);
        });
        gpu.submit(commands)?;
    }
    Ok(Samples::Gpu(Box::new(gpu.clone()), samples))
}
