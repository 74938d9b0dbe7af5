//! Cells that hang over the world: a paste that has not been placed, or a selection that is being
//! dragged.
//!
//! Their *frame* is the box that they lie in. Both the cells and the frame are shown moved by `at`.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use emberlife_analysis::lanes::{Fit, Fitter, Part};
use emberlife_base::error::{Error, Result};
use emberlife_life::orientation::Orientation;
use emberlife_life::tree::LEAF_LEVEL;
use emberlife_life::{Cells, Point, Rect};

/// The most squares that a preview is drawn with.
const MOST_PREVIEWED: u64 = 60_000;

/// A part snaps to a lane that is within so many cells, or in a distant view so many pixels.
const PULL_CELLS: f64 = 7.0;
const PULL_PIXELS: f64 = 12.0;

/// The occupied blocks of side 2^`level` in `region`.
pub struct Preview {
    pub level: u32,
    pub blocks: Vec<Point>,
    region: Rect,
}

/// What a floating part needs to snap to the lanes of the world's ships.
#[derive(Clone)]
pub struct Snapping {
    pub part: Arc<Part>,
    /// It is there once the lanes have been found.
    pub fitter: Option<Arc<Fitter>>,
    pub is_mirrored: bool,
    /// The cell that the user has last pointed it at.
    aim: Point,
    /// The pixels a cell when they last pointed.
    zoom: f64,
    /// Where it has snapped to, if a lane is near.
    pub fit: Option<Fit>,
}

impl Snapping {
    pub fn new(part: Part, aim: Point, zoom: f64) -> Self {
        Self { part: part.into(), fitter: None, is_mirrored: false, aim, zoom, fit: None }
    }
}

pub struct Floating {
    /// They and their frame are moved by `at`.
    pub cells: Arc<Cells>,
    pub frame: Rect,
    pub at: Point,
    /// A new paste goes where the pointer does, until the user puts it somewhere by other means.
    pub follows_pointer: bool,
    pub snapping: Option<Snapping>,
    population: u128,
    preview: RefCell<Option<Rc<Preview>>>,
}

impl Floating {
    /// Centres the cells on `at`.
    pub fn new(cells: Cells, at: Point) -> Result<Self> {
        let bounds = cells.bounds().ok_or_else(|| Error::invalid("that pattern has no cells"))?;
        let cells = cells.moved(-bounds.centre().x, -bounds.centre().y);
        let frame = Rect::centred(bounds.width(), bounds.height());
        Ok(Self { follows_pointer: true, ..Self::framed(cells, frame, at) })
    }

    pub fn framed(cells: Cells, frame: Rect, at: Point) -> Self {
        Self {
            population: cells.population(),
            cells: cells.into(),
            frame,
            at,
            follows_pointer: false,
            snapping: None,
            preview: RefCell::default(),
        }
    }

    /// Cells that float just where they are. They must not be empty.
    pub fn in_place(cells: &Cells) -> Self {
        let bounds = cells.bounds().unwrap_or(Rect::centred(1, 1));
        let at = bounds.centre();
        Self::framed(cells.moved(-at.x, -at.y), bounds.offset(-at.x, -at.y), at)
    }

    /// The cell that the user has put it at, from which it may have snapped to a lane.
    pub fn aim(&self) -> Point {
        self.snapping.as_ref().map_or(self.at, |snapping| snapping.aim)
    }

    /// Puts it at a cell, or if it snaps, on a lane near that.
    pub fn move_to(&mut self, cell: Point) {
        self.at = cell;
        let Some(snapping) = &mut self.snapping else { return };
        snapping.aim = cell;
        let fitter = snapping.fitter.as_ref();
        let pull = PULL_CELLS.max(PULL_PIXELS / snapping.zoom);
        let fit = fitter.and_then(|fitter| fitter.near(cell, pull, snapping.is_mirrored));
        self.take_fit(fit);
    }

    /// Puts it under the pointer, in a view with so many pixels a cell.
    pub fn point_at(&mut self, cell: Point, zoom: f64) {
        if let Some(snapping) = &mut self.snapping {
            snapping.zoom = zoom;
        }
        self.move_to(cell);
    }

    /// The input and the outputs of a part that has not snapped, turned and moved as it is.
    pub fn signals(&self) -> Option<(Cells, Vec<Cells>)> {
        let part = &self.snapping.as_ref().filter(|snapping| snapping.fit.is_none())?.part;
        let corner = self.cells.bounds()?.min;
        Orientation::ALL.into_iter().find_map(|orientation| {
            let turned = orientation.of_rect(part.cells.bounds()?).min;
            let (dx, dy) = (corner.x - turned.x, corner.y - turned.y);
            let in_frame = |cells: &Cells| cells.oriented(orientation).moved(dx, dy);
            if in_frame(&part.cells) != *self.cells {
                return None;
            }
            let placed = |cells: &Cells| in_frame(cells).moved(self.at.x, self.at.y);
            Some((placed(&part.input), part.outputs.iter().map(|it| placed(&it.0)).collect()))
        })
    }

    fn take_fit(&mut self, fit: Option<Fit>) {
        let Some(snapping) = self.snapping.take() else { return };
        if let Some(fit) = &fit {
            *self = Self { follows_pointer: self.follows_pointer, ..Self::in_place(&fit.cells) };
        }
        self.snapping = Some(Snapping { fit, ..snapping });
    }

    /// Moves it by hand, so that it stays there. A part that has snapped slides along its lane.
    pub fn nudge(&mut self, by: Point) {
        self.follows_pointer = false;
        let Some(Snapping { fitter: Some(fitter), fit: Some(fit), aim, .. }) = &mut self.snapping
        else {
            return self.move_to(self.aim().offset(by.x, by.y));
        };
        let next = fitter.nudged(fit, by);
        // The aim goes along, so that the part stays there if it is mirrored.
        if let Some((from, to)) = fit.cells.bounds().zip(next.cells.bounds()) {
            *aim = aim.offset(to.min.x - from.min.x, to.min.y - from.min.y);
        }
        self.take_fit(Some(next));
    }

    /// Gives it other cells, in the same place.
    pub fn replace_cells(&mut self, cells: Cells, frame: Rect) {
        let snapping = self.snapping.take();
        *self = Self {
            follows_pointer: self.follows_pointer,
            snapping,
            ..Self::framed(cells, frame, self.at)
        };
    }

    pub fn rect(&self) -> Rect {
        self.frame.offset(self.at.x, self.at.y)
    }

    pub fn population(&self) -> u128 {
        self.population
    }

    /// The blocks to draw for the floating cells, when the part `visible` of the world is seen at
    /// `zoom`. Their places are not yet moved by `at`. `None` means that they are out of view.
    pub fn preview(&self, visible: Rect, zoom: f64) -> Option<Rc<Preview>> {
        let seen = visible.offset(-self.at.x, -self.at.y).intersection(self.frame)?;
        // A block is 2^level cells wide: at least a pixel, and more if there could be too many to
        // draw.
        let mut level = (-zoom.log2()).ceil().max(0.0) as u32;
        // This is the most blocks of a level that the visible part of the cells could span. There
        // are never more blocks than cells, so a small population needs no coarser level.
        let most_blocks = |level: u32| {
            ((visible.width().min(self.frame.width()) >> level) + 1)
                * ((visible.height().min(self.frame.height()) >> level) + 1)
        };
        while self.population > MOST_PREVIEWED.into() && most_blocks(level) as u64 > MOST_PREVIEWED
        {
            level += 1;
        }
        let mut cached = self.preview.borrow_mut();
        if let Some(preview) = &*cached
            && preview.level == level
            && preview.region.encloses(seen)
        {
            return Some(preview.clone());
        }
        // The margin lets one preview last while the paste or the view moves a little.
        let region = seen.grown(seen.width().max(seen.height()) / 2);
        // Blocks larger than a leaf are read straight from a tree's nodes, so for those a tree is
        // not flattened into tiles.
        let part = if level <= LEAF_LEVEL {
            self.cells.flattened(region)
        } else {
            self.cells.cropped(region)
        };
        // `masses` has an entry for each block that holds any cells.
        let blocks = part.masses(level).into_keys().collect();
        Some(cached.insert(Rc::new(Preview { level, blocks, region })).clone())
    }
}
