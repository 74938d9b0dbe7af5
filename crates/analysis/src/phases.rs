//! The cells of something periodic in each generation of its period.
//!
//! A glider loop of period 80,000 has 17 million cells in all its phases, and nearly all are the
//! same from one to the next. So only short cycles are listed. A long one is run again whenever
//! its phases are wanted, and whoever goes through them looks only at the cells that change.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::{Mutex, PoisonError};

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::small_world::{SmallWorld, Stepper};
use emberlife_engine::{Ages, EngineChoice, Runtime};
use emberlife_life::{Cell, Point, Rule, Shape, Table};

use super::judgement::Repeat;

/// The phases are listed if they have at most so many cells in all, beyond four times the first's.
const MOST_LISTED: u64 = 1 << 16;

pub struct Phases {
    pub rule: Rule,
    pub repeat: Repeat,
    /// Whether the first phase is at an even generation, which matters if the rule alternates.
    starts_even: bool,
    store: Store,
}

enum Store {
    Listed(Vec<Shape>),
    Replayed(Box<Mutex<Replay>>),
}

struct Replay {
    stepper: Stepper,
    first: SmallWorld,
    /// The phase that was asked for last, from which the next is one step.
    latest: SmallWorld,
}

impl Replay {
    /// Runs on to a phase and gives its cells. An earlier phase than the last is run from the
    /// first.
    fn cells(&mut self, phase: u64) -> Shape {
        let generation = self.first.generation + phase;
        if generation < self.latest.generation {
            self.latest = self.first.clone();
        }
        let distance = generation - self.latest.generation;
        self.latest.advance(&mut self.stepper, distance).expect("only tiles can run out of room");
        self.latest.shape()
    }
}

/// One generation of a cycle.
pub struct Step<'a> {
    pub phase: u64,
    /// The generation's parity, 0 or 1.
    pub parity: u64,
    pub now: &'a Shape,
    pub next: &'a Shape,
    /// The cells that differ in the next generation, each with its new state, which may be 0.
    pub changes: &'a [Cell],
    /// The places, in reading order, whose neighbourhood has just changed. Any other does what it
    /// did a generation ago.
    places_near_changes: &'a [Point],
}

/// A cell that is at some place or next to it.
#[derive(Clone, Copy)]
pub struct NearbyCell {
    /// Its index in the present phase.
    pub index: usize,
    /// What it adds to that place's index into the rule's [`Table`].
    pub weight: usize,
    pub state: u8,
}

impl Step<'_> {
    /// Calls `visit` with each place whose neighbourhood has just changed, in reading order, and
    /// the cells of that neighbourhood.
    pub fn for_each_changed_neighbourhood(&self, mut visit: impl FnMut(Point, &[NearbyCell])) {
        // For the rows above, at and below a place, the index in `now` of the first cell that may
        // be near it. The places and the cells are both in reading order, so these only move on.
        let mut row_starts = [0; 3];
        let mut neighbours = Vec::new();
        for &at in self.places_near_changes {
            neighbours.clear();
            for (y, start) in (at.y - 1..).zip(&mut row_starts) {
                let is_too_early = |cell: &&Cell| (cell.y, cell.x) < (y, at.x - 1);
                *start += self.now[*start..].iter().take_while(is_too_early).count();
                for (index, cell) in self.now.iter().enumerate().skip(*start) {
                    if cell.y > y || cell.x > at.x + 1 {
                        break;
                    }
                    let weight = Table::weight(cell.x - at.x, y - at.y);
                    neighbours.push(NearbyCell { index, weight, state: cell.state });
                }
            }
            visit(at, &neighbours);
        }
    }
}

impl Phases {
    /// The phases of `first`, which must be on the plane and come back as `repeat` says. They are
    /// listed if they are small, and otherwise run again on demand.
    pub fn of(stepper: &mut Stepper, first: &SmallWorld, repeat: Repeat) -> Result<Self> {
        let store = match listed(stepper, first, repeat.period)? {
            Some(phases) => Store::Listed(phases),
            None => {
                // A replay has a stepper of its own, since it runs whenever a phase is asked for.
                let runtime = Runtime::without_gpu(EngineChoice::Auto, Ages::Off);
                let stepper = Stepper::new(&runtime, &stepper.rule);
                let replay = Replay { stepper, first: first.clone(), latest: first.clone() };
                Store::Replayed(Mutex::new(replay).into())
            }
        };
        let starts_even = first.generation.is_multiple_of(2);
        Ok(Self { rule: stepper.rule.clone(), repeat, starts_even, store })
    }

    pub fn period(&self) -> u64 {
        self.repeat.period
    }

    pub fn moves(&self) -> bool {
        self.repeat.shift != Point::default()
    }

    /// The parity of a phase's generation, 0 or 1.
    pub fn parity(&self, phase: u64) -> u64 {
        (phase + u64::from(!self.starts_even)) % 2
    }

    /// The cells of a phase, which is less than the period.
    pub fn get(&self, phase: u64) -> Cow<'_, Shape> {
        match &self.store {
            Store::Listed(phases) => Cow::Borrowed(&phases[phase as usize]),
            Store::Replayed(replay) => {
                Cow::Owned(replay.lock().unwrap_or_else(PoisonError::into_inner).cells(phase))
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Cow<'_, Shape>> {
        (0..self.period()).map(|phase| self.get(phase))
    }

    /// The phase at any number of generations after the first, or before it, and how far the whole
    /// periods between them have moved it.
    pub fn after(&self, generations: i64) -> (u64, Point) {
        let period = self.period() as i64;
        let laps = generations.div_euclid(period);
        let Point { x, y } = self.repeat.shift;
        (generations.rem_euclid(period) as u64, Point::new(laps * x, laps * y))
    }

    /// The cells that are in memory.
    pub fn cells_held(&self) -> usize {
        match &self.store {
            Store::Listed(phases) => phases.iter().map(|phase| phase.len()).sum(),
            Store::Replayed(_) => 2 * self.get(0).len(),
        }
    }

    /// Goes once round the cycle, unless `visit` returns false. Returns whether it got round.
    pub fn for_each_step(
        &self,
        progress: &Progress,
        mut visit: impl FnMut(&Step) -> bool,
    ) -> Result<bool> {
        let first = self.get(0);
        let mut now = first.clone();
        // In the first step every cell counts as changed, so that all are visited.
        let mut changes = first.to_vec();
        for phase in 0..self.period() {
            progress.check()?;
            let next = match phase + 1 < self.period() {
                true => self.get(phase + 1),
                false => Cow::Owned(first.moved(self.repeat.shift)),
            };
            // Under a rule that alternates, the same neighbourhood does something else each time.
            let places_near_changes =
                places_near(if self.rule.alternates() { &now } else { &changes });
            changes = differences(&now, &next);
            let parity = self.parity(phase);
            let step = Step {
                phase,
                parity,
                now: &now,
                next: &next,
                changes: &changes,
                places_near_changes: &places_near_changes,
            };
            if !visit(&step) {
                return Ok(false);
            }
            now = next;
        }
        Ok(true)
    }
}

/// The cells in each generation of a period, if they are few.
fn listed(stepper: &mut Stepper, first: &SmallWorld, period: u64) -> Result<Option<Vec<Shape>>> {
    let mut world = first.clone();
    let mut phases = vec![world.shape()];
    let mut cells = 0;
    for _ in 1..period {
        world.advance(stepper, 1)?;
        cells += world.population();
        if cells > MOST_LISTED + 4 * first.population() {
            return Ok(None);
        }
        phases.push(world.shape());
    }
    Ok(Some(phases))
}

/// Each place that is one of the cells or next to one, in reading order.
fn places_near(cells: &[Cell]) -> Vec<Point> {
    // The cells are first spread left and right, and that is then spread up and down.
    let mut beside: Vec<Point> = Vec::new();
    for cell in cells {
        for x in cell.x - 1..=cell.x + 1 {
            if beside.last().is_none_or(|last| (last.y, last.x) < (cell.y, x)) {
                beside.push(Point::new(x, cell.y));
            }
        }
    }
    let moved = |dy: i64| beside.iter().map(move |at| at.offset(0, dy));
    let mut places = Vec::from_iter((-1..=1).flat_map(moved));
    // This sort finds the three runs that are in order already, and only merges them.
    places.sort_by_key(|at| (at.y, at.x));
    places.dedup();
    places
}

/// The cells that differ in `next`, each with its state there. Both lists are in reading order.
fn differences(mut now: &[Cell], mut next: &[Cell]) -> Vec<Cell> {
    let dead = |cell: &Cell| Cell::new(cell.at(), 0);
    let mut changes = Vec::new();
    while let (Some(old), Some(new)) = (now.first(), next.first()) {
        match (old.y, old.x).cmp(&(new.y, new.x)) {
            Ordering::Less => {
                changes.push(dead(old));
                now = &now[1..];
            }
            Ordering::Greater => {
                changes.push(*new);
                next = &next[1..];
            }
            Ordering::Equal => {
                if old != new {
                    changes.push(*new);
                }
                now = &now[1..];
                next = &next[1..];
            }
        }
    }
    changes.extend(now.iter().map(dead));
    changes.extend(next);
    changes
}
