//! The files that `run` writes. All are opened before the run, and none takes its name until it ends.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Args;
use crate::cli::console;
use crate::device::Blocking;
use crate::device::Gpu;
use crate::engine::Universe;
use crate::files::open::Opened;
use crate::formats::{self, AtomicFile, Format, Packing};
use crate::history::Timeline;
use crate::life::{Notes, Pattern, Rect};
use crate::messages::error::{Error, Result};
use crate::render::export::{Exporter, Film};
use crate::render::{Framing, Offscreen, Viewpoint};
use crate::system::interrupt::Interruptible;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Pattern { format: Format, packing: Packing },
    Save,
    Picture,
    Film,
    Stats,
}

/// What the options ask to have written.
pub struct Plan {
    files: Vec<(PathBuf, Kind)>,
    stdout: bool,
}

fn kind_of(path: &Path, format: Option<Format>) -> Result<Kind> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (extension.as_str(), format, Format::of_path(path)) {
        ("ember", ..) => Ok(Kind::Save),
        ("png", ..) => Ok(Kind::Picture),
        ("gif", ..) => Ok(Kind::Film),
        (_, Some(format), _) => Ok(Kind::Pattern { format, packing: Packing::of_path(path) }),
        (_, None, Some((format, packing))) => Ok(Kind::Pattern { format, packing }),
        _ => Err(Error::invalid(format!(
            "{}: the name must end in .rle, .cells, .lif, .mc, .txt, .csv, .ember, .png or .gif, or --format must say what to write",
            path.display()
        ))),
    }
}

pub fn plan(args: &Args) -> Result<Plan> {
    let (stdout, files): (Vec<_>, Vec<_>) = args.outputs.iter().partition(|path| path.as_os_str() == "-");
    let mut files: Vec<_> = files
        .into_iter()
        .map(|path| Ok((path.clone(), kind_of(path, args.format)?)))
        .collect::<Result<_>>()?;
    files.extend(args.stats.clone().map(|path| (path, Kind::Stats)));
    for (index, (path, _)) in files.iter().enumerate() {
        if path.as_os_str() == "-" || files[..index].iter().any(|(other, _)| other == path) {
            return Err(Error::invalid(format!("{}: each output needs a file of its own", path.display())));
        }
    }
    let plan = Plan { files, stdout: !stdout.is_empty() };
    if (args.view.is_some() || args.scale.is_some()) && !plan.has(Kind::Picture) && !plan.has_film() {
        console::warn("--view and --scale apply only to .png and .gif output");
    }
    Ok(plan)
}

impl Plan {
    fn has(&self, kind: Kind) -> bool {
        self.files.iter().any(|file| file.1 == kind)
    }

    pub fn has_film(&self) -> bool {
        self.has(Kind::Film)
    }

    pub fn has_save(&self) -> bool {
        self.has(Kind::Save)
    }

    pub fn needs_ages(&self) -> bool {
        self.has(Kind::Picture) || self.has_film() || self.has_save()
    }
}

type Sink = Interruptible<AtomicFile>;

pub struct Outputs<'a> {
    args: &'a Args,
    notes: Notes,
    view: Option<Viewpoint>,
    /// Everything but the films, with its name.
    files: Vec<(String, Kind, Sink)>,
    films: Vec<Film<Sink>>,
    exporter: Option<Exporter>,
    stdout: Option<Format>,
    from_matrix: bool,
    printed: bool,
}

impl<'a> Outputs<'a> {
    /// `film_bounds` holds the cells of every frame.
    pub fn open(plan: Plan, args: &'a Args, opened: &Opened, film_bounds: Option<Rect>) -> Result<Self> {
        let universe = opened.timeline.universe();
        let mut outputs = Self {
            args,
            notes: opened.notes.clone(),
            view: opened.view,
            files: Vec::new(),
            films: Vec::new(),
            exporter: None,
            stdout: plan.stdout.then_some(args.format.unwrap_or(if opened.is_matrix {
                Format::Matrix
            } else {
                Format::Rle
            })),
            from_matrix: opened.is_matrix,
            printed: false,
        };
        if plan.has(Kind::Picture) || plan.has_film() {
            let gpu = universe
                .config()
                .gpu
                .clone()
                .map_or_else(|| Gpu::headless(args.world.adapter.as_deref()), Ok)?;
            let palette = args.world.palette.clone().unwrap_or_default();
            outputs.exporter = Some(Exporter {
                offscreen: Offscreen::new(&gpu),
                framing: outputs.framing(universe, film_bounds)?,
                palette,
            });
        }
        for (path, kind) in plan.files {
            let (name, mut sink) = (path.display().to_string(), Interruptible(AtomicFile::create(&path)?));
            if kind == Kind::Stats {
                writeln!(sink, "generation,population").map_err(|error| Error::write(&name, error))?;
            }
            match &outputs.exporter {
                Some(exporter) if kind == Kind::Film => {
                    outputs.films.push(Film::new(sink, exporter.framing.size, &name)?)
                }
                _ => outputs.files.push((name, kind, sink)),
            }
        }
        Ok(outputs)
    }

    fn framing(&self, universe: &Universe, cells: Option<Rect>) -> Result<Framing> {
        Framing::new(
            self.args.view.unwrap_or_else(|| Framing::default_view(universe, cells)),
            self.args.scale,
        )
    }

    fn pattern(&self, universe: &Universe) -> Result<Pattern> {
        Ok(Pattern { notes: self.notes.clone(), ..universe.pattern()? })
    }

    pub fn uses_stdout(&self) -> bool {
        self.stdout.is_some()
    }

    /// Writes the pattern on standard output. An empty line parts the rows of one from the next.
    pub fn print(&mut self, universe: &Universe) -> Result<()> {
        let Some(format) = self.stdout else { return Ok(()) };
        let first = !std::mem::replace(&mut self.printed, true);
        if !first && matches!(format, Format::Matrix | Format::Cells) {
            console::say("")?;
        }
        let mut out = Interruptible(std::io::stdout().lock());
        let warnings = formats::write(&self.pattern(universe)?, format, &mut out, console::STDOUT)?;
        // Someone who gave a matrix and gets one back expects nothing else of it.
        warnings
            .iter()
            .filter(|_| first && !(self.from_matrix && format == Format::Matrix))
            .for_each(console::warn);
        Ok(())
    }

    /// Adds a row to the statistics and a frame to the films.
    pub fn frame(&mut self, universe: &Universe) -> Result<()> {
        for (name, _, sink) in self.files.iter_mut().filter(|file| file.1 == Kind::Stats) {
            writeln!(sink, "{},{}", universe.generation(), universe.population())
                .map_err(|error| Error::write(name, error))?;
        }
        self.exporter.iter_mut().try_for_each(|exporter| {
            self.films.iter_mut().try_for_each(|film| film.add(exporter, universe).block())
        })
    }

    /// Writes the last generation. One output that fails does not cost the others.
    pub fn finish(&mut self, timeline: &Timeline) -> Result<()> {
        let films = std::mem::take(&mut self.films).into_iter().map(|film| film.finish()?.0.commit());
        let mut results: Vec<_> = films.collect();
        for (name, kind, mut sink) in std::mem::take(&mut self.files) {
            results.push(self.write(timeline, kind, &mut sink, &name).and_then(|()| sink.0.commit()));
        }
        results.into_iter().collect()
    }

    fn write(&mut self, timeline: &Timeline, kind: Kind, sink: &mut Sink, name: &str) -> Result<()> {
        let universe = timeline.universe();
        match kind {
            Kind::Pattern { format, packing } => {
                formats::write_packed(&self.pattern(universe)?, format, packing, sink, name)?
                    .iter()
                    .for_each(console::warn);
                Ok(())
            }
            Kind::Save => {
                timeline.record(&self.notes, self.view, false).write(sink, Some(universe), name).block()
            }
            Kind::Picture => {
                let framing =
                    self.framing(universe, universe.bounds().block()?).map_err(|error| error.at(name))?;
                self.exporter.iter_mut().try_for_each(|exporter| {
                    exporter.framing = framing;
                    exporter.png(universe, &mut *sink, name).block()
                })
            }
            Kind::Film | Kind::Stats => Ok(()),
        }
    }
}
