//! Finds out whether a pattern is a still life, an oscillator or a spaceship, or dies.

use std::fmt;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::device::Blocking;
use crate::engine::{Ages, EngineConfig, Universe};
use crate::life::{Cells, Edges, Pattern, Point};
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

/// The cells with their position taken out, where the grid looks the same from everywhere.
fn shape(universe: &Universe) -> Result<(Cells, Point)> {
    let pattern = universe.pattern()?;
    let uniform = pattern.spec.grid.is_plane() || pattern.spec.grid.edges() == Edges::WRAP;
    let corner = pattern.cells.bounds().filter(|_| uniform).map_or(Point::default(), |bounds| bounds.min);
    Ok((pattern.cells.moved(-corner.x, -corner.y), corner))
}

fn fingerprint(cells: &Cells, phase: u64) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    phase.hash(&mut hasher);
    for (pos, tile) in cells.tiles() {
        for (index, plane) in tile.planes().iter().enumerate() {
            let rows = plane.iter().enumerate().filter(|(_, row)| **row != 0);
            rows.for_each(|row| (pos, index, row).hash(&mut hasher));
        }
    }
    hasher.finish()
}

/// Runs for up to `limit` generations. `between` hears how many have passed, and may stop it.
pub fn identify(
    config: &EngineConfig,
    pattern: &Pattern,
    limit: u64,
    mut between: impl FnMut(u64) -> Result<()>,
) -> Result<Behaviour> {
    let config = EngineConfig { ages: Ages::Off, ..config.clone() };
    let phases = if pattern.spec.rule.alternates() { 2 } else { 1 };
    let mut universe = Universe::of(&config, pattern).block()?;
    let mut seen: FxHashMap<u64, Vec<u64>> = FxHashMap::default();
    for passed in 0..=limit {
        between(passed)?;
        universe.advance(passed.min(1))?;
        let now = universe.generation();
        if universe.population() == 0 {
            return Ok(Behaviour::Dies { generation: now });
        }
        let (cells, corner) = shape(&universe)?;
        let suspects = seen.entry(fingerprint(&cells, now % phases)).or_default();
        for &generation in &*suspects {
            // A hash only suggests a match. The earlier generation is made again to be sure.
            let mut earlier = Universe::of(&config, pattern).block()?;
            earlier.advance(generation - pattern.generation)?;
            let (earlier_cells, from) = shape(&earlier)?;
            if earlier_cells == cells && generation % phases == now % phases {
                return Ok(Behaviour::Repeats {
                    generation,
                    period: now - generation,
                    dx: corner.x - from.x,
                    dy: corner.y - from.y,
                });
            }
        }
        suspects.push(now);
    }
    Ok(Behaviour::Unknown { limit })
}
