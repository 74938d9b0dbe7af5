//! The tour: a looping list of patterns, each with its own generation budget.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use emberlife_formats::parse_toml;
use emberlife_life::{Point, Rect};
use serde::Deserialize;

use super::speed::Speed;

/// How long the tour lingers on a pattern's last generation.
const LINGER: Duration = Duration::from_millis(1500);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    pub pattern: PathBuf,
    generations: u64,
    speed: Option<u64>,
    view: Option<(i32, i32, NonZeroU32, NonZeroU32)>,
}

impl Stop {
    pub fn speed(&self) -> Speed {
        self.speed.map_or(Speed::DEFAULT, Speed::near)
    }

    pub fn view(&self) -> Option<Rect> {
        self.view.map(|(x, y, width, height)| {
            Rect::sized(Point::new(x.into(), y.into()), width.get().into(), height.get().into())
        })
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tour {
    /// Never empty.
    #[serde(rename = "stop")]
    pub stops: Vec<Stop>,
}

impl Tour {
    pub fn built_in() -> Tour {
        parse_toml(include_str!("../../assets/tour.toml")).expect("the built-in tour parses")
    }
}

/// A tour under way.
pub struct Touring {
    tour: Tour,
    index: usize,
    /// The generation at which this stop ends.
    pub(super) last: u64,
    /// When the next stop begins, once this one has ended.
    next_stop_at: Option<Duration>,
}

impl Touring {
    pub(super) fn new(tour: Tour) -> Self {
        Self { tour, index: 0, last: 0, next_stop_at: None }
    }

    pub(super) fn next(self) -> Self {
        Self { index: (self.index + 1) % self.tour.stops.len(), ..Self::new(self.tour) }
    }

    pub(super) fn stop(&self) -> &Stop {
        &self.tour.stops[self.index]
    }

    /// The stop that it is at, counted from 1, and how many there are.
    pub fn position(&self) -> (usize, usize) {
        (self.index + 1, self.tour.stops.len())
    }

    /// The stop's pattern has opened at `generation`.
    pub(super) fn arrive(&mut self, generation: u64) {
        self.last = generation.saturating_add(self.stop().generations);
    }

    /// Whether the stop has ended and lingered. The first call after its end starts the lingering.
    pub(super) fn is_time_to_leave(&mut self, generation: u64, now: Duration) -> bool {
        generation >= self.last && now >= *self.next_stop_at.get_or_insert(now + LINGER)
    }

    /// When the next stop begins, if this one has ended by `generation` and is lingering.
    pub(super) fn next_stop_at(&self, generation: u64) -> Option<Duration> {
        if generation >= self.last { self.next_stop_at } else { None }
    }
}
