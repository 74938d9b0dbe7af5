//! Ctrl+C and termination. They end the program at once, unless something must be tidied up first.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::messages::error::{Error, Result};

pub const STATUS: u8 = 130;

static ASKED: AtomicBool = AtomicBool::new(false);
type Wake = Box<dyn Fn() + Send>;
static DEFERRED: Mutex<Option<Wake>> = Mutex::new(None);
static LAST_ACT: OnceLock<fn()> = OnceLock::new();

pub fn install() {
    // Without a handler the signal still ends the program, only less tidily.
    let _ = ctrlc::set_handler(|| {
        let again = ASKED.swap(true, Ordering::Relaxed);
        match &*DEFERRED.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(wake) if !again => wake(),
            _ => {
                LAST_ACT.get().into_iter().for_each(|act| act());
                std::process::exit(STATUS.into())
            }
        }
    });
}

/// From now on the first signal only calls `wake` and makes [`check`] fail.
pub fn defer(wake: impl Fn() + Send + 'static) {
    *DEFERRED.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(wake));
}

/// Runs `act` if a second signal ends the program before it has tidied up.
pub fn before_exit(act: fn()) {
    LAST_ACT.get_or_init(|| act);
}

pub fn check() -> Result<()> {
    if ASKED.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
}

/// A writer that fails once the program is interrupted, so that a long write stops promptly.
pub struct Interruptible<W>(pub W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        check().map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
