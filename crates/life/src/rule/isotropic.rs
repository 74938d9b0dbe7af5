//! An isotropic rule as a set of conditions, such as B2a, that can be switched on and off.
//!
//! A table's *index* has a bit for each of the 3 x 3 cells. A condition's *example* is one index
//! that falls under it.

use std::fmt;
use std::sync::LazyLock;

use emberlife_base::error::Result;

use super::definition::{Rule, Transition};
use super::shapes::{letters, symmetries};
use super::table::{Neighbourhood, Table};

/// A dead or a live cell with its neighbours in one shape, in any rotation or reflection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub is_survival: bool,
    pub count: u32,
    /// Hensel's letter. No neighbours and all eight have none.
    pub letter: Option<char>,
    /// The [`Table`] index of one such neighbourhood.
    pub example: usize,
}

static CONDITIONS: LazyLock<Vec<Condition>> = LazyLock::new(|| {
    let mut conditions = Vec::new();
    for (is_survival, own) in [(false, 0), (true, Table::SELF)] {
        for count in 0..=8 {
            let shapes = match count {
                0 => vec![(None, 0)],
                8 => vec![(None, Neighbourhood::Moore.mask())],
                _ => Vec::from_iter(
                    letters(count, Neighbourhood::Moore).map(|(name, shape)| (Some(name), shape)),
                ),
            };
            for (letter, shape) in shapes {
                conditions.push(Condition { is_survival, count, letter, example: shape | own });
            }
        }
    }
    conditions
});

impl Condition {
    /// All 102, in the order in which a rule spells them.
    pub fn all() -> &'static [Condition] {
        &CONDITIONS
    }

    /// The condition that a [`Table`] index falls under.
    pub fn of(index: usize) -> Condition {
        static BY_INDEX: LazyLock<Vec<Condition>> = LazyLock::new(|| {
            let mut by_index = vec![CONDITIONS[0]; Table::ALL + 1];
            for &condition in Condition::all() {
                for index in symmetries(condition.example, Neighbourhood::Moore) {
                    by_index[index] = condition;
                }
            }
            by_index
        });
        BY_INDEX[index]
    }

    pub fn has_count_of(self, other: Condition) -> bool {
        self.is_survival == other.is_survival && self.count == other.count
    }

    /// Whether nearly every pattern grows without end under a rule that has it.
    pub fn explodes(self) -> bool {
        let is_b2a = self.count == 2 && self.letter == Some('a');
        !self.is_survival && (self.count < 2 || is_b2a)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = if self.is_survival { 'S' } else { 'B' };
        write!(f, "{side}{}{}", self.count, String::from_iter(self.letter))
    }
}

impl Rule {
    /// The rule's table, if it is the same in every rotation and reflection of the square.
    #[doc(hidden)]
    pub fn isotropic_table(&self) -> Option<Table> {
        let table = match self.transition() {
            Transition::Table(table) => *table,
            Transition::Marked(marked) => marked.table,
            Transition::File(_) | Transition::Ranged(_) => return None,
        };
        if Table::from_fn(|index| table.get(Condition::of(index).example)) == table {
            Some(table)
        } else {
            None
        }
    }

    /// The rule with just those conditions for which `has` holds, and with this one's dying states
    /// or marks.
    #[doc(hidden)]
    pub fn with_conditions(&self, has: impl Fn(Condition) -> bool) -> Result<Rule> {
        let table = Table::from_fn(|index| has(Condition::of(index)));
        match self.marks() {
            Some(marks) => Rule::marked(table, Neighbourhood::Moore, marks),
            None => Rule::new(table, if self.has_dying_states() { self.states() } else { 2 }),
        }
    }

    /// A rule that differs from this one in a single condition, or `None` if it is not isotropic.
    #[doc(hidden)]
    pub fn neighbour(&self, seed: u64) -> Option<Rule> {
        let table = self.isotropic_table()?;
        // Conditions that make nearly every pattern explode are never switched.
        let tame = Vec::from_iter(Condition::all().iter().filter(|other| !other.explodes()));
        let changed = *fastrand::Rng::with_seed(seed).choice(tame)?;
        self.with_conditions(|other| table.get(other.example) != (other == changed)).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_spell_a_rule_and_a_neighbour_differs_in_one() {
        let has = |condition: Condition| ["B2a", "S0", "S3k"].contains(&&*condition.to_string());
        assert_eq!(Rule::default().with_conditions(has).unwrap().to_string(), "B2a/S03k");
        assert_eq!(Condition::all().len(), 102);
        assert!("B2/S34H".parse::<Rule>().unwrap().isotropic_table().is_none());

        let rule: Rule = "345/2/4".parse().unwrap();
        for seed in 0..20 {
            let neighbour = rule.neighbour(seed).unwrap();
            let [before, after] = [&rule, &neighbour].map(|rule| rule.table().unwrap());
            let differs = |it: &&Condition| before.get(it.example) != after.get(it.example);
            assert_eq!(Condition::all().iter().filter(differs).count(), 1);
            assert_eq!(neighbour.states(), 4);
        }
    }
}
