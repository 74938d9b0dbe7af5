//! The tool in hand: the cursor, the selection, a floating paste, and the gesture under way.

use std::sync::Arc;

use super::view::View;
use crate::control::command::Tool;
use crate::life::{Cells, Point, Rect, Turn};
use crate::messages::error::{Error, Result};
use crate::render::Pixel;

/// A larger paste shows only its outline.
const MOST_PREVIEWED: u64 = 50_000;

/// A paste that has not been placed yet.
pub struct Floating {
    /// Centred on (0, 0), within `frame`.
    pub cells: Arc<Cells>,
    frame: Rect,
    /// The cells to draw, unless there are too many.
    pub preview: Vec<Point>,
    pub at: Point,
}

impl Floating {
    pub fn new(cells: Cells, at: Point) -> Result<Self> {
        let bounds = cells.bounds().ok_or_else(|| Error::invalid("that pattern has no cells"))?;
        let cells = cells.moved(-bounds.centre().x, -bounds.centre().y);
        Ok(Self::framed(cells, Rect::centred(bounds.width(), bounds.height()), at))
    }

    fn framed(cells: Cells, frame: Rect, at: Point) -> Self {
        let is_small = cells.population() <= MOST_PREVIEWED;
        let preview = if is_small { cells.iter().map(|(cell, _)| cell).collect() } else { Vec::new() };
        Self { cells: cells.into(), frame, preview, at }
    }

    pub fn rect(&self) -> Rect {
        self.frame.offset(self.at.x, self.at.y)
    }

    pub fn turn(&mut self, turn: Turn) {
        *self = Self::framed(self.cells.turned(turn, self.frame), turn.of_rect(self.frame), self.at);
    }
}

#[derive(Clone, Copy)]
pub enum Gesture {
    Stroke { last: Point, state: u8 },
    Selecting { anchor: Point },
}

#[derive(Default)]
pub struct Editor {
    pub tool: Tool,
    /// The cell cursor, while the keyboard edits.
    pub cursor: Option<Point>,
    pub selection: Option<Rect>,
    pub floating: Option<Floating>,
    pub gesture: Option<Gesture>,
    /// Where a selection by keyboard began.
    anchor: Option<Point>,
}

fn clamped(cell: Point, Rect { min, max }: Rect) -> Point {
    Point::new(cell.x.clamp(min.x, max.x), cell.y.clamp(min.y, max.y))
}

impl Editor {
    pub fn with_tool(tool: Tool) -> Self {
        Self { tool, ..Self::default() }
    }

    pub fn is_drawing(&self) -> bool {
        matches!(self.gesture, Some(Gesture::Stroke { .. }))
    }

    pub fn release(&mut self) {
        self.gesture = None;
    }

    pub fn cancel(&mut self) {
        self.anchor = None;
        if self.floating.take().is_none() && self.selection.take().is_none() {
            self.cursor = None;
        }
    }

    pub fn selection_in(&self, grid: Rect) -> Result<Rect> {
        self.selection.and_then(|rect| rect.intersection(grid)).ok_or_else(|| {
            Error::invalid("nothing is selected; drag with the Select tool (F4), or press Ctrl+A")
        })
    }

    /// Puts the cursor on the cell of the grid that is nearest to `cell`.
    pub fn place_cursor(&mut self, cell: Option<Point>, grid: Rect) {
        self.cursor = cell.map(|cell| clamped(cell, grid));
    }

    /// A paste follows the pointer from cell to cell. A tremble within one leaves it where it is.
    pub fn hover(&mut self, view: &mut View, pointer: Option<Pixel>) {
        let before = view.hovered();
        view.pointer = pointer;
        if let (Some(floating), Some(cell)) = (&mut self.floating, view.hovered())
            && Some(cell) != before
        {
            floating.at = cell;
        }
    }

    /// Moves the paste or the cursor if there is one, else the view.
    pub fn arrow(&mut self, view: &mut View, grid: Rect, by: Point, select: bool) {
        if let Some(floating) = &mut self.floating {
            floating.at = floating.at.offset(by.x, by.y);
            view.reveal(floating.at);
        } else if let Some(from) = self.cursor {
            let to = clamped(from.offset(by.x, by.y), grid);
            self.anchor = select.then(|| self.anchor.unwrap_or(from));
            self.selection = self.anchor.map(|anchor| Rect::spanning(anchor, to)).or(self.selection);
            self.cursor = Some(to);
            view.reveal(to);
        } else {
            let (size, zoom) = (view.camera.size, view.camera.at.zoom.max(1.0));
            let stride = (f64::from(size.width.min(size.height)) / 10.0 / zoom).ceil() * zoom;
            view.pan(by.x as f64 * stride, by.y as f64 * stride);
        }
    }
}
