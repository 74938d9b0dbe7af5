//! When unsaved work is next to be written.

use std::time::Duration;

use crate::history::EventId;

/// How soon an edit is written, and how often a run that has only moved on in time.
const AFTER_EDIT: Duration = Duration::from_millis(700);
const AFTER_RUNNING: Duration = Duration::from_secs(20);

/// Tells one state of the work from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    /// The last edit, and the count of other changes (`File::marks`).
    pub edits: (EventId, u64),
    pub generation: u64,
}

#[derive(Default)]
pub struct Schedule {
    /// Whether there may be a file to delete.
    pub has_file: bool,
    is_writing: bool,
    written: Option<Version>,
    /// After a failure, the time before which it is not tried again.
    retry_at: Duration,
    /// When the work that is not yet written must be.
    deadline: Option<Duration>,
    /// When to look again.
    pub next_check: Option<Duration>,
}

impl Schedule {
    /// Whether to write this `version` of the work now. If so, the write is taken to have begun,
    /// and must be ended with `succeeded` or `failed`. Call regularly while there is unsaved work.
    pub fn is_due(&mut self, now: Duration, version: Version) -> bool {
        if self.is_writing {
            return false;
        }
        // Work that is written already needs nothing. Work that has only run on to another
        // generation can wait longer than work that has been edited.
        let wait = match self.written {
            Some(written) if written == version => {
                self.deadline = None;
                self.next_check = None;
                return false;
            }
            Some(written) if written.edits == version.edits => AFTER_RUNNING,
            _ => AFTER_EDIT,
        };
        // A deadline is only ever brought forward, so that steady editing cannot put it off.
        let deadline = self.deadline.map_or(now + wait, |deadline| deadline.min(now + wait));
        let deadline = deadline.max(self.retry_at);
        if now < deadline {
            self.deadline = Some(deadline);
            self.next_check = Some(deadline);
            return false;
        }
        self.is_writing = true;
        self.deadline = None;
        self.next_check = Some(now + AFTER_EDIT);
        self.written = Some(version);
        self.has_file = true;
        true
    }

    /// Whether these edits are safely written.
    pub fn holds(&self, edits: (EventId, u64)) -> bool {
        !self.is_writing && self.written.is_some_and(|written| written.edits == edits)
    }

    pub fn succeeded(&mut self) {
        self.is_writing = false;
    }

    pub fn failed(&mut self, now: Duration) {
        self.is_writing = false;
        self.written = None;
        self.retry_at = now + AFTER_RUNNING;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_world_that_only_runs_is_written_every_twenty_seconds() {
        let mut schedule = Schedule::default();
        let mut written_at = Vec::new();
        for tenth in 0..500 {
            let version = Version { edits: (EventId::default(), 1), generation: tenth };
            if schedule.is_due(Duration::from_millis(100 * tenth), version) {
                written_at.push(tenth / 10);
                schedule.succeeded();
            }
        }
        assert_eq!(written_at, [0, 20, 40]);
    }
}
