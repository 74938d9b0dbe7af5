//! Making an edit, and the edits that take the selection or the world as a whole.
//!
//! A *spec* is a rule together with a grid. Later edits are *set aside* when a new edit is made at
//! an earlier generation. `doc.lend(work, then)` lends the timeline to `work`, and later gives its
//! result to `then`.

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::in_background;
use emberlife_base::wording::grouped;
use emberlife_engine::{Change, Universe};
use emberlife_life::{Cells, Marks, Point, Rect, RuleSpec, Soup};

use crate::control::command::Command;
use crate::control::document::{Document, Status};
use crate::control::shared::SharedState;
use crate::history::Timeline;

/// The most cells that are spelt out for the clipboard, or identified.
const MOST_HANDLED: u64 = 1 << 25;

const FILL_DENSITY: f64 = 0.5;

/// Reads the cells of `rect`, but refuses if it may hold more than `MOST_HANDLED`.
pub(super) async fn selected_cells(universe: &Universe, rect: Rect) -> Result<Cells> {
    if universe.population_near(rect) > MOST_HANDLED {
        return Err(Error::invalid(format!(
            "a selection of more than {} cells is too large for this",
            grouped(MOST_HANDLED)
        )));
    }
    universe.cells_in(rect).await
}

/// Makes the change that `plan` works out, as one step for undo. Whatever else `plan` returns is
/// passed to `then`, which runs once the change is made.
pub(super) fn edit<T: 'static>(
    doc: &mut Document,
    plan: impl AsyncFnOnce(&Universe) -> Result<(Change, T)> + 'static,
    then: impl FnOnce(&mut Document, &mut SharedState, T) + 'static,
) {
    let work = async move |timeline: &mut Timeline| {
        let (change, answer) = plan(timeline.universe()).await?;
        timeline.edit(change).await.map(|()| answer)
    };
    edit_with(doc, work, then);
}

/// Runs `work`, which edits the timeline itself, and then does what follows any edit: interrupts the
/// tour, clears an old error, calls `then`, and says if later edits were set aside.
fn edit_with<T: 'static>(
    doc: &mut Document,
    work: impl AsyncFnOnce(&mut Timeline) -> Result<T> + 'static,
    then: impl FnOnce(&mut Document, &mut SharedState, T) + 'static,
) {
    let edits = doc.status().edits.clone();
    doc.editor.remember_selection(doc.status().last_edit);
    doc.lend(work, move |doc, shared, answer| {
        doc.clock.interrupt_tour();
        shared.notice.take_if(|notice| notice.is_error);
        then(doc, shared, answer);
        mention_edits_set_aside(doc.status(), shared, &edits);
    });
}

/// Says so if the present line of history lacks some of the edits that it had `before`.
pub(super) fn mention_edits_set_aside(status: &Status, shared: &mut SharedState, before: &[u64]) {
    if !status.edits.ends_with(before) {
        shared.tell("Later edits were set aside. Undo (Ctrl+Z) brings them back.");
    }
}

/// Makes a change that is known without reading the cells, as one step for undo.
pub(super) fn apply(
    doc: &mut Document,
    change: Change,
    then: impl FnOnce(&mut Document, &mut SharedState) + 'static,
) {
    edit(doc, async move |_| Ok((change, ())), |doc, shared, ()| then(doc, shared));
}

pub fn clear(doc: &mut Document, rect: Rect) {
    apply(doc, Change::clear(rect), |_, _| {});
}

pub fn random_fill(doc: &mut Document) -> Result<()> {
    // With nothing selected, the fill covers a finite grid, or else the part in view.
    let in_view = doc.view.camera.visible().intersection(doc.status().grid());
    let fallback = doc.status().spec.grid.finite_rect().or(in_view);
    let rect = match doc.selection() {
        Ok(selection) => selection,
        Err(nothing_selected) => fallback.ok_or(nothing_selected)?,
    };
    let soup = Soup::new(FILL_DENSITY, Soup::fresh_seed())?;
    apply(doc, Change::Soup { rect, soup }, |_, _| {});
    Ok(())
}

pub fn set_spec(doc: &mut Document, spec: &RuleSpec) {
    apply(doc, Change::Rule(spec.clone()), |doc, shared| {
        shared.preferences.settings.remember_rule(&doc.status().spec.rule);
        // A smaller grid may have left the cursor outside.
        doc.editor.place_cursor(doc.editor.cursor, doc.status().grid())
    });
}

/// Turns a rule into its History variant, in which cells leave a trail. A rule that has marks
/// already (History, Super or Investigator) goes back to its base rule.
pub fn toggle_history(doc: &mut Document) -> Result<()> {
    let old = doc.status().spec.clone();
    let marks = if old.rule.marks().is_some() { None } else { Some(Marks::History) };
    let rule = old.rule.with_marks(marks)?;
    let spec = RuleSpec { rule: rule.clone(), ..old };
    // Investigator's extra states act on their neighbours, so the user is asked before losing them.
    if old.rule.marks() == Some(Marks::Investigator) {
        propose_spec(doc, spec);
        return Ok(());
    }
    apply(doc, Change::Rule(spec), move |_, shared| match rule.marks() {
        Some(_) => shared.tell(format!("{rule}: cells now leave a blue trail")),
        None => shared.tell(format!("{rule}: the marks are gone. Undo brings them back.")),
    });
    Ok(())
}

/// Sets the rule and grid to `spec`, but asks first if cells would be lost. If the pattern would
/// fit the new grid once moved, the question also offers to centre it.
pub fn propose_spec(doc: &mut Document, spec: RuleSpec) {
    let proposed = spec.clone();
    doc.lend(
        async move |timeline| match timeline.universe().dropped_cells(&proposed).await? {
            0 => Ok(None),
            lost => Ok(Some((lost, timeline.universe().bounds().await?))),
        },
        // `losses` is the number of cells that `spec` would drop and the box round all the cells,
        // or `None` if it would drop none.
        move |doc, shared, losses| {
            let Some((lost, bounds)) = losses else { return set_spec(doc, &spec) };
            let room = spec.grid.rect();
            let remove = Command::SetRule { spec: spec.clone(), confirmed: true };
            let fits_only_if_moved = |bounds| !room.encloses(bounds) && room.has_room_for(bounds);
            if bounds.is_some_and(fits_only_if_moved) {
                let grid = spec.grid.describe();
                let lost = grouped(lost);
                let text = format!(
                    "The pattern fits the {grid} only if it is moved. \
                     Left in place, it loses {lost} cells."
                );
                let centre = ("Centre", Command::CentreOn(spec.clone()));
                shared.ask("Centre the pattern?", text, vec![centre, ("Remove", remove)]);
            } else {
                ask_to_remove(shared, lost, &spec, remove);
            }
        },
    );
}

/// Asks whether to go on with `remove`, which drops the `lost` cells that do not fit `spec`.
pub(super) fn ask_to_remove(
    shared: &mut SharedState,
    lost: u128,
    spec: &RuleSpec,
    remove: Command,
) {
    let lost = grouped(lost);
    let text =
        format!("{lost} cells have no place or state under {spec}. Undo can bring them back.");
    shared.ask("Remove cells?", text, vec![("Remove", remove)]);
}

/// Moves the pattern to the origin, so that it fits the grid of `spec`, and then sets that.
pub fn centre_on(doc: &mut Document, spec: RuleSpec) {
    let centre = async |timeline: &mut Timeline| {
        let bounds = timeline.universe().bounds().await?.unwrap_or(Rect::centred(1, 1));
        let cells = timeline.universe().cells_in(bounds).await?;
        let by = Point::new(-bounds.centre().x, -bounds.centre().y);
        let cells = in_background(move || cells.moved(by.x, by.y)).await;
        timeline.edit(Change::Stamp { clear: Some(bounds), cells: cells.into() }).await?;
        timeline.note_move(by);
        Ok(())
    };
    edit_with(doc, centre, move |doc, _, ()| {
        doc.editor.selection = None;
        // Both commands go to the front of the queue, so SetRule runs first and Fit after it.
        doc.queue.waiting.push_front(Command::Fit);
        // This asks again if the new rule lacks some cells' states.
        doc.queue.waiting.push_front(Command::SetRule { spec: spec.clone(), confirmed: false });
    });
}
