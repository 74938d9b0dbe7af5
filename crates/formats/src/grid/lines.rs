//! The symbols for dead and live, and how a row is told from a comment, a size and prose.
//!
//! A *value* is the text between separators, such as `1`, `TRUE` or `0110`. A *note* is a comment
//! or another line that holds no cells.

use crate::text::Text;
use crate::words::{is_comment, is_spreadsheet_error};

/// The lines that are looked at to tell a row of `#` from a comment.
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

/// The symbol for the one cell that a value spells, if it spells one. `X` stands for itself, and
/// words and numbers such as `TRUE` and `1.0e+00` become `1` or `0`.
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

/// How much of a line is cells.
struct Tally {
    /// The line's values, or its characters if they are joined as in `..*.`.
    places: usize,
    /// Those of them that spell a cell.
    cells: usize,
}

/// Counts the places in a line, and how many of them are cells. `0,1,x7` has three places and two
/// cells. A lone value such as `..*.` has a place for each character, here four places and four
/// cells.
fn tally(line: &str) -> Tally {
    let value_count = values(line).count();
    if value_count == 1
        && let Some(joined) = values(line).next()
        && symbol(joined).is_none()
    {
        // Letters are not counted, or a word such as `box` would be mostly cells.
        let cells = joined.matches(|c: char| is_cell(c) && !c.is_alphabetic()).count();
        return Tally { places: joined.chars().count(), cells };
    }
    Tally { places: value_count, cells: values(line).filter_map(symbol).count() }
}

/// Whether a line is meant as part of a grid. A stray value may be in it, to be named by the
/// reader.
pub fn is_row(line: &str) -> bool {
    let Tally { places, cells } = tally(line);
    let has_words =
        line.contains(|c: char| c.is_alphabetic() && !is_cell(c) || c.is_control() && c != '\t');
    let has_cell_or_digit = line.contains(|c: char| is_cell(c) || c.is_ascii_digit());
    // Examples are `.O.O`, `0 1 2` with its stray 2, and `,,,` which has no places at all.
    let is_wordless_row = !has_words && (places == 0 || has_cell_or_digit);
    let has_delimiter = line.contains([',', ';', '\t']);
    // Examples are `TRUE FALSE maybe`, and `1,oops` where half is enough because of the comma.
    let is_mostly_cells = 2 * cells > places || (2 * cells == places && has_delimiter);
    // These open an array in a program, as in `np.array([` and `grid = [`.
    let opens_array =
        ["[[", "{{", "([", "=[", ":["].iter().any(|start| line.replace(' ', "").contains(start));
    is_wordless_row || is_mostly_cells || opens_array || is_spreadsheet_error(line.as_bytes())
}

/// A comment, perhaps in a spreadsheet's cell, or Excel's `sep=;`.
pub fn is_note(line: &str) -> bool {
    let line = line.trim_matches(is_separator);
    is_comment(line.as_bytes()) || line.len() <= 5 && line.to_ascii_lowercase().starts_with("sep=")
}

/// Whether the current line, which could be a comment, is the first row in which `#` is live.
///
/// The line must have only `#` and dead symbols, as `#..#` and `####` do. The lines below decide:
///
/// ```text
/// Line   Below           Answer
/// #..#   .##.            a row: the same symbols
/// #..#   .OO.            a row: the same length, and both have dots
/// ####   .OO.            a comment
/// ####   #..#            a row: every line is `#` and dead symbols
/// ####   # my pattern    a comment
/// ```
pub fn is_hash_row(text: &Text) -> bool {
    let is_hashes_and_dead =
        |line: &String| values(line).flat_map(str::chars).all(|c| c == '#' || is_dead(c));
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).take(LOOKAHEAD);
    let Some(line) = lines.next().filter(is_hashes_and_dead) else { return false };
    // The lines below that start with `#` are as doubtful as this one, so the others decide first.
    let (doubtful, rows): (Vec<_>, Vec<_>) = lines.partition(|line| is_note(line));
    if let Some(row) = rows.first() {
        let looks_alike = row.len() == line.len() && row.contains('.') && line.contains('.');
        let has_same_symbols =
            rows.iter().all(is_hashes_and_dead) && row.contains('0') == line.contains('0');
        return looks_alike || has_same_symbols;
    }
    if doubtful.iter().all(is_hashes_and_dead) {
        return true;
    }
    // If the text ends with no other kind of line, the pattern must be among these.
    let has_seen_all = doubtful.len() + 1 < LOOKAHEAD;
    has_seen_all && (line.contains('.') || doubtful.iter().any(is_hashes_and_dead))
}

/// The one or two numbers in the current line, if it gives the size of a matrix, as `20 30` and
/// `20x30` do. A line such as `10` or `1 1` is taken for a row of cells wherever it can be.
pub fn size(text: &Text) -> Option<Vec<u64>> {
    let mut lines = text.lines();
    let line = lines.next()?;
    // A leading 0 is a dead cell, and a program may have printed 20 as `20.0`.
    let side = |word: &str| {
        if word.starts_with('0') { None } else { word.trim_end_matches(".0").parse().ok() }
    };
    // A third number is enough to show that there are too many.
    let sides: Vec<u64> =
        values(&line.replace(['x', 'X'], " ")).take(3).map(side).collect::<Option<_>>()?;
    if !matches!(sides.len(), 1 | 2) {
        return None;
    }
    let Tally { places, cells } = tally(&line);
    let could_be_row = cells == places;
    if !could_be_row {
        return Some(sides);
    }
    // A line such as `10` or `1 1` could be cells. It is a size only if one of the next two rows
    // has another width: `10` above ten cells is a size, but above `01` it is a row. `1` and `1 1`
    // also need that other row to be a single character.
    let has_side_over_one = sides.iter().any(|&side| side > 1);
    let mut rows_below = lines.filter(|row| tally(row).places > 0 && !is_note(row)).take(2);
    let is_size = rows_below
        .any(|row| tally(&row).places != places && (has_side_over_one || row.trim().len() == 1));
    if is_size { Some(sides) } else { None }
}
