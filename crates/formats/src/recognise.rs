//! Reads up to the first line of a pattern's body, and tells from it which format follows.
//!
//! A format is *announced* by a line that names it, such as an RLE's header, and is otherwise
//! guessed from the cells. *Prose* is any line before the pattern that is neither cells nor a
//! comment. A *piece* of the text is a line, or a part of a very long one.

use std::collections::BTreeSet;

use emberlife_base::error::{Error, Result};

use super::comments::Setting;
use super::reader::{ListRule, Reader};
use super::text::Text;
use super::words::{after, is_comment, is_mcell_cells, quote};
use super::wrappers::Wrappers;
use super::{apgcode, carried, grid, rle};

/// How far into a message its pattern may start. Longer prose is refused without being read.
const PROSE_LINES: u64 = 200;

/// The lines that are looked at to tell whether a refused text is a grid of two unknown symbols.
const SAMPLED_ROWS: usize = 8;

/// More lines than this above a grid are prose, not its title.
const TITLE_LINES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    Rle,
    /// Rows after `!` comments. The empty lines already passed are rows too.
    Plaintext {
        empty_rows: i64,
    },
    /// Rows with nothing to announce them. Lines of delimiters already passed may be a
    /// spreadsheet's rows.
    Grid {
        blank_rows: usize,
    },
    /// Life 1.05 or 1.06.
    Life105,
    Macrocell,
    MCell,
    /// A rule file, which an RLE may follow.
    Rule,
    Apgcode,
}

/// The lines before a pattern that are neither cells nor comments, such as the words of a post.
struct Prose {
    first_line: u64,
    /// What is wrong with the first line. This stands unless a pattern follows.
    refusal: Error,
    /// Each line with its number, tidied and as it was written.
    tidy: Vec<(u64, String)>,
    written: Vec<(u64, Vec<u8>)>,
}

impl Prose {
    fn starting_at(text: &Text) -> Self {
        let refusal = not_a_pattern(text);
        Self { first_line: text.number, refusal, tidy: Vec::new(), written: Vec::new() }
    }

    fn add_line(&mut self, text: &Text) {
        self.tidy.push((text.number, text.line()));
        self.written.push((text.number, text.piece_as_written().to_vec()));
    }

    fn keep_as_comments(&self, reader: &mut Reader) {
        let first = self.first_line;
        let notice = format!("took the text before the pattern, from line {first}, for comments");
        reader.warnings.push(notice);
        for (number, line) in &self.written {
            reader.comments.take_prose(line, *number);
        }
    }
}

/// Finds the format, and leaves the reader on the line that gave it away. The comments and the
/// prose on the way become the pattern's notes.
///
/// Blank lines and comments are passed over. Any other line either gives a `body`, which ends the
/// search, or gives `None` and is added to the prose.
pub fn recognise(reader: &mut Reader) -> Result<Body> {
    // This is `Some` from the first `!` comment on, after which empty lines are plaintext rows.
    let mut plaintext_rows = None;
    // These are lines of delimiters alone, which may be a spreadsheet's rows of dead cells.
    let mut blank_rows = 0;
    let mut has_comments = false;
    let mut prose: Option<Prose> = None;
    loop {
        // A long line may be blank for a whole piece and still hold cells.
        let was_blank = reader.text.piece().trim_ascii().is_empty();
        let has_more = if was_blank { reader.text.advance()? } else { reader.text.next_line()? };
        if !has_more {
            break;
        }
        let text = &reader.text;
        let line = reader.text.piece().trim_ascii();
        if prose.as_ref().is_some_and(|prose| text.number > prose.first_line + PROSE_LINES) {
            break;
        }
        refuse_foreign(line)?;
        let is_blank_row =
            plaintext_rows.is_none() && line.iter().all(|byte| b",; \t".contains(byte));
        let body = if line.is_empty() || is_blank_row {
            let has_delimiters = !line.is_empty() || text.piece().contains(&b'\t');
            blank_rows += usize::from(has_delimiters);
            plaintext_rows = plaintext_rows.map(|rows| rows + i64::from(text.ends_line()));
            continue;
        } else if let Some(rule) = rule_above_matrix(text) {
            reader.list_rule = Some(rule);
            reader.text.next_line()?;
            Some(Body::Grid { blank_rows: 0 })
        } else if let Some(body) = announced(line) {
            Some(body)
        } else if is_comment(line) && !grid::is_hash_row(text) {
            if line[0] == b'!' {
                plaintext_rows.get_or_insert(0);
            }
            has_comments = true;
            reader.comments.take(&mut reader.text)?;
            continue;
        } else if let Some(prose) = &prose
            && text.wrappers == Wrappers::Outside
        {
            // After prose, only a code block or a short title lets a body start with no header.
            if prose.tidy.len() <= TITLE_LINES && is_titled_grid(text) {
                keep_titles(reader, &prose.tidy)?;
                return Ok(Body::Grid { blank_rows });
            }
            None
        } else if let Some(empty_rows) = plaintext_rows {
            Some(Body::Plaintext { empty_rows })
        } else {
            guessed(text, reader.comments.block_corner.as_ref(), blank_rows)
        };
        if let Some(body) = body {
            if let Some(prose) = prose {
                prose.keep_as_comments(reader);
            }
            return Ok(body);
        }
        prose.get_or_insert_with(|| Prose::starting_at(&reader.text)).add_line(&reader.text);
        blank_rows = 0;
    }
    Err(match prose {
        Some(Prose { first_line, refusal, .. }) => {
            // The error is blamed on the first line of the prose, which is the one that it quotes.
            reader.text.number = first_line;
            refusal
        }
        None if has_comments => Error::invalid("there are comments but no pattern"),
        None => Error::invalid("the input is empty"),
    })
}

/// The format that a line names outright.
pub fn announced(line: &[u8]) -> Option<Body> {
    let version = after(line, "#Life").map(<[u8]>::trim_ascii);
    if version.is_some_and(|version| version.is_empty() || version.starts_with(b"1.0")) {
        Some(Body::Life105)
    } else if after(line, "[M2]").is_some() {
        Some(Body::Macrocell)
    } else if after(line, "#MCell").is_some() {
        Some(Body::MCell)
    } else if carried::starts_rule(line) {
        Some(Body::Rule)
    } else if rle::is_header(line) {
        Some(Body::Rle)
    } else {
        None
    }
}

/// Whether the current line, which follows some of a pattern's cells, starts another pattern or a
/// rule file. It does if it names a format, as `x = 3, y = 3` and `[M2]` do, or is a `!Name:` line.
/// A `#` comment does too, if only such comments lie between it and an RLE's header.
pub fn starts_another(text: &Text) -> bool {
    let line = text.piece().trim_ascii_start();
    if announced(line).is_some() || after(line, "!Name:").is_some() {
        return true;
    }
    let may_head_rle =
        |line: &[u8]| line.starts_with(b"#") && !is_mcell_cells(line) && announced(line).is_none();
    if !may_head_rle(line) {
        return false;
    }
    let mut below = text.lines_ahead().take(PROSE_LINES as usize).map(|(line, _)| line);
    below.find(|line| !may_head_rle(line)).is_some_and(|line| rle::is_header(&line))
}

/// The rule in a line such as `Rule = B36/S23`, if the next row is a matrix's, such as `0110` or
/// `0,1,1,0`. Logic Life Search prints its results so. Returns `None` if the next row is anything
/// else, since the line may then be an RLE's header.
fn rule_above_matrix(text: &Text) -> Option<ListRule> {
    // A spreadsheet puts the line in quotes, or pads it with delimiters.
    let rule = rle::lone_rule(text.line().trim_matches(grid::is_separator).as_bytes())?;
    let row = text.lines().skip(1).find(|line| !line.trim().is_empty() && !grid::is_note(line))?;
    let has_only_bits = grid::values(&row).flat_map(str::chars).all(|c| c == '0' || c == '1');
    let has_delimiters = row.trim().contains([',', ';', '\t']) && !row.contains(['$', '!', '=']);
    let is_matrix = has_only_bits || has_delimiters;
    if !is_matrix {
        return None;
    }
    Some(ListRule { text: rule, line: text.number, is_printed: true })
}

/// The format that a body with no header seems to be in, if the current line can start one. A
/// picture below a `#P` line, which gives `block_corner`, is Life 1.05.
fn guessed(text: &Text, block_corner: Option<&Setting>, blank_rows: usize) -> Option<Body> {
    let line = text.piece().trim_ascii();
    if line.iter().all(|byte| b".Oo* \t".contains(byte)) {
        Some(if block_corner.is_some() { Body::Life105 } else { Body::Grid { blank_rows } })
    } else if apgcode::starts_with_code(line) {
        Some(Body::Apgcode)
    } else if rle::is_body(line, text.ahead()) {
        Some(Body::Rle)
    } else {
        // A line such as `-----` looks like a row. If a header or a code block follows, it only
        // decorates a message. A line that starts with a digit, such as `0110`, is always a row.
        let is_grid =
            starts_grid(&text.line()) && (line[0].is_ascii_digit() || !is_announced_below(text));
        if is_grid { Some(Body::Grid { blank_rows }) } else { None }
    }
}

fn starts_grid(line: &str) -> bool {
    grid::is_row(line) || grid::is_note(line)
}

/// Whether a grid starts on the current line, so that the prose above it is its title. It needs an
/// opening bracket or a second row. One row alone, such as `* * *` or a rule of dashes, is common
/// in prose.
fn is_titled_grid(text: &Text) -> bool {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let Some(first) = lines.next().filter(|line| starts_grid(line)) else { return false };
    (first.contains(['[', '{']) || lines.next().is_some_and(|line| starts_grid(&line)))
        && !is_announced_below(text)
}

/// Whether a header or a code block follows, which makes the current line part of a message.
pub fn is_announced_below(text: &Text) -> bool {
    text.lines_ahead().take(PROSE_LINES as usize).any(|(line, wrappers)| {
        let is_fenced = text.wrappers == Wrappers::Outside && wrappers != Wrappers::Outside;
        announced(line.trim_ascii()).is_some() || is_fenced && !line.trim_ascii().is_empty()
    })
}

/// Keeps the lines above a grid as its notes. A line of three or more fields is column headings.
/// The first title is the name. Column headings are a note.
fn keep_titles(reader: &mut Reader, titles: &[(u64, String)]) -> Result<()> {
    for (number, title) in titles {
        let title = title.trim_matches([' ', '\t', ',', ';', '"', '=', ':']);
        let marker = if title.split([',', ';', '\t']).count() > 2 { 'C' } else { 'N' };
        reader.comments.take_line(format!("#{marker} {title}").as_bytes(), *number)?;
    }
    Ok(())
}

/// Refuses a line that shows the input to be some other kind of file, and says which kind.
fn refuse_foreign(line: &[u8]) -> Result<()> {
    const FOREIGN: [(&[&str], &str); 4] = [
        (&["3D version"], "this is a 3D pattern, and only two dimensions are supported"),
        (
            &["n_states:", "num_states="],
            "this is a rule's table or tree, not a pattern; give its path as the rule",
        ),
        (
            &["<!doctype", "<html", "<head", "<body", "<?xml"],
            "this is a web page, not a pattern; download the raw file",
        ),
        (&["[M1]"], "only version 2 of Macrocell is supported"),
    ];
    let found =
        FOREIGN.iter().find(|(starts, _)| starts.iter().any(|start| after(line, start).is_some()));
    match found {
        Some((_, cause)) => Err(Error::invalid(cause)),
        None if line.contains(&0) => Err(Error::invalid("this is binary data, not a pattern")),
        None => Ok(()),
    }
}

/// The most helpful refusal for the current line, which starts no pattern.
fn not_a_pattern(text: &Text) -> Error {
    let line = text.piece().trim_ascii();
    if line.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        return Error::invalid("this is binary data, not a pattern");
    }
    // Several rows of just two symbols are a grid, though not in symbols that are known.
    let rows: Vec<String> =
        text.lines().take(SAMPLED_ROWS).map(|row| grid::values(&row).collect()).collect();
    let symbols: BTreeSet<char> = rows.concat().chars().collect();
    if let [a, b] = Vec::from_iter(symbols)[..]
        && rows.len() > 1
    {
        return Error::invalid(format!(
            "it is unclear which of {a:?} and {b:?} is live; use 0 and 1"
        ));
    }
    Error::invalid(format!(
        "{} is not the start of a pattern (RLE, plaintext, Life 1.05 or 1.06, Macrocell, MCell, \
         apgcode or 0/1 matrix)",
        quote(line)
    ))
}
