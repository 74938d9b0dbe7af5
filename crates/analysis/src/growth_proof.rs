//! Proves that a gun or a puffer goes on for ever.
//!
//! The world is split into an *engine*, the pieces that come back after one period, and the
//! *bystanders*. Run alone for a period, the engine must turn into itself, moved by its shift, and
//! some *output*. Output and bystanders must be periodic objects. The future is then the engine,
//! the bystanders and one more copy of the output in each period, provided that no two of these
//! ever come within reach of each other.
//!
//! A *piece* is cells that keep out of the way of all the others for the next few generations. A
//! *group* is cells that repeat when they are alone, at some place and time, and its *course* is a
//! box that glides along with it. Cells are *within reach* if they share a neighbour.

use std::ops::RangeInclusive;

use emberlife_base::divisors::least_common_multiple;
use emberlife_base::error::Result;
use emberlife_engine::small_world::SmallWorld;
use emberlife_life::sets::REACH;
use emberlife_life::{Cell, Point, Shape};
use rustc_hash::FxHashSet;

use super::budgets::Allowance;
use super::courses::Course;
use super::judgement::Repeat;
use super::machines::{pieces, take_apart_thoroughly};
use super::objects::{Group, recognise};
use super::orbit::{Analyser, Sought};

/// A bystander can look as if it came back, where another lies in its place. The engine is trimmed
/// of those at most this often.
const MOST_TRIMS: usize = 6;
/// Two things that pass each other for more generations than this are not checked, and the proof
/// fails.
const LONGEST_PASSING: u64 = 1 << 22;
/// A copy of the output that is made this late is not checked, since its generation could overflow.
const LATEST_COPY_TIME: u64 = 1 << 60;
/// Output and bystanders are followed for the engine's period, or this long if that is more.
const LEAST_FOLLOWED: u64 = 1024;
/// Things that touch within this many periods already lie together. A later touch is a collision to
/// come.
const CROWDED_PERIODS: u64 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    Holds,
    /// The engine works, but it or its output will meet something.
    SomethingInTheWay,
    /// The period or the shift is wrong, or the parts lie too close together to be followed
    /// separately.
    Fails,
}

/// Whether two things ever come within reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Contact {
    Never,
    /// They do so this many generations after the proof's start.
    After(u64),
    Unknown,
}

struct Split {
    engine: Shape,
    /// The output is as it stands one period after the others.
    output: Shape,
    bystanders: Shape,
}

fn joined<'a>(pieces: impl IntoIterator<Item = &'a Shape>) -> Shape {
    pieces.into_iter().flat_map(|piece| piece.iter().copied()).collect()
}

/// Removes from `engine`, and returns, the pieces that only seemed to come back. `trimmed` is the
/// pieces that have just been found not to belong to it.
///
/// Take a stream of gliders A, B, C, where each flies into the next one's place in a period. B and
/// C seem to come back. But if A is trimmed, nothing fills B's place, so B goes too, and then C.
fn take_followers(
    analyser: &mut Analyser,
    engine: &mut Vec<Shape>,
    mut trimmed: Vec<Shape>,
    generation: u64,
    repeat: Repeat,
) -> Result<Vec<Shape>> {
    let undo_shift = Point::new(-repeat.shift.x, -repeat.shift.y);
    let mut remaining = FxHashSet::from_iter(engine.iter().cloned());
    while let Some(piece) = trimmed.pop() {
        let Some(group) = recognise(analyser, &piece, generation)? else { continue };
        // This is where the piece lies a period later, as seen from the engine.
        let place = group.cells(generation + repeat.period).map(|cell| cell.moved(undo_shift));
        // A piece of the engine in that place came back only thanks to this one, so it goes next.
        trimmed.extend(remaining.take(&Shape::from_iter(place)));
    }
    Ok(engine.extract_if(.., |piece| !remaining.contains(piece)).collect())
}

/// Takes out of the engine the pieces that are not among `later_pieces` once they are moved by
/// `shift`. The pieces that do come back are struck off `later_pieces`, which leaves what is new.
fn take_unreturned(
    engine: &mut Vec<Shape>,
    later_pieces: &mut FxHashSet<Shape>,
    shift: Point,
) -> Vec<Shape> {
    engine.extract_if(.., |piece| !later_pieces.remove(&piece.moved(shift))).collect()
}

/// Splits a world into an engine, its output and the bystanders. `later` is the world one period
/// on. Returns `None` if no engine is found that comes back alone and makes something.
fn split(
    analyser: &mut Analyser,
    world: &SmallWorld,
    later: &SmallWorld,
    repeat: Repeat,
) -> Result<Option<Split>> {
    // The first guess at the engine is every piece that comes back in the whole world. The guess is
    // then run alone, and trimmed until all of it comes back.
    let mut engine = pieces(analyser, world)?;
    let mut bystanders = Vec::new();
    let mut later_pieces = FxHashSet::from_iter(pieces(analyser, later)?);
    for trims in 0..MOST_TRIMS {
        let unreturned = take_unreturned(&mut engine, &mut later_pieces, repeat.shift);
        let has_run_alone = trims > 0;
        if has_run_alone && unreturned.is_empty() {
            let output = joined(&later_pieces);
            if output.is_empty() {
                return Ok(None);
            }
            return Ok(Some(Split {
                engine: joined(&engine),
                output,
                bystanders: joined(&bystanders),
            }));
        }
        bystanders.extend_from_slice(&unreturned);
        if has_run_alone {
            let followers =
                take_followers(analyser, &mut engine, unreturned, world.generation, repeat)?;
            bystanders.extend(followers);
        }
        let mut alone =
            SmallWorld::on_plane(&analyser.stepper.rule, world.generation, &joined(&engine));
        alone.advance(&mut analyser.stepper, repeat.period)?;
        later_pieces = FxHashSet::from_iter(pieces(analyser, &alone)?);
    }
    Ok(None)
}

/// Whether `shape` has a cell within reach of `at`.
fn is_near(shape: &Shape, at: Point) -> bool {
    (at.y - REACH..=at.y + REACH).any(|y| {
        // A shape is sorted in reading order, so each row takes one binary search.
        let first = shape.partition_point(|cell| (cell.y, cell.x) < (y, at.x - REACH));
        shape.get(first).is_some_and(|cell| cell.y == y && cell.x <= at.x + REACH)
    })
}

/// Whether `group` is within reach of `shape`, moved by `by`, at `generation`.
fn touches(group: &Group, generation: u64, shape: &Shape, by: Point) -> bool {
    group.cells(generation).any(|cell: Cell| is_near(shape, cell.at().offset(-by.x, -by.y)))
}

/// The generations from now that must be checked cell by cell, for two things whose boxes are
/// within reach during `meeting`. Returns `None` if they are too many to check.
fn passing(
    one: &Course,
    other: &Course,
    meeting: &RangeInclusive<f64>,
) -> Option<RangeInclusive<u64>> {
    // A meeting that never ends means that the two have the same velocity. Then they repeat
    // together, so one common period is enough to check.
    let last = match meeting.end().is_finite() {
        true => *meeting.end() as u64 + 1,
        false => least_common_multiple(one.period, other.period)?,
    };
    // The meeting's ends are fractions, so each is widened to a whole generation outside it.
    let first = (*meeting.start() as u64).saturating_sub(1);
    if last - first <= LONGEST_PASSING { Some(first..=last) } else { None }
}

/// The numbers k >= 0 for which some t >= 0 meets every limit `a * k + b * t <= c`, given as
/// `[a, b, c]`. An endless range ends at `i128::MAX`. This is Fourier-Motzkin elimination of t.
///
/// For example, `k - t <= 0` and `t <= 5` add up to `k <= 5`, which gives `0..=5`.
fn solutions(limits: &[[i128; 3]]) -> RangeInclusive<i128> {
    // A limit bounds t from below if its b is negative, as `-t <= 0` does, and from above if its b
    // is positive.
    let t_is_not_negative = [0, -1, 0];
    let lower_limits =
        || limits.iter().copied().filter(|&[_, b, _]| b < 0).chain([t_is_not_negative]);
    // Each of these limits is `a * k <= c`.
    let mut without_t = Vec::new();
    for &[a, b, c] in limits {
        if b == 0 {
            without_t.push((a, c));
        } else if b > 0 {
            // This upper limit is added to each lower one, with both scaled so that t cancels.
            for [lower_a, lower_b, lower_c] in lower_limits() {
                without_t.push((b * lower_a - lower_b * a, b * lower_c - lower_b * c));
            }
        }
    }
    let mut first = 0;
    let mut last = i128::MAX;
    for (a, c) in without_t {
        match a {
            // k is at most c / a, rounded down.
            1.. => last = last.min(c.div_euclid(a)),
            // No k meets the limit, so the range is made empty.
            0 if c < 0 => last = -1,
            // Every k meets the limit.
            0 => {}
            // k is at least c / a, rounded up.
            _ => first = first.max(-c.div_euclid(-a)),
        }
    }
    first..=last
}

/// An engine that starts at generation `start`, and all else that the world holds.
struct Future {
    repeat: Repeat,
    start: u64,
    /// The first copy, which exists from one period after the start.
    output: Vec<Group>,
    bystanders: Vec<Group>,
}

impl Future {
    fn shift_after(&self, laps: u64) -> Point {
        Point::new(laps as i64 * self.repeat.shift.x, laps as i64 * self.repeat.shift.y)
    }

    /// Whether the engine ever comes within reach of a bystander or of the first copy of its
    /// output. Later copies need no check, since each lies to the engine as the first did some
    /// periods before.
    ///
    /// A *lap* is one period of the engine. At generation `phase + laps * period` the engine is the
    /// cells of that phase, moved by `laps` shifts. So each phase is computed once, and is then
    /// tried in every lap in which its box is near the other thing's.
    fn engine_contact(
        &self,
        analyser: &mut Analyser,
        engine: &Shape,
        allowance: &Allowance,
    ) -> Result<Contact> {
        let Repeat { period, shift } = self.repeat;
        let mut world = SmallWorld::on_plane(&analyser.stepper.rule, self.start, engine);
        for phase in 0..period {
            allowance.progress.check()?;
            let cells = world.shape();
            let Some(rect) = cells.bounds() else { return Ok(Contact::Unknown) };
            let course = Course { rect, shift, period };
            // Bystanders are there from lap 0, but the output exists only from lap 1.
            let bystanders = self.bystanders.iter().map(|group| (group, 0));
            for (group, first_lap) in bystanders.chain(self.output.iter().map(|group| (group, 1))) {
                let other = group.course_at(world.generation);
                let Some(meeting) = course.meeting(&other) else { continue };
                let Some(passing) = passing(&course, &other, &meeting) else {
                    return Ok(Contact::Unknown);
                };
                for laps in first_lap.max(passing.start() / period)..=passing.end() / period {
                    if touches(
                        group,
                        world.generation + laps * period,
                        &cells,
                        self.shift_after(laps),
                    ) {
                        return Ok(Contact::After(phase + laps * period));
                    }
                }
            }
            world.advance(&mut analyser.stepper, 1)?;
        }
        Ok(Contact::Never)
    }

    /// The numbers of the copies of `output` whose boxes meet that of `other` once they have been
    /// made. The first copy is number 0. Returns `None` if they are too many to check.
    fn copies_near(&self, output: &Group, other: &Group) -> Option<RangeInclusive<u64>> {
        let made = self.start + self.repeat.period;
        let own = output.course_at(made);
        let theirs = other.course_at(made);
        let axes = |point: Point| [point.x as i128, point.y as i128];
        let [engine_period, own_period, their_period] =
            [self.repeat.period, own.period, theirs.period].map(i128::from);
        // Positions are taken relative to `other`. Each copy starts `step` further on than the
        // last, and moves by `drift` in each of its own periods. Copy k is within reach, t of those
        // periods after it is made, if `near <= step * k + drift * t <= far` on both axes. All the
        // distances are multiplied by `their_period` to make them whole, and each axis gives two
        // limits for `solutions`.
        let mut limits = Vec::new();
        let mut is_stepping = false;
        for (axis, [near, far]) in own.gaps_to(&theirs).into_iter().enumerate() {
            let their_shift = axes(theirs.shift)[axis];
            let step = axes(self.repeat.shift)[axis] * their_period - their_shift * engine_period;
            let drift = axes(own.shift)[axis] * their_period - their_shift * own_period;
            limits.push([step, drift, far as i128 * their_period]);
            limits.push([-step, -drift, -near as i128 * their_period]);
            is_stepping |= step != 0;
        }
        let copies = solutions(&limits);
        if copies.is_empty() {
            let no_copies = RangeInclusive::new(1, 0);
            return Some(no_copies);
        }
        // If `other` keeps pace with the engine, the copies differ only in the phase in which they
        // find it.
        let last = if is_stepping { *copies.end() } else { their_period };
        let first = u64::try_from(*copies.start()).ok()?;
        let last = u64::try_from(last).ok()?;
        let is_countable =
            last.checked_mul(self.repeat.period).is_some_and(|time| time < LATEST_COPY_TIME);
        if is_countable && last - first <= LONGEST_PASSING { Some(first..=last) } else { None }
    }

    /// Checks the copies of `output`, from number `first_copy` on, against one other group.
    fn output_contact(&self, output: &Group, other: &Group, first_copy: u64) -> Contact {
        let Some(copies) = self.copies_near(output, other) else { return Contact::Unknown };
        for number in copies.filter(|&number| number >= first_copy) {
            let delay = number * self.repeat.period;
            let copy = output.delayed(delay, self.shift_after(number));
            let made = self.start + self.repeat.period + delay;
            let own = copy.course_at(made);
            let theirs = other.course_at(made);
            let Some(meeting) = own.meeting(&theirs) else { continue };
            let Some(passing) = passing(&own, &theirs, &meeting) else { return Contact::Unknown };
            for generation in passing.map(|passed| made.wrapping_add(passed)) {
                let (phase, by) = other.at(generation);
                if touches(&copy, generation, &phase, by) {
                    return Contact::After(generation.wrapping_sub(self.start));
                }
            }
        }
        Contact::Never
    }

    /// The first contact that is found between any two things.
    fn contact(
        &self,
        analyser: &mut Analyser,
        engine: &Shape,
        allowance: &Allowance,
    ) -> Result<Contact> {
        let contact = self.engine_contact(analyser, engine, allowance)?;
        if contact != Contact::Never {
            return Ok(contact);
        }
        for output in &self.output {
            allowance.progress.check()?;
            // The groups of one copy are already known to keep apart, so copy 0 is checked against
            // those from 1 on. A bystander is checked against every copy.
            let copies = self.output.iter().map(|other| self.output_contact(output, other, 1));
            let bystanders =
                self.bystanders.iter().map(|other| self.output_contact(output, other, 0));
            if let Some(contact) =
                copies.chain(bystanders).find(|&contact| contact != Contact::Never)
            {
                return Ok(contact);
            }
        }
        Ok(Contact::Never)
    }
}

/// Tries to prove that `world` has an engine which comes back as `repeat` says. `later` is the
/// world one period on.
pub fn prove_growth(
    analyser: &mut Analyser,
    world: &SmallWorld,
    later: &SmallWorld,
    repeat: Repeat,
    allowance: &Allowance,
) -> Result<Proof> {
    let Some(split) = split(analyser, world, later, repeat)? else { return Ok(Proof::Fails) };
    let start = world.generation;
    let generations = repeat.period.max(LEAST_FOLLOWED);
    let allowance = &Allowance { generations, ..*allowance };
    let Sought::Found(output) =
        take_apart_thoroughly(analyser, &split.output, later.generation, allowance)?
    else {
        return Ok(Proof::Fails);
    };
    let Sought::Found(bystanders) =
        take_apart_thoroughly(analyser, &split.bystanders, start, allowance)?
    else {
        return Ok(Proof::Fails);
    };
    let future = Future { repeat, start, output, bystanders };
    Ok(match future.contact(analyser, &split.engine, allowance)? {
        Contact::Never => Proof::Holds,
        Contact::After(time) if time >= CROWDED_PERIODS * repeat.period => Proof::SomethingInTheWay,
        Contact::After(_) | Contact::Unknown => Proof::Fails,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elimination_finds_exactly_the_copies_that_a_search_does() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let limits: [[i128; 3]; 4] = std::array::from_fn(|_| {
                [random.i128(-3..=3), random.i128(-3..=3), random.i128(-9..=9)]
            });
            let found = solutions(&limits);
            for k in 0..12 {
                // Every corner of the region lies at a whole number of sixths.
                let fits =
                    |sixths: i128| limits.iter().all(|[a, b, c]| 6 * a * k + b * sixths <= 6 * c);
                assert_eq!(found.contains(&k), (0..300).any(fits), "{limits:?}, copy {k}");
            }
        }
    }
}
