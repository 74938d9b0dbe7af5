//! A small world, whatever holds its cells.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::FxHashSet;

use super::dense::Dense;
use super::sparse::{Envelope, LeafPos, Sparse};
use crate::engine::ages::Ages;
use crate::engine::circuit::Circuit;
use crate::engine::config::EngineConfig;
use crate::engine::hashlife::{HashLife, Kernel};
use crate::engine::universe::Universe;
use crate::error::Result;
use crate::executor::Blocking;
use crate::life::{Pattern, Rect, Rule, RuleSpec, Shape};

/// The most cells in a grid that is kept as one array.
const LARGEST_DENSE: i64 = 1 << 24;

/// What advances the small worlds of one rule. It is slow to make, so each thread keeps one.
pub struct Stepper {
    pub rule: Rule,
    /// For the grids that need a whole engine.
    pub config: EngineConfig,
    /// The leaves computed so far, each at its cost: a measure of effort that is the same on every
    /// machine.
    pub effort: u64,
    kernel: Option<Kernel>,
    circuit: Option<Circuit>,
    due: FxHashSet<LeafPos>,
}

impl Stepper {
    pub fn new(config: &EngineConfig, rule: &Rule) -> Self {
        Self {
            rule: rule.clone(),
            config: EngineConfig { ages: Ages::Off, ..config.clone() },
            effort: 0,
            kernel: Kernel::new(rule, rule.planes(), config.budget),
            circuit: rule.table().map(|table| Circuit::of(&table).pruned()),
            due: FxHashSet::default(),
        }
    }
}

#[derive(Clone)]
enum Store {
    Sparse(Box<Sparse>),
    Dense(Dense),
    /// On a strip or a very large grid, or under a rule that neither of those can step, an engine
    /// is borrowed for each advance.
    Listed(Shape),
}

#[derive(Clone)]
pub struct SmallWorld {
    pub spec: RuleSpec,
    pub generation: u64,
    store: Store,
}

impl SmallWorld {
    /// The cells must have places and states under `spec`.
    pub fn new(spec: &RuleSpec, generation: u64, cells: &Shape) -> Self {
        let store = match spec.grid.finite_rect() {
            _ if HashLife::can_run(spec) => {
                Store::Sparse(Sparse::new(cells, spec.rule.planes()).into())
            }
            Some(rect)
                if spec.rule.table().is_some()
                    && (rect.width() + 64) * rect.height() <= LARGEST_DENSE =>
            {
                Store::Dense(Dense::new(cells, spec))
            }
            _ => Store::Listed(cells.clone()),
        };
        Self { spec: spec.clone(), generation, store }
    }

    pub fn on_plane(rule: &Rule, generation: u64, cells: &Shape) -> Self {
        Self::new(&RuleSpec { rule: rule.clone(), ..RuleSpec::default() }, generation, cells)
    }

    pub fn of(pattern: &Pattern) -> Self {
        Self::new(&pattern.spec, pattern.generation, &Shape::of(&pattern.cells))
    }

    pub fn population(&self) -> u64 {
        match &self.store {
            Store::Sparse(sparse) => sparse.population(),
            Store::Dense(dense) => dense.population(),
            Store::Listed(shape) => shape.len() as u64,
        }
    }

    /// True only if it is known to repeat every two advances, and those were equal and of at most 8
    /// generations.
    pub fn is_asleep(&self) -> bool {
        matches!(&self.store, Store::Sparse(sparse) if sparse.is_asleep())
    }

    pub fn shape(&self) -> Shape {
        match &self.store {
            Store::Sparse(sparse) => sparse.shape(),
            Store::Dense(dense) => dense.shape(),
            Store::Listed(shape) => shape.clone(),
        }
    }

    /// Called on the plane after every single generation, this marks each cell that the world uses.
    pub fn mark_changes(&self, envelope: &mut Envelope) {
        if let Store::Sparse(sparse) = &self.store {
            sparse.mark_changes(envelope);
        }
    }

    /// The cells that lie in `rect`.
    pub fn cells_in(&self, rect: Rect) -> Shape {
        let near = match &self.store {
            Store::Sparse(sparse) => sparse.cells_near(rect),
            _ => self.shape().to_vec(),
        };
        near.into_iter().filter(|cell| rect.contains(cell.at())).collect()
    }

    /// A hash of its cells where they are.
    pub fn fingerprint(&self) -> u64 {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        match &self.store {
            Store::Dense(dense) => hasher.hash_one(dense.planes()),
            _ => hasher.hash_one(self.shape()),
        }
    }

    pub fn advance(&mut self, stepper: &mut Stepper, generations: u64) -> Result<()> {
        let first = self.generation;
        match (&mut self.store, &mut stepper.kernel, &stepper.circuit) {
            (Store::Sparse(sparse), Some(kernel), _) => {
                stepper.effort +=
                    kernel.cost() * sparse.advance(kernel, &mut stepper.due, first, generations)
            }
            (Store::Dense(dense), _, Some(circuit)) => {
                dense.advance(circuit, first..first + generations)
            }
            _ => return self.advance_on_engine(&stepper.config, generations),
        }
        self.generation += generations;
        Ok(())
    }

    pub fn advanced(&self, stepper: &mut Stepper, generations: u64) -> Result<Self> {
        let mut later = self.clone();
        later.advance(stepper, generations)?;
        Ok(later)
    }

    pub fn advance_on_engine(&mut self, config: &EngineConfig, generations: u64) -> Result<()> {
        let pattern = Pattern {
            cells: self.shape().to_cells(),
            spec: self.spec.clone(),
            generation: self.generation,
            ..Pattern::default()
        };
        let mut universe = Universe::of(config, &pattern).block()?;
        universe.advance(generations)?;
        *self = Self::of(&universe.pattern()?);
        Ok(())
    }
}
