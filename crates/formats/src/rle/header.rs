//! The RLE header line, in any case and spacing, or the fields that stand for it in a list of ships.

use emberlife_base::error::{Error, Result};
use emberlife_life::Rect;

use crate::words::{after, number, quote};

#[derive(Default)]
pub struct Header {
    /// Sizes only place the body in a bounded grid. They never clip, pad or allocate.
    pub width: i64,
    pub height: i64,
    pub rule: Option<Vec<u8>>,
    /// Bytes of the line that the header takes. A chat may have joined the body on to it.
    pub len: usize,
}

/// All that follows `key =`, if the text starts with that.
fn field<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    after(text, key)?.trim_ascii_start().strip_prefix(b"=").map(<[u8]>::trim_ascii_start)
}

fn skip_separators(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| b" \t,;".contains(byte)).count()..]
}

/// Splits the number off the front of a size's value.
fn split_size(value: &[u8]) -> (&[u8], &[u8]) {
    value.split_at(
        value.iter().take_while(|byte| byte.is_ascii_digit() || b"+-".contains(byte)).count(),
    )
}

/// The header of a line in an `.sss` list of ships, as in `5, B3/S23, 1, 1, 4, bo$2bo$3o!`. The
/// numbers are the population, the two displacements and the period.
fn of_listed_ship(line: &[u8]) -> Option<Header> {
    let is_number = |field: &[u8]| number::<i64>(field.trim_ascii()).is_some();
    if !line.trim_ascii_start().first()?.is_ascii_digit() {
        return None;
    }
    // A rule may hold commas, so the other fields are taken from both ends.
    let first_comma = line.iter().position(|&byte| byte == b',')?;
    let population = &line[..first_comma];
    let fields = Vec::from_iter(line[first_comma + 1..].rsplitn(5, |&byte| byte == b','));
    let [body, period, dy, dx, rule] = fields[..] else { return None };
    let is_body = body.iter().any(|byte| b"$!".contains(byte)) && !body.contains(&b'#');
    if !is_body || is_number(rule) || ![population, dx, dy, period].into_iter().all(is_number) {
        return None;
    }
    let rule = Some(rule.trim_ascii().to_vec());
    Some(Header { rule, len: line.len() - body.len(), ..Header::default() })
}

/// The rule in a header that says nothing else, such as `Rule = B36/S23`.
pub fn lone_rule(line: &[u8]) -> Option<Vec<u8>> {
    // The line must start with the rule.
    field(line.trim_ascii_start(), "rule")?;
    let header = Header::parse(line).ok()?;
    // With cells after it or a width, the line is the header of an RLE.
    if header.len < line.len() || header.width > 0 {
        return None;
    }
    header.rule
}

/// Whether a line is a header. One that starts with a size needs a second field, since a lone
/// `x = 3` could be a line of a program. One that starts with the rule needs a `/` in it.
///
/// `x = 3, y = 3` and `rule = B3/S23` are headers, and so is a line of an `.sss` list of ships.
pub fn is_header(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    let Some(value) = field(line, "x").or(field(line, "y")) else {
        let names_rule = field(line, "rule").is_some_and(|rule| rule.contains(&b'/'));
        return names_rule || of_listed_ship(line).is_some();
    };
    let (_, after_size) = split_size(value);
    let rest = skip_separators(after_size);
    ["x", "y", "rule"].iter().any(|key| field(rest, key).is_some())
}

impl Header {
    /// Reads the fields at the start of a line, in any order. What follows them is left for the
    /// body, unless it has an `=` and so must be a field that is not known.
    pub fn parse(line: &[u8]) -> Result<Self> {
        if let Some(header) = of_listed_ship(line) {
            return Ok(header);
        }
        let mut header = Self::default();
        let mut rest = skip_separators(line);
        loop {
            if let Some(value) = field(rest, "x") {
                (header.width, rest) = size(value)?;
            } else if let Some(value) = field(rest, "y") {
                (header.height, rest) = size(value)?;
            } else if let Some(value) = field(rest, "rule") {
                let rule;
                (rule, rest) = value.split_at(rule_len(value));
                let rule = trim_padding(rule);
                header.rule = if rule.is_empty() { None } else { Some(rule.to_vec()) };
            } else if rest.contains(&b'=') {
                return Err(Error::invalid(format!(
                    "{} is not x, y or rule in the header",
                    quote(rest)
                )));
            } else {
                return Ok(Self { len: line.len() - rest.len(), ..header });
            }
            rest = skip_separators(rest);
        }
    }
}

/// A rule without the blanks, separators and quotes round it.
fn trim_padding(rule: &[u8]) -> &[u8] {
    let is_padding = |byte: &&u8| b" \t,;\"".contains(byte);
    let rule = &rule[rule.iter().take_while(is_padding).count()..];
    &rule[..rule.len() - rule.iter().rev().take_while(is_padding).count()]
}

/// The width or height that `value` starts with, and the text after it.
fn size(value: &[u8]) -> Result<(i64, &[u8])> {
    let (digits, rest) = split_size(value);
    let size = number(digits).filter(|size| (0..=Rect::PLANE.width()).contains(size)).ok_or_else(
        || {
            Error::invalid(format!(
                "the header's size {} is not a number from 0 to the limit of 2^61",
                quote(digits)
            ))
        },
    )?;
    Ok((size, rest))
}

/// The length of the rule that `value` starts with, where `value` is the text after `rule =`. A
/// rule may hold blanks and commas, so it runs up to the next field, to a body on the same line, or
/// else to the line's end.
///
/// ```text
/// value                  rule
/// B3/S23:T20,20          B3/S23:T20,20
/// B3/S23,x = 3           B3/S23
/// B3 / S23 bo$2bo$3o!    B3 / S23
/// ```
fn rule_len(value: &[u8]) -> usize {
    let is_before_field =
        |at: usize| ["x", "y"].iter().any(|key| field(&value[at + 1..], key).is_some());
    let has_body = value.iter().any(|byte| b"$!".contains(byte));
    // A blank beside `/`, `:` or `,` is inside the rule, as in `B3 / S23`. Of several blanks in a
    // row, the last decides.
    let is_inside_rule = |at: usize| {
        value.get(at + 1).is_some_and(|next| b" \t/:,".contains(next))
            || value[..at].trim_ascii_end().last().is_some_and(|before| b"/:,".contains(before))
    };
    let ends_rule = |&at: &usize| match value[at] {
        b' ' | b'\t' => is_before_field(at) || (has_body && !is_inside_rule(at)),
        b',' => is_before_field(at),
        _ => false,
    };
    (0..value.len()).find(ends_rule).unwrap_or(value.len())
}
