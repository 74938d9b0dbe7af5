//! The long calls. Each lets other threads run, and stops when a signal handler raises.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use emberlife::{DEFAULT_MAX, Engine, Error, ExploreRequest, Progress, Soups};
use numpy::{PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use crate::boards::{Boards, slice, slice_mut};
use crate::errors::{InputError, OrRaise};
use crate::pattern::Pattern;
use crate::requests::{Export, Search};

/// A function that is told the share of the work that is done.
type Watcher = Option<Py<PyAny>>;

#[pyclass(frozen, module = "emberlife._native")]
pub struct Runtime(emberlife::Runtime);

impl Runtime {
    fn watched<T: Send>(
        &self,
        py: Python,
        watcher: Watcher,
        work: impl FnOnce(&emberlife::Runtime) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let raised: Arc<OnceLock<PyErr>> = Arc::default();
        let kept = raised.clone();
        let progress = Progress::watched(move |share| {
            let outcome = Python::attach(|py| {
                py.check_signals()?;
                watcher.iter().try_for_each(|watcher| watcher.call1(py, (share,)).map(drop))
            });
            outcome.map_err(|error| kept.set(error)).is_ok()
        });
        let outcome = py.detach(|| work(&self.0.clone().with_progress(progress)));
        match raised.get() {
            Some(error) => Err(error.clone_ref(py)),
            None => outcome.or_raise(),
        }
    }
}

#[pymethods]
impl Runtime {
    #[new]
    fn new(
        engine: &str,
        threads: Option<usize>,
        memory: Option<u64>,
        may_use_gpu: bool,
    ) -> PyResult<Self> {
        let engine = match engine {
            "auto" => Engine::Auto,
            "gpu" => Engine::Gpu,
            "cpu" => Engine::Cpu,
            "hash" => Engine::Hash,
            "stream" => Engine::Stream,
            "reference" => Engine::Reference,
            _ => {
                let known = "auto, gpu, cpu, hash, stream and reference";
                return Err(InputError::new_err(format!("{engine:?} is not among {known}")));
            }
        };
        let usual = emberlife::Runtime::new(engine);
        // Even the usual threads are asked for afresh, since a forked child has lost its parent's.
        let threads = threads.unwrap_or(usual.threads());
        let mut runtime = usual.with_threads(threads);
        if let Some(memory) = memory {
            runtime = runtime.with_budget(memory);
        }
        Ok(Self(if may_use_gpu { runtime } else { runtime.without_adapter() }))
    }

    fn advance(
        &self,
        py: Python,
        pattern: &Pattern,
        generations: u64,
        watcher: Watcher,
    ) -> PyResult<Pattern> {
        self.watched(py, watcher, |runtime| runtime.advance(&pattern.0, generations)).map(Pattern)
    }

    /// Writes the boards' ends to `out`, or with `every` their frames. Without a `start`, they start as
    /// `out` has them.
    fn evolve(
        &self,
        boards: &Boards,
        start: Option<PyReadonlyArrayDyn<u8>>,
        generations: Vec<u64>,
        every: Option<NonZeroU64>,
        mut out: PyReadwriteArrayDyn<u8>,
        watcher: Watcher,
    ) -> PyResult<()> {
        let py = out.py();
        let boards = &boards.boards;
        let start = start.as_ref().map(slice).transpose()?;
        let out = slice_mut(&mut out)?;
        self.watched(py, watcher, |runtime| match (start, every) {
            (Some(start), Some(every)) => {
                runtime.trajectories(boards, start, generations[0], every, out)
            }
            (Some(start), None) => runtime.evolve(boards, start, &generations, out),
            (None, _) => runtime.evolve_in_place(boards, out, &generations),
        })
    }

    fn populations(
        &self,
        py: Python,
        boards: &Boards,
        start: PyReadonlyArrayDyn<u8>,
        generations: u64,
        mut counts: PyReadwriteArrayDyn<u64>,
        watcher: Watcher,
    ) -> PyResult<()> {
        let start = slice(&start)?;
        let counts = slice_mut(&mut counts)?;
        self.watched(py, watcher, |runtime| {
            runtime.populations(&boards.boards, start, generations, counts)
        })
    }

    fn populations_of(
        &self,
        py: Python,
        pattern: &Pattern,
        mut counts: PyReadwriteArrayDyn<u64>,
        watcher: Watcher,
    ) -> PyResult<()> {
        let counts = slice_mut(&mut counts)?;
        self.watched(py, watcher, |runtime| runtime.populations_of(&pattern.0, counts))
    }

    /// The ranked rules as JSON. `limits` are the minimum rule and the maximum.
    fn explore(
        &self,
        py: Python,
        limits: [Option<String>; 2],
        count: u64,
        soups: Option<u64>,
        seed: Option<u64>,
        watcher: Watcher,
    ) -> PyResult<String> {
        let mut request = ExploreRequest::new(count);
        [request.min_rule, request.max_rule] = limits;
        request.soups = soups;
        request.seed = seed;
        let rules = self.watched(py, watcher, |runtime| runtime.explore(&request))?;
        Ok(serde_json::to_string(&rules).expect("a rule has no maps"))
    }

    /// The identity as JSON.
    fn identify(
        &self,
        py: Python,
        pattern: &Pattern,
        max: Option<u64>,
        watcher: Watcher,
    ) -> PyResult<String> {
        let max = max.unwrap_or(DEFAULT_MAX);
        let identity = self.watched(py, watcher, |runtime| runtime.identify(&pattern.0, max))?;
        Ok(serde_json::to_string(&identity).expect("an identity has no maps"))
    }

    /// The census as JSON.
    fn census(
        &self,
        py: Python,
        pattern: &Pattern,
        max: Option<u64>,
        watcher: Watcher,
    ) -> PyResult<String> {
        let max = max.unwrap_or(DEFAULT_MAX);
        let census = self.watched(py, watcher, |runtime| runtime.census(&pattern.0, max))?;
        Ok(serde_json::to_string(&census).expect("a census has no maps"))
    }

    fn objects(
        &self,
        py: Python,
        pattern: &Pattern,
        max: Option<u64>,
        watcher: Watcher,
    ) -> PyResult<Vec<Pattern>> {
        let max = max.unwrap_or(DEFAULT_MAX);
        self.watched(py, watcher, |runtime| runtime.objects(&pattern.0, max)).map(Pattern::all)
    }

    fn phases(&self, py: Python, pattern: &Pattern) -> PyResult<Vec<Pattern>> {
        self.watched(py, None, |runtime| runtime.phases(&pattern.0)).map(Pattern::all)
    }

    /// The haul as JSON.
    fn search(
        &self,
        py: Python,
        world: &Pattern,
        search: Search,
        watcher: Watcher,
    ) -> PyResult<String> {
        let soups = Soups::requested(&search.request(), &world.0).or_raise()?;
        Ok(self.watched(py, watcher, |runtime| runtime.search(&soups))?.to_json())
    }

    fn png(&self, py: Python, pattern: &Pattern, export: Export) -> PyResult<Vec<u8>> {
        let request = export.request()?;
        self.watched(py, None, |runtime| runtime.export_png(&pattern.0, &request))
    }

    fn gif(&self, py: Python, pattern: &Pattern, export: Export) -> PyResult<Vec<u8>> {
        let request = export.request()?;
        self.watched(py, None, |runtime| runtime.export_gif(&pattern.0, &request))
    }

    /// Returns warnings of what the format has left out.
    fn save(
        &self,
        py: Python,
        pattern: &Pattern,
        path: PathBuf,
        export: Export,
    ) -> PyResult<Vec<String>> {
        let request = export.request()?;
        self.watched(py, None, |runtime| runtime.export(&pattern.0, path, &request))
    }
}
