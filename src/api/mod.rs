//! What a program can do with a [`Runtime`]: make worlds, study them and draw them.

mod advancing;
mod golly;
mod pictures;

use std::path::Path;

pub use pictures::Film;

use crate::analysis::census::{Census, census};
use crate::analysis::identify::{Identity, identify};
use crate::analysis::search::{Haul, Searched, Soups, search};
use crate::device::LazyGpu;
use crate::engine::{Ages, EngineChoice, Runtime, Universe};
use crate::error::{Error, Result};
use crate::executor::Blocking;
use crate::files::tuning::TuningFile;
use crate::formats::AtomicFile;
use crate::life::{Pattern, Rect};
use crate::render::export::Exporter;
use crate::render::{Framing, Palette};

impl Runtime {
    /// With the best adapter, every core, 4 GiB for each world, and no ages.
    pub fn new(engine: EngineChoice) -> Self {
        TuningFile::install();
        Self { gpu: LazyGpu::default(), ..Self::without_gpu(engine, Ages::Off) }
    }

    /// The threads that its work may use.
    pub fn threads(&self) -> usize {
        self.threads.count()
    }

    /// A world that starts as `pattern`.
    pub fn universe(&self, pattern: &Pattern) -> Result<Universe> {
        Universe::of(self, pattern).block()
    }

    /// What kind of pattern this is, as far as `max` generations show.
    pub fn identify(&self, pattern: &Pattern, max: u64) -> Result<Identity> {
        identify(self, pattern, max, &self.progress)
    }

    /// Runs a pattern until it settles, or for `max` generations, and counts its objects.
    pub fn census(&self, pattern: &Pattern, max: u64) -> Result<Census> {
        census(self, pattern, max, &self.progress)
    }

    /// Runs soups until they settle, on every thread, and tallies what they leave.
    pub fn search(&self, soups: &Soups) -> Result<Haul> {
        let Searched { haul, is_cut_short } =
            search(self, soups, &self.progress, None, |_| Ok(()))?;
        if is_cut_short { Err(Error::Interrupted) } else { Ok(haul) }
    }

    /// Writes a PNG of the inclusive box `[x0, y0, x1, y1]`, at `scale` pixels a cell.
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
        let mut exporter = Exporter::new(framing, Palette::default());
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
