//! Edits that repaint the selection or an area. Each is one step for undo.
//!
//! An edit's *plan* reads the world and returns the change to make. A *stamp* is a change that
//! empties the box `clear` and then adds `cells`.

use emberlife_base::error::Result;
use emberlife_base::executor::in_background;
use emberlife_engine::{Change, Universe};
use emberlife_life::{Cells, Point, Rect};

use super::editing::edit;
use crate::control::command::Tool;
use crate::control::document::Document;

/// Replaces the selection's cells with what `paint` makes of them and of their box.
fn repaint(
    doc: &mut Document,
    paint: impl FnOnce(Cells, Rect) -> Result<Cells> + Send + 'static,
) -> Result<()> {
    let rect = doc.selection()?;
    let plan = async move |universe: &Universe| {
        let cells = universe.cells_in(rect).await?;
        let cells = in_background(move || paint(cells, rect)).await?;
        Ok((Change::Stamp { clear: Some(rect), cells: cells.into() }, ()))
    };
    edit(doc, plan, |_, _, ()| {});
    Ok(())
}

pub fn invert(doc: &mut Document) -> Result<()> {
    // A selection that is too large to fill is refused before any of it is read.
    Cells::check_paintable(doc.selection()?)?;
    // Dead cells must come alive even while the state in hand is 0, the eraser.
    let state = doc.editor.state.max(1);
    repaint(doc, move |cells, rect| cells.inverted(rect, state))
}

pub fn tile(doc: &mut Document, gap: Point) -> Result<()> {
    Cells::check_paintable(doc.selection()?)?;
    repaint(doc, move |cells, rect| cells.tiled(rect, gap))
}

pub fn change_state(doc: &mut Document, from: u8, to: u8) -> Result<()> {
    doc.status().spec.check_fit(None, from.max(to))?;
    repaint(doc, move |cells, rect| cells.with_state_changed(rect, from, to))
}

pub fn clear_outside(doc: &mut Document) -> Result<()> {
    let rect = doc.selection()?;
    let plan = async move |universe: &Universe| {
        let cells = universe.cells_in(rect).await?.into();
        Ok((Change::Stamp { clear: universe.bounds().await?, cells }, ()))
    };
    edit(doc, plan, |_, _, ()| {});
    Ok(())
}

/// Fills the area round `cell` with the state that is being drawn, or erases it if it has that
/// state already. If the cell is in the selection, the fill stays within that.
pub fn flood(doc: &mut Document, cell: Point) {
    let selection = doc.selection().ok().filter(|rect| rect.contains(cell));
    let walls = selection.unwrap_or(doc.status().grid());
    let wanted = doc.editor.state;
    let plan = async move |universe: &Universe| {
        // A fill can reach only so far from `cell`, so only that box is read.
        let limits = Cells::flood_limits(cell);
        let mut cells = universe.cells_in(limits).await?.flattened(limits);
        in_background(move || {
            let state = if cells.get(cell) == wanted { 0 } else { wanted };
            let covered = cells.flood(cell, walls, state)?;
            Ok((Change::Stamp { clear: Some(covered), cells: cells.cropped(covered).into() }, ()))
        })
        .await
    };
    edit(doc, plan, |_, _, ()| {});
}

/// Takes a cell's state as the one to draw, and returns to drawing.
pub fn pick(doc: &mut Document, cell: Point) {
    doc.lend(
        async move |timeline| timeline.universe().cells_in(Rect::spanning(cell, cell)).await,
        move |doc, shared, cells| {
            doc.editor.state = cells.get(cell);
            doc.editor.tool = Tool::Draw;
            let state = doc.status().spec.rule.describe_state(doc.editor.state);
            shared.tell(format!("Drawing state {state}"));
        },
    );
}
