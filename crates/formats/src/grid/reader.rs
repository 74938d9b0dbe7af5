//! Reads the size and the rows, checks that they make a rectangle, and places it.
//!
//! A *place* is one column of a row, which holds a cell or is left empty. A *matrix* has digits,
//! delimiters or a size, and becomes its own bounded grid. A *picture* has only symbols such as `.`
//! and `O`, and lies on the plane. Rows are *printed* if they stand below a search program's line
//! such as `Rule = B36/S23`.

use emberlife_base::error::{Error, Result};
use emberlife_life::{Edges, Grid, Point, Rect};

use super::lines::{is_cell, is_dead, is_hash_row, is_note, is_row, is_separator, size, values};
use super::table::{Row, RowTable};
use crate::reader::Reader;
use crate::recognise::starts_another;
use crate::words::is_remark;

/// Bytes that rows may take under even the smallest budget, while they wait for their place.
const ALLOWANCE: usize = 128 << 20;

/// Fewer rows than this between empty lines are part of one matrix, and not a matrix each.
const FEWEST_LISTED_ROWS: usize = 3;

/// What the first rows show the cells to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Symbols such as `.` and `O`, with at most blanks between them.
    Picture,
    /// Digits, words or delimited values.
    Table,
}

/// The lines of a grid as they were read, before they are checked.
#[derive(Default)]
struct Written {
    table: RowTable,
    /// This is `None` until there is a row.
    style: Option<Style>,
    /// Up to two numbers above the rows that give their size, and the last line that has one.
    sides: Vec<u64>,
    size_line: u64,
}

/// The columns that the cells take.
#[derive(Clone, Copy)]
struct Columns {
    /// The empty places before the first column.
    indent: u64,
    /// This is 0 for a picture whose rows may differ in length.
    width: u64,
}

/// Reads lines up to the next pattern, and sorts each into one of three kinds: a comment, a size
/// such as `20 30` above the rows, or a row of cells. If the rows are printed (`is_printed`), a
/// line of the program's own words, such as `Completed:`, ends them too.
fn read_lines(reader: &mut Reader, is_printed: bool) -> Result<Written> {
    let Written { mut table, mut style, mut sides, mut size_line } = Written::default();
    loop {
        let may_be_size = sides.len() < 2 && !table.has_cells();
        let number = reader.text.number;
        let text = &mut reader.text;
        let line = text.line();
        let is_programs_remark = is_printed && is_remark(text.piece());
        let has_rows = style.is_some();
        if is_programs_remark || (has_rows && starts_another(text)) {
            text.put_back();
            break;
        }
        // A line that starts with `#` may be a row in which `#` is live, and not a comment.
        // `table.live` and `table.dead` are the symbols that the rows so far have used.
        let is_cells = || match table.live {
            Some('#') => is_row(&line) && !line.contains('!'),
            // Another symbol is live, so only a `.` shows the line to be a row. Its `#` is then
            // refused.
            Some(_) => line.contains('.') && is_hash_row(text),
            // Among rows of `0`, a line of `#` with no `0` is taken for a comment.
            None => is_hash_row(text) && (table.dead != Some('0') || line.contains('0')),
        };
        if is_note(&line) && !is_cells() {
            let note = line.trim_matches(is_separator);
            if note.starts_with(['#', '!']) {
                let whole = text.with_rest_of_line(note.into())?;
                reader.comments.take_line(&whole, number)?;
            }
        } else if may_be_size
            && let Some(more_sides) = size(text)
            && sides.len() + more_sides.len() <= 2
        {
            sides.extend(more_sides);
            size_line = number;
        } else if has_rows || !line.trim_matches(' ').is_empty() {
            // The first row settles how all the rows are split. Blank lines above it were skipped.
            style.get_or_insert_with(|| choose_delimiters(text.lines(), &mut table));
            table.row.line = number;
            table.add_line(&text.whole_line()?)?;
            reader.canvas.afford(table.bytes.saturating_sub(ALLOWANCE) as u128)?;
        }
        if !reader.text.next_line()? {
            break;
        }
    }
    table.end_row();
    Ok(Written { table, style, sides, size_line })
}

/// Reads a matrix or a picture from the current line on. `blank_rows` lines of delimiters alone
/// have been passed already, and in a table they are its first rows.
pub fn read(reader: &mut Reader, blank_rows: usize) -> Result<()> {
    let rule = reader.comments.small_r_rule.take();
    let named_grid = reader.set_spec(rule)?;
    let is_printed = reader.list_rule.as_ref().is_some_and(|rule| rule.is_printed);
    let Written { mut table, style, sides, size_line } = read_lines(reader, is_printed)?;
    let is_table = style == Some(Style::Table);
    if is_table && sides.is_empty() {
        reader.later_patterns = split_off_later_matrices(&mut table.rows);
    }
    if is_table {
        // The `blank_rows` are put back at the top, as rows of dead cells. Each gets two places,
        // since a row with no cells and fewer places counts as a blank line.
        table.rows.splice(..0, (0..blank_rows).map(|_| Row { places: 2, ..Row::default() }));
    }

    let is_matrix = is_table || !sides.is_empty();
    let Columns { indent, width } = find_columns(&mut table, is_matrix, reader)?;
    let height = table.rows.len() as u64;
    // One number is the side of a square, and two may come in either order.
    if let (Some(&a), Some(&b)) = (sides.first(), sides.last())
        && ![(width, height), (height, width)].contains(&(a, b))
    {
        reader.text.number = size_line;
        return Err(Error::invalid(format!(
            "the size is given as {a} by {b}, but {height} rows of {width} cells follow"
        )));
    }
    if !table.has_cells() {
        return Err(Error::invalid("the matrix has no rows"));
    }
    let mut corner = Point::default();
    if is_matrix && !named_grid.is_plane() {
        return Err(Error::invalid("a matrix is its own grid, so its rule cannot name one"));
    }
    // A search program prints the box that it has searched, which bounds nothing.
    if is_matrix && !is_printed {
        reader.set_grid(Grid::new(width, height, Edges::Dead)?);
        corner = Rect::centred(width as i64, height as i64).min;
    }
    for (y, row) in (0..).zip(&table.rows) {
        // A row's cells are held as bits, 128 to a word.
        for (x, &bits) in (0..).step_by(u128::BITS as usize).zip(&row.live) {
            reader.canvas.bits(corner.offset(x - indent as i64, y), bits, 1)?;
        }
    }
    Ok(())
}

/// Cuts `rows` down to its first matrix, if it holds several with empty lines between them, as when
/// a program prints each generation of a run. Returns the lines on which the others start. Blocks
/// that differ in height, or are very short, are one matrix, and nothing is then cut.
fn split_off_later_matrices(rows: &mut Vec<Row>) -> Vec<u64> {
    let blocks = Vec::from_iter(rows.split(Row::is_blank).filter(|block| !block.is_empty()));
    let Some((first, later)) = blocks.split_first() else { return Vec::new() };
    if first.len() < FEWEST_LISTED_ROWS || later.iter().any(|block| block.len() != first.len()) {
        return Vec::new();
    }
    let lines = Vec::from_iter(later.iter().map(|block| block[0].line));
    if let Some(&second) = lines.first() {
        rows.retain(|row| row.line < second);
    }
    lines
}

/// Decides from the first lines what parts the cells, and sets up `table` to split lines so.
///
/// ```text
/// Rows such as     Style    Delimiters
/// ..O.             Picture  none, so each character is a place
/// . . O .          Picture  , and ; (blanks part the values too)
/// 0,1,1 or 0 1 1   Table    , and ; (blanks part the values too)
/// X<tab><tab>X     Table    tab, and an empty field is a dead cell
/// ```
fn choose_delimiters(mut lines: impl Iterator<Item = String>, table: &mut RowTable) -> Style {
    // The sample is the first row, and those after it that cannot be comments or prose.
    let is_sampled = |line: &str| is_row(line) && (!is_note(line) || line.contains('.'));
    let rows: Vec<_> =
        lines.next().into_iter().chain(lines.filter(|line| is_sampled(line))).collect();
    let sample = rows.join(",");
    // An `f` is taken for the start of `false`.
    let has_dead_symbol = sample.contains(|c| is_dead(c) || c == 'f' || c == 'F');
    let are_cells_apart = values(&sample).all(|value| value.chars().count() == 1);
    // With no symbol for a dead cell, only the tabs of a spreadsheet can show where those are.
    let is_tabbed = !has_dead_symbol && are_parted_by_tabs(&rows, &sample);
    let is_foreign_to_pictures = |c: char| c.is_ascii_digit() || !is_cell(c) && !c.is_whitespace();
    let is_table = (is_tabbed && are_cells_apart)
        || rows.iter().any(|row| row.contains(is_foreign_to_pictures));
    let is_spaced_picture = are_cells_apart && has_dead_symbol;
    // Only a picture may mix `O`, `o` and `*` for live.
    table.may_mix = !is_table && sample.contains(['.', ' ']);
    table.delimiters = if !is_table && !is_spaced_picture {
        &[]
    } else if is_tabbed {
        &['\t']
    } else {
        &[',', ';']
    };
    if is_table { Style::Table } else { Style::Picture }
}

/// Whether tabs, and nothing else, part the values of some rows. `sample` is all the rows joined.
fn are_parted_by_tabs(rows: &[String], sample: &str) -> bool {
    // Tabs may only indent, and commonly do in plaintext, so there they count only inside a row.
    let is_plaintext = values(sample).all(|value| value.chars().all(|c| "Oo*".contains(c)));
    let has_tab = |row: &String| if is_plaintext { row.trim() } else { row }.contains('\t');
    let mut fields = rows.iter().flat_map(|row| row.split('\t'));
    rows.iter().any(has_tab) && fields.all(|field| !field.trim().contains([' ', ',', ';']))
}

/// Drops the lines that are no rows, and finds the margin and the width of the others. What an
/// empty place means depends on the kind of grid:
///
/// ```text
/// "O  O" or "1,,1"   Dead cells have no symbol, so an empty place is a dead cell.
/// "  .O."            In a picture, the empty places that start every row are a margin.
/// "0,,1"             In a matrix, an empty place between two cells is a mistake.
/// ```
fn find_columns(table: &mut RowTable, is_matrix: bool, reader: &mut Reader) -> Result<Columns> {
    let rows = &mut table.rows;
    while rows.pop_if(|row| row.is_blank()).is_some() {}
    let written = || rows.iter().filter(|row| !row.is_blank());
    // A delimiter at the end of every row is no column.
    // So `1,,1` has an empty place, but rows that all look like `1,1,` have none.
    let has_empty_places = written().any(|row| row.places > row.cells)
        && !written()
            .all(|row| row.places == row.cells + 1 && row.indent == 0 && row.hole.is_none());
    let blanks_are_dead = table.dead.is_none() && (table.delimiters.is_empty() || has_empty_places);
    if blanks_are_dead {
        // Where there are delimiters, even a row of dead cells has some, so a blank line is no row.
        rows.retain(|row| table.delimiters.is_empty() || !row.is_blank());
        let width = rows.iter().map(|row| row.places).max().unwrap_or(0);
        return Ok(Columns { indent: 0, width });
    }
    let filled = || rows.iter().filter(|row| row.cells > 0);
    // A picture may leave out the dead cells that end a row.
    let is_picture = !is_matrix && table.dead.is_some();
    if is_picture {
        let indent = filled().map(|row| row.indent).min().unwrap_or(0);
        return Ok(Columns { indent, width: 0 });
    }
    matrix_columns(rows, reader)
}

/// Checks that every row has the first one's margin and width, and returns those.
fn matrix_columns(rows: &mut Vec<Row>, reader: &mut Reader) -> Result<Columns> {
    let filled = || rows.iter().filter(|row| row.cells > 0);
    let (indent, width) = filled().next().map_or((0, 0), |row| (row.indent, row.cells));
    for row in filled() {
        // A row's `hole` is its first empty place between two cells, as in `0,,1`.
        let (column, cause) = match row.hole {
            Some(hole) => (hole, "an empty value, although dead cells have a symbol".into()),
            None if row.indent != indent => (
                row.indent.min(indent),
                "this row and the one above start in different columns".into(),
            ),
            None if row.cells == width => continue,
            None => (
                indent + row.cells.min(width),
                format!("this row has {} cells, but the rows above have {width}", row.cells),
            ),
        };
        reader.text.number = row.line;
        return Err(Error::invalid(format!("column {}: {cause}", column + 1)));
    }
    let blocks = rows.split(|row| row.cells == 0).filter(|block| !block.is_empty()).count();
    rows.retain(|row| row.cells > 0);
    // An empty line after every row is only double spacing, and needs no warning.
    if blocks > 1 && blocks < rows.len() {
        reader.warnings.push("skipped empty lines between the rows of the matrix".into());
    }
    Ok(Columns { indent, width })
}
