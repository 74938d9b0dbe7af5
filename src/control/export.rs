//! What the export dialog asks, and the preview that it shows.
//!
//! The *crop* says whether the view or the selection is exported. A *framing* is the cells that a
//! picture shows and its size in pixels.

use std::num::NonZeroU64;

use emberlife_base::error::Result;
use emberlife_life::Rect;

use crate::export::ExportRequest;
use crate::render::animation::DEFAULT_RATE;
use crate::render::{Camera, Framing, Lattice, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crop {
    View,
    Selection(Rect),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Export {
    pub crop: Crop,
    /// Pixels a cell.
    pub cell_size: f64,
    pub grid_lines: bool,
    /// `None` leaves the length to [`ExportRequest`].
    pub frames: Option<u64>,
    /// Generations a frame, and frames a second.
    pub step: u64,
    pub rate: f64,
}

impl Export {
    /// Grid lines would hide cells that are smaller than this.
    pub const LEAST_RULED_SIZE: f64 = 6.0;

    pub(super) fn proposed(camera: Camera, selection: Option<Rect>, step: u64) -> Self {
        let crop = selection.map_or(Crop::View, Crop::Selection);
        Self {
            crop,
            cell_size: camera.at.zoom,
            grid_lines: false,
            frames: None,
            step,
            rate: DEFAULT_RATE,
        }
    }

    /// The length, step and frame rate of an animation with these settings. The framing is left
    /// out.
    pub fn request(&self) -> ExportRequest {
        // The first frame is the present, so there is one step fewer than frames.
        let steps = self.frames.map(|frames| frames.saturating_sub(1));
        ExportRequest {
            generations: steps.map(|steps| steps.saturating_mul(self.step)),
            every: NonZeroU64::new(self.step),
            rate: Some(self.rate),
            ..ExportRequest::default()
        }
    }

    /// The cells that the export shows, and their size. A view of square cells is cropped to the
    /// `grid`.
    pub fn framing(&self, camera: Camera, grid: Rect) -> Result<Framing> {
        let mut framing = match (self.crop, camera.lattice) {
            (Crop::Selection(rect), lattice) => Framing::on(lattice, rect, self.cell_size)?,
            (Crop::View, Lattice::Hexagonal) => Framing::through(camera, self.cell_size)?,
            (Crop::View, Lattice::Square) => {
                let visible = camera.visible();
                Framing::new(visible.intersection(grid).unwrap_or(visible), Some(self.cell_size))?
            }
        };
        framing.grid_lines = self.grid_lines && self.cell_size >= Self::LEAST_RULED_SIZE;
        Ok(framing)
    }
}

/// A small copy of an export's first picture.
pub struct Preview {
    /// What it was drawn for: the export's framing, and the world's revision.
    pub(super) subject: (Framing, u64),
    pub size: Size,
    /// Rows of RGB bytes.
    pub pixels: Vec<u8>,
}

impl Preview {
    /// The most room that it takes, in points.
    pub const ROOM: [f64; 2] = [380.0, 200.0];
}
