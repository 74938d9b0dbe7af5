//! Where the user's own files are kept.

use std::path::PathBuf;

use etcetera::BaseStrategy;

use crate::library::Library;

#[derive(Clone, Debug, Default)]
pub struct Folders {
    /// Settings, the tour and patterns. `None` for a user with no home.
    config: Option<PathBuf>,
    data: Option<PathBuf>,
}

impl Folders {
    /// The platform's usual places, or one folder named by `EMBERLIFE_HOME`.
    pub fn find() -> Self {
        if let Some(home) = std::env::var_os("EMBERLIFE_HOME").filter(|home| !home.is_empty()) {
            return Self::under(home.into());
        }
        let base = etcetera::choose_base_strategy().ok();
        Self {
            config: base.as_ref().map(|base| base.config_dir().join("emberlife")),
            data: base.as_ref().map(|base| base.data_dir().join("emberlife")),
        }
    }

    pub fn under(home: PathBuf) -> Self {
        Self { config: Some(home.clone()), data: Some(home) }
    }

    pub fn settings(&self) -> Option<PathBuf> {
        Some(self.config.as_ref()?.join("settings.toml"))
    }

    pub fn tour(&self) -> Option<PathBuf> {
        Some(self.config.as_ref()?.join("tour.toml"))
    }

    pub fn patterns(&self) -> Option<PathBuf> {
        Some(self.config.as_ref()?.join("patterns"))
    }

    pub fn autosaves(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("autosave"))
    }

    pub fn kernels(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("kernels.toml"))
    }

    pub fn library(&self) -> Library {
        Library::new(self.patterns().as_deref())
    }
}
