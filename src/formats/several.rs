//! Reads every pattern of an input that holds several: a zip, or text with one after another.

use std::io::Read;

use super::reader::ReadOptions;
use super::single::{Loaded, read_text};
use super::trailer::IGNORED;
use super::{archive, carried, encoding, input};
use crate::error::Result;

/// Where each line starts.
fn line_starts(text: &[u8]) -> Vec<usize> {
    let ends_line = |index: &usize| match text[*index] {
        b'\n' => true,
        b'\r' => text.get(index + 1) != Some(&b'\n'),
        _ => false,
    };
    let later = (0..text.len()).filter(ends_line).map(|index| index + 1);
    std::iter::once(0).chain(later).collect()
}

/// Gives `each` every pattern in turn, or why it cannot be read. If there are several, each comes
/// with its place, such as `ships.rle:12` or `ships.zip/loafer.rle`.
pub fn read_each(
    bytes: &[u8],
    name: &str,
    options: &ReadOptions,
    mut each: impl FnMut(Option<String>, Result<Loaded>) -> Result<()>,
) -> Result<()> {
    if archive::is_zip(bytes)
        && let members @ [_, _, ..] = &archive::pattern_names(bytes, name)?[..]
    {
        return members.iter().try_for_each(|member| {
            let loaded = archive::read(bytes, name, Some(member), options);
            each(Some(format!("{name}/{member}")), loaded)
        });
    }
    let mut first = input::read(bytes, name, options)?;
    if first.later_patterns.is_empty() || archive::is_zip(bytes) {
        return each(None, Ok(first));
    }
    let first_lines = std::mem::take(&mut first.later_patterns);
    first.warnings.retain(|warning| !warning.contains(IGNORED));
    each(Some(format!("{name}:1")), Ok(first))?;

    let mut text = Vec::new();
    encoding::decode(bytes)?.read_to_end(&mut text).map_err(encoding::unreadable)?;
    let mut rules = options.rules.cloned().unwrap_or_default();
    rules.carried.extend(carried::all(&text[..], name)?);
    let options = ReadOptions { rules: Some(&rules), ..options.clone() };
    let starts = line_starts(&text);
    let start_of = |line: Option<&u64>| {
        line.and_then(|&line| starts.get(line as usize - 1)).copied().unwrap_or(text.len())
    };
    for (index, line) in first_lines.iter().enumerate() {
        let part = &text[start_of(Some(line))..start_of(first_lines.get(index + 1))];
        each(Some(format!("{name}:{line}")), read_text(part, *line, name, &options))?;
    }
    Ok(())
}
