//! Decides when an unbounded world has grown too much to be followed further.

use crate::life::Grid;

/// A world is left alone until it has this many times its first population.
const GROWTH_FACTOR: u128 = 10;
/// It may have so many more cells if it fills an area, and so many if it only draws a line as a
/// puffer does.
pub const SPARE_FOR_AN_AREA: u128 = 10_000;
const SPARE_FOR_A_LINE: u128 = 100_000;

/// Watches the population of one run.
pub struct ExplosionWatch {
    /// `None` on a finite grid, where nothing can explode.
    floor: Option<u128>,
    /// Some of the generations that have passed, each with its population.
    samples: Vec<(u64, u128)>,
}

impl ExplosionWatch {
    pub fn new(grid: Grid, population: u128) -> Self {
        let is_endless = grid.finite_rect().is_none();
        let floor = is_endless.then(|| population.saturating_mul(GROWTH_FACTOR));
        Self { floor, samples: vec![(0, population)] }
    }

    /// Takes note of the population after `passed` generations, and says whether the world has
    /// exploded.
    pub fn has_exploded(&mut self, passed: u64, population: u128) -> bool {
        let Some(floor) = self.floor else { return false };
        if self.samples.last().is_some_and(|&(last, _)| passed > last + last / 32) {
            self.samples.push((passed, population));
        }
        // Over twice the time a line doubles and an area grows fourfold.
        let halfway = self.samples.partition_point(|&(when, _)| when < passed / 2);
        let has_tripled =
            self.samples.get(halfway).is_some_and(|&(_, earlier)| population / 3 > earlier);
        let spare = if has_tripled { SPARE_FOR_AN_AREA } else { SPARE_FOR_A_LINE };
        population > floor.saturating_add(spare)
    }

    /// The power of the time by which the sum of all populations has grown since the first
    /// sixteenth of the run. It is 1 for a level population, and 2 for one that rises in a line.
    pub fn power(&self) -> f64 {
        let mut sum = 0.0;
        let mut sums = Vec::new();
        for (&(start, before), &(end, after)) in self.samples.iter().zip(&self.samples[1..]) {
            sum += (end - start) as f64 * (before as f64 + after as f64) / 2.0;
            sums.push((end as f64, sum));
        }
        let end = sums.last().map_or(0.0, |&(end, _)| end);
        match sums.iter().rfind(|&&(time, _)| time <= end / 16.0).or(sums.first()) {
            Some(&(start, early_sum)) if start < end => (sum / early_sum).log(end / start),
            // It exploded at once.
            _ => f64::INFINITY,
        }
    }
}
