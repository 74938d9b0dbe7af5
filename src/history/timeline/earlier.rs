//! Edits that are made at an earlier moment than the present, each as one step for undo.

use emberlife_base::error::{Error, Result};
use emberlife_engine::Change;
use emberlife_life::{Cells, Point};

use super::{HistoryPosition, Timeline};
use crate::history::log::{Event, Moment};

/// Whether a change does something that the live cells would not show: it sets a rule, or draws marks.
fn goes_beyond_live_cells(change: &Change, has_marks: bool) -> bool {
    match change {
        Change::Rule(_) => true,
        Change::Draw { state, .. } => has_marks && *state > 1,
        Change::Stamp { cells, .. } => has_marks && cells.highest_state() > 1,
        Change::Soup { .. } => false,
    }
}

impl Timeline {
    /// Goes back to `moment`, and starts a new line there with `change`.
    async fn branch_with(&mut self, moment: Moment, change: Change) -> Result<()> {
        let furthest = moment.generation;
        let position = HistoryPosition { head: moment.event, moment, furthest, ..self.position };
        self.set_out_for(position).await?;
        self.finish().await?;
        self.extend_edit(change).await
    }

    /// Makes all that `work` does one step for undo. If it fails, the history is as it was.
    async fn as_one_step(&mut self, work: impl AsyncFnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = self.position;
        let redo = self.redo.clone();
        let outcome = work(self).await;
        if outcome.is_ok() {
            self.undo.push(before);
        } else {
            self.redo = redo;
            self.finish().await?;
            self.set_out_for(before).await?;
        }
        outcome
    }

    /// Goes back to `moment` and makes a change there.
    pub async fn edit_at(&mut self, moment: Moment, change: Change) -> Result<()> {
        self.as_one_step(async |timeline| timeline.branch_with(moment, change).await).await
    }

    /// The live cells at `generation`, to which the world runs on.
    async fn live_cells_at(&mut self, generation: u64) -> Result<Cells> {
        self.seek(generation).await?;
        self.finish().await?;
        Ok(self.universe.to_pattern().await?.bare().into_owned().cells)
    }

    /// Makes a change at the start that must leave the present as it is, such as putting a part there
    /// that was placed later. It is refused if the present would differ.
    pub async fn edit_at_start(&mut self, change: Change) -> Result<()> {
        self.as_one_step(async |timeline| timeline.reach_present_after(change).await).await
    }

    async fn reach_present_after(&mut self, change: Change) -> Result<()> {
        let present = self.goal();
        let expected = self.live_cells_at(present).await?;
        let start = self.log.moment_at(self.line(), self.start());
        let later = self.log.lineage(self.line()).take_while(|&id| id != start.event);
        let mut later: Vec<Event> = later.map(|id| self.log.get(id).clone()).collect();
        later.reverse();

        // The later edits are left out if they add nothing any more. Otherwise they are made again.
        let has_marks = self.universe.spec().rule.unmarked().is_some();
        let must_be_kept =
            later.iter().any(|event| goes_beyond_live_cells(&event.change, has_marks));
        self.branch_with(start, change).await?;
        if !must_be_kept && self.live_cells_at(present).await? == expected {
            return Ok(());
        }
        for Event { generation, change, shift, .. } in later {
            self.seek(generation).await?;
            self.finish().await?;
            self.extend_edit(change).await?;
            let earlier = self.log.get(self.applied).shift;
            self.note_move(Point::new(shift.x - earlier.x, shift.y - earlier.y));
        }
        if self.live_cells_at(present).await? == expected {
            return Ok(());
        }
        Err(Error::invalid(
            "it stays at this generation, because from the start it would meet something on the way",
        ))
    }
}
