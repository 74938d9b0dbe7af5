//! Golly's three notations for long ranges. Bosco's rule in each:
//!
//! ```text
//! R5,C0,M1,S34..58,B34..45,NM     Larger than Life
//! 5,34,45,34,58                   Kellie Evans's, which is written back as the first
//! R5,C0,S33-57,B34-45             HROT
//! ```
//!
//! A rule's *area* is its neighbourhood, and a *span* is a run of cells of equal weight in one row
//! of it. A *turn* is one iteration of a loop in the GPU's shader.

use std::ops::RangeInclusive;

use emberlife_base::error::{Error, Result};

use super::area::{Area, Span};
use super::counts::{Intervals, Ranged, holds, without_b0};

pub fn is_notation(text: &str) -> bool {
    let first = text.split_once(',').map_or("", |(first, _)| first.trim_start_matches(['R', 'r']));
    !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_digit())
}

fn number(text: &str) -> Result<i64> {
    text.parse::<u32>()
        .map(i64::from)
        .map_err(|_| Error::invalid(format!("{text:?} is not a whole number")))
}

/// Reads `3..5`, `3-5` or a single count.
fn interval(text: &str) -> Result<RangeInclusive<i64>> {
    let (least, most) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    let interval = number(least)?..=number(most)?;
    if interval.is_empty() {
        Err(Error::invalid(format!("the counts {text} run backwards")))
    } else {
        Ok(interval)
    }
}

/// Reads items such as `3` and `5-9`, sorts them, and joins those that overlap or touch.
fn intervals(list: &[&str]) -> Result<Intervals> {
    let mut listed: Intervals = list
        .iter()
        .filter(|item| !item.is_empty())
        .map(|item| interval(item))
        .collect::<Result<_>>()?;
    listed.sort_by_key(|interval| *interval.start());
    let mut joined = Intervals::new();
    for next in listed {
        match joined.last_mut() {
            Some(last) if *next.start() <= last.end() + 1 => {
                *last = *last.start()..=*last.end().max(next.end());
            }
            _ => joined.push(next),
        }
    }
    Ok(joined)
}

/// The items after each of the letters R, C, M, S and B.
///
/// `R2,C0,S3,5-7,B4` gives `[["2"], ["0"], [], ["3", "5-7"], ["4"]]`.
fn fields(text: &str) -> Result<[Vec<&str>; 5]> {
    let mut fields: [Vec<&str>; 5] = Default::default();
    // An item with no letter continues the list of the last S or B.
    let mut open_list = None;
    for item in text.split(',') {
        match "RCMSB".chars().position(|letter| item.starts_with(letter)) {
            Some(field) if fields[field].is_empty() => {
                fields[field].push(&item[1..]);
                open_list = if item.starts_with(['S', 'B']) { Some(field) } else { None };
            }
            Some(_) => return Err(Error::invalid("a part is given twice")),
            None if let Some(field) = open_list => fields[field].push(item),
            None => {
                return Err(Error::invalid(format!(
                    "{item:?} is not one of R, C, M, S, B and N with its value"
                )));
            }
        }
    }
    Ok(fields)
}

/// Rewrites Kellie Evans's five numbers in the notation of Larger than Life.
fn translate_evans(text: &str) -> Result<String> {
    let numbers: Vec<_> = text.split(',').map(number).collect::<Result<_>>()?;
    let [range, b0, b1, s0, s1] = numbers[..] else {
        return Err(Error::invalid(
            "Evans's notation has five numbers: the range, and the limits of birth and survival",
        ));
    };
    Ok(format!("R{range},C0,M1,S{s0}..{s1},B{b0}..{b1},NM"))
}

/// Larger than Life is told from HROT by having an M.
#[derive(Clone, Copy)]
enum Notation {
    /// `middle` is 1 if a cell counts itself, and otherwise 0.
    LargerThanLife {
        middle: i64,
    },
    Hrot,
}

/// An upper bound on the loop iterations that the GPU's shader needs to count one cell's
/// neighbours. Some adapters cut long loops short, so a rule that needs too many is refused.
fn counting_turns(area: &Area, spans: &[Span], state_weights: &[u8]) -> u64 {
    /// Four bits and a sign.
    const LAYERS_OF_SIGNED_WEIGHTS: u64 = 5;
    if area.is_checkered() {
        // The GPU counts a checkerboard as a plain square, for which this allows enough.
        return Span::MOST_TURNS * 2 / 3;
    }
    // The shader goes through the spans once for each binary digit of the states' weights, which is
    // a layer. It first subtracts the weight of state 0 from them all, so if that is not 0 they may
    // need a sign.
    let layers = if state_weights[0] > 0 {
        LAYERS_OF_SIGNED_WEIGHTS
    } else {
        u64::from(heaviest(state_weights).ilog2()) + 1
    };
    layers * spans.iter().map(Span::turns).sum::<u64>()
}

/// The greatest of the states' weights, and at least 1.
fn heaviest(state_weights: &[u8]) -> u8 {
    state_weights.iter().copied().fold(1, u8::max)
}

/// Reads a rule in any of the three notations, and refuses one that the engines could not run.
pub fn parse(text: &str) -> Result<Ranged> {
    let text = text.to_ascii_uppercase();
    if !text.starts_with('R') {
        return parse(&translate_evans(&text)?);
    }
    // With no N the neighbourhood is M, the square.
    let (text, near) = text.split_once(",N").unwrap_or((&text, "M"));
    let [range, states, middle, survival, birth] = fields(text)?;
    if survival.is_empty() || birth.is_empty() {
        return Err(Error::invalid(
            "a long-range rule needs both S and B, as in R5,C0,S33-57,B34-45",
        ));
    }
    let (area, listed_weights) = Area::parse(near, number(range[0])?)?;
    let written_states = states.first().map_or(Ok(0), |text| number(text))?;
    if written_states > 256 {
        return Err(Error::invalid("the number of states must be 256 at most"));
    }
    let states = written_states.max(2) as u16;
    let notation = match middle[..] {
        [] => Notation::Hrot,
        ["0"] => Notation::LargerThanLife { middle: 0 },
        ["1"] => Notation::LargerThanLife { middle: 1 },
        _ => return Err(Error::invalid("M is 1 if the middle cell is counted, and otherwise 0")),
    };
    // Unless weights are listed, only live cells count.
    let state_weights =
        listed_weights.unwrap_or_else(|| (0..states).map(|state| u8::from(state == 1)).collect());
    if state_weights.len() != usize::from(states) {
        return Err(Error::invalid(format!(
            "the rule has {states} states, and needs a weight for each"
        )));
    }

    let spans = Span::all(area.extent(), |at| area.weight(at));
    let weight_of = |span: &Span| i64::from(span.weight) * i64::from(span.last - span.first + 1);
    // Golly takes M1 to add exactly 1 under every neighbourhood but W, where it means nothing.
    let own_weight = match notation {
        Notation::LargerThanLife { middle } if area.kind != 'W' => middle,
        _ => 0,
    };
    // The highest count has the heaviest state in every place of positive weight.
    let positive_weight: i64 = spans.iter().map(|span| weight_of(span).max(0)).sum();
    let full_count = positive_weight * i64::from(heaviest(&state_weights));
    let most = full_count + own_weight;
    let [birth, survival] = [intervals(&birth)?, intervals(&survival)?];
    if birth.iter().chain(&survival).any(|interval| *interval.end() > most) {
        return Err(Error::invalid(format!("a count in this neighbourhood is at most {most}")));
    }
    let turns = counting_turns(&area, &spans, &state_weights);
    // Each interval of counts is allowed one more turn of the shader's loops.
    if turns + (birth.len() + survival.len()) as u64 > Span::MOST_TURNS {
        return Err(Error::invalid(
            "the rule is too intricate: its neighbourhood or its counts are in too many pieces",
        ));
    }

    let spelling = spell(area.range, states, notation, [&birth, &survival], near);
    if states > 2 && holds(&birth, 0) {
        return Err(Error::invalid("a rule with more than two states cannot have B0"));
    }
    let written = [birth, survival];

    // The engines give state 0 no weight and never count the cell itself. So the weight of state 0
    // is subtracted from every state's, which lowers each count by `empty_count`, the count in
    // empty space. The conditions are lowered to match, and survival by the cell's own weight too.
    // For example, `M1,S34..58` is stored as survival on 33 to 57.
    let empty_count = spans.iter().map(weight_of).sum::<i64>() * i64::from(state_weights[0]);
    let lowered = |side: Intervals, by: i64| {
        side.iter().map(|counts| counts.start() - by..=counts.end() - by).collect()
    };
    let stored = without_b0(&written, full_count).map(|[birth, survival]| {
        [lowered(birth, empty_count), lowered(survival, empty_count + own_weight)]
    });
    if stored.iter().any(|[birth, _]| holds(birth, 0)) {
        return Err(Error::invalid(
            "empty space must stay empty, but the weight of state 0 gives birth in it",
        ));
    }
    let state_weights =
        state_weights.iter().map(|&weight| weight as i8 - state_weights[0] as i8).collect();
    Ok(Ranged {
        area,
        states,
        written,
        counts_itself: own_weight == 1,
        state_weights,
        stored,
        spelling,
        spans: Default::default(),
    })
}

/// The rule in the notation that it came in. `near` is the text after N.
fn spell(
    range: i64,
    states: u16,
    notation: Notation,
    [birth, survival]: [&Intervals; 2],
    near: &str,
) -> String {
    let item = |interval: &RangeInclusive<i64>| {
        let (least, most) = (interval.start(), interval.end());
        match notation {
            Notation::LargerThanLife { .. } => format!("{least}..{most}"),
            Notation::Hrot if least == most => least.to_string(),
            Notation::Hrot => format!("{least}-{most}"),
        }
    };
    let birth = Vec::from_iter(birth.iter().map(item)).join(",");
    let survival = Vec::from_iter(survival.iter().map(item)).join(",");
    // Golly writes a rule of two states as C0.
    let states = if states == 2 { 0 } else { states };
    match notation {
        Notation::LargerThanLife { middle } => {
            format!("R{range},C{states},M{middle},S{survival},B{birth},N{near}")
        }
        Notation::Hrot if near == "M" => format!("R{range},C{states},S{survival},B{birth}"),
        Notation::Hrot => format!("R{range},C{states},S{survival},B{birth},N{near}"),
    }
}
