//! What a workspace asks of the screen and of the system, and what the system answers.

use std::path::PathBuf;
use std::time::Duration;

use emberlife_analysis::explore::ExploreRequest;
use emberlife_analysis::search::Soups;
use emberlife_base::error::Result;
use emberlife_engine::Runtime;
use emberlife_formats::Loaded;
use emberlife_formats::library::Library;
use emberlife_life::{Notes, Pattern, Rect};
use serde::{Deserialize, Serialize};

pub use super::command::DocumentId;
use super::dialog::PathUse;
use super::export::Export;
use super::report::{Errand, Finding, News, Subject};
use super::thumbnail::Thumbnail;
use super::tour::{Stop, Tour, TourChoice, Touring};
use crate::files::open::{Opened, Source, Upload};
use crate::files::recipe::Recipe;
use crate::history::{EventId, Record, Timeline};
use crate::render::Framing;
use crate::script::{ScriptPlayer, Time};

/// Something that only the screen can do.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Copy(String),
    /// What goes after the `#` of a link to copy.
    CopyLink(String),
    /// Answer with `Command::PasteText`.
    Paste,
    /// Answer with `Command::PasteTextInPlace`.
    PasteInPlace,
    /// Answer with `Command::OpenText`.
    OpenClipboard,
    /// An http or https address.
    OpenLink(String),
    Library,
    CloseLibrary,
    Snapshots,
    Information,
    Outcome,
    RuleEditor,
    /// Shows what Identify or Census has said of the world in front.
    Answer,
    /// Shows what the last search found.
    Finds,
    FullScreen,
    /// Fills the screen for a presentation, or gives it back.
    Present(bool),
    /// Gives the menus the keyboard.
    Menus,
    /// Opens an embedded viewer's pattern in a page of its own.
    OpenEditor,
}

/// Something that needs a disk or a thread.
pub enum Request {
    Open(Box<Opening>),
    /// Reads a library pattern, to float it.
    ReadEntry {
        stamping: Stamping,
        budget: u64,
    },
    /// The timeline comes back with the reply.
    Write(Box<Timeline>, Box<Writing>),
    ReadTour(TourChoice),
    ListLibrary,

    /// `kind` is `Identify` or `Census`.
    Study {
        kind: JobKind,
        runtime: Runtime,
        pattern: Box<Pattern>,
        subject: Subject,
    },
    Search {
        runtime: Runtime,
        soups: Box<Soups>,
    },
    Explore {
        runtime: Runtime,
        request: Box<ExploreRequest>,
    },
    RunScript(Box<Errand>),
    AnswerScript(String),
    CancelJob,

    Autosave(Box<UnsavedWork>),
    DeleteAutosave,
    /// Writes the autosave for the last time, and leaves it for the next start to offer.
    LeaveAutosave(Box<UnsavedWork>),
    /// Claims all the work that crashed viewers have left behind.
    FindOrphans,
    DeleteOrphans,
    /// Leaves that work for another time.
    ReleaseOrphans,
}

pub enum Reply {
    Opened(AfterOpen, Result<(Box<Opened>, Option<OnDisk>)>),
    Entry(Stamping, Result<Box<Loaded>>),
    Written(Box<Timeline>, Box<Writing>, Result<Written>),
    Tour(Result<FoundTour>),
    Library(Library),
    /// The share of the job that is done.
    JobProgress(f32),
    JobNews(News),
    JobEnded(Result<Finding>),
    Autosaved(Result<()>),
    /// In the order of their tabs, each with the time since it was written.
    Orphans(Vec<(Label, Duration)>),
}

/// A library pattern that is to float.
pub struct Stamping {
    pub id: String,
    /// Whether the ship that goes into it floats with it.
    pub with_input: bool,
}

pub struct FoundTour {
    pub tour: Tour,
    /// Why it is the classic tour and not the user's own, if that is broken.
    pub trouble: Option<String>,
    pub file: Option<OnDisk>,
}

pub struct Opening {
    pub origin: Origin,
    pub recipe: Recipe,
    pub runtime: Runtime,
    pub after_open: AfterOpen,
}

pub enum Origin {
    Given(Source),
    /// A file, a library name or an apgcode.
    Named(PathBuf),
    Upload(Upload),
    Entry(String),
    Stop(Stop),
    /// The first of the work that has been claimed. Its file becomes the document's autosave.
    Orphan,
}

/// What to make of a world once it has opened.
pub enum AfterOpen {
    Show,
    /// Notes the library entry that it is.
    Entry(String),
    /// Leaves it at rest, whatever its script says.
    Paused,
    /// Names it after this seed, unless it has a name.
    Soup(u64),
    Tour(Touring),
    /// Gives it the title, caption, view and speed of this stop, without playing the tour.
    Stop(Stop),
    Recovered,
}

/// Tells one state of a file from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileVersion(pub u64);

/// A file as it was when it was read or written.
pub struct OnDisk {
    /// The path from the root.
    pub path: PathBuf,
    pub version: FileVersion,
}

pub struct Writing {
    pub path: PathBuf,
    pub content: Content,
    pub replace: Replace,
}

pub enum Content {
    Everything(Box<Record>),
    /// This generation's cells, in the format that the name ends in.
    Pattern(Notes),
    /// The cells of one box, on the plane, in the format that the name ends in.
    Selection(Rect),
    Picture(Framing, Box<ScriptPlayer>, Time),
    /// A search's finds, or the graph.
    Text(PathUse, String),
    Tour(TourFile),
    /// Starts a job, which animates a copy of the world.
    Animation {
        record: Box<Record>,
        framing: Framing,
        player: Box<ScriptPlayer>,
        export: Export,
    },
}

impl Content {
    pub fn path_use(&self) -> PathUse {
        match self {
            Self::Everything(_) | Self::Pattern(_) => PathUse::Save,
            Self::Picture(..) => PathUse::Picture,
            Self::Selection(_) => PathUse::Selection,
            Self::Text(what, _) => *what,
            Self::Tour(_) => PathUse::Tour,
            Self::Animation { .. } => PathUse::Animation,
        }
    }
}

/// The tabs as a tour.
#[derive(Clone, Debug, PartialEq)]
pub struct TourFile {
    pub text: String,
    /// The tabs whose work it holds whole, each with its last edit and its count of other changes.
    pub saves: Vec<(DocumentId, (EventId, u64))>,
}

/// Which file a write may replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replace {
    Nothing,
    Only(FileVersion),
    Anything,
}

pub enum Written {
    /// A file is there that may not be replaced.
    Blocked,
    Saved {
        file: Option<OnDisk>,
        warnings: Vec<String>,
    },
    Exported,
    AnimationExport,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JobKind {
    Identify,
    Census,
    Search,
    Explore,
    Animation,
    Script,
}

impl JobKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Identify => "Identifying",
            Self::Census => "Counting",
            Self::Search => "Searching",
            Self::Explore => "Exploring",
            Self::Animation => "Exporting",
            Self::Script => "Running the script",
        }
    }
}

/// What an autosave keeps.
pub struct UnsavedWork {
    pub label: Label,
    pub record: Record,
}

/// What the work is called and which file it belongs to. Earlier releases stored only those two.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    pub name: String,
    pub path: Option<PathBuf>,
    /// When its viewer started, in milliseconds since 1970, and its place among that viewer's tabs.
    pub viewer: u64,
    pub tab: u64,
    pub thumbnail: Thumbnail,
}
