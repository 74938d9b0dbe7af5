//! One thread's share of some boards.
//!
//! A *run* is boards that lie one after another in the caller's arrays, and that have the same rule and
//! number of generations.

use emberlife_base::error::Result;
use emberlife_base::executor::Blocking;
use emberlife_life::{Edges, Pattern};

use super::Kind;
use super::sheet::Layout;
use super::stack::{Stack, Start};
use crate::logic::states::Gates;
use crate::{Runtime, Universe};

/// The generations between looks at whether the work has been cancelled.
const LOOK_INTERVAL: u64 = 64;

/// What is wanted of a run, and the room for it.
pub enum Output<'a> {
    /// The last generation of each board.
    End(&'a mut [u8]),
    /// Each board's frames in turn, which are `every` generations apart.
    Frames { states: &'a mut [u8], every: u64 },
    /// Each board's population in every generation, in turn.
    Populations(&'a mut [u64]),
}

pub struct Run<'a> {
    pub boards: usize,
    pub generations: u64,
    /// Without these, the boards start as the output has them.
    pub start: Option<&'a [u8]>,
    pub output: Output<'a>,
}

impl Run<'_> {
    pub fn start(&self) -> &[u8] {
        match (&self.start, &self.output) {
            (Some(start), _) => start,
            (None, Output::End(states)) => states,
            (None, _) => unreachable!("only the last generation can replace the first"),
        }
    }

    /// The first generation after `passed` at which something is written, or else the last.
    pub fn next_stop(&self, passed: u64) -> u64 {
        let interval = match self.output {
            Output::End(_) => u64::MAX,
            Output::Frames { every, .. } => every,
            Output::Populations(_) => 1,
        };
        (passed - passed % interval).saturating_add(interval).min(self.generations)
    }

    /// The room for one board's frame after `passed` generations, if one is wanted then.
    fn frame(&mut self, board: usize, passed: u64, area: usize) -> Option<&mut [u8]> {
        let (states, frames, frame) = match &mut self.output {
            Output::End(states) if passed == self.generations => (states, 1, 0),
            Output::Frames { states, every } if passed.is_multiple_of(*every) => {
                (states, self.generations / *every + 1, passed / *every)
            }
            _ => return None,
        };
        Some(&mut states[(board * frames as usize + frame as usize) * area..][..area])
    }

    /// The room for one board's population after `passed` generations, if that is wanted.
    #[inline(always)]
    fn population(&mut self, board: usize, passed: u64) -> Option<&mut u64> {
        let Output::Populations(counts) = &mut self.output else { return None };
        Some(&mut counts[board * (self.generations as usize + 1) + passed as usize])
    }
}

pub enum Job<'a> {
    /// Runs that share a stack. They are in the order of their generations.
    Together { kind: &'a Kind, gates: &'a Gates, runs: Vec<Run<'a>> },
    /// Some rows of one large board, from row `top` on. `start` is the whole board.
    Strip {
        kind: &'a Kind,
        gates: &'a Gates,
        generations: u64,
        start: &'a [u8],
        top: usize,
        end: &'a mut [u8],
    },
    /// One board, on an engine.
    Alone { kind: &'a Kind, run: Run<'a> },
}

impl Job<'_> {
    pub fn run(self, runtime: &Runtime) -> Result<()> {
        match self {
            Self::Together { kind, gates, runs } => run_together(runtime, kind, gates, runs),
            Self::Strip { kind, gates, generations, start, top, end } => {
                let width = kind.rect.width() as usize;
                let (mut stack, above) = strip_of(
                    runtime,
                    kind,
                    gates,
                    start,
                    top..top + end.len() / width,
                    generations as usize,
                );
                advance(runtime, &mut stack, generations)?;
                stack.get(Start { board: 0, row: above }, end);
                Ok(())
            }
            Self::Alone { kind, run } => run_alone(runtime, kind, run),
        }
    }
}

impl Kind {
    fn stack<'a>(
        &'a self,
        runtime: &Runtime,
        gates: &'a Gates,
        height: usize,
        boards: usize,
    ) -> Stack<'a> {
        let Pattern { spec, generation, .. } = &self.like;
        let wraps = spec.grid.edges() == Edges::WRAP;
        let layout = Layout { width: self.rect.width() as usize, height, boards, wraps };
        Stack::new(runtime.vectors, &spec.rule, gates, layout, *generation)
    }
}

fn advance(runtime: &Runtime, stack: &mut Stack, mut generations: u64) -> Result<()> {
    while generations > 0 {
        if stack.generation % LOOK_INTERVAL == LOOK_INTERVAL - 1 || generations >= LOOK_INTERVAL {
            runtime.progress.check()?;
        }
        let now = generations.min(LOOK_INTERVAL);
        stack.advance(now);
        generations -= now;
    }
    Ok(())
}

fn run_together(runtime: &Runtime, kind: &Kind, gates: &Gates, mut runs: Vec<Run>) -> Result<()> {
    let height = kind.rect.height() as usize;
    let area = kind.rect.width() as usize * height;
    let mut stack = kind.stack(runtime, gates, height, runs.iter().map(|run| run.boards).sum());
    let mut first = 0;
    for run in &runs {
        stack.put(Start { board: first, row: 0 }, run.start());
        first += run.boards;
    }
    stack.begin();

    // The runs that have ended are dropped from the front, and `first` is the board that the rest begin
    // with.
    let mut runs = &mut runs[..];
    let mut first = 0;
    let mut passed = 0;
    loop {
        let mut board = first;
        for run in &mut *runs {
            // No later run has anything to write before its end either.
            if matches!(run.output, Output::End(_)) && run.generations > passed {
                break;
            }
            write(runtime, &stack, board, run, passed, area);
            board += run.boards;
        }
        while let Some(ended) = runs.first().filter(|run| run.generations == passed) {
            first += ended.boards;
            runs = &mut runs[1..];
        }
        let Some(run) = runs.first() else { return Ok(()) };
        let stop = run.next_stop(passed);
        advance(runtime, &mut stack, stop - passed)?;
        passed = stop;
    }
}

/// Writes what is wanted of a run after `passed` generations. Its boards start at `first` in the stack.
fn write(runtime: &Runtime, stack: &Stack, first: usize, run: &mut Run, passed: u64, area: usize) {
    if let Output::End(states) = &mut run.output {
        return stack.get(Start { board: first, row: 0 }, states);
    }
    runtime.vectors.run(
        #[inline(always)]
        || {
            for board in 0..run.boards {
                if let Some(count) = run.population(board, passed) {
                    *count = stack.population(first + board);
                } else if let Some(frame) = run.frame(board, passed, area) {
                    stack.get(Start { board: first + board, row: 0 }, frame);
                }
            }
        },
    );
}

/// A stack with some `rows` of the board `start`, and a `margin` of rows on both sides where the board
/// has any. What is wrong at the stack's ends cannot cross that in as many generations. The number
/// returned is the rows in the upper margin.
fn strip_of<'a>(
    runtime: &Runtime,
    kind: &'a Kind,
    gates: &'a Gates,
    start: &[u8],
    rows: std::ops::Range<usize>,
    margin: usize,
) -> (Stack<'a>, usize) {
    let width = kind.rect.width() as usize;
    let height = kind.rect.height() as usize;
    let wraps = kind.like.spec.grid.edges() == Edges::WRAP;
    let above = if wraps { margin } else { margin.min(rows.start) };
    let below = if wraps { margin } else { margin.min(height - rows.end) };
    let count = above + rows.len() + below;
    let mut stack = kind.stack(runtime, gates, count, 1);
    let mut row = 0;
    while row < count {
        // The rows are taken as far as the board's bottom, and then from its top again.
        let source = (rows.start + height - above + row) % height;
        let taken = (count - row).min(height - source);
        stack.put(Start { board: 0, row }, &start[source * width..][..taken * width]);
        row += taken;
    }
    stack.begin();
    (stack, above)
}

/// Turns true states into stored ones at the generation of `world`, or back.
fn xor_background(world: &Pattern, states: &mut [u8]) {
    if world.spec.rule.has_live_background(world.generation) {
        states.iter_mut().for_each(|state| *state ^= 1);
    }
}

fn run_alone(runtime: &Runtime, kind: &Kind, mut run: Run) -> Result<()> {
    let bounds = kind.rect.corners();
    let mut states = run.start().to_vec();
    let area = states.len();
    let mut pattern = kind.like.clone();
    xor_background(&pattern, &mut states);
    pattern.set_states(bounds, &states)?;
    let write_frame = |pattern: &Pattern, frame: &mut [u8]| -> Result<()> {
        frame.copy_from_slice(&pattern.to_states(bounds)?);
        xor_background(pattern, frame);
        Ok(())
    };
    if let Output::End(end) = run.output {
        return write_frame(&runtime.advance(&pattern, run.generations)?, end);
    }
    let mut universe =
        Universe::of(&runtime.clone().planning(run.generations), &pattern).block()?;
    let mut passed = 0;
    loop {
        if let Some(count) = run.population(0, passed) {
            let stored = universe.population_in(kind.rect).block()? as u64;
            let is_inverted = pattern.spec.rule.has_live_background(universe.generation());
            *count = if is_inverted { area as u64 - stored } else { stored };
        } else if let Some(frame) = run.frame(0, passed, area) {
            pattern.cells = universe.cells_in(kind.rect).block()?;
            pattern.generation = universe.generation();
            write_frame(&pattern, frame)?;
        }
        if passed == run.generations {
            return Ok(());
        }
        let stop = run.next_stop(passed);
        runtime.progress.check()?;
        universe.advance_with(stop - passed, &runtime.progress)?;
        passed = stop;
    }
}
