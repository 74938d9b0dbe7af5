//! Which cells a view shows. The centre is a whole cell plus a fraction, so it is exact at any
//! distance.
//!
//! The *zoom* is pixels a cell. On a hexagonal lattice the rows *slant*: each is drawn `left` cells
//! to the left of the one above, and `down` cells below it.

use emberlife_engine::Raster;
use emberlife_life::{COORDINATE_LIMIT, Neighbourhood, Point, Rect, Rule, Viewpoint};

use super::regions::Regions;

/// A position in a view, in physical pixels from its top-left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pixel {
    pub x: f64,
    pub y: f64,
}

impl Pixel {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }
}

/// A view's size in physical pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// How cells are laid out on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lattice {
    Square,
    /// Each row lies half a cell left of the one above, so that a cell touches all but its
    /// north-east and south-west.
    Hexagonal,
}

impl Lattice {
    pub fn of(rule: &Rule) -> Self {
        if rule.neighbourhood() == Neighbourhood::Hexagonal {
            Self::Hexagonal
        } else {
            Self::Square
        }
    }

    /// How far left, and how far down, each row is from the last, in cells.
    pub fn slant(self) -> [f64; 2] {
        match self {
            Self::Square => [0.0, 1.0],
            Self::Hexagonal => [0.5, 0.75f64.sqrt()],
        }
    }

    /// The width and height, in cells, that a box takes up on the screen.
    pub fn extent(self, rect: Rect) -> [f64; 2] {
        let [left, down] = self.slant();
        let rows = rect.height() as f64;
        [rect.width() as f64 + left * rows, down * rows]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub at: Viewpoint,
    pub size: Size,
    pub lattice: Lattice,
}

/// Adds a fraction of any size to a coordinate.
fn split(whole: i64, fraction: f64) -> (i64, f64) {
    let cell =
        whole.saturating_add(fraction.floor() as i64).clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT);
    (cell, fraction - fraction.floor())
}

impl Camera {
    pub const MAX_ZOOM: f64 = 64.0;
    /// The whole coordinate range then spans 256 pixels.
    pub const MIN_ZOOM: f64 = 1.0 / (1u64 << 53) as f64;
    /// From this zoom on, a cell's edges snap to pixels and grid lines start to fade in.
    pub const LARGE_CELLS: f64 = 5.0;
    /// A small pattern is fitted no closer than this, which leaves it room to grow.
    const FIT_ZOOM: f64 = 32.0;
    /// The share of the view that a fitted pattern spans at most, and that a grid does.
    const PATTERN_SHARE: f64 = 0.92;
    const GRID_SHARE: f64 = 0.985;

    pub fn new(size: Size) -> Self {
        Self {
            at: Viewpoint { centre: Point::default(), fraction: [0.0; 2], zoom: 16.0 },
            size,
            lattice: Lattice::Square,
        }
    }

    /// A camera whose top-left pixel starts exactly at the corner of `cell`.
    pub fn from_corner(cell: Point, zoom: f64, size: Size) -> Self {
        let mut camera =
            Self { at: Viewpoint { centre: cell, fraction: [0.0; 2], zoom }, ..Self::new(size) };
        camera.pan(camera.middle().x, camera.middle().y);
        camera
    }

    /// The middle of the view, rounded down to a whole pixel.
    pub fn middle(&self) -> Pixel {
        Pixel::new(f64::from(self.size.width / 2), f64::from(self.size.height / 2))
    }

    /// Whether each pixel shows one square cell, and is never a blend of several.
    pub fn has_whole_pixels(&self) -> bool {
        let Viewpoint { fraction, zoom, .. } = self.at;
        let is_whole = |pixels: f64| (pixels - pixels.round()).abs() < 1e-6;
        let edges_lie_between_pixels =
            zoom.fract() == 0.0 && fraction.iter().all(|cells| is_whole(cells * zoom));
        self.lattice == Lattice::Square && (zoom >= Self::LARGE_CELLS || edges_lie_between_pixels)
    }

    /// The viewpoint that is centred on `pixel`.
    fn locate(&self, pixel: Pixel) -> Viewpoint {
        let Viewpoint { centre, fraction, zoom } = self.at;
        let [left, down] = self.lattice.slant();
        // `rows` is how far the pixel is below the middle, in cells. On a hexagonal lattice each
        // row is drawn `left` cells further left, which the x coordinate has to make up for.
        let rows = (pixel.y - self.middle().y) / zoom / down;
        let (x, fx) =
            split(centre.x, fraction[0] + (pixel.x - self.middle().x) / zoom + left * rows);
        let (y, fy) = split(centre.y, fraction[1] + rows);
        Viewpoint { centre: Point::new(x, y), fraction: [fx, fy], zoom }
    }

    /// The cell that is drawn at `pixel`.
    pub fn cell_at(&self, pixel: Pixel) -> Point {
        let Viewpoint { centre, fraction, .. } = self.locate(pixel);
        if self.lattice == Lattice::Square {
            return centre;
        }
        // On a hexagonal lattice the cell is whichever of the nine round `centre` has the nearest
        // middle, as with `nearest_hexagon` in draw.wgsl. `(u, v)` is the pixel's offset from the
        // middle of the cell that is `by` away. The axes are 120 degrees apart, so by the law of
        // cosines the result is the square of the distance on the screen.
        let distance = |by: &Point| {
            let u = fraction[0] - 0.5 - by.x as f64;
            let v = fraction[1] - 0.5 - by.y as f64;
            u * u - u * v + v * v
        };
        let by = Rect::centred(3, 3)
            .points()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or_default();
        Rect::PLANE.nearest(centre.offset(by.x, by.y))
    }

    /// Where a cell's top-left corner is, which may be far outside the view.
    pub fn pixel_of(&self, cell: Point) -> Pixel {
        let Viewpoint { centre, fraction, zoom } = self.at;
        let along = |cells: i64, fraction: f64| (cells as f64 - fraction) * zoom;
        let [left, down] = self.lattice.slant();
        let y = along(cell.y - centre.y, fraction[1]);
        Pixel::new(
            self.middle().x + along(cell.x - centre.x, fraction[0]) - left * y,
            self.middle().y + down * y,
        )
    }

    /// Moves the view by cells.
    pub fn shift(&mut self, [dx, dy]: [f64; 2]) {
        let Viewpoint { centre, fraction, zoom } = self.at;
        let (x, fx) = split(centre.x, fraction[0] + dx);
        let (y, fy) = split(centre.y, fraction[1] + dy);
        self.at = Viewpoint { centre: Point::new(x, y), fraction: [fx, fy], zoom };
    }

    /// Moves the view right and down by so many pixels.
    pub fn pan(&mut self, dx: f64, dy: f64) {
        if dx.is_finite() && dy.is_finite() {
            self.at = self.locate(Pixel::new(self.middle().x + dx, self.middle().y + dy));
        }
    }

    /// Sets the zoom, keeping what is under `anchor` in place.
    pub fn zoom_about(&mut self, anchor: Pixel, zoom: f64) {
        if zoom.is_finite() {
            // The view centres on the anchor's place, zooms, and then pans that place back.
            self.at = Viewpoint {
                zoom: zoom.clamp(Self::MIN_ZOOM, Self::MAX_ZOOM),
                ..self.locate(anchor)
            };
            self.pan(self.middle().x - anchor.x, self.middle().y - anchor.y);
        }
    }

    /// Centres `rect` with a little room round it. Zooms above 1 are whole numbers, for even cells.
    pub fn fit(&mut self, rect: Rect) {
        self.fit_up_to(rect, Self::FIT_ZOOM);
    }

    /// Does what [`Self::fit`] does, with another limit on the zoom.
    pub fn fit_up_to(&mut self, rect: Rect, most_zoom: f64) {
        let zoom = Self::PATTERN_SHARE * self.zoom_to_span(rect);
        self.centre_on(rect, if zoom > 1.0 { zoom.floor().min(most_zoom) } else { zoom });
    }

    /// The box that would give this view if it were fitted.
    pub fn fitted_box(&self) -> Rect {
        let cells = |pixels: u32| (Self::PATTERN_SHARE * f64::from(pixels) / self.at.zoom).max(1.0);
        let rect = Rect::centred(cells(self.size.width) as i64, cells(self.size.height) as i64);
        rect.offset(self.at.centre.x, self.at.centre.y)
    }

    /// Shows a bounded grid as large as the view allows. Its cells cannot leave it, so it needs room
    /// only for its edge.
    pub fn fill_with(&mut self, grid: Rect) {
        let zoom = (Self::GRID_SHARE * self.zoom_to_span(grid)).min(Self::MAX_ZOOM);
        // Cells that are all the same size are worth a slightly smaller picture.
        let is_nearly_whole = zoom.floor() >= Self::PATTERN_SHARE * zoom;
        self.centre_on(grid, if is_nearly_whole { zoom.floor() } else { zoom });
    }

    /// The zoom at which `rect` would just touch two edges of the view.
    fn zoom_to_span(&self, rect: Rect) -> f64 {
        let [width, height] = self.lattice.extent(rect);
        let across = f64::from(self.size.width.max(1)) / width;
        across.min(f64::from(self.size.height.max(1)) / height)
    }

    /// Puts the middle of `rect` in the middle of the view, at `zoom` pixels a cell.
    fn centre_on(&mut self, rect: Rect, zoom: f64) {
        let zoom = zoom.max(Self::MIN_ZOOM);
        // The middle of an odd side is half way through a cell. That half is rounded down to whole
        // pixels, so that cell edges fall between pixels: at a zoom of 5 it is 2/5.
        let half = |cells: i64| if cells % 2 == 1 { (zoom / 2.0).floor() / zoom } else { 0.0 };
        self.at = Viewpoint {
            centre: rect.centre(),
            fraction: [half(rect.width()), half(rect.height())],
            zoom,
        };
    }

    /// The cells that are at least partly in view.
    pub fn visible(&self) -> Rect {
        // The far edge itself belongs to the first pixel that is out of view.
        let last = |pixels: u32| f64::from(pixels) - 1e-3;
        let far = Pixel::new(last(self.size.width), last(self.size.height));
        Rect::spanning(self.cell_at(Pixel::default()), self.cell_at(far))
    }

    /// The samples needed to draw what is visible of `world`: blocks of about a pixel each.
    pub fn raster(&self, world: Rect) -> Raster {
        // A block is 2^level cells wide, so at 1/8 of a pixel a cell the level is 3.
        let level = (-self.at.zoom.log2()).round().max(0.0) as u32;
        // Zoomed out, blocks are brightened in squares called regions, and each blends the regions
        // whose middles are nearest. So one and a half regions beyond the view are sampled too.
        let reach = 3 * Regions::side_at(level) / 2;
        let margin = if self.at.zoom >= 1.0 { 1 } else { reach << level };
        let seen = self.visible().grown(margin).intersection(world);
        // A raster cannot be empty, so with none of the world in view it has one block.
        Raster::covering(seen.unwrap_or(Rect::spanning(world.min, world.min)), level)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size { width: 1281, height: 720 };

    #[test]
    fn zooming_keeps_the_cell_under_the_pointer_even_far_from_the_origin() {
        let mut camera = Camera::new(SIZE);
        let pointer = Pixel::new(100.5, 611.5);
        camera.fit(Rect::centred(40, 40).offset(-(1 << 59), 1 << 40));
        let cell = camera.cell_at(pointer);
        for factor in [1.3, 0.001, 7.0, 1e9, f64::NAN, 0.31] {
            camera.zoom_about(pointer, camera.at.zoom * factor);
            assert_eq!(camera.cell_at(pointer), cell);
        }
    }

    #[test]
    fn fitting_shows_everything_from_one_cell_to_the_whole_plane() {
        let mut camera = Camera::new(SIZE);
        for rect in
            [Rect::centred(1, 1), Rect::centred(61, 37), Rect::centred(65536, 65536), Rect::PLANE]
        {
            camera.fit(rect);
            assert!(camera.visible().encloses(rect));
            assert!(camera.raster(Rect::PLANE).count() <= 3 * 1281 * 720);
        }
    }

    #[test]
    fn a_grid_of_any_size_spans_nine_tenths_of_the_view() {
        let mut camera = Camera::new(SIZE);
        for side in [12, 25, 64, 100, 256, 380, 512, 700, 1024, 65536] {
            let grid = Rect::centred(side, side);
            camera.fill_with(grid);
            assert!(camera.visible().encloses(grid), "{side}");
            assert!(camera.at.zoom * side as f64 >= 0.9 * f64::from(SIZE.height), "{side}");
        }
    }
}
