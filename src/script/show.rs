//! A script on one world: what is to be seen at each moment.

use std::sync::Arc;

use super::annotations::{Setting, ink_on, printable_lines, shadow_of};
use super::waypoints::{Leg, Time, Waypoint};
use super::{Pastes, Script};
use crate::life::{Notes, Point, Rect, Rule, RuleSpec, Viewpoint};
use crate::render::figures::{Alignment, Figure, Outline, Text};
use crate::render::{Camera, Colour, Palette, Pixel, Size};
use crate::wording::grouped;

/// The size of a picture whose script gives none.
const USUAL_SIZE: [u32; 2] = [640, 480];
/// The height of a message's font in points, and about the share of it that a letter is wide.
const MESSAGE_SIZE: f64 = 22.0;
const LETTER_WIDTH: f64 = 0.52;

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
type Aim = [f64; 3];

#[derive(Clone)]
pub struct Show {
    pub script: Arc<Script>,
    name: String,
    author: String,
    /// The box that the script's positions are counted from.
    frame: Rect,
    /// What the opening view fits, if anything: a bounded grid, or else the first cells.
    opening: Option<Rect>,
    is_bounded: bool,
    /// The generation at which the pattern was opened.
    first: u64,
}

impl Default for Show {
    /// A show with no script.
    fn default() -> Self {
        Self::new(&Notes::default(), &RuleSpec::default(), None, 0)
    }
}

impl Show {
    /// `cells` is the box round the pattern as it was opened, at the generation `first`.
    pub fn new(notes: &Notes, spec: &RuleSpec, cells: Option<Rect>, first: u64) -> Self {
        let grid = spec.grid.finite_rect();
        Self {
            script: Script::of(&notes.comments).into(),
            name: notes.name.clone().unwrap_or_default(),
            author: notes.author.clone().unwrap_or_default(),
            frame: notes.frame.or(cells).unwrap_or(Rect::centred(1, 1)),
            opening: grid.or(cells),
            is_bounded: grid.is_some(),
            first,
        }
    }

    pub fn pastes(&self) -> Pastes {
        self.script.pastes.counted_from(self.frame.min, self.first)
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
        let Leg { from, to, share } = self.script.route.leg(time);
        let is_given = self.waypoints().len() > 1 || from.rate.or(from.step).is_some();
        let between = |part: usize| from.speed()[part] * (1.0 - share) + to.speed()[part] * share;
        is_given.then(|| [between(0), between(1)])
    }

    /// The fewest generations in any of its steps.
    pub fn least_step(&self) -> u64 {
        self.waypoints().iter().map(|it| it.speed()[1] as u64).min().unwrap_or(1)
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

    /// Where a viewpoint is, in cells from the middle of the frame.
    pub fn offset_of(&self, at: Viewpoint) -> [f64; 2] {
        let Rect { min, .. } = self.frame;
        let x = (at.centre.x - min.x) as f64 + at.fraction[0] - self.frame.width() as f64 / 2.0;
        let y = (at.centre.y - min.y) as f64 + at.fraction[1] - self.frame.height() as f64 / 2.0;
        [x, y]
    }

    fn fit(&self, cells: Rect, Lens { mut camera, .. }: Lens) -> Aim {
        camera.fit(cells);
        let [x, y] = self.offset_of(camera.at);
        [x, y, camera.at.zoom.ln()]
    }

    fn aim_of(&self, waypoint: &Waypoint, lens: Lens, cells: Option<Rect>) -> Aim {
        let opening = self.opening.unwrap_or(self.frame);
        if let Some(cells) = cells.filter(|_| waypoint.fits) {
            let history = if self.script.route.fits_history { opening } else { cells };
            return self.fit(cells.union(history), lens);
        }
        let fit = self.fit(opening, lens);
        let [x, y, zoom] = waypoint.camera;
        let zoom = zoom.map(|zoom| (zoom * lens.density).ln());
        [x.unwrap_or(fit[0]), y.unwrap_or(fit[1]), zoom.unwrap_or(fit[2])]
    }

    fn viewpoint_of(&self, [x, y, log_zoom]: Aim, Lens { mut camera, .. }: Lens) -> Viewpoint {
        // A whole zoom comes back from its logarithm a little off.
        let zoom = f64::from(log_zoom.exp() as f32).clamp(Camera::MIN_ZOOM, Camera::MAX_ZOOM);
        camera.at = Viewpoint { centre: self.frame.min, fraction: [0.0; 2], zoom };
        let middle = [self.frame.width(), self.frame.height()].map(|side| side as f64 / 2.0);
        camera.shift([middle[0] + x, middle[1] + y]);
        camera.at
    }

    /// Where the camera looks. `cells` is the box round the cells of that moment, which matters
    /// only if the show [fits](Self::fits) them.
    pub fn viewpoint(&self, time: Time, lens: Lens, cells: Option<Rect>) -> Viewpoint {
        let Leg { from, to, share } = self.script.route.leg(time);
        let [start, end] = [from, to].map(|waypoint| self.aim_of(waypoint, lens, cells));
        let eased = share * share * (3.0 - 2.0 * share);
        let mut aim: Aim = std::array::from_fn(|axis| {
            start[axis] + (end[axis] - start[axis]) * if to.is_linear[axis] { share } else { eased }
        });
        if let Some(sides) = self.script.route.track.filter(|_| !to.fits) {
            let [east, south, west, north] = sides.map(|speed| speed * time.generation);
            aim[0] += (east + west) / 2.0;
            aim[1] += (south + north) / 2.0;
            // The view draws back as the box grows, so that it keeps its margin.
            let zoom = aim[2].exp();
            let growth = |pixels: u32, cells: f64| 1.0 + cells.abs() * zoom / f64::from(pixels);
            let Size { width, height } = lens.camera.size;
            aim[2] -= growth(width, east - west).max(growth(height, south - north)).ln();
        }
        self.viewpoint_of(aim, lens)
    }

    /// Each point of interest, with its message.
    pub fn sights(&self, lens: Lens) -> impl Iterator<Item = (Viewpoint, &str)> {
        self.script.route.sights.iter().map(move |sight| {
            (self.viewpoint_of(self.aim_of(sight, lens, None), lens), sight.message.as_str())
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
            let value = match letters.clone().next().filter(|_| letter == '#') {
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
            anchor: if self.is_bounded { Point::default() } else { self.frame.min },
            generation: time.generation,
            ground,
            expand: &|text| self.expand(text, caption),
        });
        let text = self.message(time, caption);
        let Some(letters) = text.lines().map(|line| line.chars().count()).max() else {
            return figures;
        };
        let [width, height] = [camera.size.width, camera.size.height].map(f64::from);
        let size = (MESSAGE_SIZE * density).min(width / (LETTER_WIDTH * letters as f64)).max(1.0);
        let middle = height - size * (1.5 + 0.6 * text.lines().count() as f64);
        let ink = self.script.colours.message.unwrap_or(ink_on(ground));
        for (by, colour) in [(density, shadow_of(ink, ground)), (0.0, ink)] {
            let at = Pixel::new(width / 2.0 + by, middle + by);
            let text =
                Text { text: text.clone(), at, size, angle: 0.0, alignment: Alignment::Centre };
            figures.push(Figure { outline: Outline::Text(text), colour, opacity: 1.0 });
        }
        figures
    }
}
