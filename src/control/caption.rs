//! A tab's caption. It is kept among the pattern's comments, so every save and autosave has it.

use emberlife_life::Notes;

/// What each comment that holds a line of the caption starts with.
const MARK: &str = "Caption: ";

pub fn of(notes: &Notes) -> String {
    Vec::from_iter(notes.comments.iter().filter_map(|line| line.strip_prefix(MARK))).join("\n")
}

/// The notes with another caption, which may be empty.
pub fn replaced(notes: &Notes, caption: &str) -> Notes {
    // Two brackets in a comment would open a viewer script, so they are parted.
    // A run of three or more still has a pair after the first pass.
    let caption = caption.trim().replace("[[", "[ [").replace("[[", "[ [");
    let lines = caption.lines().map(|line| format!("{MARK}{line}"));
    let others = notes.comments.iter().filter(|line| !line.starts_with(MARK)).cloned();
    Notes { comments: lines.chain(others).collect(), ..notes.clone() }
}
