//! The route that a script's camera and speed take through time.
//!
//! A *waypoint* gives the camera and the speed at a generation or at the end of a pause, and a
//! *leg* is the way from one to the next. A *sight* is a point of interest, which the user may go
//! to.

use emberlife_base::error::{Error, Result};

use super::Topic;
use super::colours::Theme;
use super::words::{Arguments, Word};

const MOST_WAYPOINTS: usize = 10_000;
const LONGEST_PAUSE: f64 = 600.0;
/// Steps a second, where a script gives none or has several generations in a step.
const USUAL_RATE: u64 = 60;

/// Where each part of the camera is in a waypoint's arrays.
const X: usize = 0;
const Y: usize = 1;
const ZOOM: usize = 2;

/// A moment of a show.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Time {
    /// Generations since the pattern was opened. A fraction lets the camera glide between two.
    pub generation: f64,
    /// Seconds that have been spent in the pauses of that generation.
    pub held: f64,
}

/// How things stand when a generation has been reached, or a pause has ended. What a waypoint does
/// not give, it keeps from the one before, except for its message.
#[derive(Clone, Debug, Default)]
pub struct Waypoint {
    pub generation: u64,
    /// If this is above 0, the way here takes so many seconds and no generations.
    pub pause: f64,
    /// The camera's x and y from the middle of the pattern, and its zoom. `None` is as it would be
    /// to fit the opening pattern.
    pub camera: [Option<f64>; 3],
    /// For each of those three, whether it moves at an even pace and not with a gentle start and
    /// end.
    pub is_linear: [bool; 3],
    /// Whether the camera fits the pattern of the moment instead.
    pub fits: bool,
    /// The `GPS` and the `STEP` on the way here. A waypoint that gives either keeps neither.
    pub rate: Option<u64>,
    pub step: Option<u64>,
    pub theme: Option<Theme>,
    pub message: String,
}

impl Waypoint {
    /// Steps a second, and generations a step.
    pub fn speed(&self) -> [u64; 2] {
        match self.step {
            Some(step @ 2..) => [USUAL_RATE, step],
            _ => [self.rate.unwrap_or(USUAL_RATE), 1],
        }
    }
}

/// The way from one waypoint to the next, and the share of it that has been covered.
pub struct Leg<'a> {
    pub from: &'a Waypoint,
    pub to: &'a Waypoint,
    pub share: f64,
}

impl<'a> Leg<'a> {
    /// The waypoint whose theme and message are shown. They change as soon as its leg has begun.
    pub fn current(&self) -> &'a Waypoint {
        if self.share > 0.0 { self.to } else { self.from }
    }
}

pub struct Route {
    /// In order, starting with the opening view.
    pub waypoints: Vec<Waypoint>,
    /// Points of interest, which the user may go to.
    pub sights: Vec<Waypoint>,
    /// Whether the commands that follow are about the last of those.
    is_at_sight: bool,
    /// Whether the last waypoint has given a speed of its own.
    has_own_speed: bool,
    /// The cells a generation by which the pattern's east, south, west and north sides move.
    pub track: Option<[f64; 4]>,
    /// Whether a fit includes the opening pattern.
    pub fits_history: bool,
}

impl Default for Route {
    fn default() -> Self {
        Self {
            waypoints: vec![Waypoint::default()],
            sights: Vec::new(),
            is_at_sight: false,
            has_own_speed: false,
            track: None,
            fits_history: false,
        }
    }
}

impl Route {
    fn last(&self) -> &Waypoint {
        &self.waypoints[self.waypoints.len() - 1]
    }

    /// The waypoint or the point of interest that is being described.
    fn being_described(&mut self) -> &mut Waypoint {
        let list = if self.is_at_sight { &mut self.sights } else { &mut self.waypoints };
        list.last_mut().expect("neither list is read while it is empty")
    }

    /// The topic of a setting, which is the last waypoint's unless it is a point of interest's.
    pub(super) fn topic(&self, of_waypoint: fn(usize) -> Topic) -> Topic {
        if self.is_at_sight { Topic::Other } else { of_waypoint(self.waypoints.len() - 1) }
    }

    pub(super) fn set_message(&mut self, word: &Word) -> Result<Topic> {
        self.being_described().message = word.quoted()?;
        Ok(self.topic(Topic::Manner))
    }

    pub(super) fn set_theme(&mut self, theme: Theme) -> Topic {
        self.being_described().theme = Some(theme);
        self.topic(Topic::Manner)
    }

    /// Takes in `GPS`, which is steps a second, or `STEP`, which is generations a step. A waypoint
    /// inherits both from the one before, but only until it gives either itself. So after
    /// `STEP 8 T 100 GPS 5`, the waypoint at 100 has a rate of 5 and no step.
    fn set_speed(&mut self, name: &str, value: u64) {
        if !self.is_at_sight && !self.has_own_speed {
            self.has_own_speed = true;
            let waypoint = self.being_described();
            waypoint.rate = None;
            waypoint.step = None;
        }
        let waypoint = self.being_described();
        let field = if name == "GPS" { &mut waypoint.rate } else { &mut waypoint.step };
        *field = Some(value);
    }

    /// Starts a waypoint, for `T generation` or for `PAUSE pause`, and ends any point of interest.
    /// The new waypoint inherits all but the message from the last. If neither the generation nor a
    /// pause sets it apart from the last, none is added. Returns the command's topic.
    fn add(&mut self, generation: u64, pause: f64) -> Result<Topic> {
        if self.waypoints.len() + self.sights.len() > MOST_WAYPOINTS {
            return Err(Error::invalid(format!("is over the limit of {MOST_WAYPOINTS} waypoints")));
        }
        self.is_at_sight = false;
        if generation == self.last().generation && pause == 0.0 {
            // Such a command starts nothing, so what follows still describes the last waypoint.
            return Ok(self.topic(Topic::Manner));
        }
        let message = String::new();
        self.waypoints.push(Waypoint { generation, pause, message, ..self.last().clone() });
        self.has_own_speed = false;
        Ok(self.topic(Topic::Waypoint))
    }

    fn aim(&mut self, axis: usize, value: f64) {
        let is_opening = self.waypoints.len() == 1;
        let waypoint = self.being_described();
        waypoint.camera[axis] = Some(value);
        // Aiming the camera ends an `AUTOFIT`, except in the opening view.
        waypoint.fits &= is_opening;
    }

    /// Takes in a command and returns what it is about, or `None` if it is not one of the route's.
    pub(super) fn obey(&mut self, name: &str, arguments: &mut Arguments) -> Result<Option<Topic>> {
        let last_generation = self.last().generation;
        match name {
            "T" => return self.add(arguments.count(last_generation)?, 0.0).map(Some),
            "PAUSE" => {
                return self.add(last_generation, arguments.within(0.0..=LONGEST_PAUSE)?).map(Some);
            }
            "POI" => {
                // With no pause this adds no waypoint, and only checks the limit on their number.
                self.add(last_generation, 0.0)?;
                let before = self.sights.last().unwrap_or(&self.waypoints[0]);
                self.sights.push(Waypoint { camera: before.camera, ..Waypoint::default() });
                self.is_at_sight = true;
            }
            "X" => self.aim(X, arguments.number()?),
            "Y" => self.aim(Y, arguments.number()?),
            "ZOOM" | "Z" => self.aim(ZOOM, arguments.zoom()?),
            "GPS" | "STEP" => self.set_speed(name, arguments.count(1)?),
            "AUTOFIT" => self.being_described().fits = arguments.switch(),
            "HISTORYFIT" => self.fits_history = arguments.switch(),
            "LINEAR" | "BEZIER" => {
                let axes = arguments.required("ALL, X, Y or ZOOM", |word| match word {
                    "X" => Some(X..=X),
                    "Y" => Some(Y..=Y),
                    "ZOOM" | "Z" => Some(ZOOM..=ZOOM),
                    "ALL" => Some(X..=ZOOM),
                    _ => None,
                })?;
                self.being_described().is_linear[axes].fill(name == "LINEAR");
            }
            "TRACK" => {
                let [x, y] = arguments.pair()?;
                // This is a `TRACKBOX` whose opposite sides move together.
                self.track = Some([x, y, x, y]);
            }
            "TRACKBOX" => {
                let [east, south] = arguments.pair()?;
                let [west, north] = arguments.pair()?;
                self.track = Some([east, south, west, north]);
            }
            _ => return Ok(None),
        }
        // The command has been obeyed, and only its topic is left to find.
        Ok(Some(match name {
            "POI" => Topic::Sight(self.sights.len() - 1),
            "X" | "Y" | "ZOOM" | "Z" if self.is_at_sight => Topic::SightCamera,
            "X" | "Y" | "ZOOM" | "Z" | "GPS" | "STEP" | "AUTOFIT" => self.topic(Topic::View),
            "LINEAR" | "BEZIER" => self.topic(Topic::Manner),
            _ => Topic::Other,
        }))
    }

    /// The leg that the show is on at `time`. After the last waypoint, both its ends are that one.
    pub fn leg(&self, time: Time) -> Leg<'_> {
        let mut held = time.held;
        for [from, to] in self.waypoints.array_windows() {
            let [start, end] = [from, to].map(|waypoint| waypoint.generation as f64);
            if time.generation < end {
                return Leg { from, to, share: (time.generation - start) / (end - start) };
            }
            // One generation may have several pauses, which use up the seconds held in turn.
            if time.generation == end {
                if held < to.pause {
                    return Leg { from, to, share: held / to.pause };
                }
                held -= to.pause;
            }
        }
        Leg { from: self.last(), to: self.last(), share: 1.0 }
    }

    /// The seconds for which a generation is held.
    pub fn pause_at(&self, generation: u64) -> f64 {
        let there = self.waypoints.iter().filter(|waypoint| waypoint.generation == generation);
        there.map(|waypoint| waypoint.pause).sum()
    }
}
