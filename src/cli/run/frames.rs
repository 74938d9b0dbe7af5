//! Names such as `frames/%05d.png`, which stand for a numbered file for each frame, as they do for
//! ffmpeg.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use emberlife_base::error::{Error, Result};

use crate::cli::file_identity::FileIdentity;

/// No file's name is longer, so no number is padded to more digits.
const MOST_DIGITS: usize = 255;

pub struct Sequence {
    path: PathBuf,
    /// The file's name on either side of the number.
    before: String,
    after: String,
    /// The number is padded with zeros to this many digits.
    digits: usize,
}

/// Where each `%d`, `%5d` or `%05d` lies in some text. `50%dense` and `my%20diehard` have none.
fn placeholders(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('%').filter_map(|(start, _)| {
        let after_percent = &text[start + 1..];
        let after_digits = after_percent.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let after_d = after_digits.strip_prefix('d')?;
        // A `d` that starts a word is no placeholder, unless the width is padded as in `%05dx`.
        let is_word = after_d.starts_with(char::is_alphabetic) && !after_percent.starts_with('0');
        if is_word { None } else { Some(start..text.len() - after_d.len()) }
    })
}

impl Sequence {
    /// The sequence that `path` stands for, or `None` if it names one file.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let refuse = |cause: &str| Err(Error::invalid(cause).at(path.display()));
        // A folder that exists may have any name.
        if let Some(folder) = path.parent()
            && !folder.is_dir()
            && placeholders(&folder.to_string_lossy()).next().is_some()
        {
            return refuse("a frame's number goes in the file's name, and not in a folder's");
        }
        let place = match &Vec::from_iter(placeholders(&name))[..] {
            [] => return Ok(None),
            [only] => only.clone(),
            _ => return refuse("a frame's name takes one number"),
        };
        // The width is what stands between the `%` and the `d`.
        let width = &name[place.start + 1..place.end - 1];
        let digits = if width.is_empty() { 0 } else { width.parse().unwrap_or(usize::MAX) };
        if digits > MOST_DIGITS {
            return refuse("a frame's number has too many digits");
        }
        Ok(Some(Self {
            path: path.into(),
            before: name[..place.start].into(),
            after: name[place.end..].into(),
            digits,
        }))
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    pub fn frame(&self, number: u64) -> PathBuf {
        let Self { path, before, after, digits } = self;
        path.with_file_name(format!("{before}{number:0digits$}{after}"))
    }

    /// The number of the frame that has the same file name as `path`.
    fn number_of(&self, path: &Path) -> Option<u64> {
        let name = path.file_name()?;
        let number =
            name.to_str()?.strip_prefix(&self.before)?.strip_suffix(&self.after)?.parse().ok()?;
        if self.frame(number).file_name() == Some(name) { Some(number) } else { None }
    }

    /// Whether `path` is one of the frames.
    pub fn includes(&self, path: &Path) -> bool {
        let is_same =
            |number| FileIdentity::of(&self.frame(number)).is_same(&FileIdentity::of(path));
        self.number_of(path).is_some_and(is_same)
    }

    /// The numbers of the frames that are on disk already, in order.
    pub fn existing(&self) -> Vec<u64> {
        let entries = self.folder().read_dir().into_iter().flatten().flatten();
        let mut numbers = Vec::from_iter(entries.filter_map(|entry| self.number_of(&entry.path())));
        numbers.sort_unstable();
        numbers
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
