//! Reads a picture as a pattern, but only if its cells account for all that it shows.
//!
//! 1. The commonest colour is the background. Thin `lines` that cross the whole picture are set
//!    aside as a grid or a frame, and whatever else stands out is `ink`.
//! 2. A `lattice` of square cells is fitted to the grid lines, to the middles of separate spots, or
//!    to the edges of the ink (`explain`). A cell need not be a whole number of pixels.
//! 3. In `sampling`, each cell must be either empty or filled. Anything else is a `doubt`.
//! 4. The same is tried on the `board` of a figure, if that has its own background or the whole
//!    picture fails. Last of all it is tried with one cell for each pixel.
//! 5. A margin, round cells or a clear majority must show which colour is `live`.
//!
//! An *export* is a picture that we wrote, and its *legend* is what its text chunks say of it.

mod board;
mod doubt;
mod explain;
mod image;
mod ink;
mod lattice;
mod lines;
mod live;
mod mask;
mod sampling;
#[cfg(test)]
mod tests;

use std::io::{Cursor, Read};

use emberlife_base::error::{Error, Result};
use emberlife_life::Cells;

use self::board::Board;
use self::doubt::Doubt;
use self::explain::{Known, explain, explain_pixels};
pub use self::image::Image;
use self::image::Rgba;
use self::sampling::Sample;
use super::encoding;
use super::reader::Reader;

pub const SIGNATURE: &[u8] = b"\x89PNG";

/// The key of the text in an exported PNG that gives its pixels a cell and then its background, as
/// in `8 #08080c`. Without it a block could not be told from one large cell.
pub const SCALE_KEY: &str = "Cell size and background";
/// The key of the text that lists an export's colours for cells that have lately died.
pub const GHOSTS_KEY: &str = "Dead cell colours";
/// The key of the text that names an export's rule, if that has more than two states.
pub const STATES_KEY: &str = "Rule of many states";

const MOST_PIXELS: u64 = 1 << 26;
/// The most that a PNG stores for a pixel: four channels of 16 bits.
const MOST_BYTES_A_PIXEL: u64 = 8;

/// What an export says of itself.
struct Legend {
    cell_size: f64,
    background: Rgba,
    ghosts: Vec<Rgba>,
    rule_of_many_states: Option<String>,
}

fn parse_colour(text: &str) -> Option<Rgba> {
    let hex_color::HexColor { r, g, b, a } = hex_color::HexColor::parse_rgb(text).ok()?;
    Some([r, g, b, a])
}

impl Legend {
    /// What the texts in a PNG say, or `None` if it is not one of our exports.
    fn of(info: &png::Info) -> Option<Self> {
        let text = |key: &str| {
            let chunk = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == key)?;
            Some(chunk.text.as_str())
        };
        let (size, background) = text(SCALE_KEY)?.split_once(' ')?;
        let ghosts = text(GHOSTS_KEY).unwrap_or_default().split(' ').take(usize::from(u8::MAX));
        Some(Self {
            cell_size: size.parse().ok().filter(|size: &f64| size.is_finite())?,
            background: parse_colour(background)?,
            ghosts: ghosts.filter_map(parse_colour).collect(),
            rule_of_many_states: text(STATES_KEY).map(emberlife_base::wording::printable),
        })
    }

    /// The cells of the export. `cell_size` is for one that has been resized since.
    fn cells(&self, mut image: Image, cell_size: Option<f64>) -> Result<Cells> {
        if let Some(rule) = &self.rule_of_many_states {
            return Err(Error::invalid(format!(
                "it was exported under {rule:.60}, and its colours do not tell that rule's states; \
                 keep such a world as .rle, .mc or .ember"
            )));
        }
        // The ghosts are the colours of cells that have lately died.
        for pixel in image.pixels.iter_mut().filter(|pixel| self.ghosts.contains(pixel)) {
            *pixel = self.background;
        }
        if image.pixels.iter().all(|&pixel| pixel == self.background) {
            return Ok(Cells::default());
        }
        let size = cell_size.unwrap_or(self.cell_size);
        if size < 1.0 || (size < lattice::LEAST_INEXACT_PITCH && size.fract() != 0.0) {
            return Err(Error::invalid(format!(
                "it was exported at {size} pixels a cell, and below 3 only a whole scale reads back"
            )));
        }
        let known = Known { cell_size: Some(size), background: Some(self.background) };
        let sample = explain(&image, known).map_err(|doubt| doubt.into_error(Some(size)))?;
        Ok(sample.inked_cells())
    }
}

impl Image {
    /// The live cells, and what the user should hear of how they were told.
    pub fn cells(&self) -> Result<(Cells, Vec<String>)> {
        self.cells_of_size(None)
    }

    /// As `cells`, with the pixels from one cell to the next if the user has given them. A picture
    /// that leaves it open which colour is live is then read by a convention, and not refused.
    fn cells_of_size(&self, cell_size: Option<f64>) -> Result<(Cells, Vec<String>)> {
        let sample = self.sample(cell_size).map_err(|doubt| doubt.into_error(cell_size))?;
        if cell_size.is_none() && !sample.is_ink_clearly_live() {
            return Err(Doubt::Inverse(sample.pitch).into_error(None));
        }
        Ok(sample.into_cells())
    }

    /// Finds the cells, by trying these in turn:
    ///
    /// ```text
    /// 1. the board of a figure, if its background differs from the page's
    /// 2. the whole picture, if that shows clearly which colour is live
    /// 3. the board of a figure, whatever its background
    /// 4. the whole picture, though it is unclear which colour is live
    /// 5. one cell for each pixel, unless `cell_size` is given or the board has raised a doubt
    /// ```
    fn sample(&self, cell_size: Option<f64>) -> Result<Sample, Doubt> {
        let known = Known { cell_size, background: None };
        let board = Board::find(self);
        // Seen against the page, such a board's dead cells would pass for live ones or for a grid.
        if let Some(board) = board.as_ref().filter(|board| board.has_its_own_background())
            && let Some(on_board) = self.sample_board(board, known)
        {
            return on_board;
        }
        let whole = explain(self, known);
        if whole.as_ref().is_ok_and(Sample::is_ink_clearly_live) {
            return whole;
        }
        let on_board = board.and_then(|board| self.sample_board(&board, known));
        let doubt = match (whole, on_board) {
            (_, Some(Ok(on_board))) => return Ok(on_board),
            (Ok(whole), _) => return Ok(whole),
            (Err(_), Some(Err(board_doubt))) => return Err(board_doubt),
            (Err(doubt), None) => doubt,
        };
        if cell_size.is_some() {
            return Err(doubt);
        }
        // If single pixels fail too, the earlier doubt is reported, unless it is `NoLattice`, which
        // tells the user least.
        explain_pixels(self).map_err(|pixel_doubt| match doubt {
            Doubt::NoLattice => pixel_doubt,
            _ => doubt,
        })
    }

    /// The cells on the board of a figure, or `None` if it is blank and so is no board after all.
    fn sample_board(&self, board: &Board, known: Known) -> Option<Result<Sample, Doubt>> {
        let corner = board.area.each_ref().map(|span| span.start);
        match explain(&self.cropped(&board.area), known) {
            // A rectangle with nothing on it is a cell, or several.
            Err(Doubt::Blank) => None,
            Ok(sample) if board.leaves_out_cells(sample.pitch) => Some(Err(Doubt::NoLattice)),
            explained => Some(explained.map_err(|doubt| doubt.moved_by(corner))),
        }
    }
}

/// The pixels of a PNG, and what it says of itself if it is one of our exports.
fn decode(bytes: Vec<u8>) -> Result<(Image, Option<Legend>)> {
    let damaged = |error| Error::invalid(format!("the PNG cannot be read: {error}"));
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(
        png::Transformations::normalize_to_color8() | png::Transformations::ALPHA,
    );
    let mut frames = decoder.read_info().map_err(damaged)?;
    let (width, height) = frames.info().size();
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        return Err(Error::invalid(format!(
            "it is {width} x {height} pixels, over the limit of {MOST_PIXELS}"
        )));
    }
    let legend = Legend::of(frames.info());
    let mut samples = vec![0; frames.output_buffer_size().unwrap_or(0)];
    let frame = frames.next_frame(&mut samples).map_err(damaged)?;
    let pixel = |channels: &[u8]| match *channels {
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue, alpha] => [red, green, blue, alpha],
        _ => unreachable!("the decoder was asked for eight bits and an alpha channel"),
    };
    let pixels = samples[..frame.buffer_size()].chunks(frame.color_type.samples()).map(pixel);
    Ok((Image { width: frame.width as usize, pixels: pixels.collect() }, legend))
}

/// Reads a PNG onto the reader's canvas. An export is read by its legend, and any other picture by
/// what it shows.
pub fn read(input: impl Read, reader: &mut Reader) -> Result<()> {
    let mut bytes = Vec::new();
    input
        .take(MOST_BYTES_A_PIXEL * MOST_PIXELS)
        .read_to_end(&mut bytes)
        .map_err(encoding::unreadable)?;
    let (image, legend) = decode(bytes)?;
    let cell_size = reader.options.cell_size;
    let (cells, notices) = match legend {
        Some(legend) => (legend.cells(image, cell_size)?, Vec::new()),
        None => image.cells_of_size(cell_size)?,
    };
    reader.warnings.extend(notices);
    reader.set_spec(None)?;
    cells.for_each_run(|run| reader.canvas.run(run.start, run.len, 1))
}
