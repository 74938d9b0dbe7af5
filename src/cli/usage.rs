//! A command that is misspelt, or comes after its options, is taken for a pattern, and clap then
//! blames some other word. This finds the real cause.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use emberlife_base::error::Error;

use super::console::command_line;

/// A better message than `refusal`, if there is one. `words` leaves out the program's name.
///
/// ```text
/// emberlife -g 5 run glider    the command goes first: emberlife run -g 5 glider
/// emberlife rnu glider         there is no command "rnu"; did you mean run?
/// ```
pub fn explain(refusal: &clap::Error, program: &clap::Command, words: &[String]) -> Option<Error> {
    // clap gives `--help` and `--version` as errors too.
    if !refusal.use_stderr() {
        return None;
    }
    let first = words.first()?;
    let parses =
        |words: &[String]| program.clone().no_binary_name(true).try_get_matches_from(words).is_ok();
    // For each command, guess that it was misplaced or misspelt. A guess is right if the corrected
    // line parses.
    for command in program.get_subcommands().map(clap::Command::get_name) {
        let mut corrected = words.to_vec();
        let cause = if let Some(place) = words.iter().position(|word| word == command) {
            // This moves the command to the front.
            corrected[..=place].rotate_right(1);
            format!("the command goes first: emberlife {}", command_line(&corrected))
        } else if strsim::damerau_levenshtein(command, first) == 1 {
            corrected[0] = command.into();
            format!("there is no command \"{first}\"; did you mean {command}?")
        } else {
            continue;
        };
        if parses(&corrected) {
            return Some(Error::invalid(cause));
        }
    }
    let with_run = [&["run".to_owned()], words].concat();
    if refusal.kind() == ErrorKind::UnknownArgument && parses(&with_run) {
        let line = command_line(&with_run);
        return Some(Error::invalid(format!("those are options of run: emberlife {line}")));
    }
    match (refusal.kind(), refusal.get(ContextKind::InvalidSubcommand)) {
        (ErrorKind::ArgumentConflict, Some(ContextValue::String(extra))) => Some(Error::invalid(
            format!("expected a command or one pattern, but \"{extra}\" is a word too many"),
        )),
        _ => None,
    }
}
