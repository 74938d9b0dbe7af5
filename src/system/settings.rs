//! The settings file.

use std::path::{Path, PathBuf};

use super::host::{read_settings, write_settings};
use crate::control::Settings;
use crate::error::{Error, Result};
use crate::formats::parse_toml;

/// Where the settings are written. `None` if the file could not be read, and so must be left alone.
pub struct Store(Option<PathBuf>);

fn read(path: &Path) -> Result<Settings> {
    let settings =
        read_settings(path)?.map_or(Ok(Settings::default()), |text| parse_toml(&text))?;
    if !Settings::SCALES.contains(&settings.scale)
        || settings.window.iter().any(|side| !(1..=16384).contains(side))
    {
        return Err(Error::invalid("scale must be 0.5 to 3, and each side of window 1 to 16384"));
    }
    Ok(settings)
}

impl Store {
    /// The settings, or the defaults and a warning.
    pub fn load(path: Option<PathBuf>) -> (Store, Settings, Option<String>) {
        let Some(path) = path else { return (Store(None), Settings::default(), None) };
        match read(&path) {
            Ok(settings) => (Store(Some(path)), settings, None),
            Err(error) => {
                let warning = format!(
                    "{}: {error}. Using the defaults, and leaving the file as it is.",
                    path.display()
                );
                (Store(None), Settings::default(), Some(warning))
            }
        }
    }

    /// Writes the settings, unless they are as the file has them or the file has since been broken.
    pub fn save(&self, settings: &Settings) -> Result<()> {
        let Some(path) = &self.0 else { return Ok(()) };
        if read(path).map_or(true, |stored| stored == *settings) {
            return Ok(());
        }
        let text = toml::to_string(settings)
            .map_err(|error| Error::write(path.display(), std::io::Error::other(error)))?;
        write_settings(path, &text)
    }
}
