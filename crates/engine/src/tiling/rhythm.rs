//! How long each pass is, which decides the tiles that can sleep.
//!
//! A *pass* advances the awake tiles by some generations, and a tile that comes out unchanged
//! *sleeps* until a neighbour changes. A *trial* is a few passes of the other length, made to see
//! whether fewer tiles stay awake.

use emberlife_life::Rule;

use super::PASS;
use super::map::TileMap;
use crate::slice::Slice;

/// Loading and storing a tile costs about as much as this many generations.
pub const TRAFFIC: u64 = 6;

/// What a pass does. Change masks hold only from one pass to the next of the same stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride {
    pub length: u64,
    /// This is 1 if the pass starts on an odd generation of a rule that alternates.
    pub phase: u32,
}

impl Stride {
    /// That of a pass which starts from `generation`.
    pub fn of(rule: &Rule, generation: u64, length: u64) -> Self {
        Self { length, phase: u32::from(rule.alternates() && generation % 2 == 1) }
    }
}

/// Some passes that are all alike.
#[derive(Clone, Copy)]
pub struct Passes {
    /// The generations in each.
    pub length: u64,
    pub count: u64,
}

/// The length of the next pass. Any odd remainder goes first, so that the rest are all alike and
/// tiles can fall asleep.
fn pass_length(generations: u64, longest: u64) -> u64 {
    (generations - 1) % longest + 1
}

/// A tile sleeps if its period divides the length of a pass. This length lets periods 3 and 6
/// sleep.
const SHORT_PASS: u64 = 12;

/// Short passes that make a trial, which add up to whole long ones.
const TRIAL_PASSES: u64 = 4;

/// A change of length wakes every tile for one pass. It is made only if the tile passes at stake in
/// the jump are at least this many times as many.
const LEAST_GAIN: u64 = 8;

/// Chooses between long and short passes by trying each now and then. Every change wakes every tile
/// once.
#[derive(Clone, Copy, Debug)]
pub struct Rhythm {
    length: u64,
    /// During a trial, the tiles that were awake with the other length.
    awake_before_trial: Option<u64>,
    /// The tiles that this length spares in each pass.
    saving: u64,
    /// Tiles run since the last trial began.
    worked: u64,
    /// How many times over all the tiles should run before the next trial. Each trial doubles it.
    patience: u64,
}

impl Default for Rhythm {
    fn default() -> Self {
        Self { length: PASS, awake_before_trial: None, saving: 0, worked: 0, patience: 64 }
    }
}

impl Rhythm {
    fn other_length(self) -> u64 {
        PASS + SHORT_PASS - self.length
    }

    fn is_on_trial(self) -> bool {
        self.awake_before_trial.is_some()
    }

    /// The passes that a slice may make, none of them longer than `longest`. `last` is the pass
    /// before them. Short passes are considered only if tiles `may_sleep` and no ages are tracked.
    pub fn plan(
        &mut self,
        slice: Slice,
        mut longest: u64,
        may_sleep: bool,
        last: Option<Stride>,
        map: &TileMap,
    ) -> Passes {
        if longest == PASS && may_sleep && !slice.ages.is_on() {
            longest = self.choose(slice.most, last.map(|stride| stride.length), map);
        }
        // Short passes leave their remainder to the end of the jump. Others make it first, in a
        // pass of its own.
        let length = if longest == SHORT_PASS { longest } else { pass_length(slice.most, longest) };
        let mut count = if length == longest { slice.most / length } else { 1 };
        if self.is_on_trial() {
            count = count.min(TRIAL_PASSES);
        }
        Passes { length, count }
    }

    /// The length of pass for a jump with `generations` to go. It starts a trial of the other
    /// length if one is due. `last_length` is that of the last pass.
    fn choose(&mut self, generations: u64, last_length: Option<u64>, map: &TileMap) -> u64 {
        let all = map.used() as u64;
        let awake = map.awake();
        // So short a jump would be over before a trial could pay.
        if generations < 2 * TRIAL_PASSES * PASS {
            return PASS;
        }
        // A change of length runs `all` tiles once. This tests whether sparing so many `tiles` in
        // each remaining pass would repay that several times over.
        let outweighs_waking =
            |tiles: u64| tiles.saturating_mul(generations / PASS) >= LEAST_GAIN * all;
        let is_trial_due =
            self.worked >= self.patience.saturating_mul(all) && outweighs_waking(awake);
        // `awake` is a fair count for the present length only if the last pass had that length.
        if is_trial_due && last_length == Some(self.length) && !self.is_on_trial() {
            *self = Self {
                length: self.other_length(),
                awake_before_trial: Some(awake),
                worked: 0,
                patience: self.patience.saturating_mul(2),
                ..*self
            };
        }
        // Coming back to the chosen length from another wakes every tile, so it must pay.
        let is_worthwhile =
            self.is_on_trial() || last_length == Some(self.length) || outweighs_waking(self.saving);
        if is_worthwhile { self.length } else { PASS }
    }

    /// Learns from passes of `length` that ran so many `tiles`, and left so many `awake`.
    pub fn record(&mut self, length: u64, tiles: u64, awake: u64) {
        self.worked = self.worked.saturating_add(tiles);
        if length != self.length {
            return;
        }
        // If these passes were a trial, it ends here, and the cheaper length is kept.
        let Some(awake_before_trial) = self.awake_before_trial.take() else { return };
        // Both lengths are costed over the same generations, which each of them divides.
        let cost = |tiles: u64, length: u64| {
            let passes = PASS * SHORT_PASS / length;
            tiles * (length + TRAFFIC) * passes
        };
        if cost(awake, length) > cost(awake_before_trial, self.other_length()) {
            self.length = self.other_length();
        }
        self.saving = awake_before_trial.abs_diff(awake);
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
}
