//! When a world is looked at, and how much each look may do. These are all the limits of the
//! judgement in [`settling`](super::settling), and they are the same for every command.
//!
//! Work is counted as *effort*, the number of leaves of 16 x 16 cells that are computed. That is
//! the same on every machine, so an answer never depends on a clock. A million take about 0.1 s.

use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;

/// The generations that `identify`, `census` and `search` give a world, unless the user says
/// otherwise.
pub const DEFAULT_MAX: u64 = 100_000;
/// The generations between looks. It is a multiple of the commonest periods, and of a pass of the
/// compute shader.
pub const ROUND: u64 = 240;

// From these rounds on, each doubling of the time gets the dearer looks. Most soups have settled
// before the later ones, and so never pay for them.
pub const FIRST_LOOK_FOR_A_GUN: u64 = 2;
pub const FIRST_LOOK_FOR_A_TREND: u64 = 8;
pub const FIRST_THOROUGH_LOOK: u64 = 16;
pub const FIRST_LEAP: u64 = 32;

/// A world of more cells than this is worth leaping over before [`FIRST_LEAP`], if it is growing.
pub const MANY_CELLS: u64 = 5000;
/// HashLife cannot gain on a world whose rounds take less effort than this.
pub const CHEAP_ROUND: u64 = 2000;

/// A world has not exploded until it has this many times its first population, and some more
/// cells. Fewer are enough if it fills an area than if it only draws a line, as a puffer does.
pub const EXPLOSION_FACTOR: u128 = 10;
pub const SPARE_FOR_AN_AREA: u128 = 10_000;
pub const SPARE_FOR_A_LINE: u128 = 100_000;
/// No soup is known to take this long to settle, so a population that is still rising then grows
/// for ever.
pub const LONGEST_LIFE: u64 = 1 << 16;

/// About the bytes that each cell takes while a world or an orbit is taken apart.
pub const BYTES_A_CELL: u64 = 200;

/// The most cells that can be taken apart within the memory budget.
pub fn most_cells(runtime: &Runtime) -> u64 {
    runtime.budget / BYTES_A_CELL
}

// The effort that a look may take beyond its share of the run: about 2 ms, 40 ms and 2 s.
pub const SLIGHT_EFFORT: u64 = 20_000;
pub const FAIR_EFFORT: u64 = 400_000;
pub const GREAT_EFFORT: u64 = 16_000_000;

/// Cells that a look follows are not repeating once they pass this many times the run's highest
/// population, and some more.
const PEAK_FACTOR: u64 = 4;
const SPARE_CELLS: u64 = 10_000;

/// What a look is for.
#[derive(Clone, Copy)]
pub enum Quest {
    /// Objects of long period. There is hope of those unless the world has kept growing.
    LongPeriods,
    /// A gun or a puffer. There is hope of one if the population has risen in a straight line.
    Growth,
}

/// What is known of a run when a look is planned.
#[derive(Clone, Copy)]
pub struct Occasion {
    /// The generations so far, and the effort that they took.
    pub passed: u64,
    pub effort: u64,
    /// The highest population so far.
    pub peak: u64,
    /// Whether the world is given up if this look finds nothing.
    pub is_last: bool,
    /// Whether there is hope of what the [`Quest`] is for.
    pub is_hopeful: bool,
}

/// The limits of one look. They grow with the run so far, so a longer run finds longer periods.
#[derive(Clone, Copy)]
pub struct Allowance<'a> {
    /// The most generations that anything is followed for.
    pub generations: u64,
    /// The effort that may go into following any one thing.
    pub effort: u64,
    /// Cells that grow past this number are not repeating.
    pub most_cells: u64,
    /// This is checked every so often, in case the user has cancelled.
    pub progress: &'a Progress,
}

impl<'a> Allowance<'a> {
    /// The table of budgets. A look gets a share of the generations that have `passed`, and a share
    /// of the effort of the `run` with a fixed amount on top.
    pub fn of(quest: Quest, occasion: Occasion, progress: &'a Progress) -> Self {
        // A look `is_hopeful` if the run so far suggests that it will find what it seeks.
        let Occasion { effort: run, is_last, is_hopeful, .. } = occasion;
        let passed = occasion.passed.max(ROUND);
        #[rustfmt::skip]
        let (generations, effort) = match (quest, is_last, is_hopeful) {
            // quest             last   hopeful   generations  effort
            (Quest::LongPeriods, false, false) => (passed / 8, run / 2 + SLIGHT_EFFORT),
            (Quest::LongPeriods, false, true)  => (passed / 8, run / 2 + FAIR_EFFORT),
            (Quest::LongPeriods, true,  false) => (passed,     run / 8 + FAIR_EFFORT),
            (Quest::LongPeriods, true,  true)  => (passed,     run * 2 + GREAT_EFFORT),
            (Quest::Growth,      false, false) => (passed * 4, run / 2 + SLIGHT_EFFORT),
            (Quest::Growth,      false, true)  => (passed * 4, run * 2 + FAIR_EFFORT),
            (Quest::Growth,      true,  false) => (passed * 4, run / 2 + FAIR_EFFORT),
            (Quest::Growth,      true,  true)  => (passed * 4, run / 2 + GREAT_EFFORT),
        };
        Self {
            generations,
            effort,
            most_cells: SPARE_CELLS + PEAK_FACTOR * occasion.peak,
            progress,
        }
    }
}
