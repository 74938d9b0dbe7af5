//! NumPy's `.npy` files, holding a matrix of states.
//!
//! An array of three dimensions is a stack of matrices, each of which is a *frame*.

use std::io::{self, Read, Write};

use emberlife_base::error::{Error, Result};
use emberlife_life::{Cells, Edges, Grid, Point, Rect, Rule, TILE, Turn, pack};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use super::canvas::Canvas;
use super::reader::Reader;
use super::rows::for_each_row_part;

pub const SIGNATURE: &[u8] = b"\x93NUMPY";

/// A header of numbers opens two brackets: its dictionary and the tuple of its shape. The rest are
/// allowed so that a small array of records gets its own message.
const MOST_BRACKETS: usize = 8;
const LONGEST_HEADER: u64 = 1 << 16;

/// So many values are read at once, which the cache can hold.
const BLOCK: usize = 1 << 15;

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

/// Why a value in the array is not one of the rule's states.
fn not_a_state(value: f64, rule: &Rule) -> Error {
    let last = rule.states() - 1;
    let is_byte = f64::from(value as u8) == value;
    let advice = if is_byte { "; open it under a rule that has that state" } else { "" };
    Error::invalid(format!(
        "the array holds {value}, but rule {rule} has states 0 to {last}{advice}"
    ))
}

/// Turns the little-endian bytes of some values into states, given the highest state. The error is
/// the first value that is no state.
type Decoder = fn(&[u8], &mut [u8], u8) -> Result<(), f64>;

/// The [`Decoder`] of bytes and booleans, which are states already.
fn copy_states(bytes: &[u8], states: &mut [u8], last: u8) -> Result<(), f64> {
    // The greatest byte is much quicker to find than the first that is too great.
    if bytes.iter().copied().max() > Some(last) {
        return convert_states(bytes, states, last, |[byte]| byte.into());
    }
    states.copy_from_slice(bytes);
    Ok(())
}

/// The work of a [`Decoder`] for values of `N` bytes.
fn convert_states<const N: usize>(
    bytes: &[u8],
    states: &mut [u8],
    last: u8,
    number: impl Fn([u8; N]) -> f64,
) -> Result<(), f64> {
    for (state, &bytes) in states.iter_mut().zip(bytes.as_chunks().0) {
        let value = number(bytes);
        *state = (value as u8).min(last);
        if f64::from(*state) != value {
            return Err(value);
        }
    }
    Ok(())
}

fn decoder(kind: &TypeStr) -> Result<Decoder> {
    macro_rules! decoder_of {
        ($number:ty) => {
            |bytes, states, last| {
                convert_states(bytes, states, last, |bytes| <$number>::from_le_bytes(bytes) as f64)
            }
        };
    }
    Ok(match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool | TypeChar::Uint, 1) => copy_states,
        (TypeChar::Uint, 2) => decoder_of!(u16),
        (TypeChar::Uint, 4) => decoder_of!(u32),
        (TypeChar::Uint, 8) => decoder_of!(u64),
        (TypeChar::Int, 1) => decoder_of!(i8),
        (TypeChar::Int, 2) => decoder_of!(i16),
        (TypeChar::Int, 4) => decoder_of!(i32),
        (TypeChar::Int, 8) => decoder_of!(i64),
        (TypeChar::Float, 4) => decoder_of!(f32),
        (TypeChar::Float, 8) => decoder_of!(f64),
        _ => {
            return Err(Error::invalid(format!(
                "the array's type is {kind}; save it with astype(\"uint8\")"
            )));
        }
    })
}

/// Draws up to 128 cells from `start` rightwards.
fn draw_row(states: &[u8], start: Point, canvas: &mut Canvas) -> Result<()> {
    let digits_in_use = states.iter().fold(0, |digits, state| digits | state);
    let Some(highest_digit) = digits_in_use.checked_ilog2() else { return Ok(()) };
    let mut planes = [0; u8::BITS as usize];
    let planes = &mut planes[..=highest_digit as usize];
    for (digit, plane) in planes.iter_mut().enumerate() {
        *plane = pack(states, digit);
    }
    // Each turn takes the leftmost cell that is still undrawn, and all others in its state.
    let mut undrawn = planes.iter().fold(0, |cells, plane| cells | plane);
    while undrawn != 0 {
        let state = states[undrawn.trailing_zeros() as usize];
        let mut alike = undrawn;
        for (digit, &plane) in planes.iter().enumerate() {
            alike &= if state >> digit & 1 == 1 { plane } else { !plane };
        }
        canvas.bits(start, alike, state)?;
        undrawn &= !alike;
    }
    Ok(())
}

/// Where an array's values belong. Only those of its last frame are drawn.
struct Layout {
    /// `[frames, height, width]`.
    sides: [u64; 3],
    /// The top-left cell of a frame.
    corner: Point,
}

impl Layout {
    /// Draws `states`, which start at `index` in an array whose last axis varies fastest, as in C.
    fn draw_by_rows(&self, mut states: &[u8], mut index: u64, canvas: &mut Canvas) -> Result<()> {
        let [frames, height, width] = self.sides;
        while !states.is_empty() {
            let [frame, y, x] = [index / (width * height), index / width % height, index % width];
            let len = (width - x).min(TILE as u64).min(states.len() as u64);
            let (row, rest) = states.split_at(len as usize);
            if frame == frames - 1 {
                draw_row(row, self.corner.offset(x as i64, y as i64), canvas)?;
            }
            states = rest;
            index += len;
        }
        Ok(())
    }

    /// As [`Self::draw_by_rows`], for an array whose first axis varies fastest, as in Fortran. Each
    /// column is drawn as a row from (0, 0), which [`Self::copy_transposed`] then puts right.
    fn draw_transposed(&self, states: &[u8], index: u64, canvas: &mut Canvas) -> Result<()> {
        let [frames, height, width] = self.sides;
        let transposed = Self { sides: [1, width, height], corner: Point::default() };
        if frames == 1 {
            return transposed.draw_by_rows(states, index, canvas);
        }
        // A cell's states in all the frames lie side by side.
        let indexed = (index..).zip(states);
        let last_frame = indexed.filter(|(index, _)| index % frames == frames - 1);
        let last_frame = Vec::from_iter(last_frame.map(|(_, &state)| state));
        transposed.draw_by_rows(&last_frame, index / frames, canvas)
    }

    /// Draws `cells` in their place, with rows and columns swapped.
    fn copy_transposed(&self, cells: &Cells, canvas: &mut Canvas) -> Result<()> {
        for (pos, tile) in cells.tiles() {
            let tile = tile.turned(Turn::Clockwise).turned(Turn::FlipX);
            let corner = self.corner.offset(pos.origin().y, pos.origin().x);
            for row in 0..TILE {
                draw_row(&tile.row_values(row as usize), corner.offset(0, row), canvas)?;
            }
        }
        Ok(())
    }
}

/// Reads an array, which is its own grid as every other matrix is. Returns how many frames it has.
pub fn read(mut input: impl Read, reader: &mut Reader) -> Result<u64> {
    let header = NpyHeader::from_reader(&header(&mut input)?[..]).map_err(unreadable)?;
    let sides @ [frames, height, width] = sides(header.shape())?;
    let grid = Grid::new(width, height, Edges::Dead)?;
    reader.set_spec(None)?;
    reader.set_grid(grid);
    let DType::Plain(kind) = header.dtype() else {
        return Err(Error::invalid("the array holds records, and not numbers"));
    };
    let decode = decoder(&kind)?;
    let value_size = kind.size_field() as usize;
    let last_state = (reader.spec.rule.states() - 1) as u8;
    let layout = Layout { sides, corner: grid.rect().min };

    let count = frames * height * width;
    let mut bytes = vec![0; BLOCK * value_size];
    let mut states = vec![0; BLOCK];
    let mut transposed = Canvas::new(reader.options.budget);
    let mut first = 0;
    while first < count {
        let len = (count - first).min(BLOCK as u64) as usize;
        let bytes = &mut bytes[..len * value_size];
        let states = &mut states[..len];
        input.read_exact(bytes).map_err(unreadable)?;
        if kind.endianness() == Endianness::Big {
            bytes.chunks_mut(value_size).for_each(<[u8]>::reverse);
        }
        decode(bytes, states, last_state).map_err(|value| not_a_state(value, &reader.spec.rule))?;
        match header.order() {
            Order::C => layout.draw_by_rows(states, first, &mut reader.canvas)?,
            Order::Fortran => layout.draw_transposed(states, first, &mut transposed)?,
        }
        first += len as u64;
    }
    let (transposed, _) = transposed.finish();
    layout.copy_transposed(&transposed, &mut reader.canvas)?;
    if frames > 1 {
        reader.warnings.push(format!("the array has {frames} frames, and the last was taken"));
    }
    Ok(frames)
}

pub fn write(cells: &Cells, frame: Rect, out: &mut impl Write) -> io::Result<()> {
    // The signature and the text's length take 10 bytes, and the text is padded so that the values
    // start at a multiple of 64.
    const VERSION: [u8; 2] = [1, 0];
    const TEXT_LENGTH: u16 = 118;
    let shape = format!("({}, {})", frame.height(), frame.width());
    let text = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}, }}");
    out.write_all(&[SIGNATURE, &VERSION, &TEXT_LENGTH.to_le_bytes()].concat())?;
    writeln!(out, "{text:0$}", usize::from(TEXT_LENGTH) - 1)?;
    for_each_row_part(cells, frame, |_, states| out.write_all(states))
}
