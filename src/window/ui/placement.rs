//! Gives the world the room that the panels leave, without moving it under the pointer.
//!
//! When a panel opens or a line wraps, every cell keeps its place in the window, and the panel only
//! covers some. The world is laid out afresh only when it is another world, or the window has changed.

use egui::Ui;

use crate::control::Workspace;
use crate::control::effect::DocumentId;
use crate::render::{Pixel, Size};

/// egui places a panel by its size in the frame before, so a layout takes some frames to settle.
const SETTLING_FRAMES: u8 = 3;

/// All that makes it right to lay the world out afresh, when any of it changes.
#[derive(Clone, Copy, PartialEq)]
struct Occasion {
    /// The tab, and how many worlds it has held before this one.
    world: (DocumentId, u64),
    window: egui::Rect,
    pixels_per_point: f32,
    is_presenting: bool,
}

#[derive(Default)]
pub struct Placement {
    /// Where the world's view starts, in the window's pixels.
    pub corner: Pixel,
    occasion: Option<Occasion>,
    frames_to_settle: u8,
}

impl Placement {
    /// Gives the world's view the `area`, which is in points.
    pub fn place(&mut self, ui: &Ui, area: egui::Rect, workspace: &mut Workspace) {
        let pixels_per_point = ui.pixels_per_point();
        let pixels = |points: f32| (points * pixels_per_point).round().max(0.0);
        let corner = Pixel::new(pixels(area.min.x).into(), pixels(area.min.y).into());
        let size = Size {
            width: pixels(area.width()).max(1.0) as u32,
            height: pixels(area.height()).max(1.0) as u32,
        };
        let occasion = Occasion {
            world: (workspace.front().id, workspace.front().file.earlier_worlds),
            window: ui.ctx().content_rect(),
            pixels_per_point,
            is_presenting: workspace.shared.is_presenting,
        };
        if self.occasion.replace(occasion) != Some(occasion) {
            self.frames_to_settle = SETTLING_FRAMES;
        }
        let moved = Pixel::new(corner.x - self.corner.x, corner.y - self.corner.y);
        self.corner = corner;

        let view = workspace.view_mut();
        view.density = pixels_per_point.into();
        if self.frames_to_settle > 0 {
            self.frames_to_settle -= 1;
            view.resize(size);
            ui.ctx().request_repaint();
        } else {
            view.reshape(size, moved);
        }
    }
}
