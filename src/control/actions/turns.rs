//! The order in which commands and frames get the world, and what becomes of their failures.
//!
//! A *jump* is the world's run towards a goal generation, and the world is *settled* once it is
//! there. It is *seeking* if the user asked for the jump, and *running on* if it is only playing.

use emberlife_base::error::Error;

use super::{
    dispatch, exporting, files, forecasting, lanes, looking, pasting, recovery, time, touring,
};
use crate::control::command::Command;
use crate::control::document::{Clock, Document, Frame, Phase, Queue, Trigger};
use crate::control::effect::Reply;
use crate::control::shared::SharedState;

/// Carries the document's work on until it has to wait. A task that has finished with the timeline
/// yields a follow-up, which is run on the document. When no task has finished and the document is
/// idle, the next command or stage of the frame is started.
pub fn proceed(doc: &mut Document, shared: &mut SharedState) {
    loop {
        match doc.world.poll() {
            Some(Ok(follow_up)) => follow_up(doc, shared),
            Some(Err(error)) => fail(&mut doc.queue, &mut doc.clock, shared, error),
            None => {
                let has_started_more = doc.is_idle() && take_turn(doc, shared);
                if !has_started_more {
                    return;
                }
            }
        }
    }
}

/// Starts a waiting command, or else the frame's next stage. Returns whether there was either.
///
/// Commands start only between frames. A frame goes through these stages, one for each call:
///
/// ```text
/// Due -> Advancing -> Forecasting -> FindingLanes -> Previewing -> Autosaving -> Sampling -> Ready
/// ```
fn take_turn(doc: &mut Document, shared: &mut SharedState) -> bool {
    doc.queue.finish();
    doc.status().runtime.progress.end();
    // A change of rule may have removed the state that is drawn.
    if u16::from(doc.editor.state) >= doc.status().spec.rule.states() {
        doc.editor.state = 1;
    }
    let is_halted = shared.health.lost_device.is_some() || shared.health.fatal.is_some();
    if is_halted || doc.clock.phase == Phase::Exit || doc.world.timeline().is_none() {
        doc.queue.frame = Frame::Ready;
        return false;
    }
    let is_between_frames = matches!(doc.queue.frame, Frame::Ready | Frame::Due);
    let only_runs_on = doc.clock.phase == Phase::Run && doc.queue.waiting.is_empty();
    // A running world does not wait for the GPU's reports, so its figures may be `lag` generations
    // old. It must catch up with them before it does anything but run.
    if doc.status().lag > 0 && is_between_frames && !only_runs_on {
        time::catch_up(doc);
        return true;
    }
    let outcome = match (doc.queue.frame, next_command(doc, shared)) {
        (_, Some(command)) => {
            // A running world's jump is over, so any jump that this command starts is one that was
            // asked for.
            if doc.status().is_settled {
                doc.clock.is_running_on = false;
            }
            doc.queue.current = Some(command.clone());
            doc.clock.begin_command();
            doc.status().runtime.progress.begin();
            dispatch::execute_guarded(doc, shared, command)
        }
        (Frame::Due, None) => {
            doc.queue.frame = Frame::Advancing;
            time::advance(doc, shared)
        }
        (Frame::Advancing, None) => {
            doc.queue.frame = Frame::Forecasting;
            forecasting::refresh(doc, shared);
            Ok(())
        }
        (Frame::Forecasting, None) => {
            doc.queue.frame = Frame::FindingLanes;
            lanes::refresh(doc);
            Ok(())
        }
        (Frame::FindingLanes, None) => {
            doc.queue.frame = Frame::Previewing;
            exporting::refresh_preview(doc, shared);
            Ok(())
        }
        (Frame::Previewing, None) => {
            doc.queue.frame = Frame::Autosaving;
            recovery::update_autosave(doc, shared);
            Ok(())
        }
        (Frame::Autosaving, None) => {
            doc.queue.frame = Frame::Sampling;
            looking::look(doc, shared);
            Ok(())
        }
        (Frame::Sampling, None) => {
            doc.queue.frame = Frame::Ready;
            Ok(())
        }
        (Frame::Ready, None) => return false,
    };
    if let Err(error) = outcome {
        fail(&mut doc.queue, &mut doc.clock, shared, error);
    }
    true
}

/// Takes the first waiting command, if its turn has come.
fn next_command(doc: &mut Document, shared: &SharedState) -> Option<Command> {
    // No command starts before the end of a jump has been shown, or in the middle of a frame. When
    // the tab is about to change, the commands are for the next one.
    if doc.queue.is_held
        || shared.tab_change.is_some()
        || !matches!(doc.queue.frame, Frame::Ready | Frame::Due)
    {
        return None;
    }
    // Esc can arrive before the jump that it is meant for has set out. It then drops the commands
    // that wait ahead of it.
    if doc.is_seeking()
        && let Some(last_cancel) =
            doc.queue.waiting.iter().rposition(|command| *command == Command::Cancel)
    {
        doc.queue.waiting.drain(..last_cancel);
    }
    let is_ready = match doc.queue.waiting.front()? {
        // A frame that is due goes before a drag. A steady stream of drags would otherwise keep the
        // stroke from ever being shown.
        Command::Drag(_) if doc.queue.frame == Frame::Due => false,
        // Pausing need not wait for a huge world to finish its jump.
        next => doc.status().is_settled || !next.needs_world() || doc.is_paused_by(next),
    };
    if is_ready { doc.queue.waiting.pop_front() } else { None }
}

/// Reports an error. A command that met a lost device is queued again, and a world that failed to
/// advance is paused.
fn fail(queue: &mut Queue, clock: &mut Clock, shared: &mut SharedState, error: Error) {
    match (&error, &queue.current) {
        (Error::DeviceLost(_), Some(command)) => queue.waiting.push_front(command.clone()),
        // No command was under way, so there is nothing to try again.
        (Error::DeviceLost(_), None) => {}
        (Error::Interrupted, _) => return shared.tell("Cancelled"),
        _ if queue.frame == Frame::Advancing => clock.trigger(Trigger::Halt),
        _ => {}
    }
    shared.report(error);
}

pub fn take_reply(doc: &mut Document, shared: &mut SharedState, reply: Reply) {
    // These are the replies to the requests that `Document::await_reply` makes.
    if matches!(reply, Reply::Opened(..) | Reply::Entry(..) | Reply::Written(..) | Reply::Tour(..))
    {
        doc.queue.awaits_reply = false;
    }
    if let Err(error) = apply_reply(doc, shared, reply) {
        fail(&mut doc.queue, &mut doc.clock, shared, error);
    }
}

/// Hands the system's reply to the action that was waiting for it.
fn apply_reply(doc: &mut Document, shared: &mut SharedState, reply: Reply) -> Result<(), Error> {
    match reply {
        Reply::Opened(after_open, outcome) => {
            let (opened, file) = outcome?;
            files::take_world(doc, shared, *opened, file, after_open);
        }
        Reply::Entry(stamping, loaded) => pasting::stamp(doc, shared, stamping, *loaded?)?,
        Reply::Written(timeline, writing, outcome) => {
            doc.world.put_back(timeline);
            files::take_written(
                &mut doc.file,
                &mut doc.queue,
                &doc.world,
                shared,
                *writing,
                outcome,
            )?;
        }
        Reply::Tour(found) => touring::start(doc, shared, found?),
        Reply::Autosaved(Ok(())) => doc.autosave.succeeded(),
        Reply::Autosaved(Err(error)) => {
            doc.autosave.failed(doc.clock.now);
            shared.complain(format!("Autosave failed: {error}"));
        }
        Reply::Orphans(orphans) => recovery::offer(shared, orphans),
        // These belong to no one document, so `Workspace::reply` has taken them.
        Reply::Library(_) | Reply::JobProgress(_) | Reply::JobNews(_) | Reply::JobEnded(_) => {}
    }
    Ok(())
}
