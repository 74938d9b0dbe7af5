//! Reads every pattern of an input that holds several: a zip, or text with one after another.
//!
//! A *list rule* is a rule that is named once above several patterns with no header, and holds for
//! each of them that names none.

use std::io::Read;

use emberlife_base::error::{Error, Result};

use super::archive::{self, Archive};
use super::reader::{ListRule, ReadOptions};
use super::single::{Loaded, UNUSED_RULE, read_part, read_plain};
use super::text::line_end_len;
use super::trailer::IGNORED;
use super::{carried, encoding, starts};

/// Is given a pattern, or why it cannot be read, with its place if it is one of several.
pub type Each<'a> = dyn FnMut(Option<String>, Result<Loaded>) -> Result<()> + 'a;

/// Calls `each` with every pattern in `bytes`, which is a text or a zip. If `member` is given, only
/// that file of the zip is read. Where there are several patterns, `each` is also told where each
/// was found, as in `ships.rle:12` or `ships.zip/loafer.rle`.
pub fn read_each(
    bytes: &[u8],
    name: &str,
    member: Option<&str>,
    options: &ReadOptions,
    each: &mut Each,
) -> Result<()> {
    if member.is_none() && !archive::is_zip(bytes) {
        return each_in_file(bytes, name, options, each);
    }
    let mut archive = Archive::open(bytes, name, options.budget)?;
    let mut members = archive.patterns();
    // With no patterns by name, `choose` finds a member that may be one, or says why there is none.
    if member.is_some() || members.len() < 2 {
        members = vec![archive.choose(member)?];
    }
    let rules = archive.rulebook(options)?;
    let options = &ReadOptions { rules: Some(&rules), ..options.clone() };
    let has_several = members.len() > 1;
    let is_chosen = has_several || member.is_some();
    // These are about the whole zip, so only the first pattern that can be read gets them.
    let mut zip_warnings = archive.warnings(&members[0], is_chosen);
    for member in members {
        let path = format!("{name}/{}", member.path);
        let mut each_in_member = |place: Option<String>, mut loaded: Result<Loaded>| {
            if let Ok(loaded) = &mut loaded {
                loaded.warnings.append(&mut zip_warnings);
            }
            match place {
                None if has_several => each(Some(path.clone()), loaded),
                place => each(place, loaded),
            }
        };
        match archive.bytes(&member, options.budget) {
            Ok(bytes) => each_in_file(&bytes, &path, options, &mut each_in_member)?,
            Err(error) => each_in_member(None, Err(error))?,
        }
    }
    Ok(())
}

/// Where each line starts.
fn line_starts(text: &[u8]) -> Vec<usize> {
    let mut starts = vec![0];
    let mut rest = text;
    while let Some(end) = rest.iter().position(|byte| b"\r\n".contains(byte)) {
        rest = &rest[end + line_end_len(&rest[end..])..];
        starts.push(text.len() - rest.len());
    }
    starts
}

/// What a pattern says of those that follow it.
#[derive(Default)]
struct Following {
    lines: Vec<u64>,
    list_rule: Option<ListRule>,
}

/// Takes from a pattern what it says of the later ones. Its warnings that more text and other rules
/// were ignored are dropped, since those are about to be read.
fn take_following(loaded: &mut Loaded) -> Following {
    loaded.warnings.retain(|warning| !warning.contains(IGNORED) && !warning.contains(UNUSED_RULE));
    Following {
        lines: std::mem::take(&mut loaded.later_patterns),
        list_rule: loaded.list_rule.take(),
    }
}

/// Gives `each` every pattern of one file that is not a zip. Reading the first pattern finds the
/// lines on which the others start.
fn each_in_file(bytes: &[u8], name: &str, options: &ReadOptions, each: &mut Each) -> Result<()> {
    let mut first = read_plain(bytes, name, options);
    let following = match &mut first {
        Ok(loaded) if !loaded.later_patterns.is_empty() => take_following(loaded),
        // A pattern that cannot be read does not cost the others their turn.
        Err(Error::Invalid(_)) => Following {
            lines: starts::after_first(bytes, name).unwrap_or_default(),
            list_rule: None,
        },
        _ => Following::default(),
    };
    if following.lines.is_empty() {
        return each(None, first);
    }
    each(Some(format!("{name}:1")), first)?;
    each_later(bytes, name, following, options, each)
}

/// Gives `each` the patterns after a file's first. Each is read from its own part of the text, and
/// may use a rule file from anywhere in it.
fn each_later(
    bytes: &[u8],
    name: &str,
    following: Following,
    options: &ReadOptions,
    each: &mut Each,
) -> Result<()> {
    let Following { lines, mut list_rule } = following;
    let mut text = Vec::new();
    encoding::decode(bytes)?.read_to_end(&mut text).map_err(encoding::unreadable)?;
    let mut rules = options.rules.cloned().unwrap_or_default();
    rules.carried.extend(carried::all(&text[..], name)?);
    let options = ReadOptions { rules: Some(&rules), ..options.clone() };
    let line_starts = line_starts(&text);
    let start_of = |line: u64| line_starts.get(line as usize - 1).copied().unwrap_or(text.len());
    // This is a stack of first lines, with the next on top. A part may turn out to hold further
    // patterns, whose lines are then pushed.
    let mut to_read = Vec::from_iter(lines.into_iter().rev());
    while let Some(line) = to_read.pop() {
        let end = to_read.last().map_or(text.len(), |&next| start_of(next));
        let part = &text[start_of(line)..end];
        let mut loaded = read_part(part, line, list_rule.clone(), name, &options);
        if let Ok(loaded) = &mut loaded {
            let following = take_following(loaded);
            // Only later lines are pushed, so that no part is read twice and the loop ends.
            to_read.extend(following.lines.into_iter().rev().filter(|&later| later > line));
            list_rule = following.list_rule;
        }
        each(Some(format!("{name}:{line}")), loaded)?;
    }
    Ok(())
}
