//! Removes what forums, chats, e-mail and web pages put round and into a pasted pattern.
//!
//! A *wrapper* is a tag such as `[code]` or a Markdown fence, and a *code block* is what a pair of
//! them encloses. A *piece* is a line, or a part of a very long one.

use super::encoding;
use super::words::{after, is_comment, is_setting};

const TAGS: [&str; 4] = ["code", "pre", "quote", "rle"];

/// It ends a DOS file.
const CTRL_Z: u8 = 0x1a;
/// The most bytes between the name of a tag and its closing bracket.
const LONGEST_ATTRIBUTES: usize = 200;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const ZERO_WIDTH_SPACE: &[u8] = "\u{200b}".as_bytes();
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();
const LATIN1_NO_BREAK_SPACE: &[u8] = b"\xa0";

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

    /// Tidies a piece of a line in place. It takes off `> ` quoting, a final `<br>`, tags and
    /// fences, and turns typographic characters into ASCII, so `> [code]3o!<br>` becomes `3o!`.
    /// Returns false if the piece held nothing but a wrapper, and so is not even an empty row.
    pub fn strip(&mut self, piece: &mut Vec<u8>, starts_line: bool) -> bool {
        // A piece with none of these bytes needs no tidying. The range from `~` takes in all that
        // is not ASCII.
        let suspect =
            |byte: u8| matches!(byte, b'[' | b'<' | b'>' | b'`' | b'~'..) | (byte == CTRL_Z);
        let mut had_wrapper = false;
        // Unlike `any`, a fold never stops early, so the compiler can test many bytes at once.
        if piece.iter().fold(false, |any, &byte| any | suspect(byte)) {
            if starts_line {
                piece.drain(..margin(piece));
            }
            // A comment for people, unlike a setting such as `#R`, stays as it was typed. The test
            // is repeated, since taking off a tag may uncover a comment, as in `[code]#C a gun`.
            let is_for_people = |piece: &[u8]| is_comment(piece) && !is_setting(piece);
            if !is_for_people(piece) {
                remove_final_br(piece);
            }
            if !is_comment(piece) {
                had_wrapper = self.unwrap(piece);
            }
            if !is_for_people(piece) {
                *piece =
                    encoding::to_string(piece).chars().filter_map(plain).collect::<String>().into();
            }
        }
        let blank = piece.trim_ascii_start().is_empty();
        if *self == Self::Opened && !blank {
            *self = Self::Inside;
        }
        !(had_wrapper && blank)
    }

    /// Takes tags and fences off a piece, and notes whether they open or close the code block.
    /// Returns whether anything was taken off. `Try [code]3o![/code] now` becomes `3o!`, and leaves
    /// the block closed.
    fn unwrap(&mut self, piece: &mut Vec<u8>) -> bool {
        let len = piece.len();
        if *self != Self::Inside {
            // Words before a fence or `[code]` are dropped. But if they have a `$` they are RLE,
            // and the fence closes a block whose start was not copied.
            let block_start = (0..len).find(|&at| {
                piece[at..].starts_with(b"```") || after(&piece[at..], "[code]").is_some()
            });
            let mut content = match block_start {
                Some(at) if !piece[..at].contains(&b'$') => &piece[at..],
                _ => &piece[..],
            };
            while let Some(inside) = after_opener(content.trim_ascii_start()) {
                content = inside;
                *self = Self::Opened;
            }
            piece.drain(..len - content.len());
        }
        if !is_comment(piece)
            && let Some(at) = (0..piece.len()).find(|&at| self.is_closer(&piece[at..]))
        {
            piece.truncate(at);
            *self = Self::Closed;
        }
        piece.len() < len
    }

    /// Whether a text starts with what closes a code block. Tildes and a lone backtick count only
    /// in a block that was seen to open.
    fn is_closer(self, text: &[u8]) -> bool {
        match text {
            [b'`', b'`', b'`', ..] => true,
            [b'`', ..] | [b'~', b'~', b'~', ..] => self != Self::Outside,
            [b'[' | b'<', b'/', name @ ..] => TAGS.iter().any(|tag| after(name, tag).is_some()),
            _ => false,
        }
    }
}

/// Cuts off a `<br>` that has nothing but blanks after it.
fn remove_final_br(piece: &mut Vec<u8>) {
    let is_final_br = |&at: &usize| {
        after_tag(&piece[at..], "br").is_some_and(|rest| rest.trim_ascii().is_empty())
    };
    if let Some(at) = (0..piece.len()).find(is_final_br) {
        piece.truncate(at);
    }
}

/// What follows the tag or fence that a text starts with, or `None` if it starts with neither.
fn after_markup(text: &[u8]) -> Option<&[u8]> {
    match text {
        // The one byte that is skipped after the name is the closing bracket.
        [b'[' | b'<', b'/', name @ ..] => TAGS.iter().find_map(|tag| after(name, tag)?.get(1..)),
        [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] => after_opener(text),
        _ => TAGS.iter().chain(&["br"]).find_map(|name| after_tag(text, name)),
    }
}

/// A line of a message without its quoting, tags and fences. Its words stay as they were typed.
pub fn prose(line: &[u8]) -> Vec<u8> {
    let mut unread = &line[margin(line)..];
    let mut kept = Vec::new();
    while let [byte, after_byte @ ..] = unread {
        match after_markup(unread) {
            Some(text) => unread = text,
            None => {
                kept.push(*byte);
                unread = after_byte;
            }
        }
    }
    // A lone backtick closes the inline code that held the pattern, and Ctrl+Z ends a DOS file.
    if kept.iter().all(|byte| b"` \t\x1a".contains(byte)) { Vec::new() } else { kept }
}

/// How many bytes of byte order marks, wide blanks and `> ` quoting a line starts with.
fn margin(line: &[u8]) -> usize {
    // Each turn takes off one mark, since a quotation may be quoted again.
    let mut rest = line;
    loop {
        let start = rest.trim_ascii_start();
        let marks = [BYTE_ORDER_MARK, ZERO_WIDTH_SPACE, b"> ", b">"];
        let has_no_break_space =
            start.starts_with(NO_BREAK_SPACE) || start.starts_with(LATIN1_NO_BREAK_SPACE);
        match marks.iter().find_map(|mark| start.strip_prefix(*mark)) {
            Some(unmarked) => rest = unmarked,
            // In a picture, no-break spaces are dead cells, so they go only from before a comment.
            None if has_no_break_space && is_indented_comment(start) => rest = skip_blanks(start),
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

/// What follows the opening tag, fence or backtick that a text starts with, if it starts with one.
fn after_opener(text: &[u8]) -> Option<&[u8]> {
    let fence_len = text.iter().take_while(|byte| matches!(byte, b'`' | b'~')).count();
    let after_fence = &text[fence_len..];
    // A lone word after a fence names a language, as in ```rle, and goes with the fence.
    let names_language = after_fence.trim_ascii().iter().all(u8::is_ascii_alphabetic);
    match fence_len {
        0 => TAGS.iter().find_map(|name| after_tag(text, name)),
        3.. if names_language => Some(&[]),
        3.. => Some(after_fence),
        // One or two backticks open inline code, but so few tildes open nothing.
        _ if text[0] == b'`' => Some(after_fence),
        _ => None,
    }
}

/// What follows `[name]` or `<name>`, either of which may have attributes.
fn after_tag<'a>(text: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let [b'[' | b'<', inside @ ..] = text else { return None };
    let after_name = after(inside, name)?;
    let is_longer_name = after_name.first().is_some_and(u8::is_ascii_alphabetic);
    if is_longer_name {
        return None;
    }
    let mut attributes = after_name.iter().take(LONGEST_ATTRIBUTES);
    let bracket = attributes.position(|byte| matches!(byte, b']' | b'>'))?;
    Some(&after_name[bracket + 1..])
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
