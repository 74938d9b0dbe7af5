//! Cells that come back alone on the plane, and the laboratory that finds and remembers them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::allowance::Allowance;
use super::apgcode::Coder;
use super::judgement::Repeat;
use super::separation::separate;
use crate::engine::Runtime;
use crate::engine::small_world::{SmallWorld, Stepper};
use crate::error::Result;
use crate::life::{Point, Rect, Rule, Shape};

/// The quick look follows each cluster for this many generations, and longer periods are left to
/// the thorough one.
const SHORT_PERIOD: u64 = 128;
/// The most cells, over all its phases, that the quick look follows in one cluster.
const QUICK_CELLS: u64 = 1 << 20;
/// About the bytes that each cell takes while a world or an orbit is taken apart.
pub const BYTES_A_CELL: u64 = 200;
/// What is remembered is forgotten once it has so many cells, so that a search's memory stays
/// level.
const MOST_REMEMBERED: usize = 1 << 19;

/// What a thorough look came to.
pub enum Sought<T> {
    Found(T),
    Missing,
    /// Something repeats, but its phases do not fit in the memory budget.
    TooLarge {
        period: u64,
    },
}

/// One of the objects in an orbit.
pub struct Part {
    pub code: Arc<str>,
    pub phases: Vec<Shape>,
}

pub struct Orbit {
    pub phases: Vec<Shape>,
    /// How far it moves in a period.
    pub shift: Point,
    /// Every cell that it uses in a period.
    pub envelope: Vec<Point>,
    /// A box that holds it at all times, if that box glides along at its mean velocity.
    pub reach: Rect,
    pub parts: Vec<Part>,
}

impl Orbit {
    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    pub fn moves(&self) -> bool {
        self.shift != Point::default()
    }
}

/// Orbits by their anchored cells and the parity of their generation.
type Known = FxHashMap<(Shape, bool), Option<Arc<Orbit>>>;

/// What one thread needs to study the patterns of one rule.
pub struct Lab {
    pub stepper: Stepper,
    pub coder: Coder,
    known: Known,
    remembered: usize,
}

impl Lab {
    pub fn new(runtime: &Runtime, rule: &Rule) -> Self {
        Self {
            stepper: Stepper::new(runtime, rule),
            coder: Coder::new(rule),
            known: FxHashMap::default(),
            remembered: 0,
        }
    }

    /// Lends `study` a lab that knows what the last one to be lent found out, if that had the same
    /// rule. A program may ask about thousands of patterns that end in the same few objects.
    pub fn lend<T>(runtime: &Runtime, rule: &Rule, study: impl FnOnce(&mut Self) -> T) -> T {
        static LAST: Mutex<Option<(Rule, Coder, Known, usize)>> = Mutex::new(None);
        // Nothing waits for the lock, which a forked process may find taken for ever.
        let last = LAST.try_lock().ok().and_then(|mut last| last.take());
        let mut lab = match last.filter(|(known_rule, ..)| known_rule == rule) {
            Some((_, coder, known, remembered)) => {
                Self { stepper: Stepper::new(runtime, rule), coder, known, remembered }
            }
            None => Self::new(runtime, rule),
        };
        let answer = study(&mut lab);
        if let Ok(mut last) = LAST.try_lock() {
            *last = Some((rule.clone(), lab.coder, lab.known, lab.remembered));
        }
        answer
    }

    /// Whether empty space looks the same so many generations apart.
    pub fn may_repeat_after(&self, generations: u64) -> bool {
        !self.stepper.rule.alternates() || generations.is_multiple_of(2)
    }

    /// The orbit of some anchored cells, if its period is short.
    pub fn recall(&mut self, cells: Shape, generation: u64) -> Result<Option<Arc<Orbit>>> {
        let key = (cells, self.may_repeat_after(generation));
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let orbit = match self.short_repeat(&key.0, generation)? {
            Some(repeat) => self.orbit(&key.0, generation, repeat)?.map(Arc::new),
            None => None,
        };
        if self.remembered > MOST_REMEMBERED {
            (self.known, self.remembered) = Default::default();
        }
        // An orbit holds its cells up to three times: in its phases, its parts and its envelope.
        self.remembered += key.0.len() * orbit.as_ref().map_or(1, |orbit| 3 * orbit.phases.len());
        self.known.insert(key, orbit.clone());
        Ok(orbit)
    }

    /// The cells by themselves on the plane. Only the generation's parity is kept, which is all
    /// that a rule can depend on.
    fn alone(&self, cells: &Shape, generation: u64) -> SmallWorld {
        SmallWorld::on_plane(&self.stepper.rule, generation % 2, cells)
    }

    fn short_repeat(&mut self, cells: &Shape, generation: u64) -> Result<Option<Repeat>> {
        let mut small_world = self.alone(cells, generation);
        for period in 1..=SHORT_PERIOD.min(QUICK_CELLS / cells.len().max(1) as u64).max(2) {
            small_world.advance(&mut self.stepper, 1)?;
            if small_world.population() == cells.len() as u64
                && self.may_repeat_after(period)
                && let Some(shift) = cells.displacement(&small_world.shape())
            {
                return Ok(Some(Repeat { period, shift }));
            }
            // It has become something else, or is exploding.
            if small_world.is_asleep() || small_world.population() > 1000 + 20 * cells.len() as u64
            {
                break;
            }
        }
        Ok(None)
    }

    /// Finds a period of any length that the allowance covers. The first [`SHORT_PERIOD`] phases
    /// are kept as hashes, and the cells are then advanced by that many at a time until they land
    /// on one of them.
    fn long_repeat(
        &mut self,
        cells: &Shape,
        generation: u64,
        allowance: &mut Allowance,
    ) -> Result<Option<Repeat>> {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let hash = |small_world: &SmallWorld| hasher.hash_one(small_world.shape().anchored().0);
        let mut small_world = self.alone(cells, generation);
        let mut phases = FxHashMap::default();
        let mut populations = FxHashSet::default();
        let mut passed = 0;
        while passed < allowance.generations + SHORT_PERIOD
            && small_world.population() <= allowance.most_cells
        {
            allowance.progress.check()?;
            if self.may_repeat_after(passed) {
                if populations.contains(&small_world.population())
                    && let Some(&phase) = phases.get(&hash(&small_world))
                {
                    // The cells may have become something periodic without being so from the start.
                    let period = passed - phase;
                    let later =
                        self.alone(cells, generation).advanced(&mut self.stepper, period)?;
                    return Ok(cells
                        .displacement(&later.shape())
                        .map(|shift| Repeat { period, shift }));
                }
                if passed < SHORT_PERIOD {
                    phases.insert(hash(&small_world), passed);
                    populations.insert(small_world.population());
                }
            }
            let stride = if passed < SHORT_PERIOD { 1 } else { SHORT_PERIOD };
            small_world.advance(&mut self.stepper, stride)?;
            passed += stride;
        }
        Ok(None)
    }

    /// The orbit of some cells, if they repeat within the allowance.
    pub fn long_orbit(
        &mut self,
        cells: &Shape,
        generation: u64,
        allowance: &mut Allowance,
    ) -> Result<Sought<Orbit>> {
        let Some(repeat) = self.long_repeat(cells, generation, allowance)? else {
            return Ok(Sought::Missing);
        };
        let most_cells = self.stepper.runtime.budget / BYTES_A_CELL;
        let Some(phases) = self.phases(cells, generation, repeat.period, most_cells)? else {
            return Ok(Sought::TooLarge { period: repeat.period });
        };
        Ok(self.orbit_of(phases, generation, repeat.shift).map_or(Sought::Missing, Sought::Found))
    }

    /// The cells in each generation of a period, unless they come to more than `most_cells`.
    pub fn phases(
        &mut self,
        cells: &Shape,
        generation: u64,
        period: u64,
        most_cells: u64,
    ) -> Result<Option<Vec<Shape>>> {
        let mut small_world = self.alone(cells, generation);
        let mut phases = Vec::new();
        let mut count = 0;
        for _ in 0..period {
            count += small_world.population().max(1);
            if count > most_cells {
                return Ok(None);
            }
            phases.push(small_world.shape());
            small_world.advance(&mut self.stepper, 1)?;
        }
        Ok(Some(phases))
    }

    fn orbit(&mut self, cells: &Shape, generation: u64, repeat: Repeat) -> Result<Option<Orbit>> {
        let phases = self.phases(cells, generation, repeat.period, u64::MAX)?;
        Ok(phases.and_then(|phases| self.orbit_of(phases, generation, repeat.shift)))
    }

    fn orbit_of(&self, phases: Vec<Shape>, generation: u64, shift: Point) -> Option<Orbit> {
        let envelope: FxHashSet<_> =
            phases.iter().flat_map(|phase| phase.iter().map(|cell| cell.at())).collect();
        let bounds = phases.iter().filter_map(Shape::bounds).reduce(Rect::union)?;
        let part = |phases: Vec<Shape>| {
            // A part may repeat sooner than the whole orbit, and its code names its own period.
            let is_period = |&own: &usize| {
                self.may_repeat_after(own as u64)
                    && phases[0]
                        .displacement(&phases[own])
                        .is_some_and(|by| (by == Point::default()) == (shift == Point::default()))
            };
            let own = (1..phases.len()).find(is_period).unwrap_or(phases.len());
            Part {
                code: self.coder.code(&phases[..own], generation, shift != Point::default()).into(),
                phases,
            }
        };
        let parts = separate(&self.stepper.rule, &phases, generation, shift)
            .into_iter()
            .map(part)
            .collect();
        // The box glides forward by up to `shift` in a period, so it starts that far back too.
        let reach = bounds.union(bounds.offset(-shift.x, -shift.y));
        Some(Orbit { phases, shift, envelope: envelope.into_iter().collect(), reach, parts })
    }
}
