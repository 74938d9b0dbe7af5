//! Numbers of generations as people type them: `1000000`, `1,000,000`, `1e6`, `1.5e6` or `2^20`.

use crate::error::{Error, Result};

fn unreadable() -> Error {
    Error::invalid(
        "generations are a whole number, 0 or more, such as 1000, 1,000,000, 1e9 or 2^30",
    )
}

fn fractional() -> Error {
    Error::invalid("generations are a whole number, with no fraction")
}

fn too_large() -> Error {
    Error::invalid("generations are counted up to 2^64 - 1")
}

/// The exact number that `text` spells. Blanks and `_` may part its digits anywhere.
pub fn parse_count(text: &str) -> Result<u64> {
    let text = text.replace([' ', '_'], "");
    let text = text.strip_prefix('+').unwrap_or(&text);
    if let Some((base, exponent)) = text.split_once('^') {
        power(base, exponent)
    } else if let Some((mantissa, exponent)) = text.split_once(['e', 'E']) {
        scientific(mantissa, exponent)
    } else {
        whole(text)
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits without their commas, so that `1,000` gives `1000`. `1,5` and `1.000` are refused,
/// since a comma or a point marks decimals in some countries and thousands in others.
fn ungrouped(text: &str) -> Result<String> {
    if !text.split([',', '.']).all(is_digits) {
        return Err(unreadable());
    }
    let has_decimal_comma = text.rsplit_once(',').is_some_and(|(_, last)| last.len() != 3);
    if text.contains('.') || has_decimal_comma {
        return Err(fractional());
    }
    Ok(text.replace(',', ""))
}

fn whole(text: &str) -> Result<u64> {
    ungrouped(text)?.parse().map_err(|_| too_large())
}

/// Reads an exponent with its sign. A huge one is cut to `u32::MAX`, so sums cannot overflow.
fn exponent(text: &str) -> Result<i64> {
    let (sign, size) = match text.strip_prefix('-') {
        Some(size) => (-1, size),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    };
    Ok(sign * i64::from(u32::try_from(whole(size)?).unwrap_or(u32::MAX)))
}

/// `base` to the power of `exponent`. A negative exponent is refused as a fraction.
fn raised(base: u64, exponent: i64) -> Result<u64> {
    if exponent < 0 {
        return Err(fractional());
    }
    u32::try_from(exponent)
        .ok()
        .and_then(|exponent| base.checked_pow(exponent))
        .ok_or_else(too_large)
}

fn power(base: &str, to: &str) -> Result<u64> {
    raised(whole(base)?, exponent(to)?)
}

/// The number `mantissa` x 10^`tens`, worked out in whole numbers so that no digit is rounded.
fn scientific(mantissa: &str, tens: &str) -> Result<u64> {
    let (units, decimals) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    if !is_digits(decimals) {
        return Err(unreadable());
    }
    let digits = ungrouped(units)? + decimals;
    let tens = exponent(tens)?;
    // Trailing zeros move into the exponent. It is then negative only for a true fraction:
    // `2.50e1` is 25 x 10^0, and `1.25e1` is 125 x 10^-1.
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(0);
    }
    let zeros = digits.len() - significant.len();
    let scale = raised(10, tens + zeros as i64 - decimals.len() as i64)?;
    whole(significant)?.checked_mul(scale).ok_or_else(too_large)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_exact() {
        let spellings = [
            ("0", 0),
            ("+12", 12),
            (" 1 000_000 ", 1_000_000),
            ("1,000,000", 1_000_000),
            ("1e9", 1_000_000_000),
            ("1E+09", 1_000_000_000),
            ("2.50e1", 25),
            ("3000e-3", 3),
            ("0e999", 0),
            ("2^30", 1 << 30),
            // A float holds none of these.
            ("3^40", 12_157_665_459_056_928_801),
            ("9.007199254740993e15", (1 << 53) + 1),
            ("1.8446744073709551615e19", u64::MAX),
            ("18,446,744,073,709,551,615", u64::MAX),
        ];
        for (text, count) in spellings {
            assert_eq!(parse_count(text).unwrap(), count, "{text}");
        }
    }

    #[test]
    fn fractions_overflow_and_nonsense_each_name_their_cause() {
        let refusals = [
            ("no fraction", &["1.5", "1,5", "1.000", "1.25e1", "1e-3", "2^-1", "2^0.5"][..]),
            (
                "2^64 - 1",
                &["2^64", "2e19", "1e99999999999", "18446744073709551616", "7^4294967297"],
            ),
            (
                "such as",
                &["", "-1", "-2^2", "ten", "1e", "e9", "2^", "2^2^2", "1,,000", "0x10", "1.e.3"],
            ),
        ];
        for (cause, texts) in refusals {
            for text in texts {
                let message = parse_count(text).unwrap_err().to_string();
                assert!(message.contains(cause), "{text}: {message}");
            }
        }
    }
}
