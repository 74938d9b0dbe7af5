//! Cells that come back alone on the plane, and the analyser that finds and remembers them.
//!
//! An *orbit* is the whole cycle of such cells, and its *parts* are the separate objects in it.
//! Cells are *anchored* if the corner of their box is at the origin. *Effort* is work as the
//! stepper counts it, and an *allowance* is the limits of one look for a period.
//!
//! A *phase* is one generation of the cycle, and the *envelope* is every cell that any phase uses.

use std::sync::{Arc, Mutex};

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
use emberlife_engine::small_world::{SmallWorld, Stepper};
use emberlife_life::{Point, Rect, Rule, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::apgcode::Coder;
use super::budgets::{Allowance, most_cells};
use super::judgement::Repeat;
use super::period::{find_repeat, may_repeat_after, shortest_repeat};
use super::phases::Phases;
use super::separation::Separator;
use super::worlds::Evolving;

/// The quick look follows each cluster for this many generations, and longer periods are left to
/// the thorough one.
const SHORT_PERIOD: u64 = 128;
/// The most cells, over all its phases, that the quick look follows in one cluster.
const QUICK_CELLS: u64 = 1 << 20;
/// A cluster is exploding once it has this many times its first population, and some more cells.
const QUICK_GROWTH_FACTOR: u64 = 20;
const QUICK_SPARE_CELLS: u64 = 1000;
/// What is remembered is forgotten once it has so many cells, so that a search's memory stays
/// level.
const MOST_REMEMBERED: u64 = 1 << 19;

/// What a thorough look came to.
pub enum Sought<T> {
    Found(T),
    Missing,
    /// Something repeats, but the cells that it uses do not fit in the memory budget.
    TooLarge {
        period: u64,
    },
}

/// One of the objects in an orbit. It may repeat sooner than the whole orbit does.
pub struct Part {
    pub code: Arc<str>,
    pub phases: Arc<Phases>,
}

pub struct Orbit {
    pub phases: Arc<Phases>,
    /// Every cell that it uses in a period.
    pub envelope: Vec<Point>,
    /// A box that holds it at all times, if that box glides along at its mean velocity.
    pub gliding_box: Rect,
    /// The most cells that it has in any phase.
    pub peak: u64,
    pub parts: Vec<Part>,
}

impl Orbit {
    pub fn period(&self) -> u64 {
        self.phases.period()
    }

    /// How far it moves in a period.
    pub fn shift(&self) -> Point {
        self.phases.repeat.shift
    }

    pub fn moves(&self) -> bool {
        self.phases.moves()
    }
}

/// Orbits by their anchored cells, and by whether the rule is then as it is at generation 0. `None`
/// stands for cells that have no short period.
type Known = FxHashMap<(Shape, bool), Option<Arc<Orbit>>>;

/// What one thread needs to study the patterns of one rule.
pub struct Analyser {
    pub stepper: Stepper,
    pub coder: Coder,
    known: Known,
    /// About the number of cells that `known` holds.
    remembered: usize,
}

/// What a lent analyser leaves for the next.
struct Findings {
    rule: Rule,
    coder: Coder,
    known: Known,
    remembered: usize,
}

impl Analyser {
    pub fn new(runtime: &Runtime, rule: &Rule) -> Self {
        Self {
            stepper: Stepper::new(runtime, rule),
            coder: Coder::new(rule),
            known: FxHashMap::default(),
            remembered: 0,
        }
    }

    /// Lends `study` an analyser that knows what the last one to be lent found out, if that had the
    /// same rule. A program may ask about thousands of patterns that end in the same few objects.
    pub fn lend<T>(runtime: &Runtime, rule: &Rule, study: impl FnOnce(&mut Self) -> T) -> T {
        static LAST: Mutex<Option<Findings>> = Mutex::new(None);
        // Nothing waits for the lock, which a forked process may find taken for ever.
        let last = LAST.try_lock().ok().and_then(|mut last| last.take());
        let mut analyser = match last {
            Some(Findings { rule: last_rule, coder, known, remembered }) if last_rule == *rule => {
                Self { stepper: Stepper::new(runtime, rule), coder, known, remembered }
            }
            _ => Self::new(runtime, rule),
        };
        let answer = study(&mut analyser);
        if let Ok(mut last) = LAST.try_lock() {
            let Self { coder, known, remembered, .. } = analyser;
            *last = Some(Findings { rule: rule.clone(), coder, known, remembered });
        }
        answer
    }

    /// The orbit of some anchored cells, if its period is short.
    pub fn recall(&mut self, cells: Shape, generation: u64) -> Result<Option<Arc<Orbit>>> {
        // The effort is that of a look-up, even the first time. Otherwise a judgement would depend
        // on what the analyser had met before, and a search would differ from a census.
        let effort = self.stepper.effort + cells.len() as u64;
        // A rule that alternates does something else to the same cells at an odd generation.
        let is_as_at_start = may_repeat_after(&self.stepper.rule, generation);
        let key = (cells, is_as_at_start);
        let orbit = match self.known.get(&key) {
            Some(known) => known.clone(),
            None => {
                let orbit = self.short_orbit(&key.0, generation)?;
                self.remember(key, orbit.clone());
                orbit
            }
        };
        self.stepper.effort = effort;
        Ok(orbit)
    }

    /// Stores the result of a quick look, where `None` means that no orbit was found. The key is
    /// the anchored cells, and whether the rule acts on them as it does at generation 0.
    /// `remembered` counts the cells stored, and everything is forgotten when they are too many.
    fn remember(&mut self, key: (Shape, bool), orbit: Option<Arc<Orbit>>) {
        if self.remembered as u64 > MOST_REMEMBERED.min(most_cells(&self.stepper.runtime)) {
            (self.known, self.remembered) = Default::default();
        }
        // An orbit holds its cells up to three times: in its phases, its parts and its envelope.
        let in_orbit = orbit.as_ref().map_or(0, |orbit| 3 * orbit.phases.cells_held());
        self.remembered += key.0.len() + in_orbit;
        self.known.insert(key, orbit);
    }

    /// The cells by themselves on the plane. Only the generation's parity is kept, which is all
    /// that a rule can depend on.
    pub fn alone(&self, cells: &Shape, generation: u64) -> SmallWorld {
        SmallWorld::on_plane(&self.stepper.rule, generation % 2, cells)
    }

    /// The quick look: the orbit of some cells, if they come back within a few generations.
    fn short_orbit(&mut self, cells: &Shape, generation: u64) -> Result<Option<Arc<Orbit>>> {
        let mut world = self.alone(cells, generation);
        let population = cells.len() as u64;
        let affordable = QUICK_CELLS / population.max(1);
        // Even the largest cluster is followed for long enough to show a period of 2.
        let longest_period = affordable.clamp(2, SHORT_PERIOD);
        for period in 1..=longest_period {
            world.advance(&mut self.stepper, 1)?;
            if world.population() == population
                && may_repeat_after(&self.stepper.rule, period)
                && let Some(shift) = cells.displacement(&world.shape())
            {
                let first = self.alone(cells, generation);
                let repeat = Repeat { period, shift };
                return Ok(self.orbit(&first, repeat, u64::MAX, &Progress::idle())?.map(Arc::new));
            }
            // It has become something else, or is exploding.
            if world.is_asleep()
                || world.population() > QUICK_SPARE_CELLS + QUICK_GROWTH_FACTOR * population
            {
                break;
            }
        }
        Ok(None)
    }

    /// The orbit of some cells, if they repeat within the allowance.
    pub fn long_orbit(
        &mut self,
        cells: &Shape,
        generation: u64,
        allowance: &Allowance,
    ) -> Result<Sought<Orbit>> {
        let Allowance { generations, progress, .. } = *allowance;
        let first = self.alone(cells, generation);
        let last_effort = self.stepper.effort.saturating_add(allowance.effort);
        let goes_on = |stepper: &Stepper, world: &SmallWorld| {
            Ok(world.population() <= allowance.most_cells && stepper.effort <= last_effort)
        };
        let stepper = &mut self.stepper;
        let found = find_repeat(stepper, &mut first.clone(), generations, progress, goes_on)?;
        let Some(repeat) = found else { return Ok(Sought::Missing) };
        // The cells may have become something periodic without being so from the start.
        if first.displacement(&first.advanced(stepper, repeat.period)?).is_none() {
            return Ok(Sought::Missing);
        }
        let orbit = self.orbit(&first, repeat, most_cells(&self.stepper.runtime), progress)?;
        Ok(orbit.map_or(Sought::TooLarge { period: repeat.period }, Sought::Found))
    }

    /// Goes round the cycle of a world that is not empty, and finds its objects. Returns `None` if
    /// it uses more than `most_cells`.
    fn orbit(
        &mut self,
        first: &SmallWorld,
        repeat: Repeat,
        most_cells: u64,
        progress: &Progress,
    ) -> Result<Option<Orbit>> {
        let phases = Arc::new(Phases::of(&mut self.stepper, first, repeat)?);
        let mut separator = Separator::new(&phases);
        let mut envelope = FxHashSet::from_iter(phases.get(0).iter().map(|cell| cell.at()));
        let mut peak = 0;
        let fits = phases.for_each_step(progress, |step| {
            separator.add(step);
            peak = peak.max(step.now.len() as u64);
            // The last step's changes lead into the next period.
            if step.phase + 1 < repeat.period {
                envelope.extend(step.changes.iter().map(|cell| cell.at()));
            }
            envelope.len() as u64 <= most_cells
        })?;
        if !fits {
            return Ok(None);
        }
        let objects = separator.finish();
        let mut parts = Vec::new();
        for cells in &objects {
            // A lone object has the phases of the whole. Each of several is run alone to find its
            // own.
            let phases = match objects.len() {
                1 => phases.clone(),
                _ => self
                    .phases(cells, first.generation, repeat.period)?
                    .expect("an object repeats alone")
                    .into(),
            };
            parts.push(Part { code: self.coder.code(&phases, progress)?.into(), phases });
        }
        let bounds = envelope.iter().map(|&at| Rect::spanning(at, at)).reduce(Rect::union);
        let bounds = bounds.expect("an orbit has cells");
        // The gliding box moves smoothly by the shift in each period, and must hold the cells all
        // the while. So it is stretched backwards by one shift, or it could leave some behind.
        let gliding_box = bounds.union(bounds.offset(-repeat.shift.x, -repeat.shift.y));
        Ok(Some(Orbit {
            phases,
            envelope: envelope.into_iter().collect(),
            gliding_box,
            peak,
            parts,
        }))
    }

    /// The phases of some cells by themselves, if their period divides `cycle`.
    pub fn phases(&mut self, cells: &Shape, generation: u64, cycle: u64) -> Result<Option<Phases>> {
        let first = self.alone(cells, generation);
        let repeat = shortest_repeat(&mut self.stepper, &first, cycle)?;
        repeat.map(|repeat| Phases::of(&mut self.stepper, &first, repeat)).transpose()
    }
}
