//! Splits a rule file into its sections, and reads those that describe the states.

use std::sync::Arc;

use emberlife_base::error::{Error, Result};

use super::lines::{Lines, number};
use super::{table, tree};
use crate::Rule;
use crate::rule::diagram::Diagram;

pub struct RuleFile {
    pub name: String,
    /// The whole file, which saves and RLE carry.
    pub text: String,
    pub diagram: Arc<Diagram>,
    /// One for each state.
    pub colours: Vec<Option<[u8; 3]>>,
    pub names: Vec<Option<String>>,
}

/// The name that a line gives, if it starts a rule file.
pub fn name_in(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace();
    words
        .next()
        .filter(|first| first.eq_ignore_ascii_case("@RULE"))
        .map(|_| words.next().unwrap_or_default())
}

/// The name in a file's opening line, if it is one that a pattern could ask for.
fn checked_name(opening: &str) -> Result<&str> {
    let Some(name) = name_in(opening) else {
        return Err(Error::invalid("a rule file starts with @RULE and the rule's name"));
    };
    if Rule::of_notation(name).is_some() {
        return Err(Error::invalid(format!(
            "{name} already spells a rule, so a pattern could not name this file; rename it"
        )));
    }
    let is_forbidden = |c: char| c.is_control() || ":,=/\\".contains(c);
    if name.is_empty() || name.contains(is_forbidden) {
        return Err(Error::invalid("@RULE needs a name, with none of : , = / \\"));
    }
    Ok(name)
}

/// The title and the lines of the first section that has one of the `titles`, without blank lines
/// and comments. The text's first line has the number `first`.
fn section<'a>(
    text: &'a str,
    first: i64,
    titles: &[&'static str],
) -> Option<(&'static str, Lines<'a>)> {
    let mut lines = (first..).zip(text.lines().map(str::trim));
    let (number, title) = lines.find_map(|(number, line)| {
        let word = line.split([' ', '\t', '#']).next()?;
        let title = titles.iter().find(|title| title.eq_ignore_ascii_case(word))?;
        Some((number, *title))
    })?;
    let body = lines.take_while(|(_, line)| !line.starts_with('@'));
    let content = body.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    Some((title, Lines { lines: Vec::from_iter(content).into_iter(), number }))
}

pub fn has_transitions(text: &str) -> bool {
    section(text, 1, &["@TABLE", "@TREE"]).is_some()
}

impl RuleFile {
    /// The first paragraph under its name, if that is short.
    pub fn description(&self) -> Option<String> {
        const MOST_BYTES: usize = 599;
        let after_name = self.text.trim_start().lines().skip(1).map(str::trim);
        let lines = after_name
            .skip_while(|line| line.is_empty())
            .take_while(|line| !line.is_empty() && !line.starts_with('@'));
        let paragraph = Vec::from_iter(lines).join(" ");
        if paragraph.is_empty() || paragraph.len() > MOST_BYTES {
            return None;
        }
        Some(paragraph.replace(char::is_control, " "))
    }

    /// Reads a whole rule file. Errors start with `source` and a line's number, where the text's
    /// first line has the number `first`.
    pub fn parse(text: String, source: &str, first: i64) -> Result<Self> {
        let blame = |line: i64, error: Error| error.at(format_args!("{source}:{}", line.max(1)));
        let (line, opening) = (first..)
            .zip(text.lines())
            .find(|(_, line)| !line.trim().is_empty())
            .unwrap_or((first, ""));
        let name = checked_name(opening).map_err(|error| blame(line, error))?.to_owned();
        let (title, mut lines) = section(&text, first, &["@TABLE", "@TREE"])
            .ok_or_else(|| blame(line, Error::invalid("there is no @TABLE or @TREE section")))?;
        // `lines.number` is that of the line last read, which so far is the section's title.
        let heading = lines.number;
        let read = if title == "@TABLE" { table::read(&mut lines) } else { tree::read(&mut lines) };
        let (states, diagram) = read.map_err(|error| blame(lines.number, error))?;
        // This is what a dead cell with only dead neighbours becomes.
        let state = diagram.next([0; 9]);
        if state != 0 {
            let cause =
                format!("empty space must stay empty, but this rule turns it to state {state}");
            return Err(blame(heading, Error::invalid(cause)));
        }

        let mut colours = vec![None; states];
        let mut names = vec![None; states];
        if let Some((_, mut lines)) = section(&text, first, &["@COLORS"]) {
            let read = lines.try_for_each(|line| read_colour(line, &mut colours));
            read.map_err(|error| blame(lines.number, error))?;
        }
        if let Some((_, mut lines)) = section(&text, first, &["@NAMES"]) {
            let read = lines.try_for_each(|line| read_name(line, &mut names));
            read.map_err(|error| blame(lines.number, error))?;
        }
        Ok(Self { name, text, diagram: diagram.into(), colours, names })
    }
}

/// Reads a line of `@COLORS`. Four numbers are a state and its red, green and blue. Six are the two
/// colours at the ends of a gradient over all states but 0. Whatever follows is ignored. As in
/// Golly, so is a line with no numbers, or for a state that the rule lacks.
fn read_colour(line: &str, colours: &mut [Option<[u8; 3]>]) -> Result<()> {
    let words = line
        .split('#')
        .next()
        .unwrap_or_default()
        .split([' ', '\t', ','])
        .filter(|word| !word.is_empty());
    let numbers = Vec::from_iter(words.map_while(|word| word.parse::<u32>().ok()));
    let channel = |value: u32| {
        u8::try_from(value).map_err(|_| Error::invalid("a colour's parts are 0 to 255"))
    };
    let colour =
        |rgb: &[u32]| Ok::<_, Error>([channel(rgb[0])?, channel(rgb[1])?, channel(rgb[2])?]);
    match numbers.len() {
        0 => {}
        1..4 => {
            return Err(Error::invalid(
                "a colour takes four numbers: the state, red, green and blue",
            ));
        }
        4 | 5 => {
            if let Some(slot) = colours.get_mut(numbers[0] as usize) {
                *slot = Some(colour(&numbers[1..])?);
            }
        }
        _ => {
            let from = colour(&numbers)?;
            let to = colour(&numbers[3..])?;
            // The gradient runs from state 1 to the last. With two states it still has one step,
            // which avoids dividing by 0.
            let steps = colours.len().max(3) - 2;
            for (step, slot) in colours[1..].iter_mut().enumerate() {
                let mix = |i: usize| {
                    (usize::from(from[i]) * (steps - step) + usize::from(to[i]) * step) / steps
                };
                *slot = Some(std::array::from_fn(|i| mix(i) as u8));
            }
        }
    }
    Ok(())
}

/// Reads a line of `@NAMES`, which is a state and its name. A state that the rule lacks is ignored.
fn read_name(line: &str, names: &mut [Option<String>]) -> Result<()> {
    let (state, name) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    if let Some(slot) = names.get_mut(number::<usize>(state)?) {
        *slot = Some(name.trim().replace(char::is_control, " ")).filter(|name| !name.is_empty());
    }
    Ok(())
}
