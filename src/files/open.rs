//! Turning what the user named, and the world options, into a world with a history.
//!
//! A *recipe* holds the world options, such as `--rule` and `--size`. A pattern's *notes* are its
//! name, author and comments. A *show* is the LifeViewer script in those comments, and the script's
//! *frame* is the box that its positions count from. A *matrix* is a file that lists every cell of
//! a rectangle, dead ones too.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::in_background;
use emberlife_engine::{Change, Runtime};
use emberlife_formats::library::{Entry, Library};
use emberlife_formats::{Contents, Format, Loaded, ReadOptions};
use emberlife_life::{Notes, Pattern, Point, RuleChoice, RuleSpec, Viewpoint};

use super::recipe::Recipe;
use crate::files::patterns;
use crate::history::{Saved, Timeline};
use crate::script::{Fault, Pastes, Script, Show, placement};

/// A world, and what is known of where it came from.
pub struct Opened {
    pub timeline: Timeline,
    pub notes: Notes,
    /// It has no script if that is being ignored.
    pub show: Show,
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

    /// What to say if running on would replay edits, and `culprit` goes on without them.
    pub fn later_edits_warning(&self, culprit: &str) -> Option<String> {
        let now = self.timeline.goal();
        self.timeline
            .has_later_edits()
            .then(|| format!("{culprit} leaves out the save's edits after generation {now}"))
    }

    /// Gives a save another rule from its present moment on. It is refused if any cell would be
    /// lost.
    pub async fn change_rule(&mut self, rule: RuleChoice) -> Result<()> {
        self.timeline.finish().await?;
        let world = self.timeline.universe();
        let old = self.timeline.universe().spec();
        let spec = old.overridden(rule).checked()?;
        let lost = world.dropped_cells(&spec).await?;
        if lost > 0 {
            // Only History or Super marks may be lost, and only if every cell fits the new grid.
            let has_marks = old.rule.unmarked().is_some();
            let old_rule_on_new_grid = RuleSpec { grid: spec.grid, ..old.clone() };
            if !has_marks || world.dropped_cells(&old_rule_on_new_grid).await? > 0 {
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
        Self::Pattern(Box::new(pattern.into()), None)
    }
}

impl Source {
    /// A file, `-` for standard input, a library name, an apgcode or one of Catagolue's
    /// addresses. A file of that name wins.
    pub fn named(name: &Path, library: &Library, options: &ReadOptions) -> Result<Source> {
        let text = name.to_string_lossy();
        if text == "-" {
            return Self::read(Box::new(std::io::stdin()), "standard input".into(), None, options);
        }
        // A folder does not hide the library pattern that has its name.
        let is_file = name.exists() && !(name.is_dir() && library.find(&text).is_some());
        if is_file || emberlife_formats::split_zip_path(name).is_some() {
            return Self::file(name, options);
        }
        if let Some(entry) = library.find(&text) {
            return Self::entry(entry, options);
        }
        if emberlife_formats::apgcode(&text).is_some() {
            return Ok(Self::Pattern(
                Box::new(patterns::read(text.as_bytes(), &text, options)?),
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
        Ok(Self::Pattern(Box::new(patterns::read_entry(entry, options)?), None))
    }

    /// Opens a pattern file or a save. A pattern's rule file is also looked for beside it.
    pub fn file(path: &Path, options: &ReadOptions) -> Result<Source> {
        let name = path.display().to_string();
        match File::open(path) {
            Ok(file) if !path.is_dir() => {
                let length = file.metadata().map_or(0, |file| file.len());
                let rules = options.rules_beside(path);
                let progress = options.progress.cloned().unwrap_or_default();
                let input = Box::new(progress.over(file, length));
                let options = ReadOptions { rules: Some(&rules), ..options.clone() };
                Self::read(input, name, Some(path.into()), &options)
            }
            // The path may lead into a zip, which the pattern reader can follow. If not, that
            // reader says what is wrong with it.
            _ => Ok(Self::Pattern(Box::new(patterns::read_file(path, options)?), None)),
        }
    }

    pub fn upload(Upload { name, bytes }: Upload, options: &ReadOptions) -> Result<Source> {
        Self::read(Box::new(std::io::Cursor::new(bytes)), name.clone(), Some(name.into()), options)
    }

    /// Tells a save from a pattern by its first bytes. A pattern is read now, and a save only when
    /// it is opened, since its cells go straight to an engine.
    fn read(
        mut input: Box<dyn Read + Send>,
        name: String,
        path: Option<PathBuf>,
        options: &ReadOptions,
    ) -> Result<Source> {
        if name.to_ascii_lowercase().ends_with(".toml") {
            let advice = "a tour is not one pattern; play it with `emberlife --tour`";
            return Err(Error::invalid(advice).at(name));
        }
        let mut start = Vec::new();
        let peeked = input.by_ref().take(Saved::SIGNATURE_LEN as u64).read_to_end(&mut start);
        peeked.map_err(|error| Error::invalid(format!("{name}: cannot be read: {error}")))?;
        let is_save = Saved::is_save(&start);
        let input = std::io::Cursor::new(start).chain(input);
        if is_save {
            return Ok(Self::Save { input: Box::new(input), name, path });
        }
        Ok(Self::Pattern(Box::new(patterns::read(input, &name, options)?), path))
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
                let name = path.as_ref().map(|path| path.display().to_string());
                let opened = open_pattern(*loaded, path, recipe, runtime, history_budget).await;
                opened.map_err(|error| if let Some(name) = name { error.at(name) } else { error })
            }
            Self::Save { input, name, path } => {
                let opened = open_save(input, path, recipe, runtime, history_budget).await;
                opened.map_err(|error| error.at(name))
            }
        }
    }
}

/// What to say if the script has commands that would change the cells, and are not obeyed.
fn ignored_changes(show: &Show) -> Option<String> {
    let ignored = show.script.ignored.iter().map(String::as_str);
    let names = Vec::from_iter(ignored.filter(|name| Script::changes_cells(name))).join(", ");
    if names.is_empty() {
        return None;
    }
    Some(format!("these viewer commands are ignored, so LifeViewer's cells may differ: {names}"))
}

/// Makes a world of a pattern as the recipe shapes it, starts its script, and gathers the warnings.
async fn open_pattern(
    loaded: Loaded,
    path: Option<PathBuf>,
    recipe: &Recipe,
    runtime: &Runtime,
    history_budget: u64,
) -> Result<Opened> {
    let Loaded { pattern, is_matrix, contents, mut warnings, comment_lines, .. } = loaded;
    let format = path.as_deref().and_then(Format::of_path);
    let loses_nothing = format.is_some_and(|(format, _)| contents.lost_as(format).is_none());
    let is_as_written = loses_nothing && warnings.is_empty() && !recipe.shapes_the_world();
    let mut notes = placement::for_world(&pattern);
    // Only a script needs to know where the cells were.
    let bounds_as_read = if notes.frame.is_some() { pattern.cells.bounds() } else { None };
    let grid_as_read = pattern.spec.grid;
    let own_recipe = recipe.clone();
    let (start, mut warnings) =
        in_background(move || (own_recipe.start(pattern, is_matrix, &mut warnings), warnings))
            .await;
    let start = start?;
    if let Some(frame) = &mut notes.frame {
        // A script goes with its pattern, if that has been centred on a new grid.
        // The last change stamps the pattern's cells, so its box shows how far they have moved.
        if let Some(before) = bounds_as_read
            && let Some(Change::Stamp { cells, .. }) = start.changes.last()
        {
            let after = cells.bounds().unwrap_or(before);
            *frame =
                frame.moved(Point::new(after.min.x - before.min.x, after.min.y - before.min.y));
        }
        if start.spec.grid != grid_as_read {
            frame.opening = start.spec.grid.finite_rect().unwrap_or(frame.opening);
        }
    }
    let mut timeline = Timeline::new(runtime, start, history_budget).await?;

    let show = if recipe.ignores_script { Show::default() } else { timeline.show(&notes) };
    // A fault names one of the comments. If that comment's line in the file is not known, its
    // number among the comments stands in.
    let line_of = |fault: &Fault| {
        comment_lines.get(fault.comment).copied().unwrap_or(fault.comment as u64 + 1)
    };
    if let Some(fault) = &show.script.refusal {
        return Err(Error::invalid(format!(
            "line {}: in the script, {}; to open the pattern without its script, use --no-script \
            or turn off View > Obey viewer scripts",
            line_of(fault),
            fault.cause
        )));
    }
    timeline.set_pastes(show.pastes()).await?;
    timeline.finish().await?;
    let line_prefix = path.as_ref().map_or("line ".into(), |path| format!("{}:", path.display()));
    for fault in &show.script.faults {
        warnings.push(format!("{line_prefix}{}: in the script, {}", line_of(fault), fault.cause));
    }
    warnings.extend(ignored_changes(&show));
    let has_pastes = !timeline.pastes().is_empty();
    if has_pastes {
        warnings.push("the script pastes cells into the world, which Golly would ignore".into());
    }
    if timeline.pastes().reach_outside(timeline.universe().spec().grid.rect()) {
        warnings.push("a paste reaches outside the grid, and that part is left out".into());
    }
    Ok(Opened {
        timeline,
        notes,
        show,
        view: None,
        graph: Vec::new(),
        path,
        contents: Some(contents),
        is_matrix,
        is_rewritable: is_as_written && !has_pastes,
        warnings,
    })
}

/// Makes a world of a save. The recipe may change its rule or turn its script off, and no more.
async fn open_save(
    input: impl Read,
    path: Option<PathBuf>,
    recipe: &Recipe,
    runtime: &Runtime,
    history_budget: u64,
) -> Result<Opened> {
    let apart_from_rule = Recipe { rule: None, ..recipe.clone() };
    if apart_from_rule.shapes_the_world() {
        return Err(Error::invalid(
            "a save has its own world, so --size, --edges and --random do not apply",
        ));
    }
    let Saved { mut timeline, notes, view, graph } =
        Saved::read(input, runtime, history_budget).await?;
    // The saved history was made with the script's pastes, so it is replayed without them.
    if recipe.ignores_script && !timeline.pastes().is_empty() {
        timeline.finish().await?;
        timeline.set_pastes(Pastes::default()).await?;
    }
    let mut opened = Opened {
        show: if recipe.ignores_script { Show::default() } else { timeline.show(&notes) },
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
    opened.warnings.extend(ignored_changes(&opened.show));
    if let Some(rule) = &recipe.rule {
        opened.change_rule(rule.clone()).await?;
    }
    Ok(opened)
}
