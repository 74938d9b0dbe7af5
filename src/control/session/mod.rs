//! One viewer's whole state, and the order in which commands reach it.

mod clock;
mod document;
mod editing;
mod files;

use std::collections::VecDeque;
use std::time::Instant;

use self::clock::Touring;
use self::document::Document;
use self::editing::Editor;
use super::autosave::{Autosave, Claim};
use super::graph::Graph;
use super::job::Job;
use super::phase::Trigger;
use super::playback::Playback;
use super::{Command, Dialog, Effect, Phase, Question, Settings, Speed, View};
use crate::device::Blocking;
use crate::device::Gpu;
use crate::engine::{Ages, EngineConfig, Universe};
use crate::files::folders::Folders;
use crate::files::open::{Recipe, Source};
use crate::history::{Start, Timeline};
use crate::library::Library;
use crate::life::Rect;
use crate::messages::error::{Error, Result};
use crate::messages::wording;
use crate::render::{Palette, Size};

/// What a viewer starts with.
pub struct Launch {
    /// `None` plays the tour.
    pub world: Option<(Source, Recipe)>,
    pub run: bool,
    /// Overrides the remembered palette.
    pub palette: Option<Palette>,
    pub budget: u64,
    pub folders: Folders,
}

pub struct Notice {
    pub text: String,
    pub is_error: bool,
    /// Set by the first tick, so that slow work before it takes none of its time.
    until: Option<Instant>,
}

impl Notice {
    pub fn sentence(&self) -> String {
        wording::sentence(&self.text)
    }
}

pub struct Session {
    pub timeline: Timeline,
    pub phase: Phase,
    pub playback: Playback,
    pub view: View,
    pub editor: Editor,
    pub document: Document,
    pub graph: Graph,
    pub library: Library,
    pub settings: Settings,
    pub palettes: Vec<Palette>,
    palette: usize,
    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,
    /// For the screen to take and carry out.
    pub effects: Vec<Effect>,
    pub job: Option<Job>,
    /// Why the GPU must be replaced. The screen then calls [`Self::recover`].
    pub lost_device: Option<String>,
    pub folders: Folders,
    tour: Option<Touring>,
    autosave: Autosave,
    /// Work that a crash left behind, while it is on offer.
    orphan: Option<Claim>,
    /// Commands that wait for the world to settle.
    waiting: VecDeque<Command>,
    /// What to do once the save that the user is naming is written.
    after_save: Option<Command>,
    /// Whether the jump under way is only running on, and so may be cut short by any command.
    running_on: bool,
    /// How often the device has lately been lost, and when the world was last being restored.
    losses: (u32, Instant),
    /// The generation that the jump under way set out from.
    jump_start: u64,
    /// When it set out.
    jump_began: Instant,
    now: Instant,
}

impl Session {
    /// `coarse` is for a terminal's few, large pixels.
    pub fn new(launch: Launch, gpu: Option<Gpu>, size: Size, coarse: bool) -> Result<Self> {
        let Launch { world, run, palette, budget, folders } = launch;
        let (settings, settings_warning) = Settings::load(folders.settings());
        let timeline =
            Timeline::new(&EngineConfig { budget, ..EngineConfig::new(gpu, Ages::On) }, Start::default(), 0)
                .block()?;
        let mut session = Self {
            document: Document::untitled(&timeline),
            timeline,
            phase: Phase::Enter,
            playback: Playback::new(),
            view: View::new(size, coarse),
            editor: Editor::default(),
            graph: Graph::default(),
            library: folders.library(),
            settings,
            palettes: Palette::built_in(),
            palette: 0,
            dialog: None,
            notice: None,
            effects: Vec::new(),
            job: None,
            lost_device: None,
            tour: None,
            autosave: Autosave::new(folders.autosaves()),
            orphan: None,
            folders,
            waiting: VecDeque::new(),
            after_save: None,
            running_on: false,
            losses: (0, Instant::now()),
            jump_start: 0,
            jump_began: Instant::now(),
            now: Instant::now(),
        };
        match world {
            Some((source, recipe)) => session.open(source, &recipe)?,
            None => session.start_tour()?,
        }
        if run {
            session.phase = Phase::Run;
        }
        match palette.map_or_else(|| Palette::find(&session.settings.palette), Ok) {
            Ok(palette) => {
                session.palette = session
                    .palettes
                    .iter()
                    .position(|known| *known == palette)
                    .unwrap_or(session.palettes.len());
                session.palettes.extend((session.palette == session.palettes.len()).then_some(palette));
                // A palette file is remembered, so that it need not be named each time.
                session.set_palette(session.palette);
            }
            Err(error) => session.complain(error),
        }
        settings_warning.into_iter().for_each(|warning| session.complain(warning));
        Ok(session)
    }

    pub fn universe(&self) -> &Universe {
        self.timeline.universe()
    }

    pub fn palette(&self) -> &Palette {
        &self.palettes[self.palette]
    }

    fn set_palette(&mut self, index: usize) {
        self.palette = index % self.palettes.len();
        self.settings.palette = self.palette().name.clone();
    }

    pub fn tell(&mut self, text: impl ToString) {
        self.notice = Some(Notice { text: text.to_string(), is_error: false, until: None });
    }

    pub fn complain(&mut self, text: impl ToString) {
        self.notice = Some(Notice { text: text.to_string(), is_error: true, until: None });
    }

    /// Shows an error, or notes that the device must be replaced.
    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(Error::DeviceLost(cause)) => self.lost_device = Some(cause),
            Err(error) => self.complain(error),
        }
        None
    }

    fn ask(&mut self, title: &'static str, text: String, answers: Vec<(&'static str, Command)>) {
        self.dialog = Some(Dialog::Question(Box::new(Question { title, text, answers })));
    }

    pub fn answer(&mut self, command: Command) {
        self.command(Command::Answer(Box::new(command)));
    }

    /// Whether commands are waiting for the world.
    pub fn is_behind(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Carries out a command, at once or as soon as the world is ready for it.
    pub fn command(&mut self, command: Command) {
        if command.is_cosmetic() || command == Command::Cancel {
            let result = self.execute(command);
            self.report(result);
            return;
        }
        let supersedes = command.leaves_world() || matches!(command, Command::GoTo(_) | Command::Reset);
        if supersedes || (self.running_on && command.needs_world()) {
            self.timeline.stop_soon();
        }
        // Scrubbing the timeline sends many of these, and only the latest matters.
        self.waiting.pop_back_if(|last| matches!((&*last, &command), (Command::GoTo(_), Command::GoTo(_))));
        self.waiting.push_back(command);
        self.serve_waiting();
    }

    fn serve_waiting(&mut self) {
        while self.lost_device.is_none() && self.phase != Phase::Exit {
            let settled = self.timeline.is_settled();
            let ready =
                self.waiting.front().is_some_and(|next| settled || !next.needs_world() || self.pauses(next));
            let Some(command) = self.waiting.pop_front_if(|_| ready) else { break };
            self.running_on &= !settled;
            let result = self.execute_guarded(command.clone());
            if self.report(result).is_none() && self.lost_device.is_some() {
                self.waiting.push_front(command);
            }
        }
    }

    /// Whether the command would only pause, which need not wait for a huge world to finish its pass.
    fn pauses(&self, command: &Command) -> bool {
        self.phase == Phase::Run
            && match command {
                Command::Play => self.editor.floating.is_none(),
                Command::Nudge => self.editor.cursor.is_none(),
                _ => false,
            }
    }

    fn execute_guarded(&mut self, command: Command) -> Result<()> {
        if command == Command::Quit && self.job.as_ref().is_some_and(|job| job.label == Job::EXPORTING) {
            let text = "A film is being exported, and quitting would discard it.".into();
            self.ask("Stop the export?", text, vec![("Quit", Command::QuitExporting)]);
            return Ok(());
        }
        if command.leaves_world() && self.has_unsaved_edits() {
            let text = format!("{} has edits that are not saved.", self.document.name());
            let [save, discard] =
                [Command::SaveThen, Command::Discarding].map(|wrap| wrap(Box::new(command.clone())));
            self.ask("Save your edits?", text, vec![("Save", save), ("Discard", discard)]);
            return Ok(());
        }
        self.execute(command)
    }

    fn execute(&mut self, command: Command) -> Result<()> {
        use Command::*;
        let notch = self.playback.speed.notch();
        match command {
            Play if self.editor.floating.is_some() => self.place_paste()?,
            Play => self.trigger(Trigger::Toggle),
            Nudge if self.editor.cursor.is_some() => self.toggle_at_cursor()?,
            Nudge if self.phase == Phase::Run => self.trigger(Trigger::Halt),
            Nudge => self.seek(self.timeline.goal().saturating_add(1))?,
            Step => self.seek(self.timeline.goal().saturating_add(self.playback.speed.step()))?,
            Back if self.timeline.goal() == *self.timeline.span().start() => {
                self.tell("This is the first generation")
            }
            Back => self.seek(self.timeline.goal() - 1)?,
            GoTo(generation) => self.seek(generation)?,
            Reset => {
                self.travel(|timeline| timeline.reset().block()).map(|()| self.trigger(Trigger::Restart))?
            }
            Faster => self.playback.speed = Speed::from_notch(notch + 1),
            Slower => self.playback.speed = Speed::from_notch(notch.saturating_sub(1)),
            SetSpeed(speed) => self.playback.speed = speed,
            Tour => self.start_tour()?,

            Zoom(factor) => {
                let grid = self.universe().spec().grid.rect();
                self.view.zoom(factor, grid.width().max(grid.height()));
            }
            Pan(dx, dy) => self.view.pan(dx, dy),
            Arrow { dx, dy, select } => self.arrow(dx, dy, select),
            Hover(pointer) => self.hover(pointer),
            Fit => self.fit()?,
            Follow => self.view.follow ^= true,
            GridLines => self.view.grid_lines ^= true,
            Explain => self.view.explain ^= true,
            NextPalette => self.set_palette(self.palette + 1),
            SetPalette(index) => self.set_palette(index),
            Scale(steps) => {
                self.settings.scale = (self.settings.scale + 0.25 * f32::from(steps))
                    .clamp(*Settings::SCALES.start(), *Settings::SCALES.end())
            }

            SetTool(tool) => self.editor.tool = tool,
            KeyboardEditing => self.toggle_keyboard_editing(),
            Press(cell) => self.press(cell)?,
            Drag(cell) => self.drag(cell)?,
            Release => self.editor.release(),
            SelectAll => self.editor.selection = self.universe().bounds().block()?,
            Copy => self.copy()?,
            Cut => self.copy().and_then(|()| self.delete())?,
            Paste => self.effects.push(Effect::Paste),
            PasteText(text) => self.float_text(&text)?,
            Stamp(id) => self.float_entry(&id)?,
            Delete => self.delete()?,
            Turn(turn) => self.turn(turn)?,
            RandomFill => self.random_fill()?,
            Undo if self.timeline.can_undo() => self.travel(|timeline| timeline.undo().block())?,
            Redo if self.timeline.can_redo() => self.travel(|timeline| timeline.redo().block())?,
            Undo => self.tell("Nothing to undo"),
            Redo => self.tell("Nothing to redo"),
            SetRule { spec, confirmed } => self.set_spec(spec, confirmed)?,
            CentreOn(spec) => self.centre_on(spec)?,
            Identify => self.identify()?,
            Mark(name) => self.mark(&name)?,
            ReturnTo(name) => self.travel(|timeline| timeline.return_to(&name).block())?,
            Unmark(name) => {
                self.timeline.unmark(&name);
                self.document.marks += 1;
            }

            New(recipe) => self.open(crate::life::Pattern::default().into(), &recipe)?,
            Open(path) if path.as_os_str() == "-" => {
                self.complain("standard input can be read only at the start")
            }
            Open(path) => {
                self.open(Source::named(&path, &self.library, &self.read_options())?, &Recipe::default())?
            }
            OpenLibrary(id) => {
                self.open(Source::entry(self.entry(&id)?, &self.read_options())?, &Recipe::default())?
            }
            OpenClipboard => self.effects.push(Effect::OpenClipboard),
            OpenText(text) => {
                self.open(Source::Pattern(Box::new(self.read_clipboard(&text)?), None), &Recipe::default())?
            }
            Save => self.save(None)?,
            SaveThen(next) => self.save(Some(*next))?,
            Write { path, what, replace } => self.write(path, what, replace)?,
            Recover(wanted) => self.settle_orphan(wanted)?,
            Discarding(next) => self.execute(*next)?,

            Show(dialog) => {
                (self.dialog, self.after_save) =
                    ((self.dialog.as_ref() != Some(&dialog)).then_some(dialog), None)
            }
            Answer(command) => {
                self.dialog = None;
                self.command(*command);
            }
            Library => {
                self.library = self.folders.library();
                self.effects.push(Effect::Library);
            }
            Snapshots => self.effects.push(Effect::Snapshots),
            FullScreen => self.effects.push(Effect::FullScreen),
            Cancel => self.cancel(),
            QuitExporting => {
                self.job.take().into_iter().for_each(Job::abandon);
                self.execute_guarded(Quit)?;
            }
            Quit => {
                self.autosave.clear();
                self.trigger(Trigger::Quit);
            }
        }
        Ok(())
    }

    fn trigger(&mut self, trigger: Trigger) {
        self.phase = self.phase.after(trigger);
        self.playback.rest();
    }

    fn cancel(&mut self) {
        if self.dialog.take().is_some() {
            (self.after_save, self.orphan) = (None, None);
        } else if let Some(job) = &self.job {
            job.cancel();
        } else if self.is_seeking() {
            self.waiting.clear();
            self.editor.release();
            self.timeline.stop_soon();
            self.trigger(Trigger::Halt);
        } else if self.notice.take().is_none_or(|notice| !notice.is_error) {
            self.editor.cancel();
        }
    }

    /// Fits the whole of a bounded grid first, and its cells the next time.
    fn fit(&mut self) -> Result<()> {
        let (cells, grid) = (self.universe().bounds().block()?, self.universe().spec().grid.finite_rect());
        let before = self.view.camera;
        self.view.fit(grid.or(cells).unwrap_or(Rect::centred(64, 36)));
        if let Some(cells) = cells.filter(|_| self.view.camera == before) {
            self.view.fit(cells);
        }
        Ok(())
    }

    /// Tidies up. Unsaved edits that the user did not give up, or everything after a `failure`, stay
    /// behind for the next start.
    pub fn close(mut self, failure: bool) -> Result<()> {
        self.job.take().into_iter().for_each(Job::abandon);
        let wanted = failure || (self.phase != Phase::Exit && self.has_unsaved_edits());
        if let Err(error) = self.settings.save() {
            wording::warn(error);
        }
        if wanted {
            let path = self.autosave.rescue(self.document.work(&self.timeline, &self.view))?;
            wording::note(format_args!("emberlife: your unsaved work is in {}", path.display()));
        } else {
            self.autosave.clear();
        }
        Ok(())
    }
}
