//! Numbers and foreign text, as people should see them.

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// A rate to about three figures: `0.5`, `24`, `1,200`.
pub fn rate(per_second: f64) -> String {
    if per_second < 9.95 {
        return format!("{per_second:.1}").trim_end_matches(".0").into();
    }
    let unit = 10f64.powf((per_second.log10().floor() - 2.0).max(0.0));
    grouped(((per_second / unit).round() * unit) as u64)
}

/// Text with its control characters spelt out, so that it cannot command a terminal.
pub fn printable(text: &str) -> String {
    text.chars().flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_keep_three_figures() {
        assert_eq!([0.0, 0.52, 2.0, 23.6, 123_456.0].map(rate), ["0", "0.5", "2", "24", "123,000"]);
    }
}
