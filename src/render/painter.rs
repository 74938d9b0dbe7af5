//! Draws samples into a render pass with draw.wgsl.
//!
//! A *sample* describes one cell, or one block of cells when the view is zoomed out. A *region* is
//! a square of samples that are brightened together (see `distance.rs`). Every draw is one triangle
//! that covers its target.
//!
//! A *raster* is the box of blocks that was sampled. The world's *revision* changes whenever its
//! cells do. A field named `bound` is a bind group.

use emberlife_base::error::Result;
use emberlife_engine::{Colouring, Detail, Raster, Sampled, Universe};
use emberlife_life::{Rule, RuleSpec};
use rustc_hash::FxHashMap;
use wgpu::{BindingType, BufferBindingType, BufferUsages};

use super::camera::Camera;
use super::palette::{Colour, Palette};
use super::regions::RegionTexture;
use super::sample_texture::SampleTexture;
use super::scene::{COUNTDOWNS, FragmentShader, Scene, Uniforms, colour_table};
use crate::device::{Gpu, Owned, group_layout};

pub const WGSL: &str = include_str!("../../shaders/draw.wgsl");

/// The palette texture: a column for each countdown and a row for each state.
const COLOURS: wgpu::Extent3d =
    wgpu::Extent3d { width: COUNTDOWNS as u32, height: 256, depth_or_array_layers: 1 };

/// The samples in use, and where they came from.
struct Shown {
    revision: u64,
    raster: Raster,
    spec: RuleSpec,
    colouring: Colouring,
    bound: wgpu::BindGroup,
    texture: SampleTexture,
    has_regions: bool,
}

pub struct Painter {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    module: wgpu::ShaderModule,
    /// For the scene, and for the texture of regions.
    layouts: [wgpu::BindGroupLayout; 2],
    pipelines: FxHashMap<FragmentShader, wgpu::RenderPipeline>,
    chosen: FragmentShader,
    uniforms: Owned<wgpu::Buffer>,
    colours: Owned<wgpu::Texture>,
    /// What `colours` holds.
    coloured_for: Option<(Palette, Rule, Colouring)>,
    shown: Option<Shown>,
    regions: Option<RegionTexture>,
}

impl Painter {
    /// `format` must not be an sRGB format: palette colours are written as they are.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let types = [
            BindingType::Buffer {
                ty: BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            texture(wgpu::TextureSampleType::Uint),
            texture(wgpu::TextureSampleType::Float { filterable: false }),
        ];
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        Self {
            gpu: gpu.clone(),
            format,
            module: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(WGSL.into()),
            }),
            layouts: [
                group_layout(device, wgpu::ShaderStages::FRAGMENT, &types),
                RegionTexture::layout(device),
            ],
            pipelines: FxHashMap::default(),
            chosen: FragmentShader::SmallCells,
            uniforms: gpu.buffer("scene", size_of::<Uniforms>() as u64, BufferUsages::UNIFORM),
            colours: gpu.texture(COLOURS, wgpu::TextureFormat::Rgba8Unorm, usage),
            coloured_for: None,
            shown: None,
            regions: None,
        }
    }

    /// Makes the pipeline for `entry`, unless it has been made already.
    fn compile(&mut self, entry: FragmentShader) {
        // `groups` is the number of bind groups. The second is the texture of regions.
        let (name, groups, format) = match entry {
            FragmentShader::SmallCells => ("small_cells", 1, self.format),
            FragmentShader::LargeCells => ("large_cells", 1, self.format),
            FragmentShader::Hexagons => ("hexagons", 1, self.format),
            FragmentShader::Blocks => ("blocks", 2, self.format),
            FragmentShader::SharedCells => ("shared_cells", 2, self.format),
            FragmentShader::MeasureRegion => ("measure_region", 1, RegionTexture::FORMAT),
        };
        let device = &self.gpu.device;
        let module = &self.module;
        self.pipelines.entry(entry).or_insert_with(|| {
            let bind_group_layouts = &self.layouts.each_ref().map(Some)[..groups];
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts,
                ..Default::default()
            });
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(name),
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
    }

    /// Uploads the samples to draw from now on, unless they are the ones in use. The old texture is
    /// reused if it has room for them.
    pub fn show(
        &mut self,
        &Sampled { ref samples, raster, ref spec, revision, colouring }: &Sampled,
    ) -> Result<()> {
        if self.shown.as_ref().is_some_and(|shown| {
            (shown.revision, shown.raster, shown.colouring) == (revision, raster, colouring)
        }) {
            return Ok(());
        }
        let (texture, bound) = match self.shown.take_if(|old| old.texture.holds(raster.count())) {
            Some(old) => (old.texture, old.bound),
            None => {
                let texture = SampleTexture::new(&self.gpu, raster.count())?;
                let bound = self.bind(&texture)?;
                (texture, bound)
            }
        };
        self.gpu.guard(|| texture.load(&self.gpu, samples, raster.count()))?;
        self.shown = Some(Shown {
            revision,
            raster,
            spec: spec.clone(),
            colouring,
            bound,
            texture,
            has_regions: false,
        });
        Ok(())
    }

    /// Samples the world again if it or the part in view has changed.
    pub async fn refresh(&mut self, universe: &Universe, camera: Camera) -> Result<()> {
        let raster = camera.raster(universe.spec().grid.rect());
        match &self.shown {
            Some(shown) if (shown.revision, shown.raster) == (universe.revision(), raster) => {
                Ok(())
            }
            _ => self.show(&universe.sample_in(raster, Detail::Picture).await?),
        }
    }

    /// Readies a frame. The camera may have moved since the samples were taken.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, scene: &Scene) {
        let Some(&Shown { raster, ref spec, colouring, .. }) = self.shown.as_ref() else {
            return;
        };
        self.gpu.queue.write_buffer(
            &self.uniforms,
            0,
            bytemuck::bytes_of(&Uniforms::new(scene, raster, spec, colouring)),
        );
        let rule = spec.rule.clone();
        self.load_palette(scene.palette, &rule, colouring);
        self.chosen = FragmentShader::choose(scene.camera, raster, colouring);
        self.compile(self.chosen);
        if self.chosen.reads_regions() {
            self.measure_regions(encoder);
        }
    }

    /// Draws the texture of regions from the samples, unless it is up to date.
    fn measure_regions(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.compile(FragmentShader::MeasureRegion);
        let Some(shown) = self.shown.as_mut().filter(|shown| !shown.has_regions) else { return };
        let size = RegionTexture::size(shown.raster);
        self.regions.take_if(|regions| regions.texture.size() != size);
        let regions = self
            .regions
            .get_or_insert_with(|| RegionTexture::new(&self.gpu, &self.layouts[1], size));
        let mut pass = Self::begin(encoder, &regions.texture);
        pass.set_pipeline(&self.pipelines[&FragmentShader::MeasureRegion]);
        pass.set_bind_group(0, &shown.bound, &[]);
        pass.draw(0..3, 0..1);
        shown.has_regions = true;
    }

    /// Draws the frame that `prepare` has readied. Until there are samples, it draws nothing.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some(shown) = &self.shown {
            pass.set_pipeline(&self.pipelines[&self.chosen]);
            pass.set_bind_group(0, &shown.bound, &[]);
            if let Some(regions) = &self.regions
                && self.chosen.reads_regions()
            {
                pass.set_bind_group(1, &regions.bound, &[]);
            }
            pass.draw(0..3, 0..1);
        }
    }

    /// Begins a pass that clears `target`.
    pub fn begin<'a>(
        encoder: &'a mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
    ) -> wgpu::RenderPass<'a> {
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

    fn bind(&self, samples: &SampleTexture) -> Result<wgpu::BindGroup> {
        self.gpu.allocate(|| {
            let views = [&samples.0, &self.colours].map(|it| it.create_view(&Default::default()));
            let [samples, colours] = views.each_ref().map(wgpu::BindingResource::TextureView);
            self.gpu.bind(&self.layouts[0], &[self.uniforms.as_entire_binding(), samples, colours])
        })
    }

    /// Uploads the table of colours, unless the texture holds it already.
    fn load_palette(&mut self, palette: &Palette, rule: &Rule, colouring: Colouring) {
        if let Some((old_palette, old_rule, old_colouring)) = &self.coloured_for
            && (old_palette, old_rule, *old_colouring) == (palette, rule, colouring)
        {
            return;
        }
        let colours = colour_table(palette, rule, colouring).into_iter();
        let mut bytes = Vec::from_iter(colours.flat_map(|Colour([r, g, b])| [r, g, b, u8::MAX]));
        // The rows of the states that the rule lacks are never read.
        bytes.resize((4 * COLOURS.width * COLOURS.height) as usize, 0);
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(4 * COLOURS.width),
            ..Default::default()
        };
        self.gpu.queue.write_texture(self.colours.as_image_copy(), &bytes, layout, COLOURS);
        // The regions were measured in the old colours.
        if let Some(shown) = &mut self.shown {
            shown.has_regions = false;
        }
        self.coloured_for = Some((palette.clone(), rule.clone(), colouring));
    }
}
