//! Runs a world from one report to the next, for real or as a rehearsal.

use std::num::NonZeroU64;
use std::ops::Range;

use super::args::View;
use crate::analysis::body::body;
use crate::cli::console::{self, ProgressLine};
use crate::cli::world::History;
use crate::device::Gpu;
use crate::engine::{Ages, Runtime, Universe};
use crate::error::{Error, Result};
use crate::executor::Blocking;
use crate::files::open::Opened;
use crate::history::{Saved, Timeline};
use crate::life::Rect;
use crate::progress::Progress;
use crate::render::Framing;

/// How far to run, and how often to stop on the way.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub generations: u64,
    pub every: Option<NonZeroU64>,
    /// Whether to stop one generation before each stop as well.
    pub looks_back: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The generation before one of the others, unless it is one of them itself.
    Eve,
    /// The start, or a multiple of [`Schedule::every`].
    OnTheWay,
    /// The end, which comes early if the world can go no further.
    End,
    /// The stop just reported has turned out to be the end.
    Stuck,
}

/// Calls `report` at each stop. Returns the setback that ended the run early, if one did.
pub fn drive(
    timeline: &mut Timeline,
    Schedule { generations, every, looks_back }: Schedule,
    mut report: impl FnMut(&Timeline, Stop) -> Result<()>,
) -> Result<Option<Error>> {
    let first = timeline.goal();
    let last = first
        .checked_add(generations)
        .ok_or_else(|| Error::invalid("generations are counted up to 2^64 - 1"))?;
    let line = ProgressLine::new(generations);
    let progress = line.progress();
    let mut reported = None;
    let mut setback = None;
    while timeline.goal() < last && setback.is_none() {
        let mut next = last;
        if let Some(every) = every {
            line.aside(|| report(timeline, Stop::OnTheWay))?;
            reported = Some(timeline.goal());
            next = timeline.goal().saturating_add(every.get()).min(last);
        }
        let mut outcome = Ok(());
        if looks_back && next - 1 > timeline.goal() {
            outcome = reach(timeline, next - 1, &progress, first..last);
            report(timeline, Stop::Eve)?;
        }
        setback = match outcome.and_then(|()| reach(timeline, next, &progress, first..last)) {
            Err(error @ (Error::DeviceLost(_) | Error::Interrupted)) => return Err(error),
            finished => finished.err(),
        };
    }
    let stop = if reported == Some(timeline.goal()) { Stop::Stuck } else { Stop::End };
    line.aside(|| report(timeline, stop))?;
    Ok(setback)
}

/// Goes to a generation, as part of a run through `generations`. An adapter that cannot run the
/// shaders gives way to the next, if there is one.
fn reach(
    timeline: &mut Timeline,
    goal: u64,
    progress: &Progress,
    generations: Range<u64>,
) -> Result<()> {
    loop {
        timeline.seek(goal).block()?;
        let outcome = timeline.finish_with(progress, generations.clone()).block();
        let runtime = timeline.universe().runtime();
        let condemned = runtime.gpu.opened().filter(|gpu| gpu.is_condemned());
        let (Err(error), Some(Ok(gpu))) =
            (&outcome, condemned.map(|gpu| Gpu::preferred(&gpu.successor())))
        else {
            return outcome;
        };
        console::warn(format_args!("{error}. Using {}.", gpu.name()));
        timeline.rebuild(&runtime.clone().with_gpu(gpu)).block()?;
        timeline.finish_with(progress, generations.clone()).block()?;
    }
}

/// A second world with the same future.
fn second_world(opened: &Opened) -> Result<Timeline> {
    let universe = opened.timeline.universe();
    if !opened.timeline.has_later_edits() && !opened.timeline.has_later_pastes() {
        let runtime = Runtime { ages: Ages::Off, ..universe.runtime().clone() };
        return Timeline::new(&runtime, universe.pattern()?.into(), History::Off.budget()).block();
    }
    let mut save = Vec::new();
    let record = opened.timeline.record(&opened.notes, None, false);
    record.write(&mut save, Some(universe), "the rehearsal").block()?;
    let mut timeline =
        Saved::read(&save[..], universe.runtime(), History::Off.budget()).block()?.timeline;
    timeline.finish().block()?;
    Ok(timeline)
}

/// The cells to picture of a world as it is now. An empty plane has none.
pub fn picture_view(universe: &Universe, asked: Option<View>) -> Result<Option<Rect>> {
    Ok(match asked {
        Some(View::Cells(rect)) => Some(rect),
        Some(View::Body) => {
            body(&universe.pattern()?.cells).map(|cells| Framing::round(universe, cells))
        }
        None => universe
            .spec()
            .grid
            .finite_rect()
            .or(universe.bounds().block()?.map(|cells| Framing::round(universe, cells))),
    })
}

/// The view that holds every frame of the run, whatever a save's later edits do to its cells and
/// grid.
pub fn animation_view(opened: &Opened, schedule: Schedule, asked: Option<View>) -> Result<Rect> {
    let universe = opened.timeline.universe();
    match (asked, universe.spec().grid.finite_rect()) {
        (Some(View::Cells(rect)), _) => return Ok(rect),
        (None, Some(grid)) if !opened.timeline.has_later_edits() => return Ok(grid),
        _ => {}
    }
    let union =
        |one: Option<Rect>, other: Option<Rect>| one.into_iter().chain(other).reduce(Rect::union);
    let mut cells = None;
    let mut view = None;
    drive(&mut second_world(opened)?, schedule, |timeline, _| {
        let universe = timeline.universe();
        if asked == Some(View::Body) {
            view = union(view, picture_view(universe, asked)?);
        } else if let Some(all) = union(cells, universe.bounds().block()?) {
            cells = Some(all);
            view = union(view, Some(Framing::default_view(universe, Some(all))));
        }
        Ok(())
    })?;
    Ok(view.unwrap_or_else(|| Framing::default_view(universe, None)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{Cells, Pattern};

    #[test]
    fn an_adapter_whose_every_shape_is_wrong_gives_way_to_the_next() {
        let mut gpu = Gpu::headless(None).unwrap();
        gpu.sabotage =
            Some(("band[0][row][word] = by_rule;", "band[0][row][word] = by_rule & own.y;"));
        let pattern = Pattern { cells: Cells::picture(".OO OO. .O."), ..Pattern::default() };
        let mut timeline =
            Timeline::new(&Runtime::on_gpu(gpu.clone(), Ages::Off), pattern.into(), 0)
                .block()
                .unwrap();
        reach(&mut timeline, 1103, &Progress::idle(), 0..1103).unwrap();
        assert_eq!(timeline.universe().population(), 116);
        assert_ne!(timeline.universe().runtime().gpu.opened().unwrap().name(), gpu.name());
    }
}
