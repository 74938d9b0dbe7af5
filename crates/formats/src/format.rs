//! The formats that can be written, and the file names that ask for them.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Rle,
    Cells,
    Life106,
    Macrocell,
    /// Rows of 0 and 1 with blanks between them.
    Matrix,
    /// A matrix with commas.
    Csv,
    /// A matrix with tabs.
    Tsv,
    /// A matrix as NumPy saves it.
    Npy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Plain,
    Gzip,
}

impl Packing {
    pub fn of_path(path: &Path) -> Self {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("gz") => Self::Gzip,
            _ => Self::Plain,
        }
    }
}

impl Format {
    /// What a file's extension asks for.
    pub fn of_path(path: &Path) -> Option<(Format, Packing)> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let format = match name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?.1 {
            "rle" => Self::Rle,
            "cells" => Self::Cells,
            "lif" | "life" => Self::Life106,
            "mc" => Self::Macrocell,
            "txt" => Self::Matrix,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "npy" if !name.ends_with(".gz") => Self::Npy,
            _ => return None,
        };
        Some((format, Packing::of_path(path)))
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Rle => "RLE",
            Self::Cells => "plaintext",
            Self::Life106 => "Life 1.06",
            Self::Macrocell => "Macrocell",
            Self::Matrix | Self::Csv | Self::Tsv | Self::Npy => "a matrix",
        }
    }

    /// Whether the format keeps every state, the rule, the grid, the position and the generation.
    pub(super) fn holds_everything(self) -> bool {
        matches!(self, Self::Rle | Self::Macrocell)
    }

    pub(super) fn holds_states(self) -> bool {
        self.holds_everything() || self == Self::Npy
    }

    pub fn holds_notes(self) -> bool {
        self.holds_everything() || self == Self::Cells
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Self::Matrix | Self::Csv | Self::Tsv | Self::Npy)
    }
}
