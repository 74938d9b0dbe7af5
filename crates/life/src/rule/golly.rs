//! What scripts that were written for Golly can ask about a rule.
//!
//! A rule *alternates* if it has B0 and empty space flashes under it. A *marked* rule is History,
//! Super or Investigator.

use crate::{Rule, Transition};

impl Rule {
    /// The algorithms of Golly's that run this rule, in the order in which Golly tries them.
    pub fn golly_algorithms(&self) -> &'static [&'static str] {
        match self.transition() {
            Transition::Table(_) if self.states() > 2 => &["Generations"],
            Transition::Table(_) if self.is_life() => &["QuickLife", "HashLife", "RuleLoader"],
            Transition::Table(_) if self.alternates() => &["QuickLife"],
            Transition::Table(_) => &["QuickLife", "HashLife"],
            Transition::Ranged(_) => &["Larger than Life"],
            Transition::Marked(_) => &["Super"],
            Transition::File(file) => match file.name.as_str() {
                "JvN29" | "Nobili32" | "Hutton32" => &["JvN"],
                _ => &["RuleLoader"],
            },
        }
    }
}
