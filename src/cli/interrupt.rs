//! Ctrl+C and termination. They end the program at once, unless something must be tidied up first.

use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;

pub const STATUS: u8 = 130;

/// How long [`defer_briefly`] waits: several slices of work, but not long for a person.
const GRACE: Duration = Duration::from_secs(1);

/// The token of the whole program, which the first signal cancels.
pub static PROGRAM: LazyLock<Progress> = LazyLock::new(Progress::default);

type Wake = Box<dyn Fn() + Send>;
static DEFERRED: Mutex<Option<Wake>> = Mutex::new(None);
static LAST_ACT: OnceLock<fn()> = OnceLock::new();

/// Installs the handler for Ctrl+C and termination. A signal normally ends the program at once. If
/// `defer` has been called, the first signal only cancels the work and calls the function that
/// `defer` was given, and it takes a second signal to end the program.
pub fn install() {
    use std::time::Instant;

    /// A signal that follows the first as soon as this is ignored. It is not the user insisting:
    /// `timeout` signals both its child and the child's group.
    const ECHO: Duration = Duration::from_millis(100);

    // Without a handler the signal still ends the program, only less tidily.
    let mut first_came: Option<Instant> = None;
    let _ = ctrlc::set_handler(move || {
        if first_came.is_some_and(|came| came.elapsed() < ECHO) {
            return;
        }
        first_came.get_or_insert_with(Instant::now);
        // `check` fails once `PROGRAM` is cancelled, so here it tells of an earlier signal.
        let is_repeat = check().is_err();
        PROGRAM.cancel();
        match &*DEFERRED.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(wake) if !is_repeat => wake(),
            _ => exit(),
        }
    });
}

fn exit() -> ! {
    if let Some(act) = LAST_ACT.get() {
        act();
    }
    std::process::exit(STATUS.into())
}

/// From now on the first signal only calls `wake` and cancels [`PROGRAM`].
pub fn defer(wake: impl Fn() + Send + 'static) {
    *DEFERRED.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(wake));
}

/// As [`defer`], but the program is ended if it does not stop soon, as it cannot while a pipe is
/// stalled.
pub fn defer_briefly() {
    defer(|| {
        std::thread::spawn(|| {
            std::thread::sleep(GRACE);
            exit()
        });
    });
}

/// Runs `act` if a signal ends the program before it has tidied up.
pub fn before_exit(act: fn()) {
    LAST_ACT.get_or_init(|| act);
}

pub fn check() -> Result<()> {
    PROGRAM.check()
}
