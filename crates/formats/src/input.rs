//! Reading: finds the format, hands over to its reader, and gathers the pattern and the warnings.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use emberlife_base::error::{Error, Result};
use emberlife_life::Pattern;

use super::apgcode::is_code;
use super::reader::ReadOptions;
use super::rulebook::RuleText;
use super::single::{Loaded, peek, read_plain};
use super::text::TEXT_LIMIT;
use super::{archive, carried, encoding};

/// Reads a pattern in any format. `name` stands for the input in errors and warnings.
pub fn read(input: impl Read, name: &str, options: &ReadOptions) -> Result<Loaded> {
    let (start, input) = peek(input, name)?;
    if archive::is_zip(&start) {
        return archive::read(input, name, None, options);
    }
    read_plain(input, name, options)
}

/// The pattern in a text of any format.
pub fn parse(text: &str) -> Result<Pattern> {
    Ok(read(text.as_bytes(), "text", &ReadOptions::default())?.pattern)
}

/// The path may lead into a zip. Rule files are looked for beside the file first.
pub fn read_file(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    let (path, member) =
        archive::split(path).map_or((path, None), |(zip, member)| (zip, Some(member)));
    let name = path.display().to_string();
    if path.is_dir() {
        return Err(Error::invalid("this is a folder, not a pattern file").at(name));
    }
    let file = File::open(path).map_err(|error| encoding::unreadable(error).at(&name))?;
    let rules = options.rules_beside(path);
    let options = &ReadOptions { rules: Some(&rules), ..options.clone() };
    match member {
        Some(member) => archive::read(file, &name, Some(&member), options),
        None => read(file, &name, options),
    }
}

/// The rule files that come with the pattern in a file, which may be in a zip.
pub fn rules_in(path: &Path) -> Result<Vec<RuleText>> {
    let path = archive::split(path).map_or(path, |(zip, _)| zip);
    let name = path.display().to_string();
    let file = File::open(path).map_err(|error| encoding::unreadable(error).at(&name))?;
    let (start, input) = peek(file, &name)?;
    match archive::is_zip(&start) {
        true => archive::Archive::open(input, &name, TEXT_LIMIT)?.rules(),
        false => carried::all(input, &name),
    }
}

/// The pattern that an apgcode or one of Catagolue's addresses spells, or `None` if the text looks
/// like neither.
pub fn apgcode(text: &str) -> Option<Result<Pattern>> {
    let code = text.trim();
    let decode = || Ok(read(code.as_bytes(), code, &ReadOptions::default())?.pattern);
    (is_code(code.as_bytes()) || super::is_address(code)).then(decode)
}
