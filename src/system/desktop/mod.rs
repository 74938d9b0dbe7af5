//! Autosaves, jobs and settings where there are threads and a disk.

mod autosave;
mod job;
mod python;

use std::io::{ErrorKind, Write};
use std::path::Path;

pub use autosave::{Autosave, Claim};
use emberlife_base::error::{Error, Result};
use emberlife_formats::AtomicFile;
pub use job::Job;

/// `None` if there are none yet.
pub fn read_settings(path: &Path) -> Result<Option<String>> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(Error::invalid),
    }
}

pub fn write_settings(path: &Path, text: &str) -> Result<()> {
    let failed = |error| Error::write(path.display(), error);
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(failed)?;
    let mut file = AtomicFile::create(path)?;
    file.write_all(text.as_bytes()).map_err(failed)?;
    file.commit()
}

/// winit does not pass on a desktop's wish for less motion, so there only the setting counts.
pub fn reduces_motion() -> bool {
    false
}
