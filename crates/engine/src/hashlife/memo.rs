//! What a node remembers of its future.

use std::sync::atomic::{AtomicU64, Ordering};

use emberlife_life::tree::NodeId;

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
#[derive(Clone, Copy)]
pub struct Note {
    pub result: NodeId,
    /// The leap that the result is of. A tag of 0 means that there is none.
    pub tag: u8,
    /// Whether some thread is working on a new result.
    pub is_busy: bool,
}

/// A note in one word: the result in bits 0 to 31, the tag in the next 8, and then whether it is
/// busy. If threads write over each other's, a result is only worked out again.
#[derive(Default)]
pub struct Memo(AtomicU64);

impl Memo {
    #[inline(always)]
    pub fn read(&self) -> Note {
        let word = self.0.load(Ordering::Acquire);
        Note {
            result: bytemuck::cast(word as u32),
            tag: (word >> 32) as u8,
            is_busy: word >> 40 != 0,
        }
    }

    #[inline(always)]
    pub fn write(&self, Note { result, tag, is_busy }: Note) {
        let result: u32 = bytemuck::cast(result);
        let word = u64::from(result) | u64::from(tag) << 32 | u64::from(is_busy) << 40;
        self.0.store(word, Ordering::Release);
    }

    /// This memo after a collection has moved its result, or freed it.
    pub fn with_result(&self, result: Option<NodeId>) -> Self {
        let memo = Self::default();
        if let Some(result) = result {
            memo.write(Note { result, ..self.read() });
        }
        memo
    }
}
