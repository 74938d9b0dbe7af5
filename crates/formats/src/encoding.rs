//! Undoes gzip and UTF-16, so that the readers see ASCII-compatible bytes.

use std::io::{self, Cursor, ErrorKind, Read};

use emberlife_base::error::{Error, Result};
use flate2::read::MultiGzDecoder;

pub type Bytes<'a> = Box<dyn Read + 'a>;

const GZIP: &[u8] = b"\x1f\x8b";

/// How other kinds of file start, and what to say about them.
const FOREIGN: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "this is a zip inside another archive; unpack it first"),
    (b"\x89PNG", "this is a gzipped PNG image; unpack it first"),
    (b"GIF8", "this is a GIF image, and only a PNG can be read as a pattern"),
    (b"\xff\xd8\xff", "this is a JPEG image, and only a PNG can be read as a pattern"),
    (b"%PDF", "this is a PDF document, not a pattern"),
    (b"{\\rtf", "this is rich text; save it as plain text"),
    (GZIP, "this is gzipped more than twice; unpack it first"),
];

/// Unpacks up to two layers of gzip, and turns UTF-16 with a byte order mark into UTF-8. Refuses a
/// file that is plainly something else, such as a PDF.
pub fn decode<'a>(input: impl Read + 'a) -> Result<Bytes<'a>> {
    // `start` is a copy of the first few bytes, and `bytes` still yields them too.
    let (mut start, mut bytes) = peek(Box::new(input))?;
    // A web server sometimes compresses a .gz file again.
    for _ in 0..2 {
        if start.starts_with(GZIP) {
            (start, bytes) = peek(Box::new(Gunzip(MultiGzDecoder::new(bytes))))?;
        }
    }
    if let Some((_, cause)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(Error::invalid(cause));
    }
    match start[..] {
        [0xff, 0xfe, ..] => Ok(Box::new(Utf16::new(bytes, u16::from_le_bytes)?)),
        [0xfe, 0xff, ..] => Ok(Box::new(Utf16::new(bytes, u16::from_be_bytes)?)),
        _ => Ok(bytes),
    }
}

/// The first bytes of a stream, and the whole stream.
fn peek(mut bytes: Bytes) -> Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(8).read_to_end(&mut start).map_err(unreadable)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

pub fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => Error::invalid("there is no such file"),
        ErrorKind::InvalidData => Error::invalid(error),
        _ => Error::invalid(format!("cannot be read: {error}")),
    }
}

/// Text as UTF-8 if it is that, else as Latin-1.
pub fn to_string(bytes: &[u8]) -> String {
    str::from_utf8(bytes)
        .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned)
}

/// Reads UTF-16 as UTF-8, a piece at a time. The crates that do this bring the tables of every
/// other encoding with them, which would be a thirtieth of the web page.
struct Utf16<'a> {
    input: Bytes<'a>,
    /// Makes a code unit of two bytes, in the file's order.
    unit: fn([u8; 2]) -> u16,
    /// The piece that is being read, as UTF-8.
    piece: Cursor<String>,
}

impl<'a> Utf16<'a> {
    const PIECE_BYTES: u64 = 8192;

    /// Skips the byte order mark that `input` starts with.
    fn new(mut input: Bytes<'a>, unit: fn([u8; 2]) -> u16) -> Result<Self> {
        input.read_exact(&mut [0; 2]).map_err(unreadable)?;
        Ok(Self { input, unit, piece: Cursor::default() })
    }

    /// Whatever is not sound UTF-16 becomes the replacement character.
    fn next_piece(&mut self) -> io::Result<String> {
        let mut bytes = Vec::new();
        self.input.by_ref().take(Self::PIECE_BYTES).read_to_end(&mut bytes)?;
        // A piece must not end between the two units of a surrogate pair.
        let opens_pair = |pair: &[u8; 2]| (0xd800..0xdc00).contains(&(self.unit)(*pair));
        if bytes.last_chunk().is_some_and(opens_pair) {
            self.input.by_ref().take(2).read_to_end(&mut bytes)?;
        }
        let (pairs, odd_byte) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(self.unit).collect();
        let mut text = String::from_utf16_lossy(&units);
        if !odd_byte.is_empty() {
            text.push(char::REPLACEMENT_CHARACTER);
        }
        Ok(text)
    }
}

impl Read for Utf16<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_used_up = self.piece.position() == self.piece.get_ref().len() as u64;
        if is_used_up {
            self.piece = Cursor::new(self.next_piece()?);
        }
        self.piece.read(buffer)
    }
}

/// A decoder whose errors say that they are about gzip.
struct Gunzip<'a>(MultiGzDecoder<Bytes<'a>>);

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => {
                io::Error::new(ErrorKind::InvalidData, "the gzip stream ends early")
            }
            ErrorKind::InvalidInput => {
                io::Error::new(ErrorKind::InvalidData, "the gzip stream is damaged")
            }
            _ => error,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> String {
        io::read_to_string(decode(bytes).unwrap()).unwrap()
    }

    #[test]
    fn long_utf16_keeps_its_surrogate_pairs_wherever_they_fall() {
        for start in ["", "é"] {
            let text = format!("{start}{}", "🔥".repeat(10_000));
            let marked = format!("\u{feff}{text}");
            for in_order in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes = Vec::from_iter(marked.encode_utf16().flat_map(in_order));
                assert_eq!(decoded(&bytes), text);
            }
        }
    }

    #[test]
    fn utf16_that_is_cut_short_ends_in_a_replacement_character() {
        assert_eq!(decoded(b"\xff\xfeo\0!"), "o\u{fffd}");
        assert_eq!(decoded(b"\xff\xfeo\0\x3d\xd8"), "o\u{fffd}");
    }
}
