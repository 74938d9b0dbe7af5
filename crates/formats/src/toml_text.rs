//! The TOML files that people edit by hand.

use emberlife_base::error::{Error, Result};

/// Reads a TOML document: a palette, a tour or the settings. An error names the line.
pub fn parse_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    let text = text.trim_start_matches('\u{feff}');
    toml::from_str(text).map_err(|error| {
        let before = text.as_bytes().iter().take(error.span().map_or(0, |span| span.start));
        let line = 1 + before.filter(|&&byte| byte == b'\n').count();
        Error::invalid(format!("line {line}: {}", error.message()))
    })
}
