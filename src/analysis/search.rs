//! Runs many soups until they settle, and tallies what they leave.
//!
//! Each thread takes a block of seeds at a time. Settling and the census are the same code as for
//! one pattern, so a soup gives what `census` gives for its seed.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::Duration;

use serde::Serialize;

use super::apgcode::{PATHOLOGICAL, common_name};
use super::judgement::Ending;
use super::orbit::Lab;
use super::settling::{OnGrowth, Settling, check_fitness};
use crate::engine::small_world::SmallWorld;
use crate::engine::{Change, Runtime};
use crate::error::{Error, Result};
use crate::life::{Cell, Pattern, Rect, RuleSpec, Shape, Soup};
use crate::progress::Progress;
use crate::wording::grouped;

/// The longest lifespans that are kept.
const LONGEST_KEPT: usize = 10;
/// The most soups in a block, and the most cells that they may fill.
const LARGEST_BLOCK: u64 = 512;
const BLOCK_CELLS: u64 = 1 << 20;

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
    /// This is cancelled when the search ends.
    progress: &'a Progress,
}

impl Worker<'_> {
    fn run_block(&mut self, seeds: Range<u64>) -> Result<Block> {
        let mut block = Block::default();
        for seed in seeds {
            let settling =
                Settling::new(self.soups.small_world(seed)?, self.soups.max, OnGrowth::Ignore);
            block.add(seed, &settling.finish(&mut self.lab, self.progress)?);
        }
        Ok(block)
    }

    /// Works through blocks of seeds until there are none, or `send` refuses one. `blocks` is told
    /// the most seeds wanted.
    fn work(
        &mut self,
        blocks: impl Fn(u64) -> Option<Range<u64>>,
        mut send: impl FnMut(Result<Block>) -> bool,
    ) {
        let mut done = 0;
        // Blocks start small, so that a slow search shows progress and an interrupt loses little.
        while let Some(seeds) = blocks(1 + done / 32) {
            done += seeds.end - seeds.start;
            if !send(self.run_block(seeds)) {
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
            // Blocks come in the order of their seeds, so a known find already has its first seed.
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

/// `each` is given the soups in the order of their seeds. `on_tally` sees the totals every so
/// often. Returns the haul of those that were given to `each`, with the error if one ended it
/// early.
pub fn search(
    runtime: &Runtime,
    soups: &Soups,
    progress: &Progress,
    mut each: impl FnMut(&Outcome) -> Result<()>,
    mut on_tally: impl FnMut(&Tally),
) -> (Haul, Result<()>) {
    let mut tally = Tally {
        series: soups,
        soups: 0,
        unsettled: 0,
        longest: Vec::new(),
        finds: BTreeMap::new(),
    };
    let ended = share_out(runtime, soups, |block| {
        if let Some(block) = block {
            tally.add(block, &mut each)?;
        }
        on_tally(&tally);
        progress.report(tally.soups, soups.count)
    });
    (tally.haul(), ended)
}

/// Gives `take` each block in order, or `None` when there has been none for a moment.
fn share_out(
    runtime: &Runtime,
    soups: &Soups,
    mut take: impl FnMut(Option<Block>) -> Result<()>,
) -> Result<()> {
    let end = soups
        .first_seed
        .checked_add(soups.count)
        .ok_or_else(|| Error::invalid("seeds are counted up to 2^64 - 1"))?;
    check_fitness(runtime, &soups.overlay, soups.max)?;
    // A listed cell takes 24 bytes, and each thread holds a few copies of a soup.
    let needed = soups.area().saturating_mul(64);
    let threads = (runtime.threads.count() as u64).min(runtime.budget / needed);
    if threads == 0 {
        return Err(Error::MemoryBudget { needed, budget: runtime.budget });
    }
    let largest =
        soups.count.div_ceil(4 * threads).min(LARGEST_BLOCK).min(BLOCK_CELLS / soups.area()).max(1);
    let next = AtomicU64::new(0);
    let workers_progress = Progress::default();
    let one_thread = runtime.clone().with_threads(1);
    let blocks = |wanted: u64| {
        let size = wanted.min(largest);
        let first = soups.first_seed.saturating_add(next.fetch_add(size, Ordering::Relaxed));
        (first < end).then(|| first..end.min(first.saturating_add(size)))
    };
    let worker = || Worker {
        soups,
        lab: Lab::new(&one_thread, &soups.overlay.spec.rule),
        progress: &workers_progress,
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
        // A block that finishes out of turn waits here, by its first seed, until that seed is due.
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
        // The scope waits for every worker. Cancelling stops those in a soup, and dropping
        // `receive`, which owns the receiver, frees those that are blocked on a full channel.
        workers_progress.cancel();
        drop(receive);
        ended
    })
}
