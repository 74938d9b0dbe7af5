//! What each job does, wherever it runs: studying, searching and filming.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::analysis::census::census;
use crate::analysis::identify::{default_max, identify};
use crate::analysis::loops::{Loop, find_loop};
use crate::analysis::search::Soups;
use crate::analysis::settling::DEFAULT_MAX;
use crate::control::effect::JobKind;
use crate::control::report::{Finding, Report, Subject};
use crate::control::{Export, FILM_FRAMES};
use crate::device::Gpu;
use crate::engine::{Ages, EngineChoice, EngineConfig, Universe};
use crate::files::open::Recipe;
use crate::formats::AtomicFile;
use crate::history::Saved;
use crate::life::Pattern;
use crate::messages::error::{Error, Result};
use crate::render::export::{Exporter, Film};
use crate::render::{Framing, Offscreen, Palette};

/// How far a job has got, and whether it should stop.
pub struct Gauge {
    total: u64,
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl Gauge {
    pub fn up_to(total: u64) -> Self {
        Self { total: total.max(1), done: AtomicU64::new(0), cancelled: AtomicBool::new(false) }
    }

    pub fn reach(&self, done: u64) -> Result<()> {
        self.done.store(done, Ordering::Relaxed);
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub fn share(&self) -> f32 {
        self.done.load(Ordering::Relaxed) as f32 / self.total as f32
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

/// The generations that a study may take.
pub fn study_length(kind: JobKind, config: &EngineConfig, pattern: &Pattern) -> u64 {
    if kind == JobKind::Census { DEFAULT_MAX } else { default_max(config, pattern) }
}

pub fn study(
    (kind, subject): (JobKind, Subject),
    config: &EngineConfig,
    pattern: &Pattern,
    between: impl FnMut(u64) -> Result<()>,
) -> Result<Report> {
    Ok(match kind {
        JobKind::Census => Report::Census(subject, census(config, pattern, DEFAULT_MAX, between)?),
        _ => Report::Identity(subject, identify(config, pattern, default_max(config, pattern), between)?),
    })
}

pub fn soups(recipe: &Recipe, count: u64) -> Result<Soups> {
    let start = recipe.start(Pattern::default(), false, &mut Vec::new())?;
    Ok(Soups::like(start.spec, start.generation, &start.changes, count, DEFAULT_MAX))
}

/// A film that goes on from the world in `save`.
pub struct Filming {
    pub save: Vec<u8>,
    pub choice: EngineChoice,
    pub budget: u64,
    pub framing: Framing,
    pub palette: Palette,
    pub export: Export,
    pub path: PathBuf,
}

impl Filming {
    /// What its gauge counts up to.
    pub const LENGTH: u64 = 1000;

    pub async fn shoot(self, gpu: Gpu, gauge: &Gauge) -> Result<Finding> {
        let Self { save, choice, budget, framing, palette, export, path } = self;
        let name = path.display().to_string();
        let mut exporter = Exporter { offscreen: Offscreen::new(&gpu), framing, palette };
        let config = EngineConfig { choice, budget, ..EngineConfig::new(Some(gpu), Ages::On) };
        let mut timeline = Saved::read(&save[..], &config, 0).await?.timeline;
        let mut file = AtomicFile::create(&path)?;
        let mut film = Film::new(&mut file, framing.size(), export.rate, &name)?;
        timeline.finish(|_| gauge.reach(0)).await?;
        let mut found = None;
        if export.frames.is_none() {
            let config = EngineConfig { choice: EngineChoice::Auto, ages: Ages::Off, ..config };
            let mut scout = Universe::of(&config, &timeline.universe().to_pattern().await?).await?;
            found = find_loop(&mut scout, framing.view, || gauge.reach(0)).await?;
        }
        let whole_periods = |Loop { period, .. }| {
            (1..=period).find(|&frames| (frames * (export.step % period)).is_multiple_of(period))
        };
        let frames = export.frames.or(found.and_then(whole_periods)).unwrap_or(FILM_FRAMES);
        for frame in 0..frames {
            let step = if frame == 0 { found.map_or(0, |found| found.lead_in) } else { export.step };
            timeline.seek(timeline.goal().saturating_add(step)).await?;
            let done = Self::LENGTH * frame / frames;
            gauge.reach(done)?;
            timeline.finish(|_| gauge.reach(done)).await?;
            film.add(&mut exporter, timeline.universe()).await?;
        }
        film.finish()?;
        let period =
            found.map_or(String::new(), |found| format!(", which loop with period {}", found.period));
        file.commit().map(|()| Finding::Done(format!("Wrote {name}: {frames} frames{period}")))
    }
}
