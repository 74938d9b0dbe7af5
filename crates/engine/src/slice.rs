//! Time is handed to an engine in slices, so that a viewer stays live and a jump can be cancelled.

use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_life::{Method, Rect, Rule, TILE};

use super::ages::Ages;
use super::logic::states::Gates;

/// Every engine is at its fastest on jumps that are multiples of this.
pub const EVEN_JUMP: u64 = 16;

/// How long a headless slice runs. Drivers reset a GPU that is busy for a second or so.
pub const HEADLESS_SLICE: Duration = Duration::from_millis(100);

/// One bounded piece of work.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub generation: u64,
    /// The most generations to advance, at least 1.
    pub most: u64,
    pub ages: Ages,
    /// About how long it may take.
    pub time: Duration,
    pub reports: Reports,
}

/// Whether a slice waits for the GPU to say what has become of the tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reports {
    Awaited,
    /// A small slice may end as soon as it is submitted. The cells can be sampled and copied at
    /// once, but the population and the bounds lag until the engine catches up.
    MayBeLate,
}

/// What a slice achieved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SliceResult {
    Advanced(u64),
    /// Part of so many generations. Cells can be sampled but not read or written until later slices
    /// finish them.
    Partial(u64),
    /// Nothing to show yet. The cells are as they were.
    Waiting,
}

/// About how long a tile takes when each cell is looked up in a diagram, where Life's takes 1.
pub const LOOKUP_WORK: f64 = 150.0;

/// About how long a tile takes on any tile engine, where Life's takes 1.
pub fn work_of(rule: &Rule) -> f64 {
    match (Gates::of(rule), rule.method()) {
        (Some(gates), _) => gates.cost(),
        (None, Method::Count(_)) => 50.0,
        (None, _) => LOOKUP_WORK,
    }
}

/// Fails if cells in `rect` could reach the coordinate limit before an engine next looks.
pub fn check_room(rect: Rect) -> Result<()> {
    if Rect::PLANE.encloses(rect.grown(TILE)) {
        return Ok(());
    }
    Err(Error::invalid(
        "the pattern has reached the coordinate limit of 2^60 and cannot run further",
    ))
}
