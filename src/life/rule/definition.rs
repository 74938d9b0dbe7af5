//! What a rule is, apart from how it is written.

use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::diagram::{Diagram, Place};
use super::file::RuleFile;
use super::marks::{Marked, Marks};
use super::ranged::Ranged;
use super::table::{Neighbourhood, Table};
use crate::error::{Error, Result};

/// How each cell's next state follows from its own and its neighbours'. The default is Life.
///
/// A rule parses from any of Golly's spellings, such as `"B36/S23"`, `"23/3"`, `"B2-a/S12"`,
/// `"345/2/4"`, `"LifeHistory"` and `"R5,C0,M1,S34..58,B34..45,NM"`, from a name such as
/// `"HighLife"` or `"WireWorld"`, or from the whole text of a `.rule` file. Life-like and
/// Generations rules that act alike are equal and print alike.
#[derive(Clone, Copy)]
pub struct Rule(&'static Definition);

/// Kept once for the life of the process, so that a [`Rule`] is `Copy` however large its transition
/// is.
struct Definition {
    transition: Transition,
    states: u16,
}

/// Where the next state comes from. With a new kind, the compiler names each match that must learn
/// it.
pub enum Transition {
    /// Whether the middle of 3 x 3 cells is live, as written: it may give birth with no neighbours.
    /// States above 1 are dying.
    Table(Table),
    Marked(Marked),
    File(RuleFile),
    /// States above 1 are dying here too.
    Ranged(Ranged),
}

/// How an engine steps a rule.
#[derive(Clone, Copy)]
pub enum Method {
    /// By a boolean circuit, made from [`Table::stored`].
    Circuit(&'static Table),
    Lookup(&'static Diagram),
    Count(&'static Ranged),
}

/// All that a definition is made from.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Table(Table, u16),
    Marked(Table, Neighbourhood, Marks),
    Text(String),
}

impl Rule {
    pub(super) fn new(table: Table, states: u16) -> Result<Self> {
        if states > 2 && table.get(0) {
            return Err(Error::invalid("a Generations rule cannot have B0"));
        }
        Self::interned(Key::Table(table, states), || {
            Ok(Definition { transition: Transition::Table(table), states })
        })
    }

    pub(super) fn marked(table: Table, near: Neighbourhood, marks: Marks) -> Result<Self> {
        if table.alternates() {
            let suffix = marks.suffix();
            let most = near.size();
            return Err(Error::invalid(format!(
                "with {suffix}, a rule that has B0 needs S{most} too"
            )));
        }
        let transition = Transition::Marked(Marked::new(table, near, marks));
        Self::interned(Key::Marked(table, near, marks), || {
            Ok(Definition { transition, states: marks.states() })
        })
    }

    pub(super) fn ranged(ranged: Ranged) -> Result<Self> {
        let key = Key::Text(ranged.spelling.clone());
        Self::interned(key, || {
            Ok(Definition { states: ranged.states, transition: Transition::Ranged(ranged) })
        })
    }

    /// The rule in the text of a rule file. Errors start with `source` and a line, counted from
    /// `first_line`.
    pub(crate) fn of_file(text: &str, source: &str, first_line: u64) -> Result<Self> {
        // The same file is the same rule, whatever its line ends and margins.
        let text =
            String::from_iter(text.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]));
        Self::interned(Key::Text(text.clone()), || {
            let file = RuleFile::parse(text, source, first_line)?;
            Ok(Definition { states: file.colours.len() as u16, transition: Transition::File(file) })
        })
    }

    fn interned(key: Key, define: impl FnOnce() -> Result<Definition>) -> Result<Self> {
        static KNOWN: LazyLock<Mutex<FxHashMap<Key, Rule>>> = LazyLock::new(Mutex::default);
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&rule) = known().get(&key) {
            return Ok(rule);
        }
        let definition = define()?;
        Ok(*known().entry(key).or_insert_with(|| Self(Box::leak(definition.into()))))
    }

    /// How many states a cell can be in, from 2 to 256.
    pub fn states(&self) -> u16 {
        self.0.states
    }

    /// Bits needed to hold a state.
    pub(crate) fn planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    pub(crate) fn transition(&self) -> &'static Transition {
        &self.0.transition
    }

    pub(crate) fn method(&self) -> Method {
        match self.transition() {
            Transition::Table(table) => Method::Circuit(table),
            Transition::Marked(marked) => Method::Lookup(marked.diagram()),
            Transition::File(file) => Method::Lookup(&file.diagram),
            Transition::Ranged(ranged) => Method::Count(ranged),
        }
    }

    /// The table as written, if the rule is Life-like or Generations.
    pub(crate) fn table(&self) -> Option<Table> {
        if let Transition::Table(table) = self.transition() { Some(*table) } else { None }
    }

    pub(crate) fn file(&self) -> Option<&'static RuleFile> {
        if let Transition::File(file) = self.transition() { Some(file) } else { None }
    }

    pub(crate) fn long_range(&self) -> Option<&'static Ranged> {
        if let Transition::Ranged(ranged) = self.transition() { Some(ranged) } else { None }
    }

    /// How far a cell's influence can spread in a generation.
    pub(crate) fn range(&self) -> i64 {
        self.long_range().map_or(1, |ranged| ranged.area.reach())
    }

    /// Whether the rule has B0.
    pub(crate) fn fills_empty_space(&self) -> bool {
        match self.transition() {
            Transition::Table(table) | Transition::Marked(Marked { table, .. }) => table.get(0),
            Transition::File(_) => false,
            Transition::Ranged(ranged) => ranged.fills_empty_space(),
        }
    }

    /// Whether even and odd generations go differently.
    pub(crate) fn alternates(&self) -> bool {
        match self.transition() {
            Transition::Table(table) => table.alternates(),
            Transition::Marked(_) | Transition::File(_) => false,
            Transition::Ranged(ranged) => ranged.alternates(),
        }
    }

    /// The smallest of the usual neighbourhoods that the rule is written on. Of a long range, it
    /// tells the lattice.
    pub(crate) fn neighbourhood(&self) -> Neighbourhood {
        match self.transition() {
            Transition::Table(table) => table.neighbourhood(),
            Transition::Marked(marked) => marked.near,
            Transition::File(file) => {
                Neighbourhood::of_mask(file.diagram.order.iter().copied().map(Place::weight).sum())
            }
            Transition::Ranged(ranged) if ranged.area.is_hexagonal() => Neighbourhood::Hexagonal,
            Transition::Ranged(_) => Neighbourhood::Moore,
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.0, hasher);
    }
}

impl Default for Rule {
    fn default() -> Self {
        static LIFE: LazyLock<Rule> = LazyLock::new(|| {
            let table = Table::from_fn(|index| {
                index.count_ones() == 3 || (index & !Table::SELF).count_ones() == 3
            });
            Rule::new(table, 2).expect("Life is a rule")
        });
        *LIFE
    }
}
