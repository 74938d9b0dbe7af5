//! Reads what follows a pattern: credits, scripts, rule files, or another pattern.

use super::reader::Reader;
use super::recognise::{Body, announced};
use super::words::is_comment;
use super::wrappers::{Wrappers, prose};
use super::{apgcode, carried, rle};
use crate::error::Result;

pub const IGNORED: &str = "ignored what follows the first pattern";

/// What follows the `!` on an RLE's last line, as it was written.
fn after_closing_mark(reader: &Reader) -> Vec<u8> {
    let tidy = reader.text.piece();
    let written = reader.text.piece_as_written();
    let Some(end) = tidy.iter().position(|&byte| byte == b'!') else { return Vec::new() };
    // Words before a code block may have a `!` of their own, so the last cells are matched too.
    let ending = &tidy[end.saturating_sub(2)..=end];
    match written.windows(ending.len()).position(|part| part == ending) {
        Some(start) => written[start + ending.len()..].to_vec(),
        None => tidy[end + 1..].to_vec(),
    }
}

fn starts_pattern(line: &[u8]) -> bool {
    rle::is_header(line) || announced(line).is_some()
}

/// Reads to the very end, where gzip keeps its checksum. Text after an RLE joins its comments.
/// Returns whether anything was left out.
pub fn read(reader: &mut Reader, body: Body) -> Result<bool> {
    if body == Body::Rle {
        let rest = after_closing_mark(reader);
        let rest = prose(&reader.text.with_rest_of_line(rest)?);
        if !rest.is_empty() {
            reader.comments.take_prose(rest.trim_ascii_start(), reader.text.number);
        }
    }
    // The first of the comment lines that have come in a row, which may head another pattern.
    let mut heading = None;
    reader.text.wrappers = Wrappers::Outside;
    while reader.text.next_line_as_written()? {
        let is_rule = carried::starts_rule(reader.text.piece());
        let ends_with_rule = is_rule && carried::read(reader)?.is_none();
        reader.text.wrappers = Wrappers::Outside;
        if ends_with_rule {
            continue;
        }
        let number = reader.text.number;
        let line = reader.text.piece().trim_ascii();
        let is_first_trailer = reader.later_patterns.is_empty();
        let is_other_pattern = match body {
            Body::Rle => starts_pattern(line),
            Body::Apgcode if apgcode::is_code(line) => true,
            _ => starts_pattern(line) || (is_first_trailer && !line.is_empty()),
        };
        if is_other_pattern {
            let first = heading.take().unwrap_or(number);
            let start = if is_first_trailer {
                reader.comments.forget_heading(first, number)
            } else {
                first
            };
            reader.later_patterns.push(start);
        } else if body == Body::Rle {
            heading = is_comment(line).then(|| heading.unwrap_or(number));
            if is_first_trailer {
                let written = reader.text.piece_as_written().to_vec();
                reader.comments.take_prose(&reader.text.with_rest_of_line(written)?, number);
            }
        }
    }
    if let Some(number) = reader.later_patterns.first() {
        reader.warnings.push(format!("{IGNORED}, from line {number}"));
    }
    Ok(!reader.later_patterns.is_empty())
}
