//! What a world on a GPU is rebuilt from if the device is lost: a copy from some time before, and the
//! edits that have been made since. A viewer needs none, because it has the world's whole history.

use std::time::Duration;

use emberlife_base::error::Result;

use super::ages::AgedCells;
use super::change::Change;
use super::policy::copying_time;
use super::runtime::Runtime;
use super::switch::WorldState;
use super::universe::Universe;

/// A new copy is taken once the GPU has worked this many times as long as copying takes.
const WORK_FOR_EACH_COPY: u32 = 25;
/// It is not taken more often than this, unless there have been so many edits.
const SHORTEST_LIFE: Duration = Duration::from_millis(250);
const MOST_EDITS: usize = 1000;

pub struct Backup {
    state: WorldState,
    world: AgedCells,
    /// Each comes with the generation at which it was made.
    edits: Vec<(u64, Change)>,
    /// How long the GPU has worked since the copy was taken.
    worked: Duration,
}

impl Backup {
    pub fn new(state: &WorldState, world: AgedCells) -> Self {
        Self { state: state.clone(), world, edits: Vec::new(), worked: Duration::ZERO }
    }

    pub fn note_edit(&mut self, generation: u64, change: &Change) {
        self.edits.push((generation, change.clone()));
    }

    pub fn note_work(&mut self, time: Duration) {
        self.worked += time;
    }

    /// Whether it is time for a new copy of a world that has so many planes of tiles.
    pub fn is_stale(&self, tile_planes: u128) -> bool {
        let copying = Duration::from_secs_f64(copying_time(tile_planes));
        let life = SHORTEST_LIFE.max(WORK_FOR_EACH_COPY * copying);
        self.worked > life || self.edits.len() > MOST_EDITS
    }

    /// The world as it was at `generation`, made again under `runtime`.
    pub async fn replay(&self, runtime: &Runtime, generation: u64) -> Result<Universe> {
        let WorldState { spec, generation: first, .. } = &self.state;
        let mut universe = Universe::empty(runtime, spec, *first)?;
        universe.restore(runtime, spec, *first, &self.world).await?;
        for (made_at, change) in &self.edits {
            universe.run_with(made_at - universe.generation(), &runtime.progress).await?;
            universe.apply(change).await?;
        }
        universe.run_with(generation - universe.generation(), &runtime.progress).await?;
        Ok(universe)
    }
}
