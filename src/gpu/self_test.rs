//! No shader is trusted with a world until it has compiled, and has advanced a small soup as the
//! reference engine does. The step's layout is the best that passes.
//!
//! The *step* is the shader that advances tiles, and its *layout* is how a workgroup shares out a
//! tile. *Walls* are the dead edges of a bounded grid.

use std::sync::OnceLock;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::yield_now;
use emberlife_engine::ages::{AgedTile, Ages};
use emberlife_engine::reference::Reference;
use emberlife_engine::samples::Raster;
use emberlife_engine::slice::{HEADLESS_SLICE, Reports, Slice, SliceResult};
use emberlife_engine::store::{Allowance, TileStore};
use emberlife_engine::tiling::{PASS, Topology};
use emberlife_life::{Edges, Grid, Point, Rect, Rule, RuleSpec, Soup, TILE, TilePos};
use rustc_hash::FxHashMap;
use wgpu::ComputePipeline;

use super::atlas::Atlas;
use super::autotuner::Autotuner;
use super::engine::{GpuEngine, Tuning};
use super::layout::WorkgroupLayout;
use super::pipelines::Pipelines;
use super::shader::{Shader, Step};
use crate::device::{BackgroundCache, Gpu, Waiting};

/// Tall with ages takes seconds to compile, which a world of fewer tiles than this never earns
/// back.
const SMALL_WORLD: usize = 200;

/// A strip down the edge of a tile and one across it, which between them meet every lane, bit and
/// halo.
const STRIPS: [Rect; 2] = [
    Rect { min: Point::new(-10, -20), max: Point::new(9, 124) },
    Rect { min: Point::new(-20, 52), max: Point::new(124, 59) },
];

/// What is tested.
#[derive(Clone, PartialEq, Eq, Hash)]
enum TestedShader {
    Step(Step),
    /// The three stages of a long-range rule.
    LongRange {
        rule: Rule,
        aged: bool,
    },
}

#[derive(Default)]
struct SelfTests {
    /// Why each shader cannot be used, if it cannot.
    verdicts: BackgroundCache<TestedShader, Result<(), String>>,
    /// A viewer's self-tests have a device of their own. A surface cannot be resized while another
    /// thread submits, and a software adapter compiles at the first dispatch, which would hold up
    /// the frames.
    spare_device: OnceLock<Option<Gpu>>,
}

/// The part of the test soup that lies in the tile at `pos`. So that every state is tested, the
/// live cells of rows 0, 3, 6 and so on take the rule's states 1, 2, 3 and so on in turn.
fn soup_tile(spec: &RuleSpec, pos: TilePos) -> Result<(TilePos, AgedTile)> {
    let soup = Soup::new(0.4, 1)?;
    let mut cells = soup.tile(pos, STRIPS[0]);
    cells.merge(soup.tile(pos, STRIPS[1]));
    cells.crop(pos, spec.grid.rect());
    let live_states = usize::from(spec.rule.states() - 1);
    for row in (0..TILE as usize).step_by(3) {
        cells.paint(row, cells.occupied(row), (1 + row / 3 % live_states) as u8);
    }
    let mut tile = AgedTile::default();
    tile.edit(cells);
    Ok((pos, tile))
}

/// Puts the test soup into the tiles of `area`, advances it a little, and reads those tiles back.
async fn run_soup(
    store: &mut dyn TileStore,
    spec: &RuleSpec,
    area: Rect,
    ages: Ages,
) -> Result<Vec<AgedTile>> {
    let positions = Vec::from_iter(area.tiles());
    let tiles: Result<Vec<_>> = area.tiles().map(|pos| soup_tile(spec, pos)).collect();
    store.reserve(&positions).await?;
    store.write(&tiles?).await?;
    // Under a long range, two generations have each stage read what the one before it wrote.
    let end = if spec.rule.long_range().is_some() { 2 } else { PASS };
    let mut generation = 0;
    while generation < end {
        let most = end - generation;
        let slice =
            Slice { generation, most, ages, time: HEADLESS_SLICE, reports: Reports::Awaited };
        match store.advance(slice).await? {
            SliceResult::Advanced(generations) => generation += generations,
            SliceResult::Partial(_) | SliceResult::Waiting => yield_now().await,
        }
    }
    store.read(&positions, ages).await
}

/// Runs the soup with the `tested` shader and on the reference engine. If they differ, the error is
/// `Error::Invalid`.
async fn self_test(gpu: &Gpu, tested: TestedShader, is_for_viewer: bool) -> Result<()> {
    let (spec, aged, layout) = match tested {
        TestedShader::Step(Step { rule, layout, walls, aged }) => {
            // The walls of this grid fall inside tiles, just where the strips end.
            let grid = if walls { Grid::new(250, 250, Edges::Dead)? } else { Grid::default() };
            (RuleSpec { rule, grid }, aged, layout)
        }
        TestedShader::LongRange { rule, aged } => {
            // A small grid keeps the reference quick at any range.
            let grid = Grid::new(48, 120, Edges::Dead)?;
            let usual =
                if gpu.is_software() { WorkgroupLayout::Tall } else { WorkgroupLayout::Portable };
            (RuleSpec { rule, grid }, aged, usual)
        }
    };
    let ages = Ages::on_if(aged);
    let area = STRIPS[0].union(STRIPS[1]);
    let allowance = Allowance { budget: u64::MAX, limit: u64::MAX };
    // A layout that is given is used unchecked, so this engine starts no self-test of its own.
    let tuning = Tuning { layout: Some(layout), ..Tuning::default() };
    let mut engine = GpuEngine::new(gpu, &spec, ages, allowance, tuning)?;
    let found = run_soup(&mut engine, &spec, area, ages).await?;
    if found != run_soup(&mut Reference::new(&spec, allowance), &spec, area, ages).await? {
        return Err(Error::invalid("it computes wrong cells"));
    }
    if is_for_viewer {
        // This leaves the sampler in the driver's cache too.
        let raster = Raster::covering(area, 0);
        engine.sample(raster, ages).await?.into_vec(raster).await?;
    }
    Ok(())
}

/// Compiles and tests a shader, once for each device. Returns `Ok` if it may be used, or else the
/// reason why not. A viewer does not wait, and gets `None` until the test is over.
fn verdict(gpu: &Gpu, tested: TestedShader) -> Option<Result<(), String>> {
    let key = tested.clone();
    let own = gpu.for_background();
    let is_for_viewer = gpu.waiting == Waiting::Poll;
    let judge = async move || {
        // This waits until a step shader has compiled. If the driver refuses it, the `?` makes the
        // driver's message the verdict.
        while let TestedShader::Step(step) = &tested
            && Pipelines::attempt(&own, Shader::Step(step.clone())).transpose()?.is_none()
        {
            yield_now().await;
        }
        let self_tests = own.shared(SelfTests::default);
        let twin = if is_for_viewer {
            self_tests.spare_device.get_or_init(|| own.twin().ok()).as_ref()
        } else {
            None
        };
        match self_test(twin.unwrap_or(&own), tested, is_for_viewer).await {
            Err(Error::Invalid(cause)) => Err(cause),
            // Any other error is the device's fault and not the shader's. The real world will get
            // the same error, and report it.
            _ => Ok(()),
        }
    };
    gpu.shared(SelfTests::default).verdicts.get(key, gpu.waiting, judge)
}

/// Runs a small soup as a world under `spec` would be run, so that its shaders are compiled and tested
/// before it comes.
pub async fn rehearse(gpu: &Gpu, spec: &RuleSpec, ages: Ages) -> Result<()> {
    let is_walled = Topology::new(spec.grid).has_walls() || spec.rule.long_range().is_some();
    let grid = if is_walled { Grid::new(250, 250, Edges::Dead)? } else { Grid::default() };
    let spec = RuleSpec { rule: spec.rule.clone(), grid };
    let allowance = Allowance { budget: u64::MAX, limit: u64::MAX };
    let mut engine = GpuEngine::new(gpu, &spec, ages, allowance, Tuning::default())?;
    run_soup(&mut engine, &spec, STRIPS[0].union(STRIPS[1]), ages).await.map(drop)
}

/// Whether a long-range rule's stages have passed. In a viewer it is false while they are tested.
pub fn long_range_works(gpu: &Gpu, rule: &Rule, ages: Ages) -> Result<bool> {
    let tested = TestedShader::LongRange { rule: rule.clone(), aged: ages.is_on() };
    let passed = verdict(gpu, tested).transpose();
    let condemn = |cause| gpu.condemn(&format!("cannot run long-range rules: {cause}"));
    Ok(passed.map_err(condemn)?.is_some())
}

/// Chooses the step shader for one rule.
pub struct StepChoice {
    rule: Rule,
    /// A layout that is used unchecked, for benchmarks and verification.
    given: Option<WorkgroupLayout>,
    /// What each layout becomes for this rule. Working that out builds the rule's circuit, which is
    /// slow.
    fitted: FxHashMap<(WorkgroupLayout, bool), WorkgroupLayout>,
}

impl StepChoice {
    pub fn new(rule: &Rule, given: Option<WorkgroupLayout>) -> Self {
        Self { rule: rule.clone(), given, fitted: FxHashMap::default() }
    }

    fn step(&self, atlas: &Atlas, layout: WorkgroupLayout, ages: Ages) -> Step {
        Step {
            rule: self.rule.clone(),
            layout,
            walls: atlas.map().topology.has_walls(),
            aged: ages.is_on(),
        }
    }

    /// The layouts to try, best first.
    fn candidates(&self, atlas: &Atlas, ages: Ages) -> Vec<WorkgroupLayout> {
        if let Some(given) = self.given {
            return vec![given];
        }
        let mut ranking = Autotuner::with(atlas.gpu(), |tuner| tuner.ranking());
        if ages.is_on() && atlas.map().used() < SMALL_WORLD {
            ranking.retain(|&layout| layout != WorkgroupLayout::Tall);
        }
        ranking
    }

    /// The best layout that works and its shader, or in a viewer `None` while they are being
    /// readied.
    pub fn best(
        &mut self,
        atlas: &Atlas,
        ages: Ages,
    ) -> Result<Option<(WorkgroupLayout, ComputePipeline)>> {
        let gpu = atlas.gpu();
        let mut causes = Vec::new();
        for asked in self.candidates(atlas, ages) {
            let layout = *self
                .fitted
                .entry((asked, ages.is_on()))
                .or_insert_with(|| asked.fitted(&self.rule, ages));
            let step = self.step(atlas, layout, ages);
            let verdict = if self.given.is_some() {
                Some(Ok(()))
            } else {
                verdict(gpu, TestedShader::Step(step.clone()))
            };
            match verdict {
                None => return Ok(None),
                Some(Ok(())) => {
                    let pipeline = Pipelines::get(gpu, Shader::Step(step))?;
                    return Ok(pipeline.map(|pipeline| (layout, pipeline)));
                }
                Some(Err(cause)) => causes.push(cause),
            }
        }
        // Every layout has failed, and the reason given is that of the best.
        let first_cause = causes.swap_remove(0);
        Err(gpu.condemn(&format!("cannot run the step in any shape: {first_cause}")))
    }

    /// The layout that the autotuner wants timed, if it is ready.
    pub fn next_to_time(&self, atlas: &Atlas) -> Option<(WorkgroupLayout, ComputePipeline)> {
        let gpu = atlas.gpu();
        let layout = Autotuner::with(gpu, |tuner| tuner.next_to_time())?;
        let step = self.step(atlas, layout, Ages::Off);
        // There is no verdict while the test is still running.
        let outcome = verdict(gpu, TestedShader::Step(step.clone()))?;
        if outcome.is_err() {
            // A layout that fails its test is recorded as taking for ever, so that the autotuner
            // moves on.
            Autotuner::with(gpu, |tuner| tuner.record(layout, std::time::Duration::MAX, 1));
            return None;
        }
        let Some(Ok(pipeline)) = Pipelines::attempt(gpu, Shader::Step(step)) else { return None };
        Some((layout, pipeline))
    }
}
