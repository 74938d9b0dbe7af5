//! The key table. It drives the window, the terminal, the help screens and the manual.

use std::fmt;
use std::sync::LazyLock;

use super::{Command, Dialog, PathUse, Tool};
use crate::life::Turn;

/// A key with its modifiers, written as in the table: `Ctrl+Shift+Z`, `Left`, `<`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chord {
    /// A capital letter, a symbol, or a name such as `Enter`.
    pub key: String,
    /// Cmd on macOS.
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
}

impl Chord {
    pub fn parse(text: &str) -> Self {
        let mut key = text;
        let [ctrl, alt, shift] = ["Ctrl+", "Alt+", "Shift+"]
            .map(|prefix| key.strip_prefix(prefix).map(|rest| key = rest).is_some());
        Self { key: key.into(), ctrl, alt, shift }
    }

    pub fn command(&self) -> Option<Command> {
        self.find(table().iter())
    }

    pub fn terminal_command(&self) -> Option<Command> {
        self.find(table().iter().filter(|row| row.in_terminal))
    }

    /// Layouts differ in which symbols and digits need Shift, so there it does not count.
    fn find<'a>(&self, rows: impl Iterator<Item = &'a Row>) -> Option<Command> {
        let is_symbol = matches!(self.key.as_bytes(), [byte] if !byte.is_ascii_alphabetic());
        let chord = Chord { shift: self.shift && !is_symbol, ..self.clone() };
        rows.flat_map(|row| &row.keys).find(|(known, _)| *known == chord).map(|(_, command)| command.clone())
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ctrl = if cfg!(target_os = "macos") { "Cmd+" } else { "Ctrl+" };
        let prefixes = [(self.ctrl, ctrl), (self.alt, "Alt+"), (self.shift, "Shift+")];
        prefixes.iter().filter(|prefix| prefix.0).try_for_each(|prefix| f.write_str(prefix.1))?;
        f.write_str(&self.key)
    }
}

pub struct Row {
    pub group: &'static str,
    pub action: &'static str,
    keys: Vec<(Chord, Command)>,
    /// Whether it works in a terminal too.
    pub in_terminal: bool,
}

impl Row {
    pub fn keys(&self) -> String {
        match &self.keys[..] {
            [(first, Command::Arrow { .. }), ..] => first.to_string().replace("Left", "Arrows"),
            keys => keys.iter().map(|(chord, _)| chord.to_string()).collect::<Vec<_>>().join("  "),
        }
    }
}

/// What the mouse does, for the help screen.
pub const MOUSE: [(&str, &str); 3] = [
    ("Wheel, pinch", "Zoom about the pointer"),
    ("Middle or right drag", "Pan"),
    ("Left drag", "Draw, select or pan"),
];

/// The first key for a command, for tooltips and menus.
pub fn shortcut(command: &Command) -> Option<String> {
    table()
        .iter()
        .flat_map(|row| &row.keys)
        .find(|(_, bound)| bound == command)
        .map(|(chord, _)| chord.to_string())
}

pub fn table() -> &'static [Row] {
    static TABLE: LazyLock<Vec<Row>> = LazyLock::new(build);
    &TABLE
}

#[rustfmt::skip]
fn build() -> Vec<Row> {
    use Command::*;
    const BOTH: bool = true;
    const WINDOW: bool = false;
    let arrows = |prefix: &str, select| {
        [("Left", -1, 0), ("Right", 1, 0), ("Up", 0, -1), ("Down", 0, 1)]
            .map(|(key, dx, dy)| (Chord::parse(&format!("{prefix}{key}")), Arrow { dx, dy, select }))
            .to_vec()
    };
    let keys = |chords: &[&str], command: Command| chords.iter().map(|text| (Chord::parse(text), command.clone())).collect::<Vec<_>>();
    let pair = |a, first, b, second| [keys(&[a], first), keys(&[b], second)].concat();
    let rows = [
        ("Time", "Run or pause", keys(&["Enter"], Play), BOTH),
        ("Time", "Pause, step or toggle", keys(&["Space"], Nudge), BOTH),
        ("Time", "One step at this speed", keys(&["Tab", "\\"], Step), BOTH),
        ("Time", "Back one generation", keys(&["B", "Backspace"], Back), BOTH),
        ("Time", "Faster", keys(&["+", "="], Faster), BOTH),
        ("Time", "Slower", keys(&["-"], Slower), BOTH),
        ("Time", "Reset", keys(&["R", "Ctrl+R"], Reset), BOTH),
        ("Time", "Go to generation", keys(&["Shift+N"], Show(Dialog::GoTo)), BOTH),
        ("Time", "Take a snapshot", keys(&["M"], Mark(String::new())), WINDOW),
        ("Time", "Snapshots and graph", keys(&["G"], Snapshots), WINDOW),
        ("View", "Zoom out, in", pair("[", Zoom(0.5), "]", Zoom(2.0)), BOTH),
        ("View", "Pan, or move the cursor", arrows("", false), BOTH),
        ("View", "Fit", keys(&["F"], Fit), BOTH),
        ("View", "Follow the pattern", keys(&["T"], Follow), BOTH),
        ("View", "Grid lines", keys(&["L"], GridLines), WINDOW),
        ("View", "Next palette", keys(&["C"], NextPalette), BOTH),
        ("View", "Explain the next step", keys(&["W"], Explain), WINDOW),
        ("View", "Identify", keys(&["I"], Identify), BOTH),
        ("View", "Smaller, larger interface", pair("Ctrl+-", Scale(-1), "Ctrl+=", Scale(1)), WINDOW),
        ("View", "Full screen", keys(&["F11"], FullScreen), WINDOW),
        ("Edit", "Draw, select, pan tool", [pair("F2", SetTool(Tool::Draw), "F4", SetTool(Tool::Select)), keys(&["F5"], SetTool(Tool::Pan))].concat(), WINDOW),
        ("Edit", "Edit with the keyboard", keys(&["E"], KeyboardEditing), BOTH),
        ("Edit", "Select with the cursor", arrows("Shift+", true), BOTH),
        ("Edit", "Select all", keys(&["Ctrl+A"], SelectAll), BOTH),
        ("Edit", "Copy", keys(&["Ctrl+C"], Copy), WINDOW),
        ("Edit", "Cut, paste", pair("Ctrl+X", Cut, "Ctrl+V", Paste), BOTH),
        ("Edit", "Clear the selection", keys(&["Del"], Delete), BOTH),
        ("Edit", "Rotate left, right", pair("<", Turn(self::Turn::Anticlockwise), ">", Turn(self::Turn::Clockwise)), BOTH),
        ("Edit", "Flip across, down", pair("X", Turn(self::Turn::FlipX), "Y", Turn(self::Turn::FlipY)), BOTH),
        ("Edit", "Undo", keys(&["Ctrl+Z"], Undo), BOTH),
        ("Edit", "Redo", keys(&["Ctrl+Y", "Ctrl+Shift+Z"], Redo), BOTH),
        ("Edit", "Random fill", keys(&["Ctrl+5"], RandomFill), BOTH),
        ("World", "New world", keys(&["Ctrl+N"], Show(Dialog::NewWorld)), BOTH),
        ("World", "Open", keys(&["Ctrl+O"], Show(Dialog::Path(PathUse::Open))), BOTH),
        ("World", "Open the clipboard", keys(&["Ctrl+Shift+O"], OpenClipboard), WINDOW),
        ("World", "Save", keys(&["Ctrl+S"], Save), BOTH),
        ("World", "Save as", keys(&["Ctrl+Shift+S"], Show(Dialog::Path(PathUse::Save))), WINDOW),
        ("World", "Export picture, film", pair("Ctrl+E", Show(Dialog::Path(PathUse::Picture)), "Ctrl+G", Show(Dialog::Path(PathUse::Film))), WINDOW),
        ("World", "Pattern library", keys(&["P"], Library), WINDOW),
        ("World", "Rule and grid", keys(&["Alt+R"], Show(Dialog::Rule)), BOTH),
        ("World", "Help", keys(&["H", "F1"], Show(Dialog::Help)), BOTH),
        ("World", "Cancel", keys(&["Esc"], Cancel), BOTH),
        ("World", "Quit", keys(&["Ctrl+Q"], Quit), BOTH),
    ];
    rows.into_iter().map(|(group, action, keys, in_terminal)| Row { group, action, keys, in_terminal }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings() {
        let chords: Vec<_> = table().iter().flat_map(|row| &row.keys).map(|(chord, _)| chord).collect();
        for (index, chord) in chords.iter().enumerate() {
            assert!(!chords[..index].contains(chord), "{chord}");
        }
    }

    #[test]
    fn the_manual_lists_the_key_table() {
        let manual = include_str!("../../docs/window.md");
        let line = |row: &Row| {
            format!("| `{}` | {} |", row.keys().replace("Cmd", "Ctrl").replace("  ", "` `"), row.action)
        };
        let missing: Vec<_> = table().iter().map(line).filter(|line| !manual.contains(line)).collect();
        assert!(missing.is_empty(), "docs/window.md lacks:\n{}", missing.join("\n"));
    }
}
