//! Checks a request to advance some boards, cuts it into jobs, and shares those among the threads.
//!
//! A *run* is boards that lie one after another in the caller's arrays, and that have the same rule and
//! number of generations. A *stack* advances many boards together.

use std::num::NonZeroU64;

use emberlife_base::error::{Error, Result};
use emberlife_base::threads::Threads;

use super::job::{Job, Output, Run};
use super::sheet::COLUMN;
use super::{Boards, Kind, is_wolfram};
use crate::logic::states::Gates;
use crate::{EngineChoice, Runtime};

/// The words in each plane of a stack, which then stays in the first-level cache.
const WORDS_IN_A_STACK: usize = 3000;

/// An engine repays its setting up over so many generations, as its tiles fall asleep. On a large board
/// it does so sooner.
const LONG_RUN: u64 = 1 << 14;
const LONG_RUN_IF_LARGE: u64 = 1 << 11;
const LARGE_BOARD: usize = 1 << 18;

/// A strip of a large board has at least so many rows, and so many for each row of its two margins.
const LEAST_STRIP: usize = 62;
const STRIP_FOR_A_MARGIN: usize = 8;

/// Work is counted in words that are advanced by one generation of Life, which take about 0.1 ns each.
/// Packing and unpacking a word takes as long as so many.
const WORK_OF_PACKING: f64 = 12.0;
/// Less work than the first is not worth waking the threads for, and less than the second is over before
/// anyone would cancel it.
const WORTH_SHARING: f64 = 2e6;
const WORTH_FOLLOWING: f64 = 1e9;

/// What is wanted of some boards, and the room for it.
pub enum Wanted<'a> {
    /// The last generation of each, in place of its first.
    InPlace(&'a mut [u8]),
    /// The last generation of each.
    End { start: &'a [u8], end: &'a mut [u8] },
    /// Each one's first generation and those `every` so many later, board after board.
    Frames { start: &'a [u8], every: NonZeroU64, frames: &'a mut [u8] },
    /// Each one's population in every generation, board after board.
    Populations { start: &'a [u8], counts: &'a mut [u64] },
}

impl<'a> Wanted<'a> {
    /// All the boards as one run, which has the most generations of any.
    fn into_run(self, area: usize, generations: u64) -> Result<Run<'a>> {
        let (start, output) = match self {
            Self::InPlace(states) => (None, Output::End(states)),
            Self::End { start, end } => (Some(start), Output::End(end)),
            Self::Frames { start, every, frames } => {
                (Some(start), Output::Frames { states: frames, every: every.get() })
            }
            Self::Populations { start, counts } => (Some(start), Output::Populations(counts)),
        };
        let mut run = Run { boards: 0, generations, start, output };
        if !run.start().len().is_multiple_of(area) {
            return Err(Error::invalid(format!("the states do not fill boxes of {area} cells")));
        }
        run.boards = run.start().len() / area;
        let (room, needed) = match &run.output {
            Output::End(end) => (end.len(), area as u128),
            Output::Frames { states, every } => {
                (states.len(), (u128::from(generations / every) + 1) * area as u128)
            }
            Output::Populations(counts) => (counts.len(), u128::from(generations) + 1),
        };
        let needed = needed.saturating_mul(run.boards as u128);
        if room as u128 != needed {
            return Err(Error::invalid(format!(
                "the output has room for {room} numbers, not {needed}"
            )));
        }
        Ok(run)
    }
}

impl<'a> Run<'a> {
    /// Takes the first so many `boards` off this run.
    fn take(&mut self, boards: usize) -> Self {
        fn front<'a, T>(all: &mut &'a mut [T], boards: usize, of: usize) -> &'a mut [T] {
            all.split_off_mut(..all.len() / of * boards).expect("there are so many boards")
        }
        let all = self.boards;
        self.boards -= boards;
        let start =
            self.start.as_mut().and_then(|start| start.split_off(..start.len() / all * boards));
        let output = match &mut self.output {
            Output::End(states) => Output::End(front(states, boards, all)),
            Output::Frames { states, every } => {
                Output::Frames { states: front(states, boards, all), every: *every }
            }
            Output::Populations(counts) => Output::Populations(front(counts, boards, all)),
        };
        Self { boards, generations: self.generations, start, output }
    }
}

impl Boards {
    /// Cuts all the boards into runs, each with the index of its kind. Those of one kind come together,
    /// in the order of their generations.
    fn runs<'a>(&self, mut all: Run<'a>, generations: &[u64]) -> Result<Vec<(usize, Run<'a>)>> {
        let count = all.boards;
        if generations.len() != 1 && generations.len() != count {
            return Err(Error::invalid(format!(
                "there are {count} boards, and generations for {}",
                generations.len()
            )));
        }
        if let Some(choices) = self.choices.as_ref().filter(|choices| choices.len() != count) {
            return Err(Error::invalid(format!(
                "there are {count} boards, and rules for {}",
                choices.len()
            )));
        }
        if self.choices.is_none() && generations.len() == 1 {
            return Ok(vec![(0, all)]);
        }
        let key = |board: usize| {
            let kind = self.choices.as_ref().map_or(0, |choices| choices[board]);
            (kind, generations[board.min(generations.len() - 1)])
        };
        let mut runs = Vec::new();
        while all.boards > 0 {
            let first = count - all.boards;
            let (kind, generations) = key(first);
            let length =
                (first..count).take_while(|&board| key(board) == (kind, generations)).count();
            runs.push((kind, Run { generations, ..all.take(length) }));
        }
        runs.sort_by_key(|(kind, run)| (*kind, run.generations));
        Ok(runs)
    }
}

impl Kind {
    fn area(&self) -> usize {
        (self.rect.width() as usize).saturating_mul(self.rect.height() as usize)
    }

    /// The words that one board takes in a stack.
    fn words(&self) -> usize {
        (self.rect.width() as usize).div_ceil(COLUMN) * (self.rect.height() as usize + 2)
    }

    /// Refuses a run that cannot be made.
    fn check(&self, run: &Run, runtime: &Runtime) -> Result<()> {
        let rule = &self.like.spec.rule;
        if self.rect.height() == 1 && is_wolfram(rule) {
            return Err(Error::invalid(format!(
                "{rule} draws each generation in the next row down, and the array has only one row; \
                 put that at the top of {} rows, and read the last",
                run.generations.saturating_add(1)
            )));
        }
        if self.like.generation.checked_add(run.generations).is_none() {
            return Err(Error::invalid("generations are counted up to 2^64 - 1"));
        }
        self.like.spec.check_fit(None, highest_state(run.start(), runtime))
    }

    /// The gates with which a stack should take a run, or `None` if an engine should.
    fn gates_for(&self, run: &Run, runtime: &Runtime) -> Option<&Gates> {
        let long = if self.area() >= LARGE_BOARD { LONG_RUN_IF_LARGE } else { LONG_RUN };
        let may_stack = matches!(runtime.choice, EngineChoice::Auto | EngineChoice::Cpu);
        if may_stack && run.next_stop(0) < long { self.gates.as_ref() } else { None }
    }
}

fn highest_state(states: &[u8], runtime: &Runtime) -> u8 {
    const SHARE: usize = 1 << 20;
    let highest_in = |states: &[u8]| {
        runtime.vectors.run(
            #[inline(always)]
            || states.iter().fold(0, |most, &state| state.max(most)),
        )
    };
    if states.len() < 2 * SHARE {
        return highest_in(states);
    }
    let mut shares = Vec::from_iter(states.chunks(SHARE));
    runtime
        .threads
        .each_on_its_own(&mut shares, |share| highest_in(share))
        .into_iter()
        .max()
        .unwrap_or(0)
}

/// The jobs so far, and about how much work they are.
#[derive(Default)]
struct Plan<'a> {
    jobs: Vec<Job<'a>>,
    work: f64,
    /// The boards that the last job still has room for.
    room: usize,
}

impl<'a> Plan<'a> {
    fn add(&mut self, kind: &'a Kind, mut run: Run<'a>, runtime: &Runtime) {
        let Some(gates) = kind.gates_for(&run, runtime) else {
            self.work = f64::INFINITY;
            self.room = 0;
            while run.boards > 0 {
                self.jobs.push(Job::Alone { kind, run: run.take(1) });
            }
            return;
        };
        let stops = (run.generations / run.next_stop(0).max(1)) as f64 + 1.0;
        let work_a_word = run.generations as f64 * gates.cost() + WORK_OF_PACKING * stops;
        self.work += (run.boards * kind.words()) as f64 * work_a_word;
        let strip_rows =
            LEAST_STRIP.max((run.generations as usize).saturating_mul(STRIP_FOR_A_MARGIN));
        let has_strips =
            kind.area() >= LARGE_BOARD && kind.rect.height() as usize / 2 >= strip_rows;
        while run.boards > 0 {
            if has_strips && run.start.is_some() && matches!(run.output, Output::End(_)) {
                self.add_strips(kind, gates, run.take(1), strip_rows);
                continue;
            }
            let has_same_kind = matches!(self.jobs.last(), Some(Job::Together { kind: last, .. }) if std::ptr::eq(*last, kind));
            if self.room == 0 || !has_same_kind {
                self.room = (WORDS_IN_A_STACK / kind.words()).max(1);
                self.jobs.push(Job::Together { kind, gates, runs: Vec::new() });
            }
            let Some(Job::Together { runs, .. }) = self.jobs.last_mut() else {
                unreachable!("one has just been made")
            };
            let boards = run.boards.min(self.room);
            self.room -= boards;
            runs.push(run.take(boards));
        }
    }

    /// Cuts one large board into strips of so many `rows`, which fit the cache and can be shared out.
    fn add_strips(&mut self, kind: &'a Kind, gates: &'a Gates, run: Run<'a>, rows: usize) {
        let Run { generations, start: Some(start), output: Output::End(end), .. } = run else {
            unreachable!("a strip needs its board as it was");
        };
        for (index, end) in end.chunks_mut(rows * kind.rect.width() as usize).enumerate() {
            self.jobs.push(Job::Strip { kind, gates, generations, start, top: index * rows, end });
        }
    }
}

impl Runtime {
    /// Advances some boards. `generations` has one number for all of them, or if only their ends are
    /// wanted it may have one for each. Bad input is refused before anything is written.
    ///
    /// Under B0 the arrays hold the true states, though a pattern has each cell XOR the background.
    pub fn evolve(&self, boards: &Boards, generations: &[u64], wanted: Wanted) -> Result<()> {
        let all =
            wanted.into_run(boards.kinds[0].area(), generations.first().copied().unwrap_or(0))?;
        if generations.len() != 1 && !matches!(all.output, Output::End(_)) {
            return Err(Error::invalid(
                "boards are followed for one number of generations, not one each",
            ));
        }
        let mut plan = Plan::default();
        for (kind, run) in boards.runs(all, generations)? {
            let kind = &boards.kinds[kind];
            kind.check(&run, self)?;
            plan.add(kind, run, self);
        }
        let Plan { jobs, work, .. } = plan;
        // An engine uses every thread by itself, so a few boards that need one take turns.
        let has_few_engines = work.is_infinite() && jobs.len() < self.threads.count();
        if work < WORTH_SHARING || jobs.len() == 1 || has_few_engines {
            return jobs.into_iter().try_for_each(|job| job.run(self));
        }
        let alone = |progress| Self { threads: Threads::ONE, progress, ..self.clone() };
        if work < WORTH_FOLLOWING {
            let runtime = alone(Default::default());
            let mut jobs = Vec::from_iter(jobs.into_iter().map(Some));
            let outcomes = self.threads.each_on_its_own(&mut jobs, |job| {
                job.take().map_or(Ok(()), |job| job.run(&runtime))
            });
            return outcomes.into_iter().collect();
        }
        self.threads.share_out(
            jobs,
            &self.progress,
            |job, progress| job.run(&alone(progress.clone())),
            |()| Ok(()),
        )
    }
}
