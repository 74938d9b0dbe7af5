//! Finds the rule that a name stands for.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::encoding;
use super::text::Text;
use crate::error::{Error, Result, byte_size};
use crate::life::rule::file::has_transitions;
use crate::life::{Rule, RuleChoice, RuleSpec};

/// The most text in a rule file, and in all the rule files that come with one pattern.
pub const RULE_LIMIT: usize = 64 << 20;

/// A rule file that came with a pattern. It is compiled only if it is asked for.
#[derive(Clone, Debug)]
pub struct RuleText {
    pub name: String,
    pub text: String,
    /// Where it is, for errors.
    pub source: String,
    pub first_line: u64,
}

impl RuleText {
    pub fn read(input: impl Read, source: &str) -> Result<Self> {
        let whole = || {
            let mut lines = Text::new(input)?;
            let mut text = String::new();
            while lines.advance_raw()? {
                text += &lines.line();
                text += if lines.ends_line() { "\n" } else { "" };
                check_size(text.len())?;
            }
            Ok(text.trim_start_matches('\u{feff}').to_owned())
        };
        let text = whole().map_err(|error: Error| error.at(source))?;
        let name = Path::new(source).file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, text, source: source.into(), first_line: 1 })
    }

    /// Whether it has no transitions, and in Golly gives colours and icons to a rule that is built
    /// in.
    pub fn only_dresses(&self) -> bool {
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

fn rule_files(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let rules = paths.filter(|path| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rule"))
    });
    rules.filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path)))
}

impl Rulebook {
    fn open(&self, path: &Path) -> Result<RuleText> {
        let source = path.display().to_string();
        let file = File::open(path).map_err(|error| encoding::unreadable(error).at(&source))?;
        self.files_read.add(path);
        RuleText::read(file, &source)
    }

    /// A name in another case will do, but the exact one is preferred.
    fn look_in(&self, folder: &Path, name: &str) -> Option<Result<Rule>> {
        let files = rule_files(folder).filter(|file| file.0.eq_ignore_ascii_case(name));
        let text = self.open(&files.min_by_key(|file| (file.0 != name, file.1.clone()))?.1);
        (!text.as_ref().is_ok_and(RuleText::only_dresses)).then(|| text?.compile())
    }

    /// The same, but looking first in the folder of a pattern's file.
    pub fn beside(&self, pattern: &Path) -> Self {
        let folders =
            pattern.parent().map(Path::to_owned).into_iter().chain(self.folders.iter().cloned());
        Self { folders: folders.collect(), ..self.clone() }
    }

    pub fn with_present(&self, rule: &Rule) -> Self {
        Self { present: Some(rule.clone()), ..self.clone() }
    }

    pub(super) fn carried(&self, name: &str) -> Option<&RuleText> {
        self.carried
            .iter()
            .find(|own| own.name.eq_ignore_ascii_case(name.trim()) && !own.only_dresses())
    }

    /// The rule that a notation or a name stands for.
    pub fn find(&self, text: &str) -> Result<Rule> {
        let name = text.trim();
        // A notation wins over any file. Then come the carried rules, the present rule, the
        // folders, the built-in names and Golly's folder, in that order.
        let nearby = || {
            let is_named =
                |rule: &Rule| rule.file().is_some_and(|file| file.name.eq_ignore_ascii_case(name));
            let known = self.carried(name).map(RuleText::compile).or(self
                .present
                .clone()
                .filter(is_named)
                .map(Ok));
            known.or_else(|| self.folders.iter().find_map(|folder| self.look_in(folder, name)))
        };
        if let Some(found) = Rule::of_notation(name).map(Ok).or_else(nearby) {
            return found;
        }
        name.parse().or_else(|error| {
            match self.golly.as_ref().and_then(|folder| self.look_in(folder, name)) {
                Some(found) => found,
                None if Rule::is_unknown_name(name) => Err(Rule::not_found(name, &self.places())),
                None => Err(error),
            }
        })
    }

    fn places(&self) -> Vec<String> {
        let place = |folder: &PathBuf| match folder.as_os_str().is_empty() {
            true => "the working folder".into(),
            false => folder.display().to_string(),
        };
        self.folders.iter().chain(&self.golly).map(place).collect()
    }

    /// A rule as the user typed it, perhaps with a grid suffix. It may also be the path of a rule
    /// file.
    pub fn choose(&self, text: &str) -> Result<RuleChoice> {
        let (rule, grid) = RuleSpec::split(text);
        let is_path = rule.trim().to_ascii_lowercase().ends_with(".rule");
        RuleChoice::new(
            if is_path { self.open(Path::new(rule.trim()))?.compile() } else { self.find(rule) }?,
            grid,
        )
    }

    /// The name of every rule file that can be found, in alphabetical order.
    pub fn names(&self) -> Vec<String> {
        let files = self.folders.iter().chain(&self.golly).flat_map(|folder| rule_files(folder));
        let mut names = Vec::from_iter(
            files.map(|file| file.0).chain(Rule::built_in_files().map(String::from)),
        );
        // Such a file of Golly's holds only colours and icons.
        names.retain(|name| !name.ends_with("-shared"));
        names.sort_by_key(|name| name.to_lowercase());
        names.dedup();
        names
    }
}
