//! Rules known by name, and advice for names that are not.

use std::sync::LazyLock;

use super::definition::Rule;
use super::notation;
use crate::messages::error::Error;

const NAMES: [(&str, &str); 21] = [
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Day & Night", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("Life without Death", "B3/S012345678"),
    ("Replicator", "B1357/S1357"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
    ("Anneal", "B4678/S35678"),
    ("Coral", "B3/S45678"),
    ("Diamoeba", "B35678/S5678"),
    ("DryLife", "B37/S23"),
    ("Maze", "B3/S12345"),
    ("Morley", "B368/S245"),
    ("Pedestrian Life", "B38/S23"),
    ("tlife", "B3/S2-i34q"),
    ("Just Friends", "B2-a/S12"),
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("Frogs", "12/34/3"),
    ("Fireworks", "2/13/21"),
];

pub fn all() -> &'static [(&'static str, Rule)] {
    static RULES: LazyLock<Vec<(&str, Rule)>> = LazyLock::new(|| {
        NAMES
            .iter()
            .map(|&(name, text)| (name, notation::parse(text).expect("a built-in rule parses")))
            .collect()
    });
    &RULES
}

/// A name without its case, blanks and punctuation.
fn key(name: &str) -> String {
    name.replace('&', "and").to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

pub fn find(name: &str) -> Option<Rule> {
    let wanted = key(name);
    let wanted =
        if ["conway", "conwayslife", "gameoflife"].contains(&wanted.as_str()) { "life" } else { &wanted };
    all().iter().find(|(name, _)| key(name) == wanted).map(|&(_, rule)| rule)
}

/// Replaces a notation error when the text was never meant as that notation.
pub fn explain(text: &str, error: Error) -> Error {
    let lower = text.to_lowercase();
    let after_tag = lower.trim_start_matches(['b', 's', 'g', 'r', 'w']);
    let is_notation = after_tag.chars().next().is_none_or(|c| c.is_ascii_digit() || c == '/');
    if is_notation && text.contains(',') {
        return Error::invalid(
            "Larger than Life rules are not supported, only rules on the 3x3 neighbourhood",
        );
    }
    if is_notation || lower.starts_with("map") {
        return error;
    }
    match all().iter().find(|(name, _)| strsim::damerau_levenshtein(&key(name), &key(text)) <= 1) {
        Some((name, _)) => Error::invalid(format!("no rule has this name; did you mean {name}?")),
        None => Error::invalid("no built-in rule has this name, and rule tables are not supported"),
    }
}
