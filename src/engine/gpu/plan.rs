//! Deciding how much work goes into one submission.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use super::layouts::Pass;
use crate::engine::ages::Ages;
use crate::engine::slice::{EVEN_JUMP, work_of};
use crate::life::{Rule, TILE};

/// Cells loaded beyond each side of a tile. A row with both fills exactly five words.
pub const HALO: i64 = 16;
/// The most generations in a pass: nothing outruns one cell a generation.
pub const PASS: u64 = HALO as u64;
/// Generations for which one ring of tiles round the live cells is enough.
pub const MARGIN: u64 = TILE as u64;

const _: () = assert!(EVEN_JUMP.is_multiple_of(PASS));

/// What a pass does. Change masks hold only from one pass to the next of the same stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride {
    pub length: u64,
    pub phase: u32,
}

/// A scheduled pass and the jobs that it has left.
pub struct Split {
    pub pass: Pass,
    pub jobs: Range<u32>,
}

/// The length of the next pass. Any odd remainder goes first, so that the rest are all alike and
/// tiles can fall asleep.
pub fn pass_length(generations: u64, longest: u64) -> u64 {
    (generations - 1) % longest + 1
}

/// A tile sleeps if its period divides the length of a pass. This length lets periods 3 and 6
/// sleep.
pub const SHORT_PASS: u64 = 12;

/// Short passes that make a trial, which add up to whole long ones.
pub const TRIAL_PASSES: u64 = 4;

/// Chooses between long and short passes by trying each now and then. Every change wakes every tile
/// once.
#[derive(Clone, Copy, Debug)]
pub struct Rhythm {
    length: u64,
    /// During a trial, the tiles that were awake with the other length.
    rival: Option<u64>,
    /// The tiles that this length spares in each pass.
    saving: u64,
    /// Tiles run since the last trial, and how many times all of them should run before the next.
    worked: u64,
    patience: u64,
}

impl Default for Rhythm {
    fn default() -> Self {
        Self { length: PASS, rival: None, saving: 0, worked: 0, patience: 64 }
    }
}

/// How many tiles there are, and how many of them are awake.
#[derive(Clone, Copy)]
pub struct Wakefulness {
    pub all: u64,
    pub awake: u64,
}

impl Rhythm {
    fn other(self) -> u64 {
        PASS + SHORT_PASS - self.length
    }

    pub fn is_on_trial(self) -> bool {
        self.rival.is_some()
    }

    /// The length for a jump with `generations` to go. `last` is that of the last pass.
    pub fn choose(
        &mut self,
        generations: u64,
        last: Option<u64>,
        Wakefulness { all, awake }: Wakefulness,
    ) -> u64 {
        if generations < 2 * TRIAL_PASSES * PASS {
            return PASS;
        }
        let outweighs_waking = |tiles: u64| tiles.saturating_mul(generations / PASS) >= 8 * all;
        let is_due = self.worked >= self.patience.saturating_mul(all) && outweighs_waking(awake);
        if is_due && last == Some(self.length) && self.rival.is_none() {
            *self = Self {
                length: self.other(),
                rival: Some(awake),
                worked: 0,
                patience: self.patience.saturating_mul(2),
                ..*self
            };
        }
        let is_worthwhile =
            self.is_on_trial() || last == Some(self.length) || outweighs_waking(self.saving);
        if is_worthwhile { self.length } else { PASS }
    }

    /// Learns from passes of `length` that ran so many `tiles`, and left so many `awake`.
    pub fn record(&mut self, length: u64, tiles: u64, awake: u64) {
        self.worked = self.worked.saturating_add(tiles);
        let Some(rival) = self.rival.take_if(|_| length == self.length) else { return };
        let cost =
            |tiles: u64, length: u64| tiles * (length + TRAFFIC) * (PASS * SHORT_PASS / length);
        if cost(awake, length) > cost(rival, self.other()) {
            self.length = self.other();
        }
        self.saving = rival.abs_diff(awake);
    }
}

/// A running estimate of how long one tile takes.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    seconds_per_unit: f64,
}

/// The measured time for a tile, which is used to size a submission.
#[derive(Clone, Copy, Debug)]
pub struct Paces {
    plain: Pace,
    with_ages: Pace,
}

impl Paces {
    pub fn guess(rule: &Rule) -> Self {
        Self { plain: Pace::guess(rule), with_ages: Pace::guess(rule) }
    }

    pub fn of(&mut self, ages: Ages) -> &mut Pace {
        if ages.is_on() { &mut self.with_ages } else { &mut self.plain }
    }
}

/// Loading and storing a tile costs about as much as this many generations.
const TRAFFIC: u64 = 6;

impl Pace {
    /// A cautious guess, which the first measurement replaces.
    pub fn guess(rule: &Rule) -> Pace {
        Pace { seconds_per_unit: 5e-6 * (work_of(rule) / 8.0).max(1.0) }
    }

    /// How many tiles can make a pass of `length` in `time`. At least one.
    pub fn tiles_in(self, time: Duration, length: u64) -> u64 {
        ((time.as_secs_f64() / self.seconds_per_unit / (length + TRAFFIC) as f64) as u64).max(1)
    }

    /// Believes a faster pace at once, and a slower one gradually: a slow slice may only have met a
    /// shader being compiled or another program. A viewer learns late that work has ended, so it
    /// knows only a range of times, and a pace that fits the range stands.
    pub fn record(&mut self, tiles: u64, length: u64, took: RangeInclusive<Duration>) {
        if tiles > 0 {
            let [least, most] = [took.start(), took.end()]
                .map(|time| time.as_secs_f64() / (tiles * (length + TRAFFIC)) as f64);
            let measured = self.seconds_per_unit.clamp(least, most);
            self.seconds_per_unit = measured.min(self.seconds_per_unit * 2.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odd_pass_comes_first() {
        assert_eq!([1, 15, 16, 17, 32, 1000].map(|n| pass_length(n, 16)), [1, 15, 16, 1, 16, 8]);
        assert_eq!(pass_length(1000, 1), 1);
    }

    #[test]
    fn a_slice_is_sized_by_the_measured_pace_and_shrugs_off_one_stall() {
        let mut pace = Pace::guess(&Rule::default());
        let frame = Duration::from_millis(10);
        pace.record(1000, 16, Duration::from_millis(5)..=Duration::from_millis(5));
        pace.record(1000, 16, Duration::ZERO..=Duration::from_secs(1));
        assert!((1999..=2000).contains(&pace.tiles_in(frame, 16)));
        pace.record(1000, 16, Duration::from_secs(5)..=Duration::from_secs(5));
        assert!((999..=1000).contains(&pace.tiles_in(frame, 16)));
        assert_eq!(pace.tiles_in(Duration::ZERO, 16), 1);
    }
}
