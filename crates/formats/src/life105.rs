//! Life 1.05, blocks of rows at `#P x y`, and Life 1.06, one `x y` a line.
//!
//! Files often carry the wrong version number, so one reader takes both kinds of line.

use std::io::{self, Write};

use emberlife_base::error::{Error, Result};
use emberlife_life::{Pattern, Point};

use super::comments::point;
use super::plaintext::Row;
use super::reader::Reader;
use super::recognise::starts_another;
use super::words::{after, is_comment, words};

pub fn read(reader: &mut Reader) -> Result<()> {
    let mut row = Row::new(Point::default());
    let mut has_cells = false;
    loop {
        if let Some(block) = reader.comments.block.take() {
            // An error in the position is blamed on its `#P` line, so the number is put back only
            // on success.
            let current = std::mem::replace(&mut reader.text.number, block.line);
            row = Row::new(if block.text.is_empty() {
                Point::default()
            } else {
                position(&block.text)?
            });
            reader.text.number = current;
            reader.comments.used(&block);
        }
        let starts_line = reader.text.starts_line();
        let line = reader.text.piece().trim_ascii();
        if has_cells && starts_line && starts_another(&reader.text) {
            reader.text.put_back();
            return Ok(());
        }
        let more = if starts_line && is_comment(line) {
            if !is_version(line) {
                reader.comments.take(&mut reader.text)?;
            }
            if has_cells
                && (reader.comments.capital_r.is_some() || reader.comments.small_r.is_some())
            {
                return Err(Error::invalid("the rule must come before the cells"));
            }
            reader.text.next_line()?
        } else {
            // An empty line is not a row.
            if !(starts_line && line.is_empty()) {
                if !std::mem::replace(&mut has_cells, true) {
                    set_spec(reader)?;
                }
                read_cells(reader, &mut row)?;
            }
            reader.text.advance()?
        };
        if !more {
            return if has_cells { Ok(()) } else { set_spec(reader) };
        }
    }
}

/// Whether a line gives the format's version and nothing else.
fn is_version(line: &[u8]) -> bool {
    matches!(after(line, "#Life").map(<[u8]>::trim_ascii), Some([] | [b'1', b'.', b'0', _]))
}

fn set_spec(reader: &mut Reader) -> Result<()> {
    let rule = reader.comments.capital_r.take().or(reader.comments.small_r.take());
    reader.set_spec(rule).map(drop)
}

fn read_cells(reader: &mut Reader, row: &mut Row) -> Result<()> {
    let text = &reader.text;
    if text.starts_line()
        && matches!(text.piece().trim_ascii_start(), [b'0'..=b'9' | b'-' | b'+', ..])
    {
        return reader.canvas.run(position(text.short_line()?)?, 1, 1);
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
