//! The part of a frame that differs from the frame before it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::transparent_index;
use crate::render::Colour;
use crate::render::colour_index::ColourIndex;

type Rgb = [u8; 3];

/// Pixels that have not changed are passed over so many at a time.
const STRETCH: usize = 16;

/// The box round the pixels that have changed. The others in it are transparent.
pub struct Patch<'a> {
    /// The earlier frame. It is empty if the patch is *opaque*, and so counts every pixel as changed.
    before: &'a [Rgb],
    after: &'a [Rgb],
    /// The frames' width.
    width: usize,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

/// The first and the last pixel in which two rows differ, which must not be equal.
fn differing_ends(old: &[Rgb], new: &[Rgb]) -> [usize; 2] {
    let stretches = || old.as_chunks::<STRETCH>().0.iter().zip(new.as_chunks::<STRETCH>().0);
    let is_same = |(old, new): &(&[Rgb; STRETCH], &[Rgb; STRETCH])| old == new;
    let differs = |x: &usize| old[*x] != new[*x];
    let same_at_start = STRETCH * stretches().take_while(is_same).count();
    let first = (same_at_start..old.len()).find(differs).unwrap_or(0);

    // The last pixels of a row may not fill a stretch.
    let rest = old.len() - old.len() % STRETCH..old.len();
    let same_at_end = STRETCH * stretches().rev().take_while(is_same).count();
    let last = (0..rest.start - same_at_end).chain(rest).rfind(differs).unwrap_or(first);
    [first, last]
}

/// A bit for each pixel of a stretch, which is set unless `old` has the same pixel. In a soup, a
/// branch for each would be guessed wrongly too often.
fn changed_bits(old: &[Rgb], new: &[Rgb]) -> u32 {
    let mut changed = (1 << new.len()) - 1;
    for (offset, (old, new)) in old.iter().zip(new).enumerate() {
        changed ^= u32::from(old == new) << offset;
    }
    changed
}

impl<'a> Patch<'a> {
    /// The frames are RGB bytes. `before` is empty for the first frame.
    pub fn between(before: &'a [u8], after: &'a [u8], width: usize) -> Self {
        let [before, after] = [before, after].map(|bytes| bytes.as_chunks().0);
        if before.is_empty() {
            return Self { before, after, width, columns: 0..width, rows: 0..after.len() / width };
        }
        let mut changed: Option<[Range<usize>; 2]> = None;
        for (y, (old, new)) in before.chunks(width).zip(after.chunks(width)).enumerate() {
            if old != new {
                let [first, last] = differing_ends(old, new);
                let [columns, rows] = changed.get_or_insert([first..last + 1, y..y + 1]);
                *columns = columns.start.min(first)..columns.end.max(last + 1);
                rows.end = y + 1;
            }
        }
        // A frame cannot be empty, so where nothing has changed it is one transparent pixel.
        let [columns, rows] = changed.unwrap_or([0..1, 0..1]);
        Self { before, after, width, columns, rows }
    }

    /// The same box with no transparent pixels.
    pub fn opaque(self) -> Self {
        Self { before: &[], ..self }
    }

    pub fn is_opaque(&self) -> bool {
        self.before.is_empty()
    }

    /// The box's part of a row, before and after.
    fn row(&self, y: usize) -> [&[Rgb]; 2] {
        let span = y * self.width + self.columns.start..y * self.width + self.columns.end;
        [self.before.get(span.clone()).unwrap_or_default(), &self.after[span]]
    }

    /// Hands each changed pixel of a row to `visit`, with its column in the box, until that returns
    /// `None`.
    fn visit_row(
        &self,
        y: usize,
        mut visit: impl FnMut(usize, Colour) -> Option<()>,
    ) -> Option<()> {
        let [old, new] = self.row(y);
        if old == new {
            return Some(());
        }
        let [old_stretches, new_stretches] = [old, new].map(|row| row.as_chunks::<STRETCH>().0);
        for (stretch, pixels) in new.chunks(STRETCH).enumerate() {
            if old_stretches.get(stretch).is_some_and(|old| *old == new_stretches[stretch]) {
                continue;
            }
            let start = stretch * STRETCH;
            let mut changed = changed_bits(old.get(start..).unwrap_or_default(), pixels);
            while changed != 0 {
                let offset = changed.trailing_zeros() as usize;
                visit(start + offset, Colour(pixels[offset]))?;
                // This clears the lowest bit that is set.
                changed &= changed - 1;
            }
        }
        Some(())
    }

    /// Each colour that pixels have changed to, and how many have.
    pub fn count_colours(&self) -> Vec<(Colour, u32)> {
        let mut counts: FxHashMap<u32, u32> = FxHashMap::default();
        for y in self.rows.clone() {
            self.visit_row(y, |_, colour| {
                *counts.entry(colour.to_number()).or_default() += 1;
                Some(())
            });
        }
        counts.into_iter().map(|(number, count)| (Colour::of_number(number), count)).collect()
    }

    /// An index for each pixel of the box, row after row. It is `None` if `colours` lacks one that
    /// is needed.
    pub fn indices(&self, colours: &ColourIndex) -> Option<Vec<u8>> {
        let unchanged = if self.is_opaque() { 0 } else { transparent_index(colours)? };
        let width = self.columns.len();
        let mut indices = Vec::with_capacity(width * self.rows.len());
        for y in self.rows.clone() {
            let start = indices.len();
            // Where cells are large, most rows are the same as the one above.
            if y > self.rows.start && self.row(y) == self.row(y - 1) {
                indices.extend_from_within(start - width..);
                continue;
            }
            indices.resize(start + width, unchanged);
            let row = &mut indices[start..];
            self.visit_row(y, |x, colour| {
                row[x] = colours.find(colour)?;
                Some(())
            })?;
        }
        Some(indices)
    }
}
