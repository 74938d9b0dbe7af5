//! Advances the cells by passes of the step shader, each of which reads one texture and writes the
//! other.
//!
//! Short passes are submitted in batches, and the next batch is queued before the last one's report
//! is waited for. A pass that would take longer than a slice is submitted in pieces. A viewer's
//! small steps do not wait for their reports at all.
//!
//! A *pass* advances the awake tiles by up to 16 generations, and each of those tiles is one of its
//! *jobs*. A *slice* is one call's allowance of time and generations. A pass's *stride* is its
//! length and the rule's phase at its start, and a tile may sleep only while that stays the same.
//! The *margin* is the generations for which live cells are sure to stay in tiles that the atlas
//! has room for. *Seam* tiles lie at a joined edge of the grid, and run in every pass.
//!
//! The *pace* is the measured time that a tile takes, and the *rhythm* chooses the length of passes
//! from how the earlier ones went.

use std::collections::VecDeque;
use std::time::Duration;

use emberlife_base::error::Result;
use emberlife_engine::ages::{Ages, TAIL};
use emberlife_engine::slice::{Reports, Slice, SliceResult};
use emberlife_engine::tiling::{PASS, Passes, Rhythm, Stride};
use emberlife_life::Rule;
use web_time::Instant;

use super::atlas::Atlas;
use super::autotuner::{Autotuner, LARGE_JOB, SHORTEST_TIMING};
use super::engine::Tuning;
use super::layout::WorkgroupLayout;
use super::layouts::Pass;
use super::ping_pong::Side;
use super::pipelines::Pipelines;
use super::plan::{Pace, Paces, Split, WorkTime, shortest_slice};
use super::recorder::{DISPATCH_LIMIT, PassShaders, Sent};
use super::self_test::StepChoice;
use super::shader::Shader;
use super::tables::{BATCH_PASSES, BoundDiagram, Tables};
use crate::device::Gpu;

/// The most generations that a viewer runs ahead of its reports. More would leave too little
/// margin, and would pile up on a GPU that cannot keep pace.
const MOST_LAG: u64 = 64;

/// The passes that a slice may make, which are all alike.
#[derive(Clone, Copy)]
struct Plan {
    slice: Slice,
    /// The generations in each pass.
    length: u64,
    passes: u64,
    /// The generations of margin that must be left unused. It is 0 unless the world has ages that
    /// this slice does not track. Then it is enough for the end of the jump, which tracks them
    /// again.
    spare: u64,
}

#[derive(Clone, Copy, Default)]
struct Amount {
    passes: u64,
    /// The tiles that are run, counted once for each pass.
    tiles: u64,
}

/// Passes that have been submitted together.
struct Batch {
    sent: Sent,
    /// Its tiles are an estimate, since only the GPU knows which are awake.
    size: Amount,
}

pub struct PassStepper {
    rule: Rule,
    tuning: Tuning,
    step_choice: StepChoice,
    diagram: Option<BoundDiagram>,
    /// The last pass's stride, or `None` if no tile may sleep in the next.
    stride: Option<Stride>,
    /// The pass that the last slice interrupted.
    split: Option<Split>,
    rhythm: Rhythm,
    paces: Paces,
    /// The work that the present slice has timed, and its tiles.
    timing: Option<(WorkTime, u64)>,
    /// The time that has gone on compiling and testing shaders.
    pub setup_time: Duration,
}

impl PassStepper {
    pub fn new(gpu: &Gpu, rule: &Rule, tuning: Tuning) -> Result<Self> {
        Ok(Self {
            rule: rule.clone(),
            tuning,
            step_choice: StepChoice::new(rule, tuning.layout),
            diagram: Tables::bind_diagram(gpu, rule)?,
            stride: None,
            split: None,
            rhythm: Rhythm::default(),
            paces: Paces::guess(rule),
            timing: None,
            setup_time: Duration::ZERO,
        })
    }

    pub fn set_rule(&mut self, rule: &Rule) {
        self.rule = rule.clone();
        self.step_choice = StepChoice::new(rule, self.tuning.layout);
        self.stride = None;
        self.paces = Paces::guess(rule);
    }

    /// Advances the world by one slice, without waiting for the GPU if the slice and the atlas
    /// allow that.
    pub async fn run_slice(&mut self, atlas: &mut Atlas, slice: Slice) -> Result<SliceResult> {
        atlas.take_arrived_reports().await?;
        if slice.reports == Reports::MayBeLate
            && let Some(result) = self.run_ahead(atlas, slice).await?
        {
            return Ok(result);
        }
        atlas.catch_up().await?;
        self.run_and_wait(atlas, slice).await
    }

    /// Submits the slice's passes and does not wait for their report. It returns `None` if they are
    /// too much work for that, or if the atlas needs the reports that are still out.
    async fn run_ahead(&mut self, atlas: &mut Atlas, slice: Slice) -> Result<Option<SliceResult>> {
        let Plan { length, passes, spare, .. } = self.plan(atlas, slice);
        let generations = passes * length;
        let lag = atlas.lag();
        // With reports still out, this is only an estimate.
        let awake = self.awake(atlas, self.stride_at(slice.generation, length), slice.ages);
        let tiles = passes * (awake + atlas.recorder().seam_tiles());
        let is_asleep = awake == 0 && lag == 0;
        let is_small =
            self.split.is_none() && tiles <= self.pace(slice).tiles_in(slice.time, length);
        if is_asleep || !is_small || lag + generations > MOST_LAG {
            return Ok(None);
        }

        // The atlas can be prepared in full only while no batch is under way.
        if lag == 0 {
            atlas.prepare(length + spare, slice.ages).await?;
        } else if !atlas.keep_up(lag) {
            return Ok(None);
        }
        if atlas.margin() < generations + spare {
            return Ok(None);
        }
        let Some((_, shaders)) = self.shaders(atlas, slice.ages, false)? else {
            return Ok(Some(SliceResult::Waiting));
        };
        let sent = self.send_batch(atlas, slice, length, passes, &shaders)?;
        atlas.expect_report(sent, generations);
        Ok(Some(SliceResult::Advanced(generations)))
    }

    /// Runs a slice and takes in all its reports. It makes whole passes if there is time for one,
    /// and otherwise begins or carries on a split pass.
    async fn run_and_wait(&mut self, atlas: &mut Atlas, slice: Slice) -> Result<SliceResult> {
        let mut plan = self.plan(atlas, slice);
        let length = plan.length;
        let stride = self.stride_at(slice.generation, length);
        let awake = self.awake(atlas, stride, slice.ages);
        if self.split.is_none() {
            // Under a rule that alternates, passes of odd length start on different parities.
            let passes_are_alike = self.stride_at(slice.generation + length, length) == stride;
            if awake == 0 && passes_are_alike {
                // Every tile is asleep, so any number of passes would leave the cells as they are.
                self.rhythm.record(length, 0, 0);
                return Ok(SliceResult::Advanced(plan.passes * length));
            }
            atlas.prepare(length + plan.spare, slice.ages).await?;
        }

        // Layouts are timed on the work that most people want fastest.
        let is_plain_life = self.rule.is_life() && slice.ages == Ages::Off && length == PASS;
        let is_timed = is_plain_life && self.tuning.layout.is_none() && awake >= LARGE_JOB;
        let setup_began = Instant::now();
        let shaders = self.shaders(atlas, slice.ages, is_timed)?;
        self.setup_time += setup_began.elapsed();
        let Some((layout, shaders)) = shaders else { return Ok(SliceResult::Waiting) };

        let shortest = shortest_slice(atlas.gpu().latency().await?);
        let for_timing = if is_timed { 3 * SHORTEST_TIMING } else { Duration::ZERO };
        plan.slice.time = slice.time.max(shortest).max(for_timing);
        let started = Instant::now();
        let affordable = self.pace(slice).tiles_in(plan.slice.time, length);
        let done = match self.split.take() {
            Some(split) => self.run_piece(atlas, plan, &shaders, split, affordable).await?,
            None if affordable < awake + atlas.recorder().seam_tiles() => {
                self.begin_split(atlas, plan, &shaders).await?
            }
            None => self.run_batches(atlas, plan, &shaders).await?,
        };
        if let Some((work, tiles)) = self.timing.take()
            && is_timed
        {
            Autotuner::with(atlas.gpu(), |tuner| {
                tuner.record(layout, work.most, tiles);
                tuner.note_slice(started.elapsed());
            });
        }
        // No pass has ended, so a split one is still under way.
        if done.passes == 0 {
            return Ok(SliceResult::Partial(length));
        }
        self.rhythm.record(length, done.tiles, self.awake(atlas, stride, Ages::Off));
        Ok(SliceResult::Advanced(done.passes * length))
    }

    fn pace(&mut self, slice: Slice) -> &mut Pace {
        self.paces.of(slice.ages)
    }

    /// Learns from a submission that had the device to itself.
    fn record(&mut self, plan: Plan, tiles: u64, work: WorkTime) {
        self.pace(plan.slice).record(tiles, plan.length, work);
        self.timing = Some((work, tiles));
    }

    /// The step's layout and all the shaders of a pass, or in a viewer `None` while one of them
    /// compiles. If the slice `is_timed`, the layout is the one that the autotuner wants to time
    /// next, if that is ready. Otherwise it is the best that works.
    fn shaders(
        &mut self,
        atlas: &Atlas,
        ages: Ages,
        is_timed: bool,
    ) -> Result<Option<(WorkgroupLayout, PassShaders)>> {
        let step_to_time = if is_timed { self.step_choice.next_to_time(atlas) } else { None };
        let step = match step_to_time {
            Some(timed) => Some(timed),
            None => self.step_choice.best(atlas, ages)?,
        };
        // Asking for a shader starts its compile. All are asked for before returning `None`, so
        // that they compile side by side.
        let get = |shader| Pipelines::get(atlas.gpu(), shader);
        let has_seams = atlas.recorder().seam_tiles() > 0;
        let seam = if has_seams { get(Shader::Seam { planes: self.rule.planes() })? } else { None };
        let schedule = get(Shader::Schedule)?;
        let report = get(Shader::Report)?;
        let (Some((layout, step)), Some(schedule), Some(report)) = (step, schedule, report) else {
            return Ok(None);
        };
        if has_seams && seam.is_none() {
            return Ok(None);
        }
        let diagram = self.diagram.as_ref().map(|diagram| diagram.group.clone());
        Ok(Some((layout, PassShaders { schedule, step, seam, report, diagram })))
    }

    fn stride_at(&self, generation: u64, length: u64) -> Stride {
        Stride::of(&self.rule, generation, length)
    }

    /// An upper bound on the tiles that the next pass runs.
    fn awake(&self, atlas: &Atlas, stride: Stride, ages: Ages) -> u64 {
        let all = atlas.map().used() as u64;
        let totals = atlas.map().totals;
        if self.stride != Some(stride) || !self.tuning.sleep {
            return all;
        }
        all.min(totals.wakings + if ages.is_on() { totals.draining } else { 0 })
    }

    /// Chooses the length and the number of the slice's passes. A pass that was split into pieces
    /// must be finished first, and is then the whole plan.
    fn plan(&mut self, atlas: &Atlas, slice: Slice) -> Plan {
        // A long jump tracks ages only in its last `TAIL` generations, so until then that much
        // margin is kept in reserve for them.
        let lets_ages_go = atlas.textures().ages.is_some() && !slice.ages.is_on();
        let spare = if lets_ages_go { TAIL } else { 0 };
        if let Some(split) = &self.split {
            return Plan { slice, length: split.pass.generations.into(), passes: 1, spare };
        }
        let map = atlas.map();
        let longest = self.tuning.longest_pass.min(map.topology.longest_pass(&self.rule));
        let Passes { length, count } =
            self.rhythm.plan(slice, longest, self.tuning.sleep, self.stride, map);
        Plan { slice, length, passes: count, spare }
    }

    /// Returns the texture that a pass reads, and the parameters that its shaders get. The pass has
    /// `length` generations, and is number `entry`, from 0, of a submission that starts from
    /// `slice`. This also records its stride and takes its generations off the margin.
    fn begin_pass(
        &mut self,
        atlas: &mut Atlas,
        slice: Slice,
        length: u64,
        entry: u32,
    ) -> (Side, Pass) {
        let stride = self.stride_at(slice.generation + u64::from(entry) * length, length);
        let last_stride = self.stride.replace(stride);
        let wakes_all = last_stride != Some(stride) || !self.tuning.sleep;
        let source = atlas.textures().cells.front_side().after(entry.into());
        let slots = atlas.map().links.len() as u32;
        atlas.use_margin(length);
        let pass = Pass {
            generations: length as u32,
            phase: stride.phase,
            side: source.after(1).number(),
            wake_all: wakes_all.into(),
            aged: slice.ages.is_on().into(),
            slots,
            entry,
            first_job: 0,
            // If the jobs may need several rows of workgroups, the rows are short, so that the last
            // has few idle ones.
            columns: if slots <= DISPATCH_LIMIT { DISPATCH_LIMIT } else { 256 },
        };
        (source, pass)
    }

    /// Submits so many passes, the first of which starts from `slice`.
    fn send_batch(
        &mut self,
        atlas: &mut Atlas,
        slice: Slice,
        length: u64,
        count: u64,
        shaders: &PassShaders,
    ) -> Result<Sent> {
        let entries = 0..count as u32;
        let passes =
            Vec::from_iter(entries.map(|entry| self.begin_pass(atlas, slice, length, entry)));
        let sent = atlas.recorder().send_batch(shaders, &passes)?;
        atlas.swap_textures(count);
        Ok(sent)
    }

    /// The size of the next batch, once `sent` of the plan's passes have been submitted. It has as
    /// many of the rest as fit in the margin, in one submission, and in the `time` that is left of
    /// the slice after the `queued` batches. It has no passes if nothing can be sent now.
    fn batch_size(
        &mut self,
        atlas: &Atlas,
        plan: Plan,
        sent: u64,
        time: Duration,
        queued: &VecDeque<Batch>,
    ) -> Amount {
        let Plan { slice, length, spare, .. } = plan;
        let awake =
            self.awake(atlas, self.stride_at(slice.generation + sent * length, length), slice.ages);
        // The world has fallen asleep, and the next slice skips the remaining passes.
        if awake == 0 && sent > 0 {
            return Amount::default();
        }
        let tiles_each = (awake + atlas.recorder().seam_tiles()).max(1);
        let queued_tiles = queued.iter().map(|batch| batch.size.tiles).sum();
        let in_time =
            self.pace(slice).tiles_in(time, length).saturating_sub(queued_tiles) / tiles_each;
        // A slice always makes one pass, however little time it has.
        let in_time = if sent == 0 { in_time.max(1) } else { in_time };
        // Half of the margin goes to each of the two batches that can be under way.
        let half_margin = (atlas.map().whole_margin() - spare) / 2;
        // A full map has every tile of a bounded grid, so the margin sets no limit.
        let in_margin = match atlas.map().is_full() {
            true => BATCH_PASSES.into(),
            false => atlas.margin().saturating_sub(spare).min(half_margin) / length,
        };
        let passes = (plan.passes - sent).min(in_margin).min(in_time).min(BATCH_PASSES.into());
        Amount { passes, tiles: passes * tiles_each }
    }

    /// Makes the plan's passes in batches, with up to two under way so that the GPU need not wait
    /// for the CPU. It sends no more once the passes, the time or the margin run out, and returns
    /// what was done.
    async fn run_batches(
        &mut self,
        atlas: &mut Atlas,
        plan: Plan,
        shaders: &PassShaders,
    ) -> Result<Amount> {
        let Plan { slice, length, .. } = plan;
        let started = Instant::now();
        let mut queued = VecDeque::<Batch>::new();
        let mut sent_passes = 0;
        let mut done = Amount::default();
        let mut may_go_on = true;
        let latency = atlas.gpu().latency().await?;
        let mut is_mostly_waiting = false;
        loop {
            let time_left = slice.time.saturating_sub(started.elapsed());
            let size = self.batch_size(atlas, plan, sent_passes, time_left, &queued);
            if may_go_on && size.passes > 0 && queued.len() < 2 {
                let rest = Slice { generation: slice.generation + sent_passes * length, ..slice };
                let sent = self.send_batch(atlas, rest, length, size.passes, shaders)?;
                queued.push_back(Batch { sent, size });
                sent_passes += size.passes;
                continue;
            }

            // Nothing more can be sent for now. If no batch is under way either, the slice is over.
            let Some(batch) = queued.pop_front() else { break };
            let work = WorkTime::new(batch.sent.receipt.time().await?, latency);
            let seam_tiles = batch.size.passes * atlas.recorder().seam_tiles();
            let tiles = atlas.take_report(batch.sent.report)? + seam_tiles;
            // The later batches have queued behind another, so only the first is timed.
            if done.passes == 0 {
                self.record(plan, tiles, work);
                is_mostly_waiting = work.most < latency;
            }
            done.tiles += tiles;
            done.passes += batch.size.passes;

            let wants_more = sent_passes < plan.passes && started.elapsed() < slice.time;
            may_go_on =
                may_go_on && wants_more && atlas.keep_up((sent_passes - done.passes) * length);
            // Keeping up may have made the first seam, whose shader is not among these.
            may_go_on &= atlas.recorder().seam_tiles() == 0 || shaders.seam.is_some();
        }
        // The margin limits a batch's length. If round trips took longer than the work, a wider one
        // saves time over a long jump.
        let has_far_to_go = (plan.passes - done.passes) * length > 8 * atlas.map().whole_margin();
        if is_mostly_waiting && has_far_to_go && !atlas.map().is_full() {
            atlas.widen_margin();
        }
        Ok(done)
    }

    /// Starts a pass that is too long for one slice, by having the GPU list its jobs. Later slices
    /// run those jobs, so the amount that this returns as done is zero.
    async fn begin_split(
        &mut self,
        atlas: &mut Atlas,
        plan: Plan,
        shaders: &PassShaders,
    ) -> Result<Amount> {
        let (source, pass) = self.begin_pass(atlas, plan.slice, plan.length, 0);
        let Sent { receipt, report } = atlas.recorder().send_schedule(shaders, source, pass)?;
        receipt.wait().await?;
        let jobs = atlas.take_report(report)? as u32;
        self.split = Some(Split { pass, jobs: 0..jobs });
        Ok(Amount::default())
    }

    /// Runs the next jobs of a split pass, `affordable` of them at most, and keeps the rest for the
    /// next slice. The result counts one pass if this piece finished it, and otherwise none.
    async fn run_piece(
        &mut self,
        atlas: &mut Atlas,
        plan: Plan,
        shaders: &PassShaders,
        Split { pass, jobs }: Split,
        affordable: u64,
    ) -> Result<Amount> {
        let latency = atlas.gpu().latency().await?;
        let most_jobs = affordable.min(DISPATCH_LIMIT.into()) as u32;
        let count = most_jobs.min(jobs.end - jobs.start);
        let piece = jobs.start..jobs.start + count;
        let is_last = piece.end == jobs.end;
        let source = atlas.textures().cells.front_side();
        let Sent { receipt, report } =
            atlas.recorder().send_piece(shaders, source, pass, piece.clone(), is_last)?;
        let work = WorkTime::new(receipt.time().await?, latency);
        atlas.take_report(report)?;
        // A short last piece is mostly overhead, and says little about the pace.
        if count >= most_jobs / 4 {
            self.record(plan, count.into(), work);
        }
        if is_last {
            atlas.swap_textures(1);
        } else {
            self.split = Some(Split { pass, jobs: piece.end..jobs.end });
        }
        Ok(Amount { passes: is_last.into(), tiles: count.into() })
    }
}
