//! Reading and writing the files of a viewer's documents.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::in_background;
use emberlife_base::progress::Progress;
use emberlife_formats::library::Library;
use emberlife_formats::{AtomicFile, Format, Loaded, ReadOptions, Rulebook};
use emberlife_life::{Grid, Pattern};

use super::tours;
use crate::control::effect::{
    Content, FileVersion, OnDisk, Origin, Replace, TourFile, Writing, Written,
};
use crate::files::folders::Folders;
use crate::files::open::Source;
use crate::files::patterns;
use crate::history::Timeline;
use crate::render::export::Exporter;

/// The file at `path` as it is now. A device or a pipe has no version.
pub fn on_disk(path: &Path) -> Option<OnDisk> {
    let file = std::fs::metadata(path).ok().filter(|file| file.is_file())?;
    let mut hasher = DefaultHasher::new();
    (file.len(), file.modified().ok(), file.created().ok()).hash(&mut hasher);
    Some(OnDisk { path: std::path::absolute(path).ok()?, version: FileVersion(hasher.finish()) })
}

fn options(budget: u64, rules: &Rulebook) -> ReadOptions<'_> {
    ReadOptions { budget, rules: Some(rules), ..ReadOptions::default() }
}

/// The library with its folder listed, so that searching it reads no disk.
pub fn library(folders: &Folders) -> Library {
    let library = folders.library();
    library.entries();
    library
}

pub fn entry(id: &str, folders: &Folders, budget: u64) -> Result<Loaded> {
    let library = folders.library();
    let entry =
        library.find(id).ok_or_else(|| Error::invalid(format!("the library has no {id}")))?;
    patterns::read_entry(entry, &options(budget, &folders.rulebook()))
}

/// Finds and reads what `origin` names, as far as that can be done without an engine.
pub fn source(
    origin: Origin,
    folders: &Folders,
    budget: u64,
    progress: &Progress,
) -> Result<Source> {
    let rules = folders.rulebook();
    let options = &ReadOptions { progress: Some(progress), ..options(budget, &rules) };
    match origin {
        Origin::Given(source) => Ok(source),
        Origin::Named(name) => Source::named(&name, &folders.library(), options),
        Origin::Entry(id) => Ok(Source::Pattern(entry(&id, folders, budget)?.into(), None)),
        Origin::Stop(stop) => tours::read_stop(&stop, &folders.library(), options),
        Origin::Upload(file) => Source::upload(file, options),
        // An orphan is an autosave that a crash left behind. The runner replaces this origin with
        // the autosave's own, so it gets here only if there was none left to open.
        Origin::Orphan => Err(Error::invalid("that work will be offered again at the next start")),
    }
}

fn is_blocked(Writing { path, replace, .. }: &Writing) -> bool {
    match replace {
        Replace::Nothing => path.exists(),
        Replace::Only(version) => on_disk(path).is_some_and(|file| file.version != *version),
        Replace::Anything => false,
    }
}

/// Writes a save, a pattern or an export, unless a file that may not be replaced is in the way. An
/// animation is not written here: `copy` is filled with a save of the world, from which a job then
/// makes it.
pub async fn write(writing: &Writing, timeline: &Timeline, copy: &mut Vec<u8>) -> Result<Written> {
    let universe = timeline.universe();
    if is_blocked(writing) {
        return Ok(Written::Blocked);
    }
    let path = &writing.path;
    let name = writing.path.display().to_string();
    let save = |pattern: Pattern| {
        let path = path.clone();
        let progress = universe.runtime().progress.clone();
        in_background(move || {
            write_pattern(&pattern, &path, &progress).map_err(|error| progress.explain(error))
        })
    };
    match &writing.content {
        Content::Everything(record) => {
            record.save(path, Some(universe)).await?;
            Ok(Written::Saved { file: on_disk(path), warnings: Vec::new() })
        }
        Content::Pattern(notes) => save(timeline.pattern(notes).await?).await,
        Content::Selection(rect) => {
            let pattern = Pattern {
                cells: universe.cells_in(*rect).await?,
                spec: universe.spec().on(Grid::default()),
                generation: universe.generation(),
                ..Pattern::default()
            };
            save(pattern).await.map(|_| Written::Exported)
        }
        Content::Picture(framing, player, time) => {
            let mut exporter = Exporter::new(*framing, player.palette.clone());
            player.prepare(&mut exporter, universe, *time).await?;
            let mut file = AtomicFile::create(path)?;
            exporter.png(universe, &mut file, &name).await?;
            file.commit().map(|()| Written::Exported)
        }
        Content::Text(_, text) | Content::Tour(TourFile { text, .. }) => {
            let mut file = AtomicFile::create(path)?;
            writeln!(file, "{text}").map_err(|error| Error::write(&name, error))?;
            file.commit().map(|()| Written::Exported)
        }
        Content::Animation { record, .. } => {
            record.write(copy, Some(universe), "memory").await.map(|()| Written::AnimationExport)
        }
    }
}

fn write_pattern(pattern: &Pattern, path: &Path, progress: &Progress) -> Result<Written> {
    let (format, packing) = Format::of_path(path)
        .ok_or_else(|| Error::invalid("no format has that name").at(path.display()))?;
    emberlife_formats::require_spec(pattern, format).map_err(|error| error.at(path.display()))?;
    let mut file = AtomicFile::create(path)?;
    // The progress bar needs a guess at the file's size. A soup's RLE has about three bytes for
    // every two cells.
    let likely_bytes = u64::try_from(pattern.population() / 2 * 3).unwrap_or(u64::MAX);
    let mut out = progress.over(&mut file, likely_bytes);
    let warnings =
        patterns::write_packed(pattern, format, packing, &mut out, &path.display().to_string())?;
    file.commit()?;
    Ok(Written::Saved { file: on_disk(path), warnings })
}
