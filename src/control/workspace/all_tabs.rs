//! What concerns every tab at once: quitting, and saving the tabs as a tour.

use emberlife_base::IN_BROWSER;
use emberlife_base::error::Result;

use super::Workspace;
use crate::control::command::{Command, Dialog, Listed, Question, Unsaved};
use crate::control::document::Document;
use crate::control::effect::{JobKind, TourFile};
use crate::control::shared::TourDraft;
use crate::control::tour::Tour;

impl Workspace {
    /// Asks one question about the edits in all the tabs, before any is closed. Returns false if
    /// there is no need: no tab has any, or the tab in front has a question of its own to ask.
    pub(super) fn ask_before_quitting(&mut self) -> bool {
        let unsaved = self.documents.iter().filter(|doc| doc.has_unsaved_edits());
        let list = Vec::from_iter(unsaved.map(|doc| Listed {
            name: doc.file.name(),
            detail: String::new(),
            thumbnail: doc.file.thumbnail.clone(),
        }));
        let job = self.shared.job.as_ref();
        let is_exporting = job.is_some_and(|job| job.kind == JobKind::Animation);
        if list.is_empty() || self.documents.len() == 1 || is_exporting {
            return false;
        }
        let text = match list.len() {
            1 => "One tab has edits that are not saved.".into(),
            tabs => format!("{tabs} tabs have edits that are not saved."),
        };
        let answers = vec![
            ("Save", Command::QuitAll(Unsaved::Save)),
            ("Discard", Command::QuitAll(Unsaved::Discard)),
        ];
        let question = Question { title: "Save your edits?", text, list, answers };
        self.shared.show(Some(Dialog::Question(question.into())));
        true
    }

    /// Quit acts on the tab in front. Once that has quit it is removed, and the next is told to.
    /// Returns whether there was one.
    pub(super) fn pass_quit_on(&mut self) -> bool {
        if self.documents.len() == 1 || !self.is_over() {
            return false;
        }
        self.documents.remove(self.front);
        self.bring_forward(self.documents.len() - 1);
        let command = self.shared.quitting.map_or(Command::Quit, Command::QuitAll);
        self.documents[self.front].queue.push(command);
        true
    }

    /// Carries on a tour that is being saved: asks each tab for its stop, and once all have answered
    /// has the file written. Returns whether it gave a command.
    pub(super) fn gather_tour(&mut self) -> Result<bool> {
        let Some(draft) = &mut self.shared.tour_draft else { return Ok(false) };
        if !draft.has_asked_tabs {
            draft.has_asked_tabs = true;
            for doc in &mut self.documents {
                doc.queue.push(Command::AddToTour);
            }
            return Ok(true);
        }
        let is_working = |doc: &Document| doc.is_behind() || !doc.is_idle();
        if self.documents.iter().any(|doc| !draft.stops.contains_key(&doc.id) && is_working(doc)) {
            return Ok(false);
        }
        // A tab that is at rest without having answered has failed or been cancelled, and has said so.
        let tabs = Vec::from_iter(self.documents.iter().map(|doc| doc.id));
        let is_whole = |draft: &TourDraft| tabs.iter().all(|id| draft.stops.contains_key(id));
        let Some(mut draft) = self.shared.tour_draft.take().filter(is_whole) else {
            return Ok(false);
        };
        let mut stops = Vec::new();
        let mut saves = Vec::new();
        for (id, tab) in tabs.iter().filter_map(|id| draft.stops.remove_entry(id)) {
            stops.push(tab.stop);
            saves.extend(tab.saves.map(|edits| (id, edits)));
        }
        let file = TourFile { text: Tour::new(stops).to_text()?, saves };
        let write = Command::WriteTour { path: draft.path, replace: draft.replace, file };
        self.documents[self.front].queue.waiting.push_front(write);
        Ok(true)
    }

    /// Notes that a tour which has been written holds the work of some tabs.
    pub(super) fn note_saved_in(&mut self, file: &TourFile) {
        for doc in &mut self.documents {
            if let Some(&(_, edits)) = file.saves.iter().find(|(id, _)| *id == doc.id) {
                // A download may have been cancelled, so a browser goes on autosaving these edits.
                doc.file.is_download |= IN_BROWSER && doc.has_unsaved_edits();
                doc.file.saved = Some(edits);
            }
        }
    }
}
