//! Removes what forums, chats, e-mail and web pages put round and into a pasted pattern.

use super::encoding;
use super::words::{after, is_comment, is_setting};

const TAGS: [&str; 4] = ["code", "pre", "quote", "rle"];

/// Where the text stands in relation to a code block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrappers {
    #[default]
    Outside,
    /// The block has opened and nothing has been seen in it yet.
    Opened,
    Inside,
    Closed,
}

impl Wrappers {
    pub fn closed(self) -> bool {
        self == Self::Closed
    }

    /// Tidies a piece of a line. False if it held nothing but a wrapper, and so is not even an
    /// empty row.
    pub fn strip(&mut self, piece: &mut Vec<u8>, starts_line: bool) -> bool {
        // A piece with none of these bytes needs no tidying. The range from `~` takes in all that
        // is not ASCII, and 0x1a is Ctrl+Z, which ends a DOS file.
        let suspect =
            |byte: u8| matches!(byte, b'[' | b'<' | b'>' | b'`' | b'~'..) | (byte == 0x1a);
        let mut wrapped = false;
        if piece.iter().fold(false, |any, &byte| any | suspect(byte)) {
            if starts_line {
                piece.drain(..margin(piece));
            }
            let line_break = |at: &usize| {
                tag(&piece[*at..], "br").is_some_and(|rest| rest.trim_ascii().is_empty())
            };
            if !is_comment(piece) || is_setting(piece) {
                piece.truncate((0..piece.len()).find(line_break).unwrap_or(piece.len()));
            }
            if !is_comment(piece) {
                wrapped = self.unwrap(piece);
            }
            if !is_comment(piece) || is_setting(piece) {
                *piece =
                    encoding::to_string(piece).chars().filter_map(plain).collect::<String>().into();
            }
        }
        let blank = piece.trim_ascii_start().is_empty();
        if *self == Self::Opened && !blank {
            *self = Self::Inside;
        }
        !(wrapped && blank)
    }

    /// Takes off tags and fences, and tells whether there were any.
    fn unwrap(&mut self, piece: &mut Vec<u8>) -> bool {
        let len = piece.len();
        if *self != Self::Inside {
            let lead_in = (0..len).find(|&at| {
                piece[at..].starts_with(b"```") || after(&piece[at..], "[code]").is_some()
            });
            // After a pattern's last cell, a fence closes a block whose start was not copied.
            let mut rest =
                &piece[lead_in.filter(|&at| !piece[..at].contains(&b'$')).unwrap_or(0)..];
            while let Some(inside) = opener(rest.trim_ascii_start()) {
                rest = inside;
                *self = Self::Opened;
            }
            piece.drain(..len - rest.len());
        }
        if !is_comment(piece)
            && let Some(at) = (0..piece.len()).find(|&at| self.is_closer(&piece[at..]))
        {
            piece.truncate(at);
            *self = Self::Closed;
        }
        piece.len() < len
    }

    fn is_closer(self, text: &[u8]) -> bool {
        match text {
            [b'`', b'`', b'`', ..] => true,
            [b'`', ..] | [b'~', b'~', b'~', ..] => self != Self::Outside,
            [b'[' | b'<', b'/', name @ ..] => TAGS.iter().any(|tag| after(name, tag).is_some()),
            _ => false,
        }
    }
}

/// A line of a message without its quoting, tags and fences. Its words stay as they were typed.
pub fn prose(line: &[u8]) -> Vec<u8> {
    let mut rest = &line[margin(line)..];
    let mut kept = Vec::new();
    while let [byte, after_byte @ ..] = rest {
        let closing_tag = match rest {
            [b'[' | b'<', b'/', name @ ..] => {
                TAGS.iter().find_map(|tag| after(name, tag)?.get(1..))
            }
            _ => None,
        };
        let opening_tag = || TAGS.iter().chain(&["br"]).find_map(|name| tag(rest, name));
        let fence =
            || (rest.starts_with(b"```") || rest.starts_with(b"~~~")).then(|| opener(rest))?;
        rest = closing_tag.or_else(opening_tag).or_else(fence).unwrap_or_else(|| {
            kept.push(*byte);
            after_byte
        });
    }
    // A lone backtick closes the inline code that held the pattern, and Ctrl+Z ends a DOS file.
    if kept.iter().all(|byte| b"` \t\x1a".contains(byte)) { Vec::new() } else { kept }
}

/// How many bytes of byte order marks, wide blanks and `> ` quoting a line starts with.
fn margin(line: &[u8]) -> usize {
    let mut rest = line;
    loop {
        let start = rest.trim_ascii_start();
        let marks: [&[u8]; 4] = [b"\xef\xbb\xbf", b"\xe2\x80\x8b", b"> ", b">"];
        let no_break = start.strip_prefix(b"\xc2\xa0").or(start.strip_prefix(b"\xa0"));
        match marks.iter().find_map(|mark| start.strip_prefix(*mark)) {
            Some(unmarked) => rest = unmarked,
            // In a picture these stand for dead cells, so they go only from before a comment.
            None if no_break.is_some() && is_indented_comment(start) => rest = skip_blanks(start),
            None => return line.len() - rest.len(),
        }
    }
}

/// Skips blanks, tabs and no-break spaces, which are `c2 a0` in UTF-8 and `a0` in Latin-1.
fn skip_blanks(line: &[u8]) -> &[u8] {
    &line[line.iter().take_while(|byte| b" \t\xc2\xa0".contains(byte)).count()..]
}

fn is_indented_comment(line: &[u8]) -> bool {
    is_comment(skip_blanks(line))
}

/// What follows an opening tag or fence.
fn opener(text: &[u8]) -> Option<&[u8]> {
    let fence = text.iter().take_while(|byte| matches!(byte, b'`' | b'~')).count();
    let rest = &text[fence..];
    // As in ```rle
    let names_language = rest.trim_ascii().iter().all(u8::is_ascii_alphabetic);
    match fence {
        0 => TAGS.iter().find_map(|name| tag(text, name)),
        3.. if names_language => Some(&[]),
        _ => {
            if fence >= 3 || text[0] == b'`' {
                Some(rest)
            } else {
                None
            }
        }
    }
}

/// What follows `[name]` or `<name>`, either of which may have attributes.
fn tag<'a>(text: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let [b'[' | b'<', rest @ ..] = text else { return None };
    let rest =
        after(rest, name).filter(|rest| !rest.first().is_some_and(u8::is_ascii_alphabetic))?;
    rest.iter().take(200).position(|byte| matches!(byte, b']' | b'>')).map(|end| &rest[end + 1..])
}

/// The ASCII that a typographic character stands for, or nothing if it is invisible.
fn plain(c: char) -> Option<char> {
    match c {
        // These are Ctrl+Z, the soft hyphen, and marks of no width.
        '\u{1a}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        '\u{2010}'..='\u{2013}' | '\u{2212}' => Some('-'),
        '\u{201c}' | '\u{201d}' => Some('"'),
        '×' => Some('x'),
        // The full-width forms are in ASCII's order, at a fixed offset.
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0),
        _ if c.is_whitespace() && !c.is_ascii() => Some(' '),
        _ => Some(c),
    }
}
