//! New patterns from old ones: moved, turned, cut, combined and taken apart.

use rustc_hash::FxHashSet;

use super::{Blend, COORDINATE_LIMIT, Cells, Pattern, Point, Rect, Shape, Turn};
use crate::error::{Error, Result};

/// The most cells that are gone through one by one.
const MOST_LISTED: u128 = 1 << 22;

impl Pattern {
    /// Other cells under this rule, grid and generation. The notes are not about them.
    fn holding(&self, cells: Cells) -> Result<Pattern> {
        self.spec.check_fit(cells.bounds(), cells.highest_state())?;
        Ok(Pattern { cells, ..self.cleared() })
    }

    fn listed(&self) -> Result<Shape> {
        match self.population() {
            ..=MOST_LISTED => Ok(Shape::of(&self.cells)),
            population => Err(Error::invalid(format!(
                "the pattern has {population} cells, and only {MOST_LISTED} can be gone through \
                 one by one; crop it first"
            ))),
        }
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

    /// The pattern moved right and down. It is an error if a cell would leave the grid.
    pub fn shifted(&self, dx: i64, dy: i64) -> Result<Pattern> {
        let Some(bounds) = self.cells.bounds() else { return Ok(self.cleared()) };
        let [dx, dy] = [dx, dy].map(|by| by.clamp(-2 * COORDINATE_LIMIT, 2 * COORDINATE_LIMIT));
        self.spec.check_fit(Some(bounds.offset(dx, dy)), 0)?;
        self.holding(self.cells.moved(dx, dy))
    }

    /// The pattern with each cell taken to `(a x + b y, c x + d y)` by the matrix `[a, b, c, d]`,
    /// which must turn or mirror it. `[0, -1, 1, 0]` is a quarter turn clockwise.
    pub fn transformed(&self, matrix: [i64; 4]) -> Result<Pattern> {
        let turns: &[Turn] = match matrix {
            [1, 0, 0, 1] => &[],
            [-1, 0, 0, 1] => &[Turn::FlipX],
            [1, 0, 0, -1] => &[Turn::FlipY],
            [-1, 0, 0, -1] => &[Turn::FlipX, Turn::FlipY],
            [0, -1, 1, 0] => &[Turn::Clockwise],
            [0, 1, -1, 0] => &[Turn::Anticlockwise],
            [0, 1, 1, 0] => &[Turn::Clockwise, Turn::FlipX],
            [0, -1, -1, 0] => &[Turn::Clockwise, Turn::FlipY],
            _ => return Err(Error::invalid(format!("{matrix:?} neither turns nor mirrors"))),
        };
        let reach = self.bounds().into_iter().flatten().map(i64::abs).max().unwrap_or(0);
        let frame = Rect::spanning(Point::new(-reach, -reach), Point::new(reach, reach));
        self.holding(
            turns.iter().fold(self.cells.clone(), |cells, &turn| cells.turned(turn, frame)),
        )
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

    /// The sets of cells that touch at a side or a corner, in the reading order of their first
    /// cells. They are not followed across a grid's edges.
    pub fn components(&self) -> Result<Vec<Pattern>> {
        let cells = self.listed()?;
        let mut left = FxHashSet::from_iter(cells.iter().map(|cell| cell.at()));
        let mut components = Vec::new();
        for first in cells.iter() {
            let mut waiting = Vec::from_iter(left.take(&first.at()));
            let mut component = self.cleared();
            while let Some(at) = waiting.pop() {
                component.cells.set(at, self.cells.get(at));
                waiting
                    .extend(Rect::spanning(at, at).grown(1).points().filter(|at| left.remove(at)));
            }
            components.extend((!component.cells.is_empty()).then_some(component));
        }
        Ok(components)
    }

    /// Each `(dx, dy)` by which `part` can be shifted so that every cell in its box, dead or not,
    /// is as in this pattern.
    pub fn find(&self, part: &Pattern) -> Result<Vec<(i64, i64)>> {
        let wanted = part.listed()?;
        let (Some(first), Some(bounds)) = (wanted.first(), wanted.bounds()) else {
            return Err(Error::invalid("the part to find has no cells"));
        };
        let is_there = |&(dx, dy): &(i64, i64)| {
            wanted.iter().all(|cell| self.cell(cell.x + dx, cell.y + dy) == cell.state)
                && self.cells.cropped(bounds.offset(dx, dy)).population() == part.population()
        };
        let cells = self.listed()?;
        Ok(cells.iter().map(|cell| (cell.x - first.x, cell.y - first.y)).filter(is_there).collect())
    }
}
