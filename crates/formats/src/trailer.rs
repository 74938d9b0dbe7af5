//! Reads what follows a pattern: credits, scripts, rule files, or another pattern.
//!
//! A *piece* is a line, or a part of a very long one. A pattern's *heading* is the comments above
//! its *body*, which starts at its header or its first cells.

use emberlife_base::error::Result;

use super::reader::Reader;
use super::recognise::Body;
use super::starts::{self, Starts};
use super::wrappers::prose;

pub const IGNORED: &str = "ignored what follows the first pattern";

/// What follows the `!` on an RLE's last line. It is taken from the line as it was written, since
/// tidying would change its typography and cut it off at a closing tag.
///
/// The `!` is found in the tidy line, and then looked for again in the written one. In
/// `Look! [code]3o! by me`, the search is for `3o!`, and the result is ` by me`.
fn after_closing_mark(reader: &Reader) -> Vec<u8> {
    let tidy = reader.text.piece();
    let written = reader.text.piece_as_written();
    let Some(end) = tidy.iter().position(|&byte| byte == b'!') else { return Vec::new() };
    // Words before a code block may have a `!` of their own, so the two bytes of cells before the
    // mark are matched too.
    let ending = &tidy[end.saturating_sub(2)..=end];
    match written.windows(ending.len()).position(|part| part == ending) {
        Some(start) => written[start + ending.len()..].to_vec(),
        None => tidy[end + 1..].to_vec(),
    }
}

/// Reads the text after a pattern whose format is `body`, to the very end, where gzip keeps its
/// checksum. Text after an RLE joins its comments, up to the next pattern. Other text is left out
/// with a warning, and the first line of each later pattern goes in `reader.later_patterns`.
/// Returns whether anything was left out.
pub fn read(reader: &mut Reader, body: Body) -> Result<bool> {
    let mut starts = Starts::after(Some(body));
    // If the line was put back, the RLE ended without a `!`, and the loop below reads that line.
    if body == Body::Rle && !reader.text.is_put_back() {
        let after_mark = after_closing_mark(reader);
        let remark = prose(&reader.text.with_rest_of_line(after_mark)?);
        if !remark.is_empty() {
            reader.comments.take_prose(remark.trim_ascii_start(), reader.text.number);
        }
        starts.follow_scripts(&remark);
    }
    let mut first_left_out = reader.later_patterns.first().copied();
    while starts::next_line(reader)? {
        let number = reader.text.number;
        match starts.take(&reader.text) {
            // The second pattern's heading has joined the first one's comments, and is taken out.
            Some(start) if body == Body::Rle && first_left_out.is_none() => {
                let first = reader.comments.forget_heading(start.heading, start.body);
                reader.later_patterns.push(first);
                first_left_out = Some(first);
            }
            Some(start) => {
                reader.later_patterns.push(start.heading);
                first_left_out.get_or_insert(start.heading);
            }
            // From the first line that is left out, only the starts of patterns matter.
            None if first_left_out.is_some() => {}
            None if body == Body::Rle => {
                let written = reader.text.piece_as_written().to_vec();
                reader.comments.take_prose(&reader.text.with_rest_of_line(written)?, number);
            }
            None if reader.text.piece().trim_ascii().is_empty() => {}
            None => first_left_out = Some(number),
        }
    }
    if let Some(number) = first_left_out {
        reader.warnings.push(format!("{IGNORED}, from line {number}"));
    }
    Ok(first_left_out.is_some())
}
