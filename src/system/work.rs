//! What each job does, wherever it runs: studying, searching and exporting animations.

use std::path::PathBuf;

use crate::analysis::census::census;
use crate::analysis::identify::{default_max, identify};
use crate::analysis::loops::{Loop, find_loop};
use crate::analysis::search::Soups;
use crate::analysis::settling::DEFAULT_MAX;
use crate::control::effect::JobKind;
use crate::control::report::{Finding, Report, Subject};
use crate::control::{ANIMATION_FRAMES, Export};
use crate::device::Gpu;
use crate::engine::{Ages, EngineChoice, EngineConfig, Universe};
use crate::error::Result;
use crate::files::open::Recipe;
use crate::formats::AtomicFile;
use crate::history::Saved;
use crate::life::Pattern;
use crate::progress::Progress;
use crate::render::export::{Animation, Exporter};
use crate::render::{Framing, Offscreen, Palette};

/// The generations that a study may take.
pub fn study_length(kind: JobKind, config: &EngineConfig, pattern: &Pattern) -> u64 {
    if kind == JobKind::Census { DEFAULT_MAX } else { default_max(config, pattern) }
}

pub fn study(
    kind: JobKind,
    subject: Subject,
    config: &EngineConfig,
    pattern: &Pattern,
    between: impl FnMut(u64) -> Result<()>,
) -> Result<Report> {
    Ok(match kind {
        JobKind::Census => Report::Census(subject, census(config, pattern, DEFAULT_MAX, between)?),
        _ => Report::Identity(
            subject,
            identify(config, pattern, default_max(config, pattern), between)?,
        ),
    })
}

pub fn soups(recipe: &Recipe, count: u64) -> Result<Soups> {
    let start = recipe.start(Pattern::default(), false, &mut Vec::new())?;
    Ok(Soups::like(&start.spec, start.generation, &start.changes, count, DEFAULT_MAX))
}

/// An animation that goes on from the world in `save`.
pub struct AnimationExport {
    pub save: Vec<u8>,
    pub choice: EngineChoice,
    pub budget: u64,
    pub framing: Framing,
    pub palette: Palette,
    pub export: Export,
    pub path: PathBuf,
}

impl AnimationExport {
    /// What its progress counts up to.
    pub const LENGTH: u64 = 1000;

    pub async fn write(self, gpu: Gpu, progress: &Progress) -> Result<Finding> {
        let Self { save, choice, budget, framing, palette, export, path } = self;
        let name = path.display().to_string();
        let mut exporter = Exporter { offscreen: Offscreen::new(&gpu), framing, palette };
        let config = EngineConfig { choice, budget, ..EngineConfig::new(Some(gpu), Ages::On) };
        let mut timeline = Saved::read(&save[..], &config, 0).await?.timeline;
        let mut file = AtomicFile::create(&path)?;
        let mut animation = Animation::new(&mut file, framing.size(), export.rate, &name)?;
        timeline.finish(|_| progress.report(0)).await?;
        let mut found = None;
        if export.frames.is_none() {
            let config = EngineConfig { choice: EngineChoice::Auto, ages: Ages::Off, ..config };
            let mut scout = Universe::of(&config, &timeline.universe().to_pattern().await?).await?;
            found = find_loop(&mut scout, framing.view, || progress.report(0)).await?;
        }
        let whole_periods = |Loop { period, .. }| {
            (1..=period).find(|&frames| (frames * (export.step % period)).is_multiple_of(period))
        };
        let frames = export.frames.or(found.and_then(whole_periods)).unwrap_or(ANIMATION_FRAMES);
        for frame in 0..frames {
            let step =
                if frame == 0 { found.map_or(0, |found| found.lead_in) } else { export.step };
            timeline.seek(timeline.goal().saturating_add(step)).await?;
            let done = Self::LENGTH * frame / frames;
            progress.report(done)?;
            timeline.finish(|_| progress.report(done)).await?;
            animation.add(&mut exporter, timeline.universe()).await?;
        }
        animation.finish()?;
        let period = found
            .map_or(String::new(), |found| format!(", which loop with period {}", found.period));
        file.commit().map(|()| Finding::Done(format!("Wrote {name}: {frames} frames{period}")))
    }
}
