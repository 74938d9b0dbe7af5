//! Running passes: whole batches where they are short, pieces of one where it is long.

use std::ops::RangeInclusive;
use std::time::Duration;

use wgpu::{ComputePass, ComputePipeline};

use super::engine::GpuEngine;
use super::kernels::Kernels;
use super::layouts::{Pass, Status};
use super::plan::{MARGIN, Split, Stride, pass_length};
use super::shader::{Shader, Shape, Step};
use super::tables::{BATCH_PASSES, PASS_STRIDE, WORK_BYTES, Work};
use crate::engine::ages::{Ages, TAIL};
use crate::engine::slice::{Progress, Slice};
use crate::messages::error::Result;

/// The most workgroups along one dimension of a dispatch.
const DISPATCH_LIMIT: u32 = 65_535;

/// Tall with ages takes seconds to compile, which a world of fewer tiles than this never earns back.
const SMALL_WORLD: usize = 200;

/// Whether a submission ends a pass, so that the tiles' statuses are worth reading back.
#[derive(PartialEq)]
enum Statuses {
    Read,
    Skip,
}

struct Stages {
    schedule: ComputePipeline,
    step: ComputePipeline,
    seam: Option<ComputePipeline>,
}

impl GpuEngine {
    fn kernels(&self, slice: Slice) -> Option<Stages> {
        let get = |shader| Kernels::get(&self.gpu, shader);
        let walls = self.map.topology.has_walls();
        let shape = self.tuning.shape.unwrap_or(match self.fastest_shape {
            Shape::Tall if slice.ages.is_on() && self.map.used() < SMALL_WORLD => Shape::Portable,
            shape => shape,
        });
        let step = get(Shader::Step(Step { rule: self.rule, shape, walls, aged: slice.ages.is_on() }));
        let seam = self.seams.as_ref().map(|_| get(Shader::Seam { planes: self.rule.planes() }));
        let seam = seam.map_or(Some(None), |compiled| compiled.map(Some));
        Some(Stages { schedule: get(Shader::Schedule)?, step: step?, seam: seam? })
    }

    fn stride_at(&self, generation: u64, length: u64) -> Stride {
        Stride { length, phase: u32::from(self.rule.alternates() && generation % 2 == 1) }
    }

    /// An upper bound on the tiles that the next pass runs.
    fn awake(&self, stride: Stride, aged: bool) -> u64 {
        let all = self.map.used() as u64;
        if self.stride != Some(stride) || !self.tuning.sleep {
            return all;
        }
        let woken = |status: &Status| {
            status.changes[self.side].count_ones().max((aged && status.undrained > 0).into())
        };
        all.min(self.map.status.iter().map(|status| u64::from(woken(status))).sum())
    }

    pub(super) async fn run_slice(&mut self, slice: Slice) -> Result<Progress> {
        let longest = self.tuning.longest_pass.min(self.map.topology.longest_pass());
        let length = pass_length(slice.most, longest);
        let stride = self.stride_at(slice.generation, length);
        let passes_wanted = if length == longest { slice.most / length } else { 1 };
        // While ages are let go, enough margin is kept back to catch them up.
        let spare = if self.atlas.ages.is_some() && !slice.ages.is_on() { TAIL } else { 0 };
        let awake = self.awake(stride, slice.ages.is_on());
        if self.split.is_none() {
            if awake == 0 && self.stride_at(slice.generation + length, length) == stride {
                return Ok(Progress::Advanced(passes_wanted * length));
            }
            self.prepare(length + spare, slice.ages).await?;
        }
        let Some(kernels) = self.kernels(slice) else { return Ok(Progress::Waiting) };
        let affordable = self.pace[usize::from(slice.ages.is_on())].tiles_in(slice.time, length);
        let seams = self.seams.as_ref().map_or(0, |seams| u64::from(seams.tiles));
        let passes = affordable / (awake + seams).max(1);
        if self.split.is_some() || passes == 0 {
            return self
                .run_piece(slice, length, &kernels, affordable.min(DISPATCH_LIMIT.into()) as u32)
                .await;
        }
        let passes = passes.min(passes_wanted).min((self.margin - spare) / length);
        self.run_batch(slice, length, &kernels, passes as u32).await
    }

    /// Describes the next pass and counts it as made, all but the swap of sides.
    fn begin_pass(&mut self, slice: Slice, length: u64, entry: u32) -> Pass {
        let stride = self.stride_at(slice.generation + u64::from(entry) * length, length);
        let slots = self.map.links.len() as u32;
        self.margin -= length;
        Pass {
            generations: length as u32,
            phase: stride.phase,
            side: (self.side as u32 + entry + 1) % 2,
            wake_all: u32::from(self.stride.replace(stride) != Some(stride) || !self.tuning.sleep),
            aged: slice.ages.is_on().into(),
            slots,
            entry,
            first_job: 0,
            // Short rows waste few idle workgroups in the last one.
            columns: if slots <= DISPATCH_LIMIT { DISPATCH_LIMIT } else { 256 },
        }
    }

    fn upload_passes(&self, passes: &[Pass], fresh_work: bool) {
        let seam_tiles = self.seams.as_ref().map_or(0, |seams| seams.tiles);
        let mut bytes = vec![0; passes.len() * 2 * PASS_STRIDE];
        let with_seams = passes.iter().flat_map(|&pass| {
            [
                pass,
                Pass {
                    slots: seam_tiles,
                    entry: BATCH_PASSES,
                    first_job: 0,
                    columns: DISPATCH_LIMIT,
                    ..pass
                },
            ]
        });
        for (place, pass) in bytes.chunks_mut(PASS_STRIDE).zip(with_seams) {
            place[..size_of::<Pass>()].copy_from_slice(bytemuck::bytes_of(&pass));
        }
        self.gpu.queue.write_buffer(&self.tables.passes, 0, &bytes);
        if fresh_work {
            let mut work: Vec<Work> = vec![[0, 0, 1, 0]; BATCH_PASSES as usize];
            work.push([0, 0, 0, seam_tiles]);
            self.gpu.queue.write_buffer(&self.tables.work, 0, bytemuck::cast_slice(&work));
        }
    }

    /// Records the schedule and the seam tiles' step.
    fn record_opening(&self, recorder: &mut ComputePass, kernels: &Stages, pass: &Pass) {
        let offset = pass.entry * 2 * PASS_STRIDE as u32;
        recorder.set_pipeline(&kernels.schedule);
        recorder.set_bind_group(0, &self.bindings.schedule, &[offset]);
        recorder.dispatch_workgroups(pass.slots.div_ceil(64), 1, 1);
        if let Some((seams, assemble)) = self.seams.as_ref().zip(kernels.seam.as_ref()) {
            let (offset, source) = (offset + PASS_STRIDE as u32, 1 - pass.side as usize);
            let (columns, rows) = (seams.tiles.min(DISPATCH_LIMIT), seams.tiles.div_ceil(DISPATCH_LIMIT));
            recorder.set_pipeline(assemble);
            recorder.set_bind_group(0, &seams.assemble[source], &[offset]);
            recorder.set_bind_group(1, &seams.stretches, &[]);
            recorder.dispatch_workgroups(columns, rows, 1);
            self.ready_step(recorder, kernels, pass);
            recorder.set_bind_group(0, &seams.step[source], &[offset]);
            recorder.dispatch_workgroups(columns, rows, 1);
        }
    }

    fn ready_step(&self, recorder: &mut ComputePass, kernels: &Stages, pass: &Pass) {
        recorder.set_pipeline(&kernels.step);
        recorder.set_bind_group(
            0,
            &self.bindings.step[1 - pass.side as usize],
            &[pass.entry * 2 * PASS_STRIDE as u32],
        );
        if pass.aged == 1 {
            recorder.set_bind_group(1, self.bindings.ages.as_ref(), &[]);
        }
    }

    /// Submits and waits. Returns the jobs of the first `passes` entries, and the time taken.
    async fn submit(
        &mut self,
        mut encoder: wgpu::CommandEncoder,
        passes: u32,
        statuses: Statuses,
    ) -> Result<(u64, RangeInclusive<Duration>)> {
        let status_bytes =
            if statuses == Statuses::Read { size_of_val(&self.map.status[..]) as u64 } else { 0 };
        encoder.copy_buffer_to_buffer(&self.tables.work, 0, &self.tables.report, 0, WORK_BYTES);
        encoder.copy_buffer_to_buffer(&self.tables.status, 0, &self.tables.report, WORK_BYTES, status_bytes);
        self.gpu
            .read(encoder, &self.tables.report, WORK_BYTES + status_bytes, |bytes| {
                let (work, statuses) = bytes.split_at(WORK_BYTES as usize);
                self.map.update(statuses.chunks_exact(size_of::<Status>()).map(bytemuck::pod_read_unaligned));
                let entries = work.chunks_exact(size_of::<Work>()).map(bytemuck::pod_read_unaligned::<Work>);
                entries.take(passes as usize).map(|work| u64::from(work[3])).sum()
            })
            .await
    }

    async fn run_batch(
        &mut self,
        slice: Slice,
        length: u64,
        kernels: &Stages,
        count: u32,
    ) -> Result<Progress> {
        let passes: Vec<_> = (0..count).map(|entry| self.begin_pass(slice, length, entry)).collect();
        self.upload_passes(&passes, true);
        let mut encoder = self.gpu.encoder();
        let mut recorder = encoder.begin_compute_pass(&Default::default());
        for pass in &passes {
            self.record_opening(&mut recorder, kernels, pass);
            self.ready_step(&mut recorder, kernels, pass);
            recorder.dispatch_workgroups_indirect(
                &self.tables.work,
                u64::from(pass.entry) * size_of::<Work>() as u64,
            );
        }
        drop(recorder);
        let seam_jobs = self.seams.as_ref().map_or(0, |seams| u64::from(seams.tiles) * u64::from(count));
        let (jobs, took) = self.submit(encoder, count, Statuses::Read).await?;
        self.side = (self.side + count as usize) % 2;
        self.pace[usize::from(slice.ages.is_on())].record(jobs + seam_jobs, length, took);
        Ok(Progress::Advanced(u64::from(count) * length))
    }

    async fn run_piece(
        &mut self,
        slice: Slice,
        length: u64,
        kernels: &Stages,
        most_jobs: u32,
    ) -> Result<Progress> {
        let Some(Split { pass, jobs }) = self.split.take() else {
            let pass = self.begin_pass(slice, length, 0);
            self.upload_passes(&[pass], true);
            let mut encoder = self.gpu.encoder();
            self.record_opening(&mut encoder.begin_compute_pass(&Default::default()), kernels, &pass);
            self.split =
                Some(Split { pass, jobs: 0..self.submit(encoder, 1, Statuses::Skip).await?.0 as u32 });
            return Ok(Progress::Partial(length));
        };

        let count = most_jobs.min(jobs.end - jobs.start);
        self.upload_passes(&[Pass { first_job: jobs.start, ..pass }], false);
        let mut encoder = self.gpu.encoder();
        let mut recorder = encoder.begin_compute_pass(&Default::default());
        self.ready_step(&mut recorder, kernels, &pass);
        recorder.dispatch_workgroups(count, 1, 1);
        drop(recorder);
        let jobs = jobs.start + count..jobs.end;
        let statuses = if jobs.is_empty() { Statuses::Read } else { Statuses::Skip };
        let (_, took) = self.submit(encoder, 0, statuses).await?;
        // A short last piece is mostly overhead, and says little about the pace.
        if count >= most_jobs / 4 {
            self.pace[usize::from(slice.ages.is_on())].record(count.into(), length, took);
        }
        if !jobs.is_empty() {
            self.split = Some(Split { pass, jobs });
            return Ok(Progress::Partial(length));
        }
        self.side = 1 - self.side;
        Ok(Progress::Advanced(length))
    }

    /// Makes sure that live cells have room to spread for `needed` generations, and that the GPU's
    /// tables are current.
    async fn prepare(&mut self, needed: u64, ages: Ages) -> Result<()> {
        if self.map.churn > 32 + self.map.used() / 8 {
            self.sweep(ages).await?;
        }
        if self.margin < MARGIN {
            let mut extended = self.extend_margin().await;
            if extended.is_err() {
                self.sweep(ages).await?;
                extended = self.extend_margin().await;
            }
            match extended {
                Ok(()) => self.margin = MARGIN,
                Err(error) if self.margin < needed => return Err(error),
                Err(_) => {}
            }
        }
        self.upload_map()
    }
}
