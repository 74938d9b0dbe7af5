//! The library's way to make worlds, study them and draw them.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::analysis::census::{Census, census};
use crate::analysis::identify::{Identity, identify};
use crate::device::Gpu;
use crate::engine::{Ages, EngineChoice, EngineConfig, Universe};
use crate::error::{Error, Result};
use crate::executor::Blocking;
use crate::formats::AtomicFile;
use crate::life::{DEFAULT_BUDGET, Pattern, Rect};
use crate::render::export::Exporter;
use crate::render::{Framing, Offscreen, Palette};

/// An engine, a memory budget and a GPU device for many worlds to share. The device is opened when
/// it is first needed, and clones share it.
///
/// ```
/// use emberlife::{Engine, Pattern, Runtime};
///
/// let census = Runtime::new(Engine::Auto).census(&"b2o$2o$bo!".parse::<Pattern>()?, 10_000)?;
/// assert_eq!((census.settled, census.objects[0].name), (Some(1103), Some("block")));
/// # Ok::<(), emberlife::Error>(())
/// ```
#[derive(Clone)]
pub struct Runtime {
    engine: EngineChoice,
    budget: u64,
    ages: Ages,
    /// The device, or why there is none.
    device: Arc<OnceLock<Result<Gpu, String>>>,
}

impl Runtime {
    /// With the best adapter, 4 GiB for each world, and no ages.
    pub fn new(engine: EngineChoice) -> Self {
        Self { engine, budget: DEFAULT_BUDGET, ages: Ages::Off, device: Arc::default() }
    }

    /// Opens the adapter whose name contains `name`, in place of the best.
    pub fn with_adapter(self, name: &str) -> Result<Self> {
        Ok(Self { device: OnceLock::from(Ok(Gpu::headless(Some(name))?)).into(), ..self })
    }

    /// Sets the bytes that each world may take.
    pub fn with_budget(self, bytes: u64) -> Self {
        Self { budget: bytes, ..self }
    }

    /// Has its worlds keep each cell's age, so that pictures show it.
    pub fn with_ages(self) -> Self {
        Self { ages: Ages::On, ..self }
    }

    fn gpu(&self) -> Result<Gpu> {
        self.device
            .get_or_init(|| Gpu::headless(None).map_err(|error| error.to_string()))
            .clone()
            .map_err(Error::Unavailable)
    }

    fn config(&self) -> Result<EngineConfig> {
        let mut config = EngineConfig {
            choice: self.engine,
            budget: self.budget,
            ..EngineConfig::new(None, self.ages)
        };
        let runtime = self.clone();
        match self.engine {
            EngineChoice::Gpu => config.gpu = Some(self.gpu()?),
            EngineChoice::Auto | EngineChoice::Hash if self.ages.is_on() => {
                config.gpu = self.gpu().ok()
            }
            EngineChoice::Auto => config = config.with_lazy_gpu(move || runtime.gpu().ok()),
            EngineChoice::Hash | EngineChoice::Cpu => {}
        }
        Ok(config)
    }

    /// A world that starts as `pattern`.
    pub fn universe(&self, pattern: &Pattern) -> Result<Universe> {
        Universe::of(&self.config()?, pattern).block()
    }

    /// What kind of pattern this is, as far as `max` generations show.
    pub fn identify(&self, pattern: &Pattern, max: u64) -> Result<Identity> {
        identify(&self.config()?, pattern, max, |_| Ok(()))
    }

    /// Runs a pattern until it settles, or for `max` generations, and counts its objects.
    pub fn census(&self, pattern: &Pattern, max: u64) -> Result<Census> {
        census(&self.config()?, pattern, max, |_| Ok(()))
    }

    /// Writes a PNG of the inclusive box `[x0, y0, x1, y1]`, at `scale` pixels a cell. This needs
    /// an adapter.
    pub fn save_picture(
        &self,
        universe: &Universe,
        view: [i64; 4],
        scale: f64,
        path: impl AsRef<Path>,
    ) -> Result<()> {
        if !(scale.is_finite() && scale > 0.0) {
            return Err(Error::invalid("a scale is a number above 0"));
        }
        let framing = Framing::new(Rect::from_corners(view)?, Some(scale))?;
        // A world's samples stay on its own device.
        let gpu = universe.config().gpu.clone().map_or_else(|| self.gpu(), Ok)?;
        let mut exporter =
            Exporter { offscreen: Offscreen::new(&gpu), framing, palette: Palette::default() };
        let mut file = AtomicFile::create(&path)?;
        exporter.png(universe, &mut file, &path.as_ref().display().to_string()).block()?;
        file.commit()
    }
}

impl Universe {
    /// Puts a pattern on whichever engine is fastest, with a memory budget of 4 GiB. It works with
    /// or without a GPU adapter. A [`Runtime`] gives more choice.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Runtime::new(EngineChoice::Auto).universe(pattern)
    }
}
