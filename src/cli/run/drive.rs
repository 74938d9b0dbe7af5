//! Runs a world from one report to the next.

use std::num::NonZeroU64;
use std::ops::Range;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_base::progress::Progress;

use crate::cli::console::{self, ProgressLine};
use crate::device::Gpu;
use crate::gpu::OnGpu;
use crate::history::Timeline;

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

/// Runs the world as the schedule says, and calls `report` at each stop. With 10 generations from
/// 0, `every` 4 and `looks_back`, the calls are:
///
/// ```text
/// generation  0         3    4         7    8         9    10
/// stop        OnTheWay  Eve  OnTheWay  Eve  OnTheWay  Eve  End
/// ```
///
/// A *setback* is an error that ends the run early but leaves the cells intact, such as running out
/// of memory. The generation reached is still reported, and the result is `Ok(Some(setback))`. A
/// lost device, an interrupt or an error from `report` is returned as `Err`.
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
    // If a setback came before the world had moved on, this generation is reported already.
    let stop = if reported == Some(timeline.goal()) { Stop::Stuck } else { Stop::End };
    line.aside(|| report(timeline, stop))?;
    Ok(setback)
}

/// Runs the world to the generation `goal`. `generations` is the whole run, against which progress
/// is reported. If the adapter turns out unable to run the shaders, the world is rebuilt on the
/// next adapter and tries again.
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
        let condemned = runtime.opened_gpu().filter(|gpu| gpu.is_condemned());
        // The loop goes round only if the run failed, the adapter is marked as unfit ("condemned"),
        // and another one can be opened.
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

#[cfg(test)]
mod tests {
    use emberlife_engine::{Ages, Runtime};
    use emberlife_life::{Cells, Pattern};

    use super::*;

    #[test]
    fn an_adapter_whose_every_shape_is_wrong_gives_way_to_the_next() {
        let mut gpu = Gpu::headless(None).unwrap();
        gpu.sabotage = Some(("let cells = own_texel(", "let cells = ~own_texel("));
        let pattern = Pattern { cells: Cells::picture(".OO OO. .O."), ..Pattern::default() };
        let mut timeline =
            Timeline::new(&Runtime::on_gpu(gpu.clone(), Ages::Off), pattern.into(), 0)
                .block()
                .unwrap();
        reach(&mut timeline, 1103, &Progress::idle(), 0..1103).unwrap();
        assert_eq!(timeline.universe().population(), 116);
        assert_ne!(timeline.universe().runtime().opened_gpu().unwrap().name(), gpu.name());
    }
}
