//! An export with everything decided, and the drawing of its frames.

use std::io::Write;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_base::threads::Threads;
use emberlife_engine::Universe;
use emberlife_life::{Rect, Rule};

use super::request::{ExportRequest, ExportView};
use super::timing::Timing;
use super::view::{animation_view, picture_view};
use crate::files::open::Opened;
use crate::history::Timeline;
use crate::render::animation::{Animation, Container};
use crate::render::export::Exporter;
use crate::render::{Camera, Framing, Lattice};
use crate::script::ScriptPlayer;

pub struct ExportPlan {
    exporter: Exporter,
    player: ScriptPlayer,
    view: Option<ExportView>,
    pub timing: Timing,
    /// The rule at the start, whose colours an animation expects.
    rule: Rule,
    threads: Threads,
    /// The latest frame, whose memory serves the next.
    pixels: Vec<u8>,
}

impl ExportPlan {
    fn new(
        framing: Framing,
        player: ScriptPlayer,
        view: Option<ExportView>,
        timing: Timing,
        universe: &Universe,
    ) -> Self {
        let rule = universe.spec().rule.clone();
        let palette = player.palette_at(player.show.time(universe.generation()), &rule);
        let exporter = Exporter::new(framing, palette);
        let threads = universe.runtime().threads.clone();
        Self { exporter, player, view, timing, rule, threads, pixels: Vec::new() }
    }

    /// A plan that shows `view`, unless the script has the camera.
    fn showing(
        view: Rect,
        request: &ExportRequest,
        player: ScriptPlayer,
        timing: Timing,
        universe: &Universe,
    ) -> Result<Self> {
        let mut framing = if player.steers {
            let lattice = Lattice::of(&universe.spec().rule);
            Framing::of(Camera { lattice, ..Camera::new(player.show.picture_size()) })
        } else {
            Framing::new(view, request.scale)?
        };
        framing.grid_lines = player.show.has_grid() == Some(true);
        Ok(Self::new(framing, player, request.view, timing, universe))
    }

    /// Plans a single picture. [`Self::picture`] frames it afresh, since the world may run first.
    pub fn of_picture(request: &ExportRequest, opened: &Opened) -> Result<Self> {
        let universe = opened.timeline.universe();
        let player = request.player(&opened.show);
        let timing = Timing::new(request, &player, &opened.timeline)?;
        let view = match request.view {
            Some(ExportView::Cells(rect)) => rect,
            // Finding the body takes work, so any box stands in until the picture is framed.
            Some(ExportView::Body) => Rect::centred(1, 1),
            None => Framing::default_view(universe, None),
        };
        Self::showing(view, request, player, timing, universe)
    }

    /// Plans pictures of many generations. It may run a copy of the world to find their view and
    /// their period.
    pub async fn of_animation(
        request: &ExportRequest,
        opened: &Opened,
        progress: &Progress,
    ) -> Result<Self> {
        let universe = opened.timeline.universe();
        let player = request.player(&opened.show);
        if player.steers {
            // The script has the camera, so there is no view or period to look for.
            return Self::of_picture(request, opened);
        }
        // The view and the period depend on each other. The view is first chosen to hold the frames
        // of the plain timing, and then the timing is fitted to a period of the cells in that view.
        let unlooped = Timing::new(request, &player, &opened.timeline)?;
        let mut view = animation_view(opened, unlooped, request.view, progress).await?;
        let mut timing = unlooped.looped(universe, view, progress).await?;
        if timing.generations > unlooped.generations {
            // The view was chosen from less than a period, so later phases may reach beyond it.
            let one_period = Timing { lead_in: 0, ..timing };
            let wider = animation_view(opened, one_period, request.view, progress).await?;
            if wider != view {
                view = wider;
                timing = unlooped.looped(universe, view, progress).await?;
            }
        }
        Self::showing(view, request, player, timing, universe)
    }

    /// Plans an animation of what a viewer has already framed and coloured on its screen.
    pub async fn of_screen(
        request: &ExportRequest,
        framing: Framing,
        player: ScriptPlayer,
        timeline: &Timeline,
        progress: &Progress,
    ) -> Result<Self> {
        let unlooped = Timing::new(request, &player, timeline)?;
        let timing = unlooped.looped(timeline.universe(), framing.view, progress).await?;
        let view = Some(ExportView::Cells(framing.view));
        Ok(Self::new(framing, player, view, timing, timeline.universe()))
    }

    /// Begins an animation with no frames. `name` stands for the output in errors.
    pub fn begin<W: Write>(
        &self,
        out: W,
        container: Container,
        name: &str,
    ) -> Result<Animation<W>> {
        let Self { exporter, rule, timing, threads, .. } = self;
        Animation::new(out, container, exporter, rule, timing.rate, threads, name)
    }

    /// Adds the frames of this generation to each animation. The generation at which a script
    /// starts again has none, because the animation's first frame stands for it.
    pub async fn add_frames(
        &mut self,
        universe: &Universe,
        animations: &mut [Animation<impl Write>],
        progress: &Progress,
    ) -> Result<()> {
        let Timing { step, rate, script_restart, .. } = self.timing;
        if animations.is_empty() || script_restart == Some(universe.generation()) {
            return Ok(());
        }
        for time in self.player.frames(universe.generation(), step.get(), rate) {
            progress.check()?;
            self.player.prepare(&mut self.exporter, universe, time).await?;
            self.exporter.draw(universe, &mut self.pixels).await?;
            animations.iter_mut().try_for_each(|animation| animation.add(&self.pixels))?;
        }
        Ok(())
    }

    /// Runs the world and writes the whole animation. Returns the number of frames.
    pub async fn animate(
        &mut self,
        timeline: &mut Timeline,
        mut animation: Animation<impl Write>,
        progress: &Progress,
    ) -> Result<u64> {
        let start = timeline.goal();
        for stop in self.timing.stops(start) {
            timeline.seek(stop).await?;
            timeline.finish_with(progress, start..self.timing.end(start)).await?;
            let animations = std::slice::from_mut(&mut animation);
            self.add_frames(timeline.universe(), animations, progress).await?;
        }
        let frames = animation.frames;
        animation.finish()?;
        Ok(frames)
    }

    /// Writes this generation as a PNG, in the view that all the frames share.
    pub async fn frame(&mut self, universe: &Universe, out: impl Write, name: &str) -> Result<()> {
        let time = self.player.show.time(universe.generation());
        self.player.prepare(&mut self.exporter, universe, time).await?;
        self.exporter.png(universe, out, name).await
    }

    /// Writes this generation as a PNG, in a view of its own.
    pub async fn picture(
        &mut self,
        universe: &Universe,
        out: impl Write,
        name: &str,
    ) -> Result<()> {
        if !self.player.steers {
            let view = picture_view(universe, self.view).await?;
            let view = view.unwrap_or_else(|| Framing::default_view(universe, None));
            let mut framing =
                Framing::new(view, self.player.scale).map_err(|error| error.at(name))?;
            framing.grid_lines = self.exporter.framing.grid_lines;
            self.exporter.framing = framing;
        }
        self.frame(universe, out, name).await
    }
}
