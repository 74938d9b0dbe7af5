//! Zip files: their patterns, with their rule files. Nothing is unpacked to disk, and no
//! script is run.
//!
//! A *member* is one file in the zip.

use std::io::{Cursor, Read};
use std::path::Path;

use emberlife_base::IN_BROWSER;
use emberlife_base::error::{Error, Result, byte_size};
use zip::ZipArchive;

use super::encoding;
use super::reader::ReadOptions;
use super::rulebook::{RuleText, Rulebook, check_size};
use super::single::{Loaded, read_plain};
use super::text::TEXT_LIMIT;

/// What a project keeps beside its patterns, often with no extension.
const PROJECT_DOCUMENTS: [&str; 8] =
    ["license", "licence", "copying", "makefile", "authors", "changelog", "notice", "install"];

/// The other patterns that a warning names.
const MOST_LISTED: usize = 8;

/// What a member is, by its name. Patterns come first, the likeliest at the top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Pattern,
    NoExtension,
    Text,
    Rule,
    BareRule,
    Script,
    Other,
}

impl Kind {
    /// Sorts a member by its path in the zip. A final `.gz` is passed over, so `guns/p30.rle.gz` is
    /// a pattern. Folders, hidden files, read-me files and licences are `Other`.
    fn of(member: &str) -> Self {
        let member = member.to_ascii_lowercase();
        let name = member.rsplit('/').next().unwrap_or_default();
        let unzipped = name.strip_suffix(".gz").unwrap_or(name);
        match unzipped.rsplit_once('.').map(|(_, extension)| extension) {
            _ if name.is_empty() || name.starts_with('.') || name.contains("readme") => Self::Other,
            None | Some("txt") if PROJECT_DOCUMENTS.contains(&name.trim_end_matches(".txt")) => {
                Self::Other
            }
            Some("rle" | "rle3" | "mc" | "mcl" | "lif" | "life" | "cells" | "sss") => Self::Pattern,
            None => Self::NoExtension,
            Some("txt" | "csv" | "tsv" | "npy") => Self::Text,
            Some("rule") => Self::Rule,
            Some("table" | "tree") => Self::BareRule,
            Some("lua" | "py" | "pl") => Self::Script,
            Some(_) => Self::Other,
        }
    }
}

/// Whether these are the first bytes of a zip, which may be empty.
pub fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

#[derive(Clone)]
pub struct Member {
    pub path: String,
    kind: Kind,
    index: usize,
}

pub struct Archive<'a> {
    name: &'a str,
    zip: ZipArchive<Cursor<Vec<u8>>>,
    /// The likeliest to be wanted comes first.
    members: Vec<Member>,
}

fn damaged(name: &str, error: zip::result::ZipError) -> Error {
    Error::invalid(format!("the zip cannot be read: {error}")).at(name)
}

/// All of an input, which must be within the budget and the limit on text.
fn read_whole(input: impl Read, name: &str, budget: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // One byte more than the limit is read, to tell an input that is too long from one that fits.
    let limit = budget.min(TEXT_LIMIT);
    input
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| encoding::unreadable(error).at(name))?;
    match bytes.len() as u64 {
        needed if needed > TEXT_LIMIT => {
            Err(Error::invalid(format!("it is over the limit of {}", byte_size(limit))).at(name))
        }
        needed if needed > limit => Err(Error::over_budget(needed, limit)),
        _ => Ok(bytes),
    }
}

impl<'a> Archive<'a> {
    pub fn open(input: impl Read, name: &'a str, budget: u64) -> Result<Self> {
        #[cfg(test)]
        super::tests::several::ZIPS_OPENED.with(|count| count.set(count.get() + 1));
        let bytes = Cursor::new(read_whole(input, name, budget)?);
        let mut zip = ZipArchive::new(bytes).map_err(|error| damaged(name, error))?;
        let mut members = Vec::new();
        for index in 0..zip.len() {
            let member = zip.by_index_raw(index).map_err(|error| damaged(name, error))?;
            let path = String::from_utf8_lossy(member.name_raw()).replace(char::is_control, " ");
            members.push(Member { kind: Kind::of(&path), path, index });
        }
        let is_namesake = |path: &str| Path::new(path).file_stem() == Path::new(name).file_stem();
        // Within a kind, the zip's namesake comes first, and then the member in the fewest folders.
        members.sort_by_cached_key(|Member { kind, path, .. }| {
            (*kind, !is_namesake(path), path.matches('/').count(), path.clone())
        });
        Ok(Self { name, zip, members })
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.kind == kind)
    }

    fn has_script(&self) -> bool {
        self.of_kind(Kind::Script).next().is_some()
    }

    /// Each member that is named as a pattern is, in the order of their paths.
    pub fn patterns(&self) -> Vec<Member> {
        let mut patterns = Vec::from_iter(self.of_kind(Kind::Pattern).cloned());
        patterns.sort_by(|one, other| one.path.cmp(&other.path));
        patterns
    }

    /// The text of every rule file in the zip. The limit on a rule's size holds for them together.
    pub fn rules(&mut self) -> Result<Vec<RuleText>> {
        let name = self.name;
        let files = self.of_kind(Kind::Rule).chain(self.of_kind(Kind::BareRule));
        let mut rules = Vec::new();
        let mut size = 0;
        for Member { path, index, .. } in Vec::from_iter(files.cloned()) {
            let member = self.zip.by_index(index).map_err(|error| damaged(name, error))?;
            let rule = RuleText::read(member, &format!("{name}/{path}"))?;
            size += rule.text.len();
            check_size(size).map_err(|error| error.at(name))?;
            rules.push(rule);
        }
        Ok(rules)
    }

    /// Where the rules of its patterns are looked for.
    pub fn rulebook(&mut self, options: &ReadOptions) -> Result<Rulebook> {
        let mut rules = options.rules.cloned().unwrap_or_default();
        rules.carried.extend(self.rules()?);
        Ok(rules)
    }

    /// The member that is `wanted`, or else the pattern that is named as the zip is, or else the
    /// first.
    pub fn choose(&self, wanted: Option<&str>) -> Result<Member> {
        let has = |path: &str| self.members.iter().any(|member| member.path == path);
        // Unless it is named, a text or rule file is opened only if the zip has no script.
        let is_openable = |member: &&Member| match member.kind {
            Kind::Pattern | Kind::NoExtension => true,
            Kind::Text | Kind::Rule => !self.has_script(),
            Kind::BareRule | Kind::Script | Kind::Other => false,
        };
        let chosen = match wanted {
            Some(wanted) => self.members.iter().find(|member| member.path == wanted),
            None => self.members.first().filter(is_openable),
        };
        if let Some(member) = chosen {
            return Ok(member.clone());
        }
        let cause = match wanted {
            Some(wanted) => format!("the zip holds no {wanted}"),
            None if self.has_script() => {
                "the zip holds a script and no pattern, and scripts are never run".into()
            }
            // Microsoft Office and OpenDocument files are zips with these members.
            None if has("[Content_Types].xml") || has("content.xml") => {
                "this is a workbook or a document; save the sheet as CSV".into()
            }
            None => "the zip holds no pattern".into(),
        };
        Err(Error::invalid(cause).at(self.name))
    }

    pub fn bytes(&mut self, member: &Member, budget: u64) -> Result<Vec<u8>> {
        let input = self.zip.by_index(member.index).map_err(|error| damaged(self.name, error))?;
        read_whole(input, &format!("{}/{}", self.name, member.path), budget)
    }

    /// What the zip holds that was not read. Other patterns are named unless the user `has_chosen`.
    pub fn warnings(&self, opened: &Member, has_chosen: bool) -> Vec<String> {
        let name = self.name;
        let mut warnings = Vec::new();
        let others = self.of_kind(opened.kind).filter(|other| other.index != opened.index);
        let others = Vec::from_iter(others.map(|other| other.path.as_str()));
        if !has_chosen && let Some(example) = others.first() {
            let mut listed = others[..others.len().min(MOST_LISTED)].join(", ");
            if others.len() > MOST_LISTED {
                listed += &format!(" and {} more", others.len() - MOST_LISTED);
            }
            let advice = if IN_BROWSER {
                "unzip it to open one".into()
            } else {
                format!("open one as {name}/{example}")
            };
            let path = &opened.path;
            warnings.push(format!("{name}: opened {path}. It also holds {listed}; {advice}"));
        }
        if self.has_script() {
            warnings.push(format!("{name}: its scripts were not run"));
        }
        warnings
    }
}

/// Reads the pattern that [`Archive::choose`] picks.
pub fn read(
    input: impl Read,
    name: &str,
    wanted: Option<&str>,
    options: &ReadOptions,
) -> Result<Loaded> {
    let mut archive = Archive::open(input, name, options.budget)?;
    let member = archive.choose(wanted)?;
    let rules = archive.rulebook(options)?;
    let options = ReadOptions { rules: Some(&rules), ..options.clone() };
    let warnings = archive.warnings(&member, wanted.is_some());
    let input = archive.zip.by_index(member.index).map_err(|error| damaged(name, error))?;
    let mut loaded = read_plain(input, &format!("{name}/{}", member.path), &options)?;
    loaded.warnings.extend(warnings);
    loaded.contents.left_out = Some("the rest of the zip");
    Ok(loaded)
}

/// The zip and the member that a path such as `patterns.zip/guns/p30.rle` names.
pub fn split(path: &Path) -> Option<(&Path, String)> {
    let is_zip = |outer: &&Path| {
        outer.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip")) && outer.is_file()
    };
    let zip = path.ancestors().skip(1).find(is_zip)?;
    let parts = path.strip_prefix(zip).ok()?.iter().map(|part| part.to_string_lossy());
    Some((zip, Vec::from_iter(parts).join("/")))
}
