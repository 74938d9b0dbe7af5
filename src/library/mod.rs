//! The built-in patterns, and the user's own from a folder.

#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::formats::{self, Format, Loaded, ReadOptions};
use crate::messages::error::Result;

const BUILT_IN: &str = include_str!("../../assets/library.toml");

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
}

impl Kind {
    pub const ALL: [Kind; 8] = [
        Self::StillLife,
        Self::Oscillator,
        Self::Spaceship,
        Self::Gun,
        Self::Puffer,
        Self::Methuselah,
        Self::OtherRule,
        Self::Yours,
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
    /// The speed as a fraction of c, one cell a generation, and the direction.
    fn velocity(&self, period: u64) -> Option<String> {
        let (dx, dy) = (self.dx.unsigned_abs(), self.dy.unsigned_abs());
        let (far, near) = (dx.max(dy), dx.min(dy));
        let direction = match near {
            0 => "orthogonal",
            _ if near == far => "diagonal",
            _ => return Some(format!("({far},{near})c/{period} oblique")),
        };
        let common = (1..=far).rfind(|n| far % n == 0 && period.is_multiple_of(*n))?;
        let cells = if far == common { String::new() } else { (far / common).to_string() };
        let generations = if period == common { String::new() } else { format!("/{}", period / common) };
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
}

impl Entry {
    pub fn pattern(&self, options: &ReadOptions) -> Result<Loaded> {
        match &self.source {
            Source::BuiltIn(rle) => formats::read(rle.as_bytes(), &self.id, options),
            Source::File(path) => formats::read_file(path, options),
        }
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
                Some(velocity) if self.kind == Kind::Puffer => format!("{velocity}, period {period}"),
                Some(velocity) => velocity,
                None if period == 1 => "still life".into(),
                None => format!("period {period}"),
            },
            (None, None) => String::new(),
        }
    }

    /// Whether every word of a search occurs somewhere in what is said of the pattern.
    fn matches(&self, query: &str) -> bool {
        let fields = [&self.id, &self.name, self.kind.title(), &self.description, &self.summary()].map(key);
        query.split_whitespace().map(key).all(|word| fields.iter().any(|field| field.contains(&word)))
    }
}

/// A name without its case, blanks and joining marks.
fn key(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_whitespace() || "-_'’".contains(c), "")
}

#[derive(Clone, Debug)]
pub struct Library {
    entries: Vec<Entry>,
}

impl Library {
    /// The built-in patterns, then the files in `user_folder`, which are not read until they are asked
    /// for. The folder need not exist.
    pub fn new(user_folder: Option<&Path>) -> Library {
        let mut library = Library { entries: built_in() };
        let listing = user_folder.and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
        let mut paths: Vec<_> =
            listing.flatten().map(|file| file.path()).filter(|path| path.is_file()).collect();
        paths.sort();
        paths.into_iter().for_each(|path| library.add_file(path));
        library
    }

    /// The entries that have every word of `query`, grouped by kind, with the closest name first.
    pub fn search(&self, query: &str) -> Vec<&Entry> {
        let wanted = key(query);
        let distance = |entry: &Entry| {
            let names = [&entry.id, &entry.name].map(|name| key(name));
            (!names.contains(&wanted), !names.iter().any(|name| name.contains(&wanted)), entry.kind as usize)
        };
        let mut found: Vec<_> = self.entries.iter().filter(|entry| entry.matches(query)).collect();
        found.sort_by_cached_key(|entry| distance(entry));
        let kinds: Vec<_> = found.iter().map(|entry| entry.kind).collect();
        found.sort_by_key(|entry| kinds.iter().position(|&kind| kind == entry.kind));
        found
    }

    fn add_file(&mut self, path: PathBuf) {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let unzipped = if file_name.to_ascii_lowercase().ends_with(".gz") {
            &file_name[..file_name.len() - 3]
        } else {
            &file_name
        };
        let (name, extension) = unzipped.rsplit_once('.').unwrap_or((unzipped, "txt"));
        let is_text = ["txt", "csv", "tsv"].contains(&extension.to_ascii_lowercase().as_str());
        if file_name.starts_with('.') || !is_text && Format::of_path(&path).is_none() {
            return;
        }
        // A name never changes its meaning because a file was added, so a clash keeps its extension.
        let id = if self.find(name).is_some() { &file_name } else { name };
        self.entries.push(Entry {
            id: id.to_lowercase().replace([' ', '_'], "-"),
            name: name.into(),
            kind: Kind::Yours,
            description: path.display().to_string(),
            facts: Facts::default(),
            source: Source::File(path),
        });
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The first entry with this id or name, whatever the case, blanks, `_` and `-`.
    pub fn find(&self, name: &str) -> Option<&Entry> {
        let wanted = key(name);
        self.entries.iter().find(|entry| key(&entry.id) == wanted || key(&entry.name) == wanted)
    }

    /// The id that a misspelt or partial name most likely means.
    pub fn suggest(&self, name: &str) -> Option<&str> {
        let wanted = key(name);
        let distance = |known: &String| {
            let known = key(known);
            let slips = strsim::damerau_levenshtein(&known, &wanted);
            let is_part = wanted.len() >= 4 && known.contains(&wanted);
            (is_part || slips <= (wanted.chars().count() / 3).min(3)).then_some(slips)
        };
        let ranked = self.entries.iter().filter_map(|entry| {
            Some(([&entry.id, &entry.name].into_iter().filter_map(distance).min()?, entry.id.as_str()))
        });
        ranked.min_by_key(|&(slips, _)| slips).map(|(_, id)| id)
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
        let source =
            Source::BuiltIn(format!("#N {name}\n#C {description}\nx = 0, y = 0, rule = {rule}\n{cells}"));
        Entry { id, name, kind, description, facts, source }
    };
    toml::from_str::<File>(BUILT_IN)
        .expect("the built-in library parses")
        .pattern
        .into_iter()
        .map(entry)
        .collect()
}
