//! What a rule is, apart from how it is written.
//!
//! A rule's *transition* is a truth table over the 3 x 3 cells, a table with marks, a rule file or
//! a long-range rule. *Marks* are the extra states that History, Super or Investigator adds to a
//! *base* rule of two states. `near` is the base rule's neighbourhood. A table *alternates* if
//! empty space flashes under it, so that even and odd generations are run differently. A *diagram*
//! is the decision diagram that a rule of many states is compiled to.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use emberlife_base::error::{Error, Result};
use rustc_hash::FxHashMap;

use super::diagram::{Diagram, Neighbour};
use super::file::RuleFile;
use super::marks::{Marked, Marks};
use super::ranged::Ranged;
use super::table::{Neighbourhood, Table};

/// How each cell's next state follows from its own and its neighbours'. The default is Life.
///
/// A rule parses from any of Golly's spellings, such as `"B36/S23"`, `"23/3"`, `"B2-a/S12"`,
/// `"345/2/4"`, `"LifeHistory"` and `"R5,C0,M1,S34..58,B34..45,NM"`, from a name such as
/// `"HighLife"` or `"WireWorld"`, or from the whole text of a `.rule` file. Life-like and
/// Generations rules that act alike are equal and print alike.
#[derive(Clone)]
pub struct Rule(Arc<Definition>);

/// Equal rules share one definition, which is freed with the last of them.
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
    Ranged(Box<Ranged>),
}

/// How an engine steps a rule.
#[derive(Clone, Copy)]
pub enum Method<'a> {
    /// By a boolean circuit, made from [`Table::stored`].
    Circuit(&'a Table),
    Lookup(&'a Arc<Diagram>),
    Count(&'a Ranged),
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

    /// A History, Super or Investigator rule over the two-state rule `table`. It cannot alternate,
    /// since one diagram serves every generation.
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
            Ok(Definition { states: ranged.states, transition: Transition::Ranged(ranged.into()) })
        })
    }

    /// The rule in the text of a rule file. Errors start with `source` and a line, counted from
    /// `first_line`.
    #[doc(hidden)]
    pub fn of_file(text: &str, source: &str, first_line: i64) -> Result<Self> {
        // The same file is the same rule, whatever its line ends and margins.
        let text =
            String::from_iter(text.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]));
        Self::interned(Key::Text(text.clone()), || {
            let file = RuleFile::parse(text, source, first_line)?;
            // The list of colours has an entry for every state.
            let states = file.colours.len() as u16;
            Ok(Definition { states, transition: Transition::File(file) })
        })
    }

    /// The one shared rule for `key`, which `define` makes if none is alive. That lets rules be
    /// compared by their pointers.
    fn interned(key: Key, define: impl FnOnce() -> Result<Definition>) -> Result<Self> {
        static KNOWN: LazyLock<Mutex<FxHashMap<Key, Weak<Definition>>>> =
            LazyLock::new(Mutex::default);
        let lock = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(definition) = lock().get(&key).and_then(Weak::upgrade) {
            return Ok(Self(definition));
        }
        // A rule file can take seconds to compile, so the lock is not held meanwhile.
        let definition = Arc::new(define()?);
        let mut known = lock();
        if let Some(made_meanwhile) = known.get(&key).and_then(Weak::upgrade) {
            return Ok(Self(made_meanwhile));
        }
        // The keys of freed rules are swept out before the map grows, and whenever the new rule is
        // not a plain table, since a key may hold a whole rule file.
        let is_about_to_grow = known.len() == known.capacity();
        if is_about_to_grow || !matches!(key, Key::Table(..)) {
            known.retain(|_, definition| definition.strong_count() > 0);
        }
        known.insert(key, Arc::downgrade(&definition));
        Ok(Self(definition))
    }

    /// How many states a cell can be in, from 2 to 256.
    pub fn states(&self) -> u16 {
        self.0.states
    }

    /// Bits needed to hold a state.
    #[doc(hidden)]
    pub fn planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    #[doc(hidden)]
    pub fn transition(&self) -> &Transition {
        &self.0.transition
    }

    #[doc(hidden)]
    pub fn method(&self) -> Method<'_> {
        match self.transition() {
            Transition::Table(table) => Method::Circuit(table),
            Transition::Marked(marked) => Method::Lookup(marked.diagram()),
            Transition::File(file) => Method::Lookup(&file.diagram),
            Transition::Ranged(ranged) => Method::Count(ranged),
        }
    }

    /// The table as written, if the rule is Life-like or Generations.
    #[doc(hidden)]
    pub fn table(&self) -> Option<Table> {
        if let Transition::Table(table) = self.transition() { Some(*table) } else { None }
    }

    #[doc(hidden)]
    pub fn file(&self) -> Option<&RuleFile> {
        if let Transition::File(file) = self.transition() { Some(file) } else { None }
    }

    #[doc(hidden)]
    pub fn long_range(&self) -> Option<&Ranged> {
        if let Transition::Ranged(ranged) = self.transition() { Some(ranged) } else { None }
    }

    /// How far a cell's influence can spread in a generation.
    #[doc(hidden)]
    pub fn range(&self) -> i64 {
        self.long_range().map_or(1, |ranged| ranged.area.reach())
    }

    #[doc(hidden)]
    pub fn is_life(&self) -> bool {
        *self == Self::default()
    }

    /// Whether the rule has B0.
    #[doc(hidden)]
    pub fn fills_empty_space(&self) -> bool {
        match self.transition() {
            Transition::Table(table) | Transition::Marked(Marked { table, .. }) => table.get(0),
            Transition::File(_) => false,
            Transition::Ranged(ranged) => ranged.fills_empty_space(),
        }
    }

    /// Whether even and odd generations go differently.
    #[doc(hidden)]
    pub fn alternates(&self) -> bool {
        match self.transition() {
            Transition::Table(table) => table.alternates(),
            Transition::Marked(_) | Transition::File(_) => false,
            Transition::Ranged(ranged) => ranged.alternates(),
        }
    }

    /// Whether a stored cell is the opposite of the true one at this generation, as under B0.
    #[doc(hidden)]
    pub fn has_live_background(&self, generation: u64) -> bool {
        self.states() == 2
            && self.fills_empty_space()
            && !(self.alternates() && generation.is_multiple_of(2))
    }

    /// The smallest of the von Neumann, hexagonal and Moore neighbourhoods that the rule is written
    /// on.
    ///
    /// A long-range rule fits in none of them. It gives `Hexagonal` if its cells are hexagons, and
    /// otherwise `Moore`.
    #[doc(hidden)]
    pub fn neighbourhood(&self) -> Neighbourhood {
        match self.transition() {
            Transition::Table(table) => table.neighbourhood(),
            Transition::Marked(marked) => marked.near,
            // Each cell that the diagram looks at weighs one bit, so their sum is a mask.
            Transition::File(file) => Neighbourhood::of_mask(
                file.diagram.order.iter().copied().map(Neighbour::weight).sum(),
            ),
            Transition::Ranged(ranged) if ranged.area.is_hexagonal() => Neighbourhood::Hexagonal,
            Transition::Ranged(_) => Neighbourhood::Moore,
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Arc::as_ptr(&self.0).hash(hasher);
    }
}

impl Default for Rule {
    fn default() -> Self {
        static LIFE: LazyLock<Rule> = LazyLock::new(|| {
            // An index has a bit for each of the 3 x 3 cells. Three bits in all are a birth, or a
            // survival with two neighbours. Three without the middle cell are three neighbours,
            // which always give a live cell.
            let table = Table::from_fn(|index| {
                index.count_ones() == 3 || (index & !Table::SELF).count_ones() == 3
            });
            Rule::new(table, 2).expect("Life is a rule")
        });
        LIFE.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_freed_with_its_last_use() {
        let parse = || "R7,C0,S31-77,B29-41".parse::<Rule>().unwrap();
        let first = parse();
        let second = parse();
        assert_eq!(first, second);
        let definition = Arc::downgrade(&first.0);
        drop(first);
        assert!(definition.upgrade().is_some());
        drop(second);
        assert!(definition.upgrade().is_none());
    }
}
