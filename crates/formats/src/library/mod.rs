//! The built-in patterns, the user's own from a folder, and those of an installed Golly.
//!
//! A *key* is a text without its case, blanks and joining marks, which is how names are compared.

#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use emberlife_base::divisors::greatest_common_divisor;
use emberlife_base::error::Result;
use serde::Deserialize;

use crate::{Format, Loaded, Packing, ReadOptions, read, read_file};

static BUILT_IN: LazyLock<Vec<Entry>> = LazyLock::new(built_in);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    StillLife,
    Oscillator,
    Spaceship,
    Gun,
    Puffer,
    Methuselah,
    OtherRule,
    Yours,
    Golly,
}

impl Kind {
    pub const ALL: [Kind; 9] = [
        Self::StillLife,
        Self::Oscillator,
        Self::Spaceship,
        Self::Gun,
        Self::Puffer,
        Self::Methuselah,
        Self::OtherRule,
        Self::Yours,
        Self::Golly,
    ];

    /// The heading over the patterns of this kind.
    pub fn title(self) -> &'static str {
        match self {
            Self::StillLife => "Still lifes",
            Self::Oscillator => "Oscillators",
            Self::Spaceship => "Spaceships",
            Self::Gun => "Guns",
            Self::Puffer => "Puffers",
            Self::Methuselah => "Methuselahs",
            Self::OtherRule => "Other rules",
            Self::Yours => "Your patterns",
            Self::Golly => "Golly's collection",
        }
    }
}

/// What is known of a pattern's future. The tests check every figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    pub period: Option<u64>,
    /// How far the pattern, or a puffer's engine, moves each period.
    pub dx: i64,
    pub dy: i64,
    /// The generation at which only still lifes, oscillators and escaping spaceships are left.
    pub lifespan: Option<u64>,
    /// The population at that generation.
    pub final_population: Option<u64>,
    /// Cells added each period by a gun or a puffer, once it is under way.
    pub growth: Option<u64>,
}

impl Facts {
    /// The speed and the direction, as in `c/4 diagonal`, where c is one cell a generation. A
    /// pattern that stays put has none.
    fn velocity(&self, period: u64) -> Option<String> {
        let (dx, dy) = (self.dx.unsigned_abs(), self.dy.unsigned_abs());
        let longer = dx.max(dy);
        let shorter = dx.min(dy);
        let direction = match shorter {
            0 => "orthogonal",
            _ if shorter == longer => "diagonal",
            _ => return Some(format!("({longer},{shorter})c/{period} oblique")),
        };
        if longer == 0 {
            return None;
        }
        // The fraction is put in its lowest terms, and a 1 in it is not written.
        let common = greatest_common_divisor(longer, period);
        let cells = if longer == common { String::new() } else { (longer / common).to_string() };
        let generations =
            if period == common { String::new() } else { format!("/{}", period / common) };
        Some(format!("{cells}c{generations} {direction}"))
    }
}

#[derive(Clone, Debug)]
enum Source {
    BuiltIn(String),
    File(PathBuf),
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// What the command line calls it, such as `gosper-gun`.
    pub id: String,
    pub name: String,
    pub kind: Kind,
    pub description: String,
    pub facts: Facts,
    source: Source,
    /// The id and the name, and all that is said of the pattern, as [`key`] gives them.
    names: [String; 2],
    words: String,
}

impl Entry {
    fn new(
        id: String,
        name: String,
        kind: Kind,
        description: String,
        facts: Facts,
        source: Source,
    ) -> Self {
        let names = [key(&id), key(&name)];
        let mut entry =
            Self { id, name, kind, description, facts, source, names, words: String::new() };
        entry.words = [&entry.id, &entry.name, kind.title(), &entry.description, &entry.summary()]
            .map(key)
            .join(" ");
        entry
    }

    pub fn pattern(&self, options: &ReadOptions) -> Result<Loaded> {
        match &self.source {
            Source::BuiltIn(rle) => read(rle.as_bytes(), &self.id, options),
            Source::File(path) => read_file(path, options),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Source::File(path) = &self.source { Some(path) } else { None }
    }

    /// The facts in a few words, or nothing where none are known.
    pub fn summary(&self) -> String {
        let facts = &self.facts;
        match (facts.lifespan, facts.period) {
            (Some(lifespan), _) if facts.final_population == Some(0) => {
                format!("vanishes after {lifespan} generations")
            }
            (Some(lifespan), _) => format!("settles after {lifespan} generations"),
            (None, Some(period)) => match facts.velocity(period) {
                Some(velocity) if self.kind == Kind::Puffer => {
                    format!("{velocity}, period {period}")
                }
                Some(velocity) => velocity,
                None if period == 1 => "still life".into(),
                None => format!("period {period}"),
            },
            (None, None) => String::new(),
        }
    }

    /// Whether every word of a search occurs somewhere in what is said of the pattern.
    fn matches(&self, words: &[String]) -> bool {
        words.iter().all(|word| self.words.contains(word))
    }
}

/// A name without its case, blanks and joining marks.
fn key(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_whitespace() || "-_'’".contains(c), "")
}

/// The built-in patterns, then the user's, then Golly's. The folders are listed once, when first
/// needed, and a file is read only when its pattern is asked for.
#[derive(Clone, Debug)]
pub struct Library {
    folders: Vec<(PathBuf, Kind)>,
    entries: OnceLock<Vec<Entry>>,
}

impl Library {
    /// The folder need not exist.
    pub fn new(user_folder: Option<&Path>) -> Library {
        let folders = user_folder.map(|folder| (folder.into(), Kind::Yours));
        Library { folders: folders.into_iter().collect(), entries: OnceLock::new() }
    }

    pub fn with_golly(mut self, patterns: Option<PathBuf>) -> Library {
        self.folders.extend(patterns.map(|folder| (folder, Kind::Golly)));
        self
    }

    pub fn entries(&self) -> &[Entry] {
        self.entries.get_or_init(|| {
            let mut entries = BUILT_IN.clone();
            for (folder, kind) in &self.folders {
                add_files(&mut entries, folder, *kind);
            }
            entries
        })
    }

    /// The entries that have every word of `query`, grouped by kind, with the closest name first.
    pub fn search(&self, query: &str) -> Vec<&Entry> {
        let wanted = key(query);
        // An exact name sorts first, and then a name that contains the query.
        let distance = |Entry { names, kind, .. }: &Entry| {
            let is_exact = names.contains(&wanted);
            let is_part = names.iter().any(|name| name.contains(&wanted));
            (!is_exact, !is_part, *kind as usize)
        };
        let words = Vec::from_iter(query.split_whitespace().map(key));
        let mut found: Vec<_> =
            self.entries().iter().filter(|entry| entry.matches(&words)).collect();
        found.sort_by_cached_key(|entry| distance(entry));
        // Kinds come in the order of their best matches. The sort keeps the order within each.
        let mut kinds = Vec::new();
        for entry in &found {
            if !kinds.contains(&entry.kind) {
                kinds.push(entry.kind);
            }
        }
        found.sort_by_cached_key(|entry| kinds.iter().position(|&kind| kind == entry.kind));
        found
    }

    /// The first entry with this id or name, whatever the case, blanks, `_` and `-`.
    pub fn find(&self, name: &str) -> Option<&Entry> {
        let wanted = key(name);
        let is_wanted = |entry: &&Entry| entry.names.contains(&wanted);
        // A built-in name is found without listing the folders.
        let at_hand = self.entries.get().unwrap_or(&BUILT_IN);
        at_hand.iter().find(is_wanted).or_else(|| self.entries().iter().find(is_wanted))
    }

    /// The id that a misspelt or partial name most likely means.
    pub fn suggest(&self, name: &str) -> Option<&str> {
        let wanted = key(name);
        let distance = |known: &String| {
            let slips = strsim::damerau_levenshtein(known, &wanted);
            // A name is close if it contains four or more bytes that were typed, or differs by at
            // most one slip in three characters and three in all.
            let is_part = wanted.len() >= 4 && known.contains(&wanted);
            if is_part || slips <= (wanted.chars().count() / 3).min(3) { Some(slips) } else { None }
        };
        let ranked = self.entries().iter().filter_map(|entry| {
            let fewest_slips = entry.names.iter().filter_map(distance).min()?;
            Some((fewest_slips, entry.id.as_str()))
        });
        ranked.min_by_key(|&(slips, _)| slips).map(|(_, id)| id)
    }
}

/// The files in a folder and its subfolders, but for hidden ones. Files at the top come first, so
/// that they keep their names whatever the subfolders hold.
fn visible_files(folder: &Path) -> Vec<PathBuf> {
    // Depth 0 is the folder itself, which is entered even if its own name is hidden.
    let is_shown = |file: &walkdir::DirEntry| {
        file.depth() == 0 || !file.file_name().as_encoded_bytes().starts_with(b".")
    };
    let listing = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_shown);
    let mut files: Vec<_> = listing.flatten().filter(|file| file.file_type().is_file()).collect();
    files.sort_by(|a, b| {
        (a.depth() > 1, a.path().as_os_str()).cmp(&(b.depth() > 1, b.path().as_os_str()))
    });
    files.into_iter().map(walkdir::DirEntry::into_path).collect()
}

/// Adds an entry for each file in a folder that has a pattern's extension, or no extension.
fn add_files(entries: &mut Vec<Entry>, folder: &Path, kind: Kind) {
    let mut taken: HashSet<String> = entries.iter().flat_map(|entry| entry.names.clone()).collect();
    for path in visible_files(folder) {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let unzipped = match Packing::of_path(&path) {
            Packing::Gzip => &file_name[..file_name.len() - ".gz".len()],
            Packing::Plain => &file_name,
        };
        let name = match unzipped.rsplit_once('.') {
            Some(_) if Format::of_path(&path).is_none() => continue,
            Some((name, _)) => name,
            None => unzipped,
        };
        let subfolder = path
            .parent()
            .and_then(|parent| parent.strip_prefix(folder).ok())
            .unwrap_or(Path::new(""));
        let subfolder = subfolder.to_string_lossy().replace('\\', "/");
        // A name never changes its meaning because a file was added, so a file whose name is taken
        // goes by its path in the folder.
        let id = if !taken.contains(&key(name)) {
            name.into()
        } else if subfolder.is_empty() {
            file_name.clone()
        } else {
            format!("{subfolder}/{file_name}")
        };
        let description = if kind == Kind::Golly { subfolder } else { path.display().to_string() };
        let id = id.to_lowercase().replace([' ', '_'], "-");
        let entry =
            Entry::new(id, name.into(), kind, description, Facts::default(), Source::File(path));
        taken.extend(entry.names.clone());
        entries.push(entry);
    }
}

fn built_in() -> Vec<Entry> {
    #[derive(Deserialize)]
    struct File {
        pattern: Vec<Record>,
    }

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Record {
        id: String,
        name: String,
        kind: Kind,
        description: String,
        rule: Option<String>,
        #[serde(default)]
        facts: Facts,
        cells: String,
    }

    let entry = |Record { id, name, kind, description, rule, facts, cells }| {
        let rule = rule.as_deref().unwrap_or("B3/S23");
        let source = Source::BuiltIn(format!(
            "#N {name}\n#C {description}\nx = 0, y = 0, rule = {rule}\n{cells}"
        ));
        Entry::new(id, name, kind, description, facts, source)
    };
    toml::from_str::<File>(include_str!("../../assets/library.toml"))
        .expect("the built-in library parses")
        .pattern
        .into_iter()
        .map(entry)
        .collect()
}
