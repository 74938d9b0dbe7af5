//! Catagolue's names for long-range rules, which are translated to Golly's notations.
//!
//! ```text
//! r5b34t45s34t58      Larger than Life: Evans's five numbers
//! r2b000028s00001cz   HROT: birth and survival as hexadecimal masks, and z for survival on 0
//! g4r2b4t4s10t19      either of those with four states
//! ```

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Reads `34t45` as `34..45`.
fn limits(text: &str) -> Option<String> {
    let (least, most) = text.split_once('t')?;
    (is_number(least) && is_number(most)).then(|| format!("{least}..{most}"))
}

/// The counts in a hexadecimal mask whose lowest bit stands for 1 neighbour. It is `None` unless
/// the mask has exactly one bit for every neighbour at this range.
///
/// At range 2, `000028` is 10_1000 in binary, which gives the counts 4 and 6.
fn counts(mask: &str, range: usize) -> Option<Vec<String>> {
    // A square of range r has 4r(r + 1) neighbours, and a digit holds four of them.
    let length = range.checked_mul(range.checked_add(1)?)?;
    if mask.len() != length {
        return None;
    }
    let mut counts = Vec::new();
    // The last digit holds the lowest counts.
    for (place, digit) in mask.chars().rev().enumerate() {
        let digit = digit.to_digit(16)?;
        let bits = (0..4).filter(|bit| digit >> bit & 1 == 1);
        counts.extend(bits.map(|bit| (4 * place + bit + 1).to_string()));
    }
    Some(counts)
}

/// The same rule as Golly writes it, or `None` if the text is no such name.
pub fn translate(name: &str) -> Option<String> {
    let name = name.to_ascii_lowercase();
    let (generations, rest) = name.split_once('r')?;
    // Golly writes a rule of two states as C0.
    let states = if generations.is_empty() { "0" } else { generations.strip_prefix('g')? };
    let (range, rest) = rest.split_once('b')?;
    let (birth, survival) = rest.split_once('s')?;
    if !is_number(states) || !is_number(range) {
        return None;
    }
    // Larger than Life gives limits, as in `34t45` for 34 to 45. Anything else is HROT.
    if birth.contains('t') {
        return Some(format!(
            "R{range},C{states},M1,S{},B{},NM",
            limits(survival)?,
            limits(birth)?
        ));
    }
    let range = range.parse().ok()?;
    let mut survives = counts(survival.strip_suffix('z').unwrap_or(survival), range)?;
    if survival.ends_with('z') {
        survives.push("0".into());
    }
    Some(format!("R{range},C{states},S{},B{}", survives.join(","), counts(birth, range)?.join(",")))
}
