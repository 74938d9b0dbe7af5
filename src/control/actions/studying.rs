//! Asking about the world: identifying, the census and the search. Each is a job.

use super::editing::{grid, selected_cells};
use crate::control::desk::{Desk, Job};
use crate::control::document::Document;
use crate::control::effect::{JobKind, Request};
use crate::control::report::Subject;
use crate::files::open::Recipe;
use crate::life::{Pattern, Rect, RuleSpec};
use crate::messages::error::Result;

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
}
