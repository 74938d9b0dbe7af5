//! Reads the size and the rows, checks that they make a rectangle, and places it.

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

/// Reads from the current line on, below `blank_rows` of delimiters alone.
pub fn read(reader: &mut Reader, blank_rows: usize) -> Result<()> {
    let rule = reader.comments.small_r.take();
    let named = reader.set_spec(rule)?;
    let is_printed = reader.list_rule.as_ref().is_some_and(|rule| rule.is_printed);
    let mut table = RowTable::default();
    let mut sides = Vec::new();
    let mut size_line = 0;
    let mut is_table = None;
    loop {
        let may_be_size = sides.len() < 2 && table.dead.or(table.live).is_none();
        let number = reader.text.number;
        let text = &mut reader.text;
        let start = text.line();
        let is_programs_remark = is_printed && is_remark(text.piece());
        let has_rows = is_table.is_some();
        if is_programs_remark || (has_rows && starts_another(text)) {
            text.put_back();
            break;
        }
        // A line that starts with `#` may be a row in which `#` is live, and not a comment.
        let is_cells = || match table.live {
            Some('#') => is_row(&start) && !start.contains('!'),
            Some(_) => start.contains('.') && is_hash_row(text),
            None => is_hash_row(text) && (table.dead != Some('0') || start.contains('0')),
        };
        if is_note(&start) && !is_cells() {
            let note = start.trim_matches(is_separator);
            if note.starts_with(['#', '!']) {
                let whole = text.with_rest_of_line(note.into())?;
                reader.comments.take_line(&whole, number)?;
            }
        } else if let Some(more) =
            may_be_size.then(|| size(text)).flatten().filter(|more| sides.len() + more.len() <= 2)
        {
            sides = [sides, more].concat();
            size_line = number;
        } else if is_table.is_some() || !start.trim_matches(' ').is_empty() {
            is_table.get_or_insert_with(|| choose_delimiters(text.lines(), &mut table));
            table.row.line = number;
            table.add_line(&text.whole_line()?)?;
            reader.canvas.afford(table.bytes.saturating_sub(ALLOWANCE) as u128)?;
        }
        if !reader.text.next_line()? {
            break;
        }
    }
    table.end_row();
    if is_table == Some(true) && sides.is_empty() {
        reader.later_patterns = split_off_later_matrices(&mut table.rows);
    }
    if is_table == Some(true) {
        // Two places keep such a row from counting as a blank line.
        table.rows.splice(..0, (0..blank_rows).map(|_| Row { places: 2, ..Row::default() }));
    }

    let is_matrix = is_table == Some(true) || !sides.is_empty();
    let (indent, width) = settle(&mut table, is_matrix, reader)?;
    let height = table.rows.len() as u64;
    let mut corner = Point::default();
    if let (Some(&a), Some(&b)) = (sides.first(), sides.last())
        && ![(width, height), (height, width)].contains(&(a, b))
    {
        reader.text.number = size_line;
        return Err(Error::invalid(format!(
            "the size is given as {a} by {b}, but {height} rows of {width} cells follow"
        )));
    } else if table.dead.or(table.live).is_none() {
        return Err(Error::invalid("the matrix has no rows"));
    } else if is_printed && named.is_plane() {
        // A search program prints the box that it has searched, which bounds nothing.
    } else if is_matrix && !named.is_plane() {
        return Err(Error::invalid("a matrix is its own grid, so its rule cannot name one"));
    } else if is_matrix {
        reader.set_grid(Grid::new(width, height, Edges::Dead)?);
        corner = Rect::centred(width as i64, height as i64).min;
    }
    for (y, row) in (0..).zip(&table.rows) {
        for (x, &bits) in (0..).step_by(128).zip(&row.live) {
            reader.canvas.bits(corner.offset(x - indent as i64, y), bits, 1)?;
        }
    }
    Ok(())
}

/// Keeps the first of several matrices of one height that empty lines part, as the generations of a
/// run are printed. Returns the lines on which the others start.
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

/// Decides from the first lines what parts the cells. Returns whether they are more than a picture.
fn choose_delimiters(mut lines: impl Iterator<Item = String>, table: &mut RowTable) -> bool {
    let is_sampled = |line: &str| is_row(line) && (!is_note(line) || line.contains('.'));
    let rows: Vec<_> =
        lines.next().into_iter().chain(lines.filter(|line| is_sampled(line))).collect();
    let sample = rows.join(",");
    // An `f` is taken for the start of `false`.
    let has_dead = sample.contains(|c| is_dead(c) || c == 'f' || c == 'F');
    let is_spaced = values(&sample).all(|value| value.chars().count() == 1);
    // Tabs may only indent, and commonly do in plaintext.
    let is_plaintext = values(&sample).all(|value| value.chars().all(|c| "Oo*".contains(c)));
    let is_tabbed = !has_dead
        && rows.iter().any(|row| if is_plaintext { row.trim() } else { row }.contains('\t'))
        && rows
            .iter()
            .flat_map(|row| row.split('\t'))
            .all(|field| !field.trim().contains([' ', ',', ';']));
    let is_table = is_tabbed && is_spaced
        || rows.iter().any(|row| {
            row.contains(|c: char| c.is_ascii_digit() || !is_cell(c) && !c.is_whitespace())
        });
    table.may_mix = !is_table && sample.contains(['.', ' ']);
    table.delimiters = match (is_table || is_spaced && has_dead, is_tabbed) {
        (false, _) => &[],
        (true, false) => &[',', ';'],
        (true, true) => &['\t'],
    };
    is_table
}

/// Drops the lines that are no rows, and checks the others. Returns the left margin and the width,
/// which is 0 for a picture whose rows may differ in length.
fn settle(table: &mut RowTable, is_matrix: bool, reader: &mut Reader) -> Result<(u64, u64)> {
    let rows = &mut table.rows;
    while rows.pop_if(|row| row.is_blank()).is_some() {}
    let written = || rows.iter().filter(|row| !row.is_blank());
    // A delimiter at the end of every row is no column.
    let has_empty_places = written().any(|row| row.places > row.cells)
        && !written()
            .all(|row| row.places == row.cells + 1 && row.indent == 0 && row.hole.is_none());
    let blanks_are_dead = table.dead.is_none() && (table.delimiters.is_empty() || has_empty_places);
    if blanks_are_dead {
        rows.retain(|row| table.delimiters.is_empty() || !row.is_blank());
        return Ok((0, rows.iter().map(|row| row.places).max().unwrap_or(0)));
    }
    let filled = || rows.iter().filter(|row| row.cells > 0);
    // A picture may leave out the dead cells that end a row.
    let is_picture = !is_matrix && table.dead.is_some();
    if is_picture {
        return Ok((filled().map(|row| row.indent).min().unwrap_or(0), 0));
    }
    settle_matrix(rows, reader)
}

/// Checks that every row has the first one's margin and width, and returns those.
fn settle_matrix(rows: &mut Vec<Row>, reader: &mut Reader) -> Result<(u64, u64)> {
    let filled = || rows.iter().filter(|row| row.cells > 0);
    let (indent, width) = filled().next().map_or((0, 0), |row| (row.indent, row.cells));
    for row in filled() {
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
    if blocks > 1 && blocks < rows.len() {
        reader.warnings.push("skipped empty lines between the rows of the matrix".into());
    }
    Ok((indent, width))
}
