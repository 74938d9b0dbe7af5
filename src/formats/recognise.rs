//! Reads up to the first line of a pattern's body, and tells from it which format follows.

use super::reader::Reader;
use super::text::Text;
use super::words::{after, is_comment, quote};
use super::wrappers::Wrappers;
use super::{apgcode, matrix, plaintext, rle};
use crate::messages::error::{Error, Result};

/// How far into a message its pattern may start. Longer prose is refused without being read.
const PROSE_LINES: u64 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    Rle,
    /// Rows after `!` comments. The empty lines already passed are rows too.
    Plaintext {
        empty_rows: i64,
    },
    /// Rows with nothing to announce them.
    Picture,
    /// Life 1.05 or 1.06.
    Life105,
    Macrocell,
    Matrix,
    Apgcode,
}

/// Leaves the reader on the line that gave the format away.
pub fn recognise(reader: &mut Reader) -> Result<Body> {
    let mut empty_rows = None;
    let mut has_comments = false;
    // The first line that is no part of a pattern, and the refusal that stands unless a pattern follows.
    let mut prose: Option<(u64, Error)> = None;
    loop {
        // A long line may be blank for a whole piece and still hold cells.
        let blank = reader.text.piece().trim_ascii().is_empty();
        if !if blank { reader.text.advance()? } else { reader.text.next_line()? } {
            break;
        }
        let (text, line) = (&reader.text, reader.text.piece().trim_ascii());
        if prose.as_ref().is_some_and(|(first, _)| text.number > first + PROSE_LINES) {
            break;
        }
        refuse_foreign(line)?;
        let body = if line.is_empty() {
            empty_rows = empty_rows.map(|rows| rows + i64::from(text.ends_line()));
            continue;
        } else if let Some(body) = announced(line) {
            Some(body)
        } else if is_comment(line) {
            if line[0] == b'!' {
                empty_rows.get_or_insert(0);
            }
            has_comments = true;
            reader.comments.take(text)?;
            continue;
        } else if prose.is_some() && text.wrappers == Wrappers::Outside {
            None
        } else if let Some(empty_rows) = empty_rows {
            Some(Body::Plaintext { empty_rows })
        } else {
            guessed(text, reader.comments.block.is_some())
        };
        match body {
            Some(body) => {
                if let Some((first, _)) = prose {
                    reader.warnings.push(format!("ignored the text before the pattern, from line {first}"));
                }
                return Ok(body);
            }
            None if prose.is_none() => prose = Some((text.number, not_a_pattern(line))),
            None => {}
        }
    }
    Err(match prose {
        Some((line, refusal)) => {
            reader.text.number = line;
            refusal
        }
        None if has_comments => Error::invalid("there are comments but no pattern"),
        None => Error::invalid("the input is empty"),
    })
}

/// The format that a line names outright.
fn announced(line: &[u8]) -> Option<Body> {
    let version = after(line, "#Life").map(<[u8]>::trim_ascii);
    if version.is_some_and(|version| version.is_empty() || version.starts_with(b"1.0")) {
        Some(Body::Life105)
    } else if after(line, "[M2]").is_some() {
        Some(Body::Macrocell)
    } else {
        rle::is_header(line).then_some(Body::Rle)
    }
}

/// The format that a body with no header seems to be in.
fn guessed(text: &Text, has_block: bool) -> Option<Body> {
    let line = text.piece().trim_ascii();
    if plaintext::is_row(line) {
        Some(if has_block { Body::Life105 } else { Body::Picture })
    } else if apgcode::is_code(line) {
        Some(Body::Apgcode)
    } else if rle::is_body(line, text.ahead()) {
        Some(Body::Rle)
    } else {
        matrix::is_row(line).then_some(Body::Matrix)
    }
}

fn refuse_foreign(line: &[u8]) -> Result<()> {
    const FOREIGN: [(&[&str], &str); 4] = [
        (&["#MCell"], "MCell files are not supported; open it in Golly and save it as RLE"),
        (&["@RULE", "n_states:"], "this is a rule table, not a pattern, and rule tables are not supported"),
        (
            &["<!doctype", "<html", "<head", "<body", "<?xml"],
            "this is a web page, not a pattern; download the raw file",
        ),
        (&["[M1]"], "only version 2 of Macrocell is supported"),
    ];
    let found = FOREIGN.iter().find(|(starts, _)| starts.iter().any(|start| after(line, start).is_some()));
    match found {
        Some((_, cause)) => Err(Error::invalid(cause)),
        None if line.contains(&0) => Err(Error::invalid("this is binary data, not a pattern")),
        None => Ok(()),
    }
}

fn not_a_pattern(line: &[u8]) -> Error {
    if line.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        return Error::invalid("this is binary data, not a pattern");
    }
    Error::invalid(format!(
        "{} is not the start of a pattern (RLE, plaintext, Life 1.05 or 1.06, Macrocell, apgcode or 0/1 matrix)",
        quote(line)
    ))
}
