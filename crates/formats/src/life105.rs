//! Life 1.05, blocks of rows at `#P x y`, and Life 1.06, one `x y` a line.
//!
//! Files often carry the wrong version number, so one reader takes both kinds of line.
//!
//! A *piece* of the text is a line, or a part of a very long one, so a row may be drawn in parts.

use std::io::{self, Write};

use emberlife_base::error::{Error, Result};
use emberlife_life::{Pattern, Point};

use super::comments::{Setting, point};
use super::plaintext::Row;
use super::reader::Reader;
use super::recognise::starts_another;
use super::words::{after, is_comment, words};

/// Reads from the current line on, up to the next pattern or the end of the text.
///
/// Each turn of the loop takes one piece, which is a comment, an empty line or cells. `row` is
/// where the next `.` or `*` of a Life 1.05 block goes.
pub fn read(reader: &mut Reader) -> Result<()> {
    let mut row = Row::new(Point::default());
    let mut has_cells = false;
    loop {
        // A `#P` line that has just been taken in as a comment starts a new block.
        if let Some(setting) = reader.comments.block_corner.take() {
            row = Row::new(block_corner(reader, &setting)?);
        }
        let starts_line = reader.text.starts_line();
        let line = reader.text.piece().trim_ascii();
        if has_cells && starts_line && starts_another(&reader.text) {
            reader.text.put_back();
            return Ok(());
        }
        let has_more = if starts_line && is_comment(line) {
            if !is_version(line) {
                reader.comments.take(&mut reader.text)?;
            }
            if has_cells
                && (reader.comments.capital_r_rule.is_some()
                    || reader.comments.small_r_rule.is_some())
            {
                return Err(Error::invalid("the rule must come before the cells"));
            }
            reader.text.next_line()?
        } else {
            // An empty line is not a row.
            if !(starts_line && line.is_empty()) {
                // The comments above the first cell settle the rule.
                if !has_cells {
                    has_cells = true;
                    set_spec(reader)?;
                }
                read_cells(reader, &mut row)?;
            }
            reader.text.advance()?
        };
        if !has_more {
            // A file with no cells has not had its rule settled yet.
            return if has_cells { Ok(()) } else { set_spec(reader) };
        }
    }
}

/// The position in a `#P` line, which is the origin if it gives none.
fn block_corner(reader: &mut Reader, setting: &Setting) -> Result<Point> {
    // An error is blamed on the setting's line, so the number is put back only on success.
    let current = std::mem::replace(&mut reader.text.number, setting.line);
    let corner = if setting.text.is_empty() { Point::default() } else { position(&setting.text)? };
    reader.text.number = current;
    reader.comments.used(setting);
    Ok(corner)
}

/// Whether a line gives the format's version and nothing else.
fn is_version(line: &[u8]) -> bool {
    matches!(after(line, "#Life").map(<[u8]>::trim_ascii), Some([] | [b'1', b'.', b'0', _]))
}

fn set_spec(reader: &mut Reader) -> Result<()> {
    let rule = reader.comments.take_either_rule();
    reader.set_spec(rule).map(drop)
}

/// Draws the current piece, which is either one cell's `x y` or a part of a block's row.
fn read_cells(reader: &mut Reader, row: &mut Row) -> Result<()> {
    let text = &reader.text;
    let starts_with_number =
        matches!(text.piece().trim_ascii_start(), [b'0'..=b'9' | b'-' | b'+', ..]);
    if text.starts_line() && starts_with_number {
        let cell = position(text.short_line()?)?;
        return reader.canvas.run(cell, 1, 1);
    }
    row.draw(text.piece(), &mut reader.canvas)?;
    if text.ends_line() { row.end() } else { Ok(()) }
}

fn position(line: &[u8]) -> Result<Point> {
    let mut words = words(line);
    let position = point(words.next(), words.next())?;
    match words.next() {
        Some(_) => Err(Error::invalid("a position has only two numbers, x and y")),
        None => Ok(position),
    }
}

/// Writes Life 1.06, which has no comments.
pub fn write(pattern: &Pattern, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "#Life 1.06")?;
    pattern.cells.for_each_run(|run| {
        (run.start.x..run.start.x + run.len).try_for_each(|x| writeln!(out, "{x} {}", run.start.y))
    })
}

/// The bytes that [`write`] would write.
pub fn size(pattern: &Pattern) -> u128 {
    // This is the length of a number as text, with any minus sign.
    let digits = |n: i64| u128::from(n.unsigned_abs().max(1).ilog10() + 1 + u32::from(n < 0));
    let mut bytes = "#Life 1.06\n".len() as u128;
    for (pos, tile) in pattern.cells.tiles() {
        let min = pos.rect().min;
        let max = pos.rect().max;
        // Where a tile's corners have as many digits as each other, so do all its cells. The 2 is a
        // blank and a line end.
        bytes += if (digits(min.x), digits(min.y)) == (digits(max.x), digits(max.y)) {
            u128::from(tile.population()) * (digits(min.x) + digits(min.y) + 2)
        } else {
            tile.iter(pos).map(|(p, _)| digits(p.x) + digits(p.y) + 2).sum()
        };
    }
    bytes
}
