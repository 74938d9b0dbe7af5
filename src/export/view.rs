//! Which cells a picture or an animation shows.

use std::ops::Range;

use emberlife_analysis::body::body;
use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::{Ages, Runtime, Universe};
use emberlife_life::Rect;

use super::request::ExportView;
use super::timing::Timing;
use crate::files::open::Opened;
use crate::gpu::OnGpu;
use crate::history::{Saved, Timeline};
use crate::render::Framing;

/// The cells to picture of a world as it is now. An empty plane has none.
pub async fn picture_view(universe: &Universe, asked: Option<ExportView>) -> Result<Option<Rect>> {
    let cells = match (asked, universe.spec().grid.finite_rect()) {
        (Some(ExportView::Cells(rect)), _) | (None, Some(rect)) => return Ok(Some(rect)),
        (Some(ExportView::Body), _) => body(&universe.to_pattern().await?.cells),
        (None, None) => universe.bounds().await?,
    };
    Ok(cells.map(|cells| Framing::round(universe, cells)))
}

/// A copy of the world that can be run ahead, with the same edits and pastes to come.
async fn second_world(opened: &Opened) -> Result<Timeline> {
    let universe = opened.timeline.universe();
    if !opened.timeline.has_later_edits() && !opened.timeline.has_later_pastes() {
        let runtime = Runtime { ages: Ages::Off, ..universe.runtime().clone() };
        return Timeline::new(
            &runtime,
            universe.to_pattern().await?.into(),
            Timeline::NO_CHECKPOINTS,
        )
        .await;
    }
    // Only a save carries the later edits and pastes, so the copy is made by way of one in memory.
    let mut save = Vec::new();
    let with_shortcut = false;
    let record = opened.timeline.record(&opened.notes, None, with_shortcut);
    record.write(&mut save, Some(universe), "the rehearsal").await?;
    let mut timeline =
        Saved::read(&save[..], universe.runtime(), Timeline::NO_CHECKPOINTS).await?.timeline;
    timeline.finish().await?;
    Ok(timeline)
}

/// Runs a copy of the world to `goal`. `generations` is the whole run, for `progress` to measure
/// against. Returns `false` if an error, such as the memory budget, stopped it short: the real run
/// will get the same error and report it. Only a lost device or a cancellation is an error here.
async fn rehearse(
    timeline: &mut Timeline,
    goal: u64,
    generations: Range<u64>,
    progress: &Progress,
) -> Result<bool> {
    timeline.seek(goal).await?;
    let mut outcome = timeline.finish_with(progress, generations.clone()).await;
    let runtime = timeline.universe().runtime();
    if outcome.is_err() && runtime.opened_gpu().is_some_and(|gpu| gpu.is_condemned()) {
        // The GPU has been given up. The real run may go on with another adapter, so the copy moves
        // to the CPU, replays to where it was, and tries again.
        timeline.rebuild(&runtime.for_quick_study()).await?;
        timeline.finish_with(progress, generations.clone()).await?;
        timeline.seek(goal).await?;
        outcome = timeline.finish_with(progress, generations).await;
    }
    match outcome {
        Err(error @ (Error::DeviceLost(_) | Error::Interrupted)) => Err(error),
        Err(_) => Ok(false),
        Ok(()) => Ok(true),
    }
}

fn union(one: Option<Rect>, other: Option<Rect>) -> Option<Rect> {
    one.into_iter().chain(other).reduce(Rect::union)
}

/// The view that holds every frame, whatever a save's later edits do to its cells and grid. Unless
/// it is known already, a copy of the world is run through the frames to find it.
pub(super) async fn animation_view(
    opened: &Opened,
    timing: Timing,
    asked: Option<ExportView>,
    progress: &Progress,
) -> Result<Rect> {
    let universe = opened.timeline.universe();
    match (asked, universe.spec().grid.finite_rect()) {
        (Some(ExportView::Cells(rect)), _) => return Ok(rect),
        (None, Some(grid)) if !opened.timeline.has_later_edits() => return Ok(grid),
        _ => {}
    }
    let mut timeline = second_world(opened).await?;
    let start = timeline.goal();
    let mut cells_so_far = None;
    let mut view = None;
    for stop in timing.stops(start) {
        let has_arrived = rehearse(&mut timeline, stop, start..timing.end(start), progress).await?;
        let universe = timeline.universe();
        if asked == Some(ExportView::Body) {
            view = union(view, picture_view(universe, asked).await?);
        } else if let Some(all) = union(cells_so_far, universe.bounds().await?) {
            cells_so_far = Some(all);
            view = union(view, Some(Framing::default_view(universe, cells_so_far)));
        }
        if !has_arrived {
            break;
        }
    }
    Ok(view.unwrap_or_else(|| Framing::default_view(universe, None)))
}
