//! Finds when the whole of a bounded world repeats, and what objects it then holds.
//!
//! The world's fingerprint is kept once a round. A thorough look also makes each generation of the
//! next round, so that any period shows as the distance from a kept generation to one of those.

use rustc_hash::{FxHashMap, FxHashSet};

use super::allowance::Allowance;
use super::judgement::{Ending, Judgement, Repeat};
use super::machines::take_apart_thoroughly;
use super::objects::{Group, sort_out, take_apart};
use super::orbit::{Lab, Sought};
use super::repeats::{repeat_between, small_world_fingerprint};
use super::sets::REACH;
use super::settling::ROUND;
use crate::engine::small_world::SmallWorld;
use crate::error::Result;
use crate::life::{Cell, Edges, Point, Rect, Shape};
use crate::progress::Progress;

/// On a twisted grid, a world is tried as a ship at this many moments of its journey.
const SHIP_TRIES: u64 = 16;

#[derive(Default)]
pub struct RepeatWatch {
    /// The first generation at which the world had each fingerprint.
    seen: FxHashMap<u64, u64>,
    /// The populations of those generations, which are quicker to compare.
    populations: FxHashSet<u64>,
}

impl RepeatWatch {
    /// How `world` repeats, if it is found to do so from its present generation.
    pub fn look(
        &mut self,
        lab: &mut Lab,
        world: &SmallWorld,
        is_thorough: bool,
        progress: &Progress,
    ) -> Result<Option<Repeat>> {
        self.populations.insert(world.population());
        let first = *self.seen.entry(small_world_fingerprint(world)).or_insert(world.generation);
        let mut repeat = shortest_repeat(lab, world, world.generation - first)?;
        if !is_thorough {
            return Ok(repeat);
        }
        let mut later = world.clone();
        while repeat.is_none() && later.generation < world.generation + ROUND {
            progress.check()?;
            later.advance(&mut lab.stepper, 1)?;
            if self.populations.contains(&later.population())
                && let Some(&first) = self.seen.get(&small_world_fingerprint(&later))
            {
                repeat = shortest_repeat(lab, world, later.generation - first)?;
            }
        }
        Ok(repeat)
    }
}

/// The shortest period of `world` that divides `cycle`. A fingerprint only suggests the cycle.
fn shortest_repeat(lab: &mut Lab, world: &SmallWorld, cycle: u64) -> Result<Option<Repeat>> {
    let mut later = None;
    for period in (1..=cycle).filter(|&period| cycle.is_multiple_of(period)) {
        let later = later.get_or_insert_with(|| world.clone());
        later.advance(&mut lab.stepper, world.generation + period - later.generation)?;
        if let Some(repeat) = repeat_between(world, later).filter(|_| lab.may_repeat_after(period))
        {
            return Ok(Some(repeat));
        }
    }
    Ok(None)
}

/// The ending of a world that repeats from its present generation.
pub fn objects_on_grid(
    lab: &mut Lab,
    world: SmallWorld,
    repeat: Repeat,
    allowance: &mut Allowance,
) -> Result<Ending> {
    if let Some((repeat, groups)) = ships_on_twisted_grid(lab, &world, repeat.period)? {
        return Ok(Ending { groups, ..Ending::new(Judgement::Repeats(repeat), world) });
    }
    let cells = unwrapped(lab, &world, repeat.period)?;
    let (groups, others) = objects_among(lab, &cells, world.generation, allowance)?;
    Ok(Ending { judgement: Judgement::Repeats(repeat), world, groups, others, rise: None })
}

/// The groups that would repeat on the plane, and the clusters that would not.
fn objects_among(
    lab: &mut Lab,
    cells: &Shape,
    generation: u64,
    allowance: &mut Allowance,
) -> Result<(Vec<Group>, Vec<Shape>)> {
    if let Sought::Found(groups) = take_apart_thoroughly(lab, cells, generation, allowance)? {
        return Ok((groups, Vec::new()));
    }
    // Ships that would collide on the plane may reach an edge first.
    match take_apart(lab, cells, generation)? {
        Some(groups) => Ok((groups, Vec::new())),
        None => sort_out(lab, cells, generation),
    }
}

/// A twisted grid has no moves, so a ship comes back only after its whole `journey`. This finds the
/// ships' own period, if the world is nothing but ships that fly together and keep their
/// populations all the way.
fn ships_on_twisted_grid(
    lab: &mut Lab,
    world: &SmallWorld,
    journey: u64,
) -> Result<Option<(Repeat, Vec<Group>)>> {
    if matches!(world.spec.grid.edges(), Edges::Dead | Edges::Torus { .. }) {
        return Ok(None);
    }
    // The ships must be caught at a moment when none lies across an edge.
    let mut later = world.clone();
    for _ in 0..SHIP_TRIES.min(journey) {
        let groups = take_apart(lab, &later.shape(), later.generation)?.unwrap_or_default();
        if let Some(repeat) =
            Group::common_repeat(&groups).filter(|repeat| repeat.shift != Point::default())
        {
            for _ in 0..journey {
                later.advance(&mut lab.stepper, 1)?;
                let population: usize =
                    groups.iter().map(|group| group.cells(later.generation).len()).sum();
                if population as u64 != later.population() {
                    return Ok(None);
                }
            }
            return Ok(Some((repeat, groups)));
        }
        later.advance(&mut lab.stepper, 7)?;
    }
    Ok(None)
}

/// The cells of a periodic world, with each object that lies across the edges of a torus put
/// together again.
fn unwrapped(lab: &mut Lab, world: &SmallWorld, period: u64) -> Result<Shape> {
    let grid = world.spec.grid;
    let cells = world.shape();
    if !matches!(grid.edges(), Edges::Torus { .. }) {
        return Ok(cells);
    }
    let mut envelope = FxHashSet::default();
    let mut later = world.clone();
    for _ in 0..period.min(ROUND) {
        envelope.extend(later.shape().iter().map(|cell| cell.at()));
        later.advance(&mut lab.stepper, 1)?;
    }
    // A flood fill follows each object's envelope across the edges without wrapping, and maps each
    // cell of the grid to the place on the plane where the fill reached it.
    let mut places = FxHashMap::default();
    for cell in cells.iter() {
        let mut reached = vec![cell.at()];
        while let Some(at) = reached.pop() {
            if let Some(wrapped) = grid.source(at).filter(|wrapped| envelope.remove(wrapped)) {
                places.insert(wrapped, at);
                reached.extend(Rect::spanning(at, at).grown(REACH).points());
            }
        }
    }
    Ok(cells.iter().map(|cell| Cell::new(places[&cell.at()], cell.state)).collect())
}
