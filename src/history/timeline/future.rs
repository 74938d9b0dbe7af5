//! The edits and pastes that a timeline has still to make. A question about how a world ends is
//! put to the world that they leave.
//!
//! The *head* is the last edit that running on would make, and `applied` is the last that the world
//! has had.

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_base::wording::grouped;
use emberlife_engine::{Change, Runtime};
use emberlife_life::{Cells, Pattern, Point};

use super::Timeline;
use crate::history::log::Event;
use crate::script::Pastes;

/// A world, and all that will be done to it if it runs on.
pub struct Future {
    pub present: Pattern,
    /// The earliest comes first.
    edits: Vec<Event>,
    pastes: Pastes,
    /// How far the edits so far have moved the world, and the pastes with it.
    shift: Point,
}

impl Timeline {
    /// Whether running on would replay edits, as it does after going back.
    pub fn has_later_edits(&self) -> bool {
        self.edits().next().is_some_and(|latest| latest > self.goal())
    }

    /// Whether the script pastes cells after the present generation.
    pub fn has_later_pastes(&self) -> bool {
        self.pastes.next_after(self.goal()).is_some()
    }

    /// The present world with the edits and pastes that are still to come. The caller has already
    /// read its `cells`.
    pub fn future(&self, cells: Cells) -> Future {
        let later = self.log.lineage(self.position.head).take_while(|&id| id != self.applied);
        let mut edits = Vec::from_iter(later.map(|id| self.log.get(id).clone()));
        // A lineage runs backwards, and the edits are wanted earliest first.
        edits.reverse();
        let spec = self.universe.spec().clone();
        let generation = self.universe.generation();
        Future {
            present: Pattern { cells, spec, generation, ..Pattern::default() },
            edits,
            pastes: self.pastes.clone(),
            shift: self.log.get(self.applied).shift,
        }
    }
}

impl Future {
    /// The future after an edit that leaves these cells. An edit sets the later ones aside.
    pub fn after_edit(self, cells: Cells) -> Self {
        Self { present: Pattern { cells, ..self.present }, edits: Vec::new(), ..self }
    }

    /// The generation of the last edit or paste, or the present one if none is to come.
    fn last_change(&self) -> Result<u64> {
        let now = self.present.generation;
        let last_paste = self.pastes.end().ok_or_else(|| {
            Error::invalid("its script pastes cells for ever, so it has no ending of its own")
        })?;
        let last_edit = self.edits.last().map_or(now, |edit| edit.generation);
        Ok(last_edit.max(last_paste))
    }

    /// Runs a copy of the world through all the edits and pastes, and returns it as the last one
    /// leaves it. It is an error if that is more than `max` generations away.
    pub async fn played(self, runtime: &Runtime, max: u64, progress: &Progress) -> Result<Pattern> {
        let first = self.present.generation;
        let last = self.last_change()?;
        if last == first && self.edits.is_empty() {
            return Ok(self.present);
        }
        if last - first > max {
            return Err(Error::invalid(format!(
                "it is still edited or pasted into at generation {}, which is beyond the limit of \
                 {} generations",
                grouped(last),
                grouped(max)
            )));
        }
        let Pattern { cells, spec, .. } = self.present;
        let mut copy =
            Timeline::empty(&runtime.for_scouting(), &spec, first, Timeline::NO_CHECKPOINTS)?;
        copy.extend_edit(Change::stamp(cells)).await?;
        copy.note_move(self.shift);
        copy.pastes = self.pastes;
        copy.queue_later_pastes();
        for edit in self.edits {
            copy.seek(edit.generation).await?;
            copy.finish_with(progress, first..last).await?;
            copy.extend_edit(edit.change).await?;
            // If the edit moved all the cells, later pastes move with them.
            copy.log.events[copy.applied.0].shift = edit.shift;
        }
        copy.seek(last).await?;
        copy.finish_with(progress, first..last).await?;
        copy.universe.to_pattern().await
    }
}
