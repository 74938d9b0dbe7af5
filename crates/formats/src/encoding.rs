//! Undoes gzip and UTF-16, so that the readers see ASCII-compatible bytes.

use std::io::{self, Cursor, ErrorKind, Read};

use emberlife_base::error::{Error, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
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
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes)))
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
