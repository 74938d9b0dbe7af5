//! Reads the built-in patterns from `assets/library.toml`.
//!
//! Parsing the whole file takes milliseconds, and most runs want one pattern or a few names. So the
//! file is first *skimmed*: it is cut into a table for each pattern, and the lines that hold names
//! are picked out. A table is parsed only when its entry is asked for.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::entry::Source;
use super::{Circuit, Entry, Facts, Kind, key};

const TEXT: &str = include_str!("../../assets/library.toml");

static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    // What comes before the first heading is the file's opening comment.
    TEXT.split("[[pattern]]").skip(1).map(Table::skim).collect()
});

/// The table that each key of an id, a name or an alias belongs to.
static BY_KEY: LazyLock<FxHashMap<String, &Table>> = LazyLock::new(|| {
    let keys_of = |table: &'static Table| table.names.iter().map(move |name| (key(name), table));
    TABLES.iter().flat_map(keys_of).collect()
});

/// The census's name for each apgcode that has one.
static CENSUS_NAMES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| census_names().collect());

/// One pattern's part of the file.
struct Table {
    text: &'static str,
    /// The id, the name and the aliases.
    names: Vec<&'static str>,
    /// The apgcode, and what the census calls it.
    census: Option<(&'static str, &'static str)>,
    entry: OnceLock<Entry>,
}

impl Table {
    fn skim(text: &'static str) -> Self {
        let mut table = Self { text, names: Vec::new(), census: None, entry: OnceLock::new() };
        for line in text.lines() {
            let Some((field, value)) = line.split_once(' ') else { continue };
            // Every second piece between quotation marks is the inside of a string.
            let mut strings = value.split('"').skip(1).step_by(2);
            match field {
                "id" | "name" | "aliases" => table.names.extend(strings),
                "census" => table.census = strings.next().zip(strings.next()),
                // The names come before the kind, so the rest need not be looked at.
                "kind" => break,
                _ => {}
            }
        }
        table
    }

    fn entry(&self) -> &Entry {
        self.entry.get_or_init(|| {
            let record: Record = toml::from_str(self.text).expect("a built-in pattern parses");
            record.into_entry(self.names.iter().map(|name| key(name)).collect())
        })
    }
}

/// A table's fields, as the file's opening comment describes them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    id: String,
    name: String,
    #[serde(default)]
    aliases: Vec<String>,
    census: Option<(String, String)>,
    kind: Kind,
    description: String,
    discoverer: Option<String>,
    year: Option<u16>,
    rule: Option<String>,
    #[serde(default)]
    facts: Facts,
    circuit: Option<Circuit>,
    makes: Option<String>,
    cells: String,
}

impl Record {
    fn into_entry(self, keys: Vec<String>) -> Entry {
        let rule = self.rule.unwrap_or_else(|| "B3/S23".into());
        Entry {
            id: self.id,
            name: self.name,
            aliases: self.aliases,
            kind: self.kind,
            description: self.description,
            discoverer: self.discoverer,
            year: self.year,
            facts: self.facts,
            circuit: self.circuit,
            makes: self.makes,
            apgcode: self.census.map(|(apgcode, _)| apgcode),
            source: Source::BuiltIn { rule, cells: self.cells },
            keys,
        }
    }
}

/// Every built-in entry, in the order of the file.
pub(super) fn entries() -> impl Iterator<Item = &'static Entry> {
    TABLES.iter().map(Table::entry)
}

/// The built-in entry whose id, name or alias has this key.
pub(super) fn find(key: &str) -> Option<&'static Entry> {
    BY_KEY.get(key).map(|&table| table.entry())
}

/// Each apgcode that has a common name, with that name.
pub fn census_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLES.iter().filter_map(|table| table.census)
}

/// The common name of the object with this apgcode, such as `block` for `xs4_33`.
pub fn census_name(apgcode: &str) -> Option<&'static str> {
    CENSUS_NAMES.get(apgcode).copied()
}
