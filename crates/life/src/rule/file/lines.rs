//! The lines of one section of a rule file, and the numbers in them.

use std::str::FromStr;

use emberlife_base::error::{Error, Result};

/// The lines of a section that say something, and which of them an error is blamed on.
pub(super) struct Lines<'a> {
    pub lines: std::vec::IntoIter<(i64, &'a str)>,
    pub number: i64,
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let line;
        (self.number, line) = self.lines.next()?;
        Some(line)
    }
}

pub(super) fn number<T: FromStr>(word: &str) -> Result<T> {
    word.trim()
        .parse()
        .map_err(|_| Error::invalid(format!("{:?} is not a whole number in range", word.trim())))
}

pub(super) fn state_count(word: &str) -> Result<usize> {
    let states = word.trim().parse().ok().filter(|states| (2..=256).contains(states));
    states.ok_or_else(|| Error::invalid("the number of states must be 2 to 256"))
}
