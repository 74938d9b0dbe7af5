//! Where the user's own files are kept.

use std::path::PathBuf;

use emberlife_formats::Rulebook;
use emberlife_formats::library::Library;
use etcetera::BaseStrategy;

#[derive(Clone, Debug, Default)]
pub struct Folders {
    /// Settings, the tour, patterns and rules. `None` for a user with no home.
    config: Option<PathBuf>,
    data: Option<PathBuf>,
    /// An installed Golly's folder, which holds `Patterns` and `Rules`.
    golly: Option<PathBuf>,
    /// More folders of rule files, from `--rules`.
    pub more_rules: Vec<PathBuf>,
}

/// Golly's folder. `EMBERLIFE_GOLLY` may name it, or be empty to do without it. Otherwise the usual
/// places are searched for a folder whose name starts with Golly's and which holds `Patterns`.
fn find_golly() -> Option<PathBuf> {
    if let Some(named) = std::env::var_os("EMBERLIFE_GOLLY") {
        return if named.is_empty() { None } else { Some(named.into()) };
    }
    let systems = ["/usr/share", "/usr/local/share", "/opt", "/Applications"].map(PathBuf::from);
    let parents = systems
        .into_iter()
        .chain(std::env::var_os("ProgramFiles").map(PathBuf::from))
        .chain(std::env::home_dir());
    for parent in parents {
        let Ok(entries) = parent.read_dir() else { continue };
        for entry in entries.flatten() {
            let name = entry.file_name().to_ascii_lowercase();
            if name.as_encoded_bytes().starts_with(b"golly")
                && entry.path().join("Patterns").is_dir()
            {
                return Some(entry.path());
            }
        }
    }
    None
}

/// Where the user's own rule files are kept, unless the user has no home. It may not exist yet.
pub fn rules_folder() -> Option<PathBuf> {
    Folders::find().for_user("rules")
}

/// The folder of an installed Golly, whose patterns and rules are used if there is one.
pub fn golly_folder() -> Option<PathBuf> {
    find_golly()
}

impl Folders {
    /// The platform's usual places, or one folder named by `EMBERLIFE_HOME`.
    pub fn find() -> Self {
        if let Some(home) = std::env::var_os("EMBERLIFE_HOME").filter(|home| !home.is_empty()) {
            return Self { golly: find_golly(), ..Self::under(home.into()) };
        }
        let base = etcetera::choose_base_strategy().ok();
        Self {
            config: base.as_ref().map(|base| base.config_dir().join("emberlife")),
            data: base.as_ref().map(|base| base.data_dir().join("emberlife")),
            golly: find_golly(),
            more_rules: Vec::new(),
        }
    }

    pub fn under(home: PathBuf) -> Self {
        Self { config: Some(home.clone()), data: Some(home), ..Self::default() }
    }

    pub fn settings(&self) -> Option<PathBuf> {
        Some(self.config.as_ref()?.join("settings.toml"))
    }

    /// Where the user may put something. A browser has no such place.
    fn for_user(&self, name: &str) -> Option<PathBuf> {
        if emberlife_base::IN_BROWSER {
            return None;
        }
        Some(self.config.as_ref()?.join(name))
    }

    pub fn tour(&self) -> Option<PathBuf> {
        self.for_user("tour.toml")
    }

    pub fn patterns(&self) -> Option<PathBuf> {
        self.for_user("patterns")
    }

    pub fn autosaves(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("autosave"))
    }

    pub fn kernels(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("kernels.toml"))
    }

    pub fn rulebook(&self) -> Rulebook {
        let own = self.for_user("rules");
        let golly = self.golly.as_ref().map(|golly| golly.join("Rules"));
        Rulebook {
            folders: self.more_rules.iter().cloned().chain(own).collect(),
            golly,
            ..Rulebook::default()
        }
    }

    pub fn library(&self) -> Library {
        Library::new(self.patterns().as_deref())
            .with_golly(self.golly.as_ref().map(|golly| golly.join("Patterns")))
    }
}
