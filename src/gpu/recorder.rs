//! Turns passes into commands for the GPU, and reads its reports.
//!
//! A pass is two dispatches: `schedule.wgsl` lists the tiles that are awake, and the step shader
//! advances those from one texture into the other. After a batch's last pass, `report.wgsl` lists
//! the tiles that have changed.
//!
//! A *job* is one awake tile in one pass. The *work buffer* has the number of jobs and the dispatch
//! size of each pass. The *news* is the report's list of tiles. A *seam* tile lies at a joined edge
//! of the grid.
//!
//! The *map* is the CPU's record of the tiles. For each *slot*, which is the room for one tile, it
//! has *links* to the neighbours and a *status* with the population and the latest changes.

use std::ops::Range;

use emberlife_base::error::Result;
use emberlife_engine::tiling::Links;
use emberlife_engine::tiling::TileMap;
use wgpu::{BindGroup, ComputePass, ComputePipeline};

use super::layouts::{News, Pass, Status};
use super::ping_pong::Side;
use super::tables::{
    BATCH_PASSES, Bindings, Dispatch, PASS_STRIDE, SeamBindings, Tables, WORK_BYTES,
};
use super::textures::AtlasTextures;
use crate::device::{Commands, Gpu, Owned, Receipt, take_mapped};

/// The most workgroups along one dimension of a dispatch.
pub const DISPATCH_LIMIT: u32 = 65_535;

/// A submission that does not end a pass has no news of any slot to read back.
const NO_NEWS: u32 = 0;

/// The slots that one workgroup of the schedule or of the report looks at.
const SLOTS_A_WORKGROUP: u32 = 64;

pub struct PassShaders {
    pub schedule: ComputePipeline,
    pub step: ComputePipeline,
    pub seam: Option<ComputePipeline>,
    pub report: ComputePipeline,
    /// The step's decision diagram, if its rule is looked up.
    pub diagram: Option<BindGroup>,
}

/// A submission whose report has yet to be read.
pub struct Sent {
    pub receipt: Receipt,
    pub report: Report,
}

/// A readable copy of the work buffer, and then of the news.
pub struct Report(Owned<wgpu::Buffer>);

/// Where a pass's description lies in the uniform buffer. That of its seam tiles comes next.
fn offset_of(pass: &Pass) -> u32 {
    pass.entry * 2 * PASS_STRIDE as u32
}

/// The buffers and bind groups that passes use. They are made afresh whenever the textures grow.
pub struct Recorder {
    gpu: Gpu,
    tables: Tables,
    bindings: Bindings,
    seams: Option<SeamBindings>,
}

impl Recorder {
    pub fn new(gpu: &Gpu, tables: Tables, textures: &AtlasTextures) -> Self {
        Self { gpu: gpu.clone(), bindings: tables.bind(gpu, textures), tables, seams: None }
    }

    /// The tiles at a joined edge, which run in every pass.
    pub fn seam_tiles(&self) -> u64 {
        self.seams.as_ref().map_or(0, |seams| seams.tiles.into())
    }

    /// Frees the seams' staging texture. The next [`Self::upload_map`] makes it again if the map
    /// says so.
    pub fn drop_seams(&mut self) {
        self.seams = None;
    }

    /// Copies to the GPU whatever has changed in the map.
    pub fn upload_map(&mut self, map: &mut TileMap, textures: &AtlasTextures) -> Result<()> {
        if let Some(seams) = map.changed_seams() {
            self.seams = if seams.slots.is_empty() {
                None
            } else {
                Some(self.tables.bind_seams(&self.gpu, textures, &seams)?)
            };
            map.seams_are_current();
        }
        let slots = map.links.len();
        for rows in map.stale_links.take(slots) {
            let offset = (rows.start * size_of::<Links>()) as u64;
            self.gpu.queue.write_buffer(
                &self.tables.links,
                offset,
                bytemuck::cast_slice(&map.links[rows]),
            );
        }
        for rows in map.stale_statuses.take(slots) {
            let offset = (rows.start * size_of::<Status>()) as u64;
            let statuses =
                Vec::from_iter(map.statuses()[rows].iter().map(|&summary| Status::from(summary)));
            self.gpu.queue.write_buffer(
                &self.tables.status,
                offset,
                bytemuck::cast_slice(&statuses),
            );
        }
        Ok(())
    }

    /// Submits whole passes, each with the side that it reads.
    pub fn send_batch(&self, shaders: &PassShaders, passes: &[(Side, Pass)]) -> Result<Sent> {
        self.upload_passes(passes.iter().map(|&(_, pass)| pass));
        self.clear_work();
        let (_, last) = passes[passes.len() - 1];
        let mut commands = self.gpu.commands();
        self.gpu.compute(&mut commands, |compute| {
            for (source, pass) in passes {
                self.record_schedule(compute, shaders, pass);
                self.record_seams(compute, shaders, *source, pass);
                self.bind_step(compute, shaders, *source, pass);
                // The schedule has written how many tiles are awake, so the CPU need not know.
                let work = u64::from(pass.entry) * size_of::<Dispatch>() as u64;
                compute.dispatch_workgroups_indirect(&self.tables.work, work);
            }
            self.record_report(compute, shaders, &last);
        });
        self.send(commands, last.slots)
    }

    /// Submits only the start of a pass: its schedule and its seam tiles.
    pub fn send_schedule(&self, shaders: &PassShaders, source: Side, pass: Pass) -> Result<Sent> {
        self.upload_passes([pass].into_iter());
        self.clear_work();
        let mut commands = self.gpu.commands();
        self.gpu.compute(&mut commands, |compute| {
            self.record_schedule(compute, shaders, &pass);
            self.record_seams(compute, shaders, source, &pass);
        });
        self.send(commands, NO_NEWS)
    }

    /// Submits some `jobs` of a pass that has been scheduled. If this piece `is_last`, the report
    /// of the whole pass follows it.
    pub fn send_piece(
        &self,
        shaders: &PassShaders,
        source: Side,
        pass: Pass,
        jobs: Range<u32>,
        is_last: bool,
    ) -> Result<Sent> {
        self.upload_passes([Pass { first_job: jobs.start, ..pass }].into_iter());
        let mut commands = self.gpu.commands();
        self.gpu.compute(&mut commands, |compute| {
            self.bind_step(compute, shaders, source, &pass);
            compute.dispatch_workgroups(jobs.end - jobs.start, 1, 1);
            if is_last {
                self.record_report(compute, shaders, &pass);
            }
        });
        self.send(commands, if is_last { pass.slots } else { NO_NEWS })
    }

    /// Updates the map's statuses from a report that has arrived. Returns the number of jobs in all
    /// its passes together. A report's bytes are:
    ///
    /// ```text
    /// | an entry for each of BATCH_PASSES | the seams' entry | the news' entry | the news |
    /// ```
    ///
    /// An entry is a dispatch size in x, y and z, and then a count.
    pub fn take_report(&self, report: Report, map: &mut TileMap) -> Result<u64> {
        take_mapped(&report.0, report.0.size(), |bytes| {
            let (work, news) = bytes.split_at(WORK_BYTES as usize);
            let work: &[Dispatch] = bytemuck::cast_slice(work);
            let count_of = |&[_, _, _, count]: &Dispatch| count;
            // The last entry of the work buffer counts the news.
            let news_count = count_of(&work[work.len() - 1]) as usize;
            for news in bytemuck::cast_slice::<_, News>(news).iter().copied().take(news_count) {
                map.set_status(news.slot, news.unpacked());
            }
            work[..BATCH_PASSES as usize].iter().map(count_of).map(u64::from).sum()
        })
    }

    /// Writes the parameters of the passes to the uniform buffer. Each pass has a second copy for
    /// its seam tiles, and every copy is padded to `PASS_STRIDE` bytes:
    ///
    /// ```text
    /// | pass 0 | seams of pass 0 | pass 1 | seams of pass 1 | ...
    /// ```
    fn upload_passes(&self, passes: impl Iterator<Item = Pass>) {
        let slots = self.seam_tiles() as u32;
        let mut bytes = Vec::new();
        for pass in passes {
            // The seam tiles have their own entry in the work buffer, after those of the passes.
            let for_seams =
                Pass { slots, entry: BATCH_PASSES, first_job: 0, columns: DISPATCH_LIMIT, ..pass };
            for description in [pass, for_seams] {
                bytes.extend_from_slice(bytemuck::bytes_of(&description));
                bytes.resize(bytes.len().next_multiple_of(PASS_STRIDE), 0);
            }
        }
        self.gpu.queue.write_buffer(&self.tables.passes, 0, &bytes);
    }

    /// Empties the job lists of the passes and of the report. The seams' list is always full.
    fn clear_work(&self) {
        // The schedule raises a pass's x, y and jobs from 0, and leaves its z at 1.
        let mut work: Vec<Dispatch> = vec![[0, 0, 1, 0]; BATCH_PASSES as usize];
        work.push([0, 0, 0, self.seam_tiles() as u32]);
        work.push([0; 4]);
        self.gpu.queue.write_buffer(&self.tables.work, 0, bytemuck::cast_slice(&work));
    }

    fn record_schedule(&self, compute: &mut ComputePass, shaders: &PassShaders, pass: &Pass) {
        compute.set_pipeline(&shaders.schedule);
        compute.set_bind_group(0, &self.bindings.schedule, &[offset_of(pass)]);
        compute.dispatch_workgroups(pass.slots.div_ceil(SLOTS_A_WORKGROUP), 1, 1);
    }

    /// Assembles each seam tile's surroundings in a staging texture, and steps the tile from there.
    fn record_seams(
        &self,
        compute: &mut ComputePass,
        shaders: &PassShaders,
        source: Side,
        pass: &Pass,
    ) {
        let (Some(seams), Some(assemble)) = (&self.seams, &shaders.seam) else { return };
        // The seam tiles' parameters follow the pass's own in the uniform buffer.
        let offset = offset_of(pass) + PASS_STRIDE as u32;
        let columns = seams.tiles.min(DISPATCH_LIMIT);
        let rows = seams.tiles.div_ceil(DISPATCH_LIMIT);
        compute.set_pipeline(assemble);
        compute.set_bind_group(0, seams.assemble.reading(source), &[offset]);
        compute.set_bind_group(1, &seams.stretches, &[]);
        compute.dispatch_workgroups(columns, rows, 1);
        // The step is bound as usual, and its first group is then replaced to read the staging
        // texture.
        self.bind_step(compute, shaders, source, pass);
        compute.set_bind_group(0, seams.step.reading(source), &[offset]);
        compute.dispatch_workgroups(columns, rows, 1);
    }

    /// Readies the step shader to read `source` and to write the other texture.
    fn bind_step(
        &self,
        compute: &mut ComputePass,
        shaders: &PassShaders,
        source: Side,
        pass: &Pass,
    ) {
        compute.set_pipeline(&shaders.step);
        compute.set_bind_group(0, self.bindings.step.reading(source), &[offset_of(pass)]);
        if pass.aged == 1 {
            compute.set_bind_group(1, self.bindings.ages.as_ref(), &[]);
        }
        if let Some(diagram) = &shaders.diagram {
            compute.set_bind_group(2, diagram, &[]);
        }
    }

    fn record_report(&self, compute: &mut ComputePass, shaders: &PassShaders, pass: &Pass) {
        compute.set_pipeline(&shaders.report);
        compute.set_bind_group(0, &self.bindings.report, &[offset_of(pass)]);
        compute.dispatch_workgroups(pass.slots.div_ceil(SLOTS_A_WORKGROUP), 1, 1);
    }

    /// Submits, and asks for the jobs of each pass and for the news of up to so many `slots`.
    fn send(&self, mut commands: Commands, slots: u32) -> Result<Sent> {
        let news_bytes = u64::from(slots) * size_of::<News>() as u64;
        let bytes = WORK_BYTES + news_bytes;
        let readable = self.gpu.buffer("report", bytes, wgpu::BufferUsages::MAP_READ);
        let encoder = &mut commands.encoder;
        encoder.copy_buffer_to_buffer(&self.tables.work, 0, &readable, 0, WORK_BYTES);
        encoder.copy_buffer_to_buffer(&self.tables.news, 0, &readable, WORK_BYTES, news_bytes);
        let receipt = self.gpu.send(commands, Some((&readable, bytes)))?;
        Ok(Sent { receipt, report: Report(readable) })
    }
}
