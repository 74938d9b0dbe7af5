//! Standard output, standard error and the progress bar.

use std::fmt::Display;
use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Error, Result};
pub use crate::wording::{note, warn};

pub const STDOUT: &str = "standard output";

/// Prints a line on standard output.
pub fn say(line: impl Display) -> Result<()> {
    writeln!(std::io::stdout(), "{line}").map_err(|error| Error::write(STDOUT, error))
}

/// Prints something for a person, or as one line of JSON.
pub fn answer(answer: &(impl Display + serde::Serialize), as_json: bool) -> Result<()> {
    if as_json {
        say(serde_json::to_string(answer).expect("an answer is plain data"))
    } else {
        say(answer)
    }
}

pub fn warn_all(warnings: impl IntoIterator<Item = String>) {
    for warning in warnings {
        warn(warning);
    }
}

/// Arguments as they would be typed in a shell.
pub fn command_line(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).expect("no argument can hold a NUL")
}

/// A bar on standard error, if that is a terminal and the work turns out to be long.
pub struct ProgressLine {
    total: u64,
    unit: &'static str,
    started: Instant,
    bar: Option<ProgressBar>,
}

impl ProgressLine {
    pub fn new(total: u64) -> Self {
        Self::of(total, "generations")
    }

    pub fn of(total: u64, unit: &'static str) -> Self {
        Self { total, unit, started: Instant::now(), bar: None }
    }

    /// Fails if the user has interrupted.
    pub fn reach(&mut self, done: u64) -> Result<()> {
        if self.started.elapsed() > Duration::from_millis(500) {
            let style = || {
                let template = "{wide_bar} {human_pos}/{human_len} {msg}, {rate}/s, {eta} left";
                let rate = |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
                    let _ = out.write_str(&crate::wording::rate(state.per_sec()));
                };
                ProgressStyle::with_template(template)
                    .expect("the template is valid")
                    .with_key("rate", rate)
            };
            self.bar
                .get_or_insert_with(|| {
                    ProgressBar::new(self.total).with_style(style()).with_message(self.unit)
                })
                .set_position(done);
        }
        crate::system::interrupt::check()
    }

    /// Runs `print` with the bar out of the way.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
