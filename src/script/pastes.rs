//! Cells that a script lays on the world at given generations.
//!
//! A paste's cells are its *snippet*, and its *frame* is the box that they cover, dead ones too.
//! Its *mode* says how they mix with the world's cells. Its *drift* is how far each repeat lands
//! from the last.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use emberlife_base::error::{Error, Result};
use emberlife_engine::{Change, Universe};
use emberlife_life::{Cells, Point, Rect, Rule, Shape};
use rustc_hash::FxHashMap;

use super::Script;
use super::snippet::{MOST_CELLS, NO_TURN, Placed, TURNS, too_large};

/// The names of the modes, by their numbers. A number's four bits, highest first, say whether a
/// cell ends up live if the snippet's and the world's were dead and dead, dead and live, live and
/// dead, or live and live.
pub const MODES: [&str; 16] = [
    "ZERO", "AND", "0010", "COPY", "DIFF", "Y", "XOR", "OR", "NOR", "XNOR", "NOTY", "1011", "NOTX",
    "1101", "NAND", "ONE",
];
pub const OR: u8 = 7;
const COPY: u8 = 3;

/// The last generation of a paste that never stops recurring.
pub const FOR_EVER: u64 = u64::MAX;

/// The state that a mode makes of the snippet's cell, `over`, and the world's, `under`. The mode
/// looks only at whether each is live.
fn mix_by_life(mode: u8, [over, under]: [u8; 2], rule: &Rule) -> u8 {
    // Under History and Super the even states are dead, and only mark a place.
    let has_marks = rule.unmarked().is_some();
    let is_live = |state: u8| if has_marks { state % 2 == 1 } else { state > 0 };
    // A mode's number is its truth table, with one bit for each case.
    let bit = match (is_live(over), is_live(under)) {
        (false, false) => 0b1000,
        (false, true) => 0b0100,
        (true, false) => 0b0010,
        (true, true) => 0b0001,
    };
    if mode & bit == 0 {
        return 0;
    }
    // A live result keeps the snippet's state if it can, or else the world's.
    [over, under].into_iter().find(|&state| is_live(state)).unwrap_or(1)
}

/// The state that a mode makes of the snippet's cell, `over`, and the world's, `under`, when the
/// rule comes from a rule file. The mode works on the bits of the two states. The opposite of a
/// state is as far below the highest as that state is above 0.
fn mix_by_bits(mode: u8, [over, under]: [u8; 2], rule: &Rule) -> u8 {
    let highest = (rule.states() - 1) as u8;
    let not = |state: u8| highest.saturating_sub(state);
    let state = match MODES[usize::from(mode)] {
        "ZERO" => 0,
        "AND" => over & under,
        "0010" => over & not(under),
        "COPY" => over,
        "DIFF" => not(over) & under,
        "Y" => under,
        "XOR" => over ^ under,
        "OR" => over | under,
        "NOR" => not(over | under),
        "XNOR" => not(over ^ under),
        "NOTY" => not(under),
        "1011" => over | not(under),
        "NOTX" => not(over),
        "1101" => not(over) | under,
        "NAND" => not(over & under),
        // The only mode left is "ONE".
        _ => 1,
    };
    state.min(highest)
}

/// The generations from `first` to `last` that are `interval` apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Times {
    pub first: u64,
    pub last: u64,
    pub interval: u64,
}

impl Times {
    pub fn once(generation: u64) -> Self {
        Self { first: generation, last: generation, interval: 1 }
    }

    /// The earliest of these generations that is `generation` or later, if any is.
    fn first_from(self, generation: u64) -> Option<u64> {
        let wait = generation.saturating_sub(self.first).checked_next_multiple_of(self.interval)?;
        self.first.checked_add(wait).filter(|&due| due <= self.last)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Paste {
    pub placed: Placed,
    pub mode: u8,
    pub times: Times,
    /// How far each time lands from the last.
    pub drift: Point,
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

    /// The change that it makes at the world's present generation, or `None` if it has no cells or
    /// lands outside the grid. `shift` is how far edits have moved all the world's cells, and
    /// `is_bitwise` chooses [`mix_by_bits`] over [`mix_by_life`].
    async fn change(
        &self,
        universe: &Universe,
        shift: Point,
        is_bitwise: bool,
    ) -> Result<Option<Change>> {
        let Some(mut placed) = self.at(universe.generation()) else { return Ok(None) };
        placed.at = placed.at.offset(shift.x, shift.y);
        let Some((cells, frame)) = placed.cells(universe)? else { return Ok(None) };
        let Some(frame) = frame.intersection(universe.spec().grid.rect()) else { return Ok(None) };
        let inside = cells.iter().copied().filter(|cell| frame.contains(cell.at()));
        let over = Shape::from_iter(inside).to_cells();
        // The two commonest modes need not read the world.
        if self.mode == OR && !is_bitwise {
            return Ok(Some(Change::stamp(over)));
        }
        if self.mode == COPY {
            return Ok(Some(Change::Stamp { clear: Some(frame), cells: over.into() }));
        }
        let under = universe.cells_in(frame).await?;
        let rule = &universe.spec().rule;
        let mix = if is_bitwise { mix_by_bits } else { mix_by_life };
        let mixed = |at: Point| (at, mix(self.mode, [over.get(at), under.get(at)], rule));
        let is_live = |&(_, state): &(Point, u8)| state > 0;
        // If two dead cells mix to a dead one, only the occupied places need a look. Otherwise the
        // whole frame does.
        let keeps_blanks = mix(self.mode, [0, 0], rule) == 0;
        let cells: Cells = if keeps_blanks {
            over.iter().chain(under.iter()).map(|(at, _)| mixed(at)).filter(is_live).collect()
        } else if frame.width() as u128 * frame.height() as u128 <= MOST_CELLS {
            frame.points().map(mixed).filter(is_live).collect()
        } else {
            return Err(too_large());
        };
        Ok(Some(Change::Stamp { clear: Some(frame), cells: cells.into() }))
    }
}

/// A world's pastes, in its own cells and generations. Those of one generation are made in the
/// order of the list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pastes {
    list: Arc<Vec<Paste>>,
    /// Whether the modes go by life alone even under a rule file. The histories in saves of
    /// version 3 were made that way.
    pub mix_by_life: bool,
}

impl Pastes {
    pub(super) fn new(list: Vec<Paste>) -> Self {
        Self { list: list.into(), mix_by_life: false }
    }

    /// Reads what [`Self::commands`] wrote for cell 0, 0 and generation 0.
    pub fn of_commands(lines: &[String]) -> Result<Self> {
        let script = Script::of(lines);
        match script.faults.first() {
            Some(fault) => Err(Error::invalid(&fault.cause)),
            None => Ok(script.pastes.counted_from(Point::default(), 0)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Whether any paste reaches outside `grid` the first time that it is made.
    pub fn reach_outside(&self, grid: Rect) -> bool {
        self.list.iter().any(|paste| !grid.encloses(paste.placed.frame()))
    }

    /// A generation after which nothing is pasted, unless some paste recurs for ever.
    pub fn end(&self) -> Option<u64> {
        let last = self.list.iter().map(|paste| paste.times.last).max().unwrap_or(0);
        if last == FOR_EVER { None } else { Some(last) }
    }

    /// The first generation after this one at which something is pasted.
    pub fn next_after(&self, generation: u64) -> Option<u64> {
        let next = generation.checked_add(1)?;
        self.list.iter().filter_map(|paste| paste.times.first_from(next)).min()
    }

    /// Lines of script that make these pastes in a file. Positions count from `corner`, the file's
    /// top-left cell, and times from `opened`, its generation. Pastes before the generation `first`
    /// are left out. For example:
    ///
    /// ```text
    /// [[ RLE part0 bo$2bo$3o! ]]
    /// [[ PASTEMODE OR PASTET EVERY 30 0 PASTEDELTA 0 0 PASTE part0 5 5 FLIPX ]]
    /// ```
    pub fn commands(&self, corner: Point, opened: u64, first: u64) -> Vec<String> {
        let mut lines = Vec::new();
        // Each distinct snippet is defined once, as `part0`, `part1` and so on.
        let mut part_numbers: FxHashMap<&str, usize> = FxHashMap::default();
        for paste in self.list.iter() {
            let Some(next) = paste.times.first_from(first) else { continue };
            let Some(Placed { turn, at, evolution, .. }) = paste.at(next) else { continue };
            let new_number = part_numbers.len();
            let rle = &paste.placed.snippet.text;
            let number = *part_numbers.entry(rle).or_insert_with(|| {
                lines.push(format!("[[ RLE part{new_number} {rle} ]]"));
                new_number
            });
            let Times { last, interval, .. } = paste.times;
            let start = next - opened;
            let drift = format!("PASTEDELTA {} {}", paste.drift.x, paste.drift.y);
            let happens_once = last - next < interval;
            let times = if happens_once {
                start.to_string()
            } else if last == FOR_EVER {
                format!("EVERY {interval} {start} {drift}")
            } else {
                format!("EVERY {interval} {start} {} {drift}", last - opened)
            };
            let mode = MODES[usize::from(paste.mode)];
            let Point { x, y } = at.offset(-corner.x, -corner.y);
            let turn = match TURNS.iter().find(|&&(_, matrix)| matrix == turn) {
                Some((name, _)) if turn != NO_TURN => format!(" {name}"),
                _ => String::new(),
            };
            let evolution = if evolution > 0 { format!("[{evolution}]") } else { String::new() };
            lines.push(format!(
                "[[ PASTEMODE {mode} PASTET {times} PASTE part{number}{evolution} {x} {y}{turn} ]]"
            ));
        }
        lines
    }
}

/// The pastes that a running world has still to make, so that finding the next is quick however
/// many there are.
#[derive(Default)]
pub struct PasteQueue {
    pastes: Pastes,
    /// The next generation of each paste and its place in the list, earliest first.
    waiting: BinaryHeap<Reverse<(u64, usize)>>,
}

impl PasteQueue {
    /// The pastes of `generation` and later.
    pub fn starting_at(pastes: &Pastes, generation: u64) -> Self {
        let entry = |(index, paste): (usize, &Paste)| {
            Some(Reverse((paste.times.first_from(generation)?, index)))
        };
        Self {
            pastes: pastes.clone(),
            waiting: pastes.list.iter().enumerate().filter_map(entry).collect(),
        }
    }

    /// The pastes of the generations after this one.
    pub fn after(pastes: &Pastes, generation: u64) -> Self {
        generation.checked_add(1).map_or_else(Self::default, |next| Self::starting_at(pastes, next))
    }

    /// The generation of the next paste.
    pub fn next_due(&self) -> Option<u64> {
        self.waiting.peek().map(|&Reverse((generation, _))| generation)
    }

    /// Makes the pastes of the world's present generation, and queues the next time of each that
    /// recurs. `shift` is how far edits have moved all the world's cells. A paste that fails stays
    /// first in the queue.
    pub async fn make(&mut self, universe: &mut Universe, shift: Point) -> Result<()> {
        let now = universe.generation();
        let is_bitwise = universe.spec().rule.file().is_some() && !self.pastes.mix_by_life;
        while let Some(&Reverse((generation, index))) = self.waiting.peek()
            && generation == now
        {
            let paste = &self.pastes.list[index];
            if let Some(change) = paste.change(universe, shift, is_bitwise).await? {
                universe.apply(&change).await?;
            }
            self.waiting.pop();
            if let Some(later) = now.checked_add(1)
                && let Some(next_time) = paste.times.first_from(later)
            {
                self.waiting.push(Reverse((next_time, index)));
            }
        }
        Ok(())
    }
}
