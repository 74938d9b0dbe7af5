//! A script on one world: what is to be seen at each moment.
//!
//! The *frame* is the box that the script's places count from. An *aim* is the camera's x and y
//! from the middle of that box, and the logarithm of its zoom. A *lens* is a camera with its
//! *density*, which is the pixels in a point. A *leg* is the way from one waypoint to the next.

use std::sync::Arc;

use emberlife_base::wording::grouped;
use emberlife_life::script_frame::ScriptFrame;
use emberlife_life::{Grid, Notes, Point, Rect, Rule, Viewpoint};

use super::annotations::{Setting, ink_on, printable_lines, shadow_of};
use super::waypoints::{Leg, Time, Waypoint};
use super::{Pastes, Script};
use crate::render::figures::{Alignment, Figure, Outline, Text};
use crate::render::{Camera, Colour, Palette, Pixel, Size};

/// The size of a picture whose script gives none.
const USUAL_SIZE: [u32; 2] = [640, 480];
/// The height of a message's font in points, and about the share of it that a letter is wide.
const MESSAGE_SIZE: f64 = 22.0;
pub(super) const LETTER_WIDTH: f64 = 0.52;
/// The gap below a message, and half the height of one of its lines, in heights of its font.
const MESSAGE_MARGIN: f64 = 1.5;
const HALF_LINE_HEIGHT: f64 = 0.6;

/// The view that a show is seen in.
#[derive(Clone, Copy)]
pub struct Lens {
    pub camera: Camera,
    /// Pixels a point. A script's zooms and sizes are in points.
    pub density: f64,
}

/// What a label's variables stand for.
pub struct Caption<'a> {
    pub generation: u64,
    pub population: u128,
    pub rule: &'a Rule,
}

/// The camera's x and y from the middle of the frame, and the logarithm of its zoom in pixels.
pub(super) type Aim = [f64; 3];

/// An edit that moved all of a world's cells, as making a torus does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub generation: u64,
    /// How far this and the earlier moves have taken the cells.
    pub shift: Point,
}

#[derive(Clone)]
pub struct Show {
    pub script: Arc<Script>,
    name: String,
    author: String,
    pub frame: ScriptFrame,
    /// The generation at which the pattern was opened.
    first: u64,
    /// The world's moves, latest first. The script's places go with them.
    pub moves: Vec<Move>,
}

impl Default for Show {
    /// A show with no script.
    fn default() -> Self {
        Self::new(&Notes::default(), ScriptFrame::new(None, Grid::default(), None, 0))
    }
}

impl Show {
    pub fn new(notes: &Notes, frame: ScriptFrame) -> Self {
        Self {
            script: Script::of(&notes.comments).into(),
            name: notes.name.clone().unwrap_or_default(),
            author: notes.author.clone().unwrap_or_default(),
            frame,
            first: u64::try_from(frame.generation).unwrap_or(0),
            moves: Vec::new(),
        }
    }

    pub fn pastes(&self) -> Pastes {
        self.script.pastes.counted_from(self.frame.rect.min, self.first)
    }

    /// Where the script's places count from at a moment.
    pub(super) fn frame_at(&self, time: Time) -> ScriptFrame {
        let now = self.first.saturating_add(time.generation as u64);
        match self.moves.iter().find(|it| it.generation <= now) {
            Some(latest) => self.frame.moved(latest.shift),
            None => self.frame,
        }
    }

    /// The moment at which a generation of the world arrives.
    pub fn time(&self, generation: u64) -> Time {
        Time { generation: generation.saturating_sub(self.first) as f64, held: 0.0 }
    }

    fn waypoints(&self) -> &[Waypoint] {
        &self.script.route.waypoints
    }

    /// The seconds for which a generation of the world is held.
    pub fn pause_at(&self, generation: u64) -> f64 {
        generation.checked_sub(self.first).map_or(0.0, |passed| self.script.route.pause_at(passed))
    }

    pub fn stops_at(&self, generation: u64) -> bool {
        self.script.stop.is_some_and(|stop| self.first.saturating_add(stop) == generation)
    }

    pub fn loops_at(&self, generation: u64) -> bool {
        self.script.loop_at.is_some_and(|end| self.first.saturating_add(end) == generation)
    }

    /// The next generation of the world after `from` that running must not pass over.
    pub fn next_halt(&self, from: u64) -> Option<u64> {
        let waypoints = self.waypoints().iter().map(|waypoint| waypoint.generation);
        let halts = waypoints.chain(self.script.stop).chain(self.script.loop_at);
        halts.map(|halt| self.first.saturating_add(halt)).filter(|&halt| halt > from).min()
    }

    /// The generations that one showing takes, if it has an end.
    pub fn length(&self) -> Option<u64> {
        let last = self.waypoints().last().map(|it| it.generation).filter(|&last| last > 0);
        self.script.stop.into_iter().chain(self.script.loop_at).min().or(last)
    }

    /// Steps a second and generations a step, if the script has a say in them.
    pub fn speed(&self, time: Time) -> Option<[f64; 2]> {
        let to = self.script.route.leg(time).to;
        if self.waypoints().len() == 1 && to.rate.or(to.step).is_none() {
            return None;
        }
        Some(to.speed().map(|part| part as f64))
    }

    /// The fewest generations in any of its steps.
    pub fn least_step(&self) -> u64 {
        self.waypoints().iter().map(|it| it.speed()[1]).min().unwrap_or(1)
    }

    /// Whether the camera depends on the box round the cells of the moment.
    pub fn fits(&self) -> bool {
        self.waypoints().iter().any(|waypoint| waypoint.fits)
    }

    pub fn has_camera(&self) -> bool {
        let is_aimed = |waypoint: &Waypoint| waypoint.camera != [None; 3];
        self.fits() || self.script.route.track.is_some() || self.waypoints().iter().any(is_aimed)
    }

    /// Whether the camera or the speed may change from one moment to the next.
    pub fn is_animated(&self) -> bool {
        self.fits() || self.script.route.track.is_some() || self.waypoints().len() > 1
    }

    pub fn has_grid(&self) -> Option<bool> {
        self.script.colours.has_grid
    }

    pub fn picture_size(&self) -> Size {
        let [width, height] = [0, 1].map(|axis| self.script.size[axis].unwrap_or(USUAL_SIZE[axis]));
        Size { width, height }
    }

    /// Where one waypoint puts the camera. `cells` is the box round the present cells. A waypoint
    /// with `AUTOFIT` fits that box if it is given, together with the opening pattern under
    /// `HISTORYFIT`. Otherwise the waypoint's own x, y and zoom are used, and any that it lacks
    /// come from fitting the opening pattern.
    pub(super) fn aim_of(
        &self,
        waypoint: &Waypoint,
        lens: Lens,
        frame: ScriptFrame,
        cells: Option<Rect>,
    ) -> Aim {
        if let Some(cells) = cells
            && waypoint.fits
        {
            let history = if self.script.route.fits_history { frame.opening } else { cells };
            return fit(cells.union(history), lens, frame.rect);
        }
        let [fitted_x, fitted_y, fitted_log_zoom] = fit(frame.opening, lens, frame.rect);
        let [x, y, zoom] = waypoint.camera;
        let log_zoom = zoom.map(|zoom| (zoom * lens.density).ln());
        [x.unwrap_or(fitted_x), y.unwrap_or(fitted_y), log_zoom.unwrap_or(fitted_log_zoom)]
    }

    /// Where the waypoints alone put the camera.
    pub(super) fn aim_on_route(&self, time: Time, lens: Lens, cells: Option<Rect>) -> Aim {
        let Leg { from, to, share } = self.script.route.leg(time);
        let frame = self.frame_at(time);
        let [start, end] = [from, to].map(|waypoint| self.aim_of(waypoint, lens, frame, cells));
        // This is smoothstep, which starts and ends gently.
        let eased = share * share * (3.0 - 2.0 * share);
        std::array::from_fn(|axis| {
            start[axis] + (end[axis] - start[axis]) * if to.is_linear[axis] { share } else { eased }
        })
    }

    /// Moves an aim as far as `TRACK` or `TRACKBOX` takes the camera in so many generations. Those
    /// commands give the speed of each side of a box, in cells a generation. The camera follows the
    /// box's middle, and zooms out if its sides move apart.
    pub(super) fn tracked(&self, aim: Aim, generations: f64, lens: Lens) -> Aim {
        let Some(speeds) = self.script.route.track else { return aim };
        let [east, south, west, north] = speeds.map(|speed| speed * generations);
        let [x, y, log_zoom] = aim;
        // The view draws back as the box grows, so that it keeps its margin. This is the factor by
        // which a side of the view must grow to hold so many more cells.
        let zoom = log_zoom.exp();
        let growth = |pixels: u32, cells: f64| 1.0 + cells.abs() * zoom / f64::from(pixels);
        let Size { width, height } = lens.camera.size;
        let most_growth = growth(width, east - west).max(growth(height, south - north));
        [x + (east + west) / 2.0, y + (south + north) / 2.0, log_zoom - most_growth.ln()]
    }

    /// Where the camera looks. `cells` is the box round the cells of that moment, which matters
    /// only if the show [fits](Self::fits) them.
    pub fn viewpoint(&self, time: Time, lens: Lens, cells: Option<Rect>) -> Viewpoint {
        let mut aim = self.aim_on_route(time, lens, cells);
        if !self.script.route.leg(time).to.fits {
            aim = self.tracked(aim, time.generation, lens);
        }
        viewpoint_of(aim, lens, self.frame_at(time).rect)
    }

    /// Each point of interest, with its message.
    pub fn sights(&self, lens: Lens) -> impl Iterator<Item = (Viewpoint, &str)> {
        let frame = self.frame_at(self.time(u64::MAX));
        self.script.route.sights.iter().map(move |sight| {
            let aim = self.aim_of(sight, lens, frame, None);
            (viewpoint_of(aim, lens, frame.rect), sight.message.as_str())
        })
    }

    /// `base` with whatever colours the script changes.
    pub fn palette(&self, time: Time, base: &Palette, rule: &Rule) -> Palette {
        self.script.colours.palette(self.script.route.leg(time).current().theme, base, rule)
    }

    /// Fills in `#G`, `#P` and the like.
    fn expand(&self, text: &str, caption: &Caption) -> String {
        let mut expanded = String::new();
        let mut letters = text.chars();
        while let Some(letter) = letters.next() {
            // The letter after a `#` is only peeked at, and is skipped below if it is a code.
            let code = if letter == '#' { letters.clone().next() } else { None };
            let value = match code {
                Some('G' | 'H') => grouped(caption.generation),
                Some('I' | 'J') => grouped(caption.generation.saturating_sub(self.first)),
                Some('P') => grouped(caption.population),
                Some('R') => caption.rule.to_string(),
                Some('N') => self.name.clone(),
                Some('O') => self.author.clone(),
                Some('#') => "#".into(),
                _ => {
                    expanded.push(letter);
                    continue;
                }
            };
            expanded += &value;
            letters.next();
        }
        printable_lines(&expanded)
    }

    /// What the waypoint of the moment has to say, if anything.
    pub fn message(&self, time: Time, caption: &Caption) -> String {
        self.expand(&self.script.route.leg(time).current().message, caption)
    }

    /// The labels, arrows and polygons, and then the message, on a background of `ground`.
    pub fn figures(
        &self,
        time: Time,
        lens: Lens,
        ground: Colour,
        caption: &Caption,
    ) -> Vec<Figure> {
        let Lens { camera, density } = lens;
        let mut figures = self.script.annotations.figures(&Setting {
            camera,
            density,
            anchor: self.frame_at(time).label_origin,
            generation: time.generation,
            ground,
            expand: &|text| self.expand(text, caption),
        });
        let text = self.message(time, caption);
        let Some(longest_line) = text.lines().map(|line| line.chars().count()).max() else {
            return figures;
        };
        let [width, height] = [camera.size.width, camera.size.height].map(f64::from);
        // The message is centred near the bottom, and shrinks if it would be wider than the view.
        let size_that_fits = width / (LETTER_WIDTH * longest_line as f64);
        let size = (MESSAGE_SIZE * density).min(size_that_fits).max(1.0);
        let line_count = text.lines().count() as f64;
        let middle = height - size * (MESSAGE_MARGIN + HALF_LINE_HEIGHT * line_count);
        let ink = self.script.colours.message.unwrap_or(ink_on(ground));
        // Its shadow goes first, one point to the right and one down.
        for (offset, colour) in [(density, shadow_of(ink, ground)), (0.0, ink)] {
            let at = Pixel::new(width / 2.0 + offset, middle + offset);
            let text =
                Text { text: text.clone(), at, size, angle: 0.0, alignment: Alignment::Centre };
            figures.push(Figure { outline: Outline::Text(text), colour, opacity: 1.0 });
        }
        figures
    }
}

/// Where a viewpoint is, in cells from the middle of `frame`.
pub(super) fn offset_of(at: Viewpoint, frame: Rect) -> [f64; 2] {
    let x = (at.centre.x - frame.min.x) as f64 + at.fraction[0] - frame.width() as f64 / 2.0;
    let y = (at.centre.y - frame.min.y) as f64 + at.fraction[1] - frame.height() as f64 / 2.0;
    [x, y]
}

fn fit(cells: Rect, Lens { mut camera, .. }: Lens, frame: Rect) -> Aim {
    camera.fit(cells);
    let [x, y] = offset_of(camera.at, frame);
    [x, y, camera.at.zoom.ln()]
}

fn viewpoint_of([x, y, log_zoom]: Aim, Lens { mut camera, .. }: Lens, frame: Rect) -> Viewpoint {
    // A whole zoom comes back from its logarithm a little off. Rounding to `f32` mends that.
    let zoom = f64::from(log_zoom.exp() as f32).clamp(Camera::MIN_ZOOM, Camera::MAX_ZOOM);
    camera.at = Viewpoint { centre: frame.min, fraction: [0.0; 2], zoom };
    let middle = [frame.width(), frame.height()].map(|side| side as f64 / 2.0);
    camera.shift([middle[0] + x, middle[1] + y]);
    camera.at
}
