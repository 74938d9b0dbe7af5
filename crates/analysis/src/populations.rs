//! The populations of one run, and what their rise says: whether the world grows, in what way, and
//! whether it has grown too much to be followed further.

use emberlife_life::Rect;

use super::budgets::{EXPLOSION_FACTOR, LONGEST_LIFE, SPARE_FOR_A_LINE, SPARE_FOR_AN_AREA};

/// Every other sample is dropped when there are so many.
const MOST_SAMPLES: usize = 4096;
/// A population is rising if its mean has grown by this factor over a doubling of the time.
const LEAST_RISE: f64 = 1.1;
/// The sum of a population that grows for ever has at least this power of the time.
const LEAST_POWER: f64 = 1.15;
/// The gains of a population that rises in a straight line differ by at most this factor.
const STRAIGHTNESS: f64 = 1.25;

pub struct Populations {
    /// The generations that light takes to cross the first box and come back. Until then, a world
    /// may only be filling the room that its start marked out, as a long line of cells does.
    crossing: u64,
    /// The generations that had passed, and the population then. The first is the start.
    samples: Vec<(u64, u128)>,
    pub peak: u128,
}

impl Populations {
    pub fn new(population: u128, bounds: Option<Rect>) -> Self {
        let side = bounds.map_or(0, |bounds| bounds.width().max(bounds.height()));
        Self { crossing: 2 * side as u64, samples: vec![(0, population)], peak: population }
    }

    /// Takes note of the population after `passed` generations.
    pub fn add(&mut self, passed: u64, population: u128) {
        if self.samples.len() == MOST_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
        }
        self.samples.push((passed, population));
        self.peak = self.peak.max(population);
    }

    pub fn first(&self) -> u128 {
        self.samples[0].1
    }

    fn latest(&self) -> (u64, u128) {
        self.samples[self.samples.len() - 1]
    }

    /// The sum of the populations of all the generations between two shares of the run, which go
    /// from 0 to 1. The population is taken to change in a straight line from each sample to the
    /// next.
    fn sum(&self, from: f64, to: f64) -> f64 {
        // A sample is the generations that had passed, and the population then.
        let length = self.latest().0 as f64;
        let mut sum = 0.0;
        for pair in self.samples.windows(2) {
            let [(start, cells_at_start), (end, cells_at_end)] =
                [pair[0], pair[1]].map(|(passed, cells)| (passed as f64, cells as f64));
            let first = start.max(from * length);
            let last = end.min(to * length);
            if first < last {
                // The mean of a straight line is its height in the middle.
                let share_to_middle = ((first + last) / 2.0 - start) / (end - start);
                let mean = cells_at_start + share_to_middle * (cells_at_end - cells_at_start);
                sum += (last - first) * mean;
            }
        }
        sum
    }

    /// Whether the second half of the run has had more cells than the quarter before it.
    pub fn is_rising(&self) -> bool {
        // The half is twice as long as the quarter, so the factor of 2 makes this compare their
        // means.
        self.sum(0.5, 1.0) > LEAST_RISE * 2.0 * self.sum(0.25, 0.5)
    }

    /// Whether the last three quarters of the run have gained cells at one rate, as a gun or a
    /// puffer does.
    pub fn is_straight(&self) -> bool {
        // That time is cut into four equal parts, and the populations in each are summed. On a
        // straight line, each sum exceeds the one before by the same amount.
        let ends = [4.0, 7.0, 10.0, 13.0, 16.0].map(|sixteenths| sixteenths / 16.0);
        let sums = [0, 1, 2, 3].map(|part| self.sum(ends[part], ends[part + 1]));
        let mut gains = [0, 1, 2].map(|part| sums[part + 1] - sums[part]);
        gains.sort_by(f64::total_cmp);
        let [least, _, most] = gains;
        least > 0.0 && most <= STRAIGHTNESS * least
    }

    /// The exponent p for which the running sum of the populations grows as the time to the power
    /// p. It is 1 for a level population, 2 for one that rises in a line, and 3 for one that fills
    /// an area.
    ///
    /// The whole run is compared with about its first sixteenth. If 16 times the time gives 256
    /// times the sum, p is 2. It is infinite if the run has too few samples to compare.
    pub fn power(&self) -> f64 {
        // The early part ends exactly on a sample, since the straight line between two is only a
        // guess. That is the last sample in the first sixteenth, or else the first after the start.
        let length = self.latest().0;
        let mut times = self.samples[1..].iter().map(|&(passed, _)| passed);
        let last_in_first_sixteenth = times.clone().rfind(|&passed| passed <= length / 16);
        let early = last_in_first_sixteenth.or(times.next());
        match early {
            Some(early) if early < length => {
                let share = early as f64 / length as f64;
                let growth_of_sum = self.sum(0.0, 1.0) / self.sum(0.0, share);
                let growth_of_time = 1.0 / share;
                growth_of_sum.log(growth_of_time)
            }
            // The world exploded at once.
            _ => f64::INFINITY,
        }
    }

    /// Whether the world still gains cells, now that its start cannot account for that.
    fn outgrows_its_start(&self) -> bool {
        self.latest().0 >= self.crossing && self.is_rising()
    }

    /// Whether a world with room to grow for ever has grown too much to be followed further.
    pub fn has_exploded(&self) -> bool {
        let (passed, population) = self.latest();
        // In twice the time, a population that grows in a line doubles and one that fills an area
        // grows fourfold. So one that has tripled since halfway is taken for an area. Each kind is
        // allowed its own number of spare cells.
        let halfway = self.samples.partition_point(|&(when, _)| when < passed / 2);
        let has_tripled = population / 3 > self.samples[halfway].1;
        let spare = if has_tripled { SPARE_FOR_AN_AREA } else { SPARE_FOR_A_LINE };
        let limit = self.first().saturating_mul(EXPLOSION_FACTOR).saturating_add(spare);
        population > limit && self.outgrows_its_start()
    }

    /// Whether the world has kept growing for longer than any that settles is known to.
    pub fn has_grown_for_ages(&self) -> bool {
        self.latest().0 >= LONGEST_LIFE && self.power() > LEAST_POWER && self.outgrows_its_start()
    }
}
