//! The words between `[[` and `]]`, and the reading of a command's arguments from them.

use std::ops::{Range, RangeInclusive};

use emberlife_base::error::{Error, Result};

/// Words in capitals that are only ever arguments.
const VALUES: [&str; 4] = ["OFF", "FIXED", "ALL", "CUSTOM"];

#[derive(Clone)]
pub struct Word<'a> {
    /// Without its quotes.
    pub text: &'a str,
    pub is_quoted: bool,
    /// Whether it opens a quote that its line does not close.
    pub is_unclosed: bool,
    /// Which comment it is in, and where.
    pub comment: usize,
    pub bytes: Range<usize>,
}

/// The text between the quote that starts `line` and the one that closes it, if any does. A closing
/// quote must be the end of a word, and have no backslash before it.
fn quoted_text(line: &str) -> Option<&str> {
    let text = line.strip_prefix('"')?;
    let closes = |&index: &usize| {
        let ends_word = text[index + 1..].chars().next().is_none_or(char::is_whitespace);
        ends_word && !text[..index].ends_with('\\')
    };
    let end = text.match_indices('"').map(|(index, _)| index).find(closes)?;
    Some(&text[..end])
}

/// What a pattern's comments hold in the way of a script.
#[derive(Default)]
pub struct Scan<'a> {
    pub words: Vec<Word<'a>>,
    /// The words that follow a `[[` with no blank between, each with the number of its comment.
    pub joined: Vec<(usize, &'a str)>,
    /// The comment with a `[[` that no `]]` has closed.
    pub open_since: Option<usize>,
}

/// Splits the comments into words, and keeps those between `[[` and `]]`, which may be on different
/// lines. There, a text in quotes is one word.
pub fn scan(comments: &[String]) -> Scan<'_> {
    let mut scan = Scan::default();
    for (comment, line) in comments.iter().enumerate() {
        let mut unread = line.trim_start();
        while !unread.is_empty() {
            let is_inside = scan.open_since.is_some();
            let is_quoted = is_inside && unread.starts_with('"');
            let quotation = if is_quoted { quoted_text(unread) } else { None };
            let length = match quotation {
                // The word includes its two quotes.
                Some(text) => text.len() + 2,
                None => unread.find(char::is_whitespace).unwrap_or(unread.len()),
            };
            let start = line.len() - unread.len();
            match &unread[..length] {
                "[[" => scan.open_since = Some(comment),
                "]]" => scan.open_since = None,
                written if is_inside => scan.words.push(Word {
                    text: quotation.unwrap_or(written),
                    is_quoted,
                    is_unclosed: is_quoted && quotation.is_none(),
                    comment,
                    bytes: start..start + length,
                }),
                written if let Some(word) = written.strip_prefix("[[") => {
                    scan.joined.push((comment, word.trim_end_matches(']')));
                }
                _ => {}
            }
            unread = unread[length..].trim_start();
        }
    }
    scan
}

impl Word<'_> {
    /// The text of a quoted word, in which `\n` starts a new line.
    pub fn quoted(&self) -> Result<String> {
        match self {
            Word { is_unclosed: true, .. } => Err(Error::invalid("has no closing quote")),
            Word { is_quoted: false, .. } => Err(Error::invalid("needs text in quotes")),
            _ => Ok(self.text.replace("\\n", "\n").replace("\\\"", "\"")),
        }
    }
}

/// Whether a word is spelt as commands are.
pub fn is_command(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_uppercase())
        && word.bytes().all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit())
}

/// A decimal, or a fraction such as `-1/4`.
fn number(word: &str) -> Option<f64> {
    let (above, below) = word.split_once('/').unwrap_or((word, "1"));
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|value| value.abs() < 1e15)
}

/// The words of a script, from the one that is to be read next. A word that is refused stays.
pub struct Arguments<'a> {
    words: &'a [Word<'a>],
    position: usize,
}

impl<'a> Arguments<'a> {
    pub fn new(words: &'a [Word<'a>]) -> Self {
        Self { words, position: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// The words that are left.
    pub fn ahead(&self) -> &'a [Word<'a>] {
        &self.words[self.position..]
    }

    pub fn next_word(&mut self) -> Option<&'a Word<'a>> {
        self.ahead().first().inspect(|_| self.position += 1)
    }

    /// Takes the next word if it is not quoted and `read` makes something of it.
    pub fn optional<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let word = self.ahead().first().filter(|word| !word.is_quoted)?;
        read(word.text).inspect(|_| self.position += 1)
    }

    /// Takes the next word, which must not be quoted and which `read` must make something of.
    /// Otherwise the error says that the command needs what `wanted` describes.
    pub fn required<T>(
        &mut self,
        wanted: &str,
        read: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T> {
        self.optional(read).ok_or_else(|| match self.ahead().first() {
            Some(word) => Error::invalid(format!("needs {wanted}, not \"{:.40}\"", word.text)),
            None => Error::invalid(format!("needs {wanted}")),
        })
    }

    pub fn word(&mut self, wanted: &str) -> Result<&'a str> {
        self.required(wanted, Some)
    }

    pub fn takes(&mut self, keyword: &str) -> bool {
        self.optional(|word| (word == keyword).then_some(())).is_some()
    }

    /// Whether a command that may be followed by `OFF` turns its feature on.
    pub fn switch(&mut self) -> bool {
        !self.takes("OFF")
    }

    pub fn optional_number(&mut self) -> Option<f64> {
        self.optional(number)
    }

    pub fn number(&mut self) -> Result<f64> {
        self.required("a number", number)
    }

    pub fn pair(&mut self) -> Result<[f64; 2]> {
        Ok([self.number()?, self.number()?])
    }

    pub fn within(&mut self, range: RangeInclusive<f64>) -> Result<f64> {
        let wanted = format!("a number from {} to {}", range.start(), range.end());
        self.required(&wanted, |word| number(word).filter(|value| range.contains(value)))
    }

    pub fn optional_count(&mut self) -> Option<u64> {
        self.optional(|word| word.parse().ok())
    }

    pub fn count(&mut self, least: u64) -> Result<u64> {
        let wanted = format!("a whole number from {least}");
        self.required(&wanted, |word| word.parse().ok().filter(|&count| count >= least))
    }

    /// Points a cell. A negative zoom counts cells a point.
    pub fn zoom(&mut self) -> Result<f64> {
        self.required("a zoom", |word| as_zoom(number(word)?))
    }

    pub fn text(&mut self) -> Result<String> {
        let word = self.ahead().first().ok_or_else(|| Error::invalid("needs text in quotes"))?;
        word.quoted().inspect(|_| self.position += 1)
    }

    /// Passes over the arguments of a command that is not obeyed.
    pub fn skip_values(&mut self) {
        let is_value = |word: &str| (!is_command(word) || VALUES.contains(&word)).then_some(());
        while self.optional(is_value).is_some() {}
    }

    /// Passes over what is left of a command that could not be read, its text too.
    pub fn skip_to_a_command(&mut self) {
        self.skip_values();
        while self.ahead().first().is_some_and(|word| word.is_quoted) {
            self.position += 1;
            self.skip_values();
        }
    }
}

/// A number as a script gives it, to a millionth.
pub fn spelt(number: f64) -> String {
    let digits = format!("{number:.6}");
    let digits = digits.trim_end_matches('0').trim_end_matches('.');
    if digits == "-0" { "0".into() } else { digits.into() }
}

/// The number that a script gives for a zoom.
pub fn zoom_number(zoom: f64) -> f64 {
    if zoom < 1.0 { -1.0 / zoom } else { zoom }
}

/// The word that [`Word::quoted`] reads as `text`.
pub fn in_quotes(text: &str) -> String {
    format!("\"{}\"", text.replace('\n', "\\n").replace('"', "\\\""))
}

pub fn as_zoom(written: f64) -> Option<f64> {
    let zoom = if written < 0.0 { -1.0 / written } else { written };
    if zoom > 0.0 { Some(zoom) } else { None }
}
