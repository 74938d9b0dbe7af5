//! Has an export follow a script: its camera, its colours, its labels and its timing.
//!
//! A *show* is a script on one world. A *lens* is a camera with its pixels a point, and *figures*
//! are the labels, arrows and polygons to draw. A moment's `held` is the seconds that have been
//! spent in its generation's pauses.

use emberlife_base::error::Result;
use emberlife_engine::Universe;
use emberlife_life::{Rule, Viewpoint};

use super::show::{Caption, Lens, Show};
use super::waypoints::Time;
use crate::render::export::Exporter;
use crate::render::{Camera, Framing, Palette};

#[derive(Clone)]
pub struct ScriptPlayer {
    pub show: Show,
    /// The colours where the script has none, or may not give any.
    pub palette: Palette,
    pub sets_colours: bool,
    /// Whether the script moves the camera.
    pub steers: bool,
    /// Pixels a cell, in place of the script's zoom.
    pub scale: Option<f64>,
    /// Pixels a point.
    pub density: f64,
    /// Whether an animation goes at the script's speed, and not by one frame for each step.
    pub keeps_time: bool,
    /// How far the next frame's moment is past the world's generation, in generations.
    next_frame_offset: f64,
}

impl ScriptPlayer {
    /// One that takes the script's colours and labels, and leaves the camera alone.
    pub fn new(show: Show, palette: Palette) -> Self {
        Self {
            show,
            palette,
            sets_colours: true,
            steers: false,
            scale: None,
            density: 1.0,
            keeps_time: false,
            next_frame_offset: 0.0,
        }
    }

    /// The colours at `time`.
    pub fn palette_at(&self, time: Time, rule: &Rule) -> Palette {
        if self.sets_colours {
            self.show.palette(time, &self.palette, rule)
        } else {
            self.palette.clone()
        }
    }

    /// Gives the exporter the camera, the palette and the figures that the script has at `time`.
    pub async fn prepare(
        &self,
        exporter: &mut Exporter,
        universe: &Universe,
        time: Time,
    ) -> Result<()> {
        let Self { show, density, .. } = self;
        let rule = &universe.spec().rule;
        let mut lens = Lens { camera: exporter.framing.camera(), density: *density };
        if self.steers {
            let cells = if show.fits() { universe.bounds().await? } else { None };
            let at = show.viewpoint(time, lens, cells);
            let at = Viewpoint { zoom: self.scale.unwrap_or(at.zoom), ..at };
            lens.camera = Camera { at, ..lens.camera };
            let grid_lines = exporter.framing.grid_lines;
            exporter.framing = Framing::of(lens.camera);
            exporter.framing.grid_lines = grid_lines;
        }
        exporter.palette = self.palette_at(time, rule);
        let caption =
            Caption { generation: universe.generation(), population: universe.population(), rule };
        exporter.figures = show.figures(time, lens, exporter.palette.ground(rule), &caption);
        Ok(())
    }

    /// The moments to draw while the world is at `generation`, for an animation of `rate` frames a
    /// second whose world next advances by `step`. First come the frames of the script's pause
    /// there, if any. Then a slow script has several frames before the next step, and a fast one
    /// may have none.
    pub fn frames(&mut self, generation: u64, step: u64, rate: f64) -> Vec<Time> {
        let arrival = self.show.time(generation);
        let pause = self.show.pause_at(generation);
        let pause_frames = (pause * rate).round() as u64;
        let paused = |frame: u64| Time { held: frame as f64 / rate, ..arrival };
        let mut times = Vec::from_iter((0..pause_frames).map(paused));
        // At this moment every pause of the generation is over.
        let departure = Time { held: f64::INFINITY, ..arrival };
        let speed = if self.keeps_time { self.show.speed(departure) } else { None };
        let Some([steps_a_second, generations_a_step]) = speed else {
            times.push(departure);
            return times;
        };
        let generations_a_frame = steps_a_second * generations_a_step / rate;
        // Frames lie `generations_a_frame` apart, and what is left over carries into the next step.
        // At 0.4 a frame and steps of 1, one step has frames at 0, 0.4 and 0.8, and the next at 0.2
        // and 0.6.
        while self.next_frame_offset < step as f64 {
            times.push(Time {
                generation: arrival.generation + self.next_frame_offset,
                ..departure
            });
            self.next_frame_offset += generations_a_frame;
        }
        self.next_frame_offset -= step as f64;
        times
    }
}
