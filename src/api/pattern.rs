//! A pattern's cells, and what can be made of them.

use emberlife_base::error::Result;
use emberlife_life::{Grid, Rule};

/// Cells, the rule and grid they live under, their generation, and the notes that came with them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pattern(pub(crate) emberlife_life::Pattern);

pub(super) fn wrapped(patterns: Vec<emberlife_life::Pattern>) -> Vec<Pattern> {
    patterns.into_iter().map(Pattern).collect()
}

fn unwrapped(patterns: &[Pattern]) -> Vec<emberlife_life::Pattern> {
    patterns.iter().map(|pattern| pattern.0.clone()).collect()
}

impl Pattern {
    /// An empty pattern at generation 0. [`Pattern::default`] is one under Life on the unbounded
    /// plane.
    pub fn new(rule: Rule, grid: Grid) -> Self {
        Self(emberlife_life::Pattern::new(rule, grid))
    }

    /// The cells `(x, y, state)`, under a rule on a grid. One that has no place or state there is
    /// an error.
    pub fn from_cells(
        rule: Rule,
        grid: Grid,
        cells: impl IntoIterator<Item = (i64, i64, u8)>,
    ) -> Result<Self> {
        emberlife_life::Pattern::from_cells(rule, grid, cells).map(Self)
    }

    /// The state of a cell. It is 0 outside the grid.
    pub fn cell(&self, x: i64, y: i64) -> u8 {
        self.0.cell(x, y)
    }

    /// Gives a cell a state that the rule has, at a place that the grid has.
    pub fn set_cell(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.0.set_cell(x, y, state)
    }

    /// As [`Self::set_cell`] for each `(x, y, state)`. If one is refused, none is set.
    pub fn set_cells(&mut self, cells: impl IntoIterator<Item = (i64, i64, u8)>) -> Result<()> {
        self.0.set_cells(cells)
    }

    /// Gives the cells another generation's number. They do not change, and nor does the point that
    /// their script has reached.
    pub fn set_generation(&mut self, generation: u64) {
        self.0.set_generation(generation)
    }

    /// Replaces the cells of the inclusive box `[x0, y0, x1, y1]` with a soup. Each cell depends
    /// only on the density, the seed and its position, exactly as with `--random`, whose
    /// `--size 16` is the box `[-8, -8, 7, 7]`.
    pub fn fill(&mut self, bounds: [i64; 4], density: f64, seed: u64) -> Result<()> {
        self.0.fill(bounds, density, seed)
    }

    /// Changes the rule, unless a cell is in a state that the new one lacks.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.0.set_rule(rule)
    }

    /// Changes the grid, unless a cell lies outside the new one.
    pub fn set_grid(&mut self, grid: Grid) -> Result<()> {
        self.0.set_grid(grid)
    }

    /// The rule that the pattern evolves under.
    pub fn rule(&self) -> Rule {
        self.0.rule()
    }

    /// The grid that the pattern lives on.
    pub fn grid(&self) -> Grid {
        self.0.grid()
    }

    /// The rule with its grid's suffix, such as `B3/S23:T64,64`.
    pub fn rule_and_grid(&self) -> String {
        self.0.rule_and_grid()
    }

    /// The lines of comment that its file had.
    pub fn comments(&self) -> &[String] {
        self.0.comments()
    }

    /// The generation that the cells belong to.
    pub fn generation(&self) -> u64 {
        self.0.generation()
    }

    /// The name that its file gave it.
    pub fn name(&self) -> Option<&str> {
        self.0.name()
    }

    /// The number of cells in any state but dead.
    pub fn population(&self) -> u128 {
        self.0.population()
    }

    /// The inclusive box `[x0, y0, x1, y1]` round those cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<[i64; 4]> {
        self.0.bounds()
    }

    /// `(x, y, state)` for each of those cells, in no promised order. State 1 is live.
    pub fn cells(&self) -> impl Iterator<Item = (i64, i64, u8)> {
        self.0.cells()
    }

    /// `[x, y]` for each of those cells, in reading order. Over 2^27 cells are refused.
    pub fn coords(&self) -> Result<Vec<[i64; 2]>> {
        self.0.coords()
    }

    /// The states of the inclusive box `[x0, y0, x1, y1]`, row after row. A box of over 2^31 cells
    /// is refused.
    pub fn to_states(&self, bounds: [i64; 4]) -> Result<Vec<u8>> {
        self.0.to_states(bounds)
    }

    /// Replaces the cells of the inclusive box `[x0, y0, x1, y1]` with `states`, row after row.
    pub fn set_states(&mut self, bounds: [i64; 4], states: &[u8]) -> Result<()> {
        self.0.set_states(bounds, states)
    }

    /// An empty pattern with the same rule, grid and generation.
    pub fn cleared(&self) -> Pattern {
        Pattern(self.0.cleared())
    }

    /// Whether the two have the same cells, rule and grid. `==` compares their generations and
    /// notes too.
    pub fn is_same_world(&self, other: &Pattern) -> bool {
        self.0.is_same_world(&other.0)
    }

    /// A number that depends on the place and state of every cell, and on nothing else. Every
    /// release gives the same. That of the [canonical](Self::canonical) form is a key for all positions
    /// and orientations.
    pub fn digest(&self) -> u64 {
        self.0.digest()
    }

    /// The same pattern for every position and orientation of these cells. It is one of those
    /// orientations, on the unbounded plane, and its box starts at (0, 0). Every release gives the
    /// same.
    pub fn canonical(&self) -> Result<Pattern> {
        self.0.canonical().map(Pattern)
    }

    /// The pattern moved right and down. Cells wrap round a torus, and it is an error if one would
    /// leave any other grid. A LifeViewer script goes with its cells.
    pub fn shifted(&self, dx: i64, dy: i64) -> Result<Pattern> {
        self.0.shifted(dx, dy).map(Pattern)
    }

    /// The pattern with each cell taken to `(a x + b y, c x + d y)` by the matrix `[a, b, c, d]`,
    /// which must turn or mirror it. `[0, -1, 1, 0]` is a quarter turn clockwise. Cells wrap as
    /// they do in [`Self::shifted`].
    pub fn transformed(&self, matrix: [i64; 4]) -> Result<Pattern> {
        self.0.transformed(matrix).map(Pattern)
    }

    /// The cells in the inclusive box `[x0, y0, x1, y1]`, which may reach beyond the grid.
    pub fn cropped(&self, bounds: [i64; 4]) -> Result<Pattern> {
        self.0.cropped(bounds).map(Pattern)
    }

    /// The cells of both, under this pattern's rule. Where both have one, that of `other` wins.
    pub fn union(&self, other: &Pattern) -> Result<Pattern> {
        self.0.union(&other.0).map(Pattern)
    }

    /// The cells of all the parts, under the first one's rule. Where several have one, the last
    /// wins. With no parts it is the default pattern.
    pub fn union_of<'a>(parts: impl IntoIterator<Item = &'a Pattern>) -> Result<Pattern> {
        emberlife_life::Pattern::union_of(parts.into_iter().map(|part| &part.0)).map(Pattern)
    }

    /// The cells that both have, in the same state.
    pub fn intersection(&self, other: &Pattern) -> Result<Pattern> {
        self.0.intersection(&other.0).map(Pattern)
    }

    /// This pattern without the cells that both have.
    pub fn difference(&self, other: &Pattern) -> Result<Pattern> {
        self.0.difference(&other.0).map(Pattern)
    }

    /// The union without the cells that both have.
    pub fn symmetric_difference(&self, other: &Pattern) -> Result<Pattern> {
        self.0.symmetric_difference(&other.0).map(Pattern)
    }

    /// The cells that are in any of `states`, as the live cells of a rule of two states. That is this
    /// pattern's rule if it has two, the base rule of History or Super, and otherwise Life.
    pub fn layer(&self, states: &[u8]) -> Result<Pattern> {
        self.0.layer(states).map(Pattern)
    }

    /// A copy of `stamp` for each cell `(x, y)` of this pattern, shifted by `(x, y)`. The copies have
    /// the stamp's states, and where they overlap the higher state wins. Cells wrap as they do in
    /// [`Self::shifted`].
    pub fn convolve(&self, stamp: &Pattern) -> Result<Pattern> {
        self.0.convolve(&stamp.0).map(Pattern)
    }

    /// The sets of cells that touch at a side or a corner, in the reading order of their first
    /// cells. They are followed across edges that are joined.
    pub fn components(&self) -> Result<Vec<Pattern>> {
        self.components_within(1)
    }

    /// As [`Self::components`], where cells are linked if they are at most `halo` apart along each
    /// axis.
    pub fn components_within(&self, halo: u32) -> Result<Vec<Pattern>> {
        self.0.components(halo).map(wrapped)
    }

    /// Each copy of `part` in this pattern, once and in its place. They come in the reading order of
    /// their first cells.
    ///
    /// A copy has the part's cells in their states, and every other cell within `halo` of those is
    /// dead. With `turned`, it may be turned or mirrored. On a torus it may cross the seams.
    ///
    /// ```
    /// use emberlife::Pattern;
    ///
    /// let block: Pattern = "2o$2o!".parse()?;
    /// let row: Pattern = "2o2b2o2b3o$2o2b2o2b2o!".parse()?;
    /// assert_eq!(row.matches(&block, 1, false)?.len(), 2);
    /// # Ok::<(), emberlife::Error>(())
    /// ```
    pub fn matches(&self, part: &Pattern, halo: u32, turned: bool) -> Result<Vec<Pattern>> {
        self.0.matches(&part.0, halo, turned).map(wrapped)
    }

    /// As [`Self::matches`], for the copies of any of several parts, such as the
    /// [phases](crate::Runtime::phases) of one.
    pub fn matches_of_any(
        &self,
        parts: &[Pattern],
        halo: u32,
        turned: bool,
    ) -> Result<Vec<Pattern>> {
        self.0.matches_of_any(&unwrapped(parts), halo, turned).map(wrapped)
    }

    /// How many matches [`Self::matches_of_any`] has, even if they are too many to list.
    pub fn count_matches(&self, parts: &[Pattern], halo: u32, turned: bool) -> Result<u128> {
        self.0.count_matches(&unwrapped(parts), halo, turned)
    }

    /// This pattern with each of the [matches](Self::matches) of `old` taken out, and `new` put in.
    /// That is moved and turned as `old` was, so the two keep their places relative to each other.
    ///
    /// Every match is found before any is changed. If several orientations of `old` are alike, only
    /// the first is used, and the unturned one comes first.
    pub fn replace(
        &self,
        old: &Pattern,
        new: &Pattern,
        halo: u32,
        turned: bool,
    ) -> Result<Pattern> {
        self.0.replace(&old.0, &new.0, halo, turned).map(Pattern)
    }

    /// Each `(dx, dy)` by which `part` can be shifted so that every cell in its box, dead or not,
    /// is as in this pattern. On a torus the box may cross the seams.
    pub fn find(&self, part: &Pattern) -> Result<Vec<(i64, i64)>> {
        self.0.find(&part.0)
    }
}
