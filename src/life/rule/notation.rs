//! Reading and writing rules in Golly's notations.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::definition::Rule;
use super::shapes::{letters, symmetries};
use super::table::{Neighbourhood, Table};
use crate::messages::error::{Error, Result};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// For each arrangement of neighbours, whether it meets a birth or a survival condition.
type Condition = [bool; 512];

/// Reads a rule that has no blanks and no grid suffix.
pub fn parse(text: &str) -> Result<Rule> {
    if let Some(map) = text.get(..3).filter(|start| start.eq_ignore_ascii_case("map")).map(|_| &text[3..]) {
        return parse_map(map);
    }
    let text = text.to_ascii_lowercase();
    if let Some(number) =
        text.strip_prefix('w').filter(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
    {
        let number = number.parse().ok().filter(|number: &u8| number.is_multiple_of(2));
        return Rule::new(
            wolfram(number.ok_or_else(|| Error::invalid("a Wolfram rule is an even number from 0 to 254"))?),
            2,
        );
    }
    let near = match text.matches(['h', 'v']).collect::<String>().as_str() {
        "" => Neighbourhood::Moore,
        "h" => Neighbourhood::Hexagonal,
        "v" => Neighbourhood::VonNeumann,
        _ => return Err(Error::invalid("a rule has one neighbourhood suffix at most")),
    };
    let [birth, survival, states] = fields(&text.replace(['h', 'v'], ""))?;
    let conditions =
        [condition(&birth.unwrap_or_default(), near)?, condition(&survival.unwrap_or_default(), near)?];
    let table =
        Table::from_fn(|index| conditions[usize::from(index & Table::SELF != 0)][index & near.mask()]);
    Rule::new(table, parse_states(states.as_deref())?)
}

/// One of Wolfram's automata on a line. Each row is the next generation of the row above it, and stays.
fn wolfram(number: u8) -> Table {
    Table::from_fn(|index| index & Table::SELF != 0 || number >> (index >> 6) & 1 == 1)
}

/// Splits a rule into birth, survival and number of states, whatever their order.
fn fields(text: &str) -> Result<[Option<String>; 3]> {
    if text.is_empty() {
        return Err(Error::invalid("the rule is empty"));
    }
    let mut fields = [None, None, None];
    let mut untagged = Vec::new();
    let parts =
        text.replace("/c", "/g").replace("/b", "b").replace("_b", "b").replace("/s", "s").replace("_s", "s");
    let parts = parts.replace("/g", "g").replace('b', "/b").replace('s', "/s").replace('g', "/g");
    let skipped = usize::from(text.starts_with(['b', 's', 'g']));
    for part in parts.split(['/', '_']).skip(skipped) {
        match ['b', 's', 'g'].iter().position(|&tag| part.starts_with(tag)) {
            Some(field) if fields[field].is_some() => return Err(Error::invalid("a part is given twice")),
            Some(field) => fields[field] = Some(part[1..].to_owned()),
            None => untagged.push(part.to_owned()),
        }
    }
    // Bare digits put survival first.
    for part in untagged {
        let field = [1, 0, 2].into_iter().find(|&field| fields[field].is_none());
        fields[field.ok_or_else(|| Error::invalid("there are too many slashes"))?] = Some(part);
    }
    Ok(fields)
}

fn parse_states(text: Option<&str>) -> Result<u16> {
    let states = text.map_or(Some(2), |text| text.parse().ok().filter(|n| (2..=256).contains(n)));
    states.ok_or_else(|| Error::invalid("the number of states must be 2 to 256"))
}

/// Reads one side of a rule, such as `23` or `2-a3ij`.
fn condition(text: &str, near: Neighbourhood) -> Result<Condition> {
    let mut met = [false; 512];
    let mut chars = text.chars().peekable();
    while let Some(digit) = chars.next() {
        let count = digit
            .to_digit(10)
            .ok_or_else(|| Error::invalid(format!("{digit:?} is not a neighbour count")))?;
        if count > near.size() {
            return Err(Error::invalid(format!("a cell has at most {} neighbours", near.size())));
        }
        let except = chars.next_if_eq(&'-').is_some();
        let mut listed = Vec::new();
        while let Some(letter) = chars.next_if(|c| !c.is_ascii_digit()) {
            if near != Neighbourhood::Moore {
                return Err(Error::invalid(
                    "hexagonal and von Neumann rules with shape letters are not supported",
                ));
            }
            let shape = letters(count).find(|shape| shape.0 == letter);
            let (_, shape) =
                shape.ok_or_else(|| Error::invalid(format!("{count} has no shape {letter:?}")))?;
            listed.extend(symmetries(shape));
        }
        if except && listed.is_empty() {
            return Err(Error::invalid("a minus sign needs shape letters after it"));
        }
        for shape in (0..=Table::ALL).filter(|shape| shape.count_ones() == count) {
            met[shape] |= listed.is_empty() || listed.contains(&shape) != except;
        }
    }
    Ok(met)
}

/// Reads base64 output bits, then optionally `/states`. The base64 may itself hold slashes.
fn parse_map(text: &str) -> Result<Rule> {
    for (near, length) in Neighbourhood::ALL.into_iter().zip([86, 22, 6]) {
        let Some((bits, rest)) = text.split_at_checked(length) else { continue };
        let rest = rest.trim_start_matches('=');
        let states = rest.strip_prefix('/').filter(|states| states.len() <= 3);
        if !rest.is_empty() && states.is_none() {
            continue;
        }
        let bytes = BASE64.decode(bits).map_err(|_| Error::invalid("the text after MAP is not base64"))?;
        let table = Table::from_fn(|index| {
            let weights = (0..9).rev().filter(|bit| (near.mask() | Table::SELF) >> bit & 1 == 1);
            let place = weights.fold(0, |place, bit| place << 1 | index >> bit & 1);
            bytes[place / 8] << (place % 8) & 0x80 != 0
        });
        return Rule::new(table, parse_states(states)?);
    }
    Err(Error::invalid("MAP takes 86, 22 or 6 characters of base64"))
}

/// The shortest notation that describes the rule, in the form that Golly writes.
pub fn spell(rule: &Rule) -> String {
    let digits = |counts: Vec<u32>| counts.iter().map(u32::to_string).collect::<String>();
    let sides = match rule.counts() {
        Some((near, counts)) => Some((near, counts.map(digits))),
        None => isotropic(&rule.table()).map(|sides| (Neighbourhood::Moore, sides)),
    };
    let number = (1..8).map(|above| u8::from(rule.table().get(above << 6)) << above).sum();
    match (sides, rule.states()) {
        (None, 2) if wolfram(number) == rule.table() => format!("W{number}"),
        (Some((near, [birth, survival])), 2) => format!("B{birth}/S{survival}{}", near.suffix()),
        (Some((near, [birth, survival])), states) => format!("{survival}/{birth}/{states}{}", near.suffix()),
        (None, states) => {
            let byte =
                |i: usize| (0..8).fold(0, |byte, bit| byte << 1 | u8::from(rule.table().get(i * 8 + bit)));
            let map = BASE64.encode((0..64).map(byte).collect::<Vec<_>>());
            if states == 2 { format!("MAP{map}") } else { format!("MAP{map}/{states}") }
        }
    }
}

/// Birth and survival in Hensel's letters, if rotation and reflection make no difference.
fn isotropic(table: &Table) -> Option<[String; 2]> {
    let symmetric =
        (0..=Table::ALL).all(|index| symmetries(index).all(|other| table.get(other) == table.get(index)));
    let term = |own: usize, count: u32| {
        let (with, without): (Vec<_>, Vec<_>) = letters(count).partition(|shape| table.get(shape.1 | own));
        let text = |shapes: &[(char, usize)]| shapes.iter().map(|shape| shape.0).collect::<String>();
        let only_shape = if count == 0 { 0 } else { Neighbourhood::Moore.mask() };
        match (with.len(), without.len()) {
            (0, 0) if table.get(only_shape | own) => count.to_string(),
            (0, _) => String::new(),
            (_, 0) => count.to_string(),
            (few, many) if few <= many => format!("{count}{}", text(&with)),
            _ => format!("{count}-{}", text(&without)),
        }
    };
    symmetric.then(|| [0, Table::SELF].map(|own| (0..=8).map(|count| term(own, count)).collect()))
}
