//! Rows of `0` and `1`, as typed or as a spreadsheet saves them. A matrix is its own grid.

use super::reader::Reader;
use super::text::Text;
use super::words::{after, is_comment, is_spreadsheet_error, number, quote, quote_first};
use crate::life::{Edges, Grid, Rect};
use crate::messages::error::{Error, Result};

/// Longer than any spelling of 0 or 1 that a program prints.
const LONGEST_VALUE: usize = 40;

fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';' | b'"' | b'\'')
}

fn trim(line: &[u8]) -> &[u8] {
    let line = &line[line.iter().take_while(|&&byte| is_separator(byte)).count()..];
    &line[..line.len() - line.iter().rev().take_while(|&&byte| is_separator(byte)).count()]
}

/// A line that holds no row: separators alone, a comment, or Excel's `sep=;`.
fn is_filler(line: &[u8]) -> bool {
    trim(line).is_empty()
        || is_comment(trim(line))
        || after(trim(line), "sep=").is_some_and(|rest| rest.len() <= 1)
}

/// Whether a line is meant as part of a matrix. A stray value may be in it, to be named by the reader.
pub fn is_row(line: &[u8]) -> bool {
    let fitting = line
        .iter()
        .filter(|&&byte| byte.is_ascii_digit() || is_separator(byte) || b".+".contains(&byte))
        .count();
    let fields = line.split(|byte| b",;\t".contains(byte));
    let cells = fields.clone().filter(|field| matches!(trim(field), b"0" | b"1")).count();
    is_filler(line)
        || is_spreadsheet_error(line)
        || cells * 2 >= fields.count()
        || matches!(trim(line), [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]) && fitting * 2 > line.len()
}

/// The numbers of a line that could give the size: `5`, `5 8`, `5,8` or `5x8`.
fn size(line: &[u8]) -> Option<[u64; 2]> {
    let words =
        line.split(|&byte| is_separator(byte) || matches!(byte, b'x' | b'X')).filter(|word| !word.is_empty());
    let side = |word: &[u8]| number(word.strip_suffix(b".0").unwrap_or(word)).filter(|_| word[0] != b'0');
    match words.take(3).map(side).collect::<Option<Vec<_>>>()?[..] {
        [side] => Some([side, side]),
        [first, second] => Some([first, second]),
        _ => None,
    }
}

pub fn read(reader: &mut Reader) -> Result<()> {
    let rule = reader.comments.small_r.take();
    let named = reader.set_spec(rule)?;
    if !named.is_plane() {
        return Err(Error::invalid("a matrix is its own grid, so its rule cannot name one"));
    }
    let mut rows = Rows::default();
    // The first line may be a size, a row, or (as `10` and `1 1` are) either until the next is seen.
    let mut stated: Option<([u64; 2], u64)> = None;
    let (mut seen, mut gaps, mut in_gap) = (0u64, 0, false);
    loop {
        let text = &mut reader.text;
        if is_comment(text.piece()) {
            reader.comments.take(text)?;
        } else if is_filler(text.piece()) && text.ends_line() {
            in_gap = rows.height > 0;
        } else {
            gaps += u64::from(std::mem::take(&mut in_gap));
            if seen == 0 {
                stated = size(text.piece()).map(|size| (size, text.number));
            }
            match rows.read(text) {
                Err(_) if seen == 0 && stated.is_some() => rows = Rows::default(),
                Ok(row)
                    if seen == 1 && stated.is_some() && rows.height == 1 && row.width != rows.shape.width =>
                {
                    rows = Rows { skipped: rows.shape.width, shape: row, height: 1, ..rows };
                    gaps = 0;
                }
                row => rows.accept(row?)?,
            }
            seen += 1;
        }
        if !reader.text.next_line()? {
            break;
        }
    }
    let (width, height) = (rows.shape.width, rows.height);
    if let Some((size, line)) =
        stated.filter(|&(size, _)| height < seen && size != [width, height] && size != [height, width])
    {
        reader.text.number = line;
        return Err(Error::invalid(format!(
            "as a size this line says {} by {}, but {height} rows of {width} cells follow, and it is not such a row",
            size[0], size[1]
        )));
    }
    if height == 0 {
        return Err(Error::invalid("the matrix has no rows"));
    }
    if gaps > 0 && gaps < height - 1 {
        reader.warnings.push("skipped empty lines between the rows of the matrix".into());
    }
    reader.set_grid(Grid::new(width, height, Edges::Dead)?)?;
    let corner = Rect::centred(width as i64, height as i64).min;
    for (y, x) in (0..height).flat_map(|y| (0..width).step_by(64).map(move |x| (y, x))) {
        let cells = rows.word(rows.skipped + y * width + x) & u64::MAX >> 64u64.saturating_sub(width - x);
        reader.canvas.bits(corner.offset(x as i64, y as i64), cells.into(), 1)?;
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Shape {
    /// Empty spreadsheet columns on the left.
    indent: u64,
    width: u64,
}

/// The cells in reading order, a bit each. They have no position until the last row is counted.
#[derive(Default)]
struct Rows {
    words: Vec<u64>,
    len: u64,
    /// Bits at the start that turned out to be the size.
    skipped: u64,
    shape: Shape,
    height: u64,
}

impl Rows {
    fn push(&mut self, live: bool) {
        if self.len.is_multiple_of(64) {
            self.words.push(0);
        }
        self.words[(self.len / 64) as usize] |= u64::from(live) << (self.len % 64);
        self.len += 1;
    }

    /// The 64 bits from `first` on.
    fn word(&self, first: u64) -> u64 {
        let word = |index: u64| u128::from(self.words.get(index as usize).copied().unwrap_or(0));
        ((word(first / 64) | word(first / 64 + 1) << 64) >> (first % 64)) as u64
    }

    fn accept(&mut self, row: Shape) -> Result<()> {
        let Shape { indent, width } = self.shape;
        if self.height > 0 && row.indent != indent {
            return Err(Error::invalid(format!(
                "column {}: this row and the one above start in different columns",
                row.indent.min(indent) + 1
            )));
        }
        if self.height > 0 && row.width != width {
            let column = indent + row.width.min(width) + 1;
            return Err(Error::invalid(format!(
                "column {column}: this row has {} cells, but the rows above have {width}",
                row.width
            )));
        }
        (self.shape, self.height) = (row, self.height + 1);
        Ok(())
    }

    /// Appends the cells of the current line.
    fn read(&mut self, text: &mut Text) -> Result<Shape> {
        let line = trim(text.piece());
        let joined = !line.iter().any(|&byte| is_separator(byte) || matches!(byte, b'.' | b'+'));
        // Where semicolons or tabs part the values, `1,0` is a decimal.
        let parts = |pair: &[u8]| pair[1] == b';' || pair[1] == b'\t' && !is_separator(pair[0]);
        let decimal_comma = line.contains(&b',') && line.windows(2).any(parts);
        let mut row = Values { rows: self, shape: Shape::default(), value: Vec::new(), delimiters: 0 };
        loop {
            for (i, &byte) in text.piece().iter().enumerate() {
                match byte {
                    b',' if decimal_comma => row.value.push(byte),
                    _ if is_separator(byte) => {
                        row.end_value()?;
                        row.delimiters += u64::from(matches!(byte, b',' | b';'));
                    }
                    b'0' | b'1' if joined => row.cell(byte == b'1')?,
                    _ if joined => return Err(row.stray(quote_first(&text.piece()[i..]))),
                    _ => row.value.push(byte),
                }
                if row.value.len() > LONGEST_VALUE {
                    return Err(row.stray(quote(&row.value)));
                }
            }
            if text.ends_line() || !text.advance()? {
                row.end_value()?;
                return Ok(row.shape);
            }
        }
    }
}

/// A row being read.
struct Values<'a> {
    rows: &'a mut Rows,
    shape: Shape,
    value: Vec<u8>,
    /// Commas and semicolons since the last cell.
    delimiters: u64,
}

impl Values<'_> {
    fn end_value(&mut self) -> Result<()> {
        let live = match self.value[..] {
            [] => return Ok(()),
            [digit @ (b'0' | b'1')] => digit == b'1',
            _ => self.decimal().ok_or_else(|| self.stray(quote(&self.value)))?,
        };
        self.value.clear();
        self.cell(live)
    }

    /// Reads `1.0`, `0,00` and `1.000000e+00`.
    fn decimal(&self) -> Option<bool> {
        let text = str::from_utf8(&self.value).ok()?.replace(',', ".");
        let value: f64 = text.parse().ok().filter(|_| text.contains(['.', 'e', 'E']))?;
        (value == 0.0 || value == 1.0).then_some(value == 1.0)
    }

    fn cell(&mut self, live: bool) -> Result<()> {
        match (self.shape.width, std::mem::take(&mut self.delimiters)) {
            (0, indent) => self.shape.indent = indent,
            (_, 2..) => return Err(self.stray("an empty value".into())),
            _ => {}
        }
        self.rows.push(live);
        self.shape.width += 1;
        Ok(())
    }

    fn stray(&self, value: String) -> Error {
        let indent = if self.shape.width == 0 { self.delimiters } else { self.shape.indent };
        let could_be_position =
            self.shape.width < 2 && self.rows.shape.width <= 2 && number::<i64>(&self.value).is_some();
        let advice =
            if could_be_position { "; a list of positions needs the first line #Life 1.06" } else { "" };
        Error::invalid(format!("column {}: {value} is not 0 or 1{advice}", indent + self.shape.width + 1))
    }
}
