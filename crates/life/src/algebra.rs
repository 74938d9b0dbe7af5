//! New patterns from old ones: moved, turned, cut, combined and taken apart.

use emberlife_base::error::{Error, Result};
use rustc_hash::FxHashSet;

use super::{Blend, COORDINATE_LIMIT, Cell, Cells, Pattern, Point, Rect, Shape, Turn};

/// The most cells that are gone through one by one.
const MOST_LISTED: u128 = 1 << 22;

impl Pattern {
    /// A pattern of `cells` with this one's rule, grid and generation, but not its notes.
    fn holding(&self, cells: Cells) -> Result<Pattern> {
        self.spec.check_fit(cells.bounds(), cells.highest_state())?;
        Ok(Pattern { cells, ..self.cleared() })
    }

    /// The cells as a plain list, unless there are too many.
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

    /// Refuses a turn that would part cells which touch across a seam of a torus. The turn takes
    /// `(x, y)` to `(a x + b y, c x + d y)`.
    ///
    /// A seam is a pair of joined edges. A quarter turn of a 64 x 48 torus, for example, makes its
    /// lap of 64 across into 64 down, which is no lap. That turn is allowed only if no cells touch
    /// across a seam.
    fn check_seams(&self, [a, b, c, d]: [i64; 4]) -> Result<()> {
        let Some(torus) = self.spec.grid.torus() else { return Ok(()) };
        // A lap is a move once round the torus. If every lap still ends where it starts after
        // the turn, the turned torus is joined up as this one is.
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
        // Cells turn about the middle of a frame, so this one is centred on the origin.
        let edges = self.bounds().unwrap_or([0; 4]);
        let radius = edges.into_iter().map(i64::abs).max().unwrap_or(0);
        let frame = Rect::spanning(Point::new(-radius, -radius), Point::new(radius, radius));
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
        let mut unvisited = FxHashSet::from_iter(cells.iter().map(|cell| cell.at()));
        let mut components = Vec::new();
        for first in cells.iter() {
            if !unvisited.remove(&first.at()) {
                continue;
            }
            let mut waiting = vec![first.at()];
            let mut component = self.cleared();
            while let Some(at) = waiting.pop() {
                component.cells.set(at, self.cells.get(at));
                let around = Rect::spanning(at, at).grown(1).points();
                // `source` takes a place beyond a joined edge to the cell that is seen there.
                for neighbour in around.filter_map(|at| self.spec.grid.source(at)) {
                    if unvisited.remove(&neighbour) {
                        waiting.push(neighbour);
                    }
                }
            }
            components.push(component);
        }
        Ok(components)
    }

    /// Each `(dx, dy)` by which `part` can be shifted so that every cell in its box, dead or not,
    /// is as in this pattern. On a torus the box may cross the seams.
    pub fn find(&self, part: &Pattern) -> Result<Vec<(i64, i64)>> {
        let mut wanted = part.listed()?;
        if let Some(torus) = part.spec.grid.torus() {
            // A part that lies across joined edges is first put together in one piece.
            wanted = torus.unwrapped(&wanted);
        }
        let (Some(first), Some(bounds)) = (wanted.first(), wanted.bounds()) else {
            return Err(Error::invalid("the part to find has no cells"));
        };
        // Each of this pattern's cells is tried as the part's first cell.
        let cells = self.listed()?;
        let shifts = cells.iter().map(|cell| (cell.x - first.x, cell.y - first.y));
        Ok(shifts.filter(|&(dx, dy)| self.has_exactly(&wanted, bounds, dx, dy)).collect())
    }

    /// Whether the box `bounds` holds the `wanted` cells and no others, once both are shifted.
    fn has_exactly(&self, wanted: &Shape, bounds: Rect, dx: i64, dy: i64) -> bool {
        let frame = bounds.offset(dx, dy);
        // A box that is too large to wrap is looked for as if the edges were not joined.
        let torus = self.spec.grid.torus().filter(|torus| torus.can_hold(frame));
        let is_present = |cell: &Cell| {
            let at = cell.at().offset(dx, dy);
            let at = torus.map_or(at, |torus| torus.wrap(at));
            self.cell(at.x, at.y) == cell.state
        };
        if !wanted.iter().all(is_present) {
            return false;
        }
        // Every wanted cell is there, so the box has no others if the counts agree. On a torus the
        // box is counted in the pieces into which the joined edges cut it.
        let population_in = |rect: Rect| self.cells.cropped(rect).population();
        let population = match torus {
            Some(torus) => torus
                .pieces(frame)
                .into_iter()
                .map(|(piece, onto_grid)| population_in(piece.offset(onto_grid.x, onto_grid.y)))
                .sum(),
            None => population_in(frame),
        };
        population == wanted.len() as u128
    }
}
