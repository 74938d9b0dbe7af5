//! A script's waypoints as commands for a copy, which has another frame and may start later.
//!
//! The waypoints that have been passed give way to an opening view, which is where the camera has
//! got to. Whatever the script left to be fitted is spelt out, since the copy would fit other cells.
//!
//! A *frame* is the box that a script's places count from. An *aim* is the camera's x and y from
//! the middle of that box, and the logarithm of its zoom. A *leg* is the way from one waypoint to
//! the next, and a *sight* is a point of interest. A waypoint *fits* if it has `AUTOFIT`.

use emberlife_life::Rect;
use emberlife_life::script_frame::ScriptFrame;

use super::show::{Aim, Lens, Show};
use super::waypoints::{Time, Waypoint};
use super::words::{in_quotes, spelt, zoom_number};

/// The most straight pieces that the rest of a glide is written in. They keep within a 5,000th of
/// its length.
const MOST_PIECES: u64 = 64;

/// The names of the camera's three parts.
const AXES: [&str; 3] = ["X", "Y", "ZOOM"];

pub struct RecountedRoute {
    /// The commands for the opening view, which go before all others.
    pub opening: String,
    /// The number of the old waypoint that the copy's first leg sets out from.
    pub last_passed: usize,
    /// The commands for each old waypoint, by its number. Those that have been passed have none.
    pub waypoints: Vec<String>,
    /// The commands that start each point of interest.
    pub sights: Vec<String>,
}

/// A show, and the copy of it that is being made.
pub struct Recounting<'a> {
    pub show: &'a Show,
    pub lens: Lens,
    pub old: ScriptFrame,
    pub new: ScriptFrame,
    /// The box round the copy's cells.
    pub cells: Option<Rect>,
    /// The generation of the show at which the copy starts.
    pub elapsed: u64,
}

impl Recounting<'_> {
    /// An aim of the old frame as the camera of a waypoint in the new.
    fn camera(&self, [x, y, log_zoom]: Aim) -> [Option<f64>; 3] {
        let [old, new] = [self.old.rect, self.new.rect];
        let x = x + (old.min.x - new.min.x) as f64 + (old.width() - new.width()) as f64 / 2.0;
        let y = y + (old.min.y - new.min.y) as f64 + (old.height() - new.height()) as f64 / 2.0;
        [x, y, log_zoom.exp()].map(Some)
    }

    /// An aim on the old route as the camera of a waypoint in the new frame. If it `is_tracked`, it
    /// is first moved as far as `TRACK` has taken the camera by the copy's start. A script that
    /// leaves the camera alone gets no camera in its copy either.
    fn camera_on_route(&self, aim: Aim, is_tracked: bool) -> [Option<f64>; 3] {
        if !self.show.has_camera() {
            return [None; 3];
        }
        let generations = if is_tracked { self.elapsed as f64 } else { 0.0 };
        self.camera(self.show.tracked(aim, generations, self.lens))
    }

    fn recounted(&self, waypoint: &Waypoint) -> Waypoint {
        let aim = self.show.aim_of(waypoint, self.lens, self.old, None);
        Waypoint {
            generation: waypoint.generation.saturating_sub(self.elapsed),
            camera: self.camera_on_route(aim, true),
            ..waypoint.clone()
        }
    }

    /// A waypoint for the copy that holds the camera as it is at `generation` of the old show,
    /// which lies between the waypoints `from` and `to`. The camera reaches it at an even pace, and
    /// its other settings are those of `to`.
    fn on_the_way(&self, generation: u64, from: &Waypoint, to: &Waypoint) -> Waypoint {
        let time = Time { generation: generation as f64, held: 0.0 };
        let aim = self.show.aim_on_route(time, self.lens, self.cells);
        Waypoint {
            generation: generation - self.elapsed,
            // `TRACK` does not move a camera that is fitting the cells.
            camera: self.camera_on_route(aim, !to.fits),
            is_linear: [true; 3],
            fits: from.fits && to.fits,
            ..to.clone()
        }
    }

    /// The copy's opening view, and then any waypoints that it needs on the way to `to`. `from` is
    /// the last old waypoint that has been passed, and `to` is the next, if there is one.
    ///
    /// A *glide* is the camera's move between two waypoints. It speeds up from a standstill and
    /// slows down again, so the rest of one that is under way cannot be written as a glide. It is
    /// written as short pieces, each at an even pace.
    fn first_leg(&self, from: &Waypoint, to: Option<&Waypoint>) -> Vec<Waypoint> {
        let to = match to {
            Some(to) if from.generation < self.elapsed => to,
            _ => return vec![self.recounted(from)],
        };
        let mut leg = vec![self.on_the_way(self.elapsed, from, to)];
        let [start, end] =
            [from, to].map(|it| self.show.aim_of(it, self.lens, self.old, self.cells));
        let is_eased = (0..3).any(|axis| start[axis] != end[axis] && !to.is_linear[axis]);
        // If `to` fits the cells, its camera depends on cells that are not known yet. No pieces are
        // then written, and the copy glides there from a standstill.
        if is_eased && !to.fits {
            let generations_left = to.generation - self.elapsed;
            // Running halts at each waypoint, so a piece is a whole number of steps.
            let [_, step] = to.speed();
            let piece_length =
                generations_left.div_ceil(MOST_PIECES).div_ceil(step).saturating_mul(step);
            for piece in 1..generations_left.div_ceil(piece_length) {
                leg.push(self.on_the_way(self.elapsed + piece * piece_length, from, to));
            }
        }
        leg
    }

    /// The commands for the copy's opening view, its waypoints and its points of interest.
    pub fn route(&self) -> RecountedRoute {
        let route = &self.show.script.route;
        let old = &route.waypoints;
        // A pause in the copy's first generation is still to come, so it has not been passed.
        let is_passed = |it: &&Waypoint| {
            it.generation < self.elapsed || it.generation == self.elapsed && it.pause == 0.0
        };
        // Waypoint 0 is the opening view, which always counts as passed.
        let last_passed = old.iter().take_while(is_passed).count() - 1;
        let mut first_leg = self.first_leg(&old[last_passed], old.get(last_passed + 1));
        let mut glide_pieces = first_leg.split_off(1);
        let mut opening_view = first_leg.remove(0);
        if old.len() > 1 && last_passed + 1 == old.len() {
            // A script with waypoints runs at the usual rate even if it names none. The copy has
            // only its opening view left, so it must name the rate to run as fast.
            let [rate, _] = opening_view.speed();
            opening_view.rate = Some(rate);
        }
        let opening = settings(&opening_view, &Waypoint::default());

        let mut waypoints = vec![String::new(); last_passed + 1];
        let mut before = opening_view;
        for waypoint in &old[last_passed + 1..] {
            let mut next = self.recounted(waypoint);
            // The first waypoint to come is written after the pieces, and ends the last of them.
            if !glide_pieces.is_empty() {
                next.is_linear = [true; 3];
            }
            let mut lines = Vec::new();
            for waypoint in glide_pieces.drain(..).chain([next]) {
                let start = if waypoint.pause > 0.0 {
                    format!("PAUSE {}", waypoint.pause)
                } else {
                    format!("T {}", waypoint.generation)
                };
                lines.push(
                    format!("{start} {}", settings(&waypoint, &before)).trim_end().to_owned(),
                );
                before = waypoint;
            }
            waypoints.push(lines.join("\n"));
        }

        let sight = |sight: &Waypoint| {
            let camera = self.camera(self.show.aim_of(sight, self.lens, self.old, None));
            format!("POI {}", camera_commands(camera, [None; 3]).join(" "))
        };
        RecountedRoute {
            opening,
            last_passed,
            waypoints,
            sights: route.sights.iter().map(sight).collect(),
        }
    }
}

/// The commands for those parts of a camera that are not as they were `before`.
pub fn camera_commands(camera: [Option<f64>; 3], before: [Option<f64>; 3]) -> Vec<String> {
    let mut commands = Vec::new();
    for (axis, name) in AXES.into_iter().enumerate() {
        if let Some(value) = camera[axis]
            && camera[axis] != before[axis]
        {
            let number = if name == "ZOOM" { zoom_number(value) } else { value };
            commands.push(format!("{name} {}", spelt(number)));
        }
    }
    commands
}

/// The commands for what a waypoint does not keep from the one before.
fn settings(waypoint: &Waypoint, before: &Waypoint) -> String {
    let mut commands = if waypoint.fits {
        vec!["AUTOFIT".into()]
    } else if before.fits {
        // The fit has moved the camera, so every part of it is given again.
        camera_commands(waypoint.camera, [None; 3])
    } else {
        camera_commands(waypoint.camera, before.camera)
    };
    let manner = |is_linear: bool| if is_linear { "LINEAR" } else { "BEZIER" };
    if waypoint.is_linear != before.is_linear {
        match waypoint.is_linear {
            [x, y, zoom] if x == y && y == zoom => commands.push(format!("{} ALL", manner(x))),
            each_axis => {
                for (axis, is_linear) in AXES.into_iter().zip(each_axis) {
                    commands.push(format!("{} {axis}", manner(is_linear)));
                }
            }
        }
    }
    if (waypoint.rate, waypoint.step) != (before.rate, before.step) {
        commands.push(match waypoint.speed() {
            [rate, 1] => format!("GPS {rate}"),
            [_, step] => format!("STEP {step}"),
        });
    }
    if let Some(theme) = waypoint.theme
        && waypoint.theme != before.theme
    {
        commands.push(format!("THEME {}", theme.name()));
    }
    if !waypoint.message.is_empty() {
        commands.push(in_quotes(&waypoint.message));
    }
    commands.join(" ")
}
