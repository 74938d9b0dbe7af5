//! New patterns from old ones: moved, turned, cut, combined and taken apart.

mod canonical;
mod components;
mod matching;
mod stamping;
#[cfg(test)]
mod tests;

use emberlife_base::error::{Error, Result};

use super::orientation::Orientation;
use super::{Blend, COORDINATE_LIMIT, Cells, DEFAULT_BUDGET, Edges, Pattern, Point, Rect, Shape};

/// The most cells, matches or components that are gone through one by one. So many patterns take
/// over a gigabyte.
const MOST_LISTED: usize = 1 << 22;

impl Pattern {
    /// A pattern of `cells` with this one's rule, grid and generation, but not its notes.
    fn holding(&self, cells: Cells) -> Result<Pattern> {
        self.spec.check_fit(cells.bounds(), cells.highest_state())?;
        Ok(Pattern { cells, ..self.cleared() })
    }

    /// The cells as a plain list, unless there are too many.
    fn listed(&self) -> Result<Shape> {
        let population = self.population();
        if population > MOST_LISTED as u128 {
            return Err(Error::invalid(format!(
                "the pattern has {population} cells, and only {MOST_LISTED} can be followed round a \
                 torus; crop it first, or put it on the plane"
            )));
        }
        Ok(Shape::of(&self.cells))
    }

    /// The cells, put together on the plane if they lie across the seams of a torus.
    fn in_one_piece(&self) -> Result<Cells> {
        match self.spec.grid.torus() {
            Some(torus) => Ok(torus.unwrapped(&self.listed()?).to_cells()),
            None => Ok(self.cells.clone()),
        }
    }

    /// Refuses a halo that would go more than once round the grid.
    fn check_halo(&self, halo: u32) -> Result<()> {
        let grid = self.spec.grid;
        let mut sides = [grid.width(), grid.height()].into_iter().flatten();
        if grid.edges() != Edges::Dead && sides.any(|side| u64::from(halo) > side) {
            let grid = grid.describe();
            return Err(Error::invalid(format!("a halo of {halo} is wider than the {grid}")));
        }
        Ok(())
    }

    /// An empty pattern with the same rule, grid and generation.
    pub fn cleared(&self) -> Pattern {
        Pattern { spec: self.spec.clone(), generation: self.generation, ..Pattern::default() }
    }

    /// Whether the two have the same cells, rule and grid. `==` compares their generations and
    /// notes too.
    pub fn is_same_world(&self, other: &Pattern) -> bool {
        self.spec == other.spec && self.cells == other.cells
    }

    /// A number that depends on the place and state of every cell, and on nothing else. Every
    /// release gives the same.
    pub fn digest(&self) -> u64 {
        self.cells.digest()
    }

    /// A pattern of `cells` moved by `by`, and wrapped if the grid is a torus. It has this one's
    /// rule, grid and generation.
    fn holding_moved(&self, cells: &Cells, by: Point) -> Result<Pattern> {
        let Some(bounds) = cells.bounds() else { return Ok(self.cleared()) };
        let moved = bounds.offset(by.x, by.y);
        if let Some(torus) = self.spec.grid.torus()
            && torus.can_hold(moved)
        {
            return self.holding(torus.wrapped(cells, by)?);
        }
        // Only the place is checked before the cells are moved, since state 0 fits every rule.
        self.spec.check_fit(Some(moved), 0)?;
        self.holding(cells.moved(by.x, by.y))
    }

    /// The pattern moved right and down. Cells wrap round a torus, and it is an error if one would
    /// leave any other grid. A LifeViewer script goes with its cells.
    pub fn shifted(&self, dx: i64, dy: i64) -> Result<Pattern> {
        // No move of this length fits on the plane, so longer ones need not overflow to be refused.
        const TOO_FAR: i64 = 4 * COORDINATE_LIMIT;
        let mut by = Point::new(dx, dy);
        if let Some(torus) = self.spec.grid.torus() {
            by = torus.shortened(by);
        }
        let [dx, dy] = [by.x, by.y].map(|by| by.clamp(-TOO_FAR, TOO_FAR));
        let by = Point::new(dx, dy);
        let mut moved = self.holding_moved(&self.cells, by)?;
        // Only a pattern with a script has a frame, which is what the script's places count from.
        if self.notes.frame.is_some() {
            moved.notes = self.notes.moved(by);
        }
        Ok(moved)
    }

    /// Refuses a turn that would part cells which touch across a seam of a torus.
    ///
    /// A seam is a pair of joined edges. A quarter turn of a 64 x 48 torus, for example, makes its
    /// lap of 64 across into 64 down, which is no lap. That turn is allowed only if no cells touch
    /// across a seam.
    fn check_seams(&self, orientation: Orientation) -> Result<()> {
        let Some(torus) = self.spec.grid.torus() else { return Ok(()) };
        // A lap is a move once round the torus. If every lap still ends where it starts after
        // the turn, the turned torus is joined up as this one is.
        let stays_a_lap = |lap: Point| torus.wrap(orientation.of_point(lap)) == Point::default();
        let is_symmetry = torus.laps().into_iter().flatten().all(stays_a_lap);
        if !is_symmetry && torus.is_straddled_by(&self.cells) {
            return Err(Error::invalid(format!(
                "the {} does not match itself after this turn, so cells that cross its seam would \
                 be torn apart; shift them off the seam first",
                self.spec.grid.describe()
            )));
        }
        Ok(())
    }

    /// The pattern with each cell taken to `(a x + b y, c x + d y)` by the matrix `[a, b, c, d]`,
    /// which must turn or mirror it. `[0, -1, 1, 0]` is a quarter turn clockwise. Cells wrap as
    /// they do in [`Self::shifted`].
    pub fn transformed(&self, matrix: [i64; 4]) -> Result<Pattern> {
        let Some(orientation) = Orientation::of_matrix(matrix) else {
            return Err(Error::invalid(format!("{matrix:?} neither turns nor mirrors")));
        };
        self.check_seams(orientation)?;
        self.holding_moved(&self.cells.oriented(orientation), Point::default())
    }

    /// The cells in the inclusive box `[x0, y0, x1, y1]`, which may reach beyond the grid.
    pub fn cropped(&self, bounds: [i64; 4]) -> Result<Pattern> {
        let [x0, y0, x1, y1] = bounds;
        if x0 > x1 || y0 > y1 {
            return Err(Error::invalid(format!("the box {bounds:?} ends before it starts")));
        }
        let rect = Rect::spanning(Point::new(x0, y0), Point::new(x1, y1)).intersection(Rect::PLANE);
        self.holding(rect.map(|rect| self.cells.cropped(rect)).unwrap_or_default())
    }

    /// The cells of both, under this pattern's rule. Where both have one, that of `other` wins.
    pub fn union(&self, other: &Pattern) -> Result<Pattern> {
        self.holding(self.cells.blended(&other.cells, Blend::Or)?)
    }

    /// The cells of all the parts, under the first one's rule. Where several have one, the last
    /// wins. With no parts it is the default pattern.
    pub fn union_of<'a>(parts: impl IntoIterator<Item = &'a Pattern>) -> Result<Pattern> {
        let mut parts = parts.into_iter().peekable();
        let Some(&first) = parts.peek() else { return Ok(Pattern::default()) };
        first.holding(Cells::union_of(parts.map(|part| &part.cells))?)
    }

    /// The cells that both have, in the same state.
    pub fn intersection(&self, other: &Pattern) -> Result<Pattern> {
        self.holding(self.cells.blended(&other.cells, Blend::And)?)
    }

    /// This pattern without the cells that both have.
    pub fn difference(&self, other: &Pattern) -> Result<Pattern> {
        self.symmetric_difference(&self.intersection(other)?)
    }

    /// The union without the cells that both have.
    pub fn symmetric_difference(&self, other: &Pattern) -> Result<Pattern> {
        self.holding(self.cells.blended(&other.cells, Blend::Xor)?)
    }

    /// The cells that are in any of `states`, as the live cells of a rule of two states. That is this
    /// pattern's rule if it has two, the base rule of History or Super, and otherwise Life.
    pub fn layer(&self, states: &[u8]) -> Result<Pattern> {
        for &state in states {
            if state == 0 {
                return Err(Error::invalid("a layer cannot have state 0, which is the background"));
            }
            self.spec.check_fit(None, state)?;
        }
        let mut layer = Pattern { cells: self.cells.layer(states), ..self.cleared() };
        if self.spec.rule.states() > 2 {
            layer.spec.rule = self.spec.rule.unmarked().unwrap_or_default();
        }
        Ok(layer)
    }

    /// `[x, y]` for each cell that is not dead, in reading order. It is an error if the list would
    /// take more than half the default memory budget.
    pub fn coords(&self) -> Result<Vec<[i64; 2]>> {
        const MOST_COORDS: u64 = DEFAULT_BUDGET / 2 / size_of::<[i64; 2]>() as u64;
        let population = self.population();
        if population > MOST_COORDS.into() {
            return Err(Error::invalid(format!(
                "the pattern has {population} cells, and only {MOST_COORDS} can be listed; crop it \
                 first"
            )));
        }
        let mut coords = Vec::with_capacity(population as usize);
        self.cells.to_tree()?.for_each_place(|at| coords.push([at.x, at.y]));
        Ok(coords)
    }
}
