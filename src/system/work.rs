//! What each job does, wherever it runs: studying, searching and exporting animations.

use std::path::PathBuf;
use std::time::Duration;

use emberlife_analysis::budgets::DEFAULT_MAX;
use emberlife_analysis::census::census;
use emberlife_analysis::explore::{ExploreRequest, explore};
use emberlife_analysis::identify::identify;
use emberlife_analysis::search::{Haul, Soups, Tally, search};
use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
use emberlife_formats::AtomicFile;
use emberlife_life::Pattern;
use web_time::Instant;

use crate::control::Export;
use crate::control::effect::JobKind;
use crate::control::report::{Exploration, Finding, Report, Subject};
use crate::export::ExportPlan;
use crate::history::Saved;
use crate::render::Framing;
use crate::render::animation::Container;
use crate::script::ScriptPlayer;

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

/// Searches the soups, and returns what it has found even if it is cancelled. Every so often,
/// `tell` is given the finds so far.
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

/// Tries the rules, and returns the best even if it is cancelled. Every so often, `tell` is given the
/// best so far.
pub fn explore_rules(
    runtime: &Runtime,
    request: &ExploreRequest,
    progress: &Progress,
    mut tell: impl FnMut(Exploration),
) -> Result<Exploration> {
    let mut exploration = Exploration::default();
    let mut last_told = Instant::now();
    let ended = explore(runtime, request, progress, |found| {
        exploration.add(found);
        if last_told.elapsed() > FINDS_INTERVAL {
            tell(exploration.clone());
            last_told = Instant::now();
        }
        Ok(())
    });
    match ended {
        Ok(()) | Err(Error::Interrupted) => Ok(exploration),
        Err(error) => Err(error),
    }
}

/// An animation that goes on from the world in `save`.
pub struct AnimationExport {
    pub save: Vec<u8>,
    pub runtime: Runtime,
    pub framing: Framing,
    pub player: ScriptPlayer,
    pub export: Export,
    pub path: PathBuf,
}

impl AnimationExport {
    /// Restores the saved world, runs it on, and writes its frames to `path`. Returns a message for
    /// the user.
    pub async fn write(self, progress: &Progress) -> Result<Finding> {
        let Self { save, runtime, framing, player, export, path } = self;
        let name = path.display().to_string();
        let mut file = AtomicFile::create(&path)?;
        // The copy is only run forwards, so it needs no room for checkpoints.
        let history_budget = 0;
        let mut timeline = Saved::read(&save[..], &runtime, history_budget).await?.timeline;
        // A save is restored by replaying it up to its present generation, which can be cancelled.
        // The range is the generations that the progress bar spans, so an empty one leaves the
        // replay out of it.
        timeline.finish_with(progress, u64::MAX..u64::MAX).await?;

        let request = export.request();
        let mut plan =
            ExportPlan::of_screen(&request, framing, player, &timeline, progress).await?;
        let container = Container::of_path(&path).unwrap_or(Container::Gif);
        let animation = plan.begin(&mut file, container, &name)?;
        let frames = plan.animate(&mut timeline, animation, progress).await?;
        file.commit()?;

        let mut message = format!("Wrote {name}: {frames} frames");
        if let Some(period) = plan.timing.period {
            message += &format!(", which loop with period {period}");
        }
        Ok(Finding::Done(message))
    }
}
