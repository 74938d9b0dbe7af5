//! Playing a tour, making one of the open tabs, and making tabs of one.
//!
//! A *stop* is one pattern of a tour. A *draft* is a tour that is being gathered: each tab adds its
//! own stop when its turn comes, and the workspace has the file written once all have.

use emberlife_base::error::Result;
use emberlife_base::executor::in_background;

use super::files;
use crate::control::caption;
use crate::control::command::Command;
use crate::control::document::{Document, Phase};
use crate::control::effect::{AfterOpen, FoundTour, Origin};
use crate::control::shared::{DraftStop, SharedState, TabChange};
use crate::control::tour::{Stop, Touring};
use crate::files::patterns;
use crate::files::recipe::Recipe;
use crate::history::Timeline;

/// Opens the tour's first stop.
pub fn start(doc: &mut Document, shared: &mut SharedState, found: FoundTour) {
    let FoundTour { tour, trouble, file } = found;
    shared.tour_file = file.as_ref().map(|file| file.path.clone());
    if let Some(file) = file {
        shared.preferences.settings.remember(file.path);
    }
    // A new world keeps only an error that is made here, and no earlier one.
    shared.notice = None;
    if let Some(trouble) = trouble {
        shared.complain(format!("{trouble}. Playing the built-in tour."));
    }
    visit(doc, shared, Touring::new(tour));
}

/// Where a clicker's key leads, when that is not to another stop: with no tour it goes through the
/// tabs, and at a tour's end it goes nowhere. Returns whether this was such a case.
pub fn stays(doc: &Document, shared: &mut SharedState, by: isize) -> bool {
    match &doc.clock.tour {
        None => shared.tab_change = Some(TabChange::By(by)),
        Some(touring) if touring.moved(by).is_none() => {}
        Some(_) => return false,
    }
    true
}

/// Goes so many stops on.
pub fn go(doc: &mut Document, shared: &mut SharedState, by: isize) {
    let Some(next) = doc.clock.tour.as_ref().and_then(|touring| touring.moved(by)) else { return };
    // If the stop cannot be opened, a tour that plays by itself must not try it in every frame.
    doc.clock.interrupt_tour();
    visit(doc, shared, next);
}

fn visit(doc: &mut Document, shared: &mut SharedState, touring: Touring) {
    let origin = Origin::Stop(touring.stop().clone());
    files::request_opening(doc, shared, origin, Recipe::default(), AfterOpen::Tour(touring));
}

/// Opens each stop of the tour that is playing in a new tab, where it can be changed.
pub fn open_as_tabs(doc: &mut Document) {
    let Some(touring) = &doc.clock.tour else { return };
    // The waiting commands move to each new tab in turn. The first stop takes the tour's own tab.
    for (index, stop) in touring.tour.stops.iter().enumerate().rev() {
        // The user has been asked about any edits already.
        let open = Command::OpenStop(Box::new(stop.clone()));
        doc.queue.waiting.push_front(Command::Discarding(open.into()));
        if index > 0 {
            doc.queue.waiting.push_front(Command::NewTab);
        }
    }
}

pub fn open_stop(doc: &mut Document, shared: &mut SharedState, stop: Stop) {
    let origin = Origin::Stop(stop.clone());
    files::request_opening(doc, shared, origin, Recipe::default(), AfterOpen::Stop(stop));
}

/// Adds this tab to the draft as a stop that waits.
///
/// - A paused tab gives the generation that it shows, and opens at rest.
/// - Any other runs when it opens. It starts from its start, or from its last edit if that is later.
pub fn add_to_draft(doc: &mut Document) {
    let status = doc.status();
    let present = status.goal;
    let is_paused = doc.clock.phase == Phase::Pause;
    let last_edit = status.edits.iter().copied().find(|&generation| generation <= present);
    let first =
        if is_paused { present } else { last_edit.unwrap_or(0).max(status.start).min(present) };
    let mut stop = Stop::default().with_view(doc.view.stage());
    stop.caption = doc.narration();
    stop.title = Some(doc.file.name());
    stop.generations = if is_paused { Some(0) } else { None };
    stop.wait = true;
    stop.explain = doc.view.explain;
    stop.speed = Some(doc.clock.playback.speed.rate().map_or(u32::MAX.into(), |rate| rate as u64));
    let notes = caption::replaced(&doc.file.notes, "");
    let kept_edit = doc.file.saved.map(|(edit, _)| edit);

    let read = async move |timeline: &mut Timeline| -> Result<_> {
        timeline.seek(first).await?;
        timeline.finish().await?;
        let pattern = timeline.pattern(&notes).await?;
        let has_everything =
            timeline.shows_edits_since(kept_edit) && timeline.snapshots().is_empty();
        timeline.seek(present).await?;
        timeline.finish().await?;
        Ok((in_background(move || patterns::exact_text(&pattern)).await?, has_everything))
    };
    doc.lend(read, move |doc, shared, (text, has_everything)| {
        stop.cells = Some(text);
        // A tab with a file of its own is still to be saved there.
        let is_saved = has_everything && doc.file.path.is_none();
        let saves = if is_saved { Some((doc.status().last_edit, doc.file.marks)) } else { None };
        if let Some(draft) = &mut shared.tour_draft {
            draft.stops.insert(doc.id, DraftStop { stop, saves });
        }
    });
}
