//! The options that shape a world: its rule, its size and edges, and a random fill.
//!
//! A *soup* is a random fill, and a *stamp* is a change that lays cells on the world.

use emberlife_base::error::{Error, Result};
use emberlife_engine::Change;
use emberlife_life::{Edges, Grid, Pattern, Rect, RuleChoice, RuleSpec, Soup};

use crate::history::Start;

/// What lies beyond a given size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EdgeKind {
    #[default]
    Dead,
    Wrap,
    /// The unbounded plane.
    Open,
}

impl EdgeKind {
    pub fn grid(self, [width, height]: [u64; 2]) -> Result<Grid> {
        match self {
            Self::Dead => Grid::new(width, height, Edges::Dead),
            Self::Wrap => Grid::new(width, height, Edges::WRAP),
            Self::Open => Ok(Grid::default()),
        }
    }

    /// The word for it on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dead => "dead",
            Self::Wrap => "wrap",
            Self::Open => "open",
        }
    }

    /// The kind that `grid` has, unless it is twisted.
    fn of(grid: Grid) -> Option<Self> {
        match grid.edges() {
            _ if grid.is_plane() => Some(Self::Open),
            Edges::Dead => Some(Self::Dead),
            Edges::Torus { .. } => Some(Self::Wrap),
            Edges::Klein { .. } | Edges::CrossSurface | Edges::Sphere => None,
        }
    }
}

/// Options that shape a world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    pub rule: Option<RuleChoice>,
    pub size: Option<[u64; 2]>,
    pub edges: Option<EdgeKind>,
    pub soup: Option<Soup>,
    /// Whether the pattern's `[[ ]]` commands are left out, as Golly leaves them.
    pub ignores_script: bool,
}

/// Reads `64x48`, or `64` for a square.
pub fn parse_size(text: &str) -> Result<[u64; 2]> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let (Some(width), Some(height)) = (side(width), side(height)) else {
        return Err(Error::invalid("a size is WIDTHxHEIGHT or one number, and at least 1"));
    };
    // Making a grid checks that the sides are not too long.
    EdgeKind::Dead.grid([width, height])?;
    Ok([width, height])
}

/// Width and height, with 0 for a side that has no end.
fn sides(grid: Grid) -> [u64; 2] {
    [grid.width(), grid.height()].map(|side| side.unwrap_or(0))
}

/// A grid of another size whose edges join as those of `own` do.
fn resized(own: Grid, [width, height]: [u64; 2]) -> Result<Grid> {
    if let Ok(grid) = Grid::new(width, height, own.edges())
        && grid.edges() == own.edges()
    {
        return Ok(grid);
    }
    Err(Error::invalid(format!(
        "the {} ({own}) cannot keep its edges at --size {width}x{height}; add --edges, or give \
         --rule a grid suffix",
        own.describe()
    )))
}

impl Recipe {
    /// Whether it changes the rule, the grid or the cells.
    pub fn shapes_the_world(&self) -> bool {
        *self != Self { ignores_script: self.ignores_script, ..Self::default() }
    }

    /// The world's grid once `--size` and `--edges` are applied to `own`. If `--rule` has a grid
    /// suffix, as `B3/S23:T20,20` does, `own` is that grid and the two options must agree with it.
    /// Otherwise `own` is the file's grid, and they change it.
    fn grid(&self, own: Grid) -> Result<Grid> {
        if self.rule.as_ref().is_some_and(|rule| rule.grid.is_some()) {
            self.agree_with_suffix(own)?;
            return Ok(own);
        }
        match (self.size, self.edges) {
            (Some(size), Some(edges)) => edges.grid(size),
            (Some(size), None) => resized(own, size),
            (None, Some(EdgeKind::Dead | EdgeKind::Wrap)) if own.is_plane() => {
                Err(Error::invalid("--edges dead and --edges wrap need a --size"))
            }
            (None, Some(edges)) => edges.grid(sides(own)),
            (None, None) => Ok(own),
        }
    }

    /// Refuses a `--size` or `--edges` that contradicts `grid`, which the rule's suffix gave.
    fn agree_with_suffix(&self, grid: Grid) -> Result<()> {
        let option = match (self.size, self.edges) {
            (_, Some(edges)) if Some(edges) != EdgeKind::of(grid) => {
                format!("--edges {}", edges.name())
            }
            // With open edges a size is only that of the random fill.
            (Some(size @ [width, height]), edges)
                if size != sides(grid) && edges != Some(EdgeKind::Open) =>
            {
                format!("--size {width}x{height}")
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(format!(
            "{option} contradicts the {} that the rule's suffix gives; leave one of them out",
            grid.describe()
        )))
    }

    /// How a world begins once these options have shaped `pattern`: its rule and grid, any random
    /// fill, and then its cells. `is_matrix` says that the file was a matrix, which has a size of
    /// its own.
    pub fn start(
        &self,
        pattern: Pattern,
        is_matrix: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Start> {
        let Pattern { mut cells, mut spec, generation, .. } = pattern;
        if let Some(rule) = &self.rule {
            spec = spec.overridden(rule.clone());
        }
        let fill_size = self.size.unwrap_or(sides(spec.grid));
        spec = RuleSpec { grid: self.grid(spec.grid)?, ..spec }.checked()?;

        if let Some(bounds) = cells.bounds() {
            let room = spec.grid.rect();
            let centre = bounds.centre();
            if !room.has_room_for(bounds) {
                let width = bounds.width();
                let height = bounds.height();
                let grid = spec.grid.describe();
                return Err(Error::invalid(format!(
                    "the pattern is {width} x {height} cells and does not fit in the {grid}"
                )));
            }
            // `--size` centres the live cells. A matrix is already centred as a whole, empty border
            // and all, so it is moved only if it must be.
            let size_centres_it = self.size.is_some() && !is_matrix;
            if !room.encloses(bounds) || size_centres_it {
                cells = cells.moved(-centre.x, -centre.y);
                if self.size.is_none() {
                    warnings.push(format!(
                        "the pattern was centred to fit the {}",
                        spec.grid.describe()
                    ));
                }
            }
        }

        // A side of 0 has no end, so only a stretch of it is filled.
        let [width, height] =
            fill_size.map(|side| if side == 0 { Soup::ENDLESS_SIDE } else { side } as i64);
        let fill = self.soup.map(|soup| Change::Soup { rect: Rect::centred(width, height), soup });
        // The pattern clears its own box in a random fill.
        let clear = if fill.is_some() { cells.bounds() } else { None };
        let stamp = Change::Stamp { clear, cells: cells.into() };
        Ok(Start { spec, generation, changes: fill.into_iter().chain([stamp]).collect() })
    }
}
