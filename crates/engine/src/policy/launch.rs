//! Whether a large soup starts on a real GPU, and how long it waits for one to open.
//!
//! A *card* is a real GPU, as opposed to a software adapter. All times are in seconds.

use std::time::Duration;

use super::forecast::{Forecast, Jump, Pace, copying_time};
use super::{CLEAR_LEAD, LEAST_LOSS, USUAL_OPENING};
use crate::ages::Ages;
use crate::interface::Workload;

/// In a soup every tile is busy, so none wakes neighbours beyond those that are counted.
const SOUP_SHARE_OF_FORECAST: f64 = 0.22;
/// The length of a run that has not been announced is taken to be this.
const USUAL_RUN: u64 = 256;

/// A driver that takes longer than this may never answer.
const LONGEST_WAIT: f64 = 5.0;
/// A guess that turns out wrong may cost this share of a job's time, and this much besides.
const AFFORDABLE_SHARE: f64 = 0.3;
const UNNOTICED: f64 = 0.08;
/// How long a slow card takes to open and to test.
const SLOW_OPENING: f64 = 1.0;

/// A soup that is about to be loaded, and may do better on a real GPU than on the CPU.
pub struct Launch {
    /// These are the seconds to load the soup, and to run it on each engine.
    loading: f64,
    on_cpu: f64,
    on_card: f64,
}

impl Launch {
    /// `planned` is the generations that it will be run for, if that is known.
    pub fn new(cpu: Forecast, workload: Workload, planned: Option<u64>) -> Self {
        let generations = planned.unwrap_or(USUAL_RUN);
        let jump = Jump { length: generations, left: generations, planned, ages: Ages::Off };
        let time = |forecast: Forecast| {
            let Pace { work, waiting } = forecast.pace(workload, jump);
            (SOUP_SHARE_OF_FORECAST * work + waiting) * generations as f64
        };
        let loading = copying_time(workload.tiles * workload.planes as u128);
        Self { loading, on_cpu: time(cpu), on_card: time(Forecast::CARD) }
    }

    /// Whether it should start on a card that is ready.
    pub fn suits_card(&self) -> bool {
        self.on_card + LEAST_LOSS < CLEAR_LEAD * self.on_cpu
    }

    /// How long to wait for a card that is not ready, or `None` if that is not worth opening.
    pub fn patience(&self) -> Option<Duration> {
        if self.on_cpu - self.on_card < USUAL_OPENING {
            return None;
        }
        // This is the time that may be wasted on a card that turns out to be of no use.
        let affordable = AFFORDABLE_SHARE * (self.loading + self.on_cpu) + UNNOTICED;
        let seconds = if 2.0 * self.loading < UNNOTICED {
            // The CPU can work meanwhile, since the world is quick to move.
            0.0
        } else if self.on_cpu + affordable > SLOW_OPENING {
            // Even a slow card is worth the wait.
            self.on_cpu + affordable
        } else {
            affordable
        };
        Some(Duration::from_secs_f64(seconds.min(LONGEST_WAIT)))
    }
}
