//! What a rule is, apart from how it is written.

use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::table::{Neighbourhood, Table};
use crate::messages::error::{Error, Result};

/// How each cell's next state follows from its own and its eight neighbours'. The default is Life.
///
/// A rule parses from any of Golly's spellings, such as `"B36/S23"`, `"23/3"`, `"B2-a/S12"` and
/// `"345/2/4"`, or from a name such as `"HighLife"`. Rules that act alike are equal and print alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule(&'static Definition);

/// Kept once for the life of the process, so that a [`Rule`] is `Copy` however large its transition is.
#[derive(PartialEq, Eq, Hash)]
struct Definition {
    transition: Transition,
    states: u16,
    /// The rule's own colours, for states 1 upwards. The palette colours the rest.
    colours: Vec<[u8; 3]>,
}

/// Where the next state comes from. With a new kind, the compiler names each match that must learn it.
#[derive(PartialEq, Eq, Hash)]
enum Transition {
    /// Whether the middle of 3 x 3 cells is live, as written: it may give birth with no neighbours.
    /// States above 1 are dying.
    Table(Table),
}

impl Rule {
    pub(super) fn new(table: Table, states: u16) -> Result<Self> {
        if states > 2 && table.get(0) {
            return Err(Error::invalid("a Generations rule cannot have B0"));
        }
        Ok(Self::interned(Definition { transition: Transition::Table(table), states, colours: Vec::new() }))
    }

    fn interned(definition: Definition) -> Self {
        static KNOWN: LazyLock<Mutex<FxHashSet<&Definition>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = known.get(&definition).copied().unwrap_or_else(|| Box::leak(definition.into()));
        known.insert(kept);
        Self(kept)
    }

    /// The same rule with colours of its own.
    #[cfg(test)]
    pub(crate) fn coloured(self, colours: Vec<[u8; 3]>) -> Self {
        Self::interned(Definition {
            transition: Transition::Table(self.table()),
            states: self.0.states,
            colours,
        })
    }

    /// How many states a cell can be in: 2, or up to 256 under a Generations rule.
    pub fn states(&self) -> u16 {
        self.0.states
    }

    /// How far a cell's influence can spread in a generation.
    pub(crate) fn range(&self) -> i64 {
        match self.0.transition {
            Transition::Table(_) => 1,
        }
    }

    /// The colour that the rule itself gives a state, in sRGB.
    pub(crate) fn colour(&self, state: u8) -> Option<[u8; 3]> {
        self.0.colours.get(usize::from(state).checked_sub(1)?).copied()
    }

    pub(super) fn table(&self) -> Table {
        let Transition::Table(table) = self.0.transition;
        table
    }

    /// Bits needed to hold a state.
    pub(crate) fn planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    /// Whether a stored cell is live after `generation`. Empty space always stays empty.
    ///
    /// B0 is rewritten away here, by Golly's convention: a stored cell is the true cell XOR the
    /// background, which is either always live or live on odd generations.
    pub(crate) fn table_at(&self, generation: u64) -> Table {
        let written = self.table();
        match (written.get(0), written.get(Table::ALL)) {
            (false, _) => written,
            (true, true) => Table::from_fn(|index| !written.get(index ^ Table::ALL)),
            (true, false) if generation.is_multiple_of(2) => Table::from_fn(|index| !written.get(index)),
            (true, false) => Table::from_fn(|index| written.get(index ^ Table::ALL)),
        }
    }

    /// Whether the rule has B0.
    pub(crate) fn fills_empty_space(&self) -> bool {
        self.table().get(0)
    }

    /// Whether even and odd generations use different tables.
    pub(crate) fn alternates(&self) -> bool {
        self.table().get(0) && !self.table().get(Table::ALL)
    }

    /// The smallest of the usual neighbourhoods that the rule is written on.
    pub(crate) fn neighbourhood(&self) -> Neighbourhood {
        let table = self.table();
        let matters =
            |weight: &usize| (0..=Table::ALL).any(|index| table.get(index) != table.get(index ^ weight));
        let mask = (0..9).map(|bit| 1 << bit).filter(matters).sum::<usize>() & !Table::SELF;
        Neighbourhood::ALL.into_iter().find(|near| near.mask() == mask).unwrap_or(Neighbourhood::Moore)
    }

    /// The neighbourhood and the counts that give birth and survival, if counts alone decide.
    pub(crate) fn counts(&self) -> Option<(Neighbourhood, [Vec<u32>; 2])> {
        Neighbourhood::ALL.into_iter().find_map(|near| Some((near, self.table().counts(near)?)))
    }
}

impl Default for Rule {
    fn default() -> Self {
        static LIFE: LazyLock<Rule> = LazyLock::new(|| {
            let table =
                Table::from_fn(|index| index.count_ones() == 3 || (index & !Table::SELF).count_ones() == 3);
            Rule::new(table, 2).expect("Life is a rule")
        });
        *LIFE
    }
}
