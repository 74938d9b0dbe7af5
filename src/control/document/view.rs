//! The camera as the user steers it: smooth zoom, fitting and following.
//!
//! The *zoom* is pixels a cell. A *glide* is a smooth zoom towards `wanted`, which keeps the pixel
//! `anchor` in place. `fitted` is the box to fit again if the view is resized. A *coarse* view is a
//! terminal's.

use std::time::Duration;

use emberlife_life::Viewpoint;
use emberlife_life::{Point, Rect, RuleSpec};

use crate::render::{Camera, Lattice, Pixel, Size};
use crate::script::Lens;

/// The time in which a gliding zoom covers about two thirds of its way.
const GLIDE: f64 = 0.045;

/// A view that has stood for this long is one to come back to, and so many are remembered.
const RESTING_TIME: Duration = Duration::from_millis(700);
const MOST_REMEMBERED: usize = 50;

/// What to show of a world that has no cells.
const EMPTY_VIEW: [i64; 2] = [64, 36];

/// In a view whose shorter side has fewer points than this, as on a phone, an empty world's cells
/// are made large enough for a finger.
const SMALL_VIEW: f64 = 450.0;
const FINGER_CELL: f64 = 22.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pixels {
    Fine,
    /// A terminal has few, large pixels: it zooms by whole steps and never glides.
    Coarse,
}

/// What a view was fitted to.
#[derive(Clone, Copy)]
enum Fitted {
    Cells(Rect),
    /// The box that a tour's stop names. It is shown as large as it can be.
    Stage(Rect),
    /// The middle of a world with no cells, which is there to be drawn in.
    Empty,
}

pub struct View {
    pub camera: Camera,
    pub pointer: Option<Pixel>,
    /// The cell that a finger last tapped to have it explained.
    pub pointed_at: Option<Point>,
    pub follow: bool,
    pub grid_lines: bool,
    pub explain: bool,
    pub heat: bool,
    /// Pixels a point.
    pub density: f64,
    pixels: Pixels,
    /// The zoom asked for, before it is rounded to even cells. Small trackpad steps add up here.
    wanted: f64,
    /// The pixel that a glide under way keeps in place.
    anchor: Option<Pixel>,
    /// What to fit again if the view is resized before the user moves it.
    fitted: Option<Fitted>,
    /// The cells of the world's grid, if that is bounded.
    grid: Option<Rect>,
    /// Where the camera was at the last tick, and since when.
    resting: Option<(Viewpoint, Duration)>,
    /// Where it has rested before, with the latest last.
    earlier: Vec<Viewpoint>,
}

impl View {
    pub fn new(size: Size, pixels: Pixels) -> Self {
        let camera = Camera::new(size);
        let wanted = camera.at.zoom;
        Self {
            camera,
            pointer: None,
            pointed_at: None,
            follow: false,
            grid_lines: true,
            explain: false,
            heat: false,
            pixels,
            wanted,
            anchor: None,
            fitted: None,
            grid: None,
            density: 1.0,
            resting: None,
            earlier: Vec::new(),
        }
    }

    pub fn pixels(&self) -> Pixels {
        self.pixels
    }

    fn is_coarse(&self) -> bool {
        self.pixels == Pixels::Coarse
    }

    /// The camera that the world is sampled for. It is the view's own, except in a terminal that is
    /// zoomed out. There each pixel is drawn as 2 x 2 dots, so the size and the zoom are doubled.
    pub fn drawing_camera(&self) -> Camera {
        let Camera { at, size, lattice } = self.camera;
        if !self.is_coarse() || at.zoom >= 1.0 {
            return self.camera;
        }
        Camera {
            at: Viewpoint { zoom: 2.0 * at.zoom, ..at },
            size: Size { width: 2 * size.width, height: 2 * size.height },
            lattice,
        }
    }

    pub fn is_gliding(&self) -> bool {
        self.anchor.is_some()
    }

    pub fn hovered(&self) -> Option<Point> {
        self.pointer.map(|pixel| self.camera.cell_at(pixel))
    }

    pub fn resize(&mut self, size: Size) {
        if std::mem::replace(&mut self.camera.size, size) != size
            && let Some(fitted) = self.fitted
        {
            self.fit_to(fitted);
        }
    }

    /// Takes another part of the same window, whose corner is `moved` from the old one's. Every cell
    /// stays where it is on the screen.
    pub fn reshape(&mut self, size: Size, moved: Pixel) {
        let old_middle = self.camera.middle();
        self.camera.size = size;
        let middle = self.camera.middle();
        let dx = moved.x + middle.x - old_middle.x;
        let dy = moved.y + middle.y - old_middle.y;
        if (dx, dy) != (0.0, 0.0) {
            self.camera.pan(dx, dy);
        }
        for pixel in [&mut self.pointer, &mut self.anchor].into_iter().flatten() {
            *pixel = Pixel::new(pixel.x - moved.x, pixel.y - moved.y);
        }
    }

    /// The box that a tour's stop would name to have this view.
    pub fn stage(&self) -> Rect {
        match self.fitted {
            Some(Fitted::Stage(rect)) => rect,
            _ => self.camera.fitted_box(),
        }
    }

    /// Puts the camera at `at` at once, and ends any glide. A terminal's camera is rounded to a
    /// whole cell and to a zoom that is a power of two.
    pub fn look(&mut self, at: Viewpoint) {
        self.camera.at = at;
        self.wanted = at.zoom;
        self.anchor = None;
        self.fitted = None;
        if self.is_coarse() {
            self.camera.at = Viewpoint { zoom: self.rounded(), fraction: [0.0; 2], ..at };
            self.wanted = self.camera.at.zoom;
        }
    }

    /// Looks at a place that the user has chosen, and stops following the pattern.
    pub fn jump_to(&mut self, at: Viewpoint) {
        self.follow = false;
        self.look(at);
    }

    /// Shows all of `rect`, and remembers it so that a resized view is fitted again.
    pub fn fit(&mut self, rect: Rect) {
        self.fit_to(Fitted::Cells(rect));
    }

    fn fit_to(&mut self, fitted: Fitted) {
        let rect = match fitted {
            Fitted::Cells(rect) | Fitted::Stage(rect) => rect,
            Fitted::Empty => Rect::centred(EMPTY_VIEW[0], EMPTY_VIEW[1]),
        };
        // A bounded grid fills the view, and any other box gets a margin.
        match fitted {
            _ if self.grid == Some(rect) => self.camera.fill_with(rect),
            Fitted::Stage(_) => self.camera.fit_up_to(rect, Camera::MAX_ZOOM),
            _ => self.camera.fit(rect),
        }
        let shorter_side = f64::from(self.camera.size.width.min(self.camera.size.height));
        if matches!(fitted, Fitted::Empty) && shorter_side < SMALL_VIEW * self.density {
            self.camera.at.zoom = (FINGER_CELL * self.density).round().min(Camera::MAX_ZOOM);
        }
        if self.is_coarse() {
            // A terminal has no pixels to spare for a margin, and little use for huge cells.
            let Size { width, height } = self.camera.size;
            let exact = (f64::from(width) / rect.width() as f64)
                .min(f64::from(height) / rect.height() as f64);
            self.camera.at.zoom = exact.clamp(Camera::MIN_ZOOM, 2.0);
        }
        self.look(self.camera.at);
        self.fitted = Some(fitted);
    }

    /// Fits the first of `boxes`, or if the view is fitted to one of them already, the next that
    /// looks different.
    pub fn fit_next(&mut self, boxes: &[Rect]) {
        let before = self.camera;
        // Each box is tried on the camera. Several may give the present view, and the next box to
        // look different comes after the last of those.
        let mut next = 0;
        for (index, &rect) in boxes.iter().enumerate() {
            self.fit(rect);
            if self.camera == before {
                next = (index + 1) % boxes.len();
            }
        }
        self.fit_to(boxes.get(next).map_or(Fitted::Empty, |&rect| Fitted::Cells(rect)));
        self.hold_zoom();
    }

    /// Keeps the present zoom when the view is next resized. Only a world that has just opened is
    /// fitted again.
    pub fn hold_zoom(&mut self) {
        self.fitted = None;
    }

    /// Takes note of the world's grid, and lays the cells out as its rule wants. A terminal has only
    /// squares.
    pub fn suit(&mut self, RuleSpec { rule, grid }: &RuleSpec) {
        self.grid = grid.finite_rect();
        self.camera.lattice = if self.is_coarse() { Lattice::Square } else { Lattice::of(rule) };
    }

    /// An empty view of the same screen.
    pub fn fresh(&self) -> Self {
        Self {
            pointer: self.pointer,
            grid_lines: self.grid_lines,
            density: self.density,
            ..Self::new(self.camera.size, self.pixels)
        }
    }

    pub fn lens(&self) -> Lens {
        Lens { camera: self.camera, density: self.density }
    }

    /// Call this at each tick. It notes where the camera has rested, once that moves on.
    pub fn note_rest(&mut self, now: Duration) {
        let moved_from = self.resting.take_if(|(at, _)| *at != self.camera.at);
        if let Some((at, _)) = moved_from.filter(|&(_, since)| now >= since + RESTING_TIME) {
            self.earlier.drain(..self.earlier.len().saturating_sub(MOST_REMEMBERED));
            self.earlier.push(at);
        }
        self.resting.get_or_insert((self.camera.at, now));
    }

    /// Returns whether there was an earlier view.
    pub fn go_back(&mut self) -> bool {
        let earlier = self.earlier.pop();
        if let Some(at) = earlier {
            self.follow = false;
            self.resting = None;
            self.look(at);
        }
        earlier.is_some()
    }

    pub fn forget_earlier_views(&mut self) {
        self.resting = None;
        self.earlier.clear();
    }

    /// Sets the first view of a world. `cells` is the box round its cells, and `stage` the box that
    /// the tour says they will grow to fill. The view fits the stage if there is one, and else the
    /// cells. In a terminal that would blur a small pattern, so the view starts close on the
    /// stage's middle and widens only enough to show the cells.
    pub fn introduce(&mut self, cells: Option<Rect>, stage: Option<Rect>) {
        match (cells, stage) {
            (Some(cells), Some(stage)) if self.is_coarse() => {
                self.fit(Rect::spanning(stage.centre(), stage.centre()));
                self.widen(cells, stage);
            }
            (_, Some(stage)) => self.fit_to(Fitted::Stage(stage)),
            (Some(cells), None) => self.fit(cells),
            (None, None) => self.fit_to(Fitted::Empty),
        }
    }

    /// Zooms out about the middle of `stage` to show the `cells` on it, unless the user has moved
    /// the view.
    pub fn widen(&mut self, cells: Rect, stage: Rect) {
        let Some(Fitted::Cells(fitted)) = self.fitted else { return };
        let Some(cells) = cells.intersection(stage) else { return };
        let Rect { min, max } = fitted.union(cells);
        let middle = stage.centre();
        let side = |low: i64, middle: i64, high: i64| 2 * (middle - low).max(high - middle) + 1;
        let both_ways = Rect::centred(side(min.x, middle.x, max.x), side(min.y, middle.y, max.y));
        self.fit(both_ways.offset(middle.x, middle.y));
    }

    /// The zoom to settle at. It is a power of two in a terminal, and a whole number once cells are
    /// large enough for uneven widths to show.
    fn rounded(&self) -> f64 {
        match self.wanted {
            zoom if self.is_coarse() => zoom.log2().floor().exp2(),
            zoom if zoom > 2.5 => zoom.round(),
            zoom => zoom,
        }
    }

    /// Starts a glide that multiplies the zoom by `factor`, about the pointer or else the middle of
    /// the view. `extent` is the world's longer side in cells, which limits how far out the view
    /// goes.
    pub fn zoom(&mut self, factor: f64, extent: i64) {
        let pixels = f64::from(self.camera.size.width.min(self.camera.size.height).max(1));
        // The view may draw back until the world spans an eighth of its shorter side, and always as
        // far as 1:16. A view that is further out already is not pulled in.
        let least =
            (pixels / 8.0 / extent as f64).clamp(Camera::MIN_ZOOM, 1.0 / 16.0).min(self.wanted);
        if factor.is_finite() && factor > 0.0 {
            // A key's doubling lands on a power of two, at which all cells are drawn alike.
            let wanted = self.wanted * factor;
            let is_doubling = factor == 2.0 || factor == 0.5;
            let wanted = if is_doubling { wanted.log2().round().exp2() } else { wanted };
            self.wanted = wanted.clamp(least, Camera::MAX_ZOOM);
            self.anchor = Some(self.pointer.unwrap_or(self.camera.middle()));
            self.fitted = None;
        }
    }

    pub fn pan(&mut self, dx: f64, dy: f64) {
        self.camera.pan(dx, dy);
        self.follow = false;
        self.fitted = None;
    }

    /// Pans just enough to bring a cell into view.
    pub fn reveal(&mut self, cell: Point) {
        let Pixel { x, y } = self.camera.pixel_of(cell);
        let zoom = self.camera.at.zoom;
        // `beyond` is how many pixels the cell sticks out of a view that is `pixels` long, and is
        // negative at the left or the top. The cell covers the pixels from `at` to `at + zoom`.
        let beyond = |at: f64, pixels: u32| at.min(0.0) + (at + zoom - f64::from(pixels)).max(0.0);
        let (dx, dy) = (beyond(x, self.camera.size.width), beyond(y, self.camera.size.height));
        if (dx, dy) != (0.0, 0.0) {
            self.pan(dx, dy);
        }
    }

    /// Moves the zoom towards the one that was asked for, by as much as it covers in `time`.
    pub fn glide(&mut self, time: Duration) {
        let Some(anchor) = self.anchor else { return };
        // `remaining` is ln(target zoom / zoom) after this frame. It shrinks by a factor of e in
        // each `GLIDE` seconds, and the glide ends once the zoom is within 0.5% of its target.
        let remaining =
            (self.rounded() / self.camera.at.zoom).ln() * (-time.as_secs_f64() / GLIDE).exp();
        let arrived = self.is_coarse() || remaining.abs() < 0.005;
        let factor_to_go = if arrived { 1.0 } else { remaining.exp() };
        self.camera.zoom_about(anchor, self.rounded() / factor_to_go);
        if arrived {
            self.anchor = None;
        }
    }

    /// Drifts towards the middle of `cells`, zooming out if they no longer fit.
    pub fn chase(&mut self, cells: Rect, time: Duration) {
        let mut framing = self.camera;
        framing.fit(cells);
        if framing.at.zoom < self.rounded() {
            self.wanted = framing.at.zoom;
            self.anchor = Some(self.camera.middle());
        }
        let target = self.camera.pixel_of(cells.centre());
        let middle = self.camera.middle();
        let in_view = self.camera.visible().contains(cells.centre());
        // `share` is the part of the way to pan now. A terminal, or a view that has lost the middle
        // of the cells, goes all the way. Otherwise about two thirds is covered in 0.3 seconds.
        let share = if self.is_coarse() || !in_view {
            1.0
        } else {
            1.0 - (-time.as_secs_f64() / 0.3).exp()
        };
        self.camera.pan((target.x - middle.x) * share, (target.y - middle.y) * share);
        self.fitted = None;
    }

    /// The zoom as a status line shows it: pixels to cells, `8:1` or `1:16`.
    pub fn describe_zoom(&self) -> String {
        match self.camera.at.zoom {
            zoom if zoom >= 1.0 => format!("{}:1", emberlife_base::wording::rate(zoom)),
            zoom => format!("1:{}", emberlife_base::wording::rate(1.0 / zoom)),
        }
    }
}
