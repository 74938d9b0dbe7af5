//! Catagolue's names for objects, such as `xq4_153`: a kind, then strips five rows high.
//! Under a Generations rule there are several layers of strips, parted by `_`.

use std::collections::BTreeMap;

use emberlife_base::error::{Error, Result};
use emberlife_life::{Cell, Point, Rule, Shape};

use super::reader::Reader;
use super::words::{number, quote};

pub fn is_code(line: &[u8]) -> bool {
    split(line).is_some()
}

/// The words of a line in a list of codes, where a code may have a name or a count after it.
fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| byte.is_ascii_whitespace() || *byte == b',').filter(|word| !word.is_empty())
}

/// Whether a word is one of Catagolue's codes for what grows or is too large to spell.
fn spells_no_cells(word: &[u8]) -> bool {
    let is_linear = matches!(word, [b'y', b'l', b'0'..=b'9', ..]);
    is_linear || word.starts_with(b"zz_") || word.starts_with(b"ov_") || word == b"PATHOLOGICAL"
}

/// Whether a line starts with a code of any kind.
pub fn starts_with_code(line: &[u8]) -> bool {
    words(line).next().is_some_and(|word| is_code(word) || spells_no_cells(word))
}

/// The parts of a code, which for `xq4_153` are `q`, `4` and `153`.
struct Parts<'a> {
    /// In lower case: `s` for a still life, `p` for an oscillator and `q` for a spaceship.
    kind: u8,
    /// A still life's population, or else the period.
    digits: &'a [u8],
    layers: &'a [u8],
}

/// The parts of a word, or `None` if it does not have the form of a code.
fn split(code: &[u8]) -> Option<Parts<'_>> {
    let [b'x' | b'X', kind, after_kind @ ..] = code else { return None };
    let digit_count = after_kind.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (digits, after_digits) = after_kind.split_at(digit_count);
    let layers = after_digits.strip_prefix(b"_")?;
    let has_only_symbols = layers.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    if b"spqSPQ".contains(kind) && !digits.is_empty() && has_only_symbols {
        Some(Parts { kind: kind.to_ascii_lowercase(), digits, layers })
    } else {
        None
    }
}

/// The layers that hold a cell, as the bits of a number, under a rule of so many `states`.
///
/// The first layer has the live cells, and the second the dying ones. The others spell in binary
/// how many more generations a dying cell will last.
pub fn layers(state: u8, states: u16) -> u16 {
    match state {
        0 | 1 => state.into(),
        dying => 0b10 | (states - 1 - u16::from(dying)) << 2,
    }
}

/// The cells of one layer, from its strips in lower case. Each symbol is a column of five cells or
/// a gap. The glider's `153` is the columns 0b00001, 0b00101 and 0b00011, read from the top down:
///
/// ```text
/// 1 5 3
/// O O O
/// . . O
/// . O .
/// ```
fn layer(mut strips: &[u8]) -> Result<Vec<Point>> {
    let value = |symbol: &u8| char::from(*symbol).to_digit(36).map(i64::from);
    let mut at = Point::default();
    let mut cells = Vec::new();
    while let Some(symbol) = strips.split_off_first() {
        match (symbol, value(symbol)) {
            // The digits `0` to `v` are columns of five cells, with the top cell in the lowest bit.
            (_, Some(column @ ..32)) => {
                let rows = (0..5).filter(|row| column >> row & 1 == 1);
                cells.extend(rows.map(|row| at.offset(0, row)));
                at.x += 1;
            }
            // `w` and `x` are two and three empty columns. `y` is four, plus the digit after it.
            (b'w', _) => at.x += 2,
            (b'x', _) => at.x += 3,
            (b'y', _) => {
                let gap = strips.split_off_first().and_then(value);
                at.x +=
                    4 + gap.ok_or_else(|| Error::invalid("the apgcode is cut short after a y"))?;
            }
            // Only `z` is left, which starts the next strip.
            _ => at = Point::new(0, at.y + 5),
        }
    }
    Ok(cells)
}

/// The cells that a code in lower case spells.
///
/// The layers are laid over each other, and each cell gets a number whose bit `i` is set if layer
/// `i` has that cell. `state_of` turns that number into the cell's state. A code such as `xq4_153`
/// has one layer, so the number is always 1.
pub fn cells(code: &[u8], state_of: impl Fn(u16) -> Result<u8>) -> Result<Shape> {
    let Some(Parts { kind, digits, layers }) = split(code).filter(|parts| !parts.layers.is_empty())
    else {
        return Err(Error::invalid("the apgcode has no cells after its _"));
    };
    // The keys are (y, x), which puts the cells in reading order.
    let mut places: BTreeMap<(i64, i64), u16> = BTreeMap::new();
    for (index, strips) in (0..).zip(layers.split(|&symbol| symbol == b'_')) {
        let too_many = || Error::invalid("the apgcode has more layers than any rule needs");
        let bit = 1u16.checked_shl(index).ok_or_else(too_many)?;
        for at in layer(strips)? {
            *places.entry((at.y, at.x)).or_default() |= bit;
        }
    }
    let population = places.len() as u64;
    let is_still_life = kind == b's';
    if is_still_life && number(digits) != Some(population) {
        return Err(Error::invalid(format!(
            "the apgcode names {} cells but spells {population}",
            quote(digits)
        )));
    }
    let cell = |((y, x), layers)| Ok(Cell::new(Point::new(x, y), state_of(layers)?));
    places.into_iter().map(cell).collect()
}

/// The state of a cell under a rule. `held_by` has a bit set for each layer that holds the cell.
fn state_under(rule: &Rule, held_by: u16) -> Result<u8> {
    const LIVE_LAYER_ALONE: u16 = 1;
    if held_by == LIVE_LAYER_ALONE {
        return Ok(1);
    }
    if rule.table().is_none() || rule.states() == 2 {
        return Err(Error::invalid(format!(
            "an apgcode with a second _ is of a Generations rule, and {rule} is not one; give the \
             object's rule, as in --rule 345/2/4"
        )));
    }
    let mut states = (2..rule.states()).map(|state| state as u8);
    states.find(|&state| layers(state, rule.states()) == held_by).ok_or_else(|| {
        Error::invalid(format!("the apgcode's layers spell a state that {rule} does not have"))
    })
}

/// Reads the code that starts the current line. Any name or count after it is passed over.
pub fn read(reader: &mut Reader) -> Result<()> {
    // A `#r` comment above the code may name its rule.
    let rule = reader.comments.small_r_rule.take();
    reader.set_spec(rule)?;
    let line = reader.text.short_line()?.to_vec();
    let code = words(&line).next().unwrap_or_default();
    if spells_no_cells(code) {
        return Err(Error::invalid(format!(
            "the code {} does not spell its cells; open one of its soups instead",
            quote(code)
        )));
    }
    if words(&line).skip(1).any(is_code) {
        return Err(Error::invalid(
            "this line has several apgcodes; put each on a line of its own",
        ));
    }
    let code = code.to_ascii_lowercase();
    for cell in cells(&code, |layers| state_under(&reader.spec.rule, layers))?.iter() {
        reader.canvas.run(cell.at(), 1, cell.state)?;
    }
    Ok(())
}
