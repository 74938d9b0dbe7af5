//! Golly's three notations for long ranges. Bosco's rule in each:
//!
//! ```text
//! R5,C0,M1,S34..58,B34..45,NM     Larger than Life
//! 5,34,45,34,58                   Kellie Evans's, which is written back as the first
//! R5,C0,S33-57,B34-45             HROT
//! ```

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

fn interval(text: &str) -> Result<RangeInclusive<i64>> {
    let (least, most) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    let interval = number(least)?..=number(most)?;
    if interval.is_empty() {
        Err(Error::invalid(format!("the counts {text} run backwards")))
    } else {
        Ok(interval)
    }
}

fn intervals(list: &[&str]) -> Result<Intervals> {
    let mut listed: Intervals = list
        .iter()
        .filter(|item| !item.is_empty())
        .map(|item| interval(item))
        .collect::<Result<_>>()?;
    listed.sort_by_key(|interval| *interval.start());
    listed.dedup_by(|next, open| {
        let joins = *next.start() <= open.end() + 1;
        if joins {
            *open = *open.start()..=*open.end().max(next.end());
        }
        joins
    });
    Ok(listed)
}

/// The items after each of the letters R, C, M, S and B.
fn fields(text: &str) -> Result<[Vec<&str>; 5]> {
    let (mut fields, mut open): ([Vec<&str>; 5], _) = Default::default();
    for item in text.split(',') {
        match "RCMSB".chars().position(|letter| item.starts_with(letter)) {
            Some(field) if fields[field].is_empty() => {
                fields[field].push(&item[1..]);
                open = field;
            }
            Some(_) => return Err(Error::invalid("a part is given twice")),
            // Only S and B, the last two fields, take lists.
            None if open >= 3 => fields[open].push(item),
            None => {
                return Err(Error::invalid(format!(
                    "{item:?} is not one of R, C, M, S, B and N with its value"
                )));
            }
        }
    }
    Ok(fields)
}

pub fn parse(text: &str) -> Result<Ranged> {
    let text = text.to_ascii_uppercase();
    if !text.starts_with('R') {
        let numbers: Vec<_> = text.split(',').map(number).collect::<Result<_>>()?;
        let [range, b0, b1, s0, s1] = numbers[..] else {
            return Err(Error::invalid(
                "Evans's notation has five numbers: the range, and the limits of birth and \
                 survival",
            ));
        };
        return parse(&format!("R{range},C0,M1,S{s0}..{s1},B{b0}..{b1},NM"));
    }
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
    let middle = match middle[..] {
        [] => None,
        ["0"] => Some(0),
        ["1"] => Some(1),
        _ => return Err(Error::invalid("M is 1 if the middle cell is counted, and otherwise 0")),
    };
    let state_weights =
        listed_weights.unwrap_or_else(|| (0..states).map(|state| u8::from(state == 1)).collect());
    if state_weights.len() != usize::from(states) {
        return Err(Error::invalid(format!(
            "the rule has {states} states, and needs a weight for each"
        )));
    }

    let spans = Span::all(area.extent(), |at| area.weight(at));
    let total = |of: fn(i32) -> i32| -> i64 {
        spans
            .iter()
            .map(|span| i64::from(of(span.weight)) * i64::from(span.last - span.first + 1))
            .sum()
    };
    let heaviest = state_weights.iter().copied().max().unwrap_or(1).max(1);
    // Golly takes M1 to add exactly 1 under every neighbourhood but W, where it means nothing.
    let own = if area.kind == 'W' { 0 } else { middle.unwrap_or(0) };
    let most = total(|weight| weight.max(0)) * i64::from(heaviest) + own;
    let [birth, survival] = [intervals(&birth)?, intervals(&survival)?];
    if birth.iter().chain(&survival).any(|interval| *interval.end() > most) {
        return Err(Error::invalid(format!("a count in this neighbourhood is at most {most}")));
    }
    // The GPU counts a checkerboard as a square, and each bit of the states' weights apart.
    let layers = if state_weights[0] > 0 { 5 } else { heaviest.ilog2() as u64 + 1 };
    let turns = if area.is_checkered() {
        Span::MOST_TURNS * 2 / 3
    } else {
        layers * spans.iter().map(Span::turns).sum::<u64>()
    };
    if turns + (birth.len() + survival.len()) as u64 > Span::MOST_TURNS {
        return Err(Error::invalid(
            "the rule is too intricate: its neighbourhood or its counts are in too many pieces",
        ));
    }

    let spelling =
        spell(area.range, if states == 2 { 0 } else { states }, middle, [&birth, &survival], near);
    let written = [birth, survival];
    let empty = total(|weight| weight) * i64::from(state_weights[0]);
    if states > 2 && holds(&written[0], 0) {
        return Err(Error::invalid("a rule with more than two states cannot have B0"));
    }
    let less = |side: Intervals, less: i64| {
        side.iter().map(|counts| counts.start() - less..=counts.end() - less).collect()
    };
    let stored = without_b0(&written, most - own)
        .map(|[birth, survival]| [less(birth, empty), less(survival, empty + own)]);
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
        counts_itself: own == 1,
        state_weights,
        stored,
        spelling,
        spans: Default::default(),
    })
}

/// The rule in the notation that it came in.
fn spell(
    range: i64,
    states: u16,
    middle: Option<i64>,
    [birth, survival]: [&Intervals; 2],
    near: &str,
) -> String {
    let list = |intervals: &Intervals| {
        let item = |interval: &RangeInclusive<i64>| match (interval.start(), interval.end(), middle)
        {
            (least, most, Some(_)) => format!("{least}..{most}"),
            (least, most, None) if least == most => least.to_string(),
            (least, most, None) => format!("{least}-{most}"),
        };
        Vec::from_iter(intervals.iter().map(item)).join(",")
    };
    let birth = list(birth);
    let survival = list(survival);
    match middle {
        Some(middle) => format!("R{range},C{states},M{middle},S{survival},B{birth},N{near}"),
        None if near == "M" => format!("R{range},C{states},S{survival},B{birth}"),
        None => format!("R{range},C{states},S{survival},B{birth},N{near}"),
    }
}
