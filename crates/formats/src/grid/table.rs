//! Splits lines into rows of cells, and holds them as bits until the last row is counted.
//!
//! A *place* is one column of a row, which holds a cell or is left empty. A *value* is the text
//! between separators, such as `1`, `TRUE` or `0110`.

use emberlife_base::error::{Error, Result};

use super::lines::{is_cell, is_dead, symbol, values};
use crate::words::quote;

/// Only the whole table shows whether a row's empty places are dead cells, a margin or a mistake.
#[derive(Default)]
pub struct Row {
    pub line: u64,
    /// A bit for each place, with the leftmost lowest.
    pub live: Vec<u128>,
    /// The columns so far, both those with a cell and those left empty.
    pub places: u64,
    pub cells: u64,
    /// The place of the first cell, and the first empty place between two cells.
    pub indent: u64,
    pub hole: Option<u64>,
}

impl Row {
    /// Whether the line has neither a cell nor a delimiter.
    pub fn is_blank(&self) -> bool {
        self.cells == 0 && self.places < 2
    }
}

#[derive(Default)]
pub struct RowTable {
    pub rows: Vec<Row>,
    pub row: Row,
    pub bytes: usize,
    pub dead: Option<char>,
    pub live: Option<char>,
    /// What parts the places. With none, each character is a place.
    pub delimiters: &'static [char],
    /// Whether `O`, `o` and `*` may all stand for live in one picture.
    pub may_mix: bool,
    pub open_brackets: u64,
    /// The brackets that are open between two rows.
    pub grid_depth: u64,
    /// Whether a list of rows has ended inside another list.
    pub has_closed_grid: bool,
}

impl RowTable {
    pub fn has_cells(&self) -> bool {
        self.dead.is_some() || self.live.is_some()
    }

    /// Adds a line as one row, unless it is part of an array in brackets.
    pub fn add_line(&mut self, line: &str) -> Result<()> {
        if self.open_brackets > 0 || line.contains(['[', '{']) {
            return self.add_brackets(line);
        }
        // Where semicolons or tabs part the values, as in `1,0;0,0`, a comma is a decimal point.
        // Those at either end of the line do not count, and nor does a tab that pads a comma.
        let has_decimals =
            line.trim_matches([';', '\t', ' ']).replace(",\t", "").contains([';', '\t']);
        let line = if has_decimals { &line.replace(',', ".") } else { line };
        // A lone value such as `0110` has a cell in each character.
        let is_joined = values(line).nth(1).is_none();
        let delimiters = self.delimiters;
        for field in line.split_inclusive(|c| delimiters.is_empty() || delimiters.contains(&c)) {
            let place = self.row.places;
            values(field).try_for_each(|value| self.add_value(value, is_joined))?;
            // A field with no value still takes a place.
            self.row.places = self.row.places.max(place + 1);
        }
        // `split_inclusive` yields no empty last field, so its place is added here.
        self.row.places += u64::from(line.is_empty() || line.ends_with(delimiters));
        self.end_row();
        Ok(())
    }

    /// Adds a line of an array as a program has it, such as `a = [[0, 1], [1, 0]]` or `[0 1; 1 0]`.
    /// A row ends at `]` or `;`. It ends with the line too, unless it has brackets of its own.
    fn add_brackets(&mut self, line: &str) -> Result<()> {
        // Anything up to an `=` is a variable's name and is dropped, provided that the array
        // follows. Each part of the rest ends at a bracket or a `;`, so `[[0, 1], [1, 0]]` has the
        // parts `[`, `[`, `0, 1]`, `, [`, `1, 0]` and `]`.
        let assigned =
            line.split_once('=').map(|(_, value)| value).filter(|value| value.contains(['[', '{']));
        for part in assigned.unwrap_or(line).split_inclusive(['[', '{', ']', '}', ';']) {
            let opens = part.ends_with(['[', '{']);
            let closes = part.ends_with([']', '}']);
            // Program text round the array, such as `np.array(` or `dtype=int)`, holds no cells.
            let is_code = (opens || self.open_brackets == 0) && part.contains(['(', ')', ':']);
            let has_quotes = part.contains(['"', '\'']);
            if !is_code {
                for value in values(part) {
                    // A string such as `"0110"` is a whole row, with a cell in each character.
                    let is_string = has_quotes && symbol(value).is_none();
                    self.add_value(value, is_string)?;
                    if is_string {
                        self.end_row();
                    }
                }
            }
            self.open_brackets =
                (self.open_brackets + u64::from(opens)).saturating_sub(closes.into());
            self.check_depth(closes)?;
            // The outermost brackets are the grid's, and any inside them are a row's.
            let is_in_row_brackets = self.open_brackets >= 2;
            if closes || part.ends_with(';') || !is_in_row_brackets {
                self.end_row();
            }
        }
        Ok(())
    }

    /// Refuses an array that holds several grids, as a 3-D array does. It is called after each part
    /// of a line, once `open_brackets` is up to date. `closes` says whether the part ended in a
    /// closing bracket.
    ///
    /// ```text
    /// [[[0, 1]], [[1, 0]]]
    ///        ^ a row closes, and `grid_depth` becomes 2
    ///         ^ the grid closes inside another list
    ///                  ^ a further row closes, which is refused
    /// ```
    fn check_depth(&mut self, closes: bool) -> Result<()> {
        if !closes {
            return Ok(());
        }
        let closes_row = self.row.cells > 0;
        if closes_row {
            if self.has_closed_grid {
                return Err(Error::invalid("this list holds several grids; give one of them"));
            }
            self.grid_depth = self.open_brackets;
        } else if self.open_brackets > 0 && self.open_brackets < self.grid_depth {
            // The list of rows has ended, but a list round it is still open.
            self.has_closed_grid = true;
        }
        Ok(())
    }

    /// Adds the cell that a value spells. Failing that, if it `is_joined`, each character is a
    /// cell.
    fn add_value(&mut self, value: &str, is_joined: bool) -> Result<()> {
        let added = match symbol(value) {
            Some(c) => self.add_cell(c),
            None if is_joined => value.chars().try_for_each(|c| self.add_cell(c)),
            None if value.parse::<i64>().is_ok() => Err(format!(
                "{} is not 0 or 1; leave out row and column numbers, or start a list of \
                 positions with #Life 1.06",
                quote(value.as_bytes())
            )),
            None => {
                Err(format!("it is unclear whether {} is dead or live", quote(value.as_bytes())))
            }
        };
        added.map_err(|cause| Error::invalid(format!("column {}: {cause}", self.row.places + 1)))
    }

    /// Adds a cell at the next place. The first symbols for dead and for live are the only ones
    /// allowed from then on. An error is a cause, to which the caller adds the column.
    fn add_cell(&mut self, c: char) -> Result<(), String> {
        if Some(c) != self.dead && Some(c) != self.live {
            if !is_cell(c) {
                return Err(format!(
                    "{c:?} is not a cell: it is unclear whether it is dead or live"
                ));
            }
            let first_of_kind = if is_dead(c) { &mut self.dead } else { &mut self.live };
            let seen = *first_of_kind.get_or_insert(c);
            // Plaintext has three spellings of live.
            if seen != c && !(self.may_mix && "Oo*".contains(seen) && "Oo*".contains(c)) {
                return Err(format!(
                    "{c:?} as well as {seen:?} leaves it unclear which cells are live"
                ));
            }
        }
        let row = &mut self.row;
        if row.cells == 0 {
            row.indent = row.places;
        } else if row.places > row.indent + row.cells {
            // More places have passed since the first cell than there are cells, so one was empty.
            row.hole.get_or_insert(row.indent + row.cells);
        }
        // The cell becomes one bit of `row.live`, at the index of its place.
        let word_bits = u64::from(u128::BITS);
        let word = (row.places / word_bits) as usize;
        row.live.resize(word + 1, 0);
        row.live[word] |= u128::from(Some(c) != self.dead) << (row.places % word_bits);
        row.places += 1;
        row.cells += 1;
        Ok(())
    }

    pub fn end_row(&mut self) {
        if self.row.places > 0 {
            self.bytes += size_of::<Row>() + self.row.live.capacity() * size_of::<u128>();
            let next = Row { line: self.row.line, ..Row::default() };
            self.rows.push(std::mem::replace(&mut self.row, next));
        }
    }
}
