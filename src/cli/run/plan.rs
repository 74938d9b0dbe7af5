//! What the options of `run` ask to have written, checked before anything is replaced.

use std::path::{Path, PathBuf};

use emberlife_base::error::{Error, Result};
use emberlife_formats::{Format, Packing};

use super::args::Args;
use super::drive::Schedule;
use super::frames::Sequence;
use crate::cli::console;
use crate::cli::file_identity::FileIdentity;
use crate::cli::inputs::{Inputs, Replacement};
use crate::cli::world::Drawing;
use crate::render::animation::Container;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Pattern { format: Format, packing: Packing },
    Save,
    Picture,
    Animation,
    Stats,
}

pub struct Plan {
    pub files: Vec<(PathBuf, Kind)>,
    /// Pictures and patterns that get a numbered file for each frame.
    pub sequences: Vec<(Sequence, Kind)>,
    /// Whether the pattern goes to standard output.
    pub stdout: bool,
}

/// What to write to `path`. The extension of a save, a picture or an animation decides by itself.
/// Any other name is a pattern, in `asked_format` (from `--format`) or else in its extension's
/// format.
fn kind_of(path: &Path, asked_format: Option<Format>) -> Result<Kind> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if extension == "ember" {
        Ok(Kind::Save)
    } else if extension == "png" {
        Ok(Kind::Picture)
    } else if Container::of_path(path).is_some() {
        Ok(Kind::Animation)
    } else if let Some(format) = asked_format {
        Ok(Kind::Pattern { format, packing: Packing::of_path(path) })
    } else if let Some((format, packing)) = Format::of_path(path) {
        Ok(Kind::Pattern { format, packing })
    } else {
        Err(Error::invalid(format!(
            "{}: the name must end in .rle, .cells, .lif, .mc, .txt, .csv, .tsv, .npy, .ember, \
             .png, .gif, .mp4 or .webm, or --format must say what to write",
            path.display()
        )))
    }
}

impl Kind {
    fn replacement(self) -> Replacement {
        match self {
            Self::Pattern { format, .. } => Replacement::Pattern(format),
            Self::Save => Replacement::Save,
            Self::Picture | Self::Animation | Self::Stats => Replacement::Other,
        }
    }
}

fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Plan {
    pub fn new(args: &Args) -> Result<Self> {
        let mut plan = Self { files: Vec::new(), sequences: Vec::new(), stdout: false };
        for path in &args.outputs {
            if is_dash(path) {
                plan.stdout = true;
            } else {
                plan.add(path, kind_of(path, args.format)?)?;
            }
        }
        if let Some(path) = &args.stats {
            plan.add(path, Kind::Stats)?;
        }
        plan.keep_outputs_apart()?;
        plan.warn_of_idle_options(args);
        Ok(plan)
    }

    /// Adds an output: a numbered sequence if its name is like `frames/%05d.png`, and otherwise one
    /// file.
    fn add(&mut self, path: &Path, kind: Kind) -> Result<()> {
        match (Sequence::of(path)?, kind) {
            (None, _) => self.files.push((path.into(), kind)),
            (Some(sequence), Kind::Picture | Kind::Pattern { .. }) => {
                self.sequences.push((sequence, kind))
            }
            (Some(_), _) => {
                let cause = "only pictures and patterns can be written as numbered frames";
                return Err(Error::invalid(cause).at(path.display()));
            }
        }
        Ok(())
    }

    /// Refuses two outputs that would go to the same file, under whatever names.
    fn keep_outputs_apart(&self) -> Result<()> {
        let mut taken = Vec::new();
        if self.stdout {
            taken.push((console::STDOUT.to_owned(), FileIdentity::stdout()));
        }
        let first_frames = self.sequences.iter().map(|(sequence, _)| sequence.frame(0));
        for path in self.files.iter().map(|(path, _)| path.clone()).chain(first_frames) {
            let name = path.display().to_string();
            let identity = FileIdentity::of(&path);
            // Only `--stats -` gets here, since `-o -` is not listed among the files.
            if is_dash(&path) {
                return Err(Error::invalid("-: each output needs a file of its own"));
            }
            if let Some((other, _)) = taken.iter().find(|(_, other)| other.is_same(&identity)) {
                return Err(Error::invalid(format!(
                    "{name}: each output needs a file of its own, and {other} is the same file"
                )));
            }
            taken.push((name, identity));
        }
        for (path, _) in &self.files {
            if let Some((sequence, _)) =
                self.sequences.iter().find(|(sequence, _)| sequence.includes(path))
            {
                let cause = format!(
                    "each output needs a file of its own, and this is a frame of {sequence}"
                );
                return Err(Error::invalid(cause).at(path.display()));
            }
        }
        Ok(())
    }

    /// Refuses any output that would destroy something that was read.
    pub fn keep_inputs_safe(&self, inputs: &Inputs) -> Result<()> {
        for (path, kind) in &self.files {
            inputs.check(path, kind.replacement())?;
        }
        for (sequence, _) in &self.sequences {
            for number in sequence.existing() {
                inputs.check(&sequence.frame(number), Replacement::Other)?;
            }
        }
        Ok(())
    }

    /// Refuses to write numbered frames where an earlier, longer run has left some with higher
    /// numbers. A video that is made from the folder would end with those.
    pub fn refuse_stale_frames(&self, schedule: Schedule) -> Result<()> {
        // Frames are numbered from 0, so 10 generations with `--every 4` write frames 0 to 3, for
        // the generations 0, 4, 8 and 10.
        let last_to_write =
            schedule.every.map_or(0, |every| schedule.generations.div_ceil(every.get()));
        for (sequence, _) in &self.sequences {
            let stale = Vec::from_iter(
                sequence.existing().into_iter().filter(|&number| number > last_to_write),
            );
            let names = match stale[..] {
                [] => continue,
                [only] => sequence.frame(only).display().to_string(),
                [first, .., last] => {
                    format!(
                        "{} to {}",
                        sequence.frame(first).display(),
                        sequence.frame(last).display()
                    )
                }
            };
            return Err(Error::invalid(format!(
                "{names}: frames from a longer run would follow these; delete them, or write to \
                 another folder"
            )));
        }
        Ok(())
    }

    fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.files.iter().map(|(_, kind)| *kind).chain(self.sequences.iter().map(|(_, kind)| *kind))
    }

    /// Warns of each option that was given but applies to none of the outputs.
    fn warn_of_idle_options(&self, args: &Args) {
        args.world.warn_of_idle_options(self.drawing());
        let is_matrix =
            |kind: Kind| matches!(kind, Kind::Pattern { format, .. } if format.is_matrix());
        let has_matrix = self.kinds().any(is_matrix)
            || (self.stdout && args.format.is_some_and(Format::is_matrix));
        if !self.draws() && args.view.is_some() && !has_matrix {
            console::warn("--view applies only to pictures, animations and matrices");
        }
        if !self.draws() && args.scale.is_some() {
            console::warn("--scale applies only to pictures and animations");
        }
        if args.fps.is_some() && !self.has(Kind::Animation) {
            console::warn("--fps applies only to animations");
        }
        let writes_pattern =
            self.stdout || self.kinds().any(|kind| matches!(kind, Kind::Pattern { .. }));
        if args.format.is_some() && !writes_pattern {
            console::warn("--format applies only to a pattern written with -o");
        }
    }

    pub fn has(&self, wanted: Kind) -> bool {
        self.kinds().any(|kind| kind == wanted)
    }

    pub fn drawing(&self) -> Drawing {
        if self.draws() { Drawing::Pictures } else { Drawing::Nothing }
    }

    pub fn draws(&self) -> bool {
        self.has(Kind::Picture) || self.is_moving()
    }

    /// Whether there are pictures of more than one generation.
    pub fn is_moving(&self) -> bool {
        self.has(Kind::Animation) || self.sequences.iter().any(|(_, kind)| *kind == Kind::Picture)
    }

    /// Whether nothing but animations is written.
    pub fn is_only_animations(&self) -> bool {
        !self.stdout && self.kinds().all(|kind| kind == Kind::Animation)
    }

    /// Whether some output takes every generation, unless `--every` says otherwise.
    pub fn follows_the_run(&self) -> bool {
        self.has(Kind::Animation) || self.has(Kind::Stats) || !self.sequences.is_empty()
    }
}
