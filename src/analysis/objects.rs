//! Takes a world apart into periodic groups that leave each other alone.

use std::sync::Arc;

use super::orbit::{Lab, Orbit};
use super::sets::{REACH, Sets};
use crate::life::{Cell, Point, Rect, Shape};
use crate::messages::error::Result;

/// A cluster that does not repeat may be a piece of something that does, such as half a pentadecathlon. It is tried
/// together with so many of its neighbours, from at most so far off.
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
        Self { orbit: orbit.into(), origin: Point::default(), generation }
    }

    /// Its phase at any generation, earlier or later, and how far that phase is moved.
    pub fn at(&self, generation: u64) -> (usize, Point) {
        let (passed, period) = (generation.wrapping_sub(self.generation) as i64, self.orbit.period() as i64);
        let (laps, shift) = (passed.div_euclid(period), self.orbit.shift);
        (passed.rem_euclid(period) as usize, self.origin.offset(laps * shift.x, laps * shift.y))
    }

    pub fn cells(&self, generation: u64) -> impl ExactSizeIterator<Item = Cell> {
        let (phase, by) = self.at(generation);
        self.orbit.phases[phase].iter().map(move |cell| cell.moved(by))
    }

    fn reach(&self) -> Rect {
        self.orbit.reach.offset(self.origin.x, self.origin.y)
    }

    /// Cells a generation. Equal fractions give equal numbers.
    pub fn velocity(&self) -> [f64; 2] {
        [self.orbit.shift.x, self.orbit.shift.y].map(|cells| cells as f64 / self.orbit.period() as f64)
    }

    /// False only if the two will never come within reach of each other.
    fn may_meet(&self, other: &Group) -> bool {
        let (own, theirs) = (self.reach().grown(REACH), other.reach());
        let gaps = [
            [theirs.min.x - own.max.x, theirs.max.x - own.min.x],
            [theirs.min.y - own.max.y, theirs.max.y - own.min.y],
        ];
        let (mut first, mut last) = (0.0, f64::INFINITY);
        for (axis, [near, far]) in gaps.into_iter().enumerate() {
            let speed = self.velocity()[axis] - other.velocity()[axis];
            if speed != 0.0 {
                let times = [near as f64 / speed, far as f64 / speed];
                (first, last) = (times[0].min(times[1]).max(first), times[0].max(times[1]).min(last));
            } else if near > 0 || far < 0 {
                return false;
            }
        }
        first <= last
    }
}

/// Whether every ship is clear of everything else for ever.
pub fn ships_escape(groups: &[Group]) -> bool {
    let mut ships = groups.iter().filter(|group| group.orbit.moves());
    ships.all(|ship| groups.iter().all(|other| std::ptr::eq(ship, other) || !ship.may_meet(other)))
}

/// The sets of cells that could affect each other in the next generation.
fn clusters(cells: &Shape) -> Vec<Shape> {
    let mut sets = Sets::new(cells.len());
    sets.join_near(cells.iter().enumerate().map(|(index, cell)| (cell.at(), index)));
    sets.gather(cells.iter().copied()).into_iter().map(Shape::from_iter).collect()
}

fn recognise(lab: &mut Lab, cells: &Shape, generation: u64) -> Result<Option<Group>> {
    let (anchored, origin) = cells.anchored();
    Ok(lab.recall(anchored, generation)?.map(|orbit| Group { orbit, origin, generation }))
}

/// The clusters that would repeat if they were alone, and the others.
pub fn sort_out(lab: &mut Lab, cells: &Shape, generation: u64) -> Result<(Vec<Group>, Vec<Shape>)> {
    let (mut groups, mut others) = (Vec::new(), Vec::new());
    for cluster in clusters(cells) {
        match recognise(lab, &cluster, generation)? {
            Some(group) => groups.push(group),
            None => others.push(cluster),
        }
    }
    Ok((groups, others))
}

/// Takes the nearest of the other clusters out of their lists.
fn take_neighbour(cells: &Shape, waiting: &mut Vec<Shape>, groups: &mut Vec<Group>) -> Option<Shape> {
    let own = cells.bounds()?;
    let distance = |other: Rect| {
        [other.min.x - own.max.x, own.min.x - other.max.x, other.min.y - own.max.y, own.min.y - other.max.y]
            .into_iter()
            .max()
    };
    let places = waiting.iter().filter_map(Shape::bounds).chain(groups.iter().map(Group::reach));
    let (distance, index) = places.filter_map(distance).zip(0..).min()?;
    (distance <= FURTHEST_PIECE).then(|| match index < waiting.len() {
        true => waiting.swap_remove(index),
        false => {
            let group = groups.swap_remove(index - waiting.len());
            group.cells(group.generation).collect()
        }
    })
}

/// The groups, if every cell belongs to one. Ships may still be on course to hit something.
pub fn take_apart(lab: &mut Lab, cells: &Shape, generation: u64) -> Result<Option<Vec<Group>>> {
    let (mut waiting, mut groups) = (clusters(cells), Vec::new());
    while !waiting.is_empty() {
        let mut pieces = 0;
        while let Some(cluster) = waiting.pop() {
            if let Some(group) = recognise(lab, &cluster, generation)? {
                groups.push(group);
                pieces = 0;
                continue;
            }
            pieces += 1;
            let Some(neighbour) =
                take_neighbour(&cluster, &mut waiting, &mut groups).filter(|_| pieces < MOST_PIECES)
            else {
                return Ok(None);
            };
            waiting.push(cluster.iter().chain(neighbour.iter()).copied().collect());
        }

        // Groups that come close in some phase, and ships that fly side by side, must be tried together.
        let mut sets = Sets::new(groups.len());
        let mut used = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            used.extend(
                group.orbit.envelope.iter().map(|cell| (cell.offset(group.origin.x, group.origin.y), index)),
            );
        }
        sets.join_near(used.into_iter());
        let ships = Vec::from_iter(groups.iter().enumerate().filter(|group| group.1.orbit.moves()));
        for (place, &(index, ship)) in ships.iter().enumerate() {
            for &(other, _) in ships[..place]
                .iter()
                .filter(|other| other.1.velocity() == ship.velocity() && ship.may_meet(other.1))
            {
                sets.join(index, other);
            }
        }
        for set in sets.gather(std::mem::take(&mut groups)) {
            match set.len() {
                1 => groups.extend(set),
                _ => waiting.push(set.iter().flat_map(|group| group.cells(generation)).collect()),
            }
        }
    }
    Ok(Some(groups))
}
