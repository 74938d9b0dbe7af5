//! What a pattern's own `[[ ]]` commands ask of the viewer.

use super::view::View;
use crate::control::speed::Speed;
use crate::formats::script::Script;
use crate::life::Viewpoint;
use crate::life::{Point, Rect};
use crate::render::Camera;

#[derive(Default)]
pub struct ScriptState {
    pub script: Script,
    /// The top-left corner of the starting pattern, which labels are placed from.
    pub corner: Point,
    /// The generation that the camera has been moved on to.
    tracked: u64,
}

impl ScriptState {
    pub fn new(script: Script, cells: Option<Rect>, generation: u64) -> Self {
        Self {
            script,
            corner: cells.map_or(Point::default(), |cells| cells.min),
            tracked: generation,
        }
    }

    pub fn speed(&self) -> Option<Speed> {
        let Script { gps, step, .. } = self.script;
        // A script that gives only one of the two gets 60 steps a second, or steps of 1.
        gps.or(step).map(|_| Speed::scripted(gps.unwrap_or(60), step.unwrap_or(1)))
    }

    /// Whether a world that opens at `generation` should run. One that was saved at its stop stays
    /// there.
    pub fn starts_itself_at(&self, generation: u64) -> bool {
        self.script.autostart && self.script.stop != Some(generation)
    }

    /// Adjusts a view that has been fitted to the pattern.
    pub fn aim(&self, view: &mut View) {
        let Script { zoom, x, y, .. } = self.script;
        if zoom.or(x).or(y).is_some() {
            let mut camera = view.camera;
            camera.shift([x, y].map(Option::unwrap_or_default));
            view.look(Viewpoint {
                zoom: zoom.unwrap_or(camera.at.zoom).clamp(Camera::MIN_ZOOM, Camera::MAX_ZOOM),
                ..camera.at
            });
        }
    }

    pub fn track(&mut self, view: &mut View, generation: u64) {
        let passed = (i128::from(generation)
            - i128::from(std::mem::replace(&mut self.tracked, generation)))
            as f64;
        if let Some(velocity) = self.script.track.filter(|_| passed != 0.0 && !view.follow) {
            view.shift(velocity.map(|speed| speed * passed));
        }
    }

    /// The next generation after `from` at which a running world stops or loops.
    pub fn next_halt(&self, from: u64) -> Option<u64> {
        [self.script.stop, self.script.loop_at]
            .into_iter()
            .flatten()
            .filter(|&halt| halt > from)
            .min()
    }
}
