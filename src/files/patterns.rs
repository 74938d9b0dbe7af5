//! Reads and writes pattern files with their LifeViewer scripts in place.
//!
//! To `emberlife_formats` a script is only comments. These functions have its names, and add the
//! recounting that [`placement`] describes. `.clippy.toml` keeps the rest of this crate from going
//! round them.
#![expect(clippy::disallowed_methods)]

use std::borrow::Cow;
use std::io::{Read, Write};
use std::path::Path;

use emberlife_base::error::{Error, Result};
use emberlife_formats::library::Entry;
use emberlife_formats::{Format, Loaded, Packing, ReadOptions, live_cells, posts_position};
use emberlife_life::Pattern;

use crate::script::placement::{self, Layout};

fn placed(mut loaded: Loaded) -> Loaded {
    placement::read_in(&mut loaded.pattern, loaded.header, &mut loaded.comment_lines);
    loaded
}

pub fn read(input: impl Read, name: &str, options: &ReadOptions) -> Result<Loaded> {
    emberlife_formats::read(input, name, options).map(placed)
}

pub fn read_file(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    emberlife_formats::read_file(path, options).map(placed)
}

pub fn read_entry(entry: &Entry, options: &ReadOptions) -> Result<Loaded> {
    entry.pattern(options).map(placed)
}

/// Calls `each` with every pattern of a file that may hold several, or with the error that it gave.
/// The first argument says where in the file that was, if that needs saying.
pub fn read_each(
    bytes: &[u8],
    name: &str,
    member: Option<&str>,
    options: &ReadOptions,
    mut each: impl FnMut(Option<String>, Result<Loaded>) -> Result<()>,
) -> Result<()> {
    emberlife_formats::read_each(bytes, name, member, options, &mut |place, loaded| {
        each(place, loaded.map(placed))
    })
}

/// The pattern in a text of any format.
pub fn parse(text: &str) -> Result<Pattern> {
    Ok(read(text.as_bytes(), "text", &ReadOptions::default())?.pattern)
}

/// The pattern with the positions and times in its script rewritten for a file in `format`.
///
/// Those positions count from the box round the file's cells. A format of two states drops the
/// marks of History and Super, so the script is then rewritten for the live cells alone. The cells
/// are returned with their marks, so that the writer can warn that it drops them.
fn recounted(pattern: &Pattern, format: Format) -> Cow<'_, Pattern> {
    let layout = Layout::of(format);
    if pattern.notes.frame.is_some()
        && let Some((live, _)) = live_cells(pattern, format)
    {
        let notes = placement::for_file(&live, layout).notes.clone();
        return Cow::Owned(Pattern { notes, ..pattern.clone() });
    }
    placement::for_file(pattern, layout)
}

pub fn write(
    pattern: &Pattern,
    format: Format,
    out: &mut dyn Write,
    name: &str,
) -> Result<Vec<String>> {
    emberlife_formats::write(&recounted(pattern, format), format, out, name)
}

pub fn write_packed(
    pattern: &Pattern,
    format: Format,
    packing: Packing,
    out: &mut dyn Write,
    name: &str,
) -> Result<Vec<String>> {
    emberlife_formats::write_packed(&recounted(pattern, format), format, packing, out, name)
}

pub fn write_file(
    pattern: &Pattern,
    format: Format,
    packing: Packing,
    path: &Path,
) -> Result<Vec<String>> {
    emberlife_formats::write_file(&recounted(pattern, format), format, packing, path)
}

fn text(pattern: &Pattern, format: Format, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    write(pattern, format, &mut bytes, name)?;
    String::from_utf8(bytes).map_err(Error::invalid)
}

pub fn rle_text(pattern: &Pattern) -> Result<String> {
    text(pattern, Format::Rle, "RLE")
}

/// Text that reads back as this very pattern: RLE, or Macrocell where that is far shorter.
pub fn exact_text(pattern: &Pattern) -> Result<String> {
    // Only RLE carries a rule file.
    let is_tree = pattern.cells.as_tree().is_some() && pattern.spec.rule.needed_file().is_none();
    text(pattern, if is_tree { Format::Macrocell } else { Format::Rle }, "the pattern")
}

pub fn posting_text(pattern: &Pattern) -> Result<String> {
    let layout = if posts_position(pattern) { Layout::Rle } else { Layout::RleWithoutPosition };
    emberlife_formats::posting_text(&placement::for_file(pattern, layout))
}
