//! The compiled shaders that every world on a device shares.
//!
//! The *step* is the shader that advances tiles. It computes its rule with a *circuit* of logic
//! gates if there is one, and otherwise looks it up in a decision *diagram*.

use std::sync::Arc;

use emberlife_base::error::Result;
use emberlife_base::executor::yield_now;
use wgpu::ComputePipeline;

use super::layouts::BindLayouts;
use super::shader::Shader;
use super::shader::circuit_table;
use crate::device::{BackgroundCache, Gpu};

pub struct Pipelines {
    pub layouts: BindLayouts,
    pipelines: BackgroundCache<Shader, Result<ComputePipeline, String>>,
}

impl Pipelines {
    pub fn of(gpu: &Gpu) -> Arc<Self> {
        gpu.shared(|| Self {
            layouts: BindLayouts::new(&gpu.device),
            pipelines: BackgroundCache::default(),
        })
    }

    /// A shader that there is no doing without, or in a viewer `None` while it compiles.
    pub fn get(gpu: &Gpu, shader: Shader) -> Result<Option<ComputePipeline>> {
        Self::attempt(gpu, shader)
            .transpose()
            .map_err(|cause| gpu.condemn(&format!("cannot compile a shader: {cause}")))
    }

    /// The compiled shader or the driver's complaint, or in a viewer `None` while it compiles.
    pub fn attempt(gpu: &Gpu, shader: Shader) -> Option<Result<ComputePipeline, String>> {
        let waiting = gpu.waiting;
        let gpu = gpu.for_background();
        Self::of(&gpu).pipelines.get(shader.clone(), waiting, async move || {
            gpu.compile(shader.wgsl(), Self::of(&gpu).layout(&gpu.device, shader).as_ref()).await
        })
    }

    /// `None` leaves wgpu to work the layout out.
    fn layout(&self, device: &wgpu::Device, shader: Shader) -> Option<wgpu::PipelineLayout> {
        let groups: &[_] = match shader {
            Shader::Step(step) if circuit_table(&step.rule).is_none() => &[
                Some(&self.layouts.step),
                if step.aged { Some(&self.layouts.ages) } else { None },
                Some(&self.layouts.diagram),
            ],
            Shader::Step(step) if step.aged => {
                &[Some(&self.layouts.step), Some(&self.layouts.ages)]
            }
            Shader::Step(_) => &[Some(&self.layouts.step)],
            Shader::Schedule | Shader::Report => &[Some(&self.layouts.schedule)],
            Shader::Seam { .. } => &[Some(&self.layouts.seam), Some(&self.layouts.stretches)],
            Shader::Sample { .. } => &[Some(&self.layouts.sample)],
            Shader::Unfold(_) | Shader::Count(_) | Shader::Settle { .. } | Shader::Ceiling => {
                return None;
            }
        };
        let descriptor = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: groups,
            immediate_size: 0,
        };
        Some(device.create_pipeline_layout(&descriptor))
    }

    /// Waits for a shader to compile. In a viewer it yields meanwhile, so that frames go on.
    pub async fn compiled(gpu: &Gpu, shader: Shader) -> Result<ComputePipeline> {
        loop {
            match Self::get(gpu, shader.clone())? {
                Some(pipeline) => return Ok(pipeline),
                None => yield_now().await,
            }
        }
    }
}
