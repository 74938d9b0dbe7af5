//! Reading and writing rules in Golly's notations.
//!
//! A *shape* is an arrangement of live neighbours, written as an index into a `Table`. Its *letter*
//! names it in all its rotations and reflections, as the `a` of `B2a` does.
//!
//! A table's *index* has a bit for each of the 3 x 3 cells. `Table::SELF` is the middle cell's bit,
//! and `Table::ALL` has all nine. `near` is the neighbourhood: Moore, hexagonal or von Neumann.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use emberlife_base::error::{Error, Result};

use super::definition::Rule;
use super::ranged;
use super::shapes::{letters, symmetries};
use super::table::{Neighbourhood, Table};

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
    if text.contains('|') {
        return Err(Error::invalid(
            "alternating rules, which take turns by generation, are not supported",
        ));
    }
    // Catagolue's names for long-range rules are first put in Golly's notation.
    if let Some(translated) = ranged::translate(text) {
        return Rule::ranged(ranged::parse(&translated)?);
    }
    if ranged::is_notation(text) {
        return Rule::ranged(ranged::parse(text)?);
    }
    parse_near(text).map(|(rule, _)| rule)
}

/// Reads a rule on the 3 x 3 cells, and tells which neighbourhood it was written for.
pub fn parse_near(text: &str) -> Result<(Rule, Neighbourhood)> {
    if let Some((start, map)) = text.split_at_checked("map".len())
        && start.eq_ignore_ascii_case("map")
    {
        return parse_map(map);
    }
    let text = text.to_ascii_lowercase();
    if let Some(number) = text.strip_prefix('w')
        && number.bytes().all(|byte| byte.is_ascii_digit())
    {
        return Ok((parse_wolfram(number)?, Neighbourhood::Moore));
    }
    refuse_lookalikes(&text)?;
    let near = match text.matches(['h', 'v']).collect::<String>().as_str() {
        "" => Neighbourhood::Moore,
        "h" => Neighbourhood::Hexagonal,
        "v" => Neighbourhood::VonNeumann,
        _ => return Err(Error::invalid("a rule has one neighbourhood suffix at most")),
    };
    let [birth, survival, states] = fields(&text.replace(['h', 'v'], ""))?;
    let conditions = [
        condition(&birth.unwrap_or_default(), near)?,
        condition(&survival.unwrap_or_default(), near)?,
    ];
    Ok((Rule::new(table_of(&conditions, near), parse_states(states.as_deref())?)?, near))
}

/// Reads the number after W. An odd one would fill empty space.
fn parse_wolfram(number: &str) -> Result<Rule> {
    match number.parse::<u8>() {
        Ok(number) if number.is_multiple_of(2) => Rule::new(wolfram(number), 2),
        _ => Err(Error::invalid("a Wolfram rule is an even number from 0 to 254")),
    }
}

/// Refuses lower-case text that would be misread as counts and letters, or refused for the wrong
/// reason.
fn refuse_lookalikes(text: &str) -> Result<()> {
    // An example is `b4/s345l`.
    let is_triangular = ["l", "le", "lv", "li", "lo"].iter().any(|suffix| text.ends_with(suffix));
    // A rule has parts, as `23/3` and `b3s23` do. A bare `233` or a misspelt name has none.
    let has_parts = text.contains(['/', '_']) || text.starts_with(['b', 's', 'g']);
    // The h is stray in `b2h3/s34`, but not in `b2/s34h` or `b2/s34h/3`.
    let mut after_suffixes = text.split(['h', 'v']).skip(1);
    let has_stray_suffix =
        after_suffixes.any(|rest| !rest.is_empty() && !rest.starts_with(['/', '_']));
    let cause = if text.is_empty() {
        "the rule is empty"
    } else if !has_parts {
        "counts need a slash or the letters B and S, as in 23/3 or B3/S23, and no rule has \
         this name"
    } else if is_triangular {
        "the suffix L means a triangular grid, which is not supported"
    } else if has_stray_suffix {
        "the suffix H or V must end the counts"
    } else {
        return Ok(());
    };
    Err(Error::invalid(cause))
}

/// One of Wolfram's automata on a line. Each row is the next generation of the row above it, and
/// stays.
fn wolfram(number: u8) -> Table {
    // The top three bits of an index are the row above, which picks a bit of the rule's number.
    Table::from_fn(|index| index & Table::SELF != 0 || number >> (index >> 6) & 1 == 1)
}

/// Splits a lower-case rule into birth, survival and number of states, whatever their order. A part
/// may be tagged with `b`, `s`, or `g` or `c` for the states. One that is not given is `None`.
///
/// ```text
/// text        birth   survival   states
/// b3/s23      3       23
/// 23/3        3       23
/// 345/2/4     2       345        4
/// g4b2s345    2       345        4
/// ```
fn fields(text: &str) -> Result<[Option<String>; 3]> {
    const BIRTH: usize = 0;
    const SURVIVAL: usize = 1;
    const STATES: usize = 2;
    let mut fields = [None, None, None];
    let mut untagged = Vec::new();
    // Each tag gets exactly one slash before it, so `b3s23` and `b3/s23` split alike. `c` is also a
    // shape's letter, so it is a tag only after a slash.
    let unseparated = text
        .replace("/c", "/g")
        .replace("/b", "b")
        .replace("_b", "b")
        .replace("/s", "s")
        .replace("_s", "s")
        .replace("/g", "g");
    let parts = unseparated.replace('b', "/b").replace('s', "/s").replace('g', "/g");
    // A tag at the start has now made an empty first part.
    let skipped = usize::from(text.starts_with(['b', 's', 'g']));
    for part in parts.split(['/', '_']).skip(skipped) {
        match ['b', 's', 'g'].iter().position(|&tag| part.starts_with(tag)) {
            Some(field) if fields[field].is_some() => {
                return Err(Error::invalid("a part is given twice"));
            }
            Some(field) => fields[field] = Some(part[1..].to_owned()),
            None => untagged.push(part.to_owned()),
        }
    }
    // Bare digits put survival first.
    for part in untagged {
        let vacant = [SURVIVAL, BIRTH, STATES].into_iter().find(|&field| fields[field].is_none());
        let Some(field) = vacant else { return Err(Error::invalid("there are too many slashes")) };
        fields[field] = Some(part);
    }
    Ok(fields)
}

fn parse_states(text: Option<&str>) -> Result<u16> {
    let states = text.map_or(Some(2), |text| text.parse().ok().filter(|n| (2..=256).contains(n)));
    states.ok_or_else(|| Error::invalid("the number of states must be 2 to 256"))
}

/// Reads the births or the survivals of a rule, and says for each shape whether it is included.
/// `23` is every shape of two or three neighbours. `2-a3ij` is every shape of two except 2a, and
/// the shapes 3i and 3j.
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
            if near == Neighbourhood::VonNeumann {
                return Err(Error::invalid("a von Neumann rule takes no shape letters"));
            }
            let (_, shape) = letters(count, near)
                .find(|&(known, _)| known == letter)
                .ok_or_else(|| Error::invalid(format!("{count} has no shape {letter:?}")))?;
            listed.extend(symmetries(shape, near));
        }
        if except && listed.is_empty() {
            return Err(Error::invalid("a minus sign needs shape letters after it"));
        }
        for shape in (0..=Table::ALL).filter(|shape| shape.count_ones() == count) {
            // A count with no letters takes every shape.
            let is_listed = listed.is_empty() || listed.contains(&shape);
            met[shape] |= if except { !is_listed } else { is_listed };
        }
    }
    Ok(met)
}

/// Reads base64 output bits, then optionally `/states`. The base64 may itself hold slashes.
fn parse_map(text: &str) -> Result<(Rule, Neighbourhood)> {
    /// At six bits a character, these lengths hold tables of 512, 128 and 32 bits.
    const LENGTHS: [(Neighbourhood, usize); 3] = [
        (Neighbourhood::Moore, 86),
        (Neighbourhood::Hexagonal, 22),
        (Neighbourhood::VonNeumann, 6),
    ];
    for (near, length) in LENGTHS {
        let Some((bits, suffix)) = text.split_at_checked(length) else { continue };
        // Base64 may be padded with equals signs.
        let suffix = suffix.trim_start_matches('=');
        let states = match suffix.strip_prefix('/') {
            Some(states) if states.len() <= "256".len() => Some(states),
            None if suffix.is_empty() => None,
            // The base64 does not end at this length.
            _ => continue,
        };
        let bytes =
            BASE64.decode(bits).map_err(|_| Error::invalid("the text after MAP is not base64"))?;
        let table = Table::from_fn(|index| {
            let place = place_in_map(index, near);
            // Each byte is read from its top bit down.
            bytes[place / 8] >> (7 - place % 8) & 1 == 1
        });
        return Ok((Rule::new(table, parse_states(states)?)?, near));
    }
    Err(Error::invalid("MAP takes 86, 22 or 6 characters of base64"))
}

/// Which bit of a MAP has the result for a [`Table`] index. That is the index without the bits of
/// the cells that lie outside the neighbourhood.
fn place_in_map(index: usize, near: Neighbourhood) -> usize {
    let cells_that_matter = near.mask() | Table::SELF;
    let bits = (0..9).rev().filter(|bit| cells_that_matter >> bit & 1 == 1);
    bits.fold(0, |place, bit| place << 1 | (index >> bit & 1))
}

/// The shortest notation that describes a table, in the form that Golly writes.
pub fn spell(table: &Table, states: u16) -> String {
    let by_counts = table.by_counts().map(|(near, _)| near);
    let by_letters = Neighbourhood::ALL.into_iter().find(|&near| isotropic(table, near).is_some());
    if let Some(near) = by_counts.or(by_letters) {
        return spell_near(table, states, near);
    }
    // The table may be a Wolfram rule, such as W30. Bit n of that number is the result when the
    // three cells above spell n, and those cells are bits 6 to 8 of an index. Only even numbers are
    // rules here, so bit 0 is left out.
    let number = (1..8).map(|above| u8::from(table.get(above << 6)) << above).sum();
    if states == 2 && wolfram(number) == *table {
        return format!("W{number}");
    }
    spell_near(table, states, Neighbourhood::Moore)
}

/// A table in counts and letters if those can describe it, and otherwise as a MAP. `near` must hold
/// every cell that matters.
pub fn spell_near(table: &Table, states: u16, near: Neighbourhood) -> String {
    match (isotropic(table, near), states) {
        (Some([birth, survival]), 2) => format!("B{birth}/S{survival}{}", near.suffix()),
        (Some([birth, survival]), _) => format!("{survival}/{birth}/{states}{}", near.suffix()),
        (None, _) => spell_map(table, states, near),
    }
}

/// A table as `MAP` and base64, with one bit for each arrangement of the middle cell and the
/// neighbours in `near`.
pub fn spell_map(table: &Table, states: u16, near: Neighbourhood) -> String {
    let indices = (0..=Table::ALL).filter(|index| index & !(near.mask() | Table::SELF) == 0);
    let bits = Vec::from_iter(indices.map(|index| u8::from(table.get(index))));
    let map = BASE64.encode(Vec::from_iter(
        bits.chunks(8).map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | bit)),
    ));
    if states == 2 { format!("MAP{map}") } else { format!("MAP{map}/{states}") }
}

/// Birth and survival in counts and letters, such as `["3", "2-a3"]`, or `None` if those cannot
/// describe the table.
fn isotropic(table: &Table, near: Neighbourhood) -> Option<[String; 2]> {
    let spell_side = |middle: usize| -> String {
        (0..=near.size()).map(|count| spell_count(table, near, middle, count)).collect()
    };
    let birth = spell_side(0);
    let survival = spell_side(Table::SELF);
    // Only one example of each shape was looked at, so the text is read back and checked against
    // the whole table.
    let conditions = [condition(&birth, near).ok()?, condition(&survival, near).ok()?];
    if table_of(&conditions, near) == *table { Some([birth, survival]) } else { None }
}

/// One count with its letters, such as `3`, `3ai` or `3-a`. It is empty if the cell is live next
/// under no shape of that count. `middle` is 0 for births, and [`Table::SELF`] for survivals.
fn spell_count(table: &Table, near: Neighbourhood, middle: usize, count: u32) -> String {
    let lives = |shape: usize| table.get(shape | middle);
    let mut with = String::new();
    let mut without = String::new();
    for (letter, shape) in letters(count, near) {
        if lives(shape) { with.push(letter) } else { without.push(letter) }
    }
    if with.is_empty() && without.is_empty() {
        // This count has no letters, so any one arrangement of so many neighbours decides.
        let is_example = |shape: &usize| shape & !near.mask() == 0 && shape.count_ones() == count;
        let is_met = (0..=Table::ALL).find(is_example).is_some_and(lives);
        return if is_met { count.to_string() } else { String::new() };
    }
    if with.is_empty() {
        String::new()
    } else if without.is_empty() {
        count.to_string()
    } else if with.len() <= without.len() || near == Neighbourhood::Hexagonal {
        format!("{count}{with}")
    } else {
        format!("{count}-{without}")
    }
}

/// The table of a rule whose `conditions` are birth and then survival.
fn table_of(conditions: &[Condition; 2], near: Neighbourhood) -> Table {
    Table::from_fn(|index| conditions[usize::from(index & Table::SELF != 0)][index & near.mask()])
}
