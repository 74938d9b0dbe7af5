//! What Golly makes of the files that we write, where that is not what they say.

use emberlife_life::{Pattern, Point, Rect};

use super::format::Format;

/// Golly breaks a longer line in two.
const LONGEST_ROW: i64 = 19_999;

/// Golly reads coordinates and run counts into 32 bits, except in Macrocell.
const RANGE_OF_I32: Rect = Rect {
    min: Point { x: i32::MIN as i64, y: i32::MIN as i64 },
    max: Point { x: i32::MAX as i64, y: i32::MAX as i64 },
};

/// A warning, if Golly would misread or refuse the file. A matrix is not meant for it.
pub fn misreading(pattern: &Pattern, format: Format) -> Option<String> {
    match format {
        Format::Macrocell => {
            let rule = &pattern.spec.rule;
            (rule.alternates() || rule.long_range().is_some())
                .then(|| format!("Golly cannot open Macrocell under {rule}; use .rle"))
        }
        Format::Cells => {
            let is_cut = pattern.cells.bounds()?.width() > LONGEST_ROW;
            is_cut.then(|| {
                format!("Golly cuts plaintext rows of over {LONGEST_ROW} cells; use .rle or .mc")
            })
        }
        Format::Rle | Format::Life106 => {
            let bounds = pattern.cells.bounds()?;
            let runs_wrap =
                format == Format::Rle && bounds.width().max(bounds.height()) > RANGE_OF_I32.max.x;
            (runs_wrap || !RANGE_OF_I32.encloses(bounds)).then(|| {
                format!("Golly wraps numbers of 2^31 or more in {}; use .mc", format.title())
            })
        }
        Format::Matrix | Format::Csv | Format::Tsv | Format::Npy => None,
    }
}
