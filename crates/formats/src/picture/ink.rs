//! What stands out from a picture's background once its lines are set aside, and the marks that
//! this gives for finding its cells.
//!
//! Those pixels are the *ink*. A *blob* is ink that is joined side to side, and *spots* are blobs
//! that all have one size. A *mark* is a place on one axis where ink starts, ends or has a middle.

use super::image::{Image, LEAST_CONTRAST, Rgba, contrast};
use super::lattice::Marks;
use super::lines::Lines;
use super::mask::{Area, Axes, Blob, Mask, places};

/// A colour is dead up to the first of these shares of the greatest contrast, and live from the
/// second on. One in between is unclear.
const DEAD_UP_TO: f32 = 0.33;
const LIVE_FROM: f32 = 0.55;
const INK_FROM: f32 = (DEAD_UP_TO + LIVE_FROM) / 2.0;
/// A picture is blurred if it has one unclear pixel for so many of ink.
const INK_FOR_A_BLURRED_PIXEL: usize = 10;
/// The least side of a spot. Anything smaller may as well be a few cells of one pixel.
const LEAST_SPOT: usize = 3;
/// The least share of its box that a round cell fills, and that a square one does.
const ROUND_FILL: f64 = 0.6;
const SQUARE_FILL: f64 = 0.93;

pub struct Ink<'a> {
    pub image: &'a Image,
    pub background: Rgba,
    /// The greatest contrast with the background.
    greatest: u8,
    pub mask: Mask,
    pub lines: Lines,
    /// Whether each column is in a line, and each row.
    covered: Axes<Vec<bool>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Square,
    Round,
    /// Such as a ring or a cross.
    Other,
}

/// Blobs of one size and shape that stand apart, as cells do if they have gaps or are round.
pub struct Spots {
    pub middles: Marks,
    pub side: usize,
    pub count: usize,
    pub shape: Shape,
}

impl<'a> Ink<'a> {
    /// Finds the pixels outside the lines that stand out from the background, or `None` if none do.
    pub fn new(image: &'a Image, background: Rgba, lines: Lines) -> Option<Self> {
        let covered = lines.cover(image.size());
        let contrast_at = |[x, y]: Axes<usize>| {
            if covered[0][x] || covered[1][y] { 0 } else { contrast(image.get([x, y]), background) }
        };
        let greatest = places(image.size().map(|side| 0..side)).map(contrast_at).max()?;
        if greatest < LEAST_CONTRAST {
            return None;
        }
        let least = (INK_FROM * f32::from(greatest)).ceil() as u8;
        let mask = Mask::from_fn(image.size(), |place| contrast_at(place) >= least);
        Some(Self { image, background, greatest, mask, lines, covered })
    }

    pub fn is_unclear(&self, colour: Rgba) -> bool {
        let share = f32::from(contrast(colour, self.background)) / f32::from(self.greatest);
        share > DEAD_UP_TO && share < LIVE_FROM
    }

    pub fn is_blurred(&self) -> bool {
        let unclear = self.image.pixels.iter().filter(|&&colour| self.is_unclear(colour));
        unclear.count() * INK_FOR_A_BLURRED_PIXEL > self.mask.count()
    }

    /// The pixels of an area that no line hides.
    pub fn visible(&self, area: Area) -> impl Iterator<Item = Axes<usize>> {
        places(area).filter(|&[x, y]| !self.covered[0][x] && !self.covered[1][y])
    }

    /// Counts the edges of the ink. `counts[0][x]` is the number of rows in which ink starts or
    /// ends between columns x - 1 and x, and `counts[1][y]` is the same for rows y - 1 and y. An
    /// edge at a grid line or at the side of the picture is left out, since the cell may go on
    /// behind it.
    pub fn edge_counts(&self) -> Axes<Vec<usize>> {
        let mut counts = self.mask.size.map(|side| vec![0; side]);
        for place in self.visible(self.mask.area()) {
            for axis in [0, 1] {
                let mut before = place;
                before[axis] = place[axis].saturating_sub(1);
                let is_seen = !self.covered[axis][before[axis]];
                if is_seen && self.mask.get(before) != self.mask.get(place) {
                    counts[axis][place[axis]] += 1;
                }
            }
        }
        counts
    }

    pub fn edges(&self) -> Marks {
        self.edge_counts().map(|counts| {
            (0..counts.len()).filter(|&place| counts[place] > 0).map(|place| place as f64).collect()
        })
    }

    fn touches_side(&self, blob: &Blob) -> bool {
        let mut spans = blob.area.iter().zip(self.mask.size);
        spans.any(|(span, side)| span.start == 0 || span.end == side)
    }

    /// The spots, or `None` unless all the ink is in blobs whose sides agree to within a pixel.
    /// Those at the side of the picture may be cut, and so smaller.
    pub fn spots(&self) -> Option<Spots> {
        let mut middles = Marks::default();
        let mut at_side = Vec::new();
        let (mut smallest, mut largest) = (usize::MAX, 0);
        // These are the least and the greatest share of its box that a blob fills.
        let (mut emptiest, mut fullest) = (1.0_f64, 0.0_f64);
        // `add` records a whole blob: its middle on each axis, and how much of its box it fills.
        let mut add = |blob: &Blob| {
            for (middles, span) in middles.iter_mut().zip(&blob.area) {
                middles.push((span.start + span.end) as f64 / 2.0);
            }
            let fill = blob.count as f64 / (blob.area[0].len() * blob.area[1].len()) as f64;
            emptiest = emptiest.min(fill);
            fullest = fullest.max(fill);
        };
        let sides = |blob: &Blob| {
            let [width, height] = blob.area.each_ref().map(|span| span.len());
            (width.min(height), width.max(height))
        };
        for blob in self.mask.blobs() {
            let (shorter, longer) = sides(&blob);
            largest = largest.max(longer);
            if self.touches_side(&blob) {
                at_side.push(blob);
                continue;
            }
            smallest = smallest.min(shorter);
            if smallest < LEAST_SPOT || largest > smallest + 1 {
                return None;
            }
            add(&blob);
        }
        // The check in the loop misses a large blob at the side that comes last, and the case in
        // which every blob is at the side and `smallest` has not been set.
        if largest < LEAST_SPOT || largest > smallest.saturating_add(1) {
            return None;
        }
        // A blob at the side shows where its middle is only if it is whole.
        for blob in &at_side {
            let (shorter, _) = sides(blob);
            if shorter == largest {
                add(blob);
            }
        }
        let count = middles[0].len();
        for middles in &mut middles {
            middles.sort_by(f64::total_cmp);
            middles.dedup();
        }
        let shape = if emptiest >= SQUARE_FILL {
            Shape::Square
        } else if emptiest >= ROUND_FILL && fullest < SQUARE_FILL {
            Shape::Round
        } else {
            Shape::Other
        };
        Some(Spots { middles, side: largest, count, shape })
    }
}
