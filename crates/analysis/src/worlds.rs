//! The two kinds of world whose period can be found, and how each is compared with another up to a
//! move that its grid allows.
//!
//! A *fingerprint* is a hash of the cells that no such move changes. Equal fingerprints only
//! suggest a repeat, which `displacement` then confirms.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use emberlife_base::error::Result;
use emberlife_base::executor::Blocking;
use emberlife_engine::Universe;
use emberlife_engine::small_world::{SmallWorld, Stepper};
use emberlife_life::{Cells, Grid, Pattern, Point, Rect, RuleSpec};

use super::torus::RingGrid;

/// A world that can be copied, advanced and compared.
pub trait Evolving: Clone {
    fn spec(&self) -> &RuleSpec;
    fn generation(&self) -> u64;
    fn population(&self) -> u128;
    fn bounds(&self) -> Option<Rect>;
    /// A hash that is the same after any move that the grid allows.
    fn fingerprint(&self) -> u64;
    /// How far this world has travelled, if `later` has the same cells.
    fn displacement(&self, later: &Self) -> Option<Point>;
    fn advance(&mut self, stepper: &mut Stepper, generations: u64) -> Result<()>;
    /// Advances by one of the rounds between two looks, on the engine that the user has named.
    fn advance_round(&mut self, stepper: &mut Stepper, generations: u64) -> Result<()> {
        self.advance(stepper, generations)
    }
}

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// Whether the grid looks the same after some move.
fn allows_moves(grid: Grid) -> bool {
    grid.finite_rect().is_none() || RingGrid::of(grid).is_some()
}

/// The cells with their position taken out along each axis that has no end, and that position.
fn anchored(cells: &Cells, grid: Grid) -> (Cells, Point) {
    let min = cells.bounds().map_or(Point::default(), |bounds| bounds.min);
    let x = if grid.width().is_none() { min.x } else { 0 };
    let y = if grid.height().is_none() { min.y } else { 0 };
    (cells.moved(-x, -y), Point::new(x, y))
}

fn fingerprint(cells: &Cells, grid: Grid) -> u64 {
    match RingGrid::of(grid) {
        Some(torus) => torus.fingerprint(cells),
        None => anchored(cells, grid).0.digest(),
    }
}

/// How far `from` has travelled in so many `generations`, if `to` is the same cells.
fn displacement(from: &Cells, to: &Cells, spec: &RuleSpec, generations: u64) -> Option<Point> {
    if from == to {
        return Some(Point::default());
    }
    if let Some(torus) = RingGrid::of(spec.grid) {
        // Nothing can travel further than this. A match that needs a longer move is a coincidence,
        // such as two oscillators that have swapped phases.
        let light_distance = generations * spec.rule.range() as u64;
        return torus.displacement(from, to, light_distance);
    }
    // Both are moved to a common corner. `start` and `end` say where their corners were.
    let (from, start) = anchored(from, spec.grid);
    let (to, end) = anchored(to, spec.grid);
    if from == to { Some(end.offset(-start.x, -start.y)) } else { None }
}

impl Evolving for SmallWorld {
    fn spec(&self) -> &RuleSpec {
        &self.spec
    }

    fn generation(&self) -> u64 {
        self.generation
    }

    fn population(&self) -> u128 {
        self.population().into()
    }

    fn bounds(&self) -> Option<Rect> {
        self.shape().bounds()
    }

    fn fingerprint(&self) -> u64 {
        let grid = self.spec.grid;
        if grid.is_plane() {
            hash(self.shape().anchored().0)
        } else if allows_moves(grid) {
            fingerprint(&self.shape().to_cells(), grid)
        } else {
            hash(self.shape())
        }
    }

    fn displacement(&self, later: &Self) -> Option<Point> {
        if self.population() != later.population() {
            return None;
        }
        let (from, to) = (self.shape(), later.shape());
        if from == to {
            Some(Point::default())
        } else if self.spec.grid.is_plane() {
            from.displacement(&to)
        } else if allows_moves(self.spec.grid) {
            let generations = later.generation - self.generation;
            displacement(&from.to_cells(), &to.to_cells(), &self.spec, generations)
        } else {
            None
        }
    }

    fn advance(&mut self, stepper: &mut Stepper, generations: u64) -> Result<()> {
        self.advance(stepper, generations)
    }

    fn advance_round(&mut self, stepper: &mut Stepper, generations: u64) -> Result<()> {
        self.advance_round(stepper, generations)
    }
}

/// A world of any size under any rule, on whichever engine suits it.
pub struct LargeWorld {
    pub pattern: Pattern,
    /// A copy has none until it is first advanced.
    universe: Option<Universe>,
}

impl LargeWorld {
    pub fn of(pattern: &Pattern) -> Self {
        Self { pattern: pattern.clone(), universe: None }
    }
}

impl Clone for LargeWorld {
    fn clone(&self) -> Self {
        Self::of(&self.pattern)
    }
}

impl Evolving for LargeWorld {
    fn spec(&self) -> &RuleSpec {
        &self.pattern.spec
    }

    fn generation(&self) -> u64 {
        self.pattern.generation
    }

    fn population(&self) -> u128 {
        self.pattern.population()
    }

    fn bounds(&self) -> Option<Rect> {
        self.pattern.cells.bounds()
    }

    fn fingerprint(&self) -> u64 {
        fingerprint(&self.pattern.cells, self.spec().grid)
    }

    fn displacement(&self, later: &Self) -> Option<Point> {
        if self.population() != later.population() {
            return None;
        }
        let generations = later.generation() - self.generation();
        displacement(&self.pattern.cells, &later.pattern.cells, self.spec(), generations)
    }

    fn advance(&mut self, stepper: &mut Stepper, generations: u64) -> Result<()> {
        let universe = match self.universe.take() {
            Some(universe) => universe,
            None => Universe::of(&stepper.runtime, &self.pattern).block()?,
        };
        let universe = self.universe.insert(universe);
        universe.advance(generations)?;
        self.pattern = universe.pattern()?;
        Ok(())
    }
}
