//! What the world is called, where it is saved, and whether it has changed since.

use std::path::{Path, PathBuf};

use emberlife_formats::Format;
use emberlife_life::Notes;
use rustc_hash::FxHashMap;

use crate::control::command::Command;
use crate::control::dialog::{PathUse, is_save_name};
use crate::control::effect::FileVersion;
use crate::control::thumbnail::Thumbnail;
use crate::history::EventId;

/// The characters of a name that titles and questions show.
const LONGEST_NAME: usize = 80;

/// What the file holds, which decides whether Save may replace it without asking.
#[derive(Clone, Copy)]
pub enum Holds {
    Everything,
    Generation(u64),
    /// More or less than the world that was made from it.
    SomethingElse,
}

/// The pattern's comments as each change of its labels or its text left them, for Undo and Redo.
#[derive(Default)]
pub struct LabelVersions {
    versions: FxHashMap<usize, Vec<String>>,
    current: usize,
    /// The last version that was typed, which further typing goes into.
    pub typed: Option<usize>,
}

impl LabelVersions {
    /// Keeps the `present` comments, and returns the number of a new version that follows them.
    pub fn add(&mut self, present: &[String]) -> usize {
        self.versions.insert(self.current, present.to_vec());
        self.current = self.versions.len();
        self.current
    }

    /// Keeps the `present` comments and returns those of another version, if `number` is another.
    pub fn go_to(&mut self, number: usize, present: &[String]) -> Option<Vec<String>> {
        if number == self.current {
            return None;
        }
        self.versions.insert(std::mem::replace(&mut self.current, number), present.to_vec());
        self.versions.get(&number).cloned()
    }
}

pub struct File {
    pub notes: Notes,
    pub label_versions: LabelVersions,
    /// The file that it was read from or last saved to.
    pub path: Option<PathBuf>,
    /// That file as it was then.
    pub version: Option<FileVersion>,
    pub holds: Holds,
    /// Counts the changes that are not edits: to the snapshots, the notes and the start.
    pub marks: u64,
    /// The edits and marks that are safe in a file. `None` for recovered work.
    pub saved: Option<(EventId, u64)>,
    /// The last edit that made a soup of the viewer's own, or only tried a rule on one.
    pub own_soup: Option<EventId>,
    /// Whether edits went to a download, which may have been cancelled without the page being told.
    pub is_download: bool,
    /// The library entry that the world was opened from.
    #[cfg_attr(not(target_family = "wasm"), allow(dead_code))]
    pub entry: Option<String>,
    /// Counts the worlds that this tab has shown before.
    pub earlier_worlds: u64,
    /// The picture that went with the last autosave.
    pub thumbnail: Thumbnail,
    /// What to do once the save that the user is naming is written.
    pub after_save: Option<Command>,
}

impl File {
    pub fn untitled(last_edit: EventId) -> Self {
        Self {
            notes: Notes::default(),
            label_versions: LabelVersions::default(),
            path: None,
            version: None,
            holds: Holds::SomethingElse,
            marks: 0,
            saved: Some((last_edit, 0)),
            own_soup: None,
            is_download: false,
            entry: None,
            earlier_worlds: 0,
            thumbnail: Thumbnail::default(),
            after_save: None,
        }
    }

    pub fn name(&self) -> String {
        let file = || Some(self.path.as_ref()?.file_name()?.to_string_lossy().into_owned());
        let name = self.notes.name.clone().or_else(file).unwrap_or("Untitled".into());
        match name.char_indices().nth(LONGEST_NAME) {
            Some((end, _)) => format!("{}…", &name[..end]),
            None => name,
        }
    }

    /// Whether the edits up to `last_edit`, and all other changes, are safe in a file.
    pub fn is_saved(&self, last_edit: EventId) -> bool {
        self.saved == Some((last_edit, self.marks))
    }

    /// The file that Save may replace without asking for a name. There is none if the file holds
    /// something other than this world, such as another generation of it.
    pub fn own_path(&self, generation: u64) -> Option<PathBuf> {
        let path = self.path.as_ref()?;
        let may_replace = match self.holds {
            Holds::Everything => is_save_name(path),
            Holds::Generation(held) => held == generation && Format::of_path(path).is_some(),
            Holds::SomethingElse => false,
        };
        if may_replace { Some(path.clone()) } else { None }
    }

    /// What a file dialog proposes: a name beside the world's own file, or else in the working
    /// folder. For a file to be read, it proposes the folder alone.
    pub fn suggested_path(&self, what: PathUse, working_folder: &Path) -> PathBuf {
        let name = self.name();
        // The name `My gun.rle.gz` gives the stem `My-gun`.
        let stem =
            name.split('.').next().unwrap_or_default().replace(|c: char| !c.is_alphanumeric(), "-");
        let folder =
            self.path.as_deref().and_then(Path::parent).filter(|folder| folder.is_absolute());
        folder.unwrap_or(working_folder).join(match what {
            PathUse::Open | PathUse::Script => String::new(),
            PathUse::Finds => "finds.json".into(),
            PathUse::Selection => "selection.rle".into(),
            PathUse::Tour => "lesson.toml".into(),
            PathUse::Graph => "population.csv".into(),
            _ => format!("{}.{}", stem.to_lowercase(), what.extension()),
        })
    }
}
