//! `emberlife search`.

use std::io::Write;
use std::path::PathBuf;

use super::console::{self, ProgressLine};
use super::inputs::{Inputs, Replacement};
use super::world::{Drawing, MachineArgs, WorldArgs, parse_density, parse_folder};
use crate::analysis::search::{Outcome, Soups, search};
use crate::analysis::settling::DEFAULT_MAX;
use crate::count::parse_count;
use crate::engine::EngineChoice;
use crate::error::{Error, Result};
use crate::files::open::Source;
use crate::files::recipe::{EdgeKind, Recipe, parse_size};
use crate::formats::{AtomicFile, FilesRead};
use crate::life::Soup;
use crate::system::interrupt;

const EXAMPLES: &str = "\
Examples:
  emberlife search --soups 10000
  emberlife search --soups 1000 --rule B36/S23 --rule B38/S23 --json
  emberlife search --soups 10 --size 256 --edges wrap --random 0.1,0.2,0.3 --max 2000 --stats sweep.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A pattern to lay over each soup
    pattern: Option<PathBuf>,
    /// How many soups to run for each rule and density
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    soups: u64,
    /// Count a soup as unsettled after this many generations
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX, value_parser = parse_count)]
    #[arg(allow_negative_numbers = true)]
    max: u64,
    /// Print one line of JSON for each rule and density
    #[arg(long)]
    json: bool,
    /// Write a row of CSV for each soup
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// A rule to search; give it again for more [default: B3/S23]
    #[arg(long, value_name = "RULE", help_heading = "World")]
    rule: Vec<String>,
    /// Also look for rule files in this folder; give it again for more
    #[arg(long, value_name = "DIR", help_heading = "World", value_parser = parse_folder)]
    rules: Vec<PathBuf>,
    /// The size of each soup, WxH or N [default: 16, or the grid in the rule's suffix]
    #[arg(long, value_name = "WxH", help_heading = "World", value_parser = parse_size)]
    size: Option<[u64; 2]>,
    /// What lies beyond the size [default: open, or as the rule's suffix says]
    #[arg(long, help_heading = "World")]
    edges: Option<EdgeKind>,
    /// The share of live cells, or a list such as 0.1,0.2
    #[arg(long, value_name = "DENSITY", help_heading = "World", default_value = "0.5")]
    #[arg(value_delimiter = ',', value_parser = parse_density, allow_negative_numbers = true)]
    random: Vec<f64>,
    /// The first soup's seed; the others count up from it
    #[arg(long, value_name = "N", help_heading = "World")]
    seed: Option<u64>,
    #[command(flatten)]
    machine: MachineArgs,
    #[arg(skip)]
    rule_files: FilesRead,
}

impl Args {
    fn world(&self, rule: Option<&String>) -> WorldArgs {
        let is_bounded = rule
            .and_then(|rule| rule.parse::<crate::life::RuleSpec>().ok())
            .is_some_and(|spec| !spec.grid.is_plane());
        WorldArgs {
            pattern: self.pattern.clone(),
            rule: rule.cloned(),
            rules: self.rules.clone(),
            size: self.size.or((!is_bounded).then_some(Soups::USUAL_SIZE)),
            edges: self.edges.or((!is_bounded).then_some(EdgeKind::Open)),
            random: self.random.first().copied(),
            seed: self.seed,
            machine: self.machine.clone(),
            palette: None,
            no_script: true,
            rule_files: self.rule_files.clone(),
        }
    }

    /// Every series, so that a bad one is refused before any is run.
    fn series(&self) -> Result<Vec<Soups>> {
        let rules =
            if self.rule.is_empty() { vec![None] } else { self.rule.iter().map(Some).collect() };
        let mut series = Vec::new();
        let mut first_soup = None;
        for world in rules.into_iter().map(|rule| self.world(rule)) {
            let Source::Pattern(mut loaded, _) = world.source()? else {
                return Err(Error::invalid(
                    "a save has its own world, so it cannot be laid over soups",
                ));
            };
            first_soup = first_soup.map_or_else(
                || world.recipe().map(|recipe| recipe.soup),
                |soup: Soup| Ok(Some(soup)),
            )?;
            let recipe = Recipe {
                rule: world.rule_choice()?,
                size: world.size,
                edges: world.edges,
                soup: first_soup,
                ignores_script: true,
            };
            let start = recipe.start(loaded.pattern, loaded.is_matrix, &mut loaded.warnings)?;
            console::warn_all(loaded.warnings);
            if self.machine.engine == EngineChoice::Hash && !start.spec.grid.is_plane() {
                return Err(Error::invalid("--engine hash runs only on the unbounded plane"));
            }
            let soups =
                Soups::like(&start.spec, start.generation, &start.changes, self.soups, self.max);
            series.extend(self.random.iter().map(|&density| Soups { density, ..soups.clone() }));
        }
        Ok(series)
    }

    fn stats_file(&self, world: &WorldArgs) -> Result<Option<AtomicFile>> {
        let Some(path) = &self.stats else { return Ok(None) };
        if path.as_os_str() == "-" {
            return Err(Error::invalid("--stats needs a file of its own").at(path.display()));
        }
        Inputs::of(world, None).check(path, Replacement::Other)?;
        let mut file = AtomicFile::create(path)?;
        writeln!(file, "rule,density,seed,settled,population")
            .map_err(|error| Error::write(path.display(), error))?;
        Ok(Some(file))
    }
}

pub fn execute(args: &Args) -> Result<()> {
    let series = args.series()?;
    let world = args.world(None);
    world.warn_of_idle_options(Drawing::Nothing);
    let runtime = args.machine.runtime(Drawing::Nothing)?;
    interrupt::defer(|| {});
    let mut stats = args.stats_file(&world)?;
    let name = args.stats.clone().unwrap_or_default().display().to_string();
    let line = ProgressLine::of(args.soups.saturating_mul(series.len() as u64), "soups");
    let mut ended = Ok(());
    for (done, soups) in (0..).zip(&series) {
        let rule = soups.overlay.spec.to_string();
        let rule = if rule.contains(',') { format!("\"{rule}\"") } else { rule };
        let row = |Outcome { seed, settled, population }: &Outcome| {
            let Some(file) = &mut stats else { return Ok(()) };
            let settled = settled.map_or(String::new(), |generation| generation.to_string());
            writeln!(file, "{rule},{},{seed},{settled},{population}", soups.density)
                .map_err(|error| Error::write(&name, error))
        };
        let progress = line.progress_after(done * args.soups);
        let (haul, outcome) = search(&runtime, soups, &progress, row, |_| ());
        if outcome.is_ok() || haul.soups > 0 || matches!(outcome, Err(Error::Interrupted)) {
            line.aside(|| console::answer(&haul, args.json))?;
        }
        ended = outcome;
        if ended.is_err() {
            break;
        }
    }
    if let (Some(file), Ok(()) | Err(Error::Interrupted)) = (stats, &ended) {
        file.commit()?;
    }
    ended
}
