//! The pattern and the world options that most commands share.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_base::threads::Threads;
use emberlife_engine::{Ages, EngineChoice, Runtime};
use emberlife_formats::{FilesRead, ReadOptions, Rulebook};
use emberlife_life::{DEFAULT_BUDGET, Pattern, Rule, RuleChoice, RuleSpec, Soup};

use super::console;
use crate::device::{Gpu, nvidia_advice};
use crate::files::folders::Folders;
use crate::files::open::{Opened, Source};
use crate::files::recipe::{EdgeKind, Recipe, parse_size};
use crate::gpu::OnGpu;
use crate::history::Timeline;
use crate::render::Palette;

/// The values of `--engine`.
const ENGINES: [(&str, EngineChoice, &str); 6] = [
    ("auto", EngineChoice::Auto, "Whichever of the next four is fastest at the time"),
    ("gpu", EngineChoice::Gpu, "The compute shader, or fail"),
    ("cpu", EngineChoice::Cpu, "SIMD on every core"),
    ("hash", EngineChoice::Hash, "HashLife, on the unbounded plane"),
    ("stream", EngineChoice::Stream, "StreamLife, for machines whose streams of gliders pass"),
    ("reference", EngineChoice::Reference, "The plain, slow engine that checks the others"),
];

fn engine_parser() -> impl TypedValueParser<Value = EngineChoice> {
    let values = ENGINES.map(|(name, _, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(values).map(|chosen| {
        let row = ENGINES.iter().find(|(name, ..)| *name == chosen);
        row.expect("clap has checked the name").1
    })
}

impl clap::ValueEnum for EdgeKind {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Dead, Self::Wrap, Self::Open]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).help(match self {
            Self::Dead => "Dead cells",
            Self::Wrap => "The opposite edge, as on a torus",
            Self::Open => "The unbounded plane",
        }))
    }
}

/// Whether a world keeps checkpoints.
#[derive(Clone, Copy)]
pub enum History {
    Off,
    On,
}

impl History {
    /// The bytes that they may take.
    pub fn budget(self) -> u64 {
        match self {
            Self::Off => 0,
            Self::On => Timeline::DEFAULT_BUDGET,
        }
    }
}

/// What a command shows in colour, which decides whether `--palette` and `--adapter` have work to
/// do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drawing {
    Nothing,
    InTerminal,
    /// The window, or files.
    Pictures,
}

#[derive(Clone, Debug, clap::Args)]
pub struct WorldArgs {
    /// A file, - for standard input, a library name such as acorn, or an apgcode
    pub pattern: Option<PathBuf>,
    /// Replace the file's rule, e.g. B36/S23, HighLife, B3/S23:T64,64, WireWorld or a .rule file
    #[arg(long, value_name = "RULE", help_heading = "World")]
    pub rule: Option<String>,
    /// Also look for rule files in this folder; give it again for more
    #[arg(long, value_name = "DIR", help_heading = "World", value_parser = parse_folder)]
    pub rules: Vec<PathBuf>,
    /// A bounded grid, WxH or N, with the pattern centred
    #[arg(long, value_name = "WxH", help_heading = "World", value_parser = parse_size)]
    pub size: Option<[u64; 2]>,
    /// What lies beyond the size [default: dead]
    #[arg(long, help_heading = "World")]
    pub edges: Option<EdgeKind>,
    /// Fill the world at random, with this share of live cells (0 to 1)
    #[arg(long, value_name = "DENSITY", help_heading = "World", value_parser = parse_density)]
    #[arg(allow_negative_numbers = true)]
    pub random: Option<f64>,
    /// The seed for --random
    #[arg(long, value_name = "N", help_heading = "World", requires = "random")]
    pub seed: Option<u64>,
    /// The pixels from one cell of a PNG to the next, where the picture alone does not settle it
    #[arg(long, value_name = "N", help_heading = "World", value_parser = parse_cell_size)]
    #[arg(allow_negative_numbers = true)]
    pub cell_size: Option<f64>,
    #[command(flatten)]
    pub machine: MachineArgs,
    /// Colours: ember, clear, paper, plain, or a palette file
    #[arg(long, value_name = "NAME|FILE", help_heading = "World", value_parser = Palette::find)]
    pub palette: Option<Palette>,
    /// Ignore the pattern's [[ ]] commands, as Golly does
    #[arg(long, help_heading = "World")]
    pub no_script: bool,
    #[arg(skip)]
    pub rule_files: FilesRead,
}

#[derive(Clone, Debug, clap::Args)]
pub struct MachineArgs {
    /// Where to compute
    #[arg(long, help_heading = "World", default_value = "auto", value_parser = engine_parser())]
    pub engine: EngineChoice,
    /// Use the adapter whose name contains this
    #[arg(long, value_name = "NAME", help_heading = "World")]
    pub adapter: Option<String>,
    /// The memory budget for the world, e.g. 512M or 8G
    #[arg(long, value_name = "SIZE", help_heading = "World", default_value = "4G")]
    #[arg(value_parser = parse_bytes)]
    pub memory: u64,
    /// Use this many threads; results are the same [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "World")]
    #[arg(value_parser = parse_threads, allow_negative_numbers = true)]
    pub threads: Option<usize>,
}

impl MachineArgs {
    /// Whether an adapter would have work to do.
    fn can_use_adapter(&self, drawing: Drawing) -> bool {
        matches!(self.engine, EngineChoice::Auto | EngineChoice::Gpu)
            || drawing == Drawing::Pictures
    }

    /// The runtime that these options ask for, but for its adapter.
    pub fn unopened_runtime(&self) -> Runtime {
        let runtime = crate::Runtime::new(self.engine).0.with_budget(self.memory);
        match self.threads {
            Some(count) => runtime.with_threads(count),
            None => runtime,
        }
    }

    /// The runtime that these options ask for. An adapter that they name or need is opened now.
    pub fn runtime(&self, drawing: Drawing) -> Result<Runtime> {
        let mut runtime = self.unopened_runtime();
        if let Some(name) = &self.adapter
            && self.can_use_adapter(drawing)
        {
            runtime = runtime.with_gpu(Gpu::headless(Some(name))?);
        }
        if self.engine == EngineChoice::Gpu {
            let advise = |error| Error::Unavailable(format!("{error}, or leave out --engine gpu"));
            warn_of_unused_card(runtime.open_gpu().map_err(advise)?);
        }
        Ok(runtime)
    }
}

/// Says what is missing, if software has been opened on a machine that has an NVIDIA card.
pub fn warn_of_unused_card(gpu: &Gpu) {
    if gpu.is_software()
        && let Some(advice) = nvidia_advice()
    {
        console::warn(format_args!("using {}; {advice}", gpu.name()));
    }
}

pub fn parse_threads(text: &str) -> Result<usize> {
    let most = Threads::MOST;
    let count = text.trim().parse().ok().filter(|count| (1..=most).contains(count));
    count.ok_or_else(|| Error::invalid(format!("the threads are a whole number from 1 to {most}")))
}

pub fn parse_folder(text: &str) -> Result<PathBuf> {
    Some(PathBuf::from(text))
        .filter(|path| path.is_dir())
        .ok_or_else(|| Error::invalid("there is no such folder"))
}

pub fn parse_density(text: &str) -> Result<f64> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let density: f64 =
        number.trim().parse().map_err(|_| Error::invalid("a density is a number from 0 to 1"))?;
    Soup::new(density / scale, 0).map(|soup| soup.density())
}

fn parse_cell_size(text: &str) -> Result<f64> {
    match text.trim().parse::<f64>() {
        Ok(size) if size.is_finite() && size >= 1.0 => Ok(size),
        _ => Err(Error::invalid("a cell's size is a number of pixels, from 1 up")),
    }
}

/// Reads `4G`, `1.5GiB`, `512 MB` or a number of bytes. Every unit is a power of 1024.
fn parse_bytes(text: &str) -> Result<u64> {
    // The parser wants a digit first, which `.5G` and `+4G` lack.
    let text = format!("0{}", text.trim().trim_start_matches('+'));
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    bytes.filter(|&bytes| bytes > 0).ok_or_else(|| {
        Error::invalid("a memory size is a positive number with K, M, G or T, such as 4G")
    })
}

impl WorldArgs {
    /// Whether the user described a world at all.
    pub fn is_given(&self) -> bool {
        self.pattern.is_some()
            || self.rule.is_some()
            || self.size.is_some()
            || self.edges.is_some()
            || self.random.is_some()
    }

    /// An option with nothing to apply to does no harm, so it gets a warning and not a refusal.
    pub fn warn_of_idle_options(&self, drawing: Drawing) {
        if self.palette.is_some() && drawing == Drawing::Nothing {
            console::warn("--palette has no effect, since nothing is drawn in colour");
        }
        if self.machine.adapter.is_some() && !self.machine.can_use_adapter(drawing) {
            console::warn("--adapter has no effect, since this engine needs none");
        }
        if self.size.is_some() && self.edges == Some(EdgeKind::Open) && self.random.is_none() {
            console::warn(
                "--size bounds nothing with --edges open and no --random; it only centres the \
                 pattern",
            );
        }
    }

    /// The file that the pattern is read from, which may be a zip or in the user's library, or `-`.
    pub fn pattern_file(&self) -> Option<PathBuf> {
        let name = self.pattern.as_ref()?;
        if name.as_os_str() == "-" || name.is_file() {
            return Some(name.clone());
        }
        if let Some((zip, _)) = emberlife_formats::split_zip_path(name) {
            return Some(zip.to_owned());
        }
        let library = Folders::find().library();
        library.find(&name.to_string_lossy())?.path().map(Path::to_owned)
    }

    /// A palette from a file is named by its whole path.
    pub fn palette_file(&self) -> Option<&Path> {
        Some(Path::new(&self.palette.as_ref()?.name)).filter(|path| path.is_absolute())
    }

    pub fn folders(&self) -> Folders {
        let mut folders = Folders::find();
        folders.more_rules.clone_from(&self.rules);
        folders
    }

    pub fn rulebook(&self) -> Rulebook {
        Rulebook { files_read: self.rule_files.clone(), ..self.folders().rulebook() }
    }

    /// What `--rule` asks for. It may name a rule file that lies beside the pattern or inside it.
    pub fn rule_choice(&self) -> Result<Option<RuleChoice>> {
        let Some(text) = &self.rule else { return Ok(None) };
        let mut rules = self.rulebook();
        if let Some(path) = self.pattern_file() {
            rules = rules.beside(&path);
            // Finding the rules inside a pattern reads it once more, which B3/S23 does not need.
            let (name, _grid) = RuleSpec::split(text);
            let needs_no_rule_file = name.parse::<Rule>().is_ok_and(|rule| rule.file().is_none());
            if !needs_no_rule_file && path.is_file() {
                // A pattern that cannot be read is reported when it is opened.
                rules.carried = emberlife_formats::rules_in(&path).unwrap_or_default();
            }
        }
        rules.choose(text).map(Some)
    }

    /// Picks a seed if one is needed and none was given, and says which.
    pub fn recipe(&self) -> Result<Recipe> {
        let seed = || {
            self.seed.unwrap_or_else(|| {
                let seed = Soup::fresh_seed();
                announce_seed(seed);
                seed
            })
        };
        let soup = self.random.map(|density| Soup::new(density, seed())).transpose()?;
        Ok(Recipe {
            rule: self.rule_choice()?,
            size: self.size,
            edges: self.edges,
            soup,
            ignores_script: self.no_script,
        })
    }

    pub fn read_options<'a>(&self, rules: &'a Rulebook) -> Result<ReadOptions<'a>> {
        let rule = self.rule_choice()?;
        Ok(ReadOptions {
            budget: self.machine.memory,
            rule,
            rules: Some(rules),
            cell_size: self.cell_size,
            progress: None,
        })
    }

    pub fn source(&self) -> Result<Source> {
        let rules = self.rulebook();
        let options = self.read_options(&rules)?;
        match &self.pattern {
            Some(name) => Source::named(name, &Folders::find().library(), &options),
            None => Ok(Pattern::default().into()),
        }
    }

    /// Opens the world at its present moment. If an adapter is needed, it is opened while the
    /// pattern is read. `planned` is the generations that it will be run for, if that is known.
    pub fn open_headless(
        &self,
        recipe: &Recipe,
        ages: Ages,
        history: History,
        drawing: Drawing,
        planned: Option<u64>,
    ) -> Result<Opened> {
        let (source, runtime) = std::thread::scope(|scope| {
            let reading = scope.spawn(|| self.source());
            let runtime = self.machine.runtime(drawing);
            (reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), runtime)
        });
        let source = source?;
        let ages = if matches!(source, Source::Save { .. }) { Ages::On } else { ages };
        let runtime = Runtime { ages, planned, ..runtime? };
        open(source, recipe, &runtime, history)
    }

    /// The options again as they would be typed, with the seed that `recipe` settled on.
    pub fn spelt(&self, recipe: &Recipe) -> String {
        let options = [
            ("--rule", self.rule.clone()),
            ("--size", self.size.map(|[width, height]| format!("{width}x{height}"))),
            ("--edges", self.edges.map(|edges| edges.name().into())),
            ("--random", recipe.soup.map(|soup| soup.density().to_string())),
            ("--seed", recipe.soup.map(|soup| soup.seed().to_string())),
            ("--cell-size", self.cell_size.map(|size| size.to_string())),
            ("--adapter", self.machine.adapter.clone()),
            ("--threads", self.machine.threads.map(|count| count.to_string())),
            (
                "--memory",
                (self.machine.memory != DEFAULT_BUDGET).then(|| self.machine.memory.to_string()),
            ),
        ];
        let mut words =
            Vec::from_iter(self.pattern.as_ref().map(|name| name.display().to_string()));
        let folders =
            self.rules.iter().map(|folder| ("--rules", Some(folder.display().to_string())));
        for (option, value) in options.into_iter().chain(folders) {
            if let Some(value) = value {
                words.extend([option.into(), value]);
            }
        }
        console::command_line(&words)
    }
}

/// Tells the user how to get the same random fill again.
pub fn announce_seed(seed: u64) {
    console::note(format_args!("seed {seed}; --seed {seed} repeats this fill"));
}

/// Opens a world, brings it to its present moment and prints its warnings.
pub fn open(
    source: Source,
    recipe: &Recipe,
    runtime: &Runtime,
    history: History,
) -> Result<Opened> {
    let mut opened = source.open(recipe, runtime, history.budget()).block()?;
    console::warn_all(opened.warnings.drain(..));
    opened.timeline.finish().block()?;
    Ok(opened)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_of_memory_is_a_power_of_1024() {
        let sizes = [
            ("4G", 4 << 30),
            ("512 MB", 512 << 20),
            ("1.5GiB", 3 << 29),
            (".5g", 1 << 29),
            ("+2t", 2 << 40),
            ("300kb", 300 << 10),
            ("1000", 1000),
            ("64B", 64),
        ];
        for (text, bytes) in sizes {
            assert_eq!(parse_bytes(text).unwrap(), bytes, "{text}");
        }
        for text in ["", "G", "0", "-1G", "lots", "4Q", "99999999T"] {
            assert!(parse_bytes(text).is_err(), "{text}");
        }
    }
}
