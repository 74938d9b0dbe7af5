//! New patterns from old ones: moved, turned, cut, combined and taken apart.

use emberlife_base::error::{Error, Result};
use rustc_hash::FxHashSet;

use super::{Blend, COORDINATE_LIMIT, Cell, Cells, Pattern, Point, Rect, Shape, Turn};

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

    /// A number that depends on the place and state of every cell, and on nothing else. Another
    /// release may give another number.
    pub fn digest(&self) -> u64 {
        self.cells.digest()
    }

    /// As [`Self::holding`], for cells that are first moved, and wrapped if the grid is a torus.
    fn holding_moved(&self, cells: &Cells, by: Point) -> Result<Pattern> {
        let Some(bounds) = cells.bounds() else { return Ok(self.cleared()) };
        let moved = bounds.offset(by.x, by.y);
        if let Some(torus) = self.spec.grid.torus()
            && torus.can_hold(moved)
        {
            return self.holding(torus.wrapped(cells, by)?);
        }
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
        if self.notes.frame.is_some() {
            moved.notes = self.notes.moved(by);
        }
        Ok(moved)
    }

    /// Refuses a turn that would part cells which touch across a seam of a torus.
    fn check_seams(&self, [a, b, c, d]: [i64; 4]) -> Result<()> {
        let Some(torus) = self.spec.grid.torus() else { return Ok(()) };
        let stays_a_lap = |lap: Point| {
            let turned = Point::new(a * lap.x + b * lap.y, c * lap.x + d * lap.y);
            torus.wrap(turned) == Point::default()
        };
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
        self.check_seams(matrix)?;
        let reach = self.bounds().into_iter().flatten().map(i64::abs).max().unwrap_or(0);
        let frame = Rect::spanning(Point::new(-reach, -reach), Point::new(reach, reach));
        let turned =
            turns.iter().fold(self.cells.clone(), |cells, &turn| cells.turned(turn, frame));
        self.holding_moved(&turned, Point::default())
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
    /// cells. They are followed across edges that are joined.
    pub fn components(&self) -> Result<Vec<Pattern>> {
        let cells = self.listed()?;
        let mut left = FxHashSet::from_iter(cells.iter().map(|cell| cell.at()));
        let mut components = Vec::new();
        for first in cells.iter() {
            let mut waiting = Vec::from_iter(left.take(&first.at()));
            let mut component = self.cleared();
            while let Some(at) = waiting.pop() {
                component.cells.set(at, self.cells.get(at));
                let near = Rect::spanning(at, at).grown(1).points();
                let near = near.filter_map(|at| self.spec.grid.source(at));
                waiting.extend(near.filter(|at| left.remove(at)));
            }
            if !component.cells.is_empty() {
                components.push(component);
            }
        }
        Ok(components)
    }

    /// Each `(dx, dy)` by which `part` can be shifted so that every cell in its box, dead or not,
    /// is as in this pattern. On a torus the box may cross the seams.
    pub fn find(&self, part: &Pattern) -> Result<Vec<(i64, i64)>> {
        let mut wanted = part.listed()?;
        if let Some(torus) = part.spec.grid.torus() {
            wanted = torus.unwrapped(&wanted);
        }
        let (Some(first), Some(bounds)) = (wanted.first(), wanted.bounds()) else {
            return Err(Error::invalid("the part to find has no cells"));
        };
        let torus = self.spec.grid.torus();
        let is_there = |&(dx, dy): &(i64, i64)| {
            let frame = bounds.offset(dx, dy);
            let torus = torus.filter(|torus| torus.can_hold(frame));
            let matches = |cell: &Cell| {
                let at = cell.at().offset(dx, dy);
                let at = torus.map_or(at, |torus| torus.wrap(at));
                self.cell(at.x, at.y) == cell.state
            };
            if !wanted.iter().all(matches) {
                return false;
            }
            let pieces = torus.map_or(vec![(frame, Point::default())], |torus| torus.pieces(frame));
            let boxes = pieces.into_iter().map(|(piece, by)| piece.offset(by.x, by.y));
            let population: u128 = boxes.map(|rect| self.cells.cropped(rect).population()).sum();
            population == wanted.len() as u128
        };
        let cells = self.listed()?;
        Ok(cells.iter().map(|cell| (cell.x - first.x, cell.y - first.y)).filter(is_there).collect())
    }
}
