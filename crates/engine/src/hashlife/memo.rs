//! What a node remembers of its future.

use std::sync::atomic::{AtomicU64, Ordering};

use emberlife_life::tree::NodeId;

use super::motion::Motion;

/// The tag of a result that is two squares merged, with no time passing.
pub const MERGED: u8 = u8::MAX - 1;

/// A leap of 2^`power` generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leap {
    pub power: u32,
    /// Whether it is the single step that a B0 rule takes from an odd generation.
    pub is_odd: bool,
}

impl Leap {
    /// Tells the results of this leap from those of others. A small node can only leap so far, so
    /// its result serves every longer leap.
    /// The tag is the power that a node of this `level` leaps by, plus 1 because 0 means no result.
    /// The odd step has 255 to itself.
    #[inline(always)]
    pub fn tag(self, level: u32) -> u8 {
        if self.is_odd { u8::MAX } else { self.power.min(level - 2) as u8 + 1 }
    }
}

/// A [`Memo`] at one moment.
///
/// ```text
/// | motion: 16 bits | unused | is busy: 1 | tag: 8 | result: 32 |
/// ```
#[derive(Clone, Copy, Default)]
pub struct Note(u64);

const BUSY: u64 = 1 << 40;
const MOTION_SHIFT: u32 = 48;
const MOTION_BITS: u64 = u64::MAX << MOTION_SHIFT;

impl Note {
    #[inline(always)]
    pub fn result(self) -> NodeId {
        bytemuck::cast(self.0 as u32)
    }

    /// The leap that the result is of. A tag of 0 means that there is none.
    #[inline(always)]
    pub fn tag(self) -> u8 {
        (self.0 >> 32) as u8
    }

    /// Whether some thread is working on a new result.
    #[inline(always)]
    pub fn is_busy(self) -> bool {
        self.0 & BUSY != 0
    }

    /// How the node's cells move, if that has been found. No motion is 0.
    #[inline(always)]
    pub fn motion(self) -> Option<Motion> {
        let bits = (self.0 >> MOTION_SHIFT) as u16;
        if bits == 0 { None } else { Some(Motion(bits)) }
    }

    /// This note with a new result, and no longer busy.
    #[inline(always)]
    pub fn with_result(self, result: NodeId, tag: u8) -> Self {
        let result: u32 = bytemuck::cast(result);
        Self(self.0 & MOTION_BITS | u64::from(tag) << 32 | u64::from(result))
    }

    #[inline(always)]
    pub fn with_busy(self, is_busy: bool) -> Self {
        Self(if is_busy { self.0 | BUSY } else { self.0 & !BUSY })
    }

    pub fn with_motion(self, motion: Motion) -> Self {
        Self(self.0 & !MOTION_BITS | u64::from(motion.0) << MOTION_SHIFT)
    }
}

/// A note in one word. If threads write over each other's, something is only worked out again.
#[derive(Default)]
pub struct Memo(AtomicU64);

impl Memo {
    #[inline(always)]
    pub fn read(&self) -> Note {
        Note(self.0.load(Ordering::Acquire))
    }

    #[inline(always)]
    pub fn write(&self, note: Note) {
        self.0.store(note.0, Ordering::Release);
    }

    /// This memo after a collection has moved its result, or freed it.
    pub fn with_result(&self, result: Option<NodeId>) -> Self {
        let note = self.read();
        let moved = match result {
            Some(result) => note.with_result(result, note.tag()),
            None => note.with_result(NodeId::EMPTY, 0),
        };
        Self(moved.0.into())
    }
}
