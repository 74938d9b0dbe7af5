//! The built-in worlds that are checked against the reference engine.

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
use emberlife_formats::library::Library;
use emberlife_formats::{ReadOptions, Rulebook};
use emberlife_life::{Pattern, Soup};

use crate::files::open::Source;
use crate::files::recipe::{EdgeKind, Recipe, parse_size};
use crate::verify::{Comparison, KernelChoice, check};

/// One line of `verify.txt`.
pub struct Case {
    /// The world as `emberlife` is told of it, without the generations.
    pub arguments: &'static str,
    pub generations: u64,
    kernels: KernelChoice,
}

/// The cases in `verify.txt`. A line is a word, the world's arguments, and `-g` with the
/// generations, as in `all r-pentomino -g 1103`.
pub fn cases() -> Vec<Case> {
    let case = |line: &'static str| {
        // The first word is `all` for every workgroup layout, or `one` for the usual one.
        let (reach, rest) = line.split_once(' ')?;
        let (arguments, generations) = rest.split_once(" -g ")?;
        let kernels = if reach == "all" { KernelChoice::All } else { KernelChoice::Usual };
        Some(Case { arguments, generations: generations.parse().ok()?, kernels })
    };
    let lines =
        include_str!("../../assets/verify.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| case(line).expect("each line of the suite ends in -g")).collect()
}

impl Case {
    fn option(&self, name: &str) -> Option<&'static str> {
        self.arguments.split(' ').skip_while(|&word| word != name).nth(1)
    }

    /// Makes the case's starting world from its arguments. A first word that is not an option names
    /// a library pattern.
    pub async fn pattern(&self, runtime: &Runtime) -> Result<Pattern> {
        let soup = |(density, seed): (&str, &str)| {
            Soup::new(
                density.parse().map_err(Error::invalid)?,
                seed.parse().map_err(Error::invalid)?,
            )
        };
        let recipe = Recipe {
            rule: self.option("--rule").map(|rule| Rulebook::default().choose(rule)).transpose()?,
            size: self.option("--size").map(parse_size).transpose()?,
            edges: [EdgeKind::Wrap, EdgeKind::Open]
                .into_iter()
                .find(|edges| Some(edges.name()) == self.option("--edges")),
            soup: self.option("--random").zip(self.option("--seed")).map(soup).transpose()?,
            ..Recipe::default()
        };
        let source = match self.arguments.split(' ').next().filter(|word| !word.starts_with('-')) {
            Some(id) => {
                let library = Library::new(None);
                let entry = library
                    .find(id)
                    .ok_or_else(|| Error::invalid(format!("the library has no {id}")))?;
                Source::entry(entry, &ReadOptions::default())?
            }
            None => Pattern::default().into(),
        };
        // Only the cells are wanted, so the budget for checkpoints is 0.
        source.open(&recipe, runtime, 0).await?.timeline.universe().to_pattern().await
    }

    pub async fn check(&self, runtime: &Runtime, progress: &Progress) -> Result<Comparison> {
        check(runtime, &self.pattern(runtime).await?, self.generations, self.kernels, progress)
            .await
    }
}
