//! Asking about the world: identifying, the census and the search. Each is a job.

use super::editing::{grid, selected_cells};
use crate::control::desk::{Desk, Job};
use crate::control::document::Document;
use crate::control::effect::{Effect, JobKind, Request};
use crate::control::report::{Finding, Report, Study, Subject};
use crate::files::open::Recipe;
use crate::life::{Pattern, Rect, RuleSpec};
use crate::messages::error::{Error, Result};

/// The cells of the surroundings that are shown on each side of an object that has been found.
const SURROUNDINGS: i64 = 20;

pub fn study(doc: &mut Document, desk: &Desk, kind: JobKind) -> Result<()> {
    desk.require_no_job()?;
    let spec = doc.status().spec;
    let (subject, rect, spec) = match doc.editor.selection_in(grid(doc)) {
        // A selection is taken on its own, away from the grid's edges.
        Ok(rect) => (Subject::Selection, rect, RuleSpec { rule: spec.rule, ..RuleSpec::default() }),
        Err(_) => (Subject::World, Rect::PLANE, spec),
    };
    doc.lend(
        async move |timeline| selected_cells(timeline.universe(), rect).await,
        move |doc, desk, cells| {
            let (generation, config) = (doc.status().generation, doc.status().config.clone());
            let pattern = Box::new(Pattern { cells, spec, generation, ..Pattern::default() });
            desk.requests.push((doc.id, Request::Study { kind, config, pattern, subject }));
            desk.job = Some(Job { kind, progress: 0.0 });
            doc.study = Some(Study { line: doc.status().line, report: None });
        },
    );
    Ok(())
}

pub fn search(doc: &Document, desk: &mut Desk, recipe: Recipe, soups: u64) -> Result<()> {
    desk.require_no_job()?;
    desk.requests.push((doc.id, Request::Search { config: doc.status().config.clone(), recipe, soups }));
    desk.job = Some(Job { kind: JobKind::Search, progress: 0.0 });
    Ok(())
}

pub fn find(doc: &mut Document, cells: Rect) {
    doc.editor.selection = cells.intersection(grid(doc));
    doc.view.follow = false;
    doc.view.fit(cells.grown(SURROUNDINGS));
    doc.view.hold_zoom();
}

/// Forgets what was asked about a world that is being replaced, and stops working it out.
pub fn forget(doc: &mut Document, desk: &mut Desk) {
    if doc.study.take().is_some_and(|study| study.report.is_none()) {
        desk.requests.push((doc.id, Request::CancelJob));
    }
}

/// Takes in how a job ended. `doc` is the tab that started it, if that is still open.
pub fn take_outcome(doc: Option<&mut Document>, desk: &mut Desk, outcome: Result<Finding>) {
    desk.job = None;
    let mut asking = doc.filter(|doc| doc.study.as_ref().is_some_and(|study| study.report.is_none()));
    let study = asking.as_mut().and_then(|doc| doc.study.take());
    match outcome {
        Ok(Finding::Done(text)) => desk.tell(text),
        Ok(Finding::Report(report)) if matches!(*report, Report::Haul(..)) => {
            desk.tell(report.summary());
            desk.finds = Some(*report);
            desk.effects.push(Effect::Finds);
        }
        Ok(Finding::Report(report)) => {
            let (Some(doc), Some(study)) = (asking, study) else { return };
            doc.study = Some(Study { report: Some(*report), ..study });
            match doc.answer() {
                Some(report) if doc.is_in_front => {
                    desk.tell(report.summary());
                    desk.effects.push(Effect::Answer);
                }
                Some(report) => desk.tell(format!("In the tab {}: {}", doc.file.name(), report.summary())),
                None => desk.tell("The world was edited before the answer came; ask again"),
            }
        }
        Err(Error::Interrupted) => desk.tell("Cancelled"),
        Err(error) => desk.complain(error),
    }
}
