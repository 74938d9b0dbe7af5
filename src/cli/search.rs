//! `emberlife search`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use emberlife_analysis::budgets::DEFAULT_MAX;
use emberlife_analysis::search::{
    EachSoup, Haul, SearchRequest, Searched, SoupResult, Soups, Tally, search,
};
use emberlife_base::count::parse_count;
use emberlife_base::error::{Error, Result};
use emberlife_engine::{Change, Runtime};
use emberlife_formats::{AtomicFile, FilesRead};
use emberlife_life::{Pattern, Symmetry};

use super::console::{self, ProgressLine};
use super::haul_lock::HaulLock;
use super::hauls::{self, Listing};
use super::inputs::{Inputs, Replacement};
use super::world::{Drawing, MachineArgs, WorldArgs, announce_seed, parse_density, parse_folder};
use crate::cli::interrupt;
use crate::files::open::Source;
use crate::files::recipe::{EdgeKind, Recipe, parse_size};
use crate::script::Script;

const EXAMPLES: &str = "\
Examples:
  emberlife search --soups 100000
  emberlife search --soups 10000000 --symmetry D8_1 --haul d8.json --only ships,growth
  emberlife search --soups 1000 --rule B36/S23 --rule B38/S23 --json
  emberlife search --soups 10 --size 256 --edges wrap --random 0.1,0.2,0.3 --max 2000 --stats sweep.csv";

/// A search with a haul file loses no more than this to a crash.
const SAVE_INTERVAL: Duration = Duration::from_secs(30);
/// The options that Catagolue's soups have no use for.
const OF_OTHER_SOUPS: [&str; 4] = ["pattern", "size", "edges", "random"];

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
    #[command(flatten)]
    listing: Listing,
    /// Keep the results in this file, and go on from those that it has
    #[arg(long, value_name = "FILE", conflicts_with = "stats")]
    haul: Option<PathBuf>,
    /// Search Catagolue's soups in a symmetry such as C1, D8_1, 1x256 or iC1
    #[arg(long, value_name = "NAME", help_heading = "World", conflicts_with_all = OF_OTHER_SOUPS)]
    symmetry: Option<Symmetry>,
    /// Search Catagolue's soups whose seeds are this text and a number [default: a new one]
    #[arg(long, value_name = "TEXT", help_heading = "World", conflicts_with_all = OF_OTHER_SOUPS)]
    root: Option<String>,
    /// Write a row of CSV for each soup, which makes a search several times slower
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
    #[arg(long, value_name = "DENSITY", help_heading = "World")]
    #[arg(default_values_t = [SearchRequest::DEFAULT_DENSITY])]
    #[arg(value_delimiter = ',', value_parser = parse_density, allow_negative_numbers = true)]
    random: Vec<f64>,
    /// The first soup's seed; the others count up from it [default: 0 after a root, or a new one]
    #[arg(long, value_name = "N", help_heading = "World")]
    seed: Option<u64>,
    #[command(flatten)]
    machine: MachineArgs,
    #[arg(skip)]
    rule_files: FilesRead,
}

impl Args {
    /// The request that all the rules and densities share. A root or a seed that the options do not
    /// give is taken from the `earlier` haul, or else chosen at random.
    ///
    /// Soups are of two kinds. Catagolue's are made from a text, the *root*, and a number. Plain
    /// random fills are made from a seed alone.
    fn request(&self, earlier: Option<&Haul>) -> SearchRequest {
        let mut request = SearchRequest {
            count: self.soups,
            symmetry: self.symmetry.map(|symmetry| symmetry.to_string()),
            root: self.root.clone(),
            seed: self.seed,
            size: self.size,
            density: None,
            max: Some(self.max),
        };
        if let Some(seeds) = earlier.and_then(|haul| haul.seeds.first()) {
            if request.is_catagolue() {
                request.root = request.root.or(seeds.root.clone());
            } else {
                request.seed = request.seed.or(Some(seeds.first));
            }
        }
        let is_left_to_chance = request.seed.is_none() && !request.is_catagolue();
        let request = request.seeded();
        if is_left_to_chance && let Some(seed) = request.seed {
            announce_seed(seed);
        }
        request
    }

    /// The world options that another command would be given to make a soup of this `rule`. A rule
    /// that names its own grid, such as `B3/S23:T64`, keeps it. Otherwise the size and edges
    /// default to a soup of the usual size on the unbounded plane.
    fn world(&self, rule: Option<&String>) -> WorldArgs {
        let is_bounded = rule
            .and_then(|rule| rule.parse::<emberlife_life::RuleSpec>().ok())
            .is_some_and(|spec| !spec.grid.is_plane());
        let default_size = if is_bounded { None } else { Some(Soups::USUAL_SIZE) };
        let default_edges = if is_bounded { None } else { Some(EdgeKind::Open) };
        WorldArgs {
            pattern: self.pattern.clone(),
            rule: rule.cloned(),
            rules: self.rules.clone(),
            size: self.size.or(default_size),
            edges: self.edges.or(default_edges),
            random: self.random.first().copied(),
            seed: self.seed,
            machine: self.machine.clone(),
            cell_size: None,
            palette: None,
            no_script: true,
            rule_files: self.rule_files.clone(),
        }
    }

    /// What all the soups of one `rule` have in common, as a pattern: the rule, the grid, and the
    /// cells that are laid over each soup. Those are the cells of the pattern argument, if there is
    /// one.
    fn overlay(&self, rule: Option<&String>) -> Result<Pattern> {
        let world = self.world(rule);
        let Source::Pattern(mut loaded, _) = world.source()? else {
            return Err(Error::invalid(
                "a save has its own world, so it cannot be laid over soups",
            ));
        };
        if Script::of(&loaded.pattern.notes.comments).has_pastes() {
            return Err(Error::invalid(
                "a search cannot make the pastes of this pattern's script; take them out, or write \
                 its cells alone with: emberlife run FILE -o cells.lif",
            ));
        }
        let recipe = Recipe {
            rule: world.rule_choice()?,
            size: world.size,
            edges: world.edges,
            soup: None,
            ignores_script: true,
        };
        let start = recipe.start(loaded.pattern, loaded.is_matrix, &mut loaded.warnings)?;
        console::warn_all(loaded.warnings);
        if self.machine.engine.is_tree() && !start.spec.grid.is_plane() {
            return Err(Error::invalid("--engine hash runs only on the unbounded plane"));
        }
        let mut overlay =
            Pattern { spec: start.spec, generation: start.generation, ..Pattern::default() };
        // With no soup in the recipe, the only change is the one that puts the pattern down.
        if let [Change::Stamp { cells, .. }] = &start.changes[..] {
            overlay.cells = (**cells).clone();
        }
        Ok(overlay)
    }

    /// Lists the searches to run: one `Soups` for each rule at each density, or just one for each
    /// rule if the soups are Catagolue's. All are made first, so that a bad one is refused before
    /// any is run. `earlier` is the haul that is being continued.
    fn series(&self, earlier: Option<&Haul>) -> Result<Vec<Soups>> {
        let request = self.request(earlier);
        let rules =
            if self.rule.is_empty() { vec![None] } else { self.rule.iter().map(Some).collect() };
        let mut series = Vec::new();
        for rule in rules {
            let overlay = self.overlay(rule)?;
            if request.is_catagolue() {
                series.push(request.soups(&overlay)?);
                continue;
            }
            for &density in &self.random {
                let request = SearchRequest { density: Some(density), ..request.clone() };
                series.push(request.soups(&overlay)?);
            }
        }
        Ok(series)
    }

    /// Starts the file for `--stats`, with its header, if one was asked for.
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

/// Carries out a search with `--haul`. It runs only the soups that the haul at `path` lacks, and
/// saves the old and new results together there, now and then and at the end.
fn search_into(args: &Args, runtime: &Runtime, path: &Path) -> Result<()> {
    let _lock = HaulLock::take(path)?;
    let mut saved = if path.exists() { hauls::read(path)? } else { Vec::new() };
    let mut series = args.series(saved.first())?;
    if series.len() != 1 || saved.len() > 1 {
        return Err(Error::invalid("--haul keeps a search of one rule at one density"));
    }
    let soups = series.remove(0);
    let earlier = saved.pop().unwrap_or_else(|| Haul::empty(&soups));
    let remaining = earlier.still_to_run(&soups).map_err(|error| error.at(path.display()))?;
    // `haul` is all that this run has found so far, so each save adds it to `earlier` afresh.
    let save = |haul: Haul| -> Result<Haul> {
        let mut sum = earlier.clone();
        sum.add(haul)?;
        hauls::write(&sum, path).map(|()| sum)
    };
    // A file that cannot be written is found out before the work is done.
    save(Haul::empty(&remaining))?;

    let line = ProgressLine::of(soups.count, "soups");
    let progress = line.progress_after(soups.count - remaining.count);
    let mut last_saved = Instant::now();
    let save_now_and_then = |tally: &mut Tally| {
        if last_saved.elapsed() > SAVE_INTERVAL {
            save(tally.haul()?)?;
            last_saved = Instant::now();
        }
        Ok(())
    };
    let Searched { haul, is_cut_short } =
        search(runtime, &remaining, &progress, None, save_now_and_then)?;
    let sum = save(haul)?;
    line.aside(|| args.listing.print(&sum))?;
    if is_cut_short { Err(Error::Interrupted) } else { Ok(()) }
}

/// Writes one soup's row of `--stats`.
fn write_row(file: &mut AtomicFile, soups: &Soups, fate: &SoupResult) -> std::io::Result<()> {
    let rule = soups.overlay.spec.to_string();
    // A comma, as in `B3/S23:T60,40`, needs quotes in CSV.
    let rule = if rule.contains(',') { format!("\"{rule}\"") } else { rule };
    let settled = fate.lifespan.map(|lifespan| soups.overlay.generation + lifespan);
    let settled = settled.map_or(String::new(), |generation| generation.to_string());
    writeln!(file, "{rule},{},{},{settled},{}", soups.mix.density(), fate.seed, fate.population)
}

/// Runs the soups of each rule and density in turn, and prints a haul for each.
fn search_each(args: &Args, runtime: &Runtime) -> Result<()> {
    let series = args.series(None)?;
    let mut stats = args.stats_file(&args.world(None))?;
    let stats_name = args.stats.clone().unwrap_or_default().display().to_string();
    let line = ProgressLine::of(args.soups.saturating_mul(series.len() as u64), "soups");
    let mut outcome = Ok(());
    for (searches_done, soups) in (0..).zip(&series) {
        // With `--stats`, the search calls this after each soup to write its row. The cast that
        // follows turns the closure into the trait object that `search` takes.
        let mut write_stats = stats.as_mut().map(|file| {
            |fate: &SoupResult| {
                write_row(file, soups, fate).map_err(|error| Error::write(&stats_name, error))
            }
        });
        let each_soup = write_stats.as_mut().map(|write| write as EachSoup);
        let progress = line.progress_after(searches_done * args.soups);
        let Searched { haul, is_cut_short } =
            search(runtime, soups, &progress, each_soup, |_| Ok(()))?;
        line.aside(|| args.listing.print(&haul))?;
        if is_cut_short {
            outcome = Err(Error::Interrupted);
            break;
        }
    }
    // Even an interrupted search keeps the rows that it has written.
    if let Some(file) = stats {
        file.commit()?;
    }
    outcome
}

pub fn execute(args: &Args) -> Result<()> {
    args.world(None).warn_of_idle_options(Drawing::Nothing);
    let runtime = args.machine.runtime(Drawing::Nothing)?;
    // Ctrl+C then only cancels the search, so that its finds are still printed and saved.
    interrupt::defer(|| {});
    for path in args.haul.iter().chain(&args.stats) {
        super::pipes::expect_output(path);
    }
    match &args.haul {
        Some(path) => search_into(args, &runtime, path),
        None => search_each(args, &runtime),
    }
}
