//! Rule files that stand in the same text as a pattern, after it or before it.
//!
//! A rule file has *sections*, each of which starts with a line such as `@TABLE`. A *heading* is
//! the comments above an RLE's header. A *piece* of the text is a line, or a part of a very long
//! one.

use std::io::Read;

use emberlife_base::error::Result;
use emberlife_life::rule::file::name_in;

use super::reader::{ReadOptions, Reader};
use super::rle;
use super::rulebook::{RuleText, check_size};
use super::text::Text;
use super::wrappers::Wrappers;

/// The bytes that a line counts for besides its text, so that empty lines and tiny rules count
/// towards the limit too.
const LINE_OVERHEAD: usize = size_of::<RuleText>() / 8;

/// The comments above an RLE's header, by line.
pub type Heading = Vec<(u64, String)>;

/// Takes in the rule files that start at the current line. If an RLE follows them, leaves the
/// reader on its header and returns its comments. `None` means that the rule files ran to the end
/// of the text or of the code block.
///
/// A line such as `#C glider` may end a rule file or head the RLE after it, and only a later line
/// tells which. So it is added both to the rule's text and to `heading`. If an RLE's header comes
/// next, the rule's text is cut back to `rule_end`, where those comments began.
pub fn read(reader: &mut Reader) -> Result<Option<Heading>> {
    // A rule's description may show a pattern, so one is looked for only from its first section on.
    let mut in_section = false;
    let mut heading = Heading::new();
    // This is the length of the rule's text without the comments at its end, which may head an RLE.
    let mut rule_end = 0;
    loop {
        let piece = reader.text.piece();
        let carried = &mut reader.rules.carried;
        if in_section && rle::is_header(piece) && piece.trim_ascii_start().starts_with(b"x") {
            if let Some(rule) = carried.last_mut() {
                rule.text.truncate(rule_end);
            }
            return Ok(Some(heading));
        }
        let number = reader.text.number;
        let line = reader.text.whole_line()?;
        in_section |= line.trim_start().starts_with('@');
        if let Some(name) = name_in(&line) {
            in_section = false;
            carried.push(RuleText {
                name: name.into(),
                text: String::new(),
                source: reader.name.into(),
                first_line: number as i64,
            });
        }
        if let Some(rule) = carried.last_mut() {
            rule.text.extend([&line, "\n"]);
            // A heading starts at `#C`, `#N` or `#O`, and lasts until a line that is no comment.
            match line.trim().as_bytes() {
                [] => {}
                [b'#', b'C' | b'N' | b'O', ..] => heading.push((number, line.trim().into())),
                [b'#', ..] if !heading.is_empty() => heading.push((number, line.trim().into())),
                _ => {
                    heading = Heading::new();
                    rule_end = rule.text.len();
                }
            }
        }
        reader.carried_bytes += line.len() + LINE_OVERHEAD;
        check_size(reader.carried_bytes)?;
        if !reader.text.next_line()? {
            return Ok(None);
        }
    }
}

/// Every rule file in a text, without reading its pattern.
pub fn all(input: impl Read, name: &str) -> Result<Vec<RuleText>> {
    let mut reader = Reader::new(Text::new(input)?, name, ReadOptions::default());
    // The end of a code block stops `next_line`, but there may be rules after it.
    while reader.text.next_line()? || reader.text.wrappers.closed() {
        if starts_rule(reader.text.piece()) {
            read(&mut reader)?;
        }
        reader.text.wrappers = Wrappers::Outside;
    }
    Ok(reader.rules.carried)
}

pub fn starts_rule(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"@") && name_in(&String::from_utf8_lossy(line)).is_some()
}
