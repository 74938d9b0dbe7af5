//! A world's past: a log of changes, and checkpoints to replay it from.
//!
//! Evolution is deterministic, so stepping back, undo, snapshots and recovery from a lost device
//! are all one thing: restore a checkpoint and replay.

mod checkpoints;
mod log;
mod save;
#[cfg(test)]
mod tests;
mod timeline;

pub use log::{EventId, Moment};
pub use save::{Record, Saved};
pub use timeline::{Snapshot, Start, Timeline};
