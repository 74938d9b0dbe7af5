//! Plans the rounds of a long-range rule, and runs them.
//!
//! A *round* is some generations of the same tiles, each of which is a *job*. In each generation,
//! *unfold* copies the cells into plain arrays of bits called *sheets*, *count* gives a *verdict*
//! on whether each cell lives, and *settle* writes the next cells. A tile is *disturbed* if a
//! change could reach it during the round.
//!
//! A *slice* is one call's allowance of time and generations, and the *pace* is the measured time
//! that work takes. A *slot* is a tile's place in the atlas. Cells have two *colours*, as on a
//! checkerboard, if the neighbourhood is checkered or triangular, and otherwise one.

use std::ops::Range;

use emberlife_base::error::Result;
use emberlife_engine::ages::{Ages, FRESH};
use emberlife_engine::slice::{Slice, SliceResult, check_room};
use emberlife_engine::tiling::{Slot, Summary};
use emberlife_life::{Ranged, Rect, RuleSpec, TILE, TilePos};
use rustc_hash::FxHashSet;
use wgpu::{
    BindGroup, BindingResource, Buffer, BufferUsages as Usage, ComputePass, ComputePipeline,
};

use super::COUNT_LANES;
use super::lists::Lists;
use super::sheets::{Sheets, seen_in};
use crate::device::{Commands, Gpu, Owned};
use crate::gpu::atlas::Atlas;
use crate::gpu::engine::Tuning;
use crate::gpu::layout::WorkgroupLayout;
use crate::gpu::list::{LIST_COLUMNS, List};
use crate::gpu::ping_pong::Side;
use crate::gpu::pipelines::Pipelines;
use crate::gpu::plan::{Paces, WorkTime, shortest_slice};
use crate::gpu::self_test::long_range_works;
use crate::gpu::shader::Shader;

/// The most generations in a round, which bounds the size of a submission.
const LONGEST_ROUND: u64 = 64;
/// The turns of count.wgsl's loops that take about as long as a unit of
/// [`crate::gpu::plan::Pace`].
const TURNS_A_UNIT: u64 = 2000;

pub struct RangedStepper {
    spec: RuleSpec,
    lists: Lists,
    spans: List,
    intervals: List,
    /// The round that the last slice interrupted.
    round: Option<Round>,
    paces: Paces,
    /// Whether its stages may be used without a self-test.
    is_trusted: bool,
}

impl RangedStepper {
    pub fn new(gpu: &Gpu, spec: &RuleSpec, ranged: &Ranged, tuning: Tuning) -> Result<Self> {
        // The counting shaders have one form for software adapters and one for real GPUs. A given
        // layout chooses the form on any adapter: `Tall` the first, and any other the second.
        let is_software =
            tuning.layout.map_or(gpu.is_software(), |layout| layout == WorkgroupLayout::Tall);
        let lists = Lists::new(&spec.rule, ranged, spec.grid.rect(), is_software);
        let spans = List::of(gpu, &lists.spans)?;
        let intervals = List::of(gpu, &lists.intervals)?;
        Ok(Self {
            spec: spec.clone(),
            lists,
            spans,
            intervals,
            round: None,
            paces: Paces::guess(&spec.rule),
            is_trusted: tuning.layout.is_some(),
        })
    }

    /// What one generation of one tile weighs, in the units of the pace.
    fn weight(&self) -> u64 {
        self.lists.work.div_ceil(TURNS_A_UNIT)
    }
}

struct Round {
    generations: u64,
    /// Each job's slot, and whether a change could reach it. The others run only for their ages.
    slots: Vec<(Slot, bool)>,
    block_count: u32,
    /// The jobs that have been counted, in a generation that takes several slices.
    counted: u32,
    blocks: List,
    pieces: List,
    sheets: List,
    jobs: List,
    verdicts: List,
    totals: Owned<Buffer>,
}

impl Round {
    /// The new status of each tile of the finished round. `totals` has a word from the GPU for each
    /// job.
    fn summaries(&self, atlas: &Atlas, totals: &[u32], ages: Ages) -> Vec<(Slot, Summary)> {
        let drained = if ages.is_on() { self.generations.min(FRESH.into()) as u8 } else { 0 };
        let mut summaries = Vec::new();
        for (&(slot, is_disturbed), &total) in self.slots.iter().zip(totals) {
            // This is how many more generations the tile must run before its ages stop changing. It
            // starts again at `FRESH` if a cell may have changed, and otherwise counts down.
            let undrained = if is_disturbed {
                FRESH
            } else {
                atlas.map().statuses()[slot.index()].undrained.saturating_sub(drained)
            };
            // The low half of a total is the tile's population, and the high half says whether it
            // changed.
            let changes = (total >> 16 != 0).into();
            summaries.push((slot, Summary { population: total as u16, changes, undrained }));
        }
        summaries
    }
}

struct Stages {
    unfold: ComputePipeline,
    count: ComputePipeline,
    settle: ComputePipeline,
    /// What the count is told, in the slice's first generation and in its second.
    parameters: [List; 2],
}

/// A stage with its resources, ready to be recorded.
struct Dispatch<'a> {
    pipeline: &'a ComputePipeline,
    bound: Vec<BindGroup>,
    workgroups: u32,
}

impl<'a> Dispatch<'a> {
    /// Binds each list of `resources` as the bind group of its index. `workgroups` is the size of
    /// the dispatch, and with 0 the stage is left out.
    fn new(
        gpu: &Gpu,
        pipeline: &'a ComputePipeline,
        resources: &[Vec<BindingResource>],
        workgroups: u32,
    ) -> Self {
        let bound = (0..)
            .zip(resources)
            .map(|(index, group)| gpu.bind(&pipeline.get_bind_group_layout(index), group));
        Self { pipeline, bound: bound.collect(), workgroups }
    }

    fn record(&self, recorder: &mut ComputePass) {
        recorder.set_pipeline(self.pipeline);
        for (index, group) in (0..).zip(&self.bound) {
            recorder.set_bind_group(index, group, &[]);
        }
        // The workgroups are laid out in rows, as the items of a list are.
        recorder.dispatch_workgroups(
            self.workgroups.min(LIST_COLUMNS),
            self.workgroups.div_ceil(LIST_COLUMNS),
            1,
        );
    }
}

impl RangedStepper {
    /// Runs a new round, or as much more of an interrupted one as the slice has time for.
    pub async fn run_slice(&mut self, atlas: &mut Atlas, slice: Slice) -> Result<SliceResult> {
        let shape = self.lists.shape.clone();
        let aged = slice.ages.is_on();
        let settle =
            Shader::Settle { states: self.spec.rule.states(), colours: shape.colours, aged };
        let [unfold, count, settle] =
            [Shader::Unfold(self.spec.rule.clone()), Shader::Count(shape), settle]
                .map(|shader| Pipelines::get(atlas.gpu(), shader));
        // In a viewer, a shader may still be compiling, or the self-test still running.
        let (Some(unfold), Some(count), Some(settle)) = (unfold?, count?, settle?) else {
            return Ok(SliceResult::Waiting);
        };

        if !self.is_trusted && !long_range_works(atlas.gpu(), &self.spec.rule, slice.ages)? {
            return Ok(SliceResult::Waiting);
        }

        let latency = atlas.gpu().latency().await?;
        let time = slice.time.max(shortest_slice(latency));
        // This is how many tiles there is time to advance by one generation.
        let affordable = (self.paces.of(slice.ages).tiles_in(time, 1) / self.weight()).max(1);
        let mut round = match self.round.take() {
            Some(round) => round,
            None => match self.plan_round(atlas, slice, affordable).await? {
                Some(round) => round,
                // Nothing will ever change, so all the slice's generations pass without work.
                None => return Ok(SliceResult::Advanced(slice.most)),
            },
        };
        let job_count = round.slots.len() as u32;
        // Only a round of one generation can be split between slices.
        let end = if round.generations > 1 {
            job_count
        } else {
            (u64::from(round.counted) + affordable).min(job_count.into()) as u32
        };
        let jobs = round.counted..end;
        let readable = atlas
            .gpu()
            .allocate(|| atlas.gpu().buffer("totals", round.totals.size(), Usage::MAP_READ))?;
        let parameters = self.parameters(atlas.gpu(), slice, jobs.clone())?;
        let stages = Stages { unfold, count, settle, parameters };
        let mut commands = self.record_round(atlas, &stages, &round, jobs.clone(), slice);
        commands.encoder.copy_buffer_to_buffer(&round.totals, 0, &readable, 0, readable.size());
        let receipt = atlas.gpu().send(commands, Some((&readable, readable.size())))?;
        let work = WorkTime::new(receipt.time().await?, latency);
        let units = jobs.len() as u64 * round.generations * self.weight();
        self.paces.of(slice.ages).record(units, 1, work);
        if end < job_count {
            round.counted = end;
            self.round = Some(round);
            return Ok(SliceResult::Partial(1));
        }

        let totals: Vec<u32> =
            crate::device::take_mapped(&readable, readable.size(), bytemuck::pod_collect_to_vec)?;
        atlas.take_summaries(round.summaries(atlas, &totals, slice.ages));
        atlas.swap_textures(round.generations);
        Ok(SliceResult::Advanced(round.generations))
    }

    /// The tiles that a change could reach in so many `generations`, in reading order. They are
    /// those within `generations` times the rule's range of a tile that has just changed, across
    /// the edges of a torus too. It fails if they would not fit in the budget.
    fn disturbed(&self, atlas: &Atlas, generations: u64) -> Result<Vec<TilePos>> {
        // Under a rule that alternates, live cells that have just stayed may yet change.
        let is_restless = |(_, _, status): &(_, _, Summary)| {
            status.changes != 0 || status.population > 0 && self.spec.rule.alternates()
        };
        let mut reached = FxHashSet::default();
        for (_, pos, _) in atlas.map().tiles().filter(is_restless) {
            let own = pos.rect().intersection(self.spec.grid.rect()).unwrap_or(pos.rect());
            let within_range = own.grown(generations as i64 * self.spec.rule.range());
            check_room(within_range)?;
            // On a torus, a box that crosses an edge falls into several parts of the grid.
            let parts = seen_in(self.spec.grid, within_range);
            reached.extend(parts.flat_map(|(part, _)| Rect::tiles(part)));
            atlas.afford(reached.len().saturating_sub(atlas.map().used()) as u64)?;
        }
        let mut tiles = Vec::from_iter(reached);
        tiles.sort_unstable();
        Ok(tiles)
    }

    /// Chooses the tiles and the length of the next round, and makes its lists. There is time for
    /// `affordable` tiles to advance by one generation. It gives `None` if nothing will ever
    /// change.
    async fn plan_round(
        &mut self,
        atlas: &mut Atlas,
        slice: Slice,
        affordable: u64,
    ) -> Result<Option<Round>> {
        if atlas.map().wants_sweep() {
            atlas.sweep(slice.ages).await?;
        }
        // A change at a tile's edge enters the next tile at once. It moves by at most the rule's
        // range in each generation, so for this many it gets no further than that tile.
        let generations_to_cross = (TILE / self.spec.rule.range()).max(1) as u64;
        let disturbed = self.disturbed(atlas, generations_to_cross)?;
        // Undisturbed tiles run too while their ages are still draining.
        let mut tiles = Vec::new();
        for (_, pos, status) in atlas.map().tiles() {
            let is_draining = slice.ages.is_on() && status.undrained > 0;
            if is_draining && disturbed.binary_search(&pos).is_err() {
                tiles.push(pos);
            }
        }
        tiles.extend(&disturbed);
        if tiles.is_empty() {
            return Ok(None);
        }
        let is_everywhere = disturbed.len() as u64 == atlas.map().topology.tile_count();
        // A change cannot leave the round's tiles if they are the whole grid.
        let longest =
            if is_everywhere { LONGEST_ROUND } else { generations_to_cross.min(LONGEST_ROUND) };
        let generations = (affordable / tiles.len() as u64).clamp(1, slice.most.min(longest));
        let missing = Vec::from_iter(
            tiles.iter().copied().filter(|&pos| atlas.map().slot(pos) == Slot::EMPTY),
        );
        atlas.add_tiles(&missing).await?;

        let shape = self.lists.shape.clone();
        let gpu = atlas.gpu();
        let is_disturbed =
            FxHashSet::from_iter(disturbed.iter().map(|&pos| atlas.map().slot(pos).index()));
        let sheets =
            Sheets::new(tiles, self.spec.grid, self.spec.rule.range(), shape.layers, |pos| {
                atlas.map().slot(pos)
            });
        let count = sheets.jobs.len() as u64;
        // A verdict is one bit, and each cell of a job has one for each colour.
        let verdict_words = count * u64::from(shape.colours) * (TILE * TILE / 32) as u64;
        // The sheets and verdicts are charged to the budget as the slots that they would fill.
        let bytes = 4 * (sheets.words + verdict_words);
        atlas.afford(bytes.div_ceil(atlas.slot_bytes()))?;
        Ok(Some(Round {
            generations,
            slots: sheets
                .jobs
                .iter()
                .map(|job| (job.slot, is_disturbed.contains(&job.slot.index())))
                .collect(),
            block_count: sheets.blocks.len() as u32,
            counted: 0,
            blocks: List::of(gpu, &sheets.blocks)?,
            pieces: List::of(gpu, &sheets.pieces)?,
            sheets: List::blank(gpu, sheets.words)?,
            jobs: List::of(gpu, &sheets.jobs)?,
            verdicts: List::blank(gpu, verdict_words)?,
            totals: gpu.allocate(|| gpu.buffer("totals", 4 * count, Usage::STORAGE))?,
        }))
    }

    /// What the count is told in the slice's first generation and in its second, since a rule may
    /// alternate.
    fn parameters(&self, gpu: &Gpu, slice: Slice, jobs: Range<u32>) -> Result<[List; 2]> {
        let for_turn = |turn: usize| {
            let parity = (slice.generation % 2) as usize ^ turn;
            let mut ranges = self.lists.ranges[parity];
            ranges.jobs = [jobs.start, jobs.end];
            List::of::<[u32; 4]>(gpu, bytemuck::cast_slice(&[ranges]))
        };
        Ok([for_turn(0)?, for_turn(1)?])
    }

    /// Records the counting of some of the round's `jobs`. If they are its first jobs, the sheets
    /// are unfolded beforehand. If they are its last, every tile is settled afterwards.
    fn record_round(
        &self,
        atlas: &Atlas,
        stages: &Stages,
        round: &Round,
        jobs: Range<u32>,
        slice: Slice,
    ) -> Commands {
        let gpu = atlas.gpu();
        // Textures and the parity of the generation both take turns, so there are two sets of
        // dispatches.
        let turns =
            [0, 1].map(|turn| self.dispatches(atlas, stages, round, &jobs, slice.ages, turn));
        let mut commands = gpu.commands();
        let last = round.generations - 1;
        for generations in [0..last, last..last + 1] {
            // Every generation adds to the totals, so they are cleared again before the last, which
            // is the only one whose totals are wanted.
            commands.encoder.clear_buffer(&round.totals, 0, None);
            let dispatches = generations.flat_map(|generation| &turns[generation as usize % 2]);
            gpu.compute(&mut commands, |recorder| {
                for dispatch in dispatches.filter(|dispatch| dispatch.workgroups > 0) {
                    dispatch.record(recorder);
                }
            });
        }
        commands
    }

    /// The unfold, count and settle of one generation, in which only `jobs` are counted. `turn` is
    /// 0 for generations 0, 2, 4 and so on of the round, and 1 for the others.
    ///
    /// A generation may be split between slices. The unfold then has workgroups only with its first
    /// jobs, and the settle only with its last.
    fn dispatches<'a>(
        &self,
        atlas: &Atlas,
        stages: &'a Stages,
        round: &Round,
        jobs: &Range<u32>,
        ages: Ages,
        turn: usize,
    ) -> [Dispatch<'a>; 3] {
        let gpu = atlas.gpu();
        let shape = &self.lists.shape;
        let textures = atlas.textures();
        let cells = |side: Side| BindingResource::TextureView(&textures.cells.texture(side).view);
        let source = textures.cells.front_side().after(turn as u64);

        let unfolding = vec![
            round.blocks.binding(),
            round.pieces.binding(),
            round.sheets.binding(),
            cells(source),
        ];
        let blocks_to_unfold = if jobs.start == 0 { round.block_count } else { 0 };

        let mut counting = vec![stages.parameters[turn].binding()];
        // square.wgsl has its rule compiled in, and binds neither list.
        if shape.square.is_none() {
            counting.extend([self.spans.binding(), self.intervals.binding()]);
        }
        counting.extend([round.jobs.binding(), round.sheets.binding(), round.verdicts.binding()]);
        // A tile is 4 words wide, and an invocation takes `words` of them down `height` rows.
        let invocations =
            jobs.len() as u32 * shape.colours * 4 * TILE as u32 / shape.height / shape.words;

        let mut settling = vec![vec![
            round.jobs.binding(),
            round.verdicts.binding(),
            round.totals.as_entire_binding(),
            cells(source),
            cells(source.after(1)),
        ]];
        if ages.is_on()
            && let Some(halves) = &textures.ages
        {
            settling
                .push(halves.iter().map(|half| BindingResource::TextureView(&half.view)).collect());
        }
        let job_count = round.slots.len() as u32;
        let tiles_to_settle = if jobs.end == job_count { job_count } else { 0 };

        [
            Dispatch::new(gpu, &stages.unfold, &[unfolding], blocks_to_unfold),
            Dispatch::new(gpu, &stages.count, &[counting], invocations.div_ceil(COUNT_LANES)),
            Dispatch::new(gpu, &stages.settle, &settling, tiles_to_settle),
        ]
    }
}
