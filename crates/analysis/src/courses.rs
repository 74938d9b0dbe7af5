//! Boxes that glide at a steady velocity, and when they come within reach of each other.
//!
//! Such a box is a *course*. Two are *within reach* if a cell of each could share a neighbour.

use std::ops::RangeInclusive;

use emberlife_life::sets::REACH;
use emberlife_life::{Point, Rect};

/// A [`Traffic`] search tries this many boxes one by one, and halves a longer list.
const BOXES_IN_A_LEAF: usize = 12;

/// A box at some generation, which moves by `shift` in every `period` generations.
#[derive(Clone, Copy)]
pub struct Course {
    pub rect: Rect,
    pub shift: Point,
    pub period: u64,
}

impl Course {
    /// Cells a generation. Equal fractions give equal numbers.
    pub fn velocity(&self) -> [f64; 2] {
        [self.shift.x, self.shift.y].map(|cells| cells as f64 / self.period as f64)
    }

    /// For each axis, the least and the most that this box can move by and be within reach of
    /// `other`.
    pub fn gaps_to(&self, other: &Course) -> [[i64; 2]; 2] {
        let own = self.rect.grown(REACH);
        let theirs = other.rect;
        [
            [theirs.min.x - own.max.x, theirs.max.x - own.min.x],
            [theirs.min.y - own.max.y, theirs.max.y - own.min.y],
        ]
    }

    /// The generations from now during which the two boxes are within reach. The end may be
    /// infinite. Returns `None` if they never are.
    pub fn meeting(&self, other: &Course) -> Option<RangeInclusive<f64>> {
        // The boxes must be within reach on both axes at once, so each axis narrows the range.
        let mut first = 0.0;
        let mut last = f64::INFINITY;
        for (axis, [near, far]) in self.gaps_to(other).into_iter().enumerate() {
            // On this axis they are within reach while this box has moved, relative to the other,
            // by between `near` and `far` cells. With 10 and 20 at a speed of 1/4, that is from
            // generation 40 to 80.
            let speed = self.velocity()[axis] - other.velocity()[axis];
            if speed != 0.0 {
                let times = [near as f64 / speed, far as f64 / speed];
                first = times[0].min(times[1]).max(first);
                last = times[0].max(times[1]).min(last);
            } else if near > 0 || far < 0 {
                // They are out of reach on this axis, and stay so.
                return None;
            }
        }
        if first <= last { Some(first..=last) } else { None }
    }
}

/// A tree of boxes that share one velocity. Each node's box holds all that are below it.
struct Convoy {
    course: Course,
    contents: Contents,
}

enum Contents {
    Boxes(Vec<(usize, Course)>),
    Halves(Box<[Convoy; 2]>),
}

impl Convoy {
    /// Builds a tree of boxes that share one velocity, so that a search can skip those that are far
    /// off. Each member is a caller's number and its course, and there must be at least one.
    fn new(members: &mut [(usize, Course)]) -> Self {
        let first = members[0].1;
        let rect = members.iter().fold(first.rect, |all, (_, course)| all.union(course.rect));
        let course = Course { rect, ..first };
        if members.len() <= BOXES_IN_A_LEAF {
            return Self { course, contents: Contents::Boxes(members.to_vec()) };
        }
        // The boxes are split into two halves along the longer side.
        let is_wide = rect.width() > rect.height();
        let middle = members.len() / 2;
        members.select_nth_unstable_by_key(middle, |(_, course)| match is_wide {
            true => course.rect.min.x,
            false => course.rect.min.y,
        });
        let (lower, upper) = members.split_at_mut(middle);
        Self { course, contents: Contents::Halves(Box::new([Self::new(lower), Self::new(upper)])) }
    }

    /// Whether `course` meets a member whose number `accept` returns true for. The search stops at
    /// the first such member.
    fn any_meeting(&self, course: &Course, accept: &mut impl FnMut(usize) -> bool) -> bool {
        if course.meeting(&self.course).is_none() {
            return false;
        }
        match &self.contents {
            Contents::Boxes(members) => members
                .iter()
                .any(|(index, other)| course.meeting(other).is_some() && accept(*index)),
            Contents::Halves(halves) => halves.iter().any(|half| half.any_meeting(course, accept)),
        }
    }
}

/// Many courses, arranged so that those which meet another are found without trying every pair.
pub struct Traffic(Vec<Convoy>);

impl Traffic {
    /// Each course comes with a number by which it is reported.
    pub fn new(courses: impl Iterator<Item = (usize, Course)>) -> Self {
        let mut members = Vec::from_iter(courses);
        members.sort_by_key(|(_, course)| course.velocity().map(f64::to_bits));
        let convoys = members.chunk_by_mut(|one, other| one.1.velocity() == other.1.velocity());
        Self(convoys.map(Convoy::new).collect())
    }

    /// Whether `course` meets any but the one that has the number `own`.
    pub fn meets_another(&self, course: &Course, own: usize) -> bool {
        self.0.iter().any(|convoy| convoy.any_meeting(course, &mut |index| index != own))
    }

    /// Calls `visit` with each that flies within reach of `course` at the same velocity.
    pub fn for_each_companion(&self, course: &Course, mut visit: impl FnMut(usize)) {
        for convoy in self.0.iter().filter(|convoy| convoy.course.velocity() == course.velocity()) {
            convoy.any_meeting(course, &mut |index| {
                visit(index);
                false
            });
        }
    }
}
