//! The reasons for which a picture is not read.

use emberlife_base::error::Error;

use super::mask::Axes;

/// A place is a pixel's x and y.
#[derive(Clone, Copy, Debug)]
pub enum Doubt {
    Blank,
    Blurred,
    NoLattice,
    /// Cells were found, but the ink at this place is none of them.
    NoCell(Axes<usize>),
    Shade(Axes<usize>),
    /// Squares of this side, which may be cells or blocks.
    Squares(usize),
    /// Either colour may be the live one, in cells of this size.
    Inverse(f64),
}

/// A number of pixels as people would type it.
pub fn pixels(pitch: f64) -> f64 {
    (pitch * 100.0).round() / 100.0
}

impl Doubt {
    /// Turns a doubt about a part of a picture, which starts at `corner`, into one about the whole.
    pub fn moved_by(self, corner: Axes<usize>) -> Self {
        let moved = |[x, y]: Axes<usize>| [x + corner[0], y + corner[1]];
        match self {
            Self::NoCell(place) => Self::NoCell(moved(place)),
            Self::Shade(place) => Self::Shade(moved(place)),
            other => other,
        }
    }

    /// `given` is the size of a cell, if that was known.
    pub fn into_error(self, given: Option<f64>) -> Error {
        let advice = match given {
            Some(_) => "check the size, and crop the picture to its cells",
            None => "crop the picture to its cells, or give their size with --cell-size",
        };
        let cells = given.map_or("cells".into(), |size| format!("cells of {size} pixels"));
        Error::invalid(match self {
            Self::Blank => "it has no cells that stand out from its background".into(),
            Self::Blurred => "it has many shades between dark and light, as a photograph or a \
                blurred picture does, so its cells cannot be told"
                .into(),
            Self::NoLattice => format!("it is unclear where its {cells} lie; {advice}"),
            Self::NoCell([x, y]) => {
                format!("what it shows at pixel ({x}, {y}) is not one of its {cells}; {advice}")
            }
            Self::Shade([x, y]) => format!(
                "it is unclear from its shade whether the cell at pixel ({x}, {y}) is live; save \
                 the picture in two colours"
            ),
            Self::Squares(side) => format!(
                "it is unclear whether a square of {side} pixels is one cell or a block; give the \
                 pixels from one cell to the next with --cell-size"
            ),
            Self::Inverse(pitch) => format!(
                "it is unclear whether its dark or its light cells are live; leave a margin of \
                 dead cells, or give --cell-size {} to read dark cells on white, and otherwise \
                 the light ones",
                pixels(pitch)
            ),
        })
    }
}
