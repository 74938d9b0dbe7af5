//! Cells that a script lays on the world at given generations.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Script;
use super::words::Arguments;
use crate::engine::{Change, Universe};
use crate::error::{Error, Result};
use crate::formats::{self, ReadOptions};
use crate::life::{COORDINATE_LIMIT, Cell, Cells, Point, Rect, Shape};

/// The list is looked through at every paste, so it is kept short.
const MOST_PASTES: usize = 20_000;
/// The most cells, live or dead, that a script's snippets may spell between them.
const MOST_CELLS: u128 = 1 << 20;

/// The ways to turn a snippet about its origin. `[a, b, c, d]` takes x, y to ax + by, cx + dy.
const TURNS: [(&str, [i64; 4]); 8] = [
    ("IDENTITY", [1, 0, 0, 1]),
    ("FLIP", [-1, 0, 0, -1]),
    ("FLIPX", [-1, 0, 0, 1]),
    ("FLIPY", [1, 0, 0, -1]),
    ("SWAPXY", [0, 1, 1, 0]),
    ("SWAPXYFLIP", [0, -1, -1, 0]),
    ("RCW", [0, -1, 1, 0]),
    ("RCCW", [0, 1, -1, 0]),
];

/// The names of the modes, by their numbers. A number's four bits, highest first, say whether a
/// cell ends up live if the snippet's and the world's were dead and dead, dead and live, live and
/// dead, or live and live.
const MODES: [&str; 16] = [
    "ZERO", "AND", "0010", "COPY", "DIFF", "Y", "XOR", "OR", "NOR", "XNOR", "NOTY", "1011", "NOTX",
    "1101", "NAND", "ONE",
];
const OR: u8 = 7;
const COPY: u8 = 3;

#[derive(Debug, PartialEq)]
struct Snippet {
    rle: String,
    cells: Shape,
    /// The box round all that the RLE spells, dead cells too.
    frame: Rect,
}

/// A snippet, turned and then moved.
#[derive(Clone, Debug, PartialEq)]
struct Placed {
    snippet: Arc<Snippet>,
    turn: [i64; 4],
    at: Point,
}

fn turned([a, b, c, d]: [i64; 4], Point { x, y }: Point) -> Point {
    Point::new(a * x + b * y, c * x + d * y)
}

impl Placed {
    fn place(&self, cell: Point) -> Point {
        turned(self.turn, cell).offset(self.at.x, self.at.y)
    }

    /// The box that the snippet covers in the world.
    fn frame(&self) -> Rect {
        Rect::spanning(self.place(self.snippet.frame.min), self.place(self.snippet.frame.max))
    }

    /// The same, with the position and the turn that may follow it in a command.
    fn adjusted(self, arguments: &mut Arguments) -> Result<Self> {
        let coordinate = |word: &str| {
            word.parse().ok().filter(|value: &i64| value.unsigned_abs() <= COORDINATE_LIMIT as u64)
        };
        let by = match arguments.optional(coordinate) {
            Some(x) => Point::new(x, arguments.required("a whole number for Y", coordinate)?),
            None => Point::default(),
        };
        let named = arguments.optional(|word| TURNS.iter().find(|turn| turn.0 == word));
        let turn = named.unwrap_or(&TURNS[0]).1;
        let [a, b, c, d] = self.turn;
        let [x_axis, y_axis] = [Point::new(a, c), Point::new(b, d)].map(|it| turned(turn, it));
        Ok(Self {
            turn: [x_axis.x, y_axis.x, x_axis.y, y_axis.y],
            at: turned(turn, self.at).offset(by.x, by.y),
            ..self
        })
    }
}

/// The generations from `first` to `last` that are `interval` apart.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Times {
    first: u64,
    last: u64,
    interval: u64,
}

impl Times {
    fn once(generation: u64) -> Self {
        Self { first: generation, last: generation, interval: 1 }
    }

    fn first_from(self, generation: u64) -> Option<u64> {
        let wait = generation.saturating_sub(self.first).checked_next_multiple_of(self.interval)?;
        self.first.checked_add(wait).filter(|&due| due <= self.last)
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Paste {
    placed: Placed,
    mode: u8,
    times: Times,
    /// How far each time lands from the last.
    drift: Point,
}

impl Paste {
    /// Where it lands at one of its generations, unless it has drifted off the plane.
    fn at(&self, generation: u64) -> Option<Placed> {
        let laps = i128::from((generation - self.times.first) / self.times.interval);
        let drifted = |from: i64, by: i64| i64::try_from(i128::from(from) + laps * i128::from(by));
        let Point { x, y } = self.placed.at;
        let at = Point::new(drifted(x, self.drift.x).ok()?, drifted(y, self.drift.y).ok()?);
        Rect::PLANE.contains(at).then(|| Placed { at, ..self.placed.clone() })
    }

    /// What it does to the world now. Cells that have no place or state there are left out.
    async fn change(&self, universe: &Universe) -> Result<Option<Change>> {
        let Some(placed) = self.at(universe.generation()) else { return Ok(None) };
        let cells = &placed.snippet.cells;
        let spec = universe.spec();
        let Some(frame) = placed.frame().intersection(spec.grid.rect()) else { return Ok(None) };
        let fits =
            |cell: &Cell| frame.contains(cell.at()) && u16::from(cell.state) < spec.rule.states();
        let cells = cells.iter().map(|cell| Cell::new(placed.place(cell.at()), cell.state));
        let cells = Shape::from_iter(cells.filter(fits)).to_cells();
        let cells = match self.mode {
            OR => return Ok(Some(Change::stamp(cells))),
            COPY => cells,
            mode => {
                let under = universe.cells_in(frame).await?;
                // Under History and Super the even states are dead, and only mark a place.
                let has_marks = spec.rule.unmarked().is_some();
                let is_live = |state: u8| if has_marks { state % 2 == 1 } else { state > 0 };
                let mix = |at: Point| {
                    let states = [cells.get(at), under.get(at)];
                    let case = 2 * u8::from(is_live(states[0])) + u8::from(is_live(states[1]));
                    let live = states.into_iter().find(|&state| is_live(state)).unwrap_or(1);
                    (mode >> (3 - case) & 1 == 1).then_some((at, live))
                };
                frame.points().filter_map(mix).collect::<Cells>()
            }
        };
        Ok(Some(Change::Stamp { clear: Some(frame), cells: cells.into() }))
    }
}

/// A world's pastes, in the order in which they are made, in its own cells and generations.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pastes(Arc<Vec<Paste>>);

impl Pastes {
    /// Reads what [`Self::commands`] wrote for cell 0, 0 and generation 0.
    pub fn of_commands(lines: &[String]) -> Result<Self> {
        let script = Script::of(lines);
        match script.faults.first() {
            Some(fault) => Err(Error::invalid(&fault.cause)),
            None => Ok(script.pastes.counted_from(Point::default(), 0)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any paste reaches outside `grid` the first time that it is made.
    pub fn reach_outside(&self, grid: Rect) -> bool {
        self.0.iter().any(|paste| !grid.encloses(paste.placed.frame()))
    }

    /// The first generation after this one at which something is pasted.
    pub fn next_after(&self, generation: u64) -> Option<u64> {
        let next = generation.checked_add(1)?;
        self.0.iter().filter_map(|paste| paste.times.first_from(next)).min()
    }

    /// Makes those that are due at the world's generation, leaving out the first `done` of the
    /// list. `done` is kept up to date, so that after a failure none is made twice.
    pub async fn make(&self, universe: &mut Universe, done: &mut usize) -> Result<()> {
        let now = universe.generation();
        for paste in self.0.iter().skip(*done) {
            if paste.times.first_from(now) == Some(now)
                && let Some(change) = paste.change(universe).await?
            {
                universe.apply(&change).await?;
            }
            *done += 1;
        }
        Ok(())
    }

    pub fn is_due(&self, generation: u64) -> bool {
        self.0.iter().any(|paste| paste.times.first_from(generation) == Some(generation))
    }

    /// Lines of script that make the pastes from the generation `first` on, for a pattern whose
    /// corner is at `corner` and which is opened at the generation `opened`.
    pub fn commands(&self, corner: Point, opened: u64, first: u64) -> Vec<String> {
        let mut lines = Vec::new();
        let mut numbers: FxHashMap<&str, usize> = FxHashMap::default();
        for paste in self.0.iter() {
            let Some(due) = paste.times.first_from(first) else { continue };
            let Some(Placed { turn, at, .. }) = paste.at(due) else { continue };
            let unused = numbers.len();
            let rle = &paste.placed.snippet.rle;
            let number = *numbers.entry(rle).or_insert_with(|| {
                lines.push(format!("[[ RLE part{unused} {rle} ]]"));
                unused
            });
            let Times { last, interval, .. } = paste.times;
            let start = due - opened;
            let drift = format!("PASTEDELTA {} {}", paste.drift.x, paste.drift.y);
            let times = match last {
                _ if last == due => start.to_string(),
                u64::MAX => format!("EVERY {interval} {start} {drift}"),
                _ => format!("EVERY {interval} {start} {} {drift}", last - opened),
            };
            let mode = MODES[usize::from(paste.mode)];
            let Point { x, y } = at.offset(-corner.x, -corner.y);
            let turn = TURNS[1..].iter().find(|known| known.1 == turn);
            let turn = turn.map_or(String::new(), |turn| format!(" {}", turn.0));
            lines.push(format!(
                "[[ PASTEMODE {mode} PASTET {times} PASTE part{number} {x} {y}{turn} ]]"
            ));
        }
        lines
    }
}

/// What the paste commands have said so far.
pub struct PasteReader {
    list: Vec<Paste>,
    snippets: FxHashMap<String, Placed>,
    /// Named lists of the generations between one paste and the next.
    recipes: FxHashMap<String, Vec<u64>>,
    times: Vec<Times>,
    mode: u8,
    drift: Point,
    cells_spelt: u128,
}

impl Default for PasteReader {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            snippets: FxHashMap::default(),
            recipes: FxHashMap::default(),
            times: vec![Times::once(0)],
            mode: OR,
            drift: Point::default(),
            cells_spelt: 0,
        }
    }
}

fn too_many() -> Error {
    Error::invalid(format!("is over the limit of {MOST_PASTES} pastes"))
}

impl PasteReader {
    /// The pastes for a pattern whose corner is at `corner`, and which opens at `generation`.
    pub fn counted_from(&self, corner: Point, generation: u64) -> Pastes {
        let mut list = self.list.clone();
        for Paste { placed, times, .. } in &mut list {
            placed.at = placed.at.offset(corner.x, corner.y);
            times.first = times.first.saturating_add(generation);
            times.last = times.last.saturating_add(generation);
        }
        Pastes(list.into())
    }

    /// Reads an RLE with no header, which may have been broken into several words.
    fn snippet(&mut self, arguments: &mut Arguments) -> Result<Placed> {
        let is_rle = |word: &str| {
            word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'X' | b'o'..=b'y' | b'b' | b'.' | b'$' | b'!'))
        };
        let mut pieces = arguments.ahead().iter().take_while(|word| is_rle(word.text));
        let count = pieces.position(|word| word.text.ends_with('!')).map_or(1, |last| last + 1);
        let mut rle = String::new();
        for _ in 0..count {
            let wanted = "an RLE, or the name of one that has been defined";
            rle += arguments.required(wanted, |word| is_rle(word).then_some(word))?;
        }
        let rle = format!("{}!", rle.trim_end_matches('!'));
        let read = |rle: &str| {
            let text = format!("x = 0, y = 0, rule = //256\n{rle}");
            let options = ReadOptions { budget: 64 << 20, ..ReadOptions::default() };
            let loaded = formats::read(text.as_bytes(), "its RLE", &options);
            loaded.map(|it| it.pattern.cells).map_err(|it| Error::invalid(format!("fails: {it}")))
        };
        let spelt = read(&rle.replace(['b', '.'], "o"))?.bounds();
        let frame = Rect::spanning(Point::default(), spelt.map_or(Point::default(), |it| it.max));
        self.cells_spelt += frame.width() as u128 * frame.height() as u128;
        if self.cells_spelt > MOST_CELLS {
            return Err(Error::invalid(format!("is over the limit of {MOST_CELLS} pasted cells")));
        }
        let snippet = Snippet { cells: Shape::of(&read(&rle)?), rle, frame }.into();
        Ok(Placed { snippet, turn: TURNS[0].1, at: Point::default() })
    }

    /// Reads numbers and the names of recipes, for as long as there are any.
    fn intervals(&self, arguments: &mut Arguments) -> Result<Vec<u64>> {
        let read =
            |word: &str| word.parse().ok().map(|it| vec![it]).or(self.recipes.get(word).cloned());
        let mut intervals = Vec::new();
        while let Some(more) = arguments.optional(read) {
            intervals.extend(more);
            if intervals.len() > MOST_PASTES {
                return Err(too_many());
            }
        }
        Ok(intervals)
    }

    fn times(&self, arguments: &mut Arguments) -> Result<Vec<Times>> {
        if arguments.takes("EVERY") {
            let interval = arguments.count(1)?;
            let first = arguments.optional_count().unwrap_or(0);
            let last = arguments.optional_count().unwrap_or(u64::MAX);
            return Ok(vec![Times { first, last, interval }]);
        }
        let mut generation = arguments.count(0)?;
        let mut times = vec![Times::once(generation)];
        for interval in self.intervals(arguments)? {
            generation = generation.saturating_add(interval);
            times.push(Times::once(generation));
        }
        Ok(times)
    }

    /// Returns whether the command is about pastes.
    pub fn obey(&mut self, name: &str, arguments: &mut Arguments) -> Result<bool> {
        match name {
            "RLE" => {
                let name = arguments.word("a name")?;
                let placed = self.snippet(arguments)?.adjusted(arguments)?;
                self.snippets.insert(name.into(), placed);
            }
            "RECIPE" => {
                let name = arguments.word("a name")?;
                self.recipes.insert(name.into(), self.intervals(arguments)?);
            }
            "PASTET" => self.times = self.times(arguments)?,
            "PASTEDELTA" => {
                let [x, y] = arguments.pair()?;
                self.drift = Point::new(x as i64, y as i64);
            }
            "PASTEMODE" => {
                self.mode = arguments.required("a mode such as OR, XOR, COPY or AND", |word| {
                    let name = if word == "X" { "COPY" } else { word };
                    let number = MODES.iter().position(|&mode| mode == name).or(word.parse().ok());
                    number.filter(|&number| number < MODES.len()).map(|number| number as u8)
                })?;
            }
            "PASTE" => {
                let known = arguments.optional(|word| self.snippets.get(word).cloned());
                let placed =
                    known.map_or_else(|| self.snippet(arguments), Ok)?.adjusted(arguments)?;
                if self.list.len() + self.times.len() > MOST_PASTES {
                    return Err(too_many());
                }
                let Self { mode, drift, .. } = *self;
                let paste = |&times| Paste { placed: placed.clone(), mode, times, drift };
                self.list.extend(self.times.iter().map(paste));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
