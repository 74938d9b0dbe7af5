//! Reads an RLE: its header, where its body goes, and the comments among its lines.
//!
//! The *body* is the runs, such as `bo$2bo$3o!`. It is read in *pieces*, each of which is a line or
//! a part of a very long one. A *remark* is a line of a program's own words, such as `Completed:`.

use emberlife_base::error::Result;
use emberlife_life::{COORDINATE_LIMIT, Grid, Point, Rect};

use super::body::Pen;
use super::header::{Header, is_header};
use crate::comments::Setting;
use crate::reader::Reader;
use crate::words::is_remark;

/// A line of runs this long is no word, even if it ends no row.
const LONG_LINE: usize = 40;

/// Whether a line is an RLE body that has lost its header. `ahead` is the text below the line. This
/// is stricter than the reader, so that words do not pass: `bo$2bo$3o!`, `3o` and `2A$.B` are
/// bodies, but `BAD!` is not, and `bob` is one only if there is a `$` below it.
pub fn is_body(line: &[u8], ahead: &[u8]) -> bool {
    let cells = line.split(|&byte| byte == b'!').next().unwrap_or_default();
    let is_symbol = |(i, byte): (usize, &u8)| match byte {
        b'p'..=b'y' => cells.get(i + 1).is_some_and(u8::is_ascii_uppercase),
        _ => matches!(byte, b'0'..=b'9' | b'b' | b'o' | b'.' | b'$' | b'A'..=b'X' | b' ' | b'\t'),
    };
    if !cells.iter().enumerate().all(is_symbol) {
        return false;
    }
    let has_any = |wanted: &[u8]| cells.iter().any(|byte| wanted.contains(byte));
    let is_closed = cells.len() < line.len();
    let has_row_end = has_any(b"$");
    let has_count = has_any(b"123456789");
    if cells.iter().any(u8::is_ascii_uppercase) {
        // Capitals are the states of larger rules, but they spell many words too.
        return has_row_end || (is_closed && has_count && !has_any(b" "));
    }
    // A line such as `bob` may be a word, so it needs some further sign of being RLE.
    let goes_on_below = !is_closed && ahead.contains(&b'$');
    has_any(b"bo") && (has_row_end || line.ends_with(b"!") || has_count || goes_on_below)
}

/// Whether a line starts a body with no header, in the text that follows another pattern. It is
/// stricter again than [`is_body`], since most of such text is prose.
///
/// The line must have no blank among its runs. It must also have a `!` as `3o!` does, end a row as
/// `bo$2bo` does, or be too long for a word.
pub fn starts_bare_body(line: &[u8]) -> bool {
    let cells = line.split(|&byte| byte == b'!').next().unwrap_or_default();
    let is_closed = cells.len() < line.len();
    let has_runs = cells.iter().any(|byte| b"bo.".contains(byte));
    let goes_on = has_runs && (cells.contains(&b'$') || cells.len() >= LONG_LINE);
    // `is_body` looks for a `$` in the text below. That text is not at hand, so it is given one.
    let ahead = b"$";
    (is_closed || goes_on) && !cells.contains(&b' ') && is_body(line, ahead)
}

/// Reads from the current line on, which is the header or else the first line of the body.
pub fn read(reader: &mut Reader) -> Result<()> {
    let line = reader.text.piece();
    let header = is_header(line).then(|| Header::parse(line)).transpose()?;
    let rule = header.as_ref().and_then(|header| header.rule.clone());
    let rule = rule
        .map(|text| Setting { text, line: reader.text.number })
        .or(reader.comments.small_r_rule.take());
    let grid = reader.set_or_defer_spec(rule)?;
    // The body starts at the position from `#CXRLE`, or else where Golly would put it.
    let start =
        reader.comments.use_position().or(header.as_ref().map(|header| corner(header, grid)));
    let start = start.unwrap_or_default();
    reader.canvas.clip(grid, start);
    // A script counts its places from this box. With no size given, the box is the first cell.
    let [width, height] = header.as_ref().map_or([1, 1], |header| {
        [header.width, header.height].map(|side| side.clamp(1, COORDINATE_LIMIT))
    });
    reader.comments.frame = Rect::sized(start, width, height).intersection(Rect::PLANE);
    read_runs(reader, header, start)
}

/// Reads the body, whose top-left cell is at `start`. It ends at its `!`, or failing that at the
/// next pattern, at a program's remark or with the text.
fn read_runs(reader: &mut Reader, header: Option<Header>, start: Point) -> Result<()> {
    let mut pen = Pen::new(start);
    // The body may start on the header's line, so the first piece is read from the header's end.
    let mut header_len = header.as_ref().map_or(0, |header| header.len);
    let mut is_at_row_end = false;
    // The loop ends only for a body with no `!`, and tells whether a header or a remark ended it.
    let has_more_text = loop {
        reader.states.line = reader.text.number;
        reader.text.allow_for(reader.canvas.bytes());
        // Taking `header_len` leaves 0, so every later piece is read whole.
        let piece = &reader.text.piece()[std::mem::take(&mut header_len)..];
        let is_comment =
            reader.text.starts_line() && reader.text.piece().trim_ascii_start().starts_with(b"#");
        let has_next_piece = if is_comment {
            reader.comments.take(&mut reader.text)?;
            reader.text.next_line()?
        } else {
            let is_closed = pen.draw(piece, &mut reader.canvas, &mut reader.states)?;
            if is_closed {
                return Ok(());
            }
            if let Some(&last) = piece.trim_ascii_end().last() {
                is_at_row_end = last == b'$';
            }
            reader.text.advance()?
        };
        if !has_next_piece {
            break false;
        }
        let line = reader.text.piece();
        if reader.text.starts_line() && (is_header(line) || (is_at_row_end && is_remark(line))) {
            reader.text.put_back();
            break true;
        }
    };
    // Search programs such as Barrister give no size, and end a pattern with its last row's `$`.
    let is_open_ended = match header {
        Some(header) => header.width == 0 && header.height == 0,
        // A header or a remark after the last `$` shows that nothing was cut off. If the text just
        // stops there, a bare body looks the same as one that was copied in part.
        None => has_more_text,
    };
    if !(is_open_ended && is_at_row_end) {
        reader.warnings.push("there is no closing !, so the pattern may be cut short".into());
    }
    pen.finish(&mut reader.canvas)
}

/// Where Golly starts a body that has no position. It is centred if the header fits a bounded
/// grid. Otherwise it starts at the grid's top-left cell, or at 0 on an unbounded axis.
fn corner(header: &Header, grid: Grid) -> Point {
    let fits =
        |size: i64, side: Option<u64>| size > 0 && side.is_none_or(|side| size as u64 <= side);
    if !grid.is_plane() && fits(header.width, grid.width()) && fits(header.height, grid.height()) {
        return Rect::centred(header.width, header.height).min;
    }
    let first = |side: Option<u64>| side.map_or(0, |side| -(side as i64 / 2));
    Point::new(first(grid.width()), first(grid.height()))
}
