//! NumPy's `.npy` files, holding a matrix of 0 and 1.

use std::io::{self, Read, Write};

use npyz::{DType, NpyFile, Order, TypeChar, WriteOptions, WriterBuilder};

use super::text::TEXT_LIMIT;
use crate::life::{Cells, Rect};
use crate::messages::error::{Error, Result};

pub const SIGNATURE: &[u8] = b"\x93NUMPY";

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::invalid(format!("this NumPy file cannot be read: {error}"))
}

fn cells<T: npyz::Deserialize>(file: NpyFile<impl Read>, number: fn(T) -> f64) -> Result<Vec<bool>> {
    let cell = |value: io::Result<T>| match number(value.map_err(unreadable)?) {
        0.0 => Ok(false),
        1.0 => Ok(true),
        other => Err(Error::invalid(format!("the array holds {other}, and a cell is 0 or 1"))),
    };
    file.data().map_err(unreadable)?.map(cell).collect()
}

/// The array as the text of a nested list, so that it is placed and sized as every other matrix is.
pub fn as_text(input: impl Read) -> Result<Vec<u8>> {
    let file = NpyFile::new(input).map_err(unreadable)?;
    let &[height @ 1..=u64::MAX, width @ 1..=u64::MAX] = file.shape() else {
        return Err(Error::invalid(format!(
            "the array's shape is {:?}, and a grid has rows and columns",
            file.shape()
        )));
    };
    if width.saturating_mul(height) > TEXT_LIMIT / 4 {
        return Err(Error::invalid(format!("an array of {height} x {width} is too large; use .rle")));
    }
    let (width, height) = (width as usize, height as usize);
    let [down, across] = if file.order() == Order::C { [width, 1] } else { [1, height] };
    let DType::Plain(kind) = file.dtype() else {
        return Err(Error::invalid("the array holds records, and not numbers"));
    };
    let cells = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool, _) => cells::<bool>(file, f64::from),
        (TypeChar::Uint, 1) => cells::<u8>(file, f64::from),
        (TypeChar::Uint, 2) => cells::<u16>(file, f64::from),
        (TypeChar::Uint, 4) => cells::<u32>(file, f64::from),
        (TypeChar::Uint, 8) => cells::<u64>(file, |value| value as f64),
        (TypeChar::Int, 1) => cells::<i8>(file, f64::from),
        (TypeChar::Int, 2) => cells::<i16>(file, f64::from),
        (TypeChar::Int, 4) => cells::<i32>(file, f64::from),
        (TypeChar::Int, 8) => cells::<i64>(file, |value| value as f64),
        (TypeChar::Float, 4) => cells::<f32>(file, f64::from),
        (TypeChar::Float, 8) => cells::<f64>(file, f64::from),
        _ => Err(Error::invalid(format!("the array's type is {kind}; save it with astype(\"uint8\")"))),
    }?;
    let mut text = b"[".to_vec();
    for y in 0..height {
        text.push(b'[');
        for x in 0..width {
            text.extend([
                b'0' + u8::from(cells[y * down + x * across]),
                if x + 1 < width { b',' } else { b']' },
            ]);
        }
        text.extend(if y + 1 < height { b",\n" } else { b"]\n" });
    }
    Ok(text)
}

pub fn write(cells: &Cells, frame: Rect, out: &mut impl Write) -> io::Result<()> {
    let (cells, shape) = (cells.flattened(frame), [frame.height() as u64, frame.width() as u64]);
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(frame.points().map(|cell| cells.get(cell)))?;
    writer.finish()
}
