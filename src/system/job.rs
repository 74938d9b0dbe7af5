//! Long work done beside the viewer, on a copy of the world: studying, searching and filming.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use crate::analysis::census::census;
use crate::analysis::identify::{default_max, identify};
use crate::analysis::loops::{Loop, find_loop};
use crate::analysis::search::{Soups, search};
use crate::analysis::settling::DEFAULT_MAX;
use crate::control::effect::JobKind;
use crate::control::report::{Finding, Report, Subject};
use crate::control::{Export, FILM_FRAMES};
use crate::device::Blocking;
use crate::device::Gpu;
use crate::engine::EngineConfig;
use crate::engine::{Ages, EngineChoice, Universe};
use crate::files::open::Recipe;
use crate::formats::AtomicFile;
use crate::history::Saved;
use crate::life::Pattern;
use crate::messages::error::{Error, Result};
use crate::render::export::{Exporter, Film};
use crate::render::{Framing, Offscreen, Palette};

/// The engines for a job, which opens a device only if it comes to need one.
fn own_config(viewer: &EngineConfig) -> EngineConfig {
    let (adapter, opened) = (viewer.gpu.as_ref().map(Gpu::name), OnceLock::new());
    let open = move || opened.get_or_init(|| Gpu::headless(Some(adapter.as_deref()?)).ok()).clone();
    EngineConfig {
        choice: EngineChoice::Auto,
        budget: viewer.budget,
        opener: Some(Arc::new(open)),
        ..EngineConfig::new(None, Ages::Off)
    }
}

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
    thread: JoinHandle<Result<Finding>>,
}

impl Job {
    fn spawn(
        kind: JobKind,
        total: u64,
        work: impl FnOnce(&Shared) -> Result<Finding> + Send + 'static,
    ) -> Self {
        let shared = Arc::new(Shared::default());
        let seen = shared.clone();
        Self { kind, total, shared, thread: std::thread::spawn(move || work(&seen)) }
    }

    pub fn study(kind: JobKind, config: &EngineConfig, pattern: Pattern, subject: Subject) -> Self {
        let (config, max) =
            (own_config(config), if kind == JobKind::Census { DEFAULT_MAX } else { default_max(&pattern) });
        Self::spawn(kind, max, move |shared| {
            let report = match kind {
                JobKind::Census => {
                    Report::Census(subject, census(&config, &pattern, max, |done| shared.reach(done))?)
                }
                _ => Report::Identity(subject, identify(&config, &pattern, None, |done| shared.reach(done))?),
            };
            Ok(Finding::Report(report.into()))
        })
    }

    /// Cancelled, it reports what it has.
    pub fn search(config: &EngineConfig, recipe: Recipe, count: u64) -> Self {
        let config = own_config(config);
        Self::spawn(JobKind::Search, count.max(1), move |shared| {
            let start = recipe.start(Pattern::default(), false, &mut Vec::new())?;
            let soups = Soups::like(start.spec, start.generation, &start.changes, count, DEFAULT_MAX);
            match search(&config, &soups, |_| Ok(()), |done| shared.reach(done)) {
                (haul, Ok(()) | Err(Error::Interrupted)) => {
                    Ok(Finding::Report(Report::Haul(recipe, haul).into()))
                }
                (_, Err(error)) => Err(error),
            }
        })
    }

    /// A film that goes on from the world in `save`.
    pub fn film(
        config: &EngineConfig,
        save: Vec<u8>,
        (framing, palette): (Framing, Palette),
        export: Export,
        path: PathBuf,
    ) -> Self {
        let (adapter, budget) = (config.gpu.as_ref().map(Gpu::name), config.budget);
        let choice = config.choice;
        Self::spawn(JobKind::Film, 1000, move |shared| {
            let (gpu, name) = (Gpu::headless(adapter.as_deref())?, path.display().to_string());
            let mut exporter = Exporter { offscreen: Offscreen::new(&gpu), framing, palette };
            let config = EngineConfig { choice, budget, ..EngineConfig::new(Some(gpu), Ages::On) };
            let mut timeline = Saved::read(&save[..], &config, 0).block()?.timeline;
            let mut file = AtomicFile::create(&path)?;
            let mut film = Film::new(&mut file, framing.size(), export.rate, &name)?;
            timeline.finish(|_| shared.reach(0)).block()?;
            let mut found = None;
            if export.frames.is_none() {
                let config = EngineConfig { choice: EngineChoice::Auto, ages: Ages::Off, ..config };
                let mut scout = Universe::of(&config, &timeline.universe().pattern()?).block()?;
                found = find_loop(&mut scout, framing.view, || shared.reach(0)).block()?;
            }
            let whole_periods = |Loop { period, .. }| {
                (1..=period).find(|&frames| (frames * (export.step % period)).is_multiple_of(period))
            };
            let frames = export.frames.or(found.and_then(whole_periods)).unwrap_or(FILM_FRAMES);
            for frame in 0..frames {
                let step = if frame == 0 { found.map_or(0, |found| found.lead_in) } else { export.step };
                timeline.seek(timeline.goal().saturating_add(step)).block()?;
                shared.reach(1000 * frame / frames)?;
                timeline.finish(|_| shared.reach(1000 * frame / frames)).block()?;
                film.add(&mut exporter, timeline.universe()).block()?;
            }
            film.finish()?;
            let period =
                found.map_or(String::new(), |found| format!(", which loop with period {}", found.period));
            file.commit().map(|()| Finding::Done(format!("Wrote {name}: {frames} frames{period}")))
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

    pub fn outcome(self) -> Result<Finding> {
        self.thread
            .join()
            .unwrap_or_else(|_| Err(Error::Unavailable(format!("{} failed", self.kind.label()))))
    }
}
