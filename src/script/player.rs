//! Has an export follow a script: its camera, its colours, its labels and its timing.

use emberlife_base::error::Result;
use emberlife_engine::Universe;
use emberlife_life::Viewpoint;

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
    pub steers: bool,
    /// Pixels a cell, in place of the script's zoom.
    pub scale: Option<f64>,
    /// Pixels a point.
    pub density: f64,
    /// Whether an animation goes at the script's speed, and not by one frame for each step.
    pub keeps_time: bool,
    /// The generations by which the next frame is due after the world's.
    lead: f64,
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
            lead: 0.0,
        }
    }

    /// Readies the exporter for one moment.
    pub async fn prepare(
        &self,
        exporter: &mut Exporter,
        universe: &Universe,
        time: Time,
    ) -> Result<()> {
        let Self { show, palette, density, .. } = self;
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
        exporter.palette =
            if self.sets_colours { show.palette(time, palette, rule) } else { palette.clone() };
        let caption =
            Caption { generation: universe.generation(), population: universe.population(), rule };
        exporter.figures = show.figures(time, lens, exporter.palette.ground(rule), &caption);
        Ok(())
    }

    /// The moments of an animation's frames, at `rate` a second, from a generation's arrival until
    /// the one that is `step` later.
    pub fn frames(&mut self, generation: u64, step: u64, rate: f64) -> Vec<Time> {
        let arrival = self.show.time(generation);
        let pause = self.show.pause_at(generation);
        let paused = 0..(pause * rate).round() as u64;
        let mut times =
            Vec::from_iter(paused.map(|frame| Time { held: frame as f64 / rate, ..arrival }));
        let departure = Time { held: f64::INFINITY, ..arrival };
        let speed = if self.keeps_time { self.show.speed(departure) } else { None };
        let Some([steps, generations]) = speed else {
            times.push(departure);
            return times;
        };
        while self.lead < step as f64 {
            times.push(Time { generation: arrival.generation + self.lead, ..departure });
            self.lead += steps * generations / rate;
        }
        self.lead -= step as f64;
        times
    }
}
