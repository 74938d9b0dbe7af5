//! The files that `run` writes. All are opened before the run, and none takes its name until it
//! ends.

use std::io::Write;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_base::progress::Progress;
use emberlife_formats::Format;
use emberlife_life::Viewpoint;
use emberlife_life::{Edges, Grid, Notes, Pattern};

use super::args::Args;
use super::frames::Sequence;
use super::plan::{Kind, Plan};
use super::sink::Sink;
use super::stats::Stats;
use crate::cli::console;
use crate::export::{ExportPlan, picture_view};
use crate::files::open::Opened;
use crate::files::patterns;
use crate::history::Timeline;
use crate::render::animation::{Animation, Container};

pub struct Outputs<'a> {
    args: &'a Args,
    notes: Notes,
    view: Option<Viewpoint>,
    graph: Vec<(u64, u128)>,
    /// Everything but the animations, with its name.
    files: Vec<(String, Kind, Sink)>,
    animations: Vec<Animation<Sink>>,
    /// The names of numbered frames, and how many of each have been written.
    sequences: Vec<(Sequence, Kind)>,
    frames: u64,
    pub stats: Stats,
    pictures: Option<ExportPlan>,
    stdout: Option<Format>,
    from_matrix: bool,
    printed: bool,
}

impl<'a> Outputs<'a> {
    /// Creates each file and folder of the `plan`, and writes the header of the statistics and the
    /// start of each animation. `pictures` is `None` if nothing is drawn.
    pub fn open(
        plan: Plan,
        args: &'a Args,
        opened: &Opened,
        pictures: Option<ExportPlan>,
    ) -> Result<Self> {
        let rule = &opened.timeline.universe().spec().rule;
        // Without `--format`, a pattern that was read as a matrix is printed as one again, if its
        // rule has two states or only adds marks to such a rule, as LifeHistory does.
        let fits_matrix = rule.states() == 2 || rule.unmarked().is_some();
        let usual_format =
            if opened.is_matrix && fits_matrix { Format::Matrix } else { Format::Rle };
        let mut outputs = Self {
            args,
            notes: opened.notes.clone(),
            view: opened.view,
            graph: opened.graph.clone(),
            files: Vec::new(),
            animations: Vec::new(),
            sequences: Vec::new(),
            frames: 0,
            stats: Stats::new(&args.columns),
            pictures,
            stdout: if plan.stdout { Some(args.format.unwrap_or(usual_format)) } else { None },
            from_matrix: opened.is_matrix,
            printed: false,
        };
        for (sequence, _) in &plan.sequences {
            let folder = sequence.folder();
            std::fs::create_dir_all(folder)
                .map_err(|error| Error::write(folder.display(), error))?;
        }
        outputs.sequences = plan.sequences;
        for (path, kind) in plan.files {
            let name = path.display().to_string();
            let mut sink = Sink::create(&path)?;
            if kind == Kind::Stats {
                writeln!(sink, "{}", outputs.stats.header())
                    .map_err(|error| Error::write(&name, error))?;
            }
            match (&outputs.pictures, Container::of_path(&path)) {
                (Some(pictures), Some(container)) if kind == Kind::Animation => {
                    outputs.animations.push(pictures.begin(sink, container, &name)?);
                }
                _ => outputs.files.push((name, kind, sink)),
            }
        }
        Ok(outputs)
    }

    /// The pattern to write in `format`. For a matrix with `--view`, it is only the cells in that
    /// view, on a grid of the same size.
    fn pattern(&self, timeline: &Timeline, format: Format) -> Result<Pattern> {
        let mut pattern = timeline.pattern(&self.notes).block()?;
        if let Some(asked) = self.args.view
            && format.is_matrix()
            && let Some(view) = picture_view(timeline.universe(), Some(asked)).block()?
        {
            pattern.spec.grid = Grid::new(view.width() as u64, view.height() as u64, Edges::Dead)?;
            let corner = pattern.spec.grid.rect().min;
            pattern.cells =
                pattern.cells.cropped(view).moved(corner.x - view.min.x, corner.y - view.min.y);
        }
        Ok(pattern)
    }

    pub fn uses_stdout(&self) -> bool {
        self.stdout.is_some()
    }

    /// Writes the pattern on standard output, if `-o -` asked for that. In the formats that are
    /// plain rows of cells, an empty line separates each generation from the one printed before it.
    pub fn print(&mut self, timeline: &Timeline) -> Result<()> {
        let Some(format) = self.stdout else { return Ok(()) };
        let first = !self.printed;
        self.printed = true;
        if !first && matches!(format, Format::Matrix | Format::Cells) {
            console::say("")?;
        }
        let mut out = console::stdout();
        let warnings =
            patterns::write(&self.pattern(timeline, format)?, format, &mut out, console::STDOUT)?;
        // The warnings say what the format loses. They are given once, and not at all to someone
        // who gave a matrix and gets one back.
        if first && !(self.from_matrix && format == Format::Matrix) {
            console::warn_all(warnings);
        }
        Ok(())
    }

    /// Adds a row to the statistics, a frame to each animation, and a file to each numbered
    /// sequence.
    pub fn frame(&mut self, timeline: &Timeline) -> Result<()> {
        let universe = timeline.universe();
        for (name, _, sink) in self.files.iter_mut().filter(|(_, kind, _)| *kind == Kind::Stats) {
            writeln!(sink, "{}", self.stats.row(universe)?)
                .map_err(|error| Error::write(name, error))?;
        }
        if let Some(pictures) = &mut self.pictures {
            pictures.add_frames(universe, &mut self.animations, &Progress::idle()).block()?;
        }
        for (sequence, kind) in &self.sequences {
            let path = sequence.frame(self.frames);
            let name = path.display().to_string();
            let mut sink = Sink::create(&path)?;
            if let Kind::Pattern { format, packing } = *kind {
                let pattern = self.pattern(timeline, format)?;
                let warnings = patterns::write_packed(&pattern, format, packing, &mut sink, &name)?;
                // Each later frame would only say the same again.
                if self.frames == 0 {
                    console::warn_all(warnings);
                }
            } else if let Some(pictures) = &mut self.pictures {
                pictures.frame(universe, &mut sink, &name).block()?;
            }
            sink.commit()?;
        }
        self.frames += 1;
        Ok(())
    }

    /// Writes the last generation. One output that fails does not cost the others.
    pub fn finish(&mut self, timeline: &Timeline) -> Result<()> {
        let animations = std::mem::take(&mut self.animations)
            .into_iter()
            .map(|animation| animation.finish()?.commit());
        let mut results: Vec<_> = animations.collect();
        for (name, kind, mut sink) in std::mem::take(&mut self.files) {
            results.push(self.write(timeline, kind, &mut sink, &name).and_then(|()| sink.commit()));
        }
        results.into_iter().collect()
    }

    /// Writes the present generation to `sink`, as the `kind` of file that it is. `name` is what
    /// messages call the file.
    fn write(
        &mut self,
        timeline: &Timeline,
        kind: Kind,
        sink: &mut Sink,
        name: &str,
    ) -> Result<()> {
        let universe = timeline.universe();
        match kind {
            Kind::Pattern { format, packing } => {
                console::warn_all(patterns::write_packed(
                    &self.pattern(timeline, format)?,
                    format,
                    packing,
                    sink,
                    name,
                )?);
                Ok(())
            }
            Kind::Save => {
                let mut record = timeline.record(&self.notes, self.view, false);
                record.graph.clone_from(&self.graph);
                record.write(sink, Some(universe), name).block()
            }
            Kind::Picture => {
                let pictures = self.pictures.as_mut().expect("a picture was planned");
                pictures.picture(universe, sink, name).block()
            }
            // These have been written frame by frame.
            Kind::Animation | Kind::Stats => Ok(()),
        }
    }
}
