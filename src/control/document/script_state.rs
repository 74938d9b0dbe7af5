//! How far a tab has come in its pattern's script, and what the user has taken back from it.
//!
//! A *show* is the script, ready to play. It *steers* while it has the camera. `held` is the
//! seconds spent in its present pause, and `lead` the generations by which its time is ahead of the
//! world. *Coarse* pixels mean a terminal.

use std::time::Duration;

use emberlife_life::{Rect, Rule, Viewpoint};

use super::playback::Playback;
use super::view::{Pixels, View};
use crate::control::speed::Speed;
use crate::render::{Camera, Palette, Pixel};
use crate::script::{Show, Time};

/// While the world runs, a camera that fits it covers two thirds of its way in so many seconds.
/// The box round the cells changes in jerks.
const FITTING_TIME: f64 = 0.3;
/// A terminal has little use for cells larger than this many of its pixels.
const LARGEST_COARSE_ZOOM: f64 = 2.0;

/// The share of a step by which the camera may be ahead of the world. It stops just short of the
/// next step's generation.
const MOST_LEAD: f64 = 0.999;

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
    speed_set: Option<Speed>,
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
        self.speed_set = self.speed();
        if let Some(speed) = self.speed_set {
            playback.borrow_speed(speed);
        }
    }

    /// Gives the script the camera.
    pub fn take_camera(&mut self) {
        self.steers = self.show.has_camera();
        self.aimed = None;
    }

    /// Returns the script to `generation`, with no pause waited out. An animated script also takes
    /// back the camera and the speed from the user.
    pub fn restart(&mut self, generation: u64, playback: &mut Playback) {
        self.generation = generation;
        self.held = 0.0;
        self.lead = 0.0;
        if self.show.is_animated() {
            self.take_camera();
            self.take_speed(playback);
        }
    }

    /// Counts `time` towards the script's pause at `generation`, if it has one there. Returns
    /// whether the world must still wait.
    pub fn wait_out_pause(
        &mut self,
        generation: u64,
        time: Duration,
        playback: &mut Playback,
    ) -> bool {
        self.arrive(generation);
        let pause = self.show.pause_at(generation);
        self.held = (self.held + playback.running_time(time).as_secs_f64()).min(pause);
        // The speed keeps up with the script, unless the user has chosen another.
        if self.speed_set == Some(playback.speed) {
            self.take_speed(playback);
        }
        self.is_holding()
    }

    pub fn is_holding(&self) -> bool {
        self.held < self.show.pause_at(self.generation)
    }

    /// Moves the script on to the `generation` on screen, and works out its colours there from the
    /// user's palette, `base`.
    ///
    /// `owed` is the generations that are due but not yet run, or `None` if the world is paused.
    /// The script's time leads the world by that much, so that the camera glides between steps. At
    /// generation 10 with 0.4 owed, the camera is where the script wants it at 10.4.
    pub fn follow(&mut self, generation: u64, owed: Option<f64>, base: &Palette, rule: &Rule) {
        self.arrive(generation);
        // The lead is less than one step, and stops short of the next generation at which the
        // script acts. There is none while the script is pausing or about to loop.
        let until_halt = self.show.next_halt(generation).map_or(u64::MAX, |halt| halt - generation);
        let may_lead = !self.is_holding() && !self.show.loops_at(generation);
        let step = self.speed_set.map_or(1, Speed::step).min(until_halt) as f64;
        self.lead = match owed {
            Some(owed) if may_lead => owed.min(MOST_LEAD * step),
            _ => 0.0,
        };
        self.palette =
            if self.sets_colours { Some(self.show.palette(self.time(), base, rule)) } else { None };
    }

    /// Points the camera where the script says. Once the user has moved it, the script lets it go.
    pub fn aim(&mut self, view: &mut View, now: Duration, is_running: bool) {
        // `aimed` is where the script last put the camera, and when.
        let user_has_moved = self.aimed.is_some_and(|(at, _)| at != view.camera.at);
        if user_has_moved || view.is_gliding() || view.follow {
            self.steers = false;
        }
        if !self.steers {
            return;
        }
        let mut at = self.show.viewpoint(self.time(), view.lens(), self.cells);
        if view.pixels() == Pixels::Coarse {
            at.zoom = at.zoom.min(LARGEST_COARSE_ZOOM);
        } else if is_running
            && self.show.fits()
            && let Some((_, aimed_at)) = self.aimed
        {
            // The camera eases towards its target, so the distance left decays exponentially.
            let seconds = now.saturating_sub(aimed_at).as_secs_f64();
            let share = 1.0 - (-seconds / FITTING_TIME).exp();
            at = part_way(view.camera, at, share);
        }
        view.look(at);
        self.aimed = Some((view.camera.at, now));
    }
}

/// The viewpoint that is a `share` of the way from `camera` to `target`, in place and in zoom.
fn part_way(mut camera: Camera, target: Viewpoint, share: f64) -> Viewpoint {
    // The target is a cell and a fraction of a cell. Both are turned into pixels.
    let Pixel { x, y } = camera.pixel_of(target.centre);
    let [across, down] = target.fraction.map(|fraction| fraction * camera.at.zoom);
    let middle = camera.middle();
    camera.pan((x + across - middle.x) * share, (y + down - middle.y) * share);
    // The zoom moves by ratio, so half way from 1 to 4 is 2.
    let zoom = camera.at.zoom * (target.zoom / camera.at.zoom).powf(share);
    Viewpoint { zoom, ..camera.at }
}
