//! Opening, saving, exporting and recovering.

use std::path::{Path, PathBuf};

use super::document::Holds;
use super::{Document, Editor, Session};
use crate::control::autosave::Claim;
use crate::control::graph::Graph;
use crate::control::job::Job;
use crate::control::phase::Trigger;
use crate::control::{Command, Dialog, PathUse};
use crate::device::Blocking;
use crate::device::Gpu;
use crate::files::open::{Recipe, Source};
use crate::formats::{self, AtomicFile, Format, Loaded, ReadOptions};
use crate::history::Timeline;
use crate::library::Entry;
use crate::life::{Pattern, Rect};
use crate::messages::error::{Error, Result};
use crate::render::export::Exporter;
use crate::render::{Framing, Offscreen};

impl PathUse {
    /// The extension that a name without one gets.
    pub fn extension(self) -> &'static str {
        ["rle", "ember", "png", "gif"][self as usize]
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

impl Session {
    pub fn has_unsaved_edits(&self) -> bool {
        self.document.saved != Some((self.timeline.last_edit(), self.document.marks))
    }

    /// What a dialog proposes as the path.
    pub fn suggested_path(&self, what: PathUse) -> PathBuf {
        let name = self.document.name();
        let stem = name
            .split('.')
            .next()
            .unwrap_or_default()
            .replace(|c: char| !c.is_alphanumeric(), "-")
            .to_lowercase();
        let folder =
            self.document.path.as_deref().and_then(Path::parent).filter(|folder| folder.is_absolute());
        let folder = folder.map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned);
        folder.join(if what == PathUse::Open {
            String::new()
        } else {
            format!("{stem}.{}", what.extension())
        })
    }

    pub(super) fn read_options(&self) -> ReadOptions<'static> {
        ReadOptions { budget: self.universe().config().budget, rule: None }
    }

    pub(super) fn entry(&self, id: &str) -> Result<&Entry> {
        self.library.find(id).ok_or_else(|| Error::invalid(format!("the library has no {id}")))
    }

    pub(super) fn read_clipboard(&self, text: &str) -> Result<Loaded> {
        formats::read(text.as_bytes(), "clipboard", &self.read_options())
    }

    /// Replaces the world, but only once the new one has opened.
    pub(super) fn open(&mut self, source: Source, recipe: &Recipe) -> Result<()> {
        let mut opened = source.open(recipe, self.universe().config(), Timeline::DEFAULT_BUDGET).block()?;
        self.timeline = opened.timeline;
        self.document = Document {
            notes: opened.notes,
            holds: match opened.is_save {
                true => Holds::Everything,
                false if opened.is_rewritable => Holds::Generation(self.timeline.goal()),
                false => Holds::SomethingElse,
            },
            path: opened.path,
            ..Document::untitled(&self.timeline)
        };
        self.document.path.iter().for_each(|path| self.settings.remember(path));
        if let Some(soup) = recipe.soup.filter(|_| self.document.notes.name.is_none()) {
            self.document.notes.name = Some(format!("Soup {}", soup.seed()));
        }
        self.editor = Editor::with_tool(self.editor.tool);
        (self.running_on, self.after_save) = (false, None);
        (self.graph, self.tour, self.notice, self.jump_start) =
            (Graph::default(), None, None, self.universe().generation());
        self.autosave.clear();
        self.trigger(Trigger::Restart);
        self.view.follow = false;
        match opened.view {
            Some(at) => self.view.look(at),
            None => {
                let whole = self
                    .universe()
                    .spec()
                    .grid
                    .finite_rect()
                    .map_or_else(|| self.universe().bounds().block(), |rect| Ok(Some(rect)))?;
                self.view.fit(whole.unwrap_or(Rect::centred(64, 36)));
            }
        }
        opened.warnings.extend(self.timeline.is_too_large_to_keep().then(|| Timeline::TOO_LARGE.into()));
        if !opened.warnings.is_empty() {
            self.tell(opened.warnings.join("\n"));
        }
        Ok(())
    }

    /// Saves over the document's file, unless that would replace a pattern with another generation.
    pub(super) fn save(&mut self, then: Option<Command>) -> Result<()> {
        self.after_save = then;
        let fits = |path: &PathBuf| match self.document.holds {
            Holds::Everything => has_extension(path, "ember"),
            Holds::Generation(generation) => {
                generation == self.timeline.goal() && Format::of_path(path).is_some()
            }
            Holds::SomethingElse => false,
        };
        match self.document.path.clone().filter(fits) {
            Some(path) => self.write(path, PathUse::Save, true),
            None => {
                self.dialog = Some(Dialog::Path(PathUse::Save));
                Ok(())
            }
        }
    }

    pub(super) fn write(&mut self, mut path: PathBuf, what: PathUse, mut replace: bool) -> Result<()> {
        if path.extension().is_none() {
            path.set_extension(what.extension());
            replace = false;
        }
        if path.exists() && !replace {
            let text = format!("{} already exists.", path.display());
            self.ask(
                "Replace the file?",
                text,
                vec![("Replace", Command::Write { path, what, replace: true })],
            );
            return Ok(());
        }
        if what != PathUse::Save {
            return self.export(path, what);
        }
        let then = self.after_save.take();
        self.save_to(&path)?;
        self.settings.remember(&path);
        self.document.path = Some(path);
        // If the format left something out, the user is asked again.
        then.map_or(Ok(()), |command| self.execute_guarded(command))
    }

    fn save_to(&mut self, path: &Path) -> Result<()> {
        let (head, mut remarks) = (self.timeline.last_edit(), vec![format!("Saved {}", path.display())]);
        if has_extension(path, "ember") {
            self.document.record(&self.timeline, &self.view).save(path, Some(self.universe())).block()?;
            (self.document.saved, self.document.holds) =
                (Some((head, self.document.marks)), Holds::Everything);
        } else {
            let wrong_name = || {
                Error::invalid("the name must end in .ember, .rle, .mc, .cells, .lif, .txt or .csv")
                    .at(path.display())
            };
            let (format, packing) = Format::of_path(path).ok_or_else(wrong_name)?;
            let pattern = Pattern { notes: self.document.notes.clone(), ..self.universe().pattern()? };
            formats::require_spec(&pattern, format).map_err(|error| error.at(path.display()))?;
            remarks.extend(formats::write_file(&pattern, format, packing, path)?);
            let kept = self.document.saved.map(|(edit, _)| edit);
            if self.timeline.snapshots().is_empty() && self.timeline.shows_edits_since(kept) {
                self.document.saved = Some((head, self.document.marks));
                self.document.holds = Holds::Generation(self.timeline.goal());
            } else {
                self.document.holds = Holds::SomethingElse;
                remarks.push(
                    "Snapshots, and edits made at other generations, are kept only in .ember files.".into(),
                );
            }
        }
        self.tell(remarks.join("\n"));
        Ok(())
    }

    pub(super) fn start_job(&mut self, start: impl FnOnce(&Self) -> Result<Job>) -> Result<()> {
        if let Some(job) = &self.job {
            return Err(Error::invalid(format!("{} is still under way; Esc cancels it", job.label)));
        }
        self.job = Some(start(self)?);
        Ok(())
    }

    /// Exports what is in view. A film advances one step at the current speed a frame.
    fn export(&mut self, path: PathBuf, what: PathUse) -> Result<()> {
        if !has_extension(&path, what.extension()) {
            return Err(
                Error::invalid(format!("the name must end in .{}", what.extension())).at(path.display())
            );
        }
        let (universe, camera, palette) = (self.universe(), self.view.camera, self.palette().clone());
        let area = camera.visible().intersection(universe.spec().grid.rect()).unwrap_or(camera.visible());
        let framing = Framing::new(area, Some(camera.at.zoom))?;
        if what == PathUse::Picture {
            let gpu = universe.config().gpu.clone().map_or_else(|| Gpu::headless(None), Ok)?;
            let (mut file, name) = (AtomicFile::create(&path)?, path.display().to_string());
            Exporter { offscreen: Offscreen::new(&gpu), framing, palette }
                .png(universe, &mut file, &name)
                .block()?;
            return file.commit().map(|()| self.tell(format!("Wrote {name}")));
        }
        if self.timeline.is_too_large_to_keep() {
            return Err(Error::invalid(
                "this world is too large to copy for a film; save it and use `emberlife run`",
            ));
        }
        self.start_job(|session| {
            let (universe, mut save) = (session.universe(), Vec::new());
            session
                .document
                .record(&session.timeline, &session.view)
                .write(&mut save, Some(universe), "memory")
                .block()?;
            Ok(Job::film(universe.config(), save, (framing, palette), session.playback.speed.step(), path))
        })
    }

    /// Offers the work that a crashed viewer left behind, if there is any.
    pub fn offer_recovery(&mut self) {
        self.orphan = self.folders.autosaves().and_then(|folder| Claim::orphan(&folder));
        if let Some(orphan) = &self.orphan {
            let subject = orphan.label().map_or(String::new(), |label| format!(" on {}", label.name));
            let text = format!(
                "emberlife closed with unsaved work{subject} {} ago.",
                crate::messages::wording::duration(orphan.age())
            );
            self.ask(
                "Restore your work?",
                text,
                vec![("Restore", Command::Recover(true)), ("Discard", Command::Recover(false))],
            );
        }
    }

    pub(super) fn settle_orphan(&mut self, wanted: bool) -> Result<()> {
        let Some(orphan) = self.orphan.take() else { return Ok(()) };
        if !wanted {
            orphan.discard();
            self.offer_recovery();
            return Ok(());
        }
        let recent = self.settings.recent.clone();
        self.open(Source::file(&orphan.path, &self.read_options())?, &Recipe::default())?;
        // The file may have changed since, so Save asks before replacing it.
        self.document.holds = Holds::SomethingElse;
        self.document.path = orphan.label().and_then(|label| label.path);
        (self.document.saved, self.settings.recent) = (None, recent);
        self.autosave.adopt(orphan);
        Ok(())
    }
}
