//! Changes some of a script's commands, and leaves the rest of the comments as they were written.

use std::ops::Range;

use super::words::scan;
use super::{Script, Topic};

/// The comments of `script`, with some commands replaced. `replace` is given each command's topic
/// and words, and returns `None` to keep them, or else the new text, which may be empty or several
/// lines. The result has an entry for each comment, which is `None` if that has lost all its words.
pub(super) fn replace_commands(
    comments: &[String],
    script: &Script,
    mut replace: impl FnMut(Topic, &[&str]) -> Option<String>,
) -> Vec<Option<String>> {
    let words = scan(comments).words;
    // Each comment's changes, from left to right.
    let mut changes = vec![Vec::new(); comments.len()];
    for command in &script.commands {
        let words = &words[command.words.clone()];
        let written = words.iter().map(|word| &comments[word.comment][word.bytes.clone()]);
        let Some(mut text) = replace(command.topic, &Vec::from_iter(written)) else { continue };
        // The new text takes the place of the first word, and the others go.
        for word in words {
            changes[word.comment].push((word.bytes.clone(), std::mem::take(&mut text)));
        }
    }
    comments.iter().zip(changes).map(|(line, changes)| changed(line, changes)).collect()
}

/// A line in which each range of bytes is replaced by its text. The ranges go from left to right.
/// Returns `None` if that leaves nothing, or only an empty pair of brackets.
///
/// For example, replacing both `STOP` and `9` by nothing turns `[[ STOP 9 GRID ]]` into
/// `[[ GRID ]]`, and turns `[[ STOP 9 ]]` into `None`.
fn changed(line: &str, changes: Vec<(Range<usize>, String)>) -> Option<String> {
    if changes.is_empty() {
        return Some(line.into());
    }
    let mut new = String::new();
    let mut copied = 0;
    for (bytes, text) in changes {
        new += &line[copied..bytes.start];
        new += &text;
        // A word that goes takes the blank after it along.
        let takes_blank = text.is_empty() && line[bytes.end..].starts_with(' ');
        copied = bytes.end + usize::from(takes_blank);
    }
    new += &line[copied..];
    if ["", "[[ ]]"].contains(&new.trim()) { None } else { Some(new.trim_end().into()) }
}

/// The comments that [`replace_commands`] has left, one line each.
pub(super) fn lines(comments: Vec<Option<String>>) -> Vec<String> {
    let mut lines = Vec::new();
    for comment in comments.iter().flatten() {
        lines.extend(comment.split('\n').map(String::from));
    }
    lines
}
