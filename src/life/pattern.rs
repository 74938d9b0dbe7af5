//! Cells together with everything a pattern file says about them.

use super::cells::Cells;
use super::grid::Grid;
use super::rule::{Rule, RuleSpec};

/// Cells, the rule and grid they live under, their generation, and the notes that came with them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pattern {
    pub(crate) cells: Cells,
    pub(crate) spec: RuleSpec,
    pub(crate) generation: u64,
    pub(crate) notes: Notes,
}

/// What people wrote about a pattern.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    pub name: Option<String>,
    pub author: Option<String>,
    /// One line each, without the format's comment marker.
    pub comments: Vec<String>,
}

impl Pattern {
    /// The rule that the pattern evolves under.
    pub fn rule(&self) -> Rule {
        self.spec.rule
    }

    /// The grid that the pattern lives on.
    pub fn grid(&self) -> Grid {
        self.spec.grid
    }

    /// The generation that the cells belong to.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The name that its file gave it.
    pub fn name(&self) -> Option<&str> {
        self.notes.name.as_deref()
    }

    /// The number of cells in any state but dead, or `u64::MAX` if there are more.
    pub fn population(&self) -> u64 {
        self.cells.population()
    }

    /// The same number, exact at any size.
    pub fn wide_population(&self) -> u128 {
        self.cells.wide_population()
    }

    /// The inclusive box `[x0, y0, x1, y1]` round those cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<[i64; 4]> {
        self.cells.bounds().map(|rect| rect.corners())
    }

    /// `(x, y, state)` for each of those cells, in no promised order. State 1 is live.
    pub fn cells(&self) -> impl Iterator<Item = (i64, i64, u8)> {
        self.cells.iter().map(|(p, state)| (p.x, p.y, state))
    }
}
