//! Cells that hang over the world: a paste that has not been placed, or a selection that is being
//! dragged.
//!
//! Their *frame* is the box that they lie in. Both the cells and the frame are shown moved by `at`.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use emberlife_base::error::{Error, Result};
use emberlife_life::tree::LEAF_LEVEL;
use emberlife_life::{Cells, Point, Rect};

/// The most squares that a preview is drawn with.
const MOST_PREVIEWED: u64 = 60_000;

/// The occupied blocks of side 2^`level` in `region`.
pub struct Preview {
    pub level: u32,
    pub blocks: Vec<Point>,
    region: Rect,
}

pub struct Floating {
    /// They and their frame are moved by `at`.
    pub cells: Arc<Cells>,
    pub frame: Rect,
    pub at: Point,
    /// A new paste goes where the pointer does, until the user puts it somewhere by other means.
    pub follows_pointer: bool,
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
            preview: RefCell::default(),
        }
    }

    /// Moves it by hand, so that it stays there.
    pub fn nudge(&mut self, by: Point) {
        self.at = self.at.offset(by.x, by.y);
        self.follows_pointer = false;
    }

    /// The same paste in the same place, with other cells.
    pub fn with_cells(&self, cells: Cells, frame: Rect) -> Self {
        Self { follows_pointer: self.follows_pointer, ..Self::framed(cells, frame, self.at) }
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
