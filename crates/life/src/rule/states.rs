//! What a rule's states are called and how they look, and what becomes of them under another rule.
//!
//! *Marks* are the extra states that History, Super or Investigator adds to a *base* rule of two
//! states.

use emberlife_base::error::{Error, Result};

use super::definition::{Rule, Transition};
use super::marks::{Marks, WALL};

/// For each state, the one that it becomes.
pub type StateMap = [u8; 256];

/// Colours for the states that a rule file leaves without. Later rounds are dimmer.
#[rustfmt::skip]
const SPARE_COLOURS: [[u8; 3]; 11] = [
    [0, 230, 120], [90, 140, 255], [255, 80, 80], [255, 220, 60], [230, 100, 255], [60, 220, 240],
    [255, 150, 50], [235, 235, 235], [160, 220, 60], [255, 150, 190], [170, 140, 255],
];

/// The colour for a state that its rule file does not colour. State 0 gets none.
fn spare_colour(state: u8) -> Option<[u8; 3]> {
    let index = usize::from(state).checked_sub(1)?;
    let colour = SPARE_COLOURS[index % SPARE_COLOURS.len()];
    // Each round of the colours is a fifth dimmer, and the fourth starts again.
    let round = index / SPARE_COLOURS.len();
    let fifths = 5 - round % 3;
    Some(colour.map(|channel| (usize::from(channel) * fifths / 5) as u8))
}

/// The state of History that is nearest in meaning to one of Super.
fn super_as_history(state: u8) -> u8 {
    const WAS_ON: u8 = 2;
    const MARKED_ON: u8 = 3;
    const MARKED_OFF: u8 = 4;
    match state {
        // The two rules share their first states.
        ..=WALL => state,
        // These are the live and dead cells of a no-trail boundary.
        7 => MARKED_ON,
        8 => MARKED_OFF,
        // These are the dead cells of the second and third trails.
        10 | 12 => WAS_ON,
        // Of the rest, the odd states are live.
        _ => state % 2,
    }
}

impl Rule {
    /// Whether states above 1 are cells that are dying, as under a Generations rule.
    #[doc(hidden)]
    pub fn has_dying_states(&self) -> bool {
        self.states() > 2 && !self.has_own_colours()
    }

    /// Whether cells are coloured by their states alone, and not by their ages.
    #[doc(hidden)]
    pub fn is_coloured_by_state(&self) -> bool {
        self.states() > 2 || self.has_own_colours()
    }

    /// Whether the rule gives the colours of its states, and not the palette.
    #[doc(hidden)]
    pub fn has_own_colours(&self) -> bool {
        match self.transition() {
            Transition::Table(_) | Transition::Ranged(_) => false,
            Transition::Marked(_) => true,
            Transition::File(file) => self.states() > 2 || file.colours[1].is_some(),
        }
    }

    /// The colour that the rule itself gives a state, in sRGB.
    #[doc(hidden)]
    pub fn colour(&self, state: u8) -> Option<[u8; 3]> {
        match self.transition() {
            Transition::Marked(marked) => marked.marks.colour(state),
            Transition::File(file) if self.has_own_colours() => {
                let listed = *file.colours.get(usize::from(state))?;
                // The file may leave some of its states without a colour.
                listed.or_else(|| spare_colour(state))
            }
            _ => None,
        }
    }

    pub(crate) fn state_name(&self, state: u8) -> Option<&str> {
        match self.transition() {
            Transition::Marked(marked) => marked.marks.name(state),
            Transition::File(file) => file.names.get(usize::from(state))?.as_deref(),
            _ if self.states() == 2 => None,
            Transition::Table(_) | Transition::Ranged(_) => {
                // Under Generations, every state from 2 up is dying.
                Some(["dead", "live", "dying"][usize::from(state.min(2))])
            }
        }
    }

    /// A state's number, and its name if it has one.
    #[doc(hidden)]
    pub fn describe_state(&self, state: u8) -> String {
        self.state_name(state).map_or(state.to_string(), |name| format!("{state} ({name})"))
    }

    #[doc(hidden)]
    pub fn marks(&self) -> Option<Marks> {
        if let Transition::Marked(marked) = self.transition() { Some(marked.marks) } else { None }
    }

    /// The base of a History or Super rule, which its odd states follow.
    #[doc(hidden)]
    pub fn unmarked(&self) -> Option<Rule> {
        match self.transition() {
            Transition::Marked(marked) if marked.marks != Marks::Investigator => {
                Rule::new(marked.table, 2).ok()
            }
            _ => None,
        }
    }

    /// The same base rule with these marks in place of any that it has, or with none.
    #[doc(hidden)]
    pub fn with_marks(&self, marks: Option<Marks>) -> Result<Rule> {
        let table = match self.transition() {
            Transition::Table(table) if self.states() == 2 => *table,
            Transition::Marked(marked) => marked.table,
            _ => {
                return Err(Error::invalid(format!(
                    "History needs a Life-like rule of two states, which {self} is not"
                )));
            }
        };
        match marks {
            Some(marks) => Rule::marked(table, self.neighbourhood(), marks),
            None => Rule::new(table, 2),
        }
    }

    /// Whether every state of `old` stays as it is when this rule takes over.
    #[doc(hidden)]
    pub fn keeps_states_of(&self, old: &Rule) -> bool {
        let map = self.inherited_from(old);
        (0..old.states()).all(|state| u16::from(map[usize::from(state)]) == state)
    }

    /// What the states of `old` become when this rule takes over. Marks keep whether they are live,
    /// and any other state that this rule lacks is erased.
    #[doc(hidden)]
    pub fn inherited_from(&self, old: &Rule) -> StateMap {
        // A rule file with colours of its own gives meanings to its states, so it keeps the
        // numbers.
        let has_one_live_state = !self.has_own_colours();
        let inherit = |state: u8| match (old.marks(), self.marks()) {
            (Some(Marks::Super), Some(Marks::History)) => super_as_history(state),
            // Under History and Super, the odd states are the live ones.
            (Some(Marks::History | Marks::Super), Some(Marks::Investigator)) => state % 2,
            (Some(Marks::History | Marks::Super), None) if has_one_live_state => state % 2,
            _ if u16::from(state) < self.states() => state,
            _ => 0,
        };
        std::array::from_fn(|state| inherit(state as u8))
    }
}
