//! Tours: lists of patterns that play one after another, and the files that hold them.
//!
//! A *stop* is one pattern of a tour, with its caption, its view and the generations that it runs
//! for. A stop that *waits* stays until the user moves on. Any other is left once it has run.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_formats::parse_toml;
use emberlife_life::{Point, Rect};
use serde::{Deserialize, Serialize};

use super::speed::Speed;
use crate::files::open::Upload;

/// How long the tour lingers on a pattern's last generation.
const LINGER: Duration = Duration::from_millis(1500);

/// The version of the files that are written. A file that states none is of version 1.
const VERSION: u32 = 2;

pub const CLASSIC: &str = "classic";
pub const LESSON: &str = "lesson";

/// The names of the built-in tours, and their files.
const BUILT_IN: [(&str, &str); 2] = [
    (CLASSIC, include_str!("../../assets/tour.toml")),
    (LESSON, include_str!("../../assets/lesson.toml")),
];

/// Which tour to play.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum TourChoice {
    /// The one in the user's settings folder, or else the classic one.
    #[default]
    Usual,
    /// A built-in tour, or else a file.
    Named(PathBuf),
    Upload(Upload),
}

fn is_false(flag: &bool) -> bool {
    !flag
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stop {
    /// A library name, an apgcode or a file. A stop has either this or `cells`.
    pub pattern: Option<PathBuf>,
    pub title: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub caption: String,
    /// Without a number, the stop runs until the user moves on.
    pub generations: Option<u64>,
    #[serde(skip_serializing_if = "is_false")]
    pub wait: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub explain: bool,
    pub speed: Option<u64>,
    view: Option<(i64, i64, NonZeroU32, NonZeroU32)>,
    /// The text of a pattern file.
    pub cells: Option<String>,
}

impl Stop {
    pub fn speed(&self) -> Speed {
        self.speed.map_or(Speed::DEFAULT, Speed::near)
    }

    pub fn view(&self) -> Option<Rect> {
        let (x, y, width, height) = self.view?;
        let corner = Rect::PLANE.nearest(Point::new(x, y));
        Some(Rect::sized(corner, width.get().into(), height.get().into()))
    }

    /// A view that is too large to be written is left out, and the pattern is then fitted.
    pub fn with_view(self, view: Rect) -> Self {
        let side = |cells: i64| NonZeroU32::new(cells.try_into().ok()?);
        let sides = side(view.width()).zip(side(view.height()));
        Self { view: sides.map(|(width, height)| (view.min.x, view.min.y, width, height)), ..self }
    }

    pub fn waits(&self) -> bool {
        self.wait || self.generations.is_none()
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Tour {
    version: Option<u32>,
    /// What a built-in tour is called.
    #[serde(skip)]
    #[cfg_attr(not(target_family = "wasm"), allow(dead_code))]
    pub name: Option<&'static str>,
    /// Never empty.
    #[serde(rename = "stop", default)]
    pub stops: Vec<Stop>,
}

impl Tour {
    pub fn new(stops: Vec<Stop>) -> Self {
        Self { version: Some(VERSION), name: None, stops }
    }

    pub fn built_in(name: &str) -> Option<Tour> {
        let (name, text) = BUILT_IN.into_iter().find(|(own, _)| own.eq_ignore_ascii_case(name))?;
        let tour = Self::parse(text).expect("the built-in tours parse");
        Some(Self { name: Some(name), ..tour })
    }

    pub fn classic() -> Tour {
        Self::built_in(CLASSIC).expect("the classic tour is built in")
    }

    /// The names of the built-in tours, for a message.
    pub fn built_in_names() -> String {
        BUILT_IN.map(|(name, _)| name).join(" and ")
    }

    /// Whether a file of this name is opened as a tour.
    pub fn is_file_name(path: &Path) -> bool {
        path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
    }

    pub fn parse(text: &str) -> Result<Self> {
        // The version is read alone first, since a later one may have fields that this one lacks.
        #[derive(Deserialize)]
        struct Head {
            version: Option<u32>,
        }
        if parse_toml::<Head>(text)?.version.is_some_and(|version| version > VERSION) {
            return Err(Error::invalid("this tour needs a later emberlife"));
        }
        let tour: Tour = parse_toml(text)?;
        if tour.stops.is_empty() {
            return Err(Error::invalid("a tour needs at least one [[stop]]"));
        }
        for (number, stop) in (1..).zip(&tour.stops) {
            if stop.pattern.is_some() == stop.cells.is_some() {
                return Err(Error::invalid(format!("stop {number} needs either pattern or cells")));
            }
        }
        Ok(tour)
    }

    pub fn to_text(&self) -> Result<String> {
        toml::to_string(self).map_err(Error::invalid)
    }

    /// Whether it is there to be read or taught from, and not only watched.
    pub fn is_lesson(&self) -> bool {
        self.stops.iter().any(|stop| stop.waits() || !stop.caption.is_empty())
    }
}

/// A tour under way.
pub struct Touring {
    pub tour: Arc<Tour>,
    index: usize,
    /// The generation at which this stop ends.
    pub(super) last: u64,
    /// When the next stop begins, once this one has ended.
    next_stop_at: Option<Duration>,
}

impl Touring {
    pub(super) fn new(tour: Tour) -> Self {
        Self { tour: tour.into(), index: 0, last: 0, next_stop_at: None }
    }

    /// The same tour, so many stops on. A tour that plays by itself goes round. One that waits at
    /// its last stop has two ends, and beyond them this is `None`.
    pub fn moved(&self, by: isize) -> Option<Self> {
        let count = self.tour.stops.len() as isize;
        let index = self.index as isize + by;
        let has_ends = self.tour.stops.last().is_some_and(Stop::waits);
        if has_ends && !(0..count).contains(&index) {
            return None;
        }
        let index = index.rem_euclid(count) as usize;
        Some(Self { tour: self.tour.clone(), index, last: 0, next_stop_at: None })
    }

    pub fn stop(&self) -> &Stop {
        &self.tour.stops[self.index]
    }

    /// The stop that it is at, counted from 1, and how many there are.
    pub fn position(&self) -> (usize, usize) {
        (self.index + 1, self.tour.stops.len())
    }

    /// The stop's pattern has opened at `generation`.
    pub(super) fn arrive(&mut self, generation: u64) {
        self.last = generation.saturating_add(self.stop().generations.unwrap_or(u64::MAX));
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
