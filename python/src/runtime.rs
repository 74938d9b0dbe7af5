//! The long calls. Each lets other threads run, and stops when a signal handler raises.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use emberlife::{DEFAULT_MAX, Engine, Error, Film, Progress};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::errors::{InputError, OrRaise};
use crate::pattern::Pattern;

/// A function that is told the share of the work that is done.
type Watcher = Option<Py<PyAny>>;

#[pyclass(frozen, module = "emberlife._native")]
pub struct Soups(emberlife::Soups);

#[pymethods]
impl Soups {
    #[staticmethod]
    fn catagolue(world: &Pattern, symmetry: &str, root: &str) -> PyResult<Self> {
        emberlife::Soups::catagolue(&world.0, symmetry, root).map(Self).or_raise()
    }

    #[staticmethod]
    fn random(world: &Pattern, size: Option<[u64; 2]>, density: f64) -> PyResult<Self> {
        let size = size.unwrap_or(emberlife::Soups::usual_size(world.0.grid()));
        emberlife::Soups::random(&world.0, size, density).map(Self).or_raise()
    }

    fn part(&self, first: u64, count: u64, max: Option<u64>) -> Self {
        Self(self.0.clone().with_seeds(first, count).with_max(max.unwrap_or(DEFAULT_MAX)))
    }
}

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

/// The fields of a [`Film`], in their order.
type FilmFields = (u64, u64, f64, Option<[i64; 4]>, Option<f64>);

fn film((generations, every, rate, view, scale): FilmFields) -> Film {
    Film { generations, every, rate, view, scale }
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
            "reference" => Engine::Reference,
            _ => {
                let known = "auto, gpu, cpu, hash and reference";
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

    /// Advances the arrays that lie one after another in `states`.
    fn evolve<'py>(
        &self,
        py: Python<'py>,
        world: &Pattern,
        bounds: [i64; 4],
        states: &[u8],
        generations: u64,
        watcher: Watcher,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let mut states = states.to_vec();
        self.watched(py, watcher, |runtime| {
            runtime.advance_arrays(&world.0, bounds, &mut states, generations)
        })?;
        Ok(PyByteArray::new(py, &states))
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

    /// The haul as JSON.
    fn search(&self, py: Python, soups: &Soups, watcher: Watcher) -> PyResult<String> {
        Ok(self.watched(py, watcher, |runtime| runtime.search(&soups.0))?.to_json())
    }

    fn png(&self, py: Python, pattern: &Pattern, fields: FilmFields) -> PyResult<Vec<u8>> {
        let film = film(fields);
        self.watched(py, None, |runtime| runtime.png(&pattern.0, &film))
    }

    fn gif(&self, py: Python, pattern: &Pattern, fields: FilmFields) -> PyResult<Vec<u8>> {
        let film = film(fields);
        self.watched(py, None, |runtime| runtime.gif(&pattern.0, &film))
    }

    /// Returns warnings of what the format has left out.
    fn save(
        &self,
        py: Python,
        pattern: &Pattern,
        path: PathBuf,
        fields: FilmFields,
    ) -> PyResult<Vec<String>> {
        let film = film(fields);
        self.watched(py, None, |runtime| runtime.save(&pattern.0, path, &film))
    }
}
