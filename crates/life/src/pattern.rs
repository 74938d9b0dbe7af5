//! Cells together with everything a pattern file says about them.
//!
//! Cells are held as *tiles* of 128 x 128, or as a quadtree that can be *flattened* into tiles. A
//! *soup* is a random fill. A *mark* is what a state of History or Super says besides live or dead.

use std::borrow::Cow;

use emberlife_base::error::{Error, Result};

use super::DEFAULT_BUDGET;
use super::cells::Cells;
use super::coords::{Point, Rect};
use super::grid::Grid;
use super::rule::{Rule, RuleSpec, WALL};
use super::script_frame::ScriptFrame;
use super::soup::Soup;
use super::tile::{PLANE_BYTES, Tile};
use super::tree::Blend;

/// Setting a cell is far quicker in tiles than in a tree, but a large tree's tiles would not fit in
/// memory.
const MOST_TILES_FLATTENED: u64 = 4096;

/// Cells, the rule and grid they live under, their generation, and the notes that came with them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pattern {
    pub cells: Cells,
    pub spec: RuleSpec,
    pub generation: u64,
    pub notes: Notes,
}

/// What people wrote about a pattern.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    pub name: Option<String>,
    pub author: Option<String>,
    /// One line each, without the format's comment marker.
    pub comments: Vec<String>,
    /// What the places and times count from, if the comments have a script.
    pub frame: Option<ScriptFrame>,
}

impl Notes {
    /// The first comment that opens a script.
    pub fn script_start(&self) -> Option<usize> {
        self.comments.iter().position(|line| line.split_whitespace().any(|word| word == "[["))
    }

    /// The notes for the same cells, once they have all been moved.
    pub fn moved(&self, by: Point) -> Notes {
        Notes { frame: self.frame.map(|frame| frame.moved(by)), ..self.clone() }
    }
}

impl Pattern {
    /// An empty pattern at generation 0. [`Pattern::default`] is one under Life on the unbounded
    /// plane.
    pub fn new(rule: Rule, grid: Grid) -> Self {
        Self { spec: RuleSpec { rule, grid }, ..Self::default() }
    }

    /// The cells `(x, y, state)`, under a rule on a grid. One that has no place or state there is
    /// an error.
    pub fn from_cells(
        rule: Rule,
        grid: Grid,
        cells: impl IntoIterator<Item = (i64, i64, u8)>,
    ) -> Result<Self> {
        let mut pattern = Self::new(rule, grid);
        pattern.set_cells(cells).map(|()| pattern)
    }

    /// The state of a cell. It is 0 outside the grid.
    pub fn cell(&self, x: i64, y: i64) -> u8 {
        if self.spec.grid.rect().contains(Point::new(x, y)) {
            self.cells.get(Point::new(x, y))
        } else {
            0
        }
    }

    /// Gives a cell a state that the rule has, at a place that the grid has.
    pub fn set_cell(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.set_cells([(x, y, state)])
    }

    /// Gives each `(x, y, state)` its state, which the rule must have, at a place that the grid
    /// must have. If one is refused, none is set.
    pub fn set_cells(&mut self, cells: impl IntoIterator<Item = (i64, i64, u8)>) -> Result<()> {
        let cells =
            Vec::from_iter(cells.into_iter().map(|(x, y, state)| (Point::new(x, y), state)));
        for &(at, state) in &cells {
            self.spec.check_fit(Some(Rect::spanning(at, at)), state)?;
        }
        if self.cells.as_tree().is_none() || self.cells.tile_count() <= MOST_TILES_FLATTENED {
            cells.iter().for_each(|&(at, state)| self.cells.set(at, state));
            return Ok(());
        }
        // A large tree is edited without flattening it. The old cells at these places are
        // cancelled by XOR, and the new ones are laid on top.
        let mut old = Cells::default();
        let mut new = Cells::default();
        for (at, state) in cells {
            old.set(at, self.cells.get(at));
            new.set(at, state);
        }
        self.cells = self.cells.blended(&old, Blend::Xor)?.blended(&new, Blend::Or)?;
        Ok(())
    }

    /// Gives the cells another generation's number. They do not change, and nor does the point that
    /// their script has reached.
    pub fn set_generation(&mut self, generation: u64) {
        if let Some(frame) = &mut self.notes.frame {
            frame.generation += i128::from(generation) - i128::from(self.generation);
        }
        self.generation = generation;
    }

    /// Replaces the cells of the inclusive box `[x0, y0, x1, y1]` with a soup. Each cell depends
    /// only on the density, the seed and its position, exactly as with `--random`, whose
    /// `--size 16` is the box `[-8, -8, 7, 7]`.
    pub fn fill(&mut self, bounds: [i64; 4], density: f64, seed: u64) -> Result<()> {
        let rect = Rect::from_corners(bounds)?;
        let soup = Soup::new(density, seed)?;
        self.spec.check_fit(Some(rect), 1)?;
        let needed = rect.tile_count().saturating_mul(PLANE_BYTES);
        if needed > DEFAULT_BUDGET {
            return Err(Error::over_budget(needed, DEFAULT_BUDGET));
        }
        let fill: Cells = rect
            .tiles()
            .map(|pos| (pos, soup.tile(pos, rect)))
            .filter(|(_, tile): &(_, Tile)| !tile.is_empty())
            .collect();
        self.cells = self.cells.without(rect)?.blended(&fill, Blend::Or)?;
        Ok(())
    }

    /// Changes the rule, unless a cell is in a state that the new one lacks.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.set_spec(RuleSpec { rule, ..self.spec })
    }

    /// Changes the grid, unless a cell lies outside the new one.
    pub fn set_grid(&mut self, grid: Grid) -> Result<()> {
        self.set_spec(self.spec.on(grid))
    }

    pub fn set_spec(&mut self, spec: RuleSpec) -> Result<()> {
        spec.check_fit(self.cells.bounds(), self.cells.highest_state())?;
        self.spec = spec;
        Ok(())
    }

    /// Under History or Super, the live cells alone under the base rule, with `true` if any cell
    /// had a mark that was dropped. Under any other rule it is `None`.
    pub fn unmarked(&self) -> Option<(Pattern, bool)> {
        let rule = self.spec.rule.unmarked()?;
        let cells = self.cells.restated(&rule.inherited_from(&self.spec.rule));
        let pattern = Pattern {
            cells,
            spec: RuleSpec { rule, ..self.spec },
            notes: self.notes.clone(),
            ..*self
        };
        let had_marks = self.cells.highest_state() > 1;
        Some((pattern, had_marks))
    }

    /// The pattern without marks that change nothing, as it is studied.
    pub fn bare(&self) -> Cow<'_, Pattern> {
        match self.unmarked() {
            Some((live, _)) if !self.has_walls() => Cow::Owned(live),
            _ => Cow::Borrowed(self),
        }
    }

    /// Whether some cell is the one mark that changes what live cells do.
    pub fn has_walls(&self) -> bool {
        let walls = std::array::from_fn(|state| u8::from(state == usize::from(WALL)));
        self.spec.rule.unmarked().is_some() && !self.cells.restated(&walls).is_empty()
    }

    /// The rule that the pattern evolves under.
    pub fn rule(&self) -> Rule {
        self.spec.rule.clone()
    }

    /// The grid that the pattern lives on.
    pub fn grid(&self) -> Grid {
        self.spec.grid
    }

    /// The rule with its grid's suffix, such as `B3/S23:T64,64`.
    pub fn rule_and_grid(&self) -> String {
        self.spec.to_string()
    }

    /// The lines of comment that its file had.
    pub fn comments(&self) -> &[String] {
        &self.notes.comments
    }

    /// The generation that the cells belong to.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The name that its file gave it.
    pub fn name(&self) -> Option<&str> {
        self.notes.name.as_deref()
    }

    /// The number of cells in any state but dead.
    pub fn population(&self) -> u128 {
        self.cells.population()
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TILE;

    #[test]
    fn setting_cells_leaves_a_large_tree_a_tree() {
        let row = (0..2 * MOST_TILES_FLATTENED as i64).map(|index| (index * TILE, 0, 1));
        let mut flat =
            Pattern::from_cells("B2/S/C4".parse().unwrap(), Grid::default(), row).unwrap();
        let mut tree = Pattern { cells: flat.cells.to_tree().unwrap().into(), ..flat.clone() };
        for (x, y, state) in [(0, 0, 2), (0, 0, 1), (TILE, 0, 0), (5, 5, 0), (-1 << 40, 7, 3)] {
            flat.set_cell(x, y, state).unwrap();
            tree.set_cell(x, y, state).unwrap();
            assert!(tree.cells.as_tree().is_some());
            assert_eq!(tree, flat);
        }
    }
}
