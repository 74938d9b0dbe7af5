//! Scripts written for Golly. One runs in another process, on a copy of the world, and its result
//! comes back as one edit.
//!
//! An *errand* is the script with all that it is given. `doc.lend(work, then)` lends the timeline
//! to `work`, and later gives its result to `then`.

use std::path::PathBuf;

use emberlife_base::error::Result;
use emberlife_engine::Change;
use emberlife_life::{Pattern, Rect};

use crate::control::command::Command;
use crate::control::document::{Document, Trigger};
use crate::control::effect::{Effect, JobKind, Request};
use crate::control::report::{Errand, ScriptEnding};
use crate::control::shared::{Job, SharedState};

/// Pauses the world, and asks the system to run `script` on a copy of it. The result comes to
/// `apply`.
pub fn start(doc: &mut Document, shared: &SharedState, script: PathBuf) -> Result<()> {
    shared.require_no_job()?;
    doc.clock.trigger(Trigger::Halt);
    let notes = doc.file.notes.clone();
    doc.lend(
        async move |timeline| timeline.pattern(&notes).await,
        move |doc, shared, world| {
            let selection = doc.selection().ok();
            let errand = Errand { script, world, selection, name: doc.file.name().to_string() };
            shared.requests.push((doc.id, Request::RunScript(errand.into())));
            shared.job = Some(Job { kind: JobKind::Script, progress: 0.0 });
        },
    );
    Ok(())
}

/// Gives the world what a script has made of its copy.
pub fn apply(doc: &mut Document, ending: ScriptEnding) {
    let ScriptEnding { world, generation, selection, clipboard, message, fits } = ending;
    doc.lend(
        async move |timeline| {
            // There is no `world` if the script changed neither the cells nor the rule.
            let Some(Pattern { cells, spec, .. }) = world else { return Ok(()) };
            let universe = timeline.universe();
            // The old cells go first, since the new rule or grid may have no place for them.
            let mut changes = Vec::from_iter(universe.bounds().await?.map(Change::clear));
            if spec != *universe.spec() {
                changes.push(Change::Rule(spec));
            }
            changes.push(Change::stamp(cells));
            timeline.edit_together(changes).await
        },
        move |doc, shared, ()| {
            doc.clock.interrupt_tour();
            doc.editor.selection =
                selection.and_then(|rect: Rect| rect.intersection(doc.status().grid()));
            doc.editor.place_cursor(doc.editor.cursor, doc.status().grid());
            shared.effects.extend(clipboard.map(Effect::Copy));
            // A script that only ran the world makes no edit, and the world goes to where it ended.
            if let Some(generation) = generation {
                doc.queue.waiting.push_back(Command::GoTo(generation));
            }
            if fits {
                doc.queue.waiting.push_back(Command::Fit);
            }
            shared.tell(if message.trim().is_empty() { "The script has ended" } else { &message });
        },
    );
}
