//! What each job does, wherever it runs: studying, searching and exporting animations.

use std::path::PathBuf;
use std::time::Duration;

use web_time::Instant;

use crate::analysis::budgets::DEFAULT_MAX;
use crate::analysis::census::census;
use crate::analysis::identify::identify;
use crate::analysis::loops::{Loop, find_loop};
use crate::analysis::search::{Haul, Soups, Tally, search};
use crate::control::effect::JobKind;
use crate::control::report::{Finding, Report, Subject};
use crate::control::{ANIMATION_FRAMES, Export};
use crate::engine::{Runtime, Universe};
use crate::error::Result;
use crate::formats::AtomicFile;
use crate::history::Saved;
use crate::life::Pattern;
use crate::progress::Progress;
use crate::render::Framing;
use crate::render::animation::{Animation, Container};
use crate::render::export::Exporter;
use crate::script::Director;

pub fn study(
    kind: JobKind,
    subject: Subject,
    runtime: &Runtime,
    pattern: &Pattern,
    progress: &Progress,
) -> Result<Report> {
    Ok(match kind {
        JobKind::Census => {
            Report::Census(subject, census(runtime, pattern, DEFAULT_MAX, progress)?)
        }
        _ => Report::Identity(subject, identify(runtime, pattern, DEFAULT_MAX, progress)?),
    })
}

/// How often a search tells what it has found so far.
const FINDS_INTERVAL: Duration = Duration::from_millis(400);

/// Returns what it has found, even if it is cancelled. `tell` is given that every so often.
pub fn search_soups(
    runtime: &Runtime,
    soups: &Soups,
    progress: &Progress,
    mut tell: impl FnMut(Haul),
) -> Result<Haul> {
    let mut last_told = Instant::now();
    let tell_now_and_then = |tally: &mut Tally| {
        if last_told.elapsed() > FINDS_INTERVAL {
            tell(tally.haul()?);
            last_told = Instant::now();
        }
        Ok(())
    };
    Ok(search(runtime, soups, progress, None, tell_now_and_then)?.haul)
}

/// An animation that goes on from the world in `save`.
pub struct AnimationExport {
    pub save: Vec<u8>,
    pub runtime: Runtime,
    pub framing: Framing,
    pub director: Director,
    pub export: Export,
    pub path: PathBuf,
}

impl AnimationExport {
    pub async fn write(self, progress: &Progress) -> Result<Finding> {
        let Self { save, runtime, framing, mut director, export, path } = self;
        let name = path.display().to_string();
        let mut exporter = Exporter::new(framing, director.palette.clone());
        let mut timeline = Saved::read(&save[..], &runtime, 0).await?.timeline;
        let mut file = AtomicFile::create(&path)?;
        let container = Container::of_path(&path).unwrap_or(Container::Gif);
        let mut animation =
            Animation::new(&mut file, container, framing.size(), export.rate, &name)?;
        timeline.finish_with(progress, u64::MAX..u64::MAX).await?;
        let mut found = None;
        let passed = director.show.time(timeline.goal()).generation as u64;
        let rest_of_show = director.show.length().and_then(|length| length.checked_sub(passed));
        let of_show = rest_of_show.filter(|&rest| rest > 0).map(|rest| rest / export.step + 1);
        let frames = export.frames.or(of_show);
        if frames.is_none() && !director.steers && timeline.pastes().is_empty() {
            let runtime = runtime.for_scouting();
            let mut scout =
                Universe::of(&runtime, &timeline.universe().to_pattern().await?).await?;
            found = find_loop(&mut scout, framing.view, progress).await?;
        }
        let whole_periods = |Loop { period, .. }| {
            (1..=period).find(|&frames| (frames * (export.step % period)).is_multiple_of(period))
        };
        let frames = frames.or(found.and_then(whole_periods)).unwrap_or(ANIMATION_FRAMES);
        let lead_in = found.map_or(0, |found| found.lead_in);
        let first = timeline.goal();
        let last = first.saturating_add(lead_in).saturating_add(export.step.saturating_mul(frames));
        for frame in 0..frames {
            let step = if frame == 0 { lead_in } else { export.step };
            timeline.seek(timeline.goal().saturating_add(step)).await?;
            progress.check()?;
            timeline.finish_with(progress, first..last).await?;
            for time in director.frames(timeline.goal(), export.step, export.rate) {
                progress.check()?;
                director.prepare(&mut exporter, timeline.universe(), time).await?;
                animation.add(&exporter.pixels(timeline.universe()).await?)?;
            }
        }
        let frames = animation.frames;
        animation.finish()?;
        let period = found
            .map_or(String::new(), |found| format!(", which loop with period {}", found.period));
        file.commit().map(|()| Finding::Done(format!("Wrote {name}: {frames} frames{period}")))
    }
}
