//! Draws with the window's shader into a texture.

use emberlife_base::error::Result;
use emberlife_engine::Universe;

use super::camera::Size;
use super::painter::Painter;
use super::scene::Scene;
use crate::device::{Commands, Gpu, Owned};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Offscreen {
    gpu: Gpu,
    painter: Painter,
    target: Option<Owned<wgpu::Texture>>,
}

impl Offscreen {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), painter: Painter::new(gpu, FORMAT), target: None }
    }

    /// Records the drawing of the scene. Returns the commands, which are still to be submitted, and
    /// the texture that they draw into, which is reused while the size stays the same.
    pub async fn draw(
        &mut self,
        universe: &Universe,
        scene: &Scene<'_>,
    ) -> Result<(Commands, wgpu::Texture)> {
        let Size { width, height } = scene.camera.size;
        let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let target = match self.target.take().filter(|target| target.size() == extent) {
            Some(target) => target,
            None => self.gpu.allocate(|| self.gpu.texture(extent, FORMAT, usage))?,
        };
        self.painter.refresh(universe, scene.camera).await?;
        let mut commands = self.gpu.commands();
        self.painter.prepare(&mut commands.encoder, scene);
        self.painter.draw(&mut Painter::begin(&mut commands.encoder, &target));
        let texture = wgpu::Texture::clone(&target);
        self.target = Some(target);
        Ok((commands, texture))
    }

    pub fn is_on(&self, gpu: &Gpu) -> bool {
        self.gpu.device == gpu.device
    }

    /// Draws the scene, and reads it back as rows of RGB bytes.
    pub async fn pixels(&mut self, universe: &Universe, scene: &Scene<'_>) -> Result<Vec<u8>> {
        let (mut commands, target) = self.draw(universe, scene).await?;
        let Size { width, height } = scene.camera.size;
        let gpu = &self.gpu;
        // wgpu copies each row of RGBA pixels with padding, to `stride` bytes. The padding and the
        // alpha are dropped as the buffer is read.
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size = u64::from(stride * height);
        let buffer = &gpu.allocate(|| gpu.buffer("picture", size, wgpu::BufferUsages::MAP_READ))?;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        commands.encoder.copy_texture_to_buffer(
            target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            target.size(),
        );
        let without_alpha = |bytes: &[u8]| {
            let mut pixels = Vec::with_capacity(3 * (width * height) as usize);
            for row in bytes.chunks(stride as usize) {
                for rgba in row.chunks(4).take(width as usize) {
                    pixels.extend_from_slice(&rgba[..3]);
                }
            }
            pixels
        };
        gpu.read(commands, buffer, size, without_alpha).await
    }
}
