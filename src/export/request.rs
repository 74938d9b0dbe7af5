//! What a user can ask of a picture or an animation.

use std::num::NonZeroU64;

use emberlife_base::error::Result;
use emberlife_life::Rect;

use crate::render::Palette;
use crate::script::{ScriptPlayer, Show};

/// The cells that are pictured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportView {
    Cells(Rect),
    /// The pattern without its escaped ships.
    Body,
}

/// How a pattern is shown in a picture or an animation. What is not given is as `emberlife run`
/// has it. Unless a view is given, the picture holds the grid, or else the pattern with a margin.
#[derive(Clone, Debug, Default)]
pub struct ExportRequest {
    /// The generations that an animation goes on for. Without them it is one period long if what
    /// it shows repeats, and otherwise has 120 frames.
    pub generations: Option<u64>,
    /// The generations from one frame to the next.
    pub every: Option<NonZeroU64>,
    /// Frames a second.
    pub rate: Option<f64>,
    /// Pixels for each cell. Without it, the picture is up to about 1,000 pixels long.
    pub scale: Option<f64>,
    pub(crate) view: Option<ExportView>,
    pub(crate) palette: Option<Palette>,
    /// Whether another output of the same run needs the generations that a script steps over.
    pub(crate) visits_each_generation: bool,
}

impl ExportRequest {
    /// Shows the inclusive box `[x0, y0, x1, y1]`.
    pub fn with_view(self, corners: [i64; 4]) -> Result<Self> {
        Ok(Self { view: Some(ExportView::Cells(Rect::from_corners(corners)?)), ..self })
    }

    /// Shows the pattern without its escaped ships.
    pub fn with_view_of_body(self) -> Self {
        Self { view: Some(ExportView::Body), ..self }
    }

    /// Takes the colours of a built-in palette, such as `paper`, or of a palette file.
    pub fn with_palette(self, name: &str) -> Result<Self> {
        Ok(Self { palette: Some(Palette::find(name)?), ..self })
    }

    /// Lets the script decide whatever has not been given.
    pub(super) fn player(&self, show: &Show) -> ScriptPlayer {
        let mut player = ScriptPlayer::new(show.clone(), self.palette.clone().unwrap_or_default());
        player.sets_colours = self.palette.is_none();
        player.steers = self.view.is_none() && show.has_camera();
        player.scale = self.scale;
        player.keeps_time = self.every.is_none() && (show.is_animated() || self.rate.is_none());
        player
    }
}
