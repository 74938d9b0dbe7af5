//! Grid lines and frames: thin bands of pixels that cross all that a picture shows.

use std::ops::Range;

use super::image::{Image, Rgba};
use super::mask::Axes;

/// The least difference from the background that a grid line has.
const FAINTEST: u8 = 8;
/// The share of the picture's content that a line crosses.
const LEAST_LENGTH: f64 = 0.97;
/// The content is at least this many times as wide as a line.
const CONTENT_FOR_A_LINE: usize = 8;
/// A bold line is up to this many times as thick as the thinnest.
const BOLDEST: usize = 3;
/// The share of a cell that a grid line may cover, and that a frame may.
const THICKEST_INNER: f64 = 0.4;
const THICKEST_OUTER: f64 = 0.75;

#[derive(Clone)]
pub struct Line {
    pub span: Range<usize>,
    /// Whether it is at the edge of the content, where it may be a frame and no part of a grid.
    pub is_outer: bool,
}

/// The columns that are lines, and the rows.
#[derive(Clone, Default)]
pub struct Lines(pub Axes<Vec<Line>>);

impl Lines {
    /// Finds the thin bands of columns, and of rows, that are drawn nearly all the way across the
    /// box of everything that is not background.
    pub fn find(image: &Image, background: Rgba) -> Self {
        let drawn = image.unlike(background, FAINTEST);
        let Some(content) = drawn.bounds() else { return Self::default() };
        let totals = drawn.totals(&content);
        // Axis 0 finds vertical lines, and axis 1 horizontal ones. `totals[0][x]` counts the drawn
        // pixels in column x. A band is a run of columns that all cross the content, or that all do
        // not. It is a line if it crosses and is thin.
        let mut lines = [0, 1].map(|axis| {
            let (along, across) = (&content[axis], &content[1 - axis]);
            let crosses = |total: &usize| *total as f64 >= LEAST_LENGTH * across.len() as f64;
            let mut lines = Vec::new();
            let mut start = 0;
            for band in totals[axis].chunk_by(|one, other| crosses(one) == crosses(other)) {
                let span = start..start + band.len();
                start = span.end;
                if crosses(&band[0]) && span.len() * CONTENT_FOR_A_LINE <= along.len() {
                    let is_outer = span.start == along.start || span.end == along.end;
                    lines.push(Line { span, is_outer });
                }
            }
            lines
        });
        // An inner band that is much thicker than the others is cells, and not a bold grid line.
        let thinnest = lines.iter().flatten().map(|line| line.span.len()).min().unwrap_or(0);
        for lines in &mut lines {
            lines.retain(|line| line.is_outer || line.span.len() <= BOLDEST * thinnest);
        }
        Self(lines)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    /// Whether they make a frame or a grid, which cells are unlikely to do.
    pub fn enclose(&self) -> bool {
        self.0.iter().all(|lines| lines.len() >= 2)
    }

    /// Whether they are too thin to be rows of cells of this size.
    pub fn are_thin_for(&self, pitch: f64) -> bool {
        self.0.iter().flatten().all(|line| {
            let thickest = if line.is_outer { THICKEST_OUTER } else { THICKEST_INNER };
            line.span.len() as f64 <= thickest * pitch
        })
    }

    /// Whether each column is in a line, and each row.
    pub fn cover(&self, size: Axes<usize>) -> Axes<Vec<bool>> {
        [0, 1].map(|axis| {
            let mut is_covered = vec![false; size[axis]];
            for line in &self.0[axis] {
                is_covered[line.span.clone()].fill(true);
            }
            is_covered
        })
    }

    /// The middle of each line that is not at the edge.
    pub fn inner_middles(&self) -> Axes<Vec<f64>> {
        self.0.each_ref().map(|lines| {
            let inner = lines.iter().filter(|line| !line.is_outer);
            inner.map(|line| (line.span.start + line.span.end) as f64 / 2.0).collect()
        })
    }
}
