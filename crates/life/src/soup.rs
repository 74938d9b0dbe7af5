//! Seeded random fills. Saved files and scripts rely on the exact cells, so this must never change.
//!
//! A *tile* is a square of 128 x 128 cells, and its *plane* has one bit for each of them.

use emberlife_base::error::{Error, Result};

use super::coords::{Rect, TilePos};
use super::tile::{Plane, Tile};

/// A random live or dead state for every position, decided by density, seed and position alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Soup {
    density: f64,
    seed: u64,
}

/// The SplitMix64 output function.
fn mix(value: u64) -> u64 {
    let z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

impl Soup {
    /// The side of a random fill along an axis that has no end, where no size is given.
    pub const ENDLESS_SIDE: u64 = 1024;

    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("density {density} is not between 0 and 1")));
        }
        Ok(Self { density, seed })
    }

    /// A seed that differs on each call and is short enough to retype.
    pub fn fresh_seed() -> u64 {
        use std::hash::BuildHasher;
        // In a browser the hasher's keys are the same at every start.
        std::hash::RandomState::new().hash_one(web_time::SystemTime::now()) % 1_000_000_000
    }

    pub fn density(&self) -> f64 {
        self.density
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The tile at `pos` of a soup that fills `rect`.
    pub fn tile(&self, pos: TilePos, rect: Rect) -> Tile {
        let threshold = (self.density * 2f64.powi(32)).round() as u64;
        // Every cell in `rect` starts live, and those that lose their draw are cleared.
        let mut plane: Plane = Tile::mask(pos, rect);
        // Each half row of 64 cells has a key of its own, mixed from the seed, its x and its y.
        let [left, right] = [0, 1].map(|half| mix(mix(self.seed) ^ (pos.x * 2 + half) as u64));
        for (y, row) in (pos.origin().y..).zip(&mut plane) {
            let half_row = |x_key: u64| u128::from(below(threshold, mix(x_key ^ y as u64)));
            *row &= half_row(left) | half_row(right) << 64;
        }
        Tile::from_planes(vec![plane])
    }
}

/// A bit for each of 64 cells, which is set if its random 32-bit number is below `threshold`.
///
/// The numbers are drawn one binary digit at a time, highest first. Each random word gives one
/// digit to every cell, and a cell is decided by its first digit that differs from the threshold's.
///
/// `key` is the first random word, and each later one is mixed from the last. At a density of 1/2
/// the threshold's digits are 1000..., so one word decides: the cells that drew a 0 are live.
fn below(threshold: u64, key: u64) -> u64 {
    // At a density of 1 the threshold is 2^32, and every number is below it.
    let Ok(mut threshold_digits) = u32::try_from(threshold) else { return u64::MAX };
    let mut live = 0;
    let mut undecided = u64::MAX;
    let mut drawn = key;
    while threshold_digits != 0 && undecided != 0 {
        if threshold_digits >> 31 == 1 {
            // Cells that drew a 0 are below the threshold.
            live |= undecided & !drawn;
            undecided &= drawn;
        } else {
            // Cells that drew a 1 are above it.
            undecided &= !drawn;
        }
        threshold_digits <<= 1;
        drawn = mix(drawn);
    }
    live
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_soup_has_the_density_asked_for() {
        let rect = Rect::centred(512, 512);
        for density in [0.0, 0.001, 0.37, 0.5, 1.0] {
            let soup = Soup::new(density, 7).unwrap();
            let live: u32 = rect.tiles().map(|pos| soup.tile(pos, rect).population()).sum();
            let deviation = (density * (1.0 - density)).sqrt() / 512.0;
            assert!(
                (f64::from(live) / 512.0 / 512.0 - density).abs() <= 4.0 * deviation,
                "{density}"
            );
        }
    }
}
