//! Autosaves, jobs and settings in a web page.

mod autosave;
mod job;
mod wire;
mod worker;

use std::path::Path;

pub use autosave::{Autosave, Claim};
pub use job::Job;

use crate::error::Result;
use crate::page;
pub use crate::page::reduces_motion;

/// A page that is allowed no storage has none.
pub fn read_settings(_: &Path) -> Result<Option<String>> {
    Ok(page::read_settings().ok().flatten())
}

pub fn write_settings(_: &Path, text: &str) -> Result<()> {
    page::write_settings(text).map_err(|thrown| page::refusal("the settings", thrown))
}
