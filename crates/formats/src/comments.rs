//! The `#` and `!` lines that the formats share: notes, and the settings that hide among them.
//!
//! Only the format can tell a setting from a note, so every line is a note until a format uses it.
//!
//! A *note* is words for people. A *setting* is a value for programs, such as the rule after `#R`.
//! A *marker* is what starts the line and tells its kind, such as `#N` or `#C`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use emberlife_base::error::{Error, Result};
use emberlife_life::{Notes, Point, Rect, RuleSpec};

use super::encoding;
use super::text::{LONGEST_COMMENT, Text};
use super::words::{after, number, quote, words};
use super::wrappers::prose;

/// Notes beyond this many bytes are left out, so that comments cannot fill the memory.
const NOTES_LIMIT: usize = LONGEST_COMMENT;

/// Golly takes the rest of a longer line for cells. This is its limit in Macrocell, the lowest.
const LONGEST_LINE: usize = 9_999;

/// A setting's text and its line. It is parsed only once the format shows that it is a setting.
#[derive(Clone)]
pub struct Setting {
    pub text: Vec<u8>,
    pub line: u64,
}

/// What the comment lines have said so far.
#[derive(Default)]
pub struct Comments {
    name: Option<String>,
    author: Option<String>,
    /// The other notes, by line number.
    lines: BTreeMap<u64, String>,
    bytes: usize,
    /// Whether some comment was too long to keep.
    pub shortened: bool,
    /// From `#CXRLE`, which counts only before any other comment.
    position: Option<Point>,
    pub generation: u64,
    /// The box that an RLE's header and position give.
    pub frame: Option<Rect>,
    past_cxrle: bool,
    /// The lines that say the position, or the generation alone, and have no other words.
    position_line: Option<u64>,
    generation_line: Option<u64>,
    /// `#r`, the rule in RLE.
    pub small_r_rule: Option<Setting>,
    /// `#R`, the rule in Life 1.05 and Macrocell, and an offset that nothing uses in RLE.
    pub capital_r_rule: Option<Setting>,
    /// `#P`, a block's corner in Life 1.05.
    pub block_corner: Option<Setting>,
    /// `#G`, the generation in Macrocell.
    pub generation_setting: Option<Setting>,
}

impl Comments {
    /// Takes the rule from `#R`, or else from `#r`, for a format that knows both. Neither is left.
    pub fn take_either_rule(&mut self) -> Option<Setting> {
        self.capital_r_rule.take().or(self.small_r_rule.take())
    }

    pub fn has_name(&self) -> bool {
        self.name.is_some()
    }

    /// Takes in the current line, which is a comment.
    pub fn take(&mut self, text: &mut Text) -> Result<()> {
        let line = text.with_rest_of_line(text.piece().to_vec())?;
        self.take_line(line.trim_ascii(), text.number)
    }

    /// Keeps line `number` of the message round a pattern as a note. It is never taken for a
    /// setting. `#C a gun`, `# a gun` and `a gun` all give the note `a gun`.
    pub fn take_prose(&mut self, line: &[u8], number: u64) {
        let line = prose(line);
        let note = match line.trim_ascii_start() {
            [b'#', b'C' | b'D' | b'c' | b'd', rest @ ..] if !continues_word(rest) => rest,
            [b'#', rest @ ..] if is_apart(rest) => rest,
            // A note loses the blank after its marker, so a line with no marker is given one.
            _ => &[b" ", &line[..]].concat(),
        };
        self.keep(note, number);
    }

    /// Drops the notes that belong to the next pattern, and returns the line on which that starts.
    ///
    /// The lines `first..end` are the comments between two patterns, and the second one's body
    /// starts on line `end`. Its heading starts at the first `#N`, `#O` or `#CXRLE` among them, or
    /// at `end` if there is none:
    ///
    /// ```text
    /// 7  #C found in 1970   `first`; it stays with the first pattern
    /// 8  #N Blinker         dropped, and 8 is returned
    /// 9  x = 3, y = 1       `end`
    /// ```
    pub fn forget_heading(&mut self, first: u64, end: u64) -> u64 {
        let starts_heading =
            |note: &String| ["#N", "#O", "#CXRLE"].iter().any(|marker| note.starts_with(marker));
        let start = match self.lines.range(first..end).find(|(_, note)| starts_heading(note)) {
            Some((&line, _)) => line,
            None => end,
        };
        (start..end).for_each(|line| self.forget(Some(line)));
        start
    }

    /// Takes in a comment, from its `#` or `!` on. The first name and the first author go to their
    /// own fields. Any other line becomes a note, and is also remembered if it may be a setting.
    ///
    /// ```text
    /// #CXRLE Pos=0,0      position and generation, unless another kind of comment came first
    /// #N Gun, !Name: Gun  the name; `#O` and `!Author:` give the author
    /// #r B3/S23, #P 1 2   a note and a possible setting; so are `#R` and `#G`
    /// #C a gun            the note "a gun"
    /// #Name unknown       the note "Name unknown"
    /// ```
    pub fn take_line(&mut self, line: &[u8], number: u64) -> Result<()> {
        let comment = line.get(1..).unwrap_or_default();
        if let Some(fields) = after(line, "#CXRLE") {
            self.keep(comment, number);
            return if self.past_cxrle { Ok(()) } else { self.take_cxrle(fields, number) };
        }
        self.past_cxrle = true;
        let setting =
            |value: &[u8]| Some(Setting { text: value.trim_ascii().to_vec(), line: number });
        let mut note = comment;
        match line {
            [b'!', ..] => {
                let name = after(comment.trim_ascii(), "Name:");
                let author = after(comment.trim_ascii(), "Author:");
                if name.is_some_and(|name| fill_if_empty(&mut self.name, name))
                    || author.is_some_and(|author| fill_if_empty(&mut self.author, author))
                {
                    return Ok(());
                }
            }
            [_, b'r', value @ ..] if is_apart(value) || is_rule(value) => {
                self.small_r_rule = setting(value)
            }
            [_, b'R', value @ ..] if is_apart(value) || is_rule(value) => {
                self.capital_r_rule = setting(value)
            }
            [_, b'P', value @ ..] if is_apart(value) || is_numbers(value, 2) => {
                self.block_corner = setting(value)
            }
            [_, b'G', value @ ..] if is_apart(value) || is_numbers(value, 1) => {
                self.generation_setting = setting(value)
            }
            // A letter that only starts a word is no marker, so it stays in the note.
            [_, _, rest @ ..] if continues_word(rest) => {}
            [_, b'N' | b'n', name @ ..] if fill_if_empty(&mut self.name, name) => return Ok(()),
            [_, b'O' | b'o', author @ ..] if fill_if_empty(&mut self.author, author) => {
                return Ok(());
            }
            [_, marker, rest @ ..] if b"NOCDnocd".contains(marker) => note = rest,
            _ => {}
        }
        self.keep(note, number);
        Ok(())
    }

    /// Takes the position and the generation from the fields after `#CXRLE`, as in `Pos=-1,2
    /// Gen=9`.
    fn take_cxrle(&mut self, fields: &[u8], number: u64) -> Result<()> {
        let mut words = fields.split(|&byte| byte == b'=').flat_map(words);
        let mut position = None;
        let mut has_generation = false;
        // `line` is the number under which this line is later removed from the notes. It becomes
        // `None` if the line has any other word, since the line must then stay a note.
        let mut line = Some(number);
        while let Some(key) = words.next() {
            if key.eq_ignore_ascii_case(b"Pos") {
                position =
                    Some(point(words.next(), words.next()).map_err(|error| error.at("Pos"))?);
            } else if key.eq_ignore_ascii_case(b"Gen") {
                self.generation = generation(words.next().unwrap_or_default())?;
                has_generation = true;
            } else {
                line = None;
            }
        }
        if position.is_some() {
            self.position = position;
            self.position_line = line;
        }
        if has_generation {
            // The line in `generation_line` is always removed from the notes. A line that also has
            // a position is removed only if the format uses that, so it is not recorded here.
            self.generation_line = if position.is_none() { line } else { None };
        }
        Ok(())
    }

    /// Keeps a note, without its marker.
    fn keep(&mut self, note: &[u8], number: u64) {
        let text = printable(&encoding::to_string(note.strip_prefix(b" ").unwrap_or(note)));
        if self.bytes + weight(&text) > NOTES_LIMIT {
            self.shortened = true;
            return;
        }
        self.bytes += weight(&text);
        self.lines.insert(number, text);
    }

    /// Says that a line was a setting after all, and so is no note.
    pub fn used(&mut self, setting: &Setting) {
        self.forget(Some(setting.line));
    }

    pub fn use_position(&mut self) -> Option<Point> {
        self.forget(self.position_line);
        self.position
    }

    pub fn use_generation(&mut self, setting: Setting) -> Result<()> {
        self.generation = generation(&setting.text)?;
        self.generation_line = Some(setting.line);
        Ok(())
    }

    fn forget(&mut self, line: Option<u64>) {
        if let Some(text) = line.and_then(|line| self.lines.remove(&line)) {
            self.bytes -= weight(&text);
        }
    }

    /// The notes, and the number of each comment's line.
    pub fn into_notes(mut self) -> (Notes, Vec<u64>) {
        self.forget(self.generation_line);
        let mut lines = Vec::from_iter(self.lines.into_iter().skip_while(|line| line.1.is_empty()));
        while lines.pop_if(|line| line.1.is_empty()).is_some() {}
        let (numbers, comments): (_, Vec<String>) = lines.into_iter().unzip();
        (Notes { name: self.name, author: self.author, comments, frame: None }, numbers)
    }
}

/// The bytes that a note counts for. Its entry is included, so that empty notes are limited too.
fn weight(note: &str) -> usize {
    note.len() + size_of::<(u64, String)>()
}

/// Puts `value` in `field`, which is the name or the author, unless that is set already. Returns
/// false if the caller should keep the line as a note, which is when it gives a second name or
/// author. An empty value sets nothing and returns true, so that its line is dropped.
fn fill_if_empty(field: &mut Option<String>, value: &[u8]) -> bool {
    let value = printable(&encoding::to_string(value)).trim().to_owned();
    if value.is_empty() {
        return true;
    }
    let is_free = field.is_none();
    field.get_or_insert(value);
    is_free
}

/// Whether a marker stands alone. If not, as in `#P30 gun`, it marks a setting only before a
/// fitting value.
fn is_apart(value: &[u8]) -> bool {
    value.first().is_none_or(u8::is_ascii_whitespace)
}

fn is_numbers(value: &[u8], count: usize) -> bool {
    words(value).count() == count && words(value).all(|word| number::<i128>(word).is_some())
}

/// As in `#rb3/s23` and `#RLife`. A mistyped rule counts, so that it is refused and not passed
/// over.
fn is_rule(value: &[u8]) -> bool {
    let text = encoding::to_string(value);
    let word = text.split_whitespace().next().unwrap_or_default();
    let is_notation = word.contains('/') && word.contains(|c: char| c.is_ascii_digit());
    let is_name = text.parse::<RuleSpec>().is_ok();
    is_notation || is_name && !word.starts_with(char::is_lowercase)
}

/// Whether the letter before `rest` starts a word, as in `#Name`, `#NOTE` and `#C-heptomino`.
fn continues_word(rest: &[u8]) -> bool {
    matches!(rest, [b'a'..=b'z', ..] | [b'A'..=b'Z', b'A'..=b'Z', ..] | [b'-', b'a'..=b'z', ..])
}

/// One line with no control characters, which could end a comment early or drive a terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t', " ").trim_end().into()
}

/// The position that two words give, which must be within the coordinate limit.
pub fn point(x: Option<&[u8]>, y: Option<&[u8]>) -> Result<Point> {
    let coordinate = |word: Option<&[u8]>| {
        let word = word.ok_or_else(|| Error::invalid("a position needs two numbers, x and y"))?;
        // The digits are checked first, so that a number that then fails to parse is too large.
        let digits = word.strip_prefix(b"-").or(word.strip_prefix(b"+")).unwrap_or(word);
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            return Err(Error::invalid(format!("{} is not a whole number", quote(word))));
        }
        number(word).ok_or_else(beyond_limit)
    };
    let point = Point::new(coordinate(x)?, coordinate(y)?);
    if Rect::PLANE.contains(point) { Ok(point) } else { Err(beyond_limit()) }
}

pub fn beyond_limit() -> Error {
    Error::invalid("a position lies beyond the coordinate limit of ±2^60")
}

fn generation(word: &[u8]) -> Result<u64> {
    number(word).ok_or_else(|| {
        Error::invalid(format!(
            "generation {} is not a whole number from 0 to 2^64 - 1",
            quote(word)
        ))
    })
}

/// Writes the name, the author and the comments, each after its marker. The array holds those three
/// markers, as in `["#N", "#O", "#C"]`. A text that is too long for a line is broken, at a blank if
/// it has one, and goes on after the comment marker.
pub fn write(
    notes: &Notes,
    [name, author, comment]: [&str; 3],
    out: &mut impl Write,
) -> io::Result<()> {
    let heading = [(name, &notes.name), (author, &notes.author)];
    let heading = heading.into_iter().filter_map(|(marker, text)| Some((marker, text.as_ref()?)));
    for (mut marker, text) in heading.chain(notes.comments.iter().map(|text| (comment, text))) {
        let text = printable(text);
        let mut unwritten = text.as_str();
        let room_after = |marker: &str| LONGEST_LINE - marker.len() - " ".len();
        while unwritten.len() > room_after(marker) {
            let longest = unwritten.floor_char_boundary(room_after(marker));
            let line_len = unwritten[..longest].rfind(' ').map_or(longest, |blank| blank + 1);
            writeln!(out, "{marker} {}", unwritten[..line_len].trim_end())?;
            marker = comment;
            unwritten = &unwritten[line_len..];
        }
        writeln!(out, "{}", format!("{marker} {unwritten}").trim_end())?;
    }
    Ok(())
}
