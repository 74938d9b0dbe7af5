//! What happens when the reader of a pipe goes away, as `head` does.
//!
//! A command that only prints then ends quietly. One that has been asked for a file goes on until
//! the file is written, and what it prints in the meantime is dropped.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use emberlife_base::error::Error;

static WRITES_A_FILE: AtomicBool = AtomicBool::new(false);

/// Whether an output is a file on disk, and not a pipe or a device.
pub fn is_on_disk(path: &Path) -> bool {
    path.is_file() || !path.exists()
}

/// A command calls this with each output that it has been asked for, before it prints anything.
pub fn expect_output(path: &Path) {
    if is_on_disk(path) {
        WRITES_A_FILE.store(true, Ordering::Relaxed);
    }
}

/// Whether an error only means that nobody is left to take the program's output.
pub fn ends_quietly(error: &Error) -> bool {
    let is_closed =
        matches!(error, Error::Write { source, .. } if source.kind() == ErrorKind::BrokenPipe);
    is_closed && !WRITES_A_FILE.load(Ordering::Relaxed)
}

fn is_dropped(error: &io::Error) -> bool {
    error.kind() == ErrorKind::BrokenPipe && WRITES_A_FILE.load(Ordering::Relaxed)
}

/// An output that may be a pipe.
pub struct MayClose<W>(pub W);

impl<W: Write> Write for MayClose<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(bytes) {
            Err(error) if is_dropped(&error) => Ok(bytes.len()),
            written => written,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self.0.flush() {
            Err(error) if is_dropped(&error) => Ok(()),
            flushed => flushed,
        }
    }
}

/// The outcome of the last write to an output that may be a pipe.
pub fn unless_closed(outcome: Result<(), Error>) -> Result<(), Error> {
    match outcome {
        Err(Error::Write { source, .. }) if is_dropped(&source) => Ok(()),
        outcome => outcome,
    }
}
