//! A small world, whatever holds its cells.

use emberlife_base::error::Result;
use emberlife_base::executor::Blocking;
use emberlife_life::{Pattern, Rect, Rule, RuleSpec, Shape};

use super::sparse::{Envelope, Scratch, Sparse};
use crate::ages::{AgedTile, Ages};
use crate::cpu::CpuEngine;
use crate::hashlife::{HashLife, Kernel};
use crate::runtime::{Budget, EngineChoice, Runtime};
use crate::store::TileStore;
use crate::universe::Universe;

/// What advances the small worlds of one rule. It is slow to make, so each thread keeps one.
pub struct Stepper {
    pub rule: Rule,
    pub runtime: Runtime,
    /// The leaves computed so far, each at its cost: a measure of effort that is the same on every
    /// machine.
    pub effort: u64,
    scratch: Option<Scratch>,
    /// An empty world, to be copied for each world under the same rule and grid.
    blank: Option<(RuleSpec, CpuEngine)>,
}

impl Stepper {
    pub fn new(runtime: &Runtime, rule: &Rule) -> Self {
        Self {
            rule: rule.clone(),
            runtime: Runtime { ages: Ages::Off, ..runtime.clone() },
            effort: 0,
            scratch: Kernel::new(rule, rule.planes(), runtime.budget, runtime.vectors)
                .map(Scratch::new),
            blank: None,
        }
    }

    /// A CPU engine that holds `shape`. It is copied from an empty one, which is kept for the next
    /// call.
    fn tiles_of(&mut self, spec: &RuleSpec, shape: &Shape) -> Result<CpuEngine> {
        let blank = match self.blank.take() {
            Some((blank_spec, blank)) if blank_spec == *spec => blank,
            _ => CpuEngine::new(&self.runtime, spec, Budget::Strict)?,
        };
        let mut engine = blank.clone();
        self.blank = Some((spec.clone(), blank));
        for (pos, tile) in shape.to_cells().tiles() {
            engine.put_tile(pos, &AgedTile { cells: tile.into_owned(), ..AgedTile::default() })?;
        }
        Ok(engine)
    }
}

#[derive(Clone)]
enum Store {
    Sparse(Box<Sparse>),
    Tiles(Box<CpuEngine>),
    /// Cells that are to become tiles when they are first advanced.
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
        let store = if HashLife::can_run(spec) {
            Store::Sparse(Sparse::new(cells, spec.rule.planes()).into())
        } else {
            Store::Listed(cells.clone())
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
            Store::Tiles(engine) => engine.population(),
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
            Store::Tiles(engine) => Shape::of(&engine.cells()),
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

    /// Advances on the GPU or the reference engine if the user has named one, and otherwise in
    /// place. Moving the world to such an engine and back is slow, so this is for a long round of
    /// generations.
    pub fn advance_round(&mut self, stepper: &mut Stepper, generations: u64) -> Result<()> {
        match stepper.runtime.choice {
            EngineChoice::Gpu | EngineChoice::Reference => {
                self.advance_on(self.universe(&stepper.runtime)?, generations)
            }
            _ => self.advance(stepper, generations),
        }
    }

    pub fn on_hashlife(&self, runtime: &Runtime) -> Result<Universe> {
        self.universe(&Runtime { choice: EngineChoice::Hash, ..runtime.clone() })
    }

    pub fn advance(&mut self, stepper: &mut Stepper, generations: u64) -> Result<()> {
        let first = self.generation;
        match &mut self.store {
            Store::Sparse(sparse) => {
                let scratch =
                    stepper.scratch.as_mut().expect("HashLife has a kernel for this rule");
                let leaves = sparse.advance(scratch, first, generations);
                stepper.effort += scratch.kernel.cost() * leaves;
            }
            Store::Tiles(engine) => engine.run(first..first + generations)?,
            Store::Listed(shape) => {
                self.store = Store::Tiles(stepper.tiles_of(&self.spec, shape)?.into());
                return self.advance(stepper, generations);
            }
        }
        self.generation += generations;
        Ok(())
    }

    pub fn advanced(&self, stepper: &mut Stepper, generations: u64) -> Result<Self> {
        let mut later = self.clone();
        later.advance(stepper, generations)?;
        Ok(later)
    }

    fn universe(&self, runtime: &Runtime) -> Result<Universe> {
        let pattern = Pattern {
            cells: self.shape().to_cells(),
            spec: self.spec.clone(),
            generation: self.generation,
            ..Pattern::default()
        };
        Universe::of(runtime, &pattern).block()
    }

    fn advance_on(&mut self, mut universe: Universe, generations: u64) -> Result<()> {
        let progress = universe.runtime().progress.clone();
        universe.advance_with(generations, &progress)?;
        *self = Self::of(&universe.pattern()?);
        Ok(())
    }
}
