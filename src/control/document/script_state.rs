//! How far a tab has come in its pattern's script, and what the user has taken back from it.

use std::time::Duration;

use emberlife_life::{Rect, Rule, Viewpoint};

use super::playback::Playback;
use super::view::{Pixels, View};
use crate::control::speed::Speed;
use crate::render::{Palette, Pixel};
use crate::script::{Show, Time};

/// While the world runs, a camera that fits it covers two thirds of its way in so many seconds.
/// The box round the cells changes in jerks.
const FITTING_TIME: f64 = 0.3;
/// A terminal has little use for cells larger than this many of its pixels.
const LARGEST_COARSE_ZOOM: f64 = 2.0;

#[derive(Default)]
pub struct ScriptState {
    pub show: Show,
    /// The generation that has been reached, and the seconds spent in its pauses.
    generation: u64,
    held: f64,
    /// The generations by which a running camera is ahead of the world, so that it glides.
    lead: f64,
    /// Whether the script has the camera, and where it last put it.
    pub steers: bool,
    aimed: Option<(Viewpoint, Duration)>,
    /// The speed that it last set. Once the user has chosen another, it sets no more.
    paced: Option<Speed>,
    pub sets_colours: bool,
    /// The script's colours at this moment, if it sets them.
    pub palette: Option<Palette>,
    /// Whether it shows grid lines, until the user says otherwise.
    pub grid_lines: Option<bool>,
    /// The box round the cells, if the show fits them.
    pub cells: Option<Rect>,
}

impl ScriptState {
    pub fn new(show: Show, generation: u64) -> Self {
        Self {
            generation,
            sets_colours: !show.script.is_empty(),
            grid_lines: show.has_grid(),
            show,
            ..Self::default()
        }
    }

    pub fn time(&self) -> Time {
        let Time { generation, .. } = self.show.time(self.generation);
        Time { generation: generation + self.lead, held: self.held }
    }

    fn arrive(&mut self, generation: u64) {
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.held = 0.0;
        }
    }

    fn speed(&self) -> Option<Speed> {
        let [steps, generations] = self.show.speed(self.time())?.map(|it| it.round() as u64);
        Some(Speed::scripted(steps, generations))
    }

    pub fn give_up_colours(&mut self) {
        self.sets_colours = false;
        self.palette = None;
    }

    /// Gives the script the speed.
    pub fn take_speed(&mut self, playback: &mut Playback) {
        self.paced = self.speed();
        if let Some(speed) = self.paced {
            playback.borrow_speed(speed);
        }
    }

    /// Gives the script the camera.
    pub fn take_camera(&mut self) {
        self.steers = self.show.has_camera();
        self.aimed = None;
    }

    /// Plays an animated script from its beginning, with the camera and the speed its own again.
    pub fn restart(&mut self, generation: u64, playback: &mut Playback) {
        self.generation = generation;
        self.held = 0.0;
        self.lead = 0.0;
        if self.show.is_animated() {
            self.take_camera();
            self.take_speed(playback);
        }
    }

    /// Lets `time` pass in a running world. Returns whether a pause holds it at `generation`.
    pub fn holds(&mut self, generation: u64, time: Duration, playback: &mut Playback) -> bool {
        self.arrive(generation);
        let pause = self.show.pause_at(generation);
        self.held = (self.held + playback.running_time(time).as_secs_f64()).min(pause);
        if self.paced == Some(playback.speed) {
            self.take_speed(playback);
        }
        self.is_holding()
    }

    pub fn is_holding(&self) -> bool {
        self.held < self.show.pause_at(self.generation)
    }

    /// Moves the script on to the generation on screen. `owed` is how much of the next step is due
    /// already, if the world is running.
    pub fn follow(&mut self, generation: u64, owed: Option<f64>, base: &Palette, rule: &Rule) {
        self.arrive(generation);
        let room = self.show.next_halt(generation).map_or(u64::MAX, |halt| halt - generation);
        let may_lead = !self.is_holding() && !self.show.loops_at(generation);
        let step = self.paced.map_or(1, Speed::step).min(room) as f64;
        self.lead = match owed {
            Some(owed) if may_lead => owed.min(0.999 * step),
            _ => 0.0,
        };
        self.palette =
            if self.sets_colours { Some(self.show.palette(self.time(), base, rule)) } else { None };
    }

    /// Points the camera, unless the user has moved it since the last time.
    pub fn aim(&mut self, view: &mut View, now: Duration, is_running: bool) {
        let is_moved = self.aimed.is_some_and(|(at, _)| at != view.camera.at);
        self.steers &= !is_moved && !view.is_gliding() && !view.follow;
        if !self.steers {
            return;
        }
        let mut at = self.show.viewpoint(self.time(), view.lens(), self.cells);
        if view.pixels() == Pixels::Coarse {
            at.zoom = at.zoom.min(LARGEST_COARSE_ZOOM);
        } else if is_running
            && self.show.fits()
            && let Some((_, then)) = self.aimed
        {
            let share = 1.0 - (-now.saturating_sub(then).as_secs_f64() / FITTING_TIME).exp();
            let mut camera = view.camera;
            let Pixel { x, y } = camera.pixel_of(at.centre);
            let [across, down] = at.fraction.map(|fraction| fraction * camera.at.zoom);
            let middle = camera.middle();
            camera.pan((x + across - middle.x) * share, (y + down - middle.y) * share);
            at = Viewpoint {
                zoom: camera.at.zoom * (at.zoom / camera.at.zoom).powf(share),
                ..camera.at
            };
        }
        view.look(at);
        self.aimed = Some((view.camera.at, now));
    }
}
