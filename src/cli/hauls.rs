//! Haul files, which let a search be continued, and `emberlife merge`, which adds them together.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use emberlife_analysis::apgcode::ObjectKind;
use emberlife_analysis::search::Haul;
use emberlife_base::error::{Error, Result};
use emberlife_formats::{AtomicFile, encoding};
use rustc_hash::FxHashMap;

use super::console;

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
    fn cut_down(&self, haul: Haul) -> Haul {
        if self.only.is_empty() { haul } else { haul.only(&self.only) }
    }

    pub fn print(&self, haul: &Haul) -> Result<()> {
        console::answer(&self.cut_down(haul.clone()), self.json)
    }
}

/// The hauls in a file, of which there is at least one.
pub fn read(path: &Path) -> Result<Vec<Haul>> {
    let parse = || {
        let file = std::fs::File::open(path).map_err(encoding::unreadable)?;
        let mut text = String::new();
        encoding::decode(file)?.read_to_string(&mut text).map_err(encoding::unreadable)?;
        let hauls = Haul::all_from_json(&text)?;
        if hauls.is_empty() {
            return Err(Error::invalid("the file is empty"));
        }
        Ok(hauls)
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
    // Each list has the hauls of one sum, with the file that each is from.
    let mut lists: Vec<Vec<(Haul, &Path)>> = Vec::new();
    // This maps a rule, symmetry and density to the index of their list, so that the sums are
    // printed in the order in which they were first met.
    let mut places = FxHashMap::default();
    for path in &args.files {
        for haul in read(path)? {
            haul.check_has(&args.listing.only).map_err(|error| error.at(path.display()))?;
            let series = (haul.rule.clone(), haul.symmetry.clone(), haul.density.to_bits());
            let place = *places.entry(series).or_insert_with(|| {
                lists.push(Vec::new());
                lists.len() - 1
            });
            lists[place].push((args.listing.cut_down(haul), path));
        }
    }
    let mut sums = Vec::new();
    for list in lists {
        let (hauls, paths): (Vec<_>, Vec<_>) = list.into_iter().unzip();
        let sum =
            Haul::sum(hauls).map_err(|clash| clash.error.at(paths[clash.culprit].display()))?;
        sums.push(sum);
    }
    sums.iter().try_for_each(|sum| args.listing.print(sum))
}
