//! Reads one input that is not a zip, by handing it to the reader of its format.
//!
//! *Marks* are the states beyond dead and live that a History or Super rule adds. A *carried* rule
//! is a rule file that came with the pattern.

use std::io::{Cursor, Read};

use emberlife_base::error::{Error, Result};
use emberlife_life::{Notes, Pattern, Rect, Rule, RuleSpec};

use super::apgcode::read as read_apgcode;
use super::catagolue;
use super::comments::Setting;
use super::contents::Contents;
use super::reader::{ListRule, ReadOptions, Reader};
use super::recognise::{Body, is_announced_below, recognise};
use super::rulebook::RuleText;
use super::text::Text;
use super::wrappers::Wrappers;
use super::{
    carried, encoding, grid, life105, macrocell, mcell, npy, picture, plaintext, rle, trailer,
};

pub(super) const UNUSED_RULE: &str = "ignored the rule";

/// A pattern, and what the user should hear about how it was read.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub pattern: Pattern,
    pub is_matrix: bool,
    pub contents: Contents,
    pub warnings: Vec<String>,
    /// The box that an RLE gives its cells, from which its script counts.
    pub header: Option<Rect>,
    /// The line of the input that each comment is from.
    pub comment_lines: Vec<u64>,
    /// The lines on which further patterns start.
    pub(super) later_patterns: Vec<u64>,
    pub(super) list_rule: Option<ListRule>,
}

impl From<Pattern> for Loaded {
    fn from(pattern: Pattern) -> Self {
        Self { pattern, ..Self::default() }
    }
}

/// The first bytes of an input, and the whole of it.
pub(super) fn peek(mut input: impl Read, name: &str) -> Result<(Vec<u8>, impl Read)> {
    let mut start = Vec::new();
    let peeked = input.by_ref().take(npy::SIGNATURE.len() as u64).read_to_end(&mut start);
    peeked.map_err(|error| encoding::unreadable(error).at(name))?;
    Ok((start.clone(), Cursor::new(start).chain(input)))
}

/// Reads a NumPy array, a picture, one of Catagolue's addresses or text, as the first bytes show.
/// `name` stands for the input in errors and warnings.
pub(super) fn read_plain(input: impl Read, name: &str, options: &ReadOptions) -> Result<Loaded> {
    // An array and a picture are read from `input` itself, so their readers get an empty text.
    let (start, input) = peek(input, name)?;
    if start == npy::SIGNATURE {
        let mut reader = Reader::new(Text::new(std::io::empty())?, name, options.clone());
        let frames = npy::read(input, &mut reader).map_err(|error| error.at(name))?;
        let left_out = if frames > 1 { Some("its other frames") } else { None };
        return Ok(gather(reader, left_out));
    }
    if start.starts_with(picture::SIGNATURE) {
        let mut reader = Reader::new(Text::new(std::io::empty())?, name, options.clone());
        picture::read(input, &mut reader).map_err(|error| error.at(name))?;
        return Ok(gather(reader, Some("its picture")));
    }
    if catagolue::ADDRESS_STARTS.iter().any(|word| start.starts_with(word)) {
        return read_address(input, name, options);
    }
    read_text(input, name, options).or_else(|error| {
        // If the file is named as a script, that is a better reason than its first bad line.
        refuse_foreign_script(name)?;
        Err(error)
    })
}

/// Refuses the name of a script in one of Golly's other languages.
pub fn refuse_foreign_script(name: &str) -> Result<()> {
    let language = match name.rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).as_deref() {
        Some("lua") => "Lua",
        Some("pl") => "Perl",
        _ => return Ok(()),
    };
    let cause = format!("{language} scripts are not supported, only Golly's Python scripts");
    Err(Error::invalid(cause).at(name))
}

/// Reads text that may be nothing but one of Catagolue's addresses.
fn read_address(mut input: impl Read, name: &str, options: &ReadOptions) -> Result<Loaded> {
    let mut start = Vec::new();
    let read = input.by_ref().take(catagolue::LONGEST_ADDRESS).read_to_end(&mut start);
    read.map_err(|error| encoding::unreadable(error).at(name))?;
    match catagolue::pattern_text(&String::from_utf8_lossy(&start)) {
        Some(text) => read_text(text.map_err(|error| error.at(name))?.as_bytes(), name, options),
        None => read_text(Cursor::new(start).chain(input), name, options),
    }
}

fn read_text(input: impl Read, name: &str, options: &ReadOptions) -> Result<Loaded> {
    read_part(input, 1, None, name, options)
}

/// Reads text that starts on the line `first_line` of its input.
pub(super) fn read_part(
    input: impl Read,
    first_line: u64,
    list_rule: Option<ListRule>,
    name: &str,
    options: &ReadOptions,
) -> Result<Loaded> {
    let mut text = Text::new(input).map_err(|error| error.at(name))?;
    // The number goes up by one as each line is reached.
    text.number = first_line - 1;
    let mut reader = Reader::new(text, name, options.clone());
    reader.list_rule = list_rule;
    load(reader)
}

/// Reads a pattern, and puts the input's name and the current line before any error.
fn load(mut reader: Reader) -> Result<Loaded> {
    let name = reader.name;
    let left_out = read_body(&mut reader).map_err(|error| {
        // An error in a rule file in the same text has named its own line.
        let has_place = error.to_string().starts_with(&format!("{name}:"));
        let line = reader.text.number.max(1);
        if has_place { error } else { error.at(format_args!("{name}:{line}")) }
    })?;
    Ok(gather(reader, left_out))
}

/// Turns a reader that has finished into the pattern, its warnings and a record of what the file
/// held. `left_out` names something in the file that the pattern lacks, such as "its other frames".
/// If it is `None`, the first loss that is found here takes its place.
fn gather(reader: Reader, mut left_out: Option<&'static str>) -> Loaded {
    let (mut cells, dropped) = reader.canvas.finish();
    // `at_the_end` gives a new state for each old one, if the rule was replaced after reading.
    if let Some(states) = &reader.states.at_the_end {
        cells = cells.restated(states);
        left_out.get_or_insert("its marks");
    }
    let mut warnings = reader.warnings;
    if dropped > 0 {
        let cells = if dropped == 1 { "1 cell".into() } else { format!("{dropped} cells") };
        warnings.push(format!("dropped {cells} outside the {}", reader.own.grid.describe()));
        left_out.get_or_insert("the cells outside its grid");
    }
    if reader.states.marks_dropped {
        warnings.push("loaded the live cells and dropped the History or Super marks".into());
        left_out.get_or_insert("its marks");
    }
    if reader.comments.shortened {
        warnings.push("the comments are too long to keep in full".into());
        left_out.get_or_insert("some of its comments");
    }
    let generation = reader.comments.generation;
    let header = reader.comments.frame;
    let (notes, comment_lines) = reader.comments.into_notes();
    let contents = Contents {
        left_out,
        rule: reader.own.rule,
        grid: reader.own.grid,
        is_matrix: reader.is_matrix,
        has_notes: notes != Notes::default(),
        has_generation: generation > 0,
        carries_rule: reader.rules.carried.iter().any(|rule| rule.source == reader.name),
    };
    let pattern = Pattern { cells, spec: reader.spec, generation, notes };
    Loaded {
        pattern,
        is_matrix: reader.is_matrix,
        contents,
        warnings: warnings.iter().map(|warning| format!("{}: {warning}", reader.name)).collect(),
        header,
        comment_lines,
        later_patterns: reader.later_patterns,
        list_rule: reader.list_rule,
    }
}

/// Finds the format of the pattern, and takes in any rule files that come before it. The answer is
/// `Body::Rule` only if no pattern follows them.
fn recognise_after_rules(reader: &mut Reader) -> Result<Body> {
    let mut body = recognise(reader)?;
    while body == Body::Rule {
        if let Some(rle_heading) = carried::read(reader)? {
            for (number, comment) in rle_heading {
                reader.comments.take_line(comment.as_bytes(), number)?;
            }
            return Ok(Body::Rle);
        }
        // A forum post has the rule in one code block and the pattern in the next.
        reader.text.wrappers = Wrappers::Outside;
        if !is_announced_below(&reader.text) {
            break;
        }
        body = recognise(reader)?;
    }
    Ok(body)
}

/// Reads the text to its end. Returns words for what it holds besides the pattern, if anything.
fn read_body(reader: &mut Reader) -> Result<Option<&'static str>> {
    let body = recognise_after_rules(reader)?;
    share_list_rule(reader, body);
    match body {
        Body::Rle => rle::read(reader),
        Body::Plaintext { empty_rows } => plaintext::read(reader, empty_rows),
        Body::Grid { blank_rows } => grid::read(reader, blank_rows),
        Body::Life105 => life105::read(reader),
        Body::Macrocell => macrocell::read(reader),
        Body::MCell => mcell::read(reader),
        Body::Rule => read_lone_rule(reader),
        Body::Apgcode => read_apgcode(reader),
    }?;
    let ignored_trailer = trailer::read(reader, body)?;
    reader.resolve_deferred_rule()?;
    if reader.options.cell_size.is_some() {
        reader.warnings.push("--cell-size has no effect, since this is no picture".into());
    }
    let unused = unused_rule(reader);
    // One thing that is left out is enough to keep the file from being written over.
    let left_out = match body {
        _ if ignored_trailer => Some("what follows its first pattern"),
        _ if unused.is_some() => Some("its rule file"),
        Body::Rule => Some("the rule file"),
        Body::MCell => Some("its MCell settings"),
        _ => None,
    };
    if let Some(rule) = unused
        && reader.options.rule.is_none()
    {
        let cause = match rule.only_styles_built_in() {
            true => "it has no @TABLE or @TREE".into(),
            false => format!("the pattern's rule is {}", reader.spec.rule),
        };
        reader.warnings.push(format!(
            "{UNUSED_RULE} {} on line {}, since {cause}",
            rule.name, rule.first_line
        ));
    }
    Ok(left_out)
}

/// The first rule file in the pattern's own text that the pattern does not run under.
fn unused_rule<'a>(reader: &'a Reader) -> Option<&'a RuleText> {
    // Two rule files in one text may share a name, so they are told apart by their first lines.
    let in_use = match reader.spec.rule.file() {
        Some(_) => reader.rules.carried(&reader.spec.rule.to_string()),
        None => None,
    };
    let is_unused = |rule: &RuleText| in_use.is_none_or(|used| used.first_line != rule.first_line);
    reader.rules.carried.iter().find(|rule| rule.source == reader.name && is_unused(rule))
}

/// Lets one rule serve a whole list of *bare* patterns, which are those with no header. A bare
/// pattern with a `#r` line makes that the `list_rule`, and one without inherits the `list_rule`. A
/// pattern that is not bare ends the list.
///
/// ```text
/// #r B36/S23
/// bo$2bo$3o!    names the rule
/// 3o!           inherits it
/// ```
fn share_list_rule(reader: &mut Reader, body: Body) {
    let is_bare = match body {
        Body::Rle => !rle::is_header(reader.text.piece()),
        Body::Apgcode | Body::Grid { .. } => true,
        _ => false,
    };
    if !is_bare {
        reader.list_rule = None;
    } else if let Some(Setting { text, line }) = reader.comments.small_r_rule.clone() {
        reader.list_rule = Some(ListRule { text, line, is_printed: false });
    } else if let Some(ListRule { text, line, .. }) = reader.list_rule.clone() {
        reader.comments.small_r_rule = Some(Setting { text, line });
    }
}

/// A rule file with no pattern opens as an empty world under that rule.
fn read_lone_rule(reader: &mut Reader) -> Result<()> {
    let own = reader.rules.carried.iter().find(|rule| rule.source == reader.name);
    let rule = own.map_or(Ok(Rule::default()), RuleText::compile)?;
    reader.adopt(&RuleSpec { rule, ..RuleSpec::default() });
    Ok(())
}
