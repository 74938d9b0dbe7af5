//! The label tool, and labels that move with a selection.
//!
//! Labels and arrows are commands in the pattern's comments. So that Undo can take a change of them
//! back, each *version* of the comments is kept, and the timeline remembers its number.

use emberlife_base::error::{Error, Result};
use emberlife_life::{Notes, Point};

use super::scripts;
use crate::control::command::{Command, Dialog, LabelTarget};
use crate::control::document::{Document, Gesture};
use crate::control::shared::SharedState;
use crate::history::Timeline;
use crate::script::Show;
use crate::script::labels::Grip;

/// Gives the tab other comments, and shows the labels in them. The rest of the script plays on.
fn show(doc: &mut Document, comments: Vec<String>) {
    let frame = doc.script_state.show.frame;
    doc.file.notes.comments = comments;
    // The places have been counted from this frame, which must not follow the cells from now on.
    doc.file.notes.frame = Some(frame);
    doc.file.marks += 1;
    doc.script_state.show = Show::new(&doc.file.notes, frame);
    doc.script_state.show.moves.clone_from(&doc.world.status().moves);
    doc.queue.has_news = true;
}

/// Makes the comments a new version, as a part of the last step for undo.
fn add_version(doc: &mut Document, comments: Vec<String>) {
    scripts::begin_version(doc);
    show(doc, comments);
}

/// Changes the labels, as a step of its own for undo.
fn change(doc: &mut Document, comments: Vec<String>) {
    if comments != doc.file.notes.comments {
        doc.world.change(Timeline::begin_step);
        doc.clock.interrupt_tour();
        doc.editor.carried_labels = None;
        add_version(doc, comments);
    }
}

/// Brings back the comments that go with the place in the history that Undo or Redo has led to.
pub fn follow_history(doc: &mut Document, shared: &SharedState) {
    let wanted = doc.status().labels;
    let Some(comments) = doc.file.label_versions.go_to(wanted, &doc.file.notes.comments) else {
        return;
    };
    let notes = Notes { comments, ..doc.file.notes.clone() };
    let present = &doc.script_state.show;
    if !shared.ignores_scripts && Show::new(&notes, present.frame).pastes() == present.pastes() {
        return show(doc, notes.comments);
    }
    doc.file.notes = notes;
    doc.file.marks += 1;
    scripts::reread(doc, shared);
}

/// Moves some handles as a part of the edit that has just been made.
pub fn carry(doc: &mut Document, grips: &[Grip], way: impl Fn(Point) -> Point) {
    if !grips.is_empty() {
        add_version(doc, doc.labels().moved(grips, way));
    }
}

pub fn press(doc: &mut Document, shared: &mut SharedState, cell: Point) {
    if shared.ignores_scripts {
        return shared.tell("Labels are a viewer script. Turn on View > Obey viewer scripts.");
    }
    let grip = doc.labels().grip_at(cell, doc.view.lens());
    doc.editor.gesture = Some(Gesture::Labelling { from: cell, to: cell, grip, has_moved: false });
}

/// Moves what the gesture holds. If it holds nothing, it is drawing an arrow.
pub fn drag(doc: &mut Document, cell: Point) {
    let Some(Gesture::Labelling { from, to, grip, has_moved }) = doc.editor.gesture else { return };
    if cell == to {
        return;
    }
    if let Some(grip) = grip {
        let comments = doc.labels().moved(&[grip], |at| at.offset(cell.x - to.x, cell.y - to.y));
        // The whole drag is one step for undo.
        if has_moved { show(doc, comments) } else { change(doc, comments) }
    }
    doc.editor.gesture = Some(Gesture::Labelling { from, to: cell, grip, has_moved: true });
}

/// Ends a gesture of the label tool. A click asks for a label's text, or whether to delete an arrow.
pub fn release(doc: &mut Document, shared: &mut SharedState, gesture: Gesture) {
    let Gesture::Labelling { from, to, grip, has_moved } = gesture else { return };
    match grip {
        None if from != to => change(doc, doc.labels().with_arrow(from, to, doc.view.lens())),
        None => drop(shared.show(Some(Dialog::Label(LabelTarget::New(from))))),
        Some(_) if has_moved => {}
        Some(Grip { number, .. }) if doc.labels().text(number).is_some() => {
            shared.show(Some(Dialog::Label(LabelTarget::Old(number))));
        }
        Some(Grip { number, .. }) => {
            let delete = Command::SetLabel(LabelTarget::Old(number), String::new());
            let text = "To move it, drag it or one of its ends.".into();
            shared.ask("Delete this arrow?", text, vec![("Delete", delete)]);
        }
    }
}

/// An empty text deletes a label or an arrow.
pub fn set_text(doc: &mut Document, target: LabelTarget, text: &str) -> Result<()> {
    let labels = doc.labels();
    let text = text.trim();
    let comments = match target {
        LabelTarget::New(_) if text.is_empty() => {
            return Err(Error::invalid("a label needs a text"));
        }
        LabelTarget::New(cell) => labels.with_label(cell, text, doc.view.lens()),
        // The text may hold a script's variables, which stay so unless it is changed.
        LabelTarget::Old(number) if labels.text(number).as_deref() == Some(text) => return Ok(()),
        LabelTarget::Old(number) => labels.reworded(number, text),
    };
    change(doc, comments);
    Ok(())
}
