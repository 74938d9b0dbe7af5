//! Catagolue's names for objects, such as `xq4_153`: a kind, then strips five rows high.

use super::reader::Reader;
use super::words::{number, quote, quote_first};
use crate::error::{Error, Result};
use crate::life::Point;

pub fn is_code(line: &[u8]) -> bool {
    split(line).is_some()
}

/// The kind, the number after it, and the strips.
fn split(code: &[u8]) -> Option<(u8, &[u8], &[u8])> {
    let [b'x' | b'X', kind, rest @ ..] = code else { return None };
    let (digits, rest) =
        rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let strips = rest.strip_prefix(b"_")?;
    let plain = strips.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    (b"spqSPQ".contains(kind) && !digits.is_empty() && plain).then_some((
        kind.to_ascii_lowercase(),
        digits,
        strips,
    ))
}

pub fn read(reader: &mut Reader) -> Result<()> {
    let rule = reader.comments.small_r.take();
    reader.set_spec(rule)?;
    let code = reader.text.short_line()?.to_ascii_lowercase();
    let Some((kind, digits, mut strips)) = split(&code).filter(|(.., strips)| !strips.is_empty())
    else {
        return Err(Error::invalid("the apgcode has no cells after its _"));
    };
    let value = |symbol: &u8| char::from(*symbol).to_digit(36).map(i64::from);
    let mut at = Point::default();
    let mut population = 0;
    while let Some(symbol) = strips.split_off_first() {
        match value(symbol) {
            // The digits `0` to `v` are columns of five cells, with the top cell in the lowest bit.
            Some(column @ ..32) => {
                for row in (0..5).filter(|row| column >> row & 1 == 1) {
                    reader.canvas.run(at.offset(0, row), 1, 1)?;
                }
                population += u64::from(column.count_ones());
                at.x += 1;
            }
            _ if *symbol == b'w' => at.x += 2,
            _ if *symbol == b'x' => at.x += 3,
            _ if *symbol == b'y' => {
                let gap = strips.split_off_first().and_then(value);
                at.x +=
                    4 + gap.ok_or_else(|| Error::invalid("the apgcode is cut short after a y"))?;
            }
            _ if *symbol == b'z' => at = Point::new(0, at.y + 5),
            _ => {
                let symbol = quote_first(&[*symbol]);
                return Err(Error::invalid(format!(
                    "a second {symbol} makes a multi-state apgcode, which is not supported"
                )));
            }
        }
    }
    if kind == b's' && number(digits) != Some(population) {
        return Err(Error::invalid(format!(
            "the apgcode names {} cells but spells {population}",
            quote(digits)
        )));
    }
    Ok(())
}
