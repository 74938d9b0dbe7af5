//! Long work done beside the viewer, on a copy of the world: identifying and filming.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::JoinHandle;

use crate::analysis::identify::{DEFAULT_LIMIT, identify};
use crate::control::FILM_FRAMES;
use crate::control::effect::JobKind;
use crate::device::Blocking;
use crate::device::Gpu;
use crate::engine::Ages;
use crate::engine::EngineConfig;
use crate::formats::AtomicFile;
use crate::history::Saved;
use crate::life::Pattern;
use crate::messages::error::{Error, Result};
use crate::render::export::{Exporter, Film};
use crate::render::{Framing, Offscreen, Palette};

/// Below this population the reference engine steps faster than a GPU can be read back.
const SMALL_PATTERN: u64 = 2000;

#[derive(Default)]
struct Shared {
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl Shared {
    fn reach(&self, done: u64) -> Result<()> {
        self.done.store(done, Ordering::Relaxed);
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// A job opens a device of its own, since a surface cannot be resized while another thread submits.
pub struct Job {
    kind: JobKind,
    total: u64,
    shared: Arc<Shared>,
    thread: JoinHandle<Result<String>>,
}

impl Job {
    fn spawn(
        kind: JobKind,
        total: u64,
        work: impl FnOnce(&Shared) -> Result<String> + Send + 'static,
    ) -> Self {
        let shared = Arc::new(Shared::default());
        let seen = shared.clone();
        Self { kind, total, shared, thread: std::thread::spawn(move || work(&seen)) }
    }

    pub fn identify(config: &EngineConfig, pattern: Pattern, subject: &'static str) -> Self {
        let (adapter, budget) = (config.gpu.as_ref().map(Gpu::name), config.budget);
        Self::spawn(JobKind::Identify, DEFAULT_LIMIT, move |shared| {
            let on_gpu = adapter.is_some() && pattern.population() > SMALL_PATTERN;
            let config = EngineConfig {
                budget,
                ..EngineConfig::new(on_gpu.then(|| Gpu::headless(adapter.as_deref())).transpose()?, Ages::Off)
            };
            Ok(format!(
                "{subject}: {}",
                identify(&config, &pattern, DEFAULT_LIMIT, |done| shared.reach(done))?
            ))
        })
    }

    /// A film that goes on from the world in `save`, `step` generations a frame.
    pub fn film(
        config: &EngineConfig,
        save: Vec<u8>,
        (framing, palette): (Framing, Palette),
        step: u64,
        path: PathBuf,
    ) -> Self {
        let (adapter, budget) = (config.gpu.as_ref().map(Gpu::name), config.budget);
        let choice = config.choice;
        Self::spawn(JobKind::Film, FILM_FRAMES, move |shared| {
            let (gpu, name) = (Gpu::headless(adapter.as_deref())?, path.display().to_string());
            let mut exporter = Exporter { offscreen: Offscreen::new(&gpu), framing, palette };
            let config = EngineConfig { choice, budget, ..EngineConfig::new(Some(gpu), Ages::On) };
            let mut timeline = Saved::read(&save[..], &config, 0).block()?.timeline;
            let mut file = AtomicFile::create(&path)?;

            let mut film = Film::new(&mut file, framing.size, &name)?;
            for frame in 0..FILM_FRAMES {
                timeline.finish(|_| shared.reach(frame)).block()?;
                film.add(&mut exporter, timeline.universe()).block()?;
                timeline.seek(timeline.goal().saturating_add(step)).block()?;
            }
            film.finish()?;
            file.commit().map(|()| format!("Wrote {name}"))
        })
    }

    pub fn progress(&self) -> f32 {
        self.shared.done.load(Ordering::Relaxed) as f32 / self.total as f32
    }

    pub fn cancel(&self) {
        self.shared.cancelled.store(true, Ordering::Relaxed);
    }

    /// Cancels it, and waits until it has removed what it was writing.
    pub fn abandon(self) {
        self.cancel();
        let _unwanted = self.outcome();
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// What to tell the user.
    pub fn outcome(self) -> Result<String> {
        self.thread
            .join()
            .unwrap_or_else(|_| Err(Error::Unavailable(format!("{} failed", self.kind.label()))))
    }
}
