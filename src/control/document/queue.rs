//! Whose turn it is with the world: a command's, or a frame's.

use std::collections::VecDeque;

use crate::control::command::Command;

/// How far the work of the last tick has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Frame {
    #[default]
    Ready,
    Due,
    Advancing,
    Forecasting,
    FindingLanes,
    Previewing,
    Autosaving,
    Sampling,
}

#[derive(Default)]
pub struct Queue {
    /// Commands that wait for the world.
    pub waiting: VecDeque<Command>,
    /// The command under way. It is tried again if it meets a lost device.
    pub current: Option<Command>,
    pub awaits_reply: bool,
    pub frame: Frame,
    /// Whether commands wait for the next tick, so that the end of one jump is seen before the
    /// next.
    pub is_held: bool,
    /// Whether something has happened that the last tick's frame does not show.
    pub has_news: bool,
}

impl Queue {
    /// Queues a command. A GoTo or a SetNotes replaces one of its own kind at the end of the queue.
    pub fn push(&mut self, command: Command) {
        // Scrubbing the timeline and typing send many of these, and only the latest matters.
        self.waiting.pop_back_if(|last| {
            matches!(
                (&*last, &command),
                (Command::GoTo(_), Command::GoTo(_)) | (Command::SetNotes(_), Command::SetNotes(_))
            )
        });
        self.waiting.push_back(command);
    }

    pub fn tick(&mut self) {
        self.is_held = false;
        // A tick that finds a frame under way starts none, so another is needed.
        self.has_news = self.frame != Frame::Ready;
        if self.frame == Frame::Ready {
            self.frame = Frame::Due;
        }
    }

    /// Ends the command under way, if there is one.
    pub fn finish(&mut self) {
        // A frame that is still due will show what the command did.
        if self.current.take().is_some() && self.frame != Frame::Due {
            self.has_news = true;
        }
    }
}
