//! The pattern and the world options that most commands share.

use std::path::PathBuf;

use super::console;
use crate::device::Blocking;
use crate::device::Gpu;
use crate::engine::Ages;
use crate::engine::EngineConfig;
use crate::files::folders::Folders;
use crate::files::open::{EdgeKind, Opened, Recipe, Source, parse_size};
use crate::formats::ReadOptions;
use crate::life::{Pattern, RuleSpec, Soup};
use crate::messages::error::{Error, Result};
use crate::render::Palette;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum EngineChoice {
    /// The best adapter, or with none the reference engine
    #[default]
    Auto,
    /// A GPU adapter, or fail
    Gpu,
    /// The plain reference engine
    Cpu,
}

#[derive(Clone, Debug, clap::Args)]
pub struct WorldArgs {
    /// A file, - for standard input, a library name such as acorn, or an apgcode
    pub pattern: Option<PathBuf>,
    /// Replace the file's rule, e.g. B36/S23, HighLife or B3/S23:T64,64
    #[arg(long, value_name = "RULE", help_heading = "World", value_parser = parse_rule)]
    rule: Option<String>,
    /// A bounded grid, WxH or N, with the pattern centred
    #[arg(long, value_name = "WxH", help_heading = "World", value_parser = parse_size)]
    size: Option<[u64; 2]>,
    /// What lies beyond the size [default: dead]
    #[arg(long, help_heading = "World")]
    edges: Option<EdgeKind>,
    /// Fill the world at random, with this share of live cells (0 to 1)
    #[arg(long, value_name = "DENSITY", help_heading = "World", value_parser = parse_density, allow_negative_numbers = true)]
    random: Option<f64>,
    /// The seed for --random
    #[arg(long, value_name = "N", help_heading = "World", requires = "random")]
    seed: Option<u64>,
    /// Where to compute
    #[arg(long, help_heading = "World", value_enum, default_value_t)]
    pub engine: EngineChoice,
    /// Use the adapter whose name contains this
    #[arg(long, value_name = "NAME", help_heading = "World")]
    pub adapter: Option<String>,
    /// The memory budget for the world, e.g. 512M or 8G
    #[arg(long, value_name = "SIZE", help_heading = "World", default_value = "4G", value_parser = parse_bytes)]
    pub memory: u64,
    /// Colours: ember, clear, paper, or a palette file
    #[arg(long, value_name = "NAME|FILE", help_heading = "World", value_parser = Palette::find)]
    pub palette: Option<Palette>,
}

fn parse_rule(text: &str) -> Result<String> {
    text.parse::<RuleSpec>().map(|_| text.into())
}

fn parse_density(text: &str) -> Result<f64> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let density: f64 =
        number.trim().parse().map_err(|_| Error::invalid("a density is a number from 0 to 1"))?;
    Soup::new(density / scale, 0).map(|soup| soup.density())
}

/// Reads `4G`, `1.5GiB`, `512 MB` or a number of bytes. Every unit is a power of 1024.
fn parse_bytes(text: &str) -> Result<u64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.to_ascii_uppercase();
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|&known| known == unit.trim_end_matches('B').trim_end_matches('I'));
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024f64.powi(power as i32));
    let bytes = bytes.filter(|bytes| (1.0..u64::MAX as f64).contains(bytes));
    bytes
        .map(|bytes| bytes as u64)
        .ok_or_else(|| Error::invalid("a memory size is a positive number with K, M, G or T, such as 4G"))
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

    /// Picks a seed if one is needed and none was given, and says which.
    pub fn recipe(&self) -> Result<Recipe> {
        let seed = || {
            self.seed.unwrap_or_else(|| {
                let seed = Soup::fresh_seed();
                console::note(format_args!("seed {seed}; --seed {seed} repeats this fill"));
                seed
            })
        };
        let soup = self.random.map(|density| Soup::new(density, seed())).transpose()?;
        Ok(Recipe { rule: self.rule.clone(), size: self.size, edges: self.edges, soup })
    }

    pub fn source(&self) -> Result<Source> {
        let options = ReadOptions { budget: self.memory, rule: self.rule.as_deref() };
        match &self.pattern {
            Some(name) => Source::named(name, &Folders::find().library(), &options),
            None => Ok(Pattern::default().into()),
        }
    }

    /// The GPU that `--engine` and `--adapter` ask for. `None` is the reference engine.
    pub fn gpu(&self) -> Result<Option<Gpu>> {
        if self.engine == EngineChoice::Cpu {
            return Ok(None);
        }
        match Gpu::headless(self.adapter.as_deref()) {
            Err(error @ Error::Unavailable(_))
                if self.engine == EngineChoice::Auto && self.adapter.is_none() =>
            {
                console::warn(format_args!("{error}. Using the slow reference engine."));
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }

    pub fn config(&self, gpu: Option<Gpu>, ages: Ages) -> EngineConfig {
        EngineConfig { budget: self.memory, ..EngineConfig::new(gpu, ages) }
    }

    /// Reads the pattern while the GPU starts, and opens the world.
    pub fn open_headless(&self, recipe: &Recipe, ages: Ages, history_budget: u64) -> Result<Opened> {
        let (source, gpu) = std::thread::scope(|scope| {
            let reading = scope.spawn(|| self.source());
            let gpu = self.gpu();
            (reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), gpu)
        });
        let source = source?;
        let ages = if matches!(source, Source::Save { .. }) { Ages::On } else { ages };
        let opened = source.open(recipe, &self.config(gpu?, ages), history_budget).block()?;
        opened.warnings.iter().for_each(console::warn);
        Ok(opened)
    }

    /// The options again as they would be typed, with the seed that `recipe` settled on.
    pub fn spelt(&self, recipe: &Recipe) -> String {
        let quoted = |text: &str| {
            let plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/:,.+-_".contains(c));
            if plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
        };
        let words = [
            self.pattern.as_ref().map(|name| quoted(&name.to_string_lossy())),
            self.rule.as_ref().map(|rule| format!("--rule {}", quoted(rule))),
            self.size.map(|[width, height]| format!("--size {width}x{height}")),
            self.edges.map(|edges| format!("--edges {edges:?}").to_lowercase()),
            recipe.soup.map(|soup| format!("--random {} --seed {}", soup.density(), soup.seed())),
            self.adapter.as_ref().map(|name| format!("--adapter {}", quoted(name))),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
