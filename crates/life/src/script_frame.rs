//! What ties a pattern's `[[ ]]` script to the cells and generations of its world.

use super::coords::{Point, Rect};
use super::grid::Grid;

/// The cells and the generation that the numbers in a script count from. They stay as they are
/// while the pattern is edited or run, so its labels, waypoints and pastes stay too.
/// `script/placement.rs` sets them when a file is read, and recounts the numbers when one is
/// written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScriptFrame {
    /// Pastes count from the corner of this box, and the camera from its middle.
    pub rect: Rect,
    /// Labels, arrows and polygons count from this cell.
    pub label_origin: Point,
    /// What the camera fits where the script does not aim it.
    pub opening: Rect,
    /// The generation that is the script's 0. Renumbering a pattern can take it below zero.
    pub generation: i128,
    /// The cells already show the pastes of this many of the script's generations.
    pub generations_pasted: u64,
}

impl ScriptFrame {
    /// The frame of a pattern that is opened at `generation`. `header` is the box that its file
    /// gives it, if any, and `cells` is the box round its live cells.
    ///
    /// Pastes count from the header's box, or failing that from the cells'. Labels count from the
    /// corner of the same box, except on a bounded grid, where they count from the origin. The
    /// camera opens on the whole of a bounded grid, and otherwise on the cells.
    pub fn new(header: Option<Rect>, grid: Grid, cells: Option<Rect>, generation: u64) -> Self {
        let rect = header.or(cells).unwrap_or(Rect::centred(1, 1));
        let bounded = grid.finite_rect();
        Self {
            rect,
            label_origin: if bounded.is_some() { Point::default() } else { rect.min },
            opening: bounded.or(cells).unwrap_or(rect),
            generation: generation.into(),
            generations_pasted: 0,
        }
    }

    /// The frame for the same cells, once they have all been moved.
    pub fn moved(self, by: Point) -> Self {
        Self {
            rect: self.rect.offset(by.x, by.y),
            label_origin: self.label_origin.offset(by.x, by.y),
            opening: self.opening.offset(by.x, by.y),
            ..self
        }
    }

    /// The script's number for a generation of the world.
    pub fn elapsed_at(self, generation: u64) -> u64 {
        (i128::from(generation) - self.generation).clamp(0, u64::MAX.into()) as u64
    }
}
