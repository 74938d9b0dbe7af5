//! Input as a stream of tidy lines, in constant memory: a long line comes in pieces.
//!
//! A *piece* is a whole line, or about 64 KiB of a longer one. It is *tidy* once its *wrappers*,
//! which are the quoting, tags and code fences of a forum or a chat, have been taken off.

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

    /// The current piece as it was before its wrappers and typography were tidied away.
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
        while !self.ends_line && start.len() <= LONGEST_COMMENT && self.next_raw_piece()? {
            start.extend_from_slice(&self.piece);
        }
        Ok(start)
    }

    /// The current piece and some lines after it, without moving on.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.line())
            .chain(self.lines_ahead().map(|(line, _)| encoding::to_string(&line)))
    }

    /// The tidy lines that are buffered after the current piece, up to the end of the code block.
    /// Each comes with where it stands in relation to that block. Empty lines are left out.
    pub fn lines_ahead(&self) -> impl Iterator<Item = (Vec<u8>, Wrappers)> {
        let lines =
            self.ahead().split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
        // A copy of the wrappers' state follows the lines. The line that closes the block is the
        // last.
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
        while !self.wrappers.closed() && self.next_raw_piece()? {
            if self.wrappers.strip(&mut self.piece, self.starts_line) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves to the next line, past what is left of this one. Returns false at the end of the
    /// input, or of the code block that holds the pattern.
    pub fn next_line(&mut self) -> Result<bool> {
        while !self.ends_line && self.next_raw_piece()? {}
        self.advance()
    }

    /// Moves to the next line, even one that holds only a wrapper, whose piece is then blank.
    /// Returns false at the end of the input.
    pub fn next_line_as_written(&mut self) -> Result<bool> {
        if std::mem::take(&mut self.is_put_back) {
            return Ok(true);
        }
        // What is left of a long line is skipped.
        while !self.ends_line && self.next_raw_piece()? {}
        let has_line = self.next_raw_piece()?;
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

    /// Moves to the next piece, and leaves it as it is written. A piece is the rest of a line, or
    /// about [`PIECE`] bytes of it if it is longer. Returns false at the end of the input.
    pub fn next_raw_piece(&mut self) -> Result<bool> {
        if self.ahead().len() < PIECE + b"\r\n".len() && !self.exhausted {
            self.refill()?;
        }
        let ahead = &self.buffer[self.next..];
        if ahead.is_empty() {
            return Ok(false);
        }
        let cut = Cut::first_in(ahead);
        self.piece.clear();
        self.piece.extend_from_slice(&ahead[..cut.piece_len]);
        self.written = self.next..self.next + cut.piece_len;
        self.next += cut.piece_len + cut.line_end_len;
        // This piece starts a line if the one before it ended one.
        self.starts_line = self.ends_line;
        self.ends_line = cut.ends_line;
        if self.starts_line {
            self.number += 1;
        }
        Ok(true)
    }

    /// Drops the text that has been passed from the buffer, and reads more into it.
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

/// Where a piece ends.
struct Cut {
    piece_len: usize,
    /// The bytes of CR and LF to skip after the piece.
    line_end_len: usize,
    ends_line: bool,
}

impl Cut {
    /// Finds where the first piece of `text` ends: at the first line end, or after about `PIECE`
    /// bytes if the line is longer. `text` is longer than `PIECE`, unless it is all that is left of
    /// the input.
    fn first_in(text: &[u8]) -> Self {
        // One byte more is searched, since a piece of full length may end its line too.
        let searched = &text[..text.len().min(PIECE + 1)];
        if let Some(piece_len) = find_line_end(searched) {
            let line_end_len = line_end_len(&text[piece_len..]);
            return Self { piece_len, line_end_len, ends_line: true };
        }
        let is_last_of_input = text.len() <= PIECE;
        if is_last_of_input {
            return Self { piece_len: text.len(), line_end_len: 0, ends_line: true };
        }
        // A long line is cut between UTF-8 characters, which have at most three continuation bytes.
        let boundary = (PIECE - 3..=PIECE).rfind(|&at| !is_utf8_continuation(text[at]));
        Self { piece_len: boundary.unwrap_or(PIECE), line_end_len: 0, ends_line: false }
    }
}

/// Whether a byte is of the form `10xxxxxx`, which never starts a character.
fn is_utf8_continuation(byte: u8) -> bool {
    byte >> 6 == 0b10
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
