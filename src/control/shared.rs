//! What all the documents of a workspace share.

use std::path::PathBuf;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::wording;
use emberlife_formats::Rulebook;
use emberlife_formats::library::Library;
use emberlife_life::Point;
use rustc_hash::FxHashMap;

use super::command::{Command, PasteMode, Unsaved};
use super::command::{Dialog, Question};
use super::effect::{DocumentId, Effect, JobKind, Replace, Request};
use super::export::Export;
use super::report::{Exploration, Report};
use super::settings::Preferences;
use super::tour::Stop;
use crate::history::EventId;

/// How long a notice stays if the user does nothing. An error then stays until Esc.
const NOTICE_TIME: Duration = Duration::from_secs(6);

/// The least time that a notice is in sight, even if the user has gone on to something else.
const READING_TIME: Duration = Duration::from_millis(1500);

/// A device that is lost this many times, without the world running for `PROBATION` after it was
/// restored, is given up on.
const MOST_LOSSES: u32 = 3;
const PROBATION: Duration = Duration::from_secs(20);

pub struct Notice {
    pub text: String,
    pub is_error: bool,
    /// Set by the first tick, so that slow work before it takes none of its time.
    since: Option<Duration>,
    /// Whether the user has done something since it appeared, so that it may no longer be true.
    is_outdated: bool,
}

impl Notice {
    pub fn sentence(&self) -> String {
        wording::sentence(&self.text)
    }

    fn new(text: String, is_error: bool) -> Self {
        Self { text, is_error, since: None, is_outdated: false }
    }

    /// When it goes, if that is known.
    pub(super) fn end(&self) -> Option<Duration> {
        if self.is_outdated {
            Some(self.since? + READING_TIME)
        } else if self.is_error {
            None
        } else {
            Some(self.since? + NOTICE_TIME)
        }
    }

    pub(super) fn has_expired(&mut self, now: Duration) -> bool {
        self.since.get_or_insert(now);
        self.end().is_some_and(|end| now >= end)
    }
}

/// A tour that is being made of the open tabs.
pub(super) struct TourDraft {
    pub path: PathBuf,
    pub replace: Replace,
    pub has_asked_tabs: bool,
    pub stops: FxHashMap<DocumentId, DraftStop>,
}

pub(super) struct DraftStop {
    pub stop: Stop,
    /// The tab's last edit and its count of other changes, if the stop holds all its work.
    pub saves: Option<(EventId, u64)>,
}

/// Long work that is being done beside the viewer.
pub struct Job {
    pub kind: JobKind,
    /// The share that is done.
    pub progress: f32,
}

/// Folders that the viewer speaks of.
pub struct Places {
    pub rules: Rulebook,
    pub working: PathBuf,
    pub patterns: Option<PathBuf>,
}

/// Whether the viewer can go on.
#[derive(Default)]
pub struct Health {
    /// Why the GPU must be replaced.
    pub lost_device: Option<String>,
    /// How often it has lately been lost.
    losses: u32,
    /// When a world was last being restored.
    pub(super) restoring_at: Duration,
    /// Why the viewer must end.
    pub fatal: Option<Error>,
    /// Whether a user is watching. Until then errors are fatal, and worlds do not run.
    pub is_attended: bool,
}

impl Health {
    /// Counts a loss, and returns whether that is one too many.
    pub(super) fn record_loss(&mut self, now: Duration) -> bool {
        self.losses = if now < self.restoring_at + PROBATION { self.losses + 1 } else { 1 };
        self.restoring_at = now;
        self.losses >= MOST_LOSSES
    }
}

/// A change to the tabs, which the workspace makes before the next command.
#[derive(Clone, Copy)]
pub enum TabChange {
    New,
    By(isize),
    To(DocumentId),
    Close,
}

/// What was last copied, which is posted without its position.
pub struct Copied {
    /// Of the text without its line ends, which a clipboard may change.
    pub hash: u64,
    pub corner: Point,
}

pub struct SharedState {
    pub preferences: Preferences,
    pub library: Library,
    /// Whether its folders are being listed.
    pub is_listing: bool,
    pub places: Places,
    pub dialog: Option<Dialog>,
    /// The path that the open dialog asks for again, because the notice's error befell it.
    pub refused: Option<PathBuf>,
    pub notice: Option<Notice>,
    pub job: Option<Job>,
    /// What the last search found. It belongs to no world, and stays until the next search ends.
    pub finds: Option<Report>,
    /// What the last search over rules found.
    pub exploration: Option<Exploration>,
    pub paste_mode: PasteMode,
    pub(super) copied: Option<Copied>,
    /// What the export dialog has been told.
    pub export: Option<Export>,
    pub(super) tab_change: Option<TabChange>,
    pub(super) tour_draft: Option<TourDraft>,
    /// The file of the last tour that was started, which is the name offered for saving one.
    pub(super) tour_file: Option<PathBuf>,
    /// What the user has said is to become of every tab's edits, while the tabs quit in turn.
    pub(super) quitting: Option<Unsaved>,
    /// Whether only the world and its caption are shown.
    pub is_presenting: bool,
    /// How many worlds that a crash left behind are still to be restored.
    pub(super) orphans: usize,
    /// Whether the system asks for less motion, whatever the settings say.
    pub system_reduces_motion: bool,
    /// Whether an embedded viewer has been scrolled away from, and so rests.
    pub is_out_of_sight: bool,
    /// Whether a panel shows what the world becomes, so that it must be worked out.
    pub wants_outcome: bool,
    pub ignores_scripts: bool,
    /// Whether a palette was named at the start, which scripts then leave alone.
    pub insists_on_palette: bool,
    pub health: Health,
    /// For the screen to take and carry out.
    pub effects: Vec<Effect>,
    /// For the system to take and carry out.
    pub requests: Vec<(DocumentId, Request)>,
}

impl SharedState {
    pub fn new(preferences: Preferences, library: Library, places: Places) -> Self {
        Self {
            preferences,
            library,
            is_listing: false,
            places,
            dialog: None,
            refused: None,
            notice: None,
            job: None,
            finds: None,
            exploration: None,
            paste_mode: PasteMode::Or,
            copied: None,
            export: None,
            tab_change: None,
            tour_draft: None,
            tour_file: None,
            quitting: None,
            is_presenting: false,
            orphans: 0,
            system_reduces_motion: false,
            is_out_of_sight: false,
            wants_outcome: false,
            ignores_scripts: false,
            insists_on_palette: false,
            health: Health::default(),
            effects: Vec::new(),
            requests: Vec::new(),
        }
    }

    /// Whether the tour waits to be started and moved on, and zooming does not glide.
    pub fn reduces_motion(&self) -> bool {
        self.system_reduces_motion || self.preferences.settings.reduce_motion
    }

    pub fn tell(&mut self, text: impl ToString) {
        self.notice = Some(Notice::new(text.to_string(), false));
    }

    pub fn complain(&mut self, text: impl ToString) {
        self.notice = Some(Notice::new(text.to_string(), true));
    }

    /// Lets the notice go soon, because the user has seen it and has done something else. The
    /// reason why a dialog is asking again stays.
    pub(super) fn outdate_notice(&mut self) {
        if let Some(notice) = &mut self.notice {
            notice.is_outdated = notice.since.is_some() && self.refused.is_none();
        }
    }

    /// Shows an error, or notes that the device must be replaced.
    pub fn report(&mut self, error: Error) {
        match error {
            error if !self.health.is_attended => self.health.fatal = Some(error),
            Error::DeviceLost(cause) => self.health.lost_device = Some(cause),
            error => self.complain(error.with_advice()),
        }
    }

    /// Why the open dialog is asking for a path again.
    pub fn refusal(&self) -> Option<String> {
        self.refused.as_ref().and(self.notice.as_ref()).map(Notice::sentence)
    }

    /// Opens or closes a dialog, and returns the one that was open.
    pub(super) fn show(&mut self, dialog: Option<Dialog>) -> Option<Dialog> {
        if self.refused.take().is_some() {
            self.notice = None;
        }
        std::mem::replace(&mut self.dialog, dialog)
    }

    /// Takes away a script's prompt that nothing waits for any more.
    pub(super) fn close_prompt(&mut self) {
        if matches!(self.dialog, Some(Dialog::Prompt(_))) {
            self.show(None);
        }
    }

    pub(super) fn ask(
        &mut self,
        title: &'static str,
        text: String,
        answers: Vec<(&'static str, Command)>,
    ) {
        self.show(Some(Dialog::Question(Box::new(Question {
            title,
            text,
            list: Vec::new(),
            answers,
        }))));
    }

    /// Whether a dialog is open that holds a running world still. Every one but the help does.
    pub(super) fn is_asking(&self) -> bool {
        self.dialog.as_ref().is_some_and(|dialog| *dialog != Dialog::Help)
    }

    pub(super) fn require_no_job(&self) -> Result<()> {
        match &self.job {
            Some(job) => Err(Error::invalid(format!(
                "{} is still under way; Esc cancels it",
                job.kind.label()
            ))),
            None => Ok(()),
        }
    }
}
