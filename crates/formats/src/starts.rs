//! Finds where each pattern starts in a text that holds several, without reading their cells.
//!
//! Most patterns start with a line that names their format, below any comments. Lists and the logs
//! of search programs also have bare ones: an RLE with no header, an apgcode, or rows of cells.
//!
//! A pattern's *heading* is the comments above it, and its *body* is the rest. A *remark* is a line
//! of a program's own words, such as `Completed:`. A *piece* of the text is a line, or a part of a
//! very long one.
//!
//! The *section* is the kind of text that the scan is in, such as an RLE, rows, or the gap between
//! patterns. A *wrapper* is a forum's tag or a Markdown fence.

use std::io::Read;

use emberlife_base::error::Result;

use super::reader::{ReadOptions, Reader};
use super::recognise::{Body, announced};
use super::text::Text;
use super::words::{after, is_comment, is_mcell_cells, is_remark};
use super::wrappers::Wrappers;
use super::{apgcode, carried, grid, rle};

/// Logic Life Search prints this below a pattern, and then its later generations in RLE's letters.
const OTHER_GENERATIONS: &[u8] = b"Other generations:";

/// What the last line was part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    BetweenPatterns,
    /// The comments that head a plaintext pattern.
    PlaintextHeading,
    Rle,
    Rows,
    /// Something in which no bare pattern can start, such as a Macrocell file.
    Enclosed,
    /// A `[[ ]]` script, which may hold RLE of its own.
    Script,
}

/// The lines of a pattern's first comment and of its first other line.
pub struct Start {
    pub heading: u64,
    pub body: u64,
}

/// Takes the lines of a text one by one.
pub struct Starts {
    section: Section,
    /// The format of the latest pattern. Bare rows and apgcodes count only after their like.
    latest: Option<Body>,
    /// The first of the comment lines that have come in a row.
    heading: Option<u64>,
}

impl Starts {
    /// `latest` is the format of the pattern that has just ended, if one has.
    pub fn after(latest: Option<Body>) -> Self {
        Self { section: Section::BetweenPatterns, latest, heading: None }
    }

    /// Takes the current line. If it is the first of a pattern's body, returns where that pattern
    /// starts, which may be at the comments above it.
    ///
    /// The line is one of three kinds. A comment starts or continues the heading. A line that
    /// starts no body may only change the section. The first line of a body sets the section by its
    /// format.
    pub fn take(&mut self, text: &Text) -> Option<Start> {
        let line = text.piece().trim_ascii();
        let start = Start { heading: self.heading.unwrap_or(text.number), body: text.number };
        // An RLE's closing mark may stand alone on a line, where it looks like a comment.
        let closes_rle = self.section == Section::Rle && line.starts_with(b"!");
        let body = self.body_started_by(text);
        if body.is_none() && is_comment(line) && !closes_rle && !is_mcell_cells(line) {
            self.heading = Some(start.heading);
            return None;
        }
        self.heading = None;
        let Some(body) = body else {
            self.section = self.section_after(text);
            self.follow_scripts(line);
            // A fence or a tag above rows counts as their heading. Their reader must see the code
            // block open, or it could not tell where they end.
            if is_wrapper(text) && self.follows_rows() {
                self.heading = Some(text.number);
            }
            return None;
        };
        self.latest = Some(body);
        self.section = match body {
            Body::Rle if line.contains(&b'!') => Section::BetweenPatterns,
            Body::Rle => Section::Rle,
            Body::Apgcode => Section::BetweenPatterns,
            Body::Plaintext { .. } => Section::PlaintextHeading,
            Body::Grid { .. } => Section::Rows,
            Body::Life105 | Body::Macrocell | Body::MCell | Body::Rule => Section::Enclosed,
        };
        if body == Body::Rle {
            self.follow_scripts(line);
        }
        Some(start)
    }

    /// Enters the `Script` section if `words`, which follow a pattern, leave a `[[` open, and
    /// leaves it if they close one with `]]`. RLE inside a script is then not taken for a new
    /// pattern.
    pub fn follow_scripts(&mut self, words: &[u8]) {
        // Whichever of `[[` and `]]` comes last decides. `last` gives its position, or `None` if it
        // is absent, and `None` compares as less than any position.
        let last = |mark: &[u8]| words.windows(mark.len()).rposition(|part| part == mark);
        match self.section {
            Section::BetweenPatterns if last(b"[[") > last(b"]]") => self.section = Section::Script,
            Section::Script if last(b"]]") > last(b"[[") => self.section = Section::BetweenPatterns,
            _ => {}
        }
    }

    fn follows_rows(&self) -> bool {
        matches!(self.latest, Some(Body::Grid { .. } | Body::Plaintext { .. }))
    }

    /// The format of the pattern whose body starts on the current line, if one does.
    fn body_started_by(&self, text: &Text) -> Option<Body> {
        let line = text.piece().trim_ascii();
        if let Some(body) = announced(line) {
            return Some(body);
        }
        // A second name within one heading starts no new pattern.
        if after(line, "!Name:").is_some() && self.section != Section::PlaintextHeading {
            return Some(Body::Plaintext { empty_rows: 0 });
        }
        if self.section != Section::BetweenPatterns || line.is_empty() || is_comment(line) {
            return None;
        }
        match self.latest {
            None | Some(Body::Apgcode) if apgcode::starts_with_code(line) => Some(Body::Apgcode),
            _ if rle::starts_bare_body(line) => Some(Body::Rle),
            _ if self.follows_rows() && grid::is_row(&text.line()) => {
                Some(Body::Grid { blank_rows: 0 })
            }
            _ => None,
        }
    }

    /// The section that the text is in after the current line, which starts no pattern. An RLE ends
    /// at its `!`. An RLE or rows also end at a fence, a tag or a remark.
    fn section_after(&self, text: &Text) -> Section {
        let line = text.piece().trim_ascii();
        match self.section {
            Section::BetweenPatterns if line == OTHER_GENERATIONS => Section::Enclosed,
            Section::PlaintextHeading if !line.is_empty() => Section::Rows,
            Section::Rle if line.contains(&b'!') => Section::BetweenPatterns,
            Section::Rle | Section::Rows if is_wrapper(text) || is_remark(line) => {
                Section::BetweenPatterns
            }
            section => section,
        }
    }
}

/// Whether the current line holds nothing but a fence or a tag.
fn is_wrapper(text: &Text) -> bool {
    text.piece().trim_ascii().is_empty() && !text.piece_as_written().trim_ascii().is_empty()
}

/// Moves to the next line that is no part of a rule file, even past the end of a code block. The
/// rule files on the way are taken in. Returns false at the end of the input.
pub fn next_line(reader: &mut Reader) -> Result<bool> {
    reader.text.wrappers = Wrappers::Outside;
    while reader.text.next_line_as_written()? {
        let is_rule = carried::starts_rule(reader.text.piece());
        // Reading a rule file stops on an RLE's header, if one follows, or else on its own last
        // line.
        let is_still_in_rule = is_rule && carried::read(reader)?.is_none();
        reader.text.wrappers = Wrappers::Outside;
        if !is_still_in_rule {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The lines on which the patterns after the first start, for a text whose first cannot be read.
pub fn after_first(input: impl Read, name: &str) -> Result<Vec<u64>> {
    let mut reader = Reader::new(Text::new(input)?, name, ReadOptions::default());
    let mut starts = Starts::after(None);
    let mut lines = Vec::new();
    while next_line(&mut reader)? {
        lines.extend(starts.take(&reader.text).map(|start| start.heading));
    }
    // The first start is that of the pattern which could not be read.
    Ok(lines.into_iter().skip(1).collect())
}
