//! Judges a world on a bounded grid, and tells what objects it holds once it repeats.
//!
//! A grid is *twisted* if it is a Klein bottle, a cross-surface or a sphere. A *group* is cells
//! that would repeat if they were alone on the plane.
//!
//! An *ending* is how a world's run was judged. An *allowance* is the limits of one look for
//! objects.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::small_world::SmallWorld;
use emberlife_life::sets::REACH;
use emberlife_life::{Cell, Edges, Grid, Point, Rect, Shape};
use rustc_hash::FxHashMap;

use super::budgets::{Allowance, Occasion, Quest, ROUND, most_cells};
use super::judgement::{Ending, GivenUp, Judgement, Repeat, Rise};
use super::machines::take_apart_thoroughly;
use super::objects::{Group, sort_out, take_apart};
use super::orbit::{Analyser, Sought};
use super::whole::{Whole, judge_whole};

/// On a twisted grid, a world is tried as a ship at this many moments of its journey.
const SHIP_TRIES: u64 = 16;
/// The generations from one of those moments to the next.
const GENERATIONS_BETWEEN_TRIES: u64 = 7;

/// Runs a world for up to `max` generations until the whole of it repeats, and then finds its
/// objects.
pub fn judge_on_grid(
    analyser: &mut Analyser,
    world: SmallWorld,
    max: u64,
    progress: &Progress,
) -> Result<Ending> {
    let most_cells = most_cells(&analyser.stepper.runtime).into();
    let Whole { ending, world, populations } =
        judge_whole(&mut analyser.stepper, world, max, most_cells, progress)?;
    match ending {
        Ok(repeat) => {
            // The objects are looked for only once, and none has a longer period than the world.
            let occasion = Occasion {
                passed: repeat.period,
                effort: 0,
                peak: populations.peak as u64,
                is_last: true,
                is_hopeful: true,
            };
            let allowance = Allowance::of(Quest::LongPeriods, occasion, progress);
            objects_on_grid(analyser, world, repeat, &allowance)
        }
        Err(given_up) => {
            let mut ending = Ending::new(Judgement::Unknown(given_up), world);
            if matches!(given_up, GivenUp::Explodes { .. }) {
                ending.rise = Some(Rise::Unsteady { power: populations.power() });
            }
            Ok(ending)
        }
    }
}

/// The ending of a world that repeats from its present generation.
fn objects_on_grid(
    analyser: &mut Analyser,
    world: SmallWorld,
    repeat: Repeat,
    allowance: &Allowance,
) -> Result<Ending> {
    if let Some((repeat, groups)) = ships_on_twisted_grid(analyser, &world, repeat.period)? {
        return Ok(Ending { groups, ..Ending::new(Judgement::Repeats(repeat), world) });
    }
    let cells = unwrapped(analyser, &world, repeat.period)?;
    let (groups, others) = objects_among(analyser, &cells, world.generation, allowance)?;
    Ok(Ending { judgement: Judgement::Repeats(repeat), world, groups, others, rise: None })
}

/// The groups that would repeat on the plane, and the clusters that would not.
fn objects_among(
    analyser: &mut Analyser,
    cells: &Shape,
    generation: u64,
    allowance: &Allowance,
) -> Result<(Vec<Group>, Vec<Shape>)> {
    if let Sought::Found(groups) = take_apart_thoroughly(analyser, cells, generation, allowance)? {
        return Ok((groups, Vec::new()));
    }
    // Ships that would collide on the plane may reach an edge first.
    match take_apart(analyser, cells, generation)? {
        Some(groups) => Ok((groups, Vec::new())),
        None => sort_out(analyser, cells, generation),
    }
}

/// The ships' own period and their groups, if a world on a twisted grid is nothing but ships that
/// fly together and keep their populations all the way.
///
/// Such a grid looks different after any move, so the world as a whole repeats only when the ships
/// are back where they started, after `journey` generations.
fn ships_on_twisted_grid(
    analyser: &mut Analyser,
    world: &SmallWorld,
    journey: u64,
) -> Result<Option<(Repeat, Vec<Group>)>> {
    if matches!(world.spec.grid.edges(), Edges::Dead | Edges::Torus { .. }) {
        return Ok(None);
    }
    // The ships must be caught at a moment when none lies across an edge.
    let mut later = world.clone();
    for _ in 0..SHIP_TRIES.min(journey) {
        let groups = take_apart(analyser, &later.shape(), later.generation)?.unwrap_or_default();
        if let Some(repeat) = Group::common_repeat(&groups)
            && repeat.shift != Point::default()
        {
            for _ in 0..journey {
                later.advance(&mut analyser.stepper, 1)?;
                let population: usize =
                    groups.iter().map(|group| group.cells(later.generation).len()).sum();
                if population as u64 != later.population() {
                    return Ok(None);
                }
            }
            return Ok(Some((repeat, groups)));
        }
        later.advance(&mut analyser.stepper, GENERATIONS_BETWEEN_TRIES)?;
    }
    Ok(None)
}

/// The cell of a grid that is seen at a place on the plane, when the grid's joined edges are laid
/// flat. There is none beyond a dead edge, nor where a twisted grid cannot lie flat.
pub fn cell_seen_at(grid: Grid, at: Point) -> Option<Point> {
    let rect = grid.rect();
    if rect.contains(at) || matches!(grid.edges(), Edges::Dead | Edges::Torus { .. }) {
        return grid.source(at);
    }
    // `u` and `v` are measured from the grid's corner. The copies of the grid that lie round it
    // have a column and a row, such as -1 and 0 for the one on its left.
    let (u, v) = (at.x - rect.min.x, at.y - rect.min.y);
    let side = rect.width();
    let (column, row) = (u.div_euclid(side), v.div_euclid(rect.height()));
    match (grid.edges(), column, row) {
        // A sphere's top is joined to its left and its bottom to its right, by quarter turns. So
        // the place just left of row v shows the top cell of column v, and the place just right of
        // it shows the bottom cell of that column.
        (Edges::Sphere, -1, 0) => Some(rect.min.offset(v, -1 - u)),
        (Edges::Sphere, 0, -1) => Some(rect.min.offset(-1 - v, u)),
        (Edges::Sphere, 1, 0) => Some(rect.min.offset(v, 2 * side - 1 - u)),
        (Edges::Sphere, 0, 1) => Some(rect.min.offset(2 * side - 1 - v, u)),
        (Edges::Klein { .. }, -1..=1, -1..=1) => grid.source(at),
        (Edges::CrossSurface, -1..=1, 0) | (Edges::CrossSurface, 0, -1..=1) => grid.source(at),
        _ => None,
    }
}

/// The cells of a world, with each object that lies across joined edges put together again. Parts
/// are kept together if they come close within `period` generations.
pub fn unwrapped(analyser: &mut Analyser, world: &SmallWorld, period: u64) -> Result<Shape> {
    let grid = world.spec.grid;
    let cells = world.shape();
    if grid.edges() == Edges::Dead {
        return Ok(cells);
    }
    // The envelope has each cell that the world uses, with the generations until it first does.
    let mut envelope = FxHashMap::default();
    let mut later = world.clone();
    for passed in 0..period.min(ROUND) {
        for cell in later.shape().iter() {
            envelope.entry(cell.at()).or_insert(passed);
        }
        later.advance(&mut analyser.stepper, 1)?;
    }
    // A flood fill follows the envelope across the edges without wrapping, and maps each cell of
    // the grid to the place on the plane where the fill reached it. The cells that are used soonest
    // are reached first. Otherwise the fill might follow a ship's trail right round the grid, and
    // come to half of an object from the other side.
    let mut places = FxHashMap::default();
    // Each entry is `(generations until first used, x, y)`, and the least comes out first.
    let mut frontier = BinaryHeap::new();
    for cell in cells.iter() {
        frontier.push(Reverse((0, cell.x, cell.y)));
        while let Some(Reverse((_, x, y))) = frontier.pop() {
            let on_plane = Point::new(x, y);
            let Some(on_grid) = cell_seen_at(grid, on_plane) else { continue };
            // A cell leaves the envelope when it gets its place, so it gets only one.
            if envelope.remove(&on_grid).is_none() {
                continue;
            }
            places.insert(on_grid, on_plane);
            for near in Rect::spanning(on_plane, on_plane).grown(REACH).points() {
                if let Some(&passed) = cell_seen_at(grid, near).and_then(|it| envelope.get(&it)) {
                    frontier.push(Reverse((passed, near.x, near.y)));
                }
            }
        }
    }
    Ok(cells.iter().map(|cell| Cell::new(places[&cell.at()], cell.state)).collect())
}
