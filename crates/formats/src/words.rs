//! Small questions about one line of input, and quoting it in a message.

use super::encoding;

pub fn is_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'#' | b'!', ..]) && !is_spreadsheet_error(line)
}

/// Taking one of these for a comment would drop a matrix's row.
pub fn is_spreadsheet_error(line: &[u8]) -> bool {
    const ERRORS: [&str; 8] =
        ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"];
    ERRORS.iter().any(|error| line.trim_ascii_start().starts_with(error.as_bytes()))
}

/// MCell's cells are on lines that look like comments.
pub fn is_mcell_cells(line: &[u8]) -> bool {
    after(line, "#L ").is_some()
}

/// Whether a line is a program's words about its patterns, such as `Completed:`. It starts with a
/// word that no format could take for cells.
pub fn is_remark(line: &[u8]) -> bool {
    let [b'A'..=b'Z', rest @ ..] = line.trim_ascii_start() else { return false };
    let mut letters = rest.iter().take_while(|byte| byte.is_ascii_lowercase());
    let is_word = letters.clone().count() >= 2 && letters.any(|byte| !b"bo".contains(byte));
    is_word && !line.contains(&b'$')
}

/// Whether a comment line is meant for programs, not people.
pub fn is_setting(line: &[u8]) -> bool {
    let ends_word = |rest: &[u8]| !rest.first().is_some_and(u8::is_ascii_lowercase);
    ["#CXRLE", "#Life", "#R", "#P", "#G"]
        .iter()
        .any(|marker| after(line.trim_ascii_start(), marker).is_some_and(ends_word))
}

/// The start of some input, quoted and safe to print.
pub fn quote(bytes: &[u8]) -> String {
    let text = encoding::to_string(bytes);
    let shown: String = text.chars().take(40).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}

/// The character that `bytes` starts with, quoted.
pub fn quote_first(bytes: &[u8]) -> String {
    let first = bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    format!("{:?}", first.or(bytes.first().map(|&byte| byte.into())).unwrap_or_default())
}

/// What follows `prefix`, which may be in either case.
pub fn after<'a>(bytes: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = bytes.split_at_checked(prefix.len())?;
    if start.eq_ignore_ascii_case(prefix.as_bytes()) { Some(rest) } else { None }
}

/// The parts of a line between blanks and commas.
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| byte.is_ascii_whitespace() || *byte == b',').filter(|word| !word.is_empty())
}

pub fn number<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}
