//! Autosaving unsaved work, and offering it back after a crash.
//!
//! An *orphan* is an autosave that a viewer left behind when it ended. A file's `marks` counts the
//! changes that are not edits to the cells, such as snapshots.

use std::time::Duration;

use emberlife_base::wording;

use crate::control::command::{Command, Dialog, Listed, Question};
use crate::control::document::{Document, Schedule, Version};
use crate::control::effect::{DocumentId, Label, Request};
use crate::control::shared::SharedState;
use crate::control::thumbnail::Thumbnail;

/// Requests an autosave of unsaved work when one is due, and its deletion once the work is saved.
pub fn update_autosave(doc: &mut Document, shared: &mut SharedState) {
    if !doc.needs_autosave() {
        return forget_autosave(&mut doc.autosave, doc.id, shared);
    }
    let status = doc.world.status();
    let version = Version { edits: (status.last_edit, doc.file.marks), generation: status.goal };
    if !doc.autosave.is_due(doc.clock.now, version) {
        return;
    }
    // A new thumbnail is not worth holding up a running world for, so such a world keeps its old
    // one.
    let is_at_rest = status.is_settled && status.lag == 0;
    doc.lend(
        async move |timeline| match is_at_rest {
            true => Ok(Thumbnail::of_world(timeline.universe()).await.ok()),
            false => Ok(None),
        },
        |doc, shared, picture| {
            if let Some(picture) = picture {
                doc.file.thumbnail = picture;
            }
            if let Some(work) = doc.work() {
                shared.requests.push((doc.id, Request::Autosave(Box::new(work))));
            }
        },
    );
}

pub fn forget_autosave(autosave: &mut Schedule, id: DocumentId, shared: &mut SharedState) {
    if std::mem::take(autosave).has_file {
        shared.requests.push((id, Request::DeleteAutosave));
    }
}

/// Call this before a world is closed or replaced. If its edits went to a download, which may have
/// been cancelled, they stay behind to be offered at the next start.
pub fn keep_download(doc: &mut Document, shared: &mut SharedState) {
    if doc.file.is_download
        && let Some(work) = doc.work()
    {
        doc.file.is_download = false;
        // The document forgets that it has an autosave, so closing it deletes nothing.
        doc.autosave = Default::default();
        shared.requests.push((doc.id, Request::LeaveAutosave(Box::new(work))));
    }
}

/// Asks one question about all the worlds that were left behind.
pub fn offer(shared: &mut SharedState, orphans: Vec<(Label, Duration)>) {
    shared.orphans = orphans.len();
    let listed = |(label, age): (Label, Duration)| Listed {
        name: if label.name.is_empty() { "Untitled".into() } else { label.name },
        detail: format!("{} ago", wording::duration(age)),
        thumbnail: label.thumbnail,
    };
    let list = Vec::from_iter(orphans.into_iter().map(listed));
    let text = match &list[..] {
        [] => return,
        [only] => format!("emberlife closed with unsaved work on {}.", only.name),
        all => format!("emberlife closed with unsaved work in {} tabs.", all.len()),
    };
    let answers = vec![("Restore", Command::Recover(true)), ("Discard", Command::Recover(false))];
    let question = Question { title: "Restore your work?", text, list, answers };
    shared.show(Some(Dialog::Question(question.into())));
}
