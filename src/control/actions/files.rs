//! Opening, saving and exporting: what to request, and what to make of the reply.
//!
//! A *save* is an .ember file, which keeps the whole history, and a *record* is its contents. A
//! *show* is a pattern's script, ready to play. A file's `marks` counts the changes that are not
//! edits to the cells, such as snapshots.

use std::path::PathBuf;

use emberlife_base::IN_BROWSER;
use emberlife_base::error::{Error, Result};
use emberlife_formats::{Loaded, ReadOptions};
use emberlife_life::{Rect, Viewpoint};

use super::{recovery, scripts, studying};
use crate::control::address::Address;
use crate::control::caption;
use crate::control::command::{Command, Dialog, Tool};
use crate::control::dialog::{PathUse, is_save_name};
use crate::control::document::{
    Document, Editor, File, Forecast, FrameSamples, Graph, Holds, Phase, Queue, TimelineSlot,
    Trigger, WorldSlot,
};
use crate::control::effect::{
    AfterOpen, Content, JobKind, OnDisk, Opening, Origin, Replace, Request, Writing, Written,
};
use crate::control::export::Crop;
use crate::control::report::Report;
use crate::control::shared::{Job, SharedState, TourDraft};
use crate::control::tour::Stop;
use crate::files::open::{Opened, Source};
use crate::files::patterns;
use crate::files::recipe::Recipe;
use crate::history::Timeline;

/// The pattern that some text spells, or that a link to the browser's viewer holds.
pub fn read_clipboard(doc: &Document, shared: &SharedState, text: &str) -> Result<Loaded> {
    if let Some(source) = Address::in_link(text).and_then(|address| address.source)
        && let Source::Pattern(loaded, _) = source?
    {
        return Ok(*loaded);
    }
    let rules = doc.rulebook(shared);
    let options = ReadOptions {
        budget: doc.status().runtime.budget,
        rules: Some(&rules),
        ..ReadOptions::default()
    };
    patterns::read(text.as_bytes(), "clipboard", &options)
}

/// Replaces the world, but only once the new one has opened.
pub fn open(doc: &mut Document, shared: &mut SharedState, origin: Origin, recipe: Recipe) {
    let after_open = match (&origin, recipe.soup) {
        (Origin::Orphan, _) => AfterOpen::Recovered,
        (_, Some(soup)) => AfterOpen::Soup(soup.seed()),
        (Origin::Entry(id), _) => AfterOpen::Entry(id.clone()),
        _ => AfterOpen::Show,
    };
    request_opening(doc, shared, origin, recipe, after_open);
}

/// Asks the system to open a world. The answer comes to `take_world`, with `after_open`.
pub(super) fn request_opening(
    doc: &mut Document,
    shared: &mut SharedState,
    origin: Origin,
    recipe: Recipe,
    after_open: AfterOpen,
) {
    let runtime = doc.status().runtime.clone();
    let opening = Opening { origin, recipe, runtime, after_open };
    doc.await_reply(shared, Request::Open(Box::new(opening)));
}

pub fn open_text(doc: &mut Document, shared: &mut SharedState, text: &str) -> Result<()> {
    let origin = Origin::Given(Source::Pattern(read_clipboard(doc, shared, text)?.into(), None));
    let is_paused = Address::in_link(text).is_some_and(|address| address.pause);
    let after_open = if is_paused { AfterOpen::Paused } else { AfterOpen::Show };
    request_opening(doc, shared, origin, Recipe::default(), after_open);
    Ok(())
}

/// Opens the first of the worlds that a crash left behind. Each other follows in a new tab.
pub fn restore_next(doc: &mut Document, shared: &mut SharedState) {
    shared.orphans = shared.orphans.saturating_sub(1);
    if shared.orphans > 0 {
        doc.queue.waiting.push_front(Command::Recover(true));
    }
    open(doc, shared, Origin::Orphan, Recipe::default());
}

/// Puts a world that has just been opened into the document, and resets all that belonged to the
/// old one.
///
/// `file` describes the file that it was read from, if any. `after_open` says why it was opened,
/// such as for the tour or to recover work, and so what else must be set up.
pub fn take_world(
    doc: &mut Document,
    shared: &mut SharedState,
    opened: Opened,
    file: Option<OnDisk>,
    after_open: AfterOpen,
) {
    let is_save = opened.is_save();
    let Opened { timeline, notes, show, view, graph, path, is_rewritable, mut warnings, .. } =
        opened;
    // `holds` is what the file has of this world, which decides whether Save may replace it without
    // asking.
    let holds = if is_save {
        Holds::Everything
    } else if is_rewritable {
        Holds::Generation(timeline.goal())
    } else {
        Holds::SomethingElse
    };
    doc.view.suit(timeline.universe().spec());
    studying::forget(&mut doc.study, doc.id, shared);
    let earlier_worlds = doc.file.earlier_worlds + 1;
    doc.file = File { notes, path, holds, earlier_worlds, ..File::untitled(timeline.last_edit()) };
    doc.world = TimelineSlot::new(timeline);
    // An empty world has nothing to look round, so it is ready to be drawn on.
    let is_empty = doc.status().population == 0;
    let is_for_drawing = is_empty && doc.editor.tool == Tool::Pan;
    // Explain would take a finger's taps from the pencil, and one that a tour turned on ends with it.
    if is_empty || doc.clock.tour.is_some() {
        doc.view.explain = false;
    }
    doc.view.pointed_at = None;
    doc.editor = Editor::with_tool(if is_for_drawing { Tool::Draw } else { doc.editor.tool });
    doc.graph = Graph::of(&graph);
    doc.samples = FrameSamples::default();
    doc.clock.tour = None;
    doc.clock.set_out_from(doc.status().generation);
    doc.clock.trigger(Trigger::Restart);
    doc.view.follow = false;
    doc.view.forget_earlier_views();
    doc.forecast = Forecast::default();
    scripts::begin(&mut doc.script_state, &mut doc.clock, doc.world.status(), shared, show);
    // A script may start a pattern running, but a save opens at rest, and so does a link that asks
    // to.
    if doc.script_state.show.script.autostart
        && !is_save
        && !matches!(after_open, AfterOpen::Paused)
    {
        doc.clock.phase = Phase::Run;
    }
    note_file(&mut doc.file, shared, file);

    // Any notice is cleared. An error is put back below if it was the tour that opened this world,
    // since the user may not have read it yet.
    let unread_error = shared.notice.take().filter(|notice| notice.is_error);
    if doc.status().is_too_large_to_keep {
        warnings.push(Timeline::TOO_LARGE.into());
    }
    if !warnings.is_empty() {
        shared.tell(warnings.join("\n"));
    }
    // The file of recovered work has become this document's autosave, so it must stay.
    if !matches!(after_open, AfterOpen::Recovered) {
        recovery::forget_autosave(&mut doc.autosave, doc.id, shared);
    }
    let mut stage = None;
    match after_open {
        AfterOpen::Show | AfterOpen::Paused => {}
        AfterOpen::Entry(id) => doc.file.entry = Some(id),
        AfterOpen::Soup(seed) => {
            doc.file.notes.name.get_or_insert(format!("Soup {seed}"));
        }
        AfterOpen::Tour(mut touring) => {
            touring.arrive(doc.status().goal);
            stage = take_stop(doc, touring.stop());
            let is_still = touring.stop().waits() && touring.stop().generations == Some(0);
            doc.clock.phase =
                if is_still || shared.reduces_motion() { Phase::Enter } else { Phase::Run };
            doc.clock.tour = Some(touring);
            shared.notice = unread_error;
        }
        AfterOpen::Stop(stop) => {
            stage = take_stop(doc, &stop);
            doc.file.notes = caption::replaced(&doc.file.notes, &stop.caption);
            // A paused tab is saved as a stop that opens at rest.
            doc.clock.phase = if stop.generations == Some(0) { Phase::Pause } else { Phase::Enter };
        }
        AfterOpen::Recovered => {
            // The file may have changed since, so Save asks before replacing it.
            doc.file.holds = Holds::SomethingElse;
            doc.file.saved = None;
            doc.autosave = Default::default();
            doc.autosave.has_file = true;
        }
    }
    set_first_view(doc, stage, view);
}

/// Gives a world that has just opened the settings of a tour's stop. Returns the box to show.
fn take_stop(doc: &mut Document, stop: &Stop) -> Option<Rect> {
    if stop.title.is_some() {
        doc.file.notes.name.clone_from(&stop.title);
    }
    doc.view.explain = stop.explain;
    doc.clock.playback.borrow_speed(stop.speed());
    stop.view()
}

/// Points the camera at a world that has just opened. The box that a tour's stop names comes first,
/// then the view that was saved, and otherwise the grid or the cells are fitted.
fn set_first_view(doc: &mut Document, tour_box: Option<Rect>, saved_view: Option<Viewpoint>) {
    if tour_box.is_none()
        && let Some(at) = saved_view
    {
        return doc.view.look(at);
    }
    doc.lend(
        async |timeline| match timeline.universe().spec().grid.finite_rect() {
            Some(grid) => Ok(Some(grid)),
            None => timeline.universe().bounds().await,
        },
        move |doc, _, bounds| {
            doc.view.introduce(bounds, tour_box);
            if tour_box.is_none() {
                doc.script_state.take_camera();
            }
        },
    );
}

/// Remembers the file's version, so that Save can tell if it changes on disk, and adds it to the
/// recent files.
fn note_file(file: &mut File, shared: &mut SharedState, on_disk: Option<OnDisk>) {
    file.version = on_disk.as_ref().map(|on_disk| on_disk.version);
    if let Some(on_disk) = on_disk {
        shared.preferences.settings.remember(on_disk.path);
    }
}

/// Saves over the document's own file, or else asks for a name. The command `then` is carried out
/// once the save is written.
pub fn save(doc: &mut Document, shared: &mut SharedState, then: Option<Command>) -> Result<()> {
    doc.file.after_save = then;
    let Some(path) = doc.file.own_path(doc.status().goal) else {
        shared.show(Some(Dialog::Path(PathUse::Save)));
        return Ok(());
    };
    // A file that has changed on disk since it was read is not replaced without asking.
    let replace = doc.file.version.map_or(Replace::Nothing, Replace::Only);
    write(doc, shared, path, PathUse::Save, replace)
}

/// Writes to a path that the user gave, adding an extension if it has none. `agreed` says that they
/// have agreed to replace the file at `path`, which does not cover a name that was completed.
pub fn write_named(
    doc: &mut Document,
    shared: &mut SharedState,
    path: PathBuf,
    what: PathUse,
    agreed: bool,
) -> Result<()> {
    match what.complete(&path) {
        Ok(completed) if agreed && completed == path => {
            write(doc, shared, completed, what, Replace::Anything)
        }
        Ok(completed) => write(doc, shared, completed, what, Replace::Nothing),
        Err(error) => Err(ask_again(shared, path, what, error)),
    }
}

/// Opens the dialog again, so that the path that led to `error` can be corrected.
fn ask_again(shared: &mut SharedState, path: PathBuf, what: PathUse, error: Error) -> Error {
    if !matches!(error, Error::DeviceLost(_) | Error::Interrupted) {
        shared.show(Some(Dialog::Path(what)));
        shared.refused = Some(path);
    }
    error
}

/// Gathers what the file at `path` is to hold, which depends on `what` it is for, and asks the
/// system to write it. `replace` says which existing file may be overwritten. The timeline goes
/// with the request, and comes back with the answer for `take_written`.
fn write(
    doc: &mut Document,
    shared: &mut SharedState,
    path: PathBuf,
    what: PathUse,
    replace: Replace,
) -> Result<()> {
    let Some(timeline) = doc.world.timeline() else { return Ok(()) };
    let mut player = Box::new(doc.script_player(shared));
    // A record may carry a checkpoint, so that opening it need not replay the whole history. These
    // saves hold the present cells, so they need none.
    let with_shortcut = false;
    let record = || doc.record(timeline, with_shortcut);
    let export = doc.export(shared);
    let framing = doc.export_framing(shared);
    let content = match what {
        PathUse::Picture => Content::Picture(framing?, player, doc.script_state.time()),
        PathUse::Animation if doc.status().is_too_large_to_keep => {
            return Err(Error::invalid(
                "this world is too large to copy for an animation; save it and use `emberlife run`",
            ));
        }
        PathUse::Animation => {
            shared.require_no_job()?;
            let script = &doc.script_state;
            // The script moves the camera in the animation only if it does so on screen.
            player.steers = script.steers && script.show.is_animated() && export.crop == Crop::View;
            Content::Animation { record: record().into(), framing: framing?, player, export }
        }
        PathUse::Finds => {
            let Some(Report::Haul(_, haul)) = &shared.finds else { return Ok(()) };
            Content::Text(what, serde_json::to_string(haul).map_err(Error::invalid)?)
        }
        PathUse::Tour => {
            let stops = Default::default();
            shared.tour_draft = Some(TourDraft { path, replace, has_asked_tabs: false, stops });
            return Ok(());
        }
        PathUse::Graph => Content::Text(what, doc.graph.to_csv()),
        PathUse::Selection => Content::Selection(doc.selection()?),
        _ if is_save_name(&path) => Content::Everything(record().into()),
        _ => Content::Pattern(doc.file.notes.clone()),
    };
    request_writing(doc, shared, Writing { path, content, replace });
    Ok(())
}

pub fn request_writing(doc: &mut Document, shared: &mut SharedState, writing: Writing) {
    let request = Request::Write(doc.world.take(), Box::new(writing));
    doc.await_reply(shared, request);
}

/// Acts on the outcome of a write. If an existing file blocked it, the user is asked whether to
/// replace that. After a save, `file` notes what is now on disk, and any command that waited for
/// the save goes back in the `queue`.
pub fn take_written(
    file: &mut File,
    queue: &mut Queue,
    world: &WorldSlot,
    shared: &mut SharedState,
    writing: Writing,
    outcome: Result<Written>,
) -> Result<()> {
    let Writing { path, content, replace } = writing;
    let what = content.path_use();
    let name = path.display().to_string();
    match outcome.map_err(|error| ask_again(shared, path.clone(), what, error))? {
        Written::Blocked => {
            let overwrite = ("Replace", Command::Write { path, what, replace: true });
            if replace == Replace::Nothing {
                shared.ask("Replace the file?", format!("{name} already exists."), vec![overwrite]);
            } else {
                let text = format!("{name} has changed on disk since it was opened or saved here.");
                let elsewhere = ("Save as", Command::Show(Dialog::Path(what)));
                shared.ask("Replace the changed file?", text, vec![elsewhere, overwrite]);
            }
        }
        Written::Exported => shared.tell(format!("Wrote {name}")),
        Written::AnimationExport => {
            shared.job = Some(Job { kind: JobKind::Animation, progress: 0.0 })
        }
        Written::Saved { file: on_disk, mut warnings } => {
            let status = world.status();
            // A download may have been cancelled, so a browser goes on autosaving these edits.
            if IN_BROWSER && !file.is_saved(status.last_edit) {
                file.is_download = true;
            }
            // An .ember save keeps everything. A pattern file keeps only this generation, so the
            // work counts as saved only if these cells show every edit and there are no snapshots.
            let keeps_history = matches!(content, Content::Everything(_));
            let keeps_edits = keeps_history || shows_all_edits(world, file);
            file.holds = if keeps_history {
                Holds::Everything
            } else if keeps_edits {
                Holds::Generation(status.goal)
            } else {
                Holds::SomethingElse
            };
            if keeps_edits {
                file.saved = Some((status.last_edit, file.marks));
            } else {
                warnings.push(
                    "Snapshots, and edits made at other generations, are kept only in .ember \
                     files."
                        .into(),
                );
            }
            let verb = if IN_BROWSER { "Downloaded" } else { "Saved" };
            warnings.insert(0, format!("{verb} {name}"));
            shared.tell(warnings.join("\n"));
            file.path = Some(path);
            note_file(file, shared, on_disk);
            // A command such as Quit may have waited for this save. If the format left some edits
            // out, it asks about them again.
            if let Some(command) = file.after_save.take() {
                queue.waiting.push_front(command);
            }
        }
    }
    Ok(())
}

/// Whether this generation's cells are all that there is to save.
fn shows_all_edits(world: &WorldSlot, file: &File) -> bool {
    let kept = file.saved.map(|(edit, _)| edit);
    world.status().snapshots.is_empty()
        && world.timeline().is_some_and(|timeline| timeline.shows_edits_since(kept))
}
