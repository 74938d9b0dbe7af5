//! Opening, saving, exporting and recovering: what to request, and what to make of the reply.

use std::path::PathBuf;
use std::time::Duration;

use super::studying;
use crate::IN_BROWSER;
use crate::control::address::Address;
use crate::control::command::Command;
use crate::control::desk::{Desk, Job};
use crate::control::dialog::{Dialog, PathUse, is_save_name};
use crate::control::document::{
    Document, Editor, File, Graph, Holds, Phase, Sight, Staging, Trigger, Version, World,
};
use crate::control::effect::{
    Content, JobKind, Label, OnDisk, Opening, Origin, Replace, Request, Sequel, Writing, Written,
};
use crate::control::report::Report;
use crate::control::tour::{Tour, Touring};
use crate::files::open::{Opened, Recipe, Source};
use crate::formats::script::Script;
use crate::formats::{self, Loaded, ReadOptions};
use crate::history::Timeline;
use crate::life::Notes;
use crate::messages::error::{Error, Result};
use crate::messages::wording;

/// The pattern that some text spells, or that a link to the browser's viewer holds.
pub fn read_clipboard(doc: &Document, desk: &Desk, text: &str) -> Result<Loaded> {
    if let Some(source) = Address::in_link(text).and_then(|address| address.source)
        && let Source::Pattern(loaded, _) = source?
    {
        return Ok(*loaded);
    }
    let rules = doc.rulebook(desk);
    let options =
        ReadOptions { budget: doc.status().config.budget, rules: Some(&rules), ..ReadOptions::default() };
    formats::read(text.as_bytes(), "clipboard", &options)
}

/// Replaces the world, but only once the new one has opened.
pub fn open(doc: &mut Document, desk: &mut Desk, origin: Origin, recipe: Recipe) {
    let sequel = match (&origin, recipe.soup) {
        (Origin::Orphan, _) => Sequel::Recovered,
        (_, Some(soup)) => Sequel::Soup(soup.seed()),
        (Origin::Entry(id), _) => Sequel::Entry(id.clone()),
        _ => Sequel::Show,
    };
    let config = doc.status().config.clone();
    doc.await_reply(desk, Request::Open(Box::new(Opening { origin, recipe, config, sequel })));
}

pub fn open_text(doc: &mut Document, desk: &mut Desk, text: &str) -> Result<()> {
    let origin = Origin::Given(Source::Pattern(read_clipboard(doc, desk, text)?.into(), None));
    let is_paused = Address::in_link(text).is_some_and(|address| address.pause);
    let sequel = if is_paused { Sequel::Paused } else { Sequel::Show };
    let opening = Opening { origin, recipe: Recipe::default(), config: doc.status().config.clone(), sequel };
    doc.await_reply(desk, Request::Open(Box::new(opening)));
    Ok(())
}

pub fn start_tour(doc: &mut Document, desk: &mut Desk, tour: Tour, trouble: Option<String>) {
    if let Some(trouble) = trouble {
        desk.complain(format!("{trouble}. Playing the built-in tour."));
    }
    visit(doc, desk, Touring::new(tour));
}

pub fn next_stop(doc: &mut Document, desk: &mut Desk) {
    if let Some(touring) = doc.clock.tour.take() {
        visit(doc, desk, touring.next());
    }
}

fn visit(doc: &mut Document, desk: &mut Desk, touring: Touring) {
    let (origin, config) = (Origin::Stop(touring.stop().clone()), doc.status().config.clone());
    let opening = Opening { origin, recipe: Recipe::default(), config, sequel: Sequel::Tour(touring) };
    doc.await_reply(desk, Request::Open(Box::new(opening)));
}

pub fn take_world(doc: &mut Document, desk: &mut Desk, opened: Opened, file: Option<OnDisk>, sequel: Sequel) {
    let is_save = opened.is_save();
    let Opened { timeline, notes, view, graph, path, is_rewritable, mut warnings, .. } = opened;
    let holds = match (is_save, is_rewritable) {
        (true, _) => Holds::Everything,
        (false, true) => Holds::Generation(timeline.goal()),
        (false, false) => Holds::SomethingElse,
    };
    doc.staging = Staging::new(Script::of(&notes), timeline.first_bounds(), timeline.goal());
    doc.view.suit(timeline.universe().spec().rule);
    studying::forget(doc, desk);
    let earlier_worlds = doc.file.earlier_worlds + 1;
    doc.file = File { notes, path, holds, earlier_worlds, ..File::untitled(timeline.last_edit()) };
    doc.world = World::new(timeline);
    doc.editor = Editor::with_tool(doc.editor.tool);
    doc.graph = Graph::of(&graph);
    doc.sight = Sight::default();
    doc.clock.tour = None;
    doc.clock.set_out_from(doc.status().generation);
    doc.clock.trigger(Trigger::Restart);
    doc.view.follow = false;
    doc.clock.playback.return_speed();
    if let Some(speed) = doc.staging.speed() {
        doc.clock.playback.borrow_speed(speed);
    }
    if doc.staging.starts_itself_at(doc.status().goal) && !is_save && !matches!(sequel, Sequel::Paused) {
        doc.clock.phase = Phase::Run;
    }
    note_file(doc, desk, file);

    // The tour does not clear away an error that may not have been read yet.
    let error = desk.notice.take().filter(|notice| notice.is_error);
    if doc.status().is_too_large_to_keep {
        warnings.push(Timeline::TOO_LARGE.into());
    }
    if !warnings.is_empty() {
        desk.tell(warnings.join("\n"));
    }
    if !matches!(sequel, Sequel::Recovered) {
        forget_autosave(doc, desk);
    }
    match sequel {
        Sequel::Show | Sequel::Paused => {}
        Sequel::Entry(id) => doc.file.entry = Some(id),
        Sequel::Soup(seed) => drop(doc.file.notes.name.get_or_insert(format!("Soup {seed}"))),
        Sequel::Tour(mut touring) => {
            touring.arrive(doc.status().goal);
            doc.clock.phase = Phase::Run;
            doc.clock.playback.borrow_speed(touring.stop().speed());
            doc.clock.tour = Some(touring);
            desk.notice = error;
        }
        Sequel::Recovered => {
            // The file may have changed since, so Save asks before replacing it.
            (doc.file.holds, doc.file.saved) = (Holds::SomethingElse, None);
            doc.autosave = Default::default();
            doc.autosave.has_file = true;
            // Each tab of the viewer that crashed left work of its own.
            desk.requests.push((doc.id, Request::FindOrphan));
        }
    }
    let stage = doc.clock.tour.as_ref().and_then(|touring| touring.stop().view());
    match (stage, view) {
        (None, Some(at)) => doc.view.look(at),
        _ => doc.lend(
            async |timeline| match timeline.universe().spec().grid.finite_rect() {
                Some(grid) => Ok(Some(grid)),
                None => timeline.universe().bounds().await,
            },
            move |doc, _, cells| {
                doc.view.introduce(cells, stage);
                if stage.is_none() {
                    doc.staging.aim(&mut doc.view);
                }
            },
        ),
    }
}

fn note_file(doc: &mut Document, desk: &mut Desk, file: Option<OnDisk>) {
    doc.file.version = file.as_ref().map(|file| file.version);
    if let Some(file) = file {
        desk.preferences.settings.remember(file.path);
    }
}

/// Saves over the document's own file, or else asks for a name.
pub fn save(doc: &mut Document, desk: &mut Desk, then: Option<Command>) -> Result<()> {
    doc.file.after_save = then;
    let Some(path) = doc.file.own_path(doc.status().goal) else {
        desk.show(Some(Dialog::Path(PathUse::Save)));
        return Ok(());
    };
    write(doc, desk, path, PathUse::Save, doc.file.version.map_or(Replace::Nothing, Replace::Only))
}

/// Writes to a path that the user gave. What they `agreed` to replace is only a file of that very name.
pub fn write_named(
    doc: &mut Document,
    desk: &mut Desk,
    path: PathBuf,
    what: PathUse,
    agreed: bool,
) -> Result<()> {
    match what.complete(&path) {
        Ok(whole) if agreed && whole == path => write(doc, desk, whole, what, Replace::Anything),
        Ok(whole) => write(doc, desk, whole, what, Replace::Nothing),
        Err(error) => Err(ask_again(desk, path, what, error)),
    }
}

/// Opens the dialog again, so that the path that led to `error` can be corrected.
fn ask_again(desk: &mut Desk, path: PathBuf, what: PathUse, error: Error) -> Error {
    if !matches!(error, Error::DeviceLost(_) | Error::Interrupted) {
        desk.show(Some(Dialog::Path(what)));
        desk.refused = Some(path);
    }
    error
}

fn write(doc: &mut Document, desk: &mut Desk, path: PathBuf, what: PathUse, replace: Replace) -> Result<()> {
    let Some(timeline) = doc.world.timeline() else { return Ok(()) };
    let (camera, palette) = (doc.view.camera, desk.preferences.palette().clone());
    let record = || doc.record(timeline, false);
    let export = doc.export(desk);
    let framing = export.framing(camera, doc.status().spec.grid.rect());
    let content = match what {
        PathUse::Picture => Content::Picture(framing?, palette),
        PathUse::Film if doc.status().is_too_large_to_keep => {
            return Err(Error::invalid(
                "this world is too large to copy for a film; save it and use `emberlife run`",
            ));
        }
        PathUse::Film => {
            desk.require_no_job()?;
            Content::Film { record: record().into(), framing: framing?, palette, export }
        }
        PathUse::Finds => {
            let Some(Report::Haul(_, haul)) = &desk.finds else { return Ok(()) };
            Content::Finds(serde_json::to_string(haul).map_err(Error::invalid)?)
        }
        _ if is_save_name(&path) => Content::Everything(record().into()),
        _ => Content::Pattern(doc.file.notes.clone()),
    };
    let request = Request::Write(doc.world.take(), Box::new(Writing { path, content, replace }));
    doc.await_reply(desk, request);
    Ok(())
}

pub fn take_written(
    doc: &mut Document,
    desk: &mut Desk,
    writing: Writing,
    outcome: Result<Written>,
) -> Result<()> {
    let Writing { path, content, replace } = writing;
    let (what, name) = (content.path_use(), path.display().to_string());
    match outcome.map_err(|error| ask_again(desk, path.clone(), what, error))? {
        Written::Blocked => {
            let overwrite = ("Replace", Command::Write { path, what, replace: true });
            if replace == Replace::Nothing {
                desk.ask("Replace the file?", format!("{name} already exists."), vec![overwrite]);
            } else {
                let text = format!("{name} has changed on disk since it was opened or saved here.");
                let elsewhere = ("Save as", Command::Show(Dialog::Path(what)));
                desk.ask("Replace the changed file?", text, vec![elsewhere, overwrite]);
            }
        }
        Written::Exported => desk.tell(format!("Wrote {name}")),
        Written::Filming => desk.job = Some(Job { kind: JobKind::Film, progress: 0.0 }),
        Written::Saved { file, mut warnings } => {
            let keeps_history = matches!(content, Content::Everything(_));
            let keeps_edits = keeps_history || shows_all_edits(doc);
            doc.file.holds = match (keeps_history, keeps_edits) {
                (true, _) => Holds::Everything,
                (false, true) => Holds::Generation(doc.status().goal),
                (false, false) => Holds::SomethingElse,
            };
            if keeps_edits {
                doc.file.saved = Some((doc.status().last_edit, doc.file.marks));
            } else {
                warnings.push(
                    "Snapshots, and edits made at other generations, are kept only in .ember files.".into(),
                );
            }
            doc.file.is_download = IN_BROWSER && (doc.file.is_download || doc.autosave.has_file);
            warnings.insert(0, format!("{} {name}", if IN_BROWSER { "Downloaded" } else { "Saved" }));
            desk.tell(warnings.join("\n"));
            doc.file.path = Some(path);
            note_file(doc, desk, file);
            // If the format left something out, this asks again.
            if let Some(command) = doc.file.after_save.take() {
                doc.queue.waiting.push_front(command);
            }
        }
    }
    Ok(())
}

/// Whether this generation's cells are all that there is to save.
fn shows_all_edits(doc: &Document) -> bool {
    let kept = doc.file.saved.map(|(edit, _)| edit);
    doc.status().snapshots.is_empty()
        && doc.world.timeline().is_some_and(|timeline| timeline.shows_edits_since(kept))
}

/// Has unsaved work written when that is due, and its autosave deleted once it is saved.
pub fn keep_safe(doc: &mut Document, desk: &mut Desk) {
    if !doc.has_unsaved_edits() && !doc.file.is_download {
        return forget_autosave(doc, desk);
    }
    let version = Version { edits: (doc.status().last_edit, doc.file.marks), generation: doc.status().goal };
    if doc.autosave.is_due(doc.clock.now, version)
        && let Some(work) = doc.work()
    {
        desk.requests.push((doc.id, Request::Autosave(Box::new(work))));
    }
}

pub fn forget_autosave(doc: &mut Document, desk: &mut Desk) {
    if std::mem::take(&mut doc.autosave).has_file {
        desk.requests.push((doc.id, Request::DeleteAutosave));
    }
}

pub fn offer_orphan(desk: &mut Desk, label: Option<Label>, age: Duration) {
    let subject = label.map_or(String::new(), |label| format!(" on {}", label.name));
    let text = format!("emberlife closed with unsaved work{subject} {} ago.", wording::duration(age));
    desk.ask(
        "Restore your work?",
        text,
        vec![("Restore", Command::Recover(true)), ("Discard", Command::Recover(false))],
    );
}

pub fn set_notes(doc: &mut Document, notes: Notes) {
    if doc.file.notes != notes {
        doc.staging.script = Script::of(&notes);
        (doc.file.notes, doc.file.marks, doc.clock.tour) = (notes, doc.file.marks + 1, None);
    }
}
