//! Reads the commands that define snippets and say where, when and how they are pasted.
//!
//! A *snippet* is a small pattern, and its *frame* is the box round its cells, dead ones too. Its
//! *turn* is a rotation or a reflection, and its *evolution* is the generations that it runs alone
//! before it is pasted. A *recipe* is a named list of intervals between pastes.

use emberlife_base::error::{Error, Result};
use emberlife_formats::ReadOptions;
use emberlife_life::{Cells, Point, Rect, Shape};
use rustc_hash::FxHashMap;

use super::Script;
use super::pastes::{FOR_EVER, MODES, OR, Paste, Pastes, Times};
use super::snippet::{MOST_CELLS, Placed, Snippet, TURNS, coordinate};
use super::words::Arguments;

/// A few words of recipes can ask for any number of pastes, so this bounds their memory.
const MOST_PASTES: usize = 20_000;
/// A snippet evolves each time that it is pasted, and the world waits for that.
const LONGEST_EVOLUTION: u64 = 10_000;
/// The bytes that reading one snippet's RLE may take.
const READING_BUDGET: u64 = 64 << 20;

/// When a paste is made again, after its first time.
enum Repeats {
    /// After each of these intervals in turn.
    After(Vec<u64>),
    Every {
        interval: u64,
        last: u64,
    },
}

/// What the paste commands have said so far.
pub struct PasteReader {
    list: Vec<Paste>,
    snippets: FxHashMap<String, Placed>,
    /// Named lists of the generations between one paste and the next.
    recipes: FxHashMap<String, Vec<u64>>,
    generation: u64,
    repeats: Repeats,
    mode: u8,
    drift: Point,
    /// The area of the snippets so far, dead cells included.
    cells_spelt: u128,
    pub is_over_limit: bool,
    pub has_random_cells: bool,
}

impl Default for PasteReader {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            snippets: FxHashMap::default(),
            recipes: FxHashMap::default(),
            generation: 0,
            repeats: Repeats::After(Vec::new()),
            mode: OR,
            drift: Point::default(),
            cells_spelt: 0,
            is_over_limit: false,
            has_random_cells: false,
        }
    }
}

/// Parts `name[N]` into the name and the generations by which its snippet is evolved.
fn split_evolution(word: &str) -> (&str, u64) {
    let split = || {
        let (name, generations) = word.strip_suffix(']')?.split_once('[')?;
        Some((name, generations.parse().ok()?))
    };
    split().unwrap_or((word, 0))
}

/// The paste mode that a word gives, by its name or by its number.
fn mode_number(word: &str) -> Option<u8> {
    // `X` is another name for `COPY`.
    let name = if word == "X" { "COPY" } else { word };
    let number = MODES.iter().position(|&mode| mode == name).or(word.parse().ok())?;
    if number < MODES.len() { Some(number as u8) } else { None }
}

fn is_rle(word: &str) -> bool {
    word.bytes().all(
        |byte| matches!(byte, b'0'..=b'9' | b'A'..=b'X' | b'o'..=b'y' | b'b' | b'.' | b'$' | b'!'),
    )
}

/// Whether a word can be a later piece of an RLE. Numbers and many commands are spelt with the
/// same letters.
fn continues_rle(word: &str) -> bool {
    let is_keyword = word == "XT" || TURNS.iter().any(|turn| turn.0 == word) || Script::knows(word);
    is_rle(word) && coordinate(word).is_none() && !is_keyword
}

/// How many of the next words make up one RLE, which may have been broken at blanks. It runs to a
/// word that ends in `!`, so `bo$ 2bo$ 3o! 5 5` gives 3. If some other kind of word comes before
/// any `!`, the RLE is the first word alone, so `3o 5 5` gives 1.
fn rle_word_count(arguments: &Arguments) -> usize {
    for (index, word) in arguments.ahead().iter().enumerate() {
        let (piece, _) = split_evolution(word.text);
        if index > 0 && !continues_rle(piece) {
            break;
        }
        if piece.ends_with('!') {
            return index + 1;
        }
    }
    1
}

/// Reads an RLE with no header, which may have been broken into several words. Returns it with the
/// generations of its evolution, which are the `[N]` that may follow its last word.
fn read_rle(arguments: &mut Arguments) -> Result<(String, u64)> {
    let mut rle = String::new();
    let mut evolution = 0;
    for _ in 0..rle_word_count(arguments) {
        let wanted = "an RLE, or the name of one that has been defined";
        let read = |word| Some(split_evolution(word)).filter(|(piece, _)| is_rle(piece));
        let (piece, generations) = arguments.required(wanted, read)?;
        rle += piece;
        evolution = generations;
    }
    Ok((format!("{}!", rle.trim_end_matches('!')), evolution))
}

/// The cells of an RLE that has no header.
fn cells_of(rle: &str) -> Result<Cells> {
    // The world's rule is not known here. `//256` is a Generations rule with 256 states, under
    // which the reader accepts every state.
    let text = format!("x = 0, y = 0, rule = //256\n{rle}");
    let options = ReadOptions { budget: READING_BUDGET, ..ReadOptions::default() };
    #[expect(clippy::disallowed_methods, reason = "a snippet has no script")]
    let loaded = emberlife_formats::read(text.as_bytes(), "its RLE", &options)?;
    Ok(loaded.pattern.cells)
}

/// The box from the origin round every cell that an RLE spells, dead ones too.
fn frame_of(rle: &str) -> Result<Rect> {
    // The reader keeps only live cells, so it is given a copy in which the dead ones are live.
    let all_live = rle.replace(['b', '.'], "o");
    let bounds = match cells_of(&all_live) {
        Ok(cells) => cells.bounds(),
        // An RLE that is too large to read gets a box that is far over the limit on cells.
        Err(Error::MemoryBudget { .. }) => Some(Rect::PLANE),
        Err(error) => return Err(Error::invalid(format!("fails: {error}"))),
    };
    let far_corner = bounds.map_or(Point::default(), |bounds| bounds.max);
    Ok(Rect::spanning(Point::default(), far_corner))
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
        Pastes::new(list)
    }

    /// Refuses an amount that is over its limit. `what` names the things that are counted.
    fn limit(&mut self, amount: u128, most: u128, what: &str) -> Result<()> {
        if amount <= most {
            return Ok(());
        }
        self.is_over_limit = true;
        Err(Error::invalid(format!("is over the limit of {most} {what}")))
    }

    /// Reads an RLE, or `RANDCELLS` and a size. Random cells are never pasted, so only their words
    /// are kept.
    fn snippet(&mut self, arguments: &mut Arguments) -> Result<Placed> {
        if arguments.takes("RANDCELLS") {
            self.has_random_cells = true;
            let text = format!("RANDCELLS {} {}", arguments.count(1)?, arguments.count(1)?);
            return Ok(Placed::new(Snippet { text, cells: None, frame: Rect::centred(1, 1) }));
        }
        let (text, evolution) = read_rle(arguments)?;
        let frame = frame_of(&text)?;
        let area = frame.width() as u128 * frame.height() as u128;
        self.cells_spelt = self.cells_spelt.saturating_add(area);
        self.limit(self.cells_spelt, MOST_CELLS, "pasted cells")?;
        let cells = Some(Shape::of(&cells_of(&text)?));
        Ok(Placed { evolution, ..Placed::new(Snippet { text, cells, frame }) })
    }

    /// Reads numbers and the names of recipes, for as long as there are any.
    fn intervals(&mut self, arguments: &mut Arguments) -> Result<Vec<u64>> {
        let mut intervals = Vec::new();
        loop {
            if let Some(interval) = arguments.optional_count() {
                intervals.push(interval);
            } else if let Some(recipe) = arguments.optional(|word| self.recipes.get(word)) {
                intervals.extend(recipe);
            } else {
                return Ok(intervals);
            }
            self.limit(intervals.len() as u128, MOST_PASTES as u128, "pastes")?;
        }
    }

    /// Reads the arguments of `PASTET`. They are `EVERY interval [first [last]]`, or else a first
    /// generation and the intervals to any later ones.
    fn read_times(&mut self, arguments: &mut Arguments) -> Result<()> {
        if arguments.takes("EVERY") {
            let interval = arguments.count(1)?;
            self.generation = arguments.optional_count().unwrap_or(0);
            let last = arguments.optional_count().unwrap_or(FOR_EVER);
            self.repeats = Repeats::Every { interval, last };
        } else {
            self.generation = arguments.count(0)?;
            self.repeats = Repeats::After(self.intervals(arguments)?);
        }
        Ok(())
    }

    /// When a paste is made, as the latest `PASTET` has it.
    fn times(&self) -> Vec<Times> {
        let mut generation = self.generation;
        match self.repeats {
            Repeats::Every { interval, last } => vec![Times { first: generation, last, interval }],
            Repeats::After(ref intervals) => {
                let mut times = vec![Times::once(generation)];
                for &interval in intervals {
                    generation = generation.saturating_add(interval);
                    times.push(Times::once(generation));
                }
                times
            }
        }
    }

    fn add(&mut self, placed: &Placed, times: Times) -> Result<()> {
        self.limit(self.list.len() as u128 + 1, MOST_PASTES as u128, "pastes")?;
        self.list.push(Paste { placed: placed.clone(), mode: self.mode, times, drift: self.drift });
        Ok(())
    }

    /// Reads the arguments of `PASTE`: a snippet or the name of one, its position and turn, and
    /// perhaps `XT` or `YT` with further copies along that axis.
    fn read_paste(&mut self, arguments: &mut Arguments) -> Result<()> {
        let named = arguments.optional(|word| {
            let (name, evolution) = split_evolution(word);
            Some(Placed { evolution, ..self.snippets.get(name)?.clone() })
        });
        let placed = match named {
            Some(placed) => placed,
            None => self.snippet(arguments)?,
        };
        let placed = placed.adjusted(arguments)?;
        self.limit(placed.evolution.into(), LONGEST_EVOLUTION.into(), "generations for a snippet")?;
        if self.is_over_limit {
            // The script is refused already, and a long recipe would be gone through in vain.
            arguments.skip_values();
            return Ok(());
        }
        for times in self.times() {
            self.add(&placed, times)?;
        }
        if arguments.takes("XT") {
            self.read_salvo(placed, Point::new(1, 0), arguments)?;
        } else if arguments.takes("YT") {
            self.read_salvo(placed, Point::new(0, 1), arguments)?;
        }
        Ok(())
    }

    /// Reads pairs of a distance along `axis` and a delay. Each pastes the snippet once more, that
    /// far from the last and that much later. Later commands go on from the last generation.
    ///
    /// `axis` is (1, 0) for `XT` and (0, 1) for `YT`. After a paste at x = 0 in generation 0,
    /// `XT 10 4 10 4` pastes at x = 10 in generation 4, and at x = 20 in generation 8.
    fn read_salvo(
        &mut self,
        mut placed: Placed,
        axis: Point,
        arguments: &mut Arguments,
    ) -> Result<()> {
        let wanted = "pairs of a distance and a delay";
        let mut next = Some(arguments.required(wanted, coordinate)?);
        while let Some(distance) = next {
            // A delay may be negative, but may not lead to a generation below 0.
            let delayed = |word| self.generation.checked_add_signed(coordinate(word)?);
            self.generation = arguments.required(wanted, delayed)?;
            placed.at = placed.at.offset(axis.x * distance, axis.y * distance);
            if !Rect::PLANE.contains(placed.at) {
                return Err(Error::invalid("goes beyond the coordinate limit of ±2^60"));
            }
            self.add(&placed, Times::once(self.generation))?;
            next = arguments.optional(coordinate);
        }
        Ok(())
    }

    /// Takes in a command if it is about pastes, and returns whether it is.
    pub fn obey(&mut self, name: &str, arguments: &mut Arguments) -> Result<bool> {
        match name {
            "RLE" => {
                let name = arguments.word("a name")?;
                let placed = self.snippet(arguments)?.adjusted(arguments)?;
                self.snippets.insert(name.into(), placed);
            }
            "RECIPE" => {
                let name = arguments.word("a name")?;
                let intervals = self.intervals(arguments)?;
                self.recipes.insert(name.into(), intervals);
            }
            "PASTET" => self.read_times(arguments)?,
            "PASTEDELTA" => {
                let [x, y] = arguments.pair()?;
                self.drift = Point::new(x as i64, y as i64);
            }
            "PASTEMODE" => {
                self.mode =
                    arguments.required("a mode such as OR, XOR, COPY or AND", mode_number)?;
            }
            "PASTE" => self.read_paste(arguments)?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}
