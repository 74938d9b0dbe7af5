//! How `run` frames, colours and times its pictures: by the options, and otherwise by the script.

use std::io::Write;
use std::num::NonZeroU64;

use super::args::{Args, View};
use super::drive::{Schedule, animation_view, picture_view};
use super::plan::Plan;
use crate::cli::console;
use crate::engine::Universe;
use crate::error::Result;
use crate::executor::Blocking;
use crate::files::open::Opened;
use crate::life::Rect;
use crate::render::animation::{Animation, DEFAULT_RATE, FRAME_RATES};
use crate::render::export::Exporter;
use crate::render::{Camera, Framing, Lattice, Size};
use crate::script::{Director, Script};
use crate::wording::printable;

pub struct Pictures {
    exporter: Exporter,
    director: Director,
    view: Option<View>,
    /// Generations from one report to the next.
    step: u64,
    /// The generation at which the script starts again, if the run ends there. An animation's first
    /// frame stands for it.
    seam: Option<u64>,
    /// An animation's frames a second.
    pub rate: f64,
}

impl Pictures {
    pub fn new(args: &Args, plan: &Plan, opened: &Opened, schedule: Schedule) -> Result<Self> {
        let universe = opened.timeline.universe();
        let show = &opened.show;
        // Those that would change the cells were named when the pattern was opened.
        let mut ignored = show.script.ignored.clone();
        ignored.retain(|name| !Script::changes_cells(name));
        if !ignored.is_empty() {
            let names = printable(&ignored.join(", "));
            console::warn(format_args!("these viewer commands are ignored: {names}"));
        }
        let mut director =
            Director::new(show.clone(), args.world.palette.clone().unwrap_or_default());
        director.sets_colours = args.world.palette.is_none();
        director.steers = args.view.is_none() && show.has_camera();
        director.scale = args.scale;
        director.keeps_time = args.every.is_none() && (show.is_animated() || args.fps.is_none());

        let mut framing = match args.view {
            _ if director.steers => {
                let lattice = Lattice::of(&universe.spec().rule);
                Framing::of(Camera { lattice, ..Camera::new(show.picture_size()) })
            }
            _ if plan.is_moving() => {
                Framing::new(animation_view(opened, schedule, args.view)?, args.scale)?
            }
            Some(View::Cells(rect)) => Framing::new(rect, args.scale)?,
            // The body is not known until the end.
            Some(View::Body) => Framing::new(Rect::centred(1, 1), args.scale)?,
            None => Framing::new(Framing::default_view(universe, None), args.scale)?,
        };
        framing.grid_lines = show.has_grid() == Some(true);
        // A script that only sets a speed gets one frame for each of its steps.
        let steady =
            show.speed(show.time(0)).filter(|_| director.keeps_time && !show.is_animated());
        let of_script = steady.map(|[steps, _]| steps.min(*FRAME_RATES.end()));
        let last = universe.generation().saturating_add(schedule.generations);
        let is_seam =
            args.generations.is_none() && show.loops_at(last) && show.pause_at(last) == 0.0;
        Ok(Self {
            exporter: Exporter::new(framing, director.palette.clone()),
            director,
            view: args.view,
            step: schedule.every.map_or(1, NonZeroU64::get),
            seam: is_seam.then_some(last),
            rate: args.fps.or(of_script).unwrap_or(DEFAULT_RATE),
        })
    }

    pub fn size(&self) -> Size {
        self.exporter.framing.size()
    }

    /// Adds the frames of this generation to each animation.
    pub fn animate(
        &mut self,
        universe: &Universe,
        animations: &mut [Animation<impl Write>],
    ) -> Result<()> {
        if animations.is_empty() || self.seam == Some(universe.generation()) {
            return Ok(());
        }
        for time in self.director.frames(universe.generation(), self.step, self.rate) {
            self.director.prepare(&mut self.exporter, universe, time).block()?;
            let pixels = self.exporter.pixels(universe).block()?;
            animations.iter_mut().try_for_each(|animation| animation.add(&pixels))?;
        }
        Ok(())
    }

    /// Writes this generation as one of a run's numbered frames.
    pub fn frame(&mut self, universe: &Universe, out: impl Write, name: &str) -> Result<()> {
        let time = self.director.show.time(universe.generation());
        self.director.prepare(&mut self.exporter, universe, time).block()?;
        self.exporter.png(universe, out, name).block()
    }

    /// Writes the last generation, framed by itself.
    pub fn last(&mut self, universe: &Universe, out: impl Write, name: &str) -> Result<()> {
        if !self.director.steers {
            let view = picture_view(universe, self.view)?;
            let view = view.unwrap_or_else(|| Framing::default_view(universe, None));
            let mut framing =
                Framing::new(view, self.director.scale).map_err(|error| error.at(name))?;
            framing.grid_lines = self.exporter.framing.grid_lines;
            self.exporter.framing = framing;
        }
        self.frame(universe, out, name)
    }
}
