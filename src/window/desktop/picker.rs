//! The system's own open and save dialogs, run beside the window.

use std::path::Path;
use std::pin::Pin;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use winit::window::Window;

use crate::control::PathUse;
use crate::window::viewer::{Arrival, Mailbox, Picked};

/// A missing dialog answers exactly as Cancel does, but sooner than any person could.
const TOO_SOON: Duration = Duration::from_millis(600);

pub struct Picker {
    pub what: PathUse,
    answer: Receiver<Picked>,
}

impl Picker {
    /// The viewer is woken once there is an answer.
    pub fn open(what: PathUse, suggested: &Path, window: &Window, mailbox: Mailbox) -> Self {
        let dialog = rfd::AsyncFileDialog::new().set_title(what.title()).set_parent(window);
        // macOS needs the dialog to start on this thread; only the waiting moves to another.
        let choice: Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> =
            if matches!(what, PathUse::Open | PathUse::Script) {
                Box::pin(dialog.set_directory(suggested).pick_file())
            } else {
                let name = suggested.file_name().unwrap_or_default().to_string_lossy();
                Box::pin(
                    dialog
                        .set_directory(suggested.parent().unwrap_or(suggested))
                        .set_file_name(name)
                        .save_file(),
                )
            };
        let (sender, answer) = channel();
        std::thread::spawn(move || {
            let started = Instant::now();
            let picked = match pollster::block_on(choice) {
                Some(file) => Picked::Path(file.into()),
                None if started.elapsed() < TOO_SOON => Picked::NoDialog,
                None => Picked::Cancelled,
            };
            if sender.send(picked).is_ok() {
                mailbox.post(Arrival::Wake);
            }
        });
        Self { what, answer }
    }

    pub fn answer(&self) -> Option<Picked> {
        self.answer.try_recv().ok()
    }
}
