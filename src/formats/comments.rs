//! The `#` and `!` lines that the formats share: notes, and the settings that hide among them.

use std::io::{self, Write};

use super::encoding;
use super::text::{Text, after, number, quote, words};
use crate::life::{Notes, Point, Rect};
use crate::messages::error::{Error, Result};

/// Notes beyond this many bytes are left out, so that comments cannot fill the memory.
const NOTES_LIMIT: usize = 16 << 20;

pub fn is_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'#' | b'!', ..]) && !is_spreadsheet_error(line)
}

/// Taking one of these for a comment would drop a matrix's row.
pub fn is_spreadsheet_error(line: &[u8]) -> bool {
    const ERRORS: [&str; 8] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"];
    ERRORS.iter().any(|error| line.trim_ascii_start().starts_with(error.as_bytes()))
}

/// Whether a comment line is meant for programs, not people.
pub fn is_setting(line: &[u8]) -> bool {
    let ends_word = |rest: &[u8]| !rest.first().is_some_and(u8::is_ascii_lowercase);
    ["#CXRLE", "#Life", "#R", "#P", "#G"]
        .iter()
        .any(|marker| after(line.trim_ascii_start(), marker).is_some_and(ends_word))
}

/// A setting's text and its line. It is parsed only once the format shows that it is a setting.
#[derive(Clone)]
pub struct Setting {
    pub text: Vec<u8>,
    pub line: u64,
}

/// What the comment lines have said so far.
#[derive(Default)]
pub struct Comments {
    notes: Notes,
    bytes: usize,
    /// Whether some comment was too long to keep.
    pub shortened: bool,
    /// From `#CXRLE`, which counts only before any other comment.
    pub position: Option<Point>,
    pub generation: u64,
    past_cxrle: bool,
    /// `#r`, the rule in RLE.
    pub small_r: Option<Setting>,
    /// `#R`, the rule in Life 1.05 and Macrocell, and an offset that nothing uses in RLE.
    pub capital_r: Option<Setting>,
    /// `#P`, a block's corner in Life 1.05.
    pub block: Option<Setting>,
    /// `#G`, the generation in Macrocell.
    pub capital_g: Option<Setting>,
}

impl Comments {
    /// Takes in the current line, which is a comment.
    pub fn take(&mut self, text: &Text) -> Result<()> {
        self.shortened |= !text.ends_line();
        let line = text.piece().trim_ascii();
        if let Some(fields) = after(line, "#CXRLE") {
            return if self.past_cxrle { Ok(()) } else { self.take_cxrle(fields) };
        }
        self.past_cxrle = true;
        let setting = |rest: &[u8]| Some(Setting { text: rest.trim_ascii().to_vec(), line: text.number });
        match line {
            [b'!', rest @ ..] => {
                match (after(rest.trim_ascii(), "Name:"), after(rest.trim_ascii(), "Author:")) {
                    (Some(name), _) => self.keep(b'N', name),
                    (_, Some(author)) => self.keep(b'O', author),
                    _ => self.keep(b'C', rest),
                }
            }
            // A word such as #Period is not a marker.
            [_, rest @ ..] if rest.get(1).is_some_and(u8::is_ascii_lowercase) && !is_tight_rule(rest) => {
                self.keep(b'C', rest);
            }
            [_, b'r', rest @ ..] => self.small_r = setting(rest),
            [_, b'R', rest @ ..] => self.capital_r = setting(rest),
            [_, b'P', rest @ ..] => self.block = setting(rest),
            [_, b'G', rest @ ..] => self.capital_g = setting(rest),
            [_, marker @ (b'N' | b'O' | b'C' | b'D' | b'n' | b'o' | b'c' | b'd'), rest @ ..] => {
                self.keep(marker.to_ascii_uppercase(), rest);
            }
            _ => self.keep(b'C', line.get(1..).unwrap_or_default()),
        }
        Ok(())
    }

    fn take_cxrle(&mut self, fields: &[u8]) -> Result<()> {
        let mut words = fields.split(|&byte| byte == b'=').flat_map(words);
        while let Some(key) = words.next() {
            if key.eq_ignore_ascii_case(b"Pos") {
                self.position = Some(point(words.next(), words.next()).map_err(|error| error.at("Pos"))?);
            } else if key.eq_ignore_ascii_case(b"Gen") {
                self.generation = generation(words.next().unwrap_or_default())?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, marker: u8, bytes: &[u8]) {
        self.bytes = self.bytes.saturating_add(bytes.len() + size_of::<String>());
        if self.bytes > NOTES_LIMIT {
            self.shortened = true;
            return;
        }
        let text = printable(&encoding::to_string(bytes.strip_prefix(b" ").unwrap_or(bytes)));
        match marker {
            b'N' | b'O' if text.is_empty() => {}
            b'N' if self.notes.name.is_none() => self.notes.name = Some(text.trim().into()),
            b'O' if self.notes.author.is_none() => self.notes.author = Some(text.trim().into()),
            _ if text.is_empty() && self.notes.comments.is_empty() => {}
            _ => self.notes.comments.push(text),
        }
    }

    pub fn into_notes(mut self) -> Notes {
        while self.notes.comments.pop_if(|comment| comment.is_empty()).is_some() {}
        self.notes
    }
}

/// As in `#rb3/s23`.
fn is_tight_rule(comment: &[u8]) -> bool {
    matches!(comment, [b'r' | b'R', b'b' | b's', b'0'..=b'9' | b'/', ..])
}

/// One line with no control characters, which could end a comment early or drive a terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t', " ").trim_end().into()
}

pub fn point(x: Option<&[u8]>, y: Option<&[u8]>) -> Result<Point> {
    let coordinate = |word: Option<&[u8]>| {
        let word = word.ok_or_else(|| Error::invalid("a position needs two numbers, x and y"))?;
        let digits = word.strip_prefix(b"-").or(word.strip_prefix(b"+")).unwrap_or(word);
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            return Err(Error::invalid(format!("{} is not a whole number", quote(word))));
        }
        number(word).ok_or_else(beyond_limit)
    };
    Some(Point::new(coordinate(x)?, coordinate(y)?))
        .filter(|&p| Rect::PLANE.contains(p))
        .ok_or_else(beyond_limit)
}

pub fn beyond_limit() -> Error {
    Error::invalid("a position lies beyond the coordinate limit of ±2^60")
}

pub fn generation(word: &[u8]) -> Result<u64> {
    number(word).ok_or_else(|| {
        Error::invalid(format!("generation {} is not a whole number from 0 to 2^64 - 1", quote(word)))
    })
}

/// Writes the name, the author and the comments, each after its marker.
pub fn write(notes: &Notes, [name, author, comment]: [&str; 3], out: &mut impl Write) -> io::Result<()> {
    let comments = notes.comments.iter().map(|text| (comment, text));
    let heading = [(name, &notes.name), (author, &notes.author)];
    for (marker, text) in
        heading.into_iter().filter_map(|(marker, text)| Some((marker, text.as_ref()?))).chain(comments)
    {
        writeln!(out, "{}", printable(&format!("{marker} {text}")))?;
    }
    Ok(())
}
