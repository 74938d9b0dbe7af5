//! Reads the cells of a lattice, and checks that they account for the picture.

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

/// Whether a cell is inked, and its colour.
fn read_cell(ink: &Ink, [column, row]: Axes<&Strip>) -> Result<(bool, Rgba), Doubt> {
    let inner = || ink.visible([column.inner.clone(), row.inner.clone()]);
    let core = || ink.visible([column.core.clone(), row.core.clone()]);
    let Some(inked) = inner().find(|&place| ink.mask.get(place)) else {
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
    if column.is_cut || row.is_cut {
        let is_filled = 2 * inner().filter(|&place| ink.mask.get(place)).count() >= inner().count();
        let colours = inner().map(|place| ink.image.get(place));
        let strongest = colours.max_by_key(|&colour| contrast(colour, ink.background));
        return match strongest {
            Some(colour) if is_filled => Ok((true, colour)),
            _ => Err(Doubt::NoCell(inked)),
        };
    }
    let colour = ink.image.get(core().next().ok_or(Doubt::NoCell(inked))?);
    let is_filled =
        |place| ink.mask.get(place) && contrast(ink.image.get(place), colour) < LEAST_CONTRAST;
    if core().all(is_filled) { Ok((true, colour)) } else { Err(Doubt::NoCell(inked)) }
}

/// `are_solid` says that the cells are known to fill their squares. In an export, whose background
/// `is_known`, anything that is not ink is dead.
pub fn sample(
    ink: &Ink,
    lattice: Lattice,
    are_solid: bool,
    is_known: bool,
) -> Result<Sample, Doubt> {
    if !ink.lines.are_thin_for(lattice.pitch) {
        return Err(Doubt::NoLattice);
    }
    let strips = [0, 1].map(|axis| lattice.strips(axis, ink.mask.size[axis], are_solid));
    let mut inked = Mask::from_fn(strips.each_ref().map(Vec::len), |_| false);
    let mut first_colour = None;
    let mut has_several_colours = false;
    let mut faint = 0;
    let mut ink_in_cells = 0;
    let mut unclear = None;
    let mut dullest = (f32::MAX, [0; 2]);
    let mut brightest = 0.0_f32;
    for [x, y] in places(inked.area()) {
        let [column, row] = [&strips[0][x], &strips[1][y]];
        let (is_inked, colour) = read_cell(ink, [column, row])?;
        let place = [column.inner.start, row.inner.start];
        if ink.is_unclear(colour) && (is_inked || !is_known) {
            unclear.get_or_insert(place);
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
        brightest = brightest.max(glow);
        if glow < dullest.0 {
            dullest = (glow, place);
        }
    }
    let spilt = ink.mask.count().saturating_sub(ink_in_cells);
    let Some(colour) = first_colour else { return Err(Doubt::NoLattice) };
    if spilt as f64 > MOST_SPILT * ink_in_cells as f64 {
        return Err(Doubt::NoLattice);
    }
    if !is_known && dullest.0 < LEAST_LIGHTNESS * brightest {
        unclear.get_or_insert(dullest.1);
    }
    if let Some(place) = unclear {
        return Err(Doubt::Shade(place));
    }
    let is_mostly_outside = |strip: &Strip| (strip.whole.len() as f64) < lattice.pitch / 2.0;
    let uncut = strips.each_ref().map(|strips| {
        let is_cut = |strip: &Strip| (strip.whole.len() as f64) < lattice.pitch.floor();
        let start = usize::from(is_cut(&strips[0]));
        start..(strips.len() - usize::from(is_cut(&strips[strips.len() - 1]))).max(start)
    });
    Ok(Sample {
        uncut,
        inked,
        pitch: lattice.pitch,
        skipped: strips.map(|strips| usize::from(is_mostly_outside(&strips[0]))),
        colours: [ink.background, colour],
        has_several_colours,
        faint,
        are_round: false,
    })
}
