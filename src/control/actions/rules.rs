//! Exploring rules: running the pattern again under another, and making a torus to run it on.
//!
//! A *soup* is a box of random cells, and a *spec* is a rule together with a grid. `doc.lend(work,
//! then)` lends the timeline to `work`, and later gives its result to `then`.

use emberlife_base::error::Result;
use emberlife_base::executor::in_background;
use emberlife_base::wording::grouped;
use emberlife_engine::Change;
use emberlife_life::{Edges, Grid, Point, Rect, Rule, RuleChoice, RuleSpec, Soup};

use super::editing::{ask_to_remove, mention_edits_set_aside};
use crate::control::command::Command;
use crate::control::document::{Document, Holds, Trigger};
use crate::control::shared::SharedState;
use crate::history::Timeline;

/// The side and the density of a soup to try rules on.
const SOUP_SIDE: i64 = 64;
const SOUP_DENSITY: f64 = 0.4;

/// How an attempt to run the pattern under another rule ended.
enum Attempt {
    /// The rule is set. This is the box round the cells that were there.
    Made(Option<Rect>),
    /// Nothing has changed, because so many cells have no place or state under that rule.
    WouldDrop(u128, RuleSpec),
}

fn soup_box(grid: Rect) -> Rect {
    Rect::centred(SOUP_SIDE, SOUP_SIDE).intersection(grid).unwrap_or(grid)
}

fn fresh_soup(spec: &RuleSpec) -> Result<Change> {
    let soup = Soup::new(SOUP_DENSITY, Soup::fresh_seed())?;
    Ok(Change::Soup { rect: soup_box(spec.grid.rect()), soup })
}

/// Notes that the last edit is none of the user's work, if there was none to save before it. A soup
/// that the viewer made, and the rules that are tried on it, are not worth a question.
fn note_own_soup(doc: &mut Document, was_saved: bool) {
    if was_saved {
        doc.file.saved = Some((doc.status().last_edit, doc.file.marks));
        doc.file.own_soup = Some(doc.status().last_edit);
        // Save must not put the soup in place of the pattern in a file.
        doc.file.holds = Holds::SomethingElse;
    }
}

/// Sets the world running after its rule or its starting pattern has been replaced. `old_bounds` is
/// the box round the cells that it had. Unless some of that is in view, the camera goes to where
/// soups are put.
fn run_again(
    doc: &mut Document,
    shared: &mut SharedState,
    old_rule: &Rule,
    old_bounds: Option<Rect>,
) {
    shared.notice = None;
    shared.preferences.settings.remember_rule(old_rule);
    shared.preferences.settings.remember_rule(&doc.status().spec.rule);
    doc.graph.forget_from(doc.status().generation);
    doc.editor.place_cursor(doc.editor.cursor, doc.status().grid());
    doc.clock.interrupt_tour();
    doc.clock.set_out_from(doc.status().generation);
    // Whatever the phase was, Restart puts the world at rest, and Toggle then runs it.
    doc.clock.trigger(Trigger::Restart);
    doc.clock.trigger(Trigger::Toggle);
    let in_view = old_bounds.and_then(|bounds| bounds.intersection(doc.view.camera.visible()));
    if in_view.is_none() {
        doc.view.fit(soup_box(doc.status().grid()).grown(SOUP_SIDE));
    }
}

/// Runs the pattern again under another rule, as one step for undo. The run begins at the start,
/// or at the last edit if that is later, so that it has everything that the user has made.
///
/// If the new rule has no place for some cells and the user has not `confirmed` their loss, the
/// world goes back to where it was and the user is asked.
pub fn try_rule(doc: &mut Document, rule: RuleChoice, confirmed: bool) -> Result<()> {
    let status = doc.status();
    // A rule that does not suit the grid is refused before the world has been taken back.
    status.spec.overridden(rule.clone()).checked()?;
    let old_rule = status.spec.rule.clone();
    let present = status.goal;
    let was_saved = !doc.has_unsaved_edits();
    let is_own_soup = doc.file.own_soup == Some(status.last_edit);
    // The generations in `edits` are listed latest first.
    let last_edit = status.edits.first().copied().unwrap_or(status.start);
    let from = last_edit.max(status.start);
    let retry = Command::TryRule { rule: rule.clone(), confirmed: true };
    let work = async move |timeline: &mut Timeline| {
        timeline.seek(from).await?;
        timeline.finish().await?;
        let spec = timeline.universe().spec().overridden(rule).checked()?;
        let dropped = timeline.universe().dropped_cells(&spec).await?;
        if dropped > 0 && !confirmed {
            timeline.seek(present).await?;
            return Ok(Attempt::WouldDrop(dropped, spec));
        }
        let cells = timeline.universe().bounds().await?;
        let mut changes = vec![Change::Rule(spec.clone())];
        // An empty world gets a soup, since it would show nothing of the rule.
        if cells.is_none() {
            changes.push(fresh_soup(&spec)?);
        }
        timeline.edit_together(changes).await?;
        Ok(Attempt::Made(cells))
    };
    doc.lend(work, move |doc, shared, attempt| match attempt {
        Attempt::WouldDrop(dropped, spec) => {
            doc.clock.set_out_from(doc.status().generation);
            ask_to_remove(shared, dropped, &spec, retry);
        }
        Attempt::Made(cells) => {
            run_again(doc, shared, &old_rule, cells);
            if is_own_soup || cells.is_none() {
                note_own_soup(doc, was_saved);
            }
            if from > doc.status().start {
                let from = grouped(from);
                shared.tell(format!("Running again from your last edit, at generation {from}"));
            }
        }
    });
    Ok(())
}

/// Replaces the starting pattern with a soup, as one step for undo.
pub fn new_soup(doc: &mut Document) -> Result<()> {
    // The rule may have been changed since the start.
    let spec = doc.status().spec.clone();
    let rule = spec.rule.clone();
    let edits = doc.status().edits.clone();
    let was_saved = !doc.has_unsaved_edits();
    let soup = fresh_soup(&spec)?;
    let work = async move |timeline: &mut Timeline| {
        timeline.seek(timeline.start()).await?;
        timeline.finish().await?;
        let cells = timeline.universe().bounds().await?;
        let mut changes = Vec::from_iter(cells.map(Change::clear));
        changes.extend([Change::Rule(spec), soup]);
        timeline.edit_together(changes).await?;
        Ok(cells)
    };
    doc.lend(work, move |doc, shared, cells| {
        run_again(doc, shared, &rule, cells);
        note_own_soup(doc, was_saved);
        mention_edits_set_aside(doc.status(), shared, &edits);
    });
    Ok(())
}

/// Makes the selection a torus, but asks first if there are cells outside it.
pub fn propose_torus(doc: &mut Document) -> Result<()> {
    let rect = doc.selection()?;
    let count = async move |timeline: &mut Timeline| timeline.universe().population_in(rect).await;
    doc.lend(count, |doc, shared, inside| {
        let make = Command::MakeTorus { confirmed: true };
        let all = doc.status().population;
        if inside == all {
            return doc.queue.waiting.push_front(make);
        }
        let text = format!(
            "The selection has {} of the {} cells, and the torus has no place for the rest. \
             Undo can bring them back.",
            grouped(inside),
            grouped(all)
        );
        shared.ask("Remove cells?", text, vec![("Remove", make)]);
    });
    Ok(())
}

/// Makes the world a torus of the size of the selection, with the selected cells moved onto it.
pub fn make_torus(doc: &mut Document) -> Result<()> {
    let rect = doc.selection()?;
    let torus = Grid::new(rect.width() as u64, rect.height() as u64, Edges::WRAP)?;
    let spec = doc.status().spec.on(torus).checked()?;
    let work = async move |timeline: &mut Timeline| {
        let cells = timeline.universe().cells_in(rect).await?;
        let middle = rect.centre();
        let cells = in_background(move || cells.moved(-middle.x, -middle.y)).await.into();
        let stamp = Change::Stamp { clear: timeline.universe().bounds().await?, cells };
        timeline.edit_together(vec![stamp, Change::Rule(spec)]).await?;
        // The timeline is told of the move, so that the places in a pattern's script move with the
        // cells.
        timeline.note_move(Point::new(-middle.x, -middle.y));
        Ok(())
    };
    doc.editor.remember_selection(doc.status().last_edit);
    doc.lend(work, |doc, _, ()| {
        doc.clock.interrupt_tour();
        doc.editor.selection = None;
        doc.editor.place_cursor(doc.editor.cursor, doc.status().grid());
        doc.queue.waiting.push_front(Command::Fit);
    });
    Ok(())
}
