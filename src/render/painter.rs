//! Draws samples into a render pass with draw.wgsl.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::{BindingType, BufferBindingType, BufferUsages};

use super::camera::{Camera, Pixel};
use super::palette::{Colour, Palette};
use crate::device::{Gpu, group_layout};
use crate::engine::{Detail, Raster, Sampled, Samples, Universe};
use crate::life::{Rect, Rule, RuleSpec};
use crate::messages::error::Result;

pub const WGSL: &str = include_str!("../../shaders/draw.wgsl");

/// From this zoom on, a cell's edges snap to pixels and grid lines start to fade in.
const LARGE_CELLS: f64 = 5.0;

/// The palette texture: a column for each countdown and a row for each state.
const COLOURS: wgpu::Extent3d = wgpu::Extent3d { width: 32, height: 256, depth_or_array_layers: 1 };

/// What to draw, apart from the cells.
pub struct Scene<'a> {
    pub camera: Camera,
    /// Where the camera's view starts in the target.
    pub corner: Pixel,
    pub palette: &'a Palette,
    pub grid_lines: bool,
    /// Whether a bounded grid shows its edge.
    pub walls: bool,
}

/// See `Scene` in draw.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    origin: [f32; 2],
    step: f32,
    lines: f32,
    size: [u32; 2],
    decade: [u32; 2],
    walls: [f32; 4],
    background: [f32; 4],
    line_colour: [f32; 4],
    outside: [f32; 4],
    tints: [[f32; 4]; 3],
}

pub struct Painter {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    /// For small cells, large cells and blocks.
    pipelines: [wgpu::RenderPipeline; 3],
    chosen: usize,
    uniforms: wgpu::Buffer,
    colours: wgpu::Texture,
    /// What `colours` holds.
    coloured_for: Option<(Palette, Rule)>,
    /// The samples in use, with the world's revision, the raster and the rule that they came from.
    sampled: Option<(u64, Raster, RuleSpec, wgpu::BindGroup)>,
    /// Holds their buffer, which would otherwise be used again.
    samples: Option<Arc<wgpu::Buffer>>,
}

impl Painter {
    /// `format` must not be an sRGB format: palette colours are written as they are.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let types = [
            buffer(BufferBindingType::Uniform),
            buffer(BufferBindingType::Storage { read_only: true }),
            BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: false },
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            },
        ];
        let layout = group_layout(device, wgpu::ShaderStages::FRAGMENT, &types);
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(WGSL.into()),
        });
        let pipelines = ["small_cells", "large_cells", "blocks"].map(|entry| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(entry),
                layout: Some(&pipeline_layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    targets: &[Some(format.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        });
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        Self {
            gpu: gpu.clone(),
            layout,
            pipelines,
            chosen: 0,
            uniforms: gpu.buffer("scene", size_of::<Uniforms>() as u64, BufferUsages::UNIFORM),
            colours: gpu.texture(COLOURS, wgpu::TextureFormat::Rgba8Unorm, usage),
            coloured_for: None,
            sampled: None,
            samples: None,
        }
    }

    /// Whether the samples in use are those of this revision of the world, and this part of it.
    pub fn shows(&self, revision: u64, raster: Raster) -> bool {
        self.sampled.as_ref().is_some_and(|sampled| (sampled.0, sampled.1) == (revision, raster))
    }

    /// Takes the samples to draw from now on.
    pub fn show(&mut self, &Sampled { ref samples, raster, spec, revision }: &Sampled) -> Result<()> {
        let samples = match samples {
            Samples::Gpu(_, buffer) => buffer.clone(),
            Samples::Cpu(samples) => {
                let buffer = self.gpu.recycled(size_of_val(&samples[..]) as u64)?;
                self.gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(samples));
                buffer
            }
        };
        self.sampled = Some((revision, raster, spec, self.bind(&samples)?));
        self.samples = Some(samples);
        Ok(())
    }

    /// Samples the world again if it or the part in view has changed.
    pub async fn refresh(&mut self, universe: &Universe, camera: Camera) -> Result<()> {
        let raster = camera.raster(universe.spec().grid.rect());
        if self.shows(universe.revision(), raster) {
            Ok(())
        } else {
            self.show(&universe.sample_in(raster, Detail::Picture).await?)
        }
    }

    /// Readies a frame. The camera may have moved since the samples were taken.
    pub fn prepare(&mut self, scene: &Scene) {
        let Some(&(_, raster, spec, _)) = self.sampled.as_ref() else { return };
        let camera = scene.camera;
        self.load_palette(scene.palette, spec.rule);
        self.chosen = if raster.level > 0 { 2 } else { usize::from(camera.at.zoom >= LARGE_CELLS) };
        let uniforms = Uniforms::new(scene, raster, if scene.walls { spec.grid.rect() } else { Rect::PLANE });
        self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some((.., bound)) = &self.sampled {
            pass.set_pipeline(&self.pipelines[self.chosen]);
            pass.set_bind_group(0, bound, &[]);
            pass.draw(0..3, 0..1);
        }
    }

    /// Begins a pass that clears `target`.
    pub fn begin<'a>(encoder: &'a mut wgpu::CommandEncoder, target: &wgpu::Texture) -> wgpu::RenderPass<'a> {
        let view = &target.create_view(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        })
    }

    fn bind(&self, samples: &wgpu::Buffer) -> Result<wgpu::BindGroup> {
        let gpu = &self.gpu;
        let colours = self.colours.create_view(&Default::default());
        gpu.allocate(|| {
            let colours = wgpu::BindingResource::TextureView(&colours);
            gpu.bind(&self.layout, &[self.uniforms.as_entire_binding(), samples.as_entire_binding(), colours])
        })
    }

    fn load_palette(&mut self, palette: &Palette, rule: Rule) {
        if self.coloured_for.as_ref().is_some_and(|(old, old_rule)| old == palette && *old_rule == rule) {
            return;
        }
        let cells =
            (0..=u8::MAX).flat_map(|state| (0..COLOURS.width as u8).map(move |countdown| (state, countdown)));
        let colours = cells.map(|(state, countdown)| palette.of_cell(state, countdown, rule));
        let bytes: Vec<u8> = colours.flat_map(|Colour([r, g, b])| [r, g, b, u8::MAX]).collect();
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * COLOURS.width), ..Default::default() };
        self.gpu.queue.write_texture(self.colours.as_image_copy(), &bytes, layout, COLOURS);
        self.coloured_for = Some((palette.clone(), rule));
    }
}

impl Uniforms {
    fn new(scene: &Scene, raster: Raster, walls: Rect) -> Self {
        let Scene { camera, corner, palette, .. } = scene;
        let in_target = |cell| {
            let pixel = camera.pixel_of(cell);
            [pixel.x + corner.x, pixel.y + corner.y]
        };
        let step = 1.0 / (camera.at.zoom * f64::from(raster.level).exp2());
        let first = raster.cells().min;
        let ([left, top], [right, bottom]) = (in_target(walls.min), in_target(walls.max.offset(1, 1)));
        let colour = |Colour([r, g, b])| [r, g, b, u8::MAX].map(|channel| f32::from(channel) / 255.0);
        Self {
            origin: in_target(first).map(|pixels| (-pixels * step).clamp(-1e6, 1e6) as f32),
            step: step as f32,
            lines: if scene.grid_lines {
                (camera.at.zoom / LARGE_CELLS - 1.0).clamp(0.0, 1.0) as f32
            } else {
                0.0
            },
            size: [raster.blocks.width() as u32, raster.blocks.height() as u32],
            decade: [first.x, first.y].map(|coordinate| coordinate.rem_euclid(10) as u32),
            walls: [left, top, right, bottom].map(|pixels| pixels.clamp(-1e6, 1e6) as f32),
            background: colour(palette.background),
            line_colour: colour(palette.lines()),
            outside: colour(palette.outside()),
            tints: palette.tints().map(colour),
        }
    }
}
