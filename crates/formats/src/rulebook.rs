//! Finds the rule that a name stands for.
//!
//! A *notation* spells a rule out, as `B3/S23` does. A *carried* rule is a rule file that came in
//! the same text or zip as a pattern. A file's *transitions* are its `@TABLE` or `@TREE`.
//!
//! The *present* rule is one that is already in use. A *bare* file is a `.table` or a `.tree`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use emberlife_base::error::{Error, Result, byte_size};
use emberlife_life::rule::file::has_transitions;
use emberlife_life::{Rule, RuleChoice, RuleSpec};

use super::encoding;
use super::text::Text;

/// The most text in a rule file, and in all the rule files that come with one pattern.
pub const RULE_LIMIT: usize = 64 << 20;

/// A rule file that came with a pattern. It is compiled only if it is asked for.
#[derive(Clone, Debug)]
pub struct RuleText {
    pub name: String,
    pub text: String,
    /// Where it is, for errors.
    pub source: String,
    /// The number there of the text's first line. A heading that was added lies before line 1.
    pub first_line: i64,
}

/// The extension of a rule file.
const RULE: &str = "rule";
/// Golly's older files hold one section with no heading. These are their extensions, in the order
/// of the search, and the sections' titles.
const BARE_SECTIONS: [(&str, &str); 2] = [("table", "@TABLE"), ("tree", "@TREE")];

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The extension of every kind of file that holds a rule.
fn extensions() -> impl Iterator<Item = &'static str> {
    std::iter::once(RULE).chain(BARE_SECTIONS.map(|(extension, _)| extension))
}

impl RuleText {
    /// Reads a rule file, whose path is `source`. A bare `.table` or `.tree` is given the heading
    /// that makes it a `.rule`.
    pub fn read(input: impl Read, source: &str) -> Result<Self> {
        let whole = || {
            let mut lines = Text::new(input)?;
            let mut text = String::new();
            while lines.next_raw_piece()? {
                text += &lines.line();
                text += if lines.ends_line() { "\n" } else { "" };
                check_size(text.len())?;
            }
            Ok(text.trim_start_matches('\u{feff}').to_owned())
        };
        let mut text = whole().map_err(|error: Error| error.at(source))?;
        let path = Path::new(source);
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut first_line = 1;
        let section = BARE_SECTIONS.iter().find(|(extension, _)| has_extension(path, extension));
        if let Some((_, title)) = section
            && !has_transitions(&text)
        {
            let heading = format!("@RULE {name}\n{title}\n");
            // The added lines are numbered below 1, so that errors give the file's own line
            // numbers.
            first_line -= heading.lines().count() as i64;
            text.insert_str(0, &heading);
        }
        Ok(Self { name, text, source: source.into(), first_line })
    }

    /// Whether it has no transitions, and in Golly gives colours and icons to a rule that is built
    /// in.
    pub fn only_styles_built_in(&self) -> bool {
        !has_transitions(&self.text) && self.name.parse::<Rule>().is_ok()
    }

    pub fn compile(&self) -> Result<Rule> {
        Rule::of_file(&self.text, &self.source, self.first_line)
    }
}

pub fn check_size(bytes: usize) -> Result<()> {
    match bytes {
        ..=RULE_LIMIT => Ok(()),
        _ => Err(Error::invalid(format!(
            "the rule's text is over the limit of {}",
            byte_size(RULE_LIMIT as u64)
        ))),
    }
}

/// The rule files that have been read from disk. Copies share one list.
#[derive(Clone, Debug, Default)]
pub struct FilesRead(Arc<Mutex<Vec<PathBuf>>>);

impl FilesRead {
    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn add(&self, path: &Path) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(path.into());
    }
}

/// The places to look, in order. The built-in rules come before the last.
#[derive(Clone, Debug, Default)]
pub struct Rulebook {
    pub carried: Vec<RuleText>,
    /// The rule of the world that is open, whose file may be nowhere else.
    pub present: Option<Rule>,
    pub folders: Vec<PathBuf>,
    pub golly: Option<PathBuf>,
    pub files_read: FilesRead,
}

/// The name and the path of each file in a folder that has this extension. A folder that cannot be
/// read has none.
fn rule_files(folder: &Path, extension: &str) -> impl Iterator<Item = (String, PathBuf)> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let rules = paths.filter(move |path| has_extension(path, extension));
    rules.filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path)))
}

/// A name in another case will do, but the exact one is preferred.
fn file_in(folder: &Path, name: &str, extension: &str) -> Option<PathBuf> {
    let files = rule_files(folder, extension).filter(|file| file.0.eq_ignore_ascii_case(name));
    Some(files.min_by_key(|file| (file.0 != name, file.1.clone()))?.1)
}

impl Rulebook {
    fn open(&self, path: &Path) -> Result<RuleText> {
        let source = path.display().to_string();
        let file = File::open(path).map_err(|error| encoding::unreadable(error).at(&source))?;
        self.files_read.add(path);
        RuleText::read(file, &source)
    }

    /// Compiles the `.rule` file of this name in a folder. `None` means that the search goes on:
    /// there is no such file, or it only gives colours to a rule that is elsewhere.
    fn look_in(&self, folder: &Path, name: &str) -> Option<Result<Rule>> {
        let text = match self.open(&file_in(folder, name, RULE)?) {
            Ok(text) => text,
            Err(error) => return Some(Err(error)),
        };
        let is_elsewhere = text.only_styles_built_in()
            || (!has_transitions(&text.text) && self.bare_file(name).is_some());
        if is_elsewhere { None } else { Some(text.compile()) }
    }

    fn all_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().chain(&self.golly)
    }

    /// A rule's `.table` file, or else its `.tree` file.
    fn bare_file(&self, name: &str) -> Option<PathBuf> {
        BARE_SECTIONS.iter().find_map(|(extension, _)| {
            self.all_folders().find_map(|folder| file_in(folder, name, extension))
        })
    }

    /// Whether a name has a file of any kind, be it sound or not.
    pub(super) fn has_file(&self, name: &str) -> bool {
        let is_in = |folder: &PathBuf| extensions().any(|end| file_in(folder, name, end).is_some());
        self.carried(name).is_some()
            || self.present(name).is_some()
            || self.all_folders().any(is_in)
    }

    fn present(&self, name: &str) -> Option<Rule> {
        let is_named =
            |rule: &Rule| rule.file().is_some_and(|file| file.name.eq_ignore_ascii_case(name));
        self.present.clone().filter(is_named)
    }

    /// A copy that looks first in the folder of a pattern's file.
    pub fn beside(&self, pattern: &Path) -> Self {
        let folders =
            pattern.parent().map(Path::to_owned).into_iter().chain(self.folders.iter().cloned());
        Self { folders: folders.collect(), ..self.clone() }
    }

    pub fn with_present(&self, rule: &Rule) -> Self {
        Self { present: Some(rule.clone()), ..self.clone() }
    }

    /// The carried file of this name, unless it only gives colours to a rule that is built in.
    pub(super) fn carried(&self, name: &str) -> Option<&RuleText> {
        let named = self.carried.iter().filter(|own| own.name.eq_ignore_ascii_case(name.trim()));
        // A zip may have a rule's colours in one file and its table in another.
        named
            .filter(|own| !own.only_styles_built_in())
            .min_by_key(|own| !has_transitions(&own.text))
    }

    /// The rule that a notation or a name stands for.
    pub fn find(&self, text: &str) -> Result<Rule> {
        let name = text.trim();
        // A notation wins over any file. Then come the carried rules, the present rule, the
        // folders, the built-in names, Golly's folder and the older kinds of file, in that order.
        if let Some(rule) = Rule::of_notation(name) {
            return Ok(rule);
        }
        if let Some(carried) = self.carried(name) {
            return carried.compile();
        }
        if let Some(rule) = self.present(name) {
            return Ok(rule);
        }
        if let Some(found) = self.folders.iter().find_map(|folder| self.look_in(folder, name)) {
            return found;
        }
        let parse_error = match name.parse() {
            Ok(built_in) => return Ok(built_in),
            Err(error) => error,
        };
        if let Some(found) = self.golly.as_ref().and_then(|folder| self.look_in(folder, name)) {
            return found;
        }
        match self.bare_file(name) {
            Some(path) => self.open(&path)?.compile(),
            None if Rule::is_unknown_name(name) => Err(Rule::not_found(name, &self.places())),
            None => Err(parse_error),
        }
    }

    /// The folders that are searched, as a message names them.
    fn places(&self) -> Vec<String> {
        let place = |folder: &PathBuf| match folder.as_os_str().is_empty() {
            true => "the working folder".into(),
            false => folder.display().to_string(),
        };
        self.all_folders().map(place).collect()
    }

    /// A rule as the user typed it, perhaps with a grid suffix. It may also be the path of a rule
    /// file.
    pub fn choose(&self, text: &str) -> Result<RuleChoice> {
        let (rule, grid) = RuleSpec::split(text);
        let path = Path::new(rule.trim());
        let is_path = extensions().any(|extension| has_extension(path, extension));
        let rule = if is_path { self.open(path)?.compile()? } else { self.find(rule)? };
        RuleChoice::new(rule, grid)
    }

    /// The name of every rule file that can be found, in alphabetical order.
    pub fn names(&self) -> Vec<String> {
        let files = self
            .all_folders()
            .flat_map(|folder| extensions().flat_map(|extension| rule_files(folder, extension)));
        let mut names = Vec::from_iter(
            files.map(|file| file.0).chain(Rule::built_in_files().map(String::from)),
        );
        // Golly's files with names that end in `-shared` hold only colours and icons.
        names.retain(|name| !name.ends_with("-shared"));
        names.sort_by_key(|name| name.to_lowercase());
        names.dedup();
        names
    }
}
