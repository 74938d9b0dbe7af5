//! Takes apart a world that grows for ever, and gives what grows Catagolue's `yl` or `zz` code.
//!
//! A *trend* is a population that gains the same in each period, and an *engine* is the part of a
//! gun or a puffer that comes back. A *patch* is cells that keep out of the way of all the others
//! for as long as they are followed. A *group* is cells that repeat when they are alone.
//!
//! A *bystander* is a group that lies beside what grows, and is no part of it.

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_base::wording::hex;
use emberlife_engine::small_world::SmallWorld;
use emberlife_life::{Cell, Point, Rect, Shape};
use md5::{Digest, Md5};
use rustc_hash::FxHashSet;

use super::budgets::{Allowance, GREAT_EFFORT, ROUND};
use super::growth::{Trend, find_trend};
use super::judgement::{Repeat, Rise};
use super::machines::patches;
use super::objects::{Group, clusters, recognise, take_apart};
use super::orbit::{Analyser, Sought};

/// Catagolue's names for growth with no period, each with the power of the time that the sum of
/// its populations stays below.
const POWERS: [(&str, f64); 4] = [
    ("zz_REPLICATOR", 1.65),
    ("zz_LINEAR", 2.1),
    ("zz_EXPLOSIVE", 2.9),
    ("zz_QUADRATIC", f64::INFINITY),
];

/// A patch is followed for so many of the world's periods, or of half rounds if those are longer.
const PERIODS_FOLLOWED: u64 = 4;
/// A patch is given up once it has this many times the world's population, and some more cells.
const GROWTH_FACTOR: u64 = 16;
const SPARE_CELLS: u64 = 100_000;

/// What a growing world is made of.
#[derive(Default)]
pub struct Sorted {
    /// Each thing that grows, with its code and its cells.
    pub growths: Vec<(String, Shape)>,
    /// The objects beside them, without those that they make.
    pub bystanders: Vec<Group>,
}

/// Catagolue's code for a population that rises by the same amounts in every period. It is
/// `yl{period}_{step}_{sum}_{hash}`.
///
/// The *gain* at a generation is how much the population rises over the next period, and `step` is
/// the period of those gains, which is 1 if they are all equal. A *rise* is the change over one
/// step. `sum` adds up the rises from each generation of a period, and `hash` is made from the sums
/// of their squares and cubes.
fn linear_code(trend: &Trend) -> String {
    let period = trend.period();
    let population = |generation: usize| trend.population_after(generation as u64);
    let gain = |generation: usize| population(generation + period) - population(generation);
    let gain_repeats_after = |&step: &usize| (0..period).all(|at| gain(at) == gain(at + step));
    let step = (1..period).find(gain_repeats_after).unwrap_or(period);
    // Catagolue sums in 32 bits, and lets the sums wrap.
    let [sum, squares, cubes] = [1, 2, 3].map(|power| {
        let rises = (0..period).map(|at| (population(at + step) - population(at)) as i32);
        rises.fold(0i32, |sum, rise| sum.wrapping_add(rise.wrapping_pow(power)))
    });
    format!("yl{period}_{step}_{sum}_{}", hex(&Md5::digest(format!("{squares}#{cubes}"))))
}

/// The trend of some cells by themselves. Losing their surroundings may disturb them at first, so
/// they are run on before each of two looks, of which the second is four times as long.
fn trend_alone(
    analyser: &mut Analyser,
    mut alone: SmallWorld,
    allowance: &Allowance,
) -> Result<Option<Trend>> {
    let span = allowance.generations;
    for generations in [span, 4 * span] {
        alone.advance(&mut analyser.stepper, generations / 2)?;
        let allowance = &Allowance { generations, ..*allowance };
        if let Some(trend) = find_trend(analyser, &alone, allowance)? {
            return Ok(Some(trend));
        }
    }
    Ok(None)
}

/// Removes from `groups` those that the `engine` has made, and leaves those that only lie nearby.
///
/// An engine makes the same things in each period. So a group is taken for output if, a period
/// later, the world has the same cells again, moved by the engine's shift. In a gun's stream, for
/// example, the next glider has taken each one's place. A group that flies along with the engine
/// would pass that test too, and is kept.
fn drop_output(
    analyser: &mut Analyser,
    world: &SmallWorld,
    engine: Repeat,
    groups: &mut Vec<Group>,
) -> Result<()> {
    let later = world.advanced(&mut analyser.stepper, engine.period)?.shape();
    let later = FxHashSet::<Cell>::from_iter(later.iter().copied());
    let velocity = [engine.shift.x, engine.shift.y].map(|by| by as f64 / engine.period as f64);
    groups.retain(|group| {
        let mut successor = group.cells(world.generation).map(|cell| cell.moved(engine.shift));
        let travels_with_engine = group.course().velocity() == velocity;
        let is_output = !travels_with_engine && successor.all(|cell| later.contains(&cell));
        !is_output
    });
    Ok(())
}

/// Takes apart a world whose population has kept to a period since its present generation. Each
/// patch of it is common objects, something that grows, or an object of long period. What grows is
/// moved on to about where its engine is at `last_generation`.
fn sort_steady(
    analyser: &mut Analyser,
    world: &SmallWorld,
    period: u64,
    last_generation: u64,
    progress: &Progress,
) -> Result<Sorted> {
    let generation = world.generation;
    let allowance = &Allowance {
        generations: PERIODS_FOLLOWED * period.max(ROUND / 2),
        most_cells: SPARE_CELLS + GROWTH_FACTOR * world.population(),
        effort: GREAT_EFFORT,
        progress,
    };
    let mut sorted = Sorted::default();
    let mut engines = Vec::new();
    let patches = patches(analyser, &world.shape(), generation, allowance)?;
    for patch in patches.into_iter().flat_map(|patches| patches.cells) {
        let alone = SmallWorld::new(&world.spec, generation, &patch);
        if let Some(groups) = take_apart(analyser, &patch, generation)? {
            sorted.bystanders.extend(groups);
        } else if let Some(trend) = trend_alone(analyser, alone, allowance)? {
            let engine = trend.growth.map(|growth| growth.engine);
            let moved = engine.map_or(Point::default(), |Repeat { period, shift }| {
                let laps = ((last_generation - generation) / period) as i64;
                Point::new(laps * shift.x, laps * shift.y)
            });
            sorted.growths.push((linear_code(&trend), patch.moved(moved)));
            engines.extend(engine);
        } else if let Sought::Found(orbit) = analyser.long_orbit(&patch, generation, allowance)? {
            sorted.bystanders.push(Group::new(orbit, generation));
        }
    }
    for engine in engines {
        drop_output(analyser, world, engine, &mut sorted.bystanders)?;
    }
    // No patch grows by itself, so the whole world counts as one thing that does.
    if sorted.growths.is_empty() {
        sorted.growths.push(("zz_LINEAR".into(), world.shape()));
    }
    Ok(sorted)
}

/// Takes apart a world that grows with no period. All the clusters that do not repeat count as one
/// growth, and those that repeat outside its box are bystanders.
///
/// `power` chooses the growth's `zz` code. The sum of the populations so far has risen as the time
/// to that power, so it is 2 for growth in a line and 3 for growth over an area.
fn sort_unsteady(analyser: &mut Analyser, world: &SmallWorld, power: f64) -> Result<Sorted> {
    // `POWERS` lists each code with the power below which it applies. The last takes the rest.
    let rank = POWERS.iter().position(|&(_, limit)| power < limit).unwrap_or(POWERS.len() - 1);
    let (code, _) = POWERS[rank];
    // An object inside the growth's box counts as debris, and so as part of the growth. A
    // replicator leaves no debris, so objects inside its box are still bystanders.
    let is_replicator = rank == 0;
    let is_amid = |growth_box: Option<Rect>, place: Option<Rect>| match (growth_box, place) {
        (Some(growth_box), Some(place)) => {
            !is_replicator && growth_box.intersection(place).is_some()
        }
        _ => false,
    };
    // The largest come first, so that the growth's box soon saves the study of small clusters.
    let mut clusters = clusters(&world.shape());
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.len()));
    let mut growth_box = None;
    let mut growth = Vec::new();
    let mut bystanders = Vec::new();
    for cluster in clusters {
        if !is_amid(growth_box, cluster.bounds())
            && let Some(group) = recognise(analyser, &cluster, world.generation)?
        {
            bystanders.push(group);
        } else {
            growth_box = growth_box.into_iter().chain(cluster.bounds()).reduce(Rect::union);
            growth.extend_from_slice(&cluster);
        }
    }
    // The box may have grown over groups that were outside it when they were met.
    bystanders.retain(|group| !is_amid(growth_box, Some(group.course().rect)));
    Ok(Sorted { growths: vec![(code.into(), growth.into_iter().collect())], bystanders })
}

/// Tells what grows in a world, and what only lies beside it. `last` is the world at the end of its
/// run.
pub fn sort_growth(
    analyser: &mut Analyser,
    last: &SmallWorld,
    rise: &Rise,
    progress: &Progress,
) -> Result<Sorted> {
    match rise {
        Rise::Steady { since, period } => {
            sort_steady(analyser, since, *period, last.generation, progress)
        }
        Rise::Unsteady { power } => sort_unsteady(analyser, last, *power),
    }
}
