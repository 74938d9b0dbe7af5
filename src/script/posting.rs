//! Rewrites a script for a pattern that is written out or posted.

use super::words::scan;
use super::{Pastes, Script, Topic};
use crate::life::{Notes, Pattern, Rect};

/// Takes the commands on one topic out of the comments. A line that held nothing else goes too.
fn remove(comments: &mut Vec<String>, topic: Topic) {
    let script = Script::of(comments);
    let words = scan(comments).words;
    let commands = script.commands.iter().filter(|command| command.topic == topic);
    let unwanted = commands.flat_map(|command| &words[command.words.clone()]);
    let places = Vec::from_iter(unwanted.map(|word| (word.comment, word.bytes.clone())));
    // Going backwards leaves the earlier places as they were.
    for in_line in places.chunk_by(|one, other| one.0 == other.0).rev() {
        let index = in_line[0].0;
        let line = &mut comments[index];
        for (_, bytes) in in_line.iter().rev() {
            let end = bytes.end + usize::from(line[bytes.end..].starts_with(' '));
            line.replace_range(bytes.start..end, "");
        }
        if ["", "[[ ]]"].contains(&line.trim()) {
            comments.remove(index);
        }
    }
}

/// Makes a pattern's frame the box that its RLE will give, and returns it.
pub fn settle_frame(pattern: &mut Pattern) -> Rect {
    let frame = pattern.frame().unwrap_or(Rect::centred(1, 1));
    *pattern.notes.frame.insert(frame)
}

/// The cells already show the pastes made so far, so only those still to come are left in the
/// script. The pattern then goes on as its world would.
pub fn carry_on(pattern: &mut Pattern, pastes: &Pastes) {
    if pastes.is_empty() {
        return;
    }
    let corner = settle_frame(pattern).min;
    let now = pattern.generation;
    let comments = &mut pattern.notes.comments;
    remove(comments, Topic::Paste);
    comments.extend(pastes.commands(corner, now, now.saturating_add(1)));
}

/// Puts `commands` in place of those that set the opening view and speed.
pub fn set_opening_view(notes: &mut Notes, commands: &str) {
    remove(&mut notes.comments, Topic::OpeningView);
    let opens_script = |line: &String| line.split_whitespace().any(|word| word == "[[");
    let place = notes.comments.iter().position(opens_script);
    notes.comments.insert(place.unwrap_or(notes.comments.len()), format!("[[ {commands} ]]"));
}
