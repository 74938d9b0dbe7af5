//! Whether a leap is made by HashLife or by [StreamLife](super::streams).
//!
//! StreamLife is the slower where no streams pass, so `auto` starts with HashLife and *scouts*: now and
//! then it looks at a node that is being worked out. If most hold nothing but passing streams, it
//! changes over, even in the middle of a leap. Each is cheap to leave, as they share the forest.

use emberlife_life::tree::Forest;

use super::memo::{Leap, Memo};
use super::streams::{Labels, StreamNotes, StreamOrder};
use crate::runtime::EngineChoice;

/// In a shorter leap, ships do not get far enough to repay sorting them.
const LEAST_POWER: u32 = 11;
/// The results between samples at first. It grows with the work, so that scouting costs ever less.
const FIRST_INTERVAL: u64 = 1024;
const SAMPLES_IN_THE_WORK_SO_FAR: u64 = 256;
/// The change is made when so many of the last 32 samples have had streams.
const ENOUGH_SAMPLES: u32 = 18;
/// StreamLife is given up if it works out so many results for each pair that it keeps apart.
const MOST_EFFORT_PER_PAIR: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UseStreams {
    Never,
    Always,
    WhenTheyPay,
}

impl UseStreams {
    pub fn of(choice: EngineChoice) -> Self {
        match choice {
            EngineChoice::Hash => Self::Never,
            EngineChoice::Stream => Self::Always,
            _ => Self::WhenTheyPay,
        }
    }
}

pub struct Scouting {
    choice: UseStreams,
    is_separating: bool,
    /// The latest samples, with the newest in the lowest bit.
    samples: u32,
    /// All the results that have been worked out, and how many there must be before scouting goes on.
    effort: u64,
    rests_until: u64,
    /// The results that have been worked out since a pair was last kept apart.
    idle_effort: u64,
}

impl Scouting {
    pub fn new(choice: UseStreams) -> Self {
        let is_separating = choice == UseStreams::Always;
        Self { choice, is_separating, samples: 0, effort: 0, rests_until: 0, idle_effort: 0 }
    }

    pub fn choice(&self) -> UseStreams {
        self.choice
    }

    pub fn is_separating(&self) -> bool {
        self.is_separating
    }

    pub fn order(&self, leap: Leap, forest: &mut Forest<Memo>) -> StreamOrder {
        let may_pay = self.choice == UseStreams::WhenTheyPay && leap.power >= LEAST_POWER;
        if self.choice == UseStreams::Always || may_pay && self.is_separating {
            StreamOrder::Separate(Labels::of(forest))
        } else if may_pay && self.effort >= self.rests_until {
            StreamOrder::Scout {
                interval: FIRST_INTERVAL.max(self.effort / SAMPLES_IN_THE_WORK_SO_FAR),
            }
        } else {
            StreamOrder::Ignore
        }
    }

    /// Takes in what one worker has found under an `order`, at the cost of so much `effort`.
    pub fn learn(&mut self, order: StreamOrder, notes: &mut StreamNotes, effort: u64) {
        self.effort += effort;
        notes.earlier_effort += effort;
        for has_streams in notes.scouted.drain(..) {
            self.samples = self.samples << 1 | u32::from(has_streams);
        }
        let kept_apart = std::mem::take(&mut notes.kept_apart);
        match order {
            StreamOrder::Scout { .. } => {
                self.is_separating |= self.samples.count_ones() >= ENOUGH_SAMPLES
            }
            StreamOrder::Separate(_) if self.choice == UseStreams::WhenTheyPay => {
                self.idle_effort =
                    (self.idle_effort + effort).saturating_sub(kept_apart * MOST_EFFORT_PER_PAIR);
                // The streams have ended, or they share lanes. A try may waste as much as all the work
                // before it, so the next is not made until there has been four times as much.
                if self.idle_effort > self.effort / 2 {
                    *self = Self {
                        effort: self.effort,
                        rests_until: 4 * self.effort,
                        ..Self::new(self.choice)
                    };
                }
            }
            _ => {}
        }
    }
}
