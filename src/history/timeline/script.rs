//! A pattern's script on a timeline: where its places count from, and making its pastes.
//!
//! A script's *frame* is the box and the generation that its places and times count from.

use emberlife_base::error::Result;
use emberlife_life::script_frame::ScriptFrame;
use emberlife_life::{Notes, Pattern, Point};

use super::Timeline;
use crate::script::{Move, PasteQueue, Pastes, Show};

impl Timeline {
    /// The frame of the script in `notes`, on this world as it was opened.
    fn script_frame(&self, notes: &Notes) -> ScriptFrame {
        notes.frame.unwrap_or_else(|| self.log.script_frame(None))
    }

    /// The script in `notes`, on this world.
    pub fn show(&self, notes: &Notes) -> Show {
        let mut show = Show::new(notes, self.script_frame(notes));
        show.moves = self.moves();
        show
    }

    /// Records that the last edit moved all the cells, so that a script's places go with them.
    pub fn note_move(&mut self, by: Point) {
        let shift = &mut self.log.events[self.applied.0].shift;
        *shift = shift.offset(by.x, by.y);
    }

    /// The moves on the line that is being followed, latest first.
    pub fn moves(&self) -> Vec<Move> {
        let events = self.log.lineage(self.position.head).map(|id| self.log.get(id));
        let moves = events.filter(|event| self.log.is_move(event));
        moves.map(|event| Move { generation: event.generation, shift: event.shift }).collect()
    }

    /// The number of the labels' version that goes with the present position.
    pub fn labels(&self) -> usize {
        self.position.labels
    }

    /// Records that the labels have changed, as a part of the last step for undo.
    pub fn note_labels(&mut self, version: usize) {
        self.position.labels = version;
    }

    /// Starts a step for undo in which no cell changes.
    pub fn begin_step(&mut self) {
        self.undo.push(self.position);
        self.redo.clear();
    }

    pub fn pastes(&self) -> &Pastes {
        &self.pastes
    }

    /// Sets out for the goal again from the start, with other pastes.
    pub async fn set_pastes(&mut self, pastes: Pastes) -> Result<()> {
        if pastes != self.pastes {
            self.pastes = pastes;
            self.checkpoints.clear();
            self.restore(&self.universe.runtime().clone(), self.position.moment).await?;
            self.set_destination(self.position);
        }
        Ok(())
    }

    /// The present cells with `notes`, as a pattern. If the notes have a script, the pattern
    /// records where the script's places now lie and which pastes are already made, so that it runs
    /// on as this world would.
    pub async fn pattern(&self, notes: &Notes) -> Result<Pattern> {
        let mut pattern = Pattern { notes: notes.clone(), ..self.universe.to_pattern().await? };
        pattern.notes.frame = None;
        if notes.script_start().is_some() {
            let mut frame = self.script_frame(notes).moved(self.log.get(self.applied).shift);
            if !self.pastes.is_empty() {
                // The cells show the pastes of every generation so far, the present one included.
                frame.generations_pasted = frame.elapsed_at(pattern.generation).saturating_add(1);
            }
            pattern.notes.frame = Some(frame);
        }
        Ok(pattern)
    }

    /// Queues the pastes that are to come, for a universe that has had those of its generation.
    pub(in crate::history) fn queue_later_pastes(&mut self) {
        self.paste_queue = PasteQueue::after(&self.pastes, self.universe.generation());
    }

    /// Whether the present generation has pastes that are not made yet.
    pub(super) fn owes_pastes(&self) -> bool {
        self.paste_queue.next_due() == Some(self.universe.generation())
    }

    /// Makes the pastes that the present generation still lacks. Patches cannot undo an edit across
    /// a paste, so they are dropped.
    pub(super) async fn finish_pasting(&mut self) -> Result<()> {
        if self.owes_pastes() {
            self.patches.clear();
            self.universe.catch_up().await?;
            let shift = self.log.get(self.applied).shift;
            self.paste_queue.make(&mut self.universe, shift).await?;
        }
        Ok(())
    }
}
