//! Opens a real GPU and tests it for a kind of world, on another thread, while the CPU works.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use emberlife_base::IN_BROWSER;
use emberlife_base::executor::Blocking;
use emberlife_engine::Ages;
use emberlife_engine::tiling::Topology;
use emberlife_life::{Rule, RuleSpec};
use rustc_hash::FxHashMap;

use super::self_test::rehearse;
use crate::device::{LazyGpu, may_have_card};

/// All that decides which shaders a world needs.
#[derive(Clone, PartialEq, Eq, Hash)]
struct WorldKind {
    rule: Rule,
    has_walls: bool,
    has_ages: bool,
}

impl WorldKind {
    fn of(spec: &RuleSpec, ages: Ages) -> Self {
        let has_walls = Topology::new(spec.grid).has_walls();
        Self { rule: spec.rule.clone(), has_walls, has_ages: ages.is_on() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    UnderWay,
    Passed,
    Failed,
}

#[derive(Default)]
struct Stages {
    of_kinds: Mutex<FxHashMap<WorldKind, Stage>>,
    changed: Condvar,
}

impl Stages {
    fn lock(&self) -> MutexGuard<'_, FxHashMap<WorldKind, Stage>> {
        self.of_kinds.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What has been prepared on one device.
#[derive(Default)]
pub struct Preparations {
    stages: Arc<Stages>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

impl Preparations {
    /// See `Accelerator::prepare`.
    pub fn prepare(&self, gpu: &LazyGpu, spec: &RuleSpec, ages: Ages, patience: Duration) {
        if IN_BROWSER || gpu.opened().is_none() && !may_have_card() {
            return;
        }
        let kind = WorldKind::of(spec, ages);
        let mut stages = self.stages.lock();
        if !stages.contains_key(&kind) {
            stages.insert(kind.clone(), Stage::UnderWay);
            self.begin(gpu.clone(), spec.clone(), ages);
        }
        let is_under_way = |stages: &mut FxHashMap<_, _>| stages[&kind] == Stage::UnderWay;
        // This waits until the test is over, or for `patience` if that is sooner.
        drop(self.stages.changed.wait_timeout_while(stages, patience, is_under_way));
    }

    /// Starts the thread that opens the GPU and runs a test world on it. A software adapter counts
    /// as a failure, since only a real GPU is wanted.
    fn begin(&self, gpu: LazyGpu, spec: RuleSpec, ages: Ages) {
        let stages = self.stages.clone();
        let thread = std::thread::spawn(move || {
            let passes = gpu
                .open()
                .is_ok_and(|gpu| !gpu.is_software() && rehearse(gpu, &spec, ages).block().is_ok());
            let stage = if passes { Stage::Passed } else { Stage::Failed };
            stages.lock().insert(WorldKind::of(&spec, ages), stage);
            stages.changed.notify_all();
        });
        let mut threads = self.threads.lock().unwrap_or_else(PoisonError::into_inner);
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread);
    }

    pub fn has_passed(&self, spec: &RuleSpec, ages: Ages) -> bool {
        self.stages.lock().get(&WorldKind::of(spec, ages)) == Some(&Stage::Passed)
    }
}

impl Drop for Preparations {
    /// A process that exits while a driver is loading may crash in that driver.
    fn drop(&mut self) {
        for thread in self.threads.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
            // A panic there has been printed, and has left the world on the CPU.
            let _ = thread.join();
        }
    }
}
