//! Numbers, warnings and foreign text, as people should see them.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

/// `1,234,567`.
pub fn grouped(number: impl Into<u128>) -> String {
    match number.into() {
        number @ ..1000 => number.to_string(),
        number => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A number with commas, or as `1.209e24` if its digits would crowd a status line.
pub fn abridged(number: u128) -> String {
    if number < 10u128.pow(15) { grouped(number) } else { format!("{:.3e}", number as f64) }
}

/// A rate to about three figures: `0.5`, `24`, `1,200`, `3.50e12`.
pub fn rate(per_second: f64) -> String {
    // From 9.95 up, one decimal place would round to 10.0.
    if per_second < 9.95 {
        return format!("{per_second:.1}").trim_end_matches(".0").into();
    }
    if per_second >= 1e10 {
        return format!("{per_second:.2e}");
    }
    // This is the place of the third figure, such as 100 for 12,345, but never below 1.
    let unit = 10f64.powf((per_second.log10().floor() - 2.0).max(0.0));
    grouped(((per_second / unit).round() * unit) as u64)
}

/// A time in its largest whole unit: `1 second`, `12 minutes`, `3 days`.
pub fn duration(time: Duration) -> String {
    let (count, unit) = match time.as_secs() {
        seconds @ ..60 => (seconds, "second"),
        seconds @ 60..3600 => (seconds / 60, "minute"),
        seconds @ 3600..86_400 => (seconds / 3600, "hour"),
        seconds => (seconds / 86_400, "day"),
    };
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

/// A message with a capital, unless it starts with a file name or other quoted matter.
pub fn sentence(text: &str) -> String {
    let first_word = text.split(' ').next().unwrap_or_default();
    let capital = first_word != "emberlife"
        && !first_word.is_empty()
        && first_word.bytes().all(|byte| byte.is_ascii_lowercase());
    let text = if capital { text[..1].to_uppercase() + &text[1..] } else { text.into() };
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// Text with its control characters spelt out, so that it cannot command a terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] })
        .collect()
}

/// Prints on standard error. Text from files cannot send the terminal commands through it.
pub fn note(text: impl Display) {
    for line in text.to_string().lines() {
        // There is nowhere left to report a failure.
        let _ = writeln!(std::io::stderr(), "{}", printable(line));
    }
}

pub fn warn(text: impl Display) {
    note(format_args!("emberlife: warning: {text}"));
}

/// Bytes as two small hexadecimal digits each.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_come_in_threes() {
        assert_eq!([0u64, 999, 1000, 12_003_040].map(grouped), ["0", "999", "1,000", "12,003,040"]);
    }

    #[test]
    fn a_duration_takes_its_largest_unit() {
        let worded =
            [1, 59, 60, 7300, 900_000].map(|seconds| duration(Duration::from_secs(seconds)));
        assert_eq!(worded, ["1 second", "59 seconds", "1 minute", "2 hours", "10 days"]);
    }

    #[test]
    fn rates_keep_three_figures() {
        assert_eq!(
            [0.0, 0.52, 2.0, 23.6, 123_456.0, 3e20].map(rate),
            ["0", "0.5", "2", "24", "123,000", "3.00e20"]
        );
    }
}
