//! Turning what the user named, and the world options, into a world with a history.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::{Change, Runtime};
use crate::error::{Error, Result};
use crate::executor::in_background;
use crate::formats::{self, Contents, Format, Loaded, ReadOptions};
use crate::history::{Saved, Start, Timeline};
use crate::library::{Entry, Library};
use crate::life::Viewpoint;
use crate::life::{Edges, Grid, Notes, Pattern, Rect, RuleChoice, RuleSpec, Soup};

/// What lies beyond a given size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EdgeKind {
    #[default]
    Dead,
    Wrap,
    /// The unbounded plane.
    Open,
}

impl EdgeKind {
    pub fn grid(self, [width, height]: [u64; 2]) -> Result<Grid> {
        match self {
            Self::Dead => Grid::new(width, height, Edges::Dead),
            Self::Wrap => Grid::new(width, height, Edges::WRAP),
            Self::Open => Ok(Grid::default()),
        }
    }

    /// The word for it on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dead => "dead",
            Self::Wrap => "wrap",
            Self::Open => "open",
        }
    }

    /// The kind that `grid` has, unless it is twisted.
    fn of(grid: Grid) -> Option<Self> {
        match grid.edges() {
            _ if grid.is_plane() => Some(Self::Open),
            Edges::Dead => Some(Self::Dead),
            Edges::Torus { .. } => Some(Self::Wrap),
            Edges::Klein { .. } | Edges::CrossSurface | Edges::Sphere => None,
        }
    }
}

/// Options that shape a world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    pub rule: Option<RuleChoice>,
    pub size: Option<[u64; 2]>,
    pub edges: Option<EdgeKind>,
    pub soup: Option<Soup>,
}

/// The side of a random fill on the unbounded plane, where no size is given.
const SOUP_SIDE: u64 = 1024;

/// Reads `64x48`, or `64` for a square.
pub fn parse_size(text: &str) -> Result<[u64; 2]> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let size = side(width).zip(side(height)).map(<[u64; 2]>::from);
    let size =
        size.ok_or_else(|| Error::invalid("a size is WIDTHxHEIGHT or one number, and at least 1"))?;
    EdgeKind::Dead.grid(size).map(|_| size)
}

/// A world, and what is known of where it came from.
pub struct Opened {
    pub timeline: Timeline,
    pub notes: Notes,
    pub view: Option<Viewpoint>,
    pub graph: Vec<(u64, u128)>,
    /// The file that it was read from.
    pub path: Option<PathBuf>,
    /// What the pattern's file held. A save has none.
    pub contents: Option<Contents>,
    pub is_matrix: bool,
    /// Whether the world is just what the file says, and writing it to `path` would lose nothing.
    pub is_rewritable: bool,
    pub warnings: Vec<String>,
}

impl Opened {
    pub fn is_save(&self) -> bool {
        self.contents.is_none()
    }

    /// Whether running on would replay edits, as in a save made after going back.
    pub fn has_later_edits(&self) -> bool {
        self.timeline.edits().next().is_some_and(|latest| latest > self.timeline.goal())
    }

    /// What to say if there are such edits, and `culprit` goes on without them.
    pub fn later_edits_warning(&self, culprit: &str) -> Option<String> {
        let now = self.timeline.goal();
        self.has_later_edits()
            .then(|| format!("{culprit} leaves out the save's edits after generation {now}"))
    }

    /// Gives a save another rule from its present moment on. It is refused if any cell would be
    /// lost.
    pub async fn change_rule(&mut self, rule: RuleChoice) -> Result<()> {
        self.timeline.finish().await?;
        let world = self.timeline.universe();
        let old = self.timeline.universe().spec();
        let spec = old.overridden(rule).checked()?;
        if let lost @ 1.. = world.dropped_cells(&spec).await? {
            // Only History or Super marks may be lost, and only if every cell fits the new grid.
            if old.rule.unmarked().is_none()
                || world.dropped_cells(&RuleSpec { grid: spec.grid, ..old.clone() }).await? > 0
            {
                return Err(Error::invalid(format!(
                    "{lost} cells have no place or state under {spec}"
                )));
            }
            self.warnings
                .push("--rule keeps the live cells and drops the History or Super marks".into());
        }
        self.warnings.extend(self.later_edits_warning("--rule"));
        self.timeline.edit(Change::Rule(spec)).await
    }
}

/// A file that a browser has handed over.
#[derive(Clone, Debug, PartialEq)]
pub struct Upload {
    pub name: String,
    pub bytes: Arc<[u8]>,
}

/// Something to open, read as far as it can be without an engine.
pub enum Source {
    Pattern(Box<Loaded>, Option<PathBuf>),
    Save { input: Box<dyn Read + Send>, name: String, path: Option<PathBuf> },
}

impl From<Pattern> for Source {
    fn from(pattern: Pattern) -> Self {
        Self::Pattern(
            Box::new(Loaded {
                pattern,
                is_matrix: false,
                contents: Contents::default(),
                warnings: Vec::new(),
            }),
            None,
        )
    }
}

impl Source {
    /// A file, `-` for standard input, a library name or an apgcode. A file of that name wins.
    pub fn named(name: &Path, library: &Library, options: &ReadOptions) -> Result<Source> {
        let text = name.to_string_lossy();
        if text == "-" {
            return Self::read(Box::new(std::io::stdin()), "standard input".into(), None, options);
        }
        // A folder does not hide the library pattern that has its name.
        if name.exists() && !(name.is_dir() && library.find(&text).is_some())
            || formats::split_zip_path(name).is_some()
        {
            return Self::file(name, options);
        }
        if let Some(entry) = library.find(&text) {
            return Self::entry(entry, options);
        }
        if formats::apgcode(&text).is_some() {
            return Ok(Self::Pattern(
                Box::new(formats::read(text.as_bytes(), &text, options)?),
                None,
            ));
        }
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        let advice =
            library.suggest(&stem).map_or("`emberlife patterns` lists the library".into(), |id| {
                format!("did you mean {id}?")
            });
        Err(Error::invalid(format!("{text}: there is no such file or library pattern; {advice}")))
    }

    /// The file that it comes from.
    pub fn path(&self) -> Option<&Path> {
        let (Self::Pattern(_, path) | Self::Save { path, .. }) = self;
        path.as_deref()
    }

    pub fn entry(entry: &Entry, options: &ReadOptions) -> Result<Source> {
        Ok(Self::Pattern(Box::new(entry.pattern(options)?), None))
    }

    pub fn file(path: &Path, options: &ReadOptions) -> Result<Source> {
        let name = path.display().to_string();
        match File::open(path) {
            Ok(file) if !path.is_dir() => {
                let length = file.metadata().map_or(0, |file| file.len());
                let rules = options.rules_beside(path);
                Self::read(
                    Box::new(options.progress.cloned().unwrap_or_default().over(file, length)),
                    name,
                    Some(path.into()),
                    &ReadOptions { rules: Some(&rules), ..options.clone() },
                )
            }
            // The pattern reader looks inside a zip, or words the failure.
            _ => Ok(Self::Pattern(Box::new(formats::read_file(path, options)?), None)),
        }
    }

    pub fn upload(Upload { name, bytes }: Upload, options: &ReadOptions) -> Result<Source> {
        Self::read(Box::new(std::io::Cursor::new(bytes)), name.clone(), Some(name.into()), options)
    }

    fn read(
        mut input: Box<dyn Read + Send>,
        name: String,
        path: Option<PathBuf>,
        options: &ReadOptions,
    ) -> Result<Source> {
        let mut start = Vec::new();
        let peeked = input.by_ref().take(Saved::SIGNATURE_LEN as u64).read_to_end(&mut start);
        peeked.map_err(|error| Error::invalid(format!("{name}: cannot be read: {error}")))?;
        let is_save = Saved::is_save(&start);
        let input = std::io::Cursor::new(start).chain(input);
        if is_save {
            return Ok(Self::Save { input: Box::new(input), name, path });
        }
        Ok(Self::Pattern(Box::new(formats::read(input, &name, options)?), path))
    }

    /// `history_budget` is the bytes that checkpoints may take.
    pub async fn open(
        self,
        recipe: &Recipe,
        runtime: &Runtime,
        history_budget: u64,
    ) -> Result<Opened> {
        match self {
            Self::Pattern(loaded, path) => {
                let Loaded { pattern, is_matrix, contents, mut warnings } = *loaded;
                let format = path.as_deref().and_then(Format::of_path);
                let loses_nothing =
                    format.is_some_and(|(format, _)| contents.lost_as(format).is_none());
                let is_rewritable =
                    loses_nothing && warnings.is_empty() && *recipe == Recipe::default();
                let notes = pattern.notes.clone();
                let named = |error: Error| {
                    if let Some(path) = &path { error.at(path.display()) } else { error }
                };
                let recipe = recipe.clone();
                let (start, warnings) = in_background(move || {
                    (recipe.start(pattern, is_matrix, &mut warnings), warnings)
                })
                .await;
                let start = start.map_err(named)?;
                let timeline =
                    Timeline::new(runtime, start, history_budget).await.map_err(named)?;
                Ok(Opened {
                    timeline,
                    notes,
                    view: None,
                    graph: Vec::new(),
                    path,
                    contents: Some(contents),
                    is_matrix,
                    is_rewritable,
                    warnings,
                })
            }
            Self::Save { input, name, path } => {
                if (Recipe { rule: None, ..recipe.clone() }) != Recipe::default() {
                    return Err(Error::invalid(
                        "a save has its own world, so --size, --edges and --random do not apply",
                    )
                    .at(name));
                }
                let Saved { timeline, notes, view, graph } =
                    Saved::read(input, runtime, history_budget)
                        .await
                        .map_err(|error| error.at(&name))?;
                let mut opened = Opened {
                    timeline,
                    notes,
                    view,
                    graph,
                    path,
                    contents: None,
                    is_matrix: false,
                    is_rewritable: false,
                    warnings: Vec::new(),
                };
                if let Some(rule) = &recipe.rule {
                    opened.change_rule(rule.clone()).await.map_err(|error| error.at(name))?;
                }
                Ok(opened)
            }
        }
    }
}

/// Width and height, with 0 for a side that has no end.
fn sides(grid: Grid) -> [u64; 2] {
    [grid.width(), grid.height()].map(|side| side.unwrap_or(0))
}

/// A grid of another size whose edges join as those of `own` do.
fn resized(own: Grid, [width, height]: [u64; 2]) -> Result<Grid> {
    let kept =
        Grid::new(width, height, own.edges()).ok().filter(|grid| grid.edges() == own.edges());
    kept.ok_or_else(|| {
        Error::invalid(format!(
            "the {} ({own}) cannot keep its edges at --size {width}x{height}; add --edges, or \
             give --rule a grid suffix",
            own.describe()
        ))
    })
}

impl Recipe {
    /// The grid that the options make of `own`, which is the rule's if that has a suffix, else the
    /// file's.
    fn grid(&self, own: Grid) -> Result<Grid> {
        if self.rule.as_ref().is_some_and(|rule| rule.grid.is_some()) {
            return self.agree_with_suffix(own).map(|()| own);
        }
        match (self.size, self.edges) {
            (Some(size), Some(edges)) => edges.grid(size),
            (Some(size), None) => resized(own, size),
            (None, Some(EdgeKind::Dead | EdgeKind::Wrap)) if own.is_plane() => {
                Err(Error::invalid("--edges dead and --edges wrap need a --size"))
            }
            (None, Some(edges)) => edges.grid(sides(own)),
            (None, None) => Ok(own),
        }
    }

    fn agree_with_suffix(&self, grid: Grid) -> Result<()> {
        let option = match (self.size, self.edges) {
            (_, Some(edges)) if Some(edges) != EdgeKind::of(grid) => {
                format!("--edges {}", edges.name())
            }
            // With open edges a size is only that of the random fill.
            (Some(size @ [width, height]), edges)
                if size != sides(grid) && edges != Some(EdgeKind::Open) =>
            {
                format!("--size {width}x{height}")
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(format!(
            "{option} contradicts the {} that the rule's suffix gives; leave one of them out",
            grid.describe()
        )))
    }

    pub fn start(
        &self,
        pattern: Pattern,
        is_matrix: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Start> {
        let Pattern { mut cells, mut spec, generation, .. } = pattern;
        spec = self.rule.clone().map_or(spec.clone(), |rule| spec.overridden(rule));
        let size = self.size.unwrap_or(sides(spec.grid));
        spec = RuleSpec { grid: self.grid(spec.grid)?, ..spec }.checked()?;

        if let Some(bounds) = cells.bounds() {
            let room = spec.grid.rect();
            let centre = bounds.centre();
            if !room.has_room_for(bounds) {
                let width = bounds.width();
                let height = bounds.height();
                let grid = spec.grid.describe();
                return Err(Error::invalid(format!(
                    "the pattern is {width} x {height} cells and does not fit in the {grid}"
                )));
            }
            // A matrix is centred as a whole, empty border and all.
            if !room.encloses(bounds) || (self.size.is_some() && !is_matrix) {
                cells = cells.moved(-centre.x, -centre.y);
                if self.size.is_none() {
                    warnings.push(format!(
                        "the pattern was centred to fit the {}",
                        spec.grid.describe()
                    ));
                }
            }
        }

        let [width, height] = size.map(|side| if side == 0 { SOUP_SIDE } else { side } as i64);
        let fill = self.soup.map(|soup| Change::Soup { rect: Rect::centred(width, height), soup });
        // The pattern clears its own box in a random fill.
        let stamp = Change::Stamp { clear: fill.as_ref().and(cells.bounds()), cells: cells.into() };
        Ok(Start { spec, generation, changes: fill.into_iter().chain([stamp]).collect() })
    }
}
