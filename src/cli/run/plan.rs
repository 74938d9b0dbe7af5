//! What the options of `run` ask to have written, checked before anything is read or replaced.

use std::path::{Path, PathBuf};

use super::args::Args;
use super::identity::Identity;
use crate::cli::console;
use crate::cli::world::Drawing;
use crate::formats::{Format, Packing};
use crate::messages::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Pattern {
        format: Format,
        packing: Packing,
    },
    Save,
    Picture,
    Film,
    /// A picture for each frame, numbered from 0.
    Frames,
    Stats,
}

pub struct Plan {
    pub files: Vec<(PathBuf, Kind)>,
    /// Whether the pattern goes to standard output.
    pub stdout: bool,
}

fn kind_of(path: &Path, format: Option<Format>) -> Result<Kind> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (extension.as_str(), format, Format::of_path(path)) {
        ("ember", ..) => Ok(Kind::Save),
        ("png", ..) if numbered(path, 0).is_some() => Ok(Kind::Frames),
        ("png", ..) => Ok(Kind::Picture),
        ("gif", ..) => Ok(Kind::Film),
        (_, Some(format), _) => Ok(Kind::Pattern { format, packing: Packing::of_path(path) }),
        (_, None, Some((format, packing))) => Ok(Kind::Pattern { format, packing }),
        _ => Err(Error::invalid(format!(
            "{}: the name must end in .rle, .cells, .lif, .mc, .txt, .csv, .npy, .ember, .png or .gif, or --format must say what to write",
            path.display()
        ))),
    }
}

/// The path with a number in place of the `%d` or `%05d` in its name, if it has one.
pub fn numbered(path: &Path, number: u64) -> Option<PathBuf> {
    let (before, rest) = path.file_name()?.to_str()?.split_once('%')?;
    let (digits, after) = rest.split_once('d')?;
    let width = if digits.is_empty() { 0 } else { digits.strip_prefix('0')?.parse::<u8>().ok()?.into() };
    Some(path.with_file_name(format!("{before}{number:0width$}{after}")))
}

/// Whether `path` is one of the frames of `sequence`.
fn is_frame_of(sequence: &Path, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let numbers =
        name.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    numbers
        .filter_map(|number| numbered(sequence, number))
        .any(|frame| Identity::of(&frame).is_same(&Identity::of(path)))
}

fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Plan {
    pub fn new(args: &Args) -> Result<Self> {
        let mut plan = Self { files: Vec::new(), stdout: false };
        for path in &args.outputs {
            if is_dash(path) {
                plan.stdout = true;
            } else {
                plan.files.push((path.clone(), kind_of(path, args.format)?));
            }
        }
        if let Some(path) = &args.stats {
            plan.files.push((path.clone(), Kind::Stats));
        }
        plan.keep_outputs_apart()?;
        plan.keep_inputs_safe(args)?;
        plan.warn_of_idle_options(args);
        Ok(plan)
    }

    fn keep_outputs_apart(&self) -> Result<()> {
        let mut taken = Vec::new();
        if self.stdout {
            taken.push((console::STDOUT.to_owned(), Identity::stdout()));
        }
        for (path, _) in &self.files {
            let (name, identity) = (path.display().to_string(), Identity::of(path));
            if is_dash(path) {
                return Err(Error::invalid("-: each output needs a file of its own"));
            }
            if let Some((other, _)) = taken.iter().find(|(_, other)| other.is_same(&identity)) {
                return Err(Error::invalid(format!(
                    "{name}: each output needs a file of its own, and {other} is the same file"
                )));
            }
            let is_overwritten =
                |(sequence, kind): &&(PathBuf, Kind)| *kind == Kind::Frames && is_frame_of(sequence, path);
            if let Some((sequence, _)) = self.files.iter().find(is_overwritten) {
                return Err(Error::invalid(format!(
                    "{name}: each output needs a file of its own, and this is a frame of {}",
                    sequence.display()
                )));
            }
            taken.push((name, identity));
        }
        Ok(())
    }

    /// The only input that may be replaced is the pattern or save, by a later state of itself.
    fn keep_inputs_safe(&self, args: &Args) -> Result<()> {
        for (path, kind) in self.files.iter().filter(|(path, _)| path.is_file()) {
            let output = Identity::of(path);
            let refuse = |what: &str, input: &Path| {
                let cause = format!("writing this would replace the {what} {}", input.display());
                Err(Error::invalid(cause).at(path.display()))
            };
            if let Some(palette) = args.world.palette_file()
                && Identity::of(palette).is_same(&output)
            {
                return refuse("palette", palette);
            }
            let Some(input) = args.world.pattern_file() else { continue };
            let identity = if is_dash(&input) { Identity::stdin() } else { Identity::of(&input) };
            let is_rewrite = matches!(kind, Kind::Pattern { .. } | Kind::Save)
                && kind_of(&input, args.format).ok().is_none_or(|own| own == *kind);
            if identity.is_same(&output) && !is_rewrite {
                return refuse("input", &input);
            }
        }
        Ok(())
    }

    fn warn_of_idle_options(&self, args: &Args) {
        args.world.warn_of_idle_options(self.drawing());
        let is_matrix = |kind: &Kind| matches!(kind, Kind::Pattern { format, .. } if format.is_matrix());
        let has_matrix = self.files.iter().any(|file| is_matrix(&file.1))
            || (self.stdout && args.format.is_some_and(Format::is_matrix));
        if !self.draws() && args.view.is_some() && !has_matrix {
            console::warn("--view applies only to pictures, films and matrices");
        }
        if !self.draws() && args.scale.is_some() {
            console::warn("--scale applies only to .png and .gif output");
        }
        if args.fps.is_some() && !self.has(Kind::Film) {
            console::warn("--fps applies only to .gif output");
        }
        let writes_pattern =
            self.stdout || self.files.iter().any(|(_, kind)| matches!(kind, Kind::Pattern { .. }));
        if args.format.is_some() && !writes_pattern {
            console::warn("--format applies only to a pattern written with -o");
        }
    }

    pub fn has(&self, wanted: Kind) -> bool {
        self.files.iter().any(|(_, kind)| *kind == wanted)
    }

    pub fn drawing(&self) -> Drawing {
        if self.draws() { Drawing::OnAdapter } else { Drawing::Nothing }
    }

    pub fn draws(&self) -> bool {
        self.has(Kind::Picture) || self.is_moving()
    }

    pub fn is_moving(&self) -> bool {
        self.has(Kind::Film) || self.has(Kind::Frames)
    }
}
