//! Standard output, standard error and the progress bar.

use std::fmt::Display;
use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
pub use emberlife_base::wording::{note, warn};
use indicatif::{ProgressBar, ProgressStyle};

use super::pipes::MayClose;
use crate::cli::interrupt;

pub const STDOUT: &str = "standard output";

/// Work that ends sooner than this gets no progress bar.
const BAR_DELAY: Duration = Duration::from_millis(500);

pub fn stdout() -> impl Write {
    MayClose(std::io::stdout().lock())
}

/// Prints a line on standard output.
pub fn say(line: impl Display) -> Result<()> {
    writeln!(stdout(), "{line}").map_err(|error| Error::write(STDOUT, error))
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
    bar: Arc<OnceLock<ProgressBar>>,
}

fn new_bar(total: u64, unit: &'static str) -> ProgressBar {
    let template = "{wide_bar} {human_pos}/{human_len} {msg}, {rate}/s, {eta} left";
    let rate = |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = out.write_str(&emberlife_base::wording::rate(state.per_sec()));
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(total).with_style(style.with_key("rate", rate)).with_message(unit)
}

impl ProgressLine {
    pub fn new(total: u64) -> Self {
        Self::of(total, "generations")
    }

    pub fn of(total: u64, unit: &'static str) -> Self {
        Self { total, unit, started: Instant::now(), bar: Arc::default() }
    }

    /// The token for the work. Its reports move the bar, and Ctrl+C cancels it.
    pub fn progress(&self) -> Progress {
        self.progress_after(0)
    }

    /// The token for a later part of the work. Its reports move the bar on from `earlier`, the
    /// units that were done before it, and Ctrl+C cancels it.
    pub fn progress_after(&self, earlier: u64) -> Progress {
        let Self { total, unit, started, .. } = *self;
        let bar = self.bar.clone();
        interrupt::PROGRAM.with_listener(move |done| {
            if started.elapsed() > BAR_DELAY {
                bar.get_or_init(|| new_bar(total, unit)).set_position(earlier + done);
            }
        })
    }

    /// Runs `print` with the bar out of the way.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match self.bar.get() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}
