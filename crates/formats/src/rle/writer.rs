//! Writes RLE as Golly does, with the position and generation on the first line.

use std::io::{self, Write};

use emberlife_base::error::Error;
use emberlife_life::{Pattern, Point, Rect};

use crate::comments;

/// The format's longest line.
const LINE: usize = 70;

/// The box that the header gives. A script's places count from it, so it is the script's frame if
/// there is one.
fn header_box(pattern: &Pattern) -> Option<Rect> {
    let of_script = pattern.notes.frame.map(|frame| frame.rect);
    pattern.cells.bounds().into_iter().chain(of_script).reduce(Rect::union)
}

pub fn write(pattern: &Pattern, out: &mut impl Write) -> io::Result<()> {
    let corner = header_box(pattern).map_or(Point::default(), |frame| frame.min);
    writeln!(out, "#CXRLE Pos={},{} Gen={}", corner.x, corner.y, pattern.generation)?;
    comments::write(&pattern.notes, ["#N", "#O", "#C"], out)?;
    write_plain(pattern, out)
}

/// The header and the cells alone, as they are posted, and after them the rule file if it is not
/// built in.
pub fn write_plain(pattern: &Pattern, out: &mut impl Write) -> io::Result<()> {
    write_in(pattern, header_box(pattern), out)
}

/// The cells in the inclusive box `[x0, y0, x1, y1]` as plain RLE, whose header and margins are those
/// of the box.
pub fn cropped_rle(pattern: &Pattern, bounds: [i64; 4]) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let written =
        write_in(&pattern.cropped(bounds)?, Some(Rect::from_corners(bounds)?), &mut bytes);
    written.map_err(|error| Error::write("RLE", error))?;
    String::from_utf8(bytes).map_err(Error::invalid)
}

/// Writes the header, the runs and any rule file that is needed. `frame` is the box that the header
/// gives, which encloses the cells, and is `None` if there is nothing to enclose.
fn write_in(pattern: &Pattern, frame: Option<Rect>, out: &mut impl Write) -> io::Result<()> {
    let (corner, width, height) =
        frame.map_or((Point::default(), 0, 0), |b| (b.min, b.width(), b.height()));
    writeln!(out, "x = {width}, y = {height}, rule = {}", pattern.spec.for_golly())?;

    let (dead, live) = if pattern.spec.rule.states() == 2 { (b'b', b'o') } else { (b'.', b'A') };
    let mut line = Line { out, bytes: [0; _], len: 0 };
    // This is the cell after the last one that has been written.
    let mut at = corner;
    pattern.cells.for_each_run(|run| {
        if run.start.y > at.y {
            line.push(run.start.y - at.y, [b'$'])?;
            at.x = corner.x;
        }
        if run.start.x > at.x {
            line.push(run.start.x - at.x, [dead])?;
        }
        at = run.start.offset(run.len, 0);
        // States 1 to 24 are A to X. Each further 24 take a prefix, from p on.
        match run.state - 1 {
            0 => line.push(run.len, [live]),
            index @ ..24 => line.push(run.len, [b'A' + index]),
            index => line.push(run.len, [b'p' + (index / 24 - 1), b'A' + index % 24]),
        }
    })?;
    // LifeViewer measures a script's box from the body and not from the header, so the body is
    // spelt out to the box's last cell.
    if let Some(Rect { max, .. }) = frame
        && pattern.notes.frame.is_some()
        && pattern.cells.bounds().is_none_or(|cells| cells.max != max)
    {
        if max.y > at.y {
            line.push(max.y - at.y, [b'$'])?;
            at.x = corner.x;
        }
        if max.x >= at.x {
            line.push(max.x + 1 - at.x, [dead])?;
        }
    }
    line.push(1, [b'!'])?;
    line.finish()?;
    pattern.spec.rule.needed_file().map_or(Ok(()), |text| write!(out, "\n{text}"))
}

struct Line<'a, W> {
    out: &'a mut W,
    /// A full line, and room for the run that overflows it.
    bytes: [u8; 2 * LINE],
    len: usize,
}

impl<W: Write> Line<'_, W> {
    /// Adds a run, with no count if that is 1. A run that overflows the line starts the next one.
    fn push<const N: usize>(&mut self, count: i64, symbol: [u8; N]) -> io::Result<()> {
        let start = self.len;
        if count < 10 {
            // The symbol overwrites a count of 1, which spares a branch that a soup makes
            // unpredictable.
            self.bytes[start] = b'0' + count as u8;
            self.len += usize::from(count > 1);
        } else {
            // The count's digits are written from the last to the first.
            self.len += count.ilog10() as usize + 1;
            let mut rest = count;
            for digit in self.bytes[start..self.len].iter_mut().rev() {
                *digit = b'0' + (rest % 10) as u8;
                rest /= 10;
            }
        }
        self.bytes[self.len..self.len + N].copy_from_slice(&symbol);
        self.len += N;
        if self.len > LINE { self.wrap(start) } else { Ok(()) }
    }

    fn finish(&mut self) -> io::Result<()> {
        self.wrap(self.len)
    }

    /// Ends the line at `end`. What lies beyond starts the next one.
    fn wrap(&mut self, end: usize) -> io::Result<()> {
        self.out.write_all(&self.bytes[..end])?;
        self.bytes.copy_within(end..self.len, 0);
        self.len -= end;
        self.out.write_all(b"\n")
    }
}
