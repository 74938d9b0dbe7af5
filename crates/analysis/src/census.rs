//! The objects that a pattern settles into, counted.
//!
//! An *ending* is how a world's run was judged. Its *groups* are cells that repeat when they are
//! alone, and each holds one or more objects. It has a *rise* if the world grows for ever.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::fmt;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_base::wording::grouped;
use emberlife_engine::Runtime;
use emberlife_engine::small_world::SmallWorld;
use emberlife_formats::library::census_name;
use emberlife_life::{Cell, Pattern, Rect, Shape};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::apgcode::PATHOLOGICAL;
use super::bounded::{cell_seen_at, unwrapped};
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

/// The code and the cells of something that grows for ever.
type NamedGrowth = (String, Shape);

/// Gives a world that has not settled the groups that can be told in it, and returns what grows.
fn sort_unsettled(
    analyser: &mut Analyser,
    ending: &mut Ending,
    progress: &Progress,
) -> Result<Vec<NamedGrowth>> {
    if let Some(rise) = &ending.rise {
        let sorted = sort_growth(analyser, &ending.world, rise, progress)?;
        ending.groups = sorted.bystanders;
        return Ok(sorted.growths);
    }
    let has_outgrown_memory =
        matches!(ending.judgement, Judgement::Unknown(GivenUp::OutgrowsMemory { .. }));
    if ending.settled().is_none() && !has_outgrown_memory {
        // The world has no period to follow, so it is sorted by its last generation alone.
        let cells = unwrapped(analyser, &ending.world, 1)?;
        let (repeating, _) = sort_out(analyser, &cells, ending.world.generation)?;
        ending.groups = repeating;
    }
    Ok(Vec::new())
}

/// The code and the cells of everything that a census counts.
fn counted<'a>(
    ending: &'a Ending,
    growths: &'a [NamedGrowth],
) -> impl Iterator<Item = (&'a str, Shape)> {
    let parts = ending.groups.iter().flat_map(|group| group.objects(ending.world.generation));
    let others = ending.others.iter().map(|cells| (PATHOLOGICAL, cells.clone()));
    let growths = growths.iter().map(|(code, cells)| (code.as_str(), cells.clone()));
    parts.chain(others).chain(growths)
}

impl Census {
    /// The census of a world, whether or not it has settled.
    pub(super) fn of_any(
        analyser: &mut Analyser,
        mut ending: Ending,
        progress: &Progress,
    ) -> Result<Self> {
        let growths = sort_unsettled(analyser, &mut ending, progress)?;
        Ok(Self::with_growths(&ending, &growths))
    }

    pub(super) fn of(ending: &Ending) -> Self {
        Self::with_growths(ending, &[])
    }

    /// Counts the objects of an ending, and the `growths`.
    fn with_growths(ending: &Ending, growths: &[NamedGrowth]) -> Self {
        let world = &ending.world;
        let mut kinds: BTreeMap<&str, Object> = BTreeMap::new();
        for (code, cells) in counted(ending, growths) {
            let place = cells.bounds();
            let new = || Object {
                apgcode: code.into(),
                name: census_name(code),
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

/// The objects that [`census`] counts, each in its place at the generation when it counts them. They
/// come in the reading order of their first cells.
pub fn objects(
    runtime: &Runtime,
    pattern: &Pattern,
    max: u64,
    progress: &Progress,
) -> Result<Vec<Pattern>> {
    let mut ending = settle(runtime, pattern, max, progress)?;
    let spec = ending.world.spec.clone();
    let growths = Analyser::lend(runtime, &spec.rule, |analyser| {
        sort_unsettled(analyser, &mut ending, progress)
    })?;
    // An object that lies across joined edges was put together on the plane, and now goes back.
    let on_grid = |cell: &Cell| {
        let at = cell_seen_at(spec.grid, cell.at()).or_else(|| spec.grid.source(cell.at()))?;
        Some(Cell::new(at, cell.state))
    };
    let mut shapes: Vec<Shape> = Vec::new();
    for (_, cells) in counted(&ending, &growths) {
        shapes.push(cells.iter().filter_map(on_grid).collect());
    }
    shapes.sort_by_key(|shape| shape.first().copied());

    // A tree is moved without being copied, so objects that look alike share one.
    let mut trees = FxHashMap::default();
    let mut objects = Vec::new();
    for shape in shapes {
        let (anchored, corner) = shape.anchored();
        let tree = match trees.entry(anchored) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(shape.to_cells().to_tree()?.moved(-corner.x, -corner.y))
            }
        };
        objects.push(Pattern {
            cells: tree.moved(corner.x, corner.y).into(),
            spec: spec.clone(),
            generation: ending.world.generation,
            ..Pattern::default()
        });
    }
    Ok(objects)
}
