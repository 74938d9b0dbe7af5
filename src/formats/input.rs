//! Reading: finds the format, hands over to its reader, and gathers the pattern and the warnings.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::apgcode::{is_code, read as read_apgcode};
use super::format::Format;
use super::reader::{ReadOptions, Reader};
use super::recognise::{Body, recognise};
use super::text::Text;
use super::wrappers::Wrappers;
use super::{encoding, grid, life105, macrocell, npy, plaintext, rle};
use crate::life::{Notes, Pattern, RuleSpec};
use crate::messages::error::{Error, Result};

/// A pattern, and what the user should hear about how it was read.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub pattern: Pattern,
    pub is_matrix: bool,
    /// The format that writes back all that the file says, if one does.
    pub kept_by: Option<Format>,
    pub warnings: Vec<String>,
}

/// Reads a pattern in any format. `name` stands for the input in errors and warnings.
pub fn read(mut input: impl Read, name: &str, options: &ReadOptions) -> Result<Loaded> {
    // Checked first, so that the file is not blamed for it.
    options.rule.map(RuleSpec::from_str).transpose()?;
    let mut start = Vec::new();
    let peeked = input.by_ref().take(npy::SIGNATURE.len() as u64).read_to_end(&mut start);
    peeked.map_err(|error| encoding::unreadable(error).at(name))?;
    let input = start.as_slice().chain(input);
    if start == npy::SIGNATURE {
        let rows = npy::as_text(input).map_err(|error| error.at(name))?;
        return load(Reader::new(Text::new(&rows[..])?, *options), name);
    }
    let text = Text::new(input).map_err(|error| error.at(name))?;
    load(Reader::new(text, *options), name)
}

pub fn read_file(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    let name = path.display().to_string();
    if path.is_dir() {
        return Err(Error::invalid("this is a folder, not a pattern file").at(name));
    }
    let file = File::open(path).map_err(|error| encoding::unreadable(error).at(&name))?;
    read(file, &name, options)
}

/// The pattern that an apgcode spells, or `None` if the text does not look like one.
pub fn apgcode(text: &str) -> Option<Result<Pattern>> {
    let code = text.trim();
    let decode = || Ok(read(code.as_bytes(), code, &ReadOptions::default())?.pattern);
    is_code(code.as_bytes()).then(decode)
}

fn load(mut reader: Reader, name: &str) -> Result<Loaded> {
    let (body, has_rest) = read_body(&mut reader)
        .map_err(|error| error.at(format_args!("{name}:{}", reader.text.number.max(1))))?;
    let (cells, dropped) = reader.canvas.finish();
    let mut warnings = reader.warnings;
    if dropped > 0 {
        let cells = if dropped == 1 { "1 cell".into() } else { format!("{dropped} cells") };
        warnings.push(format!("dropped {cells} outside the {}", reader.own_grid.describe()));
    }
    if reader.states.marks_dropped {
        warnings.push("loaded the live cells and dropped the History or Super marks".into());
    }
    if reader.comments.shortened {
        warnings.push("the comments are too long to keep in full".into());
    }
    let (generation, notes) = (reader.comments.generation, reader.comments.into_notes());
    let kept_by = match body {
        Body::Rle => Some(Format::Rle),
        Body::Macrocell => Some(Format::Macrocell),
        Body::Grid { .. } if reader.is_matrix => None,
        Body::Plaintext { .. } | Body::Grid { .. } => Some(Format::Cells),
        Body::Life105 => (notes == Notes::default()).then_some(Format::Life106),
        Body::Apgcode => None,
    };
    Ok(Loaded {
        pattern: Pattern { cells, spec: reader.spec, generation, notes },
        is_matrix: reader.is_matrix,
        kept_by: kept_by.filter(|_| !has_rest && warnings.is_empty()),
        warnings: warnings.iter().map(|warning| format!("{name}: {warning}")).collect(),
    })
}

fn read_body(reader: &mut Reader) -> Result<(Body, bool)> {
    let body = recognise(reader)?;
    match body {
        Body::Rle => rle::read(reader),
        Body::Plaintext { empty_rows } => plaintext::read(reader, empty_rows),
        Body::Grid { blank_rows } => grid::read(reader, blank_rows),
        Body::Life105 => life105::read(reader),
        Body::Macrocell => macrocell::read(reader),
        Body::Apgcode => read_apgcode(reader),
    }?;
    Ok((body, read_rest(reader, body)?))
}

/// Reads to the very end, where gzip keeps its checksum. Returns whether there was any text.
fn read_rest(reader: &mut Reader, body: Body) -> Result<bool> {
    let after_end = reader.text.piece().splitn(2, |&byte| byte == b'!').nth(1).unwrap_or_default();
    let (mut told, mut has_text) = (false, body == Body::Rle && !after_end.trim_ascii().is_empty());
    loop {
        reader.text.wrappers = Wrappers::Outside;
        if !reader.text.next_line()? && !reader.text.wrappers.closed() {
            return Ok(has_text);
        }
        let line = reader.text.piece().trim_ascii();
        has_text |= !line.is_empty();
        // Free text after an RLE's end is part of the format.
        let matters = if body == Body::Rle { rle::is_header(line) } else { !line.is_empty() };
        if matters && !std::mem::replace(&mut told, true) {
            reader
                .warnings
                .push(format!("ignored what follows the first pattern, from line {}", reader.text.number));
        }
    }
}
