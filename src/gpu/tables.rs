//! The GPU's copies of the tile map, and the bind groups that tie them to the atlas.
//!
//! A *slot* is the room for one tile in the atlas, and its *links* name its neighbours. The *news*
//! lists the tiles that have changed. A *seam* tile lies at a joined edge of the grid, and its
//! *halo*, the border of cells round it, is copied in runs called *stretches*.

use emberlife_base::error::Result;
use emberlife_engine::tiling::MARGIN;
use emberlife_engine::tiling::STAGING_SLOTS;
use emberlife_engine::tiling::Seams;
use emberlife_engine::tiling::{Links, Slot};
use emberlife_life::{Method, Rule};
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages as Usage};

use super::layouts::{News, Pass, Status};
use super::list::List;
use super::ping_pong::BothWays;
use super::pipelines::Pipelines;
use super::shader::circuit_table;
use super::textures::{AtlasTextures, PageTexture};
use crate::device::{Gpu, Owned};

/// The most passes in one submission. Each has an entry in the work buffer; seams have the next,
/// and the report the last.
pub const BATCH_PASSES: u32 = MARGIN as u32;
/// An entry of the work buffer: dispatch size in x, y and z, then the number of jobs.
pub type Dispatch = [u32; 4];
pub const WORK_BYTES: u64 = (BATCH_PASSES as u64 + 2) * size_of::<Dispatch>() as u64;
/// The alignment of uniform offsets that every adapter accepts.
pub const PASS_STRIDE: usize = 256;
/// Table bytes for each slot: links, status, news and its two readable copies, and a place in the
/// list.
pub const SLOT_BYTES: u64 =
    (size_of::<Links>() + size_of::<Status>() + 3 * size_of::<News>() + size_of::<Slot>()) as u64;

pub struct Tables {
    /// Two [`Pass`] values for each pass: its own and its seams'.
    pub passes: Owned<Buffer>,
    pub links: Owned<Buffer>,
    pub status: Owned<Buffer>,
    pub work: Owned<Buffer>,
    pub news: Owned<Buffer>,
    list: Owned<Buffer>,
}

pub struct Bindings {
    pub schedule: BindGroup,
    pub report: BindGroup,
    pub step: BothWays<BindGroup>,
    pub ages: Option<BindGroup>,
}

pub struct SeamBindings {
    pub tiles: u32,
    pub assemble: BothWays<BindGroup>,
    pub stretches: BindGroup,
    pub step: BothWays<BindGroup>,
    /// What those groups bind.
    _staging: PageTexture,
    _buffers: [Owned<Buffer>; 3],
}

/// The decision diagram of a rule that is looked up.
pub struct BoundDiagram {
    pub group: BindGroup,
    _entries: List,
}

fn view(texture: &PageTexture) -> BindingResource<'_> {
    BindingResource::TextureView(&texture.view)
}

impl Tables {
    pub fn new(gpu: &Gpu, slots: u32) -> Result<Self> {
        let table_bytes = |row_bytes: usize| u64::from(slots) * row_bytes as u64;
        gpu.allocate(|| Self {
            passes: gpu.buffer(
                "passes",
                u64::from(BATCH_PASSES) * 2 * PASS_STRIDE as u64,
                Usage::UNIFORM,
            ),
            links: gpu.buffer("links", table_bytes(size_of::<Links>()), Usage::STORAGE),
            status: gpu.buffer("status", table_bytes(size_of::<Status>()), Usage::STORAGE),
            work: gpu.buffer("work", WORK_BYTES, Usage::STORAGE | Usage::INDIRECT),
            news: gpu.buffer("news", table_bytes(size_of::<News>()), Usage::STORAGE),
            list: gpu.buffer("list", table_bytes(size_of::<Slot>()), Usage::STORAGE),
        })
    }

    /// The first bind group of a stage of a pass. Bindings 0 to 2 are always the pass, the links
    /// and the statuses. The stage's own two `buffers` come next, and then its `textures`.
    fn group(
        &self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        buffers: [&Owned<Buffer>; 2],
        textures: &[&PageTexture],
    ) -> BindGroup {
        let size = wgpu::BufferSize::new(size_of::<Pass>() as u64);
        let mut resources = vec![BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.passes,
            offset: 0,
            size,
        })];
        resources.extend([&self.links, &self.status].map(|table| table.as_entire_binding()));
        resources.extend(buffers.map(|buffer| buffer.as_entire_binding()));
        resources.extend(textures.iter().map(|texture| view(texture)));
        gpu.bind(layout, &resources)
    }

    /// Makes the bind groups that every pass uses. They must be made again if the textures are
    /// replaced.
    pub fn bind(&self, gpu: &Gpu, atlas: &AtlasTextures) -> Bindings {
        let layouts = &Pipelines::of(gpu).layouts;
        let buffers = [&self.work, &self.list];
        Bindings {
            schedule: self.group(gpu, &layouts.schedule, buffers, &[]),
            // The report binds as the schedule does, but what it lists goes to the news.
            report: self.group(gpu, &layouts.schedule, [&self.work, &self.news], &[]),
            step: atlas.cells.both_ways(|source, destination| {
                self.group(gpu, &layouts.step, buffers, &[source, destination])
            }),
            ages: atlas
                .ages
                .as_ref()
                .map(|ages| gpu.bind(&layouts.ages, &ages.each_ref().map(view))),
        }
    }

    pub fn bind_diagram(gpu: &Gpu, rule: &Rule) -> Result<Option<BoundDiagram>> {
        let (None, Method::Lookup(diagram)) = (circuit_table(rule), rule.method()) else {
            return Ok(None);
        };
        let entries = List::of(gpu, &diagram.entries)?;
        let group = gpu.bind(&Pipelines::of(gpu).layouts.diagram, &[entries.binding()]);
        Ok(Some(BoundDiagram { group, _entries: entries }))
    }

    /// Uploads the seam tables and makes a staging texture. The seam shader assembles each seam
    /// tile and its halo there, and the step shader then reads them from it.
    pub fn bind_seams(
        &self,
        gpu: &Gpu,
        atlas: &AtlasTextures,
        seams: &Seams,
    ) -> Result<SeamBindings> {
        let tiles = seams.slots.len() as u32;
        let staging = PageTexture::cells(gpu, tiles * STAGING_SLOTS * atlas.planes)?;
        let contents: [&[u8]; 3] = [
            bytemuck::cast_slice(&seams.slots),
            bytemuck::cast_slice(&seams.row_starts),
            bytemuck::cast_slice(&seams.stretches),
        ];
        let layouts = &Pipelines::of(gpu).layouts;
        gpu.allocate(|| {
            let [list, row_starts, stretches] =
                contents.map(|bytes| gpu.buffer_of(bytes, Usage::STORAGE));
            SeamBindings {
                tiles,
                assemble: atlas.cells.both_ways(|source, _| {
                    self.group(gpu, &layouts.seam, [&row_starts, &list], &[source, &staging])
                }),
                stretches: gpu.bind(&layouts.stretches, &[stretches.as_entire_binding()]),
                step: atlas.cells.both_ways(|_, destination| {
                    self.group(gpu, &layouts.step, [&self.work, &list], &[&staging, destination])
                }),
                _staging: staging,
                _buffers: [list, row_starts, stretches],
            }
        })
    }
}
