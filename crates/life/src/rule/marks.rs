//! History, Super and Investigator: a rule of two states with more states on top, as Golly defines
//! them.
//!
//! The rule of two states is the *base*. A cell that leaves a *trail* dies to a state that shows
//! where it was. A *label* is a dead state that neighbours can *prompt* to change. A birth's
//! *parents* are the states of the live neighbours, which decide the state that is born.
//!
//! The *marks* are which of the three a rule has, and `near` is the base's neighbourhood. The rule
//! is compiled to a decision *diagram*, which looks at the 3 x 3 cells one by one. The *notes* are
//! what it must remember of the cells seen so far.

use std::sync::{Arc, OnceLock};

use emberlife_base::error::Result;

use super::diagram::{Diagram, Neighbour, Reader};
use super::table::{Neighbourhood, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Marks {
    /// Odd states are live and even states dead. The rest of a state is a mark, but for [`WALL`].
    History,
    /// History with more trails, and labels.
    Super,
    /// States that kill, give birth and blink.
    Investigator,
}

/// The state of History and Super that never changes and kills its neighbours.
pub const WALL: u8 = 6;

#[rustfmt::skip]
const SUPER: [(&str, u32); 26] = [
    ("off", 0), ("on", 0x00ff00), ("was on", 0x0a14a8), ("marked on", 0xffd8ff), ("marked off", 0xff0000),
    ("on from the start", 0xffff00), ("wall", 0x606060), ("no-trail boundary, on", 0xff69b4),
    ("no-trail boundary, off", 0x800080), ("second trail, on", 0x00bfff), ("second trail, off", 0x004080),
    ("third trail, on", 0x40e0d0), ("third trail, off", 0x008040), ("no trail, white", 0xffffff),
    ("vanishing label", 0xff6347), ("no trail, salmon", 0xfa8072), ("removable label", 0xdb7093),
    ("no trail, orange", 0xffa500), ("first cycling label", 0xf5deb3), ("no trail, cyan", 0x00ffff),
    ("second cycling label", 0xc0c0c0), ("no trail, lime", 0xc0ff80), ("third cycling label", 0xffb6c1),
    ("no trail, green", 0x00ff7f), ("hidden label", 0x141418), ("no trail, magenta", 0xff007f),
];

#[rustfmt::skip]
const INVESTIGATOR: [(&str, u32); 21] = [
    ("off", 0), ("on", 0x00ec5b), ("killer, on", 0x00c0ff), ("killer, off", 0xfe0000), ("always on", 0xfefefe),
    ("always off", 0x4b4b4b), ("blinking killer, on", 0xef29fe), ("blinking killer, off", 0x500a64),
    ("egg, on", 0xfedb00), ("egg, off", 0x967d14), ("blinking, on", 0x00963c), ("blinking, off", 0x00461e),
    ("blinking egg, on", 0xfe7800), ("blinking egg, off", 0x783c00), ("inverter", 0x1e3cfe), ("catalyst", 0xc0c0c0),
    ("killing catalyst", 0x808080), ("on for births", 0xfe9bb4), ("on for survival", 0x8c1464),
    ("blinking, on for births", 0x5aa0a0), ("blinking, on for survival", 0x005a64),
];

impl Marks {
    pub const ALL: [Marks; 3] = [Self::History, Self::Super, Self::Investigator];

    pub fn suffix(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
            Self::Investigator => "Investigator",
        }
    }

    fn legend(self) -> &'static [(&'static str, u32)] {
        match self {
            Self::History => &SUPER[..=usize::from(WALL)],
            Self::Super => &SUPER,
            Self::Investigator => &INVESTIGATOR,
        }
    }

    pub fn states(self) -> u16 {
        self.legend().len() as u16
    }

    pub fn name(self, state: u8) -> Option<&'static str> {
        self.legend().get(usize::from(state)).map(|entry| entry.0)
    }

    /// A state's red, green and blue. It is `None` for state 0, and for a state that these marks
    /// lack.
    pub fn colour(self, state: u8) -> Option<[u8; 3]> {
        // History shares Super's colours, except that "marked on" is pale green.
        let packed: u32 = match (self, state) {
            (_, 0) => return None,
            (Self::History, 3) => 0xd8ffd8,
            _ => {
                let &(_name, colour) = self.legend().get(usize::from(state))?;
                colour
            }
        };
        // A colour is packed as 0xRRGGBB, so its top byte is dropped.
        let [_, red, green, blue] = packed.to_be_bytes();
        Some([red, green, blue])
    }
}

/// A set of states.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct States(u32);

impl States {
    const fn of(states: &[u8]) -> Self {
        match states {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first | Self::of(rest).0),
        }
    }

    fn has(self, state: u8) -> bool {
        self.0 >> state & 1 == 1
    }

    fn with(self, state: u8) -> Self {
        Self(self.0 | 1 << state)
    }
}

/// What is known of a cell's neighbours so far. Only what can matter to that cell is noted.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Notes {
    own: u8,
    /// How far the base rule's diagram has come. At the end, 1 if the base rule has the cell live.
    base: u32,
    /// The live states that a birth would come from.
    parents: States,
    /// Whether some neighbour kills, or else gives birth to or relabels, the cell.
    is_killed: bool,
    is_prompted: bool,
}

const NO_TRAIL: States = States::of(&[7, 13, 15, 17, 19, 21, 23, 25]);

/// Replaces `parents` with a standard set that gives the same birth, whatever parents are added
/// later. Fewer distinct sets make a smaller diagram. The cases are:
///
/// ```text
/// parents                           result      state born
/// one state                         unchanged   depends on that state
/// 3 and one state from 13 up        unchanged   the higher
/// 7 and 9, or 7 and 11              unchanged   the higher
/// several, of which none trails     {7, 13}     13, the white state with no trail
/// any other mixture                 {1}         1, the plain live state
/// ```
fn pooled(parents: States) -> States {
    // Bit n of the set stands for state n.
    let lowest = parents.0.trailing_zeros();
    let highest = parents.0.ilog2();
    match (parents.0.count_ones(), lowest, highest) {
        (1, ..) | (2, 3, 13..) | (2, 7, 9 | 11) => parents,
        _ if parents.0 & !NO_TRAIL.0 == 0 => States::of(&[7, 13]),
        _ => States::of(&[1]),
    }
}

impl Notes {
    /// Adds a neighbour in `state` to the notes, under History or Super. Odd states are live, and
    /// only a dead cell needs its parents noted.
    fn see_super(self, state: u8) -> Self {
        let is_live = state % 2 == 1;
        // Each label waits for certain neighbours. The removable label (16) waits for a live cell
        // or a vanishing label (14). Each cycling label (18, 20, 22) waits for the one before it in
        // the cycle. The hidden label (24) waits for a live cell, a 14 or an 18.
        let prompts = match self.own {
            16 => is_live || state == 14,
            18 => state == 22,
            20 | 22 => state == self.own - 2,
            24 => is_live || state == 14 || state == 18,
            _ => false,
        };
        Self {
            parents: if is_live && self.own.is_multiple_of(2) {
                pooled(self.parents.with(state))
            } else {
                self.parents
            },
            is_killed: self.is_killed || state == WALL,
            is_prompted: self.is_prompted || prompts,
            ..self
        }
    }

    /// The next state under History or Super, whose states `SUPER` names. The order of the arms
    /// matters: walls come first, then survival, death, birth and the labels.
    fn next_super(self) -> u8 {
        let own = self.own;
        let lives = self.base == 1;
        match own {
            WALL => WALL,
            // Beside a wall, the labels and the states with no trail are erased.
            7 | 8 | 13.. if self.is_killed => 0,
            // A live cell, whose state is odd, survives as it is.
            _ if own % 2 == 1 && lives && !self.is_killed => own,
            // Any other live cell dies. "On from the start" (5) becomes "marked off" (4), five
            // states have their own dead state just above them, and the rest leave nothing.
            5 => 4,
            1 | 3 | 7 | 9 | 11 => own + 1,
            _ if own % 2 == 1 => 0,
            // A birth on a marked cell (4) or a boundary (8) keeps the mark.
            4 | 8 if lives => own - 1,
            // Any other birth goes by the highest of the pooled parents. A boundary (7) gives white
            // (13), and the states from 9 up are inherited.
            _ if lives => match self.parents.0.checked_ilog2() {
                Some(7) => 13,
                Some(highest @ 9..) => highest as u8,
                _ => 1,
            },
            // The cell stays dead. A vanishing label (14) goes at once. When prompted, a removable
            // label (16) becomes 14, a hidden one (24) becomes 18, and the cycle turns from 22 to
            // 20 to 18 to 22.
            14 => 0,
            16 | 20 | 22 if self.is_prompted => own - 2,
            18 if self.is_prompted => 22,
            24 if self.is_prompted => 18,
            _ => own,
        }
    }

    /// Adds a neighbour in `state` to the notes, under Investigator. A killer kills a live cell
    /// beside it, an egg gives birth in a dead one, and the inverter (14) does both. The parents
    /// are plain live cells (1) and catalysts (15 and 16).
    fn see_investigator(self, state: u8) -> Self {
        const KILLERS: States = States::of(&[2, 3, 6, 7, 14, 16]);
        const EGGS: States = States::of(&[8, 9, 12, 13, 14]);
        let is_parent = matches!(state, 1 | 15 | 16);
        Self {
            parents: if is_parent { self.parents.with(state) } else { self.parents },
            is_killed: self.is_killed || KILLERS.has(state),
            is_prompted: self.is_prompted || EGGS.has(state),
            ..self
        }
    }

    /// The next state under Investigator, whose states `INVESTIGATOR` names.
    fn next_investigator(self) -> u8 {
        // Catalysts give no birth without a cell in state 1.
        let has_only_catalysts = self.parents != States::default() && !self.parents.has(1);
        match self.own {
            0 => u8::from(self.is_prompted || self.base == 1 && !has_only_catalysts),
            1 => u8::from(self.base == 1 && !self.is_killed),
            // The blinking states come in pairs, which swap in every generation.
            6 | 10 | 12 | 19 => self.own + 1,
            7 | 11 | 13 | 20 => self.own - 1,
            own => own,
        }
    }
}

pub struct Marked {
    /// As written, so it may have B0.
    pub table: Table,
    /// Marks act on these neighbours, even where the table ignores some.
    pub near: Neighbourhood,
    pub marks: Marks,
    diagram: OnceLock<Arc<Diagram>>,
}

impl Marked {
    pub fn new(table: Table, near: Neighbourhood, marks: Marks) -> Self {
        Self { table, near, marks, diagram: OnceLock::new() }
    }

    /// Whether the base rule takes a cell in `state` to be live, as a neighbour of one in state
    /// `own`.
    fn counts(&self, own: u8, state: u8) -> bool {
        match (self.marks, state) {
            (Marks::History | Marks::Super, _) => state % 2 == 1,
            (Marks::Investigator, 17 | 19) => own == 0,
            (Marks::Investigator, 18 | 20) => own != 0,
            (Marks::Investigator, _) => matches!(state, 1 | 2 | 4 | 6 | 8 | 10 | 12 | 15 | 16),
        }
    }

    pub fn diagram(&self) -> &Arc<Diagram> {
        self.diagram.get_or_init(|| self.compile().into())
    }

    /// Builds the diagram of the base rule, and then that of all the states, whose notes follow the
    /// first diagram along.
    fn compile(&self) -> Diagram {
        const SMALL: &str = "any base rule leaves a few thousand rows";
        let ring =
            Neighbour::ALL.into_iter().filter(|place| self.near.mask() & place.weight() != 0);
        // The middle comes first, since what is noted of a neighbour depends on the cell's own
        // state.
        let order = Vec::from_iter([Neighbour::Middle].into_iter().chain(ring));
        // The base rule does not alternate, so its table for generation 0 serves them all.
        let table = self.table.stored(0);
        let (no_live_cells, base_states) = (0, 2);
        let base = Diagram::build(table, no_live_cells, base_states, order.clone()).expect(SMALL);
        let blank = Notes { base: base.first_row, ..Notes::default() };
        Diagram::build(Marking { marked: self, base }, blank, self.marks.states().into(), order)
            .expect(SMALL)
    }
}

/// A table's notes are its index.
impl Reader for Table {
    type Notes = usize;

    fn see(&mut self, index: &usize, place: Neighbour, live: u8) -> Result<usize> {
        Ok(index + place.weight() * usize::from(live))
    }

    fn decide(&self, &index: &usize) -> u8 {
        self.get(index).into()
    }
}

/// Reads a rule with marks cell by cell. `base` is the diagram of its two-state rule.
struct Marking<'a> {
    marked: &'a Marked,
    base: Diagram,
}

impl Reader for Marking<'_> {
    type Notes = Notes;

    /// Adds the cell at `place`, which has `state`, to the notes. The middle cell is seen first.
    fn see(&mut self, &notes: &Notes, place: Neighbour, state: u8) -> Result<Notes> {
        let notes = match (place, self.marked.marks) {
            (Neighbour::Middle, _) => Notes { own: state, ..notes },
            (_, Marks::History | Marks::Super) => notes.see_super(state),
            (_, Marks::Investigator) => notes.see_investigator(state),
        };
        let is_live = self.marked.counts(notes.own, state);
        // `notes.base` is where a row of the base rule's diagram starts. That row's two entries,
        // for a dead cell and a live one, lead on to the next row.
        Ok(Notes { base: self.base.entries[notes.base as usize + usize::from(is_live)], ..notes })
    }

    fn decide(&self, notes: &Notes) -> u8 {
        match self.marked.marks {
            Marks::History | Marks::Super => notes.next_super(),
            Marks::Investigator => notes.next_investigator(),
        }
    }
}
