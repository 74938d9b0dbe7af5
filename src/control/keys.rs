//! The key table. It drives the window, the terminal, the help screens and the manual.
//!
//! A *chord* is a key together with the modifiers that are held. A *row* is one line of the help,
//! with its chords and their commands.

use std::fmt;
use std::sync::LazyLock;

use emberlife_life::Turn;

use super::command::Dialog;
use super::command::{Command, Tool};
use super::dialog::PathUse;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// A capital letter, a digit or a symbol.
    Char(char),
    Function(u8),
    Enter,
    Space,
    Tab,
    Backspace,
    Del,
    Esc,
    Left,
    Right,
    Up,
    Down,
    PageUp,
    PageDown,
}

impl From<char> for Key {
    fn from(typed: char) -> Self {
        if typed == ' ' { Self::Space } else { Self::Char(typed.to_ascii_uppercase()) }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Char(symbol) => write!(f, "{symbol}"),
            Self::Function(number) => write!(f, "F{number}"),
            named => write!(f, "{named:?}"),
        }
    }
}

/// Which viewer a key is pressed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    Window,
    Browser,
    Terminal,
}

impl Viewer {
    /// The one that has the panels in this build.
    pub const GRAPHICAL: Self =
        if emberlife_base::IN_BROWSER { Self::Browser } else { Self::Window };
}

/// A key with its modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chord {
    pub key: Key,
    /// Cmd in a window on macOS.
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
}

pub fn plain(key: impl Into<Key>) -> Chord {
    Chord { key: key.into(), ctrl: false, alt: false, shift: false }
}

pub fn ctrl(key: impl Into<Key>) -> Chord {
    Chord { ctrl: true, ..plain(key) }
}

fn alt(key: impl Into<Key>) -> Chord {
    Chord { alt: true, ..plain(key) }
}

fn shift(chord: Chord) -> Chord {
    Chord { shift: true, ..chord }
}

impl Chord {
    /// The chord that the manual writes as `text`.
    #[cfg(test)]
    pub fn parse(text: &str) -> Self {
        bindings(Viewer::Window)
            .map(|bound| bound.0)
            .find(|key| key.label(Viewer::Terminal) == text)
            .expect(text)
    }

    /// The command that this chord gives in `viewer`, if any. Shift is ignored on symbols and
    /// digits, since layouts differ in which need it. A terminal cannot tell Shift from Caps Lock,
    /// so there a capital with no command of its own counts as the small letter.
    pub fn command(self, viewer: Viewer) -> Option<Command> {
        let find = |wanted| {
            let (_, command) = bindings(viewer).find(|&(chord, _)| chord == wanted)?;
            Some(command.clone())
        };
        let unshifted = Chord { shift: false, ..self };
        match self.key {
            Key::Char(symbol) if !symbol.is_ascii_alphabetic() => find(unshifted),
            Key::Char(_) if viewer == Viewer::Terminal => find(self).or_else(|| find(unshifted)),
            _ => find(self),
        }
    }

    /// The chord that takes this one's place in a browser, which keeps some for itself. `None`
    /// means that it has no substitute.
    fn in_browser(self) -> Option<Chord> {
        match self.key {
            Key::Char(letter @ ('N' | 'T' | 'W')) if self.ctrl => Some(alt(letter)),
            Key::Char('C') if self.ctrl && self.shift => Some(shift(alt('C'))),
            Key::Tab if self.ctrl && self.shift => Some(plain(':')),
            Key::Tab | Key::Char('Q' | 'R') if self.ctrl => None,
            Key::Function(5) if !self.ctrl => Some(alt('P')),
            Key::Function(6) if !self.ctrl => Some(alt('B')),
            Key::Function(7) if !self.ctrl => Some(alt('L')),
            _ => Some(self),
        }
    }

    /// Whether a terminal reports this chord in a way that tells it from every other.
    fn works_in_terminal(self) -> bool {
        // A terminal cannot tell Shift from Caps Lock, so Shift with a letter is not offered there.
        // Shift+N is the exception: plain N has no command, so Caps Lock cannot cause a mix-up.
        let is_capital = self.shift && matches!(self.key, Key::Char(letter) if letter != 'N');
        // A terminal sends Ctrl+Shift+Z as it does Ctrl+Z, for example, and Ctrl+I as Tab.
        let is_lost =
            self.ctrl && (self.shift || matches!(self.key, Key::Tab | Key::Space | Key::Char('I')));
        !is_capital && !is_lost
    }

    /// The chord as the help writes it, such as `Ctrl+Shift+S`.
    fn label(self, viewer: Viewer) -> String {
        // macOS keeps Cmd+Tab and Cmd+Space for itself, so there those two take Control.
        let is_on_mac = cfg!(target_os = "macos") && viewer == Viewer::Window;
        let is_command = is_on_mac && !matches!(self.key, Key::Tab | Key::Space);
        let ctrl = if is_command { "Cmd+" } else { "Ctrl+" };
        let held = |held, name| if held { name } else { "" };
        format!(
            "{}{}{}{}",
            held(self.ctrl, ctrl),
            held(self.alt, "Alt+"),
            held(self.shift, "Shift+"),
            self.key
        )
    }
}

/// Where a row of the table works.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Works {
    Everywhere,
    InWindow,
}

pub struct Row {
    pub group: &'static str,
    pub action: &'static str,
    keys: Vec<(Chord, Command)>,
    works: Works,
}

impl Row {
    /// The keys that work in `viewer`, as they are pressed there, each with its command.
    fn keys(&self, viewer: Viewer) -> impl Iterator<Item = (Chord, &Command)> {
        let in_viewer = move |chord: Chord| match viewer {
            Viewer::Window => Some(chord),
            Viewer::Browser => chord.in_browser(),
            Viewer::Terminal => {
                let works = self.works == Works::Everywhere && chord.works_in_terminal();
                if works { Some(chord) } else { None }
            }
        };
        self.keys.iter().filter_map(move |(chord, command)| Some((in_viewer(*chord)?, command)))
    }

    /// The names of this row's keys that work in `viewer`, of which there may be none. A row of the
    /// four arrows gets one name, so `Alt+Left` and its fellows become `Alt+Arrows`. The ten digits
    /// become `0-9`.
    pub fn labels(&self, viewer: Viewer) -> Vec<String> {
        match self.keys(viewer).next() {
            Some((first, Command::Arrow { .. } | Command::Move(..))) => {
                vec![first.label(viewer).replace("Left", "Arrows")]
            }
            Some((_, Command::SetState(_))) => vec!["0-9".into()],
            _ => self.keys(viewer).map(|(chord, _)| chord.label(viewer)).collect(),
        }
    }
}

/// What the mouse does, for the help screen.
pub const MOUSE: [(&str, &str); 5] = [
    ("Wheel, pinch", "Zoom about the pointer"),
    ("Middle or right drag", "Move the view"),
    ("Left drag", "Draw, select or move the view"),
    ("Shift+drag", "Draw a straight line"),
    ("Drag a selection", "Move its cells"),
];

/// What fingers do.
pub const TOUCH: [(&str, &str); 2] =
    [("One finger", "Draw, select or move the view"), ("Two fingers", "Zoom and move the view")];

fn bindings(viewer: Viewer) -> impl Iterator<Item = (Chord, &'static Command)> {
    table().iter().flat_map(move |row| row.keys(viewer))
}

/// The first key for a command, for the window's tooltips and menus.
pub fn shortcut(command: &Command) -> Option<String> {
    bindings(Viewer::GRAPHICAL)
        .find(|bound| bound.1 == command)
        .map(|bound| bound.0.label(Viewer::GRAPHICAL))
}

pub fn table() -> &'static [Row] {
    static TABLE: LazyLock<Vec<Row>> = LazyLock::new(build);
    &TABLE
}

/// Makes the key table. Its groups and rows are in the order in which the help shows them.
fn build() -> Vec<Row> {
    use Command::*;
    use Key::{
        Backspace, Del, Down, Enter, Esc, Function, Left, PageDown, PageUp, Right, Space, Tab, Up,
    };
    let directions = [(Left, -1, 0), (Right, 1, 0), (Up, 0, -1), (Down, 0, 1)];
    let arrows = |select| {
        directions
            .map(|(key, dx, dy)| (Chord { shift: select, ..plain(key) }, Arrow { dx, dy, select }))
            .to_vec()
    };
    let nudges = |by: i64| {
        directions
            .map(|(key, dx, dy)| (Chord { shift: by > 1, ..alt(key) }, Move(by * dx, by * dy)))
            .to_vec()
    };
    let states = (0..=9).map(|state| (plain(char::from(b'0' + state)), SetState(state))).collect();
    // A command on a capital also has a chord with Alt, which works in a terminal.
    let capital = |letter, other| [shift(plain(letter)), alt(other)];
    // `any` binds several chords to one command.
    let any = |chords: &[Chord], command: Command| {
        chords.iter().map(|&chord| (chord, command.clone())).collect::<Vec<_>>()
    };
    let path = |what| Show(Dialog::Path(what));
    let tool = |number, tool| (plain(Function(number)), SetTool(tool));
    let turn = |symbol, turn| (plain(symbol), Turn(turn));
    let everywhere = |action, keys| (action, keys, Works::Everywhere);
    let in_window = |action, keys| (action, keys, Works::InWindow);

    let time = vec![
        everywhere("Run, or pause", any(&[plain(Enter)], Play)),
        everywhere("Pause, or go on one generation", any(&[plain(Space)], StepOnce)),
        everywhere("Go on one frame at this speed", any(&[plain(Tab), plain('\\')], Step)),
        everywhere("Go back one generation", any(&[plain('B'), plain(Backspace)], Back)),
        everywhere("Run faster", any(&[plain('+'), plain('=')], Faster)),
        everywhere("Run slower", any(&[plain('-')], Slower)),
        everywhere("Return to the start", any(&[plain('R'), ctrl('R')], Reset)),
        everywhere("Make this generation the start", any(&capital('R', 'S'), MakeStart)),
        everywhere("Go to a generation", any(&[shift(plain('N'))], Show(Dialog::GoTo))),
        everywhere("Mark this generation to return to", any(&[plain('M')], Mark(String::new()))),
        everywhere("Show the graph and the snapshots", any(&[plain('G')], Snapshots)),
    ];
    let view = vec![
        everywhere("Zoom out, in", vec![(plain('['), Zoom(0.5)), (plain(']'), Zoom(2.0))]),
        everywhere("Move the view, cursor or paste", arrows(false)),
        everywhere("Fit the pattern; again, all of it", any(&[plain('F')], Fit)),
        everywhere("Fit the selection", any(&capital('F', 'F'), FitSelection)),
        everywhere("Go to a cell by its position", any(&capital('G', 'G'), Show(Dialog::Locate))),
        everywhere("Return to the previous view", any(&[plain('V')], PreviousView)),
        everywhere("Keep the pattern in view", any(&[plain('T')], Follow)),
        in_window("Show or hide grid lines", any(&[plain('L')], GridLines)),
        everywhere("Change the colours", any(&[plain('C')], NextPalette)),
        everywhere("Show or hide cells that just died", any(&[plain('O')], Ghosts)),
        everywhere("Show where activity has been", any(&[plain('A')], Heat)),
        in_window("Explain what each cell will do", any(&[plain('W')], Explain)),
        in_window(
            "Make the interface smaller, larger",
            vec![(ctrl('-'), Scale(-1)), (ctrl('='), Scale(1))],
        ),
        in_window("Fill the screen", any(&[plain(Function(11))], FullScreen)),
        in_window(
            "Present: only the world and its caption",
            any(&[shift(plain(Function(11)))], Present),
        ),
        everywhere(
            "Go to a tour's next stop, the one before",
            vec![(plain(PageDown), NextStop(1)), (plain(PageUp), NextStop(-1))],
        ),
    ];
    let edit = vec![
        in_window(
            "Choose the draw, select or pan tool",
            vec![tool(2, Tool::Draw), tool(4, Tool::Select), tool(5, Tool::Pan)],
        ),
        in_window(
            "Choose the state picker, flood fill",
            vec![tool(3, Tool::Pick), tool(6, Tool::Fill)],
        ),
        in_window("Choose the label tool", vec![tool(7, Tool::Label)]),
        everywhere("Choose the state to draw", states),
        everywhere(
            "Draw the state before, after",
            vec![(plain('{'), NextState(-1)), (plain('}'), NextState(1))],
        ),
        everywhere("Use a cursor; Space then draws", any(&[plain('E')], KeyboardEditing)),
        in_window("Copy the selection", any(&[ctrl('C')], Copy)),
        in_window(
            "Copy the world for posting",
            any(&[shift(ctrl('C'))], CopyForPosting { with_view: false }),
        ),
        everywhere("Cut, paste", vec![(ctrl('X'), Cut), (ctrl('V'), Paste)]),
        everywhere(
            "Paste where it was copied from",
            any(&[shift(ctrl('V')), alt('V')], PasteInPlace),
        ),
        everywhere("Paste by or, copy, xor or and", any(&capital('M', 'M'), NextPasteMode)),
        everywhere("Undo", any(&[ctrl('Z')], Undo)),
        everywhere("Redo", any(&[ctrl('Y'), shift(ctrl('Z'))], Redo)),
    ];
    let selection = vec![
        everywhere("Select with the cursor", arrows(true)),
        everywhere("Select every cell", any(&[ctrl('A')], SelectAll)),
        everywhere("Shrink the selection to its cells", any(&[plain('S')], Shrink)),
        everywhere("Move the selection one cell", nudges(1)),
        everywhere("Move it eight cells", nudges(8)),
        everywhere("Advance it alone one generation", any(&[ctrl(Space), plain('.')], Advance)),
        everywhere("Rewind a ship or an oscillator", any(&[plain(',')], Rewind)),
        everywhere("Carry it back to the start", any(&[plain('K')], CarryBack)),
        everywhere("Find its next copy", any(&[ctrl('F')], FindNext)),
        everywhere("Duplicate it", any(&[ctrl('D')], Duplicate)),
        everywhere(
            "Rotate it left, right",
            vec![turn('<', self::Turn::Anticlockwise), turn('>', self::Turn::Clockwise)],
        ),
        everywhere(
            "Flip it across, down",
            vec![turn('X', self::Turn::FlipX), turn('Y', self::Turn::FlipY)],
        ),
        everywhere("Erase it", any(&[plain(Del)], Delete)),
        everywhere("Erase all but it", any(&[shift(plain(Del))], ClearOutside)),
        everywhere("Invert it", any(&[ctrl('I'), alt('U')], Invert)),
        everywhere("Fill it, or the world, at random", any(&[ctrl('5')], RandomFill)),
    ];
    let world = vec![
        everywhere("Start a new world", any(&[ctrl('N')], Show(Dialog::NewWorld))),
        everywhere("Open a file", any(&[ctrl('O')], path(PathUse::Open))),
        in_window("Open what is on the clipboard", any(&[shift(ctrl('O'))], OpenClipboard)),
        everywhere("Save", any(&[ctrl('S')], Save)),
        in_window("Save under another name", any(&[shift(ctrl('S'))], path(PathUse::Save))),
        in_window(
            "Export a picture, an animation",
            vec![(ctrl('E'), path(PathUse::Picture)), (ctrl('G'), path(PathUse::Animation))],
        ),
        everywhere("Open a tab, close this one", vec![(ctrl('T'), NewTab), (ctrl('W'), CloseTab)]),
        everywhere("Go to the next tab", any(&[ctrl(Tab), plain(';')], NextTab(1))),
        in_window("Go to the tab before", any(&[shift(ctrl(Tab))], NextTab(-1))),
        everywhere("Browse the pattern library", any(&[plain('P')], Library)),
        everywhere("Read the pattern's comments", any(&capital('I', 'I'), Information)),
        everywhere("Say what kind of pattern it is", any(&[plain('I')], Identify)),
        everywhere("Count the objects it settles into", any(&capital('C', 'C'), Census)),
        in_window("Show what it becomes as you edit", any(&[shift(plain('O'))], Outcome)),
        in_window("Explore rules", any(&[plain('U')], RuleEditor)),
        everywhere("Change the rule or the grid", any(&[alt('R')], Show(Dialog::Rule))),
        everywhere("Convert to LifeHistory, or back", any(&[alt('H'), alt('J')], ToggleHistory)),
        in_window("Go to the menus", any(&[plain(Function(10))], Menus)),
        everywhere("Show this help", any(&[plain('H'), plain(Function(1))], Show(Dialog::Help))),
        everywhere("Stop, close or deselect", any(&[plain(Esc)], Cancel)),
        everywhere("Quit", any(&[ctrl('Q')], Quit)),
    ];

    let groups = [
        ("Time", time),
        ("View", view),
        ("Edit", edit),
        ("Selection", selection),
        ("World", world),
    ];
    let mut table = Vec::new();
    for (group, rows) in groups {
        table.extend(rows.into_iter().map(|(action, keys, works)| Row {
            group,
            action,
            keys,
            works,
        }));
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings() {
        for viewer in [Viewer::Window, Viewer::Browser] {
            let chords: Vec<_> = bindings(viewer).map(|(chord, _)| chord).collect();
            for (index, chord) in chords.iter().enumerate() {
                assert!(!chords[..index].contains(chord), "{chord:?}");
            }
        }
    }

    #[test]
    fn every_command_but_quit_has_a_key_that_a_browser_lets_through() {
        let kept = [
            ctrl('N'),
            ctrl('T'),
            ctrl('W'),
            ctrl('R'),
            ctrl(Key::Tab),
            shift(ctrl(Key::Tab)),
            plain(Key::Function(5)),
        ];
        for (_, command) in bindings(Viewer::Window).filter(|bound| *bound.1 != Command::Quit) {
            assert!(bindings(Viewer::Browser).any(|bound| bound.1 == command), "{command:?}");
        }
        assert_eq!(kept.map(|chord| chord.command(Viewer::Browser)), [const { None }; 7]);
    }

    #[test]
    fn in_a_terminal_every_key_works_as_the_help_prints_it() {
        for (chord, command) in bindings(Viewer::Terminal) {
            let as_printed = if matches!(chord.key, Key::Char(_)) { shift(chord) } else { chord };
            assert_eq!(as_printed.command(Viewer::Terminal).as_ref(), Some(command));
        }
    }

    #[test]
    fn the_manual_lists_the_key_table() {
        let manual = include_str!("../../docs/window.md");
        let line = |row: &Row| {
            let [window, terminal] = [Viewer::Window, Viewer::Terminal]
                .map(|viewer| row.labels(viewer).join("` `").replace("Cmd", "Ctrl"));
            let in_terminal = match terminal.as_str() {
                "" => "no".into(),
                same if same == window => "yes".into(),
                fewer => format!("`{fewer}`"),
            };
            format!("| `{window}` | {} | {in_terminal} |", row.action)
        };
        let rows = Vec::from_iter(table().iter().map(line)).join("\n");
        assert!(manual.contains(&rows), "docs/window.md should have:\n{rows}");
    }
}
