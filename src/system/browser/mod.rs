//! Autosaves, jobs and settings in a web page.

mod autosave;
mod job;
mod wire;
mod worker;

use std::path::Path;

pub use autosave::{Autosave, Claim};
use emberlife_base::error::Result;
pub use job::Job;

use crate::system::page;
pub use crate::system::page::reduces_motion;

/// A page that is allowed no storage has none.
pub fn read_settings(_: &Path) -> Result<Option<String>> {
    Ok(page::read_settings().ok().flatten())
}

pub fn write_settings(_: &Path, text: &str) -> Result<()> {
    page::write_settings(text).map_err(|thrown| page::refusal("the settings", thrown))
}
