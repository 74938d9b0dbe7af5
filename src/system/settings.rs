//! The settings file.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use emberlife_base::error::{Error, Result};
use emberlife_formats::parse_toml;

use super::host::{read_settings, write_settings};
use crate::control::Settings;

/// The sizes that a side of the window may have, in logical pixels.
const WINDOW_SIDES: RangeInclusive<u32> = 1..=16384;

pub struct Store {
    /// `None` if the file could not be read, and so must be left alone.
    path: Option<PathBuf>,
    /// This viewer's settings when it last read or wrote the file.
    known: Settings,
}

fn read(path: &Path) -> Result<Settings> {
    let Some(text) = read_settings(path)? else { return Ok(Settings::default()) };
    let settings: Settings = parse_toml(&text)?;
    let has_valid_window = settings.window.iter().all(|side| WINDOW_SIDES.contains(side));
    if !Settings::SCALES.contains(&settings.scale) || !has_valid_window {
        return Err(Error::invalid("scale must be 0.5 to 3, and each side of window 1 to 16384"));
    }
    Ok(settings)
}

impl Store {
    /// Returns the store, the settings in it, and perhaps a warning. A file that cannot be read
    /// gives the defaults, a warning, and a store that never writes.
    pub fn load(path: Option<PathBuf>) -> (Store, Settings, Option<String>) {
        let nowhere = Store { path: None, known: Settings::default() };
        let Some(path) = path else { return (nowhere, Settings::default(), None) };
        match read(&path) {
            Ok(settings) => (Store { path: Some(path), known: settings.clone() }, settings, None),
            Err(error) => {
                let warning = format!(
                    "{}: {error}. Using the defaults, and leaving the file as it is.",
                    path.display()
                );
                (nowhere, Settings::default(), Some(warning))
            }
        }
    }

    /// Writes what this viewer has changed, unless the file has since been broken. What another
    /// has written meanwhile is kept.
    pub fn save(&mut self, settings: &Settings) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let Ok(stored) = read(path) else { return Ok(()) };
        let changed = stored.with_changes(&self.known, settings);
        if changed != stored {
            let text = toml::to_string(&changed)
                .map_err(|error| Error::write(path.display(), std::io::Error::other(error)))?;
            write_settings(path, &text)?;
        }
        self.known = settings.clone();
        Ok(())
    }
}
