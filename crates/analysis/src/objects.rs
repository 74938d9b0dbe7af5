//! Takes a world apart into periodic groups that leave each other alone.
//!
//! Two cells are *within reach* if they are at most two apart on each axis, and so share a
//! neighbour. A *cluster* is cells that are linked in that way. An *orbit* is the whole cycle of
//! cells that repeat when they are alone, and a *group* is an orbit at some place and time. A
//! *course* is a box that glides along with a group and always holds it.

use std::borrow::Cow;
use std::sync::Arc;

use emberlife_base::divisors::least_common_multiple;
use emberlife_base::error::Result;
use emberlife_engine::small_world::SmallWorld;
use emberlife_life::sets::Sets;
use emberlife_life::{Cell, Point, Rect, Shape};

use super::courses::{Course, Traffic};
use super::judgement::Repeat;
use super::orbit::{Analyser, Orbit};
use super::phases::Phases;

/// A cluster that does not repeat may be a piece of something that does, such as half a
/// pentadecathlon. It is tried together with so many of its neighbours, from at most so far off.
/// Anything larger is left to the thorough look.
const MOST_PIECES: usize = 12;
const FURTHEST_PIECE: i64 = 24;

/// An orbit in a world.
#[derive(Clone)]
pub struct Group {
    pub orbit: Arc<Orbit>,
    /// Where its first phase lies, and when.
    origin: Point,
    generation: u64,
}

impl Group {
    pub fn new(orbit: Orbit, generation: u64) -> Self {
        Self::placed(orbit.into(), Point::default(), generation)
    }

    /// An orbit whose first phase is moved by `origin` at `generation`.
    pub fn placed(orbit: Arc<Orbit>, origin: Point, generation: u64) -> Self {
        Self { orbit, origin, generation }
    }

    /// The generations from its first phase to any other, earlier or later.
    fn passed(&self, generation: u64) -> i64 {
        generation.wrapping_sub(self.generation) as i64
    }

    /// The cells that some phases have at a generation, if they started with this group's. They
    /// come unmoved, with the move that puts them in their place.
    fn phase_of<'a>(&self, phases: &'a Phases, generation: u64) -> (Cow<'a, Shape>, Point) {
        let (phase, by) = phases.after(self.passed(generation));
        (phases.get(phase), self.origin.offset(by.x, by.y))
    }

    /// Its phase at any generation, earlier or later, and how far that phase is moved.
    pub fn at(&self, generation: u64) -> (Cow<'_, Shape>, Point) {
        self.phase_of(&self.orbit.phases, generation)
    }

    pub fn cells(&self, generation: u64) -> impl ExactSizeIterator<Item = Cell> {
        let (phase, by) = self.at(generation);
        (0..phase.len()).map(move |index| phase[index].moved(by))
    }

    /// The apgcode and the cells of each of its objects.
    pub fn objects(&self, generation: u64) -> impl Iterator<Item = (&str, Shape)> {
        self.orbit.parts.iter().map(move |part| {
            let (phase, by) = self.phase_of(&part.phases, generation);
            (&*part.code, phase.moved(by))
        })
    }

    fn gliding_box(&self) -> Rect {
        self.orbit.gliding_box.offset(self.origin.x, self.origin.y)
    }

    /// A box that holds it from the generation at which it was found.
    pub fn course(&self) -> Course {
        Course { rect: self.gliding_box(), shift: self.orbit.shift(), period: self.orbit.period() }
    }

    /// A box that holds it from any other generation.
    pub fn course_at(&self, generation: u64) -> Course {
        let (_, laps) = self.orbit.phases.after(self.passed(generation));
        let shift = self.orbit.shift();
        let lap_start = self.gliding_box().offset(laps.x, laps.y);
        Course { rect: lap_start.union(lap_start.offset(shift.x, shift.y)), ..self.course() }
    }

    /// The same object, if it had come `generations` later and been moved.
    pub fn delayed(&self, generations: u64, by: Point) -> Self {
        Self {
            orbit: self.orbit.clone(),
            origin: self.origin.offset(by.x, by.y),
            generation: self.generation.wrapping_add(generations),
        }
    }

    /// Whether there are groups, and they all rest or all fly together.
    pub fn have_one_velocity(groups: &[Group]) -> bool {
        let velocity = |group: &Group| group.course().velocity();
        groups
            .first()
            .is_some_and(|first| groups.iter().all(|group| velocity(group) == velocity(first)))
    }

    /// How the groups repeat as a whole, if they have one velocity and a period that can be
    /// counted.
    pub fn common_repeat(groups: &[Group]) -> Option<Repeat> {
        if !Self::have_one_velocity(groups) {
            return None;
        }
        let first = &groups[0].orbit;
        let period =
            groups.iter().map(|group| group.orbit.period()).try_fold(1, least_common_multiple)?;
        // They share a velocity, so all move as far in that period as the first does.
        let laps = i128::from(period / first.period());
        let along = |cells: i64| i64::try_from(laps * i128::from(cells)).ok();
        Some(Repeat { period, shift: Point::new(along(first.shift().x)?, along(first.shift().y)?) })
    }
}

fn ships(groups: &[Group]) -> impl Iterator<Item = (usize, Course)> {
    let ships = groups.iter().enumerate().filter(|(_, group)| group.orbit.moves());
    ships.map(|(index, ship)| (index, ship.course()))
}

/// Whether every ship is clear of everything else for ever.
fn ships_escape(groups: &[Group]) -> bool {
    if ships(groups).next().is_none() {
        return true;
    }
    let traffic = Traffic::new(groups.iter().map(Group::course).enumerate());
    ships(groups).all(|(index, course)| !traffic.meets_another(&course, index))
}

/// Puts the indices of `groups` into sets. Two share a set if any cells that they use in their
/// cycles are within reach, or if they are ships that fly side by side.
fn neighbours(groups: &[Group]) -> Sets {
    let mut sets = Sets::new(groups.len());
    // An orbit's envelope is every cell that it uses in a period, counted from the group's origin.
    let mut used = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let Point { x, y } = group.origin;
        used.extend(group.orbit.envelope.iter().map(|cell| (cell.offset(x, y), index)));
    }
    sets.join_near(used.into_iter());
    let traffic = Traffic::new(ships(groups));
    for (index, course) in ships(groups) {
        traffic.for_each_companion(&course, |other| sets.join(index, other));
    }
    sets
}

/// Whether no two of the groups will ever come within reach of each other.
pub fn are_independent(groups: &[Group]) -> bool {
    let mut sets = neighbours(groups);
    (0..groups.len()).all(|index| sets.root(index) == index) && ships_escape(groups)
}

/// The sets of cells that could affect each other in the next generation.
pub fn clusters(cells: &Shape) -> Vec<Shape> {
    let mut sets = Sets::new(cells.len());
    sets.join_near(cells.iter().enumerate().map(|(index, cell)| (cell.at(), index)));
    sets.gather(cells.iter().copied()).into_iter().map(Shape::from_iter).collect()
}

/// The group that some cells make, if they come back with a short period when they are alone.
pub fn recognise(analyser: &mut Analyser, cells: &Shape, generation: u64) -> Result<Option<Group>> {
    let (anchored, origin) = cells.anchored();
    Ok(analyser.recall(anchored, generation)?.map(|orbit| Group { orbit, origin, generation }))
}

/// The clusters that would repeat if they were alone, and the others.
pub fn sort_out(
    analyser: &mut Analyser,
    cells: &Shape,
    generation: u64,
) -> Result<(Vec<Group>, Vec<Shape>)> {
    let mut groups = Vec::new();
    let mut others = Vec::new();
    for cluster in clusters(cells) {
        match recognise(analyser, &cluster, generation)? {
            Some(group) => groups.push(group),
            None => others.push(cluster),
        }
    }
    Ok((groups, others))
}

/// How far apart two boxes are, along the axis on which they are further apart.
fn distance_between(one: Rect, other: Rect) -> i64 {
    let across = (other.min.x - one.max.x).max(one.min.x - other.max.x);
    let down = (other.min.y - one.max.y).max(one.min.y - other.max.y);
    across.max(down)
}

/// Takes the cluster that is nearest to `cells` out of `waiting` or `groups`, and gives its cells.
/// Returns `None` if there is none within [`FURTHEST_PIECE`].
fn take_neighbour(
    cells: &Shape,
    waiting: &mut Vec<Shape>,
    groups: &mut Vec<Group>,
) -> Option<Shape> {
    let own = cells.bounds()?;
    // The index counts through `waiting`, and then on through `groups`.
    let boxes =
        waiting.iter().filter_map(Shape::bounds).chain(groups.iter().map(Group::gliding_box));
    let (distance, index) = boxes.map(|other| distance_between(own, other)).zip(0..).min()?;
    if distance > FURTHEST_PIECE {
        return None;
    }
    if index < waiting.len() {
        return Some(waiting.swap_remove(index));
    }
    let group = groups.swap_remove(index - waiting.len());
    Some(group.cells(group.generation).collect())
}

/// The groups, if every cell belongs to one. Ships may still be on course to hit something.
pub fn take_apart(
    analyser: &mut Analyser,
    cells: &Shape,
    generation: u64,
) -> Result<Option<Vec<Group>>> {
    let mut waiting = clusters(cells);
    let mut groups = Vec::new();
    // A cluster waits again only after it has been merged with another, so the loops end.
    while !waiting.is_empty() {
        // This counts the tries in a row that have failed, each of which merges in one more
        // cluster.
        let mut pieces = 0;
        while let Some(cluster) = waiting.pop() {
            if let Some(group) = recognise(analyser, &cluster, generation)? {
                groups.push(group);
                pieces = 0;
                continue;
            }
            // The cluster does not repeat alone, so it is tried again with its nearest neighbour.
            pieces += 1;
            if pieces == MOST_PIECES {
                return Ok(None);
            }
            let Some(neighbour) = take_neighbour(&cluster, &mut waiting, &mut groups) else {
                return Ok(None);
            };
            waiting.push(cluster.iter().chain(neighbour.iter()).copied().collect());
        }

        // Groups that come close in some phase may disturb each other, so they are tried again as
        // one cluster.
        let mut sets = neighbours(&groups);
        for set in sets.gather(std::mem::take(&mut groups)) {
            match set.len() {
                1 => groups.extend(set),
                _ => waiting.push(set.iter().flat_map(|group| group.cells(generation)).collect()),
            }
        }
    }
    Ok(Some(groups))
}

/// The groups, if every cell belongs to one and every ship escapes.
pub fn take_apart_for_good(
    analyser: &mut Analyser,
    cells: &Shape,
    generation: u64,
) -> Result<Option<Vec<Group>>> {
    Ok(take_apart(analyser, cells, generation)?.filter(|groups| ships_escape(groups)))
}

/// Whether the world's cells are those of the groups, run back to its generation.
pub fn is_made_of(world: &SmallWorld, groups: &[Group]) -> bool {
    let population: usize = groups.iter().map(|group| group.cells(world.generation).len()).sum();
    population as u64 == world.population()
        && world.shape() == groups.iter().flat_map(|group| group.cells(world.generation)).collect()
}
