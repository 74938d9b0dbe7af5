//! Haul files, which let a search be continued, and `emberlife merge`, which adds them together.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use super::console;
use crate::analysis::apgcode::ObjectKind;
use crate::analysis::search::Haul;
use crate::error::{Error, Result};
use crate::formats::{AtomicFile, encoding};

/// How hauls are printed.
#[derive(clap::Args)]
pub struct Listing {
    /// List only these kinds: ships, oscillators, still-lifes, growth
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    only: Vec<ObjectKind>,
    /// Print one line of JSON for each rule and density
    #[arg(long)]
    json: bool,
}

impl Listing {
    pub fn print(&self, haul: &Haul) -> Result<()> {
        match self.only.is_empty() {
            true => console::answer(haul, self.json),
            false => console::answer(&haul.only(&self.only), self.json),
        }
    }
}

/// The hauls in a file, of which there is at least one.
pub fn read(path: &Path) -> Result<Vec<Haul>> {
    let parse = || {
        let file = std::fs::File::open(path).map_err(encoding::unreadable)?;
        let mut text = String::new();
        encoding::decode(file)?.read_to_string(&mut text).map_err(encoding::unreadable)?;
        let hauls = serde_json::Deserializer::from_str(&text).into_iter();
        match hauls.collect::<Result<Vec<Haul>, _>>() {
            Ok(hauls) if hauls.is_empty() => Err(Error::invalid("the file is empty")),
            Ok(hauls) => Ok(hauls),
            Err(error) => Err(Error::invalid(format!("this is not the haul of a search: {error}"))),
        }
    };
    parse().map_err(|error| error.at(path.display()))
}

pub fn write(haul: &Haul, path: &Path) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    writeln!(file, "{}", haul.to_json()).map_err(|error| Error::write(path.display(), error))?;
    file.commit()
}

#[derive(clap::Args)]
pub struct MergeArgs {
    /// Files from search --haul or search --json
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    listing: Listing,
}

/// Prints one sum for each rule, symmetry and density.
pub fn merge(args: &MergeArgs) -> Result<()> {
    let mut sums: Vec<Haul> = Vec::new();
    for path in &args.files {
        for haul in read(path)? {
            let is_alike = |sum: &&mut Haul| {
                (&sum.rule, &sum.symmetry, sum.density)
                    == (&haul.rule, &haul.symmetry, haul.density)
            };
            match sums.iter_mut().find(is_alike) {
                Some(sum) => sum.add(haul).map_err(|error| error.at(path.display()))?,
                None => sums.push(haul),
            }
        }
    }
    sums.iter().try_for_each(|sum| args.listing.print(sum))
}
