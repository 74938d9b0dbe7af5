//! Pattern files: one module a format, recognised by content and never by name.

mod apgcode;
mod atomic;
mod canvas;
mod comments;
mod encoding;
mod life105;
mod macrocell;
mod matrix;
mod output;
mod plaintext;
mod reader;
mod recognise;
mod rle;
#[cfg(test)]
pub(crate) mod tests;
mod text;
mod wrappers;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

pub(crate) use apgcode::apgcode;
pub(crate) use atomic::AtomicFile;
pub(crate) use output::{require_spec, write, write_file, write_packed};

use crate::life::{Pattern, RuleSpec};
use crate::messages::error::{Error, Result};

/// The most pattern text that is read, after decompression, and so the most that a dense format writes.
const TEXT_LIMIT: u64 = 1 << 30;

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Rle,
    Cells,
    Life106,
    #[value(name = "mc")]
    Macrocell,
    Matrix,
}

impl Format {
    /// The format that a file's extension asks for, and whether it is gzipped.
    pub fn of_path(path: &Path) -> Option<(Format, bool)> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let plain = name.strip_suffix(".gz");
        let format = match plain.unwrap_or(&name).rsplit_once('.')?.1 {
            "rle" => Self::Rle,
            "cells" => Self::Cells,
            "lif" | "life" => Self::Life106,
            "mc" => Self::Macrocell,
            _ => return None,
        };
        Some((format, plain.is_some()))
    }
}

/// A pattern, and what the user should hear about how it was read.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub pattern: Pattern,
    pub is_matrix: bool,
    /// The format that writes back all that the file says, if one does.
    pub kept_by: Option<Format>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct ReadOptions<'a> {
    /// Bytes that the cells may take.
    pub budget: u64,
    /// Replaces the file's rule, and its grid too if there is a suffix. Cells are still placed and
    /// clipped by the file's own grid.
    pub rule: Option<&'a str>,
}

impl Default for ReadOptions<'_> {
    fn default() -> Self {
        Self { budget: 4 << 30, rule: None }
    }
}

/// Reads a pattern in any format. `name` stands for the input in errors and warnings.
pub fn read(input: impl Read, name: &str, options: &ReadOptions) -> Result<Loaded> {
    // Checked first, so that the file is not blamed for it.
    options.rule.map(RuleSpec::from_str).transpose()?;
    let text = text::Text::new(input).map_err(|error| error.at(name))?;
    reader::Reader::new(text, *options).load(name)
}

pub fn read_file(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    let name = path.display().to_string();
    if path.is_dir() {
        return Err(Error::invalid("this is a folder, not a pattern file").at(name));
    }
    let file = File::open(path).map_err(|error| encoding::unreadable(error).at(&name))?;
    read(file, &name, options)
}

/// Reads a TOML document: a palette, a tour or the settings. An error names the line.
pub fn parse_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    let text = text.trim_start_matches('\u{feff}');
    toml::from_str(text).map_err(|error| {
        let before = text.as_bytes().iter().take(error.span().map_or(0, |span| span.start));
        let line = 1 + before.filter(|&&byte| byte == b'\n').count();
        Error::invalid(format!("line {line}: {}", error.message()))
    })
}

impl Pattern {
    /// Reads an RLE, plaintext, Life 1.05 or 1.06, Macrocell, apgcode or matrix file, gzipped or not.
    ///
    /// As in Golly, cells that lie outside the file's own bounded grid are left out.
    pub fn open(path: impl AsRef<Path>) -> Result<Pattern> {
        Ok(read_file(path.as_ref(), &ReadOptions::default())?.pattern)
    }

    /// Writes a `.rle`, `.mc`, `.cells` or `.lif` file, gzipped if `.gz` follows. An older file is
    /// replaced only once the new one is whole.
    ///
    /// A format that cannot hold the cells, the rule or the grid is an error.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let (format, gzip) = Format::of_path(path).ok_or_else(|| {
            Error::invalid("the name must end in .rle, .mc, .cells or .lif, with or without .gz")
                .at(path.display())
        })?;
        require_spec(self, format).map_err(|error| error.at(path.display()))?;
        write_file(self, format, gzip, path).map(drop)
    }

    /// The pattern as RLE, with its position, generation, rule, grid and notes.
    pub fn to_rle(&self) -> String {
        let mut bytes = Vec::new();
        rle::write(self, &mut bytes).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("RLE is written as UTF-8")
    }
}

/// Reads any of the text formats.
impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(read(text.as_bytes(), "text", &ReadOptions::default())?.pattern)
    }
}
