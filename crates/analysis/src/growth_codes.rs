//! Takes apart a world that grows for ever, and gives what grows Catagolue's `yl` or `zz` code.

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

/// What a growing world is made of.
#[derive(Default)]
pub struct Sorted {
    /// Each thing that grows, with its code and its cells.
    pub growths: Vec<(String, Shape)>,
    /// The objects beside them, without those that they make.
    pub rest: Vec<Group>,
}

/// The code of a population that rises by the same amounts in every period.
fn linear_code(trend: &Trend) -> String {
    let period = trend.period();
    let population = |generation: usize| trend.population_after(generation as u64);
    let gain = |generation: usize| population(generation + period) - population(generation);
    let is_period_of_gain = |&own: &usize| (0..period).all(|at| gain(at) == gain(at + own));
    let step = (1..period).find(is_period_of_gain).unwrap_or(period);
    // Catagolue sums in 32 bits, and lets the sums wrap.
    let [sum, squares, cubes] = [1, 2, 3].map(|power| {
        let rises = (0..period).map(|at| (population(at + step) - population(at)) as i32);
        rises.fold(0i32, |sum, rise| sum.wrapping_add(rise.wrapping_pow(power)))
    });
    format!("yl{period}_{step}_{sum}_{}", hex(&Md5::digest(format!("{squares}#{cubes}"))))
}

/// The trend of some cells by themselves, once what they lack of their surroundings has passed.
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

/// Drops the groups that an engine has made. Each of those has another in its place a period later,
/// as seen from the engine.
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
        group.course().velocity() == velocity || !successor.all(|cell| later.contains(&cell))
    });
    Ok(())
}

/// Takes apart a world whose population has kept to a period since its present generation.
fn sort_steady(
    analyser: &mut Analyser,
    world: &SmallWorld,
    period: u64,
    last: u64,
    progress: &Progress,
) -> Result<Sorted> {
    let generation = world.generation;
    let allowance = &Allowance {
        generations: 4 * period.max(ROUND / 2),
        most_cells: 100_000 + 16 * world.population(),
        effort: GREAT_EFFORT,
        progress,
    };
    let mut sorted = Sorted::default();
    let mut engines = Vec::new();
    let patches = patches(analyser, &world.shape(), generation, allowance)?;
    for patch in patches.into_iter().flat_map(|patches| patches.cells) {
        let alone = SmallWorld::new(&world.spec, generation, &patch);
        if let Some(groups) = take_apart(analyser, &patch, generation)? {
            sorted.rest.extend(groups);
        } else if let Some(trend) = trend_alone(analyser, alone, allowance)? {
            let engine = trend.growth.map(|growth| growth.engine);
            let moved = engine.map_or(Point::default(), |Repeat { period, shift }| {
                let laps = ((last - generation) / period) as i64;
                Point::new(laps * shift.x, laps * shift.y)
            });
            sorted.growths.push((linear_code(&trend), patch.moved(moved)));
            engines.extend(engine);
        } else if let Sought::Found(orbit) = analyser.long_orbit(&patch, generation, allowance)? {
            sorted.rest.push(Group::new(orbit, generation));
        }
    }
    for engine in engines {
        drop_output(analyser, world, engine, &mut sorted.rest)?;
    }
    if sorted.growths.is_empty() {
        sorted.growths.push(("zz_LINEAR".into(), world.shape()));
    }
    Ok(sorted)
}

/// Takes apart a world that grows with no period.
fn sort_unsteady(analyser: &mut Analyser, world: &SmallWorld, power: f64) -> Result<Sorted> {
    let rank = POWERS.iter().position(|&(_, limit)| power < limit).unwrap_or(POWERS.len() - 1);
    // Only a replicator leaves nothing behind. What lies amid other growth is part of it.
    let is_amid = |growth: Option<Rect>, place: Option<Rect>| {
        rank > 0 && growth.zip(place).is_some_and(|(all, one)| all.intersection(one).is_some())
    };
    let mut clusters = clusters(&world.shape());
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.len()));
    let mut bounds = None;
    let mut active = Vec::new();
    let mut rest = Vec::new();
    for cluster in clusters {
        let is_part = is_amid(bounds, cluster.bounds());
        match if is_part { None } else { recognise(analyser, &cluster, world.generation)? } {
            Some(group) => rest.push(group),
            None => {
                bounds = bounds.into_iter().chain(cluster.bounds()).reduce(Rect::union);
                active.extend_from_slice(&cluster);
            }
        }
    }
    rest.retain(|group| !is_amid(bounds, Some(group.course().rect)));
    Ok(Sorted { growths: vec![(POWERS[rank].0.into(), active.into_iter().collect())], rest })
}

/// `last` is the world at the end of its run.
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
