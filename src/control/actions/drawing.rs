//! What the left button and the cell cursor do.
//!
//! A *gesture* lasts from a press to its release. A *stroke* is a gesture that draws freehand.
//! `doc.lend(work, then)` lends the timeline to `work`, and later gives its result to `then`.

use emberlife_base::error::Result;
use emberlife_engine::{Change, Universe};
use emberlife_life::{Point, Rect, Rule};

use super::editing::{apply, edit};
use super::{labelling, painting, parts, pasting};
use crate::control::command::{Command, Tool};
use crate::control::document::{Clock, Document, Editor, Gesture, Trigger, View};
use crate::control::shared::SharedState;

/// The view can jump in the middle of a stroke. The pen lifts rather than cover more cells than
/// this.
const LONGEST_LINE: i64 = 1 << 20;

const OUTSIDE: &str = "That is outside the grid";

/// Goes round the rule's states, which digits alone cannot all reach.
pub fn next_state(editor: &mut Editor, rule: &Rule, shared: &mut SharedState, by: i16) {
    editor.state = (i16::from(editor.state) + by).rem_euclid(rule.states() as i16) as u8;
    shared.tell(format!("Drawing state {}", rule.describe_state(editor.state)));
}

/// Gives a cell the state that is being drawn, or erases it if it has that already. `then` gets the
/// state that the cell is left in.
pub fn toggle(doc: &mut Document, cell: Point, then: impl FnOnce(&mut Document, u8) + 'static) {
    let wanted = doc.editor.state;
    let flip = async move |universe: &Universe| {
        let present = universe.cells_in(Rect::spanning(cell, cell)).await?.get(cell);
        let state = if present == wanted { 0 } else { wanted };
        Ok((Change::Draw { points: vec![cell], state }, state))
    };
    edit(doc, flip, |doc, _, state| then(doc, state));
}

/// Puts the cell cursor away, or brings it out in the middle of the view.
pub fn toggle_cursor(editor: &mut Editor, view: &mut View, clock: &mut Clock, grid: Rect) {
    if editor.cursor.is_some() {
        editor.cursor = None;
    } else {
        let cursor = grid.nearest(view.camera.at.centre);
        editor.cursor = Some(cursor);
        clock.trigger(Trigger::Hold);
        view.reveal(cursor);
    }
}

/// Whether a press draws where the pointer goes, or a straight line to where it ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pen {
    Free,
    Straight,
}

/// The left button has gone down on `cell`. This places or takes hold of a floating paste, or else
/// uses the tool.
pub fn press(doc: &mut Document, shared: &mut SharedState, cell: Point, pen: Pen) {
    if let Some(floating) = &mut doc.editor.floating {
        if floating.follows_pointer {
            floating.point_at(cell, doc.view.camera.at.zoom);
            return pasting::place(doc, shared);
        }
        let from = floating.aim();
        doc.editor.gesture = Some(Gesture::Carrying { anchor: cell, from, has_moved: false });
        return;
    }
    let is_too_small_to_draw = doc.view.camera.at.zoom < 1.0;
    let is_selected = doc.editor.selection.is_some_and(|rect| rect.contains(cell));
    match doc.editor.tool {
        Tool::Pan => {}
        Tool::Label => labelling::press(doc, shared, cell),
        Tool::Pick | Tool::Fill if !doc.status().grid().contains(cell) => shared.tell(OUTSIDE),
        Tool::Pick => painting::pick(doc, cell),
        Tool::Fill => painting::flood(doc, cell),
        Tool::Draw if is_too_small_to_draw => shared.tell("Zoom in to draw"),
        // Once zoomed in, the draw tool pans only while the tour is running.
        Tool::Draw if doc.pans_from(cell) => {
            shared.tell("This is the tour. Pause it to draw here, or start your own world.")
        }
        Tool::Draw | Tool::Select if is_selected && pen == Pen::Free => {
            doc.editor.gesture = Some(Gesture::Moving { anchor: cell })
        }
        Tool::Draw if !doc.status().grid().contains(cell) => shared.tell(OUTSIDE),
        Tool::Draw if pen == Pen::Straight => {
            doc.editor.gesture = Some(Gesture::Line { from: cell, to: cell })
        }
        Tool::Draw => toggle(doc, cell, move |doc, state| {
            doc.editor.gesture = Some(Gesture::Stroke { last: cell, state })
        }),
        Tool::Select => {
            doc.editor.gesture = Some(Gesture::Selecting { anchor: cell });
            doc.editor.selection = None;
        }
    }
}

/// Carries the gesture under way on to `cell`, where the pointer now is.
pub fn drag(doc: &mut Document, cell: Point) {
    match doc.editor.gesture {
        // The pen lifts if the view has zoomed out until cells are smaller than pixels.
        Some(Gesture::Stroke { .. }) if doc.view.camera.at.zoom < 1.0 => doc.editor.release(),
        Some(Gesture::Stroke { last, state }) => extend_stroke(doc, last, cell, state),
        Some(Gesture::Line { from, .. }) => {
            let allowed_ends = Rect::spanning(from, from).grown(LONGEST_LINE);
            doc.editor.gesture = Some(Gesture::Line { from, to: allowed_ends.nearest(cell) });
        }
        Some(Gesture::Selecting { anchor }) => {
            doc.editor.selection = Rect::spanning(anchor, cell).intersection(doc.status().grid())
        }
        Some(Gesture::Moving { anchor }) => parts::drag(doc, cell.offset(-anchor.x, -anchor.y)),
        Some(Gesture::Carrying { anchor, from, has_moved }) => {
            let has_moved = has_moved || cell != anchor;
            if let Some(floating) = &mut doc.editor.floating
                && has_moved
            {
                floating.move_to(from.offset(cell.x - anchor.x, cell.y - anchor.y));
            }
            doc.editor.gesture = Some(Gesture::Carrying { anchor, from, has_moved });
        }
        Some(Gesture::Labelling { .. }) => labelling::drag(doc, cell),
        None => {}
    }
}

/// The left button has come up. This ends the gesture, and makes the edit of a line or a move.
pub fn release(doc: &mut Document, shared: &mut SharedState) -> Result<()> {
    let gesture = doc.editor.gesture;
    // A dragged selection floats at its offset, which `Editor::release` discards.
    let dragged_by = doc.editor.floating.as_ref().map(|floating| floating.at);
    doc.editor.release();
    match (gesture, dragged_by) {
        (Some(Gesture::Line { from, to }), _) => {
            let points = std::iter::once(from)
                .chain(from.line_to(to))
                .filter(|&point| doc.status().grid().contains(point))
                .collect();
            apply(doc, Change::Draw { points, state: doc.editor.state }, |_, _| {});
        }
        (Some(Gesture::Moving { .. }), Some(by)) if by != Point::default() => {
            parts::shift(doc, by)?
        }
        (Some(Gesture::Carrying { has_moved: false, .. }), _) => pasting::place(doc, shared),
        (Some(gesture @ Gesture::Labelling { .. }), _) => labelling::release(doc, shared, gesture),
        // A click in the selection that never became a drag is an ordinary click.
        (Some(Gesture::Moving { anchor }), None) if doc.editor.tool == Tool::Draw => {
            toggle(doc, anchor, |_, _| {})
        }
        (Some(Gesture::Moving { .. }), None) => doc.editor.selection = None,
        _ => {}
    }
    Ok(())
}

/// Gives up the gesture under way, and undoes what it has drawn.
pub fn retract(doc: &mut Document) {
    let gesture = doc.editor.gesture;
    doc.editor.release();
    match gesture {
        Some(Gesture::Stroke { .. }) => {
            doc.lend(async |timeline| timeline.undo().await, |_, _, ()| {})
        }
        Some(Gesture::Selecting { .. }) => doc.editor.selection = None,
        Some(Gesture::Carrying { from, .. }) => {
            if let Some(floating) = &mut doc.editor.floating {
                floating.move_to(from);
            }
        }
        _ => {}
    }
}

/// Draws the stroke on from `from` to `to`, as part of the same edit. A pointer reports faster than
/// a GPU answers, so the drags that are waiting are drawn in the same go.
fn extend_stroke(doc: &mut Document, from: Point, to: Point, state: u8) {
    let waiting_drags = doc.queue.waiting.iter().map_while(|command| match command {
        Command::Drag(cell) => Some(*cell),
        _ => None,
    });
    let mut points = Vec::new();
    let mut last = from;
    let mut drags_drawn = 0;
    for cell in std::iter::once(to).chain(waiting_drags) {
        if !Rect::spanning(last, last).grown(LONGEST_LINE).contains(cell) {
            break;
        }
        points.extend(last.line_to(cell).filter(|&point| doc.status().grid().contains(point)));
        last = cell;
        drags_drawn += 1;
    }
    // The first drag was longer than `LONGEST_LINE`, so the pen lifts.
    if drags_drawn == 0 {
        return doc.editor.release();
    }
    doc.lend(
        async move |timeline| {
            if points.is_empty() {
                Ok(())
            } else {
                timeline.extend_edit(Change::Draw { points, state }).await
            }
        },
        move |doc, _, ()| {
            doc.editor.gesture = Some(Gesture::Stroke { last, state });
            // The first drag is this command. The others are still in the queue.
            for _ in 1..drags_drawn {
                doc.queue.waiting.pop_front_if(|command| matches!(command, Command::Drag(_)));
            }
        },
    );
}
