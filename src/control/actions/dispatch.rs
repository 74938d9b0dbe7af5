//! Each command, and where it is carried out.
//!
//! A *jump* is the world's run towards a goal generation, and may last many frames. A *job* is long
//! work beside the viewer, such as a search or an export.

use emberlife_base::error::{Error, Result};
use emberlife_life::{Pattern, Point};

use super::drawing::Pen;
use super::time::Trip;
use super::{
    building, drawing, editing, files, forecasting, golly, labelling, looking, painting, parts,
    pasting,
};
use super::{recovery, rules, scripts, studying, time, touring};
use crate::control::caption;
use crate::control::command::{Command, Dialog, Unsaved};
use crate::control::document::{Document, Phase, Trigger};
use crate::control::effect::{Content, Effect, JobKind, Origin, Request, Stamping, Writing};
use crate::control::links;
use crate::control::shared::{SharedState, TabChange};
use crate::control::tour::{self, TourChoice};
use crate::files::recipe::Recipe;

/// Takes in a command from the user. Cancel, a pause and commands that change only the display may
/// act at once. Any other is queued, and may cut short the jump that it would have to wait for.
pub fn accept(doc: &mut Document, shared: &mut SharedState, command: Command) {
    if command == Command::Cancel {
        return accept_cancel(doc, shared);
    }
    // These come of moving the pointer, or end a gesture that may itself have caused the notice.
    if !matches!(command, Command::Hover(_) | Command::Drag(_) | Command::Release) {
        shared.outdate_notice();
    }
    if command.is_cosmetic() {
        return execute_at_once(doc, shared, command);
    }
    // `is_behind` means that some earlier command has not been carried out yet.
    if doc.is_paused_by(&command) && !doc.is_behind() {
        // A pause with no command ahead of it skips the queue, so that it stops at the picture that
        // the user saw.
        return time::pause(&mut doc.world, &mut doc.clock, &mut doc.queue, &doc.samples);
    }
    let travels = matches!(command, Command::GoTo(_) | Command::Reset);
    let makes_jump_pointless = command.leaves_world() || travels;
    // After a lost device the world is replayed from its history, and `is_restoring` keeps that
    // jump from being cut short. The protection is dropped if the user is going to another
    // generation, or leaving a world that has nothing to save.
    if travels || (command.leaves_world() && !doc.has_unsaved_edits()) {
        doc.world.is_restoring = false;
    }
    // A jump that is only running on has no goal that the user chose, so it ends early rather than
    // keep a command waiting.
    if makes_jump_pointless || (doc.clock.is_running_on && command.needs_world()) {
        doc.world.stop_soon();
    }
    doc.queue.push(command);
}

/// Cancel acts at once on a dialog, a slow command, a job or a long jump. Otherwise it waits behind
/// earlier commands, since it may be meant for what they begin.
///
/// The document is *behind* while some command has not been carried out, and *seeking* while it
/// jumps to a generation that the user asked for.
fn accept_cancel(doc: &mut Document, shared: &mut SharedState) {
    // Stopping a slow command or a long jump also drops the commands that wait behind it.
    if shared.dialog.is_none() && doc.slow_command().is_some() {
        doc.queue.waiting.clear();
        doc.status().runtime.progress.cancel();
    } else if shared.dialog.is_some() || shared.job.is_some() || !doc.is_behind() {
        execute_at_once(doc, shared, Command::Cancel);
    } else if doc.is_seeking() {
        doc.queue.waiting.clear();
        execute_at_once(doc, shared, Command::Cancel);
    } else {
        doc.queue.push(Command::Cancel);
    }
}

fn execute_at_once(doc: &mut Document, shared: &mut SharedState, command: Command) {
    if let Err(error) = execute(doc, shared, command) {
        shared.report(error);
    }
}

/// Carries out a command whose turn has come, but asks first if it would lose work.
pub fn execute_guarded(
    doc: &mut Document,
    shared: &mut SharedState,
    command: Command,
) -> Result<()> {
    if let Command::NextStop(by) = command
        && touring::stays(doc, shared, by)
    {
        return Ok(());
    }
    if command == Command::Quit
        && shared.job.as_ref().is_some_and(|job| job.kind == JobKind::Animation)
    {
        let text = "An animation is being exported, and quitting would discard it.".into();
        shared.ask("Stop the export?", text, vec![("Quit", Command::QuitExporting)]);
    } else if command == Command::Recover(true) && doc.has_unsaved_edits() {
        // The waiting commands move to the new tab, so the recovered work opens there.
        doc.queue.waiting.push_front(command);
        shared.tab_change = Some(TabChange::New);
    } else if command.leaves_world() && doc.has_unsaved_edits() {
        let text = format!("{} has edits that are not saved.", doc.file.name());
        let save = Command::SaveThen(command.clone().into());
        let discard = Command::Discarding(command.into());
        shared.ask("Save your edits?", text, vec![("Save", save), ("Discard", discard)]);
    } else {
        execute(doc, shared, command)?;
    }
    Ok(())
}

/// Carries out a command now, without asking about unsaved edits. `Document::lend` may leave its
/// work to finish later.
fn execute(doc: &mut Document, shared: &mut SharedState, command: Command) -> Result<()> {
    use Command::*;
    if command.leaves_world() {
        recovery::keep_download(doc, shared);
    }
    let status = doc.world.status();
    let speed = doc.clock.playback.speed;
    let goal = status.goal;
    let grid = status.grid();
    match command {
        Play if doc.editor.floating.is_some() => pasting::place(doc, shared),
        Play => doc.clock.trigger(Trigger::Toggle),
        StepOnce if let Some(cursor) = doc.editor.cursor => drawing::toggle(doc, cursor, |_, _| {}),
        StepOnce if doc.clock.phase == Phase::Run => doc.clock.trigger(Trigger::Halt),
        StepOnce => time::travel(doc, Trip::To(goal.saturating_add(1))),
        Step => time::travel(doc, Trip::To(goal.saturating_add(speed.step()))),
        Back if goal == *status.span.start() => shared.tell("This is the first generation"),
        Back => time::travel(doc, Trip::To(goal - 1)),
        GoTo(generation) => time::travel(doc, Trip::To(generation)),
        Reset => time::travel(doc, Trip::Reset),
        MakeStart => time::make_start(doc),
        Faster => doc.clock.playback.faster(),
        Slower => doc.clock.playback.slower(),
        SetSpeed(speed) => doc.clock.playback.speed = speed,
        SetEngine(choice) => time::choose_engine(doc, choice),

        Tour(choice) => doc.await_reply(shared, Request::ReadTour(choice)),
        NextStop(by) => touring::go(doc, shared, by),
        TourToTabs => touring::open_as_tabs(doc),
        OpenStop(stop) => touring::open_stop(doc, shared, *stop),
        AddToTour => touring::add_to_draft(doc),
        WriteTour { path, replace, file } => {
            let content = Content::Tour(file);
            files::request_writing(doc, shared, Writing { path, content, replace })
        }
        SetCaption(text) => {
            let notes = caption::replaced(&doc.file.notes, &text);
            scripts::set_notes(doc, shared, notes)
        }
        Present => {
            shared.is_presenting ^= true;
            shared.effects.push(Effect::Present(shared.is_presenting));
        }

        Zoom(factor) => doc.view.zoom(factor, grid.width().max(grid.height())),
        Pan(dx, dy) => doc.view.pan(dx, dy),
        Arrow { dx, dy, select } => {
            doc.editor.arrow(&mut doc.view, grid, Point::new(dx, dy), select)
        }
        Hover(pointer) => doc.editor.hover(&mut doc.view, pointer),
        PointAt(cell) => looking::point_at(&mut doc.view, cell),
        LookClosely => looking::look_closely(doc),
        Fit => looking::fit(doc),
        FitSelection => looking::fit_selection(&mut doc.view, doc.editor.selection_in(grid)?),
        LookAt(cell) => looking::look_at(&mut doc.view, &mut doc.editor, &status.spec.grid, cell)?,
        Look(at) => doc.view.jump_to(at),
        PreviousView => looking::go_back(&mut doc.view, shared),
        Follow => doc.view.follow ^= true,
        GridLines => {
            doc.view.grid_lines = !doc.shows_grid_lines();
            doc.script_state.grid_lines = None;
        }
        Ghosts => shared.preferences.toggle_ghosts(),
        ReduceMotion => shared.preferences.settings.reduce_motion ^= true,
        Heat => doc.view.heat ^= true,
        Explain => doc.view.explain ^= true,
        // The first change of colours only takes them back from a script that has its own.
        NextPalette if doc.palette(shared) != shared.preferences.palette() => {
            doc.script_state.give_up_colours()
        }
        NextPalette => {
            doc.script_state.give_up_colours();
            shared.preferences.next_palette();
        }
        SetPalette(index) => {
            doc.script_state.give_up_colours();
            shared.preferences.choose_palette(index);
        }
        Scale(steps) => shared.preferences.settings.rescale(steps),

        SetTool(tool) => doc.editor.tool = tool,
        NextState(by) => drawing::next_state(&mut doc.editor, &status.spec.rule, shared, by),
        SetState(state) => doc.editor.set_state(state, &status.spec.rule)?,
        KeyboardEditing => {
            drawing::toggle_cursor(&mut doc.editor, &mut doc.view, &mut doc.clock, grid)
        }
        Press(cell) => drawing::press(doc, shared, cell, Pen::Free),
        PressStraight(cell) => drawing::press(doc, shared, cell, Pen::Straight),
        Drag(cell) => drawing::drag(doc, cell),
        Release => drawing::release(doc, shared)?,
        Retract => drawing::retract(doc),
        Shrink => parts::shrink(doc)?,
        Move(dx, dy) => parts::shift(doc, Point::new(dx, dy))?,
        Advance => parts::advance(doc)?,
        Rewind => parts::rewind(doc)?,
        Duplicate => parts::duplicate(doc)?,
        SelectAll => doc.lend(
            async |timeline| timeline.universe().bounds().await,
            |doc, _, cells| doc.editor.selection = cells,
        ),
        Copy => pasting::copy(doc, |_, _| {})?,
        CopyForPosting { with_view } => scripts::copy_for_posting(doc, with_view),
        CopyLink => pasting::copy_link(doc),
        Cut => pasting::copy(doc, editing::clear)?,
        Paste => shared.effects.push(Effect::Paste),
        PasteText(text) => pasting::paste(doc, shared, text)?,
        PasteInPlace => shared.effects.push(Effect::PasteInPlace),
        PasteTextInPlace(text) => pasting::paste_in_place(doc, shared, &text)?,
        PinPaste => doc.editor.pin_paste(),
        PutPaste(cell) => doc.editor.floating.iter_mut().for_each(|paste| paste.move_to(cell)),
        NextPasteMode => pasting::set_mode(shared, shared.paste_mode.next()),
        SetPasteMode(mode) => pasting::set_mode(shared, mode),
        // A library entry is read, and then floats as a paste does.
        Stamp(id) => pasting::request_stamp(doc, shared, Stamping { id, with_input: false }),
        StampWithInput(id) => {
            pasting::request_stamp(doc, shared, Stamping { id, with_input: true })
        }
        Unsnap => doc.editor.unsnap(),
        CarryBack => building::carry_back(doc, shared)?,
        FindNext => building::find_next(doc)?,
        SetLabel(target, text) => labelling::set_text(doc, target, &text)?,
        Delete => editing::clear(doc, doc.editor.selection_in(grid)?),
        ClearOutside => painting::clear_outside(doc)?,
        Invert => painting::invert(doc)?,
        Tile(gap) => painting::tile(doc, gap)?,
        ChangeState { from, to } => painting::change_state(doc, from, to)?,
        MakeTorus { confirmed: true } => rules::make_torus(doc)?,
        MakeTorus { confirmed: false } => rules::propose_torus(doc)?,
        Turn(turn) => parts::turn(doc, turn)?,
        RandomFill => editing::random_fill(doc)?,
        Undo if status.can_undo => time::travel(doc, Trip::Undo),
        Redo if status.can_redo => time::travel(doc, Trip::Redo),
        Undo => shared.tell("Nothing to undo"),
        Redo => shared.tell("Nothing to redo"),
        SetRule { spec, .. } if spec == status.spec => {}
        SetRule { spec, confirmed: true } => editing::set_spec(doc, &spec),
        SetRule { spec, confirmed: false } => editing::propose_spec(doc, spec),
        ToggleHistory => editing::toggle_history(doc)?,
        CentreOn(spec) => editing::centre_on(doc, spec),
        TryRule { rule, confirmed } => rules::try_rule(doc, rule, confirmed)?,
        NewSoup => rules::new_soup(doc)?,
        Sweep(options) => forecasting::sweep(doc, shared, options)?,
        TakeTrial(index) => forecasting::take_trial(doc, index),
        ToggleScripts => scripts::toggle(doc, shared),
        Identify => studying::study(doc, shared, JobKind::Identify)?,
        Census => studying::study(doc, shared, JobKind::Census)?,
        RunScript(script) => golly::start(doc, shared, script)?,
        AnswerScript(text) => shared.requests.push((doc.id, Request::AnswerScript(text))),
        ApplyScript(ending) => golly::apply(doc, *ending),
        Explore => studying::explore(doc.id, status, shared)?,
        Search(soups) => studying::search(doc.id, status, shared, soups)?,
        Find(cells) => studying::find(&mut doc.editor, &mut doc.view, grid, cells),
        SetNotes(notes) => scripts::set_notes(doc, shared, notes),
        OpenLink(text) => shared.effects.push(Effect::OpenLink(
            links::address(&text)
                .ok_or_else(|| Error::invalid("only http and https links are opened"))?,
        )),
        Mark(name) => time::mark(doc, &name, None),
        MarkWithView(name) => time::mark(doc, &name, Some(doc.view.camera.at)),
        ReturnTo(name) => time::travel(doc, Trip::Snapshot(name)),
        Unmark(name) => time::unmark(&mut doc.world, &mut doc.file, name),

        New(recipe) => files::open(doc, shared, Origin::Given(Pattern::default().into()), recipe),
        Open(path) if path.as_os_str() == "-" => {
            shared.complain("standard input can be read only at the start")
        }
        Open(path) if tour::Tour::is_file_name(&path) => {
            doc.await_reply(shared, Request::ReadTour(TourChoice::Named(path)))
        }
        OpenUpload(file) if tour::Tour::is_file_name(file.name.as_ref()) => {
            doc.await_reply(shared, Request::ReadTour(TourChoice::Upload(file)))
        }
        Open(path) => files::open(doc, shared, Origin::Named(path), Recipe::default()),
        OpenUpload(file) => files::open(doc, shared, Origin::Upload(file), Recipe::default()),
        OpenLibrary(id) => files::open(doc, shared, Origin::Entry(id), Recipe::default()),
        OpenClipboard => shared.effects.push(Effect::OpenClipboard),
        OpenText(text) => files::open_text(doc, shared, &text)?,
        NewTab => shared.tab_change = Some(TabChange::New),
        NextTab(by) => shared.tab_change = Some(TabChange::By(by)),
        ShowTab(id) => shared.tab_change = Some(TabChange::To(id)),
        CloseTab => {
            studying::forget(&mut doc.study, doc.id, shared);
            recovery::forget_autosave(&mut doc.autosave, doc.id, shared);
            shared.tab_change = Some(TabChange::Close);
        }
        SetExport(export) => shared.export = Some(export),
        Save => files::save(doc, shared, None)?,
        SaveThen(next) => files::save(doc, shared, Some(*next))?,
        Write { path, what, replace } => files::write_named(doc, shared, path, what, replace)?,
        Recover(true) => files::restore_next(doc, shared),
        Recover(false) => shared.requests.push((doc.id, Request::DeleteOrphans)),
        Discarding(next) => execute(doc, shared, *next)?,

        Show(Dialog::Caption) if doc.clock.lesson().is_some() => {
            shared.tell("To change a caption, first choose World > Open the tour's stops as tabs.")
        }
        Show(dialog) => {
            shared.export = None;
            let is_open = shared.dialog.as_ref() == Some(&dialog);
            shared.show(if is_open { None } else { Some(dialog) });
            doc.file.after_save = None;
        }
        Answer(command) => {
            shared.show(None);
            accept(doc, shared, *command);
        }
        Library => {
            shared.requests.push((doc.id, Request::ListLibrary));
            shared.is_listing = true;
            shared.effects.push(Effect::Library);
        }
        CloseLibrary => shared.effects.push(Effect::CloseLibrary),
        Finds => shared.effects.push(Effect::Finds),
        Snapshots => shared.effects.push(Effect::Snapshots),
        Information => shared.effects.push(Effect::Information),
        Outcome => shared.effects.push(Effect::Outcome),
        RuleEditor => shared.effects.push(Effect::RuleEditor),
        Menus => shared.effects.push(Effect::Menus),
        OpenEditor => shared.effects.push(Effect::OpenEditor),
        FullScreen => shared.effects.push(Effect::FullScreen),
        Cancel => cancel(doc, shared),
        QuitAll(unsaved) => {
            shared.quitting = Some(unsaved);
            if unsaved == Unsaved::Save && doc.has_unsaved_edits() {
                files::save(doc, shared, Some(Quit))?;
            } else {
                execute(doc, shared, Quit)?;
            }
        }
        QuitExporting => {
            shared.requests.push((doc.id, Request::CancelJob));
            shared.job = None;
            execute_guarded(doc, shared, Quit)?;
        }
        Quit => {
            recovery::forget_autosave(&mut doc.autosave, doc.id, shared);
            doc.clock.trigger(Trigger::Quit);
        }
    }
    Ok(())
}

/// Backs out of the first of these that there is: a dialog, a job, a sweep, a long jump, an error
/// notice, whatever the editor has begun, and running.
fn cancel(doc: &mut Document, shared: &mut SharedState) {
    // Refusing a script's prompt stops the script.
    shared.close_prompt();
    let closed_dialog = shared.show(None);
    if closed_dialog.is_some() {
        doc.file.after_save = None;
        // If the dialog offered work left by a crash, that stays for the next start.
        if std::mem::take(&mut shared.orphans) > 0 {
            shared.requests.push((doc.id, Request::ReleaseOrphans));
        }
    } else if shared.job.is_some() {
        shared.requests.push((doc.id, Request::CancelJob));
    } else if doc.forecast.sweep.take().is_some() {
        shared.tell("Cancelled");
    } else if doc.is_seeking() {
        doc.editor.release();
        doc.world.stop_soon();
        doc.clock.trigger(Trigger::Halt);
    } else {
        // Any notice is dismissed, but only an error uses up the key press.
        let dismissed = shared.notice.take();
        if dismissed.is_some_and(|notice| notice.is_error) {
            return;
        }
        let was_editing = doc.editor.cancel();
        if !was_editing && doc.clock.phase == Phase::Run {
            time::pause(&mut doc.world, &mut doc.clock, &mut doc.queue, &doc.samples);
        }
    }
}
