//! The library's calls for opening, saving and parsing a `Pattern`.

use std::path::Path;
use std::str::FromStr;

use super::folders::Folders;
use crate::error::{Error, Result};
use crate::formats::{Format, ReadOptions, read, read_file, require_exact_spec, write, write_file};
use crate::life::Pattern;

impl Pattern {
    /// Reads an RLE, plaintext, Life 1.05 or 1.06, Macrocell, MCell, apgcode or matrix file,
    /// gzipped or not, or a pattern in a zip. A rule file is looked for where the program looks for
    /// it.
    ///
    /// As in Golly, cells that lie outside the file's own bounded grid are left out, and so is a
    /// second pattern. [`Self::open_with_warnings`] tells of those.
    pub fn open(path: impl AsRef<Path>) -> Result<Pattern> {
        Self::open_with_warnings(path).map(|(pattern, _)| pattern)
    }

    /// As [`Self::open`], with the warnings that the program would print for the file.
    pub fn open_with_warnings(path: impl AsRef<Path>) -> Result<(Pattern, Vec<String>)> {
        let rules = Folders::find().rulebook();
        let loaded = read_file(
            path.as_ref(),
            &ReadOptions { rules: Some(&rules), ..ReadOptions::default() },
        )?;
        Ok((loaded.pattern, loaded.warnings))
    }

    /// Writes a `.rle`, `.mc`, `.cells` or `.lif` file, or a matrix as `.npy`, `.txt`, `.csv` or
    /// `.tsv`, gzipped if `.gz` follows. An older file is replaced only once the new one is whole.
    ///
    /// A format that cannot hold the cells, the rule or the grid is an error.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let (format, packing) = Format::of_path(path).ok_or_else(|| {
            Error::invalid(
                "the name must end in .rle, .mc, .cells, .lif, .txt, .csv or .tsv, with or \
                 without .gz, or in .npy",
            )
            .at(path.display())
        })?;
        require_exact_spec(self, format).map_err(|error| error.at(path.display()))?;
        write_file(self, format, packing, path).map(drop)
    }

    /// The pattern as RLE, with its position, generation, rule, grid and notes, and its rule file
    /// if it needs one.
    ///
    /// A pattern from a Macrocell file or a long run can hold more cells than any text can. That is
    /// refused, with the size that it would take.
    pub fn to_rle(&self) -> Result<String> {
        let mut bytes = Vec::new();
        write(self, Format::Rle, &mut bytes, "RLE")?;
        String::from_utf8(bytes).map_err(Error::invalid)
    }
}

/// Reads any of the text formats.
impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(read(text.as_bytes(), "text", &ReadOptions::default())?.pattern)
    }
}
