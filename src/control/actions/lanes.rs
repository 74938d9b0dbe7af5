//! Keeping lanes up to date: that of a selected or floating ship, and those that a floating part can
//! snap to. They are worked out on the side, while the world is at rest.

use std::sync::Arc;

use emberlife_analysis::lanes::Fitter;
use emberlife_analysis::rewind::Cycle;
use emberlife_base::error::Result;
use emberlife_base::executor::in_background;
use emberlife_life::{Cells, Point};

use super::parts::{alone, lift};
use crate::control::document::{Document, LaneFinding, LaneQuestion, PATIENCE, Pending, Phase};
use crate::history::Timeline;

/// Cells of a larger number than this are not looked at as a ship, nor a world for its ships.
const MOST_IN_SHIP: u128 = 2000;
const MOST_IN_WORLD: u128 = 100_000;
/// The generations in which a ship must repeat.
const LONGEST_PERIOD: u64 = 200;

/// What there is to work out just now, if anything.
fn question(doc: &Document) -> Option<LaneQuestion> {
    let status = doc.status();
    let world = (status.head, status.goal);
    match &doc.editor.floating {
        Some(floating) if floating.snapping.is_none() => {
            Some(LaneQuestion::Floating(floating.cells.clone()))
        }
        _ if doc.clock.phase == Phase::Run || !status.is_settled => None,
        Some(floating) => {
            Some(LaneQuestion::Snapping(floating.snapping.as_ref()?.part.clone(), world))
        }
        None if doc.editor.gesture.is_some() => None,
        None => Some(LaneQuestion::Selected(doc.editor.selection?, world)),
    }
}

pub fn is_stale(doc: &Document) -> bool {
    doc.is_in_front && doc.forecast.lane_question != question(doc)
}

/// Starts on the present question, if that is new, and forgets the answer to the last.
pub fn refresh(doc: &mut Document) {
    if !is_stale(doc) {
        return;
    }
    doc.forecast.lane_question = question(doc);
    doc.forecast.next_lanes = None;
    doc.forecast.ship_lane = None;
    set_fitter(doc, None);
    match doc.forecast.lane_question.clone() {
        Some(LaneQuestion::Floating(cells)) => {
            look_for_ship(doc, async move |_| Ok(Cells::clone(&cells)))
        }
        Some(LaneQuestion::Selected(rect, _)) => {
            let carried = doc.editor.carried_in(rect, doc.status());
            look_for_ship(doc, async move |timeline| {
                let is_small = timeline.universe().population_near(rect) <= MOST_IN_WORLD as u64;
                if is_small {
                    Ok(lift(timeline.universe(), rect, carried).await?.0)
                } else {
                    Ok(Cells::default())
                }
            });
        }
        Some(LaneQuestion::Snapping(part, _)) if doc.status().population <= MOST_IN_WORLD => {
            let read = async |timeline: &mut Timeline| timeline.universe().to_pattern().await;
            doc.lend(read, move |doc, _, world| {
                let runtime = doc.status().runtime.for_quick_study();
                doc.forecast.next_lanes = Some(Pending::start(async move |progress| {
                    let patience = progress.for_at_most(PATIENCE);
                    let fitter =
                        in_background(move || Fitter::new(&runtime, &part, &world, &patience));
                    Ok(LaneFinding::Fitter(fitter.await?.into()))
                }));
            });
        }
        _ => {}
    }
}

/// Starts to find out whether the cells that `read` gives are a ship.
fn look_for_ship(doc: &mut Document, read: impl AsyncFnOnce(&Timeline) -> Result<Cells> + 'static) {
    let work =
        async move |timeline: &mut Timeline| Ok(alone(read(timeline).await?, timeline.universe()));
    doc.lend(work, |doc, _, part| {
        if !(1..=MOST_IN_SHIP).contains(&part.population()) {
            return;
        }
        let runtime = doc.status().runtime.for_quick_study();
        doc.forecast.next_lanes = Some(Pending::start(async move |progress| {
            let patience = progress.for_at_most(PATIENCE);
            let look = move || {
                let heading = Cycle::within(&runtime, &part, LONGEST_PERIOD, &patience)?.shift;
                Ok(LaneFinding::Ship { cells: part.cells, heading })
            };
            in_background(look).await
        }));
    });
}

fn set_fitter(doc: &mut Document, fitter: Option<Arc<Fitter>>) {
    let Some(floating) = &mut doc.editor.floating else { return };
    let Some(snapping) = &mut floating.snapping else { return };
    snapping.fitter = fitter;
    floating.move_to(floating.aim());
}

/// Takes in an answer that has just been worked out. Cells that turn out to be no ship have no lane.
pub fn take_findings(doc: &mut Document) {
    if is_stale(doc) {
        return;
    }
    match doc.forecast.take_lanes() {
        Some(LaneFinding::Fitter(fitter)) => set_fitter(doc, Some(fitter)),
        Some(LaneFinding::Ship { cells, heading }) if heading != Point::default() => {
            doc.forecast.ship_lane = Some((cells, heading))
        }
        _ => {}
    }
}
