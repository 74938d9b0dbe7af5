//! The RLE header line, in any case and spacing.

use crate::error::{Error, Result};
use crate::formats::words::{after, number, quote};
use crate::life::Rect;

#[derive(Default)]
pub struct Header {
    /// Sizes only place the body in a bounded grid. They never clip, pad or allocate.
    pub width: i64,
    pub height: i64,
    pub rule: Option<Vec<u8>>,
    /// Bytes of the line that the header takes. A chat may have joined the body on to it.
    pub len: usize,
}

/// The value and the rest of the line after `key =`.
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

/// Two of the header's fields are needed, as a lone `x = 3` could be a line of a program.
pub fn is_header(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    let Some(value) = field(line, "x").or(field(line, "y")) else {
        return field(line, "rule").is_some_and(|rule| rule.contains(&b'/'));
    };
    let rest = skip_separators(split_size(value).1);
    ["x", "y", "rule"].iter().any(|key| field(rest, key).is_some())
}

impl Header {
    pub fn parse(line: &[u8]) -> Result<Self> {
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
                let padding = |byte: &&u8| b" \t,;\"".contains(byte);
                let rule = &rule[rule.iter().take_while(padding).count()..];
                let rule = &rule[..rule.len() - rule.iter().rev().take_while(padding).count()];
                header.rule = Some(rule.to_vec()).filter(|rule| !rule.is_empty());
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

/// A rule may hold blanks and commas, so it runs up to the next field, a joined body or the line's
/// end.
fn rule_len(value: &[u8]) -> usize {
    let starts_field =
        |at: usize| ["x", "y"].iter().any(|key| field(&value[at + 1..], key).is_some());
    let has_body = value.iter().any(|byte| b"$!".contains(byte));
    // A blank beside `/`, `:` or `,` is inside the rule, as in `B3 / S23`.
    let starts_body = |at: usize| {
        !value.get(at + 1).is_some_and(|next| b" \t/:,".contains(next))
            && !value[..at].trim_ascii_end().last().is_some_and(|before| b"/:,".contains(before))
    };
    let ends = |&at: &usize| match value[at] {
        b' ' | b'\t' => starts_field(at) || has_body && starts_body(at),
        b',' => starts_field(at),
        _ => false,
    };
    (0..value.len()).find(ends).unwrap_or(value.len())
}
