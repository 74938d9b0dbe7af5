//! The files that a command has read, which its outputs must not destroy.

use std::path::{Path, PathBuf};

use emberlife_base::error::{Error, Result};
use emberlife_formats::{Contents, Format};

use super::file_identity::FileIdentity;
use super::world::WorldArgs;

/// What an output would put in a file.
#[derive(Clone, Copy)]
pub enum Replacement {
    Pattern(Format),
    Save,
    /// A picture, statistics or a numbered frame.
    Other,
}

pub struct Inputs<'a> {
    /// The file that the world came from, or `-`.
    world: Option<PathBuf>,
    /// What that file held, unless it is a save.
    contents: Option<&'a Contents>,
    /// The other files, each with the word for it.
    others: Vec<(&'static str, PathBuf)>,
}

impl<'a> Inputs<'a> {
    /// The files that `args` made the command read. `contents` describes what the pattern file
    /// held, and is `None` for a save. Call this once the world has been read, when its rule files
    /// are known.
    pub fn of(args: &WorldArgs, contents: Option<&'a Contents>) -> Self {
        let palette = args.palette_file().map(|path| ("palette", path.to_owned()));
        let rules = args.rule_files.paths().into_iter().map(|path| ("rule file", path));
        Self {
            world: args.pattern_file(),
            contents,
            others: palette.into_iter().chain(rules).collect(),
        }
    }

    /// Refuses an `output` that is one of the inputs. The one exception is the file that the world
    /// came from, which a later state of that world may replace if nothing in it is lost.
    ///
    /// `replacement` is the kind of file that would be written. For example, `run a.rle -o a.rle`
    /// is allowed, but a pattern may not replace the save that it came from, whose history would
    /// go.
    pub fn check(&self, output: &Path, replacement: Replacement) -> Result<()> {
        if !output.is_file() {
            return Ok(());
        }
        let identity = FileIdentity::of(output);
        let refuse = |cause: String| Err(Error::invalid(cause).at(output.display()));
        if let Some((what, path)) =
            self.others.iter().find(|(_, path)| FileIdentity::of(path).is_same(&identity))
        {
            return refuse(format!("writing this would replace the {what} {}", path.display()));
        }
        let Some(input) = &self.world else { return Ok(()) };
        let is_stdin = input.as_os_str() == "-";
        let input_identity = if is_stdin { FileIdentity::stdin() } else { FileIdentity::of(input) };
        if !input_identity.is_same(&identity) {
            return Ok(());
        }
        let replacing = format!("writing this would replace the input {}", input.display());
        // The input has `contents` if it is a pattern file, and none if it is a save.
        let lost = match (replacement, self.contents) {
            (Replacement::Other, _) | (Replacement::Save, Some(_)) => return refuse(replacing),
            (Replacement::Pattern(format), Some(contents)) => contents.lost_as(format),
            (Replacement::Pattern(_), None) => Some("its history"),
            (Replacement::Save, None) => None,
        };
        match lost {
            Some(lost) => refuse(format!("{replacing} and lose {lost}; write to another file")),
            None => Ok(()),
        }
    }
}
