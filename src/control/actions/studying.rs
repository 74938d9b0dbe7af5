//! Asking about the world: identifying, the census and the searches. Each is a job.
//!
//! A *job* is long work beside the viewer, and only one runs at a time. A *haul* is what a search
//! has found. The world's `head` is its last edit, which tells whether an answer still holds.

use emberlife_analysis::budgets::DEFAULT_MAX;
use emberlife_analysis::explore::ExploreRequest;
use emberlife_analysis::search::Soups;
use emberlife_base::error::{Error, Result};
use emberlife_life::{Pattern, Rect, RuleSpec};

use super::editing::selected_cells;
use crate::control::command::{Command, Dialog};
use crate::control::document::{Document, Editor, Status, View};
use crate::control::effect::{DocumentId, Effect, JobKind, Request};
use crate::control::report::{Exploration, Finding, News, Report, Study, Subject};
use crate::control::shared::{Job, SharedState};
use crate::history::Timeline;

/// The cells of the surroundings that are shown on each side of an object that has been found.
const SURROUNDINGS: i64 = 20;

/// The rules that Explore tries, which takes some seconds.
const RULES_EXPLORED: u64 = 1000;

/// The pattern to study, and which of two things it is. It is the selection if that has any cells.
/// Otherwise it is the whole world, run on until any edits and pastes that lie ahead have been
/// made.
async fn subject_of(timeline: &Timeline, selection: Option<Rect>) -> Result<(Subject, Pattern)> {
    let universe = timeline.universe();
    if let Some(rect) = selection {
        let cells = selected_cells(universe, rect).await?;
        if !cells.is_empty() {
            // A selection is taken on its own, away from the grid's edges.
            let spec = RuleSpec { rule: universe.spec().rule.clone(), ..RuleSpec::default() };
            let generation = universe.generation();
            let pattern = Pattern { cells, spec, generation, ..Pattern::default() };
            return Ok((Subject::Selection, pattern));
        }
    }
    let future = timeline.future(selected_cells(universe, Rect::PLANE).await?);
    let runtime = universe.runtime();
    let world = future.played(&runtime.for_quick_study(), DEFAULT_MAX, &runtime.progress).await?;
    Ok((Subject::World, world))
}

/// Starts Identify or Census, as `kind` says, on the selection or else the whole world.
pub fn study(doc: &mut Document, shared: &SharedState, kind: JobKind) -> Result<()> {
    shared.require_no_job()?;
    let selection = doc.selection().ok();
    doc.lend(
        async move |timeline| subject_of(timeline, selection).await,
        move |doc, shared, (subject, pattern)| {
            let runtime = doc.status().runtime.clone();
            let pattern = Box::new(pattern);
            shared.requests.push((doc.id, Request::Study { kind, runtime, pattern, subject }));
            shared.job = Some(Job { kind, progress: 0.0 });
            doc.study = Some(Study { head: doc.status().head, report: None });
        },
    );
    Ok(())
}

pub fn search(
    id: DocumentId,
    status: &Status,
    shared: &mut SharedState,
    soups: Box<Soups>,
) -> Result<()> {
    shared.require_no_job()?;
    shared.requests.push((id, Request::Search { runtime: status.runtime.clone(), soups }));
    shared.job = Some(Job { kind: JobKind::Search, progress: 0.0 });
    shared.finds = None;
    Ok(())
}

/// Starts to try rules near the world's, or near Life if that is of another kind.
pub fn explore(id: DocumentId, status: &Status, shared: &mut SharedState) -> Result<()> {
    shared.require_no_job()?;
    let mut request = Box::new(ExploreRequest::new(RULES_EXPLORED));
    if ExploreRequest::can_start_from(&status.spec.rule) {
        request.near = Some(status.spec.rule.to_string());
    }
    shared.requests.push((id, Request::Explore { runtime: status.runtime.clone(), request }));
    shared.job = Some(Job { kind: JobKind::Explore, progress: 0.0 });
    shared.exploration = Some(Exploration::default());
    Ok(())
}

/// Shows what a job says while it is still running.
pub fn take_news(shared: &mut SharedState, news: News) {
    match news {
        // Only a search's first news opens the panel.
        News::Finds(finds) => {
            let is_first = shared.finds.replace(*finds).is_none();
            if is_first {
                shared.effects.push(Effect::Finds);
            }
        }
        News::Rules(exploration) => shared.exploration = Some(exploration),
        News::Message(text) => shared.tell(text),
        News::Prompt(prompt) => drop(shared.show(Some(Dialog::Prompt(prompt)))),
    }
}

pub fn find(editor: &mut Editor, view: &mut View, grid: Rect, cells: Rect) {
    editor.selection = cells.intersection(grid);
    view.follow = false;
    view.fit(cells.grown(SURROUNDINGS));
    view.hold_zoom();
}

/// Forgets what was asked about a world that is being replaced, and stops working it out.
pub fn forget(study: &mut Option<Study>, id: DocumentId, shared: &mut SharedState) {
    if study.take().is_some_and(|study| study.report.is_none()) {
        shared.requests.push((id, Request::CancelJob));
    }
}

/// Takes in how a job ended. `doc` is the tab that started it, if that is still open.
pub fn take_outcome(
    mut doc: Option<&mut Document>,
    shared: &mut SharedState,
    outcome: Result<Finding>,
) {
    shared.job = None;
    shared.close_prompt();
    if let Ok(Finding::Script(ending)) = &outcome
        && let Some(doc) = &mut doc
    {
        doc.queue.waiting.push_back(Command::ApplyScript(ending.clone()));
    }
    // A study without a report is the question that this job was to answer. There is none if the
    // tab's world has been replaced meanwhile.
    let question = doc.as_mut().and_then(|doc| doc.study.take_if(|study| study.report.is_none()));
    match outcome {
        Ok(Finding::Done(text)) => shared.tell(text),
        Ok(Finding::Rules(exploration)) => shared.exploration = Some(exploration),
        // A script's ending has been queued above.
        Ok(Finding::Script(_)) => {}
        Ok(Finding::Traceback(text)) => drop(shared.show(Some(Dialog::Traceback(text)))),
        Ok(Finding::Report(report)) if matches!(*report, Report::Haul(..)) => {
            shared.tell(report.summary());
            shared.finds = Some(*report);
            shared.effects.push(Effect::Finds);
        }
        Ok(Finding::Report(report)) => {
            let Some(doc) = doc else { return };
            let Some(question) = question else { return };
            doc.study = Some(Study { report: Some(*report), ..question });
            // `answer` gives the report back only if the world has not been edited since the
            // question.
            match doc.answer() {
                Some(report) if doc.is_in_front => {
                    shared.tell(report.summary());
                    shared.effects.push(Effect::Answer);
                }
                Some(report) => {
                    shared.tell(format!("In the tab {}: {}", doc.file.name(), report.summary()))
                }
                None => shared.tell("The world was edited before the answer came; ask again"),
            }
        }
        Err(Error::Interrupted) => shared.tell("Cancelled"),
        Err(error) => shared.complain(error),
    }
}
