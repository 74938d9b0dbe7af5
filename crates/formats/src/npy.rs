//! NumPy's `.npy` files, holding a matrix of states.
//!
//! An array of three dimensions is a stack of matrices, each of which is a *frame*.

use std::io::{self, BufReader, Cursor, Read, Write};

use emberlife_base::error::{Error, Result};
use emberlife_life::{Cells, Edges, Grid, Point, Rect};
use npyz::{DType, NpyFile, Order, TypeChar, WriteOptions, WriterBuilder};

use super::reader::Reader;

pub const SIGNATURE: &[u8] = b"\x93NUMPY";

/// A header of numbers opens two brackets: its dictionary and the tuple of its shape. The rest are
/// allowed so that a small array of records gets its own message.
const MOST_BRACKETS: usize = 8;
const LONGEST_HEADER: u64 = 1 << 16;

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::invalid(format!("this NumPy file cannot be read: {error}"))
}

/// The file up to the end of its header. The parser takes exponential time over nested brackets, so
/// those are refused first.
fn header(input: &mut impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read_more =
        |bytes: &mut Vec<u8>, count: u64| input.take(count).read_to_end(bytes).map_err(unreadable);
    // Two bytes of version follow the signature, and then the header's length, little-endian.
    read_more(&mut bytes, SIGNATURE.len() as u64 + 2)?;
    let length_start = bytes.len();
    let is_first_version = bytes.get(SIGNATURE.len()) == Some(&1);
    // The length takes two bytes in version 1, and four in later ones.
    read_more(&mut bytes, if is_first_version { 2 } else { 4 })?;
    let length =
        bytes[length_start..].iter().rfold(0, |length, &byte| length << 8 | u64::from(byte));
    if length > LONGEST_HEADER {
        return Err(unreadable("its header is too long"));
    }
    let text_start = bytes.len();
    read_more(&mut bytes, length)?;
    let brackets = bytes[text_start..].iter().filter(|byte| b"([{".contains(byte)).count();
    if brackets > MOST_BRACKETS {
        return Err(unreadable("its header is nested too deeply for an array of numbers"));
    }
    Ok(bytes)
}

/// The `[frames, height, width]` of an array of this shape.
///
/// ```text
/// (20, 30)      [1, 20, 30]
/// (20, 30, 1)   [1, 20, 30]   an image with one colour channel
/// (5, 20, 30)   [5, 20, 30]
/// (1, 20, 1)    [1, 20, 1]    one frame of one column
/// ```
fn sides(shape: &[u64]) -> Result<[u64; 3]> {
    let not_a_grid = || {
        Error::invalid(format!("the array's shape is {shape:?}, and a grid has rows and columns"))
    };
    let sides = match *shape {
        [height, width] | [height @ 2..=u64::MAX, width, 1] => [1, height, width],
        [frames, height, width] => [frames, height, width],
        _ => return Err(not_a_grid()),
    };
    match sides.into_iter().try_fold(1, u64::checked_mul) {
        // The array has no cells, or more than can be counted.
        Some(0) | None => Err(not_a_grid()),
        Some(_) => Ok(sides),
    }
}

/// The state that a value in the array stands for. It is refused unless the rule has that state.
fn state_of(value: f64, reader: &Reader) -> Result<u8> {
    let rule = &reader.spec.rule;
    let last = rule.states() - 1;
    let is_state = value.fract() == 0.0 && (0.0..=f64::from(u8::MAX)).contains(&value);
    if is_state && value <= f64::from(last) {
        return Ok(value as u8);
    }
    let advice = if is_state { "; open it under a rule that has that state" } else { "" };
    Err(Error::invalid(format!(
        "the array holds {value}, but rule {rule} has states 0 to {last}{advice}"
    )))
}

/// Draws the last frame, with its top-left cell at `corner`.
fn draw<T: npyz::Deserialize>(
    file: NpyFile<impl Read>,
    to_f64: fn(T) -> f64,
    corner: Point,
    reader: &mut Reader,
) -> Result<()> {
    let [frames, height, width] = sides(file.shape())?;
    let is_by_rows = file.order() == Order::C;
    for (index, value) in (0..).zip(file.data().map_err(unreadable)?) {
        let value = to_f64(value.map_err(unreadable)?);
        if value == 0.0 {
            continue;
        }
        let state = state_of(value, reader)?;
        // In C's order the last axis varies fastest, and in Fortran's the first does.
        let [frame, y, x] = match is_by_rows {
            true => [index / (width * height), index / width % height, index % width],
            false => [index % frames, index / frames % height, index / (frames * height)],
        };
        if frame == frames - 1 {
            reader.canvas.run(corner.offset(x as i64, y as i64), 1, state)?;
        }
    }
    Ok(())
}

/// Reads an array, which is its own grid as every other matrix is. Returns how many frames it has.
pub fn read(input: impl Read, reader: &mut Reader) -> Result<u64> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    let header = header(&mut input)?;
    let file = NpyFile::new(Cursor::new(header).chain(input)).map_err(unreadable)?;
    let [frames, height, width] = sides(file.shape())?;
    let grid = Grid::new(width, height, Edges::Dead)?;
    reader.set_spec(None)?;
    reader.set_grid(grid);
    let corner = grid.rect().min;
    let DType::Plain(kind) = file.dtype() else {
        return Err(Error::invalid("the array holds records, and not numbers"));
    };
    match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool, _) => draw::<bool>(file, f64::from, corner, reader),
        (TypeChar::Uint, 1) => draw::<u8>(file, f64::from, corner, reader),
        (TypeChar::Uint, 2) => draw::<u16>(file, f64::from, corner, reader),
        (TypeChar::Uint, 4) => draw::<u32>(file, f64::from, corner, reader),
        (TypeChar::Uint, 8) => draw::<u64>(file, |value| value as f64, corner, reader),
        (TypeChar::Int, 1) => draw::<i8>(file, f64::from, corner, reader),
        (TypeChar::Int, 2) => draw::<i16>(file, f64::from, corner, reader),
        (TypeChar::Int, 4) => draw::<i32>(file, f64::from, corner, reader),
        (TypeChar::Int, 8) => draw::<i64>(file, |value| value as f64, corner, reader),
        (TypeChar::Float, 4) => draw::<f32>(file, f64::from, corner, reader),
        (TypeChar::Float, 8) => draw::<f64>(file, f64::from, corner, reader),
        _ => Err(Error::invalid(format!(
            "the array's type is {kind}; save it with astype(\"uint8\")"
        ))),
    }?;
    if frames > 1 {
        reader.warnings.push(format!("the array has {frames} frames, and the last was taken"));
    }
    Ok(frames)
}

pub fn write(cells: &Cells, frame: Rect, out: &mut impl Write) -> io::Result<()> {
    let cells = cells.flattened(frame);
    let shape = [frame.height() as u64, frame.width() as u64];
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(frame.points().map(|cell| cells.get(cell)))?;
    writer.finish()
}
