//! One pattern of the library, with all that is said of it.

use std::path::{Path, PathBuf};

use emberlife_base::error::Result;
use serde::Deserialize;

use super::{Circuit, Facts, key};
use crate::{Loaded, ReadOptions, read, read_file};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    StillLife,
    Oscillator,
    Spaceship,
    Gun,
    Puffer,
    Methuselah,
    Eater,
    Reflector,
    Conduit,
    Synthesis,
    Machine,
    OtherRule,
    Yours,
    Golly,
}

impl Kind {
    pub const ALL: [Kind; 14] = [
        Self::StillLife,
        Self::Oscillator,
        Self::Spaceship,
        Self::Gun,
        Self::Puffer,
        Self::Methuselah,
        Self::Eater,
        Self::Reflector,
        Self::Conduit,
        Self::Synthesis,
        Self::Machine,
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
            Self::Eater => "Eaters",
            Self::Reflector => "Reflectors",
            Self::Conduit => "Herschel conduits",
            Self::Synthesis => "Glider syntheses",
            Self::Machine => "Machines",
            Self::OtherRule => "Other rules",
            Self::Yours => "Your patterns",
            Self::Golly => "Golly's collection",
        }
    }

    /// What JSON and a search call this kind.
    pub fn id(self) -> &'static str {
        match self {
            Self::StillLife => "still-life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::Methuselah => "methuselah",
            Self::Eater => "eater",
            Self::Reflector => "reflector",
            Self::Conduit => "conduit",
            Self::Synthesis => "synthesis",
            Self::Machine => "machine",
            Self::OtherRule => "other-rule",
            Self::Yours => "yours",
            Self::Golly => "golly",
        }
    }
}

/// Where an entry's cells are.
#[derive(Clone, Debug)]
pub(super) enum Source {
    /// The cells are the body of an RLE.
    BuiltIn {
        rule: String,
        cells: String,
    },
    File(PathBuf),
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// What the command line calls it, such as `gosper-gun`.
    pub id: String,
    pub name: String,
    /// Other names that it is found by.
    pub aliases: Vec<String>,
    pub kind: Kind,
    pub description: String,
    pub discoverer: Option<String>,
    /// The year in which it was found.
    pub year: Option<u16>,
    pub facts: Facts,
    /// What goes in and comes out, for an eater, a reflector or a conduit.
    pub circuit: Option<Circuit>,
    /// The id of the entry that a synthesis makes.
    pub makes: Option<String>,
    /// The code under which the census counts it, if the census calls it by name.
    pub apgcode: Option<String>,
    pub(super) source: Source,
    /// The keys of the id, the name and the aliases.
    pub(super) keys: Vec<String>,
}

impl Entry {
    /// An entry for a file, of which nothing is known until it is read.
    pub(super) fn of_file(
        id: String,
        name: String,
        kind: Kind,
        description: String,
        path: PathBuf,
    ) -> Self {
        Self {
            keys: vec![key(&id), key(&name)],
            id,
            name,
            aliases: Vec::new(),
            kind,
            description,
            discoverer: None,
            year: None,
            facts: Facts::default(),
            circuit: None,
            makes: None,
            apgcode: None,
            source: Source::File(path),
        }
    }

    /// The pattern itself. A part of a circuit comes without its input.
    pub fn pattern(&self, options: &ReadOptions) -> Result<Loaded> {
        match &self.source {
            Source::BuiltIn { rule, cells } => {
                let mut rle = format!("#N {}\n#C {}\n", self.name, self.description);
                if let Some(credit) = self.credit() {
                    rle += &format!("#O {credit}\n");
                }
                rle += &format!("x = 0, y = 0, rule = {rule}\n{cells}");
                read(rle.as_bytes(), &self.id, options)
            }
            Source::File(path) => read_file(path, options),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Source::File(path) = &self.source { Some(path) } else { None }
    }

    /// The rule of a built-in pattern. A file's rule is not known until the file is read.
    pub fn rule(&self) -> Option<&str> {
        if let Source::BuiltIn { rule, .. } = &self.source { Some(rule) } else { None }
    }

    /// Who found it and when, as far as that is known, such as `Mike Playle, 2013`.
    pub fn credit(&self) -> Option<String> {
        match (&self.discoverer, self.year) {
            (Some(discoverer), Some(year)) => Some(format!("{discoverer}, {year}")),
            (Some(discoverer), None) => Some(discoverer.clone()),
            (None, Some(year)) => Some(year.to_string()),
            (None, None) => None,
        }
    }

    /// The facts in a few words, or nothing where none are known.
    pub fn summary(&self) -> String {
        let facts = &self.facts;
        if let Some(circuit) = &self.circuit {
            return circuit.summary(facts);
        }
        if let Some(gliders) = facts.gliders {
            return format!("{gliders} gliders");
        }
        match (facts.lifespan, facts.period) {
            (Some(lifespan), _) if facts.final_population == Some(0) => {
                format!("vanishes after {lifespan} generations")
            }
            (Some(lifespan), _) => format!("settles after {lifespan} generations"),
            (None, Some(period)) => match facts.speed() {
                Some(speed) if self.kind == Kind::Puffer => format!("{speed}, period {period}"),
                Some(speed) => speed,
                None if period == 1 => "still life".into(),
                None => format!("period {period}"),
            },
            (None, None) => String::new(),
        }
    }
}
