//! What a program can do with a [`Runtime`]: make worlds, advance them and study them.

use std::sync::{Arc, Mutex, PoisonError};

use emberlife_analysis::census::{Census, census};
use emberlife_analysis::explore::{ExploreRequest, ExploredRule, explore};
use emberlife_analysis::identify::{Identity, identify};
use emberlife_analysis::search::{Haul, Searched, search};
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_base::progress::Progress;
use emberlife_engine::{Ages, EngineChoice, Learnt};

use super::{Pattern, Soups, Universe};
use crate::device::{Gpu, LazyGpu};
use crate::files::tuning::TuningFile;
use crate::gpu::OnGpu;

/// An engine, a memory budget, threads and a GPU device for many worlds to share. The device is
/// opened when it is first needed, and clones share it.
///
/// ```
/// use emberlife::{Engine, Pattern, Runtime};
///
/// let census = Runtime::new(Engine::Auto).census(&"b2o$2o$bo!".parse::<Pattern>()?, 10_000)?;
/// assert_eq!((census.settled, census.objects[0].name), (Some(1103), Some("block")));
/// # Ok::<(), emberlife::Error>(())
/// ```
#[derive(Clone)]
pub struct Runtime(pub(crate) emberlife_engine::Runtime, Arc<Mutex<Option<Learnt>>>);

#[doc(hidden)]
impl From<emberlife_engine::Runtime> for Runtime {
    fn from(runtime: emberlife_engine::Runtime) -> Self {
        Self(runtime, Arc::default())
    }
}

impl Runtime {
    /// With the best adapter, every core, 4 GiB for each world, and no ages.
    pub fn new(engine: EngineChoice) -> Self {
        TuningFile::install();
        Self::from(
            emberlife_engine::Runtime::without_gpu(engine, Ages::Off).with_gpu(LazyGpu::default()),
        )
    }

    /// Opens the adapter whose name contains `name`, in place of the best.
    pub fn with_adapter(self, name: &str) -> Result<Self> {
        Ok(Self::from(self.0.with_gpu(Gpu::headless(Some(name))?)))
    }

    /// Sets the bytes that each world may take.
    pub fn with_budget(self, bytes: u64) -> Self {
        Self::from(self.0.with_budget(bytes))
    }

    /// Has its worlds keep each cell's age, so that pictures show it.
    pub fn with_ages(self) -> Self {
        Self::from(self.0.with_ages())
    }

    /// Uses `count` threads, and at least one, in place of one for each core. Results do not depend
    /// on it.
    pub fn with_threads(self, count: usize) -> Self {
        Self::from(self.0.with_threads(count))
    }

    /// Has `progress` follow the calls that are made on it, which fail with
    /// [`Error::Interrupted`] if that is cancelled.
    pub fn with_progress(self, progress: Progress) -> Self {
        Self(self.0.with_progress(progress), self.1)
    }

    /// Keeps to the processor, and never opens an adapter.
    pub fn without_adapter(self) -> Self {
        Self::from(self.0.without_adapter())
    }

    /// The pattern so many generations on.
    ///
    /// The runtime keeps what HashLife has learnt for the next call, within the memory budget. A large
    /// pattern therefore gets quicker as it is advanced again and again.
    pub fn advance(&self, pattern: &Pattern, generations: u64) -> Result<Pattern> {
        // The lock is not held during the work, so that other threads can make calls of their own.
        let kept = || self.1.lock().unwrap_or_else(PoisonError::into_inner);
        let mut learnt = kept().take();
        let later = self.0.advance_after(&mut learnt, &pattern.0, generations);
        *kept() = learnt;
        later.map(Pattern)
    }

    /// The threads that its work may use.
    pub fn threads(&self) -> usize {
        self.0.threads.count()
    }

    /// A world that starts as `pattern`.
    pub fn universe(&self, pattern: &Pattern) -> Result<Universe> {
        emberlife_engine::Universe::of(&self.0, &pattern.0).block().map(Universe)
    }

    /// What kind of pattern this is, as far as `max` generations show.
    pub fn identify(&self, pattern: &Pattern, max: u64) -> Result<Identity> {
        identify(&self.0, &pattern.0, max, &self.0.progress)
    }

    /// Runs a pattern until it settles, or for `max` generations, and counts its objects.
    pub fn census(&self, pattern: &Pattern, max: u64) -> Result<Census> {
        census(&self.0, &pattern.0, max, &self.0.progress)
    }

    /// Tries many isotropic rules on every thread, and ranks them by their ships. The best comes first.
    pub fn explore(&self, request: &ExploreRequest) -> Result<Vec<ExploredRule>> {
        let mut rules = Vec::new();
        explore(&self.0, request, &self.0.progress, |rule| {
            rules.push(rule);
            Ok(())
        })?;
        ExploredRule::rank(&mut rules);
        Ok(rules)
    }

    /// Runs soups until they settle, on every thread, and tallies what they leave.
    pub fn search(&self, soups: &Soups) -> Result<Haul> {
        let Searched { haul, is_cut_short } =
            search(&self.0, &soups.0, &self.0.progress, None, |_| Ok(()))?;
        if is_cut_short { Err(Error::Interrupted) } else { Ok(haul) }
    }
}
