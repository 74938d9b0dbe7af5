//! Tries each way in which a picture may show cells, until one accounts for it.
//!
//! *Ink* is the pixels that stand out from the background, and *spots* are separate patches of it
//! that all have one size. A *lattice* is a grid of square cells, whose *pitch* is the pixels from
//! one to the next. A *sample* is the cells as read on a lattice, and a *doubt* is why that failed.

use super::doubt::Doubt;
use super::image::{Image, Rgba};
use super::ink::{Ink, Shape};
use super::lattice::{EDGE_SLACK, LEAST_INEXACT_PITCH, Lattice, MIDDLE_SLACK, least_distance};
use super::lines::Lines;
use super::mask::{Axes, Mask, places};
use super::sampling::{Drawing, Sample, sample};

/// The least share of its square that a cell with gaps is wide, and that a round one is. Smaller
/// ones may as well have dead cells between them.
const NARROWEST_SQUARE: f64 = 0.55;
const NARROWEST_ROUND: f64 = 0.3;
/// Ink is too solid to be single pixels if these shares of it lie in squares of 2 and of 3 pixels.
/// Ash has about a quarter in its blocks, and a soup a few percent in squares of 3.
const TOO_SOLID: [(usize, f64); 2] = [(2, 0.8), (3, 0.33)];
/// This many spots are more likely large cells than a pattern of single pixels.
const TELLING_SPOTS: usize = 3;
/// The number of edges, their share of the pixels and their longest row in a stretched picture.
const TELLING_EDGES: usize = 16;
const CLOSE_EDGES: f64 = 0.45;
const MOST_EDGES_IN_A_ROW: usize = 4;
/// A frame in the background's colour may hide this many pixels of the outermost cells.
const HIDDEN_BY_FRAME: f64 = 2.0;

/// What is known of a picture from outside its pixels.
#[derive(Clone, Copy, Default)]
pub struct Known {
    pub cell_size: Option<f64>,
    /// Only an export tells this.
    pub background: Option<Rgba>,
}

/// Reads the cells of a picture. Unless their size is `known`, they must be larger than a pixel.
/// The background is the known one, or else the commonest colour.
pub fn explain(image: &Image, known: Known) -> Result<Sample, Doubt> {
    if let Some(background) = known.background {
        return explain_against(image, background, known);
    }
    let commonest = image.commonest_colour();
    let sample = explain_against(image, commonest, known)?;
    // If every whole cell is ink, and they have several colours, the commonest colour was that of
    // thick grid lines. The next commonest is then the true background.
    let is_all_inked = places(sample.uncut.clone()).all(|place| sample.inked.get(place));
    if is_all_inked && sample.has_several_colours {
        return explain_against(image, image.commonest_colour_but(Some(commonest)), known);
    }
    Ok(sample)
}

/// Finds the cells that stand out from one background. Lines are first set aside as a grid. If that
/// fails and they may be cells, they are then read as cells.
fn explain_against(image: &Image, background: Rgba, known: Known) -> Result<Sample, Doubt> {
    let explain_with = |lines: Lines| {
        let ink = Ink::new(image, background, lines).ok_or(Doubt::Blank)?;
        let explained = match known.cell_size {
            Some(size) => by_size(&ink, size, known.background.is_some()),
            None => by_marks(&ink),
        };
        match explained {
            Err(Doubt::NoLattice | Doubt::NoCell(_)) if ink.is_blurred() => Err(Doubt::Blurred),
            explained => explained,
        }
    };
    let lines = Lines::find(image, background);
    if lines.is_empty() {
        return explain_with(lines);
    }
    // What looks like a line may be a row of cells. A frame or a grid is not, unless the size of a
    // cell says so.
    let may_be_cells = match known.cell_size {
        Some(size) => !lines.are_thin_for(size),
        None => !lines.enclose(),
    };
    match explain_with(lines) {
        Err(_) if may_be_cells => explain_with(Lines::default()),
        explained => explained,
    }
}

/// The cells of a picture in which each is one pixel. Any picture of two colours could be read so,
/// and therefore it must show no sign of larger cells.
pub fn explain_pixels(image: &Image) -> Result<Sample, Doubt> {
    let background = image.commonest_colour();
    let ink = Ink::new(image, background, Lines::default()).ok_or(Doubt::Blank)?;
    // The signs are a frame or a grid, several spots of one size, edges spaced as in an enlarged
    // picture, and ink that is mostly solid patches.
    let has_larger_cells = Lines::find(image, background).enclose()
        || ink.spots().is_some_and(|spots| spots.count >= TELLING_SPOTS)
        || ink.edges().iter().all(|edges| is_stretched(edges))
        || TOO_SOLID.iter().any(|&(side, share)| ink.mask.share_in_squares(side) >= share);
    if has_larger_cells {
        return Err(Doubt::NoLattice);
    }
    sample(&ink, Lattice::PIXELS, Drawing::Solid)
}

/// Whether edges are many and close, and yet never fall at several pixels in a row. They do that
/// where a picture has been enlarged by less than twice, so that every few lines one is repeated.
fn is_stretched(edges: &[f64]) -> bool {
    let [first, .., last] = edges[..] else { return false };
    let mut rows_of_edges = edges.chunk_by(|one, next| next - one == 1.0);
    edges.len() >= TELLING_EDGES
        && edges.len() as f64 >= CLOSE_EDGES * (last - first)
        && rows_of_edges.all(|row| row.len() <= MOST_EDGES_IN_A_ROW)
}

/// The first sample that accounts for the picture, or else the first doubt that says more than
/// `NoLattice`. A try is `None` if it found no lattice to sample.
fn first_that_fits(
    tries: impl IntoIterator<Item = Option<Result<Sample, Doubt>>>,
) -> Result<Sample, Doubt> {
    let mut doubt = Doubt::NoLattice;
    for tried in tries.into_iter().flatten() {
        match (tried, doubt) {
            (Ok(sample), _) => return Ok(sample),
            (Err(newer), Doubt::NoLattice) => doubt = newer,
            (Err(_), _) => {}
        }
    }
    Err(doubt)
}

/// The cells of a picture whose cell size is given. A size that a person gives may be a pixel out,
/// or have been rounded. So if it fails, sizes near it are fitted to the lines, spots and edges.
fn by_size(ink: &Ink, size: f64, is_export: bool) -> Result<Sample, Doubt> {
    let drawing = if is_export { Drawing::Export } else { Drawing::Unknown };
    let read = |lattice: Lattice| sample(ink, lattice, drawing);
    let as_given = read(Lattice::of_pitch(&ink.edge_counts(), size));
    let spots = ink.spots().filter(|spots| spots.side as f64 <= size + EDGE_SLACK);
    let longest_side = ink.mask.size[0].max(ink.mask.size[1]) as f64;
    let can_be_fitted = (LEAST_INEXACT_PITCH..=longest_side).contains(&size);
    let mut sample = if as_given.is_ok() || !can_be_fitted {
        as_given
    } else {
        // Grid lines and edges lie where cells start. Spots mark the cells' middles, so a lattice
        // that is fitted to them is moved by half a cell.
        let by_spots = spots.as_ref().and_then(|it| Lattice::fit(&it.middles, size, MIDDLE_SLACK));
        let lattices = [
            Lattice::fit(&ink.lines.inner_middles(), size, MIDDLE_SLACK),
            by_spots.map(Lattice::shifted_by_half),
            Lattice::fit(&ink.edges(), size, EDGE_SLACK),
        ];
        let fitted = lattices.map(|lattice| lattice.map(read));
        first_that_fits([Some(as_given)].into_iter().chain(fitted))
    }?;
    sample.are_round = spots.is_some_and(|spots| spots.shape == Shape::Round);
    Ok(sample)
}

/// The cells of a picture whose cell size is not known. Grid lines are tried first, and then spots
/// or else edges. If all fail, the doubt from the lines is the last resort.
fn by_marks(ink: &Ink) -> Result<Sample, Doubt> {
    let by_lines = by_lines(ink);
    if let Some(Ok(sample)) = by_lines {
        return Ok(sample);
    }
    first_that_fits([by_spots(ink).or_else(|| by_edges(ink)), by_lines])
}

/// Reads cells that lie between grid lines. `None` means that the picture has no regular grid.
fn by_lines(ink: &Ink) -> Option<Result<Sample, Doubt>> {
    let middles = ink.lines.inner_middles();
    if middles.iter().any(Vec::is_empty) {
        return None;
    }
    let lattice = Lattice::fit(&middles, least_distance(&middles)?, MIDDLE_SLACK)?;
    Some(sample(ink, lattice, Drawing::Unknown))
}

/// Reads cells that stand apart, of which some two must be in neighbouring rows or columns. `None`
/// means that the ink is not such spots on a lattice.
fn by_spots(ink: &Ink) -> Option<Result<Sample, Doubt>> {
    let spots = ink.spots()?;
    let estimate = least_distance(&spots.middles)?;
    let lattice = Lattice::fit(&spots.middles, estimate, MIDDLE_SLACK)?.shifted_by_half();
    let side = spots.side as f64;
    let is_plausible = match spots.shape {
        Shape::Square => side >= NARROWEST_SQUARE * lattice.pitch && side < lattice.pitch,
        Shape::Round => side >= NARROWEST_ROUND * lattice.pitch && side <= lattice.pitch + 1.0,
        Shape::Other => false,
    };
    if !is_plausible {
        return None;
    }
    // Blocks that are one cell apart look just the same: two cells wide, and one every three.
    if spots.shape == Shape::Square && 3.0 * side == 2.0 * lattice.pitch {
        return Some(Err(Doubt::Squares(spots.side)));
    }
    let are_round = spots.shape == Shape::Round;
    Some(sample(ink, lattice, Drawing::Unknown).map(|sample| Sample { are_round, ..sample }))
}

/// Reads cells that fill their squares and run together, from where the ink starts and ends. A
/// whole number of pixels a cell is tried first. `None` means that no lattice suits the edges.
fn by_edges(ink: &Ink) -> Option<Result<Sample, Doubt>> {
    let edges = ink.edges();
    // This fits a pitch that need not be whole. It leaves out the edges near the picture's sides,
    // where a frame may have cut the cells.
    let inexact = || {
        let mut inner_edges = edges.clone();
        for (along_axis, side) in inner_edges.iter_mut().zip(ink.mask.size) {
            along_axis
                .retain(|&edge| edge > HIDDEN_BY_FRAME && edge < side as f64 - HIDDEN_BY_FRAME);
        }
        Lattice::fit(&inner_edges, least_distance(&inner_edges)?, EDGE_SLACK)
    };
    let lattices =
        Lattice::exact(&edges).into_iter().chain(std::iter::once_with(inexact).flatten());
    let mut doubt = None;
    for lattice in lattices {
        match sample(ink, lattice, Drawing::Solid) {
            // No pattern is all squares of 3 x 3, so these are parts of larger cells.
            Ok(sample) if sample.inked.share_in_squares(3) == 1.0 => {}
            // If all the squares stand alone, each may be one cell or a block of four.
            Ok(sample) if are_lone(&sample.inked) => {
                return Some(Err(Doubt::Squares(sample.pitch.round() as usize)));
            }
            Ok(sample) => return Some(Ok(sample)),
            Err(newer) => doubt = doubt.or(Some(newer)),
        }
    }
    doubt.map(Err)
}

/// Whether no cell has a neighbour at its side or two at its corners, as if each were a block.
fn are_lone(cells: &Mask) -> bool {
    cells.set_places().all(|[x, y]| {
        let near = places([x, y].map(|at| at.saturating_sub(1)..at + 2));
        let is_neighbour = |&place: &Axes<usize>| place != [x, y] && cells.get(place);
        near.filter(is_neighbour).count() < 2 && !cells.get([x + 1, y]) && !cells.get([x, y + 1])
    })
}
