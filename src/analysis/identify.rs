//! Finds out whether a pattern is a still life, an oscillator or a spaceship, or dies.

use std::fmt;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::torus::Torus;
use crate::device::Blocking;
use crate::engine::{Ages, EngineConfig, Universe};
use crate::life::Rect;
use crate::life::{Cells, Grid, Pattern, Point};
use crate::messages::error::Result;

pub const DEFAULT_LIMIT: u64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// From `generation` on, the cells come back every `period` generations, moved by `dx`, `dy`.
    Repeats {
        generation: u64,
        period: u64,
        dx: i64,
        dy: i64,
    },
    Dies {
        generation: u64,
    },
    Unknown {
        limit: u64,
    },
}

impl Behaviour {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Repeats { period: 1, dx: 0, dy: 0, .. } => "still-life",
            Self::Repeats { dx: 0, dy: 0, .. } => "oscillator",
            Self::Repeats { .. } => "spaceship",
            Self::Dies { .. } => "dies",
            Self::Unknown { .. } => "unknown",
        }
    }
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Repeats { generation, period, dx, dy } => {
                match (period, dx, dy) {
                    (1, 0, 0) => write!(f, "still life")?,
                    (_, 0, 0) => write!(f, "oscillator, period {period}")?,
                    _ => write!(f, "spaceship, period {period}, moving ({dx}, {dy})")?,
                }
                if generation > 0 { write!(f, ", from generation {generation}") } else { Ok(()) }
            }
            Self::Dies { generation } => write!(f, "dies at generation {generation}"),
            Self::Unknown { limit } => {
                write!(f, "unknown: it neither repeats nor dies within {limit} generations")
            }
        }
    }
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
        // The cells may be a tree too large to look through. Their number, box and one corner tell enough.
        (cells.wide_population(), bounds.corners()).hash(&mut hasher);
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

/// How far `from` has travelled in `period` generations, if `to` is the same cells.
fn displacement(from: &Cells, to: &Cells, grid: Grid, period: u64) -> Option<Point> {
    if let Some(torus) = Torus::of(grid) {
        // Nothing outruns one cell a generation. A likeness further off is two objects swapping phases.
        return torus.displacement(from, to, period);
    }
    let ((from, start), (to, end)) = (anchored(from, grid), anchored(to, grid));
    (from == to).then(|| end.offset(-start.x, -start.y))
}

/// Runs for up to `limit` generations. `between` hears how many have passed, and may stop it.
pub fn identify(
    config: &EngineConfig,
    pattern: &Pattern,
    limit: u64,
    mut between: impl FnMut(u64) -> Result<()>,
) -> Result<Behaviour> {
    let config = EngineConfig { ages: Ages::Off, ..config.clone() };
    let grid = pattern.spec.grid;
    let phases = if pattern.spec.rule.alternates() { 2 } else { 1 };
    let mut universe = Universe::of(&config, pattern).block()?;
    let mut seen: FxHashMap<(u64, u64), Vec<u64>> = FxHashMap::default();
    for passed in 0..=limit {
        between(passed)?;
        universe.advance(passed.min(1))?;
        let now = universe.generation();
        if universe.population() == 0 {
            return Ok(Behaviour::Dies { generation: now });
        }
        let cells = universe.pattern()?.cells;
        let suspects = seen.entry((fingerprint(&cells, grid), now % phases)).or_default();
        if !suspects.is_empty() {
            // A hash only suggests a match. The earlier generations are made again to be sure.
            let mut earlier = Universe::of(&config, pattern).block()?;
            for &generation in &*suspects {
                earlier.advance(generation - earlier.generation())?;
                let period = now - generation;
                if let Some(by) = displacement(&earlier.pattern()?.cells, &cells, grid, period) {
                    return Ok(Behaviour::Repeats { generation, period, dx: by.x, dy: by.y });
                }
            }
        }
        suspects.push(now);
    }
    Ok(Behaviour::Unknown { limit })
}
