//! The objects that a pattern settles into, counted.
//!
//! An *ending* is how a world's run was judged. Its *groups* are cells that repeat when they are
//! alone, and each holds one or more objects. It has a *rise* if the world grows for ever.

use std::collections::BTreeMap;
use std::fmt;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_base::wording::grouped;
use emberlife_engine::Runtime;
use emberlife_engine::small_world::SmallWorld;
use emberlife_life::{Pattern, Rect, Shape};
use serde::Serialize;

use super::apgcode::{PATHOLOGICAL, common_name};
use super::bounded::unwrapped;
use super::growth_codes::sort_growth;
use super::judgement::{Ending, GivenUp, Judgement};
use super::objects::sort_out;
use super::orbit::Analyser;
use super::settling::{LeaveGrowth, check_fitness, check_length, judge};

/// The objects that a pattern settles into.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Census {
    /// The first generation from which only periodic objects and escaping ships remain, or `None`
    /// if the pattern reached the limit or exploded first. What grows for ever is then counted by
    /// its `yl` or `zz` code, without what it makes. If nothing does, the objects are those that
    /// could be told in the last generation.
    pub settled: Option<u64>,
    /// Why it has not settled, if it has not.
    pub reason: Option<String>,
    /// The number of cells at that generation.
    pub population: u64,
    /// The commonest comes first.
    pub objects: Vec<Object>,
    #[serde(skip)]
    #[doc(hidden)]
    pub generation: u64,
}

/// One kind of object in a [`Census`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Object {
    /// Catagolue's name for it, such as `xs4_33`.
    pub apgcode: String,
    /// Its common name, if it has one.
    pub name: Option<&'static str>,
    /// How many there are.
    pub count: u64,
    /// The cells of one of them, and the box round each.
    #[serde(skip)]
    #[doc(hidden)]
    pub picture: Shape,
    #[serde(skip)]
    #[doc(hidden)]
    pub places: Vec<Rect>,
}

impl Census {
    /// The census of a world, whether or not it has settled.
    pub(super) fn of_any(
        analyser: &mut Analyser,
        mut ending: Ending,
        progress: &Progress,
    ) -> Result<Self> {
        let has_outgrown_memory =
            matches!(ending.judgement, Judgement::Unknown(GivenUp::OutgrowsMemory { .. }));
        let mut growths = Vec::new();
        if let Some(rise) = &ending.rise {
            let sorted = sort_growth(analyser, &ending.world, rise, progress)?;
            growths = sorted.growths;
            ending.groups = sorted.bystanders;
        } else if ending.settled().is_none() && !has_outgrown_memory {
            // The world has no period to follow, so it is sorted by its last generation alone.
            let cells = unwrapped(analyser, &ending.world, 1)?;
            let (repeating, _) = sort_out(analyser, &cells, ending.world.generation)?;
            ending.groups = repeating;
        }
        Ok(Self::with_growths(&ending, &growths))
    }

    pub(super) fn of(ending: &Ending) -> Self {
        Self::with_growths(ending, &[])
    }

    /// Counts the objects of an ending, and the `growths`, each of which is a code and its cells.
    fn with_growths(ending: &Ending, growths: &[(String, Shape)]) -> Self {
        let Ending { world, groups, others, .. } = ending;
        let mut kinds: BTreeMap<&str, Object> = BTreeMap::new();
        let parts = groups.iter().flat_map(|group| group.objects(world.generation));
        let others = others.iter().map(|cells| (PATHOLOGICAL, cells.clone()));
        let growths = growths.iter().map(|(code, cells)| (code.as_str(), cells.clone()));
        for (code, cells) in parts.chain(others).chain(growths) {
            let place = cells.bounds();
            let new = || Object {
                apgcode: code.into(),
                name: common_name(code),
                count: 0,
                picture: cells,
                places: Vec::new(),
            };
            let object = kinds.entry(code).or_insert_with(new);
            object.count += 1;
            object.places.extend(place);
        }
        let mut objects = Vec::from_iter(kinds.into_values());
        objects.sort_by_key(|object| std::cmp::Reverse(object.count));
        Self {
            settled: ending.settled(),
            reason: ending.reason(),
            population: world.population(),
            objects,
            generation: world.generation,
        }
    }

    #[doc(hidden)]
    pub fn headline(&self) -> String {
        let generation = grouped(self.generation);
        let population = grouped(self.population);
        match &self.reason {
            None => format!("Settles at generation {generation}, population {population}"),
            Some(reason) => {
                format!("Not settled at generation {generation}, population {population}: {reason}")
            }
        }
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.headline())?;
        for Object { apgcode, name, count, .. } in &self.objects {
            write!(f, "\n{:>9}  {:<23} {apgcode}", grouped(*count), name.unwrap_or(""))?;
        }
        Ok(())
    }
}

/// Runs a pattern for up to `max` generations, and tells how it ends.
pub fn settle(
    runtime: &Runtime,
    pattern: &Pattern,
    max: u64,
    progress: &Progress,
) -> Result<Ending> {
    let pattern = &*pattern.bare();
    check_fitness(runtime, pattern)?;
    check_length(pattern, max)?;
    Analyser::lend(runtime, &pattern.spec.rule, |analyser| {
        judge(analyser, SmallWorld::of(pattern), max, LeaveGrowth::AtItsLimit, progress)
    })
}

/// Runs a pattern for up to `max` generations, and counts the objects that it leaves.
pub fn census(
    runtime: &Runtime,
    pattern: &Pattern,
    max: u64,
    progress: &Progress,
) -> Result<Census> {
    let ending = settle(runtime, pattern, max, progress)?;
    let rule = ending.world.spec.rule.clone();
    Analyser::lend(runtime, &rule, |analyser| Census::of_any(analyser, ending, progress))
}
