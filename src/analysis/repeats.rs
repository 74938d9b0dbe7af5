//! Compares whole worlds up to a move that their grid allows, and follows a pattern that cannot be
//! taken apart, generation by generation, until the whole of it comes back.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::explosion::ExplosionWatch;
use super::judgement::{GivenUp, Repeat};
use super::torus::Torus;
use crate::engine::small_world::SmallWorld;
use crate::engine::{Runtime, Universe};
use crate::error::Result;
use crate::executor::Blocking;
use crate::life::{Cells, Grid, Pattern, Point, Rect};
use crate::progress::Progress;

#[derive(Clone, Copy)]
pub enum Fate {
    /// The cells repeat from `generation` on.
    Repeats {
        generation: u64,
        repeat: Repeat,
    },
    Dies {
        generation: u64,
    },
    Unknown(GivenUp),
}

fn cells_at(universe: &mut Universe, generation: u64) -> Result<Cells> {
    universe.advance(generation - universe.generation())?;
    Ok(universe.pattern()?.cells)
}

/// The cells with their position taken out along each axis that has no end, and that position.
fn anchored(cells: &Cells, grid: Grid) -> (Cells, Point) {
    let min = cells.bounds().map_or(Point::default(), |bounds| bounds.min);
    let x = if grid.width().is_none() { min.x } else { 0 };
    let y = if grid.height().is_none() { min.y } else { 0 };
    (cells.moved(-x, -y), Point::new(x, y))
}

/// The side of the square that a fingerprint on the plane looks at.
const SAMPLED_SIDE: i64 = 4096;

/// A hash that is the same after any move that the grid allows.
fn fingerprint(cells: &Cells, grid: Grid) -> u64 {
    if let Some(torus) = Torus::of(grid) {
        return torus.fingerprint(cells);
    }
    let mut hasher = std::hash::DefaultHasher::new();
    let mut cells = anchored(cells, grid).0;
    if let Some(bounds) = cells.bounds().filter(|_| grid.is_plane()) {
        // The cells may be a tree too large to look through. Their number, box and one corner tell
        // enough.
        (cells.population(), bounds.corners()).hash(&mut hasher);
        cells = cells.flattened(Rect::sized(bounds.min, SAMPLED_SIDE, SAMPLED_SIDE));
    }
    for (pos, tile) in cells.tiles() {
        for (index, plane) in tile.planes().iter().enumerate() {
            for row in plane.iter().enumerate().filter(|(_, row)| **row != 0) {
                (pos, index, row).hash(&mut hasher);
            }
        }
    }
    hasher.finish()
}

/// How far `from` has travelled, if `to` is the same cells.
fn displacement(from: &Cells, to: &Cells, grid: Grid, furthest: u64) -> Option<Point> {
    if let Some(torus) = Torus::of(grid) {
        // A likeness further off than light has travelled is two objects swapping phases.
        return torus.displacement(from, to, furthest);
    }
    let (from, start) = anchored(from, grid);
    let (to, end) = anchored(to, grid);
    (from == to).then(|| end.offset(-start.x, -start.y))
}

/// Whether the grid looks the same after some move.
fn allows_moves(grid: Grid) -> bool {
    grid.finite_rect().is_none() || Torus::of(grid).is_some()
}

/// A hash of a small world that is the same after any move that its grid allows.
pub fn small_world_fingerprint(world: &SmallWorld) -> u64 {
    let grid = world.spec.grid;
    if allows_moves(grid) {
        fingerprint(&world.shape().to_cells(), grid)
    } else {
        world.fingerprint()
    }
}

/// How `earlier` has come back, if `later` has the same cells.
pub fn repeat_between(earlier: &SmallWorld, later: &SmallWorld) -> Option<Repeat> {
    let period = later.generation - earlier.generation;
    let grid = earlier.spec.grid;
    if earlier.population() != later.population() {
        return None;
    }
    let from = earlier.shape();
    let to = later.shape();
    let shift = if from == to {
        Point::default()
    } else if allows_moves(grid) {
        displacement(&from.to_cells(), &to.to_cells(), grid, period)?
    } else {
        return None;
    };
    Some(Repeat { period, shift })
}

/// Runs for up to `limit` generations.
pub fn fate(runtime: &Runtime, pattern: &Pattern, limit: u64, progress: &Progress) -> Result<Fate> {
    let grid = pattern.spec.grid;
    let phases = if pattern.spec.rule.alternates() { 2 } else { 1 };
    let mut universe = Universe::of(runtime, pattern).block()?;
    let mut explosion = ExplosionWatch::new(grid, pattern.population());
    let mut seen: FxHashMap<(u64, u64), Vec<u64>> = FxHashMap::default();
    for now in pattern.generation..=pattern.generation.saturating_add(limit) {
        let generations = now - pattern.generation;
        progress.report(generations, limit)?;
        let cells = cells_at(&mut universe, now)?;
        if cells.is_empty() {
            return Ok(Fate::Dies { generation: now });
        }
        let suspects = seen.entry((fingerprint(&cells, grid), now % phases)).or_default();
        if !suspects.is_empty() {
            // A hash only suggests a match. The earlier generations are made again to be sure.
            let mut earlier = Universe::of(runtime, pattern).block()?;
            for &generation in &*suspects {
                let period = now - generation;
                let furthest = period * pattern.spec.rule.range() as u64;
                if let Some(shift) =
                    displacement(&cells_at(&mut earlier, generation)?, &cells, grid, furthest)
                {
                    return Ok(Fate::Repeats { generation, repeat: Repeat { period, shift } });
                }
            }
        }
        suspects.push(now);
        let population = cells.population();
        if explosion.has_exploded(generations, population) {
            return Ok(Fate::Unknown(GivenUp::Explodes { generations, population }));
        }
    }
    Ok(Fate::Unknown(GivenUp::Limit { generations: limit }))
}
