//! Fits a part that takes a ship in, such as a reflector, to the ships of a world.
//!
//! A ship's *track* is its line through space and time. The world is run on to find the tracks, so
//! those that begin at another reflector count too. A *pose* is the part in one of its eight
//! orientations. A *fit* is a pose slid along a track, so that the ship arrives at its input.
//!
//! Sliding a part on by one *stride*, which is the ship's move in a period, makes the ship arrive one
//! period later. So a track is known by one fit on it, and the others are counted from that.

use emberlife_base::divisors::least_common_multiple;
use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
use emberlife_engine::small_world::{SmallWorld, Stepper};
use emberlife_life::orientation::Orientation;
use emberlife_life::{Cells, Pattern, Point, Rect, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rewind::Cycle;
use emberlife_life::sets::Sets;

/// The world is looked at every few generations at first, and more and more seldom after that.
const FIRST_GAP: u64 = 8;
const GAP_SHARE: u64 = 64;
const LAST_LOOK: u64 = 40_000;
/// The looking ends once this many cells have been gone through.
const MOST_CELLS_SEEN: u64 = 400_000;
/// The longest period of a part, or of the ship that it takes.
const LONGEST_PERIOD: u64 = 256;
/// The period of a world's oscillators is looked for only if it has at most this many cells.
const MOST_IN_LOOP: u128 = 5000;
/// A ship runs into the cells that are at most this far from the middle of its lane.
const HALF_WIDTH: f64 = 4.0;
/// A part is drawn along a lane by at most this many strides, to where it closes a loop.
const LOOP_PULL: i64 = 6;

/// A part with the ship that is about to go in, and the ships that come out, each at its generation.
#[derive(Clone)]
pub struct Part {
    pub cells: Cells,
    pub input: Cells,
    pub outputs: Vec<(Cells, u64)>,
}

struct Pose {
    /// The part's cells in each of its phases. The input is at its start in the first.
    phases: Vec<Cells>,
    /// The middles of the part and of its input.
    middle: Point,
    mouth: Point,
    stride: Point,
    outputs: Vec<(Shape, u64)>,
    is_mirrored: bool,
}

/// One phase of a pose's input: so many generations after its start, with its box's corner here.
#[derive(Clone, Copy)]
struct InputPhase {
    pose: usize,
    generations: i64,
    corner: Point,
}

/// A fit: the pose moved by `offset`, which the ship reaches so many generations from now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Place {
    pose: usize,
    offset: Point,
    arrival: i64,
}

struct Track {
    /// The fit that the ship reaches within its first period from now, if it were flying already.
    base: Place,
    /// The arrivals between which the ship is there. The last is `None` if it flies on.
    first: i64,
    last: Option<i64>,
}

/// A stretch of a ship's path, to be drawn.
#[derive(Clone, Copy)]
pub struct Lane {
    pub from: Point,
    pub heading: Point,
    /// How many times `heading` it goes on for, if it ends.
    pub length: Option<i64>,
}

/// Where a part has been fitted.
#[derive(Clone)]
pub struct Fit {
    track: usize,
    strides: i64,
    /// The part as it must be now, in its place.
    pub cells: Cells,
    /// The cells from where the lane starts, along its longer axis.
    pub distance: i64,
    /// The generations until the ship is at the input.
    pub arrival: u64,
    /// The phase that the part is in, and its period. For a still part these are the ship's.
    pub phase: (u64, u64),
    /// Whether the part is a still life.
    pub is_still: bool,
    /// The period of the loop that it closes, by sending the ship onto a lane that it came along.
    pub loop_period: Option<u64>,
    /// The period of the part and the world's oscillators together, if the loop's is no multiple of it.
    pub out_of_step_with: Option<u64>,
    pub outputs: Vec<Lane>,
}

pub struct Fitter {
    poses: Vec<Pose>,
    /// The ship's period.
    period: i64,
    /// What each shape of the ship may be, with its box's corner at the origin.
    inputs: FxHashMap<Shape, Vec<InputPhase>>,
    /// Of the tracks on one lane, the leading ship's comes first.
    tracks: Vec<Track>,
    /// The period in which the part and the world without its ships both repeat.
    common_period: u64,
}

fn cross(one: Point, other: Point) -> i64 {
    one.x * other.y - one.y * other.x
}

fn dot(one: Point, other: Point) -> i64 {
    one.x * other.x + one.y * other.y
}

fn difference(to: Point, from: Point) -> Point {
    to.offset(-from.x, -from.y)
}

fn middle(cells: &Cells) -> Point {
    cells.bounds().map_or(Point::default(), Rect::centre)
}

/// The clusters of cells that are too far from each other to touch.
fn clusters(cells: &Shape) -> impl Iterator<Item = Shape> {
    let mut sets = Sets::new(cells.len());
    sets.join_near(cells.iter().enumerate().map(|(index, cell)| (cell.at(), index)));
    sets.gather(cells.iter().copied()).into_iter().map(Shape::from_iter)
}

impl Fitter {
    /// Finds the tracks in `world` that `part` can take. It is an error if its input is no ship.
    pub fn new(
        runtime: &Runtime,
        part: &Part,
        world: &Pattern,
        progress: &Progress,
    ) -> Result<Self> {
        let world = &*world.bare();
        let rule = &world.spec.rule;
        let alone = |cells: &Cells| Pattern {
            cells: cells.clone(),
            ..Pattern::new(rule.clone(), Default::default())
        };
        let ship = Cycle::within(runtime, &alone(&part.input), LONGEST_PERIOD, progress)?;
        let own = Cycle::within(runtime, &alone(&part.cells), LONGEST_PERIOD, progress)?;
        if ship.shift == Point::default() {
            return Err(Error::invalid("this part's input is no spaceship"));
        }
        let stepper = &mut Stepper::new(runtime, rule);
        let mut phases = |cells: &Cells, count: u64| -> Result<Vec<Cells>> {
            let mut world = SmallWorld::on_plane(rule, 0, &Shape::of(cells));
            let mut next = || {
                let cells = world.shape().to_cells();
                world.advance(stepper, 1).map(|()| cells)
            };
            (0..count).map(|_| next()).collect()
        };
        let ship_phases = phases(&part.input, ship.period)?;
        let own_phases = phases(&part.cells, own.period)?;

        let period = ship.period as i64;
        let mut fitter = Self {
            poses: Vec::new(),
            period,
            inputs: FxHashMap::default(),
            tracks: Vec::new(),
            common_period: own.period,
        };
        for (pose, orientation) in Orientation::ALL.into_iter().enumerate() {
            let is_mirrored = pose >= 4;
            let orient = |cells: &Cells| cells.oriented(orientation);
            for (generations, cells) in (0..).zip(&ship_phases) {
                let (shape, corner) = Shape::of(&orient(cells)).anchored();
                fitter.inputs.entry(shape).or_default().push(InputPhase {
                    pose,
                    generations,
                    corner,
                });
            }
            let outputs = part.outputs.iter();
            fitter.poses.push(Pose {
                phases: own_phases.iter().map(orient).collect(),
                middle: middle(&orient(&part.cells)),
                mouth: middle(&orient(&part.input)),
                stride: orientation.of_point(ship.shift),
                outputs: outputs.map(|(cells, time)| (Shape::of(&orient(cells)), *time)).collect(),
                is_mirrored,
            });
        }
        fitter.find_tracks(SmallWorld::of(world), stepper, progress)?;
        if world.population() <= MOST_IN_LOOP {
            let rest = alone(&fitter.without_ships(&Shape::of(&world.cells)).to_cells());
            if let Ok(rest) = Cycle::within(runtime, &rest, LONGEST_PERIOD, progress) {
                fitter.common_period = least_common_multiple(own.period, rest.period).unwrap_or(1);
            }
        }
        Ok(fitter)
    }

    /// The cells without the ships that the part takes.
    fn without_ships(&self, cells: &Shape) -> Shape {
        let others = clusters(cells).filter(|it| self.places_for(it, 0).next().is_none());
        others.flat_map(|cluster| cluster.to_vec()).collect()
    }

    /// The same fit, so many strides further along its track.
    fn slid(&self, place: Place, strides: i64) -> Place {
        let stride = self.poses[place.pose].stride;
        let offset = place.offset.offset(strides * stride.x, strides * stride.y);
        Place { offset, arrival: place.arrival + strides * self.period, ..place }
    }

    /// The fits that would take in `cells`, if those are the ship at so many generations from now.
    fn places_for(&self, cells: &Shape, time: i64) -> impl Iterator<Item = Place> {
        let (shape, corner) = cells.anchored();
        self.inputs.get(&shape).into_iter().flatten().map(move |phase| Place {
            pose: phase.pose,
            offset: difference(corner, phase.corner),
            arrival: time - phase.generations,
        })
    }

    fn find_tracks(
        &mut self,
        mut world: SmallWorld,
        stepper: &mut Stepper,
        progress: &Progress,
    ) -> Result<()> {
        let mut numbers = FxHashMap::default();
        let mut time = 0;
        let mut cells_seen = 0;
        let mut last_look = 0;
        let mut last_seen = Shape::default();
        while time <= LAST_LOOK && cells_seen <= MOST_CELLS_SEEN {
            progress.check()?;
            last_look = time as i64;
            last_seen = world.shape();
            for cluster in clusters(&last_seen) {
                for place in Vec::from_iter(self.places_for(&cluster, last_look)) {
                    let base = self.slid(place, -place.arrival.div_euclid(self.period));
                    let number = *numbers.entry(base).or_insert(self.tracks.len());
                    if number == self.tracks.len() {
                        self.tracks.push(Track { base, first: last_look, last: None });
                    }
                    self.tracks[number].last = Some(last_look);
                }
            }
            cells_seen += world.population();
            let gap = FIRST_GAP.max(time / GAP_SHARE);
            world.advance(stepper, gap)?;
            time += gap;
        }
        self.follow_last_ships(&last_seen, last_look);
        // A loop or a gun sends many ships down one lane, and the first stands for them all.
        let mut lanes = FxHashSet::default();
        let poses = &self.poses;
        let period = self.period;
        // The key is the time at which the ship passes the origin, in units that keep it whole.
        self.tracks.sort_by_key(|Track { base, .. }| {
            let stride = poses[base.pose].stride;
            base.arrival * dot(stride, stride) - period * dot(base.offset, stride)
        });
        self.tracks.retain(|Track { base, first, .. }| {
            let stride = poses[base.pose].stride;
            let start = base.offset.offset(first / period * stride.x, first / period * stride.y);
            // Two stretches of one line are told apart by roughly where they start.
            lanes.insert((base.pose, cross(base.offset, stride), start.x >> 4, start.y >> 4))
        });
        Ok(())
    }

    /// Lengthens the tracks of the ships that were still flying at the last look, which saw `cells`.
    /// Each goes on to the first of the other cells in its way, or for ever.
    fn follow_last_ships(&mut self, cells: &Shape, last_look: i64) {
        // For each pose, this has how far along the cells are on each line of its heading.
        let obstacles = self.without_ships(cells);
        let by_line = |pose: &Pose| {
            let mut lines: FxHashMap<i64, Vec<i64>> = FxHashMap::default();
            for at in obstacles.iter().map(|cell| cell.at()) {
                lines.entry(cross(at, pose.stride)).or_default().push(dot(at, pose.stride));
            }
            lines
        };
        let lines = Vec::from_iter(self.poses.iter().map(by_line));
        for number in 0..self.tracks.len() {
            let track = &self.tracks[number];
            if track.last != Some(last_look) {
                continue;
            }
            let Lane { from, heading, .. } =
                self.lane_from(self.slid(track.base, self.reach(track).1), None);
            let (line, along) = (cross(from, heading), dot(from, heading));
            let width = (HALF_WIDTH * (dot(heading, heading) as f64).sqrt()) as i64;
            let in_lane =
                (line - width..=line + width).filter_map(|it| lines[track.base.pose].get(&it));
            let nearest = in_lane.flatten().map(|it| it - along).filter(|&ahead| ahead >= 0).min();
            let strides = nearest.map(|ahead| ahead / dot(heading, heading));
            self.tracks[number].last = strides.map(|strides| last_look + strides * self.period);
        }
    }

    /// The least and the most strides that a part can be slid along a track.
    fn reach(&self, track: &Track) -> (i64, i64) {
        let strides =
            |time: i64| (time - track.base.arrival + self.period - 1).div_euclid(self.period);
        (strides(track.first), track.last.map_or(i64::from(i32::MAX), strides))
    }

    fn lane_from(&self, place: Place, length: Option<i64>) -> Lane {
        let pose = &self.poses[place.pose];
        Lane {
            from: pose.mouth.offset(place.offset.x, place.offset.y),
            heading: pose.stride,
            length,
        }
    }

    /// The lanes that the part can be fitted to.
    pub fn lanes(&self) -> impl Iterator<Item = Lane> {
        let tracks = self.tracks.iter().filter(|track| !self.poses[track.base.pose].is_mirrored);
        tracks.map(|track| {
            let (least, most) = self.reach(track);
            self.lane_from(self.slid(track.base, least), track.last.map(|_| most - least))
        })
    }

    /// The fits that would take in the ships that come out of the part at `place`.
    fn places_after(&self, place: Place) -> Vec<Place> {
        let outputs = self.poses[place.pose].outputs.iter();
        let after = |(cells, time): &(Shape, u64)| {
            let cells = cells.moved(place.offset);
            self.places_for(&cells, place.arrival + *time as i64).next()
        };
        outputs.filter_map(after).collect()
    }

    /// The period of the loop that a part at `place` closes, if its ship comes out onto an earlier
    /// track, and not beyond the end of that.
    fn loop_period(&self, place: Place) -> Option<u64> {
        let joins = |output: &Place, track: &Track| {
            let stride = self.poses[output.pose].stride;
            let apart = difference(output.offset, track.base.offset);
            if track.base.pose != output.pose || cross(apart, stride) != 0 {
                return None;
            }
            let strides = dot(apart, stride) / dot(stride, stride);
            let there_before = self.slid(track.base, strides);
            let is_upstream = track.last.is_some_and(|last| last < place.arrival)
                && strides <= self.reach(track).1;
            if there_before.offset != output.offset || !is_upstream {
                return None;
            }
            u64::try_from(output.arrival - there_before.arrival).ok()
        };
        let outputs = self.places_after(place);
        outputs.iter().find_map(|output| self.tracks.iter().find_map(|track| joins(output, track)))
    }

    fn fit(&self, number: usize, strides: i64) -> Fit {
        let track = &self.tracks[number];
        let (least, most) = self.reach(track);
        let strides = strides.clamp(least, most);
        let place = self.slid(track.base, strides);
        let pose = &self.poses[place.pose];
        // The part must have come round to its first phase when the ship arrives.
        let period = pose.phases.len() as i64;
        let own_phase = (-place.arrival).rem_euclid(period);
        let phase = match period {
            1 => ((-place.arrival).rem_euclid(self.period), self.period),
            _ => (own_phase, period),
        };
        let outputs = self.places_after(place).into_iter();
        let loop_period = self.loop_period(place);
        let is_in_step = loop_period.is_none_or(|it| it.is_multiple_of(self.common_period));
        Fit {
            track: number,
            strides,
            cells: pose.phases[own_phase as usize].moved(place.offset.x, place.offset.y),
            distance: (strides - least) * pose.stride.x.abs().max(pose.stride.y.abs()),
            arrival: place.arrival as u64,
            phase: (phase.0 as u64, phase.1 as u64),
            is_still: period == 1,
            loop_period,
            out_of_step_with: if is_in_step { None } else { Some(self.common_period) },
            outputs: outputs.map(|output| self.lane_from(output, None)).collect(),
        }
    }

    /// The fit that puts the part nearest to `aim`, if a lane passes within `pull` cells of that.
    pub fn near(&self, aim: Point, pull: f64, is_mirrored: bool) -> Option<Fit> {
        // This gives how far a track's lane is from the aim, and the strides that come nearest.
        let measure = |track: &Track| {
            let Pose { middle, mouth, stride, .. } = self.poses[track.base.pose];
            let from = |own: Point| {
                let Point { x, y } = difference(difference(aim, track.base.offset), own);
                let (x, y) = (x as f64, y as f64);
                let (across, down) = (stride.x as f64, stride.y as f64);
                let length = across.hypot(down);
                ((x * down - y * across).abs() / length, (x * across + y * down) / length.powi(2))
            };
            let (aside, _) = from(mouth);
            let (_, along) = from(middle);
            let (least, most) = self.reach(track);
            let beyond = (least as f64 - along).max(along - most as f64).max(0.0);
            (aside.hypot(beyond), along.round() as i64)
        };
        let tracks = self.tracks.iter().enumerate();
        let suitable = tracks.filter(|(_, it)| self.poses[it.base.pose].is_mirrored == is_mirrored);
        let measured = suitable.map(|(number, track)| (number, measure(track)));
        let (number, (distance, strides)) = measured.min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        if distance > pull {
            return None;
        }
        let closes_loop = |&strides: &i64| {
            self.loop_period(self.slid(self.tracks[number].base, strides)).is_some()
        };
        let closing = (strides - LOOP_PULL..=strides + LOOP_PULL).find(closes_loop);
        Some(self.fit(number, closing.unwrap_or(strides)))
    }

    /// The fit along the same lane that a nudge leads to: a stride for each cell of the nudge,
    /// forwards or backwards. A nudge straight across the lane moves nothing.
    pub fn nudged(&self, fit: &Fit, by: Point) -> Fit {
        let stride = self.poses[self.tracks[fit.track].base.pose].stride;
        let way = (by.x.signum() * stride.x + by.y.signum() * stride.y).signum();
        self.fit(fit.track, fit.strides.saturating_add(way * by.x.abs().max(by.y.abs())))
    }
}
