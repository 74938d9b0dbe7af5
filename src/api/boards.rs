//! Many small worlds at once, as arrays of states.

use std::num::NonZeroU64;

use emberlife_base::error::Result;
use emberlife_engine::boards::Wanted;

use super::{Pattern, Runtime};

/// The size of some boards, and the rule and grid of each. It holds no cells, and serves any number of
/// calls.
///
/// A board's cells are a byte each, row after row, and the boards of a call lie one after another. Under
/// a rule with B0, empty space comes alive. The arrays then hold each cell's true state, whereas a
/// [`Pattern`] holds the cells that differ from the background.
///
/// ```
/// use emberlife::{Boards, Engine, Pattern, Runtime};
///
/// let torus: Pattern = "x = 0, y = 0, rule = B3/S23:T5,5\n!".parse()?;
/// let boards = Boards::new(&torus, torus.grid().bounds())?;
/// let mut start = [0; 25];
/// start[11..15].fill(1);
/// let mut counts = [0; 2];
/// Runtime::new(Engine::Auto).populations(&boards, &start, 1, &mut counts)?;
/// assert_eq!(counts, [4, 6]);
/// # Ok::<(), emberlife::Error>(())
/// ```
#[derive(Clone)]
pub struct Boards(emberlife_engine::boards::Boards);

impl Boards {
    /// Boards that are each the inclusive box `bounds` of a world with the rule and grid of `like`. They
    /// are fastest if that is the whole of a torus, or of a grid with dead edges.
    pub fn new(like: &Pattern, bounds: [i64; 4]) -> Result<Self> {
        emberlife_engine::boards::Boards::new(&like.0, bounds).map(Self)
    }

    /// Boards of one size, of which board n has the rule and grid of `kinds[choices[n]]`.
    pub fn mixed(kinds: &[Self], choices: Vec<usize>) -> Result<Self> {
        let kinds = Vec::from_iter(kinds.iter().map(|kind| kind.0.clone()));
        emberlife_engine::boards::Boards::mixed(&kinds, choices).map(Self)
    }

    /// Whether no rule of theirs comes from a file, which might change.
    pub fn needs_no_files(&self) -> bool {
        self.0.needs_no_files()
    }
}

/// Each of these refuses bad input before it writes anything.
impl Runtime {
    /// Writes to `end` the boards of `start`, so many generations on. `generations` has one number for
    /// all the boards, or one for each.
    pub fn evolve(
        &self,
        boards: &Boards,
        start: &[u8],
        generations: &[u64],
        end: &mut [u8],
    ) -> Result<()> {
        self.0.evolve(&boards.0, generations, Wanted::End { start, end })
    }

    /// As [`Self::evolve`], with the ends in place of the starts.
    pub fn evolve_in_place(
        &self,
        boards: &Boards,
        states: &mut [u8],
        generations: &[u64],
    ) -> Result<()> {
        self.0.evolve(&boards.0, generations, Wanted::InPlace(states))
    }

    /// Advances boards in place, which are as [`Boards::new`] makes them of `like` and `bounds`.
    pub fn advance_arrays(
        &self,
        like: &Pattern,
        bounds: [i64; 4],
        states: &mut [u8],
        generations: u64,
    ) -> Result<()> {
        self.evolve_in_place(&Boards::new(like, bounds)?, states, &[generations])
    }

    /// Writes to `frames` the course of each board in turn: its start, and then a frame for `every` so
    /// many of the `generations`.
    pub fn trajectories(
        &self,
        boards: &Boards,
        start: &[u8],
        generations: u64,
        every: NonZeroU64,
        frames: &mut [u8],
    ) -> Result<()> {
        self.0.evolve(&boards.0, &[generations], Wanted::Frames { start, every, frames })
    }

    /// Writes to `counts` the populations of each board in turn: at its start, and after each of the
    /// `generations`.
    pub fn populations(
        &self,
        boards: &Boards,
        start: &[u8],
        generations: u64,
        counts: &mut [u64],
    ) -> Result<()> {
        self.0.evolve(&boards.0, &[generations], Wanted::Populations { start, counts })
    }

    /// Fills `counts` with a pattern's population now, and in the generations that follow.
    pub fn populations_of(&self, pattern: &Pattern, counts: &mut [u64]) -> Result<()> {
        self.0.populations_of(&pattern.0, counts)
    }
}
