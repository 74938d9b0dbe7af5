//! Each command, and where it is carried out.

use super::time::Trip;
use super::{editing, files, time};
use crate::control::command::Command;
use crate::control::desk::Desk;
use crate::control::document::{Document, Phase, Trigger};
use crate::control::effect::{Effect, JobKind, Origin, Request};

use crate::files::open::{Recipe, Source};
use crate::life::{Pattern, Point};
use crate::messages::error::Result;

/// Carries out a command that need not wait its turn, and queues any other.
pub fn accept(doc: &mut Document, desk: &mut Desk, command: Command) {
    if command == Command::Cancel && desk.dialog.is_none() && doc.labour().is_some() {
        doc.queue.waiting.clear();
        return doc.status().config.watch.cancel();
    }
    let interrupts = desk.dialog.is_some() || desk.job.is_some() || doc.is_seeking() || !doc.is_behind();
    if command.is_cosmetic() || (command == Command::Cancel && interrupts) {
        if command == Command::Cancel && desk.dialog.is_none() && desk.job.is_none() && doc.is_seeking() {
            doc.queue.waiting.clear();
        }
        if let Err(error) = execute(doc, desk, command) {
            desk.report(error);
        }
        return;
    }
    if doc.is_paused_by(&command) && !doc.is_behind() {
        return time::pause(doc);
    }
    let supersedes = command.leaves_world() || matches!(command, Command::GoTo(_) | Command::Reset);
    if supersedes || (doc.clock.is_running_on && command.needs_world()) {
        doc.world.stop_soon();
    }
    doc.queue.push(match (command, &doc.editor.floating) {
        // Unless the pointer has come from elsewhere, a paste lands where it is shown.
        (Command::Press(cell), Some(floating)) if doc.view.hovered() == Some(cell) => {
            Command::Press(floating.at)
        }
        (command, _) => command,
    });
}

/// Asks first if the command would lose work.
pub fn execute_guarded(doc: &mut Document, desk: &mut Desk, command: Command) -> Result<()> {
    if command == Command::Quit && desk.job.as_ref().is_some_and(|job| job.kind == JobKind::Film) {
        let text = "A film is being exported, and quitting would discard it.".into();
        desk.ask("Stop the export?", text, vec![("Quit", Command::QuitExporting)]);
    } else if command.leaves_world() && doc.has_unsaved_edits() {
        let text = format!("{} has edits that are not saved.", doc.file.name());
        let (save, discard) =
            (Command::SaveThen(command.clone().into()), Command::Discarding(command.into()));
        desk.ask("Save your edits?", text, vec![("Save", save), ("Discard", discard)]);
    } else {
        execute(doc, desk, command)?;
    }
    Ok(())
}

fn execute(doc: &mut Document, desk: &mut Desk, command: Command) -> Result<()> {
    use Command::*;
    let (status, speed) = (doc.status(), doc.clock.playback.speed);
    let (goal, grid) = (status.goal, status.spec.grid.rect());
    match command {
        Play if doc.editor.floating.is_some() => editing::place_paste(doc),
        Play => doc.clock.trigger(Trigger::Toggle),
        Nudge if let Some(cursor) = doc.editor.cursor => editing::toggle(doc, cursor, |_, _| {}),
        Nudge if doc.clock.phase == Phase::Run => doc.clock.trigger(Trigger::Halt),
        Nudge => time::travel(doc, Trip::To(goal.saturating_add(1))),
        Step => time::travel(doc, Trip::To(goal.saturating_add(speed.step()))),
        Back if goal == *status.span.start() => desk.tell("This is the first generation"),
        Back => time::travel(doc, Trip::To(goal - 1)),
        GoTo(generation) => time::travel(doc, Trip::To(generation)),
        Reset => time::travel(doc, Trip::Reset),
        Faster => doc.clock.playback.faster(),
        Slower => doc.clock.playback.slower(),
        SetSpeed(speed) => doc.clock.playback.speed = speed,
        Tour => doc.await_reply(desk, Request::ReadTour),

        Zoom(factor) => doc.view.zoom(factor, grid.width().max(grid.height())),
        Pan(dx, dy) => doc.view.pan(dx, dy),
        Arrow { dx, dy, select } => doc.editor.arrow(&mut doc.view, grid, Point::new(dx, dy), select),
        Hover(pointer) => doc.editor.hover(&mut doc.view, pointer),
        Fit => doc.lend(
            async |timeline| timeline.universe().bounds().await,
            |doc, _, cells| doc.view.fit_next(doc.world.status().spec.grid.finite_rect(), cells),
        ),
        Follow => doc.view.follow ^= true,
        GridLines => doc.view.grid_lines ^= true,
        Explain => doc.view.explain ^= true,
        NextPalette => desk.preferences.next_palette(),
        SetPalette(index) => desk.preferences.choose_palette(index),
        Scale(steps) => desk.preferences.settings.rescale(steps),

        SetTool(tool) => doc.editor.tool = tool,
        KeyboardEditing => editing::toggle_cursor(doc),
        Press(cell) => editing::press(doc, desk, cell),
        Drag(cell) => editing::drag(doc, cell),
        Release => doc.editor.release(),
        SelectAll => doc.lend(
            async |timeline| timeline.universe().bounds().await,
            |doc, _, cells| doc.editor.selection = cells,
        ),
        Copy => editing::copy(doc, |_, _| {})?,
        Cut => editing::copy(doc, editing::clear)?,
        Paste => desk.effects.push(Effect::Paste),
        PasteText(text) => editing::float(doc, desk, files::read_clipboard(doc, &text)?)?,
        Stamp(id) => doc.await_reply(desk, Request::ReadEntry { id, budget: status.config.budget }),
        Delete => editing::clear(doc, doc.editor.selection_in(grid)?),
        Turn(turn) => editing::turn(doc, turn)?,
        RandomFill => editing::random_fill(doc)?,
        Undo if status.can_undo => time::travel(doc, Trip::Undo),
        Redo if status.can_redo => time::travel(doc, Trip::Redo),
        Undo => desk.tell("Nothing to undo"),
        Redo => desk.tell("Nothing to redo"),
        SetRule { spec, .. } if spec == status.spec => {}
        SetRule { spec, confirmed: true } => editing::set_spec(doc, spec),
        SetRule { spec, confirmed: false } => editing::propose_spec(doc, spec),
        CentreOn(spec) => editing::centre_on(doc, spec),
        Identify => editing::identify(doc, desk)?,
        Mark(name) => time::mark(doc, &name),
        ReturnTo(name) => time::travel(doc, Trip::Snapshot(name)),
        Unmark(name) => time::unmark(doc, name),

        New(recipe) => files::open(doc, desk, Origin::Given(Pattern::default().into()), recipe),
        Open(path) if path.as_os_str() == "-" => {
            desk.complain("standard input can be read only at the start")
        }
        Open(path) => files::open(doc, desk, Origin::Named(path), Recipe::default()),
        OpenLibrary(id) => files::open(doc, desk, Origin::Entry(id), Recipe::default()),
        OpenClipboard => desk.effects.push(Effect::OpenClipboard),
        OpenText(text) => {
            let source = Source::Pattern(files::read_clipboard(doc, &text)?.into(), None);
            files::open(doc, desk, Origin::Given(source), Recipe::default());
        }
        Save => files::save(doc, desk, None)?,
        SaveThen(next) => files::save(doc, desk, Some(*next))?,
        Write { path, what, replace } => files::write_named(doc, desk, path, what, replace)?,
        Recover(true) => files::open(doc, desk, Origin::Orphan, Recipe::default()),
        Recover(false) => {
            desk.requests.extend([(doc.id, Request::DeleteOrphan), (doc.id, Request::FindOrphan)])
        }
        Discarding(next) => execute(doc, desk, *next)?,

        Show(dialog) => {
            desk.show((desk.dialog.as_ref() != Some(&dialog)).then_some(dialog));
            doc.file.after_save = None;
        }
        Answer(command) => {
            desk.show(None);
            accept(doc, desk, *command);
        }
        Library => {
            desk.requests.push((doc.id, Request::ListLibrary));
            desk.effects.push(Effect::Library);
        }
        Snapshots => desk.effects.push(Effect::Snapshots),
        FullScreen => desk.effects.push(Effect::FullScreen),
        Cancel => cancel(doc, desk),
        QuitExporting => {
            desk.requests.push((doc.id, Request::CancelJob));
            desk.job = None;
            execute_guarded(doc, desk, Quit)?;
        }
        Quit => {
            files::forget_autosave(doc, desk);
            doc.clock.trigger(Trigger::Quit);
        }
    }
    Ok(())
}

fn cancel(doc: &mut Document, desk: &mut Desk) {
    if desk.show(None).is_some() {
        doc.file.after_save = None;
        desk.requests.push((doc.id, Request::ReleaseOrphan));
    } else if desk.job.is_some() {
        desk.requests.push((doc.id, Request::CancelJob));
    } else if doc.is_seeking() {
        doc.editor.release();
        doc.world.stop_soon();
        doc.clock.trigger(Trigger::Halt);
    } else if desk.notice.take().is_none_or(|notice| !notice.is_error) {
        doc.editor.cancel();
    }
}
