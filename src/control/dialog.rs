//! What the user is asked, and how typed answers are read.

use std::path::{Path, PathBuf};

use emberlife_base::error::{Error, Result};
use emberlife_formats::Format;
use emberlife_life::{Point, Rect};

use crate::render::animation::Container;

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether a name is that of a save, which keeps everything, and not of a pattern.
pub fn is_save_name(path: &Path) -> bool {
    has_extension(path, "ember")
}

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathUse {
    Open,
    Save,
    Picture,
    Animation,
    Finds,
    Selection,
    Graph,
    Tour,
    Script,
}

impl PathUse {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Save => "Save as",
            Self::Picture => "Export picture",
            Self::Animation => "Export animation",
            Self::Finds => "Save the finds",
            Self::Selection => "Save the selection",
            Self::Graph => "Export the graph",
            Self::Tour => "Save the tabs as a tour",
            Self::Script => "Run a Golly script",
        }
    }

    /// The extension that a name without one gets.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Open | Self::Selection => "rle",
            Self::Graph => "csv",
            Self::Save => "ember",
            Self::Picture => "png",
            Self::Animation => "gif",
            Self::Finds => "json",
            Self::Tour => "toml",
            Self::Script => "py",
        }
    }

    /// The path to write. A name without an extension gets the usual one, and a name whose
    /// extension does not suit this use is refused.
    pub(super) fn complete(self, path: &Path) -> Result<PathBuf> {
        if path.extension().is_none() {
            return Ok(path.with_extension(self.extension()));
        }
        let is_other_known_format = match self {
            Self::Save | Self::Selection => Format::of_path(path).is_some(),
            Self::Animation => Container::of_path(path).is_some(),
            _ => false,
        };
        if has_extension(path, self.extension()) || is_other_known_format {
            return Ok(path.into());
        }
        if self == Self::Save && has_extension(path, Self::Tour.extension()) {
            let advice = "a .toml file is a tour; choose File > Save the tabs as a tour";
            return Err(Error::invalid(advice).at(path.display()));
        }
        let endings = match self {
            Self::Animation if !emberlife_base::IN_BROWSER => "gif, .mp4 or .webm",
            Self::Selection => "rle, .mc, .cells, .lif, .txt, .csv or .npy",
            Self::Save => "ember, .rle, .mc, .cells, .lif, .txt, .csv or .npy",
            _ => self.extension(),
        };
        Err(Error::invalid(format!("the name must end in .{endings}")).at(path.display()))
    }

    pub fn advice(self) -> String {
        match self {
            Self::Open => "A pattern file, a save, a tour, a library name or an apgcode.".into(),
            Self::Save => {
                ".ember keeps everything. .rle, .mc, .cells and .lif keep this generation's \
                 cells, and .txt, .csv and .npy write them as a matrix."
                    .into()
            }
            Self::Picture => "A .png file.".into(),
            Self::Animation if emberlife_base::IN_BROWSER => "A looping .gif file.".into(),
            Self::Animation => "A looping .gif, or with ffmpeg an .mp4 or .webm.".into(),
            Self::Selection => {
                "An .rle, .mc, .cells or .lif file, or a .txt, .csv or .npy matrix.".into()
            }
            Self::Graph => "A .csv file with the generation and population of each point.".into(),
            Self::Finds => "A .json file, as `emberlife search --json` prints it.".into(),
            Self::Tour => {
                "A .toml file with a stop for each tab: its cells, view, speed and caption. A paused \
                 tab opens at rest as it is now, and any other runs from its start."
                    .into()
            }
            Self::Script => {
                "A .py file. It can do anything that you can, so run only one that you trust."
                    .into()
            }
        }
    }
}

/// A dialog that asks for two whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    Shift,
    Tile,
    ChangeState,
}

impl Numbers {
    pub fn title(self) -> &'static str {
        match self {
            Self::Shift => "Shift the selection",
            Self::Tile => "Tile the selection",
            Self::ChangeState => "Change a state in the selection",
        }
    }

    pub fn hint(self) -> &'static str {
        match self {
            Self::Shift => "the cells to move right and down, such as 12, -5",
            Self::Tile => "the gap between the copies that are to fill it, such as 2, 2",
            Self::ChangeState => "the state to replace and the new one, such as 1, 3",
        }
    }

    pub fn proposed(self) -> &'static str {
        match self {
            Self::Shift => "0, 0",
            Self::Tile => "2, 2",
            Self::ChangeState => "1, 3",
        }
    }
}

/// Reads a generation as typed: `5,206`, or `+100` and `-100` to count from `present`.
pub fn parse_generation(text: &str, present: u64) -> Result<u64> {
    use emberlife_base::count::parse_count;
    let text = text.trim();
    let generation = match text.split_at_checked(1) {
        Some(("+", ahead)) => present.checked_add(parse_count(ahead)?),
        Some(("-", back)) => present.checked_sub(parse_count(back)?),
        _ => Some(parse_count(text)?),
    };
    generation.ok_or_else(|| Error::invalid("a generation is a whole number from 0 to 2^64 - 1"))
}

/// Reads a position as typed or copied: `12, -7`, `(12,-7)`, `x=12 y=-7` or `12 -7`.
pub fn parse_position(text: &str) -> Result<Point> {
    let words = text
        .split(|c: char| c.is_whitespace() || ",;()[]xyXY=".contains(c))
        .filter(|word| !word.is_empty());
    // Copied text may have a typographic minus sign.
    let numbers: Vec<_> = words.map(|word| word.replace('−', "-").parse().ok()).collect();
    match numbers[..] {
        [Some(x), Some(y)] if Rect::PLANE.contains(Point::new(x, y)) => Ok(Point::new(x, y)),
        _ => Err(Error::invalid("a position is two whole numbers within ±2^60, such as 120, -45")),
    }
}
