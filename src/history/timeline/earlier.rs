//! Edits that are made at an earlier moment than the present, each as one step for undo.

use emberlife_base::error::{Error, Result};
use emberlife_engine::Change;
use emberlife_life::{Cells, Point};

use super::{HistoryPosition, Timeline};
use crate::history::log::{Event, Moment};

impl Timeline {
    /// Goes back to `moment`, and starts a new line there with `change`.
    async fn branch_with(&mut self, moment: Moment, change: Change) -> Result<()> {
        let furthest = moment.generation;
        let position = HistoryPosition { head: moment.event, moment, furthest, ..self.position };
        self.set_out_for(position).await?;
        self.finish().await?;
        self.extend_edit(change).await
    }

    /// Makes what has been done since `before` a step for undo, or if that failed goes back there.
    async fn conclude_step(&mut self, before: HistoryPosition, outcome: Result<()>) -> Result<()> {
        if outcome.is_ok() {
            self.undo.push(before);
        } else {
            self.finish().await?;
            self.set_out_for(before).await?;
        }
        outcome
    }

    /// Goes back to `moment` and makes a change there.
    pub async fn edit_at(&mut self, moment: Moment, change: Change) -> Result<()> {
        let before = self.position;
        let outcome = self.branch_with(moment, change).await;
        self.conclude_step(before, outcome).await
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
        let before = self.position;
        let outcome = self.reach_present_after(change).await;
        self.conclude_step(before, outcome).await
    }

    async fn reach_present_after(&mut self, change: Change) -> Result<()> {
        let present = self.goal();
        let expected = self.live_cells_at(present).await?;
        let start = self.log.moment_at(self.line(), self.start());
        let later = self.log.lineage(self.line()).take_while(|&id| id != start.event);
        let mut later: Vec<Event> = later.map(|id| self.log.get(id).clone()).collect();
        later.reverse();

        // The later edits are left out if they add nothing any more. Otherwise they are made again.
        self.branch_with(start, change).await?;
        if self.live_cells_at(present).await? == expected {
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
        Err(Error::invalid("there from the start, it would meet something on the way"))
    }
}
