//! The symbols for dead and live, and how a row is told from a comment, a size and prose.

use crate::text::Text;
use crate::words::{is_comment, is_spreadsheet_error};

const LOOKAHEAD: usize = 200;

pub fn is_dead(c: char) -> bool {
    matches!(c, '0' | '.' | '-' | '_' | '·' | '□' | '○' | '░')
}

pub fn is_cell(c: char) -> bool {
    is_dead(c) || matches!(c, '1' | 'O' | 'o' | '*' | '#' | 'X' | 'x' | '@' | '+' | '█' | '■' | '●')
}

pub fn is_separator(c: char) -> bool {
    matches!(c, ' ' | '\t' | ',' | ';' | '"' | '\'' | '[' | ']' | '{' | '}')
}

pub fn values(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_separator).filter(|value| !value.is_empty())
}

/// The one cell that a value spells, as in `X`, `TRUE` and `1.0e+00`.
pub fn symbol(value: &str) -> Option<char> {
    if let Ok(c) = value.parse() {
        return Some(c).filter(|&c| is_cell(c));
    }
    let word = value.to_ascii_lowercase();
    // A number needs a point or an exponent, since `01` and `000` are cells joined together.
    let number = if word.contains(['.', 'e']) { word.parse::<f64>().ok() } else { None };
    match (word.as_str(), number) {
        ("false" | "dead", _) | (_, Some(0.0)) => Some('0'),
        ("true" | "live" | "alive", _) | (_, Some(1.0)) => Some('1'),
        _ => None,
    }
}

/// How many of a line's values, or of its characters if they are joined, are cells, and how many
/// there are.
fn tally(line: &str) -> (usize, usize) {
    match (values(line).next(), values(line).count()) {
        (Some(joined), 1) if symbol(joined).is_none() => (
            joined.matches(|c: char| is_cell(c) && !c.is_alphabetic()).count(),
            joined.chars().count(),
        ),
        (_, count) => (values(line).filter_map(symbol).count(), count),
    }
}

/// Whether a line is meant as part of a grid. A stray value may be in it, to be named by the
/// reader.
pub fn is_row(line: &str) -> bool {
    let (cells, count) = tally(line);
    let has_words =
        line.contains(|c: char| c.is_alphabetic() && !is_cell(c) || c.is_control() && c != '\t');
    let has_list =
        ["[[", "{{", "([", "=[", ":["].iter().any(|start| line.replace(' ', "").contains(start));
    // More than half of the values being cells makes a row. Exactly half does with a delimiter.
    (!has_words && (count == 0 || line.contains(|c: char| is_cell(c) || c.is_ascii_digit())))
        || 2 * cells + usize::from(line.contains([',', ';', '\t'])) > count
        || has_list
        || is_spreadsheet_error(line.as_bytes())
}

/// A comment, perhaps in a spreadsheet's cell, or Excel's `sep=;`.
pub fn is_note(line: &str) -> bool {
    let line = line.trim_matches(is_separator);
    is_comment(line.as_bytes()) || line.len() <= 5 && line.to_ascii_lowercase().starts_with("sep=")
}

/// Whether the current line, which could be a comment, is the first row in which `#` is live.
pub fn is_hash_row(text: &Text) -> bool {
    let fits = |line: &String| values(line).flat_map(str::chars).all(|c| c == '#' || is_dead(c));
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).take(LOOKAHEAD);
    let Some(line) = lines.next().filter(fits) else { return false };
    let (notes, rows): (Vec<_>, Vec<_>) = lines.partition(|line| is_note(line));
    match rows.first() {
        Some(row) if row.len() == line.len() && row.contains('.') && line.contains('.') => true,
        Some(row) => rows.iter().all(fits) && row.contains('0') == line.contains('0'),
        None if notes.iter().all(fits) => true,
        // Nothing but these lines can be the pattern.
        None => notes.len() + 1 < LOOKAHEAD && (line.contains('.') || notes.iter().any(fits)),
    }
}

/// The numbers in the current line, if it gives a size. `10` and `1 1` are rows wherever they can
/// be.
pub fn size(text: &Text) -> Option<Vec<u64>> {
    let mut lines = text.lines();
    let line = lines.next()?;
    let side = |word: &str| {
        if word.starts_with('0') { None } else { word.trim_end_matches(".0").parse().ok() }
    };
    let sides: Vec<u64> =
        values(&line.replace(['x', 'X'], " ")).take(3).map(side).collect::<Option<_>>()?;
    let (cells, count) = tally(&line);
    let mut below = lines.filter(|row| tally(row).1 > 0 && !is_note(row)).take(2);
    // A line that could also be a row is a size only if a row below has another number of values.
    let is_size = cells < count
        || below.any(|row| {
            tally(&row).1 != count && (row.trim().len() == 1 || sides.iter().any(|&n| n > 1))
        });
    if matches!(sides.len(), 1 | 2) && is_size { Some(sides) } else { None }
}
