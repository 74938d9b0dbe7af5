//! Pictures of `.` and `O`: plaintext (`.cells`), and dblife with its run counts.
//!
//! A *piece* of the text is a line, or a part of a very long one, so a row may be drawn in parts.

use std::io::{self, Write};

use emberlife_base::error::{Error, Result};
use emberlife_life::{Notes, Pattern, Point, Rect};

use super::canvas::Canvas;
use super::comments::{self, beyond_limit};
use super::reader::Reader;
use super::recognise::starts_another;
use super::rows::write_rows;
use super::words::quote_first;

/// Reads from the current line on. `empty_rows` lie between the `!` comments and that line. A
/// second name starts another pattern.
pub fn read(reader: &mut Reader, empty_rows: i64) -> Result<()> {
    let rule = reader.comments.small_r_rule.take();
    reader.set_spec(rule)?;
    let mut row = Row { has_counts: true, ..Row::new(Point::new(0, empty_rows)) };
    let mut has_rows = false;
    loop {
        let text = &reader.text;
        let line = reader.text.piece().trim_ascii();
        // A `!Name:` line below some rows starts another pattern only if this one has a name.
        let is_own_name = line.starts_with(b"!") && !reader.comments.has_name();
        if has_rows && text.starts_line() && starts_another(text) && !is_own_name {
            reader.text.put_back();
            return Ok(());
        }
        let has_more = if text.starts_line() && line.starts_with(b"!") {
            reader.comments.take(&mut reader.text)?;
            reader.text.next_line()?
        } else {
            has_rows = true;
            // A dblife command such as `1k28h@!` counts as an empty row.
            if !line.ends_with(b"@!") {
                row.draw(text.piece(), &mut reader.canvas)?;
            }
            if text.ends_line() {
                row.end()?;
            }
            reader.text.advance()?
        };
        if !has_more {
            return Ok(());
        }
    }
}

/// A place in a picture.
pub struct Row {
    left: i64,
    at: Point,
    count: Option<i64>,
    has_counts: bool,
}

impl Row {
    pub fn new(corner: Point) -> Self {
        Self { left: corner.x, at: corner, count: None, has_counts: false }
    }

    /// Draws part of a row and moves on. In dblife a count may repeat the cell after it, as in
    /// `3O`.
    pub fn draw(&mut self, mut bytes: &[u8], canvas: &mut Canvas) -> Result<()> {
        let is_live = |byte: u8| matches!(byte, b'O' | b'o' | b'*');
        let is_cell = |byte: u8| is_live(byte) | (byte == b'.');
        while let Some(&byte) = bytes.first() {
            let mut bytes_taken = 1;
            let mut cells = 0;
            match (byte, self.count) {
                (b'0'..=b'9', count) if self.has_counts => {
                    let count =
                        count.unwrap_or(0).saturating_mul(10).saturating_add((byte - b'0').into());
                    if count > Rect::PLANE.width() {
                        return Err(beyond_limit());
                    }
                    self.count = Some(count);
                }
                (b' ' | b'\t', _) => {}
                _ if !is_cell(byte) => {
                    return Err(Error::invalid(format!(
                        "{} is not a cell; use . and O",
                        quote_first(bytes)
                    )));
                }
                (_, Some(count)) => {
                    cells = count.max(1);
                    self.count = None;
                    if is_live(byte) {
                        canvas.run(self.at, cells, 1)?;
                    }
                }
                (_, None) => {
                    // Cells without a count go to the canvas together, as many as fit in a `u128`.
                    bytes_taken = bytes.iter().take(128).take_while(|&&byte| is_cell(byte)).count();
                    // The fold starts from the right, so that the leftmost cell ends in bit 0.
                    let bits = bytes[..bytes_taken]
                        .iter()
                        .rfold(0, |bits, &byte| bits << 1 | u128::from(is_live(byte)));
                    canvas.bits(self.at, bits, 1)?;
                    cells = bytes_taken as i64;
                }
            }
            self.at.x = self.at.x.saturating_add(cells);
            bytes = &bytes[bytes_taken..];
        }
        Ok(())
    }

    pub fn end(&mut self) -> Result<()> {
        self.at = Point::new(self.left, self.at.y + 1);
        match self.count {
            Some(count) => Err(Error::invalid(format!("the count {count} has no . or O after it"))),
            None => Ok(()),
        }
    }
}

/// The lines above the cells.
pub fn heading(notes: &Notes) -> Vec<u8> {
    if *notes == Notes::default() {
        // Other programs know the format by its first character.
        return b"!\n".into();
    }
    let mut lines = Vec::new();
    comments::write(notes, ["!Name:", "!Author:", "!"], &mut lines)
        .expect("writing to memory cannot fail");
    lines
}

pub fn write(pattern: &Pattern, frame: Rect, out: &mut impl Write) -> io::Result<()> {
    out.write_all(&heading(&pattern.notes))?;
    write_rows(&pattern.cells, frame, [[b'.'], [b'O']], out)
}
