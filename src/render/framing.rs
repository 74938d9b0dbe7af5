//! Which cells a picture shows, and its size in pixels.

use emberlife_base::error::{Error, Result};
use emberlife_engine::Universe;
use emberlife_life::{Rect, Viewpoint};

use super::camera::{Camera, Lattice, Size};

/// The longest side of a picture, which is also GIF's limit.
const MAX_SIDE: f64 = 65_535.0;

/// Which cells a picture shows, and how large.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// The cells that it is meant to show.
    pub view: Rect,
    /// Its size is the picture's.
    camera: Camera,
    pub grid_lines: bool,
}

impl Framing {
    /// Frames the square cells of `view` at `scale` pixels a cell.
    ///
    /// Without a scale, the picture is at most 1024 pixels long. The scale is then a whole number
    /// up to 16, or else 1/2, 1/4 and so on: 100 cells get 10, and 3000 cells get 1/4.
    pub fn new(view: Rect, scale: Option<f64>) -> Result<Self> {
        let fitting = 1024.0 / view.width().max(view.height()) as f64;
        let scale = scale.unwrap_or(if fitting >= 1.0 {
            fitting.floor().min(16.0)
        } else {
            fitting.log2().floor().exp2()
        });
        if !(Camera::MIN_ZOOM..=MAX_SIDE).contains(&scale) {
            return Err(Error::invalid(format!(
                "a scale of {scale} pixels a cell is out of range"
            )));
        }
        // A millionth of a pixel is taken off, so that a rounding error cannot add a row or a
        // column.
        let [width, height] = [view.width(), view.height()]
            .map(|cells| (cells as f64 * scale - 1e-6).ceil().max(1.0));
        if width.max(height) > MAX_SIDE {
            return Err(Error::invalid(format!(
                "the picture would be {width} x {height} pixels and the limit is {MAX_SIDE} a \
                 side; lower the scale or narrow the view"
            )));
        }
        let size = Size { width: width as u32, height: height as u32 };
        Ok(Self { view, camera: Camera::from_corner(view.min, scale, size), grid_lines: false })
    }

    /// Frames `view` at `scale` pixels a cell, with the cells laid out on `lattice`.
    pub fn on(lattice: Lattice, view: Rect, scale: f64) -> Result<Self> {
        if lattice == Lattice::Square {
            return Self::new(view, Some(scale));
        }
        // On hexagons the view is a slanted box. The picture takes its size from an upright box of
        // square cells that would hold it, and the camera is then moved to the view's middle.
        let [width, height] = lattice.extent(view).map(|cells| cells.ceil() as i64 + 1);
        let mut camera =
            Camera { lattice, ..Self::new(Rect::centred(width, height), Some(scale))?.camera };
        camera.at = Viewpoint { centre: view.min, fraction: [0.0; 2], zoom: scale };
        camera.shift([view.width() as f64 / 2.0, view.height() as f64 / 2.0]);
        Ok(Self { view, camera, grid_lines: false })
    }

    /// Frames what `camera` shows, at `scale` pixels a cell in place of its own zoom.
    pub fn through(camera: Camera, scale: f64) -> Result<Self> {
        let cells = |pixels: u32| (f64::from(pixels) / camera.at.zoom).ceil() as i64;
        // This framing is made only for its size in pixels, which `new` checks against the limits.
        let size = Self::new(
            Rect::centred(cells(camera.size.width), cells(camera.size.height)),
            Some(scale),
        )?
        .size();
        Ok(Self {
            view: camera.visible(),
            camera: Camera { at: Viewpoint { zoom: scale, ..camera.at }, size, ..camera },
            grid_lines: false,
        })
    }

    /// Just what a camera shows.
    pub fn of(camera: Camera) -> Self {
        Self { view: camera.visible(), camera, grid_lines: false }
    }

    pub fn size(&self) -> Size {
        self.camera.size
    }

    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// The same cells in a picture that fits in `room`, if this one does not.
    pub fn within(&self, room: Size) -> Self {
        let Camera { at, size, lattice } = self.camera;
        let across = f64::from(room.width) / f64::from(size.width);
        let down = f64::from(room.height) / f64::from(size.height);
        let share = across.min(down).min(1.0);
        let shrunk = |pixels: u32| (f64::from(pixels) * share).round().max(1.0) as u32;
        let camera = Camera {
            at: Viewpoint { zoom: (at.zoom * share).max(Camera::MIN_ZOOM), ..at },
            size: Size { width: shrunk(size.width), height: shrunk(size.height) },
            lattice,
        };
        Self { camera, ..*self }
    }

    /// The camera for the piece of the picture whose top-left pixel is `left`, `top`.
    pub(super) fn piece(&self, left: u32, top: u32, size: Size) -> Camera {
        let mut camera = Camera { size, ..self.camera };
        let middle = camera.middle();
        let whole = self.camera.middle();
        camera.pan(f64::from(left) + middle.x - whole.x, f64::from(top) + middle.y - whole.y);
        camera
    }

    /// What to show when nothing was asked for: the grid, or else the cells with a margin.
    pub fn default_view(universe: &Universe, cells: Option<Rect>) -> Rect {
        universe
            .spec()
            .grid
            .finite_rect()
            .unwrap_or(Self::round(universe, cells.unwrap_or(Rect::centred(1, 1))))
    }

    /// Some cells with a margin.
    pub fn round(universe: &Universe, cells: Rect) -> Rect {
        let with_margin = cells.grown(2.max(cells.width().max(cells.height()) / 32));
        with_margin.intersection(universe.spec().grid.rect()).unwrap_or(cells)
    }
}
