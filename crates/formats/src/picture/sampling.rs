//! Reads the cells of a lattice, and checks that they account for the picture.
//!
//! A *lattice* is the grid of square cells, its *pitch* is the pixels from one cell to the next,
//! and a *strip* is one column or row of it. *Ink* is the pixels that stand out from the
//! background. A cell's *rim* is its outermost pixels, which may belong to a neighbour, and its
//! *core* is the middle part that a live cell of any shape fills.

use std::ops::Range;

use super::doubt::Doubt;
use super::image::{LEAST_CONTRAST, Rgba, contrast, lightness};
use super::ink::Ink;
use super::lattice::{Lattice, Strip};
use super::mask::{Area, Axes, Mask, places};

/// On black, a viewer's trail of dead cells may be pure blue. That has all the contrast of a live
/// cell, but less than this share of its lightness.
const LEAST_LIGHTNESS: f32 = 0.25;
/// The ink that may spill into the rims of dead cells, as a share of that in live ones.
const MOST_SPILT: f64 = 0.25;
/// A dead cell with this much contrast is worth a word.
const FAINT_FROM: u8 = 24;

/// What is known of how the cells were drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drawing {
    /// The cells may have gaps between them, or be round.
    Unknown,
    /// The cells fill their squares.
    Solid,
    /// It is one of our exports, so its background is known and anything that is not ink is dead.
    Export,
}

/// The cells of a picture. It is still open which of its two kinds is live.
pub struct Sample {
    /// The cells that are not in the background's colour.
    pub inked: Mask,
    pub pitch: f64,
    /// The strips before the first whose middle is in the picture.
    pub skipped: Axes<usize>,
    /// The cells that show in full. The others may be no more than a frame.
    pub uncut: Area,
    /// The colour of the background, and of the first inked cell.
    pub colours: [Rgba; 2],
    pub has_several_colours: bool,
    /// The cells that were taken for background, though they have a tint.
    pub faint: usize,
    /// Whether the inked cells are round, as dead ones never are.
    pub are_round: bool,
}

/// Whether the cell in a column and a row is inked, and its colour. An inked cell must have its
/// core filled with one colour, and any other must have no ink inside its rim.
fn read_cell(ink: &Ink, [column, row]: Axes<&Strip>) -> Result<(bool, Rgba), Doubt> {
    let inner = || ink.visible([column.inner.clone(), row.inner.clone()]);
    let core = || ink.visible([column.core.clone(), row.core.clone()]);
    // With no ink inside its rim the cell is blank, and any visible pixel gives its colour.
    let Some(first_ink) = inner().find(|&place| ink.mask.get(place)) else {
        if let Some(place) = core().chain(inner()).next() {
            return Ok((false, ink.image.get(place)));
        }
        // A frame hides all but the rim, which is too little to go by.
        let mut rim = ink.visible([column.whole.clone(), row.whole.clone()]);
        return match rim.find(|&place| ink.mask.get(place)) {
            Some(place) => Err(Doubt::NoCell(place)),
            None => Ok((false, ink.background)),
        };
    };
    // The side of the picture cuts off the core, so ink in half of what shows is enough.
    if column.is_cut || row.is_cut {
        let is_filled = 2 * inner().filter(|&place| ink.mask.get(place)).count() >= inner().count();
        let colours = inner().map(|place| ink.image.get(place));
        let strongest = colours.max_by_key(|&colour| contrast(colour, ink.background));
        return match strongest {
            Some(colour) if is_filled => Ok((true, colour)),
            _ => Err(Doubt::NoCell(first_ink)),
        };
    }
    let colour = ink.image.get(core().next().ok_or(Doubt::NoCell(first_ink))?);
    let is_filled =
        |place| ink.mask.get(place) && contrast(ink.image.get(place), colour) < LEAST_CONTRAST;
    if core().all(is_filled) { Ok((true, colour)) } else { Err(Doubt::NoCell(first_ink)) }
}

/// Reads every cell of a lattice. It is refused if a cell is partly filled or of an unclear shade,
/// or if much of the ink lies outside the inked cells.
///
/// One pass over the cells marks the inked ones and gathers figures for the checks that follow it.
/// Ink is *spilt* if it lies in no inked cell. A cell is *faint* if it is not inked but has a tint.
pub fn sample(ink: &Ink, lattice: Lattice, drawing: Drawing) -> Result<Sample, Doubt> {
    let are_solid = drawing == Drawing::Solid;
    let is_export = drawing == Drawing::Export;
    if !ink.lines.are_thin_for(lattice.pitch) {
        return Err(Doubt::NoLattice);
    }
    let strips = [0, 1].map(|axis| lattice.strips(axis, ink.mask.size[axis], are_solid));
    let mut inked = Mask::from_fn(strips.each_ref().map(Vec::len), |_| false);
    let mut first_colour = None;
    let mut has_several_colours = false;
    let mut faint = 0;
    let mut ink_in_cells = 0;
    let mut unclear_place = None;
    // A cell's glow is how far its lightness is from that of the background.
    let mut least_glow = f32::MAX;
    let mut greatest_glow = 0.0_f32;
    let mut dullest_place = [0; 2];
    for [x, y] in places(inked.area()) {
        let [column, row] = [&strips[0][x], &strips[1][y]];
        let (is_inked, colour) = read_cell(ink, [column, row])?;
        let place = [column.inner.start, row.inner.start];
        // In one of our own exports, only an inked cell's shade can raise a doubt.
        if ink.is_unclear(colour) && (is_inked || !is_export) {
            unclear_place.get_or_insert(place);
        }
        if !is_inked {
            faint += usize::from(contrast(colour, ink.background) >= FAINT_FROM);
            continue;
        }
        inked.set([x, y], true);
        let pixels = places([column.whole.clone(), row.whole.clone()]);
        ink_in_cells += pixels.filter(|&place| ink.mask.get(place)).count();
        has_several_colours |=
            contrast(colour, *first_colour.get_or_insert(colour)) >= LEAST_CONTRAST;
        let glow = (lightness(colour) - lightness(ink.background)).abs();
        greatest_glow = greatest_glow.max(glow);
        if glow < least_glow {
            least_glow = glow;
            dullest_place = place;
        }
    }
    let spilt = ink.mask.count().saturating_sub(ink_in_cells);
    let Some(colour) = first_colour else { return Err(Doubt::NoLattice) };
    if spilt as f64 > MOST_SPILT * ink_in_cells as f64 {
        return Err(Doubt::NoLattice);
    }
    if !is_export && least_glow < LEAST_LIGHTNESS * greatest_glow {
        unclear_place.get_or_insert(dullest_place);
    }
    if let Some(place) = unclear_place {
        return Err(Doubt::Shade(place));
    }
    let is_mostly_outside = |strip: &Strip| (strip.whole.len() as f64) < lattice.pitch / 2.0;
    Ok(Sample {
        uncut: strips.each_ref().map(|strips| uncut_strips(strips, lattice.pitch)),
        inked,
        pitch: lattice.pitch,
        skipped: strips.map(|strips| usize::from(is_mostly_outside(&strips[0]))),
        colours: [ink.background, colour],
        has_several_colours,
        faint,
        // Only the callers that have looked at the spots of ink can tell, and they set this.
        are_round: false,
    })
}

/// The indices of the strips that show in full. Only the first and the last can be cut.
fn uncut_strips(strips: &[Strip], pitch: f64) -> Range<usize> {
    let is_cut = |strip: &Strip| (strip.whole.len() as f64) < pitch.floor();
    let start = usize::from(is_cut(&strips[0]));
    let end = strips.len() - usize::from(is_cut(&strips[strips.len() - 1]));
    start..end.max(start)
}
