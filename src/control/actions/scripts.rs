//! A pattern's script in a tab: starting it, changing it, turning it off and posting it.
//!
//! The script is written in the pattern's comments, which are part of its *notes*. A *show* is the
//! script, ready to play. Its *pastes* are the cells that it adds at given generations.

use emberlife_base::error::Error;
use emberlife_base::executor::in_background;
use emberlife_base::wording::grouped;
use emberlife_life::Notes;

use crate::control::document::{Clock, Document, Graph, ScriptState, Status};
use crate::control::effect::Effect;
use crate::control::shared::SharedState;
use crate::files::patterns;
use crate::history::Timeline;
use crate::script::{Show, placement};

/// Starts the script `show` in a tab, in place of any earlier one. It sets the colours, unless the
/// user insists on a palette. The user's own speed is put back, and then replaced if the script has
/// one.
pub fn begin(
    script_state: &mut ScriptState,
    clock: &mut Clock,
    status: &Status,
    shared: &SharedState,
    show: Show,
) {
    *script_state = ScriptState::new(show, status.goal);
    script_state.sets_colours &= !shared.insists_on_palette;
    clock.playback.return_speed();
    script_state.take_speed(&mut clock.playback);
}

/// Reads the script afresh. If its pastes are not what they were, the world is replayed with them.
pub(super) fn reread(doc: &mut Document, shared: &SharedState) {
    let notes = if shared.ignores_scripts { Notes::default() } else { doc.file.notes.clone() };
    let old_pastes = doc.script_state.show.pastes();
    let work = async move |timeline: &mut Timeline| {
        let show = timeline.show(&notes);
        if let Some(fault) = &show.script.refusal {
            return Err(Error::invalid(format!("the script is not obeyed, since {}", fault.cause)));
        }
        let has_other_pastes = show.pastes() != old_pastes;
        if has_other_pastes {
            timeline.set_pastes(show.pastes()).await?;
        }
        Ok((show, has_other_pastes))
    };
    doc.lend(work, |doc, shared, (show, has_other_pastes)| {
        if has_other_pastes {
            doc.graph = Graph::default();
            doc.study = None;
            doc.clock.set_out_from(doc.status().generation);
        }
        let has_or_had_script = !show.script.is_empty() || !doc.script_state.show.script.is_empty();
        if has_or_had_script {
            begin(&mut doc.script_state, &mut doc.clock, doc.world.status(), shared, show);
            doc.script_state.take_camera();
        }
    });
}

pub fn toggle(doc: &mut Document, shared: &mut SharedState) {
    shared.ignores_scripts ^= true;
    reread(doc, shared);
}

/// Keeps the present comments for Undo, and returns the number of the version that follows them.
pub(super) fn begin_version(doc: &mut Document) -> usize {
    let version = doc.file.label_versions.add(&doc.file.notes.comments);
    doc.world.change(|timeline| timeline.note_labels(version));
    version
}

/// Starts a step for undo before the comments are typed in. A run of typing is one step.
fn begin_typing(doc: &mut Document) {
    if doc.file.label_versions.typed != Some(doc.status().labels) {
        doc.world.change(Timeline::begin_step);
        let version = begin_version(doc);
        doc.file.label_versions.typed = Some(version);
    }
}

/// Replaces the world's name, author and comments, and reads any script in them afresh.
/// `notes.frame`, the box that the script's coordinates are counted from, keeps its old value.
pub fn set_notes(doc: &mut Document, shared: &SharedState, notes: Notes) {
    let notes = Notes { frame: doc.file.notes.frame, ..notes };
    if doc.file.notes.comments != notes.comments {
        begin_typing(doc);
    }
    if doc.file.notes != notes {
        doc.file.notes = notes;
        // `marks` counts unsaved changes that are not edits to the cells.
        doc.file.marks += 1;
        doc.clock.interrupt_tour();
        reread(doc, shared);
    }
}

/// Copies the world with its comments. `with_view` adds a script that opens it at the present view
/// and speed.
pub fn copy_for_posting(doc: &mut Document, with_view: bool) {
    let notes = doc.file.notes.clone();
    let mut view = doc.view.camera.at;
    // A script's zoom is in points, and the camera's in pixels.
    view.zoom /= doc.view.density;
    let speed = doc.clock.playback.speed.as_script();
    let work = async move |timeline: &mut Timeline| {
        let mut pattern = timeline.pattern(&notes).await?;
        if with_view {
            placement::set_opening_view(&mut pattern, view, speed);
        }
        in_background(move || Ok((patterns::posting_text(&pattern)?, pattern.population()))).await
    };
    doc.lend(work, |doc, shared, (text, population)| {
        let left_out = match doc.editor.floating {
            Some(_) => ". The floating cells are left out until you place them.",
            None => "",
        };
        shared.tell(format!("Copied {} cells with their comments{left_out}", grouped(population)));
        shared.effects.push(Effect::Copy(text));
    });
}
