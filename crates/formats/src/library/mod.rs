//! The built-in patterns, the user's own from a folder, and those of an installed Golly.
//!
//! A *key* is a text without its case, blanks and joining marks, which is how names are compared.

mod built_in;
mod circuit;
mod entry;
mod facts;
mod folders;
mod query;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use built_in::{census_name, census_names};
pub use circuit::{Circuit, Signal};
pub use entry::{Entry, Kind};
pub use facts::{Facts, speed};
use query::Query;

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
            let mut entries = Vec::from_iter(built_in::entries().cloned());
            for (folder, kind) in &self.folders {
                folders::add_files(&mut entries, folder, *kind);
            }
            entries
        })
    }

    /// The entries that have every word of `query`, grouped by kind, with the closest name first.
    ///
    /// A word may be a period (`p30` or `period 30`), a speed (`c/4`), a kind (`reflector`), or
    /// part of a name, an alias, a description or a credit.
    pub fn search(&self, query: &str) -> Vec<&Entry> {
        let wanted = key(query);
        // An exact name sorts first, and then a name that contains the query.
        let distance = |entry: &Entry| {
            let is_exact = entry.keys.contains(&wanted);
            let is_part = entry.keys.iter().any(|name| name.contains(&wanted));
            (!is_exact, !is_part, entry.kind as usize)
        };
        let query = Query::parse(query);
        let mut found = Vec::from_iter(self.entries().iter().filter(|entry| query.matches(entry)));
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

    /// The first entry with this id, name or alias, whatever the case, blanks, `_` and `-`.
    pub fn find(&self, name: &str) -> Option<&Entry> {
        let wanted = key(name);
        // A built-in name is found without listing the folders.
        built_in::find(&wanted)
            .or_else(|| self.entries().iter().find(|entry| entry.keys.contains(&wanted)))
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
            let fewest_slips = entry.keys.iter().filter_map(distance).min()?;
            Some((fewest_slips, entry.id.as_str()))
        });
        ranked.min_by_key(|&(slips, _)| slips).map(|(_, id)| id)
    }
}
