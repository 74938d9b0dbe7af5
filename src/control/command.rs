//! Everything that a user can ask for.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use emberlife_analysis::search::Soups;
use emberlife_base::error::{Error, Result};
use emberlife_engine::EngineChoice;
use emberlife_life::{Notes, Point, Rect, RuleChoice, RuleSpec, Turn, Viewpoint};

use super::dialog::{Numbers, PathUse, parse_position};
use super::effect::{Replace, TourFile};
use super::export::Export;
use super::report::ScriptEnding;
use super::speed::Speed;
use super::thumbnail::Thumbnail;
use super::tour::{Stop, TourChoice};
use crate::files::open::Upload;
use crate::files::recipe::Recipe;
use crate::render::Pixel;

/// What dragging with the left button does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Draw,
    Select,
    Pan,
    /// Takes the state to draw from a cell.
    Pick,
    /// Floods an area with the state to draw.
    Fill,
    /// Places, moves and rewords labels and arrows.
    Label,
}

/// Which label is being worded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelTarget {
    New(Point),
    /// The one with this number in the pattern's script.
    Old(usize),
}

/// What the user has asked of a sweep.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SweepOptions {
    pub delays: Option<RangeInclusive<u64>>,
    /// The name or the apgcode of an object to look for, or nothing.
    pub wanted: String,
}

/// Names a document: its tab, where a request comes from, and where the reply goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DocumentId(pub(super) u64);

/// What a paste does to the cells that it lands on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PasteMode {
    #[default]
    Or,
    Copy,
    Xor,
    And,
}

impl PasteMode {
    pub const ALL: [Self; 4] = [Self::Or, Self::Copy, Self::Xor, Self::And];

    pub fn next(self) -> Self {
        match self {
            Self::Or => Self::Copy,
            Self::Copy => Self::Xor,
            Self::Xor => Self::And,
            Self::And => Self::Or,
        }
    }

    /// Its name, and what it does.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Or => ("Or", "adds its cells to those under it"),
            Self::Copy => ("Copy", "replaces everything under its box"),
            Self::Xor => ("Xor", "adds its cells, but two in one place cancel"),
            Self::And => ("And", "keeps only the cells that both have, within its box"),
        }
    }
}

/// What is to become of edits that are not saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsaved {
    Save,
    Discard,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Runs or pauses, or places a floating paste.
    Play,
    /// Pauses if running, else one generation. With the cell cursor it toggles the cell.
    StepOnce,
    /// One step at the current speed.
    Step,
    Back,
    Reset,
    /// Makes this generation the one that Reset returns to.
    MakeStart,
    GoTo(u64),
    Faster,
    Slower,
    SetSpeed(Speed),
    SetEngine(EngineChoice),
    Tour(TourChoice),
    /// Goes so many stops on in the tour, or with no tour so many tabs.
    NextStop(isize),
    /// Opens each stop of the tour that is playing in a tab.
    TourToTabs,
    OpenStop(Box<Stop>),
    /// Adds this tab to the tour that is being saved.
    AddToTour,
    WriteTour {
        path: PathBuf,
        replace: Replace,
        file: TourFile,
    },
    SetCaption(String),
    /// Shows only the world and its caption, or everything again.
    Present,

    /// Multiplies the zoom, about the pointer.
    Zoom(f64),
    /// Moves the view by pixels.
    Pan(f64, f64),
    /// Moves the floating paste or the cell cursor if there is one, else the view.
    Arrow {
        dx: i64,
        dy: i64,
        select: bool,
    },
    Hover(Option<Pixel>),
    /// Keeps Explain on a cell that a finger has tapped.
    PointAt(Point),
    /// Zooms in on the most crowded place in view, if Explain could not be read from here.
    LookClosely,
    Fit,
    FitSelection,
    LookAt(Point),
    Look(Viewpoint),
    /// Returns to where the camera last rested.
    PreviousView,
    Follow,
    GridLines,
    Ghosts,
    Heat,
    Explain,
    ReduceMotion,
    NextPalette,
    SetPalette(usize),
    /// Makes the interface larger or smaller by so many steps.
    Scale(i8),

    SetTool(Tool),
    /// The state to draw.
    SetState(u8),
    NextState(i16),
    KeyboardEditing,
    /// The left button, on a cell.
    Press(Point),
    /// The left button with Shift held, which draws a straight line.
    PressStraight(Point),
    Drag(Point),
    Release,
    /// Takes back the drag under way, which has turned out to be the start of a pinch.
    Retract,
    SelectAll,
    Shrink,
    /// Moves the floating paste, or the selection with its cells.
    Move(i64, i64),
    /// Advances the floating paste or the selection alone, by one generation.
    Advance,
    /// Takes a floating or selected spaceship or oscillator back one generation.
    Rewind,
    Duplicate,
    Copy,
    /// Copies the world with its comments and script, and perhaps the view and the speed.
    CopyForPosting {
        with_view: bool,
    },
    /// Copies the address of a page that opens this generation.
    CopyLink,
    Cut,
    Paste,
    PasteText(String),
    PasteInPlace,
    PasteTextInPlace(String),
    /// Stops the floating paste from following the pointer.
    PinPaste,
    /// Moves the floating paste to a cell.
    PutPaste(Point),
    NextPasteMode,
    SetPasteMode(PasteMode),
    /// Floats a library pattern, as a paste.
    Stamp(String),
    /// The same, together with the ship that goes into it.
    StampWithInput(String),
    /// Stops the floating part from snapping to lanes.
    Unsnap,
    /// Puts the floating or selected part into the starting pattern.
    CarryBack,
    /// Selects the next copy of the selection, in any orientation.
    FindNext,
    SetLabel(LabelTarget, String),
    Delete,
    ClearOutside,
    Invert,
    /// Fills the selection with copies of its cells, with this gap between them.
    Tile(Point),
    ChangeState {
        from: u8,
        to: u8,
    },
    /// Makes the selection the whole world, wrapped round. Asks first if cells would be lost,
    /// unless `confirmed`.
    MakeTorus {
        confirmed: bool,
    },
    Turn(Turn),
    RandomFill,
    Undo,
    Redo,
    /// Asks first if cells would be lost, unless `confirmed`.
    SetRule {
        spec: RuleSpec,
        confirmed: bool,
    },
    /// Into the rule's History, or back out of it.
    ToggleHistory,
    /// Moves the cells to the middle, and then sets the rule and grid.
    CentreOn(RuleSpec),
    /// Runs the pattern again under another rule. Asks first if cells would be lost, unless
    /// `confirmed`.
    TryRule {
        rule: RuleChoice,
        confirmed: bool,
    },
    /// Replaces the starting pattern with a small soup, and runs it.
    NewSoup,
    /// Tries the floating or selected part in other places and at other timings.
    Sweep(SweepOptions),
    /// Puts that part where one of the sweep's trials had it.
    TakeTrial(usize),
    /// Turns patterns' scripts off, or on again.
    ToggleScripts,
    Identify,
    Census,
    /// Runs so many soups like the recipe's.
    Search(Box<Soups>),
    /// Tries rules near the present one.
    Explore,
    /// Starts one of Golly's Python scripts.
    RunScript(PathBuf),
    AnswerScript(String),
    ApplyScript(Box<ScriptEnding>),
    /// Selects some cells and brings them into view.
    Find(Rect),
    SetNotes(Notes),
    OpenLink(String),
    /// Takes a snapshot. An empty name stands for the generation.
    Mark(String),
    /// Takes a snapshot that brings the view back too.
    MarkWithView(String),
    ReturnTo(String),
    Unmark(String),

    New(Recipe),
    /// A file, a library name or an apgcode.
    Open(PathBuf),
    #[cfg_attr(not(target_family = "wasm"), allow(dead_code))]
    OpenUpload(Upload),
    OpenLibrary(String),
    OpenClipboard,
    OpenText(String),
    NewTab,
    /// Goes so many tabs on.
    NextTab(isize),
    ShowTab(DocumentId),
    CloseTab,
    SetExport(Export),
    Save,
    /// Asks first if the file exists, unless `replace`.
    Write {
        path: PathBuf,
        what: PathUse,
        replace: bool,
    },
    /// Opens, or deletes, all the work that a crash left behind.
    Recover(bool),
    SaveThen(Box<Command>),
    /// Carries out a command without asking about unsaved edits.
    Discarding(Box<Command>),

    Show(Dialog),
    /// Closes the dialog with the command that it came to.
    Answer(Box<Command>),
    /// Opens the library, or returns to its search box.
    Library,
    CloseLibrary,
    /// Shows what the last search found.
    Finds,
    Snapshots,
    Information,
    /// Shows or hides what the world becomes.
    Outcome,
    RuleEditor,
    FullScreen,
    Menus,
    OpenEditor,
    /// Backs out of one thing: a dialog, a paste, a long jump, a selection.
    Cancel,
    Quit,
    /// Quits without asking about any tab's edits.
    QuitAll(Unsaved),
    /// Gives up the animation being exported, and quits.
    QuitExporting,
}

impl Command {
    /// What to call it while it takes long.
    pub(super) fn activity(&self) -> &'static str {
        use Command::*;
        match self {
            Discarding(command) => command.activity(),
            Save | SaveThen(_) | Write { .. } | AddToTour | WriteTour { .. } => "Writing",
            RandomFill | New(_) => "Filling",
            SetEngine(_) => "Changing the engine",
            Turn(_) => "Turning",
            FindNext => "Finding",
            Move(..) | Release => "Moving",
            Mark(_) | MarkWithView(_) => "Taking a snapshot",
            command if command.leaves_world() => "Opening",
            _ => "Working",
        }
    }
}

/// Something that the screen must put before the user.
#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Help,
    NewWorld,
    Rule,
    GoTo,
    Locate,
    Caption,
    Label(LabelTarget),
    Search,
    /// The population graph, enlarged.
    Graph,
    Numbers(Numbers),
    Path(PathUse),
    Question(Box<Question>),
    Prompt(Prompt),
    /// Why a script failed.
    Traceback(String),
}

impl Dialog {
    /// Whether it asks for a picture or an animation.
    pub fn is_export(&self) -> bool {
        matches!(self, Self::Path(PathUse::Picture | PathUse::Animation))
    }

    pub fn title(&self) -> &'static str {
        match self {
            Self::Help => "Help",
            Self::NewWorld => "New world",
            Self::Rule => "Rule and grid",
            Self::GoTo => "Go to generation",
            Self::Locate => "Go to a cell",
            Self::Caption => "Caption",
            Self::Label(_) => "Label",
            Self::Search => "Search soups",
            Self::Graph => "Population",
            Self::Numbers(numbers) => numbers.title(),
            Self::Path(what) => what.title(),
            Self::Question(question) => question.title,
            Self::Prompt(Prompt { initial: Some(_), .. }) => "The script asks",
            Self::Prompt(_) => "The script says",
            Self::Traceback(_) => "The script failed",
        }
    }
}

/// What a running script asks or says. It waits for an answer.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
pub struct Prompt {
    pub text: String,
    /// The answer that it proposes, or `None` if it wants only to be read.
    pub initial: Option<String>,
}

/// Besides its answers, a question can always be cancelled.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub title: &'static str,
    pub text: String,
    /// What the question is about.
    pub list: Vec<Listed>,
    /// The first is the default, and their initials differ.
    pub answers: Vec<(&'static str, Command)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    pub name: String,
    pub detail: String,
    pub thumbnail: Thumbnail,
}

impl PathUse {
    /// `confirmed` says that the user has already agreed to replace a file that is there.
    pub fn command(self, path: PathBuf, confirmed: bool) -> Command {
        match self {
            Self::Open => Command::Open(path),
            Self::Script => Command::RunScript(path),
            _ => Command::Write { path, what: self, replace: confirmed },
        }
    }

    /// The command for a path typed by hand, perhaps with quotes or a leading `~`.
    pub fn typed(self, text: &str) -> Command {
        let text = text.trim().trim_matches(['"', '\'']);
        let in_home =
            text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        self.command(in_home.unwrap_or_else(|| text.into()), false)
    }
}

impl Numbers {
    /// The command for what has been typed.
    pub fn command(self, text: &str) -> Result<Command> {
        let refusal = || Error::invalid(format!("type {}", self.hint()));
        // Any pair of numbers is typed as a position is.
        let Point { x, y } = parse_position(text).map_err(|_| refusal())?;
        match self {
            Self::Shift => Ok(Command::Move(x, y)),
            Self::Tile if x < 0 || y < 0 => Err(refusal()),
            Self::Tile => Ok(Command::Tile(Point::new(x, y))),
            Self::ChangeState => {
                let state = |number: i64| u8::try_from(number).map_err(|_| refusal());
                Ok(Command::ChangeState { from: state(x)?, to: state(y)? })
            }
        }
    }
}
