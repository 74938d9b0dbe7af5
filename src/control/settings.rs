//! What is remembered from one run to the next.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::formats::{AtomicFile, parse_toml};
use crate::messages::error::{Error, Result};

const MOST_RECENT: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// A built-in name or a path.
    pub palette: String,
    /// The size of the interface, on top of the display's own scale.
    pub scale: f32,
    /// In logical pixels.
    pub window: [u32; 2],
    /// Latest first.
    pub recent: Vec<PathBuf>,
    /// Keys from a newer emberlife, which are written back as they are.
    #[serde(flatten)]
    unknown: toml::Table,
    /// Where to write them. `None` if the file there could not be read, and so must be left alone.
    #[serde(skip)]
    path: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            palette: "ember".into(),
            scale: 1.0,
            window: [1280, 720],
            recent: Vec::new(),
            unknown: toml::Table::new(),
            path: None,
        }
    }
}

impl Settings {
    pub const SCALES: std::ops::RangeInclusive<f32> = 0.5..=3.0;

    /// The settings, or the defaults and a warning.
    pub fn load(path: Option<PathBuf>) -> (Settings, Option<String>) {
        let Some(path) = path else { return Default::default() };
        match Self::read(&path) {
            Ok(settings) => (Settings { path: Some(path), ..settings }, None),
            Err(error) => {
                let warning = format!(
                    "{}: {error}. Using the defaults, and leaving the file as it is.",
                    path.display()
                );
                (Settings::default(), Some(warning))
            }
        }
    }

    fn read(path: &Path) -> Result<Settings> {
        let settings: Settings = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Settings::default(),
            text => parse_toml(&text.map_err(Error::invalid)?)?,
        };
        if !Self::SCALES.contains(&settings.scale)
            || settings.window.iter().any(|side| !(1..=16384).contains(side))
        {
            return Err(Error::invalid("scale must be 0.5 to 3, and each side of window 1 to 16384"));
        }
        Ok(settings)
    }

    /// Writes the settings, unless they are as the file has them or the file has since been broken.
    pub fn save(&self) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        if Self::read(path).map_or(true, |stored| Settings { path: self.path.clone(), ..stored } == *self) {
            return Ok(());
        }
        let failed = |error| Error::write(path.display(), error);
        let text = toml::to_string(self).map_err(std::io::Error::other).map_err(failed)?;
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(failed)?;
        let mut file = AtomicFile::create(path)?;
        file.write_all(text.as_bytes()).map_err(failed)?;
        file.commit()
    }

    pub fn remember(&mut self, path: &Path) {
        // TOML cannot hold a path that is not Unicode.
        let Some(path) =
            std::path::absolute(path).ok().filter(|path| path.to_str().is_some() && path.is_file())
        else {
            return;
        };
        self.recent.retain(|known| *known != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT);
    }
}
