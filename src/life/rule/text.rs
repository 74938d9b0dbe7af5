//! Rules to and from text, by notation or by name.

use std::fmt;
use std::str::FromStr;

use super::definition::Rule;
use super::{names, notation};
use crate::messages::error::{Error, Result};

impl Rule {
    /// The name that the rule commonly goes by.
    pub(crate) fn common_name(&self) -> Option<&'static str> {
        Self::named().find(|(_, rule)| rule == self).map(|(name, _)| name)
    }

    /// Every rule that has a common name.
    pub(crate) fn named() -> impl Iterator<Item = (&'static str, Rule)> {
        names::all().iter().copied()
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Table;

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
            ("W22", &["w22", "W 022"]),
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
            let rule = Rule::new(Table::from_fn(|index| index > 0 && rng.bool()), states).unwrap();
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
            ("W23", "even number"),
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
