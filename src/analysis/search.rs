//! Runs many soups until they settle, and tallies what they leave.
//!
//! Each thread takes a block of seeds at a time. On the GPU, a block's soups share each round's
//! dispatches. Settling and the census are the same code either way, so a soup gives what `census`
//! gives for its seed.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::Duration;

use serde::Serialize;
use web_time::Instant;

use super::apgcode::{PATHOLOGICAL, common_name};
use super::judgement::Ending;
use super::orbit::Lab;
use super::settling::{OnGrowth, Settling, check_fitness};
use crate::engine::small_world::{SmallWorld, advance_together};
use crate::engine::{Change, EngineChoice, EngineConfig};
use crate::error::{Error, Result};
use crate::life::{Cell, Pattern, Rect, RuleSpec, Shape, Soup};
use crate::wording::grouped;

/// The longest lifespans that are kept.
const LONGEST_KEPT: usize = 10;
/// The most soups in a block, and the most cells that they may fill.
const LARGEST_BLOCK: u64 = 512;
const BLOCK_CELLS: u64 = 1 << 20;
/// Under `auto`, a thread that has worked this long times a block on the GPU, and keeps the faster
/// way.
const GPU_TRIAL_AFTER: Duration = Duration::from_secs(3);

/// A series of soups.
#[derive(Clone)]
pub struct Soups {
    /// The rule, the grid, and cells that are laid over each soup with their box cleared.
    pub overlay: Pattern,
    pub rect: Rect,
    pub density: f64,
    pub first_seed: u64,
    pub count: u64,
    /// The generations that each is given.
    pub max: u64,
}

impl Soups {
    pub const USUAL_SIZE: [u64; 2] = [16, 16];

    /// The series whose first soup is the world that `changes` make.
    pub fn like(
        spec: &RuleSpec,
        generation: u64,
        changes: &[Change],
        count: u64,
        max: u64,
    ) -> Self {
        let overlay = Pattern { spec: spec.clone(), generation, ..Pattern::default() };
        let mut soups =
            Self { overlay, rect: Rect::centred(1, 1), density: 0.0, first_seed: 0, count, max };
        for change in changes {
            match change {
                Change::Soup { rect, soup } => {
                    (soups.rect, soups.density, soups.first_seed) =
                        (*rect, soup.density(), soup.seed())
                }
                Change::Stamp { cells, .. } => soups.overlay.cells = (**cells).clone(),
                Change::Draw { .. } | Change::Rule(_) => {}
            }
        }
        soups
    }

    fn small_world(&self, seed: u64) -> Result<SmallWorld> {
        let soup = Soup::new(self.density, seed)?;
        let cleared = self.overlay.cells.bounds();
        let mut cells = Vec::from_iter(self.overlay.cells.iter());
        for pos in self.rect.tiles() {
            cells.extend(
                soup.tile(pos, self.rect)
                    .iter(pos)
                    .filter(|cell| !cleared.is_some_and(|rect| rect.contains(cell.0))),
            );
        }
        let cells = cells.into_iter().map(|(at, state)| Cell::new(at, state)).collect();
        Ok(SmallWorld::new(&self.overlay.spec, self.overlay.generation, &cells))
    }

    fn area(&self) -> u64 {
        (self.rect.width() as u64).saturating_mul(self.rect.height() as u64)
    }
}

/// How one soup ended.
pub struct Outcome {
    pub seed: u64,
    pub settled: Option<u64>,
    pub population: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Lifespan {
    pub seed: u64,
    pub lifespan: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Find {
    pub apgcode: String,
    pub name: Option<&'static str>,
    pub count: u64,
    /// The first soup that made it.
    pub seed: u64,
    #[serde(skip)]
    pub picture: Shape,
}

/// What a search found. Scripts depend on these names.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Haul {
    pub rule: String,
    pub density: f64,
    pub soups: u64,
    pub unsettled: u64,
    pub longest: Vec<Lifespan>,
    /// The commonest comes first.
    pub objects: Vec<Find>,
}

impl Haul {
    pub fn headline(&self) -> String {
        let objects: u64 = self.objects.iter().map(|find| find.count).sum();
        format!(
            "{} at density {}: {} {}, {} unsettled, {} objects",
            self.rule,
            self.density,
            grouped(self.soups),
            if self.soups == 1 { "soup" } else { "soups" },
            grouped(self.unsettled),
            grouped(objects)
        )
    }
}

impl fmt::Display for Haul {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.headline())?;
        for Lifespan { seed, lifespan } in self.longest.iter().take(3) {
            write!(f, "\n  seed {seed} lasts {} generations", grouped(*lifespan))?;
        }
        let all: u64 = self.objects.iter().map(|find| find.count).sum();
        if all > 0 {
            write!(f, "\n{:>12} {:>8}  {:<12}{:<24}apgcode", "count", "share", "seed", "name")?;
        }
        for Find { apgcode, name, count, seed, .. } in &self.objects {
            let share = 100.0 * *count as f64 / all as f64;
            write!(
                f,
                "\n{:>12} {share:>7.3}%  {seed:<11} {:<24}{apgcode}",
                grouped(*count),
                name.unwrap_or("")
            )?;
        }
        Ok(())
    }
}

/// The results of some soups in a row.
#[derive(Default)]
struct Block {
    outcomes: Vec<Outcome>,
    finds: BTreeMap<String, Find>,
}

impl Block {
    fn add(&mut self, seed: u64, ending: &Ending) {
        let Ending { world, groups, others, .. } = ending;
        self.outcomes.push(Outcome {
            seed,
            settled: ending.settled(),
            population: world.population(),
        });
        let parts = groups
            .iter()
            .flat_map(|group| &group.orbit.parts)
            .map(|part| (&*part.code, &part.phases[0]));
        for (code, cells) in parts.chain(others.iter().map(|cells| (PATHOLOGICAL, cells))) {
            if let Some(find) = self.finds.get_mut(code) {
                find.count += 1;
                find.seed = find.seed.min(seed);
            } else {
                self.finds.insert(
                    code.into(),
                    Find {
                        apgcode: code.into(),
                        name: common_name(code),
                        count: 1,
                        seed,
                        picture: cells.clone(),
                    },
                );
            }
        }
    }
}

struct Worker<'a> {
    soups: &'a Soups,
    lab: Lab,
    is_stopped: &'a AtomicBool,
}

impl Worker<'_> {
    fn check(is_stopped: &AtomicBool) -> Result<()> {
        if is_stopped.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    fn one_by_one(&mut self, seeds: Range<u64>) -> Result<Block> {
        let mut block = Block::default();
        for seed in seeds {
            let settling =
                Settling::new(self.soups.small_world(seed)?, self.soups.max, OnGrowth::Ignore);
            block.add(seed, &settling.finish(&mut self.lab, |_| Self::check(self.is_stopped))?);
        }
        Ok(block)
    }

    fn together(&mut self, config: &EngineConfig, seeds: Range<u64>) -> Result<Block> {
        let start = |seed| {
            Ok((
                seed,
                Settling::new(self.soups.small_world(seed)?, self.soups.max, OnGrowth::Ignore),
            ))
        };
        let mut running = seeds.map(start).collect::<Result<Vec<_>>>()?;
        let mut block = Block::default();
        while !running.is_empty() {
            Self::check(self.is_stopped)?;
            for (seed, mut settling) in std::mem::take(&mut running) {
                match settling.look(&mut self.lab, &mut || Self::check(self.is_stopped))? {
                    Some(ending) => block.add(seed, &ending),
                    None => running.push((seed, settling)),
                }
            }
            let stride = running.first().map_or(0, |soup| soup.1.stride());
            advance_together(
                config,
                &mut Vec::from_iter(running.iter_mut().map(|soup| &mut soup.1.world)),
                stride,
            )?;
        }
        block.outcomes.sort_by_key(|outcome| outcome.seed);
        Ok(block)
    }

    /// Works through blocks of seeds until there are none, or `send` refuses one. `blocks` is told
    /// the most seeds wanted.
    fn work(
        &mut self,
        blocks: impl Fn(u64) -> Option<Range<u64>>,
        mut send: impl FnMut(Result<Block>) -> bool,
    ) {
        let mut config = self.lab.stepper.config.clone();
        let mut on_gpu = config.choice == EngineChoice::Gpu;
        let mut may_try = config.choice == EngineChoice::Auto;
        let started = Instant::now();
        let mut done = 0;
        loop {
            let before = started.elapsed();
            let is_due = before > GPU_TRIAL_AFTER && std::mem::take(&mut may_try);
            // A software adapter would only take the same cores by a longer road.
            let is_trial = is_due && config.open_gpu().is_some_and(|gpu| !gpu.is_software());
            // On the CPU blocks start small, so that a slow search shows progress and an interrupt
            // loses little.
            let Some(seeds) =
                blocks(if on_gpu || is_trial { LARGEST_BLOCK } else { 1 + done / 32 })
            else {
                return;
            };
            let begun = Instant::now();
            let count = seeds.end - seeds.start;
            let block = match on_gpu || is_trial {
                true => self
                    .together(&EngineConfig { choice: EngineChoice::Gpu, ..config.clone() }, seeds),
                false => self.one_by_one(seeds),
            };
            on_gpu |= is_trial
                && begun.elapsed().as_secs_f64() / (count as f64)
                    < before.as_secs_f64() / done as f64;
            done += count;
            if !send(block) {
                return;
            }
        }
    }
}

/// What a search has found so far.
pub struct Tally<'a> {
    series: &'a Soups,
    pub soups: u64,
    unsettled: u64,
    longest: Vec<Lifespan>,
    finds: BTreeMap<String, Find>,
}

impl Tally<'_> {
    fn add(&mut self, block: Block, each: &mut impl FnMut(&Outcome) -> Result<()>) -> Result<()> {
        for outcome in &block.outcomes {
            each(outcome)?;
            self.soups += 1;
            match outcome.settled {
                Some(settled) => self.longest.push(Lifespan {
                    seed: outcome.seed,
                    lifespan: settled - self.series.overlay.generation,
                }),
                None => self.unsettled += 1,
            }
        }
        self.longest.sort_by_key(|soup| std::cmp::Reverse(soup.lifespan));
        self.longest.truncate(LONGEST_KEPT);
        for (code, find) in block.finds {
            self.finds.entry(code).and_modify(|known| known.count += find.count).or_insert(find);
        }
        Ok(())
    }

    pub fn haul(&self) -> Haul {
        let mut objects = Vec::from_iter(self.finds.values().cloned());
        objects.sort_by_key(|find| std::cmp::Reverse(find.count));
        Haul {
            rule: self.series.overlay.spec.to_string(),
            density: self.series.density,
            soups: self.soups,
            unsettled: self.unsettled,
            longest: self.longest.clone(),
            objects,
        }
    }
}

/// `each` is given the soups in the order of their seeds. `between` hears how it is going, and may
/// stop the search. Returns the haul of those that were given to `each`, with the error if one
/// ended it early.
pub fn search(
    config: &EngineConfig,
    soups: &Soups,
    mut each: impl FnMut(&Outcome) -> Result<()>,
    mut between: impl FnMut(&Tally) -> Result<()>,
) -> (Haul, Result<()>) {
    let mut tally = Tally {
        series: soups,
        soups: 0,
        unsettled: 0,
        longest: Vec::new(),
        finds: BTreeMap::new(),
    };
    let ended = share_out(config, soups, |block| {
        if let Some(block) = block {
            tally.add(block, &mut each)?;
        }
        between(&tally)
    });
    (tally.haul(), ended)
}

/// Gives `take` each block in order, or `None` when there has been none for a moment.
fn share_out(
    config: &EngineConfig,
    soups: &Soups,
    mut take: impl FnMut(Option<Block>) -> Result<()>,
) -> Result<()> {
    let end = soups
        .first_seed
        .checked_add(soups.count)
        .ok_or_else(|| Error::invalid("seeds are counted up to 2^64 - 1"))?;
    check_fitness(config, &soups.overlay, soups.max)?;
    // A listed cell takes 24 bytes, and each thread holds a few copies of a soup.
    let needed = soups.area().saturating_mul(64);
    let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
    let threads = cores.min(config.budget / needed);
    if threads == 0 {
        return Err(Error::MemoryBudget { needed, budget: config.budget });
    }
    let largest =
        soups.count.div_ceil(4 * threads).min(LARGEST_BLOCK).min(BLOCK_CELLS / soups.area()).max(1);
    let next = AtomicU64::new(0);
    let is_stopped = AtomicBool::new(false);
    let blocks = |wanted: u64| {
        let size = wanted.min(largest);
        let first = soups.first_seed.saturating_add(next.fetch_add(size, Ordering::Relaxed));
        (first < end).then(|| first..end.min(first.saturating_add(size)))
    };
    let worker = || Worker {
        soups,
        lab: Lab::new(config, &soups.overlay.spec.rule),
        is_stopped: &is_stopped,
    };
    if crate::IN_BROWSER {
        let mut ended = Ok(());
        worker().work(blocks, |block| {
            ended = block.and_then(|block| take(Some(block)));
            ended.is_ok()
        });
        return ended;
    }
    std::thread::scope(|scope| {
        let (sender, receiver) = sync_channel(threads as usize);
        for _ in 0..threads {
            let sender = sender.clone();
            scope.spawn(move || worker().work(blocks, |block| sender.send(block).is_ok()));
        }
        drop(sender);
        let mut early = BTreeMap::new();
        let mut due = soups.first_seed;
        let mut receive = move || loop {
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Ok(block) => {
                    let block: Block = block?;
                    early.insert(block.outcomes[0].seed, block);
                }
                Err(RecvTimeoutError::Timeout) => take(None)?,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            while let Some(block) = early.remove(&due) {
                due += block.outcomes.len() as u64;
                take(Some(block))?;
            }
        };
        let ended = receive();
        is_stopped.store(true, Ordering::Relaxed);
        drop(receive);
        ended
    })
}
