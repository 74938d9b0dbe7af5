//! The compiled shaders that every world on a device shares.

use std::sync::Arc;

use wgpu::ComputePipeline;

use super::layouts::Layouts;
use super::shader::{Shader, Shape};
use crate::device::{Gpu, Pipelines, yield_now};

pub struct Kernels {
    pub layouts: Layouts,
    pipelines: Pipelines<Shader>,
}

impl Kernels {
    pub fn of(gpu: &Gpu) -> Arc<Self> {
        gpu.shared(|| Self { layouts: Layouts::new(&gpu.device), pipelines: Pipelines::default() })
    }

    /// The compiled shader, or in a viewer `None` while it compiles.
    pub fn get(gpu: &Gpu, shader: Shader) -> Option<ComputePipeline> {
        let gpu = gpu.clone();
        Self::of(&gpu).pipelines.get(shader, move || {
            gpu.compile(shader.wgsl(), Self::of(&gpu).layout(&gpu.device, shader).as_ref())
        })
    }

    /// `None` leaves wgpu to work the layout out.
    fn layout(&self, device: &wgpu::Device, shader: Shader) -> Option<wgpu::PipelineLayout> {
        let groups: &[_] = match shader {
            Shader::Step(step) if step.aged => &[Some(&self.layouts.step), Some(&self.layouts.ages)],
            Shader::Step(_) => &[Some(&self.layouts.step)],
            Shader::Schedule => &[Some(&self.layouts.schedule)],
            Shader::Seam { .. } => &[Some(&self.layouts.step), Some(&self.layouts.stretches)],
            Shader::Sample { .. } => &[Some(&self.layouts.sample)],
            Shader::Ceiling => return None,
        };
        let descriptor =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: groups, immediate_size: 0 };
        Some(device.create_pipeline_layout(&descriptor))
    }

    pub async fn compiled(gpu: &Gpu, shader: Shader) -> ComputePipeline {
        loop {
            match Self::get(gpu, shader) {
                Some(pipeline) => return pipeline,
                None => yield_now().await,
            }
        }
    }
}

/// The kernel shapes that an adapter can run, fastest first.
pub fn shapes(gpu: &Gpu) -> Vec<Shape> {
    let subgroups = gpu.device.features().contains(wgpu::Features::SUBGROUP);
    let fits_tall = gpu.adapter.get_info().subgroup_min_size >= Shape::Tall.lanes();
    match (subgroups, gpu.is_software()) {
        (true, true) if fits_tall => vec![Shape::Tall, Shape::Portable, Shape::Wide],
        (true, false) => vec![Shape::Wide, Shape::Portable],
        _ => vec![Shape::Portable],
    }
}
