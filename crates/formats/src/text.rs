//! Input as a stream of tidy lines, in constant memory: a long line comes in pieces.

use std::io::Read;
use std::ops::Range;

use emberlife_base::error::{Error, Result, byte_size};

use super::encoding::{self, Bytes};
use super::wrappers::Wrappers;

/// The most that a dense format writes, and the most text that is read without yielding cells for
/// it.
pub const TEXT_LIMIT: u64 = 1 << 30;

/// No writer spends more text than this on a byte of cells.
const TEXT_FOR_A_BYTE: u64 = 32;

/// The most of one comment line that is gathered.
pub const LONGEST_COMMENT: usize = 16 << 20;

/// The longest piece of a line, and the least that [`Text::ahead`] shows before the input ends.
const PIECE: usize = 1 << 16;

pub struct Text<'a> {
    input: Bytes<'a>,
    exhausted: bool,
    bytes_read: u64,
    limit: u64,
    buffer: Vec<u8>,
    /// Where the part of the buffer after the current piece starts.
    next: usize,
    piece: Vec<u8>,
    /// Where the piece lies in the buffer.
    written: Range<usize>,
    starts_line: bool,
    ends_line: bool,
    is_put_back: bool,
    /// The line that an error is blamed on, counted from 1.
    pub number: u64,
    pub wrappers: Wrappers,
}

impl<'a> Text<'a> {
    pub fn new(input: impl Read + 'a) -> Result<Self> {
        Ok(Self {
            input: encoding::decode(input)?,
            exhausted: false,
            bytes_read: 0,
            limit: TEXT_LIMIT,
            buffer: Vec::new(),
            next: 0,
            piece: Vec::new(),
            written: 0..0,
            starts_line: true,
            ends_line: true,
            is_put_back: false,
            number: 0,
            wrappers: Wrappers::default(),
        })
    }

    /// The current line, or piece of a long line, without its line end.
    pub fn piece(&self) -> &[u8] {
        &self.piece
    }

    /// The same before its wrappers and typography were tidied away.
    pub fn piece_as_written(&self) -> &[u8] {
        self.buffer.get(self.written.clone()).unwrap_or_default()
    }

    /// Raises the limit on the text, now that it has yielded so many bytes of cells.
    pub fn allow_for(&mut self, cell_bytes: u64) {
        self.limit = TEXT_LIMIT + TEXT_FOR_A_BYTE * cell_bytes;
    }

    pub fn starts_line(&self) -> bool {
        self.starts_line
    }

    pub fn ends_line(&self) -> bool {
        self.ends_line
    }

    /// The current line without blanks at either end, for formats whose lines are short.
    pub fn short_line(&self) -> Result<&[u8]> {
        if !self.ends_line {
            return Err(Error::invalid("the line is too long for this format"));
        }
        Ok(self.piece.trim_ascii())
    }

    /// The current piece as text.
    pub fn line(&self) -> String {
        encoding::to_string(&self.piece)
    }

    /// The current line, however long.
    pub fn whole_line(&mut self) -> Result<String> {
        let mut line = self.line();
        while !self.ends_line && self.advance()? {
            line += &self.line();
        }
        Ok(line)
    }

    /// Adds the remaining pieces of a comment line to its `start`, until that passes
    /// [`LONGEST_COMMENT`].
    pub fn with_rest_of_line(&mut self, mut start: Vec<u8>) -> Result<Vec<u8>> {
        while !self.ends_line && start.len() <= LONGEST_COMMENT && self.cut_piece()? {
            start.extend_from_slice(&self.piece);
        }
        Ok(start)
    }

    /// The current piece and some lines after it, without moving on.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.line())
            .chain(self.lines_ahead().map(|(line, _)| encoding::to_string(&line)))
    }

    /// Some tidy lines after the current piece, leaving out empty ones, and where each stands.
    pub fn lines_ahead(&self) -> impl Iterator<Item = (Vec<u8>, Wrappers)> {
        let lines =
            self.ahead().split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
        lines.scan(self.wrappers, |wrappers, line| {
            let mut line = line.to_vec();
            let was_closed = wrappers.closed();
            wrappers.strip(&mut line, true);
            if !was_closed { Some((line, *wrappers)) } else { None }
        })
    }

    /// Some of the raw text after the current piece.
    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.next..]
    }

    /// Moves to the next piece. False at the end of the input, or of the code block that holds the
    /// pattern.
    pub fn advance(&mut self) -> Result<bool> {
        while !self.wrappers.closed() && self.cut_piece()? {
            if self.wrappers.strip(&mut self.piece, self.starts_line) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves to the next line, past what is left of this one.
    pub fn next_line(&mut self) -> Result<bool> {
        while !self.ends_line && self.cut_piece()? {}
        self.advance()
    }

    /// Moves to the next line, even one that holds only a wrapper, whose piece is then blank.
    pub fn next_line_as_written(&mut self) -> Result<bool> {
        if std::mem::take(&mut self.is_put_back) {
            return Ok(true);
        }
        while !self.ends_line && self.cut_piece()? {}
        let has_line = self.cut_piece()?;
        self.wrappers.strip(&mut self.piece, true);
        Ok(has_line)
    }

    /// Makes [`Self::next_line_as_written`] give the current line again, since it starts another
    /// pattern.
    pub fn put_back(&mut self) {
        self.is_put_back = true;
    }

    pub fn is_put_back(&self) -> bool {
        self.is_put_back
    }

    /// Moves to the next piece, and leaves it as it is written.
    pub fn advance_raw(&mut self) -> Result<bool> {
        self.cut_piece()
    }

    fn cut_piece(&mut self) -> Result<bool> {
        // A piece, and room to see a CRLF after it.
        if self.ahead().len() < PIECE + 2 && !self.exhausted {
            self.refill()?;
        }
        let ahead = &self.buffer[self.next..];
        if ahead.is_empty() {
            return Ok(false);
        }
        let (len, line_end) = match find_line_end(&ahead[..ahead.len().min(PIECE + 1)]) {
            Some(len) => (len, Some(line_end_len(&ahead[len..]))),
            None if ahead.len() <= PIECE => (ahead.len(), Some(0)),
            // A piece never ends inside a UTF-8 character, which has at most three continuation
            // bytes. Their top bits are `10`.
            None => {
                ((PIECE - 3..=PIECE).rfind(|&i| ahead[i] & 0xc0 != 0x80).unwrap_or(PIECE), None)
            }
        };
        self.piece.clear();
        self.piece.extend_from_slice(&ahead[..len]);
        self.written = self.next..self.next + len;
        self.next += len + line_end.unwrap_or(0);
        self.starts_line = std::mem::replace(&mut self.ends_line, line_end.is_some());
        self.number += u64::from(self.starts_line);
        Ok(true)
    }

    fn refill(&mut self) -> Result<()> {
        const WANTED: u64 = 4 * PIECE as u64;
        self.buffer.drain(..std::mem::take(&mut self.next));
        self.written = 0..0;
        let got = self.input.by_ref().take(WANTED).read_to_end(&mut self.buffer);
        let got = got.map_err(encoding::unreadable)? as u64;
        self.exhausted = got < WANTED;
        self.bytes_read += got;
        if self.bytes_read > self.limit {
            return Err(Error::invalid(format!(
                "the text is over the limit of {}",
                byte_size(self.limit)
            )));
        }
        Ok(())
    }
}

/// The length of the line end that some text starts with.
pub fn line_end_len(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] => 2,
        // What CRLF becomes when Windows converts it a second time.
        [b'\r', b'\r', b'\n', ..] => 3,
        _ => 1,
    }
}

fn find_line_end(bytes: &[u8]) -> Option<usize> {
    let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    // A block is tested with no early exit, which lets it compile to vector instructions.
    let has_no_end = |block: &&[u8; 16]| !block.iter().fold(false, |any, byte| any | is_end(byte));
    let clear = 16 * bytes.as_chunks().0.iter().take_while(has_no_end).count();
    bytes[clear..].iter().position(is_end).map(|at| clear + at)
}
