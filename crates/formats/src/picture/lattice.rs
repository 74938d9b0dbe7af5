//! Where the cells of a picture lie, from marks that must all be a whole number of cells apart.
//!
//! A *mark* is a place on one axis, such as the edge of a cell or the middle of a grid line. The
//! *pitch* is the pixels from one cell to the next, and the *slack* is how many pixels the marks
//! may be out with each other.
//!
//! The *phase* is a place on an axis at which a cell starts.

use std::f64::consts::TAU;
use std::ops::Range;

use emberlife_base::divisors::greatest_common_divisor;

use super::mask::Axes;

/// Places along each axis, in pixels and in order, such as the edges of cells or grid lines.
pub type Marks = Axes<Vec<f64>>;

/// A mark is rounded to a pixel when it is drawn, so marks may be this far out with each other.
pub const EDGE_SLACK: f64 = 1.25;
/// The middle of a line or a spot also depends on how thick it came out.
pub const MIDDLE_SLACK: f64 = 1.75;
/// Marks that are no further apart than this are one mark, drawn twice.
const SAME_MARK: f64 = 2.0;
/// Below this many pixels a cell, almost any marks would fit within the slack.
pub const LEAST_INEXACT_PITCH: f64 = 3.0;
/// Sizes are tried in steps that move the furthest mark by this many pixels.
const SEARCH_STEP: f64 = 0.1;
/// The pixels at the edge of a cell that may belong to its neighbour.
const RIM: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct Lattice {
    /// The pixels from one cell to the next.
    pub pitch: f64,
    /// A place on each axis at which a cell starts.
    pub phase: Axes<f64>,
}

/// One column or row of cells, in pixels. Each range is cut off at the edge of the picture.
pub struct Strip {
    pub whole: Range<usize>,
    /// All but the rim.
    pub inner: Range<usize>,
    /// The part that a live cell fills, whatever its shape.
    pub core: Range<usize>,
    pub is_cut: bool,
}

/// The least distance between two different marks.
pub fn least_distance(marks: &Marks) -> Option<f64> {
    distances(marks).filter(|&distance| distance > SAME_MARK).min_by(f64::total_cmp)
}

fn distances(marks: &Marks) -> impl Iterator<Item = f64> {
    marks.iter().flat_map(|marks| marks.windows(2).map(|pair| pair[1] - pair[0]))
}

/// How the marks of one axis sit on a lattice.
struct Alignment {
    /// The place at which a cell starts that suits them best.
    phase: f64,
    /// The pixels between the marks that are furthest out on either side.
    spread: f64,
}

/// A lattice, and the spread of the marks about it on its worse axis.
struct Fit {
    lattice: Lattice,
    spread: f64,
}

/// Aligns cells of `pitch` pixels with the marks of one axis. Returns `None` if the marks are
/// spread by more than `slack` pixels.
///
/// For example, at a pitch of 10 the marks 3, 13 and 24 are out by 0, 0 and 1 pixels. Their spread
/// is 1, and the phase is 3.5, which halves the error.
fn align(marks: &[f64], pitch: f64, slack: f64) -> Option<Alignment> {
    let first = marks.first().copied().unwrap_or(0.0);
    let (mut least, mut most) = (0.0_f64, 0.0_f64);
    for mark in marks {
        let distance = mark - first;
        // This is how far the mark is from being a whole number of cells after the first.
        let error = distance - (distance / pitch).round() * pitch;
        least = least.min(error);
        most = most.max(error);
        if most - least > slack {
            return None;
        }
    }
    Some(Alignment { phase: first + (least + most) / 2.0, spread: most - least })
}

impl Lattice {
    pub const PIXELS: Self = Self { pitch: 1.0, phase: [0.0; 2] };

    /// The lattice of this pitch that suits the marks, if they are within the slack on both axes.
    fn aligned(marks: &Marks, pitch: f64, slack: f64) -> Option<Fit> {
        let x = align(&marks[0], pitch, slack)?;
        let y = align(&marks[1], pitch, slack)?;
        Some(Fit {
            lattice: Self { pitch, phase: [x.phase, y.phase] },
            spread: x.spread.max(y.spread),
        })
    }

    /// The coarsest lattice of whole pixels that has every mark, unless that is single pixels.
    pub fn exact(marks: &Marks) -> Option<Self> {
        let pitch =
            distances(marks).map(|distance| distance as u64).fold(0, greatest_common_divisor);
        if pitch < 2 {
            return None;
        }
        Some(Self::aligned(marks, pitch as f64, 0.0)?.lattice)
    }

    /// Finds the lattice that has a cell starting at every mark, give or take `slack` pixels. Its
    /// pitch is within `slack` of `estimate`. Returns `None` if no pitch fits, or if the pitches
    /// that fit disagree on how many cells lie between the first mark and the last.
    pub fn fit(marks: &Marks, estimate: f64, slack: f64) -> Option<Self> {
        let smallest = (estimate - slack).max(LEAST_INEXACT_PITCH);
        let whole_pitch = estimate.round().max(LEAST_INEXACT_PITCH);
        // A whole number of pixels is likeliest. The middle of a bold line may be half a pixel out.
        if let Some(fit) = Self::aligned(marks, whole_pitch, 0.5) {
            return Some(fit.lattice);
        }
        // Otherwise every pitch near the estimate is tried, in small steps.
        // A span is the distance from the first mark to the last on one axis.
        let spans = marks.each_ref().map(|marks| match marks[..] {
            [first, .., last] => last - first,
            _ => 0.0,
        });
        // The marks span at most `span / smallest` cells, so a change of `step` in the pitch moves
        // the last of them by no more than `SEARCH_STEP` pixels.
        let step = SEARCH_STEP * smallest / spans[0].max(spans[1]).max(smallest);
        let pitches = (0..).map(|index| smallest + f64::from(index) * step);
        let pitches = pitches.take_while(|&pitch| pitch <= estimate + slack);
        let fits = Vec::from_iter(pitches.filter_map(|pitch| Self::aligned(marks, pitch, slack)));
        // The least and the greatest pitch that fit must agree on the number of cells.
        let cells_spanned = |lattice: Self| spans.map(|span| (span / lattice.pitch).round());
        if cells_spanned(fits.first()?.lattice) != cells_spanned(fits.last()?.lattice) {
            return None;
        }
        let best = fits.into_iter().min_by(|one, other| one.spread.total_cmp(&other.spread))?;
        Some(best.lattice)
    }

    /// The lattice of a known pitch whose cells start where the ink's edges gather. `edges[0][x]`
    /// is the number of edges at column x, and `edges[1][y]` the number at row y.
    ///
    /// The phase is the mean of the edges' places within a cell. That wraps round: at a pitch of
    /// 10, edges at 9 and 11 should give 0, where the plain mean of 9 and 1 is 5. So each place
    /// becomes an angle, with a full turn for each cell, and the mean of the angles is taken.
    pub fn of_pitch(edges: &Axes<Vec<usize>>, pitch: f64) -> Self {
        let phase = edges.each_ref().map(|counts| {
            let (mut sines, mut cosines) = (0.0, 0.0);
            for (place, &count) in counts.iter().enumerate() {
                let (sine, cosine) = (TAU * place as f64 / pitch).sin_cos();
                sines += sine * count as f64;
                cosines += cosine * count as f64;
            }
            sines.atan2(cosines) / TAU * pitch
        });
        Self { pitch, phase }
    }

    /// The lattice whose cells have their middles where this one's start.
    pub fn shifted_by_half(self) -> Self {
        Self { phase: self.phase.map(|phase| phase + self.pitch / 2.0), ..self }
    }

    /// The columns (axis 0) or rows (axis 1) of cells in a picture that is `length` pixels that
    /// way. The core of a solid cell is all of it but a blurred rim, and of any other its middle
    /// third.
    ///
    /// At a pitch of 9, the three ranges of a strip cover these pixels:
    ///
    /// ```text
    /// whole  #########
    /// inner  .#######.
    /// core   ..#####..   if `are_solid`
    /// core   ...###...   otherwise
    /// ```
    pub fn strips(&self, axis: usize, length: usize, are_solid: bool) -> Vec<Strip> {
        let Self { pitch, phase } = *self;
        // These are distances from the middle of a cell. A distance of 0.5 takes in one pixel.
        let whole = pitch / 2.0;
        let inner = (whole - RIM).max(0.5);
        let solid_core = if are_solid { inner - RIM } else { 0.0 };
        let core = (pitch / 6.0).max(solid_core).max(0.5);
        // The first cell starts before pixel 0, so that one which the picture cuts is included.
        let first_start = phase[axis].rem_euclid(pitch) - pitch;
        let middles = (0..).map(|index| first_start + (f64::from(index) + 0.5) * pitch);
        let strips = middles.take_while(|middle| middle - whole < length as f64).map(|middle| {
            // A pixel is in a range if its own middle is.
            let pixel = |place: f64| (place.round().max(0.0) as usize).min(length);
            let within = |radius: f64| pixel(middle - radius)..pixel(middle + radius);
            let is_cut = middle - core < -0.5 || middle + core > length as f64 + 0.5;
            Strip { whole: within(whole), inner: within(inner), core: within(core), is_cut }
        });
        strips.filter(|strip| !strip.inner.is_empty()).collect()
    }
}
