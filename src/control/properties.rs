//! What kind of command each [`Command`] is. The table has no catch-all, so a new command does not
//! compile until it has a row.

use super::command::Command;

/// What a command waits for before it is carried out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Waits {
    /// It only changes how the world is shown.
    Never,
    /// It keeps its place among the commands, but a jump may be under way.
    ForItsTurn,
    /// A jump that is under way must end too.
    ForTheWorld,
}

/// What a command does to the user's work.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stake {
    /// It needs neither the world in sight nor a question about unsaved edits.
    Nothing,
    /// It changes cells, or prepares to, so the world must be in sight.
    EditsCells,
    /// It would leave unsaved edits behind.
    LeavesWorld,
}

#[derive(Clone, Copy)]
struct Properties {
    waits: Waits,
    stake: Stake,
    repeats: bool,
    is_for_watching: bool,
}

fn row(waits: Waits, stake: Stake) -> Properties {
    Properties { waits, stake, repeats: false, is_for_watching: false }
}

impl Properties {
    fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    fn for_watching(self) -> Self {
        Self { is_for_watching: true, ..self }
    }
}

impl Command {
    /// This command's row of the table. `row` takes what the command waits for before it starts,
    /// and then what it puts at stake.
    #[rustfmt::skip]
    fn properties(&self) -> Properties {
        use Command::*;
        use Stake::{EditsCells, LeavesWorld, Nothing};
        use Waits::{ForItsTurn, ForTheWorld, Never};
        match self {
            // Time
            Play | Reset => row(ForTheWorld, Nothing).for_watching(),
            StepOnce | Step | Back => row(ForTheWorld, Nothing).repeating().for_watching(),
            MakeStart | GoTo(_) | SetEngine(_) => row(ForTheWorld, Nothing),
            Mark(_) | MarkWithView(_) | ReturnTo(_) | Unmark(_) => row(ForTheWorld, Nothing),
            Faster | Slower => row(Never, Nothing).repeating().for_watching(),
            SetSpeed(_) => row(Never, Nothing),

            // Tours
            NextStop(_) => row(ForTheWorld, LeavesWorld).for_watching(),
            Tour(_) | TourToTabs | OpenStop(_) => row(ForTheWorld, LeavesWorld),
            AddToTour | WriteTour { .. } | SetCaption(_) => row(ForTheWorld, Nothing),
            Present => row(Never, Nothing),

            // The view
            Zoom(_) => row(Never, Nothing).repeating().for_watching(),
            Follow => row(Never, Nothing).for_watching(),
            Pan(..) | Hover(_) | PointAt(_) | Look(_) | PreviousView => row(Never, Nothing),
            GridLines | Ghosts | Heat | Explain | ReduceMotion => row(Never, Nothing),
            NextPalette | SetPalette(_) | Scale(_) => row(Never, Nothing),
            Arrow { select: false, .. } => row(ForItsTurn, Nothing).repeating().for_watching(),
            Fit => row(ForItsTurn, Nothing).for_watching(),
            FitSelection | LookAt(_) | LookClosely => row(ForItsTurn, Nothing),

            // Drawing and selecting
            SetTool(_) | SetState(_) | NextState(_) => row(ForItsTurn, Nothing),
            Press(_) | PressStraight(_) | Drag(_) | Release | Retract => row(ForTheWorld, Nothing),
            KeyboardEditing => row(ForTheWorld, EditsCells),
            Arrow { select: true, .. } => row(ForItsTurn, Nothing).repeating(),
            SelectAll | Shrink | Find(_) | FindNext => row(ForTheWorld, Nothing),

            // Editing
            Move(..) | Advance | Rewind | Undo | Redo => row(ForTheWorld, EditsCells).repeating(),
            Duplicate | Cut | Delete | ClearOutside | Invert => row(ForTheWorld, EditsCells),
            Turn(_) | RandomFill | ToggleHistory | CarryBack => row(ForTheWorld, EditsCells),
            Tile(_) | ChangeState { .. } | MakeTorus { .. } => row(ForTheWorld, Nothing),
            SetRule { .. } | CentreOn(_) | TryRule { .. } | NewSoup => row(ForTheWorld, Nothing),
            SetNotes(_) | SetLabel(..) | ToggleScripts => row(ForTheWorld, Nothing),

            // The clipboard
            Copy | CopyForPosting { .. } | CopyLink => row(ForTheWorld, Nothing),
            Paste | PasteInPlace => row(ForItsTurn, EditsCells),
            PasteText(_) | Stamp(_) | StampWithInput(_) => row(ForItsTurn, Nothing),
            Unsnap | PutPaste(_) | OpenClipboard => row(ForItsTurn, Nothing),
            PasteTextInPlace(_) => row(ForTheWorld, Nothing),
            PinPaste | NextPasteMode | SetPasteMode(_) => row(Never, Nothing),

            // Questions about the world, and Golly's scripts
            Identify | Census | Search(_) | Sweep(_) | TakeTrial(_) => row(ForTheWorld, Nothing),
            RunScript(_) | ApplyScript(_) => row(ForTheWorld, Nothing),
            Explore | AnswerScript(_) => row(ForItsTurn, Nothing),

            // Files and tabs
            New(_) | Recover(true) | CloseTab | Quit => row(ForTheWorld, LeavesWorld),
            Open(_) | OpenUpload(_) | OpenLibrary(_) | OpenText(_) => row(ForTheWorld, LeavesWorld),
            Save | SaveThen(_) | Write { .. } => row(ForTheWorld, Nothing),
            Recover(false) | Discarding(_) | QuitAll(_) | QuitExporting => row(ForTheWorld, Nothing),
            NewTab | NextTab(_) | ShowTab(_) => row(ForItsTurn, Nothing),
            SetExport(_) | OpenLink(_) => row(Never, Nothing),

            // Dialogs and panels
            Show(_) | Answer(_) | Library | CloseLibrary | Finds | Snapshots => row(Never, Nothing),
            Information | Outcome | RuleEditor | OpenEditor => row(Never, Nothing),
            FullScreen | Menus => row(Never, Nothing),
            Cancel => row(ForItsTurn, Nothing).for_watching(),
        }
    }

    /// Whether it only changes how the world is shown, and so never waits its turn.
    pub(super) fn is_cosmetic(&self) -> bool {
        self.properties().waits == Waits::Never
    }

    /// Whether it must wait for a jump under way to end.
    pub(super) fn needs_world(&self) -> bool {
        self.properties().waits == Waits::ForTheWorld
    }

    /// Whether it changes cells, or prepares to, so that it needs the world to be in sight.
    pub fn edits_cells(&self) -> bool {
        self.properties().stake == Stake::EditsCells
    }

    /// Whether it would leave unsaved edits behind.
    pub(super) fn leaves_world(&self) -> bool {
        self.properties().stake == Stake::LeavesWorld
    }

    /// Whether holding its key down should do it again and again.
    pub fn repeats(&self) -> bool {
        self.properties().repeats
    }

    /// Whether it only moves through time or looks around, as an embedded viewer allows.
    pub fn is_for_watching(&self) -> bool {
        self.properties().is_for_watching
    }
}
