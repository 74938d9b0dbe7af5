//! Rules on the 3 x 3 neighbourhood: Life-like, isotropic, MAP and Generations.

mod names;
mod notation;
mod shapes;
mod table;

use std::fmt;
use std::str::FromStr;

pub use shapes::Neighbourhood;
pub use table::Table;

use super::Grid;
use crate::messages::error::{Error, Result};

/// How each cell's next state follows from its own and its eight neighbours'. The default is Life.
///
/// A rule parses from any of Golly's spellings, such as `"B36/S23"`, `"23/3"`, `"B2-a/S12"` and
/// `"345/2/4"`, or from a name such as `"HighLife"`. Rules that act alike are equal and print alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The rule as written, which may give birth with no neighbours.
    table: Table,
    states: u16,
}

impl Rule {
    fn new(table: Table, states: u16) -> Result<Self> {
        if states > 2 && table.get(0) {
            return Err(Error::invalid("a Generations rule cannot have B0"));
        }
        Ok(Self { table, states })
    }

    /// How many states a cell can be in: 2, or up to 256 under a Generations rule.
    pub fn states(&self) -> u16 {
        self.states
    }

    /// Bits needed to hold a state.
    pub(crate) fn planes(&self) -> usize {
        (self.states - 1).ilog2() as usize + 1
    }

    /// Whether a stored cell is live after `generation`. Empty space always stays empty.
    ///
    /// B0 is rewritten away here, by Golly's convention: a stored cell is the true cell XOR the
    /// background, which is either always live or live on odd generations.
    pub(crate) fn table_at(&self, generation: u64) -> Table {
        let written = self.table;
        match (written.get(0), written.get(Table::ALL)) {
            (false, _) => written,
            (true, true) => Table::from_fn(|index| !written.get(index ^ Table::ALL)),
            (true, false) if generation.is_multiple_of(2) => Table::from_fn(|index| !written.get(index)),
            (true, false) => Table::from_fn(|index| written.get(index ^ Table::ALL)),
        }
    }

    /// Whether the rule has B0.
    pub(crate) fn fills_empty_space(&self) -> bool {
        self.table.get(0)
    }

    /// Whether even and odd generations use different tables.
    pub(crate) fn alternates(&self) -> bool {
        self.table.get(0) && !self.table.get(Table::ALL)
    }

    /// The neighbourhood and the counts that give birth and survival, if counts alone decide.
    pub(crate) fn counts(&self) -> Option<(Neighbourhood, [Vec<u32>; 2])> {
        Neighbourhood::ALL.into_iter().find_map(|near| Some((near, self.table.counts(near)?)))
    }

    /// The name that the rule commonly goes by.
    pub(crate) fn common_name(&self) -> Option<&'static str> {
        Self::named().find(|(_, rule)| rule == self).map(|(name, _)| name)
    }

    /// Every rule that has a common name.
    pub(crate) fn named() -> impl Iterator<Item = (&'static str, Rule)> {
        names::all().iter().copied()
    }
}

impl Default for Rule {
    fn default() -> Self {
        let table =
            Table::from_fn(|index| index.count_ones() == 3 || (index & !Table::SELF).count_ones() == 3);
        Self { table, states: 2 }
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let tidy: String = text.split_whitespace().collect();
        notation::parse(&tidy)
            .or_else(|error| names::find(&tidy).ok_or_else(|| names::explain(&tidy, error)))
            .map_err(|error| error.at(format_args!("rule {:?}", text.trim())))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&notation::spell(self))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}

/// A rule with the grid it runs on, written as in Golly: `B3/S23:T64,64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleSpec {
    pub rule: Rule,
    pub grid: Grid,
}

impl RuleSpec {
    /// This spec with the rule that `text` gives, and its grid too if it has a suffix.
    pub fn overridden(self, text: &str) -> Result<RuleSpec> {
        Ok(match text.split_once(':') {
            Some((rule, grid)) => RuleSpec { rule: rule.parse()?, grid: grid.parse()? },
            None => RuleSpec { rule: text.parse()?, ..self },
        })
    }
}

impl FromStr for RuleSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        RuleSpec::default().overridden(text)
    }
}

impl fmt::Display for RuleSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.rule, if self.grid.is_plane() { "" } else { ":" }, self.grid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_prints_in_one_form() {
        let life_map =
            "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
        let spellings = [
            ("B3/S23", &["b3s23", "S23/B3", "s32b3", "B3/23", "23/3", "B3 / S23", "life", life_map][..]),
            ("B3/S", &["B3", "/3"]),
            ("B3678/S34678", &["Day & Night", "DayAndNight"]),
            ("B2/S34H", &["34/2h"]),
            ("B13/S012V", &["b31s210v"]),
            ("B2-a3/S12", &["B2nkiec3_S21"]),
            ("345/2/4", &["B2/S345/4", "B2/S345/C4", "g4b2s345", "Star Wars"]),
            ("/2/3H", &["B2/S/3H", "B2/SH/3"]),
            ("B03/S23", &["23/03"]),
        ];
        for (printed, written) in spellings {
            for text in written {
                assert_eq!(text.parse::<Rule>().unwrap().to_string(), printed, "{text}");
            }
        }
        assert_eq!(Rule::default().to_string(), "B3/S23");
    }

    #[test]
    fn any_table_survives_printing_and_parsing() {
        let mut rng = fastrand::Rng::with_seed(1);
        for states in [2, 3, 256] {
            let rule = Rule { table: Table::from_fn(|index| index > 0 && rng.bool()), states };
            assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        }
    }

    #[test]
    fn wrong_and_unsupported_rules_are_named() {
        let refusals = [
            ("B3/S29", "at most 8 neighbours"),
            ("B5/S2V", "at most 4 neighbours"),
            ("B2z/S", "no shape"),
            ("B2o/S2m34H", "hexagonal"),
            ("23/03/4", "B0"),
            ("23/3/300", "2 to 256"),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("WireWorld", "rule table"),
            ("HighLive", "HighLife"),
            ("MAPabc", "86"),
            ("", "empty"),
        ];
        for (text, cause) in refusals {
            let message = text.parse::<Rule>().unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn b0_is_rewritten_as_golly_rewrites_it() {
        let table = |text: &str, generation| text.parse::<Rule>().unwrap().table_at(generation);
        assert_eq!(table("B0123478/S01234678", 0), table("B3/S23", 0));
        assert_eq!(table("B03/S23", 0), table("B1245678/S0145678", 0));
        assert_eq!(table("B03/S23", 1), table("B56/S58", 0));
    }
}
