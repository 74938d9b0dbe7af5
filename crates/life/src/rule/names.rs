//! Rules known by name, and advice for names that are not.

use std::sync::LazyLock;

use super::definition::Rule;
use super::notation;

const NAMES: &[(&str, &str)] = &[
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
    ("LeapLife", "B2n3/S23-q"),
    ("EightLife", "B3/S238"),
    ("HoneyLife", "B38/S238"),
    ("LowDeath", "B368/S238"),
    ("LowLife", "B3/S13"),
    ("DotLife", "B3/S023"),
    ("Flock", "B3/S12"),
    ("Amoeba", "B357/S1358"),
    ("Assimilation", "B345/S4567"),
    ("Coagulations", "B378/S235678"),
    ("Fredkin", "B1357/S02468"),
    ("Gnarl", "B1/S1"),
    ("Live Free or Die", "B2/S0"),
    ("Long Life", "B345/S5"),
    ("Mazectric", "B3/S1234"),
    ("Pseudo Life", "B357/S238"),
    ("Serviettes", "B234/S"),
    ("Stains", "B3678/S235678"),
    ("Vote", "B5678/S45678"),
    ("Walled Cities", "B45678/S2345"),
    ("Snowflakes", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"),
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("Frogs", "12/34/3"),
    ("Fireworks", "2/13/21"),
    ("Bloomerang", "234/34678/24"),
    ("Caterpillars", "124567/378/4"),
    ("Lava", "12345/45678/8"),
    ("Spirals", "2/234/5"),
    ("Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugsmovie", "R10,C0,M1,S123..212,B123..170,NM"),
    ("Globe", "R8,C0,M0,S163..223,B74..252,NM"),
    ("Range 4 Majority", "R4,C0,M1,S41..81,B41..81,NM"),
    ("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
];

/// Other names, as keys.
const ALIASES: [(&str, &str); 5] = [
    ("conway", "life"),
    ("conwayslife", "life"),
    ("gameoflife", "life"),
    ("move", "morley"),
    ("bosco", "boscosrule"),
];

/// Names that LifeViewer gives to one rule, and MCell to another.
const AMBIGUOUS: [(&str, &str); 2] =
    [("bugs", "B3567/S15678 or Bosco's Rule"), ("majority", "B45678/S5678 or Range 4 Majority")];

/// The rules that a name may mean, if programs disagree about it.
pub fn meanings(name: &str) -> Option<&'static str> {
    AMBIGUOUS.iter().find(|known| known.0 == key(name)).map(|known| known.1)
}

/// The rule files that are built in. One that Golly has too acts as Golly's does.
pub const FILES: [(&str, &str); 7] = [
    ("WireWorld", include_str!("../../assets/rules/WireWorld.rule")),
    ("Langtons-Ant", include_str!("../../assets/rules/Langtons-Ant.rule")),
    ("JvN29", include_str!("../../assets/rules/JvN29.rule")),
    ("Nobili32", include_str!("../../assets/rules/Nobili32.rule")),
    ("Hutton32", include_str!("../../assets/rules/Hutton32.rule")),
    ("Immigration", include_str!("../../assets/rules/Immigration.rule")),
    ("QuadLife", include_str!("../../assets/rules/QuadLife.rule")),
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

/// A name without its case, its blanks and apostrophes, and the hyphens between its words. Other
/// marks count, because `Conway++` is not `Conway`.
///
/// For example, `Day & Night` and `day-and-night` both give `dayandnight`.
fn key(name: &str) -> String {
    let name = name.replace('&', "and").replace(['\'', '’'], "").to_lowercase();
    let letters = Vec::from_iter(name.chars().filter(|letter| !letter.is_whitespace()));
    let is_word = |index: usize| letters.get(index).is_some_and(|letter| letter.is_alphanumeric());
    let joins_words = |index: usize| {
        matches!(letters[index], '-' | '_') && index > 0 && is_word(index - 1) && is_word(index + 1)
    };
    (0..letters.len()).filter(|&index| !joins_words(index)).map(|index| letters[index]).collect()
}

/// The built-in rule that has this name or alias.
pub fn find(name: &str) -> Option<Rule> {
    let mut wanted = key(name);
    if let Some(&(_, usual)) = ALIASES.iter().find(|(alias, _)| *alias == wanted) {
        wanted = usual.into();
    }
    if let Some((name, text)) = FILES.iter().find(|(name, _)| key(name) == wanted) {
        let first_line = 1;
        return Some(Rule::of_file(text, name, first_line).expect("a built-in rule file parses"));
    }
    let (_, rule) = all().iter().find(|(name, _)| key(name) == wanted)?;
    Some(rule.clone())
}

/// Whether text that is no rule was meant as a notation, and not as a name.
pub fn is_meant_as_notation(text: &str) -> bool {
    let lower = text.to_lowercase();
    let after_tag = lower.trim_start_matches(['b', 's', 'g', 'r', 'w']);
    let starts_with_counts =
        after_tag.chars().next().is_none_or(|c| c.is_ascii_digit() || c == '/');
    starts_with_counts || lower.starts_with("map") || lower.contains('|')
}

/// A built-in name that is one slip away.
pub fn suggest(text: &str) -> Option<&'static str> {
    let mut names =
        NAMES.iter().chain(&FILES).map(|known| known.0).chain(["LifeHistory", "LifeSuper"]);
    names.find(|name| strsim::damerau_levenshtein(&key(name), &key(text)) <= 1)
}
