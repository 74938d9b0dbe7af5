//! Reads a picture as a pattern. The commonest colour is dead, and what stands out from it is live.

use std::io::{Cursor, Read};

use rustc_hash::FxHashMap;

use super::encoding;
use super::reader::Reader;
use crate::error::{Error, Result};
use crate::life::{Cells, Point};

pub const SIGNATURE: &[u8] = b"\x89PNG";

/// The key of the text in an exported PNG that gives its pixels a cell and then its background, as
/// in `8 #08080c`. Without it a block could not be told from one large cell.
pub const SCALE_KEY: &str = "Cell size and background";

const MOST_PIXELS: u64 = 1 << 26;
/// A pixel is dead up to the first of these shares of the greatest contrast, and live from the
/// second on. One in between is unclear.
const DEAD_UP_TO: f32 = 0.33;
const LIVE_FROM: f32 = 0.55;
/// A picture may have one unclear pixel for so many live ones.
const LIVE_FOR_AN_UNCLEAR: usize = 20;
/// The least difference in a channel, out of 255, that tells two states apart.
const LEAST_CONTRAST: u8 = 48;

type Rgba = [u8; 4];

pub struct Image {
    pub width: usize,
    /// In reading order.
    pub pixels: Vec<Rgba>,
}

/// What an export says of itself.
#[derive(Clone, Copy)]
struct Legend {
    cell_size: f64,
    background: Rgba,
}

impl Legend {
    fn parse(text: &str) -> Option<Self> {
        let (size, colour) = text.split_once(' ')?;
        let hex_color::HexColor { r, g, b, a } = hex_color::HexColor::parse_rgb(colour).ok()?;
        Some(Self { cell_size: size.parse().ok()?, background: [r, g, b, a] })
    }
}

fn difference(one: Rgba, other: Rgba) -> u8 {
    (0..4).map(|channel| one[channel].abs_diff(other[channel])).max().unwrap_or(0)
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    crate::divisors::greatest_common_divisor(a as u64, b as u64) as usize
}

/// The places along one axis at which runs of live pixels start, and those at which they end.
struct Edges {
    starts: Vec<usize>,
    ends: Vec<usize>,
}

impl Edges {
    /// `is_live` takes a place along the axis and then one across it.
    fn of([along, across]: [usize; 2], is_live: impl Fn(usize, usize) -> bool) -> Self {
        let is_set = |place: usize, line| place < along && is_live(place, line);
        let turns_to = |wanted: bool| {
            let turns = |place: usize, line| {
                is_set(place, line) == wanted && is_set(place.wrapping_sub(1), line) != wanted
            };
            (0..=along).filter(|&place| (0..across).any(|line| turns(place, line))).collect()
        };
        Self { starts: turns_to(true), ends: turns_to(false) }
    }

    fn all(&self) -> Vec<usize> {
        let mut all = [&self.starts[..], &self.ends].concat();
        all.sort_unstable();
        all.dedup();
        all
    }
}

/// The greatest distance that every gap between places in a list is a multiple of.
fn common_gap<'a>(lists: impl IntoIterator<Item = &'a Vec<usize>>) -> usize {
    let gaps = lists.into_iter().flat_map(|list| list.windows(2).map(|pair| pair[1] - pair[0]));
    gaps.fold(0, greatest_common_divisor)
}

/// The pixels from one cell to the next.
fn find_pitch(axes: &[Edges; 2], size: [usize; 2]) -> Result<usize> {
    let edges = axes.each_ref().map(Edges::all);
    let side = axes[0].ends[0] - axes[0].starts[0];
    // With grid lines every cell stands alone, a little smaller than the distance to the next.
    let ruled = common_gap(axes.iter().flat_map(|axis| [&axis.starts, &axis.ends]));
    if side >= 3 && ruled > side && ruled - side <= side.div_ceil(4) {
        return Ok(ruled);
    }
    let mut pitch = common_gap(&edges);
    if pitch <= 3 {
        // So fine a picture is taken to be cut at the edges of cells.
        let margins = size.into_iter().chain(edges.iter().map(|edges| edges[0]));
        pitch = margins.fold(pitch, greatest_common_divisor);
    }
    let gaps = edges.iter().flat_map(|edges| edges.windows(2).map(|pair| pair[1] - pair[0]));
    let narrowest = gaps.min().unwrap_or(1);
    if edges.iter().all(|edges| edges.len() == 2) && narrowest == pitch && side == pitch && side > 1
    {
        return Err(Error::invalid("it shows one square, so the size of a cell cannot be told"));
    }
    if pitch <= 2 && narrowest >= 4 {
        return Err(Error::invalid(
            "its cells are not all the same whole number of pixels; save it at a whole zoom",
        ));
    }
    Ok(pitch)
}

impl Image {
    fn commonest_colour(&self) -> Rgba {
        let mut counts: FxHashMap<Rgba, usize> = FxHashMap::default();
        for run in self.pixels.chunk_by(|a, b| a == b) {
            *counts.entry(run[0]).or_default() += run.len();
        }
        let commonest = counts.into_iter().max_by_key(|&(colour, count)| (count, colour));
        commonest.map_or([0; 4], |(colour, _)| colour)
    }

    /// Whether each pixel is live.
    fn live_pixels(&self, background: Rgba) -> Result<Vec<bool>> {
        // Pixels that cannot be seen are alike, whatever their colours.
        let contrast = |&pixel: &Rgba| match pixel[3].max(background[3]) {
            0 => 0,
            _ => difference(pixel, background),
        };
        let greatest = self.pixels.iter().map(contrast).max().unwrap_or(0);
        if greatest < LEAST_CONTRAST {
            return Err(Error::invalid("it has no cells that stand out from its background"));
        }
        let share = |pixel: &Rgba| f32::from(contrast(pixel)) / f32::from(greatest);
        let live = Vec::from_iter(self.pixels.iter().map(|pixel| share(pixel) >= LIVE_FROM));
        let live_count = live.iter().filter(|&&is_live| is_live).count();
        let not_dead = self.pixels.iter().filter(|pixel| share(pixel) > DEAD_UP_TO).count();
        if (not_dead - live_count) * LIVE_FOR_AN_UNCLEAR > live_count {
            return Err(Error::invalid(
                "it has many shades between dark and light, as a photograph or a blurred picture \
                 does, so its cells cannot be told",
            ));
        }
        Ok(live)
    }

    /// The live cells, and how many pixels wide they were found to be.
    pub fn cells(&self) -> Result<(Cells, usize)> {
        self.cells_by(None)
    }

    fn cells_by(&self, legend: Option<Legend>) -> Result<(Cells, usize)> {
        let width = self.width;
        let height = self.pixels.len() / width.max(1);
        let background = legend.map_or_else(|| self.commonest_colour(), |it| it.background);
        if legend.is_some() && self.pixels.iter().all(|&pixel| pixel == background) {
            return Ok((Cells::default(), 1));
        }
        if let Some(Legend { cell_size, .. }) = legend
            && (cell_size < 1.0 || cell_size.fract() != 0.0)
        {
            return Err(Error::invalid(format!(
                "it was exported at {cell_size} pixels a cell, and only a whole scale reads back"
            )));
        }
        let live = self.live_pixels(background)?;
        let is_live = |x: usize, y: usize| live[y * width + x];
        let axes =
            [Edges::of([width, height], is_live), Edges::of([height, width], |y, x| is_live(x, y))];
        let pitch = match legend {
            Some(legend) => legend.cell_size as usize,
            None => find_pitch(&axes, [width, height])?,
        };
        // Each cell is read at its middle. An end is used, since a cell at the start may be cut.
        let middles = |axis: &Edges, length: usize| {
            let end = axis.ends[0] - 1;
            let middle = end + pitch - (pitch - 1) / 2;
            (middle % pitch..length).step_by(pitch)
        };
        let mut cells = Cells::default();
        for (row, y) in (0..).zip(middles(&axes[1], height)) {
            for (column, x) in (0..).zip(middles(&axes[0], width)) {
                if is_live(x, y) {
                    cells.set(Point::new(column, row), 1);
                }
            }
        }
        Ok((cells, pitch))
    }
}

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
    let texts = &frames.info().uncompressed_latin1_text;
    let legend = texts.iter().find(|text| text.keyword == SCALE_KEY);
    let legend = legend.and_then(|text| Legend::parse(&text.text));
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

pub fn read(input: impl Read, reader: &mut Reader) -> Result<()> {
    let mut bytes = Vec::new();
    input.take(8 * MOST_PIXELS).read_to_end(&mut bytes).map_err(encoding::unreadable)?;
    let (image, legend) = decode(bytes)?;
    let (cells, pitch) = image.cells_by(legend)?;
    if legend.is_none() && pitch > 1 {
        reader.warnings.push(format!("took each {pitch} x {pitch} pixels for one cell"));
    }
    reader.set_spec(None)?;
    cells.for_each_run(|run| reader.canvas.run(run.start, run.len, 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Black cells on white, cut off at odd places. `line` pixels of each cell are a grid line.
    fn drawn(cells: &Cells, scale: f64, line: usize) -> Image {
        let width = (9.3 * scale) as usize;
        let pixel = |index: usize| {
            let [x, y] = [index % width + scale as usize / 3, index / width];
            let cell = Point::new((x as f64 / scale) as i64, (y as f64 / scale) as i64);
            match cells.get(cell) {
                _ if x % (scale as usize) < line || y % (scale as usize) < line => [220; 4],
                0 => [255; 4],
                _ => [0, 0, 0, 255],
            }
        };
        Image { width, pixels: (0..width * width).map(pixel).collect() }
    }

    #[test]
    fn the_size_of_a_cell_is_found_with_or_without_grid_lines() {
        let ship = Cells::picture(".O..O O.... O...O OOOO.").moved(2, 2);
        for (scale, line) in [(1, 0), (5, 0), (8, 1), (16, 2)] {
            let (cells, pitch) = drawn(&ship, scale as f64, line).cells().unwrap();
            let corner = cells.bounds().unwrap().min;
            assert_eq!((cells.moved(2 - corner.x, 2 - corner.y), pitch), (ship.clone(), scale));
        }
    }

    #[test]
    fn a_picture_whose_cells_cannot_be_told_is_refused() {
        let cause = |image: Image| image.cells().unwrap_err().to_string();
        let ship = Cells::picture(".O..O O.... O...O OOOO.").moved(2, 2);
        assert!(cause(drawn(&ship, 7.5, 0)).contains("whole number of pixels"));
        assert!(cause(drawn(&Cells::picture("OO OO").moved(2, 2), 8.0, 0)).contains("one square"));
        let shades = (0..=255).map(|grey| [grey, grey, grey, 255]).collect();
        assert!(cause(Image { width: 16, pixels: shades }).contains("photograph"));
    }
}
