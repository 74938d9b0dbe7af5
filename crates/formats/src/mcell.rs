//! MCell files: `#` lines that give the rule and the board, and `#L` lines of runs.
//!
//! A *piece* of the text is a line, or a part of a very long one. The *board* is MCell's bounded
//! grid.

use emberlife_base::error::{Error, Result};
use emberlife_life::{Cells, Edges, Grid, Point, Rect};

use super::canvas::Canvas;
use super::comments::Setting;
use super::reader::Reader;
use super::recognise::starts_another;
use super::words::{after, number, quote, quote_first};

/// The games whose rules are written as Golly writes them.
const GAMES: [&str; 3] = ["Life", "Generations", "Larger than Life"];

struct Pen {
    canvas: Canvas,
    at: Point,
    count: i64,
    /// What a letter from `a` to `j` has added to the state of the capital after it.
    prefix_offset: u16,
}

impl Pen {
    /// Draws runs as in RLE: an optional count, and then `.` for dead cells, `$` for the end of a
    /// row, or `A` to `X` for states 1 to 24. Before a capital, `a` adds 24, `b` adds 48, and so
    /// on.
    fn draw(&mut self, bytes: &[u8]) -> Result<()> {
        for (index, &byte) in bytes.iter().enumerate() {
            let len = self.count.max(1);
            let state = match byte {
                b'A'..=b'X' => std::mem::take(&mut self.prefix_offset) + u16::from(byte - b'A') + 1,
                _ if byte.is_ascii_whitespace() => continue,
                b'0'..=b'9' if self.prefix_offset == 0 => {
                    self.count = self.count.saturating_mul(10).saturating_add((byte - b'0').into());
                    continue;
                }
                b'a'..=b'j' if self.prefix_offset == 0 => {
                    self.prefix_offset = 24 * u16::from(byte - b'a' + 1);
                    continue;
                }
                b'$' if self.prefix_offset == 0 => {
                    self.at = Point::new(0, self.at.y.saturating_add(len));
                    self.count = 0;
                    continue;
                }
                b'.' if self.prefix_offset == 0 => 0,
                _ => {
                    return Err(Error::invalid(format!(
                        "{} is not an MCell symbol here",
                        quote_first(&bytes[index..])
                    )));
                }
            };
            match u8::try_from(state).map_err(|_| Error::invalid("a state is 255 at most"))? {
                0 => {}
                state => self.canvas.run(self.at, len, state)?,
            }
            self.at.x = self.at.x.saturating_add(len);
            self.count = 0;
        }
        Ok(())
    }
}

/// The width and the height in a text such as `200x100`.
fn board(text: &[u8]) -> Result<[u64; 2]> {
    let mut sides = text.split(|byte| b"xX".contains(byte)).map(|side| number(side.trim_ascii()));
    match [sides.next(), sides.next(), sides.next()] {
        [Some(Some(width)), Some(Some(height)), None] => Ok([width, height]),
        _ => Err(Error::invalid(format!("{} is not a board's size, such as 200x100", quote(text)))),
    }
}

/// Reads from the line after `#MCell`, up to the next pattern or the end of the text. The first
/// `#GOLLY` line gives the rule, or else the first `#RULE` line does.
pub fn read(reader: &mut Reader) -> Result<()> {
    // The cells wait on a canvas of their own, since their place depends on the box of them all.
    let mut pen = Pen {
        canvas: Canvas::new(reader.options.budget),
        at: Point::default(),
        count: 0,
        prefix_offset: 0,
    };
    let mut rule = None;
    let mut golly_rule = None;
    let mut game = None;
    let mut size = None;
    let mut wraps = false;
    let mut has_cells = false;
    while reader.text.next_line()? {
        let number = reader.text.number;
        let line = reader.text.piece().trim_ascii();
        if has_cells && starts_another(&reader.text) {
            reader.text.put_back();
            break;
        }
        // The key is the first word, which may be the whole line.
        let (key, value) =
            line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
        let setting = || Some(Setting { text: value.trim_ascii().to_vec(), line: number });
        match &key.to_ascii_uppercase()[..] {
            b"#L" => {
                has_cells = true;
                pen.draw(value)?;
                while !reader.text.ends_line() && reader.text.advance()? {
                    pen.draw(reader.text.piece())?;
                }
            }
            b"#RULE" => rule = rule.or_else(setting),
            b"#GOLLY" => golly_rule = golly_rule.or_else(setting),
            b"#GAME" => game = setting(),
            b"#BOARD" => size = Some(board(value)?),
            b"#WRAP" => wraps = value.trim_ascii() != b"0",
            // A diversity, such as noise, changes cells as MCell runs. `act=1` makes it active.
            b"#DIV"
                if after(value.trim_ascii(), "#SYSTEM").is_none()
                    && value.windows(5).any(|word| word == b"act=1") =>
            {
                reader
                    .warnings
                    .push(format!("ignored the diversity on line {number}, which MCell alone has"));
            }
            b"" | b"#SPEED" | b"#CCOLORS" | b"#COLORING" | b"#PALETTE" | b"#DIV" => {}
            [b'#', ..] => reader.comments.take(&mut reader.text)?,
            _ => {
                return Err(Error::invalid(format!(
                    "{} is not an MCell line, which starts with #",
                    quote(line)
                )));
            }
        }
    }
    if pen.count > 0 || pen.prefix_offset > 0 {
        return Err(Error::invalid("the pattern is cut short in the middle of a run"));
    }
    let is_foreign = |game: &Setting| {
        !GAMES.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(&game.text))
    };
    if let Some(game) = game.filter(|game| golly_rule.is_none() && is_foreign(game)) {
        reader.text.number = game.line;
        let game = quote(&game.text);
        return Err(Error::invalid(format!(
            "MCell's game {game} is not supported, unless a #GOLLY line names a rule file for it"
        )));
    }
    // A file that names no rule is under Life. Line 1 stands in for the line that it lacks.
    let mut rule = golly_rule.or(rule).unwrap_or(Setting { text: b"B3/S23".to_vec(), line: 1 });
    let grid = size.map(|[width, height]| {
        Grid::new(width, height, if wraps { Edges::WRAP } else { Edges::Dead })
    });
    let grid = grid.transpose()?.filter(|grid| !grid.is_plane());
    rule.text.extend(grid.map_or(String::new(), |grid| format!(":{grid}")).bytes());
    reader.set_spec(Some(rule))?;
    place(reader, pen.canvas.finish().0, grid)
}

/// What to add to the cells' coordinates on one axis, to put them on a board that is centred on the
/// origin. The board has `side` cells that way, or `None` if it has no end. The file draws the
/// cells from `first` to `last`, counted from the board's edge.
///
/// For example, cells 0 to 2 on a side of 10 go to 4 to 6 from the edge. The edge is at -5, so the
/// result is -1.
fn board_shift(side: Option<u64>, first: i64, last: i64) -> i64 {
    let side = side.unwrap_or(0) as i64;
    // Golly centres the box of the cells, and then adds the empty rows or columns that lead. If
    // that puts some off the board, they stay as drawn, or failing that are truly centred.
    let as_golly = (side - (last - first)) / 2;
    let as_drawn = 0;
    let centred = as_golly - first;
    let stays_on_board = |shift: &i64| first + shift >= 0 && last + shift < side;
    let shift = [as_golly, as_drawn, centred].into_iter().find(stays_on_board).unwrap_or(as_golly);
    shift - side / 2
}

/// Copies the cells to the reader's canvas, now that the rule and the board are known.
fn place(reader: &mut Reader, cells: Cells, board: Option<Grid>) -> Result<()> {
    let Some(Rect { min, max }) = cells.bounds() else { return Ok(()) };
    let dx = board.map_or(0, |grid| board_shift(grid.width(), min.x, max.x));
    let dy = board.map_or(0, |grid| board_shift(grid.height(), min.y, max.y));
    // Under a rule of two states, MCell's other states are the colours of live cells.
    let has_colours = reader.spec.rule.states() == 2;
    cells.for_each_run(|run| {
        let state = if has_colours { 1 } else { reader.states.translate(run.state.into())? };
        if state == 0 {
            Ok(())
        } else {
            reader.canvas.run(run.start.offset(dx, dy), run.len, state)
        }
    })
}
