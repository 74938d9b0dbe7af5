//! What the shaders bind, and the Rust twins of their structs.
//!
//! The *schedule* shader lists the tiles that are awake, and the *step* advances them. The *seam*
//! shader gathers the surroundings of tiles at a joined edge of the grid, in runs of cells called
//! *stretches*. A *diagram* is the decision diagram of a rule that is looked up.

use bytemuck::{Pod, Zeroable};
use emberlife_engine::tiling::{Slot, Summary};
use wgpu::{
    BindGroupLayout, BindingType, BufferBindingType, StorageTextureAccess, TextureFormat,
    TextureViewDimension,
};

use crate::device::group_layout;

/// See `Pass` in pass.wgsl.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Pass {
    pub generations: u32,
    pub phase: u32,
    pub side: u32,
    pub wake_all: u32,
    pub aged: u32,
    pub slots: u32,
    pub entry: u32,
    pub first_job: u32,
    pub columns: u32,
}

/// See `Status` in pass.wgsl.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Status {
    pub changes: [u32; 2],
    pub population: u32,
    pub undrained: u32,
    pub reported: u32,
}

/// See `News` in report.wgsl.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct News {
    pub slot: Slot,
    pub summary: u32,
}

impl News {
    /// The summary has 16 bits of population, 9 of changes, and the undrained generations.
    pub fn unpacked(self) -> Summary {
        Summary {
            population: self.summary as u16,
            changes: (self.summary >> 16) as u16 & 0x1ff,
            undrained: (self.summary >> 25) as u8,
        }
    }
}

impl From<Summary> for Status {
    fn from(summary: Summary) -> Self {
        let [population, changes, undrained] =
            [summary.population, summary.changes, summary.undrained.into()].map(u32::from);
        Self {
            // The GPU keeps a mask of changes for each of the two cell textures, and the next pass
            // may read either.
            changes: [changes; 2],
            population,
            undrained,
            // The CPU already knows this status, so it is noted as reported. It is packed as
            // `News::unpacked` reads it.
            reported: population | changes << 16 | undrained << 25,
        }
    }
}

/// See `Placed` in sample.wgsl.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Placed {
    pub at: [i32; 2],
    pub slot: Slot,
    pub padding: u32,
}

#[derive(Clone)]
pub struct BindLayouts {
    /// Also the report's.
    pub schedule: BindGroupLayout,
    pub seam: BindGroupLayout,
    pub step: BindGroupLayout,
    pub ages: BindGroupLayout,
    pub stretches: BindGroupLayout,
    pub diagram: BindGroupLayout,
    pub sample: BindGroupLayout,
}

impl BindLayouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout =
            |types: &[BindingType]| group_layout(device, wgpu::ShaderStages::COMPUTE, types);
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer {
            ty,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let [read, write] =
            [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }, false));
        let pass = buffer(BufferBindingType::Uniform, true);
        let [cells, ages] =
            [TextureViewDimension::D2, TextureViewDimension::D2Array].map(|view_dimension| {
                BindingType::Texture {
                    sample_type: wgpu::TextureSampleType::Uint,
                    view_dimension,
                    multisampled: false,
                }
            });
        let storage = |access, format, view_dimension| BindingType::StorageTexture {
            access,
            format,
            view_dimension,
        };
        let cells_out = storage(
            StorageTextureAccess::WriteOnly,
            TextureFormat::Rgba32Uint,
            TextureViewDimension::D2,
        );
        let ages_in_place = storage(
            StorageTextureAccess::ReadWrite,
            TextureFormat::R32Uint,
            TextureViewDimension::D2Array,
        );
        Self {
            // Each list is in the order of its shader's `@binding` numbers. In those that start
            // with `pass`, the next two buffers are the tiles' links and their statuses.
            schedule: layout(&[pass, read, write, write, write]),
            seam: layout(&[pass, read, write, read, write, cells, cells_out]),
            step: layout(&[pass, read, write, read, read, cells, cells_out]),
            ages: layout(&[ages_in_place; 2]),
            stretches: layout(&[read]),
            diagram: layout(&[storage(
                StorageTextureAccess::ReadOnly,
                TextureFormat::R32Uint,
                TextureViewDimension::D2,
            )]),
            sample: layout(&[read, read, write, cells, ages, ages]),
        }
    }
}
