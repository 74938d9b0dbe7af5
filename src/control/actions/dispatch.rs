//! Each command, and where it is carried out.

use super::studying;
use super::time::Trip;
use super::{drawing, editing, files, looking, parts, pasting, time};
use crate::control::command::Command;
use crate::control::desk::{Desk, Turnover};
use crate::control::document::{Document, Phase, Trigger};
use crate::control::effect::{Effect, JobKind, Origin, Request};

use super::drawing::Pen;
use crate::control::links;
use crate::files::open::Recipe;
use crate::life::{Pattern, Point};
use crate::messages::error::{Error, Result};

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
    let travels = matches!(command, Command::GoTo(_) | Command::Reset);
    let supersedes = command.leaves_world() || travels;
    if travels || (command.leaves_world() && !doc.has_unsaved_edits()) {
        doc.world.is_restoring = false;
    }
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
    } else if command == Command::Recover(true) && doc.has_unsaved_edits() {
        doc.queue.waiting.push_front(command);
        desk.turnover = Some(Turnover::New);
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
        Play if doc.editor.floating.is_some() => pasting::place(doc, desk),
        Play => doc.clock.trigger(Trigger::Toggle),
        Nudge if let Some(cursor) = doc.editor.cursor => drawing::toggle(doc, cursor, |_, _| {}),
        Nudge if doc.clock.phase == Phase::Run => doc.clock.trigger(Trigger::Halt),
        Nudge => time::travel(doc, Trip::To(goal.saturating_add(1))),
        Step => time::travel(doc, Trip::To(goal.saturating_add(speed.step()))),
        Back if goal == *status.span.start() => desk.tell("This is the first generation"),
        Back => time::travel(doc, Trip::To(goal - 1)),
        GoTo(generation) => time::travel(doc, Trip::To(generation)),
        Reset => time::travel(doc, Trip::Reset),
        MakeStart => time::make_start(doc),
        Faster => doc.clock.playback.faster(),
        Slower => doc.clock.playback.slower(),
        SetSpeed(speed) => doc.clock.playback.speed = speed,
        Tour => doc.await_reply(desk, Request::ReadTour),
        NextStop => files::next_stop(doc, desk),

        Zoom(factor) => doc.view.zoom(factor, grid.width().max(grid.height())),
        Pan(dx, dy) => doc.view.pan(dx, dy),
        Arrow { dx, dy, select } => doc.editor.arrow(&mut doc.view, grid, Point::new(dx, dy), select),
        Hover(pointer) => doc.editor.hover(&mut doc.view, pointer),
        Fit => looking::fit(doc),
        FitSelection => looking::fit_selection(doc)?,
        LookAt(cell) => looking::look_at(doc, cell)?,
        Follow => doc.view.follow ^= true,
        GridLines => doc.view.grid_lines ^= true,
        Ghosts => desk.preferences.toggle_ghosts(),
        Heat => doc.view.heat ^= true,
        Explain => doc.view.explain ^= true,
        NextPalette => desk.preferences.next_palette(),
        SetPalette(index) => desk.preferences.choose_palette(index),
        Scale(steps) => desk.preferences.settings.rescale(steps),

        SetTool(tool) => doc.editor.tool = tool,
        NextState(by) => drawing::next_state(doc, desk, by),
        SetState(state) => drawing::set_state(doc, state)?,
        KeyboardEditing => drawing::toggle_cursor(doc),
        Press(cell) => drawing::press(doc, desk, cell, Pen::Free),
        PressStraight(cell) => drawing::press(doc, desk, cell, Pen::Straight),
        Drag(cell) => drawing::drag(doc, cell),
        Release => drawing::release(doc)?,
        Retract => drawing::retract(doc),
        Shrink => parts::shrink(doc)?,
        Move(dx, dy) => parts::shift(doc, Point::new(dx, dy))?,
        Advance => parts::advance(doc)?,
        Duplicate => parts::duplicate(doc)?,
        SelectAll => doc.lend(
            async |timeline| timeline.universe().bounds().await,
            |doc, _, cells| doc.editor.selection = cells,
        ),
        Copy => pasting::copy(doc, |_, _| {})?,
        CopyLink => pasting::copy_link(doc),
        Cut => pasting::copy(doc, editing::clear)?,
        Paste => desk.effects.push(Effect::Paste),
        PasteText(text) => pasting::paste(doc, desk, text)?,
        PasteInPlace => desk.effects.push(Effect::PasteInPlace),
        PasteTextInPlace(text) => pasting::paste_in_place(doc, desk, &text)?,
        NextPasteMode => pasting::set_mode(desk, desk.paste_mode.next()),
        SetPasteMode(mode) => pasting::set_mode(desk, mode),
        Stamp(id) => doc.await_reply(desk, Request::ReadEntry { id, budget: status.config.budget }),
        Delete => editing::clear(doc, doc.editor.selection_in(grid)?),
        Turn(turn) => parts::turn(doc, turn)?,
        RandomFill => editing::random_fill(doc)?,
        Undo if status.can_undo => time::travel(doc, Trip::Undo),
        Redo if status.can_redo => time::travel(doc, Trip::Redo),
        Undo => desk.tell("Nothing to undo"),
        Redo => desk.tell("Nothing to redo"),
        SetRule { spec, .. } if spec == status.spec => {}
        SetRule { spec, confirmed: true } => editing::set_spec(doc, spec),
        SetRule { spec, confirmed: false } => editing::propose_spec(doc, spec),
        ToggleHistory => editing::toggle_history(doc)?,
        CentreOn(spec) => editing::centre_on(doc, spec),
        Identify => studying::study(doc, desk, JobKind::Identify)?,
        Census => studying::study(doc, desk, JobKind::Census)?,
        Search(recipe, soups) => studying::search(doc, desk, recipe, soups)?,
        Find(cells) => studying::find(doc, cells),
        SetNotes(notes) => files::set_notes(doc, notes),
        OpenLink(text) => desk.effects.push(Effect::OpenLink(
            links::address(&text).ok_or_else(|| Error::invalid("only http and https links are opened"))?,
        )),
        Mark(name) => time::mark(doc, &name),
        ReturnTo(name) => time::travel(doc, Trip::Snapshot(name)),
        Unmark(name) => time::unmark(doc, name),

        New(recipe) => files::open(doc, desk, Origin::Given(Pattern::default().into()), recipe),
        Open(path) if path.as_os_str() == "-" => {
            desk.complain("standard input can be read only at the start")
        }
        Open(path) => files::open(doc, desk, Origin::Named(path), Recipe::default()),
        OpenUpload(file) => files::open(doc, desk, Origin::Upload(file), Recipe::default()),
        OpenLibrary(id) => files::open(doc, desk, Origin::Entry(id), Recipe::default()),
        OpenClipboard => desk.effects.push(Effect::OpenClipboard),
        OpenText(text) => files::open_text(doc, desk, &text)?,
        NewTab => desk.turnover = Some(Turnover::New),
        NextTab(by) => desk.turnover = Some(Turnover::By(by)),
        ShowTab(id) => desk.turnover = Some(Turnover::To(id)),
        CloseTab => {
            studying::forget(doc, desk);
            files::forget_autosave(doc, desk);
            desk.turnover = Some(Turnover::Close);
        }
        SetExport(export) => desk.export = Some(export),
        Save => files::save(doc, desk, None)?,
        SaveThen(next) => files::save(doc, desk, Some(*next))?,
        Write { path, what, replace } => files::write_named(doc, desk, path, what, replace)?,
        Recover(true) => files::open(doc, desk, Origin::Orphan, Recipe::default()),
        Recover(false) => {
            desk.requests.extend([(doc.id, Request::DeleteOrphan), (doc.id, Request::FindOrphan)])
        }
        Discarding(next) => execute(doc, desk, *next)?,

        Show(dialog) => {
            desk.export = None;
            desk.show((desk.dialog.as_ref() != Some(&dialog)).then_some(dialog));
            doc.file.after_save = None;
        }
        Answer(command) => {
            desk.show(None);
            accept(doc, desk, *command);
        }
        Library => {
            desk.requests.push((doc.id, Request::ListLibrary));
            desk.is_listing = true;
            desk.effects.push(Effect::Library);
        }
        CloseLibrary => desk.effects.push(Effect::CloseLibrary),
        Finds => desk.effects.push(Effect::Finds),
        Snapshots => desk.effects.push(Effect::Snapshots),
        Information => desk.effects.push(Effect::Information),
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
        let was_editing = doc.editor.cancel();
        if !was_editing && doc.clock.phase == Phase::Run {
            time::pause(doc);
        }
    }
}
