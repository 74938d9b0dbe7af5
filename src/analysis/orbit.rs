//! Cells that come back alone on the plane, and the laboratory that finds and remembers them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::apgcode::Coder;
use super::separation::separate;
use crate::engine::EngineConfig;
use crate::engine::specimen::{Specimen, Stepper};
use crate::life::{Point, Rect, Rule, Shape};
use crate::messages::error::Result;

/// The longest period that is looked for in each cluster of a world.
const LONGEST_CLUSTER_PERIOD: u64 = 128;
/// The most cells, over all its phases, that an orbit may have.
const MOST_CELLS: u64 = 1 << 23;
/// What is remembered is forgotten once it has so many cells, so that a search's memory stays level.
const MOST_REMEMBERED: usize = 1 << 19;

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

/// What one thread needs to study the patterns of one rule.
pub struct Lab {
    pub stepper: Stepper,
    pub coder: Coder,
    /// By anchored cells and the parity of their generation.
    known: FxHashMap<(Shape, bool), Option<Arc<Orbit>>>,
    remembered: usize,
}

impl Lab {
    pub fn new(config: &EngineConfig, rule: Rule) -> Self {
        Self {
            stepper: Stepper::new(config, rule),
            coder: Coder::new(rule),
            known: FxHashMap::default(),
            remembered: 0,
        }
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
        let orbit = self.orbit(&key.0, generation, LONGEST_CLUSTER_PERIOD)?.map(Arc::new);
        if self.remembered > MOST_REMEMBERED {
            (self.known, self.remembered) = Default::default();
        }
        self.remembered += key.0.len() * orbit.as_ref().map_or(1, |orbit| 3 * orbit.phases.len());
        self.known.insert(key, orbit.clone());
        Ok(orbit)
    }

    fn period(&mut self, cells: &Shape, generation: u64, longest: u64) -> Result<Option<(u64, Point)>> {
        let mut specimen = Specimen::on_plane(self.stepper.rule, generation % 2, cells);
        for period in 1..=longest.min(MOST_CELLS / cells.len().max(1) as u64) {
            specimen.advance(&mut self.stepper, 1)?;
            if specimen.population() == cells.len() as u64
                && self.may_repeat_after(period)
                && let Some(shift) = cells.displacement(&specimen.shape())
            {
                return Ok(Some((period, shift)));
            }
            // It has become something else, or is exploding.
            if specimen.is_asleep() || specimen.population() > 1000 + 20 * cells.len() as u64 {
                break;
            }
        }
        Ok(None)
    }

    pub fn orbit(&mut self, cells: &Shape, generation: u64, longest: u64) -> Result<Option<Orbit>> {
        let Some((period, shift)) = self.period(cells, generation, longest)? else { return Ok(None) };
        let (mut specimen, mut phases) =
            (Specimen::on_plane(self.stepper.rule, generation % 2, cells), Vec::new());
        for _ in 0..period {
            phases.push(specimen.shape());
            specimen.advance(&mut self.stepper, 1)?;
        }
        let envelope: FxHashSet<_> =
            phases.iter().flat_map(|phase| phase.iter().map(|cell| cell.at())).collect();
        let Some(bounds) = phases.iter().filter_map(Shape::bounds).reduce(Rect::union) else {
            return Ok(None);
        };
        let part = |phases: Vec<Shape>| {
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
        let parts = separate(self.stepper.rule, &phases, generation, shift).into_iter().map(part).collect();
        let reach = bounds.union(bounds.offset(-shift.x, -shift.y));
        Ok(Some(Orbit { phases, shift, envelope: envelope.into_iter().collect(), reach, parts }))
    }
}
