//! What an engine that keeps tiles is expected to cost, in seconds, before it has been timed.
//!
//! A *jump* is one request to advance by some generations. It is run in *passes*, each of which
//! loads and stores every busy tile, and that cost is the *traffic*. Ages are tracked only in the
//! jump's last `TAIL` generations.

use std::time::Duration;

use crate::ages::{Ages, TAIL};
use crate::interface::Workload;
use crate::slice::EVEN_JUMP;

/// One generation of a busy tile of Life, and of its share of the neighbours that it wakes, on one
/// core with AVX-512. A turn corrects such costs.
const CPU_TILE_GENERATION: f64 = 0.35e-6;
/// An engine is waited for once in every this many generations, or in each shorter jump.
const ROUND_TRIP_GENERATIONS: f64 = 128.0;
/// Handing the GPU a frame's work, which is not waited for.
const SUBMISSION: f64 = 0.2e-3;
/// Loading and storing a tile costs as much as this many generations of it.
const TRAFFIC_GENERATIONS: f64 = 6.0;
/// Reading one plane of a tile from an engine, or writing it to one.
const TILE_COPY: f64 = 4e-6;

/// The jump under way.
#[derive(Clone, Copy)]
pub struct Jump {
    pub length: u64,
    pub left: u64,
    /// The generations that are left of the whole run, if it has been announced.
    pub planned: Option<u64>,
    pub ages: Ages,
}

impl Jump {
    /// Whether it is one of a viewer's small steps, all of whose generations track ages.
    pub fn is_watched(self) -> bool {
        self.ages.is_on() && self.length <= TAIL
    }
}

/// What is known beforehand of an engine's cost.
#[derive(Clone, Copy)]
pub struct Forecast {
    /// One generation of one tile of Life.
    pub(super) tile_generation: f64,
    /// The least that it takes to hear back from the engine.
    pub(super) round_trip: f64,
    /// Whether a world that is being watched should run on it.
    pub(super) is_for_watching: bool,
}

impl Forecast {
    /// As measured on lavapipe, with two cores.
    pub const SOFTWARE_ADAPTER: Self =
        Self { tile_generation: 0.8e-6, round_trip: 0.6e-3, is_for_watching: true };
    /// A guess at a real GPU, which errs towards giving it a turn.
    pub const CARD: Self =
        Self { tile_generation: 0.004e-6, round_trip: 0.1e-3, is_for_watching: true };

    /// `relative_time` is what its vectors take, where those of AVX-512 take 1.
    pub fn of_cpu(relative_time: f64, threads: usize) -> Self {
        // Few worlds are large enough to keep every one of many threads busy.
        let speed_up = (threads as f64).powf(0.8);
        let tile_generation = CPU_TILE_GENERATION * relative_time / speed_up;
        Self { tile_generation, round_trip: 10e-6, is_for_watching: false }
    }

    /// The same for a device that has been found to take so long over an answer.
    pub fn with_latency(self, latency: Duration) -> Self {
        Self { round_trip: self.round_trip.max(latency.as_secs_f64()), ..self }
    }

    /// The seconds that each generation of the jump should take.
    pub(super) fn pace(self, workload: Workload, jump: Jump) -> Pace {
        let length = jump.length.max(1) as f64;
        let traffic = |pass_length: f64| 1.0 + TRAFFIC_GENERATIONS / pass_length;
        // A jump shorter than a whole pass spreads a tile's loading and storing over fewer
        // generations. This is the factor by which that slows it.
        let short_passes = traffic(length.min(EVEN_JUMP as f64)) / traffic(EVEN_JUMP as f64);
        // A generation that tracks ages takes three times as long.
        let aged_share = if jump.ages.is_on() { (TAIL as f64 / length).min(1.0) } else { 0.0 };
        let tile =
            workload.rule_cost * self.tile_generation * short_passes * (1.0 + 2.0 * aged_share);
        let round_trip =
            if jump.is_watched() { self.round_trip.min(SUBMISSION) } else { self.round_trip };
        Pace {
            work: workload.busy_tiles as f64 * tile,
            waiting: round_trip / length.min(ROUND_TRIP_GENERATIONS),
        }
    }
}

/// The two parts of the seconds that a generation takes. A faster card shortens only the first.
#[derive(Clone, Copy)]
pub struct Pace {
    pub work: f64,
    pub waiting: f64,
}

impl Pace {
    pub fn total(self) -> f64 {
        self.work + self.waiting
    }
}

/// The time to read so many planes of tiles from an engine, or to write them to one.
pub fn copying_time(tile_planes: u128) -> f64 {
    tile_planes as f64 * TILE_COPY
}
