//! Reads the words of a search, and tells which entries they fit.

use super::{Entry, Facts, Kind, key};

/// One word of a search.
enum Term {
    /// `p30` or `period 30`, which must not find period 300.
    Period(u64),
    /// `c/4`, which must not find 2c/4 or c/40.
    Speed(String),
    /// `orthogonal`, `diagonal` or `oblique`.
    Direction(String),
    /// `reflector`, which must not find every pattern whose description mentions one.
    Kind(Kind),
    /// The key of any other word, which may occur anywhere in what is said of a pattern.
    Text(String),
}

impl Term {
    fn parse(word: &str) -> Self {
        let word = key(word);
        let digits = word.strip_prefix("period").or(word.strip_prefix('p'));
        if let Some(period) = digits.and_then(|digits| digits.parse().ok()) {
            return Self::Period(period);
        }
        if is_speed(&word) {
            return Self::Speed(word);
        }
        if ["orthogonal", "diagonal", "oblique"].contains(&word.as_str()) {
            return Self::Direction(word);
        }
        let is_named = |kind: &Kind| key(kind.id()) == word || key(kind.title()) == word;
        match Kind::ALL.into_iter().find(is_named) {
            Some(kind) => Self::Kind(kind),
            None => Self::Text(word),
        }
    }

    fn matches(&self, entry: &Entry) -> bool {
        let speed = || entry.facts.speed().unwrap_or_default();
        match self {
            // A file has no facts, so its name has to speak for it.
            Self::Period(period) if entry.path().is_some() => {
                has_whole_number(&entry.id, &format!("p{period}"))
                    || has_whole_number(&entry.id, &format!("period-{period}"))
            }
            Self::Direction(word) if entry.path().is_some() => is_said_of(entry, word),
            Self::Kind(kind) if entry.kind == *kind => true,
            Self::Kind(kind) if entry.path().is_some() => is_said_of(entry, &key(kind.id())),
            Self::Period(period) => entry.facts.period == Some(*period),
            Self::Speed(wanted) => {
                // A speed is also written with the whole period, as 2c/4 is.
                let Facts { dx, dy, period, .. } = entry.facts;
                let unreduced =
                    period.map(|period| format!("{}c/{period}", dx.abs().max(dy.abs())));
                speed().split(' ').next() == Some(wanted) || unreduced.as_ref() == Some(wanted)
            }
            Self::Direction(wanted) => speed().ends_with(wanted),
            Self::Kind(kind) => is_in_name(entry, &key(kind.id())),
            Self::Text(word) => is_said_of(entry, word),
        }
    }
}

/// Whether a word is written as `c/4`, `2c/5` and `(2,1)c/6` are.
fn is_speed(word: &str) -> bool {
    let Some((distance, time)) = word.split_once("c/") else { return false };
    let is_distance = distance.chars().all(|c| c.is_ascii_digit() || "(,)".contains(c));
    is_distance && time.parse::<u64>().is_ok()
}

/// Whether a text holds `part`, which ends in a number, with no further digit after it.
fn has_whole_number(text: &str, part: &str) -> bool {
    text.split(part).skip(1).any(|after| !after.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_in_name(entry: &Entry, word: &str) -> bool {
    entry.keys.iter().any(|name| name.contains(word))
}

fn is_said_of(entry: &Entry, word: &str) -> bool {
    let is_in = |text: &str| key(text).contains(word);
    is_in_name(entry, word)
        || is_in(entry.kind.title())
        || is_in(&entry.description)
        || is_in(&entry.summary())
        || entry.credit().is_some_and(|credit| is_in(&credit))
        || entry.apgcode.as_deref().is_some_and(|apgcode| key(apgcode) == word)
}

/// What was typed into a search.
pub(super) struct Query {
    /// The key of the whole text.
    whole: String,
    terms: Vec<Term>,
}

impl Query {
    pub(super) fn parse(text: &str) -> Self {
        let mut terms = Vec::new();
        let mut words = text.split_whitespace().peekable();
        while let Some(word) = words.next() {
            let mut word = word.to_lowercase();
            // `period 30` and `still life` are each one term.
            let belongs = |next: &&str| match word.as_str() {
                "period" => next.parse::<u64>().is_ok(),
                "still" => key(next).starts_with("life"),
                _ => false,
            };
            if let Some(next) = words.next_if(belongs) {
                word += next;
            }
            terms.push(Term::parse(&word));
        }
        Self { whole: key(text), terms }
    }

    /// Whether the search is one of the entry's names, or every term of it fits the entry.
    pub(super) fn matches(&self, entry: &Entry) -> bool {
        entry.keys.contains(&self.whole) || self.terms.iter().all(|term| term.matches(entry))
    }
}
