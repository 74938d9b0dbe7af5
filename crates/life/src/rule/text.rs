//! Rules to and from text, by notation or by name.
//!
//! *Marks* are the extra states that History, Super or Investigator adds to a *base* rule of two
//! states. A *table* gives a cell's next state for each arrangement of the 3 x 3 cells, and `near`
//! is the neighbourhood: Moore, hexagonal or von Neumann.

use std::fmt;
use std::str::FromStr;

use emberlife_base::error::{Error, Result};

use super::definition::{Rule, Transition};
use super::marks::{Marked, Marks};
use super::table::Neighbourhood;
use super::{file, names, notation};

/// The text without any of its blanks.
fn tidy(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Why a rule in one of LifeViewer's or MCell's other families cannot be run, if it is in one.
fn unsupported(text: &str) -> Option<&'static str> {
    let text = text.to_ascii_lowercase();
    let is_list = |numbers: &str| {
        let mut numbers = numbers.split([',', ';']);
        numbers.clone().count() > 1 && numbers.all(|number| number.parse::<u8>().is_ok())
    };
    let is_list_after = |start: &str| text.strip_prefix(start).is_some_and(is_list);
    let is_rule = |base: &str| notation::parse(base).is_ok() || names::find(base).is_some();
    // LifeViewer writes a Margolus rule as `M0,8,4,...`, and MCell as `MS,D0;8;4;...`.
    if ["m", "ms,d"].into_iter().any(is_list_after) {
        Some("Margolus rules, which change blocks of 2 x 2 cells, are not supported")
    } else if is_list_after("2pca4,") {
        Some("partitioned automata (PCA) are not supported")
    } else if text.strip_suffix("deficient").is_some_and(is_rule) {
        Some("Deficient rules are not supported")
    } else {
        None
    }
}

/// Reads a base rule with a suffix for marks, such as `LifeHistory`. It is `None` if there is no
/// such suffix or the base is an unknown name, and an error if the base is misspelt or cannot take
/// marks.
fn marked(text: &str) -> Option<Result<Rule>> {
    let (base, marks) = Marks::ALL.into_iter().find_map(|marks| {
        let suffix_start = text.len().checked_sub(marks.suffix().len())?;
        let (base, end) = text.split_at_checked(suffix_start)?;
        if end.eq_ignore_ascii_case(marks.suffix()) { Some((base, marks)) } else { None }
    })?;
    if let Ok((rule, near)) = notation::parse_near(base) {
        return Some(match rule.table() {
            // The neighbourhood is kept as it was written, since the table alone may not show it.
            Some(table) if rule.states() == 2 => Rule::marked(table, near, marks),
            // A base with more states cannot take marks, so this call gives the error.
            _ => rule.with_marks(Some(marks)),
        });
    }
    if names::is_meant_as_notation(base) {
        // The base is misspelt or is a long-range rule, and either gives an error.
        return Some(notation::parse(base).and_then(|rule| rule.with_marks(Some(marks))));
    }
    let named_base = names::find(base)?;
    Some(named_base.with_marks(Some(marks)))
}

impl Rule {
    /// The name that the rule commonly goes by, if that is not how it is written.
    #[doc(hidden)]
    pub fn common_name(&self) -> Option<&'static str> {
        Self::named().find(|(_, rule)| rule == self).map(|(name, _)| name)
    }

    /// Every notation that has a common name.
    #[doc(hidden)]
    pub fn named() -> impl Iterator<Item = (&'static str, Rule)> {
        names::all().iter().cloned()
    }

    /// The names of the rule files that are built in.
    #[doc(hidden)]
    pub fn built_in_files() -> impl Iterator<Item = &'static str> {
        names::FILES.iter().map(|file| file.0)
    }

    /// The text that Golly or another machine would need, to know this rule by its name.
    #[doc(hidden)]
    pub fn needed_file(&self) -> Option<&str> {
        let file = self.file()?;
        let is_built_in = names::FILES
            .iter()
            .any(|own| own.0 == file.name && own.1.lines().eq(file.text.lines()));
        if !is_built_in { Some(&file.text) } else { None }
    }

    /// The rule, if the text spells one out and so needs no name looked up.
    #[doc(hidden)]
    pub fn of_notation(text: &str) -> Option<Rule> {
        notation::parse(&tidy(text)).ok()
    }

    /// Whether text that does not parse may yet be the name of a rule file.
    #[doc(hidden)]
    pub fn is_unknown_name(text: &str) -> bool {
        let text = tidy(text);
        !names::is_meant_as_notation(&text)
            && marked(&text).is_none()
            && unsupported(&text).is_none()
    }

    /// Says that no rule has a name. `places` are where it was looked for.
    #[doc(hidden)]
    pub fn not_found(name: &str, places: &[String]) -> Error {
        let advice =
            names::suggest(name).map_or(String::new(), |known| format!("; did you mean {known}?"));
        let cause = match (names::meanings(name), places) {
            (Some(meanings), _) => format!("programs differ on this name; give {meanings}"),
            (None, []) => format!("no built-in rule has this name{advice}"),
            _ => format!(
                "it is not built in, and there is no {}.rule with the pattern or in {}{advice}",
                name.trim(),
                places.join(", ")
            ),
        };
        Error::invalid(cause).at(format_args!("rule {:?}", name.trim()))
    }

    /// The rule as a file should spell it. Golly reads hexagonal shapes only as a MAP.
    #[doc(hidden)]
    pub fn for_golly(&self) -> String {
        let (table, states, suffix) = match self.transition() {
            Transition::Table(table) => (table, self.states(), ""),
            Transition::Marked(marked) => (&marked.table, 2, marked.marks.suffix()),
            Transition::File(_) | Transition::Ranged(_) => return self.to_string(),
        };
        let near = self.neighbourhood();
        let has_hexagonal_shapes = near == Neighbourhood::Hexagonal && table.counts(near).is_none();
        if has_hexagonal_shapes {
            notation::spell_map(table, states, near) + suffix
        } else {
            self.to_string()
        }
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Text that opens with `@RULE` is a whole rule file.
        if file::name_in(text).is_some() {
            let first_line = 1;
            return Self::of_file(text, "text", first_line);
        }
        let blame = |error: Error| error.at(format_args!("rule {:?}", text.trim()));
        let tidy = tidy(text);
        // This error is shown only if the text is no name either, and looks like a notation.
        let notation_error = match notation::parse(&tidy) {
            Ok(rule) => return Ok(rule),
            Err(error) => error,
        };
        if let Some(cause) = unsupported(&tidy) {
            return Err(blame(Error::invalid(cause)));
        }
        if let Some(parsed) = marked(&tidy) {
            return parsed.map_err(blame);
        }
        match names::find(&tidy) {
            Some(rule) => Ok(rule),
            None if names::is_meant_as_notation(&tidy) => Err(blame(notation_error)),
            None => Err(Self::not_found(text, &[])),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.transition() {
            Transition::Table(table) => f.write_str(&notation::spell(table, self.states())),
            Transition::Marked(Marked { table, near, marks, .. }) => {
                match notation::spell_near(table, 2, *near).as_str() {
                    "B3/S23" => write!(f, "Life{}", marks.suffix()),
                    base => write!(f, "{base}{}", marks.suffix()),
                }
            }
            Transition::File(file) => f.write_str(&file.name),
            Transition::Ranged(ranged) => f.write_str(&ranged.spelling),
        }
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
    use crate::Table;

    #[test]
    fn every_spelling_prints_in_one_form() {
        let life_map = "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
        let spellings = [
            (
                "B3/S23",
                &["b3s23", "S23/B3", "s32b3", "B3/23", "23/3", "B3 / S23", "life", life_map][..],
            ),
            ("B3/S", &["B3", "/3"]),
            ("B3678/S34678", &["Day & Night", "DayAndNight"]),
            ("B2/S34H", &["34/2h"]),
            ("B13/S012V", &["b31s210v"]),
            ("B2-a3/S12", &["B2nkiec3_S21"]),
            ("345/2/4", &["B2/S345/4", "B2/S345/C4", "g4b2s345", "Star Wars"]),
            ("/2/3H", &["B2/S/3H", "B2/SH/3"]),
            ("B03/S23", &["23/03"]),
            ("W22", &["w22", "W 022"]),
            ("B2o4p/S23oH", &["b2-mp4p/s2omp3oh"]),
            ("B2n3/S23-q", &["LeapLife"]),
            ("LifeHistory", &["b3s23history", "23/3History", "Life History"]),
            ("B36/S23Super", &["HighLifeSuper"]),
            ("B2/S3VInvestigator", &["b2s3vinvestigator"]),
            (
                "R5,C0,M1,S34..58,B34..45,NM",
                &["r5, c0, m1, s34..58, b34..45, nm", "5,34,45,34,58", "Bosco"],
            ),
            ("R3,C0,S0,7-12,B8,12,N2", &["R3,C2,S7-10,11-12,0,B12,8,N2"]),
            ("R2,C0,M1,S10..19,B4..4,NM", &["r2b4t4s10t19", "2,4,4,10,19"]),
            ("R2,C4,M1,S10..19,B4..4,NM", &["g4r2b4t4s10t19"]),
            ("R2,C0,S0,3-5,B4,6,24", &["r2b800028s00001cz"]),
            ("R2,C3,S3-5,B4,6", &["g3r2b000028s00001c"]),
            ("34/2/3H", &["g3b2s34h"]),
            ("B34/S34", &["3-4 Life", "34life"]),
            ("Langtons-Ant", &["Langton's ant"]),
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
            ("B2a/S2m34H", "no shape"),
            ("23/03/4", "B0"),
            ("23/3/300", "2 to 256"),
            ("R501,C0,M1,S34..58,B34..45,NM", "1 to 500"),
            ("R2,C0,M1,S3..26,B3..4,NM", "at most 25"),
            ("R2,C3,S3,B0,4", "B0"),
            ("R2,C2,S3,B4,NQ", "neighbourhood"),
            ("R2,C2,S3,B4,N@12", "6 hexadecimal"),
            ("B03/S23History", "S8"),
            ("345/2/4History", "two states"),
            ("Codd", "no built-in rule"),
            ("HighLive", "HighLife"),
            ("MAPabc", "86"),
            ("W23", "even number"),
            ("", "empty"),
            ("Conway++", "no built-in rule"),
            ("Bugs", "B3567/S15678 or Bosco's Rule"),
            ("majority", "programs differ"),
            ("Conway--", "no built-in rule"),
            ("Life!", "no built-in rule"),
            ("22k", "no rule has this name"),
            ("b2s3v2", "must end the counts"),
            ("B4/S345L", "triangular"),
            ("B3/S23|B36/S23", "alternating"),
            ("Life|HighLife", "alternating"),
            ("B3/S23Deficient", "Deficient rules are not supported"),
            ("LifeDeficient", "Deficient rules are not supported"),
            ("M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15", "Margolus"),
            ("MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15", "Margolus"),
            ("2PCA4,0,2,4,12,8,5,9,7,1,6,10,11,3,13,14,15", "PCA"),
        ];
        for (text, cause) in refusals {
            let message = text.parse::<Rule>().unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn b0_is_rewritten_as_golly_rewrites_it() {
        let table = |text: &str, generation| {
            text.parse::<Rule>().unwrap().table().unwrap().stored(generation)
        };
        assert_eq!(table("B0123478/S01234678", 0), table("B3/S23", 0));
        assert_eq!(table("B03/S23", 0), table("B1245678/S0145678", 0));
        assert_eq!(table("B03/S23", 1), table("B56/S58", 0));
    }
}
