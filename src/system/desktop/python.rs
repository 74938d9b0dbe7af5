//! Runs one of Golly's scripts in a Python of its own, so that the viewer links none, and a script
//! that hangs or crashes loses nothing. `emberlife.golly.window` is the other end.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::process::command;
use emberlife_base::progress::Progress;
use emberlife_life::Rect;
use serde::Deserialize;
use serde_json::json;

use crate::control::Prompt;
use crate::control::report::{Errand, News, ScriptEnding};
use crate::files::patterns;

const ADVICE: &str = "scripts need a Python that has the emberlife package; install that with \
    pip, or name such a Python in EMBERLIFE_PYTHON";

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message {
    Show(String),
    Ask(Prompt),
    Failed(String),
    Done {
        generation: Option<u64>,
        selection: Option<[i64; 4]>,
        clipboard: Option<String>,
        message: String,
        fits: bool,
    },
}

/// A process that is ended when this is dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Process {
    /// Starts Python, and returns the lines that it will write.
    fn start(folder: &Path, log: &Path) -> std::io::Result<(Self, Receiver<String>)> {
        let usual = || OsString::from(if cfg!(windows) { "python" } else { "python3" });
        let mut child = command(std::env::var_os("EMBERLIFE_PYTHON").unwrap_or_else(usual))
            .args(["-m", "emberlife.golly.window"])
            // Python imports from its working folder, so that must hold nothing unknown.
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(log)?)
            .spawn()?;
        let output = BufReader::new(child.stdout.take().expect("it was piped"));
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            output.lines().map_while(|line| line.ok()).try_for_each(|line| sender.send(line))
        });
        Ok((Self(child), lines))
    }

    fn send(&mut self, message: &serde_json::Value) {
        // A process that has ended is found out when its output ends.
        let _ = writeln!(self.0.stdin.as_mut().expect("it was piped"), "{message}");
    }
}

/// Waits for the next item, or returns `None` if there will be no more.
fn wait_for(items: &Receiver<String>, progress: &Progress) -> Result<Option<String>> {
    loop {
        progress.check()?;
        match items.recv_timeout(Duration::from_millis(50)) {
            Ok(item) => return Ok(Some(item)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
        }
    }
}

fn clipboard_text() -> String {
    #[cfg(feature = "window")]
    if let Ok(text) = arboard::Clipboard::new().and_then(|mut clipboard| clipboard.get_text()) {
        return text;
    }
    String::new()
}

/// Why Python ended without a word, from the last line that it printed.
fn silent_end(log: &Path) -> Error {
    let log = String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned();
    Error::Unavailable(match log.lines().last().unwrap_or("it gave no reason") {
        last if last.contains("No module named") => ADVICE.into(),
        last => format!("Python ended before the script did: {last}"),
    })
}

/// Runs a script to its end. `tell` is given its messages and prompts, and `answers` has what the
/// user types.
///
/// The outer error means that the script could not be run, or was cancelled. The inner one is the
/// traceback of a script that raised an exception.
pub fn run(
    errand: &Errand,
    progress: &Progress,
    tell: impl Fn(News),
    answers: &Receiver<String>,
) -> Result<Result<ScriptEnding, String>> {
    emberlife_formats::refuse_foreign_script(&errand.script.display().to_string())?;
    let unwritable = |error| Error::write("the script's copy of the world", error);
    let folder = tempfile::tempdir().map_err(unwritable)?;
    let [world, result, log] = ["world", "result", "log"].map(|name| folder.path().join(name));
    std::fs::write(&world, patterns::exact_text(&errand.world)?).map_err(unwritable)?;
    let (mut python, lines) = Process::start(folder.path(), &log)
        .map_err(|error| Error::Unavailable(format!("Python did not start ({error}); {ADVICE}")))?;
    python.send(&json!({
        "script": std::path::absolute(&errand.script).map_err(Error::invalid)?.to_string_lossy(),
        "world": world.to_string_lossy(),
        "result": result.to_string_lossy(),
        "name": errand.name,
        "selection": errand.selection.map(Rect::corners),
        "clipboard": clipboard_text(),
    }));

    while let Some(line) = wait_for(&lines, progress)? {
        match serde_json::from_str(&line).map_err(Error::invalid)? {
            Message::Show(text) => tell(News::Message(text)),
            Message::Ask(prompt) => {
                tell(News::Prompt(prompt));
                python.send(&json!(wait_for(answers, progress)?.ok_or(Error::Interrupted)?));
            }
            Message::Failed(traceback) => return Ok(Err(traceback)),
            Message::Done { generation, selection, clipboard, message, fits } => {
                // The script's world comes back in the file `result`, if Python has written one.
                let world = result
                    .exists()
                    .then(|| crate::Pattern::open(&result))
                    .transpose()?
                    .map(|opened| opened.0);
                let selection = selection.map(Rect::from_corners).transpose()?;
                let ending =
                    ScriptEnding { world, generation, selection, clipboard, message, fits };
                return Ok(Ok(ending));
            }
        }
    }
    Err(silent_end(&log))
}
