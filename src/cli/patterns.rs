//! `emberlife patterns`, which lists and searches the library.

use std::fmt;

use emberlife_base::error::{Error, Result};
use emberlife_base::wording::printable;
use emberlife_formats::library::{Entry, Kind};
use serde::Serialize;

use super::console::{answer, say};
use crate::files::folders::Folders;

#[derive(clap::Args)]
pub struct Args {
    /// List only what fits every word: a name, a kind, a discoverer, a period (p46) or a speed (c/4)
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// Print a line of JSON for each pattern
    #[arg(long)]
    json: bool,
}

/// What is printed of one pattern. JSON has `null` for what is not known or does not apply.
#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    name: &'a str,
    aliases: &'a [String],
    kind: &'static str,
    rule: Option<&'a str>,
    description: &'a str,
    discoverer: Option<&'a str>,
    year: Option<u16>,
    apgcode: Option<&'a str>,
    period: Option<u64>,
    dx: Option<i64>,
    dy: Option<i64>,
    speed: Option<String>,
    lifespan: Option<u64>,
    final_population: Option<u64>,
    growth: Option<u64>,
    turn: Option<u64>,
    repeat_time: Option<u64>,
    gliders: Option<u64>,
    makes: Option<&'a str>,
    #[serde(skip)]
    entry: &'a Entry,
}

impl<'a> Row<'a> {
    fn of(entry: &'a Entry) -> Self {
        let facts = &entry.facts;
        Self {
            id: &entry.id,
            name: &entry.name,
            aliases: &entry.aliases,
            kind: entry.kind.id(),
            rule: entry.rule(),
            description: &entry.description,
            discoverer: entry.discoverer.as_deref(),
            year: entry.year,
            apgcode: entry.apgcode.as_deref(),
            period: facts.period,
            dx: facts.period.and(Some(facts.dx)),
            dy: facts.period.and(Some(facts.dy)),
            speed: facts.speed(),
            lifespan: facts.lifespan,
            final_population: facts.final_population,
            growth: facts.growth,
            turn: facts.turn,
            repeat_time: entry.circuit.as_ref().map(|circuit| circuit.repeat_time),
            gliders: facts.gliders,
            makes: entry.makes.as_deref(),
            entry,
        }
    }
}

/// The id and the description, and then the figures and the credit in brackets.
impl fmt::Display for Row<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut notes = Vec::new();
        // A still life's summary would only repeat its heading.
        if self.entry.kind != Kind::StillLife {
            notes.push(self.entry.summary());
        }
        notes.extend(self.entry.credit());
        notes.retain(|note| !note.is_empty());
        let mut line = format!("  {:<24} {}", self.id, self.description);
        if !notes.is_empty() {
            line += &format!(" ({})", notes.join("; "));
        }
        write!(out, "{}", printable(&line))
    }
}

pub fn execute(args: &Args) -> Result<()> {
    let folders = Folders::find();
    let library = folders.library();
    let query = args.words.join(" ");
    let found = library.search(&query);
    if args.json {
        return found.iter().try_for_each(|entry| answer(&Row::of(entry), true));
    }
    if found.is_empty() {
        let mut message = format!("nothing in the library fits \"{}\"", printable(&query));
        if let Some(id) = library.suggest(&query) {
            message += &format!("; did you mean {}?", printable(id));
        }
        return Err(Error::invalid(message));
    }
    for group in found.chunk_by(|one, next| one.kind == next.kind) {
        say(group[0].kind.title())?;
        for entry in group {
            say(Row::of(entry))?;
        }
        say("")?;
    }
    if let Some(folder) = folders.patterns().filter(|_| query.is_empty()) {
        say(format_args!("Add your own to {}", folder.display()))?;
    }
    Ok(())
}
