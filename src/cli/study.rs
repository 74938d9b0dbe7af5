//! What `identify` and `census` share: a question that is put to each pattern of the input.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_engine::Runtime;
use emberlife_formats::ReadOptions;
use emberlife_life::Pattern;
use serde::Serialize;

use super::console::{self, ProgressLine};
use super::world::{Drawing, History, WorldArgs, open};
use crate::files::open::{Source, Upload};
use crate::files::patterns;
use crate::files::recipe::Recipe;
use crate::history::{Saved, Timeline};

/// An answer about one of several patterns.
#[derive(Serialize)]
struct Labelled<'a, T> {
    /// Where it is in the input.
    pattern: &'a str,
    /// The name that its comments give it.
    title: Option<&'a str>,
    #[serde(flatten)]
    answer: T,
}

impl<T: Display> Display for Labelled<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let title = self.title.map_or(String::new(), |title| format!(" ({title})"));
        let heading = emberlife_base::wording::printable(&format!("{}{title}", self.pattern));
        writeln!(f, "{heading}\n{}", self.answer)
    }
}

/// The world once the edits and pastes that are to come have been made, within `max` generations.
pub fn final_pattern(timeline: &Timeline, max: u64) -> Result<Pattern> {
    let universe = timeline.universe();
    let future = timeline.future(universe.pattern()?.cells);
    match future.played(universe.runtime(), max, &ProgressLine::new(max).progress()).block() {
        Err(Error::Invalid(cause)) if timeline.has_later_pastes() => {
            Err(Error::invalid(format!("{cause}; --no-script leaves the pastes out")))
        }
        outcome => outcome,
    }
}

pub struct Study<'a> {
    pub command: &'static str,
    pub world: &'a WorldArgs,
    pub max: u64,
    pub as_json: bool,
}

impl Study<'_> {
    /// The pattern that a source opens as, once its later edits and pastes have been made.
    fn pattern(&self, source: Source, recipe: &Recipe, runtime: &Runtime) -> Result<Pattern> {
        let command = self.command;
        let is_save = matches!(source, Source::Save { .. });
        let runtime = if is_save { &runtime.clone().with_ages() } else { runtime };
        let opened = open(source, recipe, runtime, History::Off)?;
        let pattern = Pattern { notes: opened.notes, ..final_pattern(&opened.timeline, self.max)? };
        let has_marks = pattern.spec.rule.unmarked().is_some() && pattern.cells.highest_state() > 1;
        if has_marks && !pattern.has_walls() {
            console::warn(format_args!(
                "{command} takes the live cells and leaves out the History or Super marks"
            ));
        }
        Ok(pattern)
    }

    /// The name and the bytes of a file or of standard input.
    fn input(&self, path: &Path) -> Result<Upload> {
        let is_stdin = path.to_str() == Some("-");
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        let unreadable = |error| Error::invalid(format!("{name}: cannot be read: {error}"));
        let input: Box<dyn Read> = if is_stdin {
            Box::new(std::io::stdin())
        } else {
            Box::new(File::open(path).map_err(unreadable)?)
        };
        let budget = self.world.machine.memory.max(emberlife_formats::TEXT_LIMIT);
        // One byte more than the budget is enough to tell that the input is too long.
        let mut bytes = Vec::new();
        let length = input.take(budget + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64;
        if length > budget {
            return Err(Error::over_budget(length, budget));
        }
        Ok(Upload { name, bytes: Arc::from(bytes) })
    }

    /// Puts `question` to each pattern of the input, and prints the answers. In a file of several
    /// patterns, an invalid one gets a warning and the rest are still answered; an error at the end
    /// then counts the failures.
    pub fn ask<T: Display + Serialize>(
        &self,
        question: impl Fn(&Runtime, &Pattern) -> Result<T>,
    ) -> Result<()> {
        let Self { command, world, as_json, .. } = *self;
        if !world.is_given() {
            return Err(Error::invalid(format!(
                "{command} needs a pattern: a file, a library name, an apgcode, or - for \
                 standard input"
            )));
        }
        world.warn_of_idle_options(Drawing::Nothing);
        let recipe = &world.recipe()?;
        let runtime = &world.machine.runtime(Drawing::Nothing)?;
        let answer_one = |source| {
            console::answer(&question(runtime, &self.pattern(source, recipe, runtime)?)?, as_json)
        };
        let rules = world.rulebook();
        let options = world.read_options(&rules)?;
        // Only a file or a pipe can hold several patterns. A name, a code or a save is just one.
        let is_pipe = |path: &PathBuf| path.exists() && !path.is_dir();
        let file = world.pattern_file().or_else(|| world.pattern.clone().filter(is_pipe));
        let Some(file) = file else { return answer_one(world.source()?) };
        let input = self.input(&file)?;
        if Saved::is_save(&input.bytes[..input.bytes.len().min(Saved::SIGNATURE_LEN)]) {
            return answer_one(Source::upload(input, &options)?);
        }
        // The argument may name one member of a zip file, and then only that member is read.
        let zip_path = world.pattern.as_deref().and_then(emberlife_formats::split_zip_path);
        let member = zip_path.as_ref().map(|(_, member)| member.as_str());
        // Rule files are also looked for beside the input, unless that is standard input.
        let path = if file.as_os_str() == "-" { None } else { Some(file) };
        let rules = path.as_ref().map_or(rules.clone(), |path| rules.beside(path));
        let options = ReadOptions { rules: Some(&rules), ..options };
        let mut failures = 0;
        patterns::read_each(&input.bytes, &input.name, member, &options, |place, loaded| {
            let source = loaded.map(|loaded| Source::Pattern(loaded.into(), path.clone()));
            // A pattern has a place, such as `ships.rle:12`, only if it is one of several.
            let Some(place) = place else { return answer_one(source?) };
            let answered = source.and_then(|source| {
                let pattern = self.pattern(source, recipe, runtime)?;
                let answer = question(runtime, &pattern).map_err(|error| error.at(&place))?;
                console::answer(
                    &Labelled { pattern: &place, title: pattern.name(), answer },
                    as_json,
                )
            });
            match answered {
                Err(error @ Error::Invalid(_)) => {
                    console::warn(error);
                    failures += 1;
                    Ok(())
                }
                other => other,
            }
        })?;
        match failures {
            0 => Ok(()),
            _ => Err(Error::invalid(format!("{failures} of the patterns could not be answered"))),
        }
    }
}
