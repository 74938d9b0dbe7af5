//! A running world.

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::EngineChoice;

use super::{Pattern, Runtime};

/// A running world. Its results equal Golly's on any engine.
pub struct Universe(pub(super) emberlife_engine::Universe);

impl Universe {
    /// Puts a pattern on whichever engine is fastest, with a memory budget of 4 GiB. It works with
    /// or without a GPU adapter. A [`Runtime`] gives more choice.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Runtime::new(EngineChoice::Auto).universe(pattern)
    }

    /// Puts a pattern on the plain reference engine, which is slow but runs anywhere.
    pub fn reference(pattern: &Pattern) -> Result<Self> {
        emberlife_engine::Universe::reference(&pattern.0).map(Self)
    }

    /// Advances by `generations`. If the memory budget stops it early, every cell is intact at
    /// [`Self::generation`].
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        self.0.advance(generations)
    }

    /// As [`Self::advance`], while `progress` follows it. If that is cancelled, this fails with
    /// [`Interrupted`](crate::Error::Interrupted), and every cell is intact at [`Self::generation`].
    pub fn advance_with(&mut self, generations: u64, progress: &Progress) -> Result<()> {
        self.0.advance_with(generations, progress)
    }

    /// The generation that the cells belong to.
    pub fn generation(&self) -> u64 {
        self.0.generation()
    }

    /// The number of cells in any state but dead.
    pub fn population(&self) -> u128 {
        self.0.population()
    }

    /// A copy of the world as it is now.
    pub fn pattern(&self) -> Result<Pattern> {
        self.0.pattern().map(Pattern)
    }

    /// Gives a cell a state that the rule has, at a place that the grid has.
    pub fn set_cell(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.0.set_cell(x, y, state)
    }
}
