//! Zip files: one of their patterns, with their rule files. Nothing is unpacked to disk, and no
//! script is run.

use std::io::{Cursor, Read};
use std::path::Path;

use zip::ZipArchive;

use super::encoding;
use super::reader::ReadOptions;
use super::rulebook::{RuleText, check_size};
use super::single::{Loaded, read_plain};
use super::text::TEXT_LIMIT;
use crate::IN_BROWSER;
use crate::error::{Error, Result, byte_size};

/// What a project keeps beside its patterns, often with no extension.
const PAPERS: [&str; 8] =
    ["license", "licence", "copying", "makefile", "authors", "changelog", "notice", "install"];

/// The other patterns that a warning names.
const MOST_LISTED: usize = 8;

/// What a member is, by its name. Patterns come first, the likeliest at the top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Pattern,
    Nameless,
    Text,
    Rule,
    Script,
    Other,
}

impl Kind {
    fn of(member: &str) -> Self {
        let member = member.to_ascii_lowercase();
        let name = member.rsplit('/').next().unwrap_or_default();
        match name.strip_suffix(".gz").unwrap_or(name).rsplit_once('.').map(|parts| parts.1) {
            _ if name.is_empty() || name.starts_with('.') || name.contains("readme") => Self::Other,
            None | Some("txt") if PAPERS.contains(&name.trim_end_matches(".txt")) => Self::Other,
            Some("rle" | "rle3" | "mc" | "mcl" | "lif" | "life" | "cells") => Self::Pattern,
            None => Self::Nameless,
            Some("txt" | "csv" | "tsv" | "npy") => Self::Text,
            Some("rule") => Self::Rule,
            Some("lua" | "py" | "pl") => Self::Script,
            Some(_) => Self::Other,
        }
    }
}

/// Whether these are the first bytes of a zip, which may be empty.
pub fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

type Zip = ZipArchive<Cursor<Vec<u8>>>;

/// A member's kind, path and index.
type Member = (Kind, String, usize);

fn damaged(name: &str, error: zip::result::ZipError) -> Error {
    Error::invalid(format!("the zip cannot be read: {error}")).at(name)
}

fn open(input: impl Read, name: &str, budget: u64) -> Result<(Zip, Vec<Member>)> {
    let mut bytes = Vec::new();
    let limit = budget.min(TEXT_LIMIT);
    input
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| encoding::unreadable(error).at(name))?;
    match bytes.len() as u64 {
        needed if needed > TEXT_LIMIT => {
            return Err(Error::invalid(format!(
                "the zip is over the limit of {}",
                byte_size(limit)
            ))
            .at(name));
        }
        needed if needed > limit => return Err(Error::MemoryBudget { needed, budget: limit }),
        _ => {}
    }
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
    let mut members = Vec::new();
    for index in 0..zip.len() {
        let member = zip.by_index_raw(index).map_err(|error| damaged(name, error))?;
        let path = String::from_utf8_lossy(member.name_raw()).replace(char::is_control, " ");
        members.push((Kind::of(&path), path, index));
    }
    Ok((zip, members))
}

fn read_rules(zip: &mut Zip, members: &[Member], name: &str) -> Result<Vec<RuleText>> {
    let mut rules = Vec::new();
    let mut size = 0;
    for (_, path, index) in members.iter().filter(|member| member.0 == Kind::Rule) {
        let member = zip.by_index(*index).map_err(|error| damaged(name, error))?;
        let rule = RuleText::read(member, &format!("{name}/{path}"))?;
        size += rule.text.len();
        check_size(size).map_err(|error| error.at(name))?;
        rules.push(rule);
    }
    Ok(rules)
}

/// Its rule files alone.
pub fn rules(input: impl Read, name: &str) -> Result<Vec<RuleText>> {
    let (mut zip, members) = open(input, name, TEXT_LIMIT)?;
    read_rules(&mut zip, &members, name)
}

/// The path of each member that is named as a pattern is, in order.
pub fn pattern_names(input: impl Read, name: &str) -> Result<Vec<String>> {
    let (_, mut members) = open(input, name, TEXT_LIMIT)?;
    members.retain(|member| member.0 == Kind::Pattern);
    members.sort();
    Ok(members.into_iter().map(|(_, path, _)| path).collect())
}

/// Reads the pattern that is `wanted`, or else the one that is named as the zip is, or else the
/// first.
pub fn read(
    input: impl Read,
    name: &str,
    wanted: Option<&str>,
    options: &ReadOptions,
) -> Result<Loaded> {
    let refusal = |cause: String| Error::invalid(cause).at(name);
    let (mut zip, mut members) = open(input, name, options.budget)?;
    let is_namesake = |member: &str| Path::new(member).file_stem() == Path::new(name).file_stem();
    // Within a kind, the zip's namesake comes first, and then the member in the fewest folders.
    members.sort_by_key(|(kind, path, _)| {
        (*kind, !is_namesake(path), path.matches('/').count(), path.clone())
    });
    let has = |wanted: Kind| members.iter().any(|member| member.0 == wanted);
    // Unless it is named, a text or rule file is opened only if the zip has no script.
    let chosen = match wanted {
        Some(wanted) => members.iter().find(|member| member.1 == wanted),
        None => members
            .first()
            .filter(|first| first.0 < Kind::Text || first.0 <= Kind::Rule && !has(Kind::Script)),
    };
    let Some((kind, path, index)) = chosen else {
        return Err(refusal(match wanted {
            Some(wanted) => format!("the zip holds no {wanted}"),
            None if has(Kind::Script) => {
                "the zip holds a script and no pattern, and scripts are never run".into()
            }
            None if members
                .iter()
                .any(|member| member.1 == "[Content_Types].xml" || member.1 == "content.xml") =>
            {
                "this is a workbook or a document; save the sheet as CSV".into()
            }
            None => "the zip holds no pattern".into(),
        }));
    };

    let mut rules = options.rules.cloned().unwrap_or_default();
    rules.carried.extend(read_rules(&mut zip, &members, name)?);
    let options = ReadOptions { rules: Some(&rules), ..options.clone() };
    let member = zip.by_index(*index).map_err(|error| damaged(name, error))?;
    let mut loaded = read_plain(member, &format!("{name}/{path}"), &options)?;
    let others = Vec::from_iter(
        members.iter().filter(|other| other.0 == *kind && other.2 != *index).map(|other| &*other.1),
    );
    if let Some(example) = others.first().filter(|_| wanted.is_none()) {
        let more = others.len().checked_sub(MOST_LISTED).filter(|&more| more > 0);
        let listed = others[..others.len().min(MOST_LISTED)].join(", ")
            + &more.map_or(String::new(), |more| format!(" and {more} more"));
        let advice = if IN_BROWSER {
            "unzip it to open one".into()
        } else {
            format!("open one as {name}/{example}")
        };
        loaded.warnings.push(format!("{name}: opened {path}. It also holds {listed}; {advice}"));
    }
    if has(Kind::Script) {
        loaded.warnings.push(format!("{name}: its scripts were not run"));
    }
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
